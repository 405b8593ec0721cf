"""Choose the kernel, the overall lengthscale and the ridge for an actual draw.

A finite map is not its kernel: it often does best at a shorter lengthscale, and what it
cannot fit counts as noise. So these are chosen by the map's own evidence.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import equinox as eqx
import numpy as np
from jaxtyping import Array
from scipy.linalg import cholesky, solve_triangular

from ..features.fourier import FourierFeatures
from ..fits.evidence import is_cheaper_by_rows, log_normal
from ..fits.fixed import normal_equations
from ..fits.posterior import prior_covariance

_STRETCH_STEP = 1.5
_MOST_STRETCH_STEPS = 12
_RIDGE_STEP = 2.0
_LARGEST_RIDGE = 1e6


class Choice(NamedTuple):
    score: float
    kernel: str
    stretch: float
    ridge: float


def best_choice(
    frequencies: dict[str, np.ndarray],
    x: np.ndarray,
    y: np.ndarray,
    *,
    ridge: float,
    least_ridge: float,
    tune_stretch: bool,
    tune_ridge: bool,
    tick: Callable[[], object] = lambda: None,
) -> Choice:
    """Climb the evidence over each kernel's frequencies, their stretch and the ridge.

    The kernels must be in order of smoothness. The climb starts from the middle one.
    """
    kernels = list(frequencies)
    ridge_steps = range(1)
    if tune_ridge:
        limits = np.log([least_ridge / ridge, _LARGEST_RIDGE / ridge])
        ridge_steps = range(*np.ceil(limits / np.log(_RIDGE_STEP)).astype(int))
    last_ridge_step = max(0, ridge_steps[0])

    @functools.cache
    def choice(kernel: int, step: int) -> Choice:
        nonlocal last_ridge_step
        tick()
        stretch = _STRETCH_STEP**step
        score = evidence_by_ridge(frequencies[kernels[kernel]] / stretch, x, y)
        best = last_ridge_step = climb(
            lambda i: score(ridge * _RIDGE_STEP**i), last_ridge_step, ridge_steps
        )
        best_ridge = float(ridge * _RIDGE_STEP**best)
        return Choice(score(best_ridge), kernels[kernel], stretch, best_ridge)

    reach = _MOST_STRETCH_STEPS * tune_stretch
    steps, indices = range(-reach, reach + 1), range(len(kernels))

    def improved(kernel: int, step: int) -> tuple[int, int]:
        step = climb(lambda i: choice(kernel, i).score, step, steps)
        return climb(lambda i: choice(i, step).score, kernel, indices), step

    place = (len(kernels) // 2, 0)
    if choice(*place).ridge > 1 or not tune_ridge:
        # Too few frequencies see only noise at a short ℓ, and give no slope to climb.
        leaps = [(place[0], step) for step in range(0, reach + 1, 4)]
        place = max(leaps, key=lambda leap: choice(*leap).score)
    while (better := improved(*place)) != place:
        place = better
    return choice(*place)


def climb(score: Callable[[int], float], place: int, allowed: range) -> int:
    """Step down or up while the score rises."""
    for direction in (-1, 1):
        while place + direction in allowed and score(place + direction) > score(place):
            place += direction
    return place


def evidence_by_ridge(
    frequencies: np.ndarray, x: np.ndarray, y: np.ndarray
) -> Callable[[float], float]:
    """The log evidence at the best variance, as a function of ridge / variance.

    The rows are visited once. Each ridge then costs one Cholesky factorization.
    """
    features = FourierFeatures.from_frequencies(frequencies)
    gram, target = map(np.asarray, _gram_and_target(features, x, y))

    @functools.cache
    def score(ridge: float) -> float:
        shifted = gram.copy()
        shifted.flat[:: len(gram) + 1] += ridge
        try:
            factor = cholesky(shifted.T, True, overwrite_a=True, check_finite=False)
        except np.linalg.LinAlgError:
            return -np.inf
        whitened = solve_triangular(factor, target, lower=True, check_finite=False)
        misfit = np.sum(whitened**2)
        if features.n_features <= len(x):
            misfit = max(np.sum(y**2) - misfit, 1e-14 * y.size) / ridge
        log_det = 2 * np.log(np.diag(factor)).sum()
        return log_normal(
            misfit, log_det, ridge, len(gram), y, misfit / y.size + 1e-300
        )

    return score


@eqx.filter_jit
def _gram_and_target(features: FourierFeatures, x: Any, y: Any) -> tuple[Array, Array]:
    if is_cheaper_by_rows(features, x):
        return prior_covariance(features, x, x), y
    return normal_equations(features, x, y)[:2]
