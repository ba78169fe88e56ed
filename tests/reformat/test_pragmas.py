"""Ruff leaves alone what yapf left alone. Yapf itself is the oracle."""

import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from yapf.yapflib.yapf_api import FormatCode

from tests.support import hooks

CASES = {
    "with a reason": "# yapf: disable  # why\na  = 1\n# yapf: enable\nb  = 1\n",
    "after another comment": "# why  # yapf: disable\na  = 1\n# YAPF: ENABLE\nb  = 1\n",
    "enable with a noqa": "# yapf: disable\na  = 1\n# yapf: enable # noqa\nb  = 1\n",
    "trailing": "a  = [1,\n  2]  # why  # yapf: disable\nb  = 1\n",
    "trailing below a pair": "# yapf: disable\na  = 1\n# yapf: enable\nb  = 1  # yapf: disable\nc  = 1\n",
    "trailing a header": "if a  == 1:  # yapf: disable\n    b  = 1\n",
    "enable deeper": "# yapf: disable\nif a  == 1:\n    b  = 1\n    # yapf: enable\n    c  = 1\nd  = 1\n",
    "enable shallower": "def f():\n    # yapf: disable\n    a  = 1\nb  = 1\n# yapf: enable\nc  = 1\n",
    "around decorators": "# yapf: disable\n@f(a  == 1)\n# yapf: enable\ndef g(b  = 1):\n    c  = 1\n",
    "never closed": "a  = 1\ndef f():\n    # yapf: disable\n    b  = 1\nc  = 1\n",
    "inside brackets": "a  = [\n    # yapf: disable\n    1,\n]\nb  = 1\n",
    "around a case": "match x:\n    # yapf: disable\n    case a if a  == 1:\n        b  = 1\n    # yapf: enable\n    case _:\n        c  = 1\n",
    "paired with fmt": "# yapf: disable\na  = 1\n# fmt: on\nb  = 1\n",
}


def untouched(text):
    """The names on the lines that still have their double space."""
    return set(re.findall(r"(\w+)  =", text))


@pytest.mark.parametrize("code", CASES.values(), ids=CASES)
def test_the_same_statements_are_protected(pipeline, code):
    text, _ = pipeline(code, ["E9"])
    assert untouched(text) == untouched(FormatCode(code, style_config="pep8")[0])
    assert "yapf" not in text.lower()
    assert text.count("why") == code.count("why")


def test_a_pair_around_imports_goes_with_its_reason(pipeline):
    code = """\
        import sys
        # yapf conflicts with isort here
        # yapf: disable
        import zlib
        # yapf: enable
        import abc

        a  = 1
        """
    text, result = pipeline(textwrap.dedent(code), ["I"])
    assert (text, result.pragmas_removed) == ("import abc\nimport sys\nimport zlib\n\na = 1\n", 1)


def test_a_pair_around_imports_stays_where_nothing_sorts(pipeline):
    assert "import  zlib" in pipeline("# yapf: disable\nimport  zlib\n# yapf: enable\n", ["E9"])[0]


def test_the_sorter_cannot_carry_a_pragma_away(pipeline):
    text, result = pipeline(
        '"""Doc."""\nimport sys\n# yapf: disable\nimport abc\na  = 1\nb  = 1\n', ["I"]
    )
    assert text.endswith("import abc\nimport sys\n\n# fmt: off\na  = 1\nb  = 1\n")
    assert result.wholly_unformatted == ["m.py"]


@pytest.mark.parametrize("code", CASES.values(), ids=CASES)
def test_dropping_them_formats_everything(pipeline, code):
    text, _ = pipeline(code, ["E9"], drop_pragmas=True)
    assert not untouched(text)
    assert not re.search("yapf|fmt", text, re.I)


@st.composite
def code_with_pragmas(draw):
    numbers = iter(range(10_000))

    def suite(indent, depth):
        for _ in range(draw(st.integers(1, 3))):
            if pragma := draw(st.sampled_from(["", "", "disable", "enable"])):
                yield f"{indent}# yapf: {pragma}"
            headers = draw(
                st.sampled_from(
                    [[], [], ["if v{}  == 1:", "elif v{}  == 1:"], ["def f(v{}  = 1):"]]
                )
            )
            for header in headers if depth else []:
                yield indent + header.format(next(numbers))
                yield from suite(f"{indent}    ", depth - 1)
            if not (headers and depth):
                yield f"{indent}v{next(numbers)}  = 1"

    return "".join(f"{line}\n" for line in suite("", 2))


@settings(max_examples=40)
@given(code_with_pragmas())
def test_any_placement_protects_what_yapf_protected(pipeline, code):
    assert untouched(pipeline(code, ["E9"])[0]) == untouched(
        FormatCode(code, style_config="pep8")[0]
    )


def test_a_marker_that_is_not_needed_does_not_make_a_line_too_long(pipeline):
    decorator = f'@mark("{"a" * 20}", "{"b" * 20}")'
    text, result = pipeline(f"# yapf: disable\n{decorator}\n# yapf: enable\ndef f(): ...\n", ["E"])
    assert (text, result.findings) == (f"{decorator}\ndef f(): ...\n", [])


def test_only_the_decorators_that_would_change_get_a_marker(pipeline):
    code = "class A:\n    # yapf: disable\n    @a(1)\n    @b( 2 )\n    # yapf: enable\n    def f(): ...\n"
    expected = "class A:\n    @a(1)\n    @b( 2 )  # fmt: skip\n    def f(): ...\n"
    assert pipeline(code, ["E9"])[0] == expected


def test_no_marker_goes_where_the_formatter_changes_nothing(pipeline):
    code = "x = [\n    # fmt: off\n    1,\n    # fmt: on\n]\n"
    assert pipeline(code + "y = ( 1 )\n", ["E9"])[0] == code + "y = 1\n"


def test_a_pragma_after_a_byte_order_mark(pipeline):
    assert untouched(
        pipeline("\ufeff# yapf: disable\na  = 1\n# yapf: enable\nb  = 1\n", ["E9"])[0]
    ) == {"a"}


@pytest.mark.parametrize(
    "code",
    [
        "x = [\n    # fmt: off\n    1,0,\n    0,1,\n    # fmt: on\n]",
        'def f():\n    """Use:\n\n    >>> print("a ")\n    a \n    """',
    ],
)
def test_what_the_formatter_would_harm_keeps_its_layout(pipeline, code):
    text, result = pipeline(f"{code}\n", ["E9"])
    assert (text, len(result.kept_layout)) == (f"{code}  # fmt: skip\n", 1)
    assert pipeline(text, ["E9"])[0] == text


@pytest.mark.parametrize("off", ["# fmt:off", "#fmt:  off"])
def test_no_fence_goes_inside_a_region_that_is_off_in_any_spelling(pipeline, off):
    fragile = f"x = [\n    # fmt: off\n    1,0,\n] + [{'1, ' * 16}]\n"
    region = f"{fragile}table = [\n    1,0,\n    0,1\n]\n"
    text, result = pipeline(f"{off}\n{region}", ["E9"])
    assert (text.partition("\n")[2], result.kept_layout) == (region, [])


@pytest.mark.parametrize("newline", ["\r", "\r\n"])
@pytest.mark.parametrize("case", CASES)
def test_other_line_ends_get_the_same_translation(pipeline, case, newline):
    text, _ = pipeline(CASES[case].replace("\n", newline), ["E9"])
    assert text == pipeline(CASES[case], ["E9"])[0].replace("\n", newline)


@pytest.mark.parametrize(("last", "is_skipped"), [("b", False), ("b" * 12, True)])
def test_a_header_is_measured_at_the_depth_that_it_will_have(project, last, is_skipped):
    header = f"if {'aaaaaaaa and ' * 4}{last}:"
    code = (
        f"def f(z):\n  if z:\n    if z:\n      # yapf: disable\n      {header}\n"
        "        x = [1,2]\n        # yapf: enable\n        y = 1\n"
    )
    project.commit(hooks("yapf") | {"a.py": code}).migrate()
    assert header + ("  # fmt: skip\n" if is_skipped else "\n") in project.read("a.py")
