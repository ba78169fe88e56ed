"""Set-ups under which check and format would never agree."""

import pytest

from tests.support import NEWEST, OLDEST, YAPF_AND_ISORT, fates, hook, hooks

CODE = {"app.py": 'x = ( "a" )\n'}


def test_no_lines_before_would_fight_at_a_comment(project):
    project.commit(
        YAPF_AND_ISORT
        | {
            ".isort.cfg": "[settings]\nno_lines_before = LOCALFOLDER\n",
            "pkg/app.py": "from a import x\n# why\nfrom .b import y\n\nprint(x, y)\n",
        }
    )
    report = project.migrate()
    assert fates(report, "isort")["no_lines_before"] == "approximated"
    assert project.parked() == {}


def test_blank_line_counts_that_the_formatter_forbids_are_clamped(project):
    config = "[settings]\nlines_after_imports = 3\nlines_between_types = 2\n"
    code = "import os\nfrom re import sub\nprint(os, sub)\n"
    report = project.commit(YAPF_AND_ISORT | {".isort.cfg": config, "app.py": code}).migrate()
    assert fates(report, "isort")["lines_after_imports"] == "approximated"
    assert project.parked() == {}


def test_a_fight_in_the_teams_own_ruff_settings_ends_parked(project):
    config = "[tool.ruff.lint.isort]\nlines-after-imports = 3\n"
    project.commit(YAPF_AND_ISORT | {"pyproject.toml": config, "app.py": "import os\nprint(os)\n"})
    project.migrate()
    assert project.parked() == {"app.py": {"I001": 1}}


def test_the_quote_fixer_is_retired_for_single_quotes(project):
    report = project.commit(hooks("yapf", "double-quote-string-fixer") | CODE).migrate()
    assert project.settings()["format"]["quote-style"] == "single"
    assert project.read("app.py") == "x = 'a'\n"
    assert "quote" not in project.read(".pre-commit-config.yaml")
    assert "double-quote-string-fixer" in report["replaced"]


def test_other_hooks_are_retired_or_made_to_agree(project):
    docformatter = hook(
        "docformatter", 'args: ["--in-place", --wrap-descriptions, "79"]', rev="v1.7.5"
    )
    config = hooks("yapf", "add-trailing-comma", "mixed-line-ending", docformatter)
    report = project.commit(config | CODE).migrate()
    text = project.read(".pre-commit-config.yaml")
    assert "add-trailing-comma" not in text
    assert '["--in-place", --wrap-descriptions, "79", --black, --wrap-summaries=79]' in text
    assert fates(report, "mixed-line-ending") == {"hook": "carried"}


def test_rules_that_fight_the_formatter_are_turned_off_and_reported(project):
    config = '[tool.ruff.lint]\nselect = ["COM", "Q", "W"]\n'
    report = project.commit(YAPF_AND_ISORT | CODE | {"pyproject.toml": config}).migrate()
    assert project.settings()["lint"]["ignore"] == ["COM812", "COM819", "Q"]
    assert any("COM812" in setting["value"] for setting in report["settings"])
    assert project.ruff("format", "--check").stderr == ""


def test_the_pinned_version_does_the_work_under_its_own_hook_id(project, pre_commit):
    project.commit(hooks("yapf", hook("ruff-format", rev=f"v{OLDEST}")) | CODE)
    report = project.migrate()
    assert report["ruff"] == {"version": OLDEST, "previous_pin": OLDEST}
    assert "- id: ruff\n" in project.read(".pre-commit-config.yaml")
    pre_commit.assert_green(project)


def test_a_pin_that_is_too_old_is_raised_and_what_it_newly_finds_is_parked(project):
    config = '[tool.ruff.lint]\nselect = ["F", "E999"]\n'
    project.commit(hooks("yapf", hook("ruff", "args: [--fix]", rev="v0.4.0")))
    project.commit({"pyproject.toml": config, "app.py": "import os\n"})
    assert "raised from 0.4.0" in project.ruffshift("migrate").stdout
    project.assert_green()
    assert f"rev: v{NEWEST}" in project.read(".pre-commit-config.yaml")
    assert project.parked() == {"app.py": {"F401": 1}}


@pytest.mark.parametrize(
    ("files", "target"),
    [
        ({}, "py37"),
        ({"new.py": "match 1:\n    case _:\n        pass\n"}, "py310"),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.9.2,<4"\n'}, None),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.6"\n'}, "py37"),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.11"\n'}, "py311"),
        ({"setup.cfg": "[options]\npython_requires = >= 3.8\n"}, "py38"),
        ({"setup.py": "dict(python_requires='>=3.10')\n"}, "py310"),
    ],
)
def test_select_and_target_version_are_written_out(project, files, target):
    project.commit(YAPF_AND_ISORT | CODE | files).migrate()
    assert project.settings().get("target-version") == target
    assert project.settings()["lint"]["select"] == ["E4", "E7", "E9", "F", "I"]


def test_one_file_with_newer_syntax_does_not_raise_the_target(project):
    files = {
        "setup.cfg": "[options]\npython_requires = >=3.8\n",
        "new.py": "match  1:\n    case _: pass\n",
    }
    project.commit(YAPF_AND_ISORT | files).migrate()
    assert project.settings()["target-version"] == "py38"
    assert project.read("new.py").startswith("match 1:")


@pytest.mark.parametrize("version", [OLDEST, NEWEST])
def test_files_that_ruff_cannot_read_are_left_excluded_and_reported(project, pre_commit, version):
    bad = {"py2.py": b"print 'a'\n", "latin.py": b"# coding: latin-1\nx = ( '\xe9' )\n"}
    report = project.commit(YAPF_AND_ISORT | CODE | bad).migrate("--ruff-version", version)
    assert {name: (project.path / name).read_bytes() for name in bad} == bad
    assert set(report["excluded"]) == set(bad)
    assert report["reformatted"] == 1
    pre_commit.assert_green(project)


def test_a_project_template_does_not_stop_ruff(project, pre_commit):
    template = {
        "t/{{name}}/pyproject.toml": "[tool.ruff]\n{% if x %}\n",
        "t/{{name}}/a.py": "x = ( 1 )\n",
    }
    report = project.commit(YAPF_AND_ISORT | CODE | template).migrate()
    assert list(report["excluded"]) == ["t/{{name}}/"]
    pre_commit.assert_green(project)
    project.ruffshift("status")


@pytest.mark.parametrize(
    ("files", "arguments", "width"),
    [
        ({}, [], 79),
        ({".style.yapf": "[style]\ncolumn_limit = 100\n"}, [], 100),
        (
            {".style.yapf": "[style]\ncolumn_limit = 100\n", "ruff.toml": "line-length = 90\n"},
            [],
            100,
        ),
        ({"ruff.toml": "line-length = 90\n"}, ["--line-length", "70"], 70),
    ],
)
def test_the_width(project, files, arguments, width):
    project.commit(YAPF_AND_ISORT | CODE | files).migrate(*arguments)
    assert (
        project.settings("ruff.toml" if "ruff.toml" in files else "pyproject.toml")["line-length"]
        == width
    )
    assert project.exists("pyproject.toml") != ("ruff.toml" in files)


def test_select_replaces_and_extend_select_adds(project):
    project.commit(YAPF_AND_ISORT | {"app.py": "import os\nprint(1)\n"})
    assert project.json("migrate", "--dry-run", "--select", "t20")["parked"]["rules"] == {"T201": 1}
    assert project.migrate("--extend-select", "T20")["parked"]["rules"] == {"F401": 1, "T201": 1}


def test_with_no_hook_file_the_config_holds_the_pin(project):
    project.commit(CODE | {"setup.cfg": "[yapf]\ncolumn_limit = 99\n"}).migrate()
    assert project.settings()["required-version"] == f"=={NEWEST}"
    assert not project.exists(".pre-commit-config.yaml")
    assert "Nothing to do" in project.ruffshift("migrate").stdout


def test_isort_alone_gives_the_width_and_the_files(project):
    project.commit(hooks(hook("isort", "args: [--profile, black]")) | CODE).migrate()
    assert "line-length" not in project.settings()
    assert project.read("app.py") == 'x = "a"\n'
