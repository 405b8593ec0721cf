import jax
import jax.numpy as jnp
import numpy as np
import pytest

from rffedu._numerics.trig import polynomial_cos_sin

pytestmark = pytest.mark.optimized


@pytest.mark.parametrize("size", [1, 10, 5e3, 1e7, 1e15, 1e30])
def test_error_bound_and_unit_circle_hold_at_any_phase(dtype, size):
    phases = np.random.default_rng(0).uniform(-size, size, 20_000).astype(dtype)
    cos, sin = np.asarray(jax.jit(polynomial_cos_sin)(phases), np.float64)
    exact, eps = phases.astype(np.float64), np.finfo(dtype).eps
    bound = 2 * eps * np.maximum(1, np.abs(exact))
    assert np.all(np.abs(cos - np.cos(exact)) <= bound)
    assert np.all(np.abs(sin - np.sin(exact)) <= bound)
    assert np.abs(cos**2 + sin**2 - 1).max() <= 4 * eps


def test_phases_in_the_thousands_lose_no_digits():
    phases = np.linspace(-5000, 5000, 100_001)
    expected = [np.cos(phases), np.sin(phases)]
    np.testing.assert_allclose(polynomial_cos_sin(phases), expected, rtol=0, atol=5e-16)


def test_first_and_second_derivatives():
    def wave(phase):
        cos, sin = polynomial_cos_sin(phase)
        return cos + 2 * sin

    z = jnp.linspace(-20, 20, 41)
    first, second = jax.grad(wave), jax.grad(jax.grad(wave))
    np.testing.assert_allclose(jax.vmap(first)(z), 2 * np.cos(z) - np.sin(z))
    np.testing.assert_allclose(jax.vmap(second)(z), -np.cos(z) - 2 * np.sin(z))
