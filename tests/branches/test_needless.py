"""Conflicts that only the reformat would cause, and their neighbours that are true ones."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruffshift.branches.blame import BLAME_FILE
from ruffshift.branches.replay import TextConflict
from ruffshift.branches.same_edit import same_edit
from ruffshift.git.repo import Repo
from ruffshift.git.store import Store
from tests.branches.story import changed_lines, cross, edit, migrate, on, ruffshift
from tests.support import Project


def shared(shop, files):
    on(shop, "main").commit(files)
    on(shop, "topic").git("merge", "-q", "main")
    return shop


@pytest.mark.parametrize(
    ("earlier", "config"), [(None, "ruff.toml"), (b"# Black\r\n" + b"1" * 40, "pyproject.toml")]
)
def test_a_fork_that_migrated_too(shop, earlier, config):
    shared(shop, {"debt.py": "print(one)\n"} | ({BLAME_FILE: earlier} if earlier else {}))
    if config == "ruff.toml":
        shared(shop, {"pyproject.toml": None, "setup.py": "import numpy\n\nprint(numpy)\n"})
    edit(shop, "'first'", "'mine'").commit({"own.py": "print(own)\n"})
    ruffshift(shop, "migrate", "--quote-style=double")
    own_lines = shop.read(BLAME_FILE).splitlines()
    migrate(edit(on(shop, "main"), "'third'", "'theirs'").commit({"new.py": "print(new)\n"}))
    upstreams_lines = shop.read(BLAME_FILE).splitlines()

    cross(shop, "merge")

    assert set(shop.read(BLAME_FILE).splitlines()) == {*own_lines, *upstreams_lines}
    assert shop.exists(config) and set(shop.parked()) == {"debt.py", "own.py", "new.py"}
    assert '"mine"' in shop.read("shop/cart.py") and '"theirs"' in shop.read("shop/cart.py")
    shop.assert_green()


def test_both_sides_add_the_same_import(shop, command):
    old = "import sys\nfrom os import sep\n\nprint(sys, sep)\n"
    shared(shop, dict.fromkeys(["more.py", "fewer.py", "names.py", "early.py"], old))
    edit(shop, "import sys\n", "import sys\nimport math\nimport json\n", "more.py")
    edit(shop, "import sys\n", "import sys\nimport json\n", "fewer.py")
    edit(shop, "import sep\n", "import sep, name, path\n", "names.py")
    edit(shop, "import sys\n", "import sys\nimport math\nimport json\n", "early.py")
    edit(on(shop, "main"), "import sys\n", "import sys\nimport json\n", "early.py")
    edit(migrate(shop), "import sys\n", "import json\nimport sys\n", "more.py")
    edit(shop, "import sys\n", "import json\nimport math\nimport sys\n", "fewer.py")
    edit(shop, "import sep\n", "import path, sep\n", "names.py")

    cross(shop, command)

    assert changed_lines(shop) == [
        "+import math",
        "+import math",
        "-from os import path, sep",
        "+from os import name, path, sep",
    ]


def test_an_edit_beside_a_statement_that_upstream_deleted_or_moved(shop, command):
    old = "def f(a):\n  a.gone(1)\n  a.call('b',\n         'c')\n  a.last(2)\n  a.end(3)\n"
    paths = ["deleted.py", "moved.py"]
    shared(shop, dict.fromkeys(paths, old))
    shop.commit(dict.fromkeys(paths, old.replace("'c'", "'mine'")))
    new = migrate(shop).read("moved.py").replace("    a.gone(1)\n", "")
    shop.commit({"deleted.py": new, "moved.py": f"{new}    a.gone(1)\n"})

    cross(shop, command)

    assert changed_lines(shop) == ['-    a.call("b", "c")', '+    a.call("b", "mine")'] * 2


def test_a_file_that_does_not_parse_gets_upstreams_later_edits(shop):
    edit(shop, "'first')", "'mine'")
    edit(migrate(shop), '"third"', '"later"')

    assert "shop/cart.py" in cross(shop, "merge")

    assert "'mine'\n" in shop.read("shop/cart.py") and "later" in shop.read("shop/cart.py")


@pytest.fixture(scope="module")
def merge_edits(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imports")
    project = Project.create(folder / "project")
    with Store.open(Repo(str(project.path), str(project.path / ".git")), str(folder)) as store:
        yield lambda *texts: same_edit(TextConflict(store, "", "a.py", *map(str.encode, texts)))


@pytest.mark.parametrize(
    ("base", "upstream", "branch"),
    [
        ("import a\n", "import a\nimport b\n", "import a\nimport c\n"),
        ("import a\n", "import a\nimport b  # why\n", "import a\nimport b\nimport c\n"),
        ("import a\n", "import a\nimport b\nx = 1\n", "import a\nimport b\nimport c\nx = 2\n"),
        ("import a\n", "import b\n", "import a\nimport c\nimport b\n"),
        ("import a\n", "import a\nimport b\n", "import a\nif a:\n    import b\n"),
        ("import a\n", "import a\nimport b as c\n", "import a\nimport b\nimport c\n"),
        ("import a\n", "import a\nimport b\n", "import a\nimport b\nx = (\n"),
        ("x = 1\n", "x = (2,)\n", "x = (2)\n"),
        ("x = 1\n", "x = 'a b'\n", "x = 'a  b'\n"),
        ("x = 1\n", "x = 2  # US\n", "x = 2  # us\n"),
        ("if x:\n    y\n", "if x:\n    y\n    z\n", "if x:\n    y\nz\n"),
    ],
)
def test_other_edits_stay_conflicts(merge_edits, base, upstream, branch):
    assert merge_edits(base, upstream, branch) is None


def test_the_same_edit_in_another_layout_keeps_upstreams(merge_edits):
    assert merge_edits("f(1)\n", "f(\n    2,\n)\n\n", "f(2)\n") == b"f(\n    2,\n)\n\n"


NAMES = st.sets(st.sampled_from("abcde"), min_size=1)


@given(NAMES, NAMES, NAMES, st.sampled_from(["import {}\n", "from m import {}\r\n"]))
def test_merged_imports_are_what_both_sides_want(merge_edits, base, upstream, branch, line):
    texts = ["".join(map(line.format, sorted(names))) for names in (base, upstream, branch)]
    if (merged := merge_edits(*texts)) is not None:
        wanted = (upstream & branch) | ((upstream | branch) - base)
        assert {row[-1] for row in merged.decode().splitlines()} == wanted
