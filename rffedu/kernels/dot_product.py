"""Kernels of the dot products of u = (x/ℓ, bias) and v = (z/ℓ, bias)."""

import abc
from typing import Any, final

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from .._checks import inputs
from .._numerics.linalg import matmul, safe_sqrt
from .abstract import AbstractKernel


def scales(lengthscale: Any, variance: Any, bias: Any) -> tuple[Array, Array, Array]:
    return (
        inputs.scale(lengthscale, "lengthscale", per_column=True),
        inputs.scale(variance, "variance"),
        inputs.scale(bias, "bias", allow_zero=True),
    )


def augment(x: Array, scales: Any) -> Float[Array, "n d+1"]:
    """u = (x/ℓ, bias), for anything that has those two."""
    scaled = x / jnp.reshape(scales.lengthscale, (1, -1))
    return jnp.column_stack([scaled, jnp.full(len(x), scales.bias)])


class AbstractDotProductKernel(AbstractKernel):
    lengthscale: eqx.AbstractVar[Array]
    variance: eqx.AbstractVar[Array]
    bias: eqx.AbstractVar[Array]

    @abc.abstractmethod
    def _of(self, u: Array, v: Array) -> Array:
        """The Gram matrix at unit variance."""

    @eqx.filter_jit
    def __call__(self, x: Array, z: Array) -> Float[Array, "n m"]:
        return self.variance * self._of(augment(x, self), augment(z, self))

    def _waves(self, draws: Any, anchors: Any, sampler: Any) -> Any:
        raise TypeError(
            f"{type(self).__name__} is not stationary, so it has no spectrum. Use its "
            "own map or NystromFeatures, and add that to the features of the rest."
        )


@final
class Polynomial(AbstractDotProductKernel):
    """k(x, z) = variance · (bias² + x·z / ℓ²)ᵖ.

    Its lift, :class:`~rffedu.PolynomialFeatures`, holds every monomial up to degree p.

    Args:
        lengthscale: ℓ, one number or one per column.
        degree: p.
        variance: The overall scale.
        bias: The constant coordinate appended to x. With 0, only degree p remains.

    >>> print(f"{rff.Polynomial(degree=2)([[1, 2]], [[3, 1]])[0, 0]:.0f}")
    36
    """

    lengthscale: Array
    variance: Array
    bias: Array
    degree: int = eqx.field(static=True)

    def __init__(
        self,
        lengthscale: Any = 1.0,
        *,
        degree: int,
        variance: Any = 1.0,
        bias: Any = 1.0,
    ) -> None:
        self.lengthscale, self.variance, self.bias = scales(lengthscale, variance, bias)
        self.degree = inputs.count(degree, "degree")

    def _of(self, u: Array, v: Array) -> Array:
        return matmul(u, v.T) ** self.degree


@final
class Exponential(AbstractDotProductKernel):
    """k(x, z) = variance · exp(x·z / ℓ²), whose lift holds every monomial.

    Divided by √(k(x, x) k(z, z)), it is the Gaussian kernel. Some authors give this
    name to exp(−‖x − z‖/ℓ), which here is ``Matern(nu=0.5)``.

    Args:
        lengthscale: ℓ, one number or one per column.
        variance: k(0, 0).

    >>> print(f"{rff.Exponential()([1.0], [1.0])[0, 0]:.4f}")
    2.7183
    """

    lengthscale: Array
    variance: Array
    bias = 0.0  # type: ignore[assignment]

    def __init__(self, lengthscale: Any = 1.0, *, variance: Any = 1.0) -> None:
        self.lengthscale, self.variance, _ = scales(lengthscale, variance, 0)

    def _of(self, u: Array, v: Array) -> Array:
        return jnp.exp(matmul(u, v.T))


class AbstractLayerKernel(AbstractDotProductKernel):
    """The kernel of an infinitely wide hidden layer."""

    lengthscale: Array
    variance: Array
    bias: Array

    def __init__(
        self, lengthscale: Any = 1.0, *, variance: Any = 1.0, bias: Any = 1.0
    ) -> None:
        self.lengthscale, self.variance, self.bias = scales(lengthscale, variance, bias)


@final
class ArcSine(AbstractLayerKernel):
    """k(x, z) = variance · (2/π) · arcsin(2u·v / √((1 + 2‖u‖²)(1 + 2‖v‖²))).

    Here u = (x/ℓ, bias) and v = (z/ℓ, bias). This is variance · E[erf(w·u) erf(w·v)]
    for a standard normal w: the kernel of an infinitely wide layer of S-shaped units.

    Args:
        lengthscale: ℓ, one number or one per column.
        variance: The limit of k(x, x) far from the origin.
        bias: The standard deviation of the units' biases.

    >>> print(f"{rff.ArcSine()([0.0], [0.0])[0, 0]:.4f}")
    0.4646
    """

    def _of(self, u: Array, v: Array) -> Array:
        u, v = (w / jnp.sqrt(0.5 + jnp.sum(w**2, 1, keepdims=True)) for w in (u, v))
        # Rounding can reach ±1, where the slope of arcsin is infinite.
        edge = 1 - jnp.finfo(u.dtype).epsneg
        return 2 / jnp.pi * jnp.arcsin(jnp.clip(matmul(u, v.T), -edge, edge))


@final
class ArcCosine(AbstractLayerKernel):
    """k(x, z) = variance · ‖u‖‖v‖ (sin θ + (π − θ) cos θ) / π.

    Here u = (x/ℓ, bias), v = (z/ℓ, bias), and θ is the angle between them. This is
    2 · variance · E[ReLU(w·u) ReLU(w·v)] for a standard normal w: the kernel of an
    infinitely wide layer of ReLU units.

    Args:
        lengthscale: ℓ, one number or one per column.
        variance: The overall scale, with k(x, x) = variance · ‖u‖².
        bias: The standard deviation of the units' biases. With 0, this is Cho and
            Saul's first-order kernel, which is not universal.

    >>> print(f"{rff.ArcCosine(bias=0)([[1, 0]], [[0, 1]])[0, 0]:.4f}")
    0.3183
    """

    def _of(self, u: Array, v: Array) -> Array:
        norms = jnp.outer(safe_sqrt(jnp.sum(u**2, 1)), safe_sqrt(jnp.sum(v**2, 1)))
        cosine = matmul(u, v.T) / jnp.where(norms > 0, norms, 1)
        return norms * _angular_part(cosine)


@jax.custom_jvp
def _angular_part(cosine: Array) -> Array:
    angle = jnp.arccos(jnp.clip(cosine, -1, 1))
    return (jnp.sin(angle) + (jnp.pi - angle) * jnp.cos(angle)) / jnp.pi


@_angular_part.defjvp
def _angular_slope(
    primals: tuple[Array], tangents: tuple[Array]
) -> tuple[Array, Array]:
    # The kernel has two derivatives at θ = 0, but through arccos they are 0 · ∞.
    angle = jnp.arctan2(safe_sqrt((1 - primals[0]) * (1 + primals[0])), primals[0])
    return _angular_part(primals[0]), (1 - angle / jnp.pi) * tangents[0]
