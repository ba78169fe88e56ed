"""Run the tests. Arguments go to pytest."""

import subprocess
import sys

from environment import PROGRAMS, ROOT, prepare

prepare("dev")
command = [PROGRAMS / "python", "-m", "pytest", "--numprocesses=auto", "-q", *sys.argv[1:]]
sys.exit(subprocess.run(command, cwd=ROOT).returncode)
