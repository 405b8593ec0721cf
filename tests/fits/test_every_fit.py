"""What every fit promises."""

import pickle
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import rffedu as rff

KINDS = ["exact", "fixed", "learned", "randomized_prior", "ridge", "map"]
KINDS += ["ssgp", "vssgp", "pathwise"]


@pytest.fixture(params=KINDS)
def fit(request, fourier, key):
    def fit(x, y, lengthscale=0.7, ridge=0.1, **options):
        features = fourier(8, lengthscale)
        ensemble = partial(
            rff.fit_ensemble, features, key=key, n_members=3, method=request.param
        )
        function = {
            "exact": partial(rff.fit_exact, features.kernel),
            "fixed": partial(rff.fit_fixed, features),
            "learned": partial(rff.fit_learned, features, steps=20),
            "map": partial(ensemble, steps=20),
            "ssgp": partial(rff.fit_ssgp, features, steps=20),
            "vssgp": partial(rff.fit_vssgp, features, steps=20, key=key),
            "pathwise": partial(rff.fit_pathwise, features, key=key, n_members=3),
        }.get(request.param, ensemble)
        return function(x, y, ridge=ridge, **options)

    return fit


def test_predictions_are_shaped_like_the_targets(fit, data):
    x, y, z = data
    flat, column = fit(x, y), fit(x, y[:, None])
    both = fit(x, np.column_stack([y, -y]))
    for method in {"predict", "predict_std"} & set(dir(flat)):
        values = getattr(flat, method)(z)
        assert values.shape == (7,)
        np.testing.assert_allclose(
            getattr(column, method)(z), values[:, None], strict=True
        )
        assert getattr(both, method)(z).shape == (7, 2)


def test_jit_vmap_and_grad(fit, data):
    x, y, z = data

    def total(lengthscale, x, y):
        return fit(x, y, lengthscale).predict(z).sum()

    batched = jax.jit(jax.vmap(jax.value_and_grad(total), (0, None, None)))
    values, slopes = batched(jnp.array([0.7, 0.9]), x, y)
    np.testing.assert_allclose(values, [total(0.7, x, y), total(0.9, x, y)], rtol=1e-8)
    difference = (total(0.7 + 1e-6, x, y) - total(0.7 - 1e-6, x, y)) / 2e-6
    assert slopes[0] == pytest.approx(float(difference), rel=1e-4)


def test_results_have_the_precision_that_jax_is_set_to(dtype, fit, data):
    x, y, z = data
    assert fit(x, y).predict(z).dtype == dtype


def test_new_values_compile_nothing(fit, data, compilations):
    x, y, z = data
    fit(x[:59], y[:59]).predict(z)
    before = len(compilations)
    fit(x[1:], y[1:], lengthscale=2, ridge=1).predict(z + 1)
    assert len(compilations) == before > 0


def test_mistakes_are_named(fit, data):
    x, y, z = data
    with pytest.raises(ValueError, match="x has 60 rows but y has 59"):
        fit(x, y[1:])
    with pytest.raises(ValueError, match="ridge must be .*positive"):
        fit(x, y, ridge=-1)
    with pytest.raises(ValueError, match="x has 1 column.*2 are expected"):
        fit(x, y).predict(z[0])
    with pytest.raises(ValueError, match="x has a NaN"):
        fit(x, y).predict(z * np.nan)


def test_a_pickled_model_predicts_the_same(fit, data):
    x, y, z = data
    model = fit(x, y)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.predict(z), model.predict(z))


@pytest.mark.parametrize(
    ("fit", "count"),
    [("fixed", "1/1"), ("ridge", "3/3")]
    + [(kind, "20/20") for kind in ("learned", "map", "ssgp", "vssgp")],
    indirect=["fit"],
)
def test_a_progress_bar_shows_only_when_asked(fit, count, data, capsys):
    x, y, z = data
    quiet = fit(x, y)
    assert capsys.readouterr() == ("", "")
    shown = fit(x, y, progress=True)
    output, errors = capsys.readouterr()
    assert output == ""
    assert count in errors
    np.testing.assert_allclose(shown.predict(z), quiet.predict(z))
