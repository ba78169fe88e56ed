"""What `ruffshift ternaries` prints. Plain text, because it is a hook."""

import re

from ruffshift.commands.ternaries import RewrittenFile, TernariesResult


def render(result: TernariesResult, diff: bool) -> tuple[str, str]:
    """The text for standard output, and the text for standard error."""
    verb = "rewrote" if result.written else "would rewrite"
    messages = [
        f"{change.path}: {verb} {change.statements} statement{'s' * (change.statements != 1)}"
        for change in result.changes
    ]
    for todo in result.left:
        messages.append(f"{todo.path}{f':{todo.row}' if todo.row else ''}: {todo.text}")
    if result.changes and result.written:
        messages.append("Look the changes over, `git add` them, and commit again.")
    elif result.changes:
        messages.append("To make these changes, run it again without --check and --diff.")
    output = "".join(map(_diff, result.changes)) if diff else ""
    return output, "".join(f"{message}\n" for message in messages)


def _diff(change: RewrittenFile) -> str:
    from difflib import unified_diff

    # `str.splitlines` would also split at a form feed, which `git apply` does not.
    before, after = (re.findall(r".*\n|.+", text) for text in (change.before, change.after))
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in unified_diff(before, after, f"a/{change.path}", f"b/{change.path}")
    )
