"""Commands in a language that fills in its own references first, as make and tox do.

Each reference is turned into a shell variable, so that the shell's reader can follow it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ruffshift.callers import shell
from ruffshift.callers.command import UNKNOWN, Command, FileList, Fragment, Word
from ruffshift.callers.formats.fragments import NOWHERE, rest_of, whole
from ruffshift.callers.hooks.hook_ids import HookIds
from ruffshift.callers.runs import as_tool_run, tool_named
from ruffshift.legacy.tool import Mode
from ruffshift.source.source import Span
from ruffshift.text import Edit

MAX_VALUES = 8
MAX_NESTING = 20
_MAX_SIZE = 5000  # definitions that each use the next twice would double at every step
_QUOTED = r"""(?:"(?>[^"\\]|\\.)*+"|'[^']*+'|\\.)"""
_SHELL_TOKEN = re.compile(rf"{_QUOTED}|&&|\|\||[<>]&?|[;|\n()]", re.S)
_GAP_AFTER_EQUALS = re.compile(r"=((?>[ \t]|\\\r?\n)++)\Z")
_NO_PLAIN_COMMAND = re.compile(r"\s*(?:(?:fi|done|esac)\b|[(}])")

Value = Sequence[Fragment]
"""Shell, in as many parts as there are definitions that add to it."""


class Expansion(NamedTuple):
    """What a reference stands for."""

    text: str = "${__unknown}"
    before: Sequence[Fragment] = ()  # whole commands, such as the `cd x &&` of `cd x && black`
    words: Sequence[Word] = ()


def skipping_new_hooks(text: str, value: Fragment, hook_ids: HookIds) -> list[Edit]:
    """For the value of a variable named SKIP."""
    new = hook_ids.skip_value(value.text)
    if new == value.text:
        return []
    start, end = whole(value)
    if not new and text[start - 1] == " ":
        start -= 1
    return [(start, end, new)]


def with_ending(fragment: Fragment, ending: Expansion) -> Fragment:
    """For what is added to a command when it runs, and so takes no room in the file."""
    text = f" {ending.text}"
    ends = [whole(fragment).end] * len(text)
    return Fragment.joined([fragment, Fragment(text, ends, ends)])


def filled_in(fragment: Fragment, references: Iterable[tuple[int, int, Expansion]]) -> Fragment:
    parts = []
    position = 0
    for start, end, expansion in references:
        size = len(expansion.text)
        span = fragment.span(start, end)
        parts += [fragment.part(position, start), *expansion.before]
        parts.append(Fragment(expansion.text, [span.start] * size, [span.end] * size))
        position = end
    return Fragment.joined([*parts, rest_of(fragment, position)])


def braced(fragment: Fragment) -> Iterator[tuple[int, int, Fragment]]:
    """Each outermost `{...}`: its start, its end and what is inside."""
    depth = 0
    start = 0
    for brace in re.finditer(r"\\.|[{}]", fragment.text):
        if brace[0] == "{":
            depth += 1
            if depth == 1:
                start = brace.start()
        elif brace[0] == "}" and depth:
            depth -= 1
            if depth == 0:
                yield start, brace.end(), fragment.part(start + 1, brace.start())


def without_operators(fragment: Fragment) -> Fragment:
    """For a command that no shell runs, where the `>` of `black>=24` is part of a word."""
    escapes = []
    for match in re.finditer(rf"{_QUOTED}|([<>|&;()`])", fragment.text):
        if match[1]:
            escapes.append((*match.span(), Expansion(f"\\{match[1]}")))
    return filled_in(fragment, escapes)


class Templates:
    """The references of one file."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._variables: dict[str, list[list[Word]]] = {}
        self._fixed = {NOWHERE}
        self._used_once: set[Span] = set()
        self._defaults: set[Span] = set()
        self._inserted: set[int] = set()  # where the text of each `before` comes from

    def variable(self, values: Sequence[Value], shell_name: str = "") -> Expansion:
        """One that holds any of `values`. From now on, the shell knows it as `shell_name` too."""
        self._variables[shell_name] = []
        if not 0 < len(values) <= MAX_VALUES:
            return Expansion()
        before: list[Fragment] = []
        alternatives = []
        for value in values:
            alternatives += self._alternatives(value, before)
        words = [word for alternative in alternatives for word in alternative]
        if len(words) + sum(len(part.text) for part in before) > _MAX_SIZE:
            return Expansion()
        for part in before:
            self._inserted.update(part.span(i, i + 1).start for i in range(len(part.text)))
        name = f"__{len(self._variables)}"
        self._variables[name] = self._variables[shell_name] = alternatives
        return Expansion(f"${{{name}}}", before, words)

    def listing(self, place: Span, file_list: FileList | None) -> Expansion:
        """One for names of files, which are not known word for word."""
        if file_list is None:
            return Expansion()
        name = f"__{len(self._variables)}"
        self._variables[name] = [[Word(UNKNOWN, place, place, file_list=file_list)]]
        return Expansion(f"${{{name}}}")

    def file_list(self, fragment: Fragment) -> FileList | None:
        return shell.file_list(fragment, self._variables)

    def fix(self, expansion: Expansion) -> Expansion:
        """Its words serve something else too, and so cannot be edited."""
        self._fixed.update(word.span for word in expansion.words)
        return expansion

    def use_once(self, expansion: Expansion) -> Expansion:
        """Its words are written for one command, as an argument or a default is."""
        self._used_once.update(word.span for word in expansion.words)
        return expansion

    def as_default(self, words: Iterable[Word]) -> None:
        """Whoever runs the command may give other words in place of these."""
        self._defaults.update(word.span for word in words if word.span != NOWHERE)

    def arguments(self, default: Fragment, passed: Sequence[Value]) -> Expansion:
        """The place where a task takes the arguments that it is run with."""
        expansion = self.use_once(self.variable([[default], *passed]))
        self.as_default(expansion.words)
        return expansion

    def words(self, fragment: Fragment) -> list[list[Word]]:
        return shell.words(fragment, self._variables)

    def commands(self, script: shell.Script) -> list[Command]:
        found = shell.commands(replace(script, variables=self._variables))
        fragment = script.fragment
        starts = (fragment.span(i, i + 1).start for i in range(len(fragment.text)))
        if self._inserted and not self._inserted.isdisjoint(starts):
            # What stands side by side for the shell is far apart in the file.
            found = list(map(self._without_neighbours, found))
        return [each for command in found for each in self.checked(command)]

    def checked(self, command: Command) -> list[Command]:
        """With what is known of where its words came from."""
        return list(map(self._marked, [command, *self._without_default_check(command)]))

    def _without_default_check(self, command: Command) -> list[Command]:
        """One that checks only by default, as `isort {posargs:--check} src` does, also fixes."""
        run = as_tool_run(command)
        if run is None or run.mode is not Mode.CHECK:
            return []
        if command.words[run.index].span in self._defaults:
            return []
        switches = {each.positions.start for each in run.arguments.parsed if each.value is True}
        words = []
        for position, word in enumerate(command.words, -run.index - 1):
            if position not in switches or word.span not in self._defaults:
                words.append(word)
        assert run.tool.command_line is not None
        other = as_tool_run(replace(command, words=words))
        if other and other.mode is Mode.FIX and run.tool.command_line.to_fix:
            return [other.command]
        return []

    def _without_neighbours(self, command: Command) -> Command:
        joiner = command.joiner
        if joiner != " && " or command.span.start in self._inserted:
            joiner = None
        return replace(command, block=None, removal=None, joiner=joiner)

    def _marked(self, command: Command) -> Command:
        words = []
        joiner = command.joiner
        for word in command.words:
            is_a_tool = tool_named(word.value) is not None
            if is_a_tool and word.span in self._used_once:
                word = word._replace(reference=None)  # so that ruff's options follow it directly
                joiner = None
            if not self._takes_only_space(word):
                word = word._replace(removal=word.span, is_fixed=word.is_fixed or not is_a_tool)
            words.append(word._replace(is_fixed=word.is_fixed or word.span in self._fixed))
        return replace(command, words=words, joiner=joiner)

    def _takes_only_space(self, word: Word) -> bool:
        span, removal = word.span, word.removal
        if removal.start > span.start or removal.end < span.end:
            return False
        gap = self._text[removal.start : span.start] + self._text[span.end : removal.end]
        return not gap.replace("\\", "").replace(",", "").strip()

    def _alternatives(self, value: Value, before: list[Fragment]) -> list[list[Word]]:
        alternatives: list[list[Word]] = [[]]
        for part in value:
            start = _last_command_start(part.text)
            if start:
                before.append(part.part(0, start))
            choices = list(map(self._with_space_before, self.words(rest_of(part, start))))
            if len(choices) == 1:
                for alternative in alternatives:
                    alternative += choices[0]
                continue
            longer = []
            for alternative in alternatives[: MAX_VALUES * 2 + 1]:
                longer += [alternative + choice for choice in choices]
            alternatives = longer
        return alternatives

    def _with_space_before(self, words: list[Word]) -> list[Word]:
        """So that `FLAGS = -q` does not come to end in a space."""
        if not words:
            return words
        start, end = words[0].span
        gap = _GAP_AFTER_EQUALS.search(self._text, max(start - 200, 0), start)
        if gap is None:
            return words
        return [words[0]._replace(removal=Span(gap.start(1), end)), *words[1:]]


def _last_command_start(text: str) -> int:
    """The length of `text` if it ends in anything but plain words."""
    start = 0
    depth = 0
    is_redirected = False
    for token in _SHELL_TOKEN.finditer(text):
        if token[0] == "(":
            depth += 1
        elif token[0] == ")":
            depth -= 1
        elif depth == 0 and token[0][0] in "<>":
            is_redirected = True
        elif depth == 0 and token[0][0] in "&|;\n":
            start = token.end()
            is_redirected = False
    if is_redirected or _NO_PLAIN_COMMAND.match(text, start):
        return len(text)
    return start
