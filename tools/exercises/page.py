"""Rewrite a chapter's exercises as the headings, cells and boxes that MyST knows."""

from .model import Exercise, FormatError, checker_source
from .parse import parse_exercises

_INTRODUCTION = """\
Each exercise stands alone. In a notebook, run the folded cell below first. Then, where
there is code to write, edit it and run the check under it, which says what is likely to
be wrong."""


def expand_exercises(text: str, origin: str) -> str:
    lines = text.split("\n")
    numbered = enumerate(parse_exercises(text, origin), start=1)
    for number, exercise in reversed(list(numbered)):
        if exercise.points or exercise.hidden_check:
            raise FormatError(
                f"{origin}: {exercise.label} is graded, so it belongs in assignments/."
            )
        blocks = _blocks(exercise, number)
        if number == 1:
            tools = _folded(checker_source(), "checker", "the tools that checks use")
            blocks = [_INTRODUCTION, tools, *blocks]
        lines[slice(*exercise.lines)] = ["\n\n".join(blocks)]
    return "\n".join(lines)


def _blocks(exercise: Exercise, number: int) -> list[str]:
    blocks = [
        f"({exercise.label})=\n### Exercise {number}. {exercise.title}",
        f"*{exercise.summary}*",
        exercise.statement,
    ]
    blocks += [_cell(code) for code in (exercise.given, exercise.starter) if code]
    if exercise.check:
        blocks.append(_folded(exercise.visible_check, "check", "the check"))
    if exercise.experiment:
        tags = ":tags: [experiment, hide-output]"
        blocks.append(_cell(exercise.experiment, tags, _prompts("the result")))
    answer = f"```python\n{exercise.answer}\n```\n\n" if exercise.answer else ""
    blocks += [
        _box("Hint", exercise.hint),
        _box("Solution", answer + exercise.solution),
    ]
    if exercise.claim:
        blocks.append(_cell(exercise.claim, ":tags: [claim]"))
    return blocks


def _cell(code: str, *options: str) -> str:
    return "\n".join(["```{code-cell}", *options, "", code, "```"])


def _folded(code: str, tag: str, contents: str) -> str:
    return _cell(code, f":tags: [{tag}, hide-cell]", _prompts(contents))


def _prompts(contents: str) -> str:
    show, hide = f"Show {contents}", f"Hide {contents}"
    return f":mystnb: {{code_prompt_show: {show}, code_prompt_hide: {hide}}}"


def _box(title: str, body: str) -> str:
    return f":::::{{admonition}} {title}\n:class: dropdown\n\n{body}\n:::::"
