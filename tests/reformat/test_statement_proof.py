"""The comparison of changed statements must never accept what that of whole files rejects."""

import random
import re

import pytest

from ruffshift.reformat.ast_compare import DIFFERENT, SAME, compare_whole, have_same_statements
from ruffshift.reformat.changed_statements import changed_statements
from ruffshift.reformat.token_compare import same_tokens
from tests.support import ROOT

EVERY_KIND = r'''
"""Doc."""
from a import (b, c as d,)
import e, f
@g(h,)
async def i(j, /, *k, l=(1,), **m) -> n[o,]:
    if p(q for q, r in s) and [t, u][0] in (v,):  # note
        return {w: lambda x, y: (x, y), **z}, [a for a in b], 1.5e-3, 'it\'s', rb'\d'
    elif not (a, b,):
        a = b \
            .c ** -d
    else:
        with a as b, (c): yield a, b
    try:
        del a, (b,)
    except (A, B) as c:
        print(f'{a!r:>{b}} {{ }}', f"{a['b c']}", """x  'y'
          z""", (lambda a, b: 0))
    match (a,):
        case [b,] | (c,):
            pass
'''
PIECES = [*" \n\t,()[]{}'\"\\#:;.*=a1\f\r", "\\\n", "\n    ", ",)", "'''", " for ", "lambda ", "f"]
TOKEN = re.compile(r"\w+|\s+|.", re.S)


def mutated(code, choose):
    tokens = TOKEN.findall(code)
    for _ in range(choose.choice([1, 1, 2])):
        at = choose.randrange(len(tokens))
        piece = choose.choice(PIECES)
        tokens[at] = choose.choice(["", piece, piece + tokens[at], "," + tokens[at]])
    return "".join(tokens)


@pytest.mark.parametrize(
    ("code", "rounds"),
    [(EVERY_KIND, 1500), ((ROOT / "src/ruffshift/text.py").read_text("utf-8"), 200)],
    ids=["every kind", "real code"],
)
@pytest.mark.filterwarnings("ignore")  # of the odd escapes that get planted
def test_no_planted_change_passes_that_the_whole_trees_would_show(code, rounds):
    choose = random.Random(7)
    accepted = 0
    for _ in range(rounds):
        changed = mutated(code, choose)
        if have_same_statements(code, changed):
            assert compare_whole(code, changed) == SAME, changed
            accepted += 1
    assert rounds / 50 < accepted < rounds / 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("f(a,\n  b)", "f(  # why\n    a,\n    b,\n)"),
        ("x = {'a': [1]}", 'x = {\n"a": [\n1,\n],\n}'),
        ("x = a + \\\n  b", "x = a + b"),
        ("from a import b", "from a import (\n    b,\n)"),
        ("for a in (1, 2):", "for a in (\n    1,\n    2,\n):"),
    ],
)
def test_a_new_layout_needs_no_parser(old, new):
    assert same_tokens(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x = (a)", "x = (a,)"),
        ("x[a]", "x[a,]"),
        ("x = (lambda a, b: 0)", "x = (lambda a, b: 0,)"),
        ("x = a in(b)", "x = a in(b,)"),
        ("x = 1if(a)else 2", "x = 1if(a,)else 2"),
        ("f(a for a in b)", "f(a for a in b,)"),
        ("f()", "f(,)"),
        ("x = 'a  b'", "x = 'a b'"),
        ("x = '\\''", 'x = "\\""'),
        ("x = ''  'a' ''", "x = '''a'''"),
        ("x = a + b", "x = a +\N{NO-BREAK SPACE}b"),
        ("x = 'a', b, 'c'", "x = 'c', b, 'a'"),
        ("x = '''it's'''", 'x = """it"s"""'),
        ("from a import *", "from a import (*)"),
    ],
)
def test_what_only_looks_like_layout_is_not_taken_for_it(old, new):
    assert not same_tokens(old, new)


@pytest.mark.parametrize(
    "code",
    [
        'x = f"{a["b  c"]}"\n',
        'x = f"}}{ {"b  c": 1} }"\n',
        'x = f"{\'}\' + "b  c"}"\n',
        "x = " + "(" * 13 + "b  or  c" + ")" * 13 + "\n",
        "x = 1\ry  = 2\r",
    ],
)
def test_a_text_that_a_regex_could_misread_is_compared_whole(code):
    assert changed_statements(code, code.replace("  ", " ")) is None


def test_a_stub_that_moves_up_beside_its_header_is_the_same_statement():
    assert changed_statements("def f():\n    ...\nx = 1\n", "def f(): ...\nx = 1\n") == []
    longer = "def f():\n    ...\n    x = 1\n"
    assert not have_same_statements(longer, "def f(): ...\n    x = 1\n")
    assert not have_same_statements(longer, "def f(): ...\nx = 1\n")
    tabbed = "def f():\n\t        ...\n        \tx = 1\n"
    assert not have_same_statements(tabbed, "def f(): ...\n        \tx = 1\n")


def test_only_the_changed_statements_are_left():
    before = "import b, a\ndef f():\n  x = (1)\n  y = g(1,\n        2)\n"
    after = "import a\nimport b\n\n\ndef f():\n    x = 1\n    y = g(1, 2)\n"
    assert changed_statements(before, after) == [
        ("import b, a", "import a\nimport b"),
        ("x = (1)", "x = 1"),
    ]


def test_a_no_break_space_at_the_end_is_not_white_space():
    assert compare_whole("x = 1\n", "x = 1\N{NO-BREAK SPACE}\n") == DIFFERENT
