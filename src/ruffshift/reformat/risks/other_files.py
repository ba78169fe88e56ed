"""What the other files of a repository expect of a module."""

import re
from collections import defaultdict
from functools import cached_property, lru_cache

from ruffshift.paths import PYTHON_SUFFIXES, name_of, parent, within
from ruffshift.reformat.modules import Modules
from ruffshift.reformat.risks.code import Code
from ruffshift.source.imports import Imported
from ruffshift.source.source import Source
from ruffshift.text import BOM
from ruffshift.workspace.tree import Tree

# Docs hold doctests, and configs hold entry points.
_MAY_NAME_CODE = (*PYTHON_SUFFIXES, ".md", ".rst", ".toml", ".cfg", ".ini", ".yaml", ".yml")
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
        return self._by_word.get(word.encode(), set())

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

    def user_of(self, path: str, name: str) -> str | None:
        """A file that may get `name` from the module at `path`."""
        exporters = [path]
        for exporter in exporters:  # a star import adds to them
            for other in self._may_refer_to(exporter):
                if other in self._with_word(name) and self._takes(other, exporter, name):
                    return other
                if other in exporters or not self._takes_all(other, exporter, name):
                    continue
                if any(imported.binds == name for imported in self._imports_of(other)):
                    continue
                # A package offers its names to others, and frameworks read settings in capitals.
                if _is_package(other) or name.isupper() or other in self._with_word(name):
                    return other
                exporters.append(other)
        return None

    def _may_refer_to(self, path: str) -> list[str]:
        files = self._with_word(_module_name(path))
        if _is_package(path):  # `from . import name` does not spell it
            files = files | {
                file for file in self._with_word("import") if within(file, parent(path))
            }
        return sorted(files)

    def _takes(self, other: str, path: str, name: str) -> bool:
        """By an import, as an attribute, or by a dotted name such as `mock.patch` is given."""
        spellings = {_module_name(path)}
        for imported in self._imports_of(other):
            if imported.name == name and self._is_from(other, imported, path):
                return True
            if imported.alias and self.modules.file(other, imported) == path:
                spellings.add(imported.alias)
        text = self._text(other)
        # The name comes first in each regex, so that the engine can search for it.
        for use in re.finditer(rf"{name}(?<=[.:\"']{name})\b", text):
            before = text[max(use.start() - 200, 0) : use.start()]
            owner = re.search(r"""(?<!\w)(\w+)(?:[.:]|,\s*["'])\Z""", before)
            if owner and owner[1] in spellings:
                return True
            if before.endswith(('".', "'.", "}.")):  # the module's name is put before it
                return True
        return False

    def _takes_all(self, other: str, path: str, name: str) -> bool:
        if name.startswith("_"):
            return False
        for imported in self._imports_of(other):
            if imported.name == "*" and self._is_from(other, imported, path):
                return b"__all__" not in self.modules.read(path)
        return False

    def _is_from(self, other: str, imported: Imported, path: str) -> bool:
        if file := self.modules.file(other, Imported(imported.module, None, None)):
            return file == path
        # It may be on the search path in a way that we cannot see.
        ending = "/" + imported.module.replace(".", "/")
        return f"/{path}".endswith((f"{ending}.py", f"{ending}/__init__.py"))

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
    if not path.endswith(_MAY_NAME_CODE) and not tree.is_executable(path):
        return []
    content = (tree.read(path) or b"").removeprefix(BOM.encode())
    return list(set(content.translate(_WORDS_ONLY).split()))


def _is_package(path: str) -> bool:
    return name_of(path).startswith("__init__.")


def _module_name(path: str) -> str:
    if _is_package(path):
        return name_of(parent(path))
    return name_of(path).partition(".")[0]
