"""`ruffshift ternaries`: make over-long conditional expressions fit.

This is a hook, so a run with nothing to do starts no program and imports as little as it can.
"""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ruffshift.config.ruff_config import RuffConfigs
from ruffshift.model import STYLES, SYNTAX_ERROR, UNREADABLE, Finding, Todo, UserError, blockers
from ruffshift.paths import ancestors, from_here
from ruffshift.rewrite.ternaries.find import candidates, may_have_candidates
from ruffshift.rewrite.width import LineWidth
from ruffshift.source.source import Source
from ruffshift.text import BOM
from ruffshift.workspace.tree import Checkout, interpreter_tags

if TYPE_CHECKING:
    from ruffshift.ruff import Ruff

_SUFFIXES = (".py", ".pyw")


class RewrittenFile(NamedTuple):
    path: str  # from the current directory
    before: str
    after: str
    statements: int


class TernariesResult(NamedTuple):
    changes: list[RewrittenFile]
    left: list[Todo]  # ternaries with no safe rewrite, and files that could not be read
    written: bool

    @property
    def exit_code(self) -> int:
        """What is left does not fail the hook: whether it may stay is for ruff's rules to say."""
        if self.changes:
            return 1
        return 0


class _FileToFit(NamedTuple):
    path: str  # from the root
    text: str  # with its byte-order mark, which `source` lacks
    source: Source
    width: LineWidth


def ternaries(paths: Sequence[str], style: str, write: bool) -> TernariesResult:
    if style not in STYLES:
        raise UserError(f"{style!r} is not a style", f"Choose from {', '.join(STYLES)}.")
    places = [_located(path) for path in paths] or [_project_root()]
    checkout = _checkout_above(places)

    files = []
    unread = []
    for path in _python_files(checkout, places):
        try:
            if file := _with_candidates(checkout, path, style):
                files.append(file)
        except UnicodeDecodeError:
            unread.append(_skipped(checkout, path, "it is not UTF-8"))
        except OSError as error:
            unread.append(_skipped(checkout, path, str(error.strerror)))
    if not files:
        return TernariesResult([], unread, write)

    result = _fit(checkout, files, style, write)
    if write and result.changes:
        _write(checkout, result.changes)
    return result._replace(left=unread + result.left)


def _skipped(checkout: Checkout, path: str, reason: str, row: int | None = None) -> Todo:
    return Todo(from_here(checkout.root, path), row, f"skipped: {reason}")


def _located(path: str) -> str:
    if not os.path.exists(path):
        raise UserError("there is no such file or directory", "Correct the path.", path)
    return os.path.abspath(path)


def _project_root() -> str:
    from ruffshift.git.repo import Repo

    return Repo.find_or_plain().root


def _checkout_above(places: list[str]) -> Checkout:
    """The nearest directory with a ruff config that holds all the places and the current one."""
    common = directory = os.path.commonpath([os.getcwd(), *places])
    while True:
        checkout = Checkout(directory)
        if checkout.configs.for_directory(""):
            return checkout
        if directory == os.path.dirname(directory):
            return Checkout(common)
        directory = os.path.dirname(directory)


def _python_files(checkout: Checkout, places: list[str]) -> list[str]:
    """A script with no suffix counts only if it is named."""
    found = []
    for place in places:
        start = _from_root(checkout.root, place)
        if os.path.isdir(place):
            for path in sorted(_listing(place)):
                if path.endswith(_SUFFIXES) and os.path.isfile(os.path.join(place, path)):
                    found.append(f"{start}/{path}".removeprefix("./"))
        elif place.endswith(_SUFFIXES) or _is_script(checkout, start):
            found.append(start)
    return list(dict.fromkeys(found))


def _is_script(checkout: Checkout, path: str) -> bool:
    try:
        command = checkout.shebang(path)
    except OSError:
        return False
    if not command:
        return False
    return "python" in interpreter_tags(command) or command[:2] == ("uv", "run")


def _listing(directory: str) -> list[str]:
    """What git does not ignore; outside git, everything but hidden folders and environments."""
    from ruffshift.git.repo import Repo

    try:
        return Repo(directory, "").files()
    except UserError:
        Repo.find_or_plain()  # raises if there is a repository, and git refuses it
    found = []
    for folder, subfolders, names in os.walk(directory):
        if "pyvenv.cfg" in names:
            subfolders.clear()
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        for name in names:
            found.append(_from_root(directory, os.path.join(folder, name)))
    return found


def _is_excluded(configs: RuffConfigs, path: str) -> bool:
    # From the top down, because ruff never opens a config in an excluded directory.
    for directory in reversed(ancestors(path)):
        config = configs.for_directory(directory)
        if config is None or config.directory != directory:
            continue
        if config.excludes(path, "format") or config.excludes(path, "lint"):
            return True
    return False


def _with_candidates(checkout: Checkout, path: str, style: str) -> _FileToFit | None:
    if _is_excluded(checkout.configs, path):
        return None
    width = LineWidth.of(checkout.configs.governing(path))
    # Only a file that may change is read through the checkout, which keeps what it has read.
    with open(os.path.join(checkout.root, path), "rb") as file:
        if not may_have_candidates(file.read().decode(), width, style):
            return None
    text = (checkout.read(path) or b"").decode()
    source = Source(text.removeprefix(BOM))
    if not candidates(source, width, style):
        return None
    return _FileToFit(path, text, source, width)


def _fit(checkout: Checkout, files: list[_FileToFit], style: str, write: bool) -> TernariesResult:
    from ruffshift.readers.guard import TextReaders
    from ruffshift.rewrite.ternaries.fit import fit_files

    root = _project_root()
    ruff = Checkout(root).pinned_ruff()
    configs = checkout.configs
    defaults = ruff.option_defaults()["exclude"]
    files = [file for file in files if not configs.is_excluded_by_default(file.path, defaults)]

    left = []
    errors = _syntax_errors(ruff, checkout.root, [file.path for file in files])
    for path, error in errors.items():
        left.append(_skipped(checkout, path, "it has a syntax error", error.row))
    files = [file for file in files if file.path not in errors]

    changes = []
    readers = TextReaders(Checkout(root, frozenset(_listing(root))))
    results = fit_files(ruff, checkout.root, [(file.source, file.width) for file in files], style)
    for file, fitted in zip(files, results, strict=True):
        shown = from_here(checkout.root, file.path)
        if fitted.rewritten:
            after = fitted.text
            if file.text.startswith(BOM):
                after = BOM + after
            if harm := next(readers.harms(_from_root(root, shown), file.text, after), None):
                left.append(Todo(shown, None, f"left as it is: {harm.reason}"))
                continue
            changes.append(RewrittenFile(shown, file.text, after, fitted.rewritten))
        for unfit in fitted.unfit:
            row_on_disk = unfit.new_row if write else unfit.old_row
            left.append(Todo(shown, row_on_disk, f"left as it is: {unfit.reason}"))
    return TernariesResult(changes, left, write)


def _syntax_errors(ruff: "Ruff", root: str, paths: list[str]) -> dict[str, Finding]:
    """The first in each file that has one."""
    # With the newest target, syntax that is merely too new for the project is no error.
    newest = "py314" if ruff.at_least("0.14.0") else "py313"
    findings = ruff.check_every(root, paths, f"--select={UNREADABLE}", f"--target-version={newest}")
    return blockers([finding for finding in findings if finding.code == SYNTAX_ERROR])


def _write(checkout: Checkout, changes: list[RewrittenFile]) -> None:
    from ruffshift.git.repo import Repo
    from ruffshift.workspace.transaction import transaction

    contents = {_from_root(checkout.root, change.path): change.after.encode() for change in changes}
    with transaction(Repo.find_or_plain(), "ternaries") as tx:
        tx.write_files(checkout, contents)


def _from_root(root: str, path: str) -> str:
    return os.path.relpath(path, root).replace(os.sep, "/")
