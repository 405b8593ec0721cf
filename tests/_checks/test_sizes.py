import numpy as np
import pytest

import rffedu as rff


def test_a_billion_frequencies_are_refused(dtype, fourier):
    with pytest.raises(ValueError, match=r"1,000,000,000 array of .* GB"):
        fourier(10**9, n_dims=1)


def test_a_million_rows_are_refused_by_what_is_quadratic_in_them(fourier):
    x = np.linspace(0, 1, 10**6)
    for call in (
        lambda: rff.RBF()(x, x),
        lambda: rff.fit_exact(rff.RBF(), x, x, ridge=1),
        lambda: rff.tune(rff.RBF(), x, x),
        lambda: rff.approximation_error(fourier(n_dims=1), rff.RBF(), x),
    ):
        with pytest.raises(ValueError, match="8,000.0 GB, and the limit is 8 GB"):
            call()


def test_the_fixed_fit_never_needs_the_whole_feature_matrix(fourier):
    x = np.linspace(0, 1, 100_000)
    features = fourier(n_dims=1)
    previous = rff.set_memory_limit(0.001)
    try:
        with pytest.raises(ValueError, match="set_memory_limit"):
            features(x)
        predictions = rff.fit_fixed(features, x, x, ridge=1e-3).predict(x)
    finally:
        rff.set_memory_limit(previous)
    np.testing.assert_allclose(predictions, x, atol=1e-2)
