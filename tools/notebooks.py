"""Compare the committed notebooks with a fresh export, or accept that export.

nbval checks that the committed code gives the committed outputs. This checks the other
half: that the committed code and prose are what the chapters say now.
"""

import argparse
import base64
import difflib
import io
import json
import re
import shutil
import sys
from pathlib import Path

import nbformat
import numpy as np
from PIL import Image

from .outputs import RUNS, read_run

_PICTURE = re.compile(r'(?:"image/png": "|data:image/webp;base64,)([A-Za-z0-9+/=]+)')


def differences(committed: Path, fresh: Path) -> list[str]:
    """One report for each notebook that is missing, left over, edited or stale."""
    old, new = _notebooks(committed), _notebooks(fresh)
    reports = [f"{name} has not been exported." for name in sorted(new.keys() - old)]
    reports += [f"{name} has no page in the book." for name in sorted(old.keys() - new)]
    for name in sorted(old.keys() & new):
        if report := _difference(old[name], new[name]):
            reports.append(report)
    return reports


def accept(committed: Path, fresh: Path) -> list[str]:
    """Write the notebooks that changed, and say which."""
    old, new = _notebooks(committed), _notebooks(fresh)
    committed.mkdir(exist_ok=True)
    for name in old.keys() - new:
        old[name].unlink()
    changed = [
        name
        for name, path in new.items()
        if name not in old
        or _difference(old[name], path)
        or not _show_the_same(old[name], path)
    ]
    for name in changed:
        shutil.copy(new[name], committed)
    return sorted([*changed, *(old.keys() - new)])


def _notebooks(folder: Path) -> dict[str, Path]:
    return {path.name: path for path in folder.glob("*.ipynb")}


def _difference(old: Path, new: Path) -> str:
    if read_run(old) is None:
        return f"{old.name} was edited or damaged after it was exported."
    lines = difflib.unified_diff(
        _lines(old), _lines(new), "committed", "book", lineterm="", n=0
    )
    diff = "\n".join(lines)
    return diff and f"{old.name} is stale:\n{diff}"


def _lines(path: Path) -> list[str]:
    """All but the outputs. The counts matter, since nbval skips a cell without one."""
    lines = []
    for cell in nbformat.read(path, as_version=4).cells:
        was_run = cell.get("execution_count") is not None
        lines += [f"[{cell.cell_type}, run: {was_run}] {cell.metadata}"]
        lines += cell.source.splitlines()
    return lines


def _show_the_same(old: Path, new: Path) -> bool:
    """Pictures go by their pixels, since their bytes name the Matplotlib version."""
    before, after = _outputs_text(old), _outputs_text(new)
    if _PICTURE.sub("", before) != _PICTURE.sub("", after):
        return False
    pairs = zip(_PICTURE.findall(before), _PICTURE.findall(after), strict=True)
    return all(a == b or np.array_equal(_pixels(a), _pixels(b)) for a, b in pairs)


def _outputs_text(path: Path) -> str:
    cells = nbformat.read(path, as_version=4).cells
    return json.dumps([cell.get("outputs") for cell in cells], sort_keys=True)


def _pixels(picture: str) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(picture))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "accept"])
    parser.add_argument("committed", type=Path)
    parser.add_argument("fresh", type=Path)
    arguments = parser.parse_args()
    if not _notebooks(arguments.fresh):
        sys.exit(f"{arguments.fresh} has no notebooks. Run `make book` first.")
    if arguments.action == "accept":
        changed = accept(arguments.committed, arguments.fresh)
        print(f"Changed: {', '.join(changed) or 'no notebook'}.")
        if not (runs := _notebooks(RUNS)):
            print("No chapter ran. After a change in the package: make rerun notebooks")
        for path in runs.values():
            path.unlink()
    elif reports := differences(arguments.committed, arguments.fresh):
        advice = (
            "If the change is intended, run `make notebooks` and commit the result."
        )
        sys.exit("\n\n".join([*reports, advice]))
    print(f"The notebooks in {arguments.committed} match the book.")


if __name__ == "__main__":
    main()
