"""Showing that each changed file is the same program, or naming the fix that changed it."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

from ruffshift.model import SORT_RULE, UserError
from ruffshift.reformat.ast_compare import (
    DOCSTRINGS,
    SAME,
    UNREADABLE,
    FilePair,
    compare,
)
from ruffshift.reformat.comparisons import Comparisons

DOCSTRING_CODE = "docstring-code-format"


class Fix(NamedTuple):
    """One rule's fix to one file."""

    rule: str
    before: str
    after: str
    may_change_tree: bool
    rewraps_docstrings: bool = False


class History(NamedTuple):
    content: bytes  # at the start; shared with the sandbox, so that a large tree is held once less
    fixes: Sequence[Fix]
    final: str
    formats_docstring_code: bool = False
    reorders_modules: bool = False  # the comparison of trees allows any order of imports

    @property
    def original(self) -> str:
        return self.content.decode()


@dataclass
class Proof:
    same: list[str] = field(default_factory=list)
    changed: dict[str, list[str]] = field(default_factory=dict)  # to the rules that did it

    @property
    def total(self) -> int:
        return len(self.same) + len(self.changed)


class UnprovenError(UserError):
    """Some files must not be written. Without them, the command can go on."""

    def __init__(self, reasons: dict[str, str], rest: Proof) -> None:
        path, reason = next(iter(reasons.items()))
        way_out = "Add the file to ruff's `extend-exclude`, commit, and run the command again."
        super().__init__(f"{reason}. Nothing was changed.", way_out, path)
        self.reasons = reasons
        self.rest = rest


class _UnexplainedError(Exception):
    """Holds the reason."""


def prove(histories: Mapping[str, History], comparisons: Comparisons | None = None) -> Proof:
    """Raises UnprovenError unless each file is the same program, or a fix explains it."""
    if comparisons is None:
        with closing(Comparisons()) as own:
            return prove(histories, own)
    proof = Proof()
    unproven = {}
    paths = [
        path for path, history in histories.items() if history.content != history.final.encode()
    ]
    pairs = [FilePair(path, histories[path].content, histories[path].final) for path in paths]
    for path, verdict in zip(paths, comparisons.verdicts(pairs), strict=True):
        rules = []
        if histories[path].reorders_modules:
            rules.append(SORT_RULE)
        try:
            if verdict != SAME:
                rules += _explain(path, histories[path])
        except _UnexplainedError as error:
            unproven[path] = str(error)
            continue
        if rules:
            proof.changed[path] = rules
        else:
            proof.same.append(path)
    if unproven:
        raise UnprovenError(unproven, proof)
    return proof


def _explain(path: str, history: History) -> list[str]:
    """The rules that changed the file's tree. Only a fix that is allowed to may have done so."""
    rules: list[str] = []
    text = history.original
    for fix in [*history.fixes, Fix("", history.final, history.final, may_change_tree=False)]:
        by_layout = compare(path, text, fix.before)
        by_fix = compare(path, fix.before, fix.after, rewrapped=fix.rewraps_docstrings)
        if UNREADABLE in (by_layout, by_fix):
            raise _UnexplainedError("ruffshift cannot parse it to prove a change safe")
        if by_layout == DOCSTRINGS and history.formats_docstring_code:
            rules.append(DOCSTRING_CODE)
        elif by_layout != SAME:
            raise _unexplained("formatting it")
        if by_fix != SAME:
            if not fix.may_change_tree:
                raise _unexplained(f"the fix for {fix.rule}")
            rules.append(fix.rule)
        text = fix.after
    if not rules and not any(fix.rewraps_docstrings for fix in history.fixes):
        raise _unexplained("formatting it")
    return list(dict.fromkeys(rules))


def _unexplained(step: str) -> _UnexplainedError:
    return _UnexplainedError(f"{step} would change its syntax tree")
