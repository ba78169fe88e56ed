"""Edits at a fragment's positions give the intended value, in every style of scalar."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.callers import shell
from ruffshift.callers.formats import yaml_scalars
from ruffshift.config.yaml_nodes import documents, documents_if_valid
from ruffshift.text import BOM, apply_edits

WORDS = st.sampled_from(["a", "it's", '"é"', "\\", "#", "x:", "[1,2]", "😀", "$X", "-", "\x07"])
GAPS = st.sampled_from([" ", "  ", "\n", "\n\n", "\n  ", "\t"])
PARTS = st.lists(st.tuples(WORDS, GAPS).map("".join), max_size=6).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    before=PARTS,
    after=PARTS,
    style=st.sampled_from([None, "'", '"', "|", ">"]),
    is_flow=st.booleans(),
    newline=st.sampled_from(["\n", "\r\n"]),
    mark=st.sampled_from(["", BOM]),
)
def test_an_edit_gives_the_intended_value(before, after, style, is_flow, newline, mark):
    value = f"{before}black {after}."
    text = mark + yaml.dump(
        {"run": [value, "other"]},
        default_style=style,
        default_flow_style=is_flow,
        width=20,
        line_break=newline,
        allow_unicode=bool(mark),
    )
    fragment = yaml_scalars.fragment(text, documents(text, "")[0]["run"].items[0])
    assert fragment.text == value
    edit = (*fragment.span(len(before), len(before) + 5), "ruff check --select E,F")
    new = apply_edits(text, yaml_scalars.keep_valid(text, [edit]))
    assert yaml.safe_load(new) == {"run": [f"{before}ruff check --select E,F {after}.", "other"]}


@pytest.mark.parametrize(
    "written",
    [
        "|\n    one\n    two\n",
        "&a !!str |2-  # why\n    one\n  two\n",
        ">\r\n  one\r\n\r\n  two\r\n",
        '"one\\ntwo"',
        "'one\n\n  two'",
        "one\n\n  two",
    ],
)
def test_a_line_can_be_added(written):
    text = f"run: {written}"
    script = yaml_scalars.script("ci.yml", text, documents(text, "")[0]["run"])
    end = shell.commands(script)[0].span.end
    new = apply_edits(text, [(end, end, f"{script.line_break}more")])
    assert yaml.safe_load(new)["run"].strip().split("\n") == ["one", "more", "two"]


def test_aliases_and_merge_keys_lead_to_where_a_value_is_written():
    root = documents("a: &a {x: &x one, y: two}\nb: {y: own, <<: *a}\nc: [*x]\n", "")[0]
    assert root["b"]["x"] is root["a"]["x"] is root["c"].items[0]
    assert root["b"]["y"].value == "own"
    assert not root["b"]["z"]["deeper"]


@pytest.mark.parametrize("text", ["", "a: [", "a: &a [*a]", "a: \udcff", "[" * 500])
def test_what_cannot_be_read_is_empty(text):
    assert documents_if_valid(text)[0].entries == {}
