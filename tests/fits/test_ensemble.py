import equinox as eqx
import jax
import numpy as np
import optax
import pytest

import rffedu as rff
from rffedu import datasets


class Unchanging(rff.AbstractFeatures):
    """Every member gets this same map, so that its posterior is known exactly."""

    inner: rff.FourierFeatures
    n_dims = 2
    n_features = 16

    def __call__(self, x):
        return self.inner(x)

    def redraw(self, *, key):
        return self


@pytest.mark.parametrize(
    "w", [None, np.resize([0, 0.2, 5], 60)], ids=["even", "uneven"]
)
def test_randomized_priors_sample_the_posterior(w, dtype, key, fourier, data):
    x, y, z = data
    options = {"ridge": 0.3, "sample_weight": w}
    posterior = rff.fit_fixed(fourier(), x, y, **options)
    model = rff.fit_ensemble(
        Unchanging(fourier()), x, y, n_members=4000, key=key, **options
    )
    std = posterior.predict_std(z)
    assert np.all(np.abs(model.predict(z) - posterior.predict(z)) < 4 * std / 4000**0.5)
    np.testing.assert_allclose(model.predict_std(z), std, rtol=0.05)


def test_ridge_members_are_fixed_fits_of_fresh_draws(key, fourier, data):
    x, y, z = data
    model = rff.fit_ensemble(
        fourier(), x, y, ridge=0.1, n_members=3, key=key, method="ridge"
    )
    refit = eqx.filter_vmap(lambda one: rff.fit_fixed(one, x, y, ridge=0.1).predict(z))
    members = np.asarray(model.predict_members(z))
    np.testing.assert_allclose(members, refit(model.features))
    np.testing.assert_allclose(model.predict(z), members.mean(axis=0))
    np.testing.assert_allclose(model.predict_std(z), members.std(axis=0))
    assert len(np.unique(model.features.frequencies)) == 3 * 2 * 8


@pytest.mark.optimized
def test_reference_spreads_in_the_gap(seeds, fourier):
    """On targets drawn from the prior, relative to the exact posterior's sd."""
    x = datasets.gap(key=seeds[0]).x
    inside = np.linspace(-0.19, 0.39, 24)
    features = fourier(1024, 0.3, n_dims=1)
    factor = np.linalg.cholesky(features.kernel(x, x) + 0.0025 * np.eye(56))
    targets = np.random.default_rng(0).normal(size=(20, 56)) @ factor.T
    posterior = rff.fit_exact(features.kernel, x, targets[0], ridge=0.0025)
    exact = posterior.predict_std(inside).mean()

    def ratio(fit):
        models = map(fit, seeds, targets)
        return np.mean([model.predict_std(inside) for model in models]) / exact

    def ensemble(method):
        return lambda key, y: rff.fit_ensemble(
            features, x, y, ridge=0.0025, key=key, method=method
        )

    def single(key, y):
        return rff.fit_fixed(features.redraw(key=key), x, y, ridge=0.0025)

    assert ratio(ensemble("ridge")) < 0.5
    assert 0.75 < ratio(ensemble("randomized_prior")) < 1.15
    assert 0.7 < ratio(single) < 1.1


@pytest.mark.optimized
def test_reference_error_of_map_members(seeds, fourier):
    errors = []
    for data_key, key in map(jax.random.split, seeds):
        x, y, x_test, f_test = datasets.gap(key=data_key)
        features = fourier(64, 0.3, n_dims=1)
        model = rff.fit_ensemble(
            features, x, y, ridge=1e-3, key=key, method="map", fit_intercept=False
        )
        errors.append(np.mean((model.predict(x_test) - f_test) ** 2))
    assert np.median(errors) < 0.08


def test_converged_map_members_solve_the_ridge_problem(key, fourier, data):
    """At a maximum of the posterior, β is the ridge solution for that member's map."""
    x, y, _ = data
    x = x + 100
    optimizer = optax.adam(optax.cosine_decay_schedule(0.02, 50_000))
    options = {"method": "map", "optimizer": optimizer, "steps": 50_000}
    model = rff.fit_ensemble(
        fourier(3), x, y, ridge=0.1, n_members=2, key=key, **options
    )

    def solved(features, intercept):
        return rff.fit_fixed(features, x, y - intercept, ridge=0.1, fit_intercept=False)

    expected = eqx.filter_vmap(solved)(model.features, model.intercept).weights
    np.testing.assert_allclose(model.weights, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("options", "y_scale", "message"),
    [
        ({"method": "map"}, 1000, "Standardize y"),
        ({"method": "map", "optimizer": optax.sgd(1e3), "steps": 99}, 1, "diverged"),
        ({"method": "bagging"}, 1, "'randomized_prior', 'ridge', 'map'"),
        ({"steps": 10}, 1, "only to method='map'"),
        ({"n_members": 1}, 1, "One member has no spread"),
    ],
)
def test_refusals(key, fourier, data, options, y_scale, message):
    x, y, z = data
    with pytest.raises(ValueError, match=message):
        model = rff.fit_ensemble(
            fourier(), x, y_scale * y, ridge=0.1, key=key, **options
        )
        model.predict_std(z)
