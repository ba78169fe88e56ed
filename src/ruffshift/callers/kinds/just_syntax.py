"""A justfile as its variables, settings and recipes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ruffshift.callers.command import Fragment
from ruffshift.callers.formats.fragments import rest_of, stripped, with_plain_lines
from ruffshift.callers.kinds.templates import MAX_NESTING

_STRING = r"""'{3}.*?'{3}|"{3}.*?"{3}|`{3}.*?`{3}|"(?>[^"\\]|\\.)*+"|'[^']*+'|`[^`]*+`"""
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|\\\n|[\w-]+|:=|[=!]=|\n|\S", re.S)
_BODY = re.compile(r"(?>(?>[ \t]*+\n)*+[ \t]++\S.*\n?)*+")
_ASSIGNMENT = re.compile(r"(set\s+|export\s+|alias\s+)?([\w-]+)\s*:=")
_NAME = re.compile(r"@?([\w-]+)")
_WITH_DEFAULT = ("env", "env_var_or_default")


class Recipe(NamedTuple):
    name: str
    parameters: Mapping[str, Fragment | None]  # to the default
    body: Fragment
    directory: str
    interpreter: str | None  # if the body is one script


@dataclass
class Justfile:
    variables: dict[str, Fragment] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    recipes: list[Recipe] = field(default_factory=list)
    # What a recipe is given where another depends on it.
    arguments: dict[str, list[list[str]]] = field(default_factory=dict)


class Term(NamedTuple):
    fragment: Fragment
    is_text: bool  # if not, it is a name or something to compute


def imported_names(text: str) -> list[str]:
    return re.findall(r"""(?m)^\ufeff?import\?? +["']([^"'\r\n]+)""", text)


def read(file: Fragment) -> Justfile:
    file = with_plain_lines(file)
    found = Justfile()
    attributes = ""
    position = 0
    while position < len(file.text):
        line, position = _next_line(file, position)
        if line.text.startswith("["):
            attributes += line.text
            continue
        assignment = _ASSIGNMENT.match(line.text)
        if assignment:
            value = stripped(rest_of(line, assignment.end()))
            keyword = (assignment[1] or "").strip()
            if keyword == "set":
                found.settings[assignment[2]] = value.text
            elif keyword != "alias":
                found.variables[assignment[2]] = value
        elif _NAME.match(line.text) and ":" in line.text:
            body = _BODY.match(file.text, position)
            assert body is not None
            position = body.end()
            _add_recipe(found, line, file.part(*body.span()), attributes)
        if line.text:
            attributes = ""
    return found


def _next_line(file: Fragment, start: int) -> tuple[Fragment, int]:
    """Without its comment, and where the next starts. Strings and brackets may span lines."""
    end = start
    for token, depth in _tokens(file.text, start):
        if token[0] == "\n" and depth <= 0:
            return file.part(start, end), token.end()
        if token[0][0] != "#":
            end = token.end()
    return file.part(start, end), len(file.text)


def _tokens(text: str, start: int = 0) -> Iterator[tuple[re.Match[str], int]]:
    """Each with the depth of brackets after it."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in ("(", "{", "["):
            depth += 1
        elif token[0] in (")", "}", "]"):
            depth -= 1
        yield token, depth


def _pieces(expression: Fragment) -> list[Fragment]:
    """Its tokens, with each pair of brackets and all inside as one."""
    found = []
    start = None
    for token, depth in _tokens(expression.text):
        if start is None and (token[0][0] == "#" or token[0] in ("\n", "\\\n")):
            continue
        if start is None:
            start = token.start()
        if depth <= 0:
            found.append(expression.part(start, token.end()))
            start = None
    return found


def _add_recipe(found: Justfile, header: Fragment, body: Fragment, attributes: str) -> None:
    pieces = _pieces(rest_of(header, int(header.text.startswith("@"))))
    texts = [piece.text for piece in pieces]
    if ":" not in texts:
        return
    colon = texts.index(":")
    parameters: dict[str, Fragment | None] = {}
    for index in range(1, colon):
        if _NAME.match(texts[index]) and texts[index - 1] != "=":
            parameters[texts[index]] = pieces[index + 2] if texts[index + 1] == "=" else None
    for dependency in texts[colon + 1 :]:
        words = re.sub(r"""[()"']""", "", dependency).split()
        if len(words) > 1:
            found.arguments.setdefault(words[0], []).append(words[1:])

    interpreter = None
    if shebang := re.match(r"\s*#!(.*)", body.text):
        interpreter = shebang[1]
    elif script := re.search(r"""\bscript\b(?:[(:] *["']([^"']*))?""", _unquoted_docs(attributes)):
        interpreter = script[1] or found.settings.get("script-interpreter", "sh")
    directory = re.search(r"""working-directory[(:] *["']([^"']*)""", attributes)
    if body.text:
        recipe = Recipe(texts[0], parameters, body, directory[1] if directory else "", interpreter)
        found.recipes.append(recipe)


def _unquoted_docs(attributes: str) -> str:
    return re.sub(rf"(?:doc|group|confirm)[(:] *(?:{_STRING})", "", attributes)


def alternatives(expression: Fragment, depth: int = 0) -> list[Sequence[Term]]:
    """One for each branch of an `if`. Each is the terms that are put together."""
    pieces = _pieces(expression)
    texts = [piece.text for piece in pieces]
    if not pieces or depth > MAX_NESTING:
        return []
    if texts[0] == "if" or (len(pieces) == 1 and texts[0][0] == "("):
        found: list[Sequence[Term]] = []
        for piece in pieces:
            if piece.text[0] == "{" or len(pieces) == 1:
                found += alternatives(_inside(piece, 1), depth + 1)
        return found
    if len(pieces) == 2 and texts[0] in _WITH_DEFAULT and "," in texts[1]:
        return alternatives(rest_of(_inside(pieces[1], 1), texts[1].index(",")), depth + 1)
    terms = []
    for index, piece in enumerate(pieces):
        quote = piece.text[0]
        is_called = "".join(texts[index + 1 : index + 2]).startswith("(")
        if quote in "\"'":
            inside = _inside(piece, 3 if piece.text.startswith(quote * 3) else 1)
            terms.append(Term(inside.sub(r'\\(["\\])', r"\1") if quote == '"' else inside, True))
        elif piece.text == "/":
            terms.append(Term(piece, True))
        elif piece.text != "+" and not is_called:
            terms.append(Term(piece, False))
    return [terms]


def _inside(piece: Fragment, size: int) -> Fragment:
    return piece.part(size, len(piece.text) - size)
