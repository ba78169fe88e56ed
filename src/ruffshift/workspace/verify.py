"""Running the user's own check before and after a change."""

import os
import subprocess
from typing import NamedTuple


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


def run_check(command: str, root: str) -> tuple[bool, str]:
    """Whether it passed, and what it printed."""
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
    return done.returncode == 0, done.stdout.decode(errors="replace")
