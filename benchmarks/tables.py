"""Print Markdown tables, a row at a time."""


def header(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
