import jax
import jax.numpy as jnp
import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

import rffedu as rff
from rffedu import datasets


def test_finds_the_fast_sine_from_the_median_heuristic(dtype, seeds, fourier):
    errors = []
    for data_key, feature_key in map(jax.random.split, seeds):
        x, y, x_test, f_test = datasets.sine(10 * np.pi, key=data_key)
        start = fourier(32, 0.5882, n_dims=1, key=feature_key)
        features, ridge = rff.tune(start, x, y)
        np.testing.assert_array_equal(features.draws, start.draws)
        model = rff.fit_fixed(features, x, y, ridge=ridge)
        errors.append(np.mean((model.predict(x_test) - f_test) ** 2))
    assert np.median(errors) < 6e-4
    assert max(errors) < 1e-3


@pytest.mark.parametrize("lengthscale", [1.0, [1.0, 1.0]])
def test_finds_scikit_learns_optimum(data, lengthscale):
    x, y, _ = data
    prior = sk.ConstantKernel() * sk.Matern(lengthscale, nu=2.5) + sk.WhiteKernel()
    reference = GaussianProcessRegressor(prior, n_restarts_optimizer=3, random_state=0)
    expected = np.exp(reference.fit(x, y - y.mean()).kernel_.theta)
    kernel, ridge = rff.tune(rff.Matern(lengthscale, nu=2.5), x, y)
    found = np.hstack([kernel.variance, kernel.lengthscale, ridge])
    np.testing.assert_allclose(found, expected, rtol=0.01)


def test_tiny_targets_are_refined_in_float32_too(float32, fourier, data):
    x, y, _ = data
    plain, tiny = (rff.tune(fourier(16), x, unit * y)[0] for unit in (1, 1e-10))
    assert tiny.lengthscale == pytest.approx(float(plain.lengthscale), rel=0.02)


def test_units_do_not_matter(fourier, data):
    x, y, z = data
    predictions = []
    for x_unit, y_unit in [(1, 1), (1e6, 1e-5)]:
        features, ridge = rff.tune(fourier(16), x * x_unit, y * y_unit)
        model = rff.fit_fixed(features, x * x_unit, y * y_unit, ridge=ridge)
        predictions.append(model.predict(z * x_unit) / y_unit)
    np.testing.assert_allclose(*predictions, rtol=1e-3)


@pytest.mark.parametrize("kind", ["relu", "radial", "arc cosine", "dual"])
def test_improves_every_kind_of_prior(key, fourier, data, kind):
    x, y, _ = data
    start = {
        "relu": rff.ReLUFeatures(rff.ArcCosine(), n_dims=2, n_features=40, key=key),
        "radial": rff.RadialFeatures(rff.RBF(), centers=x[:20]),
        "arc cosine": rff.ArcCosine(),
        "dual": fourier(100),
    }[kind]
    tuned, ridge = rff.tune(start, x, y)
    best = rff.log_evidence(tuned, x, y, ridge=ridge)
    assert best > rff.log_evidence(start, x, y, ridge=0.01)
    assert all(
        best > rff.log_evidence(tuned, x, y, ridge=ridge * s) for s in (0.9, 1.1)
    )


def test_noiseless_targets_get_a_ridge_that_can_be_solved(dtype, fourier):
    x = np.linspace(-1, 1, 200)
    features, ridge = rff.tune(fourier(32, n_dims=1), x, np.sin(3 * x))
    model = rff.fit_fixed(features, x, np.sin(3 * x), ridge=ridge)
    np.testing.assert_allclose(model.predict(x), np.sin(3 * x), atol=0.01)


def test_refusals(data):
    x, y, _ = data
    with pytest.raises(ValueError, match="y is constant"):
        rff.tune(rff.RBF(), x, np.full(60, 0.1))
    with pytest.raises(ValueError, match="All rows of x are equal"):
        rff.tune(rff.RBF(), 0 * x, y)
    with pytest.raises(TypeError, match="concrete"):
        jax.jit(rff.tune)(rff.RBF(), x, y)


def test_pure_noise_goes_to_the_ridge(dtype, fourier, data):
    y = np.random.default_rng(1).normal(size=60)
    features, ridge = rff.tune(fourier(), data[0], y)
    assert features.variance > 0
    assert ridge == pytest.approx(y.var(), rel=0.5)


def test_finds_scikit_learns_optimum_of_a_sum_in_any_units():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, (80, 1))
    y = np.sin(x[:, 0] / 2) + 0.5 * np.sin(2 * np.pi * x[:, 0] / 1.3)
    y += rng.normal(0, 0.1, 80)
    peer = 1.0 * sk.RBF(3.0) + 1.0 * sk.ExpSineSquared(1.0, 1.3) + sk.WhiteKernel(0.01)
    best = GaussianProcessRegressor(peer).fit(x, y - y.mean()).log_marginal_likelihood()
    for unit in (1, 1e4):
        start = 2 * rff.RBF() + rff.Periodic(period=1.28)
        kernel, ridge = rff.tune(start, x, unit * y)
        evidence = rff.log_evidence(kernel, x, unit * y, ridge=ridge) + 80 * np.log(
            unit
        )
        assert evidence > best - 0.01
        assert kernel.right.period == pytest.approx(1.3, rel=0.01)


def test_each_term_scans_its_own_columns(data):
    x, _, _ = data
    y = (
        np.sin(8 * x[:, 0])
        + np.sin(2 * x[:, 1])
        + np.random.default_rng(0).normal(0, 0.05, 60)
    )
    kernel, ridge = rff.tune(rff.RBF().on([0]) + rff.RBF().on([1]), x * [1e-3, 1e3], y)
    assert np.sqrt(ridge) == pytest.approx(0.05, rel=0.3)


class Yearly(rff.AbstractKernel):
    """Its lengthscale is a period, so the evidence peaks too narrowly for any scan."""

    lengthscale: jax.Array
    variance: jax.Array

    def __call__(self, x, z):
        waves = jnp.sin(jnp.pi * (x - z.T) / self.lengthscale)
        return self.variance * jnp.exp(-2 * waves**2)


@pytest.mark.parametrize("kind", ["built in", "features", "reader's", "no variance"])
def test_never_ends_below_its_start(kind, key):
    rng = np.random.default_rng(0)
    days = rng.uniform(0, 40 * 365.25, 100)
    y = np.exp(np.sin(2 * np.pi * days / 365.25)) + rng.normal(0, 0.1, 100)
    season = rff.Periodic(period=365.25)
    start = {
        "built in": season,
        "features": rff.FourierFeatures(season, n_dims=1, n_frequencies=16, key=key),
        "reader's": Yearly(jnp.array(365.25), jnp.array(1.0)),
        "no variance": Yearly(jnp.array(365.25), 1.0),
    }[kind]
    at_start = max(
        rff.log_evidence(start, days, y, ridge=r) for r in np.geomspace(1e-3, 1, 50)
    )
    tuned, ridge = rff.tune(start, days, y)
    assert rff.log_evidence(tuned, days, y, ridge=ridge) >= at_start


def test_tunes_every_layer_of_a_stack(fourier, data, key):
    layers = [
        fourier(lengthscale=[1, 1], variance=0.1),
        fourier(n_dims=3, lengthscale=[1] * 3),
    ]
    start = rff.DeepFeatures(layers, key=key, skip=False)
    tuned, ridge = rff.tune(start, *data[:2])
    for before, after in zip(start.layers, tuned.layers, strict=True):
        assert np.all(after.lengthscale != before.lengthscale)
    assert rff.log_evidence(tuned, *data[:2], ridge=ridge) > rff.log_evidence(
        start, *data[:2], ridge=0.05
    )
