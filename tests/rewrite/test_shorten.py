import ast
import subprocess

import pytest

from ruffshift.rewrite.long_lines.shorten import shorten
from tests.rewrite.tools import FIXTURES, Project, installed

WORDS = "the parcel leaves the warehouse today " * 3


def fixture(name):
    return (FIXTURES / name).read_text()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, 'lint.select = ["E", "F", "G", "I", "ISC", "SIM"]')


def test_strings_values_and_comments_fit(project):
    before = fixture("long_lines/orders.py")
    result = project.shorten(before)
    assert result == (fixture("long_lines/orders.shortened.py"), True)
    assert ast.dump(ast.parse(result.text)) == ast.dump(ast.parse(before))
    assert project.format(result.text) == result.text
    assert not project.codes(result.text)


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_ends_and_byte_order_mark_survive(project, newline):
    def dressed(name):
        return "\ufeff" + fixture(name).replace("\n", newline)

    result = project.shorten(dressed("long_lines/orders.py"))
    assert result.text == dressed("long_lines/orders.shortened.py")


def test_triple_quotes_pragmas_tables_and_code_stay(project):
    text = fixture("long_lines/unchanged.py")
    assert len(project.check(text, "--select=E501")) == 6
    assert project.shorten(text) == (text, True)


def test_a_ternary_changes_the_tree(project):
    assert project.shorten(fixture("ternaries/chain.py")) == (
        fixture("ternaries/chain.auto.py"),
        False,
    )


def test_a_long_string_in_a_ternary_is_split_and_the_ternary_kept(project):
    result = project.shorten(project.format(f'x = "{WORDS}" if a else b\n'))
    assert result.same_tree
    assert not project.codes(result.text, "--select=E501")


def test_a_moved_comment_goes_above_a_variables_documentation(project):
    remark = "# The limit comes from the size of the largest box that the carrier will take."
    text = f"class A:\n    #: One.\n    #: Two.\n    limit = 1  {remark}\n"
    expected = f"class A:\n    {remark}\n    #: One.\n    #: Two.\n    limit = 1\n"
    assert project.shorten(text) == (expected, True)


def test_only_the_given_rows_change(project):
    line = f"# {WORDS.strip()}.\n"
    result = project.shorten(line * 2, [2])
    assert result.text.startswith(line)
    assert result.text.count("\n") == 3


def test_a_noqa_on_the_rest_of_a_split_string_goes(project):
    text = f'f(\n    key="{WORDS}"\n    "{WORDS}",  # noqa: E501\n)\n'
    result = project.shorten(text)
    assert "noqa" not in result.text
    assert not project.codes(result.text, "--select=E501")


@pytest.mark.parametrize(
    "text",
    [
        f'f(\n    "{WORDS}",  # type: ignore[arg-type]\n)\n',
        f'f(\n    key="{WORDS}",  # nosec\n)\n',
        f"# pylint: disable-next=invalid-name\nf(1)  # {WORDS}\n",
        f"# {'word ' * 17}type: int, or so a checker would think\n",
        f'def f():\n    "{WORDS}"\n',
        f'x: Literal[\n    "{WORDS}"\n]\n',
        f'# /// script\n# description = """\n# {WORDS}.\n# """\n# ///\n',
        f"# ---\n# jupyter:\n#   title: The {WORDS}.\n# ---\n",
        f"# cython: {'boundscheck=False, ' * 4}wraparound=False, cdivision=True\n",
        f"# %% [markdown]\n# ## {WORDS}.\n",
        f"# %pip install {WORDS}.\n",
        f"#SBATCH --comment {WORDS}.\n",
        f"# {'src/a/b/c/d.py --flag=1 ' * 4}x\n",
        f"# {WORDS}.\n# coding: latin-1\n",
        f'# nosemgrep\nx = "{WORDS}"\n',
        f'# Translators: a parcel is\n# a box.\nx = _("a")  # {WORDS}\n',
        f"#: One.\nx = 1  #: {WORDS}\n",
    ],
)
def test_what_a_tool_reads_is_not_disturbed(project, text):
    assert project.codes(text, "--select=E501")
    assert project.shorten(text).text == text


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        (
            'lint.select = ["ISC"]\nlint.flake8-implicit-str-concat.allow-multiline = false',
            f'f(\n    "{WORDS}"\n)\n',
        ),
        ('lint.select = ["ERA"]', f"f(\n    {'a' * 60},  # total = price * weight + extra\n)\n"),
    ],
)
def test_no_selected_rule_is_broken_instead(tmp_path, settings, text):
    assert Project(tmp_path).shorten(text).text != text
    assert Project(tmp_path, settings).shorten(text).text == text


WORD = "one.long.word." * 8
URL = f"https://example.com/{'parcels/' * 12}"
CANNOT_FIT = [
    f'x = {{\n    "key": "{WORD}",\n}}\n',
    f'f(\n    "The name of the parcel is {WORD} today",\n)\n',
    f'f(\n    "{WORD}",  # the name of the parcel\n)\n',
    f"# The rates are listed at {URL} and change each year.\n",
    f"x = {{\n    {'k' * 85}: a,\n}}\n",
]


def test_a_line_that_would_only_be_excused_stays(project):
    text = "".join(CANNOT_FIT)
    assert len(project.check(text, "--select=E501")) == len(CANNOT_FIT)
    assert project.shorten(text).text == text


def test_a_value_that_cannot_fit_costs_its_neighbours_nothing(project, monkeypatch):
    stubborn = [f'    "a": "{WORD}",\n', f'    "b": "{WORDS}",  # nosec\n']
    rows = [f'    "key{number}": "{WORDS}",\n' for number in range(60)]
    file = project.long_file("".join(["x = {\n", *rows[:30], *stubborn, *rows[30:], "}\n"]))
    starts = []
    run = subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: starts.append(a) or run(*a, **k))
    results = shorten(installed(), project.root, [file] * 3)
    assert len(starts) == 2  # one to format, and one to check
    for result in results:
        assert [row for row in result.text.splitlines(True) if len(row) > 89] == stubborn


def test_an_edit_that_only_the_formatter_finds_useless_is_dropped(project):
    stubborn = f'    "key": not {"k" * 78},\n'
    rows = f'    "key": "{WORDS}",\n' * 2
    text = project.shorten(f"x = {{\n{rows}{stubborn}{rows}}}\n").text
    assert [row for row in text.splitlines(True) if len(row) > 89] == [stubborn]
