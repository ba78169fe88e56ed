"""`topic` is a release branch here, which stays in the old style."""

import pytest

from tests.branches.story import CART, changed_lines, edit, migrate, on, ruffshift

TABLE = "T = [1,  2]  # yapf: disable\n"


def pick(project, *arguments, branch="topic", expect=0):
    return ruffshift(on(project, branch), "cherry-pick", *arguments, expect=expect)


def subjects(project, count):
    return project.git("log", "--reverse", "--format=%s", f"-{count}").splitlines()


def shared(shop, files):
    on(shop, "main").commit(files)
    on(shop, "topic").git("merge", "-q", "main")
    return shop


def test_a_backport_changes_only_its_words_and_is_recorded_as_git_records_it(shop):
    migrate(edit(shop, "'third'", "'stable'"))
    author = ("--author=Zoë <zoe@example.com>", "--date=2020-02-03T04:05:06+0530")
    for word, message in [("first", "Één\n\n# 12 stays"), ("second", "Two\n\nAcked-by: Zoë")]:
        shop.write({"shop/cart.py": shop.read("shop/cart.py").replace(f'"{word}"', '"fixed"')})
        shop.git("commit", "-qa", *author, "--cleanup=verbatim", "-m", message)
    before = on(shop, "topic").snapshot()
    assert "Would make" in pick(shop, "main~2..main", "--dry-run")
    assert shop.snapshot() == before

    pick(shop, "-x", "main~2..main")

    expected = CART.replace("'first'", "'fixed'").replace("'second'", "'fixed'")
    assert shop.read("shop/cart.py") == expected.replace("'third'", "'stable'")
    assert shop.git("diff", "--name-only", "topic~2") == "shop/cart.py"
    log = ("log", "-2", "--format=%an %ae %ai %B")
    ours = shop.git(*log)
    shop.git("switch", "-q", "--detach", "main~2")
    shop.git("cherry-pick", "-x", "main~2..main")
    assert ours == shop.git(*log)


def test_a_range_that_spans_the_migration(shop):
    edit(migrate(edit(on(shop, "main"), "'first'", "'before'")), '"third"', '"after"')
    assert "of the migration itself" in on(shop, "topic").refusal("cherry-pick", "main~2")

    assert "3 commits of the migration" in pick(shop, "..main")

    expected = CART.replace("'first'", "'before'").replace("'third'", "'after'")
    assert shop.read("shop/cart.py") == expected
    assert shop.git("diff", "--name-only", "topic~2") == "shop/cart.py"


def test_commits_go_to_the_new_style_in_the_order_given(shop):
    edit(edit(edit(shop, "'first'", "'one'"), "'second'", "'two'"), "'one'", "'first'")
    migrate(shop)

    pick(shop, "topic~", "topic~2", "topic", branch="main")

    assert subjects(shop, 3) == ["Use 'two'", "Use 'one'", "Use 'first'"]
    assert changed_lines(shop, "main~3", "main") == [
        '-    return min(items, default="second")',
        '+    return min(items, default="two")',
    ]


@pytest.mark.parametrize("way_on", ["--continue", "--skip", "--abort"])
def test_a_true_conflict_is_an_ordinary_one(shop, way_on):
    head = edit(shop, "'second'", "'stable'").git("rev-parse", "HEAD")
    migrate(shop)
    for word in ("first", "second", "third"):
        edit(shop, f'"{word}"', f'"{word}!"', message=word)

    report = pick(shop, "main~3..main", expect=1)

    assert 'at "second"' in report and "shop/cart.py" in report
    text = shop.read("shop/cart.py")
    ours, theirs = (f"               default='{word}')\n" for word in ("stable", "second!"))
    assert f"<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> " in text
    resolved = CART.replace("'first'", "'first!'").replace("'second'", "'both'")
    shop.write({"shop/cart.py": resolved}).git("add", "shop")
    shop.git("cherry-pick", way_on, env={"GIT_EDITOR": "true"})
    assert shop.git("status", "--porcelain") == "" and not shop.exists(".git/sequencer")
    if way_on == "--abort":
        assert shop.git("rev-parse", "HEAD") == head
        return
    expected = resolved.replace("'third'", "'third!'")
    if way_on == "--skip":
        expected = expected.replace("'both'", "'stable'")
    assert shop.read("shop/cart.py") == expected
    messages = shop.git("log", "--format=%B", f"{head}..")
    assert messages.count("cherry picked from") == 2 + (way_on == "--continue")
    assert shop.git("rev-parse", "main") in messages


def test_empty_merge_and_root_commits_and_bad_names(shop):
    edit(migrate(edit(shop, "'first'", "'same'")), '"first"', '"same"')
    assert "changes nothing here" in pick(shop, "main", expect=1)
    shop.git("cherry-pick", "--skip")

    edit(on(on(shop, "main"), "side"), '"second"', '"side"')
    on(shop, "main").git("merge", "-q", "--no-ff", "side")
    on(shop, "topic")
    assert "is a merge" in shop.refusal("cherry-pick", "main")
    assert "no parent 3" in shop.refusal("cherry-pick", "-m", "3", "main")
    assert "nowhere: no such" in shop.refusal("cherry-pick", "side", "nowhere")
    assert "holds no commit" in shop.refusal("cherry-pick", "main..side")
    pick(shop, "-m", "1", "main")
    assert changed_lines(shop, "topic~", "topic")[-1] == "+               default='side')"

    shop.git("switch", "-q", "--orphan", "apart")
    pick(shop.commit({"apart.py": "x = 'a'\n"}), "apart")
    assert shop.read("apart.py") == "x = 'a'\n"


def test_nothing_of_the_migration_comes_along(shop):
    moved = "def f():\n    # yapf: disable\n    t = [1,  2]\n    # yapf: enable\n    return t\n"
    shared(shop, {"a.py": "print( one )\nprint(two)\n", "b.py": TABLE + "\n\n" + moved})
    config = migrate(shop).read("pyproject.toml")
    table, _, function = shop.read("b.py").partition("\n\n\n")
    assert "F821=2" in config and "fmt: " in function
    config = config.replace("F821=2", "F821=1").replace('"shop"', '"store"', 1)
    files = {"a.py": "print(1)\nprint(two)\n", "b.py": table.replace("2", "3") + "\n"}
    shop.commit(
        {**files, "c.py": function, "pyproject.toml": config, "d/ruff.toml": "fix = true\n"}
    )

    assert "Left out" in pick(shop, "main")

    assert shop.read("pyproject.toml") == '[project]\nname = "store"\nrequires-python = ">=3.9"\n'
    assert shop.read("a.py") == "print( 1 )\nprint(two)\n"
    assert shop.read("b.py") == TABLE.replace("2", "3")
    assert shop.read("c.py") == moved
    assert not shop.exists("d")


def test_files_that_were_renamed_and_deleted(shop):
    shop.git("mv", "shop/cart.py", "shop/basket.py")
    migrate(shop.commit()).git("mv", "shop/cart.py", "shop/bag.py")
    edit(shop.commit().write({"shop/till.py": None}), '"first"', '"fixed"', "shop/bag.py")

    pick(shop, "main")

    assert shop.read("shop/basket.py") == CART.replace("'first'", "'fixed'")
    assert shop.git("ls-files", "shop").split() == ["shop/__init__.py", "shop/basket.py"]


def test_code_that_cannot_be_checked_is_a_conflict(shop):
    edit(migrate(shop), '"first")', '"first"')

    pick(shop, "main", expect=1)

    assert "<<<<<<<" in shop.read("shop/cart.py")


def test_a_release_branch_merges_up_again_and_again(shop):
    edit(migrate(shop), '"third"', '"later"')
    for old, new in [("first", "one"), ("one", "two"), ("two", "first")]:
        on(shop, "topic").write({"shop/new.py": f"x = {{ '{new}':1 }}\n"})
        edit(shop, f"'{old}'", f"'{new}'")

        ruffshift(on(shop, "main"), "merge", "topic")

        assert f'max(items, default="{new}")' in shop.read("shop/cart.py")
        assert shop.read("shop/new.py") == f'x = {{"{new}": 1}}\n'
        assert shop.git("rev-parse", "main^2") == shop.git("rev-parse", "topic")
    assert "later" in shop.read("shop/cart.py")


def test_a_conflict_on_the_way_up_names_the_sides_rightly(shop):
    edit(edit(shop, "'first'", "'stable'"), "'first'", "'stable'", "shop/till.py")
    edit(migrate(shop).write({"shop/till.py": None}), '"first"', '"main"')

    assert "upstream changed it, and you deleted it" in ruffshift(shop, "merge", "topic", expect=1)

    ours, theirs = (f'    return max(items, default="{word}")\n' for word in ("main", "stable"))
    assert f"<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> topic" in shop.read("shop/cart.py")


def test_a_fork_that_migrated_too(shop):
    edit(shop, "'first'", "'fork'").commit({"own.py": "print( undefined )\n"})
    ruffshift(shop, "migrate", "--quote-style=double")
    reformats = [shop.git("rev-parse", "HEAD~")]
    edit(on(shop, "main"), "'second'", "'earlier'").commit({"new.py": "print( missing )\n"})
    reformats.append(migrate(shop).git("rev-parse", "HEAD~"))
    for old, new in [("third", "one"), ("one", "two")]:
        edit(on(shop, "main"), f'"{old}"', f'"{new}"')

        ruffshift(on(shop, "topic"), "merge", "main")

        assert all(f'"{word}"' in shop.read("shop/cart.py") for word in ("fork", "earlier", new))
    assert all(oid in shop.read(".git-blame-ignore-revs") for oid in reformats)
    assert shop.parked() == {"new.py": {"F821": 1}, "own.py": {"F821": 1}}
    shop.assert_green()


def test_edits_to_code_that_a_payoff_rewrote(shop):
    def guarded(call):
        return f"try:\n    {call}\nexcept OSError:\n    pass\n"

    def suppressed(call):
        return f"with contextlib.suppress(OSError):\n    {call}\n"

    start, kept = "import os\n\nNAME = 'name'\n\n", guarded("os.remove('kept')")
    text = start + guarded("os.remove('gone')") + "\nSIZE = 'size'\n\n" + kept
    check = "print('word', not 'a' in 'b',\n      'end')\n"
    shared(shop, {"deleted.py": text, "added.py": start + kept, "word.py": check})
    migrate(shop, "--extend-select=SIM105")
    ruffshift(shop, "unignore", "--commit", "--unsafe-fixes")
    edit(shop, suppressed('os.remove("gone")') + "\n", "", "deleted.py", "Delete")
    new = "\n" + suppressed('os.remove("new")')
    shop.commit({"added.py": shop.read("added.py") + new})
    edit(shop, "word", "other", "word.py")

    pick(shop, "main~3..main")

    assert shop.read("word.py") == check.replace("word", "other")
    assert shop.read("deleted.py") == start + "SIZE = 'size'\n\n" + kept
    assert shop.read("added.py") == "import contextlib\n" + start + kept + new
