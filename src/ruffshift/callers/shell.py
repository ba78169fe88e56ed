"""The commands in a piece of shell, wherever that is written: a script, a recipe or a CI step."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, product

from tree_sitter import Node

from ruffshift.callers.command import (
    UNKNOWN,
    Command,
    FileList,
    Fragment,
    InService,
    Word,
    with_removals,
)
from ruffshift.callers.file_lists.in_shell import ShellLists, with_placeholder
from ruffshift.callers.shell_syntax import REFERENCE, ShellSyntax, word_nodes
from ruffshift.config.arguments import compose_run
from ruffshift.legacy import TOOL_NAMED
from ruffshift.paths import join
from ruffshift.source.source import Span
from ruffshift.text import Edit, line_start

Variables = Mapping[str, Sequence[Sequence[Word]]]
"""A name, to each list of words that it may hold."""

_MAX_ALTERNATIVES = 16
_MAX_VALUES = 64
_SCRATCH = "/tmp"
# Stands for what make or Python fills in before the shell runs, and so within single quotes too.
_FILLED_IN = re.compile(r"\$\{(_+(?:\d+|unknown))\}")
_CHOICE = re.compile(r'("?)\$\{(?P<name>[\w@*]+):?(?P<sign>[-=+])(?P<words>[^{}]+)\}\1')
_QUOTED = {"string": 1, "raw_string": 1, "ansi_c_string": 2}  # to the length of what opens it
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution")
_QUOTED_LIST = re.compile(r'"\$(@|\{(@|\w+\[@\])[:\d]*\})"')
_TEST_OF_A_VARIABLE = re.compile(
    r"""(?:(?:\[|test|!) +-[nz] +"?\$\{?|\$\{#)([\w@*]+)|\$(#)|\$\{([\w@*]+):\?"""
    r"""|\b(?:for|read(?: +-\w+)*) +(\w+)|\[ +"\$\{?([\w@*]+)\}?" +(?:!?=+ +"" +)?\]"""
)
_PRINTS_AN_OPTION = re.compile(r""""?(?:\$\(|`).*\b(?:echo|printf?)\b[^|;]*[\s"']--[a-z]""", re.S)
_NO_CODE = "/dev/null"
_SHOWN_COMMAND = re.compile(r"(?m)^[ \t]*(?:\S+ +){1,4}(?:-|\.(?!\S)|install ).*")
_STOPS_ON_ERROR = re.compile(r"(?m)^(?:set|#!\S+(?: \w+)?)(?: .*)? -(?:[a-z]*e|o errexit)")


@dataclass(frozen=True)
class Script:
    """Most fields are handed on to its commands, and `Command` explains them."""

    path: str
    fragment: Fragment
    directory: str = ""
    job: str = ""
    variables: Variables = field(default_factory=dict)  # those that are set outside it
    line_break: str | None = None  # that can follow a line: the line end, and the file's indent
    stops_on_error: bool = False  # as under `set -e`, so that a second command may take a new line
    has_operators: bool = True  # if not, as in tox, `&&` would be an argument
    block: object = None  # with `removal`, for a script that is one line among several
    removal: Span | None = None
    may_fail: bool = False
    is_example: bool = False
    is_program_code: bool = False
    packages: Sequence[str] | None = None


def commands(script: Script) -> list[Command]:
    return list(_Reader(script).commands())


def commands_in_turn(scripts: Iterable[Script]) -> list[Command]:
    """For scripts that one shell runs, so that each inherits the `cd` and variables of the last."""
    found: list[Command] = []
    previous = None
    for script in scripts:
        if previous:
            variables = {**script.variables, **previous.variables()}
            script = replace(script, directory=previous.last_directory, variables=variables)
        previous = _Reader(script)
        found += previous.commands()
    return found


def words(fragment: Fragment, variables: Variables) -> list[list[Word]]:
    """What a variable with this definition may hold."""
    reader = _Reader(Script("", fragment, variables=variables))
    return reader.as_words()


def file_list(fragment: Fragment, variables: Variables) -> FileList | None:
    """The names that this piece of shell prints."""
    return _Reader(Script("", fragment, variables=variables)).as_file_list()


def _run_by(outer: Command, inner: Sequence[Command]) -> Iterator[Command]:
    if run := compose_run(outer.values):
        installs = any("install" in command.values for command in inner)
        inside = InService(run, outer.directory, installs)
        inner = [replace(command, in_service=inside) for command in inner]
    return (with_placeholder(command, outer) for command in inner)


def _as_tested(name: str) -> str:
    """A test of any of the script's arguments counts for the list of them."""
    return "@" if name in ("#", "*", "1") else name


class _Reader:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._fragment = script.fragment.sub(r"\r(?=\n)|\A\ufeff", "")
        self._text = self._fragment.text
        self._syntax = ShellSyntax(self._text)
        self._root = self._syntax.root
        self._stops_on_error = script.stops_on_error or bool(_STOPS_ON_ERROR.search(self._text))
        self._assignments: dict[str, list[Node]] = defaultdict(list)
        self._commands = []
        self._functions: dict[str, Node] = {}
        self._here_documents = []
        self.last_directory = script.directory  # once its commands have been read
        self._lists = ShellLists(
            self._syntax, self._assignments, self._alternatives, self._as_written
        )
        self._known: dict[str, Sequence[Sequence[Word]]] = {}
        for node in self._syntax.nodes:
            if node.type in ("command", "declaration_command"):
                self._commands.append(node)
            elif node.type == "function_definition":
                self._functions[self._syntax.source(node.named_children[0])] = node
            elif node.type == "heredoc_body":
                self._here_documents.append(node)
            elif node.type in ("variable_assignment", "for_statement"):
                name = node.child_by_field_name("name") or node.child_by_field_name("variable")
                self._assignments[self._syntax.source(name or node)].append(node)

    def as_words(self) -> list[list[Word]]:
        """The whole text as one list of words. Anything more than that cannot be followed."""
        if not self._text.strip():
            return [[]]
        statements = [node for node in self._root.named_children if node.type != "comment"]
        if len(statements) == 1 and statements[0].type == "command" and not self._root.has_error:
            return self._alternatives(word_nodes(statements[0]))
        if not re.search(r"""[;&|<>()`$'"\\#]""", self._text):  # such as `--ignore=E1,E2`
            plain = list(re.finditer(r"\S+", self._text))
            spans = [self._fragment.span(*word.span()) for word in plain]
            return [with_removals(spans, [word[0] for word in plain])]
        whole = self._span(self._root)
        dash = "-" if self._text.lstrip().startswith("-") else ""
        return [[Word(dash + UNKNOWN, whole, whole)]]

    def as_file_list(self) -> FileList | None:
        if self._root.named_child_count != 1:
            return None
        return self._lists.printed_by(self._root.named_children[0])

    def variables(self) -> Variables:
        assigned = {name: self._variable(name) for name in self._assignments}
        return {**self._script.variables, **assigned}

    def commands(self) -> Iterator[Command]:
        # Each `cd`, with the part of the script that it holds for. In a loop, it has several goals.
        moves: list[tuple[Node, list[str]]] = []
        for node in self._commands:
            while moves and moves[-1][0].end_byte < node.end_byte:
                moves.pop()
            directories = moves[-1][1] if moves else [self._script.directory]
            nodes = word_nodes(node)
            if nodes and self._is_own_function(nodes[0]):
                continue
            if_empty = self._if_empty(nodes)
            goals = []
            for directory, alternative in product(directories, self._alternatives(nodes)):
                command = self._command(node, alternative, directory, if_empty)
                if inner := self._inner_script(command, nodes):
                    yield from _run_by(command, commands(inner))
                elif alternative and directory == _SCRATCH:
                    reason = "it runs outside the repository"
                    yield replace(command, is_for_users=True).refused(reason)
                elif alternative:
                    yield command
                if command.values[:1] in (["cd"], ["pushd"], ["popd"]):
                    goals.append(self._moved_to(directory, command.values[1:]))
            if goals:
                scope = self._syntax.scope_of(node)
                moves.append((scope, list(dict.fromkeys(goals))[:_MAX_ALTERNATIVES]))
                if scope == self._root:
                    self.last_directory = goals[-1]
        for document in self._here_documents:
            yield from self._commands_shown_in(document)

    def _is_own_function(self, name: Node) -> bool:
        """Only one that is named after a tool: any other may run the words that it is given."""
        function = self._functions.get(self._syntax.source(name))
        if function is None or self._syntax.source(name) not in TOOL_NAMED:
            return False
        return not function.start_byte <= name.start_byte < function.end_byte

    def _commands_shown_in(self, document: Node) -> Iterator[Command]:
        """Such as the advice that a failed check prints."""
        for line in _SHOWN_COMMAND.finditer(self._text, document.start_byte, document.end_byte):
            fragment = self._fragment.part(*line.span())
            script = replace(self._script, fragment=fragment, line_break=None, removal=None)
            yield from commands(replace(script, is_example=True, job=f"{script.job} (shown)"))

    def _moved_to(self, directory: str, arguments: Sequence[str]) -> str:
        """Where it cannot be known, a script most often goes to where it is meant to run."""
        if len(arguments) != 1:
            return self._script.directory
        goal = arguments[0]
        if f"{goal}/".startswith(f"{_SCRATCH}/"):
            return _SCRATCH
        if UNKNOWN in goal or goal == "-":
            return self._script.directory
        if directory == _SCRATCH:
            return self._script.directory if goal.startswith("/") else _SCRATCH
        return join(directory, goal)

    def _inner_script(self, command: Command, nodes: Sequence[Node]) -> Script | None:
        """The one in `bash -c '...'`."""
        for shell, option, string in zip(nodes, nodes[1:], nodes[2:], strict=False):
            is_shell = re.fullmatch(r"(.*/)?(ba|z|da)?sh", self._syntax.source(shell))
            if (
                is_shell
                and re.fullmatch(r"-\w*c", self._syntax.source(option))
                and string.type in _QUOTED
            ):
                return replace(
                    self._script,
                    fragment=self._inside(string),
                    directory=command.directory,
                    line_break=None,
                    has_operators=True,
                    may_fail=command.may_fail,
                    removal=None,
                )
        return None

    def _command(
        self, node: Node, words: Sequence[Word], directory: str, if_empty: Mapping[Span, Edit]
    ) -> Command:
        script = self._script
        block, removal = self._how_to_remove(node)
        return Command(
            path=script.path,
            span=self._span(node),
            words=words,
            directory=directory,
            job=script.job,
            block=block,
            removal=removal,
            joiner=self._joiner(node),
            output_is_read=self._syntax.is_output_read(node),
            may_fail=script.may_fail or self._syntax.is_failure_dropped(node),
            is_example=script.is_example,
            is_program_code=script.is_program_code,
            packages=script.packages,
            piped=self._lists.piped_into(node, words),
            if_empty=if_empty,
        )

    def _if_empty(self, nodes: Sequence[Node]) -> dict[Span, Edit]:
        found = {}
        for node in nodes:
            source = self._syntax.source(node)
            is_a_list = node.type in _EXPANSIONS or _QUOTED_LIST.fullmatch(source)
            reference = REFERENCE.fullmatch(source)
            name = (reference[2] or reference[3]) if reference else ""
            if not is_a_list or self._is_tested(name, node):
                continue
            span = self._span(node)
            found[span] = span.end, span.end, f" {_NO_CODE}"
            # Several parts leave a space when each is empty, and a default would not see that.
            is_one_part = all(len(value) <= 1 for value in self._variable(name))
            if reference and is_one_part and self._fragment.is_as_written(*node.byte_range):
                quote, parameter = reference[1], source.strip('"${}')
                found[span] = *span, f"{quote}${{{parameter}:-{_NO_CODE}}}{quote}"
        return found

    def _is_tested(self, name: str, node: Node) -> bool:
        """Whether the script has seen to it that the variable is not empty at `node`."""
        offsets = self._tests.get(_as_tested(name), [])
        earlier = bisect(offsets, node.start_byte)
        if earlier == 0:
            return False
        is_shared = _as_tested(name) != "@"  # each function has its own arguments
        return is_shared or offsets[earlier - 1] >= self._syntax.scope_of(node).start_byte

    @cached_property
    def _tests(self) -> dict[str, list[int]]:
        offsets = defaultdict(list)
        for test in _TEST_OF_A_VARIABLE.finditer(self._text):
            offsets[_as_tested(test[test.lastindex or 0])].append(test.start())
        return offsets

    def _how_to_remove(self, node: Node) -> tuple[object, Span | None]:
        if self._syntax.is_whole(node):
            return self._script.block, self._script.removal
        block, removal = self._syntax.block_and_removal(node)
        if removal is None:
            return None, None
        return (self._span(self._root), block), self._removal(node, *removal)

    def _removal(self, node: Node, start: int, end: int) -> Span:
        """From one neighbour's edge, since the gap between may stand for more in the file."""
        own = self._span(node)
        if start < node.start_byte:
            return Span(self._fragment.span(start - 1, start).end, own.end)
        return Span(own.start, self._fragment.span(end, end + 1).start)

    def _joiner(self, node: Node) -> str | None:
        """The two commands must fail together where the one did."""
        script = self._script
        if script.line_break and self._stops_on_error and self._syntax.has_own_lines(node):
            indent = self._text[line_start(self._text, node.start_byte) : node.start_byte]
            return script.line_break + indent
        if script.has_operators and self._syntax.takes_an_and(node):
            return " && "
        return None

    def _alternatives(self, nodes: Sequence[Node]) -> list[list[Word]]:
        written = self._as_written(nodes)
        choices = [self._expansions(node, word) for node, word in zip(nodes, written, strict=True)]
        alternatives = []
        # One word alone may have more values, as from a loop or a matrix.
        is_one_word = sum(len(each) > 1 for each in choices) == 1
        most = _MAX_VALUES if is_one_word else _MAX_ALTERNATIVES
        for chosen in islice(product(*choices), most + 1):
            alternatives.append([word for part in chosen for word in part])
        if len(alternatives) > most:
            return [written]
        return alternatives

    def _as_written(self, nodes: Sequence[Node]) -> list[Word]:
        words = with_removals(list(map(self._span, nodes)), list(map(self._value, nodes)))
        for index, node in enumerate(nodes):
            if words[index].value != UNKNOWN:
                continue
            if _PRINTS_AN_OPTION.match(self._syntax.source(node)):
                words[index] = words[index]._replace(value=f"-{UNKNOWN}")
            else:
                words[index] = words[index]._replace(file_list=self._lists.of_word(node))
        return words

    def _expansions(self, node: Node, word: Word) -> list[list[Word]]:
        values: Sequence[Sequence[Word]] = ()
        if reference := REFERENCE.fullmatch(self._syntax.source(node)):
            values = self._variable(reference[2] or reference[3])
            if values and (read := self._lists.of_word(node)):  # it is also set by `read`
                values = [*values, [word._replace(value=UNKNOWN, file_list=read)]]
        elif choice := _CHOICE.fullmatch(self._text, node.start_byte, node.end_byte):
            values = words(self._fragment.part(*choice.span("words")), self._script.variables)
            if choice["sign"] == "+":
                values = [*values, []]
            else:
                values = [*values, *self._variable(choice["name"])]
        if not values:
            return [[word]]
        return [[part._replace(reference=word.span) for part in value] for value in values]

    def _variable(self, name: str) -> Sequence[Sequence[Word]]:
        """Empty if it is not known."""
        if name not in self._assignments:
            return self._script.variables.get(name, ())
        if name not in self._known:
            self._known[name] = ()  # while its own definition is read
            values = []
            for assignment in self._assignments[name]:
                values += self._assigned(assignment)
            is_an_option = any(value and value[0].value.startswith("-") for value in values)
            is_always_set = any(map(self._syntax.is_unconditional, self._assignments[name]))
            if is_an_option and not is_always_set:
                values.append([])
            self._known[name] = values
        return self._known[name]

    def _assigned(self, assignment: Node) -> list[list[Word]]:
        values = assignment.children_by_field_name("value")
        if not values:
            return [[]]
        if assignment.type == "for_statement":
            return [[word] for listed in self._alternatives(values) for word in listed]
        if values[0].type == "array":
            return self._alternatives([n for n in values[0].named_children if n.type != "comment"])
        if values[0].type in _QUOTED:
            used = re.findall(r"\$\{?([\w@*]+)", self._syntax.source(values[0]))
            return words(self._inside(values[0]), {name: self._variable(name) for name in used})
        return self._alternatives(values)

    def _value(self, node: Node) -> str:
        source = self._syntax.source(node)
        if node.type in ("word", "number", "string_content"):
            return re.sub(r"\\(.)", r"\1", source)
        if node.type in ("raw_string", "ansi_c_string"):
            inside = source[_QUOTED[node.type] : -1]
            return _FILLED_IN.sub(lambda name: self._value_of(name[1]), inside)
        if node.type in ("string", "concatenation"):
            return "".join(map(self._value, node.named_children))
        if node.type == "variable_assignment":
            name, _, _ = source.partition("=")
            return f"{name}=" + "".join(map(self._value, node.children_by_field_name("value")))
        if reference := REFERENCE.fullmatch(source):
            return self._value_of(reference[2] or reference[3])
        return UNKNOWN

    def _value_of(self, name: str) -> str:
        values = self._variable(name)
        if len(values) == 1 and len(values[0]) <= 1:
            return "".join(word.value for word in values[0])
        return UNKNOWN

    def _inside(self, string: Node) -> Fragment:
        return self._fragment.part(string.start_byte + _QUOTED[string.type], string.end_byte - 1)

    def _span(self, node: Node) -> Span:
        return self._fragment.span(node.start_byte, node.end_byte)
