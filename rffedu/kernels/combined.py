"""Sums, products and restrictions of kernels, and what each does to a spectrum.

By Bochner's theorem, a sum mixes its terms' spectra, and a product adds their
frequencies. `terms` multiplies the brackets out, so that sums stand only at the top,
where FourierFeatures gives each term its share of the frequencies.
"""

from typing import Any, final

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array

from .._checks import inputs
from .._module import text
from .abstract import AbstractKernel, Sampler


class AbstractPair(AbstractKernel):
    left: AbstractKernel
    right: AbstractKernel

    def _hands_on(self, sizes: Any) -> list[Any]:
        """The parts that see x, each with its columns' sizes, to check their digits."""
        return [(self.left, sizes), (self.right, sizes)]


@final
class Sum(AbstractPair):
    def __call__(self, x: Array, z: Array) -> Array:
        return self.left(x, z) + self.right(x, z)

    @property
    def terms(self) -> tuple[AbstractKernel, ...]:
        return self.left.terms + self.right.terms

    def __repr__(self) -> str:
        return f"{self.left!r} + {self.right!r}"


@final
class Product(AbstractPair):
    def __call__(self, x: Array, z: Array) -> Array:
        return self.left(x, z) * self.right(x, z)

    @property
    def terms(self) -> tuple[AbstractKernel, ...]:
        return tuple(a * b for a in self.left.terms for b in self.right.terms)

    def __repr__(self) -> str:
        factors = [_bracketed(self.left, Sum), _bracketed(self.right, Sum)]
        return " * ".join(factors[:: -1 if isinstance(self.right, Constant) else 1])

    def _draw(self, key: Array, n_dims: int, count: int, sampler: Sampler) -> Any:
        left_key, right_key, order_key, sign_key = jax.random.split(key, 4)
        left = self.left._draw(left_key, n_dims, count, sampler)
        right = self.right._draw(right_key, n_dims, count, sampler)
        # Two evenly spread samples are independent only if they are paired at random.
        order = jax.random.permutation(order_key, count)
        # And cos(a + b) averages to cos a · cos b only if b is symmetric.
        signs = jax.random.rademacher(sign_key, (1, count))
        return (left[0], right[0]), (left[1], right[1], order, signs)

    def _waves(self, draws: Any, anchors: Any, sampler: Sampler) -> tuple[Array, Array]:
        left, left_power = self.left._waves(draws[0], anchors[0], sampler)
        right, right_power = self.right._waves(draws[1], anchors[1], sampler)
        order, signs = anchors[2:]
        right_power = jnp.broadcast_to(right_power, order.shape)
        return left + signs * right[:, order], left_power * right_power[order]

    def _log_prior(self, draws: Any, anchors: Any, sampler: Sampler) -> Any:
        left = self.left._log_prior(draws[0], anchors[0], sampler)
        return left + self.right._log_prior(draws[1], anchors[1], sampler)


@final
class OnColumns(AbstractKernel):
    kernel: AbstractKernel
    columns: tuple[int, ...] = eqx.field(static=True)

    def __call__(self, x: Array, z: Array) -> Array:
        columns = self.among(x.shape[1])
        return self.kernel(x[:, columns], z[:, columns])

    def _hands_on(self, sizes: Any) -> list[Any]:
        return [(self.kernel, sizes[self.among(len(sizes))])]

    def among(self, n_dims: int) -> list[int]:
        if not all(-n_dims <= column < n_dims for column in self.columns):
            raise ValueError(
                f"columns is {list(self.columns)}, but x has {n_dims} column(s). "
                f"Pass indices from 0 to {n_dims - 1}."
            )
        return list(self.columns)

    @property
    def terms(self) -> tuple[AbstractKernel, ...]:
        return tuple(term.on(self.columns) for term in self.kernel.terms)

    def __repr__(self) -> str:
        return f"{_bracketed(self.kernel, Sum | Product)}.on({list(self.columns)})"

    def _draw(self, key: Array, n_dims: int, count: int, sampler: Sampler) -> Any:
        draws, anchors = self.kernel._draw(key, len(self.columns), count, sampler)
        return draws, (anchors, jnp.eye(n_dims, dtype=bool)[:, self.among(n_dims)])

    def _waves(self, draws: Any, anchors: Any, sampler: Sampler) -> tuple[Array, Array]:
        frequencies, power = self.kernel._waves(draws, anchors[0], sampler)
        # The waves do not vary along the other columns.
        return jnp.sum(anchors[1][:, :, None] * frequencies[None], axis=1), power

    def _log_prior(self, draws: Any, anchors: Any, sampler: Sampler) -> Any:
        return self.kernel._log_prior(draws, anchors[0], sampler)


@final
class Constant(AbstractKernel):
    value: Array

    @property
    def variance(self) -> Array:
        return self.value

    def __call__(self, x: Array, z: Array) -> Array:
        return jnp.full((len(x), len(z)), self.value)

    def __repr__(self) -> str:
        return text(self.value)

    def _draw(self, key: Array, n_dims: int, count: int, sampler: Sampler) -> Any:
        return None, jnp.zeros((n_dims, count), bool)

    def _waves(self, draws: Any, anchors: Any, sampler: Sampler) -> tuple[Array, Array]:
        return jnp.zeros(anchors.shape), self.value[None]


def as_kernel(value: Any) -> AbstractKernel:
    if isinstance(value, AbstractKernel):
        return value
    name = "A number combined with a kernel"
    return Constant(inputs.scale(value, name, allow_zero=True))


def _bracketed(kernel: AbstractKernel, loose: Any) -> str:
    return f"({kernel!r})" if isinstance(kernel, loose) else repr(kernel)
