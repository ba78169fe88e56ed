import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruffshift.config import toml, toml_edit
from ruffshift.model import UserError

NAMES = st.sampled_from(["a", "b", "c-d", "e f", "é", 'q"', "#"])
SCALARS = st.integers(0, 9) | st.booleans() | st.text("a\"'\\#[]{},=\n\x7fé", max_size=6)
VALUES = SCALARS | st.lists(SCALARS, max_size=3)
TABLES = st.recursive(
    st.dictionaries(NAMES, VALUES, min_size=1, max_size=3),
    lambda tables: st.dictionaries(NAMES, VALUES | tables, min_size=1, max_size=3),
    max_leaves=6,
)


@st.composite
def documents(draw):
    """Any data, with each table spelled as a header, as dotted keys or inline, and with comments."""

    def spell(table, header, dotted):
        lines, later = [], []
        for name, value in table.items():
            how = (
                draw(st.sampled_from(["header", "dotted", "inline"]))
                if isinstance(value, dict)
                else "inline"
            )
            if how == "header" and not dotted:
                later.append((name, value))
            elif how != "inline":
                lines += spell(value, header, (*dotted, name))
            else:
                text = toml.render(value)
                if isinstance(value, list) and draw(st.booleans()):
                    text = (
                        "[\n"
                        + "".join(f"  {toml.render(item)},  # item ]\n" for item in value)
                        + "]"
                    )
                lines.append(
                    f"{toml.render_key((*dotted, name))} = {text}"
                    + draw(st.sampled_from(["", "  # note"]))
                )
        for name, value in later:
            lines += [
                "",
                "# about it",
                f"[{toml.render_key((*header, name))}]",
                *spell(value, (*header, name), ()),
            ]
        return lines

    return draw(st.sampled_from(["\n", "\r\n"])).join(
        [*"\n".join(spell(draw(TABLES), (), ())).split("\n"), ""]
    )


def keys(data, prefix=()):
    for name, value in data.items():
        yield (*prefix, name), value
        if isinstance(value, dict):
            yield from keys(value, (*prefix, name))


def assert_tidy(before, after):
    assert after.count("# about it") == before.count("# about it")
    assert after.count("\r\n") in ((0,) if "\r" not in before else (after.count("\n"),))


@given(documents(), st.data(), VALUES)
def test_setting_a_key_in_any_table(text, data, value):
    tables = [(), *(key for key, held in keys(tomllib.loads(text)) if isinstance(held, dict))]
    key = data.draw(st.sampled_from(tables)) + data.draw(
        st.sampled_from([("new",), ("new", "deeper")])
    )
    after = toml_edit.set_value(text, "f", key, value)
    assert toml.lookup(tomllib.loads(after), key) == value
    assert_tidy(text, after)


@given(documents(), st.data())
def test_deleting_any_key_or_table(text, data):
    key, _ = data.draw(st.sampled_from(list(keys(tomllib.loads(text)))))
    after = toml_edit.delete(text, "f", key)
    assert toml.lookup(tomllib.loads(after), key) is None


@given(documents(), st.data(), st.lists(SCALARS, min_size=1, max_size=2))
def test_items_can_be_added_and_taken_out_again(text, data, items):
    for key, value in keys(tomllib.loads(text)):
        if isinstance(value, list):
            longer = toml_edit.append(
                text, "f", key, items, data.draw(st.sampled_from(["", "why"]))
            )
            assert toml.lookup(tomllib.loads(longer), key) == value + items
            assert_tidy(text, longer)
            doomed = data.draw(st.sets(st.sampled_from(range(len(value + items)))))
            rest = toml.lookup(tomllib.loads(toml_edit.remove_items(longer, "f", key, doomed)), key)
            assert rest == [item for index, item in enumerate(value + items) if index not in doomed]


@pytest.mark.parametrize("depth", [100, 100_000])
def test_nesting_past_the_limit_is_refused(depth):
    with pytest.raises(UserError, match="levels deep"):
        toml.parse(f"a = {'[' * depth}{']' * depth}", "f")


@pytest.mark.parametrize(
    ("before", "comment", "after"),
    [
        ('a = ["x"]\n', "why", 'a = [\n    "x",\n    "new",  # why\n]\n'),
        ('a = ["x"]  # old\n', "why", 'a = [\n    "x",  # old\n    "new",  # why\n]\n'),
        ("a = []\n", "one\ntwo", 'a = [\n    # one\n    # two\n    "new",\n]\n'),
        ('a = [\n  # old\n  "x",\n]\n', "why", 'a = [\n  # old\n  "x",\n  # why\n  "new",\n]\n'),
        ('a = [\n  # old\n  "x",\n]\n', "", 'a = [\n  # old\n  "x",\n\n  "new",\n]\n'),
    ],
)
def test_a_new_item_never_stands_under_anothers_comment(before, comment, after):
    for newline in ("\n", "\r\n"):
        edited = toml_edit.append(before.replace("\n", newline), "f", ("a",), ["new"], comment)
        assert edited == after.replace("\n", newline)


def test_a_new_table_leaves_a_trailing_comment_with_its_own_table():
    text = "[tool.ruff]\nfix = true\n# preview = true\n\n# Types\n[tool.mypy]\n"
    edited = toml_edit.set_value(text, "f", ("tool", "ruff", "lint", "select"), [])
    assert edited == text.replace("\n# Types", "\n[tool.ruff.lint]\nselect = []\n\n# Types")


def test_per_file_ignores_stay_last():
    text = "[lint]\nselect = []\n\n[lint.per-file-ignores]\na = []\n"
    edited = toml_edit.set_value(text, "f", ("format", "exclude"), [])
    assert edited == text.replace("[lint.per", "[format]\nexclude = []\n\n[lint.per")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a = 1\n\n# Style\n[tool.black]\nb = 1\n# c = 2\n\n# D\n[d]\n", "a = 1\n\n# D\n[d]\n"),
        ("a = 1\n# b = 2\n[tool.black]\n# D\n[d]\n", "a = 1\n# b = 2\n# D\n[d]\n"),
        ("# Copyright Black Ltd\n[tool.black]\n[d]\n", "# Copyright Black Ltd\n[d]\n"),
        ("# For Black\n[tool.black]\n\n[d]\n", "[d]\n"),
    ],
)
def test_a_removed_table_takes_its_own_comments(before, after):
    assert toml_edit.delete(before, "f", ("tool", "black")) == after


def test_a_comment_that_repeats_a_number_follows_it():
    text = "a = 80\n# Up to 80.\nwidth = 80  # not 800, see issues/80\n"
    edited = toml_edit.set_value(text, "f", ("width",), 88)
    assert edited == "a = 80\n# Up to 88.\nwidth = 88  # not 800, see issues/80\n"
