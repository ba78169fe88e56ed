"""What the callers must do to match the config that was written."""

from collections import defaultdict
from collections.abc import Sequence, Set

from ruffshift.callers.changes import CallerChanges, RuffNeeds
from ruffshift.callers.hooks.own_hook import OwnHook
from ruffshift.legacy.black import BLACK
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.invocation import RUFF_CHECK, RUFF_FORMAT
from ruffshift.legacy.isort import ISORT
from ruffshift.legacy.pydocstyle import PYDOCSTYLE
from ruffshift.plan import rules, selectors
from ruffshift.plan.decide import Plan
from ruffshift.plan.existing_ruff import MOVED_ARGUMENTS
from ruffshift.plan.flake8_runs import LIMITS, only_warns
from ruffshift.plan.kept_tools import tool_names
from ruffshift.plan.write import WrittenConfig
from ruffshift.ruff import Ruff
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox


def caller_changes(
    sandbox: Sandbox, plan: Plan, written: WrittenConfig, own_hook: OwnHook | None
) -> CallerChanges:
    existing = plan.existing
    formatted = written.formatted | written.formatted_later
    widened = []
    if not all(existing.is_given(path, existing.checks) for path in written.linted):
        widened.append(RUFF_CHECK)
    if not all(existing.is_given(path, existing.formatters) for path in formatted):
        widened.append(RUFF_FORMAT)
    plugins: set[str] = set()
    for use in plan.tools.leaving:
        plugins.update(use.equivalent.packages)
    moved = dict.fromkeys([RUFF_CHECK, RUFF_FORMAT], MOVED_ARGUMENTS)
    needs = {}
    warning_hooks = defaultdict(list)
    for use in plan.tools.replaced:
        if not use.invocation:
            continue
        if not use.invocation.key:
            if only_warns(use) and use.files:
                warning_hooks[use.invocation.path].append(_warning_options(sandbox, use, plan.ruff))
        elif use.tool in (BLACK, ISORT):
            is_forced = "force_exclude" in use.settings.given or use.settings.flag("filter_files")
            needs[use.invocation.key] = RuffNeeds(takes_any_named_file=not is_forced)
        elif use.tool is PYDOCSTYLE:
            needs[use.invocation.key] = RuffNeeds(_only_docstrings(sandbox, use, plan.ruff))
        elif use.tool.checks_everything:
            if only_warns(use):
                rule_options = _warning_options(sandbox, use, plan.ruff)
            else:
                rule_options = _rule_options(use, plan.tools.replaced, plan.ruff)
            checks_format = "flake8-black" in use.equivalent.outcomes
            needs[use.invocation.key] = RuffNeeds(rule_options, checks_format)
    root_config = existing.configs.for_directory("")
    return CallerChanges(
        ruff=plan.ruff,
        tools=tool_names(plan.tools.leaving),
        plugins=plugins,
        kept_tools=plan.kept,
        dropped_arguments={**written.adjusted, **moved},
        formats=bool(formatted),
        widened=widened,
        broken_projects=plan.files.broken_projects,
        symlinks=plan.files.symlinks,
        own_hook=own_hook if written.has_rules or plan.options.hook_repo else None,
        lints=written.has_rules,
        warning_hooks=warning_hooks,
        stages_done=plan.stages_done,
        formats_only_done=written.formatted == written.to_format,
        narrowed_tools=[name for name in tool_names(plan.tools.replaced) if name in plan.kept],
        retired_plugins=plan.tools.retired_plugins if plan.stages_done is None else (),
        fixes_by_default=bool(root_config and root_config.get("fix")),
        needs=needs,
        still_needed=_run_unseen(plan.tools.leaving),
    )


def _run_unseen(uses: Sequence[ToolUse]) -> set[str]:
    return {use.tool.name for use in uses if use.invocation and use.invocation.is_opaque}


def _only_docstrings(sandbox: Sandbox, use: ToolUse, ruff: Ruff) -> list[str]:
    """`--select` voids the config's own choice, so what that leaves off is named again."""
    has_others = False
    left_off: set[str] = set()
    for config in filter(None, dict.fromkeys(map(sandbox.configs.governing, use.files))):
        enabled = sandbox.enabled_rules(ruff, config)
        docstring_rules = sandbox.enabled_rules(ruff, config, "--select=D")
        left_off |= docstring_rules - enabled
        left_off |= (
            rules.overruled(ConfigEditor(sandbox, ruff, config.path), "--select=D") - enabled
        )
        has_others |= not enabled <= docstring_rules
    if not has_others:
        return []
    return ["--select", "D", *_ignoring(left_off, ruff)]


def _ignoring(codes: Set[str], ruff: Ruff) -> list[str]:
    if not codes:
        return []
    return ["--ignore", ",".join(selectors.spell_exactly(codes, ruff.stable_rules() - codes))]


def _warning_options(sandbox: Sandbox, use: ToolUse, ruff: Ruff) -> list[str]:
    """The rules and limits of a run that only warned, where the config does not have them."""
    config = sandbox.configs.governing(min(use.files, default=""))
    if config is None:
        return []
    own = use.equivalent.rules
    enabled = sandbox.enabled_rules(ruff, config)
    unwanted = ruff.stable_rules() - own - enabled - rules.inert(config, sandbox, ruff)
    chosen = selectors.spell(own - enabled, unwanted, exact=True)
    options = []
    if chosen:
        options += ["--extend-select", ",".join(selectors.as_usual(each, ruff) for each in chosen)]
    for option, rule in LIMITS.items():
        limit = use.equivalent.options.get(option)
        if rule in own and limit not in (None, config.get(option, ruff.option_defaults()[option])):
            options.append(f"--config={option}={limit}")
    return options


def _rule_options(use: ToolUse, uses: Sequence[ToolUse], ruff: Ruff) -> list[str]:
    """The config has the rules of every run. One that checked fewer must not fail on the rest."""
    assert use.invocation is not None
    own = use.equivalent.rules
    arguments = use.invocation.arguments
    surplus: set[str] = set()
    for other in uses:
        if other.tool is not use.tool or other.files.isdisjoint(use.files):
            continue
        if not only_warns(other) and arguments.has("select", "ignore", "extend_ignore"):
            surplus |= other.equivalent.rules - own
    if not surplus:
        return []
    if not arguments.has("select"):
        return _ignoring(surplus, ruff)
    typed = use.settings.codes("select")
    if (
        not all(selectors.is_known(code, ruff) for code in typed)
        or selectors.rules_of(typed, ruff) != own
    ):
        typed = selectors.spell_exactly(own, ruff.stable_rules() - own)
    return ["--select", ",".join(typed)] if typed else []
