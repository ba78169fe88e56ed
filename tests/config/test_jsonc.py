"""JSON with comments is edited by position, and stays valid."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.config import jsonc
from ruffshift.text import BOM, apply_edits

GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", " // a, ]\n  ", " /* b, */ "])


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    members=st.lists(st.tuples(GAPS, GAPS, st.booleans()), max_size=4),
    last_gap=GAPS,
    has_trailing_comma=st.booleans(),
    added=st.lists(st.just("new"), max_size=2),
)
def test_members_are_removed_and_added(members, last_gap, has_trailing_comma, added):
    written = [f'{before}"{n}"{after}' for n, (before, after, _) in enumerate(members)]
    comma = "," if has_trailing_comma and members else ""
    text = f"[{','.join(written)}{comma}{last_gap}]"
    holder = jsonc.parse(text)
    removed = [holder.children[n] for n, member in enumerate(members) if member[2]]
    new = apply_edits(text, jsonc.change(text, holder, removed, list(map(json.dumps, added))))
    plain = re.sub(r"//.*|/\*.*?\*/", "", new)
    if comma:
        plain = re.sub(r",\s*\]", "]", plain)
    kept = [str(n) for n, member in enumerate(members) if not member[2]]
    assert json.loads(plain) == kept + added


def test_a_comment_mark_in_a_string_is_text():
    assert jsonc.parse(BOM + '// top\n{"a": "http://x/*", }')["a"].string == "http://x/*"


@pytest.mark.parametrize("text", ["", "{", '{"a" 1}', "[1 2]", "[,]", "{} x", "/* [", "[" * 9999])
def test_what_is_not_valid_is_false(text):
    assert not jsonc.parse(text)
