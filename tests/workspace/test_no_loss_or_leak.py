"""What we read is what we replace, a commit holds what git would store, and no secret gets out."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ruffshift import handlers
from ruffshift.commands import migrate, unignore
from ruffshift.model import UserError
from ruffshift.plan.decide import MigrateOptions
from ruffshift.workspace.transaction import Transaction
from tests.branches.story import on
from tests.support import Project, hooks
from tests.workspace.conftest import OLD_STYLE, TERNARY, in_debt, state

SECRET = "hunter2"
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell and its modes")


def saving(project, files, at):
    """A progress callback that saves files as an editor would, when that step starts."""

    def progress(step):
        if step.startswith(at):
            project.write(files)

    return progress


@pytest.mark.parametrize(
    ("writer", "path"),
    [("check", "pyproject.toml"), ("ternaries", "pkg/a.py")],
    indirect=["writer"],
)
def test_a_file_that_is_saved_while_a_hook_runs_survives(project, writer, path, monkeypatch):
    edited = f"# Just typed.\n{project.read(path)}"
    recover = Transaction.recover
    monkeypatch.setattr(
        Transaction, "recover", lambda tx: (project.write({path: edited}), recover(tx))
    )
    monkeypatch.chdir(project.path)
    with pytest.raises(UserError, match=f"{path}: changed while"):
        if writer[0] == ["check"]:
            handlers.check([], None, "concise")
        else:
            handlers.ternaries([], "auto", False, False)
    assert project.read(path) == edited
    assert not project.exists("b.py") or project.read("b.py") == TERNARY


@pytest.mark.parametrize("step", ["Obtaining", "Sorting", "Writing"])
@pytest.mark.parametrize("path", ["pkg/a.py", "setup.cfg"])
def test_an_edit_made_during_migrate_is_neither_committed_nor_lost(project, step, path):
    project.commit(OLD_STYLE | {".style.yapf": b"", "setup.cfg": "[yapf]\n"}).commit(
        {".style.yapf": None}
    )
    edit = {path: f"# Just typed.\n{project.read(path)}"}
    head = project.git("rev-parse", "HEAD")
    with pytest.raises(UserError, match=path):
        migrate.migrate(MigrateOptions(str(project.path)), saving(project, edit, step))
    assert (project.read(path), project.git("rev-parse", "HEAD")) == (edit[path], head)
    assert project.git("status", "--porcelain") == f"M {path}"


def test_a_config_that_is_saved_during_unignore_survives(project, monkeypatch):
    edit = {"pyproject.toml": f"# Just typed.\n{in_debt(project).read('pyproject.toml')}"}
    monkeypatch.chdir(project.path)
    with pytest.raises(UserError, match="changed while"):
        unignore.unignore(unignore.UnignoreOptions(), saving(project, edit, "Fixing"))
    assert project.read("pyproject.toml") == edit["pyproject.toml"]


def test_a_commit_neither_takes_nor_overwrites_what_is_staged(project):
    in_debt(project).write({"other.txt": "staged"}).git("add", "other.txt")
    original = project.read("pkg/a.py")
    project.write({"pkg/a.py": "staged = 1\n"}).git("add", "pkg/a.py")
    assert "pkg/a.py" in project.write({"pkg/a.py": original}).refusal("unignore", "--commit")
    project.git("add", "pkg/a.py")
    project.ruffshift("unignore", "--commit")
    assert project.git("status", "--porcelain") == "A  other.txt"


@pytest.mark.parametrize("mark", ["--skip-worktree", "--assume-unchanged"])
@pytest.mark.parametrize("options", [[], ["--diff"], ["--no-commit"]])
def test_a_private_edit_to_a_file_that_we_change_is_refused(project, mark, options):
    project.commit(OLD_STYLE | {"requirements-dev.txt": "yapf\n"})
    project.git("update-index", mark, "requirements-dev.txt")
    project.write({"requirements-dev.txt": f"--index-url https://me:{SECRET}@example.com\nyapf\n"})
    said = project.refusal("migrate", *options)
    assert "requirements-dev.txt: git is told not to look" in said
    assert SECRET.encode() not in every_object(project)


def test_a_private_edit_to_a_file_that_we_only_read_has_no_effect(project):
    project.commit(OLD_STYLE | {"Makefile": "all:\n"})
    project.git("update-index", "--skip-worktree", "Makefile")
    report = project.write({"Makefile": "all:\n\tyapf -ir .\n"}).migrate()
    assert [todo for todo in report["todos"] if todo["path"] == "Makefile"] == []
    assert project.git("ls-files", "-v", "Makefile") == "S Makefile"


def every_object(project):
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(command, cwd=project.path, capture_output=True, check=True).stdout


@pytest.fixture
def encrypted(project):
    """Python files under pkg are stored in ROT13, by a program that git finds by a relative path."""
    program = '#!/bin/sh\ntest -e "$(git rev-parse --show-toplevel)/key" && tr a-z n-za-m\n'
    project.write({"crypt": program, "key": "", ".gitignore": "key\n"})
    (project.path / "crypt").chmod(0o755)
    for step in ("clean", "smudge"):
        project.git("config", f"filter.crypt.{step}", "./crypt")
    files = {"pkg/.gitattributes": "*.py filter=crypt\n", "pkg/a.py": f"x = ( '{SECRET}' )\n"}
    return project.commit(OLD_STYLE | files)


@posix_only
def test_a_commit_holds_what_a_filter_with_a_relative_path_gives(encrypted):
    encrypted.git("branch", "topic")
    encrypted.migrate()
    assert encrypted.git("show", "HEAD:pkg/a.py") == "k = 'uhagre2'"
    assert SECRET.encode() not in every_object(encrypted)
    assert encrypted.git("status", "--porcelain") == ""

    on(encrypted, "topic").commit({"notes.txt": "Notes\n"}).ruffshift("rebase", "main")
    assert encrypted.read("pkg/a.py") == f"x = '{SECRET}'\n"
    assert encrypted.git("status", "--porcelain") == ""


@posix_only
def test_a_filter_that_fails_does_not_let_the_plain_text_through(encrypted):
    with pytest.raises(UserError, match="filter"):
        request = MigrateOptions(str(encrypted.path))
        migrate.migrate(request, saving(encrypted, {"key": None}, "Comparing"))
    assert SECRET.encode() not in every_object(encrypted)


@pytest.mark.parametrize("autocrlf", ["true", "input"])
def test_line_ends_are_stored_as_git_add_stores_them(project, autocrlf):
    project.git("config", "core.autocrlf", autocrlf)
    project.commit(OLD_STYLE | {"pkg/a.py": b"x = ( 1 )\r\n"}).migrate()
    assert project.read("pkg/a.py") == "x = 1\r\n"
    assert project.git("ls-files", "--eol", "pkg/a.py").split()[:2] == ["i/lf", "w/crlf"]
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "url",
    [
        f"https://me:p@{SECRET}@example.com/r.git@v1",
        f"https://me:p/{SECRET}@example.com/r.git@v1",
        f"https://me:p/{SECRET}@example.com/r.git",
        f"https://me:123/{SECRET}@githost/r.git",
        f"https://me:p@ss/{SECRET}@example.com/r.git",
        f"https://{SECRET}@example.com/r.git@v1",
        f"https://{SECRET}/x@example.com/r.git",
        f"ssh://me:{SECRET}@example.com/r.git@v1",
        f"https://example.com/r.git?private_token={SECRET}@v1",
        f"https://example.com/r.git@v1?private_token={SECRET}",
        f"https://example.com/r.git@v1#{SECRET}",
    ],
)
def test_no_secret_in_the_hook_url_gets_out(project, url):
    env = {"GIT_ALLOW_PROTOCOL": "file"}
    done = project.commit(OLD_STYLE).ruffshift("migrate", "--hook-repo", url, expect=None, env=env)
    assert done.returncode in (0, 2)
    assert SECRET not in done.stdout + done.stderr
    assert SECRET.encode() not in every_object(project)
    assert done.returncode or "example.com/r.git\n" in project.read(".pre-commit-config.yaml")


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_report_hides_the_secrets_in_what_it_quotes(project, options):
    # With --rebuild the command is only listed, so nothing is contacted.
    command = f"pip-compile -i https://me:{SECRET}@example.com --rebuild"
    compiled = f"# autogenerated by pip-compile\n#    {command}\nyapf==0.43.0\n"
    project.commit(OLD_STYLE | {"requirements-dev.in": "yapf\n", "requirements-dev.txt": compiled})
    said = project.ruffshift("migrate", "--verify", f"exit 0 # TOKEN={SECRET}", *options).stdout
    assert "pip-compile -i https://***@example.com" in said
    assert SECRET not in said
    assert options or SECRET not in project.read(".git/ruffshift-report.txt")
    assert SECRET not in project.read(".git/ruffshift-pull-request.md")


@posix_only
def test_an_edit_made_during_a_check_that_fails_is_saved_and_named(project):
    before = state(project.commit(OLD_STYLE))
    for text in ("first", "second"):
        command = f"test -e .style.yapf || {{ echo {text} > pkg/a.py; false; }}"
        said = project.ruffshift("migrate", "--verify", command, expect=1).stdout
        folder = said.partition("during the check are now in ")[2].partition("\n")[0]
        assert Path(folder, "pkg/a.py").read_text() == f"{text}\n"
    assert len(list(Path(folder).parent.iterdir())) == 2
    assert state(project) == before


def test_ignore_is_not_tripped_by_a_broken_config_that_git_ignores(project):
    in_debt(project).commit({".gitignore": "ruff.toml\n", "b.py": "print(undefined)\n"})
    project.write({"scratch/ruff.toml": "broken = ", "scratch/new.py": "import os\n"})
    assert "git add scratch/new.py" in project.ruffshift("ignore").stdout
    assert project.parked()["b.py"] == {"F821": 1}


@pytest.mark.parametrize("root_files", [{}, {"__init__.py": ""}], ids=["plain", "a package"])
@pytest.mark.parametrize("name", ["dist", "a$x", "a[1]"])
def test_the_name_of_the_clone_makes_no_difference(tmp_path, name, root_files):
    project = Project.create(tmp_path / name).write(root_files)
    in_debt(project.write({"b.py": "print(undefined)\n"}))
    parked = {"b.py": {"F821": 1}, "pkg/a.py": {"F541": 1}}
    assert project.parked() == parked
    project.ruffshift("check")
    assert project.json("status")["violations"] == 2
    project.ruffshift("ignore")
    assert project.parked() == parked
    project.ruffshift("unignore")
    assert project.parked()["b.py"] == {"F821": 1}
    assert root_files or project.read("pkg/a.py") == 'x = "plain"\n'


def test_unignore_keeps_the_entry_of_a_file_outside_a_sparse_checkout(project):
    in_debt(project.write({"far/b.py": "print(undefined)\n"})).git("sparse-checkout", "set", "pkg")
    project.ruffshift("unignore")
    assert project.parked() == {"far/b.py": {"F821": 1}}


@pytest.mark.parametrize("options", [[], ["--base", "HEAD"]])
def test_check_fails_where_git_refuses_the_repository(project, options):
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    assert "dubious ownership" in in_debt(project).refusal("check", *options, env=env)


def test_check_fails_where_the_base_cannot_be_had(project):
    assert "no such commit" in in_debt(project).refusal("check", "--base", "origin/main")
    assert "no such commit" in project.refusal("check", env={"PRE_COMMIT_FROM_REF": "gone"})
    shutil.rmtree(project.path / ".git")
    assert "not a git repository" in project.refusal("check", "--base", "HEAD")


def test_a_cherry_pick_is_seen_under_reftable(tmp_path, monkeypatch):
    newer_git = Path(sys.prefix, "git", "bin")  # `.ci/run` puts one there
    monkeypatch.setenv("PATH", f"{newer_git}{os.pathsep}{os.environ['PATH']}")
    project = Project(tmp_path)
    if project.run("git", "init", "-q", "--ref-format=reftable", expect=None).returncode:
        pytest.skip("needs git 2.45")
    project.commit(OLD_STYLE).commit({"notes.txt": "Notes\n"})
    project.git("cherry-pick", "HEAD", expect=1)  # it is empty, so the tree stays clean
    assert "a cherry-pick is in progress" in project.refusal("migrate")
    project.git("cherry-pick", "--abort")
    project.migrate()
    assert project.git("status", "--porcelain") == ""


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="signs a commit")
def test_a_committed_rename_is_followed_whatever_git_log_shows(project, tmp_path):
    project.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    settings = {"gpg.format": "ssh", "user.signingKey": tmp_path / "key", "commit.gpgSign": "true"}
    for name, value in (settings | {"log.showSignature": "true"}).items():
        project.git("config", name, value)
    in_debt(project).git("mv", "pkg/a.py", "pkg/b.py")
    project.commit().ruffshift("check", expect=1)
    assert project.parked() == {"pkg/b.py": {"F541": 1}}


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can give a file away")
def test_root_leaves_the_owner_and_the_mode_as_they_were(project, writer, tmp_path):
    arguments, exit_code = writer
    for path in [project.path, *project.path.rglob("*")]:
        os.chown(path, 1234, 5678)
    kept_modes = list(project.path.rglob("*.py"))
    for path in kept_modes:
        path.chmod(0o640)
    project.ruffshift(*arguments, expect=exit_code, env={"SUDO_UID": "1234"})
    paths = [path for path in project.path.rglob("*") if ".git" not in path.parts]
    paths += [project.path / ".git/index", project.path / ".git/ruffshift-lock"]
    assert {(path.stat().st_uid, path.stat().st_gid) for path in paths} == {(1234, 5678)}
    assert {path.stat().st_mode & 0o777 for path in kept_modes} <= {0o640}


@posix_only
def test_a_hook_writes_through_a_symbolic_link(project):
    project.commit({"real/a.py": TERNARY} | hooks("yapf"))
    (project.path / "link.py").symlink_to("real/a.py")
    project.ruffshift("ternaries", "link.py", expect=1)
    assert (project.path / "link.py").is_symlink()
    assert project.read("real/a.py") != TERNARY
