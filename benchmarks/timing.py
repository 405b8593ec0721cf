"""Time a piece of work in a fresh process, so that its first call is really cold."""

import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import jax

Work = Callable[[], Any]


class Timing(NamedTuple):
    cold: float
    warm: float
    peak_gigabytes: float
    result: Any

    def __str__(self) -> str:
        return f"{self.cold:.2f} / {self.warm:.2f}"


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(prepare: Callable[..., Work], *arguments: Any, repeats: int = 5) -> Timing:
    """The seconds of the first call of what `prepare` returns, and the median after."""
    return in_fresh_process(_measure, prepare, arguments, repeats)


def _measure(prepare: Callable[..., Work], arguments: Any, repeats: int) -> Timing:
    jax.config.update("jax_enable_x64", True)
    work, seconds = prepare(*arguments), []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        result = jax.block_until_ready(work())
        seconds.append(time.perf_counter() - start)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    kept = result if isinstance(result, float) else None
    return Timing(seconds[0], statistics.median(seconds[1:] or seconds), peak, kept)
