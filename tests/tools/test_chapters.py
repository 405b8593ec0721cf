import re

import pytest
from nbformat.v4 import new_output

from tools.chapters import fill_in, program, read_page, shown_value

CELL = "```{code-cell}\nOPTIONS\na, b = 1, 2\n```\n\n"


def page(prose, options=""):
    return read_page(CELL.replace("OPTIONS", options) + prose, "page")


def printed(text):
    return [new_output("stream", name="stdout", text=text)]


@pytest.mark.parametrize(
    "reworded",
    [
        page("{eval}`max(a, b)` comes before {eval}`a`, and {eval}`a` again."),
        page(":::{note}\n{eval}`a` and {eval}`max(a,\n  b)`\n:::"),
        page("{eval}`a` and {eval}`max(a, b)`", ":tags: [hide-input]"),
    ],
)
def test_rewording_or_folding_leaves_the_program_as_it_was(reworded):
    assert program(reworded) == ["a, b = 1, 2", "print(a)\nprint(max(a, b))"]


def test_an_expression_takes_its_value_where_it_stands():
    twice = page("{eval}`a`\n\n```{code-cell}\na = 5\n```\n\n{eval}`a`")
    assert program(twice) == ["a, b = 1, 2", "print(a)", "a = 5", "print(a)"]
    fill_in(twice, [[], printed("1\n"), [], printed("5\n")])
    assert [cell.source for cell in twice.cells[1::2]] == [
        "{computed}`=1`",
        "{computed}`=5`",
    ]


@pytest.mark.parametrize("value", ["", " 5% | `x` *y* $z$ <b> ± \\"])
def test_any_value_stays_text(value):
    filled = page("{eval}`a`")
    fill_in(filled, [[], printed(value + "\n")])
    role = re.fullmatch(r"\{computed\}`([\w=%]+)`", filled.cells[1].source)
    assert shown_value(role[1]) == value
