"""The manual is true: its commands run, its links lead somewhere, and its tables are current."""

import importlib
import os
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import typer.main

from ruffshift import __version__, cli
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.debt.ledger import Ledger
from tests import examples
from tests.support import ROOT, TOOLS_ON_PATH, Project

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
WITH_EXAMPLES = [page for page in PAGES if examples.sessions(page.read_text("utf-8"))]
# With one date, a commit has the same hash wherever a page shows it.
DATES = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], "2025-01-01T12:00:00Z")
SHELL_SETTINGS = {
    "COLUMNS": "100",
    "GIT_EDITOR": "true",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # the sample's tests need none, and they load slowly
    "PYTHONUNBUFFERED": "1",  # errors then come in their place among the other lines
}


@pytest.fixture(scope="module")
def demo():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "scripts")
        for name, value in DATES.items():
            patch.setenv(name, value)
        yield importlib.import_module("demo")


@pytest.fixture(scope="module")
def starts(demo, tmp_path_factory):
    """The repositories that an example can start in, each in a folder with its remote."""
    folder = tmp_path_factory.mktemp("starts")
    demo.sample(folder / "sample")
    migrated = Project(demo.sample(folder / "migrated"))
    migrated.ruffshift("migrate")
    migrated.git("push")
    Project.create(folder / "empty" / "bookshop")
    return folder


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_print_what_the_page_shows(page, starts, pre_commit, tmp_path):
    text = page.read_text("utf-8")
    env = os.environ | TOOLS_ON_PATH | pre_commit.env | SHELL_SETTINGS
    results = []
    for number, session in enumerate(examples.sessions(text)):
        folder = shutil.copytree(starts / session.start, tmp_path / str(number))
        results += examples.run(session.steps, folder / "bookshop", env)
    for step, printed, exit_code in results:
        assert step.shown or exit_code == 0, f"$ {step.command}\n{printed}"
    for step, printed, _ in reversed(results):
        if step.shown:
            true_output = examples.corrected(text[step.shown], printed)
            text = text[: step.shown.start] + true_output + text[step.shown.stop :]
    if os.environ.get("REWRITE_DOCS"):
        page.write_text(text, "utf-8")
    assert page.read_text("utf-8") == text, "Run this test with REWRITE_DOCS=1 to update the page."


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("made 1234abc in 2 s\n...\n", "made 1234abc in 2 s\n...\n"),
        ("...\n4 files left\n", "...\n3 files left\n"),
        ("...\nno such line\n", "...\n"),
        ("one\n", "made fedcba9 in 1.5 s\none\n3 files left\n"),
    ],
)
def test_wrong_output_is_corrected(shown, expected):
    assert examples.corrected(shown, "made fedcba9 in 1.5 s\none\n3 files left\n") == expected


def test_the_demo_carries_the_branch_and_pays_off_a_rule(demo, tmp_path):
    shop = Project(demo.sample(tmp_path))
    demo.show_steps(shop.path, Path(sys.executable).parent)
    shop.git("merge", demo.BRANCH)
    shop.assert_green()
    assert "card=None" in shop.read("bookshop/cart.py")
    assert "E501" not in shop.parked()["bookshop/cart.py"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)", page.read_text("utf-8")
    ):
        text = (page.parent / (target or page.name)).read_text("utf-8")
        headings = [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-")
            for h in re.findall(r"^#+ (.*)", text, re.M)
        ]
        assert not anchor or anchor in headings


def test_every_option_is_documented_and_every_example_parses():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    for name, command in typer.main.get_command(cli.app).commands.items():
        options = {
            option for parameter in command.params for option in parameter.opts if "--" in option
        }
        assert {option for option in options if option not in manual} == set()
        for example in re.findall(rf"ruffshift {name}(.*)", command.epilog or ""):
            assert command.make_context(name, shlex.split(example)).params


def test_the_settings_reference_is_current():
    generated = runpy.run_path(str(ROOT / "scripts" / "settings_reference.py"))["page"]()
    assert (ROOT / "docs" / "settings.md").read_text("utf-8") == generated


def test_the_stored_formats_example_is_read():
    example = re.search(
        r"```toml\n(.*?)```", (ROOT / "docs" / "stored-format.md").read_text("utf-8"), re.S
    )[1]
    assert Ledger(RuffConfig("pyproject.toml", example)).counts == {
        "shop/cart.py": {"E501": 3, "SIM108": 1},
        "shop/money.py": {"F401": 2},
        "shop/tax/rates.py": {"F401": 1},
    }


def test_version_completion_and_colour(project):
    assert project.ruffshift("--version").stdout == f"ruffshift {__version__}\n"
    words = {
        "_RUFFSHIFT_COMPLETE": "complete_bash",
        "COMP_WORDS": "ruffshift mi",
        "COMP_CWORD": "1",
    }
    assert project.ruffshift(env=words).stdout.split() == ["migrate"]
    shop = Project.create(project.path.parent / "shop", "bookshop")
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "80"}
    coloured = shop.ruffshift("migrate", "--dry-run", env=terminal).stdout
    assert "\x1b[32m" in coloured
    assert max(map(len, re.sub("\x1b\\[[\\d;]*m", "", coloured).splitlines())) <= 80
    assert (
        "\x1b[3"
        not in shop.ruffshift("migrate", "--dry-run", env=terminal | {"NO_COLOR": "1"}).stdout
    )
    assert "\x1b" not in shop.ruffshift("migrate", "--dry-run").stdout
