"""Tables of 100 noisy rows, where a lengthscale for each column can overfit."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from . import regressors
from .sets import Split
from .tables import header, row

N_ROWS, N_TABLES = 100, 10


def _normal(n_dims: int, noise: float, f: Callable[..., Any]) -> Callable[[int], Any]:
    def table(seed: int) -> Any:
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(1000, n_dims))
        return x, f(x) + noise * rng.normal(size=1000)

    return table


TABLES: dict[str, Callable[[int], Any]] = {
    "diabetes": lambda seed: datasets.load_diabetes(return_X_y=True),
    "Friedman 1, noise 3": lambda seed: datasets.make_friedman1(
        1000, noise=3, random_state=seed
    ),
    "A plane in 10 columns": _normal(10, 1, lambda x: x.sum(axis=1) / 3),
    "A wave across 8 columns": _normal(8, 0.5, lambda x: np.sin(x.sum(axis=1) / 2)),
    "A wave in 1 column of 10": _normal(10, 0.5, lambda x: np.sin(2 * x[:, 0])),
}


def _one_lengthscale(seed: int) -> Any:
    grid = {"gamma": np.logspace(-3, 0, 7), "alpha": np.logspace(-3, 1, 5)}
    search = GridSearchCV(KernelRidge(kernel="rbf"), grid)
    scaled = make_pipeline(StandardScaler(), search)
    return TransformedTargetRegressor(scaled, transformer=StandardScaler())


def _errors(table: Callable[[int], Any], seed: int) -> list[float]:
    x, x_test, y, y_test = train_test_split(
        *table(seed), train_size=N_ROWS, random_state=seed
    )
    builds = regressors.default, regressors.fixed, _one_lengthscale
    split = Split(x, y, x_test, y_test)
    return [regressors.score(build(seed), split).rmse for build in builds]


def report() -> None:
    warnings.filterwarnings("ignore", "The fit has learned next to nothing")
    header("RMSE over the grid search's: mean, worst", "Default", "Fixed")
    for name, table in TABLES.items():
        errors = np.transpose([_errors(table, seed) for seed in range(N_TABLES)])
        ratios = errors[:2] / errors[2]
        row(name, *(f"{each.mean():.2f}, {each.max():.2f}" for each in ratios))
