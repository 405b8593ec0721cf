"""Kernels that repeat. Their spectra are lines, at multiples of 2π / period."""

from typing import Any, final

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from .._checks import inputs
from .abstract import AbstractKernel, Sampler

_N_HARMONICS = 1024


@final
class Periodic(AbstractKernel):
    """k(x, z) = variance · exp(−2 sin²(π (x − z) / period) / ℓ²), on one column.

    This is scikit-learn's ``ExpSineSquared``. Its spectrum is a line at each harmonic
    2πj / period, and about 3/ℓ of them matter. Fourier features give each harmonic that
    they draw its exact weight. They use the first 1,024, which is enough down to
    ℓ = 0.005. Training moves the period, but no single harmonic.

    Args:
        lengthscale: ℓ, which has no unit. A smaller one allows more detail in a cycle.
        period: The distance after which functions repeat.
        variance: k(x, x).

    >>> print(*(f"{k:.3f}" for k in rff.Periodic(period=2.0)([0.0], [1.0, 2.0])[0]))
    0.135 1.000
    """

    lengthscale: Array
    period: Array
    variance: Array

    def __init__(
        self, lengthscale: Any = 1.0, *, period: Any = 1.0, variance: Any = 1.0
    ) -> None:
        self.lengthscale = inputs.scale(lengthscale, "lengthscale")
        self.period = inputs.scale(period, "period")
        self.variance = inputs.scale(variance, "variance")

    @eqx.filter_jit
    def __call__(self, x: Array, z: Array) -> Array:
        return self.variance * self._profile(_angles(self, x, z))

    def _profile(self, angles: Array) -> Array:
        return jnp.exp(-2 * (jnp.sin(angles / 2) / self.lengthscale) ** 2)

    def _draw(self, key: Array, n_dims: int, count: int, sampler: Sampler) -> Any:
        _require_one_column(self, n_dims)
        # The heavy tail draws faint harmonics too, in case ℓ is trained down later.
        chances = (
            1 + (jnp.arange(_N_HARMONICS) / (1 + 1.5 / self.lengthscale)) ** 2
        ) ** -2
        expected = count * chances / chances.sum()
        # Evenly spaced draws miss a harmonic only if it is expected less than once.
        places = jnp.arange(count) + jax.random.uniform(key)
        harmonics = jnp.searchsorted(jnp.cumsum(expected)[:-1], places)
        copies = jnp.bincount(harmonics, length=_N_HARMONICS)
        importance = count / (copies * jnp.minimum(expected, 1))[harmonics]
        return None, (harmonics[None], importance)

    def _waves(self, draws: Any, anchors: Any, sampler: Sampler) -> tuple[Array, Array]:
        (harmonics,), importance = anchors
        cycle = self._profile(jnp.arange(2 * _N_HARMONICS) * jnp.pi / _N_HARMONICS)
        # The Fourier series of one cycle, in which harmonics j and −j count as one.
        series = jnp.fft.rfft(cycle).real[harmonics] / _N_HARMONICS
        series = jnp.where(harmonics == 0, series / 2, series)
        series = jnp.where(series > jnp.finfo(series).eps, series, 0)
        frequencies = 2 * jnp.pi * harmonics[None] / self.period
        return frequencies, self.variance * series * importance


@final
class Cosine(AbstractKernel):
    """k(x, z) = variance · cos(2π (x − z) / period), on one column: a single wave.

    Times an :class:`~rffedu.RBF`, it is one component of a spectral mixture.

    Args:
        period: The wave's length.
        variance: k(x, x).

    >>> print(f"{rff.Cosine(period=6.0)([0.0], [1.0])[0, 0]:.1f}")
    0.5
    """

    period: Array
    variance: Array

    def __init__(self, period: Any = 1.0, *, variance: Any = 1.0) -> None:
        self.period = inputs.scale(period, "period")
        self.variance = inputs.scale(variance, "variance")

    @eqx.filter_jit
    def __call__(self, x: Array, z: Array) -> Array:
        return self.variance * jnp.cos(_angles(self, x, z))

    def _draw(self, key: Array, n_dims: int, count: int, sampler: Sampler) -> Any:
        _require_one_column(self, n_dims)
        return None, jnp.ones((1, count), int)

    def _waves(self, draws: Any, anchors: Any, sampler: Sampler) -> tuple[Array, Array]:
        return 2 * jnp.pi * anchors / self.period, self.variance[None]


def _angles(kernel: Periodic | Cosine, x: Array, z: Array) -> Float[Array, "n m"]:
    _require_one_column(kernel, x.shape[1])
    return 2 * jnp.pi * (x - z.T) / kernel.period


def _require_one_column(kernel: AbstractKernel, n_dims: int) -> None:
    if n_dims != 1:
        raise ValueError(
            f"{type(kernel).__name__} acts on one column, but x has {n_dims}. "
            "Choose one, as in kernel.on([0])."
        )
