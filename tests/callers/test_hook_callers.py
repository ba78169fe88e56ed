"""Hooks that go through something else, hooks in folders, and commands that name a hook."""

import json
import os
import shutil
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ruffshift.callers.hooks.hook_ids import HookIds
from ruffshift.callers.old_ruff import mended_words
from ruffshift.obtain import installed
from tests.support import NEWEST, OLDEST, fates, hook, hooks

NAME = ".pre-commit-config.yaml"
UGLY = "x = ( 1 )\n"
WIDE = f"value = call({', '.join(['argument'] * 9)})\n"


def local(*settings):
    common = {"name": "hook", "language": "system"}
    lines = [f"      - {json.dumps(common | each)}\n" for each in settings]
    return f"  - repo: local\n    hooks:\n{''.join(lines)}"


def hooks_in(project, name=NAME):
    return [each for repo in yaml.safe_load(project.read(name))["repos"] for each in repo["hooks"]]


def urgent(report):
    return [(todo["path"], todo["row"]) for todo in report["todos"] if todo["urgent"]]


@pytest.fixture
def ruff_on_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(installed().binary).parent), prepend=os.pathsep)


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_a_hook_that_runs_make_passes_and_still_catches_a_fault(project, pre_commit, ruff_on_path):
    config = hooks(local({"id": "flake8", "entry": "make lint", "pass_filenames": False}))
    makefile = b"lint:\n\tflake8 src\n\tblack --check src\n"
    report = project.commit(config | {"Makefile": makefile, "src/a.py": UGLY}).migrate()
    assert (project.read(NAME), urgent(report)) == (config[NAME], [])
    assert project.settings()["required-version"] == f"=={NEWEST}"
    pre_commit.assert_green(project)
    assert project.json("migrate")["outcome"] == "nothing to do"
    pre_commit.run(project.write({"src/a.py": UGLY}), "run", "--all-files", expect=1)


def test_a_hook_whose_meaning_is_unknown_stays_with_its_config(project):
    wrapped = {"id": "flake8", "entry": "./in-env.sh flake8", "types": ["python"]}
    with_options = {"id": "a", "entry": "sh -c 'isort \"$@\" && true' --", "args": ["--sl"]}
    files = {"in-env.sh": '"$@"\n', ".flake8": "[flake8]\n", "a.py": UGLY}
    entry = local(wrapped, with_options)
    report = project.commit(hooks(entry, "black") | files).migrate()
    assert entry in project.read(NAME)
    assert project.exists(".flake8")
    assert sorted(urgent(report)) == [(NAME, 4), (NAME, 5)]


def test_a_hook_whose_args_name_the_tool_is_replaced(project):
    entry = local({"id": "a", "entry": "python", "args": ["-m", "black", "-l", "120"]})
    project.commit(hooks(entry) | {"a.py": WIDE}).migrate()
    assert [each["id"] for each in hooks_in(project)] == ["ruff-check", "ruff-format"]
    assert project.read("a.py") == WIDE


@pytest.mark.parametrize(
    ("filters", "root"),
    [(["exclude: ^gen/"], {}), (["files: ^svc/", "exclude: ^svc/gen/"], hooks("isort"))],
)
def test_a_config_in_a_folder_moves_with_its_settings(project, pre_commit, filters, root):
    files = {
        f"svc/{NAME}": hooks(hook("black", *filters))[NAME],
        "svc/pyproject.toml": "[tool.black]\nline-length = 120\n",
        "svc/a.py": WIDE + UGLY,
        "svc/gen/b.py": UGLY,
        "other.py": UGLY,
    }
    project.commit(root | files).migrate()
    assert [each["id"] for each in hooks_in(project, f"svc/{NAME}")] == [
        "ruff-check",
        "ruff-format",
    ]
    assert project.git("grep", "tool.black", expect=1) == ""
    assert project.read("svc/a.py") == f"{WIDE}x = 1\n"
    assert (project.read("svc/gen/b.py"), project.read("other.py")) == (UGLY, UGLY)
    pre_commit.run(project, "run", "--all-files", "--config", f"svc/{NAME}")


def test_a_config_in_a_folder_moves_in_stages(project):
    files = {f"svc/{NAME}": hooks("black")[NAME], "svc/a/m.py": UGLY, "svc/b/m.py": UGLY}
    project.commit(files).migrate("--only", "svc/a")
    assert hooks_in(project, f"svc/{NAME}")[-1]["exclude"].endswith("^(a)(/|$)")
    project.migrate()
    assert "black" not in project.read(f"svc/{NAME}")
    assert project.read("svc/b/m.py") == "x = 1\n"


def test_a_renamed_hook_runs_in_the_stage_that_the_command_names(project, pre_commit):
    entry = local(
        {"id": "black-api", "entry": "black", "files": "^api/", "stages": ["manual"]},
        {"id": "black-web", "entry": "black", "files": "^web/"},
        {"id": "sort-api", "entry": "isort", "files": "^api/"},
        {"id": "mypy-api", "entry": "true"},
    )
    script = "pre-commit run black-$1 -a --hook-stage manual\r\npre-commit run $1-api\r\n"
    files = {"api/a.py": UGLY, "web/a.py": UGLY, "ci.sh": script.encode()}
    report = project.commit(hooks(entry, top="default_stages: [pre-push]\n") | files).migrate()
    assert project.read("ci.sh") == script.replace("black-$1", "ruff-format")
    assert urgent(report) == [("ci.sh", 2)]
    pre_commit.run(project, "run", "ruff-format", "-a", "--hook-stage", "manual")


def test_a_hook_that_becomes_two_is_run_twice(project):
    entry = hook("flake8", "additional_dependencies: [flake8-black]")
    project.commit(hooks(entry) | {"a.py": UGLY, "ci.sh": "pre-commit run -a flake8\n"}).migrate()
    expected = "pre-commit run -a ruff-lint && pre-commit run -a ruff-format\n"
    assert hooks_in(project)[-1] == {"id": "ruff-format", "args": ["--check"]}
    assert project.read("ci.sh") == expected


@given(st.lists(st.sampled_from(["black", "isort", "flake8", "mypy", "other"]), unique=True))
def test_skipping_never_turns_off_a_check_that_ran(skipped):
    successors = {"black": ["format"], "isort": ["check"], "flake8": ["check"], "mypy": ["mypy"]}
    ids = HookIds(successors, {"format": [["black"]], "check": [["isort"], ["flake8"]]})
    now_skipped = set(ids.skip_value(",".join(skipped)).split(","))
    must_run = {new[0] for old, new in successors.items() if old not in skipped}
    assert now_skipped & {"format", "check", "mypy"} == {"format", "check", "mypy"} - must_run
    assert ("other" in now_skipped) == ("other" in skipped)


def test_an_old_ruff_is_named_and_its_hook_mended(project, pre_commit, ruff_on_path):
    old = {"id": "lint", "entry": "ruff --show-source", "args": ["--format", "text"]}
    files = {
        "requirements-dev.txt": "ruff==0.1.9\n",
        "a.py": UGLY,
        "lint.sh": "ruff check --select E999 .\nruff check --autoformat .\n",
    }
    report = project.commit(hooks("black", local(old | {"types": ["python"]})) | files).migrate()
    assert any(s["name"] == "version" and s["value"] == "0.1.9" for s in report["settings"])
    assert urgent(report) == [("lint.sh", 1), ("lint.sh", 2)]
    assert hooks_in(project)[0]["entry"] == "ruff check"
    pre_commit.assert_green(project)


@given(st.lists(st.sampled_from(["--format", "text", "--format=text", "--show-source", "src"])))
def test_mending_twice_changes_nothing_more(words):
    once = mended_words(words)
    assert once.count("src") == words.count("src")
    assert not {"--format", "--format=text", "--show-source"} & set(once)
    assert len(mended_words(once)) == len(once)


def test_a_folder_that_the_root_excludes_keeps_its_hooks_and_their_config(project):
    theirs = {
        f"lib/{NAME}": hooks("black")[NAME],
        "lib/pyproject.toml": "[tool.black]\nline-length = 120\n",
        "lib/a.py": UGLY,
    }
    root = hooks("black", top="exclude: ^lib/\n") | {"a.py": UGLY}
    report = project.commit(root | theirs).migrate()
    assert {name: project.read(name) for name in theirs} == theirs
    assert (f"lib/{NAME}", None) in [(todo["path"], todo["row"]) for todo in report["todos"]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            NAME,
            "\ufeffrepos:\r\n- repo: local\r\n  hooks:\r\n  - id: a\r\n    entry: >-\r\n"
            "      bash -c 'black --check . &&\r\n      flake8 .'\r\n    pass_filenames: false",
        ),
        (
            "prek.toml",
            '[[repos]]\nrepo = "local"\n[[repos.hooks]]\nid = "a"\n'
            'entry = "sh -c \\"black --check . && flake8 .\\""\npass_filenames = false\n',
        ),
    ],
)
def test_shell_in_an_entry_however_it_is_saved(project, name, text):
    project.commit({name: text.encode(), "a.py": UGLY}).migrate()
    expected = text.replace("black", "ruff format").replace("flake8", "ruff check")
    assert project.read(name) == expected


UNTIDY = "import sys\nimport os\n\nprint(sys)\n"
SORTED = "import os\nimport sys\n\nprint(sys)\n"


@pytest.mark.parametrize("stages", [[], ["a"]])
def test_hooks_that_are_named_keep_their_jobs(project, pre_commit, stages):
    script = "pre-commit run isort -a\npre-commit run flake8 -a\nSKIP=flake8,mypy git commit\n"
    config = hooks("black", "isort", "flake8", top="ci:\n  skip: [flake8]\n")
    project.commit(config | {"a/m.py": UGLY, "b/m.py": UGLY, "ci.sh": script})
    for stage in stages:
        project.migrate("--only", stage)
    report = project.migrate()
    expected = script.replace("isort", "ruff-sort").replace("flake8", "ruff-lint")
    assert project.read("ci.sh") == expected
    assert yaml.safe_load(project.read(NAME))["ci"]["skip"] == ["ruff-lint"]
    assert not [each for each in report["settings"] if each["tool"] == "hook"]
    assert project.settings()["lint"]["select"] == ["E", "F", "I", "W"]
    pre_commit.assert_green(project)
    assert project.json("migrate")["outcome"] == "nothing to do"

    project.write({"a/m.py": UNTIDY})
    pre_commit.run(project, "run", "ruff-lint", "-a", expect=1)
    assert project.read("a/m.py") == UNTIDY
    pre_commit.run(project, "run", "ruff-sort", "-a", expect=1)
    assert project.read("a/m.py") == SORTED


def test_a_skipped_sort_is_not_reported_by_the_lint(project, pre_commit, monkeypatch):
    files = {"a.py": UGLY, "ci.sh": "SKIP=isort pre-commit run -a\n"}
    project.commit(hooks("isort", "flake8") | files).migrate()
    assert project.read("ci.sh") == "SKIP=ruff-sort pre-commit run -a\n"
    monkeypatch.setenv("SKIP", "ruff-sort")
    project.write({"a.py": "import sys\nimport os\n\nprint(sys, os)\n"})
    pre_commit.run(project, "run", "-a")


def test_named_hooks_that_only_checked_still_do(project, pre_commit):
    config = hooks(hook("black", "args: [--check]"), hook("isort", "args: [-c]"))
    script = "pre-commit run isort -a\npre-commit run black -a\n"
    project.commit(config | {"a.py": UGLY, "ci.sh": script}).migrate()
    project.write({"a.py": UNTIDY + UGLY})
    pre_commit.run(project, "run", "ruff-sort", "-a", expect=1)
    pre_commit.run(project, "run", "ruff-format", "-a", expect=1)
    assert project.read("a.py") == UNTIDY + UGLY


def test_a_named_fixer_still_fixes(project, pre_commit):
    fixer = {"id": "prune", "entry": "autoflake -i --remove-all-unused-imports", "files": "py$"}
    script = "pre-commit run prune -a\npre-commit run flake8 -a\n"
    project.commit(hooks(local(fixer), "flake8") | {"a.py": "x = 1\n", "ci.sh": script}).migrate()
    expected = script.replace("prune", "ruff-fix").replace("flake8", "ruff-lint")
    assert project.read("ci.sh") == expected
    pre_commit.run(project.write({"a.py": SORTED}), "run", "ruff-fix", "-a", expect=1)
    assert "import os" not in project.read("a.py")


def test_the_report_says_when_a_hook_starts_to_fix_lint(project):
    report = project.commit(hooks("isort", "flake8") | {"a.py": UGLY}).migrate()
    assert hooks_in(project)[0] == {"id": "ruff-check", "args": ["--fix"]}
    (setting,) = (each for each in report["settings"] if each["tool"] == "hook")
    assert "safe fixes" in setting["note"]


def test_the_report_says_when_a_named_hook_joins_ruffs_own(project):
    existing = local({"id": "lint", "entry": "ruff check --fix", "types": ["python"]})
    files = {"a.py": UGLY, "ci.sh": "pre-commit run flake8 -a\n"}
    report = project.commit(hooks(existing, "flake8") | files).migrate()
    assert [each["name"] for each in report["settings"] if each["tool"] == "hook"] == ["flake8"]


@pytest.mark.parametrize("formatter", [hook("black"), hook("ruff-format", rev=f"v{NEWEST}")])
def test_a_named_check_of_the_format_beside_a_formatter_edits_nothing(
    project, pre_commit, formatter
):
    entry = hook("flake8", "additional_dependencies: [flake8-black]")
    script = "pre-commit run -a flake8\nSKIP=flake8 git commit\n"
    project.commit(hooks(formatter, entry) | {"a.py": UGLY, "ci.sh": script}).migrate()
    assert project.read("ci.sh").splitlines() == [
        "pre-commit run -a ruff-lint && pre-commit run -a ruff-format-check",
        "SKIP=ruff-lint,ruff-format-check git commit",
    ]
    project.commit({"a.py": UGLY})
    pre_commit.run(project, "run", "-a", "ruff-format-check", expect=1)
    assert project.read("a.py") == UGLY
    pre_commit.run(project, "run", "-a", "ruff-format", expect=1)
    assert project.read("a.py") == "x = 1\n"


def test_hooks_with_one_job_each_survive_a_new_ruff_and_the_check(project, pre_commit):
    files = {"a.py": "print(name)\n", "ci.sh": "pre-commit run isort\npre-commit run flake8\n"}
    project.commit(hooks("autoflake", "isort", "flake8", "black") | files)
    project.migrate("--ruff-version", OLDEST)
    before = hooks_in(project)
    assert [each.get("alias") for each in before] == ["ruff-fix", "ruff-sort", "ruff-lint", None]
    project.ruffshift("ignore", "--ruff-version", NEWEST)
    assert hooks_in(project) == before
    assert f"v{NEWEST}" in project.read(NAME)
    pre_commit.assert_green(project.commit())

    project.git("mv", "a.py", "b.py")
    project.ruffshift("check", "b.py", expect=None)
    assert list(project.parked()) == ["b.py"]
    pre_commit.assert_green(project.commit())
    project.write({"b.py": "print(name, other)\n"})
    project.ruffshift("check", "b.py", expect=1)


def test_options_that_only_an_old_ruff_took_are_mended(project):
    config = 'show-source = true\nformat = "text"\ntab-size = 4\nselect = ["F"]\n'
    report = project.commit(hooks("yapf") | {"a.py": UGLY, "ruff.toml": config}).migrate()
    settings = project.settings("ruff.toml")
    assert (settings["output-format"], settings["indent-width"]) == ("concise", 4)
    assert fates(report, "ruff")["show-source"] == "lost"
