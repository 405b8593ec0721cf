"""The two Gaussian factors of a variational posterior, and their terms in the ELBO."""

from collections.abc import Callable
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax.flatten_util import ravel_pytree
from jax.scipy.stats import norm
from jaxtyping import Array, Float

from .._checks import sizes
from .._numerics.linalg import cholesky, log_determinant, matmul, solve
from ..features.abstract import AbstractFeatures
from .scales import trainable_arrays


class MapPosterior(NamedTuple):
    """q(Ω): an independent Gaussian for each trainable number."""

    means: AbstractFeatures
    stds: AbstractFeatures

    def at(self, normals: Float[Array, " p"]) -> AbstractFeatures:
        """The draw of the map that these standard normal numbers stand for."""
        means, rebuild = flatten(self.means)
        return rebuild(means + flatten(self.stds)[0] * normals)

    def kl(self, normals: Float[Array, " p"]) -> Float[Array, ""]:
        """KL(q ‖ N(0, I)), plus this draw's log ratio of N(0, I) to the true prior."""
        means, stds = flatten(self.means)[0], flatten(self.stds)[0]
        from_normal = (means**2 + stds**2 - 1) / 2 - jnp.log(
            jnp.where(stds > 0, stds, 1)
        )
        terms = (stds > 0) * (from_normal + norm.logpdf(means + stds * normals))
        return jnp.sum(terms, dtype=float) - self.at(normals).log_prior()


def flatten(features: AbstractFeatures) -> tuple[Float[Array, " p"], Callable]:
    """The map's trainable numbers, and the function that gives the map with others."""
    numbers, unflatten = ravel_pytree(trainable_arrays(features))
    return numbers, lambda others: eqx.combine(unflatten(others), features)


def has_prior(features: AbstractFeatures) -> Array:
    """Whether the map's prior pulls on each trainable number."""
    numbers, rebuild = flatten(features)
    # Off the starting point, which may be the prior's mode.
    return jax.grad(lambda at: 1.0 * rebuild(at).log_prior())(numbers + 0.01) != 0


class HeadPosterior(NamedTuple):
    """q(β): a Gaussian per target column, with one covariance. The prior is N(0, I)."""

    mean: Float[Array, "f k"]
    covariance: Float[Array, "f f"]
    log_det: Float[Array, ""]

    def kl(self) -> Float[Array, ""]:
        n_features, n_targets = self.mean.shape
        shape_term = jnp.trace(self.covariance) - n_features - self.log_det
        return (jnp.sum(self.mean**2) + n_targets * shape_term) / 2

    def expected_log_likelihood(
        self, features: AbstractFeatures, x: Array, y: Float[Array, "n k"], ridge: Array
    ) -> Float[Array, ""]:
        """E log p(y | Φ, β) over β, for one map."""
        phi = features(x)
        misfit = jnp.sum((y - matmul(phi, self.mean)) ** 2)
        spread = y.shape[1] * jnp.sum(matmul(phi, self.covariance) * phi)
        return -((misfit + spread) / ridge + y.size * jnp.log(2 * jnp.pi * ridge)) / 2


def best_head(
    q: MapPosterior,
    x: Array,
    y: Float[Array, "n k"],
    ridge: Array,
    normals: Float[Array, "draws p"],
) -> HeadPosterior:
    """The ridge posterior, with ΦᵀΦ and Φᵀy averaged over draws of the map."""

    def add(totals: tuple[Array, Array], row: Array) -> tuple[Any, None]:
        phi = q.at(row)(x)
        return (totals[0] + matmul(phi.T, phi), totals[1] + matmul(phi.T, y)), None

    width = q.means.n_features
    sizes.require_room((width, width), "β's covariance", "Use fewer features")
    zeros = jnp.zeros((width, width), x.dtype), jnp.zeros((width, y.shape[1]), x.dtype)
    gram, moment = jax.lax.scan(add, zeros, normals)[0]
    factor = cholesky(gram / len(normals), ridge)
    return HeadPosterior(
        mean=solve(factor, moment / len(normals)),
        covariance=ridge * solve(factor, jnp.eye(width, dtype=x.dtype)),
        log_det=width * jnp.log(ridge) - log_determinant(factor),
    )
