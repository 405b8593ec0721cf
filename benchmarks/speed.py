"""Print the table of speeds."""

from . import solving, training
from .tables import header, row
from .timing import Timing, measure

ROWS, BATCHES = 100_000, 10_000


def _row(work: str, ours: Timing, peer_name: str, peer: Timing, note: str = "") -> None:
    ratios = f"{peer.cold / ours.cold:.2f} / {peer.warm / ours.warm:.2f}"
    row(work, str(ours), peer_name, str(peer), ratios, note)


def _errors(ours: Timing, peer: Timing) -> str:
    return f"test MSE {ours.result:.2g} against {peer.result:.2g}"


def report() -> None:
    header("Work", "Seconds, cold / warm", "Peer", "Its seconds", "Speed-up", "Note")
    fit, peer = measure(solving.fit, ROWS), measure(solving.pipeline_fit, ROWS)
    note = f"peak {fit.peak_gigabytes:.2f} GB against {peer.peak_gigabytes:.2f}"
    _row("`fit_fixed`", fit, "RBFSampler + Ridge", peer, note)
    _row("`fit_fixed`", fit, "bare `syrk`", measure(solving.syrk, ROWS))
    peer = measure(solving.pipeline_predict, ROWS)
    _row("`predict`", measure(solving.predict, ROWS), "RBFSampler + Ridge", peer)

    large = measure(solving.fit, 10 * ROWS, repeats=1)
    note = f"{large.warm / fit.warm:.1f}× the time, peak {large.peak_gigabytes:.2f} GB"
    _row("`fit_fixed`, ten times the rows", large, "the first row", fit, note)

    for n_rows in (ROWS // 50, ROWS):
        ours = measure(solving.update, n_rows, repeats=50)
        note = f"{1e3 * ours.warm:.1f} ms a row"
        refit = fit if n_rows == ROWS else measure(solving.fit, n_rows)
        _row(f"`update`, after {n_rows:,} rows", ours, "a refit", refit, note)

    ours, peer = measure(training.learned), measure(training.learned_loop)
    _row("`fit_learned`", ours, "a loop of jitted steps", peer, _errors(ours, peer))
    for n_rows in (ROWS // 10, 10 * ROWS):
        ours = measure(training.minibatches, n_rows, BATCHES, repeats=3)
        one = measure(training.minibatches, n_rows, 1, repeats=3)
        note = f"{1e6 * (ours.warm - one.warm) / BATCHES:.0f} µs a step"
        note += f", peak {ours.peak_gigabytes:.2f} GB"
        _row(f"Minibatches of {n_rows:,} rows", ours, "one step", one, note)
    ours, peer = measure(training.ensemble), measure(training.ensemble_loops, repeats=1)
    _row("MAP ensemble", ours, "16 such loops", peer, _errors(ours, peer))

    ours, peer = measure(solving.median, 10**6), measure(solving.exact_median, 10**4)
    note = f"differs by {abs(ours.result / peer.result - 1):.2%}"
    _row("`median_heuristic`, 10⁶ rows", ours, "exact on 10⁴ rows", peer, note)
