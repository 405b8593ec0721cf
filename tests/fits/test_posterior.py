"""Weights, covariances, samples, parts and updates, beside scikit-learn's process."""

import pickle
from pathlib import Path

import equinox as eqx
import jax
import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

import rffedu as rff

RIDGE = 0.1
WEIGHTS = np.random.default_rng(1).uniform(0.1, 3, 60)


@pytest.fixture(params=["exact", "primal", "dual"])
def kind(request):
    return request.param


@pytest.fixture
def prior(kind, fourier):
    return (
        rff.Matern(0.7) if kind == "exact" else fourier(8 if kind == "primal" else 40)
    )


@pytest.fixture
def fit(kind, prior):
    function = rff.fit_exact if kind == "exact" else rff.fit_fixed
    return lambda x, y, **options: function(prior, x, y, ridge=RIDGE, **options)


@pytest.fixture
def reference(kind, prior, data):
    """The mean and covariance at the new rows, of a process with uneven noise."""
    x, y, z = data
    kernel = sk.Matern(0.7)
    if kind != "exact":
        kernel, x, z = (
            sk.DotProduct(0, "fixed"),
            np.array(prior(x), float),
            np.array(prior(z), float),
        )
    b = np.average(y, weights=WEIGHTS)
    process = GaussianProcessRegressor(kernel, alpha=RIDGE / WEIGHTS, optimizer=None)
    mean, covariance = process.fit(x, y - b).predict(z, return_cov=True)
    return mean + b, covariance


def test_a_weighted_fit_is_a_process_with_uneven_noise(tolerance, fit, reference, data):
    x, y, z = data
    model, (mean, covariance) = fit(x, y, sample_weight=WEIGHTS), reference
    np.testing.assert_allclose(model.predict(z), mean, atol=tolerance)
    np.testing.assert_allclose(model.predict_cov(z), covariance, atol=tolerance)
    np.testing.assert_allclose(
        model.predict_std(z) ** 2, np.diag(covariance), atol=tolerance
    )


def test_weights_count_copies_across_chunks_and_blocks(fourier):
    rng = np.random.default_rng(0)
    x, y, counts = (
        rng.normal(size=(2503, 2)),
        rng.normal(size=2503),
        rng.integers(3, size=2503),
    )
    weighted = rff.fit_fixed(fourier(150), x, y, ridge=1, sample_weight=counts)
    copied = rff.fit_fixed(fourier(150), x.repeat(counts, 0), y.repeat(counts), ridge=1)
    np.testing.assert_allclose(
        weighted.predict(x[:9]), copied.predict(x[:9]), atol=1e-10
    )


def test_samples_have_the_posteriors_moments(fit, reference, data, key):
    x, y, z = data
    samples = fit(x, y, sample_weight=WEIGHTS).sample(z, key=key, n_samples=20_000)
    deviations = np.asarray(samples) - reference[0]
    products = deviations[:, :, None] * deviations[:, None, :]
    for draws, truth in [(deviations, 0), (products, reference[1])]:
        assert np.all(abs(draws.mean(0) - truth) < 5 * draws.std(0) / 20_000**0.5)


@pytest.mark.parametrize("kind", ["primal", "dual"])
def test_a_sample_is_one_differentiable_function(fit, data, key):
    x, y, z = data
    model = fit(x, y)

    def at(points):
        return model.sample(points, key=key, n_samples=3)

    np.testing.assert_allclose(at(z[2:4]), at(z)[:, 2:4])
    step = np.array([[1e-6, 0]])
    slope = jax.grad(lambda point: at(point)[1, 0])(z[:1])[0, 0]
    assert slope == pytest.approx((at(z[:1] + step) - at(z[:1] - step))[1, 0] / 2e-6)


def test_several_targets_get_independent_samples_and_one_covariance(fit, data, key):
    x, y, z = data
    model = fit(x, np.column_stack([y, y]))
    samples = np.asarray(model.sample(z, key=key, n_samples=2000))
    assert samples.shape == (2000, 7, 2)
    assert abs(np.corrcoef(samples[:, 0].T)[0, 1]) < 0.1
    np.testing.assert_allclose(model.predict_cov(z)[..., 1], fit(x, y).predict_cov(z))
    assert model.predict_parts(z).shape == (1, 7, 2)


@pytest.mark.parametrize("name", ["exact", "fourier", "nystrom", "side by side"])
def test_the_parts_are_each_terms_posterior_mean(name, data, key):
    x, y, z = data
    terms = [rff.RBF().on([0]), 2 * rff.Matern(nu=2.5).on([1])]
    options = {"n_dims": 2, "n_frequencies": 2**13, "key": key, "sampler": "sobol"}
    prior = {
        "exact": lambda: sum(terms),
        "fourier": lambda: rff.FourierFeatures(sum(terms), **options),
        "nystrom": lambda: rff.NystromFeatures(sum(terms), landmarks=x),
        "side by side": lambda: (
            rff.FourierFeatures(terms[0], **options)
            + rff.FourierFeatures(terms[1], **options)
        ),
    }[name]()
    model = (rff.fit_exact if name == "exact" else rff.fit_fixed)(prior, x, y, ridge=1)

    def peers(rows):
        return sk.RBF()(rows[:, :1], x[:, :1]), 2 * sk.Matern(nu=2.5)(
            rows[:, 1:], x[:, 1:]
        )

    alpha = np.linalg.solve(sum(peers(x)) + np.eye(60), y - y.mean())
    parts = model.predict_parts(z)
    np.testing.assert_allclose(parts, np.array(peers(z)) @ alpha, atol=0.01)
    np.testing.assert_allclose(parts.sum(0) + model.intercept, model.predict(z))


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_updates_equal_a_refit(fit, data, fit_intercept):
    x, y, z = data
    y = np.column_stack([y + 5 * (np.arange(60) > 30), x[:, 0]])
    model = fit(x[:20], y[:20], sample_weight=WEIGHTS[:20], fit_intercept=fit_intercept)
    for rows in (slice(20, 21), slice(21, 26), slice(26, 60)):
        model = model.update(x[rows], y[rows], sample_weight=WEIGHTS[rows])
    refit = fit(x, y, sample_weight=WEIGHTS, fit_intercept=fit_intercept)
    np.testing.assert_allclose(model.intercept, refit.intercept)
    np.testing.assert_allclose(model.predict(z), refit.predict(z), atol=1e-10)
    np.testing.assert_allclose(model.predict_cov(z), refit.predict_cov(z), atol=1e-10)


def test_a_long_stream_compiles_once_and_does_not_drift(
    dtype, tolerance, fourier, compilations
):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (1000, 2))
    y, features = 3 + np.sin(3 * x[:, 0]), fourier()
    model = rff.fit_fixed(features, x[:1], y[:1], ridge=RIDGE)
    for i in range(1, 1000):
        model = model.update(x[i : i + 1], y[i : i + 1])
        if i == 2:
            model.predict(x[:5])
            compiled = len(compilations)
    streamed = model.predict(x[:5])
    assert len(compilations) == compiled
    refit = rff.fit_fixed(features, x, y, ridge=RIDGE)
    np.testing.assert_allclose(streamed, refit.predict(x[:5]), atol=tolerance)


def test_mistakes_are_named(fit, data, key):
    x, y, z = data
    for weights in (-WEIGHTS, WEIGHTS[1:], WEIGHTS[:, None], 0 * WEIGHTS, 2.0):
        with pytest.raises(ValueError, match="^sample_weight"):
            fit(x, y, sample_weight=weights)
    model = fit(x, y)
    with pytest.raises(ValueError, match="^x has 1 column"):
        model.update(x[:, 0], y)
    with pytest.raises(ValueError, match=r"^y has shape \(60, 2\)"):
        model.update(x, x)
    with pytest.raises(ValueError, match="^n_samples"):
        model.sample(z, key=key, n_samples=0)


@pytest.mark.parametrize(
    ("count", "ridge", "opens"),
    [(None, 1e-8, False), (None, 1e-6, False), (None, 1e-3, True)]
    + [(32, 1e-8, False), (32, 1e-5, True), (64, 1e-8, False), (64, 1e-3, True)],
)
def test_float32_gives_the_same_band_or_asks_for_float64(
    fourier, count, ridge, opens, request
):
    x = np.linspace(-1, 1, 100)
    prior = fourier(count, 0.2, n_dims=1) if count else rff.RBF(0.2)
    model = (rff.fit_fixed if count else rff.fit_exact)(
        prior, x, np.sin(10 * x), ridge=ridge
    )
    expected, stored = np.array(model.predict_std(x)), pickle.dumps(model)
    request.getfixturevalue("float32")
    if opens:
        np.testing.assert_allclose(
            pickle.loads(stored).predict_std(x), expected, rtol=0.01
        )
    else:
        with pytest.raises(ValueError, match="turn on float64"):
            pickle.loads(stored)


def test_a_delicate_model_of_the_first_release_asks_for_float64_too(request):
    stored = (
        Path(__file__).parents[1] / "stored/format-1-small-ridge.pickle"
    ).read_bytes()
    assert pickle.loads(stored).predict_std([0.0]) > 0
    request.getfixturevalue("float32")
    with pytest.raises(ValueError, match="turn on float64"):
        pickle.loads(stored)


def test_a_model_fitted_in_float32_opens_in_it_without_any_ridge(float32, data):
    x, y, z = data
    model = rff.fit_exact(rff.Matern(0.7), x, y, ridge=0)
    assert pickle.loads(pickle.dumps(model)) == model


def test_a_row_of_no_weight_changes_nothing(fit, data):
    x, y, z = data
    updated = fit(x, y).update(z[:1], [99.0], sample_weight=[0])
    np.testing.assert_allclose(updated.predict(z), fit(x, y).predict(z))


def test_the_static_half_of_a_model_can_be_pickled(fit, data):
    model = fit(*data[:2])
    arrays, rest = eqx.partition(model, eqx.is_array)
    assert eqx.combine(arrays, pickle.loads(pickle.dumps(rest))) == model
