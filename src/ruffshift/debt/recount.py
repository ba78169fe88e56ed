"""A tree's parked violations, and the one way to find out how many of them are still there."""

import os
import re
import stat
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ruffshift.config import globs, toml
from ruffshift.config.reading import disk_reader, read_text
from ruffshift.config.ruff_config import IGNORE_TABLES, RuffConfig, selects
from ruffshift.debt.ledger import Ledger
from ruffshift.model import UNUSED_NOQA, Counts, Finding, UserError, blockers, tally
from ruffshift.paths import (
    CONFIG_NAMES,
    ancestors,
    join,
    light_scratch_directory,
    name_of,
    relative_to,
    write_under,
)
from ruffshift.ruff import Ruff, unexpanded
from ruffshift.workspace.tree import Tree

_PATTERN_TABLES = (*IGNORE_TABLES, "per-file-target-version")
_PATTERN_LISTS = ("exclude", "extend-exclude", "include", "extend-include")


class Drift(NamedTuple):
    """An entry whose count is not what ruff finds."""

    path: str
    code: str
    parked: int
    found: int


class Recount(NamedTuple):
    """A file that ruff did not check is in none of these but `unchecked`: it is not clean."""

    findings: list[Finding]  # of every rule
    parked: list[Finding]  # of the rules that are parked for their file
    lowered: Counts  # the counts, brought down to what was found; none goes up
    stale: list[Drift]
    over: list[Drift]
    unchecked: dict[str, Finding]  # to the first reason, for those that exist


class Debt:
    def __init__(self, tree: Tree, config_paths: Iterable[str] | None = None) -> None:
        """`config_paths` spares the hook a listing of the whole tree."""
        self.configs = tree.configs
        self.counts: Counts = {}
        self.held: set[str] = set()  # `unignore` leaves these files alone
        self._ledgers: dict[str, Ledger] = {}
        if config_paths is None:
            config_paths = [path for path in tree.paths if name_of(path) in CONFIG_NAMES]
        relevant = [path for path in config_paths if _may_lead_to_entries(tree.read(path))]
        for config in self.configs.among(relevant):
            for link in config.chain:
                self.held |= self._ledger(link).held
                for path, counts in self._ledger(link).counts.items():
                    self.counts.setdefault(path, {}).update(counts)

    def _ledger(self, config: RuffConfig) -> Ledger:
        if config.path not in self._ledgers:
            self._ledgers[config.path] = Ledger(config)
        return self._ledgers[config.path]

    def recount(self, root: str, ruff: Ruff, counts: Counts) -> Recount:
        """Hold `counts` against what ruff finds in their files, which are on disk under `root`."""
        present = [path for path in counts if os.path.lexists(os.path.join(root, path))]
        present = [path for path in present if self.configs.governing(path)]
        findings = []
        with light_scratch_directory() as scratch:
            unparked = _UnparkedRuff(ruff, root, scratch, self._ledger)
            for config, paths in self._by_config(present).items():
                findings += unparked.check(config, root, paths)
        unchecked = blockers(findings)
        findings = [finding for finding in findings if finding.path not in unchecked]
        parked = [finding for finding in findings if finding.code in counts[finding.path]]
        recount = Recount(findings, parked, {}, [], [], unchecked)
        found = tally(parked)
        for path in present:
            if path in unchecked:
                continue
            recount.lowered[path] = clamp_to_found(counts[path], found.get(path, {}))
            for code, count in counts[path].items():
                drift = Drift(path, code, count, found.get(path, {}).get(code, 0))
                if drift.found < drift.parked:
                    recount.stale.append(drift)
                elif drift.found > drift.parked:
                    recount.over.append(drift)
        return recount

    def findings_if(self, root: str, ruff: Ruff, contents: Mapping[str, bytes]) -> list[Finding]:
        """What ruff would find behind the entries, if files under `root` held `contents`."""
        if not contents:
            return []
        findings = []
        with light_scratch_directory() as scratch:
            unparked = _UnparkedRuff(ruff, root, scratch, self._ledger)
            for config, paths in self._by_config(contents).items():
                findings += unparked.check_if(config, {path: contents[path] for path in paths})
        return findings

    def _by_config(self, paths: Iterable[str]) -> dict[RuffConfig, list[str]]:
        """Those that ruff lints."""
        groups: dict[RuffConfig, list[str]] = defaultdict(list)
        for path in paths:
            config = self.configs.governing(path)
            if config and not config.excludes(path, "lint"):
                groups[config].append(path)
        return groups

    def with_ruf100_parked(self, root: str, ruff: Ruff, counts: Counts) -> Counts:
        """With a rule parked, RUF100 takes that rule's `noqa` comments for unused, and strips them.

        So where RUF100 is on, every parked file has it parked too, with a count that may be zero.
        """
        exposed: dict[RuffConfig, list[str]] = defaultdict(list)
        for path, rules in counts.items():
            config = self.configs.governing(path)
            if config and rules and UNUSED_NOQA not in rules:
                exposed[config].append(path)
        guarded = dict(counts)
        for config in filter(_may_select_ruf100, exposed):
            with light_scratch_directory() as scratch:
                enabled = _UnparkedRuff(ruff, root, scratch, self._ledger).enabled_rules(config)
            if UNUSED_NOQA in enabled:
                for path in exposed[config]:
                    guarded[path] = counts[path] | {UNUSED_NOQA: 0}
        return guarded

    def render_changed_configs(self, counts: Counts, hold: Collection[str] = ()) -> dict[str, str]:
        """The new text of each config that must change for `counts` to be what is parked."""
        shares: dict[str, Counts] = defaultdict(dict)
        for path, rules in counts.items():
            if rules:
                shares[self._home(path)][path] = rules
        texts = {}
        for path, ledger in self._ledgers.items():
            if shares[path] != ledger.counts or shares[path].keys() & hold:
                texts[path] = ledger.render(shares[path], hold)
        return texts

    def _home(self, path: str) -> str:
        """The config that holds a file's entry already and still reaches it, else its own."""
        governing = self.configs.governing(path)
        if governing is None:
            raise UserError("no ruff config governs it", "Add [tool.ruff] to pyproject.toml.", path)
        for link in governing.chain:
            if path in self._ledger(link).counts:
                return link.path
        return governing.path


def rule_totals(counts: Counts) -> Counter[str]:
    totals: Counter[str] = Counter()
    for rules in counts.values():
        totals.update(rules)
    return +totals


def clamp_to_found(allowed: Mapping[str, int], found: Mapping[str, int]) -> dict[str, int]:
    """One file's counts, brought down to what was found. None goes up."""
    counts = {rule: min(count, found.get(rule, 0)) for rule, count in allowed.items()}
    if not any(counts.values()):
        return {}
    return {rule: count for rule, count in counts.items() if count or rule == UNUSED_NOQA}


def _may_lead_to_entries(config: bytes | None) -> bool:
    """Any other config need not be parsed."""
    return bool(config and re.search(rb"ruffshift|extend\W*=", config.lower()))


def _may_select_ruf100(config: RuffConfig) -> bool:
    """Spares the hook a call to ruff."""
    if config.get("lint.select") is None:
        return True  # it depends on ruff's version
    for link in config.chain:
        for option in ("lint.select", "lint.extend-select"):
            for selector in map(str, link.own(option) or []):
                is_a_name = selector.islower()
                if is_a_name or selects(selector, UNUSED_NOQA):
                    return True
    return False


class _UnparkedRuff:
    """Runs ruff as if nothing were parked. `root` is where the configs really are.

    No option turns off some per-file ignores and keeps the rest. So ruff runs on a copy of each
    config that lacks the parked entries, from the real config's directory.
    """

    def __init__(
        self, ruff: Ruff, root: str, scratch: str, ledger_of: Callable[[RuffConfig], Ledger]
    ) -> None:
        self._ruff = ruff
        self._root = root
        self._scratch = scratch
        self._ledger_of = ledger_of

    def check(self, config: RuffConfig, files_root: str, paths: Sequence[str]) -> list[Finding]:
        """`paths` are files of `config`, in the real tree or in a copy of it."""
        directory = os.path.join(files_root, config.directory)
        names = [relative_to(path, config.directory) for path in paths]
        return _from_root(config, self._ruff.check_every(directory, names, self._option(config)))

    def check_if(self, config: RuffConfig, contents: Mapping[str, bytes]) -> list[Finding]:
        """As if files of `config` held `contents`. The hook mostly has one, which needs no copy."""
        if len(contents) > 1:
            return self.check(config, self._copy_of_files(contents), list(contents))
        ((path, content),) = contents.items()
        directory = os.path.join(self._root, config.directory)
        name = relative_to(path, config.directory)
        findings = self._ruff.check_unsaved(directory, name, content, self._option(config))
        return _from_root(config, findings)

    def _copy_of_files(self, contents: Mapping[str, bytes]) -> str:
        """Some rules look at a file's mode, and at the packages that it is in."""
        copy = os.path.join(self._scratch, os.path.basename(self._root))
        for directory in {folder for path in contents for folder in ancestors(path)}:
            init = join(directory, "__init__.py")
            if os.path.exists(os.path.join(self._root, init)):
                write_under(copy, init, b"")
        for path, content in contents.items():
            mode = os.stat(os.path.join(self._root, path)).st_mode
            os.chmod(write_under(copy, path, content), mode | stat.S_IWUSR)
        return copy

    def enabled_rules(self, config: RuffConfig) -> frozenset[str]:
        return self._ruff.enabled_rules(self._root, self._option(config))

    def _option(self, config: RuffConfig) -> str:
        return f"--config={self._copy(config, config)}"

    def _copy(self, config: RuffConfig, governing: RuffConfig) -> str:
        home = os.path.join(self._root, config.directory)
        data = toml.lookup(self._ledger_of(config).unparked(), config.prefix, {})
        if config.directory != governing.directory:
            data = _anchored(data, home)
        if config.own("src") or (config is governing and not config.get("src")):
            # So that first-party modules are looked for in the real tree, also from a copy of it.
            roots = data.get("src", [".", "src"])
            data["src"] = [os.path.join(globs.escape(unexpanded(home)), root) for root in roots]
        if config.base:
            data["extend"] = self._copy(config.base, governing)
        lines = [f"tool.ruff = {toml.render(data)}"]
        # As a pyproject.toml, the copy can carry what ruff infers the target version from.
        if python := self._requires_python(config):
            lines.append(f"project.requires-python = {toml.render(python)}")
        path = "pyproject.toml"
        if config is not governing:  # a folder can be slow to remove, so the usual case has none
            path = f"{os.urandom(8).hex()}/{path}"
        return unexpanded(write_under(self._scratch, path, "\n".join(lines).encode()))

    def _requires_python(self, config: RuffConfig) -> Any:
        project = config.document
        beside = join(config.directory, "pyproject.toml")
        if config.path != beside and (text := read_text(disk_reader(self._root), beside)):
            project = toml.parse(text, beside)
        return toml.lookup(project, ("project", "requires-python"))


def _from_root(config: RuffConfig, findings: Iterable[Finding]) -> list[Finding]:
    return [found._replace(path=join(config.directory, found.path)) for found in findings]


def _anchored(data: Mapping[str, Any], directory: str) -> dict[str, Any]:
    """Under `--config`, ruff reads every path from the working directory, even an inherited one."""
    anchored = dict(data)
    for key, value in data.items():
        if key in _PATTERN_TABLES:
            anchored[key] = {_anchored_glob(glob, directory): v for glob, v in value.items()}
        elif key in _PATTERN_LISTS:
            anchored[key] = [_anchored_glob(glob, directory) for glob in value]
        elif key == "namespace-packages":
            base = globs.escape(unexpanded(directory))
            anchored[key] = [os.path.join(base, path) for path in value]
        elif key == "lint":
            anchored[key] = _anchored(value, directory)
    return anchored


def _anchored_glob(glob: str, directory: str) -> str:
    if glob.startswith("!"):
        return "!" + _anchored_glob(glob[1:], directory)
    if "/" not in glob or os.path.isabs(glob):  # a bare name matches at any depth
        return glob
    base = globs.escape(directory.replace(os.sep, "/").rstrip("/"))
    return f"{base}/{glob.removeprefix('./')}"
