"""The module paths of the first release, which programs and pickles still name."""

import sys
from importlib import import_module

_MOVED = {
    "_checks.inputs": "checks",
    "_checks.results": "results",
    "_checks.sizes": "memory",
    "_numerics.chunks": "chunks",
    "_numerics.descent": "training",
    "_numerics.linalg": "linalg",
    "_numerics.progress": "progress",
    "_numerics.trig": "trig",
    "features.networks": "features.relu features.sigmoidal",
    "features.samplers": "samplers",
    "fits.ensemble": "ensemble",
    "fits.evidence": "evidence",
    "fits.exact": "exact",
    "fits.fixed": "fixed ridge",
    "fits.learned": "learned",
    "fits.map_members": "map_members",
    "fits.pathwise": "pathwise",
    "fits.ssgp": "ssgp",
    "fits.training": "hyperparameters",
    "fits.tuning": "tuning",
    "fits.variational": "variational",
    "fits.vssgp": "vssgp",
}


def keep_old_paths() -> None:
    for new, old_paths in _MOVED.items():
        for old in old_paths.split():
            module = sys.modules[f"rffedu.{old}"] = import_module(f"rffedu.{new}")
            parent, _, name = f"rffedu.{old}".rpartition(".")
            setattr(sys.modules[parent], name, module)
    abstract, combined = (
        import_module(f"rffedu.kernels.{m}") for m in ("abstract", "combined")
    )
    for name in ("Sum", "Product", "Constant"):
        setattr(abstract, f"_{name}", getattr(combined, name))
