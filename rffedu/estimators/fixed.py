"""Fixed features, tuned in two stages: each column's lengthscale, then the draw."""

from typing import NamedTuple

import numpy as np

from .._checks.sizes import require_room
from ..fits.fixed import fit_fixed
from .blocks import column_lengthscales
from .candidate import Candidate, Settings, leave_one_out
from .search import Choice, best_choice
from .table import Rows, shares, typical_weight

_MOST_SEARCH_ROWS = 10_000
_LEAST_ROWS_LEFT_OUT = 1000


class Start(NamedTuple):
    """Where the search for a draw's scales begins."""

    lengthscale: np.ndarray
    ridge: float  # for rows of unit weight
    sample: Rows | None  # None if there is nothing to tune


def first_stage(rows: Rows, settings: Settings) -> Start:
    lengthscale, ridge = np.ones(rows.x.shape[1]), 1.0
    if settings.lengthscale is not None:
        lengthscale = settings.lengthscale
    if settings.ridge is not None:
        ridge = settings.ridge / typical_weight(rows.w)

    rows = _thinned(rows, settings.seed)
    varies = np.ptp(rows.x, axis=0) > 0
    is_open = settings.lengthscale is None or settings.ridge is None
    if not ((is_open or len(settings.kernels) > 1) and varies.any() and rows.y.any()):
        return Start(lengthscale, ridge, None)
    rng = np.random.default_rng(settings.seed)
    if settings.lengthscale is None:
        with settings.bar("Lengthscales", "trial") as bar:
            found, found_ridge = column_lengthscales(
                rows.x[:, varies],
                rows.y,
                rng,
                settings.lengthscale_freedom,
                is_cautious=settings.flavor == "auto",
                tick=bar.update,
            )
        # A finite map usually does best near half of the exact kernel's.
        lengthscale[varies] = found / 2
        ridge = found_ridge if settings.ridge is None else ridge
    sample = rows.take(rng.permutation(len(rows.x))[:_MOST_SEARCH_ROWS])
    return Start(lengthscale, ridge, sample)


def _thinned(rows: Rows, seed: int) -> Rows:
    """Very light rows are kept only by chance, so that tuning needs no weights.

    The evidence would take a heavy row for a precise one, and follow its noise.
    """
    kept = np.random.default_rng([seed, 1]).random(len(rows.x)) < 3 * shares(rows.w)
    return rows if kept.all() else rows.take(kept)


def fit_tuned(
    rows: Rows, settings: Settings, start: Start, count: int, n_held_out: int = 0
) -> Candidate:
    largest = (min(len(rows.x), 2 * count), 2 * count)
    require_room(largest, "The ridge solve's matrix", "Lower n_frequencies")
    choice = _second_stage(len(rows.x), settings, start, count)
    lengthscale = choice.stretch * start.lengthscale
    model = fit_fixed(
        settings.draw(choice.kernel, lengthscale, count),
        rows.x,
        rows.y,
        ridge=settings.ridge or choice.ridge * typical_weight(rows.w),
        sample_weight=rows.w,
        progress=settings.progress,
    )
    index = settings.shuffled(rows)[: max(n_held_out, _LEAST_ROWS_LEFT_OUT)]
    left_out = leave_one_out(model, rows, index)
    return Candidate("fixed", choice.kernel, lengthscale, model, left_out)


def _second_stage(n_rows: int, settings: Settings, start: Start, count: int) -> Choice:
    if start.sample is None:
        return Choice(0.0, settings.kernels[-1], 1.0, start.ridge)
    # Half of the frequencies rank the choices at a quarter of the cost.
    used = count if n_rows <= count or count <= 256 else count // 2
    ones = np.ones_like(start.lengthscale)
    frequencies = {
        kernel: np.asarray(settings.draw(kernel, ones, count).draws)[:, :used]
        / start.lengthscale[:, None]
        for kernel in settings.kernels
    }
    with settings.bar(f"{count:,} fixed frequencies", "trial") as bar:
        return best_choice(
            frequencies,
            start.sample.x,
            start.sample.y,
            ridge=start.ridge,
            least_ridge=1e-12 * n_rows,
            tune_stretch=settings.lengthscale is None,
            tune_ridge=settings.ridge is None,
            tick=bar.update,
        )
