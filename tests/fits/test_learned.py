from functools import partial

import jax
import numpy as np
import optax
import pytest

import rffedu as rff
from rffedu import datasets


@pytest.mark.parametrize(
    ("problem", "count", "bounds"),
    [
        (
            lambda key: datasets.sine(10 * np.pi, key=key),
            32,
            {0.5882: (0.45, 1), 0.5882 / 3: (0.45, 1), 0.5882 / 10: (0, 1e-3)},
        ),
        (lambda key: datasets.gap(key=key), 64, {0.3: (0, 0.08)}),
    ],
    ids=["fast sine", "gap"],
)
@pytest.mark.optimized
def test_reference_errors(seeds, fourier, problem, count, bounds):
    def error(key, lengthscale):
        data_key, feature_key = jax.random.split(key)
        x, y, x_test, f_test = problem(data_key)
        features = fourier(count, lengthscale, n_dims=1, key=feature_key)
        model = rff.fit_learned(features, x, y, ridge=1e-3, fit_intercept=False)
        return ((model.predict(x_test) - f_test) ** 2).mean()

    errors = jax.jit(jax.vmap(error, (0, None)))
    for lengthscale, (least, most) in bounds.items():
        assert least < np.median(errors(seeds, lengthscale)) < most


@pytest.mark.parametrize("kind", ["fourier", "random phase", "relu", "radial"])
def test_training_beats_the_fixed_fit_and_ends_with_a_solve(
    dtype, key, fourier, data, kind
):
    x, y, _ = data
    features = {
        "fourier": lambda: fourier(3),
        "random phase": lambda: fourier(6, random_phase=True),
        "relu": lambda: rff.ReLUFeatures(
            rff.ArcCosine(), n_dims=2, n_features=6, key=key
        ),
        "radial": lambda: rff.RadialFeatures(rff.Matern(), centers=x[:6]),
    }[kind]()

    def objective(model):
        return np.sum((model.predict(x) - y) ** 2) + 0.01 * np.sum(model.weights**2)

    model = rff.fit_learned(features, x, y, ridge=0.01, steps=1000)
    assert objective(model) < objective(rff.fit_fixed(features, x, y, ridge=0.01))
    assert objective(model) <= 1.001 * len(y) * model.losses[-1]
    assert model.losses[0] == pytest.approx(y.var(), rel=1e-5)
    assert model.features.variance == features.variance
    phi = np.asarray(model.features(x), float)
    gradient = phi.T @ np.asarray(model.predict(x) - y) + 0.01 * model.weights
    np.testing.assert_allclose(gradient, 0, atol=2000 * np.finfo(dtype).eps)


@pytest.mark.parametrize(("variance", "ridge"), [(1, 0.01), (1e6, 1e4)])
def test_targets_in_the_thousands_train_alike(fourier, data, variance, ridge):
    x, y, z = data
    plain = rff.fit_learned(fourier(), x, y, ridge=0.01, steps=100)
    large = rff.fit_learned(
        fourier(variance=variance), x, 1000 * y, ridge=ridge, steps=100
    )
    np.testing.assert_allclose(large.predict(z), 1000 * plain.predict(z), rtol=1e-6)
    np.testing.assert_allclose(large.losses, 1e6 * plain.losses, rtol=1e-6)


@pytest.mark.parametrize("random_phase", [False, True])
def test_inputs_far_from_zero_still_train(fourier, random_phase):
    x = np.linspace(-1, 1, 100) + 1e6
    features = fourier(6, 0.3, n_dims=1, random_phase=random_phase)
    model = rff.fit_learned(features, x, np.sin(7 * x), ridge=1e-4)
    assert model.losses[-1] < 1e-3
    assert np.mean((model.predict(x) - np.sin(7 * x)) ** 2) < 1e-3


def test_the_lengthscale_and_intercept_can_be_held(fourier, data):
    free = rff.fit_learned(fourier(), *data[:2], ridge=0.01, steps=100)
    options = {"learn_lengthscale": False, "fit_intercept": False}
    held = rff.fit_learned(fourier(), *data[:2], ridge=0.01, steps=100, **options)
    assert free.features.lengthscale != 0.7
    assert (held.features.lengthscale, held.intercept) == (0.7, 0)


@pytest.mark.parametrize("lengthscale", [0.7, [0.5, 2.0]])
def test_the_trajectory_runs_from_start_to_end(fourier, data, lengthscale):
    start = fourier(8, lengthscale)
    model = rff.fit_learned(start, *data[:2], ridge=0.01, steps=25, record_every=10)
    shorter = rff.fit_learned(start, *data[:2], ridge=0.01, steps=10)
    path = model.trajectory.frequencies
    assert path.shape == (4, 2, 8)
    np.testing.assert_allclose(path[0], start.frequencies)
    np.testing.assert_allclose(path[1], shorter.features.frequencies)
    np.testing.assert_allclose(path[-1], model.features.frequencies)
    assert shorter.trajectory is None


@pytest.mark.parametrize(
    "optimizer",
    [
        optax.sgd(0.05, momentum=0.9),
        optax.adamw(optax.cosine_decay_schedule(0.05, 200)),
        optax.chain(optax.clip_by_global_norm(1), optax.rmsprop(0.01)),
        optax.lbfgs(),
    ],
    ids=["momentum", "schedule", "chain", "lbfgs"],
)
def test_any_optax_optimizer(fourier, data, optimizer):
    model = rff.fit_learned(
        fourier(), *data[:2], ridge=0.01, steps=200, optimizer=optimizer
    )
    assert model.losses[-1] < model.losses[0] / 5


def test_divergence_raises(dtype, fourier, data):
    with pytest.raises(ValueError, match="diverged.*learning rate"):
        rff.fit_learned(
            fourier(), *data[:2], ridge=0.1, steps=99, optimizer=optax.sgd(50)
        )


def test_minibatches_estimate_the_full_loss_and_learn_as_well(key):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 5000)
    y = 2 * np.sin(5 * x) + rng.normal(0, 0.1, 5000)
    start, options = rff.FourierFeatures.from_frequencies([4.0]), {"batch_size": 64}

    def fit(key, **more):
        return rff.fit_learned(
            start, x, y, ridge=1, steps=1000, key=key, **options, **more
        )

    still = fit(key, optimizer=optax.sgd(0)).losses
    assert 0 < abs(still.mean() - y.var()) < 5 * still.std() / 1000**0.5
    model = fit(key)
    assert model.features.frequencies[0, 0] == pytest.approx(5, abs=0.05)
    np.testing.assert_array_equal(fit(key).losses, model.losses)
    assert not np.array_equal(fit(jax.random.key(1)).losses, model.losses)


@pytest.mark.optimized
def test_a_minibatch_step_never_holds_all_the_rows(fourier, key):
    x, features = np.linspace(0, 1, 100_000), fourier(n_dims=1)
    previous = rff.set_memory_limit(0.001)
    try:
        rff.fit_learned(features, x, x, ridge=1, steps=3, batch_size=512, key=key)
        with pytest.raises(ValueError, match="100,000 × 16.*set_memory_limit"):
            rff.fit_learned(features, x, x, ridge=1, steps=3)
    finally:
        rff.set_memory_limit(previous)


def test_a_batch_needs_a_key_and_may_exceed_the_rows(fourier, data, key):
    fit = partial(rff.fit_learned, fourier(), *data[:2], ridge=0.1, steps=10)
    np.testing.assert_allclose(fit(batch_size=999, key=key).losses, fit().losses)
    with pytest.raises(TypeError, match="key must be"):
        fit(batch_size=8)
    with pytest.raises(ValueError, match="batch_size must be at least 1"):
        fit(batch_size=0, key=key)
