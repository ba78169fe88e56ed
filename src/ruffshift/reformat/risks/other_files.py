"""What the other files of a repository expect of a module."""

import os
import re
from collections import defaultdict
from functools import cache, cached_property, lru_cache

from ruffshift.paths import PYTHON_SUFFIXES, module_name, name_of, parent
from ruffshift.reformat.modules import Modules
from ruffshift.reformat.risks.code import Code
from ruffshift.source.import_time import is_standard
from ruffshift.source.imports import Imported
from ruffshift.source.source import Source
from ruffshift.text import BOM
from ruffshift.workspace.tree import Tree

# Docs hold doctests, and configs hold entry points.
_MAY_NAME_CODE = (*PYTHON_SUFFIXES, ".md", ".rst", ".toml", ".cfg", ".ini", ".yaml", ".yml")
_ANY_FILE = ""
_WORDS_ONLY = bytes(c if c > 127 or chr(c).isalnum() or chr(c) == "_" else 32 for c in range(256))
# In a doctest, a page, a notebook, or a string that a subprocess runs.
_QUOTED_IMPORT = re.compile(r"\bfrom [\w.]+ import (?:\([\w,\s]*\)|[\w, *]+)")
_DEFINITION = re.compile(r"^(?:async def|def|class) (\w+)", re.M)
_BETWEEN_LITERALS = re.compile(r"""["']\s+r?["']""")
_FILTERED_PACKAGE = re.compile(r"""(?:Warning:|::|\bmodule ?= ?r?["'])[\^.*]*(?=(\w+))""")


class OtherFiles:
    """It reads the repository once, and only when it is first asked."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._imports: dict[str, list[Imported]] = {}
        self._users = cache(self._find_users)
        self.is_ever_used = cache(self._is_ever_used)
        self.code = lru_cache(maxsize=32)(self._code)

    @cached_property
    def modules(self) -> Modules:
        return Modules(self._tree)

    def _code(self, path: str) -> Code:
        return Code(path, self._text(path))

    def _text(self, path: str) -> str:
        return (self._tree.read(path) or b"").decode(errors="replace")

    @cached_property
    def _by_word(self) -> dict[bytes, set[str]]:
        files = defaultdict(set)
        for path, words in self._tree.scan(_words).items():
            for word in words:
                files[word].add(path)
        return files

    def _with_word(self, word: str) -> set[str]:
        return self._by_word.get(os.fsencode(word), set())

    @cached_property
    def filtered_packages(self) -> dict[str, str]:
        """Each package that a warning filter names, to the file with that filter."""
        found: dict[str, str] = {}
        for path in sorted(self._with_word("filterwarnings") | self._with_word("PYTHONWARNINGS")):
            text = _BETWEEN_LITERALS.sub("", self._text(path))
            found |= dict.fromkeys(_FILTERED_PACKAGE.findall(text), path)
        return found

    @cached_property
    def frame_readers(self) -> list[str]:
        """The functions and classes that look at their caller's variables."""
        names = set()
        for path in self._with_word("f_locals"):
            source = Source(self._text(path))
            definitions = list(_DEFINITION.finditer(source.masked))
            for use in re.finditer(r"\.f_locals\b", source.masked):
                above = [each[1] for each in definitions if each.start() < use.start()]
                names.update(above[-1:])
        return sorted(names)

    def _is_ever_used(self, package: str) -> bool:
        """Whether any module reads an attribute of it."""
        use = re.compile(rf"{package}\.(?<![\w.]{package}\.)\w")
        modules = (path for path in self._with_word(package) if path.endswith(".py"))
        return any(use.search(self._text(path)) for path in modules)

    def user_of(self, path: str, own: Imported) -> str | None:
        """A file that may get the name that `own` binds from the module at `path`."""
        name = own.binds
        may_be_offered = own.name is not None and not is_standard(own.module)
        exporters = [path]
        for exporter in exporters:  # a star import adds to them
            users = self._users(module_name(exporter))
            if other := users.get((exporter, name), users.get((_ANY_FILE, name))):
                return other[0]
            if name.startswith("_") or b"__all__" in self.modules.read(exporter):
                continue
            for star in users.get((exporter, "*"), ()):
                if star in exporters or any(each.binds == name for each in self._imports_of(star)):
                    continue
                # A package offers its names to others, and frameworks read settings in capitals.
                is_offered = may_be_offered and (_is_package(star) or name.isupper())
                if is_offered or star in self._with_word(name):
                    return star
                exporters.append(star)
        return None

    def _find_users(self, module: str) -> dict[tuple[str, str], list[str]]:
        """For the modules of that last name: by a file and one of its names, who takes that."""
        users = defaultdict(list)
        for other in sorted(self._with_word(module)):
            spellings = {re.escape(module)}
            for imported in self._imports_of(other):
                if imported.alias and module in (imported.name, imported.module.split(".")[-1]):
                    spellings.add(imported.alias)
                if imported.name and imported.module.split(".")[-1] in (module, ""):
                    for file in self._files_meant(other, imported.module):
                        users[file, imported.name].append(other)
            # As an attribute, or in what `mock.patch` is given. A string may get its module later.
            attribute = rf"""(?:\b(?:{"|".join(spellings)})(?:[.:]|,\s*["'])|["'}}]\.)(?=(\w+))"""
            for name in set(re.findall(attribute, self._text(other))):
                users[_ANY_FILE, name].append(other)
        return users

    def _files_meant(self, importer: str, module: str) -> list[str]:
        if file := self.modules.file(importer, Imported(module, None, None)):
            return [file]
        # It may be on the search path in a way that we cannot see.
        return self._by_dotted_name.get(module, [])

    @cached_property
    def _by_dotted_name(self) -> dict[str, list[str]]:
        """Each module, under the name that it would have from each directory above it."""
        files = defaultdict(list)
        for path in self.modules.paths:
            if path.endswith(".py"):
                parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
                for first in range(len(parts)):
                    files[".".join(parts[first:])].append(path)
        return files

    def _imports_of(self, path: str) -> list[Imported]:
        if path not in self._imports:
            text = self._text(path)
            statements = "\n".join(_QUOTED_IMPORT.findall(text))
            if path.endswith((".py", ".pyi")):
                statements += f"\n{text.removeprefix(BOM)}"
            self._imports[path] = []
            for block in Source(statements).import_blocks:
                self._imports[path] += block.names
        return self._imports[path]


def _words(tree: Tree, path: str) -> list[bytes]:
    is_known = path.endswith(_MAY_NAME_CODE)
    if not is_known and ("." in name_of(path) or not tree.is_executable(path)):
        return []
    content = (tree.read(path) or b"").removeprefix(BOM.encode())
    if not is_known and not content.startswith(b"#!"):
        return []
    # `from . import name` does not spell its package.
    return list({*content.translate(_WORDS_ONLY).split(), *os.fsencode(parent(path)).split(b"/")})


def _is_package(path: str) -> bool:
    return name_of(path).startswith("__init__.")
