"""Which lines a repository's own patterns hold on to, and which they do not."""

import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.model import UserError
from ruffshift.readers import coverage
from ruffshift.readers.guard import TextReaders
from ruffshift.readers.pattern import Pattern
from ruffshift.text import row_of
from tests.support import hook, hooks

BEFORE = "NAME = 'shop'\n__version__ = '1.4.0'\n"
AFTER = BEFORE.replace("'", '"')
READ = "import re\ntext = open('shop/__init__.py').read()\n"
WORKFLOW = ".github/workflows/release.yml"


def local(*settings):
    return hooks(f"  - repo: local\n    hooks:\n      - {{id: own, {', '.join(settings)}}}\n")


def harmed_rows(tree, before=BEFORE, after=AFTER, path="shop/__init__.py"):
    harms = TextReaders(tree).harms(path, before, after)
    return {offset and row_of(before, offset) for offset, _ in harms}


BROKEN_BY_QUOTES = [
    {"setup.py": READ + "from re import search\nsearch(\"__version__ = '(.+)'\", text)\n"},
    {"setup.py": READ + "VERSION = text.split(\"'\")[3]\n"},
    {"v.sh": "grep __version__ shop/__init__.py | sed \"s/.*'\\(.*\\)'.*/\\1/\"\n"},
    {"v.sh": "python3 -c \"import re; re.search(\\\"version__ = '\\\", open('shop/__init__.py').read())\"\n"},
    {"setup.py": READ + "re.search(r\"__version__ = '(.+)'\", text)\n"},
    {"setup.py": READ + "def get(name):\n    return re.search(rf\"^__{name}__ = '(1.+)'\", text)\n"},
    {"docs/conf.py": READ + "for l in f:\n    if l.startswith('__version__'):\n        v = l.split(\"'\")[1]\n"},
    {"setup.py": READ + "re.search(r'__version__ = (.*)', text)[1].strip(\"'\")\n"},
    {"Makefile": "FILE := shop/__init__.py\nV := $(shell grep __version__ $(FILE) | cut -d \"'\" -f2)\n"},
    {"Makefile": "v:\n\tawk -F\\' '/^__version__/ {print $$2}' shop/__init__.py\n"},
    {"v.sh": "V=$(cat shop/__init__.py | \\\n  grep -oP \"version__ = '\\K[^']+\")\n"},
    {"v.sh": "grep __version__ shop/__init__.py | tr -d \"'\"\n"},
    {WORKFLOW: "run: echo \"V=$(sed -n \"s/^__version__ = '\\(.*\\)'/\\1/p\" shop/__init__.py)\"\n"},
    {WORKFLOW: "run: sed -i -E \"s|(__version__[[:space:]]+= )'.*'|\\1'$NEW'|\" shop/__init__.py\n"},
    {"setup.cfg": "[bumpversion:glob:*/__init__.py]\nsearch = __version__ = '{current_version}'\n"},
    {".bumpversion.toml": "[[tool.bumpversion.files]]\nfilename = 'shop/__init__.py'\nsearch = \"__ = '{current_version}'\"\n"},
    {"tbump.toml": "[[file]]\nsrc = 'shop/__init__.py'\nsearch = \"version__ = '{current_version}'\"\n"},
    {"pyproject.toml": "[tool.hatch.version]\npath = 'shop/__init__.py'\npattern = \"__ = '(?P<version>[^']+)'\"\n"},
    {"pyproject.toml": "[tool.semantic_release]\nversion_pattern = \"shop/__init__.py:__ = '{version}'\"\n"},
    {".cz.yaml": "commitizen:\n  version_files: [\"shop/__init__.py:^__version__ = '\"]\n"},
    {"pyproject.toml": "[tool.bumpver.file_patterns]\n'shop/__init__.py' = [\"__ = '{version}'\"]\n"},
    {"tox.ini": "[coverage:report]\npartial_branches =\n  __ = '\n"},
    local("language: pygrep", "entry: 'VERSION__ = \"'", "args: [-i]"),
    {"docs/a.md": "```{literalinclude} ../shop/__init__.py\n---\nend-at: \"__ = '1\"\n---\n```\n"},
]  # fmt: skip
UNHARMED = [
    {"v.sh": "grep __version__ shop/__init__.py | tr -d \"'\" | sed 's/\"//g'\n"},
    {"setup.py": READ + "re.search(r'''__version__ = ['\"](.+)['\"]''', text)\n"},
    {"setup.py": READ + "literal_eval(re.search(r'__version__ = (.*)', text)[1])\n"},
    {"setup.py": READ + "if l.startswith('__version__'):\n    l.split('\"' if '\"' in l else \"'\")\n"},
    {"setup.py": READ.replace("__init__", "other") + "re.search(\"__version__ = '\", text)\n"},
    {"v.sh": "grep __version__ shop/__init__.py | cut -d' ' -f3\n"},
    {"v.sh": "# grep \"__version__ = '\" shop/__init__.py\n"},
    {"pyproject.toml": "[tool.hatch.version]\npath = 'shop/__init__.py'\n"},
    {".coveragerc": "[run]\nomit = shop/*\n[report]\nexclude_lines = __ = '\n"},
    local("language: pygrep", "entry: 'version__ = \"'", "exclude: ^shop/"),
    local("language: pygrep", "entry: 'version__ = [\"'']'"),
    local("language: pygrep", "entry: '('"),
    {"tbump.toml": "[[file", "setup.py": READ + "(", ".cz.json": "[1", "v.sh": "grep 'a.py"},
    {"pyproject.toml": "[tool]\ncoverage = 1\nhatch = 2\n"},
]  # fmt: skip


@pytest.mark.parametrize("files", BROKEN_BY_QUOTES)
def test_a_pattern_holds_on_to_its_line_alone(tree_of, files):
    assert harmed_rows(tree_of(files | {"shop/__init__.py": BEFORE})) == {2}


@pytest.mark.parametrize("files", UNHARMED)
def test_a_reader_that_notices_nothing_holds_nothing(tree_of, files):
    assert harmed_rows(tree_of(files | {"shop/__init__.py": BEFORE})) == set()


def test_line_ends_and_a_byte_order_mark_make_no_difference(tree_of):
    def saved(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    script = READ + "re.search(r\"^__version__ = '(.+)'$\", text, re.M)\n"
    tree = tree_of({"setup.py": saved(script).encode()})
    assert harmed_rows(tree, saved(BEFORE), saved(AFTER)) == {2}


def test_a_published_pygrep_hook_does_not_start_to_fail(tree_of):
    tree = tree_of(hooks(hook("python-check-blanket-noqa").replace("example", "pygrep")))
    assert harmed_rows(tree, "a = 1\nb = 2  #noqa\n", "a = 1\nb = 2  # noqa\n") == {2}


@pytest.mark.parametrize(
    "pattern", ["'__%s__ = \\'' % key", "f'__{key}__ = \\''", "'__{k}__ = \\''.format(k=key)"]
)
def test_a_pattern_is_filled_in_with_each_argument_that_it_gets(tree_of, pattern):
    script = f"{READ}def get(key):\n    return re.search({pattern}, text)\nget('b'), get('c')\n"
    before = "__a__ = 'a'\n__b__ = 'b'\n__c__ = 'c'\n"
    assert harmed_rows(tree_of({"setup.py": script}), before, before.replace("'", '"')) == {2, 3}


def test_a_script_that_takes_the_last_line_would_take_a_fence(tree_of):
    script = "open('shop/__init__.py').readlines()[-1].split()[-1].strip(\"'\")\n"
    assert harmed_rows(tree_of({"setup.py": script}), after=f"{BEFORE}# fmt: on\n") == {2}


def test_sed_prints_the_rest_of_the_line_unless_it_edits_in_place(tree_of):
    marked = BEFORE.replace("0'", "0'  # fmt: skip")
    for option, rows in {"-n": {2}, "-i": set()}.items():
        script = f"sed {option} \"s/^__version__ = '\\(.*\\)'/\\1/p\" shop/__init__.py\n"
        assert harmed_rows(tree_of({"v.sh": script}), after=marked) == rows


@pytest.mark.parametrize("entry", ["(a|aa)+$", "((a{9999}){9999}){9999}"])
def test_a_regex_that_takes_too_long_is_no_pass(tree_of, monkeypatch, entry):
    monkeypatch.setattr("ruffshift.readers.pattern._SECONDS", 0.05)
    readers = TextReaders(tree_of(local("language: pygrep", f"entry: '{entry}'")))
    text = f"x = '{'a' * 80}!'\n"
    start = time.process_time()
    for _ in range(3):
        [harm] = readers.harms("a.py", text, text.replace("'", '"'))
        assert harm == (None, "a pattern of the own hook takes too long to check on it")
    with pytest.raises(UserError, match="takes too long"):
        list(readers.harms("a.py", text, text.replace("'", '"')))
    assert time.process_time() - start < 5


def test_a_regex_that_python_rejects_is_no_reader(tree_of):
    entry = "(" * 5000 + ")" * 5000
    assert harmed_rows(tree_of(local("language: pygrep", f"entry: '{entry}'"))) == set()


def test_many_counts_in_a_row_are_no_danger():
    assert Pattern("hook", "a{40}" * 9, bool).find("a" * 360)


PIECES = [*"ab ?*+|().", "ab", "{0}", "{1,2}", "[(a]", r"\(", r"\x61", r"\b", "(?i:A)", "(?!b)"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), st.text("ab (", min_size=1))
def test_the_quick_test_of_the_text_hides_no_match(expression, text):
    try:
        matches = re.search(expression, text)
    except re.error:
        return
    assert bool(Pattern("hook", expression, bool).find(text)) == bool(matches)


def test_a_patch_holds_a_file_only_if_its_lines_would_change(tree_of):
    patch = "--- a/shop/__init__.py\r\n+++ b/shop/__init__.py\r\n@@ -1 +1 @@\r\n-NAME = 'shop'\r\n+NAME = 1\r\n"
    tree = tree_of({"fix.diff": patch.encode()})
    assert harmed_rows(tree) == {None}
    assert harmed_rows(tree, after=BEFORE + "\n") == set()
    assert harmed_rows(tree, path="other/__init__.py") == set()


def test_a_coverage_pattern_in_toml_is_widened_in_place():
    text = "[tool.coverage.report]\r\nexclude_also = [\r\n  \"if x == 'a'\",  # why\r\n  '#nocov', \"[^']\",\r\n]\r\n"
    old = [pattern.expression for pattern in coverage.patterns("pyproject.toml", text)]
    wider = {each: coverage.for_either_style(each) for each in old}
    expected = text.replace("'a'", "['\\\"]a['\\\"]").replace("'#nocov'", '"# *nocov"')
    assert coverage.replace_patterns("pyproject.toml", text, wider) == expected


def test_a_script_with_no_suffix_in_any_folder(project):
    release = "#!/bin/sh\nperl -pi -e \"s/(?<=^__version__ = ')(.*)(?=')/$1/\" shop/version.py\n"
    code = {"shop/version.py": "__version__ = '1.0'\n", "devel/release": release}
    project.commit(hooks("black") | code).migrate()
    assert project.read("shop/version.py").startswith("__version__ = '1.0'")
