"""What becomes of flake8's width, and what the report says of it."""

import json

import pytest

BLACK = {"pyproject.toml": "[tool.black]\nline-length = 100\n", "a.py": "x = 1\n"}


def test_the_width_comes_from_the_run_that_reports_long_lines(project):
    runs = ["black .", "flake8 . --select=E9,F63", "flake8 . --exit-zero --max-line-length=127"]
    project.commit(BLACK | {"Makefile": "\n\t".join(["lint:", *runs])}).migrate()
    assert project.settings()["lint"]["pycodestyle"]["max-line-length"] == 127


def test_the_report_names_the_key_that_holds_the_width(project):
    makefile = "lint:\n\tblack .\n\tflake8 . --max-line-length=90\n"
    report = json.dumps(project.commit(BLACK | {"Makefile": makefile}).migrate()["settings"])
    assert "pycodestyle" not in project.settings()["lint"]
    assert '"line-length is 100"' in report
    assert "pycodestyle.max-line-length" not in report


@pytest.mark.parametrize(
    ("black", "width", "limit"), [(100, 100, 120), (119, 120, None), (140, 120, None)]
)
def test_where_ruff_only_linted_the_formatters_width_stays(project, black, width, limit):
    config = f"[tool.black]\nline-length = {black}\n\n[tool.ruff]\nline-length = 120\n"
    files = {
        "pyproject.toml": f'{config}lint.select = ["E"]\n',
        "Makefile": "lint:\n\truff check .\n\tblack --check .\n",
        "a.py": f"x = 1\n# {'word ' * 22}end\n",
    }
    project.commit(files).migrate()
    settings = project.settings()
    assert settings["line-length"] == width
    assert settings["lint"].get("pycodestyle", {}).get("max-line-length") == limit
    assert project.parked() == {}


def test_a_limit_that_only_turns_the_check_off_is_not_the_formatters(project):
    project.commit(
        {"Makefile": "a:\n\tflake8 --max-line-length=300\n", "a.py": "x = 1\n"}
    ).migrate()
    assert project.settings()["line-length"] == 120
    assert project.settings()["lint"]["pycodestyle"]["max-line-length"] == 300


def test_the_old_limit_stays_for_a_command_that_selects_the_rule(project):
    files = {
        "ruff.toml": "line-length = 120\n",
        "Makefile": "lint:\n\tblack --check .\n\truff check --select E,F .\n",
    }
    project.commit(files | {"a.py": f"# {'word ' * 22}end\n"}).migrate()
    project.ruff("check", "--select", "E,F")
    assert project.settings("ruff.toml")["line-length"] == 88


@pytest.mark.parametrize(
    "files", [{".style.yapf": "[style]\n"}, {"Makefile": "a:\n\tautopep8 -ir --ignore=E501 .\n"}]
)
def test_a_formatter_that_wrapped_nothing_does_not_narrow_ruffs_width(project, files):
    project.commit(files | {"ruff.toml": "line-length = 120\n", "a.py": "x = 1\n"}).migrate()
    assert project.settings("ruff.toml")["line-length"] == 120
