"""The lines that a reformat would make too long for pylint, which has no way to park them."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ruffshift.config import user_regex
from ruffshift.config.reading import text_of
from ruffshift.config.tool_settings import WrittenSetting, settings_of
from ruffshift.paths import name_of, parent, within
from ruffshift.readers import scripts, shell
from ruffshift.readers.rows import RowMap
from ruffshift.source.source import Source
from ruffshift.workspace.tree import Tree

DEFAULT_WIDTH = 100
_DEFAULT_IGNORED = r"^\s*(# )?<?https?://\S+>?$"
_OWN_FILES = (".pylintrc", "pylintrc")
_THE_CHECK = r"(?<![\w-])(?:line-too-long|C0301|C|format)(?![\w-])"
_DISABLES = re.compile(rf"#.*\bpylint: *(?:skip-file|disable[\w-]* *=.*(?:{_THE_CHECK}|\ball\b))")
_ENABLES = re.compile(rf"#.*\bpylint: *enable *=.*{_THE_CHECK}")
_TASK_FILES = ("pyproject.toml", "Pipfile", "package.json", "setup.cfg", "pytest.ini")
_NAMED_FOR_LINTING = re.compile(r"(?i)(lint|style|check|presubmit)[\w-]*(\.py)?$")
_MENTION = re.compile(r"""[^#]*(?<![.\[])pylint(?! *[<>=~!]=| *= *["']\W*[\d*]|rc|:)""")
_ONLY_INSTALLS = re.compile(r"\binstall\b[^;&|]*pylint(?!.*pylint)")
_COMMENT_FOR_PYLINT = re.compile(r"\s*#[^#]*\bpylint:[^;#]*")


def settings(tree: Tree) -> list[WrittenSetting]:
    """An rc file in a folder that has no code is one that a command names, for the whole tree."""
    own_files = [name for name in _OWN_FILES if name in tree.paths]
    if not own_files:
        nested = [path for path in tree.paths if name_of(path) in _OWN_FILES]
        if len(nested) == 1 and not _has_code(tree, parent(nested[0])):
            own_files = nested
    return list(settings_of(tree.read, "pylint", own_files))


def _has_code(tree: Tree, directory: str) -> bool:
    return any(path.endswith(".py") and within(path, directory) for path in tree.paths)


class LengthCheck(NamedTuple):
    limit: int
    ignores: Callable[[str], bool]

    def newly_failed(self, before: str, after: str) -> Iterator[int]:
        """The rows of `before` from which lines come that pylint would report."""
        new = self._too_long(after)
        if not new:
            return
        old = self._too_long(before)
        if _is_off_in(before) or (old and not _DISABLES.search(before)):
            return  # pylint does not check this file
        known = set(map(_without_style, old.values()))
        rows = RowMap(after, before)
        for row, line in new.items():
            if _without_style(line) in known:
                continue
            for old_row in rows.rows(row, row)[:1]:
                # Such a comment is put back on its code, by a later step.
                if not _DISABLES.search(rows.new_lines[old_row - 1]):
                    yield old_row

    def _too_long(self, text: str) -> dict[int, str]:
        """By row."""
        found = {}
        for row, line in enumerate(text.split("\n"), 1):
            if len(line) > self.limit and not _DISABLES.search(line):
                counted = _COMMENT_FOR_PYLINT.sub("", line).rstrip()
                if len(counted) > self.limit and not self.ignores(counted):
                    found[row] = counted
        return found


def length_check(tree: Tree) -> LengthCheck | None:
    """None if the repository has no settings for pylint, turns the check off, or never runs it."""
    by_name = {setting.name: setting for setting in reversed(settings(tree))}
    values = {name: setting.value for name, setting in by_name.items()}
    is_disabled = re.search(rf"{_THE_CHECK}|\ball\b", values.get("disable", ""))
    is_enabled = re.search(_THE_CHECK, values.get("enable", ""))
    limit = values.get("max-line-length", str(DEFAULT_WIDTH))
    if not values or not limit.isdecimal() or (is_disabled and not is_enabled):
        return None
    if not tree.scan(_possible_runs):
        return None
    ignored, origin = _DEFAULT_IGNORED, ""
    if (written := by_name.get("ignore-long-lines")) and user_regex.is_valid(written.value):
        ignored, origin = written.value, written.path
        if origin.endswith(".toml"):
            ignored = ignored.replace("\\\\", "\\")
    return LengthCheck(int(limit), user_regex.path_matcher(ignored, "ignore-long-lines", origin))


def _possible_runs(tree: Tree, path: str) -> list[str]:
    """Any mention in a file of commands counts, but for an install. To err here costs little."""
    is_script = scripts.is_script(path) or _NAMED_FOR_LINTING.search(path)
    if not (is_script or shell.may_hold_commands(path) or name_of(path) in _TASK_FILES):
        return []
    text = text_of(tree.read, path)
    if "pylint" not in text:
        return []
    lines = re.sub(r"\\\r?\n", " ", text).splitlines()
    return [line for line in lines if _MENTION.match(line) and not _ONLY_INSTALLS.search(line)]


def _is_off_in(text: str) -> bool:
    """By a comment that holds to the end of the file."""
    source = Source(text)
    unindented = [each for each in source.comments if each.start == source.line(each.start).start]
    comments = [source[each] for each in unindented]
    is_disabled = any(_DISABLES.match(each) and "-next" not in each for each in comments)
    return is_disabled and not _ENABLES.search(text)


def _without_style(line: str) -> str:
    return "".join(line.replace("'", '"').split()).rstrip(",")
