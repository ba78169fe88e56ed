import os
import subprocess
import sys
from pathlib import Path

import pytest

from ruffshift.commands.ternaries import ternaries
from ruffshift.model import UserError
from ruffshift.report.ternaries import render

FIXTURES = Path(__file__).parents[2] / "fixtures" / "ternaries"
BEFORE = (FIXTURES / "chain.py").read_text()
AFTER = (FIXTURES / "chain.auto.py").read_text()
IN_LAMBDA = f"f = lambda: 1 if a else {'name.' * 20}last\n"


@pytest.fixture(autouse=True)
def _in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def create(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def changed(*paths):
    return [change.path for change in ternaries(paths, "auto", write=False).changes]


def test_rewrites_outside_git_and_says_what_to_do():
    create({"a.py": BEFORE, "b.py": AFTER})
    result = ternaries([], "auto", write=True)
    assert (result.exit_code, Path("a.py").read_text()) == (1, AFTER)
    assert render(result, diff=False) == (
        "",
        "a.py: rewrote 1 statement\nLook the changes over, `git add` them, and commit again.\n",
    )
    again = ternaries([], "auto", write=True)
    assert (again.exit_code, render(again, diff=True)) == (0, ("", ""))


def test_a_file_that_a_patch_quotes_is_left():
    quoted = "".join(f" {line}\n" for line in BEFORE.splitlines())
    size = len(BEFORE.splitlines())
    patch = f"--- a/a.py\n+++ b/a.py\n@@ -1,{size} +1,{size + 1} @@\n{quoted}+x = 1\n"
    create({"a.py": BEFORE, "b.py": BEFORE, "fix.patch": patch})
    result = ternaries([], "auto", write=False)
    assert [change.path for change in result.changes] == ["b.py"]
    assert [todo.text for todo in result.left] == ["left as it is: fix.patch would no longer apply"]


def test_the_diff_applies_and_nothing_is_written():
    text = BEFORE.rstrip("\n")
    create({"a.py": text})
    result = ternaries(["a.py"], "auto", write=False)
    assert (result.exit_code, Path("a.py").read_text()) == (1, text)
    subprocess.run(["git", "apply"], input=render(result, diff=True)[0].encode(), check=True)
    assert Path("a.py").read_text() == AFTER.rstrip("\n")


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_ends_mark_and_other_text_survive(newline):
    def dressed(text):
        return f"\ufeff{text}x  =  'é'\n".replace("\n", newline).encode()

    create({"a.py": dressed(BEFORE)})
    ternaries(["a.py"], "auto", write=True)
    assert Path("a.py").read_bytes() == dressed(AFTER)


def test_no_path_means_the_whole_repository_less_what_git_ignores(monkeypatch):
    subprocess.run(["git", "init", "-q"], check=True)
    create({"a.py": BEFORE, "sub/b.py": BEFORE, "made/c.py": BEFORE, ".gitignore": "made/\n"})
    monkeypatch.chdir("sub")
    assert changed() == ["../a.py", "b.py"]
    assert changed(".", "b.py") == ["b.py"]


def test_each_file_has_the_width_of_its_own_config(monkeypatch):
    create(
        {
            "ruff.toml": 'line-length = 100\nlint.ignore = ["E501"]',
            "narrow/pyproject.toml": "[tool.ruff]\nline-length = 88",
            "lenient/ruff.toml": "lint.pycodestyle.max-line-length = 89",
            **dict.fromkeys(["wide/a.py", "narrow/a.py", "lenient/a.py"], BEFORE),
        }
    )
    assert changed() == ["narrow/a.py"]
    monkeypatch.chdir("wide")
    assert changed("a.py") == []


def test_excludes_hold_for_named_files_too():
    names = ["a.py", "vendor/a.py", "gen/a.py", "dist/a.py"]
    create(dict.fromkeys(names, BEFORE) | {"vendor/pyproject.toml": "{{ template }}"})
    create({"ruff.toml": 'extend-exclude = ["vendor"]\nformat.exclude = ["gen/**"]'})
    assert changed() == changed(*names) == ["a.py"]


def test_a_named_script_counts_and_other_files_do_not():
    create({"tool": f"#!/usr/bin/env python3\n{BEFORE}", "notes.md": BEFORE, "-[x].py": BEFORE})
    assert changed("tool", "notes.md", "-[x].py") == ["tool", "-[x].py"]


@pytest.mark.parametrize(("write", "row"), [(False, 12), (True, 13)])
def test_what_is_left_is_named_by_its_row_on_disk(write, row):
    create({"a.py": BEFORE + IN_LAMBDA})
    messages = render(ternaries([], "auto", write), diff=False)[1]
    assert f"a.py:{row}: left as it is: it is in a lambda\n" in messages


def test_what_cannot_be_rewritten_or_read_does_not_fail_the_run():
    files = {
        "broken.py": f"{BEFORE}def f(:\n".encode(),
        "lambda.py": IN_LAMBDA.encode(),
        "latin.py": f"# é\n{BEFORE}".encode("latin-1"),
    }
    create(files)
    result = ternaries([], "auto", write=True)
    assert result.exit_code == 0
    assert {name: Path(name).read_bytes() for name in files} == files
    assert sorted(render(result, diff=False)[1].splitlines()) == [
        "broken.py:12: skipped: it has a syntax error",
        "lambda.py:1: left as it is: it is in a lambda",
        "latin.py: skipped: it is not UTF-8",
    ]


@pytest.mark.parametrize(
    ("paths", "style", "settings", "said"),
    [
        (["a.py", "gone.py"], "auto", "", "gone.py"),
        ([], "pretty", "", "hoist"),
        ([], "auto", "line-length = [", "ruff.toml"),
        ([], "auto", 'line-length = "wide"', "line-length"),
        ([], "auto", "indent-width = 0", "indent-width"),
    ],
)
def test_bad_input_is_refused_with_nothing_changed(paths, style, settings, said):
    create({"a.py": BEFORE, "ruff.toml": settings})
    with pytest.raises(UserError, match=said):
        ternaries(paths, style, write=True)
    assert Path("a.py").read_text() == BEFORE


def test_with_nothing_to_do_nothing_heavy_is_loaded():
    create({"a.py": AFTER + f"x = 1 if a else 2  # {'long ' * 20}\n", "ruff.toml": ""})
    script = (
        "import sys\n"
        "from ruffshift.report.ternaries import render\n"
        "from ruffshift.commands.ternaries import ternaries\n"
        "render(ternaries(['a.py'], 'auto', False), False)\n"
        "print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    heavy = {"typer", "rich", "libcst", "dataclasses", "yaml", "subprocess"}
    assert not heavy.intersection(os.fsdecode(done.stdout).split())
