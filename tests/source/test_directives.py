import pytest

from ruffshift.obtain import obtain
from ruffshift.source import directives
from tests.support import NEWEST, OLDEST


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# noqa: E501", ""),
        ("# NOQA:E501,F401 why", "# NOQA:F401 why"),
        ("# noqa: E501 - a long name", "# a long name"),
        ("# type: ignore  # noqa: E501", "# type: ignore"),
        ("# noqa: E501  # nosec", "# nosec"),
        ("# noqa:F401,E5011", "# noqa:F401,E5011"),
        ("# noqa", "# noqa"),
    ],
)
def test_removing_a_code(before, after):
    assert directives.without_code(before, "E501") == after


def test_what_e501_does_not_count_is_what_every_ruff_leaves_out(tmp_path):
    comments = [
        *("# noqa: F1", "#NOQA", "# nosec", "# type: int", "# pyright: x", "# pylint: x"),
        *("# isort: skip", "# flake8: x", "# ruff: x", "# ty: ignore", "# nosemgrep"),
        *("# pyright", "# mypy: x", "# pragma: no cover", "# why # noqa: F1", "# fmt: skip"),
    ]
    text = "".join(f"x = a + {'b' * 78}  {comment}\n" for comment in comments).encode()
    rows = set()
    for version in (OLDEST, NEWEST):
        options = ("--isolated", "--select=E501", "--ignore-noqa")
        findings = obtain(version).check_text(str(tmp_path), "m.py", text, *options)
        rows.update(finding.row for finding in findings)
    for row, comment in enumerate(comments, 1):
        assert directives.counts_toward_length(comment) == (row in rows), comment
