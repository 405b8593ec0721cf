import ast
import doctest
import importlib
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import pytest

import rffedu as rff
from rffedu import datasets, plots

PROJECT = Path(__file__).parent.parent
EXAMPLES = [
    example
    for module in pkgutil.walk_packages(rff.__path__, "rffedu.")
    for example in doctest.DocTestFinder().find(importlib.import_module(module.name))
    if example.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_docstring_examples(example, key):
    x = jnp.linspace(-1, 1, 100)
    modules = {"jax": jax, "jnp": jnp, "rff": rff, "plots": plots, "datasets": datasets}
    example.globs = modules | {"key": key, "x": x, "y": jnp.sin(3 * x)}
    assert doctest.DocTestRunner().run(example).failed == 0


def test_every_public_name_is_in_the_reference():
    reference = (PROJECT / "book" / "api.md").read_text(encoding="utf-8")
    assert [
        name for name in rff.__all__ if f":: rffedu.{name}\n" not in reference
    ] == []


def test_importing_changes_no_global_state():
    program = """
import jax, matplotlib
def state():
    return dict(jax.config.values), dict(dict.items(matplotlib.rcParams))
before = state()
import rffedu, rffedu.datasets, rffedu.plots
after = state()
print(before[0].items() <= after[0].items(), before[1] == after[1], jax.live_arrays())
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output == "True True []\n"


def test_importing_leaves_the_slow_parts_of_scipy_until_they_are_used():
    program = "import sys, rffedu; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "rffedu.fits.tuning" in loaded
    assert not {"scipy.optimize", "scipy.signal", "scipy.stats"} & set(loaded)


def test_the_references_recipes_run(key, tmp_path, monkeypatch):
    reference = (PROJECT / "book" / "api.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    x = jnp.linspace(-1, 1, 100)
    names = {"jax": jax, "jnp": jnp, "key": key, "x": x, "y": jnp.sin(3 * x)}
    for code in re.findall(r"```python\n(.*?)```", reference, re.S):
        exec(code, names)
    assert jnp.array_equal(
        names["loaded"].predict_std(x), names["model"].predict_std(x)
    )
    assert names["loss"](names["network"]) < 1e-3
    assert names["network"].features == names["features"]


def test_imports_run_one_way_through_the_layers():
    layers = ["_checks", "_numerics", "_module", "kernels", "features", "fits"]
    for depth, layer in enumerate(layers):
        for path in PROJECT.glob(f"rffedu/{layer}/*.py"):
            nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            outside = [node for node in nodes if getattr(node, "level", 0) == 2]
            reached = {node.module.partition(".")[0] for node in outside}
            assert reached <= set(layers[:depth]), path


def test_the_readmes_examples_run_in_order():
    readme, names = (PROJECT / "README.md").read_text(encoding="utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", readme, re.S)[:2]:
        exec(code, names)
    assert jnp.allclose(names["season"], jnp.sin(10 * jnp.pi * names["x"]), atol=0.1)
