"""The commands in a makefile's recipes, with its variables and macros filled in."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby

from ruffshift.callers.command import Command, FileList, Fragment
from ruffshift.callers.file_lists import pipelines
from ruffshift.callers.formats.fragments import NOWHERE, elsewhere, rest_of, stripped
from ruffshift.callers.kinds import make_syntax
from ruffshift.callers.kinds.make_syntax import Definition, RecipeLine
from ruffshift.callers.kinds.templates import MAX_NESTING, Expansion, Templates, Value, filled_in
from ruffshift.callers.runs import as_tool_run
from ruffshift.callers.shell import Script
from ruffshift.legacy import TOOL_NAMED
from ruffshift.source.source import Span
from ruffshift.text import newline_of

Scope = Mapping[str, Expansion]
"""The arguments of the macros that are being called, and the variables of loops."""

_PREFIX = re.compile(r"[\s@+-]*")
_FINDS_A_PROGRAM = re.compile(r"(?:which|command -v|type -[pP]) +([\w.-]+)")
_KEEP_THEIR_WORDS = ("strip", "sort", "wildcard", "abspath", "realpath")
_MAX_CALLS = 200  # for one line: macros that each call the next twice would never end


class Recipes:
    def __init__(
        self,
        script: Script,
        definitions: Mapping[str, list[Definition]],
        passed: Mapping[str, list[Value]],
    ) -> None:
        """`script` is the whole file."""
        self._script = script
        self._newline = newline_of(script.fragment.text)
        self._definitions = definitions
        self._passed = passed
        self._have_defaults = set(re.findall(r"(?<![\w.-])([\w.-]++) *\?=", script.fragment.text))
        self._templates = Templates(script.fragment.text)
        self._known: dict[str, Expansion] = {}
        self._depth = 0
        self._calls = 0

    def fix(self, names: Iterable[str]) -> None:
        """These variables are used in another file too."""
        for name in names:
            self._templates.fix(self._variable(name, {}))

    def of_line(self, line: RecipeLine) -> list[Command]:
        self._calls = 0
        script = replace(
            self._script,
            block=(self._script.block, line.block),
            removal=line.removal,
            line_break=self._newline + line.indent,
        )
        return list(self._line(script, line.fragment, {}))

    def named_by_target(self, line: RecipeLine) -> Iterator[Command]:
        """The runs of a tool whose name comes from `$@`."""
        if not re.search(r"\$[({]?@", line.fragment.text):
            return
        self._calls = 0
        targets: set[str] = set()
        for words in self._templates.words(self._as_shell(elsewhere(line.targets), {})):
            targets.update(word.value for word in words)
        for name in sorted(targets.intersection(TOOL_NAMED)):
            scope = {"@": self._templates.variable([[elsewhere(name)]])}
            for command in self._line(self._script, line.fragment, scope):
                run = as_tool_run(command)
                if run and command.words[run.index].span == NOWHERE:
                    yield command.refused("the program is named by the rule's target")

    def in_one_shell(self, lines: Sequence[RecipeLine]) -> Iterator[Command]:
        """As under `.ONESHELL`."""
        flags = self._variable(".SHELLFLAGS", {}).words
        stops = any(re.fullmatch(r"-[a-z]*e[a-z]*|errexit", word.value) for word in flags)
        for _, group in groupby(lines, lambda line: line.block):
            parts = []
            for line in group:
                self._calls = 0
                _, command = _split_prefix(line.fragment)
                parts.append(self._as_shell(command, {}))
                if line.removal:
                    end = line.removal.end
                    parts.append(Fragment("\n", [end - 1], [end]))
            script = replace(self._script, fragment=Fragment.joined(parts), stops_on_error=stops)
            yield from self._templates.commands(script)

    def in_shell_functions(self, fragment: Fragment, depth: int = 0) -> Iterator[Command]:
        """Those in each `$(shell ...)`."""
        for reference in make_syntax.references(fragment):
            name, arguments = make_syntax.function_call(reference.inside)
            if name == "shell" and arguments:
                self._calls = 0
                inner = self._as_shell(rest_of(reference.inside, len(name)), {})
                for command in self._templates.commands(replace(self._script, fragment=inner)):
                    yield replace(command, output_is_read=True, block=None, removal=None)
            elif arguments and depth < MAX_NESTING:
                yield from self.in_shell_functions(reference.inside, depth + 1)

    def macro_call(self, line: Fragment) -> tuple[Fragment, list[Fragment]] | None:
        """The body and the arguments, if a line is nothing but one variable or one `call`."""
        _, command = _split_prefix(line)
        reference = next(make_syntax.references(command), None)
        if reference is None or reference.end - reference.start < len(command.text):
            return None
        name, arguments = make_syntax.function_call(reference.inside)
        if name == "call" and arguments:
            name = arguments.pop(0).text.strip()
        found = self._definitions.get(name, [])
        if len(found) != 1 or len(found[0]) != 1:
            return None
        return found[0][0], arguments

    def macro_named(self, body: str) -> str | None:
        """The one that is defined as exactly this."""
        for name, found in self._definitions.items():
            if [[part.text for part in definition] for definition in found] == [[body]]:
                return name
        return None

    def _line(self, script: Script, line: Fragment, scope: Scope) -> Iterator[Command]:
        prefix, command = _split_prefix(line)
        if "-" in prefix:
            script = replace(script, may_fail=True)
        call = self.macro_call(line)
        lines = make_syntax.lines_of(call[0]) if call else []
        if call and len(lines) > 1 and self._may_call():
            inner_scope = self._with_arguments(scope, *call)
            inner = replace(script, block=None, removal=None, line_break=None)
            self._depth += 1
            for each in lines:
                yield from self._line(inner, each, inner_scope)
            self._depth -= 1
            return
        script = replace(script, fragment=self._as_shell(command, scope), stops_on_error=True)
        if script.line_break:
            # A line whose failure is ignored does not stand in for one whose failure counts.
            block = script.block, "-" in prefix
            script = replace(script, block=block, line_break=script.line_break + prefix)
        yield from self._templates.commands(script)

    def _may_call(self) -> bool:
        self._calls += 1
        return self._depth < MAX_NESTING and self._calls < _MAX_CALLS

    def _as_shell(self, fragment: Fragment, scope: Scope) -> Fragment:
        fragment = make_syntax.without_continuations(fragment)
        found = []
        self._depth += 1
        for start, end, inside in make_syntax.references(fragment):
            found.append((start, end, self._reference(inside, fragment.span(start, end), scope)))
        self._depth -= 1
        return filled_in(fragment, found)

    def _reference(self, inside: Fragment, place: Span, scope: Scope) -> Expansion:
        if inside.text == "$":
            return Expansion("$")
        if self._depth >= MAX_NESTING:
            return Expansion()
        name, arguments = make_syntax.function_call(inside)
        if not arguments:
            return self._variable(name, scope)
        if name == "call" and self._may_call():
            return self._call(arguments[0].text.strip(), arguments[1:], scope)
        if name == "if":
            branches = [*arguments[1:], inside.part(0, 0)][:2]
            return self._any_of([(branch,) for branch in branches], scope)
        if name == "or":
            return self._any_of([(argument,) for argument in arguments], scope)
        if name == "foreach" and len(arguments) == 3:
            inner = {**scope, arguments[0].text.strip(): Expansion()}
            return self._templates.use_once(self._any_of([(arguments[2],)], inner))
        if name in _KEEP_THEIR_WORDS:
            return self._templates.use_once(self._any_of([(arguments[0],)], scope))
        program = _FINDS_A_PROGRAM.match(arguments[0].text)
        if name == "shell" and program:
            return self._templates.fix(self._any_of([(arguments[0].part(*program.span(1)),)], {}))
        return self._templates.listing(place, self._file_list(inside, scope))

    def _file_list(self, inside: Fragment, scope: Scope) -> FileList | None:
        """The names that a call of one of make's functions gives."""
        name, arguments = make_syntax.function_call(inside)
        # One that only some runs set must not narrow the list for all.
        for used in re.findall(r"[\w.-]+", inside.text):
            if () in self._definitions.get(used, ()) and used not in scope:
                scope = {**scope, used: Expansion()}
        if name == "shell":
            return self._templates.file_list(self._as_shell(rest_of(inside, len(name)), scope))
        if name not in ("filter", "filter-out") or len(arguments) != 2:
            return None
        patterns, listed = (
            self._templates.words(self._as_shell(each, scope)) for each in arguments
        )
        return pipelines.make_filter(patterns, list(chain(*listed)), keeps=name == "filter")

    def _variable(self, name: str, scope: Scope) -> Expansion:
        if name in scope:
            return scope[name]
        if name == "MAKE":
            return Expansion("make")
        if name not in self._known:
            self._known[name] = Expansion()  # while its own definition is read
            values = [*self._definitions.get(name, [()]), *self._passed.get(name, ())]
            self._known[name] = self._any_of(values, {})
            if name in self._have_defaults:
                self._templates.as_default(self._known[name].words)
        return self._known[name]

    def _call(self, name: str, arguments: Sequence[Fragment], scope: Scope) -> Expansion:
        found = self._definitions.get(name, [])
        bodies = Fragment.joined(part for definition in found for part in definition)
        return self._any_of(found, self._with_arguments(scope, bodies, arguments))

    def _with_arguments(self, scope: Scope, body: Fragment, arguments: Sequence[Fragment]) -> Scope:
        inner = {name: value for name, value in scope.items() if not name.isdigit()}
        for number, argument in enumerate(arguments, 1):
            expansion = self._any_of([(argument,)], scope)
            uses = re.findall(rf"\$[({{]?{number}\b", body.text)
            if len(uses) > 1 or re.search(r"\binstall\b", body.text):
                self._templates.fix(expansion)
            inner[str(number)] = self._templates.use_once(expansion)
        return inner

    def _any_of(self, values: Sequence[Value], scope: Scope) -> Expansion:
        as_shell = []
        has_options = False
        for value in values:
            parts = [self._as_shell(part.sub(r"(?m)^[ \t]*@-?", ""), scope) for part in value]
            has_options |= any(part.text.startswith("-") for part in parts)
            as_shell.append(parts)
        if not has_options:  # a program or a path that is not set here is set from outside
            as_shell = list(filter(None, as_shell))
        return self._templates.variable(as_shell)


def _split_prefix(line: Fragment) -> tuple[str, Fragment]:
    line = make_syntax.without_continuations(line)
    prefix = _PREFIX.match(line.text)
    assert prefix is not None
    return prefix[0].lstrip(), stripped(rest_of(line, prefix.end()))
