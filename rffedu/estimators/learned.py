"""Learned frequencies: choose how to train them on held-out rows, then solve the head.

No one weight decay suits every table, so short runs choose it. Longer ones follow for
as long as they help.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from scipy.linalg import cho_factor, cho_solve

from .._checks import results
from .._checks.sizes import require_room
from .._numerics import linalg
from ..features.fourier import FourierFeatures
from ..fits.fixed import FixedModel, normal_equations
from . import minibatch
from .candidate import OFF, Candidate, Settings, leave_one_out
from .search import climb
from .table import Rows, shares, typical_weight

_DECAYS = (0.003, 0.01, 0.03, 0.1, 0.3, 0.9)
_FIRST_DECAY = 2
_SHORT_RUN = 1500
# Longer runs overfit sooner, so a weaker decay must cut the loss to this share.
_WEAKER_IF = 0.98
# Gains shrink, so a run must cut the loss to this share for a longer one to follow.
_LONGER_IF = 0.875
_EXPLORING_RATE = 0.15
_REFINING_RATE = 0.02
_WHITENING_FLOOR = 0.03
_FEW_HELD_OUT = 50
_RIDGES = np.geomspace(1e3, 1e-5, 17)


class View(NamedTuple):
    """A linear map of the columns to train on, and the learning rate that suits it."""

    matrix: np.ndarray  # or only its diagonal
    rate: float

    def of(self, x: np.ndarray) -> np.ndarray:
        return x @ self.matrix if self.matrix.ndim == 2 else x * self.matrix

    def on_columns(self, frequencies: np.ndarray) -> np.ndarray:
        """Ω for the columns themselves, given a row for each frequency in this view."""
        return self._replace(matrix=self.matrix.T).of(frequencies).T


class Run(NamedTuple):
    loss: float
    frequencies: np.ndarray
    amplitudes: np.ndarray


def held_out_count(n_rows: int) -> int:
    """A tenth of the rows, but up to a fifth of a small table."""
    return max(1, min(n_rows // 5, max(500, n_rows // 10), 4000))


def fit_frequencies(rows: Rows, settings: Settings, fixed: Candidate) -> Candidate:
    n_rows, n_dims = rows.x.shape
    count = _frequency_count(n_rows, settings)
    require_room((2 * count,) * 2, "The ridge solve's matrix", "Lower n_frequencies")
    held, rest = np.split(settings.shuffled(rows), [held_out_count(n_rows)])
    training, held_out = rows.take(rest if n_rows > 1 else held), rows.take(held)

    kernel = settings.kernels[-1]
    draws = np.asarray(settings.draw(kernel, np.ones(n_dims), count).draws).T
    network = minibatch.untrained(draws, rows.y.shape[1])
    views = _views(training.x, settings, fixed.lengthscale)
    with settings.bar(f"{count:,} learned frequencies", "step") as bar:
        run = _runner(network, views, training, held_out, settings.seed, bar.update)
        best = _best_run(run, len(views), _run_lengths(n_rows, settings.steps))

    features = FourierFeatures.from_frequencies(best.frequencies)
    model = _solve_head(features, training, held_out, settings.ridge)
    lengthscale = settings.lengthscale
    if lengthscale is None:
        power = np.average(best.frequencies**2, 1, best.amplitudes**2 + 1e-30)
        lengthscale = 1 / np.maximum(np.sqrt(power), 1 / OFF)
    left_out = leave_one_out(model, rows, held)
    if len(held) < _FEW_HELD_OUT and left_out.losses.any():
        # So few rows, which also chose the run, cannot show that it beats a fixed fit.
        ratio = max(1, fixed.left_out.losses.mean() / left_out.losses.mean())
        left_out = left_out._replace(errors=np.sqrt(ratio) * left_out.errors)
    return Candidate("learned", kernel, lengthscale, model, left_out)


def _frequency_count(n_rows: int, settings: Settings) -> int:
    if settings.n_frequencies is None:
        return 256 if n_rows < 4000 else 512 if n_rows < 20_000 else 1024
    # A count that was meant for fixed features may be far too many to train.
    most = np.clip(n_rows // 8, 256, 4096) if settings.flavor == "auto" else np.inf
    return int(min(settings.n_frequencies, most))


def _views(x: np.ndarray, settings: Settings, lengthscale: np.ndarray) -> list[View]:
    """One that assumes nothing, and one that starts from the tuned lengthscales."""
    n_dims, varies = x.shape[1], np.ptp(x, axis=0) > 0
    tuned = View(varies * np.sqrt(n_dims) / lengthscale, _REFINING_RATE)
    if settings.lengthscale is not None:
        return [tuned]
    # Standardizing would make the most of an indicator that is rarely on.
    has_two_values = ((x == x.min(axis=0)) | (x == x.max(axis=0))).all(axis=0)
    plain = varies * np.where(has_two_values, 2 / np.maximum(np.ptp(x, axis=0), 2), 1)
    if n_dims > minibatch.MOST_MIXED_COLUMNS:
        return [View(plain, _EXPLORING_RATE), tuned]
    # Whitening shows the small differences between columns that nearly agree. But
    # chance correlations would only mix useless columns into useful ones.
    correlations = x.T @ x / len(x)
    correlations *= (np.abs(correlations) > 4 / len(x) ** 0.5) | np.eye(
        n_dims, dtype=bool
    )
    variances, axes = np.linalg.eigh(np.outer(plain, plain) * correlations)
    whitening = axes / np.sqrt(np.abs(variances) + _WHITENING_FLOOR) @ axes.T
    return [View(plain[:, None] * whitening, _EXPLORING_RATE), tuned]


def _runner(
    network: minibatch.Network,
    views: list[View],
    training: Rows,
    held_out: Rows,
    seed: int,
    tick: Callable[[int], object],
) -> Callable[[int, int, int], Run]:
    """A function of a view's index, a decay's and the steps, which remembers runs."""

    @functools.cache
    def seen(view: int) -> list[Rows]:
        return [
            Rows(*(a.astype(np.float32) for a in (views[view].of(x), y, shares(w))))
            for x, y, w in (training, held_out)
        ]

    @functools.cache
    def run(view: int, decay: int, steps: int) -> Run:
        fitted, judged = seen(view)
        options: Any = {"decay": _DECAYS[decay], "steps": steps, "seed": seed}
        end = minibatch.train(
            network, fitted, rate=views[view].rate, tick=tick, **options
        )
        end = minibatch.Network(*map(np.asarray, end))
        return Run(
            float(np.nan_to_num(minibatch.mean_loss(end, judged), nan=np.inf)),
            views[view].on_columns(end.frequencies.astype(float)),
            np.linalg.norm(end.head, axis=(0, 1)).astype(float),
        )

    return run


def _run_lengths(n_rows: int, steps: int | None) -> list[int]:
    """Each is three times the last. The default allows ten passes of a large table."""
    if steps is None:
        passes = 10 * n_rows / minibatch.BATCH_ROWS
        steps = _SHORT_RUN * (3 if n_rows < 4000 else 9 if passes < 13_500 else 27)
    count = max(0, int(math.log(steps / _SHORT_RUN + 1e-9, 3)))
    return [steps // 3**power for power in range(count, -1, -1)]


def _best_run(run: Callable[..., Run], n_views: int, lengths: list[int]) -> Run:
    def best_decay(view: int, start: int) -> int:
        def score(decay: int) -> float:
            return -run(view, decay, lengths[0]).loss * _WEAKER_IF**decay

        return climb(score, start, range(len(_DECAYS)))

    decay = best_decay(0, _FIRST_DECAY)
    # Where the first view shows nothing, the strongest decay wins, and says nothing.
    starts = [(0, decay)] + [(i, min(decay, _FIRST_DECAY)) for i in range(1, n_views)]
    view, decay = min(starts, key=lambda start: run(*start, lengths[0]).loss)
    decay = best_decay(view, decay)
    best = run(view, decay, lengths[0])
    for steps in lengths[1:]:
        longer = run(view, decay, steps)
        if longer.loss > best.loss and steps == lengths[1]:
            decay = min(decay + 1, len(_DECAYS) - 1)
            longer = run(view, decay, steps)
        is_still_falling = longer.loss < _LONGER_IF * best.loss
        best = min(best, longer, key=lambda one: one.loss)
        if not is_still_falling:
            break
    return best


def _solve_head(
    features: FourierFeatures, training: Rows, held_out: Rows, ridge: float | None
) -> FixedModel:
    """The ridge fit to all the rows, at the ridge that suits the held-out ones."""
    sums: Any = eqx.filter_jit(normal_equations)
    gram, moment, _ = map(np.asarray, sums(features, *training))
    phi, (_, y, w) = np.asarray(features(jnp.asarray(held_out.x))), held_out

    @functools.cache
    def score(index: int) -> float:
        shifted = gram + ridges[index] * np.eye(len(gram))
        try:
            beta = cho_solve(cho_factor(shifted, overwrite_a=True), moment)
        except np.linalg.LinAlgError:
            return -np.inf
        # A smaller ridge widens the bands far from the data, so it has to help.
        return -np.sum(w[:, None] * (phi @ beta - y) ** 2) * 1.001**index

    if ridge is None:
        ridges = typical_weight(training.w) * _RIDGES
        ridge = ridges[climb(score, len(ridges) // 2 - 2, range(len(ridges)))]
    phi = phi * np.sqrt(w[:, None])
    factor = linalg.cholesky(jnp.asarray(gram + phi.T @ phi), jnp.asarray(ridge))
    beta = linalg.solve(factor, moment + phi.T @ (np.sqrt(w[:, None]) * y))
    state: Any = beta, jnp.zeros(y.shape[1]), jnp.asarray(ridge), factor, None
    return results.solution(FixedModel(features, *state))
