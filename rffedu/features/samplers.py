"""Three ways to draw vectors that are each standard normal, but not independent.

Each sampler returns `(n_dims + n_extra, count)` values. A kernel turns the first
`n_dims` rows into frequencies, and may use the rest to stretch them.
"""

import math

import jax
import jax.numpy as jnp
import numpy as np
import scipy
from jax.scipy.special import ndtri
from jaxtyping import Array

from .._checks.inputs import float_type
from ..kernels.abstract import Sampler, iid


def orthogonal(key: Array, n_dims: int, n_extra: int, count: int) -> Array:
    """Blocks of Haar-distributed orthonormal directions, with chi lengths."""
    direction_key, normal_key = jax.random.split(key)
    block_size = min(n_dims, count)
    n_blocks = math.ceil(count / block_size)
    blocks = jax.random.orthogonal(direction_key, n_dims, (n_blocks,), m=block_size)
    directions = blocks.transpose(1, 0, 2).reshape(n_dims, -1)[:, :count]
    normals = iid(normal_key, n_dims, n_extra, count)
    lengths = jnp.linalg.norm(normals[:n_dims], axis=0, keepdims=True)
    return normals.at[:n_dims].set(directions * lengths)


def sobol(key: Array, n_dims: int, n_extra: int, count: int) -> Array:
    """Sobol points under a random digital shift, through the normal quantile function.

    SciPy's own scrambling cannot take a traced key, so its points are a constant here.
    """
    qmc, n_rows = scipy.stats.qmc, n_dims + n_extra
    if n_rows > qmc.Sobol.MAXDIM:
        raise ValueError(
            f"sampler='sobol' has only {qmc.Sobol.MAXDIM:,} coordinates, and n_dims is "
            f"{n_dims:,}. Use sampler='orthogonal'."
        )
    engine = qmc.Sobol(n_rows, scramble=False, bits=32)
    fractions = engine.random_base2(math.ceil(math.log2(count)))[:count].T
    shift = jax.random.bits(key, (n_rows, 1), jnp.uint32)
    shifted = jnp.asarray((fractions * 2**32).astype(np.uint32)) ^ shift
    # Cell midpoints that the float type holds exactly stay strictly inside (0, 1).
    bits = min(32, np.finfo(float_type()).nmant)
    cells = (shifted >> (32 - bits)).astype(float_type())
    return ndtri((cells + 0.5) / 2.0**bits)


SAMPLERS: dict[str, Sampler] = {"iid": iid, "orthogonal": orthogonal, "sobol": sobol}
