"""The commands of tox's environments, with its substitutions filled in."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ruffshift.callers.command import UNKNOWN, Command, Fragment
from ruffshift.callers.formats.fragments import elsewhere, rest_of
from ruffshift.callers.formats.toml_values import TomlValue
from ruffshift.callers.kinds import passed
from ruffshift.callers.kinds.templates import (
    MAX_NESTING,
    Expansion,
    Templates,
    Value,
    braced,
    filled_in,
    without_operators,
)
from ruffshift.callers.kinds.toml_commands import array_command
from ruffshift.callers.kinds.tox_settings import (
    BASE,
    Item,
    Sections,
    expanded,
    is_environment,
    spelled,
)
from ruffshift.callers.packages import installed, old_pythons
from ruffshift.callers.runs import as_tool_run
from ruffshift.callers.shell import Script
from ruffshift.paths import is_outside, join, parent
from ruffshift.workspace.tree import Tree

_COMMAND_KEYS = ("commands_pre", "commands", "commands_post")
_OTHER_SETTING = re.compile(r"\[([^\]]+)\]([\w-]+)")
_TEXTS = {"/": "/", ":": ":", "envpython": "python", "env_python": "python"}
_PROJECT_ROOT = ("toxinidir", "tox_root", "toxroot")
_MAX_REFERENCES = 200  # for one line: settings that each use the next twice would never end


def commands(tree: Tree, path: str, text: str, sections: Sections) -> list[Command]:
    templates = Templates(text)
    environments: dict[tuple[str, str], _Environment] = {}
    found: list[Command] = []
    for section in filter(is_environment, sections):
        for key in _COMMAND_KEYS:
            for item in sections[section].get(key, ()):
                which = section, item.condition
                if which not in environments:
                    environments[which] = _Environment(tree, path, sections, templates, *which)
                found += environments[which].commands(text, key, item)
    return found


class _Environment:
    """The environments that one section's lines with one condition are for."""

    def __init__(
        self,
        tree: Tree,
        path: str,
        sections: Sections,
        templates: Templates,
        section: str,
        condition: str,
    ) -> None:
        self._tree = tree
        self._path = path
        self._sections = sections
        self._templates = templates
        self._section = section
        self._condition = condition
        if section == BASE and f"{BASE}:{condition}" in sections:
            self._section = f"{BASE}:{condition}"
        names = [*expanded(section.partition(":")[2]), *expanded(condition)]
        factors = "-".join(names).split("-")
        self._factors = {factor for factor in factors if factor and factor[0] != "!"}
        self._names = names
        self._shared_factors = _shared(section.partition(":")[2]) | _shared(condition)
        self._references = 0
        self._depth = 0
        self._root = "."
        directories = []
        for item in self._last_in_any(self._setting("change_dir")):
            for value in self._values(item.fragment):
                directory = join(parent(path), value)
                is_known = UNKNOWN not in directory and not is_outside(directory)
                directories.append(directory if is_known else parent(path))
        self._directories = list(dict.fromkeys(directories)) or [parent(path)]

    def commands(self, text: str, key: str, written: Item) -> Iterator[Command]:
        for directory in self._directories:
            root = os.path.relpath(f"/{parent(self._path)}", f"/{directory}")
            self._root = root.replace(os.sep, "/")
            yield from self._commands_in(directory, text, key, written)

    def _commands_in(self, directory: str, text: str, key: str, written: Item) -> Iterator[Command]:
        self._references = 0
        pythons = [each.fragment.text for each in self._setting("base_python")]
        ignores_outcome = self._is_on("ignore_outcome")
        for item, place in list(self._followed(written, key)):
            prefix = re.match(r"[-!]?\s*", item.fragment.text)
            assert prefix is not None
            script = Script(
                self._path,
                rest_of(item.fragment, prefix.end()),
                directory,
                job=f"{self._section} {self._condition}",
                stops_on_error=True,
                has_operators=False,
                block=(self._section, self._condition, item.condition, place, prefix[0].strip()),
                removal=item.removal,
                may_fail="-" in prefix[0] or ignores_outcome,
            )
            if item.toml:
                found = self._toml_commands(text, script, item, item.toml)
            else:
                if item.joiner and "!" not in prefix[0]:
                    script = replace(script, line_break=item.joiner + prefix[0])
                script = replace(script, fragment=self._as_shell(script.fragment))
                found = self._templates.commands(script)
            for command in old_pythons.refused(found, pythons):
                yield replace(command, packages=self._packages) if as_tool_run(command) else command

    def _toml_commands(
        self, text: str, script: Script, item: Item, value: TomlValue
    ) -> list[Command]:
        if value.items:
            script = replace(script, line_break=item.joiner)
            return array_command(text, script, value, self._templates, self._toml_word)
        found = []  # in such a table as `{ replace = "posargs", default = [["black", "."]] }`
        script = replace(script, block=None, removal=None)
        for branch in value.entries.values():
            for inner in branch.items:
                found += array_command(text, script, inner, self._templates, self._toml_word)
        return found

    def _toml_word(self, value: TomlValue) -> Fragment | list[Value]:
        if value.get("replace").text == "posargs":
            return self._passed
        return self._as_shell(value.fragment)

    @cached_property
    def _passed(self) -> list[Value]:
        found = []
        for name in self._names:
            found += passed.to_tox(self._tree, name.split("-"))
        return found

    @cached_property
    def _packages(self) -> list[str] | None:
        """None where the environment installs nothing, and so uses what is there already."""
        self._references = 0
        requirements = []
        for item in self._setting("deps"):
            line = re.sub(rf"\{{({'|'.join(_PROJECT_ROOT)})\}}", ".", item.fragment.text)
            requirements.append(line.replace("{/}", "/"))
        requirements += [f".[{name}]" for name in self._listed("extras")]
        requirements += [f"--group {name}" for name in self._listed("dependency_groups")]
        if not requirements:
            return None
        return installed.package_names(self._tree, parent(self._path), requirements)

    def _is_on(self, key: str) -> bool:
        for item in self._setting(key)[-1:]:
            written = item.toml.written if item.toml else item.fragment.text
            return written.lower() == "true"
        return False

    def _listed(self, key: str) -> list[str]:
        return re.findall(r"[\w.-]+", " ".join(item.fragment.text for item in self._setting(key)))

    def _setting(self, key: str) -> list[Item]:
        own = self._sections[self._section]
        found = []
        for item in own.get(key, self._sections.get(BASE, {}).get(key, ())):
            if item.applies_to(self._factors):
                found += [each for each, _ in self._followed(item, key)]
        return found

    def _followed(self, item: Item, place: object, depth: int = 0) -> Iterator[tuple[Item, object]]:
        """A line that is only `{[section]key}` stands for all of its lines, in their own place."""
        text = item.fragment.text
        other = _OTHER_SETTING.fullmatch(text[1:-1]) if text.startswith("{") else None
        if other is None or depth > MAX_NESTING or not self._may_follow():
            yield item, place
            return
        for each in self._other_setting(other):
            yield from self._followed(each, (place, item.fragment.span(0, 1)), depth + 1)

    def _other_setting(self, reference: re.Match[str]) -> list[Item]:
        items = self._sections.get(reference[1], {}).get(spelled(reference[2].lower()), ())
        return [item for item in items if item.applies_to(self._factors)]

    def _may_follow(self) -> bool:
        self._references += 1
        return self._references < _MAX_REFERENCES

    def _last_in_any(self, items: Sequence[Item]) -> list[Item]:
        """The last item wins, and which one that is may differ between the environments."""
        found = []
        for item in reversed(items):
            found.append(item)
            is_for_all = "!" not in item.condition and item.applies_to({"", *self._shared_factors})
            if is_for_all:
                break
        return found[::-1]

    def _values(self, fragment: Fragment) -> list[str]:
        alternatives = self._templates.words(self._as_shell(fragment))
        return [words[0].value if len(words) == 1 else UNKNOWN for words in alternatives]

    def _as_shell(self, fragment: Fragment) -> Fragment:
        fragment = fragment.sub(r"(?<!\S)\[\](?!\S)", "{posargs}")
        self._depth += 1
        found = [(start, end, self._reference(inside)) for start, end, inside in braced(fragment)]
        self._depth -= 1
        return without_operators(filled_in(fragment, found))

    def _reference(self, inside: Fragment) -> Expansion:
        if inside.text in _PROJECT_ROOT:
            return Expansion(self._root)
        if inside.text in _TEXTS:
            return Expansion(_TEXTS[inside.text])
        if self._depth > MAX_NESTING or not self._may_follow():
            return Expansion()
        kind, _, rest = inside.text.partition(":")
        if other := _OTHER_SETTING.fullmatch(inside.text):
            return self._variable([item.fragment for item in self._other_setting(other)])
        if kind == "posargs":
            default = self._as_shell(rest_of(inside, len("posargs:")))
            return self._templates.arguments(default, self._passed)
        if kind == "env":
            name, has_default, _ = rest.partition(":")
            if values := self._set_to(name):
                return self._templates.variable([[self._as_shell(value)] for value in values])
            given = passed.in_variable(self._tree, self._path, name)
            if has_default:
                default = self._as_shell(rest_of(inside, len(f"env:{name}:")))
                return self._templates.arguments(default, given)
            if given:
                return self._templates.variable([[elsewhere(Expansion().text)], *given])
        return Expansion()

    def _set_to(self, name: str) -> list[Fragment]:
        items = [item for item in self._setting("set_env") if value_in(item, name) is not None]
        values = [value_in(item, name) for item in self._last_in_any(items)]
        return [value for value in values if value is not None]

    def _variable(self, parts: Sequence[Fragment]) -> Expansion:
        if not parts:
            return Expansion()
        return self._templates.variable([[self._as_shell(part) for part in parts]])


def _shared(expression: str) -> set[str]:
    """The factors that each of its names has."""
    factors = [set(name.split("-")) for name in expanded(expression)]
    return set.intersection(*factors) if factors else set()


def value_in(item: Item, name: str) -> Fragment | None:
    """What an item of `set_env` sets that variable to, if it does."""
    if item.toml:
        value = item.toml.get(name)
        return value.fragment if value.quote else None
    match = re.match(rf"{re.escape(name)}\s*=\s*", item.fragment.text)
    return rest_of(item.fragment, match.end()) if match else None
