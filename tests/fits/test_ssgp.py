import numpy as np
import optax
import pytest
from scipy.stats import multivariate_normal

import rffedu as rff


@pytest.mark.parametrize("count", [8, 40], ids=["primal", "dual"])
def test_the_loss_is_a_dense_gaussian_log_density(count, fourier, data):
    x, y, _ = data

    def dense(features, ridge):
        phi = np.asarray(features(x))
        covariance = phi @ phi.T + float(ridge) * np.eye(len(x))
        return multivariate_normal(cov=covariance).logpdf(y - y.mean())

    model = rff.fit_ssgp(fourier(count), x, y, ridge=0.1, steps=200)
    first, last = -len(x) * model.losses[::199]
    assert first == pytest.approx(dense(fourier(count), 0.1), abs=1e-7)
    assert last == pytest.approx(dense(model.features, model.ridge), abs=1e-3)
    assert last > first + 10


def test_it_predicts_as_a_fixed_fit_on_the_trained_map(fourier, data):
    x, y, z = data
    model = rff.fit_ssgp(fourier(), x, y, ridge=0.1, steps=200)
    fixed = rff.fit_fixed(model.features, x, y, ridge=model.ridge)
    np.testing.assert_allclose(model.predict(z), fixed.predict(z))
    np.testing.assert_allclose(model.predict_std(z), fixed.predict_std(z))


def test_it_recovers_a_tone_with_its_size_and_noise():
    x = np.linspace(-1, 1, 400)
    y = 4 * np.sin(9 * x) + np.random.default_rng(0).normal(0, 0.2, 400)
    model = rff.fit_ssgp(rff.FourierFeatures.from_frequencies([8.0]), x, y, ridge=1)
    assert model.features.frequencies[0, 0] == pytest.approx(9, abs=0.03)
    assert model.features.variance == pytest.approx(4**2 / 2, rel=0.1)
    assert np.sqrt(model.ridge) == pytest.approx(0.2, rel=0.15)


@pytest.mark.optimized
def test_noiseless_targets_do_not_break_the_solve(dtype, fourier):
    x = np.linspace(-1, 1, 60)
    model = rff.fit_ssgp(fourier(n_dims=1), x, np.sin(2 * x), ridge=1e-3)
    np.testing.assert_allclose(model.predict(x), np.sin(2 * x), atol=0.01)


def test_constant_targets_are_predicted(fourier, data):
    model = rff.fit_ssgp(fourier(), data[0], np.full(60, 0.1), ridge=0.1, steps=200)
    np.testing.assert_allclose(model.predict(data[2]), 0.1)


def test_mistakes_are_named(fourier, data):
    x, y, _ = data
    with pytest.raises(ValueError, match="Standardize y"):
        rff.fit_ssgp(fourier(), x, 1000 * y, ridge=0.1)
    with pytest.raises(ValueError, match="ridge is over 1,000 times the variance"):
        rff.fit_ssgp(fourier(), x, y / 1e5, ridge=0.1)
    with pytest.raises(ValueError, match="ridge must be positive"):
        rff.fit_ssgp(fourier(), x, y, ridge=0)
    with pytest.raises(ValueError, match="Training diverged"):
        rff.fit_ssgp(fourier(), x, y, ridge=0.1, steps=20, optimizer=optax.sgd(1e4))
