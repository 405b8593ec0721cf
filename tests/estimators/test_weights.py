import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from rffedu.estimators import RFFClassifier, RFFRegressor

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
SMALL = {"n_frequencies": 64, "random_state": 0}


def test_with_given_settings_weights_mean_what_they_do_in_kernel_ridge(table):
    X, y, X_test, _ = table
    w = np.random.default_rng(1).exponential(5, len(X))
    options = {"kernel": "rbf", "lengthscale": 0.5**0.5, "n_frequencies": 16_384}
    model = RFFRegressor(ridge=20, random_state=0, **options).fit(X, y, w)
    level = np.average(y, weights=w)
    exact = KernelRidge(alpha=20, kernel="rbf", gamma=1).fit(X, y - level, w)
    expected = level + exact.predict(X_test)
    np.testing.assert_allclose(model.predict(X_test), expected, atol=0.01)


@pytest.mark.optimized
@pytest.mark.parametrize(
    "flavor, count", [("auto", 4000), ("learned", 150), ("ensemble", 150)]
)
def test_light_rows_of_nonsense_do_no_harm(flavor, count, table):
    X, y, X_test, y_test = table
    nonsense = np.random.default_rng(1).normal(5, 10, (count, 4))
    rows = np.vstack([X, nonsense[:, :3] / 20]), np.append(y, nonsense[:, 3])
    model = RFFRegressor(flavor=flavor, **SMALL)
    model.fit(*rows, sample_weight=np.repeat([1, 1e-8], [300, count]))
    mean, std = model.predict(X_test, return_std=True)
    assert np.std(mean - y_test) < 0.14
    assert 0.88 < np.mean(np.abs(mean - y_test) < 1.96 * std) < 0.995


@pytest.mark.parametrize("count", [64, 256], ids=["primal", "dual"])
def test_the_unit_of_the_weights_does_not_matter(count, table):
    X, y, X_test, _ = table
    w, model = np.resize([1, 2, 4], len(X)), RFFRegressor(**SMALL)
    model.set_params(n_frequencies=count)
    np.testing.assert_allclose(
        model.fit(X, y, 1000 * w).predict(X_test, return_std=True),
        model.fit(X, y, w).predict(X_test, return_std=True),
        atol=1e-6,
    )


def test_one_heavy_row_is_met_and_the_rest_still_count(table):
    X, y, X_test, y_test = table
    model = RFFRegressor(**SMALL).fit(X, y, np.r_[1e6, np.ones(299)])
    assert model.predict(X[:1]) == pytest.approx(y[0], abs=1e-3)
    assert np.std(model.predict(X_test) - y_test) < 0.14
    assert model.noise_std_ == pytest.approx(0.1, rel=0.2)


@pytest.mark.parametrize("w", [[-1] * 300, [1] * 299, [np.nan] * 300, [0] * 300])
def test_bad_weights_are_named(w, table):
    with pytest.raises(ValueError, match="sample_weight"):
        RFFRegressor(**SMALL).fit(*table[:2], sample_weight=w)


@pytest.fixture
def rare_class():
    """The classes are normal around 0 and 1.5, so balanced ones meet at 0.75."""
    rng = np.random.default_rng(0)
    is_rare = rng.random(2000) < 0.1
    return rng.normal(1.5 * is_rare)[:, None], np.where(is_rare, "rare", "usual")


@pytest.mark.parametrize("flavor", ["fixed", "learned"])
def test_balanced_classes_meet_halfway(flavor, rare_class):
    def chance(class_weight):
        model = RFFClassifier(flavor=flavor, class_weight=class_weight, **SMALL)
        return (
            model.set_params(steps=300).fit(*rare_class).predict_proba([[0.75]])[0, 0]
        )

    assert chance(None) == pytest.approx(0.1, abs=0.05)
    assert chance("balanced") == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("flavor", ["fixed", "learned"])
def test_a_very_rare_class_is_balanced_too(flavor):
    is_rare = np.arange(6000) < 15
    X = np.random.default_rng(0).normal(4.0 * is_rare)[:, None]
    model = RFFClassifier(flavor=flavor, class_weight="balanced", steps=300, **SMALL)
    assert model.fit(X, is_rare).predict([[0], [3.5]]).tolist() == [False, True]


def test_class_weights_multiply_the_rows_weights(rare_class):
    X, y = (part[:300] for part in rare_class)
    w = np.resize([1, 2], 300)
    by_class = RFFClassifier(class_weight={"rare": 5}, **SMALL).fit(X, y, w)
    by_row = RFFClassifier(**SMALL).fit(X, y, w * np.where(y == "rare", 5, 1))
    np.testing.assert_allclose(by_class.predict_proba(X), by_row.predict_proba(X))


@pytest.mark.parametrize("weights", ["even", {"rare": -1}, {"rare": 0, "usual": 0}])
def test_bad_class_weights_are_named(weights, rare_class):
    with pytest.raises(ValueError, match="class_weight"):
        RFFClassifier(class_weight=weights, **SMALL).fit(*rare_class)
