"""Branches that cross the commits of `unignore`, and of a ruff upgrade."""

import re
import shutil
import textwrap

import pytest

from tests.branches.story import (
    FILES,
    assert_settled,
    changed_lines,
    cross,
    edit,
    migrate,
    on,
    ruffshift,
)
from tests.support import NEWEST, OLDEST, Project

SENTENCE = "the quick brown fox jumps over the lazy dog, and then runs far away into the woods"
DEBT = textwrap.dedent(f"""\
    import json
    import os
    import sys


    def story():
        return '{SENTENCE}'


    def choose(value):
        return 'none' if value == None else os.sep


    def other(value):
        return 1 if value == None else 0


    def both(value):
        assert value == None or value is False
    """)
OWN = "\n\ndef own(value):\n    assert value == None\n"
PAID = ("a.py", "b.py", "c.py", "d.py", "gone.py", "moved.py")


@pytest.fixture(scope="module")
def paid_once(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("paid") / "shop")
    project.commit(FILES | {path: f"{DEBT}\n\nNAME = '{path}'\n" for path in PAID})
    project.git("branch", "topic")
    migrate(project)
    project.git("branch", "migrated")
    ruffshift(project, "unignore", "--commit", "--unsafe-fixes")
    assert project.parked() == {}
    return project


@pytest.fixture
def paid(paid_once, tmp_path):
    """`main` has paid off E711, F401 and E501 in three commits since `migrated`."""
    return on(Project(shutil.copytree(paid_once.path, tmp_path / "shop")), "topic")


def retell(project, told):
    """Make the payoffs again, with other messages."""
    commits = project.git("rev-list", "--reverse", "migrated..main").split()
    messages = [project.git("log", "-1", "--format=%B", commit) for commit in commits]
    on(project, "main").git("reset", "-q", "--hard", "migrated")
    if told == "without trailers":
        messages = [re.sub("Paid-off.*", "", message) for message in messages]
    else:
        commits = commits[-1:]
        messages.append("Paid-off: E711 --unsafe-fixes --no-such-option")
        messages = ["Tidy up" if told == "not at all" else "Tidy\n\n* " + "\n* ".join(messages)]
    for commit, message in zip(commits, messages, strict=True):
        project.git("read-tree", "-u", "--reset", commit)
        project.commit(message=message)


@pytest.mark.parametrize(
    ("command", "start", "told"),
    [
        ("rebase", "topic", None),
        ("merge", "migrated", None),
        ("merge", "topic", "squashed"),
        ("rebase", "migrated", "without trailers"),
        ("rebase", "migrated", "not at all"),
    ],
)
def test_edits_to_what_the_payoffs_rewrote(paid, command, start, told):
    paid.git("reset", "-q", "--hard", start)
    edit(edit(paid, "lazy", "idle", "a.py"), "none", "mine", "a.py")
    paid.write({"b.py": paid.read("b.py") + OWN + "\n\nprint(json.dumps(1))\n"})
    edit(paid, "1 if value == None", "1 if value.array == None", "c.py")
    edit(paid, "is False", "is True", "d.py")
    paid.git("mv", "moved.py", "here.py")
    paid.commit({"gone.py": None, "new.py": OWN.lstrip()})
    if told:
        retell(paid, told)

    report = cross(paid, command)

    assert_settled(paid)
    upstreams = paid.git("show", "main:a.py") + "\n"
    assert SENTENCE not in upstreams and "==" not in upstreams and "json" not in upstreams
    assert paid.read("a.py") == upstreams.replace("lazy", "idle").replace("none", "mine")
    assert paid.read("b.py").startswith("import json\nimport os\n\n")
    assert paid.read("b.py").count("== None") == 1 and OWN in paid.read("b.py")
    assert changed_lines(paid, "main", "topic", "c.py")[1:] == [
        "+    return 1 if value.array == None else 0"
    ]
    assert changed_lines(paid, "main", "topic", "d.py")[1:] == [
        "+    assert value is None or value is True"
    ]
    assert paid.read("here.py") == upstreams.replace("a.py", "moved.py")
    assert paid.read("new.py") == OWN.lstrip() and not paid.exists("gone.py")
    assert "reject 3 violations" in report and "E501, E711 and F401, in files" in report


def test_a_payoff_that_was_squashed_with_the_migration(paid):
    edit(paid, "lazy", "idle", "a.py").commit({"new.py": OWN.lstrip()})
    messages = paid.git("log", "--format=%B", "topic..main")
    on(paid, "main").git("reset", "--soft", paid.git("merge-base", "main", "topic"))

    cross(paid.commit(message=f"Use ruff\n\n{messages}"), "rebase")

    assert paid.read("a.py").strip() == paid.git("show", "main:a.py").replace("lazy", "idle")
    assert paid.read("new.py") == OWN.lstrip()


def test_an_import_that_only_the_branch_leaves_unused_stays(paid):
    edit(paid, "os.sep", "'/'", "a.py")

    assert "`os` imported but unused" in cross(paid, "merge")

    assert paid.read("a.py").startswith("import os\n\n")


def test_what_the_branch_makes_risky_is_held_back(paid):
    paid.git("reset", "-q", "--hard", "migrated")
    edit(paid, "def story():\n", 'def story():\n    """>>> json.dumps(1)"""\n', "a.py")
    edit(paid, "1 if value == None else 0", "query(value == None)", "b.py")

    cross(paid, "rebase")

    assert paid.read("a.py").startswith("import json\nimport os\n\n")
    assert paid.read("b.py").count("== None") == 1 and "query(value == None)" in paid.read("b.py")


def test_a_payoff_in_other_files_is_an_ordinary_commit(paid):
    paid.git("reset", "-q", "--hard", "migrated")

    assert "a plain rebase" in cross(edit(paid, '"first"', '"mine"'), "rebase")


def test_a_subject_alone_makes_no_payoff_before_ruff(shop):
    edit(shop, "'first'", "'mine'")
    on(shop, "main").write({"pyproject.toml": ""}).ruff("format", "shop")
    shop.commit(message="Fix E501 in 2 files")

    assert "Paid off" not in ruffshift(on(shop, "topic"), "merge", "main", expect=1)


def test_a_file_that_does_not_parse_keeps_upstreams_fixes(paid):
    paid.git("reset", "-q", "--hard", "migrated")

    cross(edit(paid, '"a.py"', "(", "a.py"), "merge")

    assert changed_lines(paid) == ['-NAME = "a.py"', "+NAME = ("]


def test_a_fix_that_the_branch_made_too_is_dropped(paid):
    paid.git("reset", "-q", "--hard", "migrated")

    assert "already upstream" in cross(edit(paid, "import sys\n", "", "a.py"), "rebase")

    assert changed_lines(paid) == []


def test_a_true_conflict_after_the_payoff_is_shown_in_its_style(paid):
    edit(on(edit(paid, "none", "mine", "a.py"), "main"), "none", "theirs", "a.py")

    cross(paid, "merge", expect=1)

    assert paid.read("a.py").count("<<<<<<<") == 1 and "== None" not in paid.read("a.py")


@pytest.fixture
def on_old_ruff(shop):
    """`topic` has an edit to a statement that the newest ruff lays out otherwise."""
    code = "try:\n    import re\nexcept ImportError:\n    re = None\n"
    code += "sizes = sorted(\n    [],\n    key=lambda size, other=None: 'a long text, "
    code += f"{'which goes on, ' * 2}and ends'.index(size),\n)\n"
    on(shop, "main").commit({"sizes.py": code})
    migrate(shop, "--ruff-version", OLDEST)
    on(shop, "topic").git("reset", "-q", "--hard", "main")
    return on(edit(shop, "long", "mine", "sizes.py"), "main")


def test_a_ruff_upgrade(on_old_ruff, command):
    shop = on_old_ruff
    ruffshift(shop, "ignore", "--ruff-version", NEWEST)
    assert "sizes.py" in shop.git("status", "--porcelain")

    cross(shop.commit(message="Bump the tools"), command)

    assert shop.read("sizes.py").strip() == shop.git("show", "main:sizes.py").replace(
        "long", "mine"
    )


def test_the_commits_of_an_upgrade_are_crossed_rebased_and_not_picked(on_old_ruff):
    shop = on_old_ruff
    shop.git("branch", "stable")
    ruffshift(on(shop, "upgrade"), "ignore", "--ruff-version", NEWEST, "--commit")
    on(shop, "main").commit({"README.md": "# Later\n"})

    ruffshift(on(shop, "upgrade"), "rebase", "main")
    assert shop.read(".git-blame-ignore-revs").split()[-1] == shop.git("rev-parse", "HEAD~")

    ruffshift(on(shop, "topic"), "rebase", "upgrade")
    assert len(changed_lines(shop, "upgrade", "topic")) == 2

    old = on(shop, "stable").read("sizes.py")
    assert "3 commits of the migration" in ruffshift(shop, "cherry-pick", "main..topic")
    assert shop.git("diff", "--name-only", "main~") == "sizes.py"
    assert shop.read("sizes.py") == old.replace("long", "mine")


def test_sorts_comments_and_line_ends(shop):
    modules = "import zeta\nimport alpha\n\nprint(zeta, alpha)\n"
    flags = "\ufeffassert str('é') == None\r\n\r\n\r\ndef f(b):\r\n    unused = 1\r\n    assert b == None\r\n"
    files = {"zeta.py": "print(1)\n", "alpha.py": "print(2)\n", "modules.py": modules}
    on(shop, "main").commit(files | {"flags.py": flags.encode()})
    on(shop, "topic").git("merge", "-q", "main")
    edit(shop, "import zeta\n", "import zeta  # mine\n", "modules.py")
    edit(edit(shop, "é", "ü", "flags.py"), "= 1\r", "= 2\r", "flags.py")
    edit(shop, "b == None", "b == None  # type: ignore", "flags.py")
    assert set(migrate(shop).parked()) == {"modules.py", "flags.py"}
    ruffshift(shop, "unignore", "--commit", "--unsafe-fixes")

    assert "flags.py:5  F841" in cross(shop, "rebase")

    assert shop.read("modules.py").startswith("import alpha\nimport zeta  # mine\n")
    lines = shop.read("flags.py").removeprefix("\ufeff").split("\r\n")
    assert lines[0] == 'assert str("ü") is None'
    assert lines[4:6] == ["    unused = 2", "    assert b is None  # type: ignore"]
