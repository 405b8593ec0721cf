import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

import rffedu as rff
from rffedu import datasets


@pytest.mark.parametrize(
    ("n_rows", "count", "random_phase"),
    [
        pytest.param(60, 8, False, id="primal"),
        pytest.param(60, 8, True, id="random phase"),
        pytest.param(60, 100, False, id="dual"),
        pytest.param(2503, 301, False, id="uneven chunks and bands"),
    ],
)
def test_agrees_with_dense_formulas(tolerance, fourier, n_rows, count, random_phase):
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(n_rows, 2)), rng.normal(size=(1103, 2))
    y = 3 + np.sin(x[:, 0]) + 0.1 * rng.normal(size=n_rows)
    features = fourier(count, variance=4, random_phase=random_phase)
    phi, phi_z = np.asarray(features(x), float), np.asarray(features(z), float)
    reference = Ridge(2.0, fit_intercept=False).fit(phi, y - y.mean())
    covariance = 2 * np.linalg.inv(phi.T @ phi + 2 * np.eye(features.n_features))

    model = rff.fit_fixed(features, x, y, ridge=2.0)
    np.testing.assert_allclose(model.weights, reference.coef_, atol=tolerance)
    mean = reference.predict(phi_z) + y.mean()
    np.testing.assert_allclose(model.predict(z), mean, atol=tolerance)
    std = np.sqrt(np.sum(phi_z @ covariance * phi_z, axis=1))
    np.testing.assert_allclose(model.predict_std(z), std, atol=tolerance)


def test_the_model_predicts_with_the_map_that_it_was_given(fourier, data):
    x, y, z = data
    phi = np.array(fourier()(z))
    model = rff.fit_fixed(fourier(), x, y, ridge=0.1)
    np.testing.assert_allclose(model.predict(z), phi @ model.weights + y.mean())


def test_many_features_on_few_rows_approach_the_exact_fit(fourier, data):
    x, y, z = data
    features = fourier(100_000)
    model = rff.fit_fixed(features, x[:50], y[:50], ridge=0.1)
    exact = rff.fit_exact(features.kernel, x[:50], y[:50], ridge=0.1)
    np.testing.assert_allclose(model.predict(z), exact.predict(z), atol=0.02)
    np.testing.assert_allclose(model.predict_std(z), exact.predict_std(z), atol=0.02)


@given(scale=st.floats(-1e3, 1e3), shift=st.floats(-1e3, 1e3), seed=st.integers(0, 99))
def test_predictions_follow_affine_changes_of_y_in_any_row_order(scale, shift, seed):
    rng = np.random.default_rng(seed)
    x, y, order = rng.normal(size=30), rng.normal(size=30), rng.permutation(30)
    features = rff.FourierFeatures.from_frequencies([0.5, 1.0, 3.0])
    plain = rff.fit_fixed(features, x, y, ridge=0.1).predict(x)
    moved = rff.fit_fixed(features, x[order], scale * y[order] + shift, ridge=0.1)
    np.testing.assert_allclose(moved.predict(x), scale * plain + shift, atol=1e-9)


@pytest.mark.parametrize(
    ("cycles", "lengthscale", "least", "most"),
    [(2, 0.5882, 0.007, 0.045), (10, 0.5882, 0.47, 0.50), (2, 0.2, 0, 3e-4)],
)
def test_reference_errors_on_sines(seeds, fourier, cycles, lengthscale, least, most):
    def error(key):
        data_key, feature_key = jax.random.split(key)
        x, y, x_test, f_test = datasets.sine(cycles * np.pi, key=data_key)
        features = fourier(32, lengthscale, n_dims=1, key=feature_key)
        model = rff.fit_fixed(features, x, y, ridge=1e-3, fit_intercept=False)
        return ((model.predict(x_test) - f_test) ** 2).mean()

    assert least < np.median(jax.jit(jax.vmap(error))(seeds)) < most
