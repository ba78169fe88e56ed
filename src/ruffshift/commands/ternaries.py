"""`ruffshift ternaries`: make over-long conditional expressions fit.

This is a hook, so a run with nothing to do starts no program and imports as little as it can.
"""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruffshift.config.ruff_config import RuffConfigs
from ruffshift.model import STYLES, SYNTAX_ERROR, Todo, UserError
from ruffshift.paths import ancestors, from_here
from ruffshift.rewrite.ternaries.find import candidates, may_have_candidates
from ruffshift.rewrite.width import LineWidth
from ruffshift.source.source import Source
from ruffshift.text import BOM
from ruffshift.workspace.tree import Checkout, interpreter_tags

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
        return 1 if self.changes else 0


class _File(NamedTuple):
    path: str  # from the root
    mark: str  # the byte-order mark, if there is one
    source: Source
    layout: LineWidth


def ternaries(paths: Sequence[str], style: str, write: bool) -> TernariesResult:
    if style not in STYLES:
        raise UserError(f"{style!r} is not a style", f"Choose from {', '.join(STYLES)}.")
    places = [_located(path) for path in paths] or [_project_root()]
    checkout = _checkout_above(places)
    root, configs = checkout.root, checkout.configs
    files, unread = [], []
    for path in dict.fromkeys(path for place in places for path in _python_files(checkout, place)):
        try:
            if file := _with_candidates(checkout, path, style):
                files.append(file)
        except UnicodeDecodeError:
            unread.append(Todo(from_here(root, path), None, "skipped: it is not UTF-8"))
        except OSError as error:
            unread.append(Todo(from_here(root, path), None, f"skipped: {error.strerror}"))
    changes, left = _fit(root, files, configs, style, write) if files else ([], [])
    if write and changes:
        _write(checkout, changes)
    return TernariesResult(changes, unread + left, write)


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


def _python_files(checkout: Checkout, place: str) -> list[str]:
    start = _from_root(checkout.root, place)
    if not os.path.isdir(place):
        return [start] if place.endswith(_SUFFIXES) or _is_script(checkout, start) else []
    prefix = "" if start == "." else f"{start}/"
    return [
        prefix + path
        for path in sorted(_listing(place))
        if path.endswith(_SUFFIXES) and os.path.isfile(os.path.join(place, path))
    ]


def _is_script(checkout: Checkout, path: str) -> bool:
    try:
        command = checkout.shebang(path)
    except OSError:
        return False
    return bool(command) and ("python" in interpreter_tags(command) or command[:2] == ("uv", "run"))


def _listing(directory: str) -> Iterator[str]:
    """What git does not ignore; outside git, everything but hidden folders and environments."""
    from ruffshift.git.repo import Repo

    try:
        yield from Repo(directory, "").files()
    except UserError:
        Repo.find_or_plain()  # raises if there is a repository, and git refuses it
        for folder, inner, names in os.walk(directory):
            inner[:] = [] if "pyvenv.cfg" in names else [x for x in inner if not x.startswith(".")]
            for name in names:
                yield os.path.relpath(os.path.join(folder, name), directory).replace(os.sep, "/")


def _with_candidates(checkout: Checkout, path: str, style: str) -> _File | None:
    configs = checkout.configs
    # From the top down, because ruff never opens a config in an excluded directory.
    for directory in reversed(ancestors(path)):
        config = configs.for_directory(directory)
        is_own = config and config.directory == directory
        if config and is_own and (config.excludes(path, "format") or config.excludes(path, "lint")):
            return None
    layout = LineWidth.of(configs.governing(path))
    # Only a file that may change is read through the checkout, which keeps what it has read.
    with open(os.path.join(checkout.root, path), "rb") as file:
        if not may_have_candidates(file.read().decode(), layout, style):
            return None
    text = (checkout.read(path) or b"").decode()
    source = Source(text.removeprefix(BOM))
    found = candidates(source, layout, style)
    return _File(path, BOM * text.startswith(BOM), source, layout) if found else None


def _fit(
    root: str, files: list[_File], configs: RuffConfigs, style: str, write: bool
) -> tuple[list[RewrittenFile], list[Todo]]:
    from ruffshift.rewrite.ternaries.fit import fit_files

    ruff = Checkout(_project_root()).pinned_ruff()
    defaults = ruff.option_defaults()["exclude"]
    files = [file for file in files if not configs.is_excluded_by_default(file.path, defaults)]
    # With the newest target, syntax that is merely too new for the project is no error.
    newest = "--target-version=py314" if ruff.at_least("0.14.0") else "--target-version=py313"
    findings = ruff.check_every(root, [file.path for file in files], "--select=E902", newest)
    broken = {found.path: found.row for found in reversed(findings) if found.code == SYNTAX_ERROR}
    left = [
        Todo(from_here(root, p), row, "skipped: it has a syntax error") for p, row in broken.items()
    ]
    files = [file for file in files if file.path not in broken]

    changes = []
    results = fit_files(ruff, root, [(file.source, file.layout) for file in files], style)
    for (path, mark, source, _), fitted in zip(files, results, strict=True):
        shown = from_here(root, path)
        if fitted.rewritten:
            changes.append(
                RewrittenFile(shown, mark + source.text, mark + fitted.text, fitted.rewritten)
            )
        for old_row, new_row, reason in fitted.unfit:
            left.append(Todo(shown, new_row if write else old_row, f"left as it is: {reason}"))
    return changes, left


def _write(checkout: Checkout, changes: list[RewrittenFile]) -> None:
    from ruffshift.git.repo import Repo
    from ruffshift.workspace.transaction import transaction

    contents = {_from_root(checkout.root, change.path): change.after.encode() for change in changes}
    with transaction(Repo.find_or_plain(), "ternaries") as tx:
        tx.write_files(checkout, contents)


def _from_root(root: str, path: str) -> str:
    return os.path.relpath(path, root).replace(os.sep, "/")
