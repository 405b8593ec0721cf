import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import rffedu as rff

MEMBERS = 20_000


@pytest.mark.parametrize(
    ("kernel", "peer"),
    [
        (rff.RBF(0.7, variance=2), 2 * kernels.RBF(0.7)),
        (rff.Matern(0.7, nu=1.5), kernels.Matern(0.7, nu=1.5)),
    ],
    ids=["rbf", "matern"],
)
def test_four_frequencies_give_the_exact_mean_and_covariance(kernel, peer, data, key):
    x, y, z = data
    features = rff.FourierFeatures(kernel, n_dims=2, n_frequencies=4, key=key)
    model = rff.fit_pathwise(features, x, y, ridge=0.05, key=key, n_members=MEMBERS)
    exact = GaussianProcessRegressor(peer, alpha=0.05, optimizer=None)
    mean, covariance = exact.fit(x, y - y.mean()).predict(z, return_cov=True)

    deviations = np.asarray(model.predict_members(z)) - mean - y.mean()
    products = deviations[:, :, None] * deviations[:, None, :]
    for samples, truth in [(deviations, 0), (products, covariance)]:
        standard_errors = samples.std(axis=0) / np.sqrt(MEMBERS)
        assert np.all(np.abs(samples.mean(axis=0) - truth) < 5 * standard_errors)


def test_without_noise_every_member_passes_through_each_column(fourier, data, key):
    x, y = data[0][:7], np.column_stack([data[1][:7], np.arange(7)])
    model = rff.fit_pathwise(fourier(), x, y, ridge=0, key=key, n_members=3)
    np.testing.assert_allclose(model.predict_members(x), [y] * 3, atol=1e-9)


def test_a_member_is_one_function_wherever_it_is_evaluated(fourier, data, key):
    x, y, z = data
    model = rff.fit_pathwise(fourier(), x, y, ridge=0.1, key=key, n_members=3)
    np.testing.assert_allclose(
        model.predict_members(z[::-1]), model.predict_members(z)[:, ::-1]
    )


def test_maps_that_cannot_give_a_prior_are_refused(data, key):
    x, y, _ = data
    given = rff.FourierFeatures.from_frequencies(np.ones((2, 8)))
    with pytest.raises(TypeError, match="has no kernel"):
        rff.fit_pathwise(given, x, y, ridge=0.1, key=key)
    bumps = rff.RadialFeatures(rff.RBF(), centers=x)
    with pytest.raises(TypeError, match="no law to be redrawn"):
        rff.fit_pathwise(bumps, x, y, ridge=0.1, key=key)
