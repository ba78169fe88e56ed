"""Running ruffshift in a fork of a process that has imported it, which halves a run's time.

Each run is still a process of its own, with real git and ruff. The hooks, and any run that needs
other variables, start an interpreter as a user's would.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_COMMANDS = ("migrate", "unignore", "ignore", "rebase", "merge")
_CONTEXT.set_forkserver_preload(
    [
        *("libcst", "rich.console", "ruffshift.main", "ruffshift.cli", "ruffshift.report.migrate"),
        *(f"ruffshift.commands.{name}" for name in _COMMANDS),
    ]
)


def run(arguments, cwd, env):
    with tempfile.TemporaryDirectory() as directory:
        outputs = [Path(directory, "stdout"), Path(directory, "stderr")]
        process = _CONTEXT.Process(target=_main, args=(arguments, cwd, env, outputs))
        process.start()
        process.join()
        stdout, stderr = (path.read_text("utf-8") for path in outputs)
    return subprocess.CompletedProcess(arguments, process.exitcode, stdout, stderr)


def _main(arguments, cwd, env, outputs):
    from ruffshift.main import main

    for number, path in enumerate(outputs, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["ruffshift", *arguments]
    main()
