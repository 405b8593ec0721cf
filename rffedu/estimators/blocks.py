"""Find one lengthscale per column from the exact evidence of a few blocks of rows.

A random block shows the long range, and blocks of neighbors show the fine detail that
a random one is too sparse for. This is NumPy with a gradient by hand, because compiling
the core's evidence for each new shape would take longer than the whole search.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from ..fits.evidence import log_normal
from ..fits.tuning import log_stretches

Block = tuple[np.ndarray, np.ndarray]

_ALL_ROWS_UP_TO = 1024
_RANDOM_ROWS = 640
_NEIGHBOR_ROWS = 320
_NEIGHBOR_BLOCKS = 4
_MOST_COLUMNS_TRIED_ALONE = 16
_LOG_RIDGE_BOUNDS = (np.log(1e-8), np.log(1e3))
_FEW_ROWS = 300
_LEAST_SPREAD = 0.1
_LOG_ODDS_FOR_FREEDOM = 2.0


def column_lengthscales(
    x: np.ndarray,
    y: np.ndarray,
    rng: np.random.Generator,
    freedom: float,
    is_cautious: bool = False,
    tick: Callable[[], object] = lambda: None,
) -> tuple[np.ndarray, float]:
    """The lengthscales and ridge of a Matérn 3/2 kernel, for standardized data.

    With `is_cautious`, a small table's lengthscales differ only as far as it demands.
    """
    blocks = _blocks(x, y, rng)
    n_rows, n_dims = sum(len(rows) for rows, _ in blocks), x.shape[1]
    # The extremes keep a rarely varying column from looking constant.
    extremes = x[np.r_[x.argmin(axis=0), x.argmax(axis=0)]]
    ladder = log_stretches(np.vstack([extremes, *(rows for rows, _ in blocks)]))

    def start_loss(logs: np.ndarray) -> float:
        return sum(loss(logs, *block, with_gradient=False)[0] for block in blocks[:2])

    # Columns that are mostly 0, like pixels, compare better by range than by sd.
    by_range = np.log(np.ptp(x, axis=0))
    shapes = [np.zeros(n_dims), by_range - by_range.mean()][: min(2, n_dims)]
    start, shape = min(
        ((logs, shape) for shape in shapes for logs in _starts(ladder, shape)),
        key=lambda pair: start_loss(pair[0]),
    )
    # With few rows to a column, a prior holds the lengthscales near that shape.
    spreads = [min(2.0, freedom * np.sqrt(n_rows) / n_dims)]
    while is_cautious and n_rows <= _FEW_ROWS and spreads[-1] > 2 * _LEAST_SPREAD:
        spreads.append(spreads[-1] / 2)

    def objective(logs: np.ndarray, spread: float) -> tuple[float, np.ndarray]:
        tick()
        losses, gradients = zip(*(loss(logs, *block) for block in blocks), strict=True)
        deviations = np.append(0, logs[1:] - logs[1:].mean() - shape) / spread
        total = sum(losses) + deviations @ deviations / 2
        return total / n_rows, (sum(gradients) + deviations / spread) / n_rows

    bounds = [_LOG_RIDGE_BOUNDS] + [(ladder.min() - 5, ladder.max() + 4)] * n_dims
    options = {"ftol": 3e-5, "maxfun": 60}
    fits = [
        minimize(objective, start, spread, jac=True, bounds=bounds, options=options)
        for spread in (spreads if n_dims > 1 else spreads[:1])
    ]
    logs = fits[0].x
    if len(fits) > 1:
        # The tightest prior that the rows do not clearly speak against.
        costs = [
            n_rows * fit.fun + occam_penalty(fit.x, x, y.shape[1], spread)
            for fit, spread in zip(fits, spreads, strict=True)
        ]
        logs = fits[np.flatnonzero(costs <= min(costs) + _LOG_ODDS_FOR_FREEDOM)[-1]].x
    return np.exp(logs[1:]), float(np.exp(logs[0]))


def occam_penalty(
    logs: np.ndarray, x: np.ndarray, n_targets: int, spread: float
) -> Any:
    """What integrating over the scales adds to the loss at their best values.

    This is Laplace's approximation, with the Fisher information for the curvature.
    """
    ridge, scaled, decay, covariance = _covariance(logs, x)
    inverse, n_dims = np.linalg.inv(covariance), x.shape[1]
    # K⁻¹·∂K, for the logs of the variance, the ridge and each lengthscale.
    slopes = [np.eye(len(x)), ridge * inverse]
    slopes += [inverse @ (decay * np.subtract.outer(c, c) ** 2) for c in scaled.T]
    curvature = n_targets / 2 * np.tensordot(slopes, slopes, ([1, 2], [2, 1]))
    curvature[2:, 2:] += (np.eye(n_dims) - 1 / n_dims) / spread**2
    # The bounds of the search are a wide prior on every scale.
    curvature += np.eye(n_dims + 2) / 7**2
    return np.linalg.slogdet(curvature)[1] / 2 + (n_dims - 1) * np.log(spread)


def _blocks(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> list[Block]:
    if len(x) <= _ALL_ROWS_UP_TO:
        return [(x, y)]
    chosen = [rng.choice(len(x), _RANDOM_ROWS, replace=False)]
    for distances in cdist(x[chosen[0][:_NEIGHBOR_BLOCKS]], x):
        chosen.append(np.argpartition(distances, _NEIGHBOR_ROWS)[:_NEIGHBOR_ROWS])
    return [(x[rows], y[rows]) for rows in chosen]


def _starts(ladder: np.ndarray, shape: np.ndarray) -> list[np.ndarray]:
    """Multiples of a shape, and a short scale for one column, as a series needs."""
    scales = [shape + stretch for stretch in np.sort(ladder)[::3]]
    if 1 < len(shape) <= _MOST_COLUMNS_TRIED_ALONE and not shape.any():
        scales += list(np.log(np.where(np.eye(len(shape)), 0.1, 30)))
    return [np.append(np.log(0.1), logs) for logs in scales]


def loss(
    logs: np.ndarray, x: np.ndarray, y: np.ndarray, with_gradient: bool = True
) -> tuple[float, np.ndarray]:
    """Minus the log evidence at the best variance, and its gradient.

    `logs` holds the log ridge, then the log lengthscales.
    """
    ridge, scaled, decay, covariance = _covariance(logs, x)
    factor = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    solved = cho_solve((factor, True), y, check_finite=False)
    # The floor is for a block in which y happens to be constant.
    misfit, log_det = np.vdot(y, solved), 2 * np.log(np.diag(factor)).sum()
    variance = misfit / y.size + 1e-12
    value = -log_normal(misfit, log_det, ridge, len(y), y, variance)
    if not with_gradient:
        return value, np.zeros_like(logs)

    lower = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    slope = y.shape[1] * (lower + np.tril(lower, -1).T) - solved @ solved.T / variance
    # A covariance changes with log ℓ by decay · (the column's scaled difference)².
    weights = slope * decay
    by_column = weights.sum(axis=1) @ scaled**2 - np.sum(scaled * (weights @ scaled), 0)
    return value, np.append(ridge * np.trace(slope) / 2, by_column)


def _covariance(logs: np.ndarray, x: np.ndarray) -> tuple[Any, ...]:
    ridge, scaled = np.exp(logs[0]), (x - x.mean(axis=0)) * 3**0.5 / np.exp(logs[1:])
    distances = cdist(scaled, scaled)
    decay = np.exp(-distances)
    covariance = (1 + distances) * decay
    covariance.flat[:: len(x) + 1] += ridge
    return ridge, scaled, decay, covariance
