"""What the `check` hook found, as plain text: the hook cannot afford to load rich."""

from ruffshift.commands.check import CheckResult
from ruffshift.debt.ratchet import Regression
from ruffshift.model import Finding
from ruffshift.paths import from_here
from ruffshift.wording import count

_APPLIES = "Parked rules apply to new code."


def render(result: CheckResult, output_format: str) -> tuple[str, str]:
    """Standard output, and standard error."""
    line = _github if output_format == "github" else _concise
    lines = []
    for regression in result.regressions:
        lines += [line(result.root, finding, _note(regression)) for finding in regression.findings]
    for finding in result.unchecked:
        lines.append(line(result.root, finding, "its parked entry was not checked"))
    messages = []
    if any(regression.found > regression.allowed for regression in result.regressions):
        messages.append(f"{_APPLIES} Fix it, or accept it with `ruffshift ignore`.")
    elif result.regressions:  # no count is exceeded, so there is none for `ignore` to raise
        messages.append(f"{_APPLIES} Fix it, or accept it with a `# noqa` comment.")
    if result.changed_configs:
        messages.append(_changed(result))
    return "".join(f"{text}\n" for text in lines), "".join(f"{text}\n" for text in messages)


def _note(regression: Regression) -> str:
    if regression.are_new:
        return "new"
    return f"{regression.found} here, {regression.allowed} parked"


def _changed(result: CheckResult) -> str:
    import shlex

    deeds = []
    if result.followed:
        deeds.append(f"followed {count(result.followed, 'moved file')}")
    if result.resolved_conflict:
        deeds = ["resolved the conflict by counting again"]
    elif result.cleared > 0:
        deeds.append(f"unparked {count(result.cleared, 'violation')} that you fixed or removed")
    deeds = deeds or ["brought the parked entries up to date"]
    paths = shlex.join(from_here(result.root, path) for path in result.changed_configs)
    return f"ruffshift {' and '.join(deeds)}: run `git add {paths}`, and then commit."


def _concise(root: str, finding: Finding, note: str) -> str:
    place = from_here(root, finding.path)
    if finding.cell:
        place += f":cell {finding.cell}"
    place += f":{finding.row}:{finding.column}"
    return f"{place}: {finding.code} {finding.message} ({note})"


def _github(root: str, finding: Finding, note: str) -> str:
    def escaped(text: str, also: str = "") -> str:
        for character in f"%\r\n{also}":
            text = text.replace(character, f"%{ord(character):02X}")
        return text

    place = f"file={escaped(finding.path, ':,')},line={finding.row},col={finding.column}"
    message = escaped(_concise(root, finding, note))
    return f"::error title=ruffshift ({finding.code}),{place}::{message}"
