"""What turns an estimator's plain parameters into the core's objects."""

from typing import Any

import jax
import jax.experimental
from jaxtyping import Array
from sklearn.utils import check_random_state

from .._checks import inputs
from ..features.fourier import FourierFeatures
from ..kernels.stationary import RBF, Matern

# From the roughest to the smoothest.
KERNELS = {"matern12": 0.5, "matern32": 1.5, "matern52": 2.5, "rbf": None}


def float64() -> Any:
    """A scope in which JAX works in float64. The switch moved in JAX 0.8."""
    home: Any = jax if hasattr(jax, "enable_x64") else jax.experimental
    return home.enable_x64(True)


def seed_of(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(2**31 - 1))


def draw(
    kernel: str,
    lengthscale: Any,
    *,
    n_dims: int,
    n_frequencies: int,
    sampler: str,
    key: Array,
) -> FourierFeatures:
    """Features of unit variance for the kernel of that name."""
    nu = KERNELS[inputs.choice(kernel, "kernel", KERNELS)]
    law = RBF(lengthscale) if nu is None else Matern(lengthscale, nu=nu)
    return FourierFeatures(
        law, n_dims=n_dims, n_frequencies=n_frequencies, key=key, sampler=sampler
    )
