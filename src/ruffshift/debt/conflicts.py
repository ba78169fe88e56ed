"""Resolving a merge conflict that is confined to parked entries."""

import re

from ruffshift.config.ruff_config import RuffConfig
from ruffshift.debt.ledger import Ledger
from ruffshift.model import UserError

_HUNK = r"(?ms)^<{7}(?: [^\n]*)?\r?\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*(?:\n|\Z)"


def resolved(path: str, text: str) -> str | None:
    """The config with every entry of both sides, at the higher count: counting again lowers them.

    None if there is no conflict, or if it is about anything else.
    """
    if "<<<<<<<" not in text or not re.search(_HUNK, text):
        return None
    try:
        ours, theirs = (
            Ledger(RuffConfig(path, re.sub(_HUNK, side, text))) for side in (r"\1", r"\2")
        )
    except UserError:
        return None
    if ours.written({}).split() != theirs.written({}).split():
        return None
    counts = {file: dict(rules) for file, rules in theirs.counts.items()}
    for file, rules in ours.counts.items():
        merged = counts.setdefault(file, {})
        merged |= {rule: max(count, merged.get(rule, 0)) for rule, count in rules.items()}
    return ours.written(counts)
