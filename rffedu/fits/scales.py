"""Find what can be trained in a tree of kernels and maps, at any depth."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from .._module import Module
from ..features.abstract import AbstractFeatures, trainable_fields
from ..kernels.combined import OnColumns

SCALES = ("lengthscale", "variance", "period")


class Leaf(NamedTuple):
    value: Any
    role: str  # one of SCALES, "array" if it is trained as it is, or else "held"
    owner: Any
    columns: np.ndarray


class Parameters(NamedTuple):
    """What an optimizer moves. A part that is held fixed is None."""

    arrays: Any
    log_scales: list[Array]  # each less its starting value
    head: Any = None
    offset: Any = None
    log_noise: Any = None


def survey(
    node: Any, columns: Any, role: str = "array", owner: Any = None
) -> list[Leaf]:
    """The leaves in JAX's order, each with its role and the columns that it sees."""
    if jax.tree_util.all_leaves([node]):
        return [
            Leaf(node, role if eqx.is_inexact_array(node) else "held", owner, columns)
        ]
    if isinstance(node, OnColumns):
        columns = columns.take(node.columns, mode="wrap")
    found = []
    for (key,), child in jax.tree.leaves_with_path(node, lambda part: part is not node):
        own = _role(node, key.name, child, role) if isinstance(node, Module) else role
        found += survey(child, columns, own, node)
    return found


def _role(node: Module, name: str, child: Any, inherited: str) -> str:
    if isinstance(node, AbstractFeatures) and name not in trainable_fields(node):
        inherited = "held"
        if name == "period":
            return inherited
    # A property may give a field of another name as a scale.
    known_as = [
        s for s in SCALES if s not in vars(node) and getattr(node, s, ...) is child
    ]
    return name if name in SCALES else next(iter(known_as), inherited)


def trainable_arrays(tree: Any) -> Any:
    """The tree, with None for all but the arrays that are trained as they are."""
    leaves = survey(tree, np.zeros(1, int))
    kept = [leaf.value if leaf.role == "array" else None for leaf in leaves]
    return jax.tree.unflatten(jax.tree.structure(tree), kept)


def parameterize(
    tree: Any, x: Array, roles: Collection[str]
) -> tuple[Parameters, Callable[[Parameters], Any]]:
    """The parameters of the tree as it is, and the tree as a function of them."""
    leaves = survey(tree, np.arange(x.shape[1]))
    rates = {i: _rate(leaf, x) for i, leaf in enumerate(leaves) if leaf.role in roles}

    def tree_at(parameters: Parameters) -> Any:
        values = [leaf.value for leaf in leaves]
        for (i, rate), log in zip(rates.items(), parameters.log_scales, strict=True):
            values[i] = values[i] * jnp.exp(rate * log)
        scaled = jax.tree.unflatten(jax.tree.structure(tree), values)
        return eqx.combine(parameters.arrays, scaled)

    zeros = [jnp.zeros(leaves[i].value.shape, x.dtype) for i in rates]
    return Parameters(trainable_arrays(tree), zeros), tree_at


def _rate(leaf: Leaf, x: Array) -> Any:
    """Over many cycles, a period is as sensitive as a phase. So step it in radians."""
    if leaf.role != "period":
        return 1
    return leaf.value / (leaf.value + 2 * jnp.pi * jnp.ptp(x[:, leaf.columns], 0).max())
