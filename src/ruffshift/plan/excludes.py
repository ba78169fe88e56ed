"""Saying a zone's scope in ruff's config.

The scope lives there alone. The hooks pass `--force-exclude`, so they follow it too.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set

from ruffshift.config import globs
from ruffshift.model import SORT_RULE, Finding, tally
from ruffshift.paths import name_of, relative_to, within
from ruffshift.plan.files import FileInventory, is_walked
from ruffshift.plan.generated import Untouched
from ruffshift.plan.patterns import Hints, patterns_for
from ruffshift.plan.scope import FileSet, ZoneScope, union
from ruffshift.plan.zones import Zone
from ruffshift.workspace.config_editor import ConfigEditor


def write_excludes(editor: ConfigEditor, zone: Zone, scope: ZoneScope, hints: Hints) -> None:
    either = union([scope.linting, scope.formatting], zone)
    visible = {path for path in zone.files if is_walked(path)} | either.files
    code = {path for path in either.files if not path.endswith(".md")}
    _exclude(editor, None, visible, either, hints, scope.untouched)
    _exclude(editor, "lint", code, scope.linting, hints, scope.untouched)
    _exclude(editor, "format", either.files, scope.formatting, hints, scope.untouched)
    scripts = []
    for path in sorted(either.files):
        if not is_walked(path) and not editor.config.includes(path):
            scripts.append(globs.exactly(relative_to(path, zone.directory)))
    editor.extend("extend-include", scripts)


def _exclude(
    editor: ConfigEditor,
    step: str | None,
    files: Set[str],
    scope: FileSet,
    hints: Hints,
    untouched: Untouched,
) -> None:
    """Keep ruff, or one step of it, off those of `files` that are outside `scope`."""
    config = editor.config
    option = f"{step}.exclude" if step else "extend-exclude"
    outside = files - scope.files
    missed = {path for path in outside if not config.excludes(path, step)}
    if not missed:
        return
    if step and config.own(option) is None:
        missed.update(outside)  # a list of its own replaces the inherited one

    def is_outside(path: str) -> bool:
        return not scope.takes(path)

    inside = files & scope.files
    patterns = patterns_for(config.directory, missed, inside, is_outside, hints)
    by_reason = defaultdict(list)
    for pattern, paths in _matches(config.directory, patterns, missed).items():
        is_a_file_type = pattern.startswith("*.")
        by_reason["" if is_a_file_type else untouched.why(paths)].append(pattern)
    for reason, group in sorted(by_reason.items()):
        editor.extend(option, group, reason)


def _matches(directory: str, patterns: Sequence[str], paths: Set[str]) -> dict[str, list[str]]:
    relative = {relative_to(path, directory): path for path in paths}
    exact = {globs.exactly(name): path for name, path in relative.items()}
    found = {}
    for pattern in patterns:
        if pattern in exact:
            found[pattern] = [exact[pattern]]
        else:
            found[pattern] = [relative[name] for name in filter(globs.matcher([pattern]), relative)]
    return found


def ignore_in_untouched(
    editor: ConfigEditor, scope: ZoneScope, findings: Sequence[Finding], hints: Hints
) -> None:
    """What such a file breaks is no debt, and `ruff check --fix` must not mend it."""
    config, untouched = editor.config, scope.untouched
    linted = {path for path in scope.linting.files if not config.excludes(path, "lint")}
    broken = tally(findings)
    if SORT_RULE in editor.enabled():  # the generator's next output may well be unsorted
        for path in linted.intersection(untouched.reasons):
            if not config.ignores(path, SORT_RULE):
                broken.setdefault(path, {})[SORT_RULE] = 0
    inside = linted.difference(untouched.reasons)
    patterns = patterns_for(config.directory, broken, inside, untouched.takes, hints)
    for pattern, paths in _matches(config.directory, patterns, broken.keys()).items():
        codes: set[str] = set()
        for path in paths:
            codes.update(broken[path])
        editor.ignore_in(pattern, sorted(codes), untouched.why(paths))


def exclude_by_name(editor: ConfigEditor, path: str) -> None:
    if not editor.config.excludes(path):
        editor.extend("extend-exclude", [globs.exactly(relative_to(path, editor.config.directory))])


def keep_markdown_out(editor: ConfigEditor, files: FileInventory) -> None:
    config = editor.config
    for path in files.markdown:
        is_its_own = path.endswith(".md") and within(path, config.directory)
        if is_its_own and not config.excludes(path, "format"):
            editor.extend("extend-exclude", ["*.md"])
            return


def lift_default_excludes(
    editor: ConfigEditor, defaults: Sequence[str], in_scope: Iterable[str], checkout_name: str
) -> None:
    """Ruff skips any directory called `dist` or `venv`, even a package, even the checkout."""
    directory = editor.config.directory
    if editor.config.get("exclude") is not None:
        return
    at_top = set()
    anywhere = {name_of(directory) or checkout_name}
    for path in in_scope:
        parts = relative_to(path, directory).split("/")
        at_top.add(parts[0])
        anywhere.update(parts[:-1])
    if anywhere.isdisjoint(defaults):
        return
    kept = []
    for name in defaults:
        if name not in anywhere:
            kept.append(name)
        elif name not in at_top:
            kept.append(f"./{name}")
    editor.set("exclude", kept)
