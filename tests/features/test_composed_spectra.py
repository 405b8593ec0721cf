"""Fourier features of sums, products and lines, and maps side by side."""

import jax
import numpy as np
import pytest
from scipy.special import ive
from sklearn.gaussian_process import kernels as sk

import rffedu as rff

X = np.random.default_rng(0).uniform(-2, 2, (12, 3))


def composed():
    season = rff.Periodic(0.7, period=1.3) * rff.Periodic(2.0, period=0.9)
    mixture = rff.RBF(2.0) * rff.Cosine(0.8) * rff.Cosine(1.1)
    smooth = 2 * (rff.RBF([1.0, 2.0]) * rff.Matern() + 0.25)
    return (season + mixture).on([1]) + smooth.on([2, 0])


def gram(features, x):
    phi = features(x)
    return phi @ phi.T


@pytest.mark.parametrize(
    ("sampler", "random_phase"),
    [("iid", True), ("orthogonal", False), ("sobol", False)],
)
def test_a_few_frequencies_are_unbiased_and_many_converge(key, sampler, random_phase):
    kernel, options = composed(), {"sampler": sampler, "random_phase": random_phase}
    few = rff.FourierFeatures(kernel, n_dims=3, n_frequencies=9, key=key, **options)
    keys = jax.random.split(key, 4000)
    grams = np.asarray(jax.jit(jax.vmap(lambda k: gram(few.redraw(key=k), X)))(keys))
    assert np.all(abs(grams.mean(0) - kernel(X, X)) < 5 * grams.std(0) / 4000**0.5)
    many = rff.FourierFeatures(
        kernel, n_dims=3, n_frequencies=2**16, key=key, **options
    )
    assert abs(gram(many, X) - kernel(X, X)).max() < 0.08


def test_a_multiple_scales_the_features(dtype, key):
    features = rff.FourierFeatures(
        3 * rff.RBF(), n_dims=3, n_frequencies=20_000, key=key
    )
    assert features(X).dtype == dtype
    np.testing.assert_allclose(gram(features, X), 3 * sk.RBF()(X), atol=0.06)


def test_a_faint_term_gets_its_share_and_its_own_amplitude(key):
    kernel = 1e6 * rff.RBF(100.0) + rff.Cosine(2 * np.pi, variance=1e-6)
    features = rff.FourierFeatures(kernel, n_dims=1, n_frequencies=8, key=key)
    np.testing.assert_allclose(features.frequencies[0, 4:], 1)
    np.testing.assert_allclose(
        features([0.0])[0, :8] ** 2, [1e6 / 4] * 4 + [1e-6 / 4] * 4
    )


def test_harmonics_carry_their_bessel_weights(key):
    kernel = rff.Periodic(0.8, period=2 * np.pi, variance=2)
    features = rff.FourierFeatures(kernel, n_dims=1, n_frequencies=256, key=key)
    harmonics = np.round(features.frequencies[0]).astype(int)
    powers = np.bincount(harmonics, features([0.0])[0, :256] ** 2)[:6]
    np.testing.assert_allclose(powers, 2 * ive(range(6), 0.8**-2) * [1, 2, 2, 2, 2, 2])
    peer = 2 * sk.ExpSineSquared(0.8, 2 * np.pi)
    np.testing.assert_allclose(gram(features, X[:, 0]), peer(X[:, :1]), atol=1e-6)


def test_every_scale_has_the_kernels_gradient(key):
    def build(s):
        season = rff.Periodic(s[0], period=s[1], variance=s[2])
        return s[3] * rff.RBF(s[4]) + rff.RBF(s[5]) * season + 0 * rff.Matern()

    def estimate(scales):
        options = {"n_dims": 1, "n_frequencies": 2**16, "key": key, "sampler": "sobol"}
        return gram(rff.FourierFeatures(build(scales), **options), [0.0, 0.4])[0, 1]

    scales = np.array([0.9, 1.3, 2.0, 0.5, 0.7, 3.0])
    exact = jax.grad(lambda s: build(s)([0.0], [0.4])[0, 0])(scales)
    np.testing.assert_allclose(jax.jit(jax.grad(estimate))(scales), exact, atol=0.01)


def test_a_stack_of_maps_has_a_stack_of_frequencies(key):
    def draw(key):
        kernel = (rff.RBF() * rff.Periodic()).on([1]) + 1
        return rff.FourierFeatures(kernel, n_dims=3, n_frequencies=9, key=key)

    keys = jax.random.split(key)
    stack = jax.jit(jax.vmap(draw))(keys)
    np.testing.assert_allclose(stack.frequencies[1], draw(keys[1]).frequencies)


def test_a_quadrature_rule_gives_the_kernel_to_rounding():
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    rule = {"weights": weights / np.sqrt(2 * np.pi), "variance": 2}
    features = rff.FourierFeatures.from_frequencies(nodes, **rule)
    np.testing.assert_allclose(
        gram(features, X[:, 0]), 2 * sk.RBF()(X[:, :1]), atol=1e-13
    )


def test_maps_side_by_side_add_their_kernels(fourier, data, key):
    x, y, z = data
    line = rff.PolynomialFeatures(rff.Polynomial(degree=1), n_dims=2)
    both = fourier() + line
    np.testing.assert_allclose(gram(both, z), gram(fourier(), z) + gram(line, z))
    assert both.kernel == fourier().kernel + line.kernel
    redrawn = both.redraw(key=key)(z)
    assert not np.allclose(redrawn[:, :16], fourier()(z))
    np.testing.assert_array_equal(redrawn[:, 16:], line(z))

    with pytest.raises(TypeError, match="no law"):
        (line + line).redraw(key=key)
    bumps = rff.RadialFeatures(rff.RBF(), centers=z)
    with pytest.raises(TypeError, match="no kernel"):
        rff.fit_pathwise(fourier() + bumps, x, y, ridge=0.1, key=key)
    with pytest.raises(ValueError, match="n_dims 2 and 1"):
        fourier() + fourier(n_dims=1)
    with pytest.raises(TypeError, match="must be a feature map"):
        fourier() + rff.RBF()


@pytest.mark.parametrize(
    ("kernel", "error", "message"),
    [
        (lambda: rff.RBF() + 2 * rff.ArcSine(), TypeError, "ArcSine is not stationary"),
        (lambda: rff.RBF() * rff.Periodic(), ValueError, "Periodic acts on one column"),
        (lambda: rff.RBF().on([3]), ValueError, r"columns is \[3\], but x has 2"),
        (lambda: rff.RBF([1, 2]).on([0]), ValueError, "one per column"),
        (lambda: rff.RBF() + rff.RBF() + 1, ValueError, "n_frequencies is 2.* 3 terms"),
    ],
)
def test_a_refusal_gives_the_true_reason(key, kernel, error, message):
    with pytest.raises(error, match=message):
        rff.FourierFeatures(kernel(), n_dims=2, n_frequencies=2, key=key)


@pytest.mark.parametrize("weights", [[1, -1], [1, 1, 1], [[1, 1]], [0, 0], [1, np.nan]])
def test_bad_quadrature_weights_are_named(weights):
    with pytest.raises(ValueError, match="^weights"):
        rff.FourierFeatures.from_frequencies([1, 2], weights=weights)


def test_waves_beside_a_line_train_far_from_zero():
    years = np.linspace(1999, 2001, 100)
    line = rff.PolynomialFeatures(rff.Polynomial(2000.0, degree=1), n_dims=1)
    start = rff.FourierFeatures.from_frequencies([4.0]) + line
    model = rff.fit_learned(
        start, years, np.sin(5 * years), ridge=1e-3, steps=1000, learn_lengthscale=False
    )
    assert model.features.left.frequencies[0, 0] == pytest.approx(5, abs=0.01)
    np.testing.assert_allclose(model.features(years)[:, 2:], line(years))


def test_float32_refuses_times_that_one_term_cannot_resolve(float32, key):
    x = np.column_stack([np.linspace(0, 1, 9), 1.7e9 + np.linspace(0, 1e6, 9)])

    def fit(lengthscale):
        kernel = rff.RBF().on([0]) + 2 * rff.RBF(lengthscale).on([1])
        features = rff.FourierFeatures(kernel, n_dims=2, n_frequencies=4, key=key)
        return rff.fit_fixed(features + features, x, x[:, 0], ridge=0.1)

    assert np.isfinite(fit(1e6).weights).all()
    with pytest.raises(ValueError, match="compared with the lengthscale"):
        fit(100.0)
