"""What pre-commit hooks look for: a pygrep hook's regex, and a local hook's marker comments."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ruffshift.config.reading import text_of
from ruffshift.model import UserError
from ruffshift.paths import join
from ruffshift.readers.pattern import Needs, Pattern
from ruffshift.source.source import Source
from ruffshift.workspace.tree import Tree

if TYPE_CHECKING:
    from ruffshift.config.precommit import Hook

# The published pygrep hooks that a change of spacing can trip, and what they then find.
_PUBLISHED = {
    "python-check-blanket-noqa": r"(?i)# noqa(?!: ?[a-z]+\d)",
    "python-check-blanket-type-ignore": r"# type:? *ignore(?![\[\w])",
    "python-use-type-annotations": r"# type[: ](?! *ignore)",
    "python-no-eval": r"\beval\(",
}
# A quoted string that is one marker. It has ` *` once it takes either spacing.
_MARKER = re.compile(r"""(?<=["'])#( \*| )?([A-Za-z][\w:-]{3,})(?=\\?["'])""")
_TAKES_A_REGEX = re.compile(r"\be?grep\b|\bre\.(?:search|compile|findall|finditer)\(")
_FIXED_STRINGS = re.compile(r"""[\s"']-\w*F|--fixed-strings|\bescape\(""")


class Marker(NamedTuple):
    """A comment that a local hook looks for, as it stands in the hook's script or entry."""

    hook: str
    path: str
    offset: int  # of its `#`
    gap: str
    word: str
    reads: Callable[[str], bool]


def patterns(tree: Tree, path: str, text: str) -> Iterator[Pattern]:
    for hook, reads in _hooks(tree, path, text):
        reader = f"the {hook.id} hook"
        if hook.settings.get("language") == "pygrep" and "entry" in hook.settings:
            yield _pygrep(reader, hook, reads)
        elif hook.id in _PUBLISHED and not hook.is_local:
            yield Pattern(reader, _PUBLISHED[hook.id], reads, Needs.NO_MATCH)
    for marker in markers(tree, path, text):
        expression = f"#{marker.gap}{marker.word}"
        yield Pattern(f"the {marker.hook} hook", expression, marker.reads, Needs.CODE_BESIDE)


def _hooks(tree: Tree, path: str, text: str) -> Iterator[tuple["Hook", Callable[[str], bool]]]:
    if "local" not in text and "pygrep" not in text:
        return
    from ruffshift.config.precommit import read_only  # YAML's parser is slow to import

    with suppress(UserError):  # pre-commit could not read it either
        hook_file = read_only(path, text)
        for hook in hook_file.hooks:
            yield hook, cache(hook_file.file_filter(hook, tree.tags, ["python"]))


def _pygrep(reader: str, hook: "Hook", reads: Callable[[str], bool]) -> Pattern:
    expression = str(hook.settings["entry"])
    by_line = "--multiline" not in hook.args
    if not by_line:
        expression = f"(?s){expression}"
    if "-i" in hook.args or "--ignore-case" in hook.args:
        expression = f"(?i){expression}"
    needs = Needs.ANY_MATCH if "--negate" in hook.args else Needs.NO_MATCH
    return Pattern(reader, expression, reads, needs, by_line)


def markers(tree: Tree, path: str, text: str) -> Iterator[Marker]:
    for hook, reads in _hooks(tree, path, text):
        if not hook.is_local or hook.settings.get("language") == "pygrep":
            continue
        command = " ".join([str(hook.settings.get("entry", "")), *hook.args])
        own = {found[2] for found in _MARKER.finditer(command)}
        for found in _MARKER.finditer(text):
            if found[2] in own:
                yield Marker(hook.id, path, found.start(), found[1] or "", found[2], reads)
        for word in dict.fromkeys(re.findall(r"[\w./-]+", command)):
            script = join("", word)
            if script.startswith(("/", "../")):
                continue
            for found in _MARKER.finditer(text_of(tree.read, script)):
                yield Marker(hook.id, script, found.start(), found[1] or "", found[2], reads)


def is_a_regex(marker: Marker, text: str) -> bool:
    """Whether the command or the call that has the marker takes it for one."""
    source = Source(text)
    if marker.path.endswith(".py"):
        statement = source.statements[source.index_after(marker.offset) - 1]
        start, end = statement.start, statement.end
    else:
        start, end = text.rfind("\n", 0, marker.offset) + 1, marker.offset
    is_searched = _TAKES_A_REGEX.search(text, start, marker.offset)
    is_compared = re.compile(r"""[^"']*["'] (?:not )?in\b""").match(text, marker.offset)
    return bool(is_searched) and not is_compared and not _FIXED_STRINGS.search(text, start, end)
