"""Read the exercises in a Markdown file."""

import ast
import re
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin

from .model import DIFFICULTIES, KINDS, Exercise, FormatError, WrongAnswer

_PROSE = ["hint", "solution", "rubric"]
_CODE = ["given", "starter", "answer", "alternative", "check", "hidden-check"]
_CODE += ["experiment", "claim"]
_OPTIONS = {
    "label": ("[a-z][a-z0-9-]*", "lowercase letters, digits and hyphens"),
    "kind": ("|".join(KINDS), f"one of {', '.join(KINDS)}"),
    "difficulty": ("|".join(DIFFICULTIES), f"one of {', '.join(DIFFICULTIES)}"),
    "minutes": (r"[1-9]\d*", "a whole number"),
    "points": (r"\d+(\.\d+)?", "a number"),
    "from-scratch": ("", "left empty"),
}


def read_exercises(path: Path) -> list[Exercise]:
    return parse_exercises(read_text(path), str(path))


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise FormatError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def parse_exercises(text: str, origin: str) -> list[Exercise]:
    exercises = []
    for name, title, fence in _directives(text):
        try:
            if name == "exercise":
                exercises.append(_exercise(title, fence))
            elif name in (*_CODE, "solution", "mistake"):
                raise FormatError(
                    f"{{{name}}} stands outside any exercise. An exercise's fence "
                    "needs more colons than any fence inside it."
                )
        except FormatError as error:
            line = _lines(fence)[0] + 1
            raise FormatError(f"{origin}, line {line}: {error}") from None
    return exercises


def _directives(text: str) -> list[tuple[str, str, Token]]:
    """The name, argument and token of each outermost fenced directive."""
    tokens = MarkdownIt().use(colon_fence_plugin).disable("inline").parse(text)
    return [
        (match[1], match[2].strip(), token)
        for token in tokens
        if token.type.endswith("fence")
        and (match := re.match(r"\s*\{([\w-]+)\}(.*)", token.info))
    ]


def _lines(fence: Token) -> tuple[int, int]:
    start, end = fence.map or (0, 0)
    return start, end


def _exercise(title: str, fence: Token) -> Exercise:
    options, body = _split_options(fence.content)
    if re.search(r"^```\{mistake\}.*`", body, flags=re.M):
        raise FormatError("Markdown allows no backticks in a {mistake}'s message.")
    parts: dict[str, str] = {}
    mistakes = []
    statement = body.split("\n")
    for name, argument, part in reversed(_directives(body)):
        if name == "mistake":
            mistakes.append((argument, part.content))
        elif name not in (*_PROSE, *_CODE):
            if options.get("points"):
                raise FormatError(f"a graded problem has no part called {{{name}}}.")
            continue
        elif name in parts:
            raise FormatError(f"there are two {{{name}}} parts.")
        else:
            parts[name] = part.content.strip()
        del statement[slice(*_lines(part))]
    _require_complete(parts, graded="points" in options)
    return Exercise(
        label=options["label"],
        title=title,
        kind=options["kind"],
        difficulty=options["difficulty"],
        minutes=int(options["minutes"]),
        points=float(options.get("points", 0)),
        from_scratch="from-scratch" in options,
        statement="\n".join(statement).strip(),
        lines=_lines(fence),
        mistakes=tuple(
            WrongAnswer(_patched(parts.get("answer", ""), patch), message)
            for message, patch in reversed(mistakes)
        ),
        **{name.replace("-", "_"): text for name, text in parts.items()},
    )


def _split_options(content: str) -> tuple[dict[str, str], str]:
    options = {}
    while match := re.match(r":([\w-]+):(.*)\n", content):
        name, value, content = match[1], match[2].strip(), content[match.end() :]
        if name not in _OPTIONS:
            raise FormatError(f":{name}: is not one of {', '.join(_OPTIONS)}.")
        pattern, wanted = _OPTIONS[name]
        if not re.fullmatch(pattern, value):
            raise FormatError(f":{name}: is {value!r}, but must be {wanted}.")
        options[name] = value
    for name in ("label", "kind", "difficulty", "minutes"):
        if name not in options:
            raise FormatError(f"the option :{name}: is missing.")
    return options, content


def _require_complete(parts: dict[str, str], *, graded: bool) -> None:
    required = ["solution", "rubric" if graded else "hint"]
    if "check" in parts or "hidden-check" in parts:
        required += ["starter", "answer", "check"] + ["hidden-check"] * graded
    for name in required:
        if not parts.get(name):
            raise FormatError(f"the {{{name}}} part is missing.")
    for name in parts.keys() & set(_CODE):
        try:
            body = ast.parse(parts[name]).body
        except SyntaxError as error:
            raise FormatError(f"{{{name}}} is not Python: {error}") from None
        function = name.replace("-", "_")
        defined = [getattr(node, "name", None) for node in body]
        if name.endswith("check") and function not in defined:
            raise FormatError(f"{{{name}}} must define {function}(key).")


def _patched(answer: str, patch: str) -> str:
    """The answer, with the text of each "-" line replaced by the "+" line after it."""
    edits = re.findall(r"^- (.+)\n\+ ?(.*)$", patch, flags=re.M)
    if not edits or 2 * len(edits) != len(patch.strip().splitlines()):
        raise FormatError('a {mistake} is pairs of lines: "- old", then "+ new".')
    for old, new in edits:
        if answer.count(old) != 1:
            raise FormatError(f"{old!r} must occur exactly once in the {{answer}}.")
        answer = answer.replace(old, new)
    return answer
