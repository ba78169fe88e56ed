import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruffshift.callers.headings import updated
from tests.support import NEWEST, hook, hooks

CODE = {"src/a.py": "x = 1\n"}
TOOLS = ["black", "isort", "flake8"]
HOOK_FILE = ".pre-commit-config.yaml"
RUFFS_ENTRY = f"""\
  - repo: https://github.com/astral-sh/ruff-pre-commit
    rev: v{NEWEST}
    hooks:
      - id: ruff-check
        args: [--fix]
      - id: ruff-format
"""


def migrated(project, name, content):
    project.commit({**CODE, name: content}).migrate()
    return project.read(name)


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("first", [[], [hook("check-yaml")]], ids=["first", "second"])
@pytest.mark.parametrize(
    ("heading", "new_heading"),
    [
        ("  # Python\n", "  # Python\n"),
        ("# Run `black` to format code.\n", "# Run `ruff` to format code.\n"),
        ("  # -- Python --\n\n", "  # -- Python --\n\n"),
        ("  # black, see https://example.com/black\n", ""),
    ],
)
def test_the_comments_of_replaced_hooks_go_with_them(project, gap, first, heading, new_heading):
    old = [
        heading + hook("black"),
        "  # Sort the imports\n" + hook("isort"),
        "  # Lint\n" + hook("flake8", "# args: [--max-line-length=100]"),
    ]
    types = "  # Types\n" + hook("mypy")
    text = migrated(project, HOOK_FILE, "repos:\n" + gap.join([*first, *old, types]))
    assert text == "repos:\n" + gap.join([*first, new_heading + RUFFS_ENTRY, types])


def test_a_heading_stays_over_the_hooks_that_are_left(project):
    linters = "  # Linters\n"
    entries = [hook("black"), linters + hook("flake8"), hook("mypy")]
    text = migrated(project, HOOK_FILE, hooks(*entries)[HOOK_FILE])
    assert text == f"repos:\n{RUFFS_ENTRY}{linters}{hook('mypy')}"


def test_a_hook_that_is_commented_out_stays(project):
    disabled = "  # - repo: local\n  #   hooks:\n  #     - id: mypy\n"
    entries = [hook("black"), disabled + "  # Lint\n" + hook("flake8")]
    text = migrated(project, HOOK_FILE, hooks(*entries)[HOOK_FILE])
    assert text == f"repos:\n{RUFFS_ENTRY}{disabled}"


def test_the_same_in_prek_toml(project):
    def entry(name):
        return (
            f'# Run {name}\n[[repos]]\nrepo = "https://example.com/{name}"\nrev = "v1"\n'
            f'hooks = [{{ id = "{name}" }}]\n'
        )

    text = migrated(project, "prek.toml", "\n".join(map(entry, ["yaml", *TOOLS, "mypy"])))
    comments = [line for line in text.splitlines() if line.startswith("#")]
    assert comments == ["# Run yaml", "# Run ruff", "# Run mypy"]
    assert len(tomllib.loads(text)["repos"]) == 3


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "requirements-dev.txt",
            "# Style\nblack\n\n# Imports\nisort\n\n# Lint\nflake8\n# Tests\npytest\n",
            f"# Style\nruff=={NEWEST}\n\n# Tests\npytest\n",
        ),
        (
            "tox.ini",
            "[testenv]\ncommands =\n    # imports\n    isort -c src\n    # lint\n    flake8 src\n",
            "[testenv]\ncommands =\n    # lint\n    ruff check src\n",
        ),
        (
            "Makefile",
            "# Lint with isort and flake8\nlint:\n\t@# order\n\tisort -c src\n\tflake8 src\n",
            "# Lint with ruff\nlint:\n\t@# order\n\truff check src\n",
        ),
        (
            "lint.sh",
            "set -e\nflake8 src\n# Imports\nisort -c src\n\nmypy src\n",
            "set -e\nruff check src\nmypy src\n",
        ),
        (
            "lint.sh",
            "set -e\necho Imports\nisort -c src\necho Lint\nflake8 src\n",
            "set -e\necho Imports\nruff check --select I src\necho Lint\nruff check src\n",
        ),
        (
            "lint.sh",
            "set -e\necho Linting\nisort -c src\nflake8 src\n",
            "set -e\necho Linting\nruff check src\n",
        ),
    ],
)
def test_commands_and_requirements(project, newline, name, before, after):
    text = migrated(project, name, before.replace("\n", newline).encode())
    assert text == after.replace("\n", newline)


@pytest.mark.parametrize(
    "comment",
    [
        "# black must run after the generator",
        "# Copyright the authors of black",
        "# TODO: give black more files",
        "# black --diff src",
        "# Check formatting",
        "# black src",
        "# Use black instead of yapf",
        '#MISE alias="black"',
        '# the end of a string about black"',
    ],
)
def test_a_comment_above_a_command_may_still_hold(comment):
    after = f"set -e\n{comment}\nruff format src\n"
    assert updated(f"set -e\n{comment}\nblack src\n", after, TOOLS) == after


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("# Black/isort\n", "# Ruff\n"),
        ("# pip install black isort\n", "# pip install ruff\n"),
        ("# black, isort, and mypy\n", "# ruff, and mypy\n"),
        ("# black is pinned for Python 3.7\n", ""),
        ("# black and mypy are pinned\n", "# black and mypy are pinned\n"),
        ("# For pytest-black\n", ""),
        ("# pytest-xdist\n# black\n", "# pytest-xdist\n# ruff\n"),
        ("# mypy==1.0\n", "# mypy==1.0\n"),
    ],
)
def test_a_comment_above_a_replaced_requirement(comment, expected):
    before, after = f"a\n{comment}black\nisort\nmypy\n", f"a\n{comment}ruff\nmypy\n"
    assert updated(before, after, TOOLS) == f"a\n{expected}ruff\nmypy\n"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_the_first_comment_of_a_file_stays_unless_it_names_the_tool(mark):
    for title, expected in ("# For development\n", "# For development\n\n"), ("# isort\n", ""):
        text = updated(f"{mark}{title}isort\n\npytest\n", f"{mark}{title}\npytest\n", TOOLS)
        assert text == f"{mark}{expected}pytest\n"


@pytest.mark.parametrize(
    "comment",
    ["# fmt: on", "# yamllint enable", "# ---- Docs ----", "# Those below are for CI", "# a>=1"],
)
def test_what_is_no_heading_outlasts_the_line_under_it(comment):
    after = f"a\n{comment}\n\nsphinx\n"
    assert updated(f"a\n{comment}\nisort\n\nsphinx\n", after, TOOLS) == after


def test_the_last_line_of_a_here_document_is_no_heading():
    text = "cat <<EOF\n## Black\nEOF\n{} src\n"
    after = text.format("ruff format")
    assert updated(text.format("black"), after, TOOLS) == after


def test_an_indented_comment_that_touches_the_next_hook_stays(project):
    types = "    # This one has its own environment.\n" + hook("mypy")
    text = migrated(project, HOOK_FILE, hooks("black", "flake8", types)[HOOK_FILE])
    assert text == f"repos:\n{RUFFS_ENTRY}{types}"


def test_the_description_of_a_script_stays():
    top = "#!/bin/sh\n# CI runs this, so that isort is never skipped.\n"
    assert updated(f"{top}isort -c\n\nmypy\n", f"{top}mypy\n", TOOLS) == f"{top}mypy\n"


LINES = st.sampled_from(["", "# note", "  # black", "# isort x", "black", "  isort", "a", "  b"])


@given(st.lists(LINES, max_size=12), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_only_comments_and_blank_lines_change(lines, newline, ends_in_newline):
    def text_of(lines):
        return newline.join(lines) + newline * ends_in_newline

    def code_of(text):
        return [line for line in text.splitlines() if line.strip() and "#" not in line]

    before = text_of(lines)
    after = text_of(["ruff" if line == "black" else line for line in lines if line != "  isort"])
    assert code_of(updated(before, after, TOOLS)) == code_of(after)
    assert updated(before, before, TOOLS) == before
