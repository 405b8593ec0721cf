"""Fit the flavor that was asked for, or the one that predicts held-out rows better."""

import functools

import numpy as np

from .candidate import Candidate, Settings, gain_and_error
from .fixed import first_stage, fit_tuned
from .learned import fit_frequencies, held_out_count
from .table import Rows

_FREQUENCIES = {"auto": 2048, "fixed": 2048, "learned": 256, "ensemble": 512}
_LEAST_ROWS_TO_LEARN = 500
_LEAST_FREQUENCIES_TO_SKIP = 1024
# Four times the frequencies seldom make up for this ratio of squared errors.
_HOPELESS = 1.5


def best_fit(rows: Rows, settings: Settings) -> Candidate:
    """An ensemble gets the fixed fit that its members are to be drawn around."""
    start, n_rows = first_stage(rows, settings), len(rows.x)
    count = settings.n_frequencies or _FREQUENCIES[settings.flavor]
    if settings.flavor == "learned":
        return fit_frequencies(rows, settings, fit_tuned(rows, settings, start, count))
    is_a_choice = settings.flavor == "auto" and settings.lengthscale is None
    has_enough_rows = n_rows >= max(_LEAST_ROWS_TO_LEARN, rows.x.shape[1])
    if not (is_a_choice and has_enough_rows) or start.sample is None:
        return fit_tuned(rows, settings, start, count)

    n_held_out = held_out_count(n_rows)

    @functools.cache
    def fixed(count: int) -> Candidate:
        return fit_tuned(rows, settings, start, count, n_held_out)

    def losses(count: int) -> np.ndarray:
        return fixed(count).left_out.first(n_held_out).losses

    # The full fixed fit is the dearest stage, so smaller ones say if it has a chance.
    pilot = count // 4 if n_rows > count >= _LEAST_FREQUENCIES_TO_SKIP else count
    learned = fit_frequencies(rows, settings, fixed(pilot))
    loss, target = losses(pilot).sum(), learned.left_out.losses.sum()
    if pilot < count and loss > target:
        if loss > _HOPELESS * target:
            return learned
        # Suppose that two more doublings would each gain as much as the last did.
        if loss * (loss / losses(pilot // 2).sum()) ** 2 > target:
            return learned
    gain, error = gain_and_error(losses(count), learned.left_out.losses)
    # The best of several runs flatters itself, most of all on a few rows.
    return learned if gain > min(2, 500 / n_held_out) * error else fixed(count)
