"""Docstrings that the program parses or prints, and whether their reader would see a change."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from ruffshift.config.reading import text_of
from ruffshift.paths import is_plain_python, module_name
from ruffshift.readers.docstring_reads import Read, View, Whose, exact, reads_in
from ruffshift.reformat.changed_statements import changed_statements
from ruffshift.reformat.harm import Harm
from ruffshift.source.source import Source
from ruffshift.source.syntax import parse
from ruffshift.workspace.tree import Tree

_DEFINITION = re.compile(r"(?:async\s+)?(def|class)\s+(\w+)")
_ASSIGNMENT = re.compile(r"(?!(?:else|try|except|finally)\b)(?:type +)?[\w.]+ *(?::|=(?!=))")
_ONLY_STRINGS = re.compile(r'(?>[(\s\\]*+[ruRU]?"++)++[\s)]*')
# Apart, since a regex that starts with plain text is far quicker.
_HEADERS = (r"def (\w+)", r"class (\w+(?:\([^()]*)?)", r"@([\w.]+)")
_BASES = re.compile(r"class (\w+)\(([^()]*)")
_FEW_FILES = 50
_MAY_HOLD_ONE = re.compile(r"""[(\s\\]*+[ruRU]?["'#]|(?:async|def|class)\b.*[^:\s]\s*\Z""", re.S)
# Libraries that read a docstring themselves: a sign of them in a file, and the headers they read.
# The module's docstring has an empty header.
_LIBRARIES = (
    ("ply", re.compile(r"def [pt]_\w+\((?:self, *)?[pt]\)|\bply\b"), re.compile(r"def [pt]_")),
    ("cmd", re.compile(r"\bCmd\)"), re.compile(r"def do_")),
    ("docopt", re.compile(r"docopt\(\s*(?:\)|(?!doc\b)\w+=)"), re.compile(r"\A\Z")),
)
_LIBRARY_SIGNS = re.compile(r" [pt]_|\bCmd\b")  # in headers
# Libraries that show a docstring, line breaks and all, as help or in a schema. The formatter does
# these no harm. Each has a sign of it in a file, and the headers that it shows.
_SHOWN_BY = (
    (r"@", r"(?m)^@(?:[\w.]*[._])?(?:command|group|callback|subcommand|tool)\b"),
    (r"@", r"(?m)^@[\w.]+\.(?:get|post|put|patch|delete|head|options|route|api_route)\("),
    (r"@", r"(?m)^@(?:(?:click|typer|nox)\.|api_view\b)"),
    (r"\b(?:import|from) invoke\b", r"(?m)^@(?:invoke\.)?task\b"),
    (r"\b(?:import|from) (?:fire|argh|defopt|plac|cyclopts|clize|tyro)\b|typer\.run\(", r"\S"),
    (r"\.(?:command|callback)\([^()]*\)\(|\.add_api_route\(", r"(?m)^(?:async )?def "),
    (r"\b(?:import|from) pydantic", r"(?m)^@.*dataclass|^class [^:]*(?:Enum|Model|TypedDict)\b"),
    (r"(?m)^down_revision\b", r"\A\Z"),
)
# The classes that derive from these are shown too: pydantic, Django REST framework and graphene.
_SHOWN_BASES = (
    *("BaseModel", "BaseSettings", "RootModel", "SQLModel"),
    *("APIView", "GenericAPIView", "ViewSet", "GenericViewSet", "ModelViewSet"),
    *("ObjectType", "InputObjectType", "DjangoObjectType", "Mutation"),
)


class Docstring(NamedTuple):
    names: tuple[str, ...]  # of its definition and those around that; none for the module's
    header: str  # with its decorators
    offset: int
    literal: str
    is_of_an_attribute: bool = False

    @property
    def value(self) -> str:
        tree = parse(f"({self.literal})")
        match tree:
            case ast.Module([ast.Expr(ast.Constant(str(value)))]):
                return value
        return self.literal


class _Reader(NamedTuple):
    name: str  # a file or a library
    view: View  # what it makes of a value, as far as that matters to it


class DataDocstrings:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files_seen = 0
        self._defines = cache(self._module_defines)

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """The paths for each name of a module."""
        found = defaultdict(list)
        for path in sorted(self._tree.paths):
            if _is_module(self._tree, path):
                found[module_name(path)].append(path)
        return found

    @cached_property
    def _shared_reads(self) -> dict[str, list[tuple[str, Read]]]:
        """By the name that it goes by, each read that can reach into another file, and its file."""
        found = defaultdict(list)
        for path, reads in self._tree.scan(_shared_reads_in).items():
            for read in reads:
                found[read.name].append((path, read))
                if read.whose == Whose.SUBCLASS:
                    for name in self._descendants(read.name):
                        found[name].append((path, read._replace(name=name)))
        return found

    @cached_property
    def _subclasses(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for name, bases in chain(*self._tree.scan(_classes_in).values()):
            for base in re.findall(r"\w+", bases):
                found[base].add(name)
        return found

    def _descendants(self, base: str) -> set[str]:
        found = {base}
        waiting = [base]
        while waiting:
            new = self._subclasses[waiting.pop()] - found
            found |= new
            waiting += new
        return found - {base}

    def _is_for_a_namesake(self, read: Read, module: str) -> bool:
        """Whether the reader imports the name from another module, which defines it itself."""
        return read.origin != module and self._defines(read.origin, read.name)

    def _module_defines(self, module: str, name: str) -> bool:
        for path in self._modules.get(module, ()):
            if re.search(rf"(?:def|class) {name}\b", text_of(self._tree.read, path)):
                return True
        return False

    def _readers(self, path: str, text: str) -> dict[int, list[_Reader]]:
        """By the offset of each docstring in `text` that is data, who reads it."""
        reads = [(path, read) for read in reads_in(text)]
        module = module_name(path)
        headers = _headers(text)
        for name in sorted(self._shared_reads.keys() & {module, *re.findall(r"\w+", headers)}):
            for file, read in self._shared_reads[name]:
                if not self._is_for_a_namesake(read, module):
                    reads.append((file, read))
        libraries = []
        if _LIBRARY_SIGNS.search(headers) or "docopt(" in text:
            libraries = [(name, header) for name, sign, header in _LIBRARIES if sign.search(text)]
        if not reads and not libraries:
            return {}
        found: dict[int, list[_Reader]] = defaultdict(list)
        by_name = defaultdict(list)
        for index, (_, read) in enumerate(reads):
            by_name[read.name].append(index)
        for docstring in _docstrings_of(text):
            readers = found[docstring.offset]
            for name, header in libraries:
                if header.search(docstring.header):
                    readers.append(_Reader(name, exact))
            names = {"", module, *docstring.names, *re.findall(r"\w+", docstring.header)}
            for index in sorted(chain(*(by_name[name] for name in names))):
                reader, read = reads[index]
                if read.reaches(module, docstring.names, docstring.header, reader == path):
                    readers.append(_Reader(reader, read.view))
        return found

    @cached_property
    def _shown_classes(self) -> set[str]:
        return set(_SHOWN_BASES).union(*map(self._descendants, _SHOWN_BASES))

    def only_for_people(
        self, path: str, text: str, docstrings: Iterable[Docstring]
    ) -> Iterator[Docstring]:
        """Those in `text` that no code reads, and that no library shows."""
        readers = self._readers(path, text)
        shown = [header for sign, header in _SHOWN_BY if re.search(sign, text)]
        for docstring in docstrings:
            if readers.get(docstring.offset):
                continue
            if any(re.search(header, docstring.header) for header in shown):
                continue
            derived = _BASES.search(docstring.header)
            if not derived or self._shown_classes.isdisjoint(re.findall(r"\w+", derived[2])):
                yield docstring

    @cached_property
    def _few_files(self) -> int:
        """To compare a file takes as long as to read about ten."""
        return min(len(self._tree.paths) // 10, _FEW_FILES)

    def harms(self, path: str, before: str, after: str) -> Iterator[Harm]:
        if not is_plain_python(path):
            return
        # Asking who reads a docstring means reading every file, which a small change can spare.
        self._files_seen += 1
        if self._files_seen <= self._few_files and not _may_change_a_docstring(before, after):
            return
        readers = self._readers(path, before)
        if not any(readers.values()):
            return
        for old, new in _changed(before, after):
            for name, view in readers[old.offset]:
                if view(old.value) != view(new.value):
                    yield Harm(old.offset, f"{name} reads this docstring")
                    break


def _is_module(tree: Tree, path: str) -> bool:
    return path.endswith(".py") and not tree.is_link(path)


def _shared_reads_in(tree: Tree, path: str) -> list[Read]:
    if not _is_module(tree, path):
        return []
    content = tree.read(path) or b""
    if b"__doc__" not in content and b"getdoc(" not in content:
        return []
    return [read for read in reads_in(text_of(tree.read, path)) if read.is_shared]


def _classes_in(tree: Tree, path: str) -> list[tuple[str, str]]:
    """The name and the bases of each."""
    if not _is_module(tree, path):
        return []
    return _BASES.findall(text_of(tree.read, path))


def _headers(text: str) -> str:
    """The names of its definitions, their bases and their decorators, each after a space."""
    found = [""]
    for header in _HEADERS:
        found += re.findall(header, text)
    return " ".join(found)


def _may_change_a_docstring(before: str, after: str) -> bool:
    pairs = changed_statements(before, after)
    if pairs is not None and not any(_MAY_HOLD_ONE.match(old) for old, _ in pairs):
        return False
    return any(_changed(before, after))


def _changed(before: str, after: str) -> Iterator[tuple[Docstring, Docstring]]:
    new: dict[Sequence[str], list[Docstring]] = {}
    for docstring in reversed(_docstrings_of(after)):
        new.setdefault(docstring.names, []).append(docstring)
    for old in _docstrings_of(before):
        partner = old._replace(literal='""')
        if new.get(old.names):
            partner = new[old.names].pop()
        if partner.literal != old.literal and partner.value != old.value:
            yield old, partner


@lru_cache(maxsize=2)  # the two versions of a file are asked about several times in a row
def _docstrings_of(text: str) -> Sequence[Docstring]:
    return docstrings_in(Source(text))


def docstrings_in(source: Source, with_attributes: bool = False) -> list[Docstring]:
    """The string after an assignment has the names and the header of the definition it is in."""
    text = source.text
    found = []
    around: list[tuple[int, str, str]] = []  # each open definition's indent, name and header
    follows_assignment = False
    header: str | None = ""  # set while a docstring may follow
    decorators = ""
    for statement in source.statements:
        start, end = statement.start, statement.end
        while around and around[-1][0] >= statement.indent:
            around.pop()
        may_be_one = header is not None or follows_assignment
        if may_be_one and _ONLY_STRINGS.fullmatch(source.masked, start, end):
            names = tuple(name for _, name, _ in around)
            own_header = around[-1][2] if around else ""
            found.append(Docstring(names, own_header, start, text[start:end], header is None))
        follows_assignment = with_attributes and bool(_ASSIGNMENT.match(source.masked, start))
        header = None
        if text[start] == "@":
            decorators += f"{source.masked[start:end]}\n"
        elif definition := _DEFINITION.match(source.masked, start):
            header = decorators + source.masked[start:end]
            around.append((statement.indent, definition[2], header))
            decorators = ""
    return found
