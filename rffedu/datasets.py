"""The small synthetic problems that several chapters share."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from ._checks import inputs

__all__ = ["GAP", "Problem", "gap", "sine"]

GAP = (-0.2, 0.4)
"""The interval in which :func:`gap` has no training data."""


class Problem(NamedTuple):
    """Noisy training data, and the noiseless function to score a fit against."""

    x: Float[Array, " n"]
    """The training inputs."""
    y: Float[Array, " n"]
    """The noisy targets."""
    x_test: Float[Array, " m"]
    """The test inputs."""
    f_test: Float[Array, " m"]
    """The noiseless function at the test inputs."""


def sine(frequency: float, *, key: Array, noise_std: float = 0.05) -> Problem:
    """sin(frequency · x) at 256 even points of [−1, 1], to be scored on 1,024.

    >>> datasets.sine(2 * jnp.pi, key=key).y.shape
    (256,)
    """
    x, x_test = jnp.linspace(-1, 1, 256), jnp.linspace(-1, 1, 1024)
    return _noisy_sine(inputs.scale(frequency, "frequency"), x, x_test, key, noise_std)


def gap(*, key: Array, noise_std: float = 0.05) -> Problem:
    """sin 3πx at 80 even points of [−1, 1], less the 24 in :data:`GAP`.

    It is scored on 400 even points of [−1.2, 1.2], so at the data, in the gap and
    beyond both ends.

    >>> datasets.gap(key=key).x.shape
    (56,)
    """
    grid = np.linspace(-1, 1, 80)
    x = jnp.asarray(grid[(grid < GAP[0]) | (grid > GAP[1])])
    return _noisy_sine(3 * jnp.pi, x, jnp.linspace(-1.2, 1.2, 400), key, noise_std)


def _noisy_sine(
    frequency: Array | float, x: Array, x_test: Array, key: Array, noise_std: float
) -> Problem:
    std = inputs.scale(noise_std, "noise_std", allow_zero=True)
    y = jnp.sin(frequency * x) + std * jax.random.normal(inputs.key(key), x.shape)
    return Problem(x, y, x_test, jnp.sin(frequency * x_test))
