import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

import rffedu as rff
from rffedu import datasets


@pytest.mark.parametrize("bias", [0, 1.5])
def test_relu_features_converge_to_the_arc_cosine_kernel(dtype, key, data, bias):
    kernel = rff.ArcCosine([0.5, 2.0], variance=3, bias=bias)
    features = rff.ReLUFeatures(kernel, n_dims=2, n_features=200_000, key=key)
    assert rff.approximation_error(features, kernel, data[2]) < 0.02


def test_relu_features_need_a_bias_for_odd_harmonics(key):
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    x, y = np.column_stack([np.cos(angles), np.sin(angles)]), np.cos(3 * angles)

    def error(bias):
        model = rff.fit_exact(rff.ArcCosine(bias=bias), x, y, ridge=1e-6)
        return np.mean((model.predict(x) - y) ** 2)

    assert error(0) == pytest.approx(0.5, abs=1e-3)
    assert error(1) < 1e-6


def test_radial_features_are_scaled_bumps(dtype, data):
    x, _, centers = data
    features = rff.RadialFeatures(rff.RBF(0.5, variance=4), centers=centers)
    expected = np.sqrt(4 / 7) * rbf_kernel(x, centers, gamma=2)
    np.testing.assert_allclose(features(x), expected, atol=20 * np.finfo(dtype).eps)


def test_repeated_centers_still_fit(data):
    x, y, _ = data
    features = rff.RadialFeatures(rff.Matern(nu=0.5), centers=np.vstack([x, x]))
    model = rff.fit_fixed(features, x, y, ridge=1e-10)
    np.testing.assert_allclose(model.predict(x), y, atol=1e-4)


def test_a_map_refuses_the_wrong_kind_of_kernel(key):
    with pytest.raises(TypeError, match="ArcCosine"):
        rff.ReLUFeatures(rff.RBF(), n_dims=1, n_features=2, key=key)
    with pytest.raises(TypeError, match="must be a kernel"):
        rff.RadialFeatures(0.5, centers=[0])
    with pytest.raises(TypeError, match="stationary"):
        rff.FourierFeatures(rff.ArcCosine(), n_dims=1, n_frequencies=2, key=key)


def test_bumps_on_the_data_are_right_inside_a_compiled_fit(key):
    """There, rounding can differ between two copies of a distance that should be 0."""
    x, y, *_ = map(np.asarray, datasets.gap(key=key))
    s = np.sqrt(3) * np.abs(x[:, None] - x[None, :]) / 0.3
    phi = (1 + s) * np.exp(-s) / np.sqrt(len(x))
    expected = np.linalg.solve(phi.T @ phi + 0.0025 * np.eye(len(x)), phi.T @ y)
    features = rff.RadialFeatures(rff.Matern(0.3), centers=x)
    model = rff.fit_fixed(features, x, y, ridge=0.0025, fit_intercept=False)
    np.testing.assert_allclose(model.weights, expected, atol=1e-8)
