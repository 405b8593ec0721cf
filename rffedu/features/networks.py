"""Random hidden layers: Φ(x) = √(variance / M) · σ(uW), with u = (x/ℓ, bias)."""

import abc
from typing import Any, Self, final

import equinox as eqx
import jax
import jax.numpy as jnp
from jax.scipy.stats import norm
from jaxtyping import Array, Float

from .._checks import inputs, sizes
from .._numerics.linalg import matmul
from ..kernels.dot_product import ArcCosine, augment, scales
from .abstract import AbstractFeatures, AbstractKernelFeatures


class AbstractLayer(AbstractFeatures):
    draws: eqx.AbstractVar[Array]
    variance: eqx.AbstractVar[Array]
    trainable = ("draws",)

    @abc.abstractmethod
    def _activation(self, sums: Array) -> Array:
        """The unit's response."""

    @property
    def n_dims(self) -> int:
        return self.draws.shape[-2] - 1

    @property
    def n_features(self) -> int:
        return self.draws.shape[-1]

    @eqx.filter_jit
    def __call__(self, x: Array) -> Array:
        responses = self._activation(matmul(augment(x, self), self.draws))
        return jnp.sqrt(self.variance / self.n_features) * responses

    def redraw(self, *, key: Array) -> Self:
        draws = jax.random.normal(inputs.key(key), self.draws.shape)
        return eqx.tree_at(lambda features: features.draws, self, draws)

    def log_prior(self) -> Array:
        return norm.logpdf(self.draws).sum()


def _draw_units(lengthscale: Array, n_dims: int, n_features: int, key: Array) -> Array:
    """Standard normal weights, with a last row for the biases."""
    inputs.require_one_per_column(lengthscale, inputs.count(n_dims, "n_dims"))
    shape = (n_dims + 1, inputs.count(n_features, "n_features"))
    sizes.require_room(shape, "The weights", "Lower n_features")
    return jax.random.normal(inputs.key(key), shape)


@final
class ReLUFeatures(AbstractKernelFeatures, AbstractLayer):
    """Φ(x) = √(2 · variance / M) · ReLU(uW), with u = (x/ℓ, bias) and W ~ N(0, I).

    Φ(x)·Φ(z) is an unbiased estimate of the arc-cosine kernel.

    Args:
        kernel: The :class:`~rffedu.ArcCosine` that supplies ℓ, variance and bias.
        n_dims: The number of columns of x.
        n_features: M, the number of units.
        key: The source of the draw.

    Attributes:
        draws: W, with shape (n_dims + 1, M). Its last row gives the units' biases.

    >>> features = rff.ReLUFeatures(rff.ArcCosine(), n_dims=1, n_features=8, key=key)
    >>> features([0.0, 0.5, 1.0]).shape
    (3, 8)
    """

    kernel: ArcCosine
    draws: Float[Array, "d+1 m"]
    bias = property(lambda self: self.kernel.bias)

    def __init__(
        self, kernel: ArcCosine, *, n_dims: int, n_features: int, key: Array
    ) -> None:
        inputs.instance(kernel, "kernel", ArcCosine, "an ArcCosine kernel")
        self.kernel = kernel
        self.draws = _draw_units(kernel.lengthscale, n_dims, n_features, key)

    def _activation(self, sums: Array) -> Array:
        return 2**0.5 * jax.nn.relu(sums)


class AbstractSigmoidalFeatures(AbstractLayer):
    """S-shaped units. Their kernels have no closed form, so they take none."""

    lengthscale: Array
    variance: Array
    bias: Array
    draws: Float[Array, "d+1 m"]

    def __init__(
        self,
        lengthscale: Any = 1.0,
        *,
        n_dims: int,
        n_features: int,
        key: Array,
        variance: Any = 1.0,
        bias: Any = 1.0,
    ) -> None:
        self.lengthscale, self.variance, self.bias = scales(lengthscale, variance, bias)
        self.draws = _draw_units(self.lengthscale, n_dims, n_features, key)


@final
class SigmoidFeatures(AbstractSigmoidalFeatures):
    """Φ(x) = √(variance / M) · σ(uW), with u = (x/ℓ, bias) and W ~ N(0, I).

    The sigmoid σ(a) = 1 / (1 + exp(−a)) rises from 0 to 1.

    Args:
        lengthscale: ℓ, one number or one per column. A smaller one makes units steeper.
        n_dims: The number of columns of x.
        n_features: M, the number of units.
        key: The source of the draw.
        variance: The overall scale of Φ·Φᵀ.
        bias: The standard deviation of the units' biases. To spread steep units over
            inputs of size 1, make it about 1/ℓ.

    Attributes:
        draws: W, with shape (n_dims + 1, M). Its last row gives the units' biases.

    >>> rff.SigmoidFeatures(0.2, n_dims=1, n_features=8, key=key)([0.0, 1.0]).shape
    (2, 8)
    """

    def _activation(self, sums: Array) -> Array:
        return jax.nn.sigmoid(sums)


@final
class TanhFeatures(AbstractSigmoidalFeatures):
    """Φ(x) = √(variance / M) · tanh(uW), with u = (x/ℓ, bias) and W ~ N(0, I).

    It takes the same arguments as :class:`~rffedu.SigmoidFeatures`.

    >>> rff.TanhFeatures(0.2, n_dims=1, n_features=8, key=key)([0.0, 1.0]).shape
    (2, 8)
    """

    def _activation(self, sums: Array) -> Array:
        return jnp.tanh(sums)
