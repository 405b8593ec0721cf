"""Polynomial features: the exact lift of the polynomial kernel."""

import itertools
import math
from collections import Counter
from typing import final

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int

from .._checks import inputs, sizes
from ..kernels.dot_product import Polynomial, augment
from .abstract import AbstractKernelFeatures


@final
class PolynomialFeatures(AbstractKernelFeatures):
    """All C(d + p, p) monomials up to degree p, scaled so that Φ(x)·Φ(z) = k(x, z).

    The columns run from the constant to degree p, in scikit-learn's order. Each is a
    monomial in x/ℓ, times a power of the bias and the root of a multinomial
    coefficient. Nothing is random, so there is no ensemble of these, and
    :func:`~rffedu.fit_learned` trains only ℓ.

    Args:
        kernel: The :class:`~rffedu.Polynomial` that supplies p, ℓ, variance and bias.
        n_dims: d, the number of columns of x.

    >>> features = rff.PolynomialFeatures(rff.Polynomial(degree=2), n_dims=1)
    >>> print(*(f"{value:.3f}" for value in features([3.0])[0]))  # 1, √2·x, x²
    1.000 4.243 9.000
    """

    kernel: Polynomial
    n_dims: int = eqx.field(static=True)
    trainable = ()

    def __init__(self, kernel: Polynomial, *, n_dims: int) -> None:
        inputs.instance(kernel, "kernel", Polynomial, "a Polynomial kernel")
        self.kernel = kernel
        self.n_dims = inputs.count(n_dims, "n_dims")
        inputs.require_one_per_column(kernel.lengthscale, self.n_dims)
        remedy = "Lower the degree, or use the kernel with fit_exact"
        sizes.require_room(
            (self.n_features, kernel.degree), "The list of monomials", remedy
        )

    @property
    def n_features(self) -> int:
        return math.comb(self.n_dims + self.kernel.degree, self.n_dims)

    def _factors(self) -> Int[np.ndarray, "f p"]:
        """The columns of u that each monomial multiplies. The last one is the bias."""
        columns, degree = range(-1, self.n_dims), self.kernel.degree
        return np.array([*itertools.combinations_with_replacement(columns, degree)])

    @eqx.filter_jit
    def __call__(self, x: Array) -> Array:
        factors, u = self._factors(), augment(x, self.kernel)
        orderings = [
            math.factorial(len(row))
            / math.prod(map(math.factorial, Counter(row).values()))
            for row in factors.tolist()
        ]
        weights = jnp.sqrt(self.variance * jnp.array([orderings], x.dtype))
        return math.prod((u[:, column] for column in factors.T), start=weights)
