"""Given no file, ruff rewrites the whole folder, where the old tools touched nothing."""

import re
from collections.abc import Iterable

from ruffshift.callers.command import UNKNOWN, Word
from ruffshift.callers.runs import ToolRun
from ruffshift.legacy.tool import Mode
from ruffshift.source.source import Span
from ruffshift.text import Edit

# Their commands run on Windows too, where there is no /dev/null.
_PORTABLE = (".py", ".toml", ".ini", ".cfg", ".json", ".bat", ".cmd", ".ps1")
_SKIPS_AN_EMPTY_LIST = re.compile(r"-[0t]*[rIi]|--no-run-if-empty")
_RUNS_A_COMMAND = re.compile(r"`|\$\(\s*[\w./-]+\s")
_LISTS_EVERYTHING = re.compile(
    r"\b(ls-files|ls-tree|rev-parse|find|ls|wildcard|pwd|dirname|dir|realpath|abspath|readlink)\b"
)
_LISTS_CHANGES = re.compile(
    r"\b(diff|status)\b|ls-files.* -(-modified|-others|[mo]\b)| -(newer|[mc](time|min))"
)
_NAMES_A_LIST = re.compile(r"(?i)\$\{?[@*?1-9]|files|paths|args|chang|modified|staged|\[[@*]\]")


def guards(text: str, runs: Iterable[ToolRun]) -> list[Edit]:
    """At most one edit for each command as it is written."""
    found: dict[Span, Edit] = {}
    for run in runs:
        if run.mode is Mode.FIX and not run.asks_about_itself:
            guard = _for_xargs(run) if run.gets_more_paths else _for_a_variable(text, run)
            if guard and not run.command.refusal([guard]):
                found.setdefault(run.command.span, guard)
    return list(found.values())


def _for_xargs(run: ToolRun) -> Edit | None:
    command = run.command
    launcher = command.words[: run.index]
    if any(_SKIPS_AN_EMPTY_LIST.match(word.value) for word in launcher):
        return None
    for word in launcher:
        if word.value == "xargs" and not command.refusal(changed=[word]):
            return word.span.end, word.span.end, command.separator + command.spelled(["-r"])
    return None


def _for_a_variable(text: str, run: ToolRun) -> Edit | None:
    command = run.command
    if command.is_example or command.path.endswith(_PORTABLE):
        return None
    lists = set(command.if_empty).difference(word.place for word in command.words)
    for name, _, positions in run.arguments.parsed:
        word = command.words[run.index + 1 + positions.start]
        if name is not None:
            continue
        if word.place not in command.if_empty or not _may_be_empty(text, word):
            return None
        lists.add(word.place)
    if not lists:
        return None
    return command.if_empty[max(lists)]


def _may_be_empty(text: str, word: Word) -> bool:
    """A list of all the project's code is not, and nor is a variable such as `$ROOT`."""
    if word.value != UNKNOWN:
        return False
    written = text[word.span.start : word.span.end]
    if _RUNS_A_COMMAND.search(written):
        return bool(_LISTS_CHANGES.search(written)) or not _LISTS_EVERYTHING.search(written)
    return bool(_NAMES_A_LIST.search(written + text[word.place.start : word.place.end]))
