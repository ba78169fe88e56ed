"""The title and the rows that sum up a migration."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ruffshift.commands.migrate import Migrated
from ruffshift.legacy.settings import Fate, Setting
from ruffshift.plan.check_changes import CheckGroup
from ruffshift.plan.decide import Plan
from ruffshift.report import proof, verify
from ruffshift.report.screen import commits_by_step
from ruffshift.wording import count, listed, tallied


def title(result: Migrated) -> str:
    old_pin = result.plan.existing.pin
    version = result.plan.ruff.version
    if old_pin is None:
        why = "now pinned"
    elif old_pin == version:
        why = "the version you pin"
    elif result.options.ruff_version:
        why = f"was {old_pin}"
    else:
        why = f"raised from {old_pin}, which is too old"
    return f"{listed(list(result.plan.replaced), most=3)} → ruff {version} ({why})"


def rows(result: Migrated) -> Iterator[tuple[str, str]]:
    """A label and a text. An empty text means that there is nothing to say."""
    plan = result.plan
    if plan.stages_done:
        yield "Stage", f"{listed(plan.stages_done)}; the old hooks keep the rest"
    files = f"{result.proof.total:,} of {count(len(result.files), 'file')}"
    if result.proof.total:
        files += f" · {proof.summary(result.proof)}"
    yield "Reformatted", files
    if result.found_single_quotes:
        yield "Quotes", "single, like most of the code (or use --quote-style double)"
    yield "Left as is", _left_as_is(result)
    yield "Checks added", _checks(result.checks.added)
    yield "Checks lost", _checks(result.checks.lost)
    yield "Settings", _settings(result.settings)
    yield "Parked", _parked(result)
    yield "Stays", staying(plan)
    if result.verification:
        yield verify.row(result.verification)
    yield "Committed", commits_by_step(result.commits)


def staying(plan: Plan) -> str:
    """The old tools that still run, each with the plugins that it stays for."""
    plugins: dict[str, set[str]] = {name: set() for name in plan.kept}
    for use in plan.tools.replaced:
        if narrowing := use.equivalent.narrowing:
            plugins[use.tool.name].update(narrowing.stays_for)
    tools = []
    for name, needed in plugins.items():
        tools.append(f"{name} (for {listed(sorted(needed), most=3)})" if needed else name)
    return listed(tools)


def _left_as_is(result: Migrated) -> str:
    done = result.reformatted
    parts = []
    if paths := [*result.plan.left_out, *done.left_alone]:
        parts.append(paths[0] if len(paths) == 1 else count(len(paths), "path"))
    if done.unsorted:
        parts.append(f"import order in {count(len(done.unsorted), 'file')}")
    if done.kept_layout:
        parts.append(count(len(done.kept_layout), "statement"))
    return " · ".join(parts)


def _checks(groups: Sequence[CheckGroup]) -> str:
    return ", ".join(group.shown for group in groups)


def _settings(settings: Sequence[Setting]) -> str:
    fates = Counter(setting.outcome.fate for setting in settings)
    text = tallied({fate: fates[fate] for fate in Fate}) or "none were written"
    lost = [setting.name for setting in settings if setting.outcome.fate is Fate.LOST]
    if lost:
        text += f" ({listed(list(dict.fromkeys(lost)), most=2)})"
    return text


def _parked(result: Migrated) -> str:
    if not result.parked:
        return "nothing"
    violations = count(result.parked.total(), "violation")
    rules = [f"{code} {number:,}" for code, number in result.parked.most_common()]
    return f"{violations} in {count(result.parked_files, 'file')} ({listed(rules, most=3)})"
