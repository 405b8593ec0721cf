import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import load_digits, load_wine
from sklearn.gaussian_process.kernels import Matern
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from rffedu.estimators import RFFClassifier, RFFSampler


@pytest.mark.optimized
def test_the_defaults_read_digits_about_as_well_as_a_support_vector_machine():
    X, X_test, y, y_test = train_test_split(
        *load_digits(return_X_y=True), random_state=0
    )
    model = RFFClassifier(random_state=0).fit(X, y)
    assert model.score(X_test, y_test) > SVC().fit(X, y).score(X_test, y_test) - 0.015
    assert log_loss(y_test, model.predict_proba(X_test)) < 0.15


@pytest.mark.parametrize("seed", range(3))
def test_classes_that_the_fit_interpolates_get_sound_probabilities(seed):
    X, X_test, y, y_test = train_test_split(
        *load_wine(return_X_y=True), train_size=100, random_state=seed
    )
    assert RFFClassifier(random_state=seed).fit(X, y).score(X_test, y_test) > 0.9


@pytest.mark.parametrize("flavor", ["fixed", "learned"])
def test_probabilities_follow_the_true_ones(flavor):
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (3000, 2))
    truth = expit(2 * np.sin(2 * X[:, 0]) - 1)
    labels = np.where(rng.random(3000) < truth, "yes", "no")
    model = RFFClassifier(flavor=flavor, n_frequencies=64, random_state=0).fit(
        X, labels
    )
    assert model.classes_.tolist() == ["no", "yes"]
    assert np.abs(model.predict_proba(X)[:, 1] - truth).mean() < 0.04


def test_labels_that_are_pure_chance_get_their_base_rates():
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(1000, 3)), rng.choice(3, 500, p=[0.7, 0.2, 0.1])
    with pytest.warns(UserWarning, match="learned next to nothing"):
        model = RFFClassifier(n_frequencies=64, random_state=0).fit(X[:500], labels)
    assert np.abs(model.predict_proba(X[500:]) - [[0.7, 0.2, 0.1]]).mean() < 0.05


def test_a_clean_table_of_categories_keeps_its_counts():
    X = np.random.default_rng(0).integers(0, 2, (400, 2))
    y = X[:, 0] ^ X[:, 1]
    model = RFFClassifier(n_frequencies=32, random_state=0).fit(X, y)
    assert model.predict_proba(X)[np.arange(400), y].min() > 0.99


def test_a_doubled_table_with_one_conflict_is_not_overconfident():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 3)), rng.integers(0, 2, 600)
    labels = np.concatenate([y[:200], [1 - y[0]], y[1:200]])
    model = RFFClassifier(n_frequencies=256, random_state=0)
    model.fit(np.tile(X[:200], (2, 1)), labels)
    assert log_loss(y[200:], model.predict_proba(X[200:])) < 1.1 * np.log(2)


def test_one_row_to_a_class_is_recalled():
    model = RFFClassifier(n_frequencies=32, random_state=0).fit(np.eye(3), [4, 5, 6])
    assert model.predict(np.eye(3)).tolist() == [4, 5, 6]


def test_a_single_class_is_always_predicted():
    model = RFFClassifier(n_frequencies=8).fit([[0], [1]], ["a", "a"])
    assert model.predict_proba([[5]]).tolist() == [[1]]


@pytest.mark.parametrize(
    "kernel, nu",
    [("matern12", 0.5), ("matern32", 1.5), ("matern52", 2.5), ("rbf", np.inf)],
)
def test_the_samplers_inner_products_are_the_named_kernel(kernel, nu, table):
    X, scales = table[0][:30], [0.5, 1, 2]
    sampler = RFFSampler(
        kernel=kernel, lengthscale=scales, n_frequencies=2**14, random_state=0
    )
    phi = sampler.fit_transform(X)
    np.testing.assert_allclose(phi @ phi.T, Matern(scales, nu=nu)(X), atol=0.025)


def test_the_sampler_defaults_to_the_median_distance():
    assert RFFSampler().fit([[0], [1], [3]]).lengthscale_.tolist() == [2]
