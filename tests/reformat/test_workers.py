"""The proof's processes, seen from outside the program that starts them."""

import os
import signal
import subprocess
import sys
import time

import pytest

PROGRAM = """\
import os, pathlib, sys, time
from contextlib import closing
from ruffshift.reformat.workers import Workers

def task(seconds):
    pathlib.Path("busy").touch()
    time.sleep(seconds)
    return os.getpid()

if __name__ == "__main__":
    try:
        with closing(Workers(2)) as workers:
            pathlib.Path("starting").touch()
            futures = [workers.submit(task, 0.01) for _ in range(int(sys.argv[1]))]
            print(os.getpid() not in [future.result() for future in futures])
    except KeyboardInterrupt:
        print("interrupted")
"""


def start(tmp_path, tasks):
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "project").mkdir(exist_ok=True)
    return subprocess.Popen(
        [sys.executable, str(tmp_path / "program.py"), str(tasks)],
        cwd=tmp_path / "project",
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def test_workers_import_nothing_from_the_current_directory(tmp_path):
    (tmp_path / "project").mkdir()
    for name in ("multiprocessing", "signal", "pickle", "queue", "ruffshift"):
        (tmp_path / "project" / f"{name}.py").write_text("open('imported', 'w')")
    assert start(tmp_path, 4).communicate(timeout=60) == ("True\n", "")
    assert not (tmp_path / "project" / "imported").exists()


@pytest.mark.skipif(os.name == "nt", reason="it needs process groups")
@pytest.mark.parametrize("moment", ["starting", "busy"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_workers_end_with_the_main_process(tmp_path, name, moment):
    process = start(tmp_path, 50_000)
    while not (tmp_path / "project" / moment).exists():
        assert process.poll() is None
        time.sleep(0.005)
    time.sleep(0.05)
    if name == "SIGINT":  # a terminal sends it to the whole group
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.send_signal(signal.Signals[name])
    # Every worker holds standard output open, so this waits for them too.
    output, errors = process.communicate(timeout=30)
    assert output == ("interrupted\n" if name == "SIGINT" else "")
    if name == "SIGINT":  # after a kill, multiprocessing says what it has cleared away
        assert errors == ""
