"""Running the user's own check before and after a change."""

import os
import subprocess
from dataclasses import dataclass


@dataclass
class Verification:
    command: str
    passed_before: bool = False
    passed_after: bool = False
    output: str = ""

    @property
    def broke(self) -> bool:
        return self.passed_before and not self.passed_after

    def run_before(self, root: str) -> None:
        self.passed_before = self._run(root)

    def run_after(self, root: str) -> bool:
        """Whether the change may stay."""
        self.passed_after = self._run(root)
        return not self.broke

    def _run(self, root: str) -> bool:
        # Python would trust bytecode from the first run if a file kept its size and its second.
        done = subprocess.run(
            self.command,
            shell=True,
            cwd=root,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.output = done.stdout.decode(errors="replace")
        return done.returncode == 0
