"""The manual is true: its commands run, its links lead somewhere, and its tables are current."""

import os
import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest
import typer.main

from ruffshift import __version__, cli
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.debt.ledger import Ledger
from tests.support import ROOT, Project

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SESSIONS = [
    pytest.param(commands, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, block in enumerate(
        re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.S)
    )
    # Those need a remote; the tests of `branches` run them.
    if (commands := re.findall(r"^\$ ruffshift (?!rebase|merge)(.*)", block, re.M))
]


@pytest.mark.parametrize("commands", SESSIONS)
def test_documented_commands_run_on_the_sample(tmp_path, commands):
    shop = Project.create(tmp_path / "shop", "bookshop").commit({".gitignore": "__pycache__\n"})
    if not commands[0].startswith("migrate"):
        shop.migrate()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command in commands:
        shop.ruffshift(*shlex.split(command, comments=True), env={"PATH": path})
    shop.assert_green()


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
