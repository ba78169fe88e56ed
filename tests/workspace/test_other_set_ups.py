"""The result does not depend on the user's locale, Python start-up, or files outside the checkout."""

import os
import shlex
import sys

import pytest

from tests.support import RUFFSHIFT, Project
from tests.workspace.conftest import OLD_STYLE, ON_RUFF, behind_the_reformat, in_debt

pytestmark = pytest.mark.skipif(os.name == "nt", reason="these are POSIX set-ups")
NO_UTF8 = {"LC_ALL": "POSIX", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_a_locale_that_is_not_utf8_loses_no_file(tmp_path):
    project = Project.create(tmp_path / "büro").commit(ON_RUFF | {"café.py": "import os\n"})
    project.ruffshift("ignore", env=NO_UTF8)
    assert project.parked()["café.py"] == {"F401": 1}
    project.commit().ruffshift("check", env=NO_UTF8)
    project.write({"café.py": "import os\nimport re\n"})
    assert "F401" in project.ruffshift("check", env=NO_UTF8, expect=1).stdout
    assert project.ruffshift("status", env=NO_UTF8, expect=None).stdout.isascii()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_folder_whose_name_is_not_utf8_is_refused(tmp_path):
    project = Project.create(tmp_path / os.fsdecode(b"j\xfcrg")).commit(OLD_STYLE)
    assert "not UTF-8" in project.refusal("migrate")


def test_a_python_that_prints_as_it_starts_can_write(project, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('Using our own CA', end='', flush=True)")
    project.commit(OLD_STYLE).ruffshift("migrate", env={"PYTHONPATH": str(tmp_path)})
    assert project.read("pkg/a.py") == "x = 1\n"


@pytest.mark.parametrize("more", [[], ["GIT_WORK_TREE"], ["GIT_INDEX_FILE"]])
def test_a_dry_run_verifies_in_its_clone_where_git_has_named_the_repository(project, more):
    git_dir = project.commit(OLD_STYLE).path / ".git"
    known = {"GIT_DIR": git_dir, "GIT_WORK_TREE": project.path, "GIT_INDEX_FILE": git_dir / "index"}
    env = {name: str(known[name]) for name in ["GIT_DIR", *more]}
    before = project.snapshot()
    project.ruffshift("migrate", "--dry-run", "--verify", "git add pkg", env=env)
    assert (project.snapshot(), project.git("branch", "--show-current")) == (before, "main")


def test_a_personal_ruff_config_does_not_stop_a_rebase(project, tmp_path):
    (tmp_path / "ruff").mkdir()
    (tmp_path / "ruff/ruff.toml").write_text('required-version = "==0.4.0"\n')
    behind_the_reformat(project, conflicts=False)
    project.ruffshift("rebase", "main", env={"XDG_CONFIG_HOME": str(tmp_path)})
    assert project.read("pkg/a.py") == "x = 2\n"


def test_scratch_files_in_the_repository_are_not_taken_for_the_users(project):
    project.commit(ON_RUFF | {"tmp/README": ""})
    report = project.ruffshift("ignore", env={"TMPDIR": str(project.path / "tmp")}).stdout
    assert "not tracked" not in report


def test_the_users_check_cannot_reach_the_repository_through_gits_variables(project, tmp_path):
    git_dir = project.commit(OLD_STYLE).path / ".git"
    env = {"GIT_DIR": str(git_dir)}
    elsewhere = f"cd $(mktemp -d {tmp_path}/XXXXXX) && git init -q && touch f && git add f"
    project.ruffshift("migrate", "--verify", f"{elsewhere} && git commit -m Fixture", env=env)
    assert "Fixture" not in project.git("log")
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("more", [{}, {"GIT_WORK_TREE": ".."}])
def test_a_hook_that_has_changed_folder_still_checks_the_whole_repository(project, more):
    in_debt(project).write({"pkg/a.py": 'x = f"plain"\ny = f"more"\n'})
    env = {"GIT_DIR": "../.git", **more}
    assert "F541" in project.ruffshift("check", cwd="pkg", env=env, expect=1).stdout


def test_a_git_directory_that_only_the_variables_name_is_used(project, tmp_path):
    in_debt(project).write({"pkg/a.py": 'x = f"plain"\ny = f"more"\n'})
    (project.path / ".git").rename(tmp_path / "store")
    env = {"GIT_DIR": "../../store", "GIT_WORK_TREE": ".."}
    assert "F541" in project.ruffshift("check", cwd="pkg", env=env, expect=1).stdout


@pytest.mark.parametrize("closed", [">&-", "2>&-"])
def test_a_closed_output_stops_nothing(project, closed):
    project.commit(OLD_STYLE).run("sh", "-c", f"{shlex.join(RUFFSHIFT)} migrate {closed}")
    assert project.read("pkg/a.py") == "x = 1\n"


def test_an_entry_follows_a_change_of_letter_case_where_both_names_open_the_file(project):
    in_debt(project).git("mv", "pkg/a.py", "pkg/A.py")
    if not project.exists("pkg/a.py"):  # links stand in for such a file system
        project.write({".git/info/exclude": "/.GIT\n/pkg/a.py\n"})
        (project.path / ".GIT").symlink_to(".git")
        (project.path / "pkg/a.py").symlink_to("A.py")
    project.ruffshift("check", expect=1)
    assert project.parked() == {"pkg/A.py": {"F541": 1}}


def test_gitignore_is_read_in_its_own_letter_case_as_ruff_reads_it(project):
    makefile = {"Makefile": "lint:\n\tflake8 .\n", ".gitignore": "ENV/\n"}
    project.commit(makefile | {"pkg/env/a.py": "x = 1\n"}).git("config", "core.ignoreCase", "true")
    project.migrate()
    assert not project.exists(".ignore")


def test_the_users_check_keeps_the_variables_that_the_repository_needs(project, tmp_path):
    (project.commit(OLD_STYLE).path / ".git").rename(tmp_path / "store")
    env = {"GIT_DIR": str(tmp_path / "store"), "GIT_WORK_TREE": str(project.path)}
    project.ruffshift("migrate", "--verify", "git diff --quiet", env=env, expect=1)
    assert project.read("pkg/a.py") == OLD_STYLE["pkg/a.py"]
