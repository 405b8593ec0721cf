"""Regression with random Fourier features, as a scikit-learn estimator."""

from typing import Any, Self

import jax
import numpy as np
from scipy.linalg import lapack
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import validate_data

from .._checks import inputs
from ..features.fourier import FourierFeatures
from ..fits.ensemble import fit_ensemble
from ..fits.fixed import FixedModel, fit_fixed
from ..fits.learned import fit_learned
from .base import TunedEstimator, leave_one_out
from .bridge import float64, seed_of
from .table import mean_and_scale, without_copies

_DEFAULT_FREQUENCIES = {"fixed": 2048, "learned": 32, "ensemble": 512}


class RFFRegressor(MultiOutputMixin, RegressorMixin, TunedEstimator):
    """A Gaussian process on random Fourier features, which tunes itself.

    It standardizes X and y, and chooses whatever you leave unset by the evidence of the
    training rows. It then sizes its error bars to match its leave-one-out errors.
    Several target columns share the kernel, the lengthscales and the ridge. A row that
    was entered twice counts once, since its copy would pass for an absence of noise.

    Args:
        flavor: ``"fixed"`` for :func:`~rffedu.fit_fixed`, ``"learned"`` for
            :func:`~rffedu.fit_learned`, or ``"ensemble"`` for the randomized priors of
            :func:`~rffedu.fit_ensemble`.
        n_frequencies: The count M, for 2M features. By default it is 2,048 if fixed,
            32 if learned, and 512 for each member of an ensemble.
        kernel: ``"rbf"``, ``"matern52"``, ``"matern32"`` or ``"matern12"``.
            ``"auto"`` chooses among the first three.
        lengthscale: One number or one per column, in the units of X. None tunes one
            per column.
        ridge: The noise variance as a fraction of the prior variance, like ``alpha``
            in scikit-learn's ``KernelRidge``. None tunes it.
        sampler: ``"sobol"``, ``"orthogonal"`` or ``"iid"``.
        n_members: The size of an ensemble.
        steps: The number of gradient steps of a learned fit.
        random_state: The seed for the frequencies and for the rows used in tuning.

    Attributes:
        kernel_: The kernel's name.
        lengthscale_: One per column, in its units, and infinite for a constant column.
            A learned fit starts from these.
        ridge_: The ridge.
        amplitude_: The prior sd of f, in the units of y.
        noise_std_: The sd of the noise, in the units of y. It includes whatever the
            features cannot fit.
        x_mean_: Each column's mean.
        x_scale_: Each column's sd, or infinity for a constant one.
        frequencies_: Ω for the standardized columns. An ensemble has a stack of them.

    >>> from rffedu.estimators import RFFRegressor
    >>> X = x.reshape(-1, 1)
    >>> model = RFFRegressor(random_state=0).fit(X, 100 + jnp.sin(20 * x))
    >>> mean, std = model.predict([[0.5]], return_std=True)
    >>> print(f"{mean[0]:.2f}, {100 + jnp.sin(10):.2f}")
    99.46, 99.46
    """

    def __init__(
        self,
        *,
        flavor: str = "fixed",
        n_frequencies: int | None = None,
        kernel: str = "auto",
        lengthscale: Any = None,
        ridge: float | None = None,
        sampler: str = "sobol",
        n_members: int = 16,
        steps: int = 1000,
        random_state: Any = None,
    ) -> None:
        self.flavor = flavor
        self.n_frequencies = n_frequencies
        self.kernel = kernel
        self.lengthscale = lengthscale
        self.ridge = ridge
        self.sampler = sampler
        self.n_members = n_members
        self.steps = steps
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Tune and fit. y has shape (n,) or (n, k), and predictions follow it."""
        flavor = inputs.choice(self.flavor, "flavor", _DEFAULT_FREQUENCIES)
        count = self.n_frequencies
        count = _DEFAULT_FREQUENCIES[flavor] if count is None else count
        inputs.count(self.steps, "steps")
        inputs.count(self.n_members, "n_members")
        self._forget_fit()
        X, y = validate_data(
            self, X, y, dtype=np.float64, multi_output=True, y_numeric=True
        )
        X, y = without_copies(X, inputs.real(y, "y"))
        x, seed = self._standardize(X), seed_of(self.random_state)
        self.y_mean_, self.y_scale_ = mean_and_scale(y)
        y = (y - self.y_mean_) / np.where(self.y_scale_ > 0, self.y_scale_, np.inf)
        y = y.reshape(len(y), -1)

        with float64():
            features = self._tune(x, y, count, seed)
            model: Any = fit_fixed(features, x, y, ridge=self.ridge_)
            _, errors, variances = leave_one_out(model, x, y, seed)
            amplitude = np.sqrt(np.mean(errors**2 / variances, axis=0))
            self.amplitude_ = self.y_scale_ * amplitude.reshape(np.shape(self.y_scale_))
            self.noise_std_ = self.amplitude_ * np.sqrt(self.ridge_)
            if flavor == "fixed":
                self.packed_factor_ = lapack.dtrttp(np.asarray(model._factor).T)[0]
                self.dual_inputs_ = None if model._dual_inputs is None else x
            elif flavor == "learned":
                model = fit_learned(features, x, y, ridge=self.ridge_, steps=self.steps)
            else:
                # Members are draws from a prior of unit variance, so y must match it.
                self.y_scale_ = self.amplitude_
                y = y / np.where(amplitude > 0, amplitude, 1)
                key = jax.random.key(seed)
                model = fit_ensemble(
                    features, x, y, ridge=self.ridge_, n_members=self.n_members, key=key
                )
            self.flavor_ = flavor
            self._keep(model)
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The mean at each row, and with ``return_std`` the sd of a new observation.

        That sd includes the noise. The learned flavor has none.
        """
        x = self._standardized(X)
        if return_std and self.flavor_ == "learned":
            raise ValueError(
                "flavor='learned' has no return_std: its frequencies were trained on "
                "the targets, so the formula's band would be too narrow. Use "
                "flavor='fixed' or 'ensemble'."
            )
        with float64():
            if self.flavor_ == "ensemble":
                members = [self._evaluate(x, i) for i in range(len(self.weights_))]
            else:
                members = [self._evaluate(x)]
            shape = (len(x), *np.shape(self.y_mean_))
            mean = self.y_mean_ + self.y_scale_ * np.mean(members, 0).reshape(shape)
            if not return_std:
                return mean
            spread = self.amplitude_ * self._spread(x, members).reshape(shape)
        return mean, np.hypot(spread, self.noise_std_)

    def _spread(self, x: np.ndarray, members: list[np.ndarray]) -> np.ndarray:
        """The sd of f, in units of the amplitude."""
        if self.flavor_ == "ensemble":
            if len(members) == 1:
                raise ValueError("One member has no spread. Set n_members above 1.")
            return np.std(members, axis=0, ddof=1)
        size = len(self.weights_ if self.dual_inputs_ is None else self.dual_inputs_)
        factor = lapack.dtpttr(size, self.packed_factor_)[0].T
        features = FourierFeatures.from_frequencies(self.frequencies_)
        state: list[Any] = [self.weights_, self.intercept_, np.asarray(self.ridge_)]
        state += [factor, self.dual_inputs_]
        return np.asarray(FixedModel(features, *state).predict_std(x))
