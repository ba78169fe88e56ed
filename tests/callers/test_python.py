"""Commands in Python: nox, invoke and subprocess."""

import ast
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.callers.kinds.python import PYTHON_CODE
from ruffshift.text import apply_edits
from ruffshift.workspace.tree import Checkout
from tests.support import TOOLS_ON_PATH, Project

CODE = {"src/app.py": "import os\nimport sys\n\nprint(os.sep, sys.argv)\n"}
SORT = '"ruff", "check", "--select", "I"'

REWRITTEN = {
    'subprocess.run(["black", "-l", "88", "src"])': 'subprocess.run(["ruff", "format", "src"])',
    "subprocess.call(['isort', '-c', 'src'])": (
        "subprocess.call(['ruff', 'check', '--select', 'I', 'src'])"
    ),
    'subprocess.run(args=(sys.executable, "-m", "flake8", "--count", "src"))': (
        'subprocess.run(args=(sys.executable, "-m", "ruff", "check", "src"))'
    ),
    'subprocess.run(("black", "src", "-l", "88"))': 'subprocess.run(("ruff", "format", "src"))',
    'os.system("black -q src && isort src")': (
        'os.system("ruff format --quiet src && ruff check --select I --fix src")'
    ),
    'os.system(f"{sys.executable} -m black --fast {path}")': (
        'os.system(f"{sys.executable} -m ruff format {path}")'
    ),
    'os.system("black --fast " + path)': 'os.system("ruff format " + path)',
    'os.system("black --fast %s" % path)': 'os.system("ruff format %s" % path)',
    'os.system("black \\"src\\" "\n  "--fast")': 'os.system("ruff format \\"src\\"")',
    'os.system(" && ".join(["black src", "flake8 src"]))': (
        'os.system(" && ".join(["ruff format src", "ruff check src"]))'
    ),
    'subprocess.run("black --check src".split())': (
        'subprocess.run("ruff format --check src".split())'
    ),
    'flag = "-c" if path else ""\nos.system("isort {} src".format(flag))': (
        'flag = "--no-fix" if path else ""\n'
        'os.system("ruff check --select I --fix {} src".format(flag))'
    ),
    'cmd = ["isort", "src"]\nif path:\n    cmd.append("--check-only")\nsubprocess.run(cmd)': (
        f'cmd = [{SORT}, "--fix", "src"]\nif path:\n    cmd.append("--no-fix")\nsubprocess.run(cmd)'
    ),
    'run_it(path, ("isort", "src") + (("--diff", "-c") if path else ()))': (
        f'run_it(path, ({SORT}, "--fix", "src") + (("--diff", "--no-fix") if path else ()))'
    ),
    'c.external_linter("isort", ["isort"], ["py"], check_arg=["-c"])': (
        f'c.external_linter("isort", [{SORT}, "--fix"], ["py"], check_arg=["--no-fix"])'
    ),
    'c.external_linter("a", ["black"], check_arg="--check")': (
        'c.external_linter("a", ["ruff", "format"], check_arg="--check")'
    ),
    'B = ["isort"]\nsubprocess.run(B + ["src"])': (
        f'B = [{SORT}, "--fix"]\nsubprocess.run(B + ["src"])'
    ),
    'B = "black"\nsubprocess.run([B, "src"])': 'B = "ruff"\nsubprocess.run([B, "format", "src"])',
    'O = ["--fast", "-l", "88", "src"]\nsubprocess.run(["black", *O])': (
        'O = ["src"]\nsubprocess.run(["ruff", "format", *O])'
    ),
    'for c in ["black src", "flake8 src"]:\n    os.system(c)': (
        'for c in ["ruff format src", "ruff check src"]:\n    os.system(c)'
    ),
    'r = subprocess.run(["flake8", "src"], capture_output=True)\nassert r.returncode, r.stdout': (
        'r = subprocess.run(["ruff", "check", "src"], capture_output=True)\n'
        "assert r.returncode, r.stdout"
    ),
    'subprocess.run(\n  [\n    "black",  # é\n    "--fast",  # why\n    "src"\n  ]\n)': (
        'subprocess.run(\n  [\n    "ruff", "format",  # é\n    "src"\n  ]\n)'
    ),
}
UNCHANGED = [
    'plot(color="black"); run("black"); x = ["black", "white"]',
    'print("black --check src"); raise Exception("flake8 --count failed")',
    'subprocess.run(["tox", "-e", "flake8"]); extras = {"lint": ["flake8"]}',
    'run("black is a colour")',
]
LEFT = {
    'count = len(subprocess.check_output(["flake8", "src"]))': "its output is read",
    'r = subprocess.run(["flake8", "src"], stdout=-1)': "its output is read",
    'os.system("flake8 --jobs %s %s" % (count(), "src"))': "put together",
    'subprocess.run(cmd := 0); CHECKS = {"a": "flake8 --count src"}': "not clear what runs",
    'c = ["flake8", "src"]; c.append("--count"); subprocess.run(c)': "put together",
    'cmd = ["flake8"]; cmd.insert(1, path); subprocess.run(cmd)': "not clear what runs",
    'def f(*more): subprocess.run(["flake8", *more])\nf("--count")': "option from a variable",
    'os.system("flake8 " + " ".join(f"--select={c}" for c in codes))': "option from a variable",
    'c.external_linter("a", ["flake8"], check_arg=more)': "option from a variable",
    'print "old"; os.system("flake8 --count src")': "still runs flake8",
}


def script(body, newline="\n"):
    return f"import os\nimport subprocess\nimport sys\n\n{body}\n".replace("\n", newline)


def in_config_commit(project, report, name):
    commit = report["commits"]["config"]
    blob = project.git("rev-parse", f"{commit}:{name}")
    return project.run("git", "cat-file", "blob", blob).stdout


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["lf", "crlf"])
def test_a_rewrite_keeps_the_meaning_and_the_quoting(project, start, newline):
    cases = REWRITTEN | {body: body for body in UNCHANGED}
    names = {body: f"scripts/s{number}.py" for number, body in enumerate(cases)}
    files = {name: (start + script(body, newline)).encode() for body, name in names.items()}
    report = project.commit(CODE | files).migrate()
    assert {old: in_config_commit(project, report, name) for old, name in names.items()} == {
        old: start + script(new) for old, new in cases.items()
    }
    assert report["todos"] == []


def test_what_cannot_be_rewritten_is_listed_and_keeps_what_it_needs(project):
    files = {f"tools/s{number}.py": script(body) for number, body in enumerate(LEFT)}
    shipped = {"pkg/__init__.py": "", "pkg/gen.py": script('os.system(f"flake8 {sys.argv[1]}")')}
    needs = {".flake8": "[flake8]\n", "requirements-dev.txt": "flake8\n"}
    report = project.commit(CODE | files | shipped | needs).migrate()
    listed = {todo["path"]: todo["text"] for todo in report["todos"] if todo["urgent"]}
    for name, reason in zip(files, LEFT.values(), strict=True):
        assert reason in listed[name]
        assert in_config_commit(project, report, name) == files[name]
    assert "the package itself runs it" in listed["pkg/gen.py"]
    assert project.exists(".flake8")
    assert "flake8" in project.read("requirements-dev.txt")


def test_a_rewritten_session_passes_and_fails_on_a_fault(tmp_path):
    project = Project.create(tmp_path / "project", "callers/python/before")
    report = project.migrate()
    assert project.settings()["line-length"] == 100
    # The new words are in the config commit, so that the reformat changes no meaning.
    trees = [in_config_commit(project, report, "noxfile.py"), project.read("noxfile.py")]
    assert trees[0] != trees[1]
    assert ast.dump(ast.parse(trees[0])) == ast.dump(ast.parse(trees[1]))

    def nox(session, expect):
        command = [sys.executable, "-m", "nox", "--no-venv", "--no-install", "-s", session]
        project.run(*command, expect=expect, env=TOOLS_ON_PATH)

    nox("lint", 0)
    project.write({"src/app.py": "import sys\nimport os\n\nprint( os, sys )\n"})
    nox("lint", 1)
    nox("black", 0)
    nox("lint", 0)
    project.write({"src/app.py": "import os\n"})
    nox("black", 0)
    nox("lint", 1)


def test_a_second_command_is_a_second_call(project):
    noxfile = 'def lint(session):\n    session.run("flake8", *PATHS, env={})\n'
    tasks = 'import invoke\n\n\ndef lint(c):\n    c.run("flake8 src")\n'
    needs = {"requirements-dev.txt": "black\nflake8\nflake8-black\n"}
    report = project.commit(CODE | needs | {"noxfile.py": noxfile, "tasks.py": tasks}).migrate()
    assert in_config_commit(project, report, "noxfile.py") == (
        'def lint(session):\n    session.run("ruff", "check", *PATHS, env={})\n'
        '    session.run("ruff", "format", "--check", *PATHS, env={})\n'
    )
    assert 'c.run("ruff check src && ruff format --check src")' in project.read("tasks.py")


def read(text, path="noxfile.py"):
    return PYTHON_CODE.commands(Checkout("", ["api/a.py"]), path, text)


def test_where_a_command_runs_and_in_which_job():
    text = """
def a(session):
    session.install("flake8")
    with session.chdir("api"):
        session.run("flake8")
    session.run("flake8")
def b():
    subprocess.run(["flake8"], cwd=ROOT / "api")
"""
    assert [(each.job, each.directory, each.values) for each in read(text)] == [
        ("a", "", ["pip", "install", "flake8"]),
        ("a", "api", ["flake8"]),
        ("a", "", ["flake8"]),
        ("b", "api", ["flake8"]),
    ]


def test_values_that_multiply_are_given_up():
    doubling = "".join(f"a{n + 1} = a{n} + a{n}\n" for n in range(60))
    assert read(f'a0 = ["x"]\n{doubling}session.run("black", *a60)\n')[0].refusal()


def test_a_file_that_nests_too_deeply_is_not_parsed():
    assert read(f'session.run("black")\nx = {"[" * 5000}{"]" * 5000}\n') == []


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    brackets=st.sampled_from(["[]", "()"]),
    gaps=st.lists(st.sampled_from([",", ", ", " ,\n", ",\r\n  ", ",  # a, b\n"]), min_size=4),
    first=st.sampled_from(["", "\n"]),
    last=st.sampled_from(["", ",", "\n", ",\n"]),
    has_program=st.booleans(),
    gone=st.sets(st.integers(1, 4)),
)
def test_any_words_can_be_removed_from_a_list(brackets, gaps, first, last, has_program, gone):
    items = "".join(f'"-{n}"{gap}' for n, gap in enumerate(gaps[:3], 1)) + '"-4"'
    if has_program:
        items = f'"black"{gaps[3]}{items}'
    call = "*A" if has_program else '"black", *A'
    text = f"A = {brackets[0]}{first}{items}{last}{brackets[1]}\nsession.run({call})\n"
    (command,) = read(text)
    edited = apply_edits(text, [(*command.words[n].removal, "") for n in gone])
    assert [each.values for each in read(edited)] == [
        [value for n, value in enumerate(command.values) if n not in gone]
    ]
