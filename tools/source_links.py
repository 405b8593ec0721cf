"""Have sphinx.ext.viewcode link properties and inherited methods to their source."""

import inspect
from importlib import import_module
from typing import Any

from sphinx.application import Sphinx
from sphinx.pycode import ModuleAnalyzer


def defining_module(app: Sphinx, module_name: str, attribute: str) -> str | None:
    owner_name, _, member = attribute.rpartition(".")
    if not owner_name:
        return None
    owner = getattr(import_module(module_name), owner_name)
    return next((c.__module__ for c in owner.__mro__ if member in vars(c)), None)


def source_and_tags(app: Sphinx, module_name: str) -> tuple[str, dict[str, Any]]:
    """A method is tagged under the name of each class that inherits it."""
    analyzer = ModuleAnalyzer.for_module(module_name)
    analyzer.find_tags()
    tags = dict(analyzer.tags)
    for tag, place in analyzer.tags.items():
        owner_name, _, member = tag.rpartition(".")
        owner = getattr(import_module(module_name), owner_name, None)
        for heir in _heirs(owner) if inspect.isclass(owner) else []:
            tags.setdefault(f"{heir.__name__}.{member}", place)
    return analyzer.code, tags


def _heirs(owner: type) -> list[type]:
    children: list[type] = owner.__subclasses__()
    return children + [heir for child in children for heir in _heirs(child)]
