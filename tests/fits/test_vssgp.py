"""The variational fit, against sampling done in NumPy and SciPy."""

import jax
import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm, t

import rffedu as rff

X = np.linspace(2, 4, 12)
NOISE = np.random.default_rng(0).normal(0, 0.2, (12, 2))
Y = np.column_stack([np.sin(2 * X), np.cos(2 * X)]) + NOISE
DRAWS = 40_000


@pytest.fixture(scope="module", params=[1, 2], ids=["shallow", "deep"])
def model(request):
    keys = jax.random.split(jax.random.key(0), 4)
    layers = [
        rff.FourierFeatures(
            rff.RBF(0.7, variance=variance), n_dims=1, n_frequencies=2, key=key
        )
        for variance, key in [(0.05, keys[0]), (1.0, keys[1])][-request.param :]
    ]
    features = rff.DeepFeatures(layers, key=keys[2])
    return rff.fit_vssgp(features, X, Y, ridge=0.1, key=keys[3], steps=400)


def flattened(features):
    arrays = [layer.draws for layer in features.layers] + [*features.hidden_weights]
    return np.concatenate([np.ravel(array) for array in arrays])


def matrices(model, numbers, x):
    """Φ(x) for each row of `numbers`, which is laid out as by `flattened`."""

    def layer(i, h):
        scales = model.features.layers[i]
        angles = h * numbers[:, None, 2 * i : 2 * i + 2] / float(scales.lengthscale)
        waves = np.concatenate([np.cos(angles), np.sin(angles)], axis=2)
        return np.sqrt(float(scales.variance) / 2) * waves

    h = (x - X.mean())[None, :, None]
    if len(model.features.layers) == 1:
        return layer(0, h)
    return layer(1, h + layer(0, h) @ numbers[:, 4:, None])


@pytest.fixture(scope="module")
def sampled(model):
    """Draws of the map's numbers and of β from q, each with its log(q / prior)."""
    rng = np.random.default_rng(1)
    q = norm(flattened(model.features), flattened(model.feature_stds))
    numbers = q.rvs((DRAWS, len(q.mean())), random_state=rng)
    map_ratios = np.sum(q.logpdf(numbers) - norm.logpdf(numbers), axis=1)
    deviation = multivariate_normal(cov=np.asarray(model.weight_covariance))
    deviations = deviation.rvs((DRAWS, 2), random_state=rng)
    weights = np.asarray(model.weights) + deviations.transpose(0, 2, 1)
    head_ratios = deviation.logpdf(deviations).sum(1) - norm.logpdf(weights).sum((1, 2))
    return numbers, weights, map_ratios, head_ratios


def assert_is_mean_of(value, samples, count=DRAWS):
    assert abs(value - samples.mean()) < 5 * samples.std() / np.sqrt(count)


def test_the_kl_terms_match_sampled_ones(model, sampled):
    assert_is_mean_of(model.kl_features, sampled[2])
    assert_is_mean_of(model.kl_weights, sampled[3])


def test_the_elbo_matches_a_sampled_one(model, sampled):
    numbers, weights, map_ratios, head_ratios = sampled
    f = matrices(model, numbers, X) @ weights + Y.mean(axis=0)
    likelihoods = norm.logpdf(Y, f, np.sqrt(model.ridge)).sum((1, 2))
    assert_is_mean_of(model.elbo, likelihoods - map_ratios - head_ratios, count=256)


def test_the_elbo_stays_below_a_monte_carlo_log_evidence(model):
    count = len(flattened(model.features))
    phi = matrices(model, np.random.default_rng(2).normal(size=(DRAWS, count)), X)
    covariances = phi @ phi.transpose(0, 2, 1) + float(model.ridge) * np.eye(len(X))
    centered = Y - Y.mean(axis=0)
    misfits = np.sum(centered * np.linalg.solve(covariances, centered[None]), (1, 2))
    logs = -(misfits + 2 * np.linalg.slogdet(2 * np.pi * covariances)[1]) / 2
    evidence = logsumexp(logs) - np.log(DRAWS)
    assert model.elbo < evidence
    # Training closed most of the gap that it started with.
    assert evidence - model.elbo < (evidence + Y.size * model.losses[0]) / 2


def test_predictions_are_the_moments_of_q(model, sampled):
    z = np.array([3.0, 4.0, 6.0])
    f = matrices(model, sampled[0], z) @ sampled[1] + Y.mean(axis=0)
    standard_errors = f.std(axis=0) / np.sqrt(256)
    assert np.all(np.abs(model.predict(z) - f.mean(axis=0)) < 5 * standard_errors)
    assert np.all(np.abs(model.predict_std(z) - f.std(axis=0)) < 5 * standard_errors)


def test_moving_the_inputs_moves_the_fit(fourier, data, key):
    x, y, z = data
    near, far = (
        rff.fit_vssgp(fourier(), x + shift, y, ridge=0.1, key=key, steps=20)
        for shift in (0, 1000)
    )
    np.testing.assert_allclose(far.predict(z + 1000), near.predict(z), rtol=1e-6)


def test_the_kl_from_a_heavy_tailed_prior_matches_a_sampled_one(key):
    features = rff.FourierFeatures(rff.Matern(0.7), n_dims=1, n_frequencies=3, key=key)
    model = rff.fit_vssgp(features, X, Y, ridge=0.1, key=key, steps=200)
    q = norm(model.features.draws[0], model.feature_stds.draws[0])
    numbers = q.rvs((DRAWS, 3), random_state=np.random.default_rng(0))
    # The fit samples only this part, 256 times.
    sampled_part = np.sum(norm.logpdf(numbers) - t(3).logpdf(numbers), axis=1)
    expected = np.sum(q.logpdf(numbers) - t(3).logpdf(numbers), axis=1).mean()
    assert abs(model.kl_features - expected) < 5 * sampled_part.std() / 16 + 0.03


def test_a_number_without_a_prior_is_trained_to_one_value(fourier, data, key):
    start = fourier(random_phase=True)
    model = rff.fit_vssgp(start, *data[:2], ridge=0.1, key=key, steps=20)
    assert np.all(model.feature_stds.draws > 0)
    assert np.all(model.feature_stds.phases == 0)
    centered = start.phases + data[0].mean(axis=0) @ start.frequencies
    assert np.abs(model.features.phases - centered).min() > 1e-4
