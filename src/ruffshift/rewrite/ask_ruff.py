"""Asking ruff about draft statements, many at a time.

A task is a generator that yields a question and is sent the answer. `run` advances all tasks in
step, so that ruff starts a few times for each config, however many statements there are.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from ruffshift.model import LONG_LINE, UNUSED_NOQA
from ruffshift.paths import join
from ruffshift.rewrite.statements import Frame, UnsafeError, frame_for, indentable_lines
from ruffshift.rewrite.width import LineWidth, indent_of
from ruffshift.ruff import Ruff

T = TypeVar("T")

_SEPARATOR = "__next_draft__\n"
# No such file exists. It stands beside the config, and is named in no per-file ignore.
_FILE = "ruffshift_draft.py"
# The callers measure lines. The rest depend on the lines around, which here are other drafts.
_NOT_JUDGED = (LONG_LINE, "E3", "E4", "F4", "F8", "I0", "SIM102", "TC0", UNUSED_NOQA)


class Question(NamedTuple):
    """Questions that are equal are answered by one run of ruff."""

    answer_all: Callable[[Ruff, str, LineWidth, list[str]], Sequence[Any]]
    width: LineWidth


Task = Generator[tuple[Question, list[str]], Any, T]
"""Yields a question with the drafts that it is about, and is sent an answer for each draft."""


def formatted(code: str, width: LineWidth) -> Task[str]:
    """Statements as the formatter would write them where they stand."""
    answers: list[str | None] = yield Question(format_all, width), [code]
    [answer] = answers
    if answer is None:
        raise UnsafeError("ruff cannot parse it")
    return answer


def new_violations(before: str, after: str, width: LineWidth) -> Task[set[str]]:
    """Of SIM108 and the selected rules, those that the rewrite breaks more often."""
    old, new = yield Question(_check_all, width), [before, after]
    return {code for code in new - old if not code.startswith(_NOT_JUDGED)}


def require_no_new_violation(before: str, after: str, width: LineWidth) -> Task[None]:
    added = yield from new_violations(before, after, width)
    if added:
        raise UnsafeError(f"ruff would report {min(added)} for the rewritten form")


def run(ruff: Ruff, root: str, tasks: Sequence[Task[T]]) -> list[T]:
    results: dict[int, T] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(tasks)))
    while answers:
        batches: dict[Question, dict[int, list[str]]] = defaultdict(dict)
        for index, answer in answers.items():
            try:
                question, drafts = tasks[index].send(answer)
            except StopIteration as finished:
                results[index] = finished.value
            else:
                batches[question][index] = drafts

        answers = {}
        for question, batch in batches.items():
            all_drafts = list(chain(*batch.values()))
            replies = iter(question.answer_all(ruff, root, question.width, all_drafts))
            for index, drafts in batch.items():
                answers[index] = list(islice(replies, len(drafts)))
    return [results[index] for index in range(len(tasks))]


def format_all(ruff: Ruff, root: str, width: LineWidth, drafts: Sequence[str]) -> list[str | None]:
    """None for a draft that does not parse."""
    frames = [frame_for(draft, width) for draft in drafts]
    module = "".join(_SEPARATOR + frame.module for frame in frames)
    output = ruff.format_text(root, join(width.directory, _FILE), module) or ""
    chunks = output.replace("\r\n", "\n").split(_SEPARATOR)[1:]
    if len(chunks) == len(drafts):
        return [_unframed(chunk, frame, width) for chunk, frame in zip(chunks, frames, strict=True)]
    if len(drafts) == 1:
        return [None]
    # One draft that does not parse spoils the run for all, so find it by halving.
    middle = len(drafts) // 2
    first_half = format_all(ruff, root, width, drafts[:middle])
    return first_half + format_all(ruff, root, width, drafts[middle:])


def _unframed(chunk: str, frame: Frame, width: LineWidth) -> str:
    """A formatted draft without its frame, and with the indentation that it had."""
    lines = indentable_lines(chunk)
    filled = [index for index, line in enumerate(lines) if line.strip()]
    own = filled[len(frame.head) : len(filled) - len(frame.tail)]
    indent = indent_of(frame.code.lstrip("\n"))
    placed = []
    for line in lines[own[0] : own[-1] + 1]:
        if line.strip():
            levels = width.columns(indent_of(line)) // width.indent_width - frame.depth
            line = indent + width.step(indent) * levels + line.lstrip()
        placed.append(line)
    return "".join(placed).removesuffix("\n")


def _check_all(ruff: Ruff, root: str, width: LineWidth, drafts: list[str]) -> list[Counter[str]]:
    chunks = []
    draft_at_row = {}
    row = 1
    for index, draft in enumerate(drafts):
        chunk = _SEPARATOR + frame_for(draft, width).module
        chunks.append(chunk)
        next_row = row + chunk.count("\n")
        # What is said of the module as a whole falls on a separator, and belongs to no draft.
        for own_row in range(row + 1, next_row):
            draft_at_row[own_row] = index
        row = next_row

    path = join(width.directory, _FILE)
    module = "".join(chunks).encode()
    found: list[Counter[str]] = [Counter() for _ in drafts]
    for finding in ruff.check_text(root, path, module, "--extend-select=SIM108", "--ignore-noqa"):
        if finding.row in draft_at_row:
            found[draft_at_row[finding.row]][finding.code] += 1
    return found
