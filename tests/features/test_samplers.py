import jax
import numpy as np
import pytest
from scipy import special, stats

import rffedu as rff
from rffedu.features.samplers import SAMPLERS


def many_draws(sampler, key, n_dims, count, repeats=4000):
    draw = jax.jit(jax.vmap(lambda key: SAMPLERS[sampler](key, n_dims, 0, count)))
    return np.asarray(draw(jax.random.split(key, repeats)))


@pytest.mark.parametrize(("n_dims", "count"), [(1, 3), (2, 5), (5, 2)])
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_every_single_draw_is_standard_normal(dtype, key, sampler, n_dims, count):
    """This catches uncorrected QR signs and missing chi lengths, in cut blocks too."""
    draws = many_draws(sampler, key, n_dims, count)
    assert draws.shape[1:] == (n_dims, count)
    assert draws.dtype == dtype
    assert stats.kstest(draws, "norm", axis=0).pvalue.min() > 1e-5
    squared_lengths = np.sum(draws**2, axis=1)
    assert stats.kstest(squared_lengths, stats.chi2(n_dims).cdf).pvalue.min() > 1e-5


def test_orthogonal_blocks_are_orthogonal(key):
    draws = np.asarray(SAMPLERS["orthogonal"](key, 4, 0, 10))
    for block in (draws[:, :4], draws[:, 4:8], draws[:, 8:]):
        np.testing.assert_allclose(np.triu(block.T @ block, 1), 0, atol=1e-13)


def test_sobol_puts_one_point_in_each_quantile_interval(dtype, key):
    cells = np.floor(64 * stats.norm.cdf(SAMPLERS["sobol"](key, 3, 0, 64)))
    np.testing.assert_array_equal(np.sort(cells, axis=1), [np.arange(64)] * 3)


@pytest.mark.parametrize("distance", [1, 2, 3])
def test_orthogonal_variance_matches_its_closed_form(key, distance):
    estimates = np.cos(distance * many_draws("orthogonal", key, 4, 4, 40_000)[:, 0])
    square = np.exp(-(distance**2))
    ratio = (
        1 + 6 * (special.hyp1f1(4, 2, -(distance**2) / 2) - square) / (1 - square) ** 2
    )
    iid_variance = (1 - square) ** 2 / 8
    assert estimates.mean(1).var() == pytest.approx(ratio * iid_variance, rel=0.04)


@pytest.mark.parametrize(
    ("sampler", "n_dims", "most"),
    [
        ("orthogonal", 4, 0.9),
        ("orthogonal", 16, 0.75),
        ("sobol", 1, 0.35),
        ("sobol", 4, 0.6),
    ],
)
def test_structured_draws_beat_independent_ones(seeds, fourier, sampler, n_dims, most):
    def error(key, sampler):
        data_key, feature_key = jax.random.split(key)
        x = jax.random.uniform(data_key, (100, n_dims), minval=-1, maxval=1)
        features = fourier(
            64, n_dims**0.5 / 2, n_dims=n_dims, key=feature_key, sampler=sampler
        )
        return rff.approximation_error(features, features.kernel, x)

    errors = jax.jit(jax.vmap(error, (0, None)), static_argnums=1)
    assert np.median(errors(seeds, sampler)) < most * np.median(errors(seeds, "iid"))
