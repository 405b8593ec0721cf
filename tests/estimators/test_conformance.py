"""The estimators as scikit-learn's own tools use them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from rffedu.estimators import RFFClassifier, RFFRegressor, RFFSampler

SMALL = {"n_frequencies": 32}
pytestmark = pytest.mark.filterwarnings("ignore:The fit has learned next to nothing")


@parametrize_with_checks(
    [
        RFFSampler(),
        RFFClassifier(**SMALL),
        RFFClassifier(**SMALL, flavor="learned", steps=20),
        RFFRegressor(**SMALL),
        RFFRegressor(**SMALL, flavor="learned", steps=20),
        RFFRegressor(**SMALL, flavor="ensemble", n_members=2),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_grid_search_over_a_pipeline_finds_the_lengthscale(table):
    X, y, X_test, y_test = table
    pipeline = make_pipeline(StandardScaler(), RFFSampler(random_state=0), Ridge(0.01))
    search = GridSearchCV(pipeline, {"rffsampler__lengthscale": [0.01, 1, 100]}, cv=3)
    assert search.fit(X, y).best_params_ == {"rffsampler__lengthscale": 1}
    assert search.score(X_test, y_test) > 0.9


def test_a_grid_search_over_the_regressor_finds_the_ridge(table):
    X, y, *_ = table
    search = GridSearchCV(RFFRegressor(**SMALL, random_state=0), {"ridge": [1e4, 0.01]})
    assert search.fit(X, y).best_estimator_.ridge_ == 0.01


@pytest.mark.parametrize("kind", [RFFRegressor, RFFClassifier, RFFSampler])
def test_reordered_columns_are_refused(kind, table):
    X, y, *_ = table
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    model = kind(**SMALL).fit(frame, pd.Series(y > 0))
    use = model.transform if kind is RFFSampler else model.predict
    assert len(use(frame)) == len(X)
    with pytest.raises(ValueError, match="same order"):
        use(frame[["b", "a", "c"]])


def test_the_sampler_can_return_a_frame():
    sampler = RFFSampler(n_frequencies=1).set_output(transform="pandas")
    frame = sampler.fit_transform(pd.DataFrame({"a": np.arange(3)}, index=[7, 8, 9]))
    assert list(frame) == ["rffsampler0", "rffsampler1"]
    assert list(frame.index) == [7, 8, 9]
