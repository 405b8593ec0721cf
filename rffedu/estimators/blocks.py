"""Find one lengthscale per column from the exact evidence of a few blocks of rows.

A random block shows the long range, and blocks of neighbors show the fine detail that
a random one is too sparse for. This is NumPy with a gradient by hand, because compiling
the core's evidence for each new shape would take longer than the whole search.
"""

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


def column_lengthscales(
    x: np.ndarray, y: np.ndarray, rng: np.random.Generator, freedom: float
) -> tuple[np.ndarray, float]:
    """The lengthscales and ridge of a Matérn 3/2 kernel, for standardized data."""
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
    spread = min(2.0, freedom * np.sqrt(n_rows) / n_dims)

    def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
        losses, gradients = zip(*(loss(logs, *block) for block in blocks), strict=True)
        deviations = np.append(0, logs[1:] - logs[1:].mean() - shape) / spread
        total = sum(losses) + deviations @ deviations / 2
        return total / n_rows, (sum(gradients) + deviations / spread) / n_rows

    bounds = [_LOG_RIDGE_BOUNDS] + [(ladder.min() - 5, ladder.max() + 4)] * n_dims
    options = {"ftol": 3e-5, "maxfun": 60}
    logs = minimize(objective, start, jac=True, bounds=bounds, options=options).x
    return np.exp(logs[1:]), float(np.exp(logs[0]))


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
    ridge, scaled = np.exp(logs[0]), (x - x.mean(axis=0)) * 3**0.5 / np.exp(logs[1:])
    distances = cdist(scaled, scaled)
    decay = np.exp(-distances)
    covariance = (1 + distances) * decay
    covariance.flat[:: len(x) + 1] += ridge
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
