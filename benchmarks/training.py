"""Gradient training, beside the loop that one would write first.

Each piece of work with a peer returns its test error, to show that both do one job.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array

import rffedu as rff
from rffedu import datasets

from .timing import Work

STEPS, RIDGE, N_MEMBERS = 4000, 1e-3, 16
SINE_FREQUENCIES, SINE_LENGTHSCALE = 32, 0.5882
GAP_FREQUENCIES, GAP_LENGTHSCALE = 64, 0.3

Parameters = dict[str, Array]


def _features(lengthscale: float, count: int) -> rff.FourierFeatures:
    kernel, key = rff.RBF(lengthscale), jax.random.key(1)
    return rff.FourierFeatures(kernel, n_dims=1, n_frequencies=count, key=key)


def _error(prediction: Array, truth: Array) -> float:
    return float(np.mean((np.asarray(prediction) - np.asarray(truth)) ** 2))


def learned() -> Work:
    x, y, x_test, f_test = datasets.sine(2 * jnp.pi, key=jax.random.key(0))
    features = _features(SINE_LENGTHSCALE, SINE_FREQUENCIES)

    def work() -> float:
        model = rff.fit_learned(features, x, y, ridge=RIDGE, steps=STEPS)
        return _error(model.predict(x_test), f_test)

    return work


def minibatches(n_rows: int, steps: int) -> Work:
    x = np.random.default_rng(0).uniform(-1, 1, n_rows)
    features, key = _features(SINE_LENGTHSCALE, SINE_FREQUENCIES), jax.random.key(2)
    options: dict[str, Any] = {"steps": steps, "batch_size": 512, "key": key}
    return lambda: rff.fit_learned(features, x, np.sin(6 * x), ridge=RIDGE, **options)


def ensemble() -> Work:
    x, y, x_test, f_test = datasets.gap(key=jax.random.key(0))
    features, key = _features(GAP_LENGTHSCALE, GAP_FREQUENCIES), jax.random.key(2)

    def work() -> float:
        model = rff.fit_ensemble(
            features, x, y, ridge=RIDGE, key=key, n_members=N_MEMBERS, method="map"
        )
        return _error(model.predict(x_test), f_test)

    return work


def _network(parameters: Parameters, x: Array) -> Array:
    angles = jnp.outer(x, parameters["draws"] / jnp.exp(parameters["log_scale"]))
    phi = jnp.hstack([jnp.cos(angles), jnp.sin(angles)]) / angles.shape[1] ** 0.5
    return phi @ parameters["head"] + parameters["offset"]


def _start(draws: Array, head: Array, lengthscale: float) -> Parameters:
    log_scale = jnp.log(jnp.array(lengthscale, float))
    return dict(draws=draws, head=head, log_scale=log_scale, offset=jnp.zeros(()))


def _loop(
    loss: Callable[[Parameters], Array], rate: float
) -> Callable[[Parameters], Parameters]:
    optimizer = optax.adam(rate)

    @jax.jit
    def step(parameters: Any, state: Any) -> tuple[Any, Any]:
        updates, state = optimizer.update(jax.grad(loss)(parameters), state)
        return optax.apply_updates(parameters, updates), state

    def train(parameters: Parameters) -> Parameters:
        state = optimizer.init(parameters)
        for _ in range(STEPS):
            parameters, state = step(parameters, state)
        return parameters

    return train


def learned_loop() -> Work:
    x, y, x_test, f_test = datasets.sine(2 * jnp.pi, key=jax.random.key(0))
    draws = _features(SINE_LENGTHSCALE, SINE_FREQUENCIES).draws[0]
    start = _start(draws, jnp.zeros(2 * SINE_FREQUENCIES), SINE_LENGTHSCALE)

    def loss(parameters: Parameters) -> Array:
        misfit = jnp.sum((_network(parameters, x) - y) ** 2)
        return (misfit + RIDGE * jnp.sum(parameters["head"] ** 2)) / len(y)

    train = _loop(loss, 0.01)
    return lambda: _error(_network(train(start), x_test), f_test)


def ensemble_loops() -> Work:
    x, y, x_test, f_test = datasets.gap(key=jax.random.key(0))
    shape = (N_MEMBERS, 3 * GAP_FREQUENCIES + 2)
    # Like the package's members, each starts from a prior draw of every parameter.
    starts = [
        _start(row[:GAP_FREQUENCIES], row[GAP_FREQUENCIES:-2], GAP_LENGTHSCALE)
        | {"log_scale": jnp.log(GAP_LENGTHSCALE) + row[-2], "offset": row[-1]}
        for row in jax.random.normal(jax.random.key(2), shape)
    ]

    def loss(parameters: Parameters) -> Array:
        stretch = parameters["log_scale"] - jnp.log(GAP_LENGTHSCALE)
        leaves = (parameters | {"log_scale": stretch}).values()
        misfit = jnp.sum((_network(parameters, x) - y) ** 2) / RIDGE
        return (misfit + sum(jnp.sum(leaf**2) for leaf in leaves)) / (2 * len(y))

    train = _loop(loss, 0.005)

    def work() -> float:
        members = jnp.stack([_network(train(start), x_test) for start in starts])
        return _error(members.mean(axis=0), f_test)

    return work
