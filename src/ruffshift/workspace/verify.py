"""Running the user's own check before and after a change."""

import os
import subprocess
from typing import NamedTuple

from ruffshift.model import UserError

_CANNOT_START = (126, 127)  # the shell's codes for not executable, and not found


class Check(NamedTuple):
    command: str
    is_known_to_pass: bool = False  # before the change
    is_trial: bool = False  # the change is undone even if the check passes


class Verification(NamedTuple):
    command: str
    passed_before: bool
    passed_after: bool
    output: str
    edits_saved_in: str | None = None  # files that were edited during a check that failed

    @property
    def broke(self) -> bool:
        return self.passed_before and not self.passed_after


def passes_before(command: str, root: str) -> bool:
    """One that the shell cannot start would verify nothing, however the change turns out."""
    exit_code, output = run_check(command, root)
    if exit_code in _CANNOT_START:
        raise UserError(
            f"the command of --verify could not be run: {last_line(output)}",
            "Check its spelling, and activate your project's environment.",
        )
    return exit_code == 0


def last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2].strip("=!- ")


def run_check(command: str, root: str) -> tuple[int, str]:
    """Its exit code, and what it printed."""
    # Python would trust bytecode from the first run if a file kept its size and its second.
    done = subprocess.run(
        command,
        shell=True,
        cwd=root,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return done.returncode, done.stdout.decode(errors="replace")
