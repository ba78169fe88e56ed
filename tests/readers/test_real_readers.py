"""Whatever read the source before a command still reads it after, asked of the real tool."""

import json
import sys

import pytest

from tests.support import TOOLS_ON_PATH, Project, hooks

PYTHON = sys.executable
LOCAL_HOOKS = """\
  - repo: local
    hooks:
      - {id: gpu, name: gpu, entry: sh gpu.sh, language: system, types: [python]}
      - {id: plain, name: plain, entry: python plain.py, language: system, files: marked}
      - {id: no-env, name: no-env, entry: 'environ\\["', language: pygrep, types: [python]}
      - {id: owner, name: owner, entry: "^OWNER = '", language: pygrep, args: [--negate], files: owned}
"""
LONG = "def total(prices,\n          tax):\n    return sum(prices) * tax\n"
FILES = hooks("yapf", LOCAL_HOOKS) | {
    "setup.py": """
        import re
        with open('shop/__init__.py') as file:
            print(re.search(r"^__version__ = '(.*)'$", file.read(), re.M).group(1))
        """,
    "shop/__init__.py": "__version__ = '1.4.0'\nNAME = 'shop'\n",
    "shop/about.py": "RELEASE = '1.4.0'\nNAME = 'shop'\n",
    "shop/build_id.py": "BUILD = '77'\nNAME = 'shop'\n",
    "build.sh": "grep '^BUILD' shop/build_id.py | cut -d\"'\" -f2\n",
    ".bumpversion.cfg": """
        [bumpversion]
        current_version = 1.4.0

        [bumpversion:file:shop/about.py]
        search = RELEASE = '{current_version}'
        replace = RELEASE = '{new_version}'
        """,
    ".coveragerc": "[report]\nexclude_also =\n    if __name__ == '__main__':\n    # it's rare\n    if MODE == 'debug':\n    if MODE == 'mixed':\n    if MODE == 'tight':\n    MODE is \"same\"\n",
    "shop/modes.py": """
        MODE = ""
        if MODE == 'mixed':
            print(MODE is "same")
        if MODE == "mixed":
            print(2)
        if MODE == 'tight':
            print(3)
        if MODE=='tight':
            print(4)
        """,
    "shop/login.py": f'''
        a = dict(user="{"u" * 60}", password="hunter2", port=1, timeout=100000000000000)
        b = print("{"u" * 60}", "9f86d081884c7d659a2feaa0c55ad015", "{"v" * 60}")
        c = print("{"u" * 60}", "just_a_long_name_with_1_digit", "{"v" * 60}")
        d = dict(user="u",
                 api_key="opensesame")
        ''',
    "shop/run.py": "MODE = 'live'\nif MODE == 'debug':\n    print(1)\nif __name__ == '__main__':\n    print(2)\n",
    "pack.py": '''
        """Usage:
            pack.py ship <parcel>
        """
        from docopt import docopt
        print(docopt(__doc__)['<parcel>'])
        ''',
    "calc.py": '''
        from ply import lex, yacc
        tokens = ['WORD']
        def t_WORD(t):
            r'"[a-z]+"'
            return t
        def t_gap(t):
            r',* '
        def t_error(t):
            raise ValueError(t)
        def p_all(p):
            """all : WORD"""
            p[0] = p[1]
        def p_error(p):
            raise ValueError(p)
        print(yacc.yacc(write_tables=False, debug=False).parse(' "ab"', lex.lex(reflags=0)))
        ''',
    "gpu.sh": "! grep 'gpu_only(' \"$@\" | grep -v '#allow-gpu'\n",
    "shop/device.py": f"gpu_only = print\ngpu_only('a')  #allow-gpu\ngpu_only('{'a' * 40}', '{'b' * 40}')  #allow-gpu\n",
    "plain.py": "import sys\nassert '#reviewed' in open(sys.argv[1]).read()\n",
    "shop/marked.py": "A = 'a'  #reviewed\nB = 'b'\n",
    "shop/env.py": "import os\nHOME = os.environ['HOME']\nB = 'b'\n",
    "shop/owned.py": "OWNER = 'sales'\nB = 'b'\n",
    "shop/keys.py": f"{LONG}KEYS = {{'{'n' * 50}', 'AKIAIOSFODNN7EXAMPLE', '{'x' * 60}'}}\n",
    "shop/sums.py": f"{LONG}def double(n):\n    m = [n,\n         n]\n    return sum(m)\n",
    "docs/conf.py": "",
    "docs/index.rst": """
        Sums
        ====

        .. literalinclude:: ../shop/sums.py
           :lines: 4-7
           :emphasize-lines: 4

        .. literalinclude:: ../shop/sums.py
           :lines: 4
           :lineno-start: 4

        .. include:: ../shop/sums.py
           :start-line: 2
           :end-line: 3
           :literal:

        .. literalinclude:: ../shop/between.py
           :start-after: #begin
           :end-before: #end

        .. literalinclude:: /../shop/part.py
           :start-after: KIND = 'first'
        """,
    "shop/part.py": "KIND = 'first'\nSHOWN = 'yes'\n",
    "shop/between.py": "#begin\nBETWEEN = 1\n#end\n",
    "shop/patched.py": "A = 'a'\nB = 'b'\nC = 'c'\n",
    "fix.patch": "--- a/shop/patched.py\n+++ b/shop/patched.py\n@@ -1,3 +1,3 @@\n A = 'a'\n-B = 'b'\n+B = 'x'\n C = 'c'\n",
    ".basedpyright/baseline.json": '{"files": {"./shop/sums.py": [{"range": {"startColumn": 4}}]}}',
}


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("readers") / "project").commit(FILES)
    scan = project.run(PYTHON, "-m", "detect_secrets", "scan", "-n", "shop")
    project.commit({".secrets.baseline": scan.stdout})
    project.git("branch", "old")
    project.report = project.migrate("--quote-style", "double")
    return project


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ([PYTHON, "setup.py"], "1.4.0\n"),
        (["sh", "build.sh"], "77\n"),
        ([PYTHON, "pack.py", "ship", "box"], "box\n"),
        ([PYTHON, "calc.py"], '"ab"\n'),
        ([PYTHON, "-m", "bumpversion", "--dry-run", "patch"], ""),
        (["git", "apply", "--check", "fix.patch"], ""),
    ],
)
def test_the_reader_gets_what_it_got(migrated, command, output):
    assert migrated.run(*command).stdout == output


def test_only_the_lines_that_are_read_keep_their_layout(migrated):
    assert migrated.read("shop/about.py") == "RELEASE = '1.4.0'  # fmt: skip\nNAME = \"shop\"\n"
    for name in ("__init__", "build_id", "marked", "env", "owned", "part"):
        assert migrated.read(f"shop/{name}.py").endswith('"\n')


def test_coverage_is_mended_in_its_config(migrated, tmp_path):
    data = f"--data-file={tmp_path / 'data'}"
    migrated.write({"use.py": "import shop.run\n"})
    migrated.run(PYTHON, "-m", "coverage", "run", data, "use.py")
    migrated.write({"use.py": None})
    migrated.run(PYTHON, "-m", "coverage", "report", data, "--fail-under=100", "shop/run.py")
    assert "fmt:" not in migrated.read("shop/run.py")
    assert "    if __name__ == .__main__.:\n    # it's rare\n" in migrated.read(".coveragerc")


def test_a_coverage_pattern_stays_if_it_would_exclude_more_or_has_no_need(migrated):
    assert "'mixed':\n    if MODE == 'tight':\n    MODE is \"same\"\n" in migrated.read(
        ".coveragerc"
    )
    assert migrated.read("shop/modes.py").count("':  # fmt: skip") == 2


def test_the_hooks_still_pass(migrated, pre_commit):
    env = pre_commit.env | TOOLS_ON_PATH
    migrated.run(PYTHON, "-m", "pre_commit", "run", "--all-files", env=env)
    assert 'gpu_only("a")  # allow-gpu\n' in migrated.read("shop/device.py")


def test_the_secrets_baseline_is_what_a_new_scan_gives(migrated):
    scan = migrated.run(PYTHON, "-m", "detect_secrets", "scan", "-n", "shop")
    results = json.loads(migrated.read(".secrets.baseline"))["results"]
    assert results == json.loads(scan.stdout)["results"] != {}
    assert migrated.read("shop/login.py").count("# fmt:") == 3
    assert "c = print(\n" in migrated.read("shop/login.py")


def test_sphinx_shows_the_same_code(migrated, tmp_path):
    migrated.run(PYTHON, "-m", "sphinx", "-qW", "-b", "pseudoxml", "docs", tmp_path)
    page = " ".join((tmp_path / "index.pseudoxml").read_text().split())
    assert "> def double(n): m = [n, n] return sum(m) <" in page
    assert "'hl_lines': [3]" in page
    assert "> BETWEEN = 1 <" in page
    assert "> return sum(prices) * tax <" in page
    assert ":lines: 5\n   :lineno-start: 5\n" in migrated.read("docs/index.rst")
    assert page.endswith('> SHOWN = "yes"')


def test_numbers_change_in_the_reformat_and_patterns_before_it(migrated):
    def files(commit):
        return set(migrated.git("show", "--format=", "--name-only", commit).split())

    assert {"docs/index.rst", ".secrets.baseline"} <= files("HEAD~1")
    assert {".coveragerc", "gpu.sh"} <= files("HEAD~2")


def test_a_baseline_that_only_its_tool_can_refresh_is_listed(migrated):
    assert "basedpyright --writebaseline" in json.dumps(migrated.report)


def test_a_branch_is_restyled_as_upstream_was(migrated, tmp_path):
    migrated.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    clone.git("switch", "-q", "old")
    usage = clone.read("pack.py").replace("ship", "send")
    clone.commit({"shop/about.py": "RELEASE = '1.5.0'\nNAME = 'shop'\n", "pack.py": usage})
    clone.ruffshift("rebase", "main")
    assert clone.read("shop/about.py") == migrated.read("shop/about.py").replace("1.4", "1.5")
    assert clone.read("pack.py") == migrated.read("pack.py").replace("ship", "send")


def test_unignore_renumbers_in_the_commit_of_its_fix(project):
    config = '[tool.ruff.lint]\nselect = ["E501"]\n'
    code = f"# {'some words ' * 10}end\nSHOWN = 1\n"
    page = "```{literalinclude} a.py\n:lines: 2\n```\n"
    project.commit({"pyproject.toml": config, "a.py": code, "a.md": page})
    project.commit({"baseline.json": '{"files": {"./a.py": [{"range": {"startColumn": 4}}]}}'})
    project.ruffshift("ignore")
    assert "--writebaseline" in project.commit().ruffshift("unignore", "--commit").stdout
    assert project.read("a.py").splitlines()[2] == "SHOWN = 1"
    assert project.git("show", "HEAD:a.md") == page.replace("2", "3").strip()
