import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruffshift.config import ini
from ruffshift.model import UserError

CODES = st.lists(st.sampled_from(["E1", "E203", "W5", "B950"]), unique=True)


def test_a_strict_reading_refuses_repeated_keys_and_keeps_comments():
    assert ini.parse("[a]\nb = 1\nb = 2  # c\n", "f")["a"] == {"b": "2"}
    assert ini.parse("[a]\nb = 2  # c\n", "f", strict=True)["a"] == {"b": "2  # c"}
    with pytest.raises(UserError, match="already exists"):
        ini.parse("[a]\nb = 1\nb = 2\n", "f", strict=True)


@given(CODES, CODES, st.sampled_from([",", ", ", "\n  ", "  # why\n  "]), st.booleans())
def test_setting_a_list_changes_nothing_else(old, new, separator, crlf):
    before, after = "[a]\nx = 1\n\n[b]\nextend_ignore =", "\ny = 2\n# About c.\n[c]\n"
    if crlf:
        before, after, separator = (s.replace("\n", "\r\n") for s in (before, after, separator))
    text = ini.set_value(f"{before} {separator.join(old)}{after}", "b", "extend-ignore", new)
    assert text.startswith(before) and text.endswith(after)
    listed = ini.parse(text, "f")["b"]["extend_ignore"]
    assert sorted(listed.replace(",", " ").split()) == sorted(new)
    assert ini.row_of_key(text, "b", "extend-ignore") == 5


@pytest.mark.parametrize(("old", "new"), [("E1", "W5"), ("E1, W5", "E1, W5"), ("E1, B9", "E1, W5")])
def test_items_join_the_first_line_if_only_comments_follow(old, new):
    template = "[a]\nselect = {}\n  # why\nb = 1\n"
    text = ini.set_value(template.format(old), "a", "select", new.split(", "))
    assert text == template.format(new)
