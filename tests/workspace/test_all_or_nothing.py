"""However a write goes wrong, the tree, the index and the refs are untouched or complete."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ruffshift.git.repo import Repo
from ruffshift.workspace import guardian
from tests.branches.story import ruffshift
from tests.support import RUFFSHIFT
from tests.workspace.conftest import OLD_STYLE, fault_env, in_debt, state

pytestmark = pytest.mark.skipif(os.name == "nt", reason="kills a process group")
ONE_OF_EACH_KIND = ["migrate", "ternaries", "rebase, stopped"]


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


@pytest.fixture
def each_step(project, writer, tmp_path, monkeypatch):
    """Runs the command, and then repeats its write with a fault at each step in turn.

    Yields how each write ended, with the states from before and after a write that went well.
    """
    arguments, exit_code = writer
    write, orders, start = guardian.write, [], tmp_path / "start"

    def recorded(process, order, accept):
        orders.append(order)
        shutil.copytree(project.path, start, symlinks=True)
        return write(process, order, accept)

    def run(kind, **more):
        untouched = state(project)
        monkeypatch.setattr(guardian, "write", recorded)
        ruffshift(project, *arguments, expect=exit_code)
        complete = now = state(project)
        assert complete != untouched
        for step in itertools.count(1):
            if now != untouched or guardian.has_journal(orders[0].state_directory):
                shutil.rmtree(project.path)
                shutil.copytree(start, project.path, symlinks=True)
            with monkeypatch.context() as patch:
                for name, value in fault_env(tmp_path, kind, step, **more).items():
                    patch.setenv(name, value)
                outcome = write(guardian.start(), orders[0], lambda: True)
            now = state(project)
            if not (tmp_path / "fault").exists():
                assert (now, step > 8) == (complete, True)
                return
            where = (tmp_path / "fault").read_text()
            (tmp_path / "fault").unlink()
            if outcome.is_kept and now != complete:  # only the clearing up failed
                guardian.recover(orders[0].repo, orders[0].state_directory)
                now = state(project)
            yield outcome, now, complete if outcome.is_kept else untouched, where

    return run


def test_the_disk_fills_at_any_step_of_any_command(each_step):
    for outcome, now, expected, where in each_step("full disk"):
        assert now == expected, where
        assert outcome.is_kept == (outcome.error is None), where


@pytest.mark.parametrize(
    "writer", ["migrate", "ternaries", "merge, stopped", "branches --update"], indirect=True
)
def test_the_guardian_dies_at_any_step(each_step):
    for outcome, now, expected, where in each_step("power cut"):
        assert now == expected, where
        assert outcome.is_kept == (outcome.error is None), where


@pytest.mark.parametrize("writer", ["unignore --commit"], indirect=True)
@pytest.mark.parametrize("system", ["no hard links", "two devices"])
def test_an_error_at_any_step_on_another_kind_of_file_system(each_step, system):
    for _, now, expected, where in each_step("error", FAULT_SYSTEM=system):
        assert now == expected, where


@pytest.mark.parametrize("writer", ["unignore --commit", "ternaries"], indirect=True)
def test_a_file_that_is_saved_at_any_step_survives(each_step, project):
    path = project.path / "pkg/a.py"
    for _, _, _, where in each_step("save", FAULT_FILE=str(path)):
        assert path.read_text() == "typed = 'just now'\n", where


@pytest.mark.parametrize("step", [3, 12])
@pytest.mark.parametrize("writer", ONE_OF_EACH_KIND, indirect=True)
def test_killing_the_process_group_changes_nothing_and_leaves_no_lock(
    project, writer, tmp_path, step
):
    before = state(project)
    env = os.environ | fault_env(tmp_path, "ruffshift killed", step)
    done = subprocess.run(
        [*RUFFSHIFT, *writer[0]], cwd=project.path, env=env, start_new_session=True
    )
    assert done.returncode == -signal.SIGKILL
    with guardian._locked(str(project.path / ".git")):
        assert state(project) == before


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_signal_with_every_file_written_undoes_them_all(project, tmp_path, how):
    before = state(project.commit(OLD_STYLE))
    hang = f"test -e pyproject.toml || exit 0; touch '{tmp_path}/written'; sleep 60"
    command = [*RUFFSHIFT, "migrate", "--verify", hang]
    said = tmp_path / "said"
    with said.open("w") as stderr:
        process = subprocess.Popen(command, cwd=project.path, start_new_session=True, stderr=stderr)
    wait_until((tmp_path / "written").exists)
    assert project.read("pkg/a.py") == "x = 1\n"
    os.killpg(process.pid, how)
    assert process.wait() == (-how if how == signal.SIGKILL else 130)
    assert ("error: interrupted" in said.read_text()) == (how != signal.SIGKILL)
    wait_until(lambda: not project.exists(".git/ruffshift-journal"))
    assert state(project) == before


def test_a_full_disk_is_exit_2_with_nothing_changed(project, writer, tmp_path):
    before = state(project)
    said = project.refusal(*writer[0], env=fault_env(tmp_path, "full disk", 5))
    assert "No space left on device" in said
    assert state(project) == before


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock"])
@pytest.mark.parametrize(
    "writer", ["migrate", "rebase", "rebase, stopped", "merge, stopped"], indirect=True
)
def test_a_stale_lock_is_named_and_left(project, writer, lock):
    before = state(project.write({f".git/{lock}": ""}))
    assert lock in project.refusal(*writer[0])
    assert state(project) == before


@pytest.mark.parametrize("writer", ["migrate", "ternaries", "merge"], indirect=True)
def test_a_read_only_folder_is_named(project, writer):
    command = [*RUFFSHIFT, *writer[0]]
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root can write anywhere")
        command = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all", *command]
    (project.path / "pkg").chmod(0o555)
    before = state(project)
    assert "pkg/a.py: cannot be written" in project.run(*command, expect=2).stderr
    assert state(project) == before
    (project.path / "pkg").chmod(0o755)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_report_that_cannot_be_printed_is_no_refusal(project, writer):
    arguments, exit_code = writer
    before = state(project)
    with open("/dev/full", "w") as full:
        done = subprocess.run([*RUFFSHIFT, *arguments], cwd=project.path, stdout=full, stderr=full)
    assert (done.returncode, state(project) != before) == (exit_code, True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_patch_that_cannot_be_printed_is_an_error(project):
    project.commit(OLD_STYLE)
    with open("/dev/full", "w") as full:
        done = subprocess.run([*RUFFSHIFT, "migrate", "--diff"], cwd=project.path, stdout=full)
    assert done.returncode == 2


def cut_the_power_while_writing(project, files):
    """Leave a journal whose files are in place, and whose processes are both gone."""
    script = f"""
from ruffshift.git.repo import Repo
from ruffshift.workspace.disk import Content, fingerprint_at
from ruffshift.workspace.journal import FileChange, Journal
changes = {{p: FileChange(fingerprint_at(p), Content("file", c)) for p, c in {files!r}.items()}}
journal = Journal(Repo.find(), ".git/ruffshift-journal")
journal.prepare(changes, None)
journal.swap_in()
"""
    project.python(script)


def test_the_next_run_undoes_what_a_power_cut_left_and_keeps_later_edits(project):
    in_debt(project).commit({"a": "old", "b": "old"})
    cut_the_power_while_writing(project, {"a": b"new", "b": b"new", "c": b"new"})
    said = project.write({"b": "my later work"}).ruffshift("ignore").stderr
    assert (project.read("a"), project.read("b")) == ("old", "my later work")
    assert not project.exists("c")
    assert Path(said.split()[-1], "b").read_text() == "old"


def test_work_that_was_committed_after_a_power_cut_stays(project):
    in_debt(project).commit({"a": "old"}).write({"a": "never committed"})
    cut_the_power_while_writing(project, {"a": b"new"})
    said = project.commit().ruffshift("ignore").stderr
    assert project.git("status", "--porcelain") == ""
    assert Path(said.split()[-1], "a").read_text() == "never committed"


def everything(project):
    paths = [path for path in project.path.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    "writer", ["migrate", "ignore", "unignore --commit", "rebase", "merge, stopped"], indirect=True
)
def test_a_dry_run_writes_nothing_even_with_a_journal_left_over(project, writer):
    arguments, exit_code = writer
    cut_the_power_while_writing(project, {"notes.txt": b"half written"})
    os.utime(project.path / "pkg/a.py", (1, 1))  # so that git would like to refresh its index
    before = everything(project)
    option = "--diff" if arguments == ["migrate"] else "--dry-run"
    assert "has not finished" in project.ruffshift(*arguments, option, expect=exit_code).stderr
    assert everything(project) == before


def test_a_second_run_does_not_undo_one_that_is_still_at_work(project, tmp_path):
    second = f"'{sys.executable}' -m ruffshift ignore 2> '{tmp_path}/said'"
    project.commit(OLD_STYLE).ruffshift("migrate", "--verify", f"test -e .style.yapf || ! {second}")
    assert "another ruffshift" in (tmp_path / "said").read_text()
    assert project.read("pkg/a.py") == "x = 1\n"
    assert Repo.find(str(project.path)).uncommitted() == []
