"""What the two ways of fitting are given, and what they give back."""

import warnings
from typing import Any, NamedTuple

import jax
import numpy as np
from scipy.linalg import lapack
from tqdm import tqdm

from ..features.fourier import FourierFeatures
from ..fits.fixed import FixedModel
from .bridge import draw
from .table import Rows, shares, typical_weight

OFF = 1e100  # stands for an infinite lengthscale, which the core does not take


class Settings(NamedTuple):
    """An estimator's checked parameters, for standardized data. None means tune it."""

    flavor: str
    n_frequencies: int | None
    kernels: tuple[str, ...]
    lengthscale: np.ndarray | None
    ridge: float | None
    sampler: str
    steps: int | None
    seed: int
    lengthscale_freedom: float
    progress: bool
    strata: np.ndarray | None = None  # a class for each row

    def draw(self, kernel: str, lengthscale: np.ndarray, count: int) -> FourierFeatures:
        return draw(
            kernel,
            lengthscale,
            n_dims=len(lengthscale),
            n_frequencies=count,
            sampler=self.sampler,
            key=jax.random.key(self.seed),
        )

    def bar(self, stage: str, unit: str) -> tqdm:
        return tqdm(desc=stage, unit=unit, disable=not self.progress)

    def shuffled(self, rows: Rows) -> np.ndarray:
        """One order for every fit. Each is judged on the rows that come first."""
        order = np.random.default_rng(self.seed).permutation(len(rows.x))
        if self.strata is None:
            return order
        # Spread each class evenly through the order, starting at its very front.
        places = np.zeros(len(order))
        for label in np.unique(self.strata):
            members = self.strata[order] == label
            places[members] = np.arange(members.sum()) / members.sum()
        return order[np.argsort(places, kind="stable")]


class LeftOut(NamedTuple):
    """Some rows, each one's error if it were left out, and that error's variance."""

    rows: Rows  # with their shares for weights
    errors: np.ndarray
    variances: np.ndarray

    @property
    def losses(self) -> np.ndarray:
        return self.rows.w * np.sum(self.errors**2, axis=1)

    def first(self, count: int) -> "LeftOut":
        rows = self.rows.take(slice(count))
        return LeftOut(rows, self.errors[:count], self.variances[:count])


class Candidate(NamedTuple):
    flavor: str
    kernel: str
    lengthscale: np.ndarray
    model: FixedModel
    left_out: LeftOut


def leave_one_out(model: FixedModel, rows: Rows, index: np.ndarray) -> LeftOut:
    """For a model of all the rows. The variances are those of typical rows."""
    ridge, (x, y, w) = float(model.ridge), rows.take(index)
    if model._dual_inputs is not None:
        # The leverages of a fit that interpolates round to 1, so avoid them.
        inverse = lapack.dtrtri(np.asarray(model._factor), lower=True)[0]
        precisions = np.sum(inverse**2, axis=0)[index, None]
        residuals = np.sqrt(rows.w[:, None]) * (rows.y - np.asarray(model.intercept))
        dual_weights = inverse.T @ (inverse @ residuals)
        errors = dual_weights[index] / precisions / np.sqrt(w[:, None])
        doubt = np.maximum(1 / precisions - ridge, 0) / w[:, None]
    else:
        doubt = np.asarray(model.predict_std(x)) ** 2
        remainder = np.maximum(1 - w[:, None] * doubt / ridge, 1e-12)
        errors = (y - np.asarray(model.predict(x))) / remainder
        doubt = doubt / remainder
    variances = np.broadcast_to(doubt + ridge / typical_weight(rows.w), errors.shape)
    return LeftOut(Rows(x, y, shares(rows.w)[index]), errors, variances)


def gain_and_error(before: np.ndarray, after: np.ndarray) -> tuple[Any, Any]:
    """The mean fall in the same rows' losses, and its standard error."""
    return np.mean(before - after), np.std(before - after) / np.sqrt(len(after))


def checked_score(left_out: LeftOut, least: float) -> float:
    """R² on the rows left out, with a warning if that shows nothing to be learned."""
    baseline = left_out._replace(errors=left_out.rows.y).losses
    if not baseline.any():
        return 1.0
    score, error = np.divide(gain_and_error(baseline, left_out.losses), baseline.mean())
    # Tuning alone gives a small table a little R², so that has to be significant.
    if score < max(least, min(2 * error, 25 / max(100, len(baseline)))):
        warnings.warn(
            f"The fit has learned next to nothing: on held-out rows, R² is {score:.2f} "
            f"± {error:.2f}. The columns may not predict the target, or there may be "
            "too few rows to show how.",
            stacklevel=4,
        )
    return float(score)
