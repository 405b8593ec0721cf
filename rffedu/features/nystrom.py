"""Nyström features: kernel values at landmarks, whitened."""

from typing import Any, final

import equinox as eqx
import jax.numpy as jnp
from jaxtyping import Array, Float

from .._checks import inputs, sizes
from .._numerics.linalg import cholesky, matmul, whiten
from ..kernels.abstract import AbstractKernel
from .abstract import AbstractKernelFeatures


@final
class NystromFeatures(AbstractKernelFeatures):
    """Φ(x) = k(x, Z) · L⁻ᵀ, where L·Lᵀ = k(Z, Z) for M landmarks Z.

    So Φ(x)·Φ(z) = k(x, Z) k(Z, Z)⁻¹ k(Z, z), which is k(x, z) whenever x or z is a
    landmark. With every training row as one, :func:`~rffedu.fit_fixed` predicts what
    :func:`~rffedu.fit_exact` does. Its ``predict_std`` is no substitute for the exact
    one, since far from the landmarks Φ vanishes and the band with it.

    Landmarks may repeat, because k(Z, Z) gets a ridge the size of its rounding error.
    That matrix is factored, in O(M³) time, for each chunk of rows.

    Args:
        kernel: Any kernel.
        landmarks: Z, one per row: usually a random subset of the training inputs.
            :func:`~rffedu.fit_learned` and :func:`~rffedu.fit_ssgp` move them.

    >>> features = rff.NystromFeatures(rff.RBF(0.5), landmarks=x[::9])
    >>> bool(rff.approximation_error(features, features.kernel, x) < 1e-5)
    True
    """

    kernel: AbstractKernel
    landmarks: Float[Array, "m d"]
    trainable = ("landmarks",)
    is_biased = True

    def __init__(self, kernel: AbstractKernel, *, landmarks: Any) -> None:
        inputs.instance(kernel, "kernel", AbstractKernel, "a kernel such as RBF")
        points = inputs.points(landmarks, "landmarks", seen_by=kernel)
        shape = (len(points), len(points))
        sizes.require_room(shape, "The landmarks' Gram matrix", "Use fewer landmarks")
        self.kernel, self.landmarks = kernel, points

    @property
    def n_dims(self) -> int:
        return self.landmarks.shape[-1]

    @property
    def n_features(self) -> int:
        return self.landmarks.shape[-2]

    def _factor(self) -> Float[Array, "m m"]:
        gram = self.kernel(self.landmarks, self.landmarks)
        precision = jnp.finfo(gram.dtype)
        return cholesky(gram, 10 * precision.eps * jnp.trace(gram) + precision.tiny)

    @eqx.filter_jit
    def __call__(self, x: Array) -> Array:
        return whiten(self._factor(), self.kernel(self.landmarks, x)).T

    def weighted_sum(self, x: Array, weights: Array) -> Array:
        return self.weighted_parts(x, weights).sum(axis=0)

    def weighted_parts(self, x: Array, weights: Array) -> Array:
        on_bumps = whiten(self._factor(), weights, "T")
        return jnp.stack(
            [matmul(k(x, self.landmarks), on_bumps) for k in self.kernel.terms]
        )
