"""The regressor's defaults on published splits, beside published scores and peers."""

import functools
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import sem

from rffedu import plots

from . import regressors
from .regressors import Scores, scores
from .tables import header, row

# The lowest mean test RMSE for each set in Table 1 of the supplement to Yang, Smola,
# Song and Wilson (2015), "À la Carte: Learning Fast Kernels".
PAPER = {
    "elevators": "0.086",
    "kin40k": "0.06",
    "pol": "4.3",
    "protein": "0.47",
    "pumadyn32nm": "0.20",
}
# Test RMSE and log-likelihood of a grid-searched MC-dropout network over the 20 splits,
# from the README of yaringal/DropoutUncertaintyExps on GitHub.
DROPOUT = {
    "yacht": "0.67, -1.25",
    "energy": "0.54, -1.21",
    "concrete": "4.82, -2.93",
    "kin8nm": "0.08, 1.14",
    "power-plant": "4.01, -2.80",
}
METHODS = ("Default", "Fixed", "Boosted trees", "MLP")
FIGURE = Path("_build/error-against-seconds.png")


def large_sets(sets: list[Path], n_splits: int, n_peer_splits: int) -> None:
    header("Set", "RMSE", "Paper's best", "Boosted trees", "Coverage", "Learned")
    runs = {}
    for folder in sets:
        ours = scores(regressors.default, folder, n_splits)
        trees = scores(regressors.trees, folder, n_splits)
        errors = _mean(ours.rmse), PAPER.get(folder.name, ""), _mean(trees.rmse)
        row(folder.name, *errors, f"{ours.coverage.mean():.1%}", _learned(ours))
        if n_peer_splits:
            fixed = scores(regressors.fixed, folder, n_peer_splits)
            network = scores(regressors.network, folder, n_peer_splits)
            runs[folder.name] = [ours, fixed, trees, network]
    if runs:
        _plot(_errors_and_seconds(METHODS, runs, n_peer_splits), list(runs))


def small_sets(sets: list[Path], n_splits: int, n_grid_splits: int, width: int) -> None:
    header("Set", "RMSE", "Log-likelihood", "Coverage", "Learned", "MC dropout")
    runs = {}
    for folder in sets:
        ours = scores(regressors.default, folder, n_splits)
        means = _mean(ours.rmse), _mean(ours.log_likelihood)
        published = DROPOUT.get(folder.name, "")
        row(
            folder.name,
            *means,
            f"{ours.coverage.mean():.1%}",
            _learned(ours),
            published,
        )
        if n_grid_splits:
            grid = functools.partial(regressors.grid_search, columns=width)
            runs[folder.name] = [ours, scores(grid, folder, n_grid_splits)]
    if runs:
        _errors_and_seconds(("Default", "Grid search"), runs, n_grid_splits)


def _mean(values: np.ndarray) -> str:
    return f"{values.mean():#.3g} ± {sem(values):.1g}"


def _learned(ours: Scores) -> str:
    return f"{ours.is_learned.sum():.0f} of {len(ours.is_learned)}"


def _errors_and_seconds(
    methods: tuple[str, ...], runs: dict[str, list[Scores]], n_splits: int
) -> np.ndarray:
    """Print the means over the first splits, and return them by set and method."""
    header("RMSE, seconds", *methods)
    means = np.array(
        [
            [
                (one.rmse[:n_splits].mean(), one.seconds[:n_splits].mean())
                for one in each
            ]
            for each in runs.values()
        ]
    )
    for name, pairs in zip(runs, means, strict=True):
        row(name, *(f"{error:#.3g}, {seconds:.1f}" for error, seconds in pairs))
    row("Total seconds", *(f"{total:.0f}" for total in means[..., 1].sum(axis=0)))
    return means


def _plot(means: np.ndarray, names: list[str]) -> None:
    colors = [plots.line_style(name)["color"] for name in ("learned", "fixed")]
    styles = list(zip(METHODS, "osD^", [*colors, "black", "gray"], strict=True))
    size = (1 + 1.8 * len(names), 3)
    figure, axes = plt.subplots(
        1, len(names), sharex=True, squeeze=False, figsize=size, layout="constrained"
    )
    for ax, name, pairs in zip(axes[0], names, means, strict=True):
        for (method, marker, color), (error, seconds) in zip(
            styles, pairs, strict=True
        ):
            ax.plot(seconds, error, marker, color=color, label=method, clip_on=False)
        if name in PAPER:
            ax.axhline(float(PAPER[name]), ls=":", c="gray", label="Paper's best")
        ax.set(title=name, xlabel="seconds", xscale="log")
        ax.set_ylim(0, 1.1 * ax.get_ylim()[1])
        ax.xaxis.set_major_formatter("{x:g}")
    axes[0, 0].set(ylabel="test RMSE")
    entries = axes[0, 0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside upper center", ncols=5, frameon=False)
    FIGURE.parent.mkdir(exist_ok=True)
    figure.savefig(FIGURE, dpi=130)
    print(f"\nThe figure is in {FIGURE}.")
