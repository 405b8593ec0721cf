"""Train f(z) = Σ aₘ cos ωₘ·z + bₘ sin ωₘ·z in float32, with ωₘ = wₘ·A·diag(s).

The factors A and s add nothing to what f can be. But under weight decay, a product's
factors shrink whatever few frequencies use: s switches off columns, and A directions.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array

from .._numerics.linalg import matmul
from .._numerics.trig import cos_sin
from .table import Rows

BATCH_ROWS = 256
MOST_MIXED_COLUMNS = 512
_STEPS_AT_ONCE = 100
_MOST_GATHERED = 2**23
_WARMUP_STEPS = 100
_ADAM = optax.scale_by_adam(b2=0.99, eps=1e-12)


class Network(NamedTuple):
    draws: Any  # a row for each frequency
    mixing: Any  # A, which is one number if there are very many columns
    scales: Any
    head: Any  # a and b, with shape (2, targets, frequencies)
    offset: Any

    @property
    def frequencies(self) -> Any:
        """With a row for each."""
        mixed = self.draws.dot(self.mixing)
        return mixed * self.scales[None] / len(self.scales) ** 0.5

    def __call__(self, z: Array) -> Array:
        cos, sin = cos_sin(matmul(self.frequencies, z.T))
        a, b = self.head / len(self.draws) ** 0.5
        if len(a) == 1:
            # XLA fuses the gradient of a vector's product, and not of a matrix's.
            return (a[0] @ cos + b[0] @ sin)[:, None] + self.offset[None]
        return (a @ cos + b @ sin).T + self.offset[None]


def untrained(draws: np.ndarray, n_targets: int) -> Network:
    count, n_dims = draws.shape
    mixing = np.eye(n_dims) if n_dims <= MOST_MIXED_COLUMNS else 1
    head, offset = np.zeros((2, n_targets, count)), np.zeros(n_targets)
    parts = draws, mixing, np.ones(n_dims), head, offset
    return Network(*(np.asarray(part, np.float32) for part in parts))


def train(
    network: Network,
    rows: Rows,
    *,
    rate: float,
    decay: float,
    steps: int,
    seed: int,
    tick: Callable[[int], object] = lambda steps: None,
) -> Network:
    """AdamW, at a rate that falls to 0 along a line. The rows must be float32."""
    rng, order = np.random.default_rng([seed, 2]), np.zeros(0, int)
    fitting = 1 + _MOST_GATHERED // (BATCH_ROWS * rows.x.shape[1])
    state, count = _ADAM.init(network), min(steps, _STEPS_AT_ONCE, fitting)
    needed = count * BATCH_ROWS
    # Batches are gathered here, so that one compiled loop serves any number of rows.
    for done in range(0, steps, count):
        while len(order) < needed:
            order = np.append(order, rng.permutation(len(rows.x)))
        batches = rows.take(order[:needed].reshape(count, BATCH_ROWS))
        order, numbers = order[needed:], done + np.arange(count)
        warmup = np.minimum((numbers + 1) / min(_WARMUP_STEPS, steps / 4), 1)
        rates = rate * warmup * np.maximum(1 - numbers / steps, 0)
        network, state = _steps(
            *jax.block_until_ready((network, state)),
            batches,
            rates.astype(np.float32),
            np.float32(decay),
        )
        tick(min(count, steps - done))
    return network


@jax.jit
def mean_loss(network: Network, rows: Any) -> Array:
    return jnp.mean(rows.w[:, None] * (network(rows.x) - rows.y) ** 2)


@jax.jit
def _steps(network: Network, state: Any, batches: Rows, rates: Any, decay: Any) -> Any:
    # A row of A has many entries, which all move at once.
    paces = Network(1, len(network.scales) ** -0.5, 1, 1, 0.1)
    decays = Network(decay, decay, decay, decay, 0)

    def step(carry: Any, item: Any) -> tuple[Any, None]:
        (network, state), (batch, rate) = carry, item
        slopes, state = _ADAM.update(jax.grad(mean_loss)(network, batch), state)
        moved = [
            part - rate * (pace * slope + shrink * part)
            for part, slope, pace, shrink in zip(
                network, slopes, paces, decays, strict=True
            )
        ]
        return (Network(*moved), state), None

    return jax.lax.scan(step, (network, state), (batches, rates))[0]
