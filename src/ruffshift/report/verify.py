"""What the user's own check said."""

from ruffshift.report.screen import Screen
from ruffshift.workspace.verify import Verification, last_line

_MOST_SHOWN = 120


def row(check: Verification) -> tuple[str, str]:
    """A label and a text."""
    if check.passed_before:
        return "Verified", f"`{check.command}` passes before and after"
    if check.passed_after:
        return "Verified", f"`{check.command}` passes now, and failed before"
    text = f"`{check.command}` fails, as it did before"
    if said := last_line(check.output):
        text += f" ({said[:_MOST_SHOWN]})"
    return "NOT VERIFIED", text


def show_broken(check: Verification, has_bisected: bool, screen: Screen) -> None:
    screen.line(check.output.rstrip())
    screen.heading(f"`{check.command}` passed before the change and fails after it.")
    screen.line("The change was not applied.")
    if check.edits_saved_in:
        screen.line(f"Files that were edited during the check are now in {check.edits_saved_in}")
    elif has_bisected:
        screen.hanging("", "It still fails with the Python files left alone.")
    else:
        screen.hanging("", "Add --bisect to find the files at fault, and change only the others.")
