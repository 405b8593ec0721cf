"""The classifier's log loss, beside logistic regression and boosted trees."""

from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rffedu.estimators import RFFClassifier

from .sets import Split, splits
from .tables import header, row

BUNDLED = {"digits": datasets.load_digits, "breast cancer": datasets.load_breast_cancer}
N_BUNDLED_SPLITS = 3


def _log_losses(split: Split, seed: int) -> list[float]:
    logistic = GridSearchCV(
        LogisticRegression(max_iter=5000),
        {"C": np.logspace(-2, 2, 5)},
        scoring="neg_log_loss",
    )
    models = (
        RFFClassifier(random_state=seed),
        make_pipeline(StandardScaler(), logistic),
        HistGradientBoostingClassifier(
            max_iter=1000, early_stopping=True, random_state=seed
        ),
    )
    return [
        log_loss(split.y_test, model.fit(split.x, split.y).predict_proba(split.x_test))
        for model in models
    ]


def _row(name: str, each: list[Split]) -> None:
    losses = [_log_losses(split, seed) for seed, split in enumerate(each)]
    row(name, *(f"{loss:.3f}" for loss in np.mean(losses, axis=0)))


def _above_the_median(split: Split) -> Split:
    middle = np.median(split.y)
    return split._replace(y=split.y > middle, y_test=split.y_test > middle)


def report(sets: list[Path], n_splits: int) -> None:
    header("Log loss", "`RFFClassifier`", "Logistic regression", "Boosted trees")
    for name, load in BUNDLED.items():
        parts = [
            train_test_split(*load(return_X_y=True), random_state=seed)
            for seed in range(N_BUNDLED_SPLITS)
        ]
        _row(name, [Split(x, y, x_test, y_test) for x, x_test, y, y_test in parts])
    for folder in sets if n_splits else []:
        _row(folder.name, [*map(_above_the_median, splits(folder, n_splits))])
