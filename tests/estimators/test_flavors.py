"""What the default finds, which flavor it keeps, and when it says that it failed."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV

from rffedu.estimators import RFFClassifier, RFFRegressor

pytestmark = [pytest.mark.optimized, pytest.mark.filterwarnings("error::UserWarning")]


def few_columns(n_rows):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (n_rows + 2000, 30))
    y = np.sin(4 * X[:, 0]) * X[:, 1] + 0.05 * rng.normal(size=len(X))
    return X[2000:], y[2000:], X[:2000], y[:2000]


def one_direction(n_rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows + 2000, 20))
    y = np.sin(2.5 * X.sum(axis=1) / 20**0.5) + 0.05 * rng.normal(size=len(X))
    return X[2000:], y[2000:], X[:2000], y[:2000]


def test_two_useful_columns_are_found_among_thirty():
    X, y, X_test, y_test = few_columns(6000)
    model = RFFRegressor(random_state=0).fit(X, y)
    assert model.score(X_test, y_test) > 0.95
    assert model.lengthscale_[2:].min() > 5 * model.lengthscale_[:2].max()


def test_a_useful_direction_is_found_with_honest_error_bars():
    X, y, X_test, y_test = one_direction(6000)
    model = RFFRegressor(random_state=0).fit(X, y)
    assert model.flavor_ == "learned"
    assert model.score(X_test, y_test) > 0.98
    assert model.held_out_score_ == pytest.approx(model.score(X_test, y_test), abs=3e-3)
    mean, std = model.predict(X_test, return_std=True)
    assert 0.92 < np.mean(np.abs(y_test - mean) < 1.96 * std) < 0.98


def test_the_classifier_finds_that_direction_too():
    X, y, X_test, y_test = one_direction(3000)
    model = RFFClassifier(n_frequencies=128, random_state=0).fit(X, y > 0)
    assert model.flavor_ == "learned"
    assert model.score(X_test, y_test > 0) > 0.9


def test_fixed_features_are_kept_where_training_is_too_short_to_help():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (800, 2))
    y = np.sin(9 * X[:, 0]) * np.cos(7 * X[:, 1]) + 0.01 * rng.normal(size=800)
    options = {"n_frequencies": 128, "steps": 1, "random_state": 0}
    model = RFFRegressor(**options).fit(X, y)
    assert model.flavor_ == "fixed"
    fixed = RFFRegressor(flavor="fixed", **options).fit(X, y)
    np.testing.assert_array_equal(model.predict(X), fixed.predict(X))


def test_more_frequencies_than_could_be_trained_are_still_allowed():
    X, y, *_ = few_columns(500)
    model = RFFRegressor(n_frequencies=16_384, kernel="rbf", steps=10, random_state=0)
    assert model.fit(X[:, :2], y).score(X[:, :2], y) > 0.95


def test_a_given_lengthscale_is_used_and_a_failure_is_reported():
    X, y, *_ = one_direction(1000)
    with pytest.warns(UserWarning, match="learned next to nothing") as caught:
        model = RFFRegressor(n_frequencies=64, lengthscale=3, random_state=0).fit(X, y)
    assert caught[0].filename == __file__
    assert model.flavor_ == "fixed"
    np.testing.assert_allclose(model.lengthscale_, 3)


@pytest.mark.parametrize("n_rows", [100, 1000])
@pytest.mark.parametrize("seed", range(3))
def test_pure_noise_gets_a_warning(n_rows, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(n_rows, 8)), rng.normal(size=n_rows)
    with pytest.warns(UserWarning, match="learned next to nothing"):
        RFFRegressor(n_frequencies=64, random_state=seed).fit(X, y)


def test_very_many_columns_can_be_learned_from():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 520))
    model = RFFRegressor(flavor="learned", n_frequencies=32, steps=500, random_state=0)
    y = np.sin(X[:, 7])
    assert model.fit(X[500:], y[500:]).score(X[:500], y[:500]) > 0.9


def relative_errors(f, seed):
    """The default's and the fixed flavor's, over a grid search's, on 100 noisy rows."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(2100, 8))
    y = f(X) + 0.5 * rng.normal(size=2100)
    grid = {"gamma": np.logspace(-3, 0, 7), "alpha": np.logspace(-2, 1, 4)}
    models = [RFFRegressor(flavor=f, random_state=seed) for f in ("auto", "fixed")]
    models.append(GridSearchCV(KernelRidge(kernel="rbf"), grid, cv=3))
    errors = [
        np.std(m.fit(X[:100], y[:100]).predict(X[100:]) - y[100:]) for m in models
    ]
    return np.divide(errors[:2], errors[2])


@pytest.mark.filterwarnings("ignore:The fit has learned next to nothing")
def test_a_small_table_shares_a_lengthscale_unless_its_columns_differ():
    def alike(X):
        return np.sin(X.sum(axis=1) / 2)

    auto, fixed = np.transpose([relative_errors(alike, seed) for seed in range(8)])
    assert auto.max() < 1.1
    assert auto.mean() < fixed.mean()
    assert relative_errors(lambda X: np.sin(2 * X[:, 0]), 0)[0] < 0.85


def test_progress_is_shown_only_on_request_and_changes_nothing(capsys):
    X, y, *_ = few_columns(600)
    model = RFFRegressor(n_frequencies=16, steps=100, random_state=0)
    quiet = model.fit(X[:, :2], y).predict(X[:, :2])
    assert capsys.readouterr() == ("", "")
    shown = model.set_params(progress=True).fit(X[:, :2], y).predict(X[:, :2])
    assert "16 learned frequencies" in capsys.readouterr().err
    np.testing.assert_array_equal(shown, quiet)
