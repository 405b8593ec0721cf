"""Random Fourier features, kernels and their fits.

Every model is ``f(x) = Φ(x)·β + b``. Choose a feature map Φ, then choose a fit.
"""

from . import _released
from ._checks.sizes import set_memory_limit
from .diagnostics import approximation_error, coverage, median_heuristic
from .features.abstract import AbstractFeatures
from .features.deep import DeepFeatures
from .features.fourier import FourierFeatures
from .features.networks import ReLUFeatures, SigmoidFeatures, TanhFeatures
from .features.nystrom import NystromFeatures
from .features.polynomial import PolynomialFeatures
from .features.radial import RadialFeatures
from .fits.ensemble import fit_ensemble
from .fits.evidence import log_evidence
from .fits.exact import fit_exact
from .fits.fixed import fit_fixed
from .fits.learned import fit_learned
from .fits.pathwise import fit_pathwise
from .fits.ssgp import fit_ssgp
from .fits.tuning import tune
from .fits.vssgp import fit_vssgp
from .kernels.abstract import AbstractKernel
from .kernels.dot_product import ArcCosine, ArcSine, Exponential, Polynomial
from .kernels.periodic import Cosine, Periodic
from .kernels.stationary import RBF, Matern

_released.keep_old_paths()

__version__ = "0.1.0"

__all__ = [
    "RBF",
    "AbstractFeatures",
    "AbstractKernel",
    "ArcCosine",
    "ArcSine",
    "Cosine",
    "DeepFeatures",
    "Exponential",
    "FourierFeatures",
    "Matern",
    "NystromFeatures",
    "Periodic",
    "Polynomial",
    "PolynomialFeatures",
    "RadialFeatures",
    "ReLUFeatures",
    "SigmoidFeatures",
    "TanhFeatures",
    "approximation_error",
    "coverage",
    "fit_ensemble",
    "fit_exact",
    "fit_fixed",
    "fit_learned",
    "fit_pathwise",
    "fit_ssgp",
    "fit_vssgp",
    "log_evidence",
    "median_heuristic",
    "set_memory_limit",
    "tune",
]
