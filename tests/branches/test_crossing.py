"""Branches that would have merged cleanly without the reformat."""

import os
import shutil

import pytest

from tests.branches.story import (
    CART,
    assert_settled,
    changed_lines,
    cross,
    edit,
    migrate,
    on,
    subjects,
    swapped,
)
from tests.support import Project


def test_edits_from_before_and_after_the_reformat_and_from_the_branch_all_survive(shop, command):
    head = edit(shop, "'first'", "'mine'").git("rev-parse", "HEAD")
    edit(on(shop, "main"), "'second'", "'earlier'")
    edit(migrate(shop), '"third"', '"later"')
    config = shop.read(".git/config")

    report = cross(shop, command)

    assert_settled(shop)
    assert changed_lines(shop) == swapped("first", "mine")
    assert "earlier" in shop.read("shop/cart.py") and "later" in shop.read("shop/cart.py")
    assert shop.read(".git/config") == config
    assert f"git reset --keep {head[:12]}" in report
    assert (shop.git("rev-parse", "HEAD^") == head) == (command == "merge")
    assert "already has all of main" in cross(shop, command)


def test_rebase_keeps_each_commit_with_only_its_own_change(shop):
    shop.write({"shop/cart.py": CART.replace("'first'", "'one'")})
    author = ("--author=Zoë <zoe@example.com>", "--date=2020-02-03T04:05:06+0530")
    shop.git("commit", "-qa", *author, "--cleanup=verbatim", "-m", "Één\n\n# 12 stays\n")
    edit(shop.commit(message="Empty"), "'one'", "'two'")
    log = ("log", "--format=%an %ae %ai %B", "main..topic")
    before = shop.git(*log)

    cross(migrate(shop), "rebase")

    assert shop.git(*log) == before
    assert changed_lines(shop, "main", "topic~2") == swapped("first", "one")
    assert changed_lines(shop, "topic~", "topic") == swapped("one", "two")


def test_a_trailing_comma_that_the_formatter_added_is_no_conflict(shop, command):
    long = f"def total():\n    return sum('{'a' * 35}',\n               '{'b' * 35}',\n"
    on(shop, "main").commit({"shop/sums.py": f"{long}               'c',\n               'd')\n"})
    on(shop, "topic").git("merge", "-q", "main")
    edit(shop, "'d'", "'mine'", "shop/sums.py")
    edit(on(shop, "main"), "a" * 35, "a", "shop/sums.py")

    cross(migrate(shop), command)

    assert shop.read("shop/sums.py").endswith(f'sum("a", "{"b" * 35}", "c", "mine")\n')


def test_edits_that_share_a_line_only_since_the_reformat(shop, command):
    call = "def total():\n    return add('a',\n               'b',\n               'c')\n"
    on(shop, "main").commit({"sums.py": call})
    on(shop, "topic").git("merge", "-q", "main")
    edit(shop, "'c'", "'mine'", "sums.py")
    edit(migrate(shop), 'add("a"', 'sum("later", 1', "sums.py")

    cross(shop, command)

    assert shop.read("sums.py") == 'def total():\n    return sum("later", 1, "b", "mine")\n'


def test_files_of_every_kind(shop, command):
    latin = b"# coding: latin-1\nname = { 'caf\xe9':1 }\n"
    (shop.path / "link.py").symlink_to("shop/cart.py")
    shop.git("mv", "shop/till.py", "shop/tïll [1].py")
    shop.write({"run": "#!/usr/bin/env python\nprint( 'run' )\n"})
    (shop.path / "run").chmod(0o755)
    (shop.path / "vendor").mkdir()
    shop.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    files = {"logo.bin": b"\0\xff", "latin.py": latin, "broken.py": "def f( :\n"}
    shop.commit({**files, "shop/cart.py": None, "shop/new.py": b"x = { 'a':1 }\r\n"})
    edit(migrate(shop), '"third"', '"later"', "shop/till.py")

    cross(shop, command)

    assert_settled(shop)
    assert shop.read("shop/new.py") == 'x = {"a": 1}\r\n'
    assert shop.read("run").endswith('print("run")\n')
    assert shop.read("shop/tïll [1].py").strip() == shop.git("show", "main:shop/till.py")
    assert not shop.exists("shop/cart.py") and not shop.exists("shop/till.py")
    assert (shop.path / "latin.py").read_bytes() == latin
    assert (shop.path / "logo.bin").read_bytes() == b"\0\xff"
    assert shop.read("broken.py") == "def f( :\n"
    modes = shop.git("ls-files", "--format=%(objectmode)", "link.py", "run", "vendor")
    assert modes.split() == ["120000", "100755", "160000"]
    shop.git("fsck", "--strict")


def test_upstream_moved_the_file_before_and_after(shop, command):
    edit(shop, "'first'", "'mine'")
    on(shop, "main").git("mv", "shop/cart.py", "shop/basket.py")
    migrate(shop.commit()).git("mv", "shop/basket.py", "shop/bag.py")

    cross(shop.commit(), command)

    assert changed_lines(shop) == swapped("first", "mine")
    assert "mine" in shop.read("shop/bag.py")


def test_a_commit_in_the_middle_that_does_not_parse(shop):
    edit(edit(shop, "'first')", "'mine'"), "'mine'", "'mine')")
    edit(migrate(shop), '"third"', '"later"')

    cross(shop, "rebase")

    assert changed_lines(shop) == swapped("first", "mine")
    middle = changed_lines(shop, "main", "topic~")
    assert middle[-1] == "+               default='mine'" and len(middle) == 3


def test_merges_within_the_branch_keep_what_was_resolved_and_edited_in_them(shop, command):
    edit(on(shop, "side"), "'third'", "'side'")
    edit(on(shop, "main"), "'first'", "'theirs'")
    edit(on(shop, "topic"), "'first'", "'mine'")
    shop.git("merge", "-q", "side")
    shop.git("merge", "main", expect=1)
    resolved = CART.replace("'first'", "'both'").replace("'third'", "'side'")
    shop.commit({"shop/cart.py": resolved, "extra.py": "x = 'extra'\n"}, "Merge main")

    cross(migrate(shop), command)

    assert_settled(shop)
    added = [line.split('"')[1] for line in changed_lines(shop) if line[0] == "+"]
    assert added == ["extra", "both", "side"]
    if command == "rebase":
        assert subjects(shop) == ["Use 'mine'", "Use 'side'", "Merge main"]


def test_a_branch_that_crossed_by_merging_can_still_be_rebased(shop):
    cross(migrate(edit(shop, "'first'", "'mine'")), "merge")
    edit(shop, '"mine"', '"again"')
    edit(on(shop, "main"), '"third"', '"later"')

    cross(shop, "rebase")

    assert subjects(shop) == ["Use 'mine'", 'Use "again"']
    assert changed_lines(shop, "main", "topic~") == swapped("first", "mine")


def test_a_commit_that_upstream_already_has_is_dropped(shop):
    edit(edit(shop, "'first'", "'one'"), "'one'", "'two'")
    edit(on(shop, "main"), "'first'", "'one'", message="Take it early")

    assert "Dropped" in cross(migrate(shop), "rebase")

    assert subjects(shop) == ["Use 'two'"]
    assert changed_lines(shop) == swapped("one", "two")


def test_an_edit_that_upstream_made_too_and_took_back_later_is_kept(shop, command):
    edit(shop, "'first'", "'mine'")
    edit(on(shop, "main").write({"README.md": "Tried\n"}), "'first'", "'mine'")
    edit(migrate(shop), '"mine"', '"first"')

    cross(shop, command)

    assert changed_lines(shop) == swapped("first", "mine")


def test_a_branch_that_was_formatted_by_hand_first(shop, command):
    edit(shop, "'first'", "'mine'").ruff("format", "shop")
    edit(on(shop.commit(message="Format"), "main"), "'second'", "'earlier'")

    cross(migrate(shop), command)

    assert changed_lines(shop) == swapped("first", "mine")
    assert subjects(shop)[:2] == ["Use 'mine'", "Format"]


def test_suppressions_and_import_order_are_guarded(shop):
    roots = "from math import sqrt\nfrom cmath import sqrt  # noqa: F811\n\nprint(sqrt(1))\n"
    names = ", ".join(f"name_{n}" for n in range(10))
    shop.commit({"roots.py": roots, "api.py": f"from shop.cart import {names}  # noqa: F401\n"})

    report = cross(migrate(shop), "rebase")

    shop.ruff("check", "--fix", "roots.py")
    assert shop.read("roots.py") == roots
    assert "roots.py  imports not sorted: another `sqrt` would win" in report
    shop.ruff("check", "api.py")
    shop.ruff("format", "--check", "api.py")


def test_a_file_that_fails_the_proof_is_left_and_the_hooks_leave_it_too(shop, command):
    edit(shop, "'first'", "'mine'")
    # The formatter would change the text of the inner field.
    nested = "x  = f\"{t'{1+1}'}\"\n"
    shop.commit({"new/ruff.toml": 'target-version = "py314"\n', "new/nested.py": nested})
    shop.commit({"ok.py": "x  = 1\n"})
    on(shop, "main").commit({"new/ruff.toml": 'target-version = "py314"\n'})

    report = cross(migrate(shop), command)

    assert "new/nested.py  not reformatted: formatting it would change its syntax tree" in report
    assert (shop.read("new/nested.py"), shop.read("ok.py")) == (nested, "x = 1\n")
    shop.ruff("format", "--check", ".")
    assert_settled(shop)


def test_only_the_branchs_own_violations_are_listed(shop, command):
    shop.commit({"shop/cart.py": f"{CART}\n\nprint(mine)\n"})
    edit(migrate(shop), '"first"', "theirs")

    report = cross(shop, command)

    assert "reject 1 violation" in report
    assert "shop/cart.py:21  F821 Undefined name `mine`" in report


def test_autocrlf_in_a_linked_worktree(shop, command, tmp_path):
    migrate(edit(shop, "'first'", "'mine'")).git("config", "core.autocrlf", "true")
    shop.git("worktree", "add", "-q", tmp_path / "linked", "topic")

    shop.ruffshift(command, "main", cwd=tmp_path / "linked" / "shop")

    assert changed_lines(shop) == swapped("first", "mine")
    assert b'"mine")\r\n' in (tmp_path / "linked/shop/cart.py").read_bytes()
    assert shop.git("status", "--porcelain", cwd=tmp_path / "linked") == ""


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="signing needs ssh-keygen")
def test_commits_are_signed_if_the_user_signs(shop, command, tmp_path):
    migrate(edit(shop, "'first'", "'mine'"))
    shop.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    shop.git("config", "gpg.format", "ssh")
    shop.git("config", "commit.gpgSign", "true")
    shop.git("config", "user.signingKey", os.fspath(tmp_path / "missing"))
    on(shop, "topic").refusal(command, "main")
    shop.git("config", "user.signingKey", os.fspath(tmp_path / "key"))

    cross(shop, command)

    assert "BEGIN SSH SIGNATURE" in shop.git("cat-file", "commit", "HEAD")


@pytest.mark.parametrize("is_package", [False, True])
def test_a_dollar_sign_in_the_path_of_the_checkout(shop, command, tmp_path, is_package):
    if is_package:  # then ruff is shown the top folder's real name
        on(shop, "main").commit({"__init__.py": ""})
    edit(on(shop, "topic"), "'first'", "'mine'").commit({"new.py": "print( undefined )\n"})
    moved = Project(shutil.copytree(migrate(shop).path, tmp_path / "$x"))

    report = cross(moved, command)

    assert_settled(moved)
    assert changed_lines(moved) == ["+print(undefined)", *swapped("first", "mine")]
    assert "new.py:1  F821" in report
