"""What git's commands list. Git itself cannot be asked about a file that does not exist yet."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from ruffshift.callers.command import UNKNOWN
from ruffshift.config import globs
from ruffshift.paths import join, within

_TAKE_A_VALUE = ("-x", "-X", "--exclude", "--exclude-from", "--with-tree", "--format")
_LIST_CHANGES = ("diff", "diff-index", "diff-tree", "diff-files")
_MAGIC = re.compile(r":(?:\((?P<long>[^()]*)\)|(?P<short>[/!^]*):?)")
_SHORT_MAGIC = {"/": "top", "!": "exclude", "^": "exclude"}


class Pathspec(NamedTuple):
    pattern: str  # from the root
    magic: frozenset[str]

    def matches(self, path: str) -> bool:
        pattern = self.pattern
        if "icase" in self.magic:
            path, pattern = path.lower(), pattern.lower()
        if within(path, pattern.removesuffix("/")):
            return True
        if "glob" in self.magic:
            return globs.shell_matcher(pattern)(path)
        return "literal" not in self.magic and fnmatchcase(path, globs.as_fnmatch(pattern))


class GitListing(NamedTuple):
    """Of changed files, it holds all that could be among them."""

    included: Sequence[Pathspec]
    excluded: Sequence[Pathspec]
    names_from: str  # the directory that it prints paths from

    def printed(self, path: str) -> str | None:
        if not any(pathspec.matches(path) for pathspec in self.included):
            return None
        if any(pathspec.matches(path) for pathspec in self.excluded):
            return None
        return posixpath.relpath(f"/{path}", f"/{self.names_from}")


def listing(arguments: Sequence[str], directory: str) -> GitListing | None:
    """None if these arguments of git's do not ask for a list of paths."""
    command, *words = [word for word in arguments if word != "--no-pager"] or [""]
    if command == "ls-files":
        specs = _operands(words)
        names_from = "" if "--full-name" in words else directory
        everything = directory
    elif command in _LIST_CHANGES and "--name-only" in words:
        specs = [word for word in words if word.startswith(":") or "*" in word]
        if "--" in words:
            specs = words[words.index("--") + 1 :]
        names_from = everything = directory if "--relative" in words else ""
    else:
        return None
    known = [_pathspec(word, directory) for word in specs if UNKNOWN not in word]
    included = [pathspec for pathspec in known if "exclude" not in pathspec.magic]
    if not included or any(UNKNOWN in word and not word.startswith(":") for word in specs):
        included = [Pathspec(everything, frozenset())]
    excluded = [pathspec for pathspec in known if "exclude" in pathspec.magic]
    return GitListing(included, excluded, names_from)


def _operands(words: Sequence[str]) -> list[str]:
    previous = ["", *words]
    pairs = zip(words, previous, strict=False)
    return [word for word, before in pairs if word[:1] != "-" and before not in _TAKE_A_VALUE]


def _pathspec(word: str, directory: str) -> Pathspec:
    magic: set[str] = set()
    if found := _MAGIC.match(word):
        magic.update((found["long"] or "").split(","))
        magic.update(_SHORT_MAGIC[mark] for mark in found["short"] or "")
        word = word[found.end() :]
    pattern = join("" if "top" in magic else directory, word)
    if pattern and word.endswith("/"):
        pattern += "/"
    return Pathspec(pattern, frozenset(magic))
