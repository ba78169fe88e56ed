import pytest

from ruffshift.branches.blame import BLAME_FILE, repairs
from ruffshift.git.repo import Repo
from tests.branches.story import edit, migrate, on


def repo(path):
    return Repo.find(str(path))


@pytest.mark.parametrize("how", ["squash", "rebase"])
def test_a_dead_hash_is_traced_to_the_commit_that_took_its_place(shop, how, tmp_path):
    reformat = migrate(shop).git("rev-parse", "HEAD~")
    assert list(repairs(repo(shop.path))) == []
    on(shop, "topic").commit({"README.md": "Moved on\n"})
    if how == "squash":
        shop.git("merge", "-q", "--squash", "main")
        replacement = shop.commit(message="Tidy up").git("rev-parse", "HEAD")
    else:
        shop.git("cherry-pick", "topic..main")
        replacement = shop.git("rev-parse", "HEAD~")
    edit(shop, "first", "later", message="Reformat with ruff")
    shop.git("clone", "-q", "--no-local", "--single-branch", ".", tmp_path / "clone")
    shop.git("clone", "-q", "--no-local", "--depth=3", ".", tmp_path / "shallow")

    assert repairs(repo(shop.path)) == repairs(repo(tmp_path / "clone")) == {reformat: replacement}
    assert list(repairs(repo(shop.path))) == [reformat]
    assert list(repairs(repo(tmp_path / "shallow"))) == []


def test_a_dead_hash_that_is_not_about_ruff_is_left_alone(shop):
    edit(shop.write({BLAME_FILE: f"# New licence header\n{'1' * 40}\n"}), "first", "later")
    assert list(repairs(repo(shop.path))) == []


def test_a_later_commit_that_only_speaks_of_a_format_is_not_the_replacement(shop):
    shop.ruff("format", ".")
    replacement = shop.commit(message="Apply ruff").git("rev-parse", "HEAD")
    edit(shop, 'max(items, default="first")', "format(today)", message="Fix the date format")
    shop.commit({BLAME_FILE: f"# ruff\n{'1' * 40}\n"})

    assert repairs(repo(shop.path)) == {"1" * 40: replacement}
