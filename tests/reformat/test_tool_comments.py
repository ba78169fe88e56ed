"""Comments that other tools read keep working. Where one installs, it is the judge."""

import io
import json
import subprocess
import sys
import time

import pytest
from babel.messages.extract import extract_python
from detect_secrets.core.scan import scan_file
from detect_secrets.settings import default_settings

from ruffshift.source import directives
from tests.support import NEWEST

LONG = "a_rather_long_name_for_a_thing"
CALL = f'y = print("{LONG}", 20, "{LONG}")'
TRAILING = [
    *(
        "pragma: allowlist secret",
        "gitleaks:allow",
        "trufflehog:ignore",
        "ggignore",
        "notsecret",
        "NOSONAR",
    ),
    *("codespell:ignore teh", "cspell:disable-line", "skipcq: PYL-W0612", "lgtm[py/unused]"),
    *("a test key, gitleaks:allow", "noqa: E501, pylint: disable=x", "noqa: E501 NOSONAR"),
    *("newtool: ignore[rule]", "newtool: disable=rule", "NewTool: ignore AB12", "newtool-ignore"),
]
ABOVE = [
    *("pragma: allowlist nextline secret", "nosemgrep: rule", "pyrefly: ignore", "codeql[py/x]"),
    *("noinspection PyTypeChecker", "cspell:disable-next-line", "newtool-disable-next-line x"),
    *("Translators: a parcel is\n# a box.", "newtool: ignore[rule]", "pyre-fixme[6]: why"),
]
PROSE = [
    *("note: ignore this", "TODO: disable", "FIXME: skip", "default: ignore", "we ignore: this"),
    *("windows: skip the check", "non-ignore entries", "0: disable", "see a.b: allow it"),
]


def run_tool(tmp_path, text, *command):
    (tmp_path / "m.py").write_text(text)
    command = [sys.executable, "-m", *command, "m.py"]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_directive_stays_with_its_code_and_prose_holds_nothing(pipeline, newline):
    kept = [f"{CALL}  # {comment}" for comment in TRAILING]
    kept += [f"# {comment}\n{CALL}" for comment in ABOVE]
    free = [f"# {comment}\n{CALL}  # {comment}" for comment in PROSE]
    code = "".join(f"{statement}\nz = 1\n" for statement in kept + free)
    text, result = pipeline(code.replace("\n", newline), ["F"])
    assert [statement for statement in kept if statement.replace("\n", newline) not in text] == []
    assert len(result.kept_layout) == len(kept)


def test_a_directive_adds_no_marker_if_its_line_stays_whole(pipeline):
    text, _ = pipeline("# nosemgrep\nf( 'a' )\nf( 'b' )  # gitleaks:allow\n", ["E9"])
    assert text == '# nosemgrep\nf("a")\nf("b")  # gitleaks:allow\n'


def test_detect_secrets_and_codespell_still_pass(pipeline, tmp_path):
    login = f"connect({LONG}, {LONG}, password='hunter2hunter2')"
    typo = f"print({LONG}, {LONG}, teh)"  # codespell:ignore
    code = f"{login}  # pragma: allowlist secret\n# pragma: allowlist nextline secret\n{login}\n"
    code += f"{typo}  # codespell:ignore\n"

    def complaints(text):
        spelling = run_tool(tmp_path, text, "codespell_lib").stdout.splitlines()
        with default_settings():
            return len(list(scan_file(str(tmp_path / "m.py")))), len(spelling)

    assert complaints(f"{login}\n{typo}\n") == (1, 1)
    assert complaints(pipeline(code, ["E9"])[0]) == (0, 0)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_in_a_notebooks_cells_stay_with_their_code(pipeline, newline):
    kept = [f"{CALL}  # type: ignore", f"# nosemgrep\n{CALL}", f"{CALL}  # gitleaks:allow"]
    split = f"!echo it's\nz = print(unknown, '{LONG}', '{LONG}')  # noqa: F821"
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["Café\n", "# noqa"]}]
    for code in [*kept, "", split]:
        cell = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
        cells.append(cell | {"source": code.splitlines(keepends=True)})
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    before = json.dumps(notebook, indent=1).replace("\n", newline)

    text, result = pipeline(before, ["F"], path="m.ipynb")

    after = ["".join(cell["source"]) for cell in json.loads(text)["cells"]]
    assert after[0] == "Café\n# noqa"
    assert all(code in cell for code, cell in zip(kept, after[1:], strict=False))
    assert "\n    unknown,  # noqa: F821\n" in after[-1]
    assert (result.findings, result.left_alone) == ([], {})
    rows = [before.splitlines()[each.row - 1] for each in result.kept_layout]
    assert ["y = print" in row for row in rows] == [True] * 3


def test_only_the_import_that_would_be_split_gets_a_marker(pipeline):
    code = f"from os import {LONG}, {LONG}2  # gitleaks:allow\nimport sys  # nosec\n"
    text, result = pipeline(code, ["I"])
    assert "import sys  # nosec\n" in text
    assert [each.row for each in result.kept_layout] == [1]


def test_a_skip_just_below_fmt_on_still_holds(pipeline):
    code = "# fmt: off\na = [1,   2]\n# fmt: on\nb = [1,   2]  # fmt: skip\nc = [1,   2]\n"
    text, _ = pipeline(code, ["E9"])
    assert "b = [1,   2]" in text
    assert text.endswith("c = [1, 2]\n")


def test_a_note_for_translators_is_still_extracted(pipeline):
    def notes(text):
        found = extract_python(io.BytesIO(text.encode()), ["_"], ["Translators:"], {})
        return [comments for *_, comments in found]

    code = f"# Translators: a parcel\n# is a box.\nlabel = print(_('Parcel'), {LONG}, {LONG})\n"
    assert notes(pipeline(code, ["E9"])[0]) == [["Translators: a parcel", "is a box."]]


def test_a_marker_does_not_part_a_variable_from_its_documentation(pipeline):
    text, _ = pipeline(f"#: Doc.\n{CALL}  # gitleaks:allow\n", ["E9"], width=85)
    assert f"#: Doc.\n{CALL}" in text


@pytest.mark.parametrize("prefix", ["", "\ufeff"])
def test_a_schedulers_options_keep_their_spelling(pipeline, prefix):
    options = "#SBATCH --time=1\n#SBATCH hetjob\n\n#PBS -l a=1\n#$ -cwd\n#NEWQ -n 4\n"
    code = f"{prefix}#!/usr/bin/env python\n{options}import sys\nimport abc\n\n#TODO -x\nx = 'a'\n"
    text, _ = pipeline(code, ["I"])
    rest = 'import abc\nimport sys\n\n# TODO -x\nx = "a"\n'
    assert text == f"#!/usr/bin/env python\n# fmt: off\n{options}# fmt: on\n{rest}"


@pytest.mark.parametrize("pipeline", [NEWEST], indirect=True)
def test_ruffs_own_ignore_moves_like_a_noqa(pipeline):
    code = f"import subprocess\n\nsubprocess.run(['/{LONG}', '{LONG}'], shell=True)"
    code += "  # ruff: ignore[S602]\n"
    code += f"from {LONG} import a, b, {LONG}  # ruff: ignore[E402, F401] why\n"
    text, result = pipeline(code, ["S602", "E402", "F", "RUF100"])
    assert "subprocess.run(  # ruff: ignore[S602]\n" in text
    assert (result.findings, result.kept_layout) == ([], [])


@pytest.mark.parametrize(
    ("comment", "left"),
    [
        ("# noqa: E501, pylint: disable=x", "  # pylint: disable=x"),
        ("# noqa pylint: disable=x", "  # pylint: disable=x"),
        ("# noqa: E501 a test key, gitleaks:allow", "  # a test key, gitleaks:allow"),
        ("# noqa: E501 it was long", ""),
    ],
)
def test_removing_an_unused_noqa_spares_another_tools_part(pipeline, comment, left):
    assert pipeline(f"x = 1  {comment}\n", ["E", "RUF100"])[0] == f"x = 1{left}\n"


@pytest.mark.parametrize(
    ("beside", "comment", "reported"),
    [
        ({}, "# noqa: F821  # WPS", ["E741"]),
        ({"tox.ini": b"commands = flake8 ."}, "# noqa: WPS, F821", ["E741", "F821"]),
    ],
)
def test_a_family_of_codes_does_not_become_a_blanket(pipeline, beside, comment, reported):
    text, result = pipeline("l = y  # noqa: WPS, F821\n", beside=beside)
    assert text == f"l = y  {comment}\n"
    assert [finding.code for finding in result.findings] == reported


@pytest.mark.parametrize("settings", [b"", b"[tool.mypy]\n[tool.ty.src]\n", b"[tool.pyright]\n"])
def test_each_type_checker_passes_on_an_import_that_is_too_long(pipeline, tmp_path, settings):
    line = f"from os import {LONG}, {LONG}_2  # type: ignore"
    text, _ = pipeline(f"{line}\n", ["I"], beside={"pyproject.toml": settings})
    assert text == f"{line}  # fmt: skip\n"
    assert run_tool(tmp_path, text, "ty", "check").returncode == 0


def test_a_table_that_is_marked_as_aligned_keeps_its_alignment(pipeline):
    table = "table = [\n    (1,   'a'),  # noqa: E241\n    (100, 'b'),\n]"
    text, _ = pipeline(f"{table}\nplain = (1, 'a')  # noqa: E241\n", ["E9"])
    assert text == f'{table}  # fmt: skip\nplain = (1, "a")  # noqa: E241\n'


@pytest.mark.parametrize("piece", ["a", "a.", "a:", "a-", " ", "A1", "#", "a:ignorex ", "A1 "])
def test_a_long_comment_takes_little_time(piece):
    start = time.process_time()
    for opening in ("# ", "# noqa: ", "# ruff: ignore["):
        directives.is_directive(opening + piece * 20_000)
        directives.suppressions(opening + piece * 20_000)
    assert time.process_time() - start < 2
