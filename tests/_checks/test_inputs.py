"""Awkward input gets the right answer, or an error that names the cause."""

import datetime
import decimal

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

import rffedu as rff

PHASE = np.linspace(0, 1, 300)
WAVE = np.sin(2 * np.pi * PHASE)


def score(x, y, key, count=32, ridge=1e-2):
    kernel = rff.RBF(rff.median_heuristic(x))
    features = rff.FourierFeatures(kernel, n_dims=1, n_frequencies=count, key=key)
    return r2_score(y, rff.fit_fixed(features, x, y, ridge=ridge).predict(x))


@pytest.mark.parametrize(
    ("x", "y"),
    [
        pytest.param((1.7e12 + 90 * 864e5 * PHASE).astype(np.int64), WAVE, id="ms"),
        pytest.param((1e6 * PHASE).astype(int), WAVE, id="integers"),
        pytest.param((255 * PHASE).astype(np.uint8), WAVE, id="uint8"),
        pytest.param(PHASE > 0.5, PHASE > 0.5, id="booleans"),
        pytest.param(
            np.r_[PHASE, [0] * 1200], np.r_[WAVE, [0] * 1200], id="duplicates"
        ),
        pytest.param(PHASE.astype(jnp.bfloat16), WAVE.astype(np.float16), id="half"),
        pytest.param(list(PHASE), tuple(WAVE), id="lists"),
        pytest.param(pd.DataFrame({"t": PHASE}), pd.Series(WAVE), id="pandas"),
        pytest.param(pd.Series(range(300), dtype="Int64"), WAVE, id="nullable"),
    ],
)
def test_ordinary_data_fit_in_both_precisions(dtype, key, x, y):
    assert score(x, y, key) > 0.99


DEMANDING = [
    pytest.param(1.7e9 + 60 * PHASE, WAVE, {}, "x is so far from zero", id="seconds"),
    pytest.param(PHASE, WAVE + 1e6, {}, "y is so far from zero", id="offset targets"),
    pytest.param(
        np.linspace(0, 1, 20_000),
        np.sin(np.linspace(0, 2 * np.pi, 20_000)),
        {"count": 200, "ridge": 1e-4},
        "solve failed",
        id="small ridge",
    ),
]


@pytest.mark.parametrize(("x", "y", "options", "cause"), DEMANDING)
def test_demanding_data_fit_in_float64(key, x, y, options, cause):
    assert score(x, y, key, **options) > 0.99


@pytest.mark.parametrize(("x", "y", "options", "cause"), DEMANDING)
def test_demanding_data_are_refused_in_float32(float32, key, x, y, options, cause):
    with pytest.raises(ValueError, match=f"{cause}.*[Cc]enter.*float64"):
        score(x, y, key, **options)


def test_a_huge_constant_column_is_refused_in_float32(float32, fourier):
    with pytest.raises(ValueError, match="compared with the lengthscale"):
        fourier()(np.column_stack([PHASE, np.full(300, 1e9)]))


def test_a_frame_of_mixed_types_is_read_as_floats(fourier):
    frame = pd.DataFrame({"a": [True, False], "b": [decimal.Decimal("0.5"), 2]})
    np.testing.assert_array_equal(fourier()(frame), fourier()([[1, 0.5], [0, 2]]))


@pytest.mark.parametrize(
    ("bad", "error", "cause"),
    [
        ([1, np.nan, 3], ValueError, "NaN.* row 1"),
        ([1, 2, np.inf], ValueError, "infinite.* row 2"),
        (np.ma.masked_equal([1, -99, 3], -99), ValueError, "masked.* row 1"),
        (
            pd.Series([1, None, 3], dtype="Int64"),
            (ValueError, TypeError),
            "NaN|missing",
        ),
        ([1, None, 3], TypeError, "None.*missing"),
        ([], ValueError, "empty"),
        (np.zeros((3, 0)), ValueError, "empty"),
        (5.0, ValueError, r"shape \(\)"),
        (np.zeros((3, 1, 1)), ValueError, r"shape \(3, 1, 1\)"),
        ([[1], [2, 3], [4]], ValueError, "rectangular"),
        (["1", "2", "3"], TypeError, "text"),
        (pd.Series(["1", "2", "3"]), TypeError, "text"),
        (pd.date_range("2020", periods=3), TypeError, "dates"),
        ([datetime.date(2020, 1, 1)] * 3, TypeError, "date"),
        ([1j, 2, 3], TypeError, "complex"),
        ([10**400, 1, 2], ValueError, "too large"),
    ],
)
def test_bad_data_are_named(bad, error, cause):
    with pytest.raises(error, match=f"^x .*({cause})"):
        rff.fit_exact(rff.RBF(), bad, [1, 2, 3], ridge=0.1)
    with pytest.raises(error, match=f"^y .*({cause})"):
        rff.fit_exact(rff.RBF(), [1, 2, 3], bad, ridge=0.1)


def test_values_beyond_float32_are_refused(float32):
    with pytest.raises(ValueError, match="y is too large for float32"):
        rff.fit_exact(rff.RBF(), [1, 2], [0, 1e200], ridge=0.1)
    with pytest.raises(ValueError, match="lengthscale is too small for float32"):
        rff.RBF(1e-200)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"count": 0}, ValueError, "n_frequencies must be at least 1"),
        ({"count": 2.5}, TypeError, "n_frequencies must be a plain integer"),
        ({"count": True}, TypeError, "n_frequencies must be a plain integer"),
        ({"n_dims": -1}, ValueError, "n_dims must be at least 1"),
        ({"lengthscale": 0}, ValueError, "lengthscale must be positive"),
        ({"lengthscale": [1, -1]}, ValueError, "lengthscale must be positive"),
        ({"lengthscale": [1, 2, 3]}, ValueError, "one per column"),
        ({"variance": [1, 2]}, ValueError, "variance .* a single number"),
        ({"sampler": "halton"}, ValueError, "'iid', 'orthogonal', 'sobol'"),
        ({"key": 0}, TypeError, r"jax.random.key\(0\)"),
    ],
)
def test_bad_settings_are_named(fourier, options, error, message):
    with pytest.raises(error, match=message):
        fourier(**options)


def test_unsupported_smoothness():
    with pytest.raises(ValueError, match="nu must be one of 0.5, 1.5, 2.5"):
        rff.Matern(nu=1)


def test_kernels_and_maps_are_not_interchangeable(fourier, data):
    with pytest.raises(TypeError, match="use fit_exact"):
        rff.fit_fixed(rff.RBF(), *data[:2], ridge=0.1)
    with pytest.raises(TypeError, match="use fit_fixed"):
        rff.fit_exact(fourier(), *data[:2], ridge=0.1)


def test_traced_nan_raises_at_run_time(fourier, data):
    x, y, _ = data
    fit = jax.jit(lambda y: rff.fit_fixed(fourier(), x, y, ridge=0.1).weights)
    with pytest.raises(Exception, match="solve failed"):
        fit(np.where(y > 3, np.nan, y)).block_until_ready()


@pytest.mark.parametrize("start", range(8))
def test_a_model_does_not_share_the_callers_array(start):
    """JAX shares only aligned buffers, and one of these eight is aligned."""
    x = np.linspace(0, 1, 300)[start : start + 256]
    model = rff.fit_exact(rff.RBF(0.2), x, np.sin(6 * x), ridge=0.01)
    before = np.array(model.predict([0.5]))
    x += 1
    assert model.predict([0.5]) == before
