"""The comparison of syntax trees, as every command reports it."""

from typing import Any

from ruffshift.model import Todo
from ruffshift.reformat.proof import Proof
from ruffshift.wording import tallied


def summary(proof: Proof) -> str:
    if len(proof.same) == proof.total == 1:
        return "it parses to the same program"
    if len(proof.same) == proof.total == 2:
        return "both parse to the same program"
    if len(proof.same) == proof.total:
        return f"all {proof.total:,} parse to the same program"
    parts = {
        "the same program": len(proof.same),
        "changed by a fix": len(proof.changed),
    }
    return tallied(parts)


def exceptions(proof: Proof) -> list[Todo]:
    todos = []
    for path, rules in proof.changed.items():
        todos.append(Todo(path, None, f"changed by {', '.join(rules)}"))
    return todos


def as_data(proof: Proof) -> dict[str, Any]:
    """Scripts may read `not_compared`. It is always empty, as no such file is written."""
    return {"same": len(proof.same), "changed": proof.changed, "not_compared": []}
