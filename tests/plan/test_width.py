"""What becomes of flake8's width, and what the report says of it."""

import json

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
