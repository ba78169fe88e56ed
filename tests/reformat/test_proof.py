import ast
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.model import UserError
from ruffshift.reformat import ast_compare
from ruffshift.reformat.proof import Fix, History, prove
from tests.support import ROOT, YAPF_AND_ISORT

SAMPLES = [
    path.read_text("utf-8") for path in sorted((ROOT / "src/ruffshift/config").glob("*.py"))[1:]
]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x = u'a' 'b'", 'x = "ab"'),
        ("try: a\nexcept (B, C): d, e", "try:\n    a\nexcept B, C:\n    d, e"),
        ("try: a\nexcept* (B, C): d", "try:\n    a\nexcept* B, C:\n    d"),
        ("# a\rx  = 1\ropen(f, encoding=x)", "# a\rx = 1\ropen(f, encoding=(x))"),
        ("""f'{a["b"]=} c'""", 'f"{a["b"]=} c"'),
        ("del a, b", "del (a, b)"),
        (
            "def f():\n  '''  Doc. \n\n     More.\n  '''",
            'def f():\n    """Doc.\n\n    More.\n    """',
        ),
        ("import b, a\nfrom c import e, d", "import a\nimport b\nfrom c import d\nfrom c import e"),
        ("import a.c\nimport a.b\nimport a.b", "import a.b\nimport a.c"),
        ("x = '' f'{a}' 'b'", 'x = f"{a}b"'),
        ("x = " + " + ".join(["1"] * 900), "x = (" + "\n + ".join(["1"] * 900) + ")"),
    ],
)
def test_what_a_formatter_and_a_sorter_may_change(before, after):
    assert ast_compare.compare("m.py", before, after) == ast_compare.SAME


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x = 1", "x = 1.0"),
        ("x = 'é'  # coding=latin-1", "# coding=latin-1\nx = 'é'"),
        ("x = 1", "x = True"),
        ("x = 'a '", "x = 'a'"),
        ("x = 'a'", "x = b'a'"),
        ("x = 1", "x = (1"),
        ("x = 1", "x = 1\0"),
        ("x = (a, b)", "x = [a, b]"),
        ("x = (a + b) * c", "x = a + b * c"),
        ("if a:\n    b\nc", "if a:\n    b\n    c"),
        ("@a\ndef f(): pass", "@b\ndef f(): pass"),
        ("a; b", "a; c"),
        ("import a\nimport b", "import a"),
        ("import a\nx = 1\nimport b", "import a\nimport b\nx = 1"),
        ("from a import x\nfrom b import x", "from b import x\nfrom a import x"),
        ("from a import *\nimport b", "import b\nfrom a import *"),
        ("from .a import x", "from ..a import x"),
        ("x = f'{a = }'", "x = f'{a=}'"),
    ],
)
def test_planted_changes_are_caught(before, after):
    assert ast_compare.compare("m.py", before, after) == ast_compare.DIFFERENT
    with pytest.raises(UserError, match=r"m\.py: .* nothing explains"):
        prove({"m.py": History(before.encode(), [], after)})


@settings(max_examples=150)
@given(st.sampled_from(SAMPLES), st.randoms())
def test_any_planted_change_in_real_code_is_caught(code, random):
    tree = ast.parse(code)
    assert ast_compare.compare("m.py", code, ast.unparse(tree)) == ast_compare.SAME
    changes = {
        ast.Name: lambda node: setattr(node, "id", f"{node.id}_"),
        ast.Constant: lambda node: setattr(node, "value", f"{node.value}!"),
        ast.Attribute: lambda node: setattr(node, "attr", f"{node.attr}_"),
        ast.Call: lambda node: node.args.insert(0, ast.Constant(0)),
        ast.If: lambda node: node.body.append(ast.Pass()),
        ast.alias: lambda node: setattr(node, "asname", "other"),
    }
    node = random.choice([node for node in ast.walk(tree) if type(node) in changes])
    changes[type(node)](node)
    is_docstring = any(isinstance(n, ast.Expr) and n.value is node for n in ast.walk(tree))
    expected = ast_compare.DIFFERENT
    if is_docstring and isinstance(node, ast.Constant) and node.value != "Ellipsis!":
        expected = ast_compare.DOCSTRINGS
    assert ast_compare.compare("m.py", code, ast.unparse(tree)) == expected


def test_other_words_in_a_docstring_are_caught():
    assert ast_compare.compare("m.py", "'Doc.'", "'Other.'") == ast_compare.DOCSTRINGS
    with pytest.raises(UserError, match=r"m\.py: .* nothing explains"):
        prove({"m.py": History(b"'Doc.'", [], "'Other.'")})


def test_steps_after_a_fix_that_wrote_newer_syntax_are_not_compared():
    fixes = [Fix("UP999", "x = a", "x = $a", True)]
    assert prove({"m.py": History(b"x = a", fixes, "x = $a")}).changed == {"m.py": ["UP999"]}
    assert prove({"m.py": History(b"x = a", fixes, "x = ($a)")}).not_compared == ["m.py"]


def test_a_change_is_put_down_to_the_fix_that_made_it():
    fixes = [Fix("W291", "x = a ", "x = a", False), Fix("UP001", "x = a", "x = b", True)]
    assert prove({"m.py": History(b"x  = a", fixes, "x = (b)")}).changed == {"m.py": ["UP001"]}
    with pytest.raises(UserError, match="formatting"):
        prove({"m.py": History(b"x  = a", fixes, "x = c")})
    with pytest.raises(UserError, match="the fix for W291"):
        prove({"m.py": History(b"a", [Fix("W291", "a", "b", False)], "b")})


def test_a_large_set_is_compared_in_other_processes_in_order():
    code = "x = 1\n" * 20_000
    histories = {f"{n}.py": History(code.encode(), [], code.replace(" = ", "=")) for n in range(4)}
    histories["2.py"] = History(code.encode(), [Fix("X1", code, "y", True)], "y")
    proof = prove(histories)
    assert (proof.same, proof.changed) == (["0.py", "1.py", "3.py"], {"2.py": ["X1"]})


def test_syntax_newer_than_this_python_is_never_counted_as_proved(project):
    report = project.commit(YAPF_AND_ISORT | {"app.py": "x  = t'{1}'\n"}).migrate()
    newer = sys.version_info < (3, 14)
    assert report["proof"] == {
        "same": int(not newer),
        "changed": {},
        "not_compared": ["app.py"] * newer,
    }


def test_reformatted_code_in_a_docstring_is_named(project):
    config = "[format]\ndocstring-code-format = true\n"
    project.commit(
        YAPF_AND_ISORT
        | {"ruff.toml": config, "app.py": 'def f():\n    """Use:\n\n    >>> f( )\n    """\n'}
    )
    assert project.migrate()["proof"]["changed"] == {"app.py": ["docstring-code-format"]}
