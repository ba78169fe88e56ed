"""Whether a file is in a list that a script makes. Nothing of the script is run."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial

from ruffshift.callers.command import UNKNOWN, FileList, Word
from ruffshift.callers.file_lists import git
from ruffshift.callers.file_lists.find import Find, UnknownExpressionError
from ruffshift.callers.file_lists.pipelines import PRINT_THEIR_WORDS
from ruffshift.callers.known_paths import KnownPaths
from ruffshift.config import globs, user_regex
from ruffshift.config.arguments import program_name
from ruffshift.paths import PYTHON_SUFFIXES, ancestors, join, relative_to, within

_KEEP_THE_NAMES = ("-1", "-d", "-1d", "-d1", "-n", "-e", "--")  # options of `ls` and `echo`

_Names = Callable[[str, bool], list[str]]
"""Given a path from the root and whether it is a folder, each spelling of it in a list."""

_Start = Callable[[str], str | None]
"""Given a path from the root, the way in which a word spells it, if it does."""


class ListedFiles:
    def __init__(self, file_list: FileList, directory: str, paths: KnownPaths, origin: str) -> None:
        """`origin` is the file that makes the list, for a command that runs in `directory`."""
        self._directory = directory
        self._paths = paths
        self._origin = origin
        self.skip_globs: list[str] = []  # guesses at patterns for what it leaves out
        self.is_known = True  # otherwise a part of it stands for any file
        self._names = cache(self._of_list(file_list))

    def takes(self, path: str) -> bool:
        """It also answers for a file that does not exist yet. A tool walks a listed folder."""
        if self._names(path, False):
            return True
        is_walked = path.endswith(PYTHON_SUFFIXES)
        return is_walked and any(self._names(folder, True) for folder in ancestors(path))

    def _of_list(self, file_list: FileList) -> _Names:
        source = self._of_source(file_list.source)
        tests = []
        for expression, keeps in file_list.filters:
            # After a command that is not known, a line may hold more than a name.
            if user_regex.is_valid(expression) and (source or not keeps):
                matches = user_regex.path_matcher(expression, "a pattern of files", self._origin)
                tests.append((matches if source else _with_or_without_dot(matches), keeps))
                self.skip_globs += [] if keeps else globs.guesses(expression)
        # A script that says which files to pass over has told us of the rest too.
        printed = source or (self._any_file if tests else self._unknown())

        def names(path: str, is_folder: bool) -> list[str]:
            found = printed(path, is_folder)
            for matches, keeps in tests:
                found = [name for name in found if matches(name) == keeps]
            return found

        return names

    def _unknown(self) -> _Names:
        self.is_known = False
        return self._any_file

    def _any_file(self, path: str, is_folder: bool) -> list[str]:
        if is_folder or not within(path, self._directory):
            return []
        return [relative_to(path, self._directory)]

    def _of_source(self, words: Sequence[Word]) -> _Names | None:
        """None if it is not known what the command prints."""
        program = program_name(words[0].value) if words else ""
        arguments = [each for word in words[1:] for each in self._paths.spelled_out(word.value)]
        if program == "find":
            is_from_root = any(map(_is_the_root, words))
            with suppress(UnknownExpressionError):
                return self._of_find(Find(arguments, self._origin), is_from_root)
        if program == "git" and (listing := git.listing(arguments, self._directory)):
            self.skip_globs += [pathspec.pattern for pathspec in listing.excluded]
            return partial(_printed_by_git, listing)
        operands = [word for word in arguments if word not in _KEEP_THE_NAMES]
        are_plain = operands and not any(word.startswith("-") for word in operands)
        if program in PRINT_THEIR_WORDS and are_plain:
            parts = list(map(self._of_word, words[1:]))
            return lambda *entry: [name for names in parts for name in names(*entry)]
        return None

    def _of_find(self, find: Find, is_from_root: bool) -> _Names:
        for pattern in find.patterns:
            anchored = pattern.startswith("./") and join(self._directory, pattern)
            self.skip_globs.append(anchored or pattern.replace("*/", "**/", pattern[:2] == "*/"))
        starts = [self._start(word, is_from_root) for word in find.starts]

        def names(path: str, is_folder: bool) -> list[str]:
            found = []
            for top in [path, *ancestors(path)] if path else [""]:
                below = [part for part in relative_to(path, top).split("/") if part]
                for spelling in filter(None, (start(top) for start in starts)):
                    found.append(find.printed(spelling, below, is_folder))
            return list(filter(None, found))

        return names

    def _of_word(self, word: Word) -> _Names:
        if word.file_list:
            return self._of_list(word.file_list)
        if UNKNOWN in word.value and self._paths.resolve(self._directory, word.value) is None:
            return self._unknown()
        starts = list(map(self._start, self._paths.spelled_out(word.value)))
        only_folders = word.value.endswith("/")

        def names(path: str, is_folder: bool) -> list[str]:
            if only_folders and not is_folder:
                return []
            return list(filter(None, (start(path) for start in starts)))

        return names

    def _start(self, word: str, is_from_root: bool = False) -> _Start:
        named = self._paths.resolve(self._directory, word)
        if named is None and UNKNOWN in word:  # most often the project's own folder
            named = "" if is_from_root else self._directory
        if named is None or not globs.has_wildcard(named):
            return lambda path: word if path == named else None
        matches = globs.shell_matcher(named)
        lead = "./" if word.startswith("./") else ""
        directory = self._directory if within(named, self._directory) else ""
        end = "/" if word.endswith("/") else ""

        def spelling(path: str) -> str | None:
            is_named = path != directory and matches(path)
            return lead + relative_to(path, directory) + end if is_named else None

        return spelling


def _is_the_root(word: Word) -> bool:
    source = word.file_list.source if word.file_list else ()
    return any(each.value == "--show-toplevel" for each in source)


def _with_or_without_dot(matches: Callable[[str], bool]) -> Callable[[str], bool]:
    """For a list of which it is not known whether it spells a name `a.py` or `./a.py`."""
    return lambda name: matches(name) or matches(f"./{name}")


def _printed_by_git(listing: git.GitListing, path: str, is_folder: bool) -> list[str]:
    name = None if is_folder else listing.printed(path)
    return [name] if name else []
