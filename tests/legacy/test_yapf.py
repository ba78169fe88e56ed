"""Yapf's own readers are the oracle."""

import pytest
from yapf.yapflib import file_resources, style

from tests.support import hook, hooks

CONFIGS = [
    {},
    {".style.yapf": "[style]\nbased_on_style = Google\n"},
    {
        ".style.yapf": "[style]\nBASED_ON_STYLE = yapf\nUSE_TABS = True\n",
        "setup.cfg": "[yapf]\ncolumn_limit=9\n",
    },
    {
        "setup.cfg": "[yapf]\ncolumn_limit: 99\n",
        "pyproject.toml": "[tool.yapf]\ncolumn_limit = 9\n",
    },
    {
        "setup.cfg": "[other]\n",
        "pyproject.toml": '[tool.yapf]\nbased_on_style = "facebook"\nindent_width = 3\n',
    },
    {"pyproject.toml": "[tool.yapf]\ncolumn_limit = 90\n", "sub/pyproject.toml": "[project]\n"},
    {
        "pyproject.toml": "[tool.yapf]\ncolumn_limit = 90\n",
        "sub/setup.cfg": "[yapf]\nindent_width = 2\n",
    },
]


def meaning(use):
    options = use.equivalent.options
    return use.equivalent.width, options["indent-width"], options["format.indent-style"] == "tab"


def yapfs(config):
    theirs = style.CreateStyleFromConfig(config)
    return theirs["COLUMN_LIMIT"], theirs["INDENT_WIDTH"], theirs["USE_TABS"]


@pytest.fixture(autouse=True)
def default_style():
    style.SetGlobalStyle(style.CreatePEP8Style())


@pytest.mark.parametrize("files", CONFIGS)
def test_each_file_gets_the_style_that_yapf_gives_it(project, uses, files):
    found = uses("yapf", hooks("yapf") | files | {"sub/deep/m.py": ""})
    for path in ("m.py", "sub/deep/m.py"):
        (use,) = (use for use in found if path in use.files)
        assert meaning(use) == yapfs(
            file_resources.GetDefaultStyleForDir(str((project.path / path).parent))
        )


@pytest.mark.parametrize(
    "argument", ["google", "{based_on_style: yapf, column_limit: 120}", "ci/style.cfg"]
)
def test_a_style_argument_bypasses_the_config(project, uses, argument, monkeypatch):
    files = {
        ".style.yapf": "[style]\nindent_width = 8\n",
        "ci/style.cfg": "[style]\ncolumn_limit = 66\n",
    }
    (use,) = uses("yapf", hooks(hook("yapf", f"args: [-ir, '--style={argument}']")) | files)
    monkeypatch.chdir(project.path)
    assert meaning(use) == yapfs(argument)


def test_ignore_patterns(project, uses):
    paths = ["a.py", "sub/a.py", "gen/x.py", "gen/deep/y.py", "sub/x_pb2.py", "keep.py"]
    files = {
        ".yapfignore": "a.py\n# keep.py\ngen/*.py\n",
        "pyproject.toml": '[tool.yapfignore]\nignore_patterns = ["*_pb2.py"]\n',
    }
    (use,) = uses("yapf", files | dict.fromkeys(paths, ""))
    patterns = file_resources.GetExcludePatternsForDir(str(project.path))
    assert use.files - {"m.py"} == {
        path for path in paths if not file_resources.IsIgnored(path, patterns)
    }
