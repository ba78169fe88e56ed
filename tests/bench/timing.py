"""Timing commands in turn with their baseline, so that both meet the same machine."""

import os
import statistics
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest single process
    cpu_seconds: float  # of every process; it varies less on a busy machine


def cost_of(project, commands, env=None):
    """Each command is a list of words, or a line for the shell."""
    seconds = megabytes = cpu_seconds = 0
    for command in commands:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=project.path,
            env=os.environ | (env or {}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        if hasattr(os, "wait4"):
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            cpu_seconds += usage.ru_utime + usage.ru_stime
            megabytes = max(
                megabytes, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
            )
        seconds += time.perf_counter() - start if process.wait() in (0, 1) else _failed(command)
    return Cost(seconds, megabytes, cpu_seconds)


def _failed(command):
    sys.exit(f"failed: {command}")


def compare(runs, *contenders):
    """Each contender is a function that sets itself up and returns a Cost. Gives their medians."""
    rounds = [[contender() for contender in contenders] for _ in range(runs)]
    return [
        Cost(
            statistics.median(c.seconds for c in costs),
            max(c.megabytes for c in costs),
            statistics.median(c.cpu_seconds for c in costs),
        )
        for costs in zip(*rounds, strict=True)
    ]
