"""Open the notebooks that people are given in JupyterLab itself."""

import os
import re
import secrets
import shutil
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from tools.course.release import release
from tools.course.sets import load_sets

SETS = load_sets(None)
OPEN = """async name => {
    await jupyterapp.restored;
    window.panel?.dispose();
    const kernelPreference = {shouldStart: false, canStart: false};
    const options = {path: name, factory: "Notebook", kernelPreference};
    window.panel = await jupyterapp.commands.execute("docmanager:open", options);
    await panel.context.ready;
}"""
# A notebook draws only the cells in view, so hand each one to its renderer.
RENDER = """async sources => {
    const {rendermime} = panel.content, found = {formulas: [], errors: [], text: ""};
    const mathjax = await rendermime.latexTypesetter.mathDocument();
    for (const source of sources) {
        const renderer = rendermime.createRenderer("text/markdown");
        const data = {"text/markdown": source};
        await renderer.renderModel(rendermime.createModel({data}));
        mathjax.clear();
        mathjax.options.elements = [renderer.node];
        mathjax.findMath().compile();
        for (const item of mathjax.math) {
            if (item.display === null) continue;
            found.formulas.push(item.math);
            item.root.walkTree(node => {
                if (node.kind == "merror" || node.attributes?.get("mathcolor") == "red")
                    found.errors.push(item.math);
            });
        }
    }
    mathjax.clear();
    return found;
}"""


@pytest.fixture(scope="module")
def folder(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab") / "notebooks"
    shutil.copytree(site / "notebooks", folder)
    release(SETS, folder)
    return folder


@pytest.fixture(scope="module")
def lab(browser, folder):
    home, token = folder.parent, secrets.token_hex()
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    options += ["--expose-app-in-browser", "--LabApp.news_url=None"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options += ["--LabApp.extension_manager=readonly"]
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=folder,
        env={"HOME": str(home), "PATH": os.environ["PATH"], "JUPYTER_TOKEN": token},
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            found = (re.search(r"http://127.0.0.1:\d+", line) for line in server.stderr)
            address = next(filter(None, found))[0]
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.route(lambda url: not url.startswith(address), lambda r: r.abort())
            page.goto(f"{address}/lab?token={token}")
            page.wait_for_function("window.jupyterapp")
            page.evaluate(OPEN, "index.ipynb")
            yield page
            page.close()
        finally:
            server.kill()


def require_formulas_as_written(lab, path):
    cells = nbformat.read(path, as_version=4).cells
    sources = [cell.source for cell in cells if cell.cell_type == "markdown"]
    found = lab.evaluate(RENDER, sources)
    assert found["errors"] == []

    prose = re.sub(r"```.*?```|`[^`\n]*`|\\\$", "", "\n".join(sources), flags=re.S)
    unquoted = re.sub(r"^ *(> ?)+", "", prose, flags=re.M)
    written = [tex for _, tex in re.findall(r"(\$\$?)(.+?)\1", unquoted, flags=re.S)]
    assert [tex.split() for tex in found["formulas"]] == [
        tex.split() for tex in written
    ]


def test_a_chapters_formulas_are_typeset_as_written(lab, folder, notebook_name):
    require_formulas_as_written(lab, folder / f"{notebook_name}.ipynb")


@pytest.mark.parametrize("name", [item.name for item in SETS])
def test_a_problem_sets_formulas_are_typeset_as_written(lab, folder, name):
    require_formulas_as_written(lab, folder / "instructor" / f"{name}-solutions.ipynb")


def test_a_quoted_formula_on_several_lines_is_caught(lab, tmp_path):
    cell = nbformat.v4.new_markdown_cell("> $$\n> a = b\n> $$")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "bad.ipynb")
    with pytest.raises(AssertionError, match="'>'"):
        require_formulas_as_written(lab, tmp_path / "bad.ipynb")


def test_the_unfolded_install_cell_fits_on_a_screen(lab):
    lab.evaluate(OPEN, "index.ipynb")
    cell = lab.locator(".jp-CodeCell").first
    cell.locator(".jp-InputPlaceholder .jp-Placeholder-content").click()
    expect(cell).to_contain_text("b64decode")
    assert cell.bounding_box()["height"] < 900


def test_a_slider_says_how_to_wake_it_until_it_is_trusted(lab, folder):
    notebook = nbformat.read(folder / "bochner.ipynb", as_version=4)
    notebook.cells = [next(c for c in notebook.cells if "plots.slider(" in c.source)]
    nbformat.write(notebook, folder / "slider.ipynb")
    lab.evaluate(OPEN, "slider.ipynb")
    note, frame = (
        lab.get_by_text("To wake the slider"),
        lab.locator(".slider-figure img"),
    )
    expect(note).to_be_visible()
    expect(frame.filter(visible=True)).to_have_count(1)

    lab.evaluate("void jupyterapp.commands.execute('notebook:trust')")
    lab.locator(".jp-Dialog button.jp-mod-accept", has_text="Trust").click()
    expect(note).to_be_hidden()
    lab.locator(".slider-figure input").press("End")
    expect(frame.last).to_be_visible()
