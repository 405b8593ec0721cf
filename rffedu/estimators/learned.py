"""Learned frequencies: train them without the held-out rows, then solve the head."""

import functools
from typing import Any

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from scipy.linalg import cho_factor, cho_solve

from .._checks import results
from .._checks.sizes import require_room
from .._numerics import linalg
from ..features.fourier import FourierFeatures
from ..fits.fixed import FixedModel, fit_fixed, normal_equations
from . import minibatch
from .candidate import OFF, Candidate, Settings, leave_one_out
from .runs import Runs, View, run_lengths
from .search import climb
from .table import Rows, typical_weight

_EXPLORING_RATE = 0.15
_REFINING_RATE = 0.02
_WHITENING_FLOOR = 0.03
_FEW_HELD_OUT = 50
_RIDGES = np.geomspace(1e3, 1e-5, 17)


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
    lengths = run_lengths(n_rows, settings.steps)
    with settings.bar(f"{count:,} learned frequencies", "step") as bar:
        runs = Runs(network, views, training, held_out, settings.seed, bar.update)
        judged = kept = runs.best(lengths)
        # If polishing helps the held-out rows, its twin on all the rows is kept.
        if (polished := runs.polished(kept, lengths[0])).loss < kept.loss:
            judged, kept = polished, runs.polished(kept, lengths[0], rows)

    features = FourierFeatures.from_frequencies(runs.frequencies(judged))
    model = _solve_head(features, training, held_out, settings.ridge)
    left_out = leave_one_out(model, rows, held)
    if len(held) < _FEW_HELD_OUT and left_out.losses.any():
        # So few rows, which also chose the run, cannot show that it beats a fixed fit.
        ratio = max(1, fixed.left_out.losses.mean() / left_out.losses.mean())
        left_out = left_out._replace(errors=np.sqrt(ratio) * left_out.errors)

    frequencies, lengthscale = runs.frequencies(kept), settings.lengthscale
    if kept is not judged:
        features = FourierFeatures.from_frequencies(frequencies)
        model = fit_fixed(
            features,
            rows.x,
            rows.y,
            ridge=model.ridge,
            sample_weight=rows.w,
            fit_intercept=False,
        )
    if lengthscale is None:
        power = np.sum(kept.network.head.astype(float) ** 2, axis=(0, 1)) + 1e-30
        spread = np.sqrt(np.average(frequencies**2, 1, power))
        lengthscale = 1 / np.maximum(spread, 1 / OFF)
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
