"""All or nothing, whenever and however the process dies."""

import os
import signal
import subprocess
import sys
import time

import pytest

from ruffshift.git.repo import Repo
from ruffshift.model import UserError
from ruffshift.workspace import apply, guardian
from ruffshift.workspace.apply import Change
from tests.support import RUFFSHIFT, YAPF_AND_ISORT

pytestmark = pytest.mark.skipif(os.name == "nt", reason="kills a process group")


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.005)
    pytest.fail("it never happened")


@pytest.fixture
def many(project):
    return project.commit(YAPF_AND_ISORT | {f"m{n}.py": "x = ( 1 )\n" for n in range(200)})


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_kill_with_every_file_written_undoes_them_all(many, how):
    before = many.snapshot()
    hang_after = "import os, time; os.path.exists('pyproject.toml') and time.sleep(60)"
    command = [*RUFFSHIFT, "migrate", "--verify", f'"{sys.executable}" -c "{hang_after}"']
    process = subprocess.Popen(command, cwd=many.path, start_new_session=True)
    wait_until(lambda: many.read("m99.py") == "x = 1\n" and many.exists("pyproject.toml"))
    os.killpg(process.pid, how)
    assert process.wait() == (-how if how == signal.SIGKILL else 130)
    wait_until(lambda: not many.exists(".git/ruffshift-journal"))
    assert many.snapshot() == before


def test_a_kill_in_the_middle_of_writing_leaves_all_or_nothing(many):
    process = subprocess.Popen([*RUFFSHIFT, "migrate"], cwd=many.path, start_new_session=True)
    wait_until(
        lambda: many.exists(".git/ruffshift-journal/plan.json") or many.exists("pyproject.toml")
    )
    time.sleep(0.02)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    apply.recover(Repo.find(str(many.path)))
    assert many.git("status", "--porcelain") == ""
    many.migrate()
    assert many.git("rev-list", "--count", "HEAD") == "4"


def test_after_a_power_cut_the_next_run_undoes_what_it_wrote_and_keeps_later_edits(project):
    project.commit({"a": "old", "b": "old"})
    repo = Repo.find(str(project.path))
    journal = project.path / ".git/ruffshift-journal"
    journal.mkdir()
    changes = {"a": Change(b"old", b"new"), "b": Change(b"old", b"new"), "c": Change(None, b"new")}
    apply._prepare(str(journal), repo.root, changes, None)
    guardian.Journal(str(journal)).swap_in()
    project.write({"b": "my later work"})
    os.utime(journal, (0, 0))
    apply.recover(repo)
    assert (project.read("a"), project.read("b"), project.exists("c")) == (
        "old",
        "my later work",
        False,
    )


def test_a_file_edited_meanwhile_is_not_overwritten(project):
    project.commit({"a": "old", "b": "edited"})
    changes = {"a": Change(b"old", b"new"), "b": Change(b"old", b"new")}
    with pytest.raises(UserError, match="b: changed while"):
        apply.apply(Repo.find(str(project.path)), changes)
    assert (project.read("a"), project.read("b")) == ("old", "edited")


def test_an_edit_made_before_an_undo_is_saved(project):
    project.commit({"a": "old"})

    def edit_and_reject():
        project.write({"a": "typed during the check"})
        return False

    apply.apply(Repo.find(str(project.path)), {"a": Change(b"old", b"new")}, None, edit_and_reject)
    assert project.read("a") == "old"
    assert project.read(".git/ruffshift-journal-edits/a") == "typed during the check"


def test_running_out_of_space_changes_nothing(many):
    import resource

    many.commit({"big.py": "x = ( 1 )\n" * 2000})
    before = many.snapshot()
    done = subprocess.run(
        [*RUFFSHIFT, "migrate"],
        cwd=many.path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)),
    )
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert many.snapshot() == before


def test_a_second_run_does_not_undo_one_that_is_still_at_work(project):
    repo = Repo.find(str(project.commit({"a": "old"}).path))

    def interfere():
        with pytest.raises(UserError, match="another ruffshift"):
            apply.recover(repo)
        return True

    apply.apply(repo, {"a": Change(b"old", b"new")}, None, interfere)
    assert project.read("a") == "new"
