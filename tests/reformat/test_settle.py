"""The rounds of sorting and formatting, and the shortcuts that they take."""

import pytest

from ruffshift.obtain import obtain
from tests.support import NEWEST, OLDEST


def test_a_file_that_needs_a_sort_is_sorted_as_it_came(pipeline):
    """Formatted first, each alias would keep the brackets and the comma that the pair needed."""
    code = "from package import first_name as one, second_long_name as two\n\nprint(one, two)\n"
    text, _ = pipeline(code)
    assert text.splitlines()[:2] == [
        "from package import first_name as one",
        "from package import second_long_name as two",
    ]


@pytest.mark.parametrize("start", ["from package import ", "from package import \\\n    "])
def test_a_comment_on_a_long_import_stays_beside_its_name(pipeline, start):
    text, _ = pipeline(f"{start}a_rather_long_name  # avoids a cycle of imports\n", ["I"])
    assert "    a_rather_long_name,  # avoids a cycle of imports\n" in text


@pytest.mark.parametrize("version", [OLDEST, NEWEST])
@pytest.mark.parametrize(
    "config", ["", "output-format = 'json'", "preview = true\noutput-format = 'github'"]
)
def test_every_file_that_the_formatter_would_change_is_named(tmp_path, version, config):
    untidy = ["one.py", "sub/two.py", "a b,é%.py"]
    files = {"ruff.toml": config, "tidy.py": "x = 1\n", **dict.fromkeys(untidy, "x=1\n")}
    (tmp_path / "sub").mkdir()
    for path, text in files.items():
        (tmp_path / path).write_text(text)
    ruff = obtain(version)
    assert ruff.unformatted(str(tmp_path), ["tidy.py", *untidy]) == set(untidy)
    assert ruff.unformatted(str(tmp_path), ["tidy.py"]) == set()


def test_a_file_that_changes_on_a_second_run_is_formatted_until_it_rests(pipeline):
    text, _ = pipeline("x = [a for a in\n# why\n(b) if (c)]\n", ["E"])
    assert "    for a in (b)  # why\n" in text


def test_an_edit_to_one_import_does_not_change_the_layout_of_another(pipeline):
    rest = "\n\ndef f():\n        from a import alpha_long_name_here, beta_long_name_he\n"
    plain, _ = pipeline(f"import os\n{rest}", ["I"])
    commented, _ = pipeline(f"import os  # why\n{rest}", ["I"])
    assert commented.replace("  # why", "") == plain


def test_a_file_that_the_formatter_changes_on_every_run_is_left_alone(pipeline):
    """Ruff adds a blank line to the emptied region each time."""
    code = '"""Doc."""\n# fmt: off\nimport sys\n# fmt: on\n\nx = 1\n'
    text, result = pipeline(code, ["F", "I"], fixes=bool, deletes_imports=bool)
    assert text == code
    assert "F401" in [finding.code for finding in result.findings]
    assert result.left_alone == {"m.py": "ruff format changes it again on every run"}
