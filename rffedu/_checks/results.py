"""Checks on what a computation returned, so that NaN never reaches the caller."""

from typing import Any, TypeVar

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from .inputs import USE_FLOAT64, float_type, is_traced

T = TypeVar("T")


def require(result: T, holds: Any, message: str) -> T:
    """Return `result` if the condition holds. Under `jit`, raise at run time."""
    if is_traced(holds):
        return eqx.error_if(result, ~holds, message)
    if not holds:
        raise ValueError(message)
    return result


def finite(result: T, message: str) -> T:
    """Return a pytree of arrays if all of them are finite."""
    arrays = jax.tree.leaves(eqx.filter(result, eqx.is_inexact_array))
    xp = numerics(*arrays)
    return require(
        result, xp.stack([xp.isfinite(a).all() for a in arrays]).all(), message
    )


def numerics(*arrays: Any) -> Any:
    """NumPy for concrete arrays, since JAX would compile a check for each new shape."""
    return jnp if any(map(is_traced, arrays)) else np


def prediction(values: Array) -> Array:
    return finite(values, "A prediction is not finite. Look for NaN, or scale x and y.")


def solution(result: T) -> T:
    """`finite`, for whatever came out of a linear solve."""
    remedy = f", or {USE_FLOAT64}" if float_type() == np.float32 else ""
    return finite(
        result,
        f"The linear solve failed in {float_type()}: the ridge is too small for these "
        f"data, or they overflow. Raise the ridge, center and scale the data{remedy}.",
    )


def require_shape(values: Array, shape: tuple[int, ...], what: str) -> None:
    if jnp.shape(values) != shape:
        raise ValueError(f"{what} returned shape {jnp.shape(values)}, and not {shape}.")


def formula(values: Array, shape: tuple[int, int], what: str) -> Array:
    """What a kernel or map returned. Traced values may overflow, as `tune` scans."""
    require_shape(values, shape, what)
    if not is_traced(values) and not np.isfinite(values).all():
        raise ValueError(f"{what} overflows on these inputs. Raise its lengthscale.")
    return jnp.asarray(values, float_type())
