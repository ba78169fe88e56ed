"""The stored format."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruffshift.config import globs
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.debt import ledger
from ruffshift.debt.ledger import Ledger
from ruffshift.model import UserError
from tests.support import FIXTURES

TEAMS = '[lint.per-file-ignores]\n"./a" = ["E"]  # ours\n\n[format]\n'
NAMES = st.text("ab,[]{}*?\\\"'#é !", min_size=1, max_size=3).filter(lambda name: "\\" not in name)
PATHS = st.lists(NAMES, min_size=1, max_size=2).map("/".join)
RULES = st.dictionaries(st.sampled_from(["E501", "F401", "B006"]), st.integers(1, 20), min_size=1)
COUNTS = st.dictionaries(PATHS, RULES, max_size=8)


def read(text, name="ruff.toml"):
    return Ledger(RuffConfig(name, text))


@pytest.mark.parametrize("single_keys", [300, 1])
@given(st.lists(COUNTS, min_size=1, max_size=3), st.randoms(), st.sampled_from(["\n", "\r\n"]))
def test_any_series_of_counts_is_stored_exactly(single_keys, series, random, newline):
    text = start = TEAMS.replace("\n", newline)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ledger, "MAX_SINGLE_KEYS", single_keys)
        for added in series:
            kept = {
                path: {rule: count for rule, count in rules.items() if random.random() < 0.8}
                for path, rules in read(text).counts.items()
            }
            counts = {path: rules for path, rules in (kept | added).items() if rules}
            text = read(text).render(counts)
            assert read(text).counts == counts
            table = tomllib.loads(text)["lint"]["per-file-ignores"]
            for rule in ("E501", "F401", "B006"):
                ignored = globs.matcher(key for key, rules in table.items() if rule in rules)
                assert set(filter(ignored, counts)) == {
                    path for path in counts if rule in counts[path]
                }
    assert read(text).render({}) == start


def test_many_files_share_keys_and_one_change_touches_one_line():
    counts = {f"pkg/d{n // 20}/m{n}.py": {"E501": 2} for n in range(1000)}
    text = read(TEAMS).render(counts)
    assert text.count("ruffshift:") == 20
    del counts["pkg/d3/m70.py"]
    assert len(set(read(text).render(counts).split("\n")) - set(text.split("\n"))) == 1


@pytest.mark.parametrize(
    "path", sorted((FIXTURES / "parked").glob("*.toml")), ids=lambda path: path.stem
)
def test_entries_survive_other_formatters_and_hand_edits(path):
    stored = read(path.read_text("utf-8"), "pyproject.toml")
    expected = {
        "shop/cart.py": {"E501": 3, "SIM108": 1},
        "a/one.py": {"F401": 1},
        "a/two.py": {"F401": 2},
    }
    assert stored.counts == expected
    lower = {"shop/cart.py": {"E501": 1}, "a/two.py": {"F401": 2}, "new.py": {"E711": 1}}
    assert read(stored.render(lower), "pyproject.toml").counts == lower


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('"./a.py" = ["E501"]  # ruffshift: E501=many', "should read like"),
        ('"./a.py" = ["E501"]  # ruffshift:', "should read like"),
        ('"./a.py" = ["E501", "F401"]  # ruffshift: E501=1', "no count for F401"),
        ('"./{a,b}.py" = ["E501"]  # ruffshift: E501=1', "2 file"),
        ('"./*.py" = ["E501"]  # ruffshift: E501=1', "is a pattern"),
        ('# ruffshift: E501=1\n"./a.py" = ["E501"]', "a line of its own"),
        ("[format]  # ruffshift: E501=1", "not on a per-file-ignores entry"),
    ],
)
def test_a_damaged_mark_names_its_line(line, cause):
    with pytest.raises(UserError, match=rf"ruff\.toml:2: .*{cause}"):
        read(f"[lint.per-file-ignores]\n{line}\n")


def test_a_conflict_about_anything_else_is_left_alone():
    def conflict(ours, theirs):
        return (
            f"[lint.per-file-ignores]\n<<<<<<< a\n{ours}\n||||||| b\n=======\n{theirs}\n>>>>>>> c\n"
        )

    entry = '"./a.py" = ["E501"]  # ruffshift: E501={}'
    assert read(
        ledger.resolve_conflict("ruff.toml", conflict(entry.format(1), entry.format(2)))
    ).counts == {"a.py": {"E501": 2}}
    assert ledger.resolve_conflict("ruff.toml", conflict(entry.format(1), '"b.py" = ["F"]')) is None
