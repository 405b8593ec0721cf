"""Read data sets with published splits, in either of two layouts."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Split(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    x_test: np.ndarray
    y_test: np.ndarray


def find(folder: Path) -> tuple[list[Path], list[Path]]:
    """The sets whose splits are masks, and those whose splits are lists of indices."""
    masked = sorted(path.parent for path in folder.rglob("test_mask.csv.gz"))
    indexed = sorted(path.parent.parent for path in folder.rglob("data/data.txt"))
    if not masked + indexed:
        raise SystemExit(
            f"{folder} holds no NAME/test_mask.csv.gz and no NAME/data/data.txt. "
            "See docs/performance.md."
        )
    return masked, indexed


def splits(folder: Path, most: int) -> list[Split]:
    read = _masked if (folder / "test_mask.csv.gz").exists() else _indexed
    return [split for _, split in zip(range(most), read(folder), strict=False)]


def _masked(folder: Path) -> Iterator[Split]:
    table, masks = (
        np.loadtxt(folder / f"{name}.csv.gz", delimiter=",", ndmin=2)
        for name in ("data", "test_mask")
    )
    x, y = table[:, :-1], table[:, -1]
    for is_test in masks.T == 1:
        yield Split(x[~is_test], y[~is_test], x[is_test], y[is_test])


def _indexed(folder: Path) -> Iterator[Split]:
    def indices(name: str) -> np.ndarray:
        return np.loadtxt(folder / "data" / f"index_{name}.txt", dtype=int, ndmin=1)

    table = np.loadtxt(folder / "data" / "data.txt")
    x, y = table[:, indices("features")], table[:, indices("target")[0]]
    for number in range(len(list(folder.glob("data/index_test_*.txt")))):
        train, test = indices(f"train_{number}"), indices(f"test_{number}")
        yield Split(x[train], y[train], x[test], y[test])
