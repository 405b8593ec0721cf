"""Show a computed value in the prose as a typesetter would write it."""

import re

from docutils import nodes
from sphinx.util.docutils import SphinxRole

from .chapters import shown_value

_SCIENTIFIC = re.compile(r"(-?\d+(?:\.\d+)?)e([-+]\d+)")
_NEGATIVE_SIGN = re.compile(r"(?<![\w%])-(?=\d)")


class ComputedValue(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        shown = typeset(shown_value(self.text))
        return [nodes.inline("", "", shown, classes=["computed"])], []


def typeset(value: str) -> nodes.Node:
    """Python's `5e-06` becomes a power of ten, and its hyphen a minus sign."""
    if number := _SCIENTIFIC.fullmatch(value):
        factor = "" if number[1] == "1" else rf"{number[1]} \times "
        return nodes.math(text=f"{factor}10^{{{int(number[2])}}}")
    return nodes.Text(_NEGATIVE_SIGN.sub("\N{MINUS SIGN}", value))
