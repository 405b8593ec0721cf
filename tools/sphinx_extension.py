"""Hooks that fill each page with its stored outputs, and export the notebooks."""

import os
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from PIL import Image
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ExtensionError

from . import (
    chapters,
    folds,
    header,
    links,
    pdf,
    previews,
    search,
    source_links,
    substitutions,
    values,
)
from .export import plain_notebook
from .outputs import PROJECT, RUNS, STORED, Run, draft_outputs, find_run
from .publication import NOTEBOOK_FOLDER, GitHubCommit, repository_url
from .reader_copy import install_cell_source, reader_copy


def setup(app: Sphinx) -> dict[str, Any]:
    # A draft shows chapters that have yet to run, and exports only a page it names.
    app.add_config_value("is_draft", "RFFEDU_DRAFT" in os.environ, "env")
    app.add_config_value("drafted_page", os.environ.get("RFFEDU_DRAFT"), "")
    app.add_config_value("github_commit", GitHubCommit.from_environment(), "html")
    app.add_config_value("repository_url", repository_url(PROJECT), "env")
    app.add_role(chapters.VALUE_ROLE, values.ComputedValue())
    folds.setup(app)
    previews.setup(app)
    pdf.setup(app)
    app.connect("config-inited", _configure)
    app.connect("env-get-outdated", _drafted_pages)
    app.connect("source-read", _prepare_source)
    # The theme builds its header buttons at priority 501.
    app.connect("html-page-context", header.add_buttons, priority=600)
    app.connect("html-page-context", header.drop_unused_scripts, priority=900)
    app.connect("viewcode-follow-imported", source_links.defining_module)
    app.connect("viewcode-find-source", source_links.source_and_tags)
    app.connect("doctree-resolved", links.refine)
    app.connect("build-finished", _finish)
    return {"parallel_read_safe": True}


def _configure(app: Sphinx, config: Config) -> None:
    config.templates_path.insert(0, str(Path(__file__).with_name("templates")))
    config.myst_substitutions["source"] = substitutions.source(config.repository_url)
    # In a draft, a table that changed would have every page read again.
    table = (
        "" if config.is_draft else substitutions.library_versions(_runs(app).values())
    )
    config.myst_substitutions["library_versions"] = table


def _drafted_pages(app: Sphinx, *changes: Any) -> list[str]:
    """Read the named page each time, or else its warnings would show only once."""
    return [app.config.drafted_page] if app.config.drafted_page else []


def _prepare_source(app: Sphinx, docname: str, source: list[str]) -> None:
    page = chapters.read_page(source[0], docname)
    if program := chapters.program(page):
        page.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
        chapters.fill_in(page, _outputs(app, docname, program))
    source[0] = nbformat.writes(page)


def _outputs(app: Sphinx, name: str, program: list[str]) -> list[Any]:
    if not app.config.is_draft:
        return _required_run(name, program).outputs
    for path in (RUNS / f"{name}.ipynb", STORED / f"{name}.ipynb"):
        if path.exists():
            app.env.note_dependency(str(path))
    if run := find_run(name, program):
        return run.outputs
    app.env.note_reread()
    return draft_outputs(name, program)


def _required_run(name: str, program: list[str]) -> Run:
    if run := find_run(name, program):
        return run
    raise ExtensionError(f"book/{name}.md has code that has not run. Use: make book")


def _exported_pages(app: Sphinx) -> dict[str, NotebookNode]:
    if app.config.is_draft and not app.config.drafted_page:
        return {}
    return chapters.read_chapters(Path(app.srcdir), app.config.drafted_page)


def _runs(app: Sphinx) -> dict[str, Run]:
    pages = _exported_pages(app).items()
    return {name: _required_run(name, chapters.program(page)) for name, page in pages}


def _finish(app: Sphinx, error: Exception | None) -> None:
    if app.builder.format != "html":
        return
    if error is None:
        _write_notebooks(app)
    if not app.config.is_draft:
        _lighten_figures(Path(app.outdir))
    if error is None and not app.config.is_draft:
        search.write_index(Path(app.outdir), sorted(app.env.found_docs))


def _write_notebooks(app: Sphinx) -> None:
    site, commit, pages = (
        Path(app.outdir),
        app.config.github_commit,
        _exported_pages(app),
    )
    if not pages:
        return
    plain_folder, reader_folder = site.parent / "notebooks", site / NOTEBOOK_FOLDER
    for folder in (plain_folder, reader_folder):
        folder.mkdir(exist_ok=True)
    install = install_cell_source(commit.pip_url if commit else None)
    for name, page in pages.items():
        run = _required_run(name, chapters.program(page))
        notebook = plain_notebook(site / f"{name}.html", page, run)
        nbformat.write(notebook, plain_folder / f"{name}.ipynb")
        nbformat.write(reader_copy(notebook, install), reader_folder / f"{name}.ipynb")
    # Without this file, GitHub Pages leaves out folders such as _static.
    (site / ".nojekyll").touch()


def _lighten_figures(site: Path) -> None:
    """A plot needs only a palette, which takes less than half the bytes."""
    for path in site.glob("_images/*.png"):
        with Image.open(path) as image:
            if image.mode == "RGBA":
                image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(
                    path
                )
