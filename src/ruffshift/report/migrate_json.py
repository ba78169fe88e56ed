"""What `migrate` did, for a script."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from ruffshift.commands.mend import Mended
from ruffshift.commands.migrate import Migrated, NothingToDo, Outcome
from ruffshift.legacy.settings import Setting
from ruffshift.plan.check_changes import CheckChanges
from ruffshift.report import mend, proof, pull_request
from ruffshift.report.migrate import BRANCH_COMMAND, MEND_COMMAND
from ruffshift.report.screen import print_json


def publish(result: Outcome) -> None:
    data = _as_data(result)
    if isinstance(result, Migrated):
        data["pull_request"] = None
        if result.was_applied:
            data["pull_request"] = pull_request.save(result)
    print_json(data)


def _as_data(result: Outcome) -> dict[str, Any]:
    if isinstance(result, NothingToDo):
        return {
            "outcome": "nothing to do",
            "reason": result.reason,
            "blame_repaired": dict(result.blame_repaired),
            "rejected": result.rejected,
            "next": MEND_COMMAND if result.rejected else None,
        }
    if isinstance(result, Mended):
        return mend.as_data(result)
    plan = result.plan
    done = result.reformatted
    if result.exit_code:
        outcome = "verify failed"
    elif result.options.writes:
        outcome = "migrated"
    else:
        outcome = "dry run"
    return {
        "outcome": outcome,
        "replaced": plan.replaced,
        "kept": plan.kept,
        "ruff": {"version": plan.ruff.version, "previous_pin": plan.existing.pin},
        "stages_done": plan.stages_done,
        "settings": [_setting_as_data(setting) for setting in result.settings],
        "files": len(result.files),
        "reformatted": result.proof.total,
        "found_single_quotes": result.found_single_quotes,
        "proof": proof.as_data(result.proof),
        "suppressions": {
            "moved": dict(done.moved),
            "noqa_repaired": done.noqa_repaired,
            "kept_layout": Counter(kept.path for kept in done.kept_layout),
        },
        "pragmas": {
            "translated": done.pragmas_translated,
            "removed": done.pragmas_removed,
            "wholly_unformatted": done.wholly_unformatted,
        },
        "kept_layout": [kept._asdict() for kept in done.kept_layout],
        "not_reformatted": done.left_alone,
        "checks": _checks_as_data(result.checks),
        "unsorted": done.unsorted,
        "excluded": plan.left_out,
        "parked": {"files": result.parked_files, "rules": dict(result.parked.most_common())},
        "config_files": result.config_files,
        "commits": result.commits,
        "base": result.base,
        "verify": result.verification and result.verification._asdict(),
        "todos": [todo._asdict() for todo in result.todos],
        "has_ruffshift_hook": result.has_own_hook,
        "next": result.next_step and result.next_step.command,
        "branch_command": BRANCH_COMMAND,
        "patch": result.patch and result.patch.decode(errors="replace"),
    }


def _setting_as_data(setting: Setting) -> dict[str, Any]:
    data = setting._asdict()
    del data["outcome"]
    return data | setting.outcome._asdict()


def _checks_as_data(checks: CheckChanges) -> dict[str, Any]:
    return asdict(checks) | {"turn_on_command": checks.turn_on_command}
