import shlex
import sys
from pathlib import Path

from tests.support import NEWEST, hook, hooks

CODE = {"app.py": "import os\nx = {'a':1}\n"}
SAVED = ".git/ruffshift-pull-request.md"


def test_it_says_what_to_read_what_to_skip_and_what_contributors_run(project):
    config = {".style.yapf": "[style]\ncolumn_limit = 90\nspace_inside_brackets = true\n"}
    project.commit(hooks("yapf", "flake8") | CODE | config)
    check = shlex.join([sys.executable, "app.py"])
    shown = project.ruffshift("migrate", "--verify", check).stdout
    assert f"gh pr create --title 'Switch to ruff' --body-file {SAVED}\n" in shown
    _, reformat, first = project.git("log", "-3", "--format=%H").split()
    text = project.read(SAVED)
    assert text.startswith(f"Ruff {NEWEST} takes over from yapf and flake8.")
    for part in (
        f"Read {first}",
        "- `.pre-commit-config.yaml`",
        f"Skip {reformat}",
        "The changed file parses to the same syntax tree",
        f"`{Path(sys.executable).name} app.py` passes after",
        "`space_inside_brackets`",
        "- F401: 1",
        "\nruffshift rebase\n",
    ):
        assert part in text


def test_contributors_need_no_install_where_ruffshift_has_a_url(project):
    project.commit(hooks("yapf") | CODE)
    report = project.migrate("--hook-repo", "git@example.com:team/ruffshift@v1")
    assert report["pull_request"] == str(project.path / SAVED)
    command = "uvx --from git+ssh://git@example.com/team/ruffshift@v1 ruffshift rebase"
    assert command in project.read(SAVED)


def test_a_users_text_is_no_markup_and_no_secret_is_shown(project):
    project.commit(hooks("yapf") | CODE | {"@a`b<i>.py": "def (:\n"})
    project.migrate("--verify", "true --token=hunter2")
    text = project.read(SAVED)
    assert "- `` @a`b<i>.py ``: " in text
    assert "hunter2" not in text


def test_a_dry_run_saves_none(project):
    project.commit(hooks("yapf") | CODE)
    assert project.json("migrate", "--dry-run")["pull_request"] is None
    assert not project.exists(SAVED)


def test_on_the_default_branch_it_says_to_branch_first(project):
    project.commit(hooks("yapf") | {"app.py": "x  = 1\n"})
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert "git switch -c ruff && gh pr create" in project.ruffshift("migrate").stdout


def test_the_check_is_named_without_its_secrets_or_folders(project):
    project.commit(hooks("yapf") | {"app.py": "x  = 1\n"})
    project.ruffshift("migrate", "--verify", f"TOKEN='s3 cret' {sys.executable} -c 'import app'")
    name = Path(sys.executable).name
    assert f"`TOKEN=*** {name} -c 'import app'` passes" in project.read(SAVED)


def test_it_says_what_the_lost_checks_of_flake8_found(project):
    project.commit(hooks("black", "flake8") | {".flake8": "[flake8]\n", "a.py": ""}).migrate()
    assert "E266 finds a block comment" in project.read(".git/ruffshift-pull-request.md")


def test_every_lost_check_is_named_with_its_plugin(project):
    plugins = "additional_dependencies: [flake8-annotations, flake8-pie]"
    secret = {"a.py": "def __hidden():\n    pass\n"}
    project.commit(hooks("yapf", hook("flake8", plugins)) | secret)
    groups = project.json("migrate", "--dry-run")["checks"]["lost"]
    lost = {group["reason"]: group["codes"] for group in groups}
    project.ruffshift("migrate")
    of_pie = lost["run by flake8-pie, and not by ruff"]
    assert len(of_pie) > 15
    for saved in (SAVED, ".git/ruffshift-report.txt"):
        assert [code for code in of_pie if code not in project.read(saved)] == []
    # The plugin's ANN203 is a part of ruff's ANN202.
    assert project.parked() == {"a.py": {"ANN202": 1}}
    assert "ANN203" not in project.read(SAVED)
