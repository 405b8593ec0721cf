"""A reader's kernel and map, and composed ones, are first class in every fit."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.scipy.stats import norm
from scipy import stats

import rffedu as rff

X = np.linspace(-1, 1, 100)
Y = np.sin(10 * X)
NOISY = Y + np.random.default_rng(0).normal(0, 0.1, 100)


class Laplace(rff.AbstractKernel):
    lengthscale: jax.Array
    variance: jax.Array

    def __call__(self, x, z):
        return self.variance * jnp.exp(-abs(x - z.T) / self.lengthscale)

    def sample_frequencies(self, n_dims, count, *, key):
        return jax.random.cauchy(key, (n_dims, count)) / self.lengthscale


class Waves(rff.AbstractFeatures):
    kernel: rff.RBF
    draws: jax.Array
    n_dims, n_features = 1, 32

    def __call__(self, x):
        angles = x @ self.draws / self.kernel.lengthscale
        return jnp.sqrt(self.kernel.variance / 16) * jnp.hstack(
            [jnp.cos(angles), jnp.sin(angles)]
        )

    def redraw(self, *, key):
        return Waves(self.kernel, jax.random.normal(key, (1, 16)))

    def log_prior(self):
        return norm.logpdf(self.draws).sum()


def laplace(lengthscale=0.3):
    return Laplace(jnp.array(lengthscale), jnp.array(1.0))


def waves(key):
    return Waves(rff.RBF(0.2), None).redraw(key=key)


def composed(key):
    kernel = rff.RBF(3.0) * rff.Periodic(period=0.63) + 0.1 * rff.Matern(0.3).on([0])
    line = rff.PolynomialFeatures(rff.Polynomial(degree=1), n_dims=1)
    return rff.FourierFeatures(kernel, n_dims=1, n_frequencies=16, key=key) + line


def fitted(fit, features, key, steps):
    ridge = 0.01
    if fit == "tuned":
        features, ridge = rff.tune(features, X, NOISY)
    function = {
        "tuned": rff.fit_fixed,
        "learned": partial(rff.fit_learned, steps=steps),
        "randomized_prior": partial(rff.fit_ensemble, key=key),
        "map": partial(
            rff.fit_ensemble, key=key, method="map", n_members=4, steps=5 * steps
        ),
        "ssgp": partial(rff.fit_ssgp, steps=steps),
        "vssgp": partial(rff.fit_vssgp, steps=steps, key=key),
        "pathwise": partial(rff.fit_pathwise, key=key),
    }[fit]
    return function(features, X, NOISY, ridge=ridge)


each_fit = pytest.mark.parametrize(
    "fit", ["tuned", "learned", "randomized_prior", "map", "ssgp", "vssgp", "pathwise"]
)


@each_fit
def test_a_readers_map_fits_exactly_as_the_built_in_one_that_it_repeats(fit, key):
    built_in = rff.FourierFeatures(rff.RBF(0.2), n_dims=1, n_frequencies=16, key=key)
    ours, theirs = (
        fitted(fit, phi, key, 10).predict(X) for phi in (built_in, waves(key))
    )
    np.testing.assert_allclose(theirs, ours, atol=1e-5)


@each_fit
@pytest.mark.parametrize("name", ["reader's kernel", "composed"])
def test_every_fit_recovers_the_sine(name, fit, key):
    own = rff.FourierFeatures(laplace(0.1), n_dims=1, n_frequencies=40, key=key)
    model = fitted(fit, composed(key) if name == "composed" else own, key, 300)
    assert np.mean((model.predict(X) - Y) ** 2) < 0.1**2


def test_a_readers_spectrum_follows_all_of_its_fields(key):
    class Tone(rff.AbstractKernel):
        period: jax.Array

        def __call__(self, x, z):
            return 2 * jnp.cos(2 * jnp.pi * (x - z.T) / self.period)

        def sample_frequencies(self, n_dims, count, *, key):
            return jnp.full((n_dims, count), 2 * jnp.pi / self.period)

    start = rff.FourierFeatures(
        Tone(jnp.array(0.6)), n_dims=1, n_frequencies=1, key=key
    )
    features, _ = rff.tune(start, X, NOISY)
    assert features.kernel.period == pytest.approx(2 * np.pi / 10, rel=0.01)
    assert rff.approximation_error(features, features.kernel, X) < 1e-12
    product = rff.FourierFeatures(
        features.kernel * Tone(0.4), n_dims=1, n_frequencies=9999, key=key
    )
    assert rff.approximation_error(product, product.kernel, X) < 0.03


def test_a_readers_kernel_chooses_its_samplers(key):
    class Gaussian(Laplace):
        def sample_frequencies(self, n_dims, count, *, key, sampler):
            return sampler(key, n_dims, 0, count)

    options = {"n_dims": 1, "n_frequencies": 1024, "key": key, "sampler": "sobol"}
    even = rff.FourierFeatures(Gaussian(1.0, 1.0), **options).frequencies[0]
    assert stats.kstest(even, "norm").statistic < 1.01 / 1024
    with pytest.raises(TypeError, match="Laplace.sample_frequencies takes no sampler"):
        rff.FourierFeatures(laplace(), **options)


def test_a_readers_kernel_works_in_every_map(key):
    kernel = laplace()
    fourier = rff.FourierFeatures(kernel, n_dims=1, n_frequencies=9999, key=key)
    assert rff.approximation_error(fourier, kernel, X) < 0.03
    assert (
        rff.approximation_error(rff.NystromFeatures(kernel, landmarks=X), kernel, X)
        < 1e-9
    )
    bumps = rff.RadialFeatures(kernel, centers=X[:4])(X)
    np.testing.assert_allclose(bumps, np.exp(-abs(X[:, None] - X[:4]) / 0.3) / 2)


def test_a_kernel_without_a_spectrum_is_told_what_it_lacks(key):
    class Bare(rff.AbstractKernel):
        def __call__(self, x, z):
            return jnp.exp(-abs(x - z.T))

    points = np.array([0.0, 1.0])
    assert (Bare() + rff.RBF())(points, points)[0, 1] == pytest.approx(0.974, abs=5e-4)
    with pytest.raises(TypeError, match="Bare has no spectrum.*sample_frequencies"):
        rff.FourierFeatures(2 * Bare(), n_dims=1, n_frequencies=4, key=key)


def test_a_held_kernels_lengthscale_steps_by_ratios_and_its_variance_stays(key):
    kernel = rff.fit_learned(waves(key), X, Y, ridge=0.01, steps=2).features.kernel
    assert kernel.variance == 1
    # The first step moves only β. Adam's second then moves the rest by this much.
    assert abs(np.log(kernel.lengthscale / 0.2)) == pytest.approx(0.00744, abs=1e-5)


def test_a_lengthscale_may_be_computed_from_a_trained_array(key):
    class Steps(rff.AbstractFeatures):
        log_scale: jax.Array
        n_dims, n_features = 1, 12
        lengthscale = property(lambda self: jnp.exp(self.log_scale))

        def __call__(self, x):
            return jnp.tanh((x - jnp.linspace(-1, 1, 12)[None]) / self.lengthscale)

    model = rff.fit_learned(Steps(jnp.array(0.0)), X, Y, ridge=0.01, steps=1000)
    assert model.features.lengthscale < 0.5


def test_maps_inside_a_readers_map_keep_their_scales_positive(key):
    class Product(rff.AbstractFeatures):
        parts: list
        n_dims, n_features = 1, 32

        def __call__(self, x):
            return self.parts[0](x) + self.parts[1](x)

    faint = rff.FourierFeatures(
        rff.RBF(0.01, variance=0.01), n_dims=1, n_frequencies=16, key=key
    )
    model = rff.fit_ssgp(Product([waves(key), faint]), X, NOISY, ridge=0.01, steps=100)
    trained = model.features.parts[1].kernel
    assert 0 < trained.variance < 0.005
    assert 0 < trained.lengthscale != 0.01


@pytest.mark.optimized
@pytest.mark.parametrize(
    ("prior_sd", "least", "most"), [(None, 9, 11), (10, 7, 11), (1, 0, 5)]
)
def test_map_members_use_only_the_prior_that_a_map_states(key, prior_sd, least, most):
    class Fast(rff.AbstractFeatures):
        omega: jax.Array
        n_dims, n_features = 1, 64

        def __call__(self, x):
            return (
                jnp.hstack([jnp.cos(x @ self.omega), jnp.sin(x @ self.omega)]) / 32**0.5
            )

        def redraw(self, *, key):
            return Fast(10 * jax.random.normal(key, (1, 32)))

        def log_prior(self):
            return (
                norm.logpdf(self.omega, 0, prior_sd).sum()
                if prior_sd
                else super().log_prior()
            )

    model = rff.fit_ensemble(
        Fast(jnp.ones((1, 32))), X, Y, ridge=0.01, key=key, method="map"
    )
    assert least < np.std(model.features.omega) < most


def test_a_kernel_written_with_a_distance_trains(key):
    class ByDistance(Laplace):
        def __call__(self, x, z):
            offsets = (x[:, None] - z[None]) / self.lengthscale
            return self.variance * jnp.exp(-jnp.linalg.norm(offsets, axis=-1))

    losses = [
        rff.fit_ssgp(
            rff.FourierFeatures(kernel, n_dims=1, n_frequencies=8, key=key),
            X,
            NOISY,
            ridge=0.1,
            steps=5,
        ).losses
        for kernel in (ByDistance(jnp.array(0.3), jnp.array(1.0)), laplace())
    ]
    np.testing.assert_allclose(*losses)


def test_a_readers_frequencies_refuse_the_other_precision(key, request):
    features = rff.FourierFeatures(laplace(), n_dims=1, n_frequencies=8, key=key)
    request.getfixturevalue("float32")
    with pytest.raises(ValueError, match='drawn in float64.*x64", True'):
        features(X)


def test_a_readers_formula_may_be_extended_and_called_in_its_own_way(key):
    class WithBias(Waves):
        n_features = 33

        def __call__(self, x):
            return jnp.hstack([super().__call__(x), jnp.ones_like(x)])

    class Linear(rff.AbstractKernel):
        def __call__(self, a, b=None):
            return a @ (a if b is None else b).T

    class Units(rff.AbstractFeatures):
        n_dims, n_features = 2, 3

        def __call__(self, x):
            return jnp.tanh(x @ jnp.ones((2, 3)))

    np.testing.assert_allclose(WithBias(**vars(waves(key)))(X)[:, :32], waves(key)(X))
    rows = X.reshape(50, 2)
    np.testing.assert_allclose(Linear()(rows), Linear()(a=rows, b=rows))
    np.testing.assert_allclose(jax.vmap(Units())(rows), Units()(rows))


def test_trainable_holds_a_maps_own_periods_and_must_name_fields():
    class Seasons(rff.AbstractFeatures):
        period: jax.Array
        phases: jax.Array
        n_dims, n_features, trainable = 1, 2, ("phases",)

        def __call__(self, x):
            return jnp.cos(2 * jnp.pi * x / self.period[None] + self.phases[None])

    class Misspelled(Seasons):
        trainable = ("phase",)

    fields = jnp.array([0.6, 2.0]), jnp.zeros(2)
    trained = rff.fit_learned(Seasons(*fields), X, NOISY, ridge=0.1, steps=9).features
    np.testing.assert_array_equal(trained.period, fields[0])
    assert np.all(trained.phases != 0)
    with pytest.raises(ValueError, match="trainable is .*'phase'.*fields are"):
        rff.fit_learned(Misspelled(*fields), X, NOISY, ridge=0.1)
