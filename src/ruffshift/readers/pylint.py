"""The lines that a reformat would make too long for pylint, which has no way to park them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ruffshift.config import user_regex
from ruffshift.config.tool_settings import WrittenSetting, settings_of
from ruffshift.paths import name_of, parent, within_any
from ruffshift.readers import pylint_runs
from ruffshift.readers.rows import RowMap
from ruffshift.reformat.fences import place_at
from ruffshift.source.source import Source
from ruffshift.workspace.tree import Tree

DEFAULT_WIDTH = 100
_DEFAULT_IGNORED = r"^\s*(# )?<?https?://\S+>?$"
_LINES_OF_AN_UNCHECKED_FILE = 3  # that are too long; a branch may bring one or two by mistake
_OWN_FILES = (".pylintrc", "pylintrc")
_THE_CHECK = r"(?<![\w-])(?:line-too-long|C0301|C|format)(?![\w-])"
_DISABLES = re.compile(rf"#.*\bpylint: *(?:skip-file|disable[\w-]* *=.*(?:{_THE_CHECK}|\ball\b))")
_ENABLES = re.compile(rf"#.*\bpylint: *enable *=.*{_THE_CHECK}")
_COMMENT_FOR_PYLINT = re.compile(r"\s*#[^#]*\bpylint:[^;#]*")


def settings(tree: Tree) -> list[WrittenSetting]:
    """An rc file in a folder that has no code is one that a command names, for the whole tree."""
    own_files = [name for name in _OWN_FILES if name in tree.paths]
    if not own_files:
        nested = [path for path in tree.paths if name_of(path) in _OWN_FILES]
        if len(nested) == 1 and not tree.has_code(parent(nested[0])):
            own_files = nested
    return list(settings_of(tree.read, "pylint", own_files))


class LengthCheck(NamedTuple):
    limit: int
    ignores: Callable[[str], bool]  # a line
    reads: Callable[[str], bool]  # a path

    def newly_failed(self, before: str, after: str) -> Iterator[int]:
        """The rows of `before` from which lines come that pylint would report."""
        new = self._too_long(after)
        if not new or _is_off_in(before):
            return
        old = self._too_long(before)
        if len(old) >= _LINES_OF_AN_UNCHECKED_FILE and not _DISABLES.search(before):
            return
        source = Source(before)
        # To keep the layout of a statement that was too long already would not help.
        hopeless = {place_at(source, source.offset(row)) for row in old}
        rows = RowMap(after, before)
        for row in new:
            for old_row in rows.rows(row, row)[:1]:
                # Such a comment is put back on its code, by a later step.
                is_excused = _DISABLES.search(rows.new_lines[old_row - 1])
                if not is_excused and place_at(source, source.offset(old_row)) not in hopeless:
                    yield old_row

    def _too_long(self, text: str) -> list[int]:
        """The rows."""
        found = []
        for row, line in enumerate(text.split("\n"), 1):
            if len(line) > self.limit and not _DISABLES.search(line):
                counted = _COMMENT_FOR_PYLINT.sub("", line).rstrip()
                if len(counted) > self.limit and not self.ignores(counted):
                    found.append(row)
        return found


def _values(found: Sequence[WrittenSetting]) -> dict[str, str]:
    return {setting.name: re.sub(r"#.*", "", setting.value) for setting in reversed(found)}


def allows_any_length(found: Sequence[WrittenSetting]) -> bool:
    return _turns_it_off(_values(found))


def length_check(tree: Tree) -> LengthCheck | None:
    """None if the repository has no settings for pylint, turns the check off, or never runs it."""
    found = settings(tree)
    by_name = {setting.name: setting for setting in reversed(found)}
    values = _values(found)
    limit = values.get("max-line-length", str(DEFAULT_WIDTH)).strip()
    if not values or not limit.isdecimal() or _turns_it_off(values):
        return None
    tops = set()
    for run in pylint_runs.find(tree):
        given = {name: ",".join(map(str, run.values(name))) for name in ("disable", "enable")}
        is_wider = any(str(value) != limit for value in run.values("max_line_length"))
        if not (run.has("errors_only") or is_wider or _turns_it_off(given)):
            tops.update(pylint_runs.paths_of(tree, run))
    if not tops:
        return None
    skipped = set(re.findall(r"[\w.-]+", values.get("ignore", "")))

    def reads(path: str) -> bool:
        is_given = path in tops or within_any(path, tops)
        return is_given and path.endswith(".py") and skipped.isdisjoint(path.split("/"))

    return LengthCheck(int(limit), _line_matcher(by_name.get("ignore-long-lines")), reads)


def _turns_it_off(values: Mapping[str, str]) -> bool:
    is_disabled = re.search(rf"{_THE_CHECK}|\ball\b(?!-)", values.get("disable", ""))
    return bool(is_disabled) and not re.search(_THE_CHECK, values.get("enable", ""))


def _line_matcher(written: WrittenSetting | None) -> Callable[[str], bool]:
    ignored, origin = _DEFAULT_IGNORED, ""
    if written and user_regex.is_valid(written.value):
        ignored, origin = written.value, written.path
        if origin.endswith(".toml"):
            ignored = ignored.replace("\\\\", "\\")
    return user_regex.path_matcher(ignored, "ignore-long-lines", origin)


def _is_off_in(text: str) -> bool:
    """By a comment that holds to the end of the file."""
    source = Source(text)
    unindented = [each for each in source.comments if each.start == source.line(each.start).start]
    comments = [source[each] for each in unindented]
    is_disabled = any(_DISABLES.match(each) and "-next" not in each for each in comments)
    return is_disabled and not _ENABLES.search(text)
