"""Random Fourier features as scikit-learn estimators.

They take arrays or data frames, return NumPy arrays, and solve in float64 whatever JAX
is set to. Their fitted state is plain arrays and numbers, so pickles stay loadable.
"""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ModuleNotFoundError(
        "rffedu.estimators needs scikit-learn 1.6 or later: pip install scikit-learn"
    )

from .classifier import RFFClassifier
from .regressor import RFFRegressor
from .sampler import RFFSampler

__all__ = ["RFFClassifier", "RFFRegressor", "RFFSampler"]
