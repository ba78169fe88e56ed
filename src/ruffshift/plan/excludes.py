"""Saying a zone's scope in ruff's config.

The scope lives there alone. The hooks pass `--force-exclude`, so they follow it too.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import cached_property

from ruffshift.config import globs
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.model import SORT_RULE, Counts, Finding, tally
from ruffshift.paths import ancestors, join, name_of, parent, relative_to, within
from ruffshift.plan import team_comments
from ruffshift.plan.decide import Plan
from ruffshift.plan.files import FileInventory, is_walked
from ruffshift.plan.generated import Untouched
from ruffshift.plan.patterns import Hints, patterns_for
from ruffshift.plan.scope import FileSet, ZoneScope, union
from ruffshift.plan.zones import Zone, nearest
from ruffshift.wording import listed
from ruffshift.workspace.config_editor import ConfigEditor

_EVERY_STEP = "extend-exclude"
_MARKDOWN = "*.md"
_WHY_MARKDOWN = "ruff formats Markdown too"
_NEVER_NAMED = (_MARKDOWN, "*.ipynb")  # on a command line that was written for the old tools
_IN_MOST_CHECKOUTS = (".git", ".venv", "venv")
_FEW = 2


class ExcludeWriter:
    def __init__(
        self, plan: Plan, zone: Zone, scope: ZoneScope, editor: ConfigEditor, hints: Hints
    ) -> None:
        self._plan = plan
        self._zone = zone
        self._scope = scope
        self._editor = editor
        self._hints = hints
        self._defaults: Sequence[str] = plan.ruff.option_defaults()["exclude"]

    def write(self, checkout_name: str) -> None:
        zone, scope, editor = self._zone, self._scope, self._editor
        own_name = name_of(zone.directory) or checkout_name
        self._lift_defaults(own_name)

        either = union([scope.linting, scope.formatting], zone)
        found = set(filter(self._plan.files.is_found, zone.files))
        if editor.config.get("exclude") is None:
            is_skipped = globs.tree_matcher(self._defaults)
            found = {path for path in found if not is_skipped(path)}
        reasons = self._outside(None, found | either.files, either)
        reasons = {self._shortest(pattern, own_name): why for pattern, why in reasons.items()}
        for pattern, why in self._out_of_reach(globs.tree_matcher(reasons)):
            reasons[self._shortest(pattern, own_name)] = why
        _extend(editor, _EVERY_STEP, reasons)
        if scripts := self._scripts(either.files):
            _extend(editor, "extend-include", dict.fromkeys(scripts, "scripts with no .py suffix"))

        code = {path for path in scope.files if not path.endswith(".md")}
        _extend(editor, "lint.exclude", self._outside("lint", code, scope.linting))
        _extend(editor, "format.exclude", self._outside("format", scope.files, scope.formatting))

    def _outside(self, step: str | None, files: Set[str], scope: FileSet) -> dict[str, str]:
        """Patterns that keep ruff, or one step, off the `files` outside `scope`, with reasons."""
        config = self._editor.config
        outside = files - scope.files
        missed = {path for path in outside if not config.excludes(path, step)}
        if not missed:
            return {}
        if step and config.own(f"{step}.exclude") is None:
            missed.update(outside)  # a list of its own replaces the inherited one

        def is_outside(path: str) -> bool:
            return not scope.takes(path)

        inside = files & scope.files
        patterns = patterns_for(config.directory, missed, inside, is_outside, self._hints)
        uses = self._plan.tools.replaced
        reasons = {}
        for pattern, paths in _matches(config.directory, patterns, missed).items():
            reasons[pattern] = team_comments.on_exclude(uses, pattern)
            if pattern == _MARKDOWN:
                reasons[pattern] = _WHY_MARKDOWN
            elif not (reasons[pattern] or pattern.startswith("*.")):
                reasons[pattern] = self._scope.untouched.why(paths)
        return reasons

    def _out_of_reach(self, is_excluded: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        directories = {zone.directory for zone in self._plan.zones}
        for path, why in sorted(self._plan.files.out_of_reach.items()):
            if nearest(path, directories) != self._zone.directory:
                continue
            own_path = relative_to(path, self._zone.directory)
            if not (is_excluded(own_path) or self._editor.config.excludes(path)):
                yield globs.plainly(own_path), why

    def _shortest(self, pattern: str, own_name: str) -> str:
        """Here a folder stands for its files. A bare name matches at any depth, even the root."""
        stem = pattern.removesuffix("/**")
        path = stem.removeprefix("**/").removeprefix("./")
        if globs.escape(path) != path or path in ("", ".", "**") or path.startswith("!"):
            return pattern
        if "/" in path or "/" not in pattern:  # the second is meant for any depth
            return stem
        elsewhere = set()
        if not stem.startswith("**/"):
            elsewhere = self._places[path] - {join(self._zone.directory, path)}
        if path == own_name or elsewhere:
            return stem if "/" in stem else f"./{stem}"
        return path

    @cached_property
    def _places(self) -> dict[str, set[str]]:
        """By name, the files that ruff could handle and the folders that hold them."""
        paths = set(self._plan.files.paths)
        for folder in set(map(parent, paths)):
            paths.update([folder, *ancestors(folder)])
        places = defaultdict(set)
        for path in paths:
            places[name_of(path)].add(path)
        return places

    def _scripts(self, in_scope: Set[str]) -> list[str]:
        """A folder of many scripts and nothing else is named as a whole."""
        config = self._editor.config
        scripts = sorted(p for p in in_scope if not is_walked(p) and not config.includes(p))
        in_folder = Counter(map(parent, scripts))
        whole = {folder for folder, number in in_folder.items() if number > _FEW}
        for path in self._plan.files.tracked if whole else ():
            if path not in in_scope:
                whole.difference_update(ancestors(path))
        patterns = []
        for path in scripts:
            pattern = globs.plainly(relative_to(path, config.directory))
            if parent(path) in whole and parent(path) != config.directory:
                pattern = f"{pattern.rpartition('/')[0]}/*"
            patterns.append(pattern)
        return patterns

    def _lift_defaults(self, own_name: str) -> None:
        """Ruff skips any directory called `dist` or `venv`, even a package, even the checkout.

        Only a whole new list undoes that. Ruff skips what git ignores anyway, so it can be short.
        """
        directory, config = self._zone.directory, self._editor.config
        if config.get("exclude") is not None:
            return
        at_top = set()
        anywhere = {own_name}
        for path in self._scope.files:
            parts = relative_to(path, directory).split("/")
            at_top.add(parts[0])
            anywhere.update(parts[:-1])
        lifted = sorted(anywhere.intersection(self._defaults))
        if not lifted:
            return
        repo = self._plan.repo
        names = list(self._defaults)
        if config.get("respect-gitignore", True):
            present = [name for name in names if repo.has_file(join(directory, name))]
            names = sorted({*present, *lifted, *_IN_MOST_CHECKOUTS})
            ignored = repo.ignored(f"{join(directory, name)}/" for name in names)
            names = [name for name in names if f"{join(directory, name)}/" not in ignored]
        kept = []
        for name in names:
            if name not in anywhere:
                kept.append(name)
            elif name not in at_top:
                kept.append(f"./{name}")
        self._editor.set("exclude", kept, f"replaces ruff's defaults, which skip {listed(lifted)}")


def _extend(editor: ConfigEditor, option: str, reasons: Mapping[str, str]) -> None:
    """Add patterns to a list, saying each reason once where that is clear."""
    by_reason: dict[str, list[str]] = defaultdict(list)
    for pattern, reason in reasons.items():
        by_reason[reason].append(pattern)
    is_new = editor.config.own(option) is None
    if is_new and len(by_reason) == 1:
        editor.set(option, list(reasons), "".join(by_reason))
        return
    if is_new and by_reason.keys() == {"", _WHY_MARKDOWN}:
        editor.set(option, [*by_reason[""], _MARKDOWN], f"{_MARKDOWN}, as {_WHY_MARKDOWN}")
        return
    editor.extend(option, by_reason.pop("", []))
    for reason, patterns in sorted(by_reason.items(), key=lambda group: len(group[1])):
        editor.extend(option, patterns, reason if len(patterns) <= _FEW else f"{reason}\n")


def can_be_named(config: RuffConfig) -> bool:
    """Whether it excludes anything that a command might be given by name."""
    for option in ("exclude", _EVERY_STEP, "lint.exclude", "format.exclude"):
        for link in config.chain:
            if set(link.own(option) or ()).difference(_NEVER_NAMED, _IN_MOST_CHECKOUTS):
                return True
    return False


def _matches(directory: str, patterns: Sequence[str], paths: Set[str]) -> dict[str, list[str]]:
    relative = {relative_to(path, directory): path for path in paths}
    exact = {globs.plainly(name): path for name, path in relative.items()}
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
    config, untouched = editor.config, scope.untouched
    linted = {path for path in scope.linting.files if not config.excludes(path, "lint")}
    broken = tally(findings)
    if SORT_RULE in editor.enabled():  # the generator's next output may well be unsorted
        for path in linted.intersection(untouched.reasons):
            if not config.ignores(path, SORT_RULE):
                broken.setdefault(path, {})[SORT_RULE] = 0
    ignore_for_good(editor, untouched, linted, broken, hints)


def ignore_for_good(
    editor: ConfigEditor, untouched: Untouched, linted: set[str], broken: Counts, hints: Hints
) -> None:
    """What an untouched file breaks is no debt, and `ruff check --fix` must not mend it."""
    directory = editor.config.directory
    inside = linted.difference(untouched.reasons)
    patterns = patterns_for(directory, broken, inside, untouched.takes, hints)
    for pattern, paths in _matches(directory, patterns, broken.keys()).items():
        codes: set[str] = set()
        for path in paths:
            codes.update(broken[path])
        editor.ignore_in(pattern, sorted(codes), untouched.why(paths))


def keep_markdown_out(editor: ConfigEditor, files: FileInventory) -> None:
    config = editor.config
    for path in filter(files.is_found, files.markdown):
        if within(path, config.directory) and not config.excludes(path, "format"):
            _extend(editor, _EVERY_STEP, {_MARKDOWN: _WHY_MARKDOWN})
            return
