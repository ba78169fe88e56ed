"""A makefile as its statements, and the values that those give each variable."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ruffshift.callers.command import Fragment
from ruffshift.callers.formats.fragments import elsewhere, rest_of, stripped, with_plain_lines
from ruffshift.callers.kinds.templates import MAX_VALUES
from ruffshift.source.source import Span

_LINE = re.compile(r"((?>[^\n\\]|\\.?)*+)\n?", re.S)
_MODIFIERS = r"\s*+(?:(?:export|override|private)\s++)*"
_OPERATOR = r":{0,3}=|[?+!]="
_ASSIGNMENT = re.compile(rf"{_MODIFIERS}([^\s:=]+?)\s*+({_OPERATOR})")
_DEFINE = re.compile(rf"{_MODIFIERS}define\s+([^\s:=?+!]+)\s*({_OPERATOR})?")
_ENDEF = re.compile(r"\s*endef\b")
_CONDITIONAL = re.compile(r"\s*(?:(if)n?(?:eq|def)|(else\s+if)\w+|(else)|(endif))(?![\w:.-])")
_INCLUDE = re.compile(r"(?m)^\ufeff? *[-s]?include[ \t]+([^\r\n#]*)")


class Assignment(NamedTuple):
    name: str
    operator: str
    value: Fragment
    is_for_some_targets: bool = False


class Conditional(NamedTuple):
    keyword: str  # `if`, `else if`, `else` or `endif`


class Include(NamedTuple):
    names: list[str]


class RecipeLine(NamedTuple):
    fragment: Fragment  # without the tab
    block: int  # lines of one recipe with no conditional between them have the same
    indent: str
    removal: Span | None
    targets: str


Statement = Assignment | Conditional | Include | RecipeLine
Definition = tuple[Fragment, ...]
"""One part for the `=`, and one for each `+=`. None where the variable is not set."""


class Reference(NamedTuple):
    start: int
    end: int
    inside: Fragment  # without its brackets


def statements(file: Fragment) -> Iterator[Statement]:
    file = with_plain_lines(file)
    indent = "\t"
    rule = ""  # the targets of the recipe that may follow
    block = 0
    lines = _LINE.finditer(file.text)
    for match in lines:
        line = file.part(*match.span(1))
        if rule and line.text.startswith(indent):
            if rule == ".PHONY":  # its recipe never runs, and some list their targets there
                line = Fragment.joined([elsewhere(" make"), line])
            yield RecipeLine(rest_of(line, 1), block, indent, file.span(*match.span()), rule)
            continue
        code = _without_comment(line)
        if not code.text.strip():
            continue
        block += 1
        assignment = _assignment(code)
        conditional = _CONDITIONAL.match(code.text)
        if conditional and not assignment:
            yield Conditional(" ".join("".join(conditional.groups("")).split()))
            continue
        rule = ""
        if assignment:
            yield assignment
            if assignment.name == ".RECIPEPREFIX":
                indent = assignment.value.text[:1] or "\t"
        elif define := _DEFINE.match(code.text):
            yield Assignment(define[1], define[2] or "=", _body(file, match.end(), lines))
        elif _INCLUDE.match(code.text):
            yield Include(included_names(code.text))
        elif colon := _find(code, ":"):
            assignment = _assignment(rest_of(code, colon))
            if assignment and ";" not in assignment.name:
                yield assignment._replace(is_for_some_targets=True)
                continue
            rule = code.text[: colon - 1].strip()
            if semicolon := _find(code, ";"):
                yield RecipeLine(rest_of(code, semicolon), block, indent, None, rule)


def included_names(text: str) -> list[str]:
    names = []
    for listed in _INCLUDE.findall(text):
        plain = re.sub(r"\$\(wildcard ([^()]*)\)", r"\1", listed)
        names += re.sub(r"\$[({][^(){}]*[)}]+", "*", plain).split()
    return names


def lines_of(body: Fragment) -> list[Fragment]:
    return [body.part(*line.span(1)) for line in _LINE.finditer(body.text) if line[1].strip()]


def without_continuations(fragment: Fragment) -> Fragment:
    return fragment.sub(r"\\\n[ \t]*", " ")


def references(fragment: Fragment) -> Iterator[Reference]:
    """The outermost ones. `$$` counts as one, with `$` inside."""
    text = fragment.text
    start = text.find("$")
    while 0 <= start < len(text) - 1:
        if text[start + 1] in "({":
            end = _closing(text, start + 1)
            yield Reference(start, end, fragment.part(start + 2, end - 1))
        else:
            end = start + 2
            yield Reference(start, end, fragment.part(start + 1, end))
        start = text.find("$", end)


def function_call(inside: Fragment) -> tuple[str, list[Fragment]]:
    """Its name and its arguments. For a variable, its name and none."""
    match = re.match(r"([a-z-]+)\s+", inside.text)
    if match is None:
        return inside.text, []
    arguments = []
    start = match.end()
    depth = 0
    for mark in re.finditer(r"[(){},]", inside.text):
        if mark[0] != ",":
            depth += 1 if mark[0] in "({" else -1
        elif depth == 0:
            arguments.append(inside.part(start, mark.start()))
            start = mark.end()
    return match[1], [*arguments, rest_of(inside, start)]


def _closing(text: str, opening: int) -> int:
    depth = 0
    brackets = re.compile("[()]" if text[opening] == "(" else "[{}]")
    for bracket in brackets.finditer(text, opening):
        depth += 1 if bracket[0] in "({" else -1
        if depth == 0:
            return bracket.end()
    return len(text)


def _find(code: Fragment, character: str) -> int:
    """Just past the first one outside any reference, or 0."""
    position = 0
    for reference in references(code):
        if character in code.text[position : reference.start]:
            break
        position = reference.end
    return code.text.find(character, position) + 1


def _without_comment(line: Fragment) -> Fragment:
    comment = re.search(r"(?<!\\)#", line.text)
    if comment:
        line = line.part(0, comment.start())
    return without_continuations(line)


def _assignment(code: Fragment) -> Assignment | None:
    match = _ASSIGNMENT.match(code.text)
    if match is None:
        return None
    return Assignment(match[1], match[2], stripped(rest_of(code, match.end())))


def _body(file: Fragment, start: int, lines: Iterator[re.Match[str]]) -> Fragment:
    """Of a `define`. Its lines are taken from `lines`."""
    depth = 1
    for line in lines:
        if _DEFINE.match(line[1]):
            depth += 1
        elif _ENDEF.match(line[1]):
            depth -= 1
        if depth == 0:
            return stripped(file.part(start, line.start()))
    return file.part(start, start)


@dataclass
class _OpenConditional:
    branches: list[Mapping[str, list[Definition]]] = field(default_factory=list)
    has_else: bool = False


def definitions(found: Iterable[Statement]) -> Mapping[str, list[Definition]]:
    """What each variable may hold when the recipes run, whichever way the conditionals go."""
    known: ChainMap[str, list[Definition]] = ChainMap()
    conditionals: list[_OpenConditional] = []
    for_some_targets = []
    for statement in found:
        if isinstance(statement, Assignment) and statement.is_for_some_targets:
            for_some_targets.append(statement)
        elif isinstance(statement, Assignment):
            known[statement.name] = _assigned(known.get(statement.name, [()]), statement)
        elif statement == Conditional("if"):
            conditionals.append(_OpenConditional())
            known.maps.insert(0, {})
        elif isinstance(statement, Conditional) and conditionals:
            conditionals[-1].branches.append(known.maps.pop(0))
            conditionals[-1].has_else |= statement.keyword == "else"
            if statement.keyword == "endif":
                _merge(known, conditionals.pop())
            else:
                known.maps.insert(0, {})
    for statement in for_some_targets:  # a target hands them down to its prerequisites
        old = known.get(statement.name, [()])
        known[statement.name] = _distinct(old + _assigned(old, statement))
    return known


def _assigned(old: list[Definition], assignment: Assignment) -> list[Definition]:
    name, operator, value, _ = assignment
    if operator == "!=":
        return [(value.sub(r"(?s).+", "$(shell )"),)]
    if value.text.startswith((f"$({name})", f"${{{name}}}")):
        operator, value = "+=", rest_of(value, len(name) + 3)
    if operator == "+=":
        return [(*definition, value) for definition in old]
    if operator == "?=":
        return _distinct([definition or (value,) for definition in old])
    return [(value,)]


def _merge(known: ChainMap[str, list[Definition]], conditional: _OpenConditional) -> None:
    branches = conditional.branches
    if not conditional.has_else:
        branches.append({})
    for name in set().union(*branches):
        merged = []
        for branch in branches:
            merged += branch.get(name) or known.get(name, [()])
        known[name] = _distinct(merged)


def _distinct(found: list[Definition]) -> list[Definition]:
    """One too many is enough to show that there are too many."""
    return list(dict.fromkeys(found))[: MAX_VALUES + 1]
