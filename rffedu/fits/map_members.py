"""Ensemble members that climb the log posterior from a draw of the prior."""

from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array

from .._checks import sizes
from .._numerics.descent import (
    Schedule,
    Step,
    checked_schedule,
    descend,
    require_stable,
)
from .._numerics.progress import progress_bar
from . import training
from .model import Problem, center
from .scales import Parameters, parameterize

_ADAM = optax.adam(0.005)


def train_members(
    problem: Problem, keys: Array, steps: Any, optimizer: Any, progress: bool
) -> Any:
    """The stacked maps, weights and intercepts of one member per key."""
    # No final solve rescues these members, so the targets must be within reach.
    problem = training.within_reach(problem, learns_ridge=False)
    steps = 4000 if steps is None else steps
    with progress_bar(progress, "step") as tick:
        schedule = checked_schedule(steps, optimizer, _ADAM, tick)
        shape = (len(keys), max(len(problem.x) * problem.features.n_features, steps))
        sizes.require_room(shape, "The members' features", "Use fewer members or rows")
        *members, losses = _train(problem, keys, schedule)
        return require_stable(members, losses, lambda first: first + 99 * abs(first))


@eqx.filter_jit
def _train(problem: Problem, keys: Array, schedule: Schedule) -> Any:
    features, x, y, ridge, fit_intercept = problem
    residual, mean = center(y, fit_intercept)
    b_unit = training.prior_std(features, x)
    centered, centered_x, origin = training.centered(features, x)

    def member(key: Array) -> Any:
        feature_key, prior_key, _ = jax.random.split(key, 3)
        zeros, map_at = parameterize(
            centered.redraw(key=feature_key), x, training.SHAPE_SCALES
        )
        zeros = training.with_zero_head(zeros, features.n_features, y, fit_intercept)
        normals = optax.tree.random_like(prior_key, zeros._replace(arrays=None))

        def minus_log_posterior(parameters: Parameters, step: Step) -> Array:
            phi, b = map_at(parameters), b_unit * training.offset_of(parameters)
            errors = phi.weighted_sum(centered_x, parameters.head) + b[None] - residual
            standard_normal = jax.tree.leaves(parameters._replace(arrays=None))
            penalty = sum(jnp.sum(leaf**2) for leaf in standard_normal)
            return (
                (jnp.sum(errors**2) / ridge + penalty) / 2 - phi.log_prior()
            ) / y.size

        start = normals._replace(arrays=zeros.arrays)
        end, losses, _ = descend(minus_log_posterior, start, schedule)
        b = mean + b_unit * training.offset_of(end)
        return *training.translated(map_at(end), origin, end.head), b, losses

    return eqx.filter_vmap(member)(keys)
