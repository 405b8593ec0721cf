"""What an earlier release stored still opens, and its programs give the same results.

stored/format-1.pickle maps each name of `recipes` to the object that the first release
built and what that object answered. Never regenerate it. Add a file for new formats.
"""

import importlib
import io
import pickle
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import rffedu as rff

STORED = Path(__file__).parent / "stored" / "format-1.pickle"
X = np.random.default_rng(0).uniform(-1, 1, (24, 2))
Y = np.column_stack([3 + np.sin(3 * X[:, 0]) * X[:, 1], X[:, 0]])
NEW = np.random.default_rng(1).uniform(-1.5, 1.5, (5, 2))


class ReadersMap(rff.AbstractFeatures):
    slopes: jax.Array
    lengthscale: jax.Array
    n_dims = 2
    n_features = 3

    def __call__(self, x):
        return jnp.tanh(x @ self.slopes / self.lengthscale)


class ReadersKernel(rff.AbstractKernel):
    variance: jax.Array

    def __call__(self, x, z):
        return self.variance * (1 + x @ z.T) ** 2


def recipes():
    key = jax.random.key(7)
    rbf, matern = rff.RBF([0.5, 2.0], variance=2), rff.Matern(0.7, nu=2.5)
    mixed = 3 * rbf + rff.Polynomial(degree=1) * matern + 0.5
    units = {"n_dims": 2, "n_features": 6, "key": key}
    fourier = partial(rff.FourierFeatures, n_dims=2, n_frequencies=4, key=key)
    made = {
        "rbf": lambda: rbf,
        "matern": lambda: matern,
        "polynomial": lambda: rff.Polynomial(2.0, degree=3, bias=0.5),
        "exponential": lambda: rff.Exponential(2.0),
        "arcsine": lambda: rff.ArcSine(0.5),
        "arccosine": lambda: rff.ArcCosine(0.5, variance=3),
        "combined": lambda: mixed,
        "reader's kernel": lambda: ReadersKernel(jnp.array(2.0)) + rbf,
        "random phase": lambda: fourier(rbf, random_phase=True),
        "given": lambda: rff.FourierFeatures.from_frequencies(X[:3].T, lengthscale=2),
        "periodogram": lambda: rff.FourierFeatures.from_periodogram(
            X[:, 0], Y[:, 0], n_frequencies=4, key=key
        ),
        "relu": lambda: rff.ReLUFeatures(rff.ArcCosine(), **units),
        "sigmoid": lambda: rff.SigmoidFeatures(0.5, **units),
        "tanh": lambda: rff.TanhFeatures(0.5, variance=2, **units),
        "radial": lambda: rff.RadialFeatures(matern, centers=X[:4]),
        "nystrom": lambda: rff.NystromFeatures(mixed, landmarks=X[:4]),
        "monomials": lambda: rff.PolynomialFeatures(rff.Polynomial(degree=2), n_dims=2),
        "deep": lambda: rff.DeepFeatures(
            [fourier(rff.RBF(variance=0.1)), fourier(rbf)], key=key
        ),
        "reader's map": lambda: ReadersMap(jnp.array(X[:3].T), jnp.array(0.5)),
        "exact": lambda: rff.fit_exact(mixed, X, Y, ridge=0.1),
        "dual": lambda: fit(rff.fit_fixed, fourier(rbf, n_frequencies=20)),
        "fixed": lambda: fit(rff.fit_fixed),
        "learned": lambda: fit(rff.fit_learned, steps=10, record_every=5),
        "reader's learned": lambda: fit(
            rff.fit_learned, made["reader's map"](), steps=9
        ),
        "ssgp": lambda: fit(rff.fit_ssgp, steps=10),
        "vssgp": lambda: fit(rff.fit_vssgp, steps=10, key=key),
        "deep vssgp": lambda: fit(rff.fit_vssgp, made["deep"](), steps=10, key=key),
        "deep map": lambda: fit(ensemble, made["deep"](), method="map", steps=10),
        "relu map": lambda: fit(ensemble, made["relu"](), method="map", steps=10),
        "map": lambda: fit(ensemble, fourier(matern), method="map", steps=10),
        "ridge": lambda: fit(ensemble, method="ridge"),
        "randomized prior": lambda: fit(ensemble),
        "pathwise": lambda: fit(rff.fit_pathwise, key=key, n_members=3),
    }
    for sampler in ("iid", "orthogonal", "sobol"):
        made[f"{sampler} rbf"] = partial(fourier, rbf, sampler=sampler)
        made[f"{sampler} matern"] = partial(fourier, matern, sampler=sampler)
    ensemble = partial(rff.fit_ensemble, key=key, n_members=3)

    def fit(function, features=None, **options):
        features = fourier(rbf) if features is None else features
        return function(features, X, Y[:, 0], ridge=0.1, **options)

    return made


def answers(thing):
    if isinstance(thing, rff.AbstractKernel):
        found = {"gram": thing(X, NEW), "diagonal": thing.diagonal(NEW)}
    elif isinstance(thing, rff.AbstractFeatures):
        x = NEW[:, : thing.n_dims]
        found = {"matrix": thing(x)}
        if isinstance(thing, rff.ReLUFeatures | rff.TanhFeatures | rff.DeepFeatures):
            found["redrawn"] = thing.redraw(key=jax.random.key(8))(x)
    else:
        methods = {"predict", "predict_std", "predict_members"} & set(dir(thing))
        found = {name: getattr(thing, name)(NEW) for name in methods}
        found |= {name: getattr(thing, name, 0) for name in ("losses", "elbo")}
        if getattr(thing, "trajectory", None) and hasattr(thing.features, "draws"):
            found["path"] = thing.trajectory.frequencies
    return {name: np.asarray(values) for name, values in found.items()}


class Unpickler(pickle.Unpickler):
    """The reader's own classes were stored from a script."""

    def find_class(self, module, name):
        is_readers = module == "__main__"
        return globals()[name] if is_readers else super().find_class(module, name)


@pytest.fixture(scope="module")
def stored():
    return Unpickler(io.BytesIO(STORED.read_bytes())).load()


def assert_answers(thing, expected):
    found = answers(thing)
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("name", recipes())
def test_a_stored_object_answers_as_it_did(stored, name):
    assert_answers(*stored[name])


@pytest.mark.parametrize("name", recipes())
def test_the_same_program_and_key_give_the_same_answers(stored, name):
    assert_answers(recipes()[name](), stored[name][1])


@pytest.mark.parametrize(
    "path",
    """checks.points chunks.map_rows datasets.sine diagnostics.coverage
    ensemble.fit_ensemble ensemble.EnsembleModel evidence.log_evidence exact.fit_exact
    exact.ExactModel features.abstract.AbstractFeatures features.deep.DeepFeatures
    features.fourier.FourierFeatures features.nystrom.NystromFeatures
    features.polynomial.PolynomialFeatures features.radial.RadialFeatures
    features.relu.ReLUFeatures features.sigmoidal.TanhFeatures
    features.spectra.Periodogram fixed.fit_fixed fixed.FixedModel
    hyperparameters.with_noise
    kernels.abstract.AbstractKernel kernels.dot_product.ArcSine kernels.stationary.RBF
    learned.fit_learned learned.LearnedModel linalg.cholesky map_members.train_members
    memory.set_memory_limit pathwise.fit_pathwise plots.band progress.progress_bar
    results.finite ridge.normal_equations samplers.SAMPLERS slider.slider ssgp.fit_ssgp
    training.descend trig.cos_sin tuning.tune variational.best_head vssgp.fit_vssgp
    """.split(),  # noqa: SIM905
)
def test_an_old_path_still_imports(path):
    module_name, _, name = f"rffedu.{path}".rpartition(".")
    found = getattr(importlib.import_module(module_name), name)
    assert found is getattr(rff, name) if name in rff.__all__ else found
    top = path.partition(".")[0]
    assert getattr(rff, top) is importlib.import_module(f"rffedu.{top}")


def test_a_stored_model_gains_what_its_state_allows(stored, key):
    for name in ("exact", "fixed", "dual", "ssgp"):
        model, expected = stored[name]
        variances = np.diagonal(model.predict_cov(NEW)).T
        np.testing.assert_allclose(variances, expected["predict_std"] ** 2)
        assert model.sample(NEW, key=key).shape == (1, *expected["predict"].shape)
        with pytest.raises(ValueError, match="Fit it again"):
            model.update(NEW, expected["predict"])
