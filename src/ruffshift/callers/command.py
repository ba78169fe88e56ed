"""A command as it is written in some file, with the place of each word. Every kind gives these."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from ruffshift.config.arguments import ComposeRun, program_index, program_name
from ruffshift.source.source import Span
from ruffshift.text import Edit

UNKNOWN = "\0"  # stands for a part of a word that only running the file would tell


class Word(NamedTuple):
    value: str  # without quotes, and with known variables filled in
    span: Span  # in the file, quotes and all; for a word out of a variable, in its definition
    removal: Span  # what goes if the word does: itself, and the space or comma beside it
    reference: Span | None = None  # where the command names the variable that it came out of
    # Its text also serves something that is not read, so no edit may touch it.
    is_fixed: bool = False
    file_list: "FileList | None" = None  # what an unknown word stands for

    @property
    def place(self) -> Span:
        """Where it stands in the command."""
        return self.reference or self.span


class NameFilter(NamedTuple):
    expression: str  # a regex that is searched for in each name
    keeps: bool  # the names that have it; otherwise it drops them


@dataclass(frozen=True, eq=False)
class FileList:
    """Names of files that a script works out when it runs, as by `find src | grep -v old`."""

    source: Sequence[Word] = ()  # the command that first prints them, if that is known
    filters: Sequence[NameFilter] = ()

    @classmethod
    def of_words(cls, words: Sequence[Word], filters: Sequence[NameFilter] = ()) -> "FileList":
        return cls([Word("echo", Span(0, 0), Span(0, 0)), *words], filters)

    @cached_property
    def size(self) -> int:
        """The number of its words, with those of the lists that they stand for."""
        return sum(word.file_list.size if word.file_list else 1 for word in self.source)


class InService(NamedTuple):
    run: ComposeRun
    directory: str  # where Compose itself runs
    installs: bool = False  # the script that it is given installs packages


@dataclass(frozen=True, eq=False)
class Command:
    """One run of any program. A variable with several values gives one of these for each."""

    path: str
    span: Span  # all of it, so that a copy of this text would be a second command
    words: Sequence[Word]
    directory: str = ""  # where it runs, from the root
    job: str = ""  # within a file, the commands of one job share what is installed
    block: object = None  # the commands of one block always run together, if it is not None
    removal: Span | None = None  # what goes if the command does, where it can go
    joiner: str | None = None  # what stands between it and a second command, where one can follow
    quote: str = ""  # goes around each new word
    separator: str = " "  # goes between two words
    output_is_read: bool = False  # by a program, so that another wording could break it
    may_fail: bool = False  # as under `|| true`: nothing stops if it does
    is_example: bool = False  # in docs: it is rewritten, and is no sign that the tool is used
    is_program_code: bool = False  # it may be there because the project ships or tests the tool
    is_for_users: bool = False  # the package runs it, so it says nothing of the project's files
    packages: Sequence[str] | None = None  # installed for it, if the file says so apart from it
    in_service: InService | None = None  # for one in the `sh -c` that Docker Compose is given
    sees_only: str = ""  # the one folder of the repository that its container has
    piped: FileList | None = None  # its input, for `xargs`
    # By the place of each list that may be empty, the edit that then gives it a file with no code.
    if_empty: Mapping[Span, Edit] = field(default_factory=dict)
    # For one that is not written as words, such as an action. It gets each new command's words,
    # and ruff's version.
    replace_with: Callable[[Sequence[Sequence[str]], str], list[Edit]] | None = None
    # It gets the planned edits, and says why the file cannot take them. Only `refusal` asks it.
    objection: Callable[[Sequence[Edit]], str | None] | None = None

    def refused(self, reason: str) -> "Command":
        """The same, but it takes no edit at all, if there is a reason."""
        if not reason:
            return self
        return replace(self, objection=lambda edits: reason)

    def refusal(self, edits: Sequence[Edit] = (), changed: Iterable[Word] = ()) -> str | None:
        """Why the file cannot take `edits` to the words `changed`. With none, why it takes none."""
        for word in changed:
            if word.is_fixed and word.span == (0, 0) and UNKNOWN not in word.value:
                return (
                    f"the word `{word.value}` comes from its caller, and would have to change too"
                )
            if word.is_fixed:
                return "it is put together with text that is used elsewhere"
        if self.objection is None:
            return None
        return self.objection(edits)

    @cached_property
    def values(self) -> list[str]:
        return [word.value for word in self.words]

    @property
    def program(self) -> str:
        """Its name, past such words as `poetry run`."""
        index = self.program_index
        return "".join(self.programs[index : index + 1])

    @property
    def fed_with(self) -> FileList | None:
        """The paths that `find -exec` or `xargs` adds to it, if anything is known of them."""
        if self.programs[:1] != ["find"] or "-exec" not in self.values:
            return self.piped
        finding = self.words[: self.values.index("-exec")]
        return FileList([*finding, finding[0]._replace(value="-print")])

    @property
    def only_prints(self) -> bool:
        return self.program in ("echo", "printf", "print")

    @cached_property
    def programs(self) -> list[str]:
        """The program that each word would name, without its folder, prefix or version."""
        return list(map(program_name, self._known_ends))

    @cached_property
    def program_index(self) -> int:
        """A word that is not known at all is taken for a launcher, as `$PYTHON` is."""
        return program_index(self._known_ends, lambda word: word.endswith(UNKNOWN))

    @property
    def _known_ends(self) -> list[str]:
        """Each word less what is put before it, as in `${PREFIX}nox`."""
        ends = []
        for value in self.values:
            start, _, end = value.rpartition(UNKNOWN)
            is_prefixed = end and "=" not in start and not start.startswith("-")
            ends.append(end if is_prefixed else value)
        return ends

    def spelled(self, words: Iterable[str]) -> str:
        return self.separator.join(f"{self.quote}{word}{self.quote}" for word in words)


class Fragment:
    """A piece of a file, perhaps unescaped, that knows where each character came from."""

    def __init__(self, text: str, starts: Sequence[int], ends: Sequence[int]) -> None:
        self.text = text
        self._starts = starts
        self._ends = ends

    @classmethod
    def of(cls, text: str, start: int = 0, end: int | None = None) -> "Fragment":
        if end is None:
            end = len(text)
        return cls(text[start:end], range(start, end), range(start + 1, end + 1))

    @classmethod
    def joined(cls, parts: Iterable["Fragment"]) -> "Fragment":
        texts = []
        starts: list[int] = []
        ends: list[int] = []
        for part in parts:
            texts.append(part.text)
            starts += part._starts
            ends += part._ends
        return cls("".join(texts), starts, ends)

    def part(self, start: int, end: int) -> "Fragment":
        return Fragment(self.text[start:end], self._starts[start:end], self._ends[start:end])

    def sub(self, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> "Fragment":
        """Like `re.sub`. Each new character stands for the whole of what it replaces."""
        parts = []
        starts: list[int] = []
        ends: list[int] = []
        position = 0
        for match in re.finditer(pattern, self.text):
            if not match[0]:
                continue
            new = replacement(match) if callable(replacement) else match.expand(replacement)
            start, end = self.span(*match.span())
            parts += [self.text[position : match.start()], new]
            starts += [*self._starts[position : match.start()], *[start] * len(new)]
            ends += [*self._ends[position : match.start()], *[end] * len(new)]
            position = match.end()
        if not parts:
            return self
        text = "".join(parts) + self.text[position:]
        return Fragment(text, [*starts, *self._starts[position:]], [*ends, *self._ends[position:]])

    def is_as_written(self, start: int, end: int) -> bool:
        """False if any of those characters stands for something else in the file."""
        first = self._starts[start]
        return list(self._ends[start:end]) == list(range(first + 1, first + 1 + end - start))

    def span(self, start: int, end: int) -> Span:
        """Where those characters are in the file."""
        if not self.text:
            return Span(0, 0)
        if start >= min(end, len(self.text)):  # such as a word that the parser found missing
            return Span(self._ends[max(start - 1, 0)], self._ends[max(start - 1, 0)])
        return Span(self._starts[start], self._ends[end - 1])


def with_removals(spans: Sequence[Span], values: Sequence[str]) -> list[Word]:
    """The words of one list. Each takes the gap before it along, and the first the gap after."""
    words = []
    for index, (span, value) in enumerate(zip(spans, values, strict=True)):
        removal = span
        if index > 0:
            removal = Span(spans[index - 1].end, span.end)
        elif len(spans) > 1:
            removal = Span(span.start, spans[1].start)
        words.append(Word(value, span, removal))
    return words
