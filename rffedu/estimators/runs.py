"""Choose how to train, by the loss on held-out rows.

No one weight decay suits every table, so short runs choose it. Longer ones follow for
as long as they help.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from . import minibatch
from .minibatch import Network
from .search import climb
from .table import Rows, shares

_DECAYS = (0.003, 0.01, 0.03, 0.1, 0.3, 0.9)
_FIRST_DECAY = 2
_SHORT_RUN = 1500
# Longer runs overfit sooner, so a weaker decay must cut the loss to this share.
_WEAKER_IF = 0.98
# Gains shrink, so a run must cut the loss to this share for a longer one to follow.
_LONGER_IF = 0.875
# Decay finds the structure, and shrinks it too. A gentle last run lets it grow back.
_POLISH_RATE, _POLISH_DECAY = 0.13, 0.1


class View(NamedTuple):
    """A linear map of the columns to train on, and the learning rate that suits it."""

    matrix: np.ndarray  # or only its diagonal
    rate: float

    def of(self, x: np.ndarray) -> np.ndarray:
        return x @ self.matrix if self.matrix.ndim == 2 else x * self.matrix

    def on_columns(self, frequencies: np.ndarray) -> np.ndarray:
        """Ω for the columns themselves, given a row for each frequency in this view."""
        return self._replace(matrix=self.matrix.T).of(frequencies).T

    def rows(self, rows: Rows) -> Rows:
        parts = self.of(rows.x), rows.y, shares(rows.w)
        return Rows(*(part.astype(np.float32) for part in parts))


class Run(NamedTuple):
    loss: float
    network: Network
    view: int
    decay: int


class Runs:
    """Runs of training from one start. Views and decays go by their index."""

    def __init__(
        self,
        start: Network,
        views: list[View],
        training: Rows,
        held_out: Rows,
        seed: int,
        tick: Callable[[int], object],
    ) -> None:
        self.start, self.views, self.seed, self.tick = start, views, seed, tick
        self.training = [view.rows(training) for view in views]
        self.held_out = [view.rows(held_out) for view in views]

    def best(self, lengths: list[int]) -> Run:
        @functools.cache
        def run(view: int, decay: int, steps: int = lengths[0]) -> Run:
            return self._train(Run(np.inf, self.start, view, decay), steps)

        def best_decay(view: int, start: int) -> int:
            def score(decay: int) -> float:
                return -run(view, decay).loss * _WEAKER_IF**decay

            return climb(score, start, range(len(_DECAYS)))

        decay = best_decay(0, _FIRST_DECAY)
        # Where the first view shows nothing, the strongest decay wins by default.
        others = [run(i, min(decay, _FIRST_DECAY)) for i in range(1, len(self.views))]
        *_, view, decay = min([run(0, decay), *others], key=_loss)
        decay = best_decay(view, decay)
        best = run(view, decay)
        for steps in lengths[1:]:
            longer = run(view, decay, steps)
            if longer.loss > best.loss and steps == lengths[1]:
                decay = min(decay + 1, len(_DECAYS) - 1)
                longer = run(view, decay, steps)
            is_still_falling = longer.loss < _LONGER_IF * best.loss
            best = min(best, longer, key=_loss)
            if not is_still_falling:
                break
        return best

    def polished(self, run: Run, steps: int, rows: Rows | None = None) -> Run:
        """Continue a run gently, on the training rows or on others."""
        seen = None if rows is None else self.views[run.view].rows(rows)
        return self._train(run, steps, seen, _POLISH_RATE, _POLISH_DECAY)

    def frequencies(self, run: Run) -> np.ndarray:
        """Ω for the standardized columns."""
        return self.views[run.view].on_columns(run.network.frequencies.astype(float))

    def _train(
        self,
        run: Run,
        steps: int,
        rows: Rows | None = None,
        rate_factor: float = 1,
        decay_factor: float = 1,
    ) -> Run:
        end = minibatch.train(
            run.network,
            rows or self.training[run.view],
            rate=rate_factor * self.views[run.view].rate,
            decay=decay_factor * _DECAYS[run.decay],
            steps=steps,
            seed=self.seed,
            tick=self.tick,
        )
        loss = float(minibatch.mean_loss(end, self.held_out[run.view]))
        end = Network(*map(np.asarray, end))
        return run._replace(loss=np.inf if math.isnan(loss) else loss, network=end)


def _loss(run: Run) -> float:
    return run.loss


def run_lengths(n_rows: int, steps: int | None) -> list[int]:
    """Each is three times the last. The default allows ten passes of a large table."""
    if steps is None:
        passes = 10 * n_rows / minibatch.BATCH_ROWS
        steps = _SHORT_RUN * (3 if n_rows < 4000 else 9 if passes < 13_500 else 27)
    count = max(0, int(math.log(steps / _SHORT_RUN + 1e-9, 3)))
    return [steps // 3**power for power in range(count, -1, -1)]
