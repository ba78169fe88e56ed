"""Each regex means the same on every supported Python.

Before 3.11.5, as in Debian 12, `(?:ab)*+` keeps the input that its last, failed turn has read.
An atomic group gives that back, so `(?>ab)*+` is right everywhere.
"""

import ast
import re

import pytest

from tests.support import ROOT

ESCAPE_OR_SET = re.compile(r"\\.|\[\^?\]?(?:[^]\\]|\\.)*\]", re.S)
BRACKET = re.compile(r"\((?:\?>)?|\)(?:(?:[*+?]|\{[\d,]+\})\+)?")


def repeats_a_plain_group_possessively(expression):
    opened = []
    for bracket in BRACKET.findall(ESCAPE_OR_SET.sub("x", expression)):
        if bracket.startswith("("):
            opened.append(bracket)
            continue
        opener = opened.pop() if opened else None
        if bracket != ")" and opener != "(?>":
            return True
    return False


def strings_in(node):
    """An f-string is one string, with a letter in place of each field."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif isinstance(node, ast.Constant) and isinstance(node.value, bytes):
        yield node.value.decode("latin-1")
    else:
        for child in ast.iter_child_nodes(node):
            yield from strings_in(child)


@pytest.mark.parametrize(
    ("expression", "is_found"),
    [(r"(?:ab)*+", True), (r"(?>(a)++)*+", True), (r"(?>a(?:b)[)])++", False), (r"\(a\)*+", False)],
)
def test_such_a_group_is_recognised(expression, is_found):
    assert repeats_a_plain_group_possessively(expression) == is_found


def test_only_atomic_groups_are_repeated_possessively():
    found = []
    for path in (ROOT / "src").rglob("*.py"):
        for string in strings_in(ast.parse(path.read_text("utf-8"))):
            if repeats_a_plain_group_possessively(string):
                found.append((path.name, string))
    assert found == []
