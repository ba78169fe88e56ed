"""Parked entries, and the branch's own edits to the config."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruffshift.branches import config_merge
from tests.branches.story import assert_settled, cross, edit, migrate, on
from tests.support import hook

ROOTS = "from math import sqrt\nfrom cmath import sqrt  # noqa: F811\n\nprint( sqrt(1) )\n"
UNDEFINED = "print(one)\nx = 1\ny = 2\nprint(two)\n"


@pytest.fixture
def indebted(shop):
    on(shop, "main").commit({"a.py": UNDEFINED, "b.py": "print(b)\n", "roots.py": ROOTS})
    on(shop, "topic").git("merge", "-q", "main")
    return shop


def test_entries_follow_the_files_that_the_branch_renames_and_deletes(indebted, command):
    indebted.git("mv", "roots.py", "shop/roots.py")
    indebted.commit({"b.py": None})

    assert "reject" not in cross(migrate(indebted), command)

    assert indebted.parked() == {"a.py": {"F821": 2}, "shop/roots.py": {"I001": 1}}
    assert indebted.read("shop/roots.py").startswith("from math")
    indebted.assert_green()


def test_conflicts_between_parked_entries_are_resolved_by_counting_again(indebted, command):
    migrate(indebted).git("branch", "-f", "topic")
    edit(indebted, "(one)", "(1)", "a.py").ruffshift("unignore")
    on(indebted.commit(), "topic").commit({"b.py": "print(2)\n"}).ruffshift("unignore")
    indebted.commit().git("merge-tree", "main", "topic", expect=1)
    indebted.git("branch", "-f", "both", "topic")

    cross(indebted, command)
    assert indebted.parked() == {"a.py": {"F821": 1}, "roots.py": {"I001": 1}}

    edit(on(indebted, "both"), "(two)", "(2)", "a.py").ruffshift("unignore")
    indebted.commit().ruffshift("merge", "main")
    assert indebted.parked() == {"roots.py": {"I001": 1}}


def test_settings_added_where_the_migration_adds_its_own(shop, command):
    additions = {
        "pyproject.toml": 'version = "2"\n\n[tool.mypy]\nstrict = true\n',
        ".pre-commit-config.yaml": hook("codespell"),
    }
    shop.commit({path: shop.read(path) + more for path, more in additions.items()})

    cross(migrate(shop), command)

    assert_settled(shop)
    data = tomllib.loads(shop.read("pyproject.toml"))
    assert (data["project"]["version"], set(data["tool"])) == ("2", {"mypy", "ruff"})
    hooks = shop.read(".pre-commit-config.yaml")
    assert "codespell" in hooks and "ruff-format" in hooks and "yapf" not in hooks


def test_a_setting_added_to_a_deleted_table_does_not_slide_into_another():
    base = b"[a]\nx = 1\n[b]\ny = 2\n"
    assert config_merge.merged("pyproject.toml", base, b"[a]\nx = 1\n", base + b"z = 3\n") is None


@pytest.mark.parametrize(
    ("path", "base", "line"),
    [
        ("setup.cfg", "[options]\ninstall_requires =\n    a\n", "    {}\n"),
        ("requirements/dev.txt", "a\n", "{}\n"),
        ("dev-reqs.pip", "\ufeffa\r\n", "{}\r\n"),
    ],
)
def test_lines_that_both_sides_add_to_a_list_are_all_kept(path, base, line):
    ours, theirs = line.format("ours"), line.format("theirs")
    texts = (text.encode() for text in (base, base + ours, base + theirs))
    assert config_merge.merged(path, *texts) == (base + theirs + ours).encode()


SETTINGS = st.dictionaries(st.sampled_from("abcde"), st.integers(0, 2))


@given(SETTINGS, SETTINGS, SETTINGS)
def test_merged_settings_hold_every_change_of_both_sides(base, ours, theirs):
    texts = ("".join(f"{k} = {v}\n" for k, v in s.items()).encode() for s in (base, ours, theirs))
    if (text := config_merge.merged("ruff.toml", *texts)) is not None:
        merged = tomllib.loads(text.decode())
        for key in "abcde":
            changes = {ours.get(key), theirs.get(key)} - {base.get(key)}
            assert merged.get(key) in (changes or {base.get(key)})
            assert len(changes - {None}) < 2


def test_a_key_that_both_sides_add_is_named_as_the_cause(shop, command):
    on(shop, "main").commit({"ruff.toml": "line-length = 79\n", "a.md": "```python\nx=1\n```\n"})
    on(shop, "topic").git("merge", "-q", "main")
    edit(shop, "'first'", "'mine'")
    edit(shop, "line-length", 'extend-exclude = ["x"]\nline-length', "ruff.toml")
    head = on(migrate(shop), "topic").git("rev-parse", "HEAD")

    assert "both sides add the same key" in shop.ruffshift(command, "main", expect=2).stderr

    assert shop.git("rev-parse", "HEAD") == head
