"""Showing that each changed file is the same program, or naming the fix that changed it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from ruffshift.model import UserError
from ruffshift.reformat.ast_compare import (
    DOCSTRINGS,
    NOT_COMPARED,
    SAME,
    FilePair,
    compare,
    compare_all,
)

_BYTES_PER_TASK = 150_000
_TASKS_WORTH_A_POOL = 6
DOCSTRING_CODE = "docstring-code-format"


class Fix(NamedTuple):
    """One rule's fix to one file."""

    rule: str
    before: str
    after: str
    may_change_tree: bool


class History(NamedTuple):
    content: bytes  # at the start; shared with the sandbox, so that a large tree is held once less
    fixes: Sequence[Fix]
    final: str
    formats_docstring_code: bool = False

    @property
    def original(self) -> str:
        return self.content.decode()


@dataclass
class Proof:
    same: list[str] = field(default_factory=list)
    changed: dict[str, list[str]] = field(default_factory=dict)  # to the rules that did it
    not_compared: list[str] = field(default_factory=list)

    @property
    def total(self) -> int:
        return len(self.same) + len(self.changed) + len(self.not_compared)


def prove(histories: Mapping[str, History]) -> Proof:
    """Raises UserError for a difference that no fix explains."""
    proof = Proof()
    paths = [path for path, history in histories.items() if history.original != history.final]
    pairs = [FilePair(path, histories[path].content, histories[path].final) for path in paths]
    for path, verdict in zip(paths, _verdicts(pairs), strict=True):
        if verdict == SAME:
            proof.same.append(path)
        elif verdict != NOT_COMPARED and (rules := _explain(path, histories[path])):
            proof.changed[path] = rules
        else:
            proof.not_compared.append(path)
    return proof


def _verdicts(pairs: list[FilePair]) -> list[str]:
    tasks: list[list[FilePair]] = []
    room = 0
    for pair in pairs:
        if room <= 0:
            tasks.append([])
            room = _BYTES_PER_TASK
        tasks[-1].append(pair)
        room -= len(pair.before)
    if len(tasks) < _TASKS_WORTH_A_POOL:
        return compare_all(pairs)
    from ruffshift.reformat import workers  # it is slow to import

    return list(chain.from_iterable(workers.run_all(compare_all, tasks)))


def _explain(path: str, history: History) -> list[str] | None:
    """The rules that changed the file's tree. Only a fix that is allowed to may have done so.

    None if one of them wrote syntax that is too new for this Python to check the later steps.
    """
    rules: list[str] = []
    text = history.original
    for fix in [*history.fixes, Fix("", history.final, history.final, may_change_tree=False)]:
        by_layout = compare(path, text, fix.before)
        by_fix = compare(path, fix.before, fix.after)
        if rules and NOT_COMPARED in (by_layout, by_fix):
            return None
        if by_layout == DOCSTRINGS and history.formats_docstring_code:
            rules.append(DOCSTRING_CODE)
        elif by_layout != SAME:
            raise _unexplained(path, "formatting and sorting it")
        if by_fix != SAME:
            if not fix.may_change_tree:
                raise _unexplained(path, f"the fix for {fix.rule}")
            rules.append(fix.rule)
        text = fix.after
    if not rules:
        raise _unexplained(path, "reformatting it")
    return list(dict.fromkeys(rules))


def _unexplained(path: str, step: str) -> UserError:
    return UserError(
        f"{step} would change its syntax tree, and nothing explains that. Nothing was changed.",
        "Add the file to ruff's `extend-exclude`, commit, and run the command again.",
        path,
    )
