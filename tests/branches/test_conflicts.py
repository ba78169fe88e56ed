"""True conflicts, dry runs and refusals."""

import pytest

from tests.branches.story import (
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

NO_EDITOR = {"GIT_EDITOR": "true"}


@pytest.fixture
def clash(request, shop):
    """The middle commit of three edits a line that main edits too."""
    shop.commit({"shop/new.py": "x = 'new'\n"}, "Add")
    edit(edit(shop, "'first'", "'mine'"), "'third'", "'last'")
    if getattr(request, "param", None) == "before":
        migrate(edit(on(shop, "main"), "'first'", "'theirs'"))
    else:
        edit(migrate(shop), '"first"', '"theirs"')
    return on(shop, "topic")


@pytest.mark.parametrize("clash", ["before", "after"], indirect=True)
def test_a_true_conflict_is_gits_own_and_can_be_aborted_or_continued(clash, command):
    before = clash.snapshot()
    assert "shop/cart.py  both sides changed it" in cross(clash, command, expect=1)
    clash.git(command, "--abort")
    assert clash.snapshot() == before
    assert clash.git("branch", "--show-current") == "topic"

    cross(clash, command, expect=1)
    assert clash.git("diff", "--name-only", "--diff-filter=U") == "shop/cart.py"
    lines = clash.read("shop/cart.py").splitlines(keepends=True)
    start = lines.index("<<<<<<< HEAD\n")
    sides = {f'    return max(items, default="{word}")\n' for word in ("mine", "theirs")}
    assert {lines[start + 1], lines[start + 3]} == sides
    lines[start : start + 5] = ['    return max(items, default="both")\n']
    clash.write({"shop/cart.py": "".join(lines)}).git("add", "-u")
    clash.git(command, "--continue", env=NO_EDITOR)

    assert_settled(clash)
    added = [line.split('"')[1] for line in changed_lines(clash) if line[0] == "+"]
    assert added == ["both", "last", "new"]
    assert subjects(clash)[:3] == ["Add", "Use 'mine'", "Use 'last'"]


def test_edits_to_neighbouring_lines_of_the_old_style_still_conflict(shop):
    edit(shop, "'first'", "'mine'")
    edit(migrate(shop), "max(items", "max(things")

    assert "shop/cart.py" in cross(shop, "merge", expect=1)


def test_a_dry_run_names_the_conflicts_and_writes_nothing(clash, command):
    def everything():
        return {p: p.read_bytes() for p in clash.path.rglob("*") if p.is_file()}

    before = everything()

    report = clash.ruffshift(command, "main", "--dry-run", expect=1).stdout

    assert "True conflicts in 1 file\n  shop/cart.py" in report
    assert everything() == before


def test_an_edit_to_a_config_that_the_migration_deleted_is_not_dropped(shop, command):
    edit(edit(shop, "'first'", "'mine'"), "pep8", "google", ".style.yapf")

    assert "upstream deleted it" in cross(migrate(shop), command, expect=1)

    assert "google" in shop.read(".style.yapf")
    shop.git("rm", "-q", ".style.yapf")
    shop.git(command, "--continue", env=NO_EDITOR)
    assert changed_lines(shop) == swapped("first", "mine")


def test_refusals(shop):
    on(migrate(edit(shop, "'first'", "'mine'")), "topic")
    assert "no such branch" in shop.refusal("rebase", "nowhere")
    assert "no remote" in shop.refusal("rebase")
    shop.write({".git-blame-ignore-revs": "untracked\n"})
    assert ".git-blame-ignore-revs" in shop.refusal("rebase", "main")
    shop.write({"README.md": "edited\n"})
    assert "README.md: has uncommitted changes" in shop.refusal("rebase", "main")


def test_the_default_is_upstreams_default_branch_even_in_a_fork(shop, tmp_path):
    migrate(edit(shop, "'first'", "'mine'")).git("clone", "-q", "-b", "topic", ".", tmp_path / "c")
    clone = Project(tmp_path / "c")
    assert "Merge origin/main into topic (the" in clone.ruffshift("merge", "--dry-run").stdout
    clone.git("remote", "add", "-f", "upstream", shop.path)
    pushed = shop.git("rev-parse", "topic")

    assert "onto upstream/main" in clone.ruffshift("rebase").stdout

    assert changed_lines(clone, "upstream/main", "topic") == swapped("first", "mine")
    assert shop.git("rev-parse", "topic") == pushed
