"""Which commands install, and what is installed where flake8 runs."""

import pytest

from ruffshift.callers import shell
from ruffshift.callers.command import Fragment
from ruffshift.callers.packages import installs
from ruffshift.callers.packages.package_changes import PackageChanges
from ruffshift.text import apply_edits
from ruffshift.workspace.tree import Checkout

FILES = {
    "requirements/lint.txt": "-r base.txt\nflake8-bugbear  # why\n",
    "requirements/base.txt": "-r lint.txt\nflake8\n",
    "pyproject.toml": """
        [project]
        name = "my-app"
        optional-dependencies = { lint = ["flake8-quotes"], dev = ["My_App[lint]"] }
        [dependency-groups]
        style = ["pep8-naming"]
        all = [{ include-group = "style" }]
        """,
}


def commands(text):
    return shell.commands(shell.Script("ci.sh", Fragment.of(text)))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sudo -H pip3.11 --no-cache-dir install x", True),
        ("$PYTHON -m pip install x", True),
        ("${VENV}/bin/pip install x", True),
        ("poetry run pip install x", True),
        ("uv --quiet pip install x", True),
        ("micromamba create -n a x", True),
        ("pre-commit install", False),
        ("make install", False),
        ("echo pip install black", False),
        ("black install", False),
        ("uv run black install", False),
        ("pip uninstall black", False),
    ],
)
def test_what_is_an_install(line, expected):
    assert installs.is_install(commands(line)[0]) is expected


@pytest.mark.parametrize(
    ("script", "plugins"),
    [
        ("pip install flake8; flake8", []),
        ("pip install -Ur requirements/lint.txt; flake8", ["flake8-bugbear"]),
        ("pip install -e '.[dev]'; flake8", ["flake8-quotes"]),
        ("pip install --group all; flake8", ["pep8-naming"]),
        ("pip install git+https://example.com/a/flake8-print.git@v1; flake8", ["flake8-print"]),
        ("uvx --with flake8-print flake8", ["flake8-print"]),
        ("poetry install; flake8", None),
        ("pip install flake8 -r $FILE; flake8", None),
        ("pip install wheel; flake8", None),
    ],
)
def test_the_plugins_beside_flake8(project, script, plugins):
    tree = Checkout(str(project.write(FILES).path), list(FILES))
    found = commands(script)
    packages = installs.packages_beside(tree, found[-1], found)
    if packages is not None:
        packages = [name for name in packages if name != "flake8"]
    assert packages == plugins


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("pip install black==$V isort>=5", "pip install ruff==1.0"),
        ("pip install black ruff", "pip install ruff==1.0"),
        ("pip install ruff", "pip install ruff"),
        ("pip install 'ruff==0.1'", "pip install 'ruff==1.0'"),
        ("pip install black && pip install isort", "pip install ruff==1.0"),
        (
            "pip install black || pip install isort",
            "pip install ruff==1.0 || pip install ruff==1.0",
        ),
        (
            "a/pip install black\nb/pip install isort",
            "a/pip install ruff==1.0\nb/pip install ruff==1.0",
        ),
        ('P="black isort x"\npip install $P', 'P="ruff==1.0 x"\npip install $P'),
        ("pip install ./black -r black -t black", "pip install ./black -r black -t black"),
        ("uv tool install flake8", "uv tool install flake8 && uv tool install ruff==1.0"),
        ("mamba install -c conda-forge black", "mamba install -c conda-forge ruff==1.0"),
    ],
)
def test_an_install_is_rewritten(tmp_path, before, after):
    changes = PackageChanges("1.0", ["black", "isort"], ["flake8"])
    result = installs.rewrite(Checkout(str(tmp_path), []), before, commands(before), changes)
    assert (apply_edits(before, result.edits), result.todos) == (after, [])
