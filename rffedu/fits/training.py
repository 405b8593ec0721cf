"""What the fits that take gradient steps share."""

import functools
import math
from typing import Any

import equinox as eqx
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float

from .._checks import inputs, results
from .._numerics.descent import checked_schedule, require_stable
from .._numerics.progress import progress_bar
from ..features.abstract import AbstractFeatures
from .model import Problem, center
from .posterior import prior_variance
from .scales import SCALES, Parameters, parameterize

SHAPE_SCALES = ("lengthscale", "period")
"""What a fit with a free β trains. A variance would only undo the ridge."""

_FARTHEST_TARGETS = 20
_LARGEST_RIDGE = 1000


def centered(features: AbstractFeatures, x: Array) -> tuple[Any, Array, Array]:
    """The map and inputs, moved together so that `origin` is at zero, and that origin.

    Far from zero, the smallest step in a frequency would scramble its phase.
    """
    can_move = features.translated(jnp.zeros(features.n_features), x[0]) is not None
    origin = x.mean(axis=0) * can_move
    return translated(features, -origin)[0], x - origin[None], origin


def translated(features: AbstractFeatures, offset: Array, weights: Any = None) -> Any:
    """The map and weights whose function is this one's, moved by `offset`."""
    weights = jnp.zeros(features.n_features) if weights is None else weights
    return features.translated(weights, offset) or (features, weights)


def prior_std(features: AbstractFeatures, x: Array) -> Float[Array, ""]:
    """The root mean square of Φ(x)·β over the rows of x, for β ~ N(0, I)."""
    return jnp.sqrt(prior_variance(features, x).mean())


def with_zero_head(
    start: Parameters, width: int, y: Array, fit_intercept: bool
) -> Parameters:
    head = jnp.zeros((width, *y.shape[1:]), y.dtype)
    return start._replace(head=head, offset=head[0] if fit_intercept else None)


def offset_of(parameters: Parameters) -> Array:
    held = jnp.zeros_like(parameters.head[0])
    return held if parameters.offset is None else parameters.offset


def with_noise(features: AbstractFeatures, x: Array, ridge: Array) -> Any:
    """Like `parameterize`, for every scale of a map together with the ridge."""
    start, features_at = parameterize(features, x, SCALES)
    size = prior_variance(features, x).mean()

    def at(parameters: Parameters) -> tuple[AbstractFeatures, Array]:
        moved = features_at(parameters)
        # Noiseless targets would drive the ridge down until the solve failed.
        floor = 10 * jnp.finfo(ridge).eps * len(x) * getattr(moved, "variance", size)
        return moved, ridge * jnp.exp(parameters.log_noise) + floor

    return start._replace(log_noise=jnp.zeros_like(ridge)), at


def within_reach(problem: Problem, learns_ridge: bool) -> Problem:
    """The problem, unless its answer is too far away for gradient steps to reach."""
    inputs.scale(problem.ridge, "ridge")
    is_near_prior, is_near_ridge = _is_near(problem)
    y = results.require(
        problem.y,
        is_near_prior,
        f"y is over {_FARTHEST_TARGETS} times the size that the prior expects, too far "
        "for this fit to train to. Standardize y, or raise the kernel's variance.",
    )
    y = results.require(
        y,
        not learns_ridge or is_near_ridge,
        f"ridge is over {_LARGEST_RIDGE:,} times the variance of y, too far for this "
        "fit to train it down. Standardize y, or start from tune's ridge.",
    )
    return problem._replace(y=y)


@eqx.filter_jit
def _is_near(problem: Problem) -> tuple[Array, Array]:
    features, x, y, ridge, fit_intercept = problem
    size = jnp.mean(center(y, fit_intercept)[0] ** 2)
    # Constant targets leave only rounding error, and any ridge fits them.
    is_constant = size <= (100 * jnp.finfo(y).eps) ** 2 * jnp.mean(y**2)
    is_near_prior = jnp.sqrt(size) <= _FARTHEST_TARGETS * prior_std(features, x)
    return is_near_prior, is_constant | (ridge <= _LARGEST_RIDGE * size)


def climb(
    fit: Any, problem: Problem, steps: Any, optimizer: Any, progress: bool
) -> Any:
    """Run a fit whose losses are logarithms of the evidence, or of a bound on it."""
    problem = within_reach(problem, learns_ridge=True)
    default = _annealed_adam(inputs.count(steps, "steps"))
    with progress_bar(progress, "step") as tick:
        model = fit(problem, checked_schedule(steps, optimizer, default, tick))
        return require_stable(model, model.losses, lambda first: first + math.log(100))


# Cached, since each new optimizer object compiles the loop again.
@functools.cache
def _annealed_adam(steps: int) -> optax.GradientTransformation:
    return optax.adam(optax.cosine_decay_schedule(0.03, steps), eps_root=1e-30)
