import ast
import json
from contextlib import closing
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.model import UserError
from ruffshift.reformat import ast_compare
from ruffshift.reformat.comparisons import Comparisons
from ruffshift.reformat.proof import Fix, History, UnprovenError, prove
from ruffshift.rewrite.older_syntax import in_older_syntax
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
    with pytest.raises(UserError, match=r"m\.py: .* would change its syntax tree"):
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
    with pytest.raises(UserError, match=r"m\.py: .* would change its syntax tree"):
        prove({"m.py": History(b"'Doc.'", [], "'Other.'")})


def test_what_no_parser_reads_is_not_proved():
    fixes = [Fix("UP999", "x = a", "x = $a", True)]
    histories = {"m.py": History(b"x = a", fixes, "x = ($a)"), "n.py": History(b"(a)", [], "a")}
    with pytest.raises(UnprovenError, match="cannot parse") as raised:
        prove(histories)
    assert (list(raised.value.reasons), raised.value.rest.same) == (["m.py"], ["n.py"])


def test_a_change_is_put_down_to_the_fix_that_made_it():
    fixes = [Fix("W291", "x = a ", "x = a", False), Fix("UP001", "x = a", "x = b", True)]
    assert prove({"m.py": History(b"x  = a", fixes, "x = (b)")}).changed == {"m.py": ["UP001"]}
    with pytest.raises(UserError, match="formatting"):
        prove({"m.py": History(b"x  = a", fixes, "x = c")})
    with pytest.raises(UserError, match="the fix for W291"):
        prove({"m.py": History(b"a", [Fix("W291", "a", "b", False)], "b")})


def test_a_large_set_is_compared_in_other_processes_in_order():
    code = f"x = 1\n#{'-' * 400_000}\n"
    histories = {f"{n}.py": History(code.encode(), [], code.replace(" = ", "=")) for n in range(12)}
    histories["2.py"] = History(code.encode(), [Fix("X1", code, "y", True)], "y")
    proof = prove(histories)
    assert proof.same == [path for path in histories if path != "2.py"]
    assert proof.changed == {"2.py": ["X1"]}


def test_an_early_verdict_counts_only_for_the_text_that_it_saw():
    code = f"x = 1\n#{'-' * 400_000}\n"
    histories = {f"{n}.py": History(code.encode(), [], code.replace(" = ", "=")) for n in range(12)}
    with closing(Comparisons()) as comparisons:
        pairs = [ast_compare.FilePair(p, each.content, each.final) for p, each in histories.items()]
        comparisons.start(pairs)
        histories["2.py"] = History(code.encode(), [], code.replace("1", "2"))
        with pytest.raises(UnprovenError) as raised:
            prove(histories, comparisons)
    assert (list(raised.value.reasons), len(raised.value.rest.same)) == (["2.py"], 11)


def test_the_tasks_of_a_worker_that_was_killed_are_done_here():
    code = f"x = 1\n#{'-' * 400_000}\n"
    pairs = [ast_compare.FilePair(f"{n}.py", code.encode(), f"x={n}") for n in range(12)]
    with closing(Comparisons()) as comparisons:
        comparisons.start(pairs[:10])
        for worker in comparisons._workers._workers:
            worker.process.kill()
        verdicts = comparisons.verdicts(pairs)
    assert [n for n, verdict in enumerate(verdicts) if verdict == ast_compare.SAME] == [1]


NEWER = """\
lazy import b, a
lazy from c import d
type Pair[T: int = bool, *Ts = *tuple[int], **P] = tuple[T, 'x']
class Box[T](Base, flag=1):
    async def get[U](self) -> U:
        try:
            return f'{self['a']!r:>{width}} \\N{BULLET} {{' 'b' rf'\\d{n = }'
        except KeyError, OSError:
            return t'{n+1} and {m}', [*row for row in rows], {**d for d in ds}
"""


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("b, a", "a, b", True),
        ("[T](", "[\n    T,\n](", True),
        ("KeyError, OSError", "(KeyError, OSError)", True),
        ("self['a']", ' self[ "a" ] ', True),
        ("{{' 'b'", "{{b'", True),
        ("\\N{BULLET}", "\\u2022", True),
        ("rf'\\d", "f'\\\\d", True),
        ("t'{n+1} and {m}'", 't"{n+1} " t"and {m}"', True),
        ("lazy import", "import", False),
        ("lazy from", "from", False),
        ("T: int", "T: str", False),
        (": int = bool", " = int", False),
        ("*Ts = *", "*Ts = ", False),
        ("**P", "*P", False),
        ("'x'", "'y'", False),
        ("Box[T]", "Box[V]", False),
        ("get[U]", "get", False),
        (" -> U", "", False),
        ("!r", "!s", False),
        (":>", ":<", False),
        ("{width}", "{{width}}", False),
        ("'b'", "'c'", False),
        ("n = }", "n=}", False),
        ("KeyError, OSError", "OSError, KeyError", False),
        ("n+1", "n + 1", False),
        ("t'{n", "f'{n", False),
        ("[*row", "[row", False),
        ("{**d", "{*d", False),
    ],
)
def test_newer_syntax_is_compared(old, new, is_same):
    assert old in NEWER
    verdict = ast_compare.compare("m.py", NEWER, NEWER.replace(old, new))
    assert verdict == (ast_compare.SAME if is_same else ast_compare.DIFFERENT)


PIECES = [
    "a",
    " ",
    "\\n",
    "\\x61",
    "\\\\",
    "{{",
    "{x}",
    "{ x }",
    "{x!r}",
    "{x=}",
    "x=",
    "{x:a}",
    "{x:{y}}",
]
LITERALS = st.builds(
    "{}'{}'".format,
    st.sampled_from(["", "f", "rf"]),
    st.lists(st.sampled_from(PIECES), max_size=3).map("".join),
)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(LITERALS, min_size=1, max_size=2).map(" ".join), min_size=6, max_size=6))
def test_libcst_and_ast_tell_the_same_strings_apart(strings):
    codes = [f"v = {string}\n" for string in strings]
    codes += [ast.unparse(ast.parse(code)) for code in codes]
    older = {code: in_older_syntax(code) for code in codes}
    for one, other in combinations(codes, 2):
        by_ast = ast_compare.compare("m.py", one, other)
        assert ast_compare.compare("m.py", older[one], older[other]) == by_ast, (one, other)


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("Text\n\n  ```py\n  x = 1\n  ```\n```pycon\n>>> f(x)\n<it>\n```\n", True),
        ("Text\n\n  ```py\n  x = 2\n  ```\n```pycon\n>>> f(x)\n<it>\n```\n", False),
        ("Text\n\n  ```py\n  x = 1\n  ```\n```pycon\n>>> f(x)\n<other>\n```\n", False),
    ],
)
def test_code_in_markdown_is_compared(after, expected):
    before = "Text\n\n  ```py\n  x=1\n  ```\n```pycon\n>>> f( x )\n<it>\n```\n"
    assert (ast_compare.compare("a.md", before, after) == ast_compare.SAME) == expected


def test_a_migration_goes_on_around_what_cannot_be_changed(project):
    files = {
        "newer.py": "type  Pair[T] = tuple[T,T]\n",
        "template.py": "n  = 1\nkept  = t'{n+1}'\ntidied  = t'{n}'\n",
        # The field's text would change, and the guard does not look inside an f-string.
        "nested.py": "x  = f\"{t'{1+1}'}\"\n",
    }
    report = project.commit(YAPF_AND_ISORT | files).migrate()
    assert report["proof"] == {"same": 2, "changed": {}, "not_compared": []}
    assert report["not_reformatted"] == {"nested.py": "formatting it would change its syntax tree"}
    assert project.read("nested.py") == files["nested.py"]
    assert project.read("template.py") == "n = 1\nkept  = t'{n+1}'  # fmt: skip\ntidied = t'{n}'\n"


def test_reformatted_code_in_a_docstring_is_named(project):
    config = "[format]\ndocstring-code-format = true\n"
    project.commit(
        YAPF_AND_ISORT
        | {"ruff.toml": config, "app.py": 'def f():\n    """Use:\n\n    >>> f( )\n    """\n'}
    )
    assert project.migrate()["proof"]["changed"] == {"app.py": ["docstring-code-format"]}


def test_an_f_string_gets_no_quotes_that_need_a_newer_python(pipeline):
    """An old ruff does not report them, so there the statement is kept. A new one does."""
    text, result = pipeline("""x = f'{"a":{"b"=}}'\ny = f'{x["k"]}'\n""", ["E9"])
    assert text.startswith("""x = f'{"a":{"b"=}}'""")
    assert result.left_alone or text.endswith("""  # fmt: skip\ny = f"{x['k']}"\n""")


def test_a_file_that_the_formatter_would_break_is_left(project):
    """Ruff gives this f-string quotes that only Python 3.12 reads."""
    files = {
        "ruff.toml": "target-version = 'py39'\n",
        "app.py": """x = f'{"a":{"b"=}}'\n""",
        "other.py": "x  = 1\n",
    }
    report = project.commit(YAPF_AND_ISORT | files).migrate()
    assert "would write a syntax error" in report["not_reformatted"]["app.py"]
    assert (project.read("app.py"), project.read("other.py")) == (files["app.py"], "x = 1\n")


def test_notebook_cells_with_magics_are_compared():
    def notebook(code):
        source = f"files = !ls\nt = %timeit -o f()\nlen?\n! pip list\n{code}"
        return json.dumps({"cells": [{"cell_type": "code", "source": source}]})

    assert ast_compare.compare("a.ipynb", notebook("x=1"), notebook("x = 1")) == ast_compare.SAME
    assert ast_compare.compare("a.ipynb", notebook("x=1"), notebook("x=2")) == ast_compare.DIFFERENT
