"""Justfiles."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import Command, Fragment
from ruffshift.callers.formats.fragments import elsewhere, stripped
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import just_syntax, passed, variables
from ruffshift.callers.kinds.includes import Includes
from ruffshift.callers.kinds.just_syntax import Justfile, Recipe
from ruffshift.callers.kinds.templates import (
    MAX_NESTING,
    Expansion,
    Templates,
    Value,
    filled_in,
    skipping_new_hooks,
)
from ruffshift.callers.shell import Script
from ruffshift.paths import join, name_of, parent
from ruffshift.text import Edit, newline_of
from ruffshift.workspace.tree import Tree

_SHELL = re.compile(r"\b((ba|z|da|k)?sh|powershell|pwsh|cmd)\b")
_INTERPOLATION = re.compile(r"\{\{\{\{|\{\{((?>[^{}\n]|\{[^{}\n]*+\})*+)\}\}")
_OWN_DIRECTORY = ("justfile_directory()", "justfile_dir()")


def _takes(tree: Tree, path: str) -> bool:
    name = name_of(path).lower()
    return name == "justfile" or name.endswith((".just", ".justfile"))


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    own = just_syntax.read(Fragment.of(text))
    justfiles = sorted(other for other in tree.paths if _takes(tree, other))
    includes = Includes(tree, justfiles, just_syntax.imported_names)
    found: list[Command] = []
    for top in includes.starting_points(path):
        others = [includes.text(each) for each in includes.read_with(top) if each != path]
        files = [*(just_syntax.read(elsewhere(other)) for other in others), own]
        script = Script(path, Fragment.of(text), parent(top), block=top)
        reader = _Reader(script, files)
        reader.fix(re.findall(r"[\w-]+", "\n".join(others)))
        for recipe in own.recipes:
            arguments = passed.to_task(tree, "just", recipe.name)
            for file in files:
                for words in file.arguments.get(recipe.name, ()):
                    arguments += passed.as_values(words)
            found += reader.commands(recipe, arguments)
    return found


class _Reader:
    def __init__(self, script: Script, files: Sequence[Justfile]) -> None:
        self._script = script
        self._newline = newline_of(script.fragment.text)
        self._templates = Templates(script.fragment.text)
        self._definitions: dict[str, Fragment] = {}
        self._settings: dict[str, str] = {}
        for file in files:
            self._definitions.update(file.variables)
            self._settings.update(file.settings)
        self._known: dict[str, Expansion] = {}
        self._depth = 0
        for name in self._definitions:
            self._variable(name)  # so that the shell finds those that are exported

    def fix(self, names: Sequence[str]) -> None:
        """These are used in another file too."""
        for name in self._definitions.keys() & set(names):
            self._templates.fix(self._variable(name))

    def commands(self, recipe: Recipe, arguments: list[Value]) -> Iterator[Command]:
        parameters = {}
        for name, default in recipe.parameters.items():
            values = self._values(default, {}) if default else []
            if default is None and arguments:
                values = [[]]
            parameters[name] = self._templates.variable([*values, *arguments], name)
            self._templates.as_default(parameters[name].words)
        directory = self._script.directory
        for setting in (self._settings.get("working-directory", ""), recipe.directory):
            directory = join(directory, setting.strip("\"'"))
        script = replace(self._script, directory=directory)
        if recipe.interpreter is None and _SHELL.search(self._settings.get("shell", "sh")):
            yield from self._line_by_line(script, recipe, parameters)
        elif _SHELL.search(recipe.interpreter or ""):
            body = self._as_shell(recipe.body, parameters)
            stops = recipe.interpreter == "sh" or bool(re.search(r"(?m)^\s*set -\w*e", body.text))
            yield from self._templates.commands(
                replace(script, fragment=body, line_break=self._newline, stops_on_error=stops)
            )

    def _line_by_line(
        self, script: Script, recipe: Recipe, parameters: Mapping[str, Expansion]
    ) -> Iterator[Command]:
        body = recipe.body
        for line in re.finditer(r"(?m)^([ \t]++[@-]{0,2})((?>.*\\\n)*+.*)\n?", body.text):
            command = stripped(body.part(*line.span(2)).sub(r"\\\n[ \t]*", " "))
            yield from self._templates.commands(
                replace(
                    script,
                    fragment=self._as_shell(command, parameters),
                    line_break=self._newline + line[1],
                    stops_on_error=True,
                    may_fail="-" in line[1],
                    block=(script.block, body.span(0, 1), "-" in line[1]),
                    removal=body.span(*line.span()),
                )
            )

    def _as_shell(self, fragment: Fragment, parameters: Mapping[str, Expansion]) -> Fragment:
        found = []
        for match in _INTERPOLATION.finditer(fragment.text):
            expansion = Expansion("{{")
            if match[1] is not None:
                expansion = self._expression(stripped(fragment.part(*match.span(1))), parameters)
            found.append((*match.span(), expansion))
        return filled_in(fragment, found)

    def _expression(self, expression: Fragment, parameters: Mapping[str, Expansion]) -> Expansion:
        if expression.text in _OWN_DIRECTORY:
            return Expansion(".")
        if expression.text == "just_executable()":
            return Expansion("just")
        if expression.text in parameters:
            return parameters[expression.text]
        if expression.text in self._definitions:
            return self._variable(expression.text)
        return self._templates.use_once(
            self._templates.variable(self._values(expression, parameters))
        )

    def _variable(self, name: str) -> Expansion:
        if name not in self._known:
            self._known[name] = Expansion()  # while its own definition is read
            values = self._values(self._definitions[name], {})
            self._known[name] = self._templates.variable(values, name)
        return self._known[name]

    def _values(self, expression: Fragment, parameters: Mapping[str, Expansion]) -> list[Value]:
        """What it may come to, as shell."""
        if self._depth > MAX_NESTING:
            return []
        self._depth += 1
        values: list[Value] = []
        for terms in just_syntax.alternatives(expression):
            parts = []
            for term in terms:
                if term.is_text:
                    parts.append(term.fragment)
                    continue
                expansion = Expansion()
                name = term.fragment.text
                if name in parameters or name in self._definitions or name in _OWN_DIRECTORY:
                    expansion = self._expression(term.fragment, parameters)
                parts.append(filled_in(term.fragment, [(0, len(name), expansion)]))
            values.append([Fragment.joined(parts)])
        self._depth -= 1
        return values


def _other_edits(tree: Tree, path: str, text: str, changes: CallerChanges) -> list[Edit]:
    edits = []
    if skipped := just_syntax.read(Fragment.of(text)).variables.get("SKIP"):
        for terms in just_syntax.alternatives(skipped):
            if len(terms) == 1 and terms[0].is_text:
                edits += skipping_new_hooks(text, terms[0].fragment, changes.hook_ids)
    return edits


JUSTFILES = FileKind(_takes, _commands, _other_edits, tidied=variables.JUST.tidied)
