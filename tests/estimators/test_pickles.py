"""Stored estimators keep opening.

Each file in stored/ holds an input, and pairs of a fitted estimator and its output.
Never regenerate one. When the fitted state changes, add a file and migrate the old.
"""

import pickle
import pickletools
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from rffedu.estimators import RFFClassifier, RFFRegressor, RFFSampler

STORED = sorted((Path(__file__).parent / "stored").glob("*.pickle"))


def output(model, X):
    if isinstance(model, RFFRegressor):
        has_std = model.flavor_ != "learned" or model.packed_factor_ is not None
        return model.predict(X, return_std=has_std)
    return (
        model.transform(X) if isinstance(model, RFFSampler) else model.predict_proba(X)
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_stored_estimators_give_their_stored_outputs():
    assert STORED
    for path in STORED:
        X, pairs = pickle.loads(path.read_bytes())
        # A frame is stored as its columns, since pandas' pickles do not last.
        X = pd.DataFrame(X) if isinstance(X, dict) else X
        for model, expected in pairs:
            np.testing.assert_allclose(output(model, X), expected, rtol=1e-9)
            assert repr(model).startswith("RFF")
            assert model.format_version_ == 2
            again = pickle.loads(pickle.dumps(model))
            np.testing.assert_array_equal(output(again, X), output(model, X))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_format_1_gains_what_it_can_and_says_what_it_cannot():
    X, pairs = pickle.loads(STORED[0].read_bytes())
    for model, _ in pairs:
        assert clone(model).get_params().get("flavor") != "auto"
        if getattr(model, "flavor", None) == "learned":
            with pytest.raises(ValueError, match="Fit it again"):
                model.sample_y(X)
        elif isinstance(model, RFFRegressor):
            cov = model.predict(X, return_cov=True)[1]
            variances = np.einsum("ii...->i...", cov)
            np.testing.assert_allclose(variances, output(model, X)[1] ** 2, rtol=1e-6)


def test_a_classifier_stored_before_it_was_fitted_can_be_fitted(table):
    # The whole state of such a pickle in format 1.
    state = {"n_frequencies": 32, "kernel": "auto", "lengthscale": None, "ridge": None}
    model = RFFClassifier.__new__(RFFClassifier)
    model.__setstate__(state | {"sampler": "sobol", "random_state": 0})
    assert model.fit(table[0], table[1] > 0).flavor_ == "fixed"


def test_a_later_format_is_refused():
    model = RFFSampler().fit([[0], [1]])
    model.format_version_ = 3
    with pytest.raises(ValueError, match="format 3.*Upgrade"):
        pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize(
    "model",
    [
        RFFSampler(),
        RFFClassifier(n_frequencies=32),
        RFFRegressor(n_frequencies=256),
        RFFRegressor(flavor="learned", steps=5),
        RFFRegressor(flavor="ensemble", n_frequencies=32, n_members=2),
    ],
    ids=repr,
)
def test_a_pickle_is_plain_and_ignores_jaxs_precision(model, table, request):
    X, y, *_ = table
    X = pd.DataFrame({"a": X[:, 0], "b": np.where(X[:, 1] > 0, "up", None)})
    expected = output(model.fit(X, y > 0), X)
    stored = pickle.dumps(model)
    words = [word for _, word, _ in pickletools.genops(stored) if isinstance(word, str)]
    libraries = ("jax", "equinox", "sklearn", "pandas")
    assert not [word for word in words if word.startswith(libraries)]
    assert sum(word.startswith("rffedu") for word in words) == 1

    request.getfixturevalue("float32")
    np.testing.assert_array_equal(output(pickle.loads(stored), X), expected)
    assert np.asarray(output(model.fit(X, y > 0), X)).dtype == np.float64
    assert not jax.config.jax_enable_x64
