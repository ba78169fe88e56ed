"""Asking ruff about draft statements, many at a time.

A job is a generator that yields a question and is sent the answer. `run` advances all jobs in
step, so that ruff starts a few times for each config, however many statements there are.
"""

import re
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from ruffshift.paths import join
from ruffshift.rewrite.statements import all_statements, lines_of
from ruffshift.rewrite.width import LineWidth, indent_of
from ruffshift.ruff import Ruff
from ruffshift.source.source import Source

T = TypeVar("T")

_SEPARATOR = "__next_draft__\n"
# No such file exists. It stands beside the config, and is named in no per-file ignore.
_FILE = "ruffshift_draft.py"
# The callers measure lines. The rest depend on the lines around, which here are other drafts.
_NOT_JUDGED = ("E501", "E3", "E4", "F4", "F8", "I0", "SIM102", "TC0", "RUF100")
_OPENERS = {"elif": "if _:", "else": "if _:", "except": "try:", "finally": "try:"}


class UnsafeError(Exception):
    """A rewrite does not apply. The message says why, and follows "left as it is: "."""


class Question(NamedTuple):
    answer_all: Callable[[Ruff, str, LineWidth, list[str]], Sequence[Any]]
    layout: LineWidth
    drafts: list[str]


Job = Generator[Question, Any, T]


class Frame(NamedTuple):
    """The lines that make a module of some statements, at the depth that they have."""

    head: str
    tail: str
    depth: int

    def around(self, code: str) -> str:
        return f"{self.head}{code}\n{self.tail}"


def frame(code: str, layout: LineWidth) -> Frame:
    source = Source(code)
    statements = [source.masked[start:end] for start, end in all_statements(source)]
    first, last = statements[0], statements[-1]
    indent, last_indent = indent_of(first), indent_of(last)
    depth = min(-(-layout.columns(indent) // layout.indent_width), len(indent))
    head = [f"{indent[:level]}{'if _:' if level else 'async def _():'}" for level in range(depth)]
    tail = [f"{last_indent} pass"] if last.rstrip().endswith(":") else []
    keyword = re.split(r"\W", first.lstrip(), maxsplit=1)[0]
    if keyword in _OPENERS:
        head += [indent + _OPENERS[keyword], f"{indent} pass"]
    elif keyword == "case" and tail and head:
        head[-1] = f"{indent_of(head[-1])}match _:"
    elif keyword == "match" and tail:
        tail = [f"{indent} case _:", f"{indent}  pass"]
    elif keyword == "try":
        tail += [f"{indent}finally:", f"{indent} pass"]
    elif last.lstrip().startswith("@"):
        tail = [f"{indent}def _():", f"{indent} pass"]
    return Frame("".join(f"{x}\n" for x in head), "".join(f"{x}\n" for x in tail), depth)


def formatted(code: str, layout: LineWidth) -> Job[str]:
    """Statements as the formatter would write them where they stand."""
    answer: str | None = (yield Question(_format_all, layout, [code]))[0]
    if answer is None:
        raise UnsafeError("ruff cannot parse it")
    return answer


def new_violations(before: str, after: str, layout: LineWidth) -> Job[set[str]]:
    """Of SIM108 and the selected rules, those that the rewrite breaks more often."""
    old, new = yield Question(_check_all, layout, [before, after])
    return {code for code in new - old if not code.startswith(_NOT_JUDGED)}


def require_no_new_violation(before: str, after: str, layout: LineWidth) -> Job[None]:
    if added := (yield from new_violations(before, after, layout)):
        raise UnsafeError(f"ruff would report {min(added)} for the rewritten form")


def run(ruff: Ruff, root: str, jobs: Sequence[Job[T]]) -> list[T]:
    results: dict[int, T] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(jobs)))
    while answers:
        batches: dict[tuple[Any, LineWidth], dict[int, list[str]]] = {}
        for index, answer in answers.items():
            try:
                question = jobs[index].send(answer)
            except StopIteration as finished:
                results[index] = finished.value
            else:
                batches.setdefault(question[:2], {})[index] = question.drafts
        answers = {}
        for (answer_all, layout), batch in batches.items():
            replies = iter(answer_all(ruff, root, layout, [*chain(*batch.values())]))
            answers |= {index: [next(replies) for _ in own] for index, own in batch.items()}
    return [results[index] for index in range(len(jobs))]


def _format_all(ruff: Ruff, root: str, layout: LineWidth, drafts: list[str]) -> list[str | None]:
    frames = [frame(code, layout) for code in drafts]
    module = "".join(_SEPARATOR + f.around(code) for f, code in zip(frames, drafts, strict=True))
    output = ruff.format_text(root, join(layout.directory, _FILE), module)
    chunks = (output or "").replace("\r\n", "\n").split(_SEPARATOR)[1:]
    if len(chunks) == len(drafts):
        return [_unframed(*each, layout) for each in zip(chunks, frames, drafts, strict=True)]
    if len(drafts) == 1:
        return [None]
    halves = drafts[: len(drafts) // 2], drafts[len(drafts) // 2 :]
    return [answer for half in halves for answer in _format_all(ruff, root, layout, half)]


def _unframed(chunk: str, around: Frame, draft: str, layout: LineWidth) -> str:
    lines = lines_of(chunk)
    filled = [index for index, line in enumerate(lines) if line.strip()]
    first, last = filled[around.head.count("\n")], filled[-1 - around.tail.count("\n")]
    indent = indent_of(draft.lstrip("\n"))

    def placed(line: str) -> str:
        levels = layout.columns(indent_of(line)) // layout.indent_width - around.depth
        return indent + layout.step(indent) * levels + line.lstrip() if line.strip() else line

    return "".join(map(placed, lines[first : last + 1])).removesuffix("\n")


def _check_all(ruff: Ruff, root: str, layout: LineWidth, drafts: list[str]) -> list[Counter[str]]:
    chunks = [_SEPARATOR + frame(code, layout).around(code) for code in drafts]
    found: list[Counter[str]] = [Counter() for _ in drafts]
    # What is said of the module as a whole falls on a separator, and belongs to no draft.
    owners: dict[int, Counter[str]] = {}
    row = 1
    for codes, chunk in zip(found, chunks, strict=True):
        owners |= dict.fromkeys(range(row + 1, row + chunk.count("\n")), codes)
        row += chunk.count("\n")
    path, module = join(layout.directory, _FILE), "".join(chunks).encode()
    for finding in ruff.check_text(root, path, module, "--extend-select=SIM108", "--ignore-noqa"):
        owners.get(finding.row, Counter())[finding.code] += 1
    return found
