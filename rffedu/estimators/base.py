"""What the regressor and the classifier share: standardizing, tuning and predicting."""

import functools
from typing import Any

import jax
import numpy as np
from scipy.linalg import lapack
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from .._checks import inputs, results
from .._checks.sizes import require_room
from ..features.fourier import FourierFeatures
from ..fits.fixed import FixedModel
from ..fits.model import evaluate
from .blocks import column_lengthscales
from .bridge import KERNELS, draw
from .search import Choice, best_choice
from .table import mean_and_scale

# Matérn 1/2 is left out: its heavy tail wastes most of a finite draw.
_AUTOMATIC_KERNELS = ("matern32", "matern52", "rbf")
_OFF = 1e100  # the core takes only finite lengthscales
_MOST_SEARCH_ROWS = 10_000
_MOST_HELD_OUT_ROWS = 1000


class TunedEstimator(BaseEstimator):
    """Stored pickles hold the attributes set here, so their meanings must not change.

    `frequencies_` act on standardized columns, and give features of unit variance.
    """

    kernel: str
    lengthscale: Any
    ridge: Any
    sampler: str
    frequencies_: np.ndarray
    weights_: np.ndarray
    intercept_: np.ndarray
    _lengthscale_freedom = 1.0

    def _forget_fit(self) -> None:
        """A refit that fails must not leave new scales with old weights."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _standardize(self, X: np.ndarray) -> np.ndarray:
        """Learn the columns' scales. An infinite one mutes a constant column."""
        self.format_version_ = 1
        self.x_mean_, scale = mean_and_scale(X)
        self.x_scale_ = np.where(scale > 0, scale, np.inf)
        return (X - self.x_mean_) / self.x_scale_

    def _standardized(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "weights_")
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return (X - self.x_mean_) / self.x_scale_

    def _tune(
        self, x: np.ndarray, y: np.ndarray, n_frequencies: Any, seed: int
    ) -> FourierFeatures:
        """Set `kernel_`, `lengthscale_` and `ridge_`, and draw the features."""
        count = inputs.count(n_frequencies, "n_frequencies")
        largest = (min(len(x), 2 * count), 2 * count)
        require_room(largest, "The ridge solve's matrix", "Lower n_frequencies")
        inputs.choice(self.kernel, "kernel", ["auto", *KERNELS])
        kernels = _AUTOMATIC_KERNELS if self.kernel == "auto" else (self.kernel,)
        drawn = functools.partial(
            draw,
            n_dims=x.shape[1],
            n_frequencies=count,
            sampler=self.sampler,
            key=jax.random.key(seed),
        )
        ones = np.ones(x.shape[1])
        draws = {kernel: np.asarray(drawn(kernel, ones).draws) for kernel in kernels}
        varies = np.isfinite(self.x_scale_)
        rng = np.random.default_rng(seed)

        lengthscale, ridge = self._given_scales()
        choice = Choice(0.0, kernels[-1], 1.0, ridge)
        is_open = self.lengthscale is None or self.ridge is None or len(kernels) > 1
        if is_open and varies.any() and y.any():
            if self.lengthscale is None:
                found, found_ridge = column_lengthscales(
                    x[:, varies], y, rng, self._lengthscale_freedom
                )
                # A finite map usually does best near half of the exact kernel's.
                lengthscale[varies] = found / 2
                ridge = found_ridge if self.ridge is None else ridge
            rows = rng.permutation(len(x))[:_MOST_SEARCH_ROWS]
            # Half of the frequencies rank the choices at a quarter of the cost.
            used = count if len(x) <= count or count <= 256 else count // 2
            choice = best_choice(
                {
                    name: draws[name][:, :used] / lengthscale[:, None]
                    for name in kernels
                },
                x[rows],
                y[rows],
                ridge=ridge,
                least_ridge=1e-12 * len(x),
                tune_stretch=self.lengthscale is None,
                tune_ridge=self.ridge is None,
            )
        self.kernel_, self.ridge_ = choice.kernel, choice.ridge
        stretched = np.where(lengthscale == _OFF, np.inf, choice.stretch * lengthscale)
        self.lengthscale_ = stretched * self.x_scale_
        return drawn(choice.kernel, choice.stretch * lengthscale)

    def _given_scales(self) -> tuple[np.ndarray, float]:
        """The standardized lengthscales and the ridge, with 1 for those not given."""
        ridge = 1.0 if self.ridge is None else float(inputs.scale(self.ridge, "ridge"))
        if self.lengthscale is None:
            return np.ones_like(self.x_scale_), ridge
        # Infinity switches a column off, as it does in `lengthscale_`.
        is_off = np.asarray(self.lengthscale, object) == np.inf
        finite = np.where(is_off, 1.0, np.asarray(self.lengthscale, object))
        given = np.asarray(inputs.scale(finite, "lengthscale", per_column=True))
        inputs.require_one_per_column(given, len(self.x_scale_))
        scaled = np.where(np.isfinite(self.x_scale_), given / self.x_scale_, 1.0)
        return np.where(is_off, _OFF, scaled), ridge

    def _keep(self, model: Any) -> None:
        self.frequencies_ = np.array(model.features.frequencies)
        self.weights_ = np.array(model.weights)
        self.intercept_ = np.array(model.intercept)

    def _evaluate(self, x: np.ndarray, member: Any = ...) -> np.ndarray:
        features = FourierFeatures.from_frequencies(self.frequencies_[member])
        weights, intercept = self.weights_[member], self.intercept_[member]
        values = evaluate(features, weights, intercept, features.checked_points(x))
        return np.asarray(results.prediction(values))


def leave_one_out(
    model: FixedModel, x: np.ndarray, y: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Some rows, each one's error if it were left out, and that error's variance."""
    rows = np.random.default_rng(seed).permutation(len(x))[:_MOST_HELD_OUT_ROWS]
    if model._dual_inputs is not None:
        # The leverages of a fit that interpolates round to 1, so avoid them.
        inverse = lapack.dtrtri(np.asarray(model._factor), lower=True)[0]
        precisions = np.sum(inverse**2, axis=0)[rows, None]
        dual_weights = inverse.T @ (inverse @ (y - np.asarray(model.intercept)))
        errors = dual_weights[rows] / precisions
        return rows, errors, np.broadcast_to(1 / precisions, errors.shape)
    leverage = np.asarray(model.predict_std(x[rows])) ** 2 / float(model.ridge)
    remainder = np.maximum(1 - leverage, 1e-12)
    errors = (y[rows] - np.asarray(model.predict(x[rows]))) / remainder
    return rows, errors, float(model.ridge) / remainder
