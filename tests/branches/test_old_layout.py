"""Edits from the new style, made in the old layout. Ruff itself makes the new style."""

import ast
import subprocess
import sys
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruffshift.branches.old_layout.file import in_old_style
from ruffshift.rewrite.width import LineWidth

CALLS = st.lists(st.lists(st.sampled_from("abcé"), min_size=1, max_size=4), min_size=1, max_size=4)
CALL = "x = f('a',\n      'b',\n      c)\n"
TABLE = "T = {\n  'a': 1,  # one\n  'b': 2,\n}\n"
IMPORTS = "import sys\nimport os\n\nfrom b import (z,\n               y)\nfrom a import k\n"

# The old text, an edit to what ruff makes of it, and the edit that the old text then gets.
CASES = {
    "a word": (CALL, ('"b"', '"z"'), ("'b'", "'z'")),
    "an apostrophe": (CALL, ('"b"', '"it\'s"'), ("'b'", '"it\'s"')),
    "rows follow their bracket": (
        CALL,
        ("f(", "fun("),
        (CALL, "x = fun('a',\n        'b',\n        c)\n"),
    ),
    "a first item": (CALL, ('("a"', '(0, "a"'), ("('a'", "(0,\n      'a'")),
    "a last item": (CALL, ("c)", 'c, k="v")'), ("c)", "c,\n      k='v')")),
    "a keyword": (CALL, ("c)", "k=c)"), ("c)", "k=c)")),
    "no keyword": ("f(a,\n  k=b)\n", ("k=", ""), ("k=", "")),
    "no first item": (CALL, ('"a", ', ""), ("'a',\n      ", "")),
    "no last item": (CALL, (", c)", ")"), (",\n      c)", ")")),
    "a row of a table": (TABLE, ("2,\n", '2,\n    "c": 3,\n'), ("2,\n", "2,\n  'c': 3,\n")),
    "no row of a table": (TABLE, ('    "a": 1,  # one\n', ""), ("  'a': 1,  # one\n", "")),
    "a comment": (TABLE, ("# one", "# first"), ("# one", "# first")),
    "a new statement": (CALL, ("c)\n", 'c)\ny = ["n"]\n'), ("c)\n", 'c)\ny = ["n"]\n')),
    "a new depth": (
        "def f():\n  g( 'a' )\n",
        ('    g("a")', '    if h:\n        g("a")'),
        ("  g(", "  if h:\n    g("),
    ),
    "lines that read the same at two depths": (
        "def f():\n  if a:\n    g()\n  g()\n  h()\n",
        ("    g()\n    h()", "    h()"),
        ("\n  g()", ""),
    ),
    "tabs": ("if a:\n\tb( 1 )\n", ("b(1)\n", "b(1)\n    c()\n"), ("1 )\n", "1 )\n\tc()\n")),
    "a backslash": ("x = a + \\\n    b\n", ("+ b", "- c"), ("+ \\\n    b", "- \\\n    c")),
    "needless brackets": ("if (a):\n    pass\n", ("if a", "if b"), ("(a)", "(b)")),
    "joined strings": ("x = ('a b '\n     'c d')\n", ("c d", "c e"), ("c d", "c e")),
    "a docstring": (
        "def f():\n    ''' One  \n    two '''\n",
        ("two", "three"),
        ("two", "three"),
    ),
    "a body beside its header": (
        "if a: b( 1 )\nc( 2 )\n",
        ("b(1)", "b(3)"),
        (" b( 1 )", "\n    b(3)"),
    ),
    "after such a line": ("if a: b( 1 )\nc( 2 )\n", ("c(2)", "d()\nc(2)"), ("c( 2", "d()\nc( 2")),
    "a tuple of one": ("x = ( a, b )\n", ("a, b", "a,"), ("( a, b )", "(a,)")),
    "too wide": (CALL, ("x = f(", f"{'x' * 73} = f(\n    "), None),
    "a noqa on one row": ("f( a )\n", ("a)", "b)  # noqa: F821"), ("a )", "b )  # noqa: F821")),
    "a noqa over rows": (CALL, ("c)", "c)  # noqa: F821"), None),
    "a noqa that stays": (
        "f(a,  # noqa: F821\n  'b')\n",
        ("a,", "z,"),
        ("f(a", "f(z"),
    ),
    "a noqa on another row": ("f('a',\n  b)  # noqa\n", ('"a"', '"z"'), ("'a'", "'z'")),
    "a noqa that goes": ("f(a,\n  b)  # noqa\n", ("  # noqa", ""), ("  # noqa", "")),
    "an import": (IMPORTS, ("import sys", "import re\nimport sys"), ("os\n", "os\nimport re\n")),
    "no import": (IMPORTS, ("import os\n", ""), ("import os\n", "")),
    "another name": (IMPORTS, ("import k", "import j"), ("import k", "import j")),
    "one more name": (IMPORTS, ("y, z", "y, yy, z"), ("y)", "y,\n               yy)")),
    "one name less": (IMPORTS, ("y, z", "y"), ("z,\n               ", "")),
    "a name of a joined import": (
        "from a import c\nimport os\nfrom a import b\n",
        ("b, c", "b, d"),
        ("from a import c\nimport os\nfrom a import b", "import os\nfrom a import b, d"),
    ),
    "a noqa on an import": (IMPORTS, ("import os", "import os  # noqa"), ("os\n", "os  # noqa\n")),
    "a section between": (
        "import sys\nimport os\n\nfrom . import a\n",
        ("sys\n", "sys\n\nimport numpy\n"),
        ("os\n", "os\n\nimport numpy\n"),
    ),
    "a new section": (
        "import sys\nimport os\nx = 1\n",
        ("sys\n", "sys\n\nimport numpy\n"),
        ("os\n", "os\n\nimport numpy\n"),
    ),
}


@pytest.fixture(scope="module")
def formatted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formatted")
    paths = {name: folder / f"case{number}.py" for number, name in enumerate(CASES)}
    for name, path in paths.items():
        path.write_text(CASES[name][0])
    for step in (["check", "--select=I", "--fix"], ["format"]):
        command = [sys.executable, "-m", "ruff", *step, "--isolated", "--no-cache", "-q", "."]
        subprocess.run(command, cwd=folder, check=True)
    return {name: path.read_text() for name, path in paths.items()}


def as_saved(text, variant):
    if variant == "crlf":
        return text.replace("\n", "\r\n").encode()
    return f"\ufeff{text.removesuffix(chr(10))}".encode() if variant == "bom" else text.encode()


@pytest.mark.parametrize("variant", ["plain", "crlf", "bom"])
@pytest.mark.parametrize("name", CASES)
def test_an_edit(name, variant, formatted):
    old, new_edit, old_edit = CASES[name]
    assert new_edit[0] in formatted[name]
    later = formatted[name].replace(*new_edit)
    expected = old.replace(*old_edit) if old_edit else later

    texts = as_saved(old, variant), formatted[name].encode(), later.encode()

    assert in_old_style(*texts, LineWidth.of(None)._replace(limit=79)) == as_saved(
        expected, variant
    )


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


def test_a_marker_of_the_reformat_stays_out():
    old = "def f():\n    t = [1,  2]\n    g( 'a' )\n    h('a')  # type: ignore\n"
    formatted = dedent("""\
        def f():
            # fmt: off
            t = [1,  2]
            # fmt: on
            g("a")
            h('a')  # type: ignore  # fmt: skip
        """)
    later = formatted.replace("2]", "3]").replace('"a"', '"b"').replace("h(", "i(")

    result = in_old_style(old.encode(), formatted.encode(), later.encode())

    assert result == b"def f():\n    t = [1,  3]\n    g( 'b' )\n    i('a')  # type: ignore\n"
