"""Sources of frequencies other than a kernel: a given list, or the data's spectrum."""

from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
import scipy
from jaxtyping import Array

from .._checks import inputs
from .._module import Module
from .._numerics.chunks import SUM_ROWS, chunk_count
from .abstract import NoLawError

_STEPS_PER_CYCLE = 4


class GivenSpectrum(Module):
    """Stands in for the kernel when the user chose the frequencies. It has no prior."""

    lengthscale: Array
    variance: Array
    weights: Array | None = None

    @property
    def terms(self) -> tuple[Self]:
        return (self,)

    def _draw(self, key: Array, n_dims: int, count: int, sampler: Any) -> Any:
        raise NoLawError(
            "Given frequencies have no law to be redrawn from. Build the features "
            "from a kernel or with FourierFeatures.from_periodogram."
        )

    def _waves(self, draws: Array, anchors: None, sampler: Any) -> tuple[Array, Array]:
        shares = jnp.ones(1) if self.weights is None else self.weights * draws.shape[1]
        return draws / jnp.reshape(self.lengthscale, (-1, 1)), self.variance * shares

    def _log_prior(self, draws: Array, anchors: None, sampler: Any) -> float:
        return 0.0


class Periodogram(GivenSpectrum):
    """A law proportional to the Lomb–Scargle periodogram of a series.

    The lengthscale is half the series' span. `power[i]` belongs to the frequency that
    completes (i + 1) / 4 cycles over the span. The density is flat within each step, so
    it exerts no pull in training.
    """

    power: Any = None

    @classmethod
    def of(cls, x: Any, y: Any, variance: Any) -> Self:
        times, values = inputs.table(x, "x", n_dims=1), inputs.table(y, "y")
        inputs.training_data(times, values)
        inputs.require_concrete("The periodogram", times, values)
        times = times[:, 0] - times.mean()
        if np.ptp(times) == 0 or not np.ptp(values, axis=0).any():
            raise ValueError(
                "x or y is constant, so there is no spectrum to estimate. "
                "Build the features from a kernel."
            )
        # The grid ends at the Nyquist frequency of the average spacing.
        n_steps = _STEPS_PER_CYCLE * (len(np.unique(times)) - 1) // 2
        grid = 2 * np.pi / np.ptp(times) * np.arange(1, n_steps + 1) / _STEPS_PER_CYCLE
        blocks = np.array_split(grid, chunk_count(n_steps, len(times), SUM_ROWS))
        power = np.zeros(n_steps)
        for column in (values - values.mean(axis=0)).T:
            power += np.hstack(
                [scipy.signal.lombscargle(times, column, part) for part in blocks]
            )
        return cls(
            inputs.scale(np.ptp(times) / 2, "x's span"),
            inputs.scale(variance, "variance"),
            power=inputs.to_jax(power / power.sum(), "y"),
        )

    def _draw(self, key: Array, n_dims: int, count: int, sampler: Any) -> Any:
        step_key, jitter_key = jax.random.split(key)
        steps = jax.random.choice(step_key, len(self.power), (1, count), p=self.power)
        jitter = jax.random.uniform(jitter_key, (1, count), minval=-0.5, maxval=0.5)
        return (steps + 1 + jitter) * jnp.pi / _STEPS_PER_CYCLE, None
