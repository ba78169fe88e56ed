"""Docstrings that the program parses or prints, and whether their reader would see a change."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ruffshift.config.reading import text_of
from ruffshift.paths import is_plain_python, name_of, parent
from ruffshift.readers.docstring_reads import Read, View, exact, reads_in
from ruffshift.readers.scripts import parse
from ruffshift.reformat.harm import Harm
from ruffshift.source.source import Source
from ruffshift.workspace.tree import Tree

_DEFINITION = re.compile(r"(?:async\s+)?(def|class)\s+(\w+)")
_ONLY_STRINGS = re.compile(r'(?:[(\s\\]*+[ruRU]?"++)++[\s)]*')
# Apart, since a regex that starts with plain text is far quicker.
_HEADERS = (r"def (\w+)", r"class (\w+(?:\([^()]*)?)", r"@([\w.]+)")
_FEW_FILES = 20
# Libraries that read a docstring themselves: a sign of them in a file, and the headers they read.
# The module's docstring has an empty header.
_LIBRARIES = (
    ("ply", re.compile(r"def [pt]_\w+\((?:self, *)?[pt]\)|\bply\b"), re.compile(r"def [pt]_")),
    ("cmd", re.compile(r"\bCmd\)"), re.compile(r"def do_")),
    ("docopt", re.compile(r"docopt\(\s*(?:\)|(?!doc\b)\w+=)"), re.compile(r"\A\Z")),
)
_LIBRARY_SIGNS = ("def p_", "def t_", "Cmd)", "docopt(")


class Docstring(NamedTuple):
    names: tuple[str, ...]  # of its definition and those around that; none for the module's
    header: str  # with its decorators
    offset: int
    literal: str

    @property
    def value(self) -> str:
        tree = parse(f"({self.literal})")
        match tree:
            case ast.Module([ast.Expr(ast.Constant(str(value)))]):
                return value
        return self.literal


class DocstringReader(NamedTuple):
    name: str  # a file or a library
    view: View  # what it makes of a value, as far as that matters to it


class DataDocstrings:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files_seen = 0

    @cached_property
    def _shared_reads(self) -> dict[str, list[tuple[str, Read]]]:
        """By the name that it goes by, each read that can reach into another file, and its file."""
        found: dict[str, list[tuple[str, Read]]] = {}
        for path in sorted(self._tree.paths):
            if not path.endswith(".py") or self._tree.is_link(path):
                continue
            content = self._tree.read(path) or b""
            if b"__doc__" not in content and b"getdoc(" not in content:
                continue
            for read in reads_in(text_of(self._tree.read, path)):
                if read.is_shared:
                    found.setdefault(read.name, []).append((path, read))
        return found

    def readers(self, path: str, text: str) -> dict[int, list[DocstringReader]]:
        """By the offset of each docstring in `text` that is data, who reads it."""
        reads = [(path, read) for read in reads_in(text)]
        module = _module_name(path)
        if self._shared_reads:
            for name in sorted(self._shared_reads.keys() & {module, *_names_in_headers(text)}):
                reads += [(file, read) for file, read in self._shared_reads[name] if file != path]
        libraries = []
        if any(sign in text for sign in _LIBRARY_SIGNS):
            libraries = [(name, header) for name, sign, header in _LIBRARIES if sign.search(text)]
        if not reads and not libraries:
            return {}
        found: dict[int, list[DocstringReader]] = {}
        for docstring in docstrings(text):
            readers = []
            for name, header in libraries:
                if header.search(docstring.header):
                    readers.append(DocstringReader(name, exact))
            for reader, read in reads:
                if read.reaches(module, docstring.names, docstring.header, reader == path):
                    readers.append(DocstringReader(reader, read.view))
            if readers:
                found[docstring.offset] = readers
        return found

    def harms(self, path: str, before: str, after: str) -> Iterator[Harm]:
        if not is_plain_python(path):
            return
        # Asking who reads a docstring means reading every file, which a small change can spare.
        self._files_seen += 1
        if self._files_seen <= _FEW_FILES and not any(_changed(before, after)):
            return
        readers = self.readers(path, before)
        if not readers:
            return
        for old, new in _changed(before, after):
            for name, view in readers.get(old.offset, ()):
                if view(old.value) != view(new.value):
                    yield Harm(old.offset, f"{name} reads this docstring")
                    break


def _names_in_headers(text: str) -> list[str]:
    """Those of its definitions, their bases and their decorators."""
    found = []
    for header in _HEADERS:
        found += re.findall(header, text)
    return re.findall(r"\w+", " ".join(found))


def _module_name(path: str) -> str:
    stem = name_of(path).partition(".")[0]
    if stem == "__init__":
        return name_of(parent(path))
    return stem


def _changed(before: str, after: str) -> Iterator[tuple[Docstring, Docstring]]:
    new: dict[Sequence[str], list[Docstring]] = {}
    for docstring in reversed(docstrings(after)):
        new.setdefault(docstring.names, []).append(docstring)
    for old in docstrings(before):
        partner = old._replace(literal='""')
        if new.get(old.names):
            partner = new[old.names].pop()
        if partner.literal != old.literal and partner.value != old.value:
            yield old, partner


def docstrings(text: str) -> list[Docstring]:
    source = Source(text)
    found = []
    around: list[tuple[int, str]] = []  # the indent and the name of each open definition
    header: str | None = ""  # set while a docstring may follow
    decorators = ""
    for statement in source.statements:
        start, end = statement.start, statement.end
        while around and around[-1][0] >= statement.indent:
            around.pop()
        if header is not None and _ONLY_STRINGS.fullmatch(source.masked, start, end):
            names = tuple(name for _, name in around)
            found.append(Docstring(names, header, start, text[start:end]))
        header = None
        if text[start] == "@":
            decorators += f"{source.masked[start:end]}\n"
        elif definition := _DEFINITION.match(source.masked, start):
            around.append((statement.indent, definition[2]))
            header = decorators + source.masked[start:end]
            decorators = ""
    return found
