import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk
from sklearn.kernel_ridge import KernelRidge

import rffedu as rff


def test_agrees_with_kernel_ridge(data, tolerance):
    x, y, z = data
    expected = KernelRidge(alpha=0.1, kernel="rbf", gamma=2).fit(x, y).predict(z)
    model = rff.fit_exact(rff.RBF(0.5), x, y, ridge=0.1, fit_intercept=False)
    np.testing.assert_allclose(model.predict(z), expected, atol=tolerance)


@pytest.mark.parametrize("nu", [0.5, 1.5, 2.5])
def test_agrees_with_a_gaussian_process(data, tolerance, nu):
    x, y, _ = data
    z = np.random.default_rng(1).normal(size=(1201, 2))
    reference = GaussianProcessRegressor(
        4 * sk.Matern([0.5, 2.0], nu=nu), alpha=0.1, optimizer=None
    ).fit(x, y - y.mean())
    mean, std = reference.predict(z, return_std=True)
    kernel = rff.Matern([0.5, 2.0], nu=nu, variance=4)
    model = rff.fit_exact(kernel, x, y, ridge=0.1)
    np.testing.assert_allclose(model.predict(z), mean + y.mean(), atol=tolerance)
    np.testing.assert_allclose(model.predict_std(z), std, atol=tolerance)
    evidence = reference.log_marginal_likelihood()
    assert rff.log_evidence(kernel, x, y, ridge=0.1) == pytest.approx(
        evidence, tolerance
    )


@pytest.mark.parametrize("x", [np.linspace(0, 1, 50), np.array([0.0, 0.3, 0.7, 0.3])])
def test_a_singular_matrix_gets_an_error_that_names_the_ridge(dtype, x):
    with pytest.raises(ValueError, match="Raise the ridge"):
        rff.fit_exact(rff.RBF(0.5), x, np.arange(len(x)), ridge=0)


def test_a_zero_ridge_interpolates(data):
    x, y, _ = data
    model = rff.fit_exact(rff.Matern(nu=0.5), x, y, ridge=0)
    np.testing.assert_allclose(model.predict(x), y)
    np.testing.assert_allclose(model.predict_std(x), 0, atol=1e-7)
