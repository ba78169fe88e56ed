"""Showing that each changed file is the same program, or naming the fix that changed it."""

import marshal
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

from ruffshift.model import UserError
from ruffshift.reformat import ast_compare

_BYTES_WORTH_A_PROCESS = 300_000
_BYTES_PER_PROCESS = 10_000_000  # bounds memory on a huge repository
# Else glibc hands each tree's memory back to the system, only to ask for it again.
_KEEP_FREED_MEMORY = dict.fromkeys(["MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"], str(2**27))
DOCSTRING_CODE = "docstring-code-format"

Pair = tuple[str, str, str]  # path, before, after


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
    for path, verdict in zip(paths, _compare_all(paths, histories), strict=True):
        if verdict == ast_compare.SAME:
            proof.same.append(path)
        elif verdict == ast_compare.NOT_COMPARED:
            proof.not_compared.append(path)
        else:
            proof.changed[path] = _explain(path, histories[path])
    return proof


def _explain(path: str, history: History) -> list[str]:
    """Walk the file's history: only a fix that is allowed to may have changed its tree."""
    rules = []
    text = history.original
    for fix in [*history.fixes, Fix("", history.final, history.final, False)]:
        layout = ast_compare.compare(path, text, fix.before)
        if layout == ast_compare.DOCSTRINGS and history.formats_docstring_code:
            rules.append(DOCSTRING_CODE)
        elif layout != ast_compare.SAME:
            raise _unexplained(path, "formatting and sorting it")
        if ast_compare.compare(path, fix.before, fix.after) != ast_compare.SAME:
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


def _compare_all(paths: list[str], histories: Mapping[str, History]) -> list[str]:
    def pairs(share: list[str]) -> list[Pair]:
        return [(path, histories[path].original, histories[path].final) for path in share]

    size = sum(len(histories[path].content) for path in paths)
    if size < _BYTES_WORTH_A_PROCESS:
        return [ast_compare.compare(*pair) for pair in pairs(paths)]
    workers = min(os.cpu_count() or 1, 8)
    shares = workers * (1 + size // (workers * _BYTES_PER_PROCESS))
    verdicts = [""] * len(paths)
    with ThreadPoolExecutor(workers) as pool:
        results = pool.map(lambda n: _compare_apart(pairs(paths[n::shares])), range(shares))
        for n, result in enumerate(results):
            verdicts[n::shares] = result
    return verdicts


def _compare_apart(pairs: list[Pair]) -> list[str]:
    # -P keeps the user's directory off the import path.
    command = [sys.executable, "-P", "-m", ast_compare.__name__]
    done = subprocess.run(
        command,
        env=os.environ | _KEEP_FREED_MEMORY,
        input=marshal.dumps(pairs),
        capture_output=True,
        check=True,
    )
    return list(marshal.loads(done.stdout))
