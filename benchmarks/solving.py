"""The fixed fit, prediction and the median heuristic, and their peers."""

import jax
import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.spatial.distance import pdist
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline, make_pipeline

import rffedu as rff

from .timing import Work

N_DIMS, N_FREQUENCIES, LENGTHSCALE, RIDGE = 16, 512, 4.0, 0.01


def _data(n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n_rows, N_DIMS))
    return x, np.sin(x.sum(axis=1) / 4) + 0.1 * rng.normal(size=n_rows)


def _features() -> rff.FourierFeatures:
    kernel, key = rff.RBF(LENGTHSCALE), jax.random.key(0)
    return rff.FourierFeatures(
        kernel, n_dims=N_DIMS, n_frequencies=N_FREQUENCIES, key=key
    )


def _pipeline() -> Pipeline:
    gamma = 1 / (2 * LENGTHSCALE**2)
    sampler = RBFSampler(gamma=gamma, n_components=2 * N_FREQUENCIES, random_state=0)
    return make_pipeline(sampler, Ridge(alpha=RIDGE))


def fit(n_rows: int) -> Work:
    x, y = _data(n_rows)
    return lambda: rff.fit_fixed(_features(), x, y, ridge=RIDGE)


def pipeline_fit(n_rows: int) -> Work:
    x, y = _data(n_rows)
    return lambda: _pipeline().fit(x, y)


def syrk(n_rows: int) -> Work:
    """ΦᵀΦ alone, with Φ already in memory in the order that BLAS wants."""
    phi = np.random.default_rng(0).random((n_rows, 2 * N_FREQUENCIES))
    return lambda: dsyrk(1.0, phi.T)


def predict(n_rows: int) -> Work:
    x, y = _data(n_rows)
    model = rff.fit_fixed(_features(), x[:2000], y[:2000], ridge=RIDGE)
    return lambda: model.predict(x)


def pipeline_predict(n_rows: int) -> Work:
    x, y = _data(n_rows)
    model = _pipeline().fit(x[:2000], y[:2000])
    return lambda: model.predict(x)


def update(n_rows: int) -> Work:
    """Each call adds one more row to a model of that many."""
    x, y = _data(n_rows + 100)
    model = rff.fit_fixed(_features(), x[:n_rows], y[:n_rows], ridge=RIDGE)
    rows = iter(range(n_rows, len(x)))

    def work() -> jax.Array:
        nonlocal model
        row = [next(rows)]
        model = model.update(x[row], y[row])
        return model.weights

    return work


def median(n_rows: int) -> Work:
    x, _ = _data(n_rows)
    return lambda: rff.median_heuristic(x)


def exact_median(n_rows: int) -> Work:
    x, _ = _data(n_rows)
    return lambda: float(np.median(pdist(x)))
