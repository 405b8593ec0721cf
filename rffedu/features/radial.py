"""Radial features: one bump around each center."""

from typing import Any, final

import equinox as eqx
import jax.numpy as jnp
from jaxtyping import Array, Float

from .._checks import inputs
from ..kernels.abstract import AbstractKernel
from .abstract import AbstractKernelFeatures


@final
class RadialFeatures(AbstractKernelFeatures):
    """Φⱼ(x) = k(x, cⱼ) / √(M · k(cⱼ, cⱼ)): bumps shaped like the kernel.

    The centers may be rows of the data or random draws of your own.
    :func:`~rffedu.fit_learned` moves them, which makes an RBF network. Unlike the other
    maps, Φ(x)·Φ(z) does not estimate k(x, z).

    Args:
        kernel: Any kernel. A stationary one makes every bump the same shape.
        centers: The M centers, one per row.

    >>> rff.RadialFeatures(rff.RBF(0.2), centers=x[:10])([0.0, 0.5, 1.0]).shape
    (3, 10)
    """

    kernel: AbstractKernel
    centers: Float[Array, "m d"]
    trainable = ("centers",)
    is_biased = True

    def __init__(self, kernel: AbstractKernel, *, centers: Any) -> None:
        inputs.instance(kernel, "kernel", AbstractKernel, "a kernel such as RBF")
        self.kernel = kernel
        self.centers = inputs.points(centers, "centers", seen_by=kernel)

    @property
    def n_dims(self) -> int:
        return self.centers.shape[-1]

    @property
    def n_features(self) -> int:
        return self.centers.shape[-2]

    @eqx.filter_jit
    def __call__(self, x: Array) -> Array:
        heights = self.kernel.diagonal(self.centers)[None]
        return self.kernel(x, self.centers) / jnp.sqrt(heights * self.n_features)
