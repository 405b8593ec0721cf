"""The regressor and its peers, and how each is scored on a split."""

import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import norm
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rffedu.estimators import RFFRegressor

from .sets import Split, splits
from .timing import in_fresh_process


def default(seed: int) -> Any:
    return RFFRegressor(random_state=seed)


def fixed(seed: int) -> Any:
    return RFFRegressor(flavor="fixed", random_state=seed)


def trees(seed: int) -> Any:
    return HistGradientBoostingRegressor(
        max_iter=1000, early_stopping=True, random_state=seed
    )


def network(seed: int) -> Any:
    layers = MLPRegressor(
        hidden_layer_sizes=(256, 256), early_stopping=True, random_state=seed
    )
    scaled = make_pipeline(StandardScaler(), layers)
    return TransformedTargetRegressor(scaled, transformer=StandardScaler())


def grid_search(seed: int, columns: int) -> Any:
    sampler = RBFSampler(n_components=columns, random_state=seed)
    grid = {
        "rbfsampler__gamma": np.logspace(-2, 0, 5),
        "ridge__alpha": np.logspace(-5, 0, 6),
    }
    return GridSearchCV(make_pipeline(StandardScaler(), sampler, Ridge()), grid, cv=3)


class Scores(NamedTuple):
    """Each has a value for every split."""

    rmse: Any
    log_likelihood: Any
    coverage: Any
    seconds: Any
    is_learned: Any


def score(model: Any, split: Split) -> Scores:
    start = time.perf_counter()
    model.fit(split.x, split.y)
    if isinstance(model, RFFRegressor):
        mean, std = model.predict(split.x_test, return_std=True)
    else:
        mean, std = model.predict(split.x_test), np.nan
    seconds, errors = time.perf_counter() - start, split.y_test - mean
    return Scores(
        np.sqrt(np.mean(errors**2)),
        norm.logpdf(errors, scale=std).mean(),
        np.mean(np.abs(errors) <= norm.ppf(0.975) * std),
        seconds,
        getattr(model, "flavor_", None) == "learned",
    )


def scores(build: Any, folder: Path, n_splits: int) -> Scores:
    """In a process of its own, with the split's number as the seed."""
    return in_fresh_process(_scores, build, folder, n_splits)


def _scores(build: Any, folder: Path, n_splits: int) -> Scores:
    numbered = enumerate(splits(folder, n_splits))
    return Scores(*np.transpose([score(build(i), split) for i, split in numbered]))
