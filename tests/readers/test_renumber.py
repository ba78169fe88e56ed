"""Line numbers in docs and baselines follow their code."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.readers.renumber import renumber
from ruffshift.readers.rows import RowMap, words_of
from ruffshift.workspace.sandbox import Sandbox

BEFORE = (
    "import b\nimport a\n# start\ndef f(x,\n      y):\n    z = g(x, y)\n    return z\nf(1, 2)\n"
)
AFTER = "import a\nimport b\n\n\n# start\ndef f(x, y):\n    z = g(\n        x, y\n    )\n    return z\n\n\nf(1, 2)\n"
RST = ".. literalinclude:: ../a.py\n"


@pytest.mark.parametrize(
    ("name", "template", "old", "new"),
    [
        ("a.rst", RST + "   :lines: %s\n", "1, 4-5,6,8-", "2, 6,7-9,13-"),
        ("a.rst", RST + "   :language: python\r\n   :emphasize-lines: %s\r\n", "-3,7", "-5,10"),
        ("a.rst", RST + "   :pyobject: f\n   :lines: %s", "3-4", "2-5"),
        ("a.rst", RST + "   :start-after: # start\n   :emphasize-lines: %s\n", "5", "8"),
        ("a.rst", RST + "   :prepend: pass\n   :emphasize-lines: %s\n", "8", "11"),
        ("a.rst", RST + "   :lines: %s\n", "99,x", "99,x"),
        ("a.rst", ".. literalinclude:: other.py\n   :lines: %s\n", "4", "4"),
        ("a.md", "```{literalinclude} /a.py\n---\nlines: '%s'\n---\n```\n", "4-7", "6-10"),
        ("a.md", '--8<-- "a.py:%s"\n', "4:5,7:7", "6:6,10:10"),
        ("a.md", '--8<-- "a.py:%s"\n', "4", "6"),
        ("a.md", "--8<--\nb.md\na.py:%s\n--8<--\n", ":7", ":10"),
        ("a.md", '```py hl_lines="%s"\n--8<-- "a.py"\n```\n', "6 8", "7-9 13"),
        (".gitleaksignore", "a.py:generic-api-key:%s\nf00d:a.py:generic-api-key:7\n", "7", "10"),
    ],
)
def test_numbers_follow_the_code(tree_of, name, template, old, new):
    page = f"docs/{name}"
    tree = tree_of({page: (template % old).encode(), "a.py": AFTER})
    with Sandbox.open(tree) as sandbox:
        renumber(sandbox, {"a.py": BEFORE.encode()})
        assert sandbox.text(page) == template % new


STATEMENTS = [
    "x = 1\n",
    "x = f(x,\n      x)\n",
    "\n",
    "# x\n",
    f"y = [{'long_name, ' * 12}'x']\n",
    "def f(x): return x\n",
    "if (x):\n  x = {'a':1,\n  }\n",
]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(STATEMENTS), min_size=1, max_size=12))
def test_each_statement_maps_to_the_rows_that_hold_its_words(formatted, statements):
    before = "".join(statements)
    rows = RowMap(before, formatted(before))
    first = 1
    previous_end = 0
    for statement in statements:
        last = first + statement.count("\n") - 1
        now = rows.rows(first, last)
        if statement.strip():
            assert words_of(" ".join(rows.new_lines[row - 1] for row in now)) == words_of(statement)
            assert now.start > previous_end
            previous_end = now[-1]
        first = last + 1


def test_a_long_file_of_like_lines_is_mapped_quickly():
    before = "x = f(1,\n  2)\n" * 10_000
    start = time.process_time()
    rows = RowMap(f"import a\n{before}a\n", "import b\n" + "x = f(1, 2)\n" * 10_000 + "b\n")
    assert rows.rows(20_000, 20_001) == range(10_001, 10_002)
    assert time.process_time() - start < 5
