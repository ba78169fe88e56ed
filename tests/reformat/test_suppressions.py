"""Suppression comments cover what they covered."""

import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import YAPF_AND_ISORT

LONG = "a_rather_long_name_for_a_thing"


def codes(result):
    return sorted(finding.code for finding in result.findings)


@pytest.mark.parametrize("select", [("F",), ("F", "I")])
@pytest.mark.parametrize(
    "code",
    [
        f"from x import {LONG}, {LONG}_2, c  # noqa: F401\n",
        f"from x import {LONG}, {LONG}_2, c  # noqa\n",
        f"from {LONG}.{LONG} import c  # noqa: F401\n",
        f"from x import ({LONG},  # noqa: F401\n               {LONG}_2)\n",
        "from x import a, b as c  # noqa: F401\n",
        "from x import (  # noqa: F401\n    a, b as c)\n",
        "import sys, os  # noqa: F401\n",
    ],
)
def test_a_split_import_stays_suppressed(pipeline, code, select):
    text, result = pipeline(code, select)
    assert codes(result) == []
    assert text.count("noqa") <= text.count("import")


def test_merging_imports_does_not_widen_a_noqa(pipeline):
    _, result = pipeline(f"from x import {LONG}  # noqa: F401\nfrom x import {LONG}_2\n")
    assert [finding.message for finding in result.findings] == [f"`x.{LONG}_2` imported but unused"]


def test_a_late_import_keeps_its_noqa_on_the_first_line(pipeline):
    text, result = pipeline(f"x = 1\nfrom {LONG} import {LONG}  # noqa: E402\n{LONG}()\n")
    assert f"from {LONG} import (  # noqa: E402\n" in text
    assert codes(result) == []


def test_a_noqa_goes_to_the_line_that_ruff_reports(pipeline):
    text, result = pipeline(
        f"def loadSettings({LONG}, {LONG}_2, l):  # noqa: N802, E741\n    pass\n"
    )
    assert "def loadSettings(  # noqa: N802\n" in text
    assert "    l,  # noqa: E741\n" in text
    assert (codes(result), result.moved["noqa"]) == ([], 1)


def test_a_noqa_for_a_long_line_follows_the_long_part_or_goes(pipeline):
    url = "x" * 30 + " " + "y" * 40
    text, result = pipeline(
        f"print(1, '{url}')  # noqa: E501\nprint('{LONG}', '{LONG}')  # noqa: E501\n"
    )
    assert re.findall(".*noqa.*", text) == [f'    "{url}",  # noqa: E501']
    assert codes(result) == []


def test_a_noqa_that_goes_needs_no_marker_when_the_line_is_then_joined(pipeline):
    text, _ = pipeline("rows[\n    index].update(  # noqa: E501\n        values)\n", ["E"])
    assert text == "rows[index].update(values)\n"


def test_nothing_that_was_reported_becomes_suppressed(pipeline):
    _, result = pipeline(f"print({LONG},  # noqa: F821\n      {LONG}_2)\n")
    assert [finding.message for finding in result.findings] == [f"Undefined name `{LONG}_2`"]


@pytest.mark.parametrize(
    "comment",
    [
        "type: ignore[arg-type]",
        "pyright: ignore",
        "pylint: disable=no-member",
        "nosec",
        "noqa: WPS110",
    ],
)
def test_a_statement_keeps_its_layout_where_the_place_cannot_be_known(pipeline, comment):
    line = f"y = print({LONG!r}, 20, {LONG!r})  # {comment}"
    text, result = pipeline(f"{line}\nz = ( 1 )\n", ["F"])
    assert line in text
    assert "\nz = 1\n" in text
    assert len(result.kept_layout) == 1


def test_a_checker_comment_follows_code_that_stays_on_one_line(pipeline):
    text, result = pipeline(f"print('{LONG}',\n      '{LONG}', )  # type: ignore\n")
    assert text == f'print(\n    "{LONG}",\n    "{LONG}",  # type: ignore\n)\n'
    assert not result.kept_layout


def test_a_type_ignore_on_an_import_stays_on_its_first_line(pipeline):
    text, _ = pipeline(
        f"from {LONG} import {LONG}  # type: ignore\nfrom {LONG} import z  # type: ignore\n",
        beside={"mypy.ini": b""},
    )
    assert re.findall(".*ignore.*", text) == [f"from {LONG} import (  # type: ignore"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("if x: y()  # pragma: no cover\n", "if x:  # pragma: no cover\n    y()\n"),
        ("a(); b()  # pragma: no cover\n", "a()  # pragma: no cover\nb()  # pragma: no cover\n"),
        ("a(b,\n  c)  # pragma: no cover\n", "a(b, c)  # pragma: no cover\n"),
        ("if x: y()  # type: ignore\n", "# fmt: off\nif x: y()  # type: ignore\n# fmt: on\n"),
    ],
)
def test_statements_that_share_a_line(pipeline, code, expected):
    assert pipeline(code, ["E9"])[0] == expected


def test_a_comment_for_the_next_line_keeps_that_line_whole(pipeline):
    line = f"print({LONG!r}, {LONG!r})"
    assert f"disable-next=x\n{line}" in pipeline(f"# pylint: disable-next=x\n{line}\n", ["F"])[0]


def test_text_in_a_string_is_not_a_comment(pipeline):
    text, result = pipeline(f"print('{LONG} # type: ignore', '{LONG}')\n")
    assert "fmt" not in text
    assert not result.moved


@pytest.mark.parametrize(
    ("comment", "repaired"),
    [
        ("# noqa, registers models", "# noqa  # registers models"),
        ("# noqa: 401", "# noqa: F401"),
        ("# noqa: F4", "# noqa: F401"),
        ("# noqa: F401; plugins", "# noqa: F401  # plugins"),
        ("# noqa: F401.", "# noqa: F401"),
        ("# noqa:", "# noqa"),
        ("# noqa: F401 plugins", "# noqa: F401 plugins"),
        ("# NOQA:F401,E501", "# NOQA:F401,E501"),
    ],
)
def test_spellings_that_only_flake8_took(pipeline, comment, repaired):
    text, result = pipeline(f"import plugins  {comment}\n")
    assert (text, codes(result)) == (f"import plugins  {repaired}\n", [])


def test_a_noqa_inside_a_docstring_is_honoured_and_the_string_kept(pipeline):
    docstring = f'"""Title.\n\n{LONG} {LONG}  # noqa: E501\n"""'
    text, result = pipeline(f"{docstring}\n")
    assert (text, codes(result)) == (f"{docstring}  # noqa: E501\n", [])


def test_crlf_and_a_byte_order_mark(pipeline):
    code = f"def loadSettings({LONG}, {LONG}_2):  # noqa: N802\n    print('é', {LONG}, {LONG}_2)  # nosec\n"
    saved = "\ufeff" + code.replace("\n", "\r\n")
    assert pipeline(saved)[0] == pipeline(code)[0].replace("\n", "\r\n")


def test_mypy_passes_before_and_after(project):
    code = f"""
        from not_installed_anywhere.with_a_long_module_name import something_or_other  # type: ignore


        def resize(width: int, height: int, label: str) -> int:
            return width


        y = resize("wide", 20, "{LONG} {LONG} {LONG}")  # type: ignore[arg-type]
        z = resize(10, len("{LONG} {LONG}"),
                   something_or_other.size + {LONG})  # type: ignore[name-defined]
        """
    project.commit(YAPF_AND_ISORT | {"app.py": code})
    mypy = f'"{sys.executable}" -m mypy --warn-unused-ignores --cache-dir=../cache app.py'
    verified = project.migrate("--verify", mypy)["verify"]
    assert (verified["passed_before"], verified["passed_after"]) == (True, True)


@st.composite
def commented_code(draw):
    """Statements of undefined names, broken over lines anyhow, with comments on some lines."""
    numbers = iter(range(10_000))

    def name():
        return f"n{next(numbers)}_" + "x" * draw(st.integers(0, 18))

    def expression(depth):
        kind = draw(st.sampled_from(["name", "call", "list", "sum", "text"] if depth else ["name"]))
        if kind in ("name", "text"):
            return name() if kind == "name" else f"{name()}['a # b']"
        parts = [expression(depth - 1) for _ in range(draw(st.integers(1, 3)))]
        gaps = [draw(st.sampled_from([" ", "\n        "])) for _ in parts]
        joint = " +" if kind == "sum" else ","
        body = parts[0] + "".join(
            f"{joint}{gap}{part}" for gap, part in zip(gaps, parts[1:], strict=False)
        )
        return {"call": f"{name()}({body})", "list": f"[{body}]", "sum": f"({body})"}[kind]

    shapes = ["v = {}", "assert {}", "if {}:\n    pass", "for v in {}:\n    pass", "print({})"]
    statements = [
        draw(st.sampled_from(shapes)).format(expression(2)) for _ in range(draw(st.integers(1, 5)))
    ]
    comments = st.sampled_from(
        ["", "", "  # noqa: F821", "  # noqa", "  # type: ignore[{}]", "  # why"]
    )
    lines = "\n".join(statements).split("\n")
    return "".join(f"{line}{draw(comments).format(row)}\n" for row, line in enumerate(lines))


@settings(max_examples=60)
@given(commented_code())
def test_every_comment_still_covers_its_names(pipeline, code):
    def names(text, comment):
        return {
            n for line in text.split("\n") if comment in line for n in re.findall(r"n\d+_x*", line)
        }

    text, result = pipeline(code, ["F821"])
    reported = {finding.message.split("`")[1] for finding in result.findings}
    assert not reported & names(code, "# noqa")
    for comment in re.findall(r"# type: ignore\[\d+\]", code):
        assert text.count(comment) == 1
        assert names(code, comment) <= names(text, comment)
        # Mypy reads it only at the start of a comment.
        assert not names(code, comment) or not re.search(f"  #.*{re.escape(comment)}", text)
    assert text.count("why") == code.count("why")


def test_a_table_with_thousands_of_suppressed_lines(pipeline):
    rows = "".join(f"  f(n{n}, '{LONG} {LONG}'),  # noqa: E501, F821\n" for n in range(2000))
    text, result = pipeline(f"table = [\n{rows}]\n", ["E", "F"])
    assert (text.count("noqa: E501"), codes(result)) == (2000, [])


def test_a_noqa_that_flake8_did_not_honour_is_not_made_to_work(pipeline):
    text, result = pipeline("import io  # noqa: f401\n")
    assert (text, codes(result)) == ("import io  # noqa: f401\n", ["F401"])


def test_flake8s_other_spelling_for_a_whole_file(pipeline):
    assert codes(pipeline("# flake8=noqa\nimport io\n")[1]) == []


@pytest.mark.parametrize(
    "code",
    [
        f"x = 1\ny = print(undefined, '{LONG}', '{LONG}')  # noqa: F821\n",
        "import sys  # noqa, why\nimport io  # noqa: 401\n",
        f"x = 1\n# pylint: disable-next=a\nprint('{LONG}', '{LONG}', 1)\n",
        f'x = 1\n"""\n{LONG} {LONG} {LONG}  # noqa: E501\n"""\n',
        "x = 1\nimport sys\n# pylint: disable=a\nimport io\n",
    ],
)
def test_cr_line_ends_give_the_same_result(pipeline, code):
    expected, with_lf = pipeline(code)
    text, result = pipeline(code.replace("\n", "\r"))
    assert text == expected.replace("\n", "\r")
    assert (codes(result), result.unsorted) == (codes(with_lf), with_lf.unsorted)


def test_a_config_that_the_migration_deletes_is_no_sign_that_flake8_stays(project):
    code = "try:\n    pass\nexcept Exception:  # noqa: B902\n    pass\n"
    packages = "flake8\nflake8-blind-except\n"
    project.commit({".flake8": "[flake8]\n", "requirements-dev.txt": packages, "a.py": code})
    project.migrate()
    assert project.read("a.py") == code.replace("B902", "BLE001")
