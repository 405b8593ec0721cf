import numpy as np
import pytest
from sklearn.gaussian_process import kernels as sk

import rffedu as rff

TIMES = np.random.default_rng(0).uniform(-3, 3, (30, 1))


def test_gram_matrices_agree_with_scikit_learn(dtype):
    kernel = 50 * rff.RBF(4.0) + 0.3 * rff.Matern(0.5) + 2
    kernel += rff.RBF(9.0) * rff.Periodic(0.8, period=1.3, variance=3)
    peer = 50 * sk.RBF(4.0) + 0.3 * sk.Matern(0.5) + 2
    peer += 3 * sk.RBF(9.0) * sk.ExpSineSquared(0.8, 1.3)
    gram, rtol = kernel(TIMES, TIMES[:7]), 100 * np.finfo(dtype).eps
    assert gram.dtype == dtype
    np.testing.assert_allclose(gram, peer(TIMES, TIMES[:7]), rtol=rtol)
    np.testing.assert_allclose(kernel.diagonal(TIMES), peer.diag(TIMES), rtol=rtol)


def test_a_cosine_is_the_inner_product_of_one_wave():
    waves = np.hstack([np.cos(2 * np.pi * TIMES / 11), np.sin(2 * np.pi * TIMES / 11)])
    gram = rff.Cosine(period=11.0, variance=2)(TIMES, TIMES)
    np.testing.assert_allclose(gram, 2 * waves @ waves.T, atol=1e-14)


def test_a_kernel_on_some_columns_ignores_the_rest():
    x = TIMES.reshape(10, 3)
    kernel = rff.RBF().on([0]) + (rff.Matern([1, 2]) * rff.Periodic().on(0)).on([-1, 1])
    peer = sk.Matern([1, 2])(x[:, [2, 1]]) * sk.ExpSineSquared()(x[:, [2]])
    np.testing.assert_allclose(kernel(x, x), sk.RBF()(x[:, [0]]) + peer)


def test_terms_multiply_the_brackets_out():
    kernel = (2 * (rff.RBF() + rff.Matern()) * (rff.Cosine() + 1)).on([0])
    assert len(kernel.terms) == 4
    total = sum(kernel.terms)
    assert len(total.terms) == 4
    np.testing.assert_allclose(total(TIMES, TIMES), kernel(TIMES, TIMES), atol=1e-14)


def test_a_period_sets_the_digits_that_float32_needs(float32):
    seconds = np.array([1e6, 1e6 + 43_200])
    assert rff.Periodic(period=86_400)(seconds, seconds)[0, 1] == pytest.approx(
        np.exp(-2)
    )
    with pytest.raises(ValueError, match="compared with the period"):
        (rff.Periodic(period=1) + rff.RBF(1e6))(seconds, seconds)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: rff.Periodic(period=0), ValueError, "period must be positive"),
        (lambda: rff.Cosine(period=-1), ValueError, "period must be positive"),
        (lambda: rff.Periodic([1, 2]), ValueError, "lengthscale .* a single number"),
        (lambda: rff.Cosine()([[0, 1]], [[0, 1]]), ValueError, r"one column.*\.on\("),
        (lambda: rff.RBF().on([2])([[0, 1]], [[0, 1]]), ValueError, "columns .* has 2"),
        (lambda: rff.RBF().on(["age"]), TypeError, "columns must be indices"),
        (lambda: rff.RBF().on([True, False]), TypeError, "columns must be indices"),
        (lambda: rff.RBF().on([]), TypeError, "columns must be indices"),
        (lambda: rff.RBF().on([0, 0]), ValueError, "columns .* twice"),
        (lambda: -2 * rff.RBF(), ValueError, "A number combined with a kernel"),
    ],
)
def test_mistakes_are_named(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()
