"""Rating the parked violations of a tree, so that the step that is advised does clear some."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial

from ruffshift.debt import effort
from ruffshift.debt.effort import BY_HAND, SAFE, UNSAFE, FailedFixes, Rating, RuleDebt
from ruffshift.debt.entries import HELD
from ruffshift.debt.forecast import Forecast
from ruffshift.debt.recount import Debt
from ruffshift.model import LONG_LINE, Counts, Finding, by_file
from ruffshift.reformat.harm import Guard
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import DiskTree, Overlay

_FEW_FILES = 10
_GROWTH_OF_TRIALS = 8


def rate(
    tree: DiskTree,
    ruff: Ruff,
    counts: Counts,
    parked: Sequence[Finding],
    findings: Mapping[str, list[Finding]],
    failed: FailedFixes,
    confirm: bool = True,
    readers: Sequence[Guard] | None = None,
) -> list[Rating]:
    """A rating for each of `parked`, in order. `findings` are those of every rule, by file.

    With `confirm`, the step that `effort.next_step` names for them has worked in a scratch copy.
    `readers` spare that a reading of the whole tree, if the caller has its `reader_guards`.
    """
    if not parked:
        return []
    debt = Debt(tree)
    configs = {path: text.encode() for path, text in debt.render_changed_configs({}).items()}
    with Sandbox.open(Overlay(tree, configs)) as sandbox:
        free = [finding for finding in parked if finding.path not in debt.held]
        # `unignore` does not see a file that git ignores.
        free = [finding for finding in free if finding.path in sandbox.original.paths]
        findings_if = partial(debt.findings_if, tree.root, ruff)
        ratings = Forecast(sandbox, ruff, counts, findings, findings_if, failed).rate(free)
        if confirm:
            ratings = _Trials(sandbox, ruff, counts, findings, readers).confirmed(ratings)
    rated = {rating.finding: rating for rating in ratings}
    for finding in parked:
        reason = HELD if finding.path in debt.held else None
        rated.setdefault(finding, Rating(finding, BY_HAND, reason))
    return [rated[finding] for finding in parked]


def first_step(
    tree: DiskTree,
    ruff: Ruff,
    counts: Counts,
    parked: Sequence[Finding],
    failed: FailedFixes,
    readers: Sequence[Guard],
) -> effort.NextCommand | None:
    """What to pay off first. The other rules are rated only if they could beat the likeliest."""
    rate_some = partial(
        rate, tree, ruff, counts, findings=by_file(parked), failed=failed, readers=readers
    )
    hopes = effort.by_rule(Rating(finding, effort.least_effort(finding)) for finding in parked)
    likeliest = effort.best_rule(hopes)
    if likeliest is None:
        return None
    rules = effort.by_rule(rate_some([each for each in parked if each.code == likeliest.code]))
    rivals = set()
    for rule in hopes:
        could_win = (rule.safe, rule.safe + rule.unsafe) >= (rules[0].safe, rules[0].unsafe)
        if could_win and rule is not likeliest and rule.by_hand < rule.violations:
            rivals.add(rule.code)
    rules += effort.by_rule(rate_some([each for each in parked if each.code in rivals]))
    return effort.next_step(sorted(rules, key=lambda rule: rule.code))


class _Trials:
    """Runs the fixes of `unignore`, with every guard."""

    def __init__(
        self,
        sandbox: Sandbox,
        ruff: Ruff,
        counts: Counts,
        findings: Mapping[str, list[Finding]],
        readers: Sequence[Guard] | None,
    ) -> None:
        self._sandbox = sandbox
        self._ruff = ruff
        self._counts = counts
        self._findings = findings
        self._readers = readers

    def confirmed(self, ratings: list[Rating]) -> list[Rating]:
        """What fails its trial is for a person, and the next best step gets one in turn."""
        worked = set()
        while best := effort.best_rule(effort.by_rule(ratings)):
            step = best.code, SAFE if best.safe else UNSAFE
            if step in worked:
                break
            paths = {each.finding.path for each in ratings if _step_of(each) == step}
            if _needs_no_trial(best, paths):
                break
            refused = self._refused_before_success(*step, paths)
            if len(refused) < len(paths):
                worked.add(step)
            for index, rating in enumerate(ratings):
                if _step_of(rating) == step and rating.finding.path in refused:
                    ratings[index] = Rating(rating.finding, BY_HAND, refused[rating.finding.path])
        return ratings

    def _refused_before_success(
        self, rule: str, needed: str, paths: Iterable[str]
    ) -> dict[str, str | None]:
        """Try ever more files, the smallest first, until one is fixed. Gives reasons by path."""
        from ruffshift.debt.pay import Paydown  # it is slow to import

        sandbox = self._sandbox
        unsafe = needed == UNSAFE
        paydown = Paydown(sandbox, self._ruff, Debt(sandbox), self._counts, unsafe, self._readers)
        paydown.findings |= self._findings
        waiting = sorted(paths, key=lambda path: (len(sandbox.snapshot(path)), path))
        refused = {}
        size = 1
        while waiting:
            batch, waiting = waiting[:size], waiting[size:]
            sandbox.load_with_context(batch)
            fixed = paydown.try_out(rule, batch)
            for path in set(batch).difference(fixed):
                refused[path] = paydown.reasons.get((path, rule))
            if fixed:
                break
            size *= _GROWTH_OF_TRIALS
        return refused


def _needs_no_trial(rule: RuleDebt, paths: Collection[str]) -> bool:
    """The draft of a long line is the rewrite itself, and the guards seldom refuse it.

    Those that they do refuse outlast a payoff, and are then in few files or in the minority.
    """
    is_majority = 2 * (rule.safe or rule.unsafe) > rule.violations
    return rule.code == LONG_LINE and is_majority and len(paths) > _FEW_FILES


def _step_of(rating: Rating) -> tuple[str, str]:
    return rating.finding.code, rating.effort
