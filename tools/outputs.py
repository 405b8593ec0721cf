"""Where a chapter's outputs are kept, and whether they belong to its present code.

They are in its committed notebook, unless a later run in _build/runs supersedes that.
"""

import hashlib
import json
import re
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

PROJECT = Path(__file__).parent.parent
BOOK = PROJECT / "book"
STORED = PROJECT / "notebooks"
RUNS = PROJECT / "_build" / "runs"

_LIBRARIES = ["rffedu", "jax", "equinox", "optax", "numpy", "scipy", "scikit-learn"]
_LIBRARIES += ["statsmodels", "matplotlib"]
_FORM_TITLE = re.compile(r"\A# @title .*\n")


class Run(NamedTuple):
    program: list[str]
    outputs: list[list[NotebookNode]]
    libraries: dict[str, str]

    @property
    def metadata(self) -> dict[str, object]:
        """For a notebook that holds this run. The digest gives away an edit by hand."""
        return {"libraries": self.libraries, "digest": _digest(self[:2])}


def installed_libraries() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


def find_run(name: str, program: list[str]) -> Run | None:
    """The latest outputs of exactly this program, or None if it has to run."""
    return next((run for run in _runs(name) if run.program == program), None)


def draft_outputs(name: str, program: list[str]) -> list[list[NotebookNode] | None]:
    """For each cell, what the same code gave last time, whatever came before it."""
    known: dict[str, list[NotebookNode]] = {}
    for run in reversed(_runs(name)):
        known |= dict(zip(run.program, run.outputs, strict=True))
    return [known.get(code) for code in program]


def save_run(name: str, run: Run, package: str) -> None:
    cells = [
        new_code_cell(code, outputs=outputs)
        for code, outputs in zip(run.program, run.outputs, strict=True)
    ]
    metadata = {"rffedu": run.metadata | {"package": package}}
    RUNS.mkdir(parents=True, exist_ok=True)
    # A preview may read the run at any moment.
    partial = RUNS / f"{name}.partial"
    nbformat.write(new_notebook(cells=cells, metadata=metadata), partial)
    partial.replace(RUNS / f"{name}.ipynb")


def read_run(path: Path) -> Run | None:
    """The run in a notebook, unless that is missing, damaged, edited or outdated."""
    try:
        notebook = nbformat.v4.reads(path.read_text(encoding="utf-8"))
    except (FileNotFoundError, ValueError):
        return None
    record = notebook.metadata.get("rffedu", {})
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    run = Run(
        [_FORM_TITLE.sub("", cell.source) for cell in cells],
        [cell.outputs for cell in cells],
        record.get("libraries", {}),
    )
    is_intact = record.get("digest") == run.metadata["digest"]
    # A committed notebook names no package: nbval holds it to the present one.
    is_outdated = "package" in record and record["package"] != package_digest()
    return run if is_intact and not is_outdated else None


def _runs(name: str) -> list[Run]:
    paths = [folder / f"{name}.ipynb" for folder in (RUNS, STORED)]
    return [run for path in paths if (run := read_run(path))]


def package_digest() -> str:
    """What a run depends on, besides its own code."""
    files = sorted(PROJECT.glob("rffedu/**/*.py"))
    return _digest([installed_libraries(), *(f.read_text("utf-8") for f in files)])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
