"""Work through the rows a block at a time, so that memory does not grow with them."""

import math
from collections.abc import Callable
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array

from .progress import Tick, silent

SUM_ROWS = 2048
MAP_ROWS = 512
_MOST_ELEMENTS = 2**23


def chunk_count(n_rows: int, width: int, most_rows: int) -> int:
    """How many blocks it takes when each row expands to `width` numbers."""
    return math.ceil(n_rows / max(1, min(most_rows, _MOST_ELEMENTS // width)))


def map_rows(function: Callable[[Array], Array], x: Array, *, width: int) -> Array:
    """`function(x)`, for a function that treats each row separately."""
    n_chunks = chunk_count(len(x), width, MAP_ROWS)
    if n_chunks == 1:
        return function(x)
    padded = jnp.pad(x, ((0, -len(x) % n_chunks), (0, 0)), mode="edge")
    blocks = padded.reshape(n_chunks, -1, x.shape[1])
    results = jax.lax.map(jax.checkpoint(function), blocks)
    return results.reshape(-1, *results.shape[2:])[: len(x)]


def one_at_a_time(function: Callable[[Any], Any], stacked: Any) -> Any:
    """`eqx.filter_vmap(function)(stacked)`, in the memory of a single call."""
    arrays, rest = eqx.partition(stacked, eqx.is_array)
    others = []

    def on_arrays(one: Any) -> Any:
        result, other = eqx.partition(function(eqx.combine(one, rest)), eqx.is_array)
        others.append(other)
        return result

    return eqx.combine(jax.lax.map(on_arrays, arrays), others[0])


def sum_over_rows(
    term: Callable[..., Any],
    weights: Array,
    *arrays: Array,
    width: int,
    tick: Tick = silent,
) -> Any:
    """Add up `term(weights, *arrays)` over blocks of rows of equal size.

    The last block overlaps the one before, and gives the repeated rows zero weight.
    """
    n_chunks = chunk_count(len(weights), width, SUM_ROWS)
    size = math.ceil(len(weights) / n_chunks)

    @jax.checkpoint
    def block(first_new: Array) -> Any:
        start = jnp.minimum(first_new, len(weights) - size)
        w, *rest = (
            jax.lax.dynamic_slice_in_dim(a, start, size) for a in (weights, *arrays)
        )
        return term(w * (start + jnp.arange(size) >= first_new), *rest)

    def add(total: Any, first_new: Array) -> tuple[Any, None]:
        tick(n_chunks)
        return jax.tree.map(jnp.add, total, block(first_new)), None

    starts = size * jnp.arange(n_chunks)
    zeros = jax.tree.map(jnp.zeros_like, jax.eval_shape(block, starts[0]))
    return jax.lax.scan(add, zeros, starts)[0]
