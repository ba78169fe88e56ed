"""Deciding a migration. Nothing is written here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ruffshift.config.ruff_config import RuffConfig
from ruffshift.git.repo import Repo
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.invocation import RUFF_FORMAT, Calls
from ruffshift.model import UserError
from ruffshift.paths import within_any
from ruffshift.plan import generated, selectors, stages, zones
from ruffshift.plan.existing_ruff import ExistingRuff
from ruffshift.plan.files import FileInventory
from ruffshift.plan.generated import Untouched
from ruffshift.plan.kept_tools import ToolFates, decide_fates, tool_names
from ruffshift.plan.zones import Zone
from ruffshift.ruff import Ruff
from ruffshift.wording import listed
from ruffshift.workspace.tree import Tree


@dataclass(frozen=True)
class MigrateOptions:
    repository: str = "."
    dry_run: bool = False
    diff: bool = False
    commit: bool = True
    line_length: int | None = None
    quote_style: str | None = None
    select: str | None = None
    extend_select: str | None = None
    ruff_version: str | None = None
    keep: Sequence[str] = ()
    only: Sequence[str] = ()
    drop_pragmas: bool = False
    verify: str | None = None
    bisect: bool = False
    hook_repo: str | None = None
    signoff: bool = False
    mend: bool = False  # replace no tool, and only make ruff pass
    # What an earlier run of this migration chose, where the repository did not say.
    earlier_ruff: str | None = None
    earlier_quotes: Mapping[str, str] = field(default_factory=dict)  # by directory

    @property
    def writes(self) -> bool:
        return not (self.dry_run or self.diff)

    @property
    def commits(self) -> bool:
        return self.commit and self.writes


@dataclass(frozen=True)
class Plan:
    options: MigrateOptions
    repo: Repo
    ruff: Ruff
    files: FileInventory
    calls: Calls
    tools: ToolFates
    existing: ExistingRuff
    untouched: Untouched
    zones: Sequence[Zone]
    select: Sequence[str]  # the selectors that the user typed
    extend_select: Sequence[str]
    stages_done: Sequence[str] | None  # the directories moved so far, if more are to come

    @property
    def replaced(self) -> dict[str, str | None]:
        """The names of the tools, to the versions that their callers pinned."""
        versions = {}
        for use in self.tools.replaced:
            versions[use.tool.name] = use.invocation.version if use.invocation else None
        return versions

    @property
    def kept(self) -> list[str]:
        return tool_names(self.tools.staying)

    @property
    def left_out(self) -> dict[str, str]:
        """What the old set-up had and ruff cannot read or must not edit, each with the reason."""
        had = self.existing.linted | self.tools.replaced_files
        reasons = {path: why for path, why in self.files.unreadable.items() if path in had}
        for directory in self.files.broken_projects:
            reasons[f"{directory}/"] = "its pyproject.toml is not valid TOML"
        for path in sorted(had & self.untouched.reasons.keys()):
            reasons.setdefault(self.untouched.group_of(path), self.untouched.reasons[path])
        return reasons


@dataclass(frozen=True)
class NoPlan:
    reason: str  # why there is nothing to do


def decide(
    repo: Repo,
    tree: Tree,
    files: FileInventory,
    calls: Calls,
    uses: Sequence[ToolUse],
    options: MigrateOptions,
    ruff: Ruff,
) -> Plan | NoPlan:
    """The paths in `options.only` are from the root."""
    root_config = tree.configs.for_directory("")
    done_before = stages.done_so_far(root_config)
    ruff_formats = bool(calls.of(RUFF_FORMAT)) and done_before is None
    tools = decide_fates(uses, options.keep, ruff_formats, calls.runs_ruff and not done_before)
    # A formatter's config can outlast a migration, for something else that reads it.
    is_only_leftover = ruff_formats and not tools.replaced_files
    if not tools.has_work or is_only_leftover:
        if options.keep and tools.kept:
            return NoPlan(f"you keep {listed(tool_names(tools.kept))}")
        if root_config or calls.runs_ruff:
            return NoPlan("this repository is on ruff already")
        return NoPlan("no old tool is set up here")

    if tools.replaced_files.issubset(files.unreadable):
        idle = [use.invocation for use in tools.replaced if use.invocation and not use.files]
        if idle and files.paths:
            raise UserError(
                f"{idle[0].label} gets none of your Python files, so there is nothing to move",
                "Correct its paths, or its `files` and `exclude`, and commit that.",
                idle[0].path,
            )
        raise UserError(
            "the old tools have no tracked Python file that ruff can read",
            "Commit your Python files, and check the old tools' `files` and `exclude`.",
        )
    done = stages.done_after(done_before, options.only, tools.replaced_files)
    if done is not None and done == done_before:
        advice = "name another directory, or none for the rest"
        return NoPlan(f"{listed(options.only)} moved already; {advice}")

    paths = [path for path in tree.paths if not within_any(path, files.broken_projects)]
    configs = tree.configs.among(paths)
    vendored = [config.directory for config in configs if _is_vendored(config, calls)]
    files = files.less_vendored(vendored)
    configs = [config for config in configs if not within_any(config.path, vendored)]
    existing = ExistingRuff(tree, calls, files.paths, ruff)
    return Plan(
        options=options,
        repo=repo,
        ruff=ruff,
        files=files,
        calls=calls,
        tools=tools,
        existing=existing,
        untouched=generated.find(tree, repo, files, uses, existing.formatted),
        zones=zones.divide(tree, files, tools.replaced, configs, calls.runs_ruff),
        select=selectors.parse(options.select, ruff, "--select"),
        extend_select=selectors.parse(options.extend_select, ruff, "--extend-select"),
        stages_done=done,
    )


def _is_vendored(config: RuffConfig, calls: Calls) -> bool:
    """A ruff config in a directory that every tool is kept out of is someone else's."""
    if not config.directory:
        return False
    if calls.is_someone_elses(config.path):
        return True
    return not calls.allows(f"{config.directory}/a.py") and not calls.allows(config.path)
