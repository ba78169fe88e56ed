"""What `ruffshift ternaries` prints. Plain text, because it is a hook."""

import re
from collections.abc import Iterator

from ruffshift.commands.ternaries import RewrittenFile, TernariesResult
from ruffshift.wording import count


def render(result: TernariesResult, diff: bool) -> tuple[str, str]:
    """The text for standard output, and the text for standard error."""
    output = ""
    if diff:
        output = "".join(map(_diff, result.changes))
    return output, "".join(f"{message}\n" for message in _messages(result))


def _messages(result: TernariesResult) -> Iterator[str]:
    if result.written:
        verb = "rewrote"
        advice = "Look the changes over, `git add` them, and commit again."
    else:
        verb = "would rewrite"
        advice = "To make these changes, run it again without --check and --diff."
    for change in result.changes:
        yield f"{change.path}: {verb} {count(change.statements, 'statement')}"
    for todo in result.left:
        if todo.row:
            yield f"{todo.path}:{todo.row}: {todo.text}"
        else:
            yield f"{todo.path}: {todo.text}"
    if result.changes:
        yield advice


def _diff(change: RewrittenFile) -> str:
    from difflib import unified_diff

    before = _lines(change.before)
    after = _lines(change.after)
    parts = []
    for line in unified_diff(before, after, f"a/{change.path}", f"b/{change.path}"):
        parts.append(line)
        if not line.endswith("\n"):
            parts.append("\n\\ No newline at end of file\n")
    return "".join(parts)


def _lines(text: str) -> list[str]:
    """`str.splitlines` would also split at a form feed, which `git apply` does not."""
    return re.findall(r".*\n|.+", text)
