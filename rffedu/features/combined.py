"""Two maps side by side."""

from typing import Any, Self, final

import jax
import jax.numpy as jnp
from jaxtyping import Array

from .abstract import AbstractFeatures, NoLawError, require_features


@final
class SideBySide(AbstractFeatures):
    """Φ(x) = [Φ₁(x), Φ₂(x)], as ``left + right`` gives it. Their kernels add."""

    left: Any
    right: Any
    _shifts: Any = (0.0, 0.0)  # of x, for a side that cannot be translated
    trainable = ("left", "right")

    def __check_init__(self) -> None:
        require_features(self.right, "What is added to a map")
        if self.left.n_dims != self.right.n_dims:
            raise ValueError(
                f"The maps have n_dims {self.left.n_dims} and {self.right.n_dims}. "
                "Give both all the columns, and choose some with kernel.on(columns)."
            )

    @property
    def n_dims(self) -> int:
        return self.left.n_dims

    @property
    def n_features(self) -> int:
        return self.left.n_features + self.right.n_features

    @property
    def kernel(self) -> Any:
        # Bumps are built from a kernel that they do not estimate without bias.
        if self.left.is_biased or self.right.is_biased:
            raise AttributeError("Only one of these maps estimates its kernel.")
        return self.left.kernel + self.right.kernel

    def __call__(self, x: Array) -> Array:
        return jnp.hstack([side(rows) for side, rows, _ in self._sides(x)])

    def redraw(self, *, key: Array) -> Self:
        """A side that is not random stays as it is."""
        sides, refusals = [self.left, self.right], []
        for i, side_key in enumerate(jax.random.split(key)):
            try:
                sides[i] = sides[i].redraw(key=side_key)
            except NoLawError as refusal:
                refusals.append(refusal)
        if len(refusals) == len(sides):
            raise refusals[0]
        return type(self)(sides[0], sides[1], self._shifts)

    def weighted_sum(self, x: Array, weights: Array) -> Any:
        return sum(side.weighted_sum(*own) for side, *own in self._sides(x, weights))

    def weighted_parts(self, x: Array, weights: Array) -> Array:
        return jnp.vstack(
            [s.weighted_parts(*own) for s, *own in self._sides(x, weights)]
        )

    def translated(self, weights: Array, offset: Array) -> tuple[Self, Array]:
        moved = []
        for (side, _, own), shift in zip(
            self._sides(offset[None], weights), self._shifts, strict=True
        ):
            pair = side.translated(own, offset)
            moved.append((*pair, shift) if pair else (side, own, shift + offset))
        sides, parts, shifts = zip(*moved, strict=True)
        return type(self)(sides[0], sides[1], shifts), jnp.concatenate(parts)

    def _sides(self, x: Array, weights: Any = None) -> list[tuple[Any, Array, Any]]:
        """Each side, with its inputs and its share of the weights."""
        shares = (
            [None] * 2
            if weights is None
            else jnp.split(weights, [self.left.n_features])
        )
        rows = [x - jnp.reshape(shift, (1, -1)) for shift in self._shifts]
        return list(zip((self.left, self.right), rows, shares, strict=True))

    def _hands_on(self, sizes: Any) -> list[Any]:
        return [(self.left, sizes), (self.right, sizes)]

    def __repr__(self) -> str:
        return f"{self.left!r} + {self.right!r}"
