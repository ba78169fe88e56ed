"""Following a list of files through a shell script, from where it is made to where it is used."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from tree_sitter import Node

from ruffshift.callers.command import UNKNOWN, Command, FileList, Word
from ruffshift.callers.file_lists import pipelines
from ruffshift.callers.formats.fragments import NOWHERE
from ruffshift.callers.shell_syntax import REFERENCE, ShellSyntax, word_nodes

_MOST_NESTED = 4
_MOST_READERS = 8
_READERS = frozenset(["read", "mapfile", "readarray"])


class ShellLists:
    """`alternatives` gives the words that some nodes may be, and `as_written` one word for each."""

    def __init__(
        self,
        syntax: ShellSyntax,
        assignments: Mapping[str, Sequence[Node]],
        alternatives: Callable[[Sequence[Node]], list[list[Word]]],
        as_written: Callable[[Sequence[Node]], list[Word]],
    ) -> None:
        self._syntax = syntax
        self._assignments = assignments
        self._alternatives = alternatives
        self._as_written = as_written
        self._depth = 0

    def printed_by(self, statement: Node) -> FileList | None:
        return self._of_stages(self._syntax.commands_printing(statement))

    def piped_into(self, command: Node, words: Sequence[Word]) -> FileList | None:
        if not any(word.value.endswith(("xargs", "parallel")) for word in words):
            return None
        return self._of_stages(self._syntax.commands_feeding(command))

    def of_word(self, node: Node) -> FileList | None:
        """For one that is a command's output, or a variable that such output is read into."""
        source = self._syntax.source(node)
        if reference := REFERENCE.fullmatch(source):
            return self._read_into(reference[2] or reference[3], node)
        is_substituted = source.lstrip('"').startswith(("$(", "`"))
        if is_substituted and self._syntax.commands_printing(node) != [node]:
            return self.printed_by(node)
        return None

    def _read_into(self, name: str, use: Node) -> FileList | None:
        earlier = [each for each in self._readers.get(name, ()) if each.end_byte <= use.start_byte]
        if not earlier:
            return None
        if len(earlier) > _MOST_READERS:
            return FileList()
        inputs = [self._of_stages(self._syntax.commands_feeding(each)) for each in earlier]
        words = [Word(UNKNOWN, NOWHERE, NOWHERE, file_list=each) for each in inputs]
        return FileList.of_words(words)

    @cached_property
    def _readers(self) -> dict[str, list[Node]]:
        """By variable, the commands that set it from their input."""
        found = defaultdict(list)
        for node in self._syntax.nodes:
            if node.type == "command":
                words = list(map(self._syntax.source, word_nodes(node)))
                if not _READERS.isdisjoint(words[:3]):
                    found[words[-1]].append(node)
        return found

    def _of_stages(self, stages: Sequence[Node]) -> FileList | None:
        if self._depth >= _MOST_NESTED:
            return None
        self._depth += 1
        found = pipelines.file_list(list(map(self._words_of, stages)))
        self._depth -= 1
        return found

    def _words_of(self, stage: Node) -> Sequence[Word]:
        if stage.type != "command":  # only a variable, as after `<<<`
            every_word = [word for words in self._alternatives([stage]) for word in words]
            return FileList.of_words(every_word).source
        nodes = word_nodes(stage)
        alternatives = self._alternatives(nodes)
        program = alternatives[0][:1]
        if program and program[0].value in pipelines.PRINT_THEIR_WORDS:
            return [*program, *(word for words in alternatives for word in words[1:])]
        if len(alternatives) == 1 and not any(map(self._is_optional, nodes)):
            return alternatives[0]
        words = self._as_written(nodes)
        for index, node in enumerate(nodes):
            if self._is_optional(node):
                words[index] = words[index]._replace(value=UNKNOWN)
        return words

    def _is_optional(self, node: Node) -> bool:
        """Whether it names a variable that only some runs set, which must not narrow the list."""
        for name in re.findall(r"\$\{?(\w+)", self._syntax.source(node)):
            assignments = self._assignments.get(name, ())
            if any(each.type == "for_statement" for each in assignments):
                continue
            if assignments and not any(map(self._syntax.is_unconditional, assignments)):
                return True
        return False


def with_placeholder(inner: Command, outer: Command) -> Command:
    """In `xargs -I{} sh -c 'black {}'`, the braces stand for what `xargs` is given."""
    if "{}" not in inner.values:
        return inner
    given = outer.fed_with or FileList()
    words = [word._replace(file_list=given) if word.value == "{}" else word for word in inner.words]
    return replace(inner, words=words)
