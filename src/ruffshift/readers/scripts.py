"""The patterns that a build script in Python applies to the source files that it names."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, islice, product
from typing import NamedTuple

from ruffshift.paths import name_of, parent
from ruffshift.readers.pattern import Needs, Pattern
from ruffshift.source.syntax import last_name, parse

_FOLDERS = r"\.?(?:scripts?|tools?|ci|bin|build\w*|release|dev|docs?|packaging|meta|github)"
_SCRIPT = re.compile(rf"(?:^|/)(?:setup|conf|noxfile|tasks|\w*build\w*)\.py$|(?:^|/){_FOLDERS}/")
_READS_A_FILE = re.compile(r"open\(|\.read")
_FILE_NAME = re.compile(r"""\.pyi?["']""")
_REGEX_CALLS = ("compile", "search", "match", "fullmatch", "findall", "finditer", "sub", "subn")
_FLAGS = {"I": "i", "IGNORECASE": "i", "S": "s", "DOTALL": "s", "X": "x", "VERBOSE": "x"}
_CUTS = ("split", "rsplit", "partition", "rpartition", "strip", "lstrip", "rstrip", "replace")
_SEARCHES = ("find", "index", "split", "partition", "replace")
_FIELD = "\0"  # a part of a string that only running the script would tell
_MAX_TEXTS, _MAX_LENGTH, _MAX_DEPTH = 16, 5000, 20  # for working out one string
_SETS_A_VERSION = r"^(?i:\w*version\w*) *[=:]"


class _Search(NamedTuple):
    expression: str
    needs: Needs = Needs.MATCH
    first_only: bool = True


def is_script(path: str) -> bool:
    return path.endswith(".py") and ("/" not in path or bool(_SCRIPT.search(path)))


def names_a_file(script: str, names: list[str], words: set[str]) -> Callable[[str], bool]:
    """Whether a path is one of the files that a script names, given all the script's words.

    A path is often put together from parts, so each of its folders need only be mentioned.
    """
    words = words | {"src", "lib", *re.findall(r"\w+", parent(script))}
    files = set(map(name_of, names))

    def reads(path: str) -> bool:
        if name_of(path) not in files or path == script:
            return False
        folders = re.findall(r"\w+", parent(path))
        unnamed = [folder for folder in folders if folder not in words]
        # The name of the top package may be worked out.
        return not unnamed or (unnamed == folders[-1:] and not folders[-1].startswith("test"))

    return reads


def patterns(path: str, text: str) -> Iterator[Pattern]:
    if not _FILE_NAME.search(text) or not _READS_A_FILE.search(text):
        return
    tree = parse(text)
    if tree is None:
        return
    scopes = list(_scopes(tree))
    script = _Script(list(chain(*scopes)))
    names = [string for string in script.strings if string.endswith((".py", ".pyi"))]
    reads = names_a_file(path, names, set(re.findall(r"\w+", text)))
    for scope in scopes:
        searches: list[_Search] = []
        for node in scope:
            searches += filter(_has_a_word, script.searches(node))
        knows_one_quote = len(_quotes_cut_at(scope)) == 1
        if knows_one_quote and not searches and any(map(_reads_a_file, scope)):
            searches.append(_Search(_SETS_A_VERSION))  # it goes by the position
            if re.search(r"readline|splitlines", text):  # a fence would then be its line
                yield Pattern(path, rf"\A{_SETS_A_VERSION}|{_SETS_A_VERSION}.*\n?\Z", reads)
        for expression, needs, first_only in searches:
            if knows_one_quote:
                needs = Needs.EXACT_LINE
            yield Pattern(path, expression, reads, needs, first_only=first_only)


def _has_a_word(search: _Search) -> bool:
    """One with none, such as `\\s+`, is not looking for a piece of code."""
    return bool(re.search(r"\w{3}|__", re.sub(r"\\.|\[[^]]*]|\(\?[\w<]*", "", search.expression)))


def _reads_a_file(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func).startswith(("open", "read"))


def _scopes(tree: ast.Module) -> Iterator[list[ast.AST]]:
    """The nodes of each function or class at the top, and then all the others."""
    others: list[ast.AST] = []
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield list(ast.walk(statement))
        else:
            others += ast.walk(statement)
    yield others


def _quotes_cut_at(scope: list[ast.AST]) -> set[str]:
    """The kinds of quote that it cuts a string at. Code that knows just one needs that one."""
    quotes = set()
    for node in scope:
        match node:
            case ast.Call(ast.Attribute(attr=method), [ast.Constant(str(cut)), *_]):
                if method in _CUTS or method in _SEARCHES:
                    quotes |= {"'", '"'}.intersection(cut)
            case ast.Compare(ast.Constant("'" | '"'), [ast.In()]):  # it asks which there is
                quotes |= {"'", '"'}
    return quotes


class _Script:
    def __init__(self, nodes: list[ast.AST]) -> None:
        self.strings: list[str] = []
        self._values: dict[str, list[ast.expr]] = defaultdict(list)  # all that a name may hold
        self._known: dict[str, list[str]] = {}
        functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
        for node in nodes:
            match node:
                case ast.Constant(str(string)):
                    self.strings.append(string)
                case ast.Assign([ast.Name(name)], value):
                    self._values[name].append(value)
                case ast.For(ast.Name(name), ast.List(items) | ast.Tuple(items)):
                    self._values[name] += items
                case ast.Call(ast.Name(name), arguments) if name in functions:
                    for parameter, value in zip(functions[name].args.args, arguments, strict=False):
                        self._values[parameter.arg].append(value)

    def searches(self, node: ast.AST) -> Iterator[_Search]:
        match node:
            case ast.Call(
                ast.Attribute(ast.Name("re" | "_re" | "regex"), method) | ast.Name(method),
                [first, *_],
            ) if method in _REGEX_CALLS:
                for text in self._texts(first):
                    expression = _inline_flags(node) + text.replace(_FIELD, r"\S+?")
                    yield _Search(expression, Needs.GROUPS, method in ("search", "match"))
            case ast.Call(ast.Attribute(attr="startswith"), [prefix]):
                for literal in self._literals(prefix):
                    yield _Search(rf"^[ \t]*{literal}", Needs.LINE)
            case ast.Call(ast.Attribute(attr=method), [first, *_]) if method in _SEARCHES:
                yield from map(_Search, self._literals(first))
            case ast.Compare(left, [ast.In() | ast.NotIn()]):
                yield from map(_Search, self._literals(left))

    def _literals(self, node: ast.expr) -> Iterator[str]:
        for text in self._texts(node):
            yield r"\S+?".join(map(re.escape, text.split(_FIELD)))

    def _texts(self, node: ast.expr, depth: int = 0) -> list[str]:
        """The values that it may have."""
        depth += 1
        match node:
            case ast.Constant(str(string)):
                return [string]
            case ast.Constant(bytes(content)):
                return [content.decode(errors="replace")]
            case _ if depth > _MAX_DEPTH:
                pass
            case ast.Name(name) if name in self._values:
                if name not in self._known:
                    self._known[name] = [_FIELD]  # for a value that is made from itself
                    self._known[name] = self._any_of(self._values[name], depth)
                return self._known[name]
            case ast.Tuple(items):
                return self._any_of(items, depth)
            case ast.FormattedValue(value, -1):
                return self._texts(value, depth)
            case ast.JoinedStr(parts):
                return _joined([self._texts(part, depth) for part in parts])
            case ast.BinOp(left, ast.Add(), right):
                return _joined([self._texts(left, depth), self._texts(right, depth)])
            case ast.BinOp(template, ast.Mod(), value):
                return self._filled(template, r"%(?:\(\w+\))?[sd]", [value], depth)
            case ast.Call(ast.Attribute(template, "format"), arguments, keywords):
                values = [*arguments, *(keyword.value for keyword in keywords)]
                return self._filled(template, r"\{\w*\}", values, depth)
        return [_FIELD]

    def _any_of(self, nodes: list[ast.expr], depth: int) -> list[str]:
        texts: list[str] = []
        for node in nodes:
            texts += self._texts(node, depth)
        return list(dict.fromkeys(texts))[:_MAX_TEXTS] or [_FIELD]

    def _filled(self, node: ast.expr, field: str, values: list[ast.expr], depth: int) -> list[str]:
        """Only a lone field is filled in."""
        pieces = re.split(field, self._texts(node, depth)[0])
        if len(pieces) == 2:
            return _joined([pieces[:1], self._any_of(values, depth), pieces[1:]])
        return [_FIELD.join(pieces)]


def _joined(parts: list[list[str]]) -> list[str]:
    return ["".join(each)[:_MAX_LENGTH] for each in islice(product(*parts), _MAX_TEXTS)]


def _inline_flags(call: ast.AST) -> str:
    flags = ""
    for node in ast.walk(call):
        if isinstance(node, ast.Attribute) and node.attr in _FLAGS:
            flags += f"(?{_FLAGS[node.attr]})"
    return flags
