"""Which lines a repository's own patterns hold on to, and which they do not."""

import time

import pytest

from ruffshift.readers import coverage
from ruffshift.readers.guard import TextReaders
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


@pytest.mark.parametrize("entry", ["(a|aa)+$", "((a{9999}){9999}){9999}", "(" * 5000 + ")" * 5000])
def test_a_regex_cannot_hang_the_run(tree_of, entry):
    readers = TextReaders(tree_of(local("language: pygrep", f"entry: '{entry}'")))
    text = f"x = '{'a' * 80}!'\n"
    start = time.process_time()
    for _ in range(20):
        assert list(readers.harms("a.py", text, text.replace("'", '"'))) == []
    assert time.process_time() - start < 5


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
