"""The hooks and a bare ruff touch the files that the old tools touched, and no others."""

import json

import pytest

from tests.support import NEWEST, OLDEST, YAPF_AND_ISORT, Project, hook, hooks

UNTIDY, TIDY = "x = ( 1 )\n", "x = 1\n"
UNSORTED = "import sys\nimport os\n\nprint(os, sys)\n"
NOTEBOOK = json.dumps(
    {
        "cells": [
            {
                "cell_type": "code",
                "metadata": {},
                "outputs": [],
                "execution_count": None,
                "source": ["%time\n", UNTIDY],
            }
        ],
        "metadata": {},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
)


def test_kinds_that_the_old_tools_never_saw(project, pre_commit):
    others = {"README.md": f"```python\n{UNTIDY}```\n", "a.ipynb": NOTEBOOK, "stub.pyi": UNTIDY}
    project.commit(YAPF_AND_ISORT | others | {"app.py": UNTIDY}).migrate()
    pre_commit.assert_green(project)
    assert {name: project.read(name) for name in others} == others


def test_black_jupyter_takes_notebooks_and_stubs_along(project):
    report = project.commit(
        hooks("black-jupyter") | {"a.ipynb": NOTEBOOK, "stub.pyi": UNTIDY}
    ).migrate()
    assert report["proof"]["same"] == 2


@pytest.mark.parametrize(
    "setup",
    [
        hooks("yapf", "isort", top="exclude: ^gen/\n"),
        hooks(hook("yapf", "exclude: (?x)^( gen/ | other/ )")),
        hooks(hook("yapf", "files: ^app")),
        hooks(hook("yapf", "args: [-i, --exclude, 'gen/*']")),
        hooks("yapf") | {".yapfignore": "# generated\ngen/*.py\n"},
        hooks("yapf") | {"pyproject.toml": '[tool.yapfignore]\nignore_patterns = ["gen/**"]\n'},
        hooks("black") | {"pyproject.toml": "[tool.black]\nextend-exclude = '^/gen/'\n"},
    ],
)
def test_an_excluded_directory_stays_excluded_for_new_files_too(project, setup):
    project.commit(setup | {"app.py": UNTIDY, "gen/a.py": UNTIDY}).migrate()
    assert (project.read("app.py"), project.read("gen/a.py")) == (TIDY, UNTIDY)
    project.write({"gen/later.py": UNTIDY}).assert_green()


def test_an_excluded_suffix_stays_excluded_for_new_files_too(project):
    project.commit(
        hooks(hook("yapf", r"exclude: _pb2\.py$")) | {"app.py": UNTIDY, "a/x_pb2.py": UNTIDY}
    )
    project.migrate()
    project.write({"b/y_pb2.py": UNTIDY}).assert_green()


def test_each_tool_keeps_its_own_files(project):
    config = hooks(
        hook("yapf", "exclude: ^a/"), hook("isort", "exclude: ^b/"), hook("flake8", "exclude: ^c/")
    )
    project.commit(
        config | {f"{d}/m.py": f"{UNSORTED}{UNTIDY}undefined\n" for d in "abc"}
    ).migrate()
    assert [TIDY in project.read(f"{d}/m.py") for d in "abc"] == [False, True, True]
    assert [project.read(f"{d}/m.py").startswith("import os") for d in "abc"] == [True, False, True]
    assert list(project.parked()) == ["a/m.py", "b/m.py"]


def test_a_script_with_no_suffix_is_seen_by_both(project, pre_commit):
    project.write(
        YAPF_AND_ISORT | {"bin/run": f"#!/usr/bin/env python3\n{UNTIDY}", "bin/text": UNTIDY}
    )
    (project.path / "bin/run").chmod(0o755)
    project.commit().migrate()
    pre_commit.assert_green(project)
    assert project.read("bin/run").endswith(TIDY)
    assert "bin/run" in project.ruff("check", "--show-files").stdout.replace("\\", "/")
    assert project.read("bin/text") == UNTIDY


@pytest.mark.parametrize("version", [OLDEST, NEWEST])
def test_exactly_the_named_file_is_parked(project, version):
    names = [
        "utils.py",
        "[id].py",
        "{a,b}.py",
        "!bang.py",
        "@at.py",
        "-dash.py",
        "é.py",
        "a b#c.py",
    ]
    project.commit(YAPF_AND_ISORT | dict.fromkeys(names, "import os\n")).migrate(
        "--ruff-version", version
    )
    assert set(project.parked()) == set(names)
    lookalikes = ["lib/utils.py", "i.py", "a.py"]
    project.write(dict.fromkeys(lookalikes, "import os\n"))
    assert project.ruff("check", "--output-format=concise", expect=1).stdout.count("F401") == 3


def test_a_violation_is_parked_in_the_config_that_governs_it(project):
    project.commit(
        YAPF_AND_ISORT
        | {
            "ruff.toml": '[lint.per-file-ignores]\n"keep.py" = ["F821"]\n',
            "own/pyproject.toml": "[tool.ruff]\n",
            "child/ruff.toml": 'extend = "../ruff.toml"\n',
            "child/keep.py": "print(undefined)\n",
            **dict.fromkeys(["a.py", "own/a.py", "child/a.py"], "import os\n"),
        }
    ).migrate()
    assert set(project.parked()) == {"a.py", "own/a.py", "child/a.py"}
    assert all(
        '"./a.py"' in project.read(n)
        for n in ("ruff.toml", "own/pyproject.toml", "child/ruff.toml")
    )
    assert project.json("status")["violations"] == 3


@pytest.mark.parametrize(
    "config",
    [
        '[tool.ruff]\nlint.select = ["F"]\n\n[tool.other]\nx = 1\n',
        '[tool.ruff]\nlint = { select = ["F"], per-file-ignores = { "b.py" = ["E"] } }\n[tool.other]\nx = 1\n',
        '[tool]\nruff.lint.select = ["F"]\nother.x = 1\n',
        '[tool.ruff]\nselect = ["F"]\n[tool.ruff.per-file-ignores]\n"b.py" = ["E"]\n[tool.other]\nx = 1',
        '[tool.other]\nx = 1\n[tool.ruff.lint.isort]\nfrom-first = true\n[tool."ruff".lint]\nselect = [\n  "F" # why\n]\n',
    ],
)
def test_any_spelling_of_ruffs_tables(project, config):
    project.commit(YAPF_AND_ISORT | {"pyproject.toml": config, "a.py": "import os\n"}).migrate()
    assert project.parked() == {"a.py": {"F401": 1}}
    settings = project.settings()
    assert settings.get("lint", settings)["select"] == ["F", "I"]
    assert (
        project.python("import tomllib; print(list(tomllib.load(open('pyproject.toml', 'rb'))))")
        == "['tool']"
    )


@pytest.mark.parametrize("place", ["dist/project", "dist", "venv"])
def test_a_checkout_with_a_name_that_ruff_excludes(tmp_path, pre_commit, place):
    project = Project.create(tmp_path / place).commit(
        YAPF_AND_ISORT | {"a.py": f"import os\n{UNTIDY}"}
    )
    project.migrate()
    assert project.read("a.py").endswith(TIDY)
    assert project.json("status")["violations"] == 1
    project.commit({"b.py": UNTIDY})
    pre_commit.run(project, "run", "--all-files", expect=1)


def test_a_package_called_dist_stays_in_scope(project):
    project.commit(hooks("yapf") | {"pkg/dist/a.py": UNTIDY}).migrate()
    assert project.read("pkg/dist/a.py") == TIDY
    project.write({"dist/built.py": UNTIDY}).assert_green()


def test_a_monorepo_keeps_each_projects_settings(project):
    long_call = f"print({'a' * 40!r}, {'b' * 40!r})\nif 1:\n    pass\n"
    project.commit(
        YAPF_AND_ISORT
        | {
            ".isort.cfg": "[settings]\nforce_single_line = true\n",
            "wide/pyproject.toml": '[project]\nrequires-python = ">=3.12"\n[tool.yapf]\ncolumn_limit = 120\n[tool.isort]\nprofile = "black"\n',
            "two/.style.yapf": "[style]\nbased_on_style = yapf\n",
            **{
                f"{d}/m.py": f"from os import sep, path\n{long_call}"
                for d in ("wide", "two", "plain")
            },
        }
    ).migrate()
    assert [project.read(f"{d}/m.py").count("\n") for d in ("wide", "two", "plain")] == [5, 9, 9]
    assert project.read("two/m.py").endswith("\n  pass\n")
    assert "target-version" not in project.settings("wide/pyproject.toml")
    assert not project.exists("two/.style.yapf")


def test_ruffs_own_src_does_not_regroup_imports(project):
    code = "import datasets\n\nimport pkg\n\nprint(datasets, pkg)\n"
    files = {
        "pyproject.toml": '[tool.ruff]\nsrc = ["pkg"]\n',
        "pkg/datasets.py": "",
        "use.py": code,
    }
    project.commit(YAPF_AND_ISORT | files).migrate()
    assert project.read("use.py") == code


def test_a_vendored_project_and_a_tests_config_are_not_ours(project, pre_commit):
    theirs = {
        "vendor/lib/pyproject.toml": '[dependency-groups]\ndev = ["isort"]\n[tool.ruff]\n',
        "vendor/lib/requirements-dev.txt": "yapf\n",
        "vendor/lib/x.py": UNTIDY,
        "tests/data/setup.cfg": "[flake8]\nselect = E\n",
    }
    config = hooks("yapf", "isort", "flake8", top="exclude: ^vendor/\n")
    project.commit(config | theirs | {"tests/data/m.py": UNTIDY}).migrate()
    pre_commit.assert_green(project)
    assert {name: project.read(name) for name in theirs} == theirs
    assert "Nothing to do" in project.ruffshift("migrate").stdout


def test_files_that_ruffs_own_exclude_takes_from_the_formatter_are_named(project):
    files = {"ruff.toml": 'extend-exclude = ["gen"]\n', "gen/a.py": UNTIDY, "app.py": UNTIDY}
    settings = project.commit(hooks("yapf") | files).migrate()["settings"]
    assert [(s["value"], s["fate"]) for s in settings if s["tool"] == "ruff"] == [
        ("gen/a.py", "lost")
    ]


@pytest.mark.parametrize("config", ["[tool.black]\nline-length = 100\n", "[tool.ruff]\n"])
@pytest.mark.parametrize(
    "setup",
    [
        hooks(hook("black", "files: ^backend/")),
        hooks("black", "isort", "flake8", top="files: ^backend/\n"),
    ],
)
def test_a_project_in_a_subdirectory(project, pre_commit, setup, config):
    files = {
        "backend/pyproject.toml": config,
        "backend/m.py": f"import os\n{UNTIDY}",
        "scripts/x.py": UNTIDY,
    }
    project.commit(setup | files).migrate()
    pre_commit.assert_green(project)
    assert (project.read("backend/m.py"), project.read("scripts/x.py")) == (
        f"import os\n\n{TIDY}",
        UNTIDY,
    )
    assert project.parked() == {"backend/m.py": {"F401": 1}}
    assert "m.py" in project.ruff("check", "--show-files").stdout


def test_a_command_walks_the_folders_that_its_tool_walks(project):
    names = ["pkg/a.py", "pkg/build/b.py", "dist/d.py", "pkg/node_modules/n.py", "other/o.py"]
    files = dict.fromkeys(names, f"{UNTIDY}print(undefined)\n")
    project.commit(files | {"Makefile": "lint:\n\tflake8 pkg dist\n\tblack .\n"}).migrate()
    assert sorted(project.parked()) == ["dist/d.py", "pkg/a.py", "pkg/build/b.py"]
    assert [name for name in names if TIDY in project.read(name)] == ["pkg/a.py", "other/o.py"]
    project.assert_green()
    project.write({"pkg/build/new.py": "print(undefined)\n"})
    assert "F821" in project.ruff("check", "pkg", "dist", expect=1).stdout


@pytest.mark.parametrize("stands_alone", [True, False])
def test_a_subproject_extends_the_root_only_if_that_has_code_too(project, stands_alone):
    files = {
        "backend/pyproject.toml": "[tool.black]\nline-length = 110\n",
        "backend/.flake8": "[flake8]\nmax-line-length = 110\n",
        "backend/Makefile": "lint:\n\tblack .\n\tflake8 app\n",
        "backend/app/a.py": f"import os\n{UNTIDY}",
        "tools/x.py": UNTIDY,
    }
    if not stands_alone:
        files["Makefile"] = "lint:\n\tblack tools\n"
    project.commit(files).migrate()
    project.assert_green()
    settings = project.settings("backend/pyproject.toml")
    assert ("extend" not in settings) == stands_alone
    assert ("required-version" in settings) == stands_alone
    if stands_alone:
        project.git("rm", "pyproject.toml")
        project.write({"backend/app/new.py": "print(undefined)\n"})
        found = project.ruff("check", "app", cwd="backend", expect=1).stdout
        assert "F821" in found and "F401" not in found


def test_what_every_hook_skips_is_not_reformatted_for_a_command_that_walks_to_it(project):
    untidy = "x = ( 1 )\n"
    files = dict.fromkeys(["app/a.py", "app/copied/b.py", "docs/conf.py"], untidy)
    files["Makefile"] = "style:\n\tyapf -ri app docs\n"
    project.commit(hooks("yapf", top="exclude: ^(app/copied|docs)/\n") | files).migrate()
    assert [path for path in files if project.read(path) == untidy] == ["app/copied/b.py"]


@pytest.mark.parametrize(
    ("set_up", "is_linted"),
    [
        (hooks("yapf", hook("ruff", rev="v0.5.7")), False),
        (hooks("yapf", hook("ruff", "types_or: [python, jupyter]", rev="v0.5.7")), True),
        (hooks("yapf", hook("ruff", rev="v0.6.0")), True),
        ({"Makefile": "a:\n\tpip install ruff==0.5.7\n\truff check .\n\tyapf -ri .\n"}, False),
    ],
)
def test_a_notebook_is_linted_only_if_the_old_ruff_took_it(project, set_up, is_linted):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [cell | {"source": ["print(undefined)"]}]
    notebook = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    project.commit(set_up | {"a.py": "x = ( 1 )\n", "n.ipynb": notebook}).migrate()
    assert ("n.ipynb" in project.parked()) == is_linted


def test_a_list_that_cannot_be_read_is_reported_and_leaves_vendored_code_alone(project):
    untidy = "x = ( 1 )\n"
    files = dict.fromkeys(["app/a.py", "docs/conf.py", "third_party/b.py"], untidy)
    report = project.commit(files | {"check.sh": "black --check $(our_files)\n"}).migrate()
    assert [path for path in files if project.read(path) == untidy] == ["third_party/b.py"]
    guesses = [each for each in report["settings"] if each["name"] == "list of files"]
    assert [(each["origin"], each["value"]) for each in guesses] == [("check.sh", "app and docs")]


@pytest.mark.parametrize(
    ("gate", "is_widened"),
    [
        (hooks(hook("black", "files: ^app/")), False),
        ({"Makefile": "lint:\n\tblack --check app\n"}, False),
        ({"Makefile": "lint:\n\tblack --check app $(shell our_files)\n"}, True),
        ({"Makefile": "style:\n\tblack app\n"}, True),
        ({"Makefile": "lint:\n\tblack --check app/a.py\n"}, True),
    ],
)
def test_a_helper_that_formats_any_file_does_not_widen_what_is_checked(project, gate, is_widened):
    files = dict.fromkeys(["app/a.py", "docs/conf.py"], "x = ( 1 )\n")
    project.commit(files | gate | {"format.sh": 'black "$@"\n'}).migrate()
    assert project.read("app/a.py") == "x = 1\n"
    assert (project.read("docs/conf.py") == "x = 1\n") == is_widened


def test_a_run_on_cython_files_says_nothing_of_the_python_ones(project):
    script = "flake8 --ignore=E741 .\ngit ls-files '*.pyx' | xargs flake8 --ignore=E999\n"
    project.commit({"lint.sh": script, "a.py": "l = 1\n"}).migrate()
    assert project.parked() == {}


@pytest.mark.parametrize(
    "run",
    [
        "changedir = {env:PACKAGE}\ncommands = black --check .",
        "commands = black --check {env:PACKAGE}",
        "changedir =\n  a: a\n  b: b\ncommands = black --check .",
    ],
)
def test_each_of_toxs_environments_may_check_another_folder(project, run):
    tox = "[testenv]\nsetenv =\n  a: PACKAGE = a\n  b: PACKAGE = b\n  c: PACKAGE = c\n"
    files = dict.fromkeys(["a/m.py", "b/m.py", "c/m.py"], "x = ( 1 )\n")
    project.commit(files | {"tox.ini": f"{tox}[testenv:lint-{{a,b}}]\n{run}\n"}).migrate()
    assert [path for path in files if project.read(path) == "x = 1\n"] == ["a/m.py", "b/m.py"]
    assert project.read("tox.ini").count("ruff format --check") == 1


def test_a_formatter_that_has_only_a_config_is_reported(project):
    files = {"pyproject.toml": "[tool.black]\n", "Makefile": "lint:\n\tflake8 .\n"}
    report = project.commit(files | {"a.py": "x = 'a'\n"}).migrate()
    assert any("--keep black" in setting["note"] for setting in report["settings"])


def test_what_pydocstyle_skips_is_still_formatted(project):
    files = {".style.yapf": "[style]\n", "Makefile": "a:\n\tpydocstyle .\n", "a.py": ""}
    project.commit(files | {"test_a.py": "x = ( 1 )\n"}).migrate()
    assert project.read("test_a.py") == "x = 1\n"


def test_what_ci_checks_stays_checked_though_the_hooks_skip_it(project):
    files = {"docs/conf.py": "x = ( 1 )\n", "tox.ini": "[testenv]\ncommands = black --check .\n"}
    project.commit(hooks("black", top="exclude: ^docs/\n") | files).migrate()
    assert project.read("docs/conf.py") == "x = 1\n"


def test_a_hook_for_every_text_file_brings_no_markdown_to_ruff(project):
    files = {"README.md": "# A\n", "a.py": "import os\n"}
    project.commit(hooks("black", hook("isort", "types: [text]", "types_or: []")) | files).migrate()
    assert "README" not in project.read("pyproject.toml")


def test_a_file_that_was_excluded_by_its_name_alone(project):
    files = {"shop/settings.py": UNTIDY, "shop/cart.py": UNTIDY, "lint.sh": "flake8\n"}
    project.commit(files | {".flake8": "[flake8]\nexclude = settings.py\n"}).migrate()
    assert project.settings()["extend-exclude"] == ["settings.py"]
    assert (project.read("shop/settings.py"), project.read("shop/cart.py")) == (UNTIDY, TIDY)


def test_an_exclude_of_blacks_that_matches_nothing_in_every_path(project):
    config = {"pyproject.toml": "[tool.black]\nexclude = '/build/|'\n"}
    project.commit(hooks("black") | config | {"a.py": UNTIDY}).migrate()
    assert project.read("a.py") == TIDY
