"""The patterns that a build script in Python applies to the source files that it names."""

import ast
import re
import warnings
from collections.abc import Callable, Iterator

from ruffshift.paths import name_of, parent
from ruffshift.readers.pattern import Needs, Pattern

_FOLDERS = r"\.?(?:scripts?|tools?|ci|bin|build\w*|release|dev|docs?|packaging|meta|github)"
_SCRIPT = re.compile(rf"(?:^|/)(?:setup|conf|noxfile|tasks|\w*build\w*)\.py$|(?:^|/){_FOLDERS}/")
_READS_A_FILE = re.compile(r"open\(|\.read")
_FILE_NAME = re.compile(r"""\.pyi?["']""")
_REGEX_CALLS = ("compile", "search", "match", "fullmatch", "findall", "finditer", "sub", "subn")
_FLAGS = {"I": "i", "IGNORECASE": "i", "S": "s", "DOTALL": "s", "X": "x", "VERBOSE": "x"}
_CUTS = ("split", "rsplit", "partition", "rpartition", "strip", "lstrip", "rstrip", "replace")
_SEARCHES = ("find", "index", "split", "partition", "replace")
_FIELD = "\0"  # a part of a string that only running the script would tell


def is_script(path: str) -> bool:
    return path.endswith(".py") and ("/" not in path or bool(_SCRIPT.search(path)))


def parse(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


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
    script = _Script(tree)
    names = [string for string in script.strings if string.endswith((".py", ".pyi"))]
    reads = names_a_file(path, names, set(re.findall(r"\w+", text)))
    for scope in _scopes(tree):
        quotes = _quotes_cut_at(scope)
        for node in scope:
            for expression, needs, first_only in script.searches(node):
                # One with no word in it, such as `\s+`, is not looking for a piece of code.
                if not re.search(r"\w{3}|__", re.sub(r"\\.|\[[^]]*]|\(\?[\w<]*", "", expression)):
                    continue
                if len(quotes) == 1:
                    needs = Needs.EXACT_LINE
                yield Pattern(path, expression, reads, needs, first_only=first_only)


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
    def __init__(self, tree: ast.Module) -> None:
        self.strings: list[str] = []
        self._values: dict[str, ast.expr] = {}
        for node in ast.walk(tree):
            match node:
                case ast.Constant(str(string)):
                    self.strings.append(string)
                case ast.Assign([ast.Name(name)], value):
                    self._values[name] = value

    def searches(self, node: ast.AST) -> Iterator[tuple[str, Needs, bool]]:
        """What `node` looks for: a regex, what it needs, and whether only in the first match."""
        match node:
            case ast.Call(ast.Attribute(ast.Name("re" | "regex"), method), [first, *_]):
                if method in _REGEX_CALLS:
                    expression = _inline_flags(node) + self._text(first).replace(_FIELD, r"\S+?")
                    yield expression, Needs.GROUPS, method in ("search", "match")
            case ast.Call(ast.Attribute(attr="startswith"), [ast.Tuple(prefixes)]):
                for prefix in prefixes:
                    yield rf"^[ \t]*{self._literal(prefix)}", Needs.LINE, True
            case ast.Call(ast.Attribute(attr="startswith"), [prefix]):
                yield rf"^[ \t]*{self._literal(prefix)}", Needs.LINE, True
            case ast.Call(ast.Attribute(attr=method), [first, *_]) if method in _SEARCHES:
                yield self._literal(first), Needs.MATCH, True
            case ast.Compare(left, [ast.In() | ast.NotIn()]):
                yield self._literal(left), Needs.MATCH, True

    def _literal(self, node: ast.expr) -> str:
        return r"\S+?".join(map(re.escape, self._text(node).split(_FIELD)))

    def _text(self, node: ast.expr, depth: int = 0) -> str:
        if depth > 5:
            return _FIELD
        match node:
            case ast.Constant(str(string)):
                return string
            case ast.Constant(bytes(content)):
                return content.decode(errors="replace")
            case ast.Name(name) if name in self._values:
                return self._text(self._values[name], depth + 1)
            case ast.JoinedStr(parts):
                return "".join(self._text(part, depth + 1) for part in parts)
            case ast.BinOp(left, ast.Add(), right):
                return self._text(left, depth + 1) + self._text(right, depth + 1)
            case ast.BinOp(left, ast.Mod()):
                return re.sub(r"%(?:\(\w+\))?[sd]", _FIELD, self._text(left, depth + 1))
            case ast.Call(ast.Attribute(template, "format")):
                return re.sub(r"\{\w*\}", _FIELD, self._text(template, depth + 1))
        return _FIELD


def _inline_flags(call: ast.AST) -> str:
    flags = ""
    for node in ast.walk(call):
        if isinstance(node, ast.Attribute) and node.attr in _FLAGS:
            flags += f"(?{_FLAGS[node.attr]})"
    return flags
