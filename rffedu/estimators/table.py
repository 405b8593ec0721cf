"""What a raw table needs before it is fitted."""

from typing import Any, NamedTuple, Self

import numpy as np

_MOST_COPIES = 10
_RARELY = 0.1
_FEW_HEAVY_ROWS = 10


class Rows(NamedTuple):
    """Standardized inputs and targets, and each row's positive weight."""

    x: np.ndarray
    y: np.ndarray
    w: np.ndarray

    def take(self, index: Any) -> Self:
        return type(self)(*(part[index] for part in self))


def typical_weight(w: np.ndarray) -> float:
    """The weight of the rows that carry the fit, apart from a few very heavy ones."""
    capped = _capped(w)
    return float(capped.max() * np.average(capped / capped.max(), weights=capped))


def shares(w: np.ndarray) -> np.ndarray:
    """How many typical rows each one counts for, in averages."""
    return _capped(w) / typical_weight(w)


def _capped(w: np.ndarray) -> np.ndarray:
    rank = len(w) - 1 - min(_FEW_HEAVY_ROWS, len(w) // 10)
    return np.minimum(w, np.partition(w, rank)[rank])


def mean_and_scale(columns: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and sd. The sd is 0 where only rounding varies."""
    # Squares of values near 1e200 or 1e-200 would leave the range of a float.
    unit = 2.0 ** (np.frexp(np.abs(columns).max(axis=0))[1] - 1)
    scaled = columns / unit
    varies = np.ptp(scaled, axis=0) > 8 * np.finfo(float).eps
    counts = None if np.ptp(w) == 0 else shares(w)
    mean = np.average(scaled, 0, counts)
    scaled -= mean
    variance = np.average(np.square(scaled, out=scaled), 0, counts)
    return unit * mean, unit * np.sqrt(variance) * varies


def counted_rows(X: np.ndarray, y: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, ...]:
    """The rows that count, with their weights."""
    if not w.all():
        X, y, w = X[w > 0], y[w > 0], w[w > 0]
    X, y, w = without_copies(X, y, w)
    if np.ptp(w) == 0:
        return X, y, w
    # In one order, whole weights and repeated rows give the very same fit.
    order = np.lexsort([*y.reshape(len(y), -1).T, *X.T])
    return X[order], y[order], w[order]


def without_copies(
    X: np.ndarray, y: np.ndarray, w: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Keep one row of each group that agrees in both X and y, if they look like copies.

    Separate observations can agree too, and then their number is information. So a
    table of a few much-repeated inputs stays whole. If y has few values, so does a
    large group, and so does a table in which repeats often disagree. The row that is
    kept then has its group's total weight, and otherwise the mean.
    """
    _, first, group, sizes = np.unique(
        X, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    if not len(first) < len(X) <= _MOST_COPIES * len(first):
        return X, y, w
    targets, group = y.reshape(len(y), -1), group.ravel()
    differs = (targets != targets[first[group]]).any(axis=1)
    stays_whole, merged = np.bincount(group, differs) > 0, np.bincount(group, w) * 1.0
    chances = np.unique(targets, axis=0, return_counts=True)[1] / len(y)
    if (tie_chance := chances @ chances) > _RARELY:
        if stays_whole[sizes > 1].mean() > _RARELY * (1 - tie_chance):
            return X, y, w
        stays_whole |= sizes > _MOST_COPIES
    else:
        merged = merged / sizes
    kept = (first[group] == np.arange(len(X))) | stays_whole[group]
    return X[kept], y[kept], np.where(stays_whole[group], w, merged[group])[kept]
