"""What the default regressor costs: on many rows, and in one step of training."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from rffedu.estimators import RFFRegressor, minibatch
from rffedu.estimators.table import Rows

from .tables import header, row
from .timing import Work, measure

N_FREQUENCIES, STEPS, SQUARE_SIDE = 512, 1000, 2048


def regressor(n_rows: int) -> Work:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n_rows + 10_000, 20))
    f = np.sin(2 * x[:, 0] * x[:, 1]) + np.cos(x[:, 2:].sum(axis=1) / 3)
    y = f + 0.1 * rng.normal(size=len(x))

    def work() -> float:
        model = RFFRegressor(random_state=0).fit(x[:n_rows], y[:n_rows])
        return float(np.std(model.predict(x[n_rows:]) - y[n_rows:]))

    return work


def steps(n_dims: int) -> Work:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(30_000, n_dims)).astype(np.float32)
    rows = Rows(x, np.sin(x[:, :1]), np.ones_like(x[:, 0]))
    network = minibatch.untrained(rng.normal(size=(N_FREQUENCIES, n_dims)), 1)
    options: dict[str, Any] = {"rate": 0.1, "decay": 0.01, "steps": STEPS, "seed": 0}
    return lambda: minibatch.train(network, rows, **options)


def products(n_dims: int) -> Work:
    """A step's two large products, for the phases and for the gradient, alone."""
    x = jnp.full((minibatch.BATCH_ROWS, n_dims), 1e-3, jnp.float32)
    start = jnp.ones((N_FREQUENCIES, n_dims), jnp.float32)

    @jax.jit
    def loop(start: jax.Array, x: jax.Array) -> jax.Array:
        return jax.lax.fori_loop(0, STEPS, lambda _, w: w + (w @ x.T) @ x, start)

    return lambda: loop(start, x * 1e-3)


def square_product() -> Work:
    square = jnp.ones((SQUARE_SIDE, SQUARE_SIDE), jnp.float32)
    return lambda: square @ square


def report() -> None:
    header("Rows of 20 columns", "Seconds", "Peak GB", "RMSE, with noise of 0.1")
    for n_rows in (10**5, 10**6):
        fit = measure(regressor, n_rows, repeats=0)
        cells = f"{fit.cold:.0f}", f"{fit.peak_gigabytes:.2f}", f"{fit.result:.3f}"
        row(f"{n_rows:,}", *cells)

    peak = 2 * SQUARE_SIDE**3 / measure(square_product).warm
    header("Columns", "µs a step", "Its products alone", "Share", "Of a square product")
    for n_dims in (8, 32, 128):
        step, bare = (measure(work, n_dims).warm / STEPS for work in (steps, products))
        rate = 4 * minibatch.BATCH_ROWS * N_FREQUENCIES * n_dims / step
        times = f"{1e6 * step:.0f}", f"{1e6 * bare:.0f}"
        row(str(n_dims), *times, f"{bare / step:.0%}", f"{rate / peak:.0%}")
