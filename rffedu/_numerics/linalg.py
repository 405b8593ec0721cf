"""Linear algebra that keeps its digits."""

import jax
import jax.numpy as jnp
import numpy as np
import scipy
from jax.scipy.linalg import cho_solve, solve_triangular
from jaxtyping import Array, Float

_MOST_ROTATED_ROWS = 16


def matmul(left: Array, right: Array) -> Array:
    """A matrix product at full precision: by default, GPUs round phases badly."""
    return jnp.matmul(left, right, precision="highest")


def cholesky(matrix: Float[Array, "n n"], ridge: Array) -> Float[Array, "n n"]:
    """The lower factor of `matrix + ridge·I`, or NaN if that is singular."""
    shifted = matrix + ridge * jnp.eye(len(matrix), dtype=matrix.dtype)
    factor = jnp.linalg.cholesky(shifted)
    # A pivot made of rounding error alone gives finite nonsense, which is worse.
    rounding = 4 * jnp.finfo(matrix.dtype).eps * jnp.diag(shifted)
    return jnp.where(jnp.all(jnp.diag(factor) ** 2 > rounding), factor, jnp.nan)


def cholesky_update(
    factor: Float[Array, "n n"], rows: Float[Array, "k n"]
) -> Float[Array, "n n"]:
    """The lower factor of L·Lᵀ + VᵀV, given L and V. A few rows cost only O(n²)."""
    if len(rows) > _MOST_ROTATED_ROWS:
        return cholesky(matmul(factor, factor.T) + matmul(rows.T, rows), jnp.zeros(()))

    def reflect(rest: Array, item: tuple[Array, Array]) -> tuple[Array, Array]:
        # The Householder reflection that moves column j of V onto L's diagonal.
        j, old = item
        entries = rest[:, j, None]
        pivot = jnp.sqrt(old[j] ** 2 + jnp.sum(entries**2))
        new = (old[j] * old + jnp.sum(entries * rest, axis=0)) / pivot * (order >= j)
        return rest - entries * (old + new)[None] / (old[j] + pivot), new

    order = jnp.arange(len(factor))
    return jax.lax.scan(reflect, rows, (order, factor.T))[1].T


def gram_of_blocks(blocks: list[Array]) -> list[list[Array]]:
    """The blocks of B·Bᵀ down to the diagonal, which is all that symmetry needs."""
    return [[matmul(a, b.T) for b in blocks[: i + 1]] for i, a in enumerate(blocks)]


def symmetric(lower: list[list[Array]]) -> Float[Array, "n n"]:
    upper = [[row[i].T for row in lower[i + 1 :]] for i in range(len(lower))]
    return jnp.block([left + right for left, right in zip(lower, upper, strict=True)])


def log_determinant(factor: Float[Array, "n n"]) -> Float[Array, ""]:
    """log det(L·Lᵀ), given L."""
    return 2 * jnp.sum(jnp.log(jnp.diag(factor)))


def least_eigenvalue(factor: np.ndarray) -> float:
    """Roughly that of L·Lᵀ scaled to a unit diagonal, by inverse iteration in NumPy."""
    unit = np.asarray(factor, float) / np.linalg.norm(factor, axis=1, keepdims=True)
    vector = np.random.default_rng(0).normal(size=len(unit))
    for _ in range(4):
        vector = scipy.linalg.cho_solve((unit, True), vector / np.linalg.norm(vector))
    return float(1 / np.linalg.norm(vector))


def solve(factor: Float[Array, "n n"], right: Array) -> Array:
    """(L·Lᵀ)⁻¹·right, given L."""
    return cho_solve((factor, True), right)


def whiten(factor: Float[Array, "n n"], right: Array, trans: str = "N") -> Array:
    """L⁻¹·right, or L⁻ᵀ·right for trans="T"."""
    return solve_triangular(factor, right, lower=True, trans=trans)


def scale_rows(scales: Float[Array, " n"], rows: Array) -> Array:
    return scales.reshape(-1, *[1] * (rows.ndim - 1)) * rows


def safe_sqrt(square: Array) -> Array:
    """A square root that is 0, with gradient 0, where its argument is 0 or below."""
    # XLA may compute `square` twice, rounded differently, so each side must be right
    # on its own near 0. The floor keeps two derivatives finite.
    floor = jnp.finfo(square.dtype).tiny ** 0.5
    return jnp.where(square <= 0, 0, jnp.sqrt(jnp.maximum(square, floor)))


def squared_distances(
    x: Float[Array, "n d"], z: Float[Array, "m d"], lengthscale: Float[Array, " d"]
) -> Float[Array, "n m"]:
    """‖(x − z) / ℓ‖², subtracting first, so that equal rows give exactly 0."""

    # Without the checkpoint, a gradient would store all n × m × d differences.
    @jax.checkpoint
    def add_column(total: Array, column: tuple[Array, ...]) -> tuple[Array, None]:
        left, right, inverse = column
        return total + ((left[:, None] - right[None, :]) * inverse) ** 2, None

    zeros = jnp.zeros((len(x), len(z)), x.dtype)
    return jax.lax.scan(add_column, zeros, (x.T, z.T, 1 / lengthscale), unroll=8)[0]
