"""What is not the project's own is left alone, and so is a config that something still needs."""

import pytest

from ruffshift.callers.ownership import is_someone_elses, own_tools
from ruffshift.workspace.tree import Checkout
from tests.support import Project, hooks

CODE = {"app.py": "x = ( 1 )\n"}


def tree_of(directory, files):
    Project(directory).write(files)
    return Checkout(str(directory), files)


def test_which_files_are_someone_elses(tmp_path):
    theirs = [
        "tests/examples/pyproject.toml",
        "tests/sample_app/setup.py",
        "tests/sample_app/ci/lint.sh",
        "pkg/testdata/tox.ini",
        "{{cookiecutter.name}}/Makefile",
        "templates/library/pyproject.toml",
        "third_party/zlib/Makefile",
        "extern/fmt/setup.py",
    ]
    ours = [
        "Makefile",
        "tests/requirements.txt",
        "tests/setup.cfg",
        "tests/lint/test_style.py",
        "examples/demo/pyproject.toml",
        "data/Makefile",
        ".azure/templates/lint.yml",
        "vendor/update.sh",
        "external/api/lint.sh",
    ]
    tree = tree_of(tmp_path, dict.fromkeys(theirs + ours, ""))
    assert [path for path in tree.paths if is_someone_elses(tree, path)] == theirs


@pytest.mark.parametrize(
    ("files", "own"),
    [
        ({"pyproject.toml": '[project]\nname = "flake8-nice"\n'}, {"flake8"}),
        ({"pyproject.toml": '[tool.poetry.dependencies]\nYapf = "*"\n'}, {"yapf"}),
        ({"pyproject.toml": '[dependency-groups]\ndev = ["yapf"]\n'}, set()),
        ({"pyproject.toml": "[black", "setup.cfg": "black ["}, set()),
        ({"setup.cfg": "[options]\ninstall_requires =\n    isort>=5\n"}, {"isort"}),
        ({"setup.py": "setup(install_requires=['a[b]', 'black'], x=['isort'])"}, {"black"}),
        ({"requirements/runtime.txt": "yapf\n", "requirements.txt": "black\n"}, {"yapf"}),
        ({"a.py": "def f():\n    import black\n", "vendor/b/c.py": "import yapf\n"}, {"black"}),
        (dict.fromkeys(["tests/test_a.py", "tests/b.py"], "main(['isort', path])"), {"isort"}),
        (dict.fromkeys(["tests/test_a.py", "tests/b.py"], "paint(['black', 'red'])"), set()),
        ({"tests/test_style.py": 'subprocess.run(["yapf", "-dr", "pkg"])'}, set()),
    ],
)
def test_which_tools_are_the_projects_own(tmp_path, files, own):
    assert own_tools(tree_of(tmp_path, files)) == own


def test_a_tests_input_is_not_read_edited_or_listed(project):
    theirs = {
        "tests/examples/pyproject.toml": (
            '[tool.black]\nline-length = 50\n\n[dependency-groups]\ndev = ["black"]\n'
        ),
        "tests/examples/.pre-commit-config.yaml": hooks("black")[".pre-commit-config.yaml"],
        "tests/examples/lint.sh": "black -l 60 .\n",
        "tests/examples/a.py": "x = 1\n",
        "vendor/lib/requirements-dev.txt": "black\n",
    }
    report = project.commit(hooks("black") | CODE | theirs).migrate()
    assert {name: project.read(name) for name in theirs} == theirs
    assert report["config_files"] == [".pre-commit-config.yaml", "pyproject.toml"]
    assert report["todos"] == []


def test_a_config_that_something_still_names_stays(project):
    files = {
        ".style.yapf": "[style]\nbased_on_style = pep8\n",
        "formate.toml": '[hooks.yapf.kwargs]\nyapf_style = ".style.yapf"\n',
        "setup.cfg": "[pydocstyle]\nconvention = numpy\n",
        "Dockerfile": "FROM python\nCOPY setup.cfg .\n",
        "pyproject.toml": "[tool.isort]\nline_length = 79\n",
        ".flake8": "[flake8]\n",
        "MANIFEST.in": "exclude .flake8\n",
        "tox.ini": "[check-manifest]\nignore =\n    .coveragerc\n    .flake8\n",
        "README.md": "See .flake8.\n",
        ".github/workflows/a.yml": "on:\n  push:\n    paths:\n      - '.flake8'\n",
        "run.sh": "# as in .flake8\n",
    }
    listed = hooks("yapf", "isort", "flake8", "nbqa-isort")
    report = project.commit(listed | CODE | files).migrate()
    assert [name for name in files if not project.exists(name)] == [".flake8"]
    assert "[tool.isort]" in project.read("pyproject.toml")
    kept = [todo for todo in report["todos"] if todo["text"].startswith("keeps")]
    way_out = "; delete them when nothing needs them"
    reasons = {todo["path"]: todo["text"].removesuffix(way_out) for todo in kept}
    assert reasons == {
        ".style.yapf": "keeps yapf's settings: formate.toml:2 names it",
        "pyproject.toml": "keeps isort's settings: the nbqa-isort hook reads it",
        "setup.cfg": "keeps pydocstyle's settings: Dockerfile:2 names it",
    }


def test_a_project_among_the_tests_that_is_linted_is_our_own(tmp_path):
    files = {
        "tox.ini": "commands = black {toxinidir}/tests/utils\n  black --exclude tests/one .\n",
        "tests/utils/pyproject.toml": "",
        "tests/e2e/pyproject.toml": "",
        "tests/e2e/Makefile": "check:\n\tflake8 .\n",
        "tests/one/setup.py": "",
        "tests/demo/setup.py": "",
        "tests/demo/Makefile": "check:\n\tflake8 .\n",
        "tests/e2e/tests/data/lint.sh": "",
    }
    tree = tree_of(tmp_path, files)
    assert [path for path in files if is_someone_elses(tree, path)] == list(files)[4:]


def test_an_excluded_folder_keeps_its_commands_only_if_it_has_its_own_set_up(project):
    theirs = {"lib/.flake8": "[flake8]\n", "lib/lint.sh": "black -l 50 .\n", "lib/a.py": "x=1\n"}
    config = hooks("black", top="exclude: ^(lib|scripts)/\n")
    report = project.commit(config | CODE | theirs | {"scripts/a.sh": "black app.py\n"}).migrate()
    assert {name: project.read(name) for name in theirs} == theirs
    assert project.read("scripts/a.sh") == "ruff format app.py\n"
    assert report["todos"] == []
