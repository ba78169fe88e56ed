"""What git would do for a branch if there had been no reformat."""

import pytest

from tests.branches.story import (
    CART,
    changed_lines,
    cross,
    edit,
    migrate,
    on,
    ruffshift,
    subjects,
    swapped,
)


def test_a_merge_driver_sees_the_branch_as_ours_in_a_merge(shop):
    shop.git("config", "merge.ours.driver", "true")
    on(shop, "main").commit({".gitattributes": "host merge=ours\n", "host": "base\n"})
    on(shop, "topic").git("merge", "-q", "main")
    edit(shop.commit({"host": "branch\n"}), "'first'", "'mine'")
    migrate(on(shop, "main").commit({"host": "main\n"}))

    cross(shop, "merge")

    assert shop.read("host") == "branch\n"


def test_stacked_branches(shop):
    edit(edit(on(shop, "lower"), "'second'", "'one'"), "'one'", "'two'")
    shop.git("branch", "-f", "topic")
    edit(on(shop, "topic"), "'first'", "'mine'")
    ruffshift(on(migrate(shop), "lower"), "rebase", "main")

    assert "already upstream" in ruffshift(on(shop, "topic"), "rebase", "lower")

    assert subjects(shop) == ["Use 'one'", "Use 'two'", "Use 'mine'"]
    assert changed_lines(shop, "lower", "topic") == swapped("first", "mine")


def test_a_change_that_upstream_has_is_kept_where_it_undoes_a_revert(shop):
    edit(edit(edit(shop, "'first'", "'mine'"), "'mine'", "'first'"), "'first'", "'mine'")
    edit(migrate(shop), '"first"', '"mine"')

    cross(shop, "rebase")

    assert changed_lines(shop) == []


@pytest.mark.parametrize("place", ["hooks", "ruff"])
def test_new_files_that_the_branch_excludes_are_left_alone(shop, command, place):
    on(shop, "main").commit({"ruff.toml": "line-length = 79\n"})
    on(shop, "topic").git("merge", "-q", "main")
    name, line = {
        "hooks": (".pre-commit-config.yaml", "exclude: ^vendor/\n"),
        "ruff": ("ruff.toml", 'exclude = ["vendor"]\n'),
    }[place]
    new_files = dict.fromkeys(["vendor/lib.py", "vendor/lib.pyi", "own.py"], CART)
    shop.commit({name: line + shop.read(name), **new_files})

    cross(migrate(shop), command)

    assert shop.read("vendor/lib.py") == CART != shop.read("own.py")
    assert shop.read("vendor/lib.pyi") == CART


def test_a_script_that_became_a_directory(shop, command):
    script = "#!/usr/bin/env python\nprint('tool')\n"
    (on(shop, "main").write({"tool": script}).path / "tool").chmod(0o755)
    on(shop.commit(), "topic").git("merge", "-q", "main")
    shop.git("rm", "-q", "tool")
    shop.commit({"tool/__main__.py": script})

    cross(migrate(shop), command)

    assert shop.read("tool/__main__.py") == script.replace("'", '"')


def spread_out(shop):
    """Each side edits one end of a call that the reformat puts on one line."""
    call = "def fifth():\n    return max('a',\n               'b',\n               'c')\n"
    on(shop, "main").commit({"shop/cart.py": f"{CART}\n\n{call}"})
    on(shop, "topic").git("merge", "-q", "main")
    return edit(migrate(edit(shop, "'a'", "'mine'")), '"c"', '"theirs"')


@pytest.mark.parametrize("side", ["main", "topic"])
def test_edits_that_the_reformat_joined_merge_in_a_renamed_file(shop, command, side):
    on(spread_out(shop), side).git("mv", "shop/cart.py", "shop/basket.py")

    cross(shop.commit(), command)

    assert 'max("mine", "b", "theirs")' in shop.read("shop/basket.py")
    assert not shop.git("ls-files", "shop/cart.py")


def test_edits_that_the_reformat_joined_merge_beside_a_true_conflict(shop, command):
    edit(spread_out(shop), '"first"', '"yours"')
    edit(on(shop, "topic"), "'first'", "'ours'")

    cross(shop, command, expect=1)

    text = shop.read("shop/cart.py")
    assert text.count("<<<<<<<") == 1
    assert all(word in text for word in ('"yours"', '"ours"', 'max("mine", "b", "theirs")'))


def test_edits_to_imports_that_the_sort_made_neighbours(shop, command):
    old = "import sys\nimport io\nimport json\nimport abc\n"
    on(shop, "main").commit({"uses.py": old})
    on(shop, "topic").git("merge", "-q", "main")
    edit(shop, "import json\n", "import math\nimport json\n", "uses.py")
    edit(migrate(shop), "import sys\n", "", "uses.py", "Drop sys")

    cross(shop, command)

    assert shop.read("uses.py") == "import abc\nimport io\nimport json\nimport math\n"


def test_a_dash_names_the_branch_that_was_checked_out_before(shop):
    on(migrate(edit(shop, "'first'", "'mine'")), "topic")

    ruffshift(shop, "merge", "-")

    assert shop.git("log", "-1", "--format=%s") == "Merge main into topic"
