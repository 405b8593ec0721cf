"""Kernels of the dot product, their lifts, and combinations of kernels."""

import math

import jax
import numpy as np
import pytest
from scipy.special import erf, expit
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk
from sklearn.metrics.pairwise import polynomial_kernel
from sklearn.preprocessing import PolynomialFeatures

import rffedu as rff


@pytest.mark.parametrize("bias", [0, 1.5])
@pytest.mark.parametrize("degree", [1, 4])
def test_the_polynomial_kernel_and_its_lift(dtype, data, degree, bias):
    x, _, z = data
    kernel = rff.Polynomial(2.0, degree=degree, variance=3, bias=bias)
    truth = 3 * polynomial_kernel(x, z, degree=degree, gamma=1 / 4, coef0=bias**2)
    features = rff.PolynomialFeatures(kernel, n_dims=2)
    assert features.n_features == math.comb(2 + degree, degree)
    for gram in (kernel(x, z), features(x) @ features(z).T):
        assert gram.dtype == dtype
        np.testing.assert_allclose(
            gram, truth, atol=30 * np.finfo(dtype).eps * truth.max()
        )


def test_monomials_come_in_scikit_learns_order(data):
    features = rff.PolynomialFeatures(rff.Polynomial(degree=3), n_dims=2)
    monomials = np.asarray(features(data[0])) / np.asarray(features([[1, 1]]))
    np.testing.assert_allclose(monomials, PolynomialFeatures(3).fit_transform(data[0]))


def test_too_many_monomials_are_refused_at_once():
    with pytest.raises(ValueError, match="Lower the degree"):
        rff.PolynomialFeatures(rff.Polynomial(degree=8), n_dims=784)


def test_the_normalized_exponential_is_the_gaussian(data):
    x, _, z = data
    kernel = rff.Exponential([0.7, 2.0], variance=5)
    norms = np.sqrt(np.outer(kernel.diagonal(x), kernel.diagonal(z)))
    np.testing.assert_allclose(kernel(x, z) / norms, sk.RBF([0.7, 2.0])(x, z))


def test_overflow_is_an_error_that_tuning_steps_around(data):
    x, y, z = data
    with pytest.raises(ValueError, match="Exponential overflows.*lengthscale"):
        rff.Exponential(0.01)(x, z)
    for kernel in (rff.Exponential(), rff.ArcSine(), rff.Polynomial(degree=5)):
        assert 0.07 < np.sqrt(rff.tune(kernel, x, y)[1]) < 0.14


def test_the_arcsine_kernel_is_a_wide_layer_of_erf_units(data):
    z, count = data[2], 200_000
    u = np.column_stack([z / 0.7, np.full(len(z), 0.5)])
    units = erf(u @ np.random.default_rng(0).normal(size=(3, count)))
    gram = rff.ArcSine(0.7, bias=0.5)(z, z)
    np.testing.assert_allclose(gram, units @ units.T / count, atol=5 / np.sqrt(count))


def test_sums_and_products_fit_as_in_scikit_learn(data):
    x, y, z = data
    ours = np.float64(2) * rff.RBF(0.5) + rff.Polynomial(degree=2) * rff.Matern() + 3
    theirs = 2 * sk.RBF(0.5) + sk.DotProduct() ** 2 * sk.Matern() + 3
    process = GaussianProcessRegressor(theirs, alpha=0.01, optimizer=None).fit(x, y)
    options = {"ridge": 0.01, "fit_intercept": False}
    model = rff.fit_exact(ours, x, y, **options)
    found = model.predict(z), model.predict_std(z)
    np.testing.assert_allclose(found, process.predict(z, return_std=True), rtol=1e-7)
    evidence, slopes = jax.value_and_grad(rff.log_evidence)(ours, x, y, **options)
    assert evidence == pytest.approx(process.log_marginal_likelihood())
    assert np.isfinite(jax.tree.leaves(slopes)).all()


def test_a_negative_multiple_is_no_kernel():
    with pytest.raises(ValueError, match="combined with a kernel must be zero or"):
        -1 * rff.RBF()


@pytest.mark.parametrize(
    ("layer", "unit"), [(rff.SigmoidFeatures, expit), (rff.TanhFeatures, np.tanh)]
)
def test_sigmoidal_layers_work_with_every_fit(data, key, layer, unit):
    x, y, _ = data
    features = layer(0.5, n_dims=2, n_features=20, key=key, variance=80, bias=2)
    draws = np.asarray(features.draws)
    np.testing.assert_allclose(features(x), 2 * unit(2 * x @ draws[:2] + 2 * draws[2]))
    tuned, ridge = rff.tune(features, x, y)
    for model in (
        rff.fit_fixed(tuned, x, y, ridge=ridge),
        rff.fit_learned(features, x, y, ridge=0.01, steps=300),
        rff.fit_ensemble(features, x, y, ridge=0.01, n_members=4, key=key),
    ):
        assert np.mean((model.predict(x) - y) ** 2) < np.var(y) / 4


def test_polynomial_features_fit_as_their_kernel_does(data):
    x, y, z = data
    kernel = rff.Polynomial(degree=4)
    features = rff.PolynomialFeatures(kernel, n_dims=2)
    np.testing.assert_allclose(
        rff.fit_fixed(features, x, y, ridge=0.1).predict(z),
        rff.fit_exact(kernel, x, y, ridge=0.1).predict(z),
    )
    assert rff.fit_learned(features, x, y, ridge=0.1, steps=50).features.lengthscale < 1
