"""A reader's own map or kernel works with the fits."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

import rffedu as rff


class Tanh(rff.AbstractFeatures):
    slopes: jax.Array
    gain: jax.Array
    n_dims: int = 2
    n_features: int = 12

    def __call__(self, x):
        return self.gain * jnp.tanh(jnp.matmul(x, self.slopes, precision="highest"))


class RandomTanh(Tanh):
    trainable = ("slopes",)

    def redraw(self, *, key):
        return RandomTanh(jax.random.normal(key, self.slopes.shape), self.gain)


class Quadratic(rff.AbstractKernel):
    def __call__(self, x, z):
        return (1 + x @ z.T) ** 2


@pytest.fixture
def arrays(key):
    return jax.random.normal(key, (2, 12)), jnp.array(0.5)


def test_fixed_fit(arrays, data):
    x, y, z = data
    features = Tanh(*arrays)
    expected = Ridge(0.1, fit_intercept=False).fit(features(x), y).predict(features(z))
    model = rff.fit_fixed(features, x, y, ridge=0.1, fit_intercept=False)
    np.testing.assert_allclose(model.predict(z), expected)


@pytest.mark.parametrize(("kind", "gain_moves"), [(Tanh, True), (RandomTanh, False)])
def test_training_moves_only_what_is_trainable(arrays, data, kind, gain_moves):
    model = rff.fit_learned(kind(*arrays), *data[:2], ridge=0.1, steps=50)
    assert np.all(model.features.slopes != arrays[0])
    assert (model.features.gain != arrays[1]) == gain_moves


@pytest.mark.parametrize("method", ["ridge", "randomized_prior", "map"])
def test_ensembles_need_only_redraw(arrays, data, key, method):
    x, y, z = data
    options = {"ridge": 0.1, "key": key, "n_members": 3, "method": method}
    model = rff.fit_ensemble(RandomTanh(*arrays), x, y, **options)
    assert model.features.slopes.shape == (3, 2, 12)
    assert np.all(model.predict_std(z) > 0)
    with pytest.raises(TypeError, match="define redraw"):
        rff.fit_ensemble(Tanh(*arrays), x, y, **options)


def test_a_wrong_feature_count_is_named(arrays, data):
    with pytest.raises(ValueError, match=r"n_features=5.*\(60, 12\)"):
        rff.fit_fixed(Tanh(*arrays, n_features=5), *data[:2], ridge=0.1)


def test_tune_says_what_a_map_lacks(arrays, data):
    with pytest.raises(TypeError, match="lengthscale and variance"):
        rff.tune(Tanh(*arrays), *data[:2])


def test_a_readers_kernel(data):
    x, y, z = data
    reference = KernelRidge(alpha=0.1, kernel="poly", degree=2, gamma=1).fit(x, y)
    model = rff.fit_exact(Quadratic(), x, y, ridge=0.1, fit_intercept=False)
    np.testing.assert_allclose(model.predict(z), reference.predict(z))
    assert np.all(model.predict_std(z) ** 2 < np.diag(Quadratic()(z, z)))
