"""First and second derivatives, above all where two inputs coincide."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import rffedu as rff

SMOOTH = {
    "rbf": lambda: rff.RBF(0.8),
    "matern32": lambda: rff.Matern(0.8, nu=1.5),
    "matern52": lambda: rff.Matern([0.8, 2.0], nu=2.5),
    "polynomial": lambda: rff.Polynomial(degree=3),
    "exponential": lambda: rff.Exponential(),
    "arcsine": lambda: rff.ArcSine(),
    "arccosine": lambda: rff.ArcCosine(),
    "lines": lambda: rff.Periodic(period=3).on(0) * rff.RBF() + rff.Cosine(4).on(1),
}
POINTS = np.array([[0.5, -0.25], [0.0, 0.0], [1.0, 0.75]])


def differences(function, point, step=1e-4):
    """The gradient and Hessian, from values alone."""
    moves = step * np.eye(len(point))
    slopes = [function(point + a) - function(point - a) for a in moves]
    bends = [
        [
            sum(
                s * t * function(point + s * a + t * b)
                for s in (1, -1)
                for t in (1, -1)
            )
            for b in moves
        ]
        for a in moves
    ]
    return np.array(slopes) / (2 * step), np.array(bends) / (2 * step) ** 2


def require_right_derivatives(build, point, request):
    """In both precisions, against differences taken in float64."""
    expected = differences(build(), point)
    for precision in ("float64", "float32"):
        if precision == "float32":
            request.getfixturevalue("float32")
        function = build()
        found = jax.jit(lambda at, f=function: (jax.grad(f)(at), jax.hessian(f)(at)))(
            point
        )
        for ours, theirs in zip(found, expected, strict=True):
            assert ours.dtype == precision
            # A kink in the third derivative leaves the differences this far off.
            np.testing.assert_allclose(
                ours, theirs, atol=2e-3 * max(1, abs(theirs).max())
            )


@pytest.mark.parametrize("name", SMOOTH)
@pytest.mark.optimized
def test_a_kernels_derivatives_at_and_between_the_points(name, request):
    def build():
        kernel = SMOOTH[name]()
        return lambda at: kernel(at[None, :2], jnp.vstack([at[2:], POINTS[1:]])).sum()

    require_right_derivatives(build, np.tile(POINTS[0], 2), request)


@pytest.mark.parametrize("name", ["exact", "fixed", "dual", "nystrom", "radial"])
def test_a_predictions_derivatives_at_a_data_point(name, key, request):
    def build():
        kernel, y = rff.Matern(0.8, nu=2.5), [1.0, 0.0, -1.0]
        waves = np.random.default_rng(0).normal(size=(2, 8 if name == "dual" else 1))
        prior = {
            "exact": kernel,
            "nystrom": rff.NystromFeatures(kernel, landmarks=POINTS),
            "radial": rff.RadialFeatures(kernel, centers=POINTS),
        }.get(name, rff.FourierFeatures.from_frequencies(waves))
        model = (rff.fit_exact if name == "exact" else rff.fit_fixed)(
            prior, POINTS, y, ridge=0.1
        )
        return lambda at: (model.predict(at[None]) + model.predict_std(at[None]))[0]

    require_right_derivatives(build, POINTS[0], request)


@pytest.mark.parametrize(("nu", "curvature"), [(None, -1), (2.5, -5 / 3), (1.5, -3)])
def test_the_curvature_at_zero(dtype, nu, curvature):
    kernel = rff.Matern(nu=nu) if nu else rff.RBF()
    found = jax.grad(jax.grad(lambda t: kernel(t[None], [0.0])[0, 0]))(jnp.zeros(()))
    assert found == pytest.approx(curvature, rel=1e-6)


def test_the_curvature_of_an_exact_fit_at_a_data_point():
    model = rff.fit_exact(rff.RBF(0.5), [0, 0.4, 1], [0, 1, 0], ridge=0.01)
    found = jax.hessian(lambda t: model.predict(t[None])[0])(jnp.array(0.4))
    assert found == pytest.approx(-11.02, abs=0.005)


def test_a_far_point_does_not_spoil_a_slope(float32):
    slope = jax.grad(lambda t: rff.RBF()(t[None], [0, 2000])[0, 0])(jnp.array(0.25))
    assert slope == pytest.approx(-0.25 * np.exp(-(0.25**2) / 2), rel=1e-6)
