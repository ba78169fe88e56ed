"""What is listed for a person, and what is not."""

from tests.support import NEWEST, hooks

CODE = {"app.py": "x = ( 1 )\n"}
PIN = f"ruff=={NEWEST}"


def todos(report):
    return [(t["path"], t["row"], t["paste"], t["urgent"]) for t in report["todos"]]


def test_callers_are_listed_with_what_fails_first(project):
    files = {
        "CONTRIBUTING.md": "The logo is black.\nWe format with yapf.\n",
        "CHANGELOG.md": "Added yapf.\n",
        "Makefile": "lint:\n\tyapf --diff -r .\n\tisort .\n",
        "noxfile.py": 'session.run("black", "--check", ".")\n',
        "tox.ini": "[testenv]\ndeps =\n    isort\n",
        ".github/workflows/release.yml": "steps:\n  - run: pip install yapf\n  - run: pre-commit run yapf -a\n",
        ".vscode/settings.json": '{"python.formatting.provider": "yapf"}\n',
    }
    report = project.commit(hooks("yapf", "isort", "black") | CODE | files).migrate()
    assert todos(report) == [
        (".github/workflows/release.yml", 3, "ruff-format", True),
        ("Makefile", 2, "ruff format --check .", True),
        ("Makefile", 3, "ruff check --fix .", True),
        ("noxfile.py", 1, "ruff format --check .", True),
        (".github/workflows/release.yml", 2, PIN, False),
        (".vscode/settings.json", 1, '"editor.defaultFormatter": "charliermarsh.ruff"', False),
        ("CONTRIBUTING.md", 2, "ruff format .", False),
        ("tox.ini", 3, PIN, False),
    ]
