import base64
import io

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image, PngImagePlugin

from tools.notebooks import accept, differences
from tools.outputs import Run


def picture(color="red", software="1"):
    file, info = io.BytesIO(), PngImagePlugin.PngInfo()
    info.add_text("Software", software)
    Image.new("RGB", (2, 2), color).save(file, "png", pnginfo=info)
    return base64.b64encode(file.getvalue()).decode()


def write(folder, name="page", prose="It is 3.", code="print(3)", count=1, **shown):
    folder.mkdir(exist_ok=True)
    text = shown.pop("text", "3")
    outputs = [
        new_output("display_data", {"image/png": picture(**shown), "text/plain": text})
    ]
    cell = new_code_cell(code, execution_count=count, outputs=outputs)
    run = Run([code], [outputs], {"matplotlib": shown.get("software", "1")})
    cells, metadata = [new_markdown_cell(prose), cell], {"rffedu": run.metadata}
    nbformat.write(
        new_notebook(cells=cells, metadata=metadata), folder / f"{name}.ipynb"
    )
    return folder


@pytest.mark.parametrize(
    ("change", "report"),
    [
        ({"prose": "It is 4."}, "-It is 4.\n+It is 3."),
        ({"code": "print(4)"}, "-print(4)\n+print(3)"),
        ({"count": None}, "run: False"),
        ({"name": "old"}, "page.ipynb has not been exported"),
        ({"name": "old"}, "old.ipynb has no page"),
    ],
)
def test_a_difference_is_reported_until_it_is_accepted(tmp_path, change, report):
    committed, fresh = write(tmp_path / "old", **change), write(tmp_path / "fresh")
    assert report in "\n".join(differences(committed, fresh))
    accept(committed, fresh)
    assert differences(committed, fresh) == []


@pytest.mark.parametrize(
    "edit", [(picture(), picture("blue")), (' "cells"', '<<<<<<< HEAD\n "cells"')]
)
def test_a_swapped_picture_or_a_merge_conflict_is_reported(tmp_path, edit):
    committed, fresh = write(tmp_path / "old"), write(tmp_path / "fresh")
    path = committed / "page.ipynb"
    path.write_text(path.read_text().replace(*edit))
    assert "was edited or damaged" in differences(committed, fresh)[0]
    assert accept(committed, fresh) == ["page.ipynb"]


@pytest.mark.parametrize(
    ("change", "written"),
    [
        ({}, []),
        ({"software": "2"}, []),
        ({"color": "blue"}, ["page.ipynb"]),
        ({"text": "4"}, ["page.ipynb"]),
    ],
)
def test_a_notebook_is_rewritten_only_if_it_looks_different(tmp_path, change, written):
    committed, fresh = write(tmp_path / "old"), write(tmp_path / "fresh", **change)
    before = (committed / "page.ipynb").read_bytes()
    assert accept(committed, fresh) == written
    assert ((committed / "page.ipynb").read_bytes() != before) == bool(written)
