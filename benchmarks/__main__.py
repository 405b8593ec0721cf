"""Run the benchmarks, and print the tables of docs/performance.md."""

import argparse
from importlib.metadata import version
from pathlib import Path

from . import accuracy, classes, few_rows, scaling, sets, speed

PARTS = ("large", "small", "few-rows", "classes", "scaling", "core")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="a folder with data sets anywhere below it")
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="the tables to print")
    add("--no-speed", action="store_true", help="leave out scaling and core")
    add("--splits", type=int, default=20, help="the most splits to run the default on")
    add("--peer-splits", type=int, default=2, help="and the slow peers, on large sets")
    add("--grid-splits", type=int, default=0, help="and a grid search, on small sets")
    add("--grid-columns", type=int, default=1024, help="the grid search's features")
    options = parser.parse_args()
    if options.splits < max(2, options.peer_splits, options.grid_splits):
        parser.error("--splits must be at least 2, and at least those of the peers.")
    large, small = sets.find(options.data) if options.data else ([], [])
    parts = set(options.only) - ({"scaling", "core"} if options.no_speed else set())

    libraries = ("jax", "numpy", "scipy", "scikit-learn")
    print(", ".join(f"{name} {version(name)}" for name in libraries))
    if not options.data:
        print("For the published splits as well: make bench DATA=folder")
    if large and "large" in parts:
        accuracy.large_sets(large, options.splits, options.peer_splits)
    if small and "small" in parts:
        grid = options.grid_splits, options.grid_columns
        accuracy.small_sets(small, options.splits, *grid)
    if "few-rows" in parts:
        few_rows.report()
    if "classes" in parts:
        classes.report(large, options.peer_splits)
    if "scaling" in parts:
        scaling.report()
    if "core" in parts:
        speed.report()


if __name__ == "__main__":
    main()
