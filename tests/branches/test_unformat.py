import ast

from hypothesis import given
from hypothesis import strategies as st

from ruffshift.branches.old_style_merge import in_old_style

CALLS = st.lists(st.lists(st.sampled_from("abcé"), min_size=1, max_size=4), min_size=1, max_size=4)


def written(calls, quote, gap, newline):
    lines = (f"f({gap.join(quote + word + quote for word in words)})\n" for words in calls)
    return "".join(lines).replace("\n", newline).encode()


@given(CALLS, CALLS, st.sampled_from(["\n", "\r\n", "\r"]))
def test_the_result_is_the_later_code(before, after, newline):
    old = written(before, "'", ",\n  ", newline)
    formatted, later = (written(calls, '"', ", ", newline) for calls in (before, after))

    result = in_old_style(old, formatted, later)

    assert ast.dump(ast.parse(result)) == ast.dump(ast.parse(later))
    assert in_old_style(old, formatted, formatted) == old


def test_lines_that_the_edit_did_not_touch_stay_as_they_were():
    old = b"x = f('a',\n      'b',\n      'c')\n"
    later = b'# New\nx = f(\n    "a",\n    "b",\n    "z",\n)\n'

    result = in_old_style(old, b'x = f("a", "b", "c")\n', later)

    assert result == b"# New\nx = f('a',\n      'b',\n      \"z\")\n"
