"""Commit messages, written for the reviewer of a diff too large to read."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ruffshift.reformat.pipeline import Reformatted
from ruffshift.reformat.proof import Proof
from ruffshift.wording import count, listed

if TYPE_CHECKING:
    from ruffshift.debt.pay import Payment

REFORMAT_TRAILER = "Reformatted-with"
DROPPED_PRAGMAS = "--drop-pragmas"
PAYOFF_TRAILER = "Paid-off"
UNSAFE_FIXES = "--unsafe-fixes"
BLAME_COMMENT = "# Reformat with ruff"
# How every ruffshift has begun a migration's message and pull request. Git reads it too.
TAKES_OVER = re.compile("^ *Ruff [0-9.]+ takes over from ", re.M)
UPGRADE_SUBJECT = re.compile(r"(?:Move to|Update the config for) ruff \d+\.\d+\.\d+$")
_MAX_FILES_NAMED = 200


def config_subject(only: Sequence[str] | None) -> str:
    return f"Switch to ruff{_scope(only)}"


def _scope(only: Sequence[str] | None) -> str:
    if only:
        return f" in {listed(only, most=2)}"
    return ""


def config(
    tools: Iterable[str], version: str, parked: Mapping[str, int], only: Sequence[str] | None
) -> str:
    paragraphs = [f"Ruff {version} takes over from {listed(list(tools))}{_scope(only)}."]
    if total := sum(parked.values()):
        paragraphs.append(
            f"Parks {count(total, 'violation')} in per-file-ignores, to be fixed later. The count "
            "holds after the reformat that follows. `ruffshift status` shows what is left."
        )
    return _message(config_subject(only), *paragraphs)


def mend(parked: Mapping[str, int]) -> str:
    body = "Code was merged that ruff's config did not allow for. No rule or style changes."
    if total := sum(parked.values()):
        body += f" Parks {count(total, 'violation')} of {listed(sorted(parked), most=5)}."
    return _message("Cover the code that came in since the move to ruff", body)


def upgrade(
    version: str,
    has_moved: bool,
    selected: Sequence[str],
    dropped: Sequence[str],
    renamed: Sequence[str],
    parked: Mapping[str, int],
) -> str:
    subject = f"Update the config for ruff {version}"
    sentences = []
    if has_moved:
        subject = f"Move to ruff {version}"
    elif selected:
        subject = f"Turn on {listed(selected, most=4)} in ruff"
    if has_moved and selected:
        sentences.append(f"Turns on {listed(selected)}.")
    if dropped:
        sentences.append(f"Drops {listed(dropped)}, which this ruff no longer has.")
    if renamed:
        sentences.append(f"Renames {listed(renamed)}.")
    if total := sum(parked.values()):
        rules = listed(sorted(parked), most=5)
        sentences.append(f"Parks {count(total, 'violation')} of {rules} in per-file-ignores.")
    return _message(subject, " ".join(sentences))


def hand_edits() -> str:
    return _message(
        "Adjust the move to ruff by hand",
        "These edits had been amended into the migration's commits. They stand apart so that "
        "those can be made again on a newer base.",
    )


def reformat(result: Reformatted, proof: Proof, version: str, dropped_pragmas: bool) -> str:
    trailer = f"{REFORMAT_TRAILER}: ruff {version}"
    if dropped_pragmas:
        trailer += f" {DROPPED_PRAGMAS}"
    return _message(
        "Reformat with ruff",
        *_proof(proof),
        care_taken(result),
        "To bring an open branch across this commit without conflicts, run on it:",
        "    ruffshift rebase",
        trailer,
    )


def care_taken(result: Reformatted) -> str:
    sentences = []
    if moved := result.moved.total():
        comments = count(moved, "suppression comment")
        sentences.append(f"Moves {comments}, to stay with the same code.")
    if kept := len(result.kept_layout):
        statements = count(kept, "statement")
        sentences.append(f"Keeps the formatter off {statements} whose layout matters to a tool.")
    return " ".join(sentences)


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


def payment(paid: "Payment") -> str:
    if not paid.files:
        return _message(f"Drop the stale {paid.rule} ignores", "Ruff no longer finds them.")
    body = f"Clears {count(paid.cleared, 'parked violation')}"
    if paid.unsafe and paid.proof.changed:
        body += ", with ruff's unsafe fixes allowed"
    if paid.left:
        body += f". Leaves {paid.left:,} more parked."
    else:
        body += ". None is parked any more."
    subject = f"Fix {paid.rule} in {count(len(paid.files), 'file')}"
    trailer = f"{PAYOFF_TRAILER}: {paid.rule}"
    if paid.unsafe:
        trailer += f" {UNSAFE_FIXES}"
    return _message(subject, body, *_proof(paid.proof), trailer)


def hold(paths: Sequence[str]) -> str:
    return _message(
        f"Keep {count(len(paths), 'file')} parked",
        "A check fails if they are fixed, so `ruffshift unignore` now passes over them.",
    )


def same_trees(proof: Proof) -> str:
    files = f"Of {count(proof.total, 'changed file')}, {len(proof.same):,}"
    if proof.total == 1:
        files = "The changed file"
    verb = "parses" if len(proof.same) == 1 else "parse"
    return (
        f"{files} {verb} to the same syntax tree as before, apart from the order of imports and "
        "white space in docstrings."
    )


def _proof(proof: Proof) -> Iterator[str]:
    if proof.same:
        yield same_trees(proof)
    if proof.changed:
        changed = [f"{path} ({', '.join(rules)})" for path, rules in proof.changed.items()]
        yield _list("Changed by a fix, so worth reading:", changed)


def _list(title: str, items: list[str]) -> str:
    lines = [title, *items[:_MAX_FILES_NAMED]]
    if len(items) > _MAX_FILES_NAMED:
        lines.append(f"and {len(items) - _MAX_FILES_NAMED} more")
    return "\n  ".join(lines)


def _message(subject: str, *paragraphs: str) -> str:
    """Lists and indented commands are not wrapped. An empty paragraph is left out."""
    parts = [subject]
    for text in paragraphs:
        if "\n" in text or text.startswith(" "):
            parts.append(text)
        elif text:
            parts.append(textwrap.fill(text, 72, break_on_hyphens=False))
    return "\n\n".join(parts) + "\n"
