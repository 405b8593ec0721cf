"""A progress bar that compiled loops can advance."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import jax
from tqdm import tqdm

Tick = Callable[[int | None], None]


def silent(total: int | None) -> None:
    """The tick of a hidden bar. It is one function, so it recompiles nothing."""


@contextmanager
def progress_bar(show: bool, unit: str) -> Iterator[Tick]:
    """Yield a function that a loop, compiled or not, calls each turn with its total."""
    if not show:
        yield silent
        return
    with tqdm(unit=unit) as bar:

        def advance(total: int | None) -> None:
            bar.total = total
            bar.update()

        yield lambda total: jax.debug.callback(lambda: advance(total))
        jax.effects_barrier()
