"""The one training loop."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float

from .._checks import inputs, results, sizes
from .progress import Tick

T = TypeVar("T")


class Step(NamedTuple):
    """Where training stands. The step's gradient treats all of this as constant."""

    number: Array
    parameters: Any


class Schedule(NamedTuple):
    steps: int
    optimizer: optax.GradientTransformation
    tick: Tick
    record_every: int | None = None


def checked_schedule(
    steps: Any, optimizer: Any, default: Any, tick: Tick, record_every: Any = None
) -> Schedule:
    optimizer = default if optimizer is None else optimizer
    wanted = "an Optax optimizer such as optax.adam(0.01)"
    inputs.instance(optimizer, "optimizer", optax.GradientTransformation, wanted)
    if record_every is not None:
        record_every = inputs.count(record_every, "record_every")
    return Schedule(inputs.count(steps, "steps"), optimizer, tick, record_every)


def descend(
    loss: Callable[[T, Step], Array], start: T, schedule: Schedule
) -> tuple[T, Float[Array, " steps"], T | None]:
    """Minimize `loss(parameters, step)`. Returns the end, the losses and snapshots."""
    steps, optimizer, tick, record_every = schedule
    transformation = optax.with_extra_args_support(optimizer)
    sizes.require_room((steps,), "The loss history", "Lower steps")

    def step(carry: Any, index: Array) -> tuple[Any, Array]:
        parameters, state, snapshots = carry

        def current_loss(trial: T) -> Array:
            return loss(trial, Step(index, parameters))

        value, gradient = jax.value_and_grad(current_loss)(parameters)
        # Line searches, as in L-BFGS, need the loss itself. Others ignore the extras.
        extras = {"value": value, "grad": gradient, "value_fn": current_loss}
        updates, state = transformation.update(gradient, state, parameters, **extras)
        parameters = optax.apply_updates(parameters, updates)
        if record_every is not None:
            slot = index // record_every + 1
            snapshots = jax.tree.map(
                lambda stack, leaf: stack.at[slot].set(leaf), snapshots, parameters
            )
        tick(steps)
        return (parameters, state, snapshots), value

    snapshots = None
    if record_every is not None:
        count = -(-steps // record_every) + 1
        shape = (count, sum(leaf.size for leaf in jax.tree.leaves(start)))
        sizes.require_room(shape, "The trajectory", "Raise record_every")
        snapshots = jax.tree.map(lambda leaf: jnp.repeat(leaf[None], count, 0), start)
    carry = (start, transformation.init(start), snapshots)
    (end, _, snapshots), losses = jax.lax.scan(step, carry, jnp.arange(steps))
    return end, losses, snapshots


def require_stable(result: T, losses: Any, limit: Callable[[Any], Any]) -> T:
    """Return `result`, unless a run ended at NaN or above `limit(its first loss)`."""
    losses = results.numerics(losses).asarray(losses)
    is_stable = (losses[..., -1] <= limit(losses[..., 0])) & (
        losses[..., -1] > -jnp.inf
    )
    advice = "Lower the optimizer's learning rate, or scale the data."
    stable = results.require(result, is_stable.all(), f"Training diverged. {advice}")
    return results.solution(stable)
