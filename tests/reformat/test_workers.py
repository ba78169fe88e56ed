"""The proof's processes, seen from outside the program that starts them."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import pytest

from ruffshift.reformat.workers import Workers

PROGRAM = """\
import os, pathlib, sys, time
from contextlib import closing
from functools import partial
from ruffshift.reformat.workers import Workers

WORK = "import time; open('busy', 'w').close(); time.sleep(0.01)"
try:
    with closing(Workers(2)) as workers:
        pathlib.Path("starting").touch()
        for _ in range(int(sys.argv[1])):
            workers.submit(partial(exec, WORK))
        workers.submit(partial(exec, "open('done', 'w')"))
        while not os.path.exists("done"):
            time.sleep(0.005)
        print("done")
except KeyboardInterrupt:
    print("interrupted")
"""


def test_each_task_gets_its_own_answer_and_one_that_fails_gets_none(tmp_path):
    items = ["1" * (number % 7) for number in range(300)]
    with closing(Workers(2)) as workers:
        tasks = [workers.submit(partial(int, item)) for item in items]
        workers.submit((tmp_path / "done").touch)
        while not (tmp_path / "done").exists():
            time.sleep(0.005)
        results = [task.result_if_begun() for task in tasks]
    expected = [int(item) if item else None for item in items]
    others = [result for result, wanted in zip(results, expected, strict=True) if result != wanted]
    assert others in [[None] * number for number in range(4)]  # three may not have begun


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
    for name in ("subprocess", "signal", "pickle", "queue", "ruffshift"):
        (tmp_path / "project" / f"{name}.py").write_text("open('imported', 'w')")
    assert start(tmp_path, 4).communicate(timeout=60) == ("done\n", "")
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
    # Every worker holds standard error open, so this waits for them too.
    output, errors = process.communicate(timeout=30)
    assert output == ("interrupted\n" if name == "SIGINT" else "")
    assert errors == ""
