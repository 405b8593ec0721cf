"""What the regressor and the classifier share: their input, and their fitted state."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted, check_X_y

from .._checks import inputs, results
from ..features.fourier import FourierFeatures
from ..fits.model import evaluate
from .bridge import KERNELS, seed_of
from .candidate import OFF, Candidate, Settings, checked_score
from .flavors import best_fit
from .frames import encode, encoded_names, fit_encode
from .stored import FORMAT, StoredEstimator
from .table import Rows, mean_and_scale

# Matérn 1/2 is left out: its heavy tail wastes most of a finite draw.
_AUTOMATIC_KERNELS = ("matern32", "matern52", "rbf")


class TunedEstimator(StoredEstimator):
    """Stored pickles hold the attributes set here, so their meanings must not change.

    `frequencies_` act on standardized columns, and give features of unit variance.
    """

    flavor: str
    n_frequencies: int | None
    kernel: str
    lengthscale: Any
    ridge: Any
    sampler: str
    steps: int | None
    progress: bool
    random_state: Any
    columns_: Any
    frequencies_: np.ndarray
    weights_: np.ndarray
    intercept_: np.ndarray
    _flavors: tuple[str, ...] = ("auto", "fixed", "learned")
    _lengthscale_freedom = 1.0
    _least_score = 0.05

    @property
    def encoded_names_(self) -> list[str]:
        check_is_fitted(self, "weights_")
        if self.columns_ is not None:
            return encoded_names(self.columns_)
        numbered = (f"x{i}" for i in range(len(self.x_mean_)))
        return list(getattr(self, "feature_names_in_", numbered))

    def _read(self, X: Any, y: Any, sample_weight: Any, **rules: Any) -> Any:
        """X as numbers, y and the weights."""
        # A refit that fails must not leave new scales with old weights.
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        self.format_version_ = FORMAT
        X, y = check_X_y(fit_encode(self, X), y, estimator=self, **rules)
        w = np.ones(len(X)) if sample_weight is None else sample_weight
        return X, y, np.array(inputs.weights(w, "sample_weight", len(X), "row"))

    def _standardize(self, X: np.ndarray, w: np.ndarray) -> np.ndarray:
        """Learn the columns' scales. An infinite one mutes a constant column."""
        self.x_mean_, scale = mean_and_scale(X, w)
        self.x_scale_ = np.where(scale > 0, scale, np.inf)
        return (X - self.x_mean_) / self.x_scale_

    def _standardized(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "weights_")
        return (encode(self, X) - self.x_mean_) / self.x_scale_

    def _settings(self) -> Settings:
        def count(name: str) -> int | None:
            value = getattr(self, name)
            return None if value is None else inputs.count(value, name)

        inputs.choice(self.kernel, "kernel", ["auto", *KERNELS])
        return Settings(
            inputs.choice(self.flavor, "flavor", self._flavors),
            count("n_frequencies"),
            _AUTOMATIC_KERNELS if self.kernel == "auto" else (self.kernel,),
            None if self.lengthscale is None else self._given_lengthscale(),
            None if self.ridge is None else float(inputs.scale(self.ridge, "ridge")),
            self.sampler,
            count("steps"),
            seed_of(self.random_state),
            self._lengthscale_freedom,
            bool(self.progress),
        )

    def _given_lengthscale(self) -> np.ndarray:
        """Standardized. Infinity switches a column off, as in `lengthscale_`."""
        is_off = np.asarray(self.lengthscale, object) == np.inf
        finite = np.where(is_off, 1.0, np.asarray(self.lengthscale, object))
        given = np.asarray(inputs.scale(finite, "lengthscale", per_column=True))
        inputs.require_one_per_column(given, len(self.x_scale_))
        scaled = np.where(np.isfinite(self.x_scale_), given / self.x_scale_, 1.0)
        return np.where(is_off, OFF, scaled)

    def _tune(self, rows: Rows, settings: Settings) -> Candidate:
        """Fit, and set the attributes that say what was chosen."""
        best = best_fit(rows, settings)
        self.flavor_, self.kernel_ = best.flavor, best.kernel
        self.ridge_ = float(best.model.ridge)
        is_off = best.lengthscale > OFF**0.5
        self.lengthscale_ = np.where(is_off, np.inf, best.lengthscale) * self.x_scale_
        self.held_out_score_ = checked_score(best.left_out, self._least_score)
        return best

    def _keep(self, model: Any) -> None:
        self.frequencies_ = np.array(model.features.frequencies)
        self.weights_ = np.array(model.weights)
        self.intercept_ = np.array(model.intercept)

    def _evaluate(self, x: np.ndarray, member: Any = ...) -> np.ndarray:
        features = FourierFeatures.from_frequencies(self.frequencies_[member])
        weights, intercept = self.weights_[member], self.intercept_[member]
        values = evaluate(features, weights, intercept, features.checked_points(x))
        return np.asarray(results.prediction(values))
