"""Keeping ruff to the files that the old tools had.

The scope lives in ruff's config alone. The hooks pass `--force-exclude`, so they follow it too.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from ruffshift.config import globs
from ruffshift.paths import relative_to, within
from ruffshift.plan.cover import Hints, cover
from ruffshift.plan.survey import Survey
from ruffshift.workspace.config_editor import ConfigEditor


@dataclass(frozen=True)
class FileSet:
    """The files of one of ruff's two steps."""

    files: frozenset[str]
    takes: Callable[[str], bool]  # also answers for a file that does not exist yet


def write(
    editor: ConfigEditor,
    files: Collection[str],
    lint: FileSet,
    formatting: FileSet,
    survey: Survey,
    hints: Hints,
) -> None:
    directory = editor.config.directory
    either = FileSet(lint.files | formatting.files, lambda p: lint.takes(p) or formatting.takes(p))
    walked = [path for path in files if survey.is_walked(path) or path in either.files]
    _exclude(editor, None, walked, either, hints)
    in_scope = [path for path in walked if path in either.files]
    _exclude(editor, "lint", [path for path in in_scope if not path.endswith(".md")], lint, hints)
    _exclude(editor, "format", in_scope, formatting, hints)
    scripts = (
        p for p in sorted(in_scope) if not (survey.is_walked(p) or editor.config.includes(p))
    )
    editor.extend("extend-include", (globs.exactly(relative_to(p, directory)) for p in scripts))


def exclude_by_name(editor: ConfigEditor, path: str) -> None:
    if not editor.config.excludes(path):
        editor.extend("extend-exclude", [globs.exactly(relative_to(path, editor.config.directory))])


def keep_markdown_out(editor: ConfigEditor, survey: Survey) -> None:
    config = editor.config
    pages = (
        path for path in survey.tags if path.endswith(".md") and within(path, config.directory)
    )
    if not all(config.excludes(path, "format") for path in pages):
        editor.extend("extend-exclude", ["*.md"])


def lift_default_excludes(
    editor: ConfigEditor, defaults: Sequence[str], in_scope: Iterable[str], checkout_name: str
) -> None:
    """Ruff skips any directory called `dist` or `venv`, even a package, even the checkout."""
    directory = editor.config.directory
    if editor.config.get("exclude") is not None:
        return
    names = {part for path in in_scope for part in relative_to(path, directory).split("/")[:-1]}
    own_name = directory.rpartition("/")[2] or checkout_name
    if lifted := [name for name in defaults if name in names or name == own_name]:
        at_top = {n for n in lifted if any(within(relative_to(p, directory), n) for p in in_scope)}
        kept = [f"./{name}" if name in lifted else name for name in defaults if name not in at_top]
        editor.set("exclude", kept)


def _exclude(
    editor: ConfigEditor,
    step: str | None,
    files: Collection[str],
    scope: FileSet,
    hints: Hints,
) -> None:
    config = editor.config
    option = f"{step}.exclude" if step else "extend-exclude"
    outside = [path for path in files if path not in scope.files]
    missed = [path for path in outside if not config.excludes(path, step)]
    # A list of its own replaces the inherited one, so it must then name everything.
    replaces = step and config.own(option) is None
    if missed:
        inside = [path for path in files if path in scope.files]
        wanted = outside if replaces else missed
        patterns = cover(config.directory, wanted, inside, lambda p: not scope.takes(p), hints)
        editor.extend(option, patterns)
