"""The text that pages get from the build, as `{{ source }}` and the like."""

from collections import defaultdict
from collections.abc import Iterable

from .outputs import Run

_NO_ADDRESS = """\
This copy of the site was built outside any hosted repository, so it has no address to \
link to. To get the source, ask whoever gave you the site for the folder that it was \
built from, which holds `book`, `rffedu` and a `Makefile`. Its licenses let them pass \
it on, and let you put it in a repository of your own."""


def source(repository_url: str | None) -> str:
    if repository_url is None:
        return _NO_ADDRESS
    return f"This site was built from the repository at <{repository_url}>."


def library_versions(runs: Iterable[Run]) -> str:
    """A table of the versions that computed the outputs, not of those installed now."""
    versions = defaultdict(set)
    for run in runs:
        for name, version in run.libraries.items():
            versions[name].add(version)
    rows = [
        f"| {name} | {', '.join(sorted(used))} |" for name, used in versions.items()
    ]
    return "\n".join(["| Library | Version |", "|---|---|", *sorted(rows)])
