import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from jax.test_util import check_grads
from scipy import integrate, stats
from sklearn.gaussian_process import kernels as sk

import rffedu as rff

STATIONARY = {
    "rbf": rff.RBF,
    "matern12": lambda *args, **kwargs: rff.Matern(*args, nu=0.5, **kwargs),
    "matern32": lambda *args, **kwargs: rff.Matern(*args, nu=1.5, **kwargs),
    "matern52": lambda *args, **kwargs: rff.Matern(*args, nu=2.5, **kwargs),
}
KERNELS = STATIONARY | {"arccosine": rff.ArcCosine, "arcsine": rff.ArcSine}


@pytest.mark.parametrize("lengthscale", [0.7, [0.5, 2.0]])
@pytest.mark.parametrize("name", STATIONARY)
def test_agrees_with_scikit_learn(dtype, data, name, lengthscale):
    x, _, z = data
    kernel = STATIONARY[name](lengthscale, variance=4)
    reference = 4 * sk.Matern(lengthscale, nu=getattr(kernel, "nu", np.inf))
    gram = kernel(x, z)
    assert gram.dtype == dtype
    np.testing.assert_allclose(gram, reference(x, z), atol=40 * np.finfo(dtype).eps)


def test_rbf_at_distance_one():
    assert rff.RBF()([0], [1])[0, 0] == pytest.approx(0.6065, abs=5e-5)


@pytest.mark.parametrize("name", KERNELS)
@given(x=arrays(float, (6, 2), elements=st.floats(-50, 50)), scale=st.floats(0.1, 10))
def test_gram_matrices_are_symmetric_and_positive_semidefinite(name, x, scale):
    kernel = KERNELS[name](scale)
    gram = np.asarray(kernel(x, x))
    np.testing.assert_allclose(gram, gram.T, atol=1e-12 * gram.max())
    np.testing.assert_allclose(kernel.diagonal(x), np.diag(gram), rtol=1e-12)
    assert np.linalg.eigvalsh(gram).min() > -1e-12 * gram.max()


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.optimized
def test_gradients_are_finite_at_distance_zero(dtype, name):
    x = jnp.array([[0.0, 0.0], [1.0, 2.0], [1.0, 2.0]])
    gradients = jax.grad(lambda s, x: KERNELS[name](s)(x, x).sum(), (0, 1))(0.5, x)
    assert all(np.isfinite(gradient).all() for gradient in gradients)


@pytest.mark.parametrize("name", KERNELS)
def test_gradients_match_finite_differences(data, name):
    x, _, z = data
    gram = jax.jit(lambda scale, x, z: KERNELS[name](scale)(x, z))
    check_grads(gram, (np.array([0.5, 2.0]), x[:5], z), order=1, eps=1e-6)


@pytest.mark.parametrize("name", STATIONARY)
@pytest.mark.optimized
def test_compiled_gradients_survive_equal_and_nearly_equal_rows(data, name):
    x = np.vstack([data[0], data[0] * (1 + 2e-16)])
    weights = np.random.default_rng(0).normal(size=(120, 120))
    total = jax.jit(lambda scale: jnp.sum(weights * STATIONARY[name](scale)(x, x)))
    check_grads(total, (np.array([0.7859, 0.7859]),), 1, ["rev"], eps=1e-6)


@pytest.mark.parametrize("name", STATIONARY)
@pytest.mark.optimized
def test_a_far_offset_costs_no_digits(name):
    x = np.array([0.0, 0.25, 1.0])
    kernel = STATIONARY[name]()
    np.testing.assert_allclose(kernel(x + 2.0**30, x + 2.0**30), kernel(x, x))


@pytest.mark.parametrize("name", STATIONARY)
def test_spectral_density_is_the_kernels_fourier_transform(name):
    kernel = STATIONARY[name](0.6)
    offsets = np.linspace(0, 30, 60_001)
    profile = np.asarray(kernel(offsets, [0.0]))[:, 0]
    for omega in (0.0, 1.0, 4.0):
        transform = integrate.simpson(profile * np.cos(omega * offsets), x=offsets)
        assert kernel.spectral_density([omega])[0] == pytest.approx(transform / np.pi)


def test_matern_spectrum_is_multivariate_student_t(data):
    omega, scale = 3 * data[2], np.array([0.5, 2.0])
    expected = stats.multivariate_t(shape=np.diag(scale**-2), df=3).pdf(omega)
    np.testing.assert_allclose(rff.Matern(scale).spectral_density(omega.T), expected)


def test_arc_cosine_at_known_angles(dtype):
    z = [[3, 0], [0, 3], [-3, 0], [0, 0]]
    gram = rff.ArcCosine(bias=0)([[2, 0]], z)
    np.testing.assert_allclose(gram, [[6, 6 / np.pi, 0, 0]], atol=1e-6)
