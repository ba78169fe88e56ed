"""Commit messages, written for the reviewer of a diff too large to read."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence

from ruffshift.debt.pay import Payment
from ruffshift.reformat.pipeline import Reformatted
from ruffshift.reformat.proof import Proof
from ruffshift.wording import count, listed

REFORMAT_TRAILER = "Reformatted-with"
DROPPED_PRAGMAS = "--drop-pragmas"
_MAX_FILES_NAMED = 200


def config(
    tools: Iterable[str], version: str, parked: Mapping[str, int], only: Sequence[str] | None
) -> str:
    scope = f" in {listed(only, most=2)}" if only else ""
    total = sum(parked.values())
    parking = (
        f"{count(total, 'violation')} that ruff should not fix by itself, counted after the "
        "reformat that follows, are parked in per-file-ignores. `ruffshift status` shows them."
    )
    body = f"Ruff {version} takes over from {listed(list(tools))}{scope}."
    return _message(f"Switch to ruff{scope}", body, parking if total else "")


def reformat(result: Reformatted, proof: Proof, version: str, dropped_pragmas: bool) -> str:
    moved, kept = result.moved.total(), result.kept_layout.total()
    care = [
        f"{count(moved, 'suppression comment')} moved with their code." if moved else "",
        f"{count(kept, 'statement')} kept their layout so that a comment or doctest still works."
        if kept
        else "",
    ]
    branches = "To bring an open branch across this commit without conflicts, run on it:"
    trailer = f"{REFORMAT_TRAILER}: ruff {version} {DROPPED_PRAGMAS * dropped_pragmas}".rstrip()
    paragraphs = (*_proof(proof), " ".join(filter(None, care)), branches, "    ruffshift rebase")
    return _message("Reformat with ruff", *paragraphs, trailer)


def blame() -> str:
    return _message(
        "Hide the reformat from git blame",
        "GitHub and GitLab read this file by themselves. In a clone, run:",
        "    git config blame.ignoreRevsFile .git-blame-ignore-revs",
    )


def blame_repair() -> str:
    return _message(
        "Point git blame at the merged reformat",
        "The reformat got a new hash when it was squashed or rebased, so the one in "
        ".git-blame-ignore-revs had no effect.",
    )


def payment(paid: Payment) -> str:
    if not paid.files:
        return _message(f"Drop the stale {paid.rule} ignores", "Ruff no longer finds them.")
    how = ", with ruff's unsafe fixes allowed" if paid.unsafe and paid.proof.changed else ""
    rest = f"{paid.left} more stay parked." if paid.left else "None is parked any more."
    body = f"Clears {count(paid.cleared, 'parked violation')}{how}. {rest}"
    return _message(
        f"Fix {paid.rule} in {count(len(paid.files), 'file')}", body, *_proof(paid.proof)
    )


def _proof(proof: Proof) -> list[str]:
    same = (
        f"Of {count(proof.total, 'changed file')}, {len(proof.same):,} parse to the same syntax "
        "tree as before, apart from the order of imports and white space in docstrings."
    )
    changed = [f"{path} ({', '.join(rules)})" for path, rules in proof.changed.items()]
    return [
        same if proof.same else "",
        _list("Changed by a fix, so worth reading:", changed),
        _list("Not compared, as this Python cannot parse them:", proof.not_compared),
    ]


def _list(title: str, items: list[str]) -> str:
    more = len(items) - _MAX_FILES_NAMED
    shown = items[:_MAX_FILES_NAMED] + [f"and {more} more"] * (more > 0)
    return "\n  ".join([title, *shown]) if items else ""


def _message(subject: str, *paragraphs: str) -> str:
    wrapped = (
        text if "\n" in text or text[0] == " " else textwrap.fill(text, 72, break_on_hyphens=False)
        for text in filter(None, paragraphs)
    )
    return "\n\n".join([subject, *wrapped]) + "\n"
