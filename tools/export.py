"""Export a built page as a plain notebook: prose from the HTML, code from the run."""

import functools
from pathlib import Path

from bs4 import Tag
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from .chapters import VALUES_TAG, code_of
from .outputs import Run
from .prose import read_article, to_markdown

_CELL_MARK = "\ue000"
NOTEBOOK_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def plain_notebook(html: Path, page: NotebookNode, run: Run) -> NotebookNode:
    """The notebook for one page. It depends on nothing but the page and its run."""
    passages = iter(_passages(html, page))
    cells = [new_markdown_cell(next(passages))]
    for cell, outputs in zip(filter(code_of, page.cells), run.outputs, strict=True):
        cells.append(_plain_code_cell(cell, outputs))
        if cell.cell_type == "code":
            cells.append(new_markdown_cell(next(passages)))
    cells = [cell for cell in cells if cell.source]
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
    metadata = NOTEBOOK_METADATA | {"rffedu": run.metadata}
    notebook = new_notebook(cells=cells, metadata=metadata)
    number_cells(notebook)
    return notebook


def _passages(html: Path, page: NotebookNode) -> list[str]:
    """The Markdown before, between and after the code cells."""
    article = read_article(html)
    references = _cited_references(article, html.with_name("references.html"))
    rendered_cells = article.select("div.cell")
    n_cells = sum(cell.cell_type == "code" for cell in filter(code_of, page.cells))
    if len(rendered_cells) != n_cells:
        raise ValueError(
            f"{html.stem} shows {len(rendered_cells)} of its {n_cells} code cells. "
            "Fold cells with hide-input or hide-cell, and remove none."
        )
    for rendered in rendered_cells:
        _replace_with_mark(rendered)
    text = to_markdown(article) + references
    return [passage.strip() for passage in text.split(_CELL_MARK)]


def _replace_with_mark(rendered: Tag) -> None:
    """Leave a mark to split the prose at, followed by the figure's caption."""
    captions = [caption.extract() for caption in rendered.select("figcaption p")]
    for caption in captions:
        if number := caption.select_one(".caption-number"):
            number.name = "strong"
    rendered.clear()
    rendered.extend([_CELL_MARK, *captions])


def _cited_references(article: Tag, references_page: Path) -> str:
    links = article.select('a[href^="references.html#"]')
    cited = {str(link["href"]).partition("#")[2] for link in links}
    entries = [text for key, text in _references(references_page) if key in cited]
    return "\n\n## References\n\n" + "\n".join(entries) if entries else ""


@functools.cache
def _references(page: Path) -> list[tuple[str, str]]:
    return [
        (str(entry["id"]), f"- {to_markdown(paragraph)}")
        for entry in read_article(page).select(".citation")
        for paragraph in entry.select("p")
    ]


def _plain_code_cell(cell: NotebookNode, outputs: list[NotebookNode]) -> NotebookNode:
    tags = cell.metadata.get("tags", [])
    plain = new_code_cell(code_of(cell), outputs=outputs)
    if cell.cell_type != "code":
        plain.metadata.tags = [VALUES_TAG]
        fold(plain, "The numbers in the text above")
    elif "claim" in tags:
        plain.metadata.tags = ["claim"]
        fold(plain, "Check these claims")
    elif "checker" in tags:
        fold(plain, "Run this before the exercises")
    elif "check" in tags:
        fold(plain, "Check your answer")
    elif "experiment" in tags:
        plain.metadata.tags = ["experiment"]
    elif {"hide-input", "hide-cell"} & set(tags):
        is_figure = "figure" in cell.metadata.get("mystnb", {})
        fold(plain, "Draw the figure" if is_figure else "Supporting code")
    return plain


def number_cells(notebook: NotebookNode) -> None:
    """Count the code cells as a run from the top would. nbval skips one without."""
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for count, cell in enumerate(code_cells, start=1):
        cell.execution_count = count
        for output in cell.outputs:
            if output.output_type == "execute_result":
                output.execution_count = count


def fold(cell: NotebookNode, title: str) -> None:
    """Make a code cell a titled form in Colab, and a collapsed cell in JupyterLab."""
    cell.source = f"# @title {title}\n{cell.source}"
    cell.metadata.update(cellView="form", jupyter={"source_hidden": True})
