"""Classification with random Fourier features, as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from ..fits.fixed import fit_fixed
from .base import TunedEstimator, leave_one_out
from .bridge import float64, seed_of
from .table import without_copies


class RFFClassifier(ClassifierMixin, TunedEstimator):
    """Ridge regression on one-hot labels, with calibrated probabilities.

    It standardizes and tunes as :class:`RFFRegressor` does, for one score per class.
    The probabilities are a softmax of the scores, whose slope and offsets are fitted to
    the leave-one-out scores of the training rows.

    Args:
        n_frequencies: The count M, for 2M features.
        kernel: As in :class:`RFFRegressor`, like the rest.
        lengthscale: One number or one per column, in the units of X, or None to tune.
        ridge: The penalty, or None to tune.
        sampler: ``"sobol"``, ``"orthogonal"`` or ``"iid"``.
        random_state: The seed for the frequencies and for the rows used in tuning.

    Attributes:
        classes_: The labels, in the order of the columns of ``predict_proba``.
        kernel_: The kernel's name.
        lengthscale_: One per column, in its units, and infinite for a constant column.
        ridge_: The ridge.

    >>> from rffedu.estimators import RFFClassifier
    >>> labels = ["near" if abs(value) < 0.5 else "far" for value in x]
    >>> model = RFFClassifier(random_state=0).fit(x.reshape(-1, 1), labels)
    >>> model.predict([[-0.9], [0.0], [0.9]]).tolist()
    ['far', 'near', 'far']
    """

    # Labels tell less than measurements do, so their lengthscales overfit sooner.
    _lengthscale_freedom = 0.3

    def __init__(
        self,
        *,
        n_frequencies: int = 2048,
        kernel: str = "auto",
        lengthscale: Any = None,
        ridge: float | None = None,
        sampler: str = "sobol",
        random_state: Any = None,
    ) -> None:
        self.n_frequencies = n_frequencies
        self.kernel = kernel
        self.lengthscale = lengthscale
        self.ridge = ridge
        self.sampler = sampler
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Tune and fit. y holds one label per row, as numbers or text."""
        self._forget_fit()
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        X, labels = without_copies(X, labels)
        x, seed = self._standardize(X), seed_of(self.random_state)
        one_hot = np.equal.outer(labels, np.arange(len(self.classes_))).astype(float)
        targets = one_hot - one_hot.mean(axis=0)
        targets /= targets.std() or 1

        with float64():
            features = self._tune(x, targets, self.n_frequencies, seed)
            model = fit_fixed(features, x, targets, ridge=self.ridge_)
            rows, errors, _ = leave_one_out(model, x, targets, seed)
            self.slope_, self.offsets_ = _calibrate(
                targets[rows] - errors, one_hot[rows], one_hot.mean(axis=0)
            )
            self._keep(model)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class in ``classes_``, one row per row of X."""
        x = self._standardized(X)
        with float64():
            return softmax(self.slope_ * self._evaluate(x) + self.offsets_, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]


def _calibrate(
    scores: np.ndarray, one_hot: np.ndarray, shares: np.ndarray
) -> tuple[float, np.ndarray]:
    """The slope and offsets that make the labels most probable under a softmax."""
    # One row's worth of doubt keeps the slope finite when the classes separate.
    wanted = (len(scores) * one_hot + shares) / (len(scores) + 1)

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(parameters[0] * scores + parameters[1:], axis=1)
        excess = np.exp(logs) - wanted
        # A wide prior on the offsets covers a class that none of these rows has.
        shift = (parameters[1:] - np.log(shares)) / 3
        gradient = np.append(np.vdot(excess, scores), excess.sum(axis=0) + shift / 3)
        return shift @ shift / 2 - np.vdot(wanted, logs), gradient

    # With one row to a class, no held-out score is right, but the scores still rank.
    bounds = [(0.1, None)] + [(None, None)] * len(shares)
    best = minimize(objective, np.append(1, np.log(shares)), jac=True, bounds=bounds).x
    return float(best[0]), best[1:]
