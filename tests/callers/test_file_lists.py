"""A script's list of files is read as the real shell, make, find, git, grep or Python makes it."""

import os
import shlex
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift import callers
from ruffshift.legacy.discover import discover
from ruffshift.obtain import installed
from ruffshift.workspace.tree import Checkout
from tests.support import Project, hook, hooks

UNTIDY = "x = ( 1 )\n"
CODE = [
    *("top.py", "pkg/a.py", "pkg/Old.py", "pkg/a_pb2.py", "pkg/ext/e.py", "pkg/ext/deep/d.py"),
    *("pkg/extra/x.py", "tests/t.py", "tests/ext/f.py"),
]
RUNNERS = {"lint.sh": ["bash"], "Makefile": ["make", "-sf"], "lint.py": [sys.executable]}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Its `black` only notes what it is given."""
    home = tmp_path_factory.mktemp("lists")
    program = home / "black"
    program.write_text(
        '#!/bin/sh\nfor word; do (cd "$(dirname -- "$word")" && echo "$PWD/$(basename -- "$word")"); done >> "$0.log"\n'
    )
    program.chmod(0o755)
    return Project.create(home / "project").commit(dict.fromkeys(CODE, UNTIDY))


def really_given(repository, name, text):
    log = repository.path.parent / "black.log"
    log.write_text("")
    repository.write({name: text})
    env = {"PATH": f"{log.parent}{os.pathsep}{os.environ['PATH']}"}
    repository.run(*RUNNERS[name], name, env=env, expect=None)
    repository.write({name: None})
    given = [repository.path / line for line in log.read_text().splitlines() if line]
    tops = {path.resolve() for path in given}
    paths = {path: (repository.path / path).resolve() for path in CODE}
    return {path for path, full in paths.items() if not tops.isdisjoint([full, *full.parents])}


def as_read(repository, name, text):
    repository.write({name: text})
    tree = Checkout(str(repository.path), [*CODE, name])
    uses = discover(tree, callers.find(tree), CODE, installed())
    repository.write({name: None})
    return {path for use in uses for path in use.files}


@pytest.mark.parametrize(
    "script",
    [
        "git ls-files '*.py' | grep -v pkg/ext/ | xargs black",
        r"git ls-files | grep '\.py$' | egrep -v '^pkg/(ext/|Old\.py)' | sort | xargs -r black",
        r"git ls-files | grep -e '^pkg/' -e '^top' | grep -ive old --regexp=_pb2 | xargs black",
        "git ls-files | fgrep -xv top.py | grep --invert-match -w ext | xargs black",
        r"git ls-files | grep -v 'extra\|tests' 2>/dev/null | tr '\n' '\0' | xargs -0 black",
        "black $(git ls-files '*.py' ':!:pkg/ext/*' ':(exclude)top.py')",
        "black `git ls-files -- pkg ':^pkg/ext'`",
        "cd pkg && git ls-files -z ':(glob)*.py' ':/tests/t.py' | xargs -0 black",
        "git diff --name-only $(git hash-object -t tree /dev/null) -- pkg ':!*_pb2.py' | xargs black",
        "SKIP=(':!pkg/ext' ':!tests')\ngit ls-files -- \"${SKIP[@]}\" | xargs black",
        "find . -name '*.py' -not -path './pkg/ext/*' ! -name '*_pb2.py' | xargs black",
        "find pkg top.py -name '*.py' -exec black {} +",
        r"find . \( -name ext -o -name .git \) -prune -o -name '*.py' -exec black {} \;",
        "find pkg/ -maxdepth 1 -type f -print0 | xargs -0 black",
        "find . -mindepth 2 -type d -name ext | xargs black",
        r"find . -regex '\./\(pkg\|tests\)/[a-z]+\.py' | xargs black",
        "find . -regextype posix-extended -iregex '.*/(old|t).py' | xargs black",
        'ROOT=$(pwd)\nfind "$ROOT/pkg" -name \'*.py\' -not -path "$ROOT/pkg/ext/*" | xargs black',
        "find */ext *.py -name '*.py' | grep -v ^tests | xargs black",
        "FILES=$(git ls-files 'pkg/*.py' | grep -v Old || true)\nblack $FILES",
        'FILES="$(git ls-files pkg)"\nif ! echo "$FILES" | grep -v ext | xargs black; then exit; fi',
        'FILES="$(git ls-files pkg)"\nxargs black <<< "$FILES"',
        'FILES=($(find tests -type f))\nblack "${FILES[@]}"',
        "for file in $(find pkg -type f | grep -v ext/); do black $file; done",
        'git ls-files pkg | while IFS= read -r file; do black "$file"; done',
        'while read file; do black "$file"; done < <(find tests -type f)',
        'mapfile -t files < <(git ls-files | grep -v ext)\nblack "${files[@]}"',
        "ls pkg/*.py | grep -v pb2 | xargs black",
        "echo pkg/ext top.py | xargs black",
        "ls -d */ | grep -v tests/ | xargs black",
        "find pkg/{ext,extra} top.py -name '*.py' | xargs black",
        "git ls-files top.py {pkg/ext,tests}/'*.py' | xargs black",
        "ROOT=$(git rev-parse --show-toplevel)\ncd pkg\nfind \"$ROOT\" -name '?.py' | xargs black",
        r"cd pkg && git ls-files ../tests . | grep -E '^(\.\./tests|a.py)' | xargs black",
        "black top.py pkg/{ext,extra}",
        "black $(ls top.py pkg/[z-a]*.py)",
        r"find . -name '*\.py' -not -path '*/e\xt/*' | xargs black",
        'find . -name "*.py" -not -path "$HOME/x/*" -not -path "./tests/*" | xargs black',
        'ROOT=$(pwd)\nfind "$ROOT" -name \'*.py\' -not -path "$ROOT/tests/*" | xargs black',
        "find pkg -type f ! -empty -size -9 | xargs black",
        "find pkg/ext -type f | while read f; do black $f; done\nfor f in tests/*.py; do black $f; done",
        'if [ "$FAST" ]; then SKIP=pkg; fi\nfind pkg top.py -type f ! -path "$SKIP/*" | xargs black',
        "for d in pkg/ext tests; do (cd $d && git ls-files '*.py' | xargs black); done",
        "for d in pkg/ext tests; do (cd $d && black .); done",
        "find tests -type f | xargs -I{} sh -c 'black {}'",
        'cat /dev/null - <<< "$(git ls-files)" | sed s/x/x/ | grep -v tests/ | xargs black',
        "black top.py $(find tests -type f)\ngit ls-files pkg/ext | xargs black",
    ],
)
def test_in_a_shell_script(repository, script):
    expected = really_given(repository, "lint.sh", f"{script}\n")
    assert set() < expected < set(CODE)
    assert as_read(repository, "lint.sh", f"{script}\n") == expected


@pytest.mark.parametrize(
    "definition",
    [
        "PY := $(shell find $(SRC) -name '*.py' -not -path '*/ext/*')",
        "PY = $(shell git ls-files | grep '\\.py$$' | grep -v -e pb2,x -e Old)",
        "PY := $(filter-out pkg/Old.py %_pb2.py,$(wildcard $(SRC)/*.py) top.py)",
        "ALL = $(shell git ls-files)\nPY = $(filter-out pkg/ext/%,$(filter $(SRC)/%.py,$(ALL)))",
        "SKIP = pkg/ext/*\nPY = $(shell find pkg -type f -not -path '$(SKIP)')",
        "ifdef FAST\nSKIP = pkg/%\nendif\nPY = $(filter-out $(SKIP) top.py,$(shell git ls-files))",
        "PY = $(sort $(shell find tests -type f))\nPY += top.py",
    ],
)
def test_in_a_makefile(repository, definition):
    text = f"SRC = pkg\n{definition}\nlint:\n\tblack --check $(PY)\n"
    expected = really_given(repository, "Makefile", text)
    assert set() < expected < set(CODE)
    assert as_read(repository, "Makefile", text) == expected


PYTHON = """\
import fnmatch, glob, os, re, subprocess
from pathlib import Path
SKIP = ["pkg/ext/", "top.py"]
def tracked():
    return subprocess.check_output(["git", "ls-files"], text=True).split()
def is_generated(path):
    return path.endswith("_pb2.py") or os.path.dirname(path) == os.path.join("pkg", "extra")
def ours():
    return sorted(name for name in tracked() if name not in SKIP)
"""
RUN = '\nsubprocess.run(["black", "--check", *files])\n'


@pytest.mark.parametrize(
    "code",
    [
        "files = [f for f in tracked() if f.endswith('.py') and not f.startswith(tuple(SKIP))]",
        "files = [f for f in tracked() if not any(part in f for part in SKIP)]",
        "files = [f for f in tracked() if all(part not in f for part in ('ext/', 'Old'))]",
        "files = [f for f in tracked() if not is_generated(f) if f != 'top.py']",
        "files = [f for f in tracked() if not (fnmatch.fnmatch(f, 'tests/*') or re.match('t', f))]",
        "files = [str(p) for p in Path('pkg').rglob('*.py') if 'ext' not in p.parts]",
        "files = [p for p in Path('.').glob('*/*.py') if p.name not in {'a.py', 't.py'}]",
        "files = glob.glob('pkg/**/*.py', recursive=True) + ['top.py']",
        "files = ours()",
        "files = list(map(str, Path('./pkg').glob('*.py')))",
        "files = [f for f in glob.glob('./*/*.py') if not f.startswith(('tests', './pkg/O'))]",
        "files = [f for f in tracked() if f not in (SKIP if os.name == 'x' else ['top.py'])]",
        "files = []\nfor f in tracked():\n    if is_generated(f):\n        continue\n    files.append(f)",
        "files = []\nfor f in ours():\n    if 'tests' in f:\n        pass\n    else:\n        files.append(f)",
        "files = ['top.py']\nfor f in glob.glob('tests/*.py'):\n    subprocess.run(['black', f])",
        "files = ['pkg/a.py']\nos.system('black ' + ' '.join(ours()))",
    ],
)
def test_in_python(repository, code):
    expected = really_given(repository, "lint.py", PYTHON + code + RUN)
    assert set() < expected < set(CODE)
    assert as_read(repository, "lint.py", PYTHON + code + RUN) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lint.sh", "git status -s | grep '^ M' | cut -c4- | xargs black"),
        ("lint.sh", "my_files | grep '^ M' | xargs black"),
        ("lint.sh", "find pkg -samefile stamp | xargs black"),
        ("lint.sh", "black $(ls -I tests)"),
        ("lint.sh", "git ls-files pkg | cat - more.txt | xargs black"),
        ("lint.sh", 'if [ "$1" ]; then SKIP=:!pkg; fi\ngit ls-files $SKIP | xargs black'),
        ("lint.py", PYTHON + "files = set(glob.glob('pkg/*.py'))\nfiles.update(ours())" + RUN),
        ("lint.py", PYTHON + "files = map(os.path.dirname, glob.glob('*/a.py'))" + RUN),
        (
            "lint.py",
            PYTHON + "def of(d='pkg'):\n    return glob.glob(d + '/*')\nfiles = of('.')" + RUN,
        ),
        (
            "lint.py",
            PYTHON
            + "for f in glob.glob('*/a.py'):\n    f = f[:-5]\n    subprocess.run(['black', f])",
        ),
        (
            "lint.py",
            PYTHON
            + "for f in tracked():\n    if 'a' in f:\n        if os.sep:\n            continue\n"
            "    subprocess.run(['black', f])",
        ),
        ("lint.sh", r"find pkg \( -name a.py | xargs black"),
        ("lint.sh", "find nowhere -name '*.py' | xargs black"),
        ("lint.sh", "git ls-files | grep -vE '(' | grep -v \"$1\" | xargs black"),
        ("lint.sh", "git ls-files pkg | xargs black\nblack $(git diff --name-only)"),
        ("lint.py", PYTHON + "files = [f for f in tracked() if 'a' not in f or os.sep]" + RUN),
        ("lint.py", PYTHON + "def loop():\n    return loop()\nfiles = loop()" + RUN),
    ],
)
def test_a_list_that_cannot_be_followed_may_hold_any_file(repository, name, text):
    assert as_read(repository, name, f"{text}\n") == set(CODE)


def test_lists_that_double_at_every_step_are_given_up(repository):
    steps = [f"V{n + 1}=$(echo $V{n} $V{n})" for n in range(60)]
    text = "\n".join(["V0=$(git ls-files)", *steps, "black $V60\n"])
    assert as_read(repository, "lint.sh", text) == set(CODE)


_NAMES = st.sampled_from(["*.py", "ext", "ext*", "[a-e].py", "old.py", "pkg", "?.py", ".git"])
_PATHS = st.sampled_from(["./pkg/ext", "*/ext/*", "pkg/*", "./pkg/*.py", "*ext", "./tests"])
_PRIMARIES = st.one_of(
    st.tuples(st.sampled_from(["-name", "-iname"]), _NAMES).map(list),
    st.tuples(st.just("-path"), _PATHS).map(list),
    st.sampled_from([["-type", "f"], ["-type", "d"], ["-prune"], ["-print"], ["-false"]]),
)
_EXPRESSIONS = st.recursive(
    _PRIMARIES,
    lambda inner: st.one_of(
        inner.map(lambda words: ["!", "(", *words, ")"]),
        st.tuples(inner, st.sampled_from([[], ["-a"], ["-o"]]), inner).map(
            lambda parts: [word for part in parts for word in part]
        ),
    ),
    max_leaves=5,
)
_FINDS = st.tuples(
    st.sampled_from([["find", "."], ["find", "pkg", "./tests"], ["find", "pkg/", "top.py"]]),
    st.sampled_from([[], ["-maxdepth", "2"], ["-mindepth", "2"]]),
    _EXPRESSIONS,
).map(lambda parts: [word for part in parts for word in part])
_PATHSPECS = st.builds(
    str.__add__,
    st.sampled_from(["", "", ":!", ":(exclude)", ":(glob)", ":(icase)", ":(exclude,glob)", ":/"]),
    st.sampled_from(["pkg", "pkg/ext", "pkg/ext/", "*.py", "pkg/*.py", "**/ext/**", "pkg/old.py"]),
)
_GITS = st.lists(_PATHSPECS, max_size=3).map(lambda specs: ["git", "ls-files", "--", *specs])


@settings(max_examples=150)
@given(st.one_of(_FINDS, _GITS), st.sampled_from(["", r"| grep '\.py$'", "| grep -v ^pkg/ext"]))
def test_any_find_or_pathspec(repository, words, search):
    script = f"{shlex.join(words)} {search} | xargs black\n"
    expected = really_given(repository, "lint.sh", script)
    # A list with no code in it counts as misread, unless it is one for notebooks or Cython.
    assert as_read(repository, "lint.sh", script) in (expected, expected or set(CODE))


def test_what_the_list_left_out_stays_untouched_and_out_of_ruffs_reach(project):
    makefile = "PY = $(shell find pkg -name '*.py' -not -path 'pkg/ext/*')\nfix:\n\tblack $(PY)\n"
    project.commit(dict.fromkeys(CODE, UNTIDY) | {"Makefile": makefile}).migrate()
    assert project.read("Makefile") == makefile.replace("black", "ruff format")
    untouched = {path for path in CODE if project.read(path) == UNTIDY}
    assert untouched == {path for path in CODE if not path.startswith("pkg/") or "/ext/" in path}
    project.write({"pkg/ext/new.py": UNTIDY}).assert_green()
    project.write({"pkg/new.py": UNTIDY}).ruff("format", "--check", ".", expect=1)


def test_a_hook_whose_script_drops_some_of_its_files(project):
    local = "  - repo: local\n    hooks:\n      - {id: fmt, name: fmt, entry: ./fmt.sh, language: script, files: ^pkg/}\n"
    script = "#!/bin/sh\necho \"$@\" | tr ' ' '\\n' | grep -v /ext/ | xargs black\n"
    project.commit(dict.fromkeys(CODE, UNTIDY) | hooks(local, hook("mypy")) | {"fmt.sh": script})
    project.migrate()
    changed = {path for path in CODE if project.read(path) != UNTIDY}
    assert changed == {path for path in CODE if path.startswith("pkg/") and "/ext/" not in path}


def test_the_files_that_zulint_excludes(repository):
    text = """
        EXCLUDED = ["pkg/ext", "top.py"]
        config.list_files(file_types=["py"], exclude=EXCLUDED)
        config.external_linter("black", ["black"], ["py"], check_arg=["--check"])
        """
    left_out = {"top.py", "pkg/ext/e.py", "pkg/ext/deep/d.py"}
    assert as_read(repository, "lint.py", text) == set(CODE) - left_out
