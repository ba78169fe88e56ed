"""Editing text by position."""

from hypothesis import given
from hypothesis import strategies as st

from ruffshift.text import apply_edits, with_emptied_lines

LINES = st.lists(st.lists(st.booleans(), max_size=3), max_size=5)


@given(LINES, st.sampled_from(["\n", "\r\n"]))
def test_a_line_goes_only_if_all_its_words_do(lines, newline):
    text = expected = ""
    edits = []
    for removed in lines:
        text += "  "
        for is_removed in removed:
            if is_removed:
                edits.append((len(text), len(text) + 2, ""))
            text += " x"
        text += newline
        if not (removed and all(removed)):
            expected += "  " + " x" * removed.count(False) + newline
    assert apply_edits(text, with_emptied_lines(text, edits)) == expected
