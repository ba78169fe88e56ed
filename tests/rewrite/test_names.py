"""What a file says about the names in the statement `HERE`."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.rewrite.older_syntax import in_older_syntax
from ruffshift.rewrite.statements import UnsafeError
from ruffshift.rewrite.ternaries.names import NameIndex, Surroundings
from ruffshift.source.source import Source

# Each of these makes a file unreadable for some Python that ruffshift runs on.
NEWER = [
    "type Pair[\n    T,\n] = tuple[\n    T, T\n]\n",
    "def first[\n    T: int,\n    *Ts,\n](x: T) -> (\n    T\n): ...\n",
    "class Box[T = int](Base, metaclass=Meta): ...\n",
    'print(f"{row["a"]:{size}}"\n    "b" f"""\n{\n    row\n}""")\n',
    'print(t"{row!r} {1, 2}")\n',
    "try:\n    pass\nexcept KeyError, OSError:\n    pass\n",
]


@pytest.fixture(params=["", "".join(NEWER)], ids=["plain", "newer"])
def here(request):
    """Every answer is the same in a file that also has newer syntax."""

    def surroundings(text):
        source = Source(f"{request.param}{text}\n")
        return Surroundings(NameIndex(source), source.line(source.text.index("HERE")))

    return surroundings


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        ("def f(*, x=g(a, b)):\n HERE", True),
        ("def f(a=g(b, x, c)):\n HERE", False),
        ("def f(a=lambda b, x: 0):\n HERE", False),
        ("def f(x):\n def g():\n  HERE", False),
        ("def f():\n a, x = g()\n if a:\n  HERE", True),
        ("def f():\n x.a = b[x] = 1\n HERE", False),
        ("def f():\n a[max(x for x in b)] = 1\n HERE", False),
        ("def f():\n x: int\n HERE", False),
        ("def f():\n HERE\n x = 1", False),
        ("def f():\n if a: x = 1\n HERE", False),
        ("def f():\n try:\n  x = g()\n finally:\n  HERE", False),
        ("def f():\n for a, x in b:\n  HERE", True),
        ("def f():\n for x in b:\n  pass\n else:\n  HERE", False),
        ("def f():\n match a:\n  case 1:\n   x = 1\n  case 2:\n   HERE", False),
        ("def f(x):\n del (\n  a,\n  x,\n )\n HERE", False),
        ("def f(x):\n try: pass\n except (\n  A\n ) as x: pass\n HERE", False),
        ("x = 1\nHERE", False),
    ],
)
def test_a_variable_is_bound_only_if_it_is_on_every_path(here, text, bound):
    assert here(text).is_bound("x") == bound


@pytest.mark.parametrize(
    ("text", "steady"),
    [
        ("def f():\n (x := 1)\n HERE", True),
        ("def f():\n HERE(x := 1)", False),
        ('def f():\n HERE(f"{(x := 1)}")', False),
        ("def f():\n g = ((x := a) for a in b)\n HERE", False),
        ("def f(x):\n def g():\n  nonlocal x\n HERE", False),
        ("def g():\n global a, \\\n  x\nHERE", False),
    ],
)
def test_a_variable_is_steady_only_if_nothing_can_rebind_it(here, text, steady):
    assert here(text).is_steady("x") == steady


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        ("import m.sub\ndef f():\n m.other()\n HERE", True),
        ("import a, b as m\nHERE", True),
        ("import m as other\ndef f():\n HERE", False),
        ("from a import m\ndef f():\n HERE", False),
        ("import m\nm = Lazy()\ndef f():\n HERE", False),
        ("import m\ndef f(m):\n HERE", False),
        ("import m\ndef f():\n patch(m)\n HERE", False),
        ("import m\ndef g():\n m.go, a = b\ndef f():\n HERE", False),
    ],
)
def test_a_lookup_in_a_module_is_fixed(here, text, fixed):
    assert here(text).is_fixed_lookup("m", "go") == fixed


@pytest.mark.parametrize(
    ("members", "body", "fixed"),
    [
        ("@staticmethod\n def go(): ...", "HERE", True),
        ("def go(self): ...\n alias = go", "HERE", True),
        ("@cached\n @classmethod\n def go(cls): ...", "HERE", False),
        ("def go(self): ...\n go = property(go)", "HERE", False),
        ("def go(self): ...", "self = other\n  HERE", False),
        ("pass", "def go(): ...\n  def g():\n   HERE", False),
    ],
)
def test_a_lookup_of_a_plain_method_is_fixed(here, members, body, fixed):
    text = f"class A:\n {members}\n def f(self):\n  {body}"
    assert here(text).is_fixed_lookup("self", "go") == fixed


@pytest.mark.parametrize(
    ("text", "optional"),
    [
        ("def f(x: A, y=None):\n HERE", False),
        ("def f(x: 'A | None'):\n HERE", True),
        ("def f(x: Union[A, None]):\n HERE", True),
        ("def f(a, x=None, /, b=1):\n HERE", True),
        ("def f(*, x=None):\n HERE", True),
        ("def f():\n x = a if b else None\n HERE", True),
        ("x: Optional[A] = g()\ndef f():\n HERE", True),
    ],
)
def test_a_variable_may_be_none(here, text, optional):
    assert here(text).may_be_none("x") == optional


@pytest.mark.parametrize(
    ("line", "free"),
    [
        ("g(rate=a.rate)  # rate", True),
        ("print(f'the {a} rate {b}')", True),
        ("import a as rate", False),
        ("match a:\n  case {**rate}: pass", False),
        ("try: pass\n except A as rate: pass", False),
        ("def g():\n  return rate", False),
        ("class rate: ...", False),
        ("def g[rate](): ...", False),
        ("type A = rate", False),
        ('print(f"{a["b"]:{rate}}")', False),
        ('print(t"{rate}")', False),
        ("print(\uff52ate)", False),  # Python reads a full-width letter as the plain one
    ],
)
def test_a_new_name_is_none_that_the_function_uses(here, line, free):
    assert (here(f"def f():\n HERE\n {line}").new_name(["rate"], "a") == "rate") == free


@pytest.mark.parametrize("line", ["eval (a)", 'print(f"{locals()}")', 'print(f"{vars()["a"]}")'])
def test_no_name_is_added_where_code_looks_at_its_variables(here, line):
    with pytest.raises(UnsafeError, match="own variables"):
        here(f"def f():\n HERE\n {line}").new_name(["rate"], "a")


def test_nothing_is_assumed_of_a_file_that_cannot_be_parsed(here):
    with pytest.raises(UnsafeError, match="cannot parse the file"):
        here("def f(x):\n HERE\nsyntax of the future").is_steady("x")


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(pieces=st.lists(st.sampled_from(NEWER), max_size=4), newline=st.sampled_from(["\n", "\r\n"]))
def test_older_syntax_keeps_each_statement_on_its_row(pieces, newline):
    text = "".join(f"{piece}mark\n" for piece in pieces)
    tree = ast.parse(in_older_syntax(text.replace("\n", newline)), feature_version=(3, 11))
    rows = [row for row, line in enumerate(text.split("\n"), 1) if line == "mark"]
    assert [node.lineno for node in tree.body[1::2]] == rows
