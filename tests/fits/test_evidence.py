import jax
import numpy as np
import pytest
from jax.test_util import check_grads
from scipy import stats

import rffedu as rff


@pytest.mark.parametrize("count", [8, 100], ids=["primal", "dual"])
def test_equals_a_dense_gaussian_log_density(tolerance, fourier, data, count):
    x, y, _ = data
    targets = np.column_stack([y, x[:, 0]])
    features = fourier(count, variance=2)
    phi = np.asarray(features(x), float)
    normal = stats.multivariate_normal(cov=phi @ phi.T + 0.1 * np.eye(60))
    expected = normal.logpdf((targets - targets.mean(axis=0)).T).sum()
    evidence = rff.log_evidence(features, x, targets, ridge=0.1)
    assert evidence == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize("count", [8, 100, None], ids=["primal", "dual", "kernel"])
def test_gradients_match_finite_differences(fourier, data, count):
    @jax.jit
    def evidence(lengthscale, variance, ridge):
        features = fourier(count or 1, lengthscale, variance=variance)
        prior = features if count else features.kernel
        return rff.log_evidence(prior, *data[:2], ridge=ridge)

    check_grads(evidence, (np.array([0.5, 2.0]), 2.0, 0.1), 1, ["rev"], eps=1e-6)


def test_gradients_are_right_across_chunks_and_bands(fourier):
    x = np.random.default_rng(0).normal(size=(1501, 2))

    @jax.jit
    def evidence(lengthscale):
        return rff.log_evidence(fourier(150, lengthscale), x, x[:, 0], ridge=0.1)

    check_grads(evidence, (0.7,), 1, ["rev"], eps=1e-6)
