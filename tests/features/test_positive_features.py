"""The positive features that the chapter on modern networks defines for itself."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

CHAPTER = Path(__file__).parents[2] / "book" / "modern-networks.md"
PAIRS = {
    "equal": ([0.3, -0.2, 0.3], [0.3, -0.2, 0.3]),
    "perpendicular": ([0.6, 0.0, 0.0], [0.0, 0.0, 0.7]),
    "obtuse and long": ([1.5, -1.0, 0.5], [-1.0, 1.2, 0.1]),
    "one at the origin": ([0.0], [0.8]),
}
TRIALS = 200_000


@pytest.fixture(scope="module")
def positive_features():
    cells = re.findall(
        r"```\{code-cell\}\n(.*?)\n```", CHAPTER.read_text("utf-8"), re.S
    )
    (cell,) = [cell for cell in cells if "def positive_features(" in cell]
    assert all(isinstance(node, ast.FunctionDef) for node in ast.parse(cell).body)
    namespace = {"np": np}
    exec(cell, namespace)
    return namespace["positive_features"]


def estimates(features, pair, width):
    """Independent estimates of the kernel, each from `width` frequencies."""
    omega = np.random.default_rng(0).normal(size=(len(pair[0]), TRIALS * width))
    products = features(np.array(pair), omega).prod(axis=0)
    return TRIALS * products.reshape(TRIALS, width).sum(axis=1)


@pytest.mark.parametrize("width", [1, 8])
@pytest.mark.parametrize("pair", PAIRS.values(), ids=PAIRS)
def test_mean_and_variance_are_within_five_standard_errors(
    positive_features, pair, width
):
    x, z = np.array(pair)
    kernel, w = np.exp(x @ z), np.exp(np.sum((x + z) ** 2))
    variance = kernel**2 * (w - 1) / width
    # One term is log-normal, and averaging divides its excess kurtosis by the width.
    kurtosis = 3 + (w**4 + 2 * w**3 + 3 * w**2 - 6) / width
    found = estimates(positive_features, pair, width)
    assert abs(found.mean() - kernel) < 5 * np.sqrt(variance / TRIALS)
    assert abs(found.var() / variance - 1) < 5 * np.sqrt((kurtosis - 1) / TRIALS)


@pytest.mark.parametrize("width", [1, 7])
def test_opposite_vectors_are_exact_at_any_width(positive_features, width):
    rng = np.random.default_rng(0)
    x, omega = rng.normal(size=(5, 3)), rng.normal(size=(3, width))
    products = positive_features(x, omega) * positive_features(-x, omega)
    np.testing.assert_allclose(products.sum(axis=1), np.exp(-np.sum(x**2, axis=1)))


def test_there_is_one_positive_feature_for_each_frequency(positive_features):
    rng = np.random.default_rng(0)
    found = positive_features(3 * rng.normal(size=(5, 3)), rng.normal(size=(3, 7)))
    assert found.shape == (5, 7)
    assert (found > 0).all()
