"""Imports keep working."""

import pytest

from tests.support import NEWEST, OLDEST, YAPF_AND_ISORT, hook, hooks

UNSORTED = "import sys\nimport os\n\nprint(os, sys)\n"


def test_a_package_whose_module_imports_it_back(project):
    init = "from .money import Money\nfrom .cart import Cart\n"
    files = {
        "shop/__init__.py": init,
        "shop/money.py": "class Money: ...\n",
        "shop/cart.py": "from shop import Money\n\nCart = Money\n",
        "other.py": UNSORTED,
    }
    report = project.commit(YAPF_AND_ISORT | files).migrate()
    assert project.read("shop/__init__.py") == init
    assert project.parked()["shop/__init__.py"]["I001"] == 1
    assert "imports it back" in report["unsorted"]["shop/__init__.py"]
    assert project.read("other.py").startswith("import os")
    project.python("import shop")


@pytest.mark.parametrize(
    ("cart", "sorts"),
    [
        ("from shop.money import Money\n", True),
        ("from . import money\n", True),
        ("def later():\n    from shop import Money\n", True),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from shop import Money\n", True),
        ("if __name__ == '__main__':\n    from shop import Money\n", True),
        ("from .helpers import x\n", False),
        ("try:\n    from . import Money\nexcept ImportError:\n    pass\n", False),
        ("import shop.money\nshop.Money\n", False),
    ],
)
def test_only_imports_that_lead_back_at_import_time_count(project, cart, sorts):
    files = {
        "src/shop/__init__.py": "from .money import Money\nfrom .cart import Cart\n",
        "src/shop/money.py": "Money = 1\n",
        "src/shop/helpers.py": "from shop import Money as x\n",
        "src/shop/cart.py": f"{cart}Cart = 1\n",
    }
    project.commit(YAPF_AND_ISORT | files).migrate()
    assert project.read("src/shop/__init__.py").startswith("from .cart") == sorts
    project.python("import shop", cwd="src")


def test_two_modules_that_import_each_other_keep_their_order(project):
    files = {
        "b.py": "B = 1\nimport a\n",
        "a.py": "import b\nA = b.B\n",
        "main.py": "import b\nimport a\n",
    }
    assert "main.py" in project.commit(YAPF_AND_ISORT | files).migrate()["unsorted"]


@pytest.mark.parametrize(
    "code",
    [
        "from math import sqrt\nfrom cmath import sqrt\n",
        "from os.path import join\nfrom os import *\n",
        "from math import *\nfrom cmath import *\n",
        "import pickle as serial\nimport json as serial\n",
        "def f():\n    from os import sep as x, name as x\n",
    ],
)
def test_a_sort_that_changes_a_binding_is_not_applied(project, code):
    project.commit(YAPF_AND_ISORT | {"app.py": code}).migrate()
    assert project.read("app.py").split() == code.split()
    assert project.parked()["app.py"]["I001"] == 1


def test_what_isort_skipped_gets_a_permanent_ignore(project):
    files = {
        ".isort.cfg": "[settings]\nskip = __init__.py\n",
        "p/__init__.py": UNSORTED,
        "p/m.py": UNSORTED,
    }
    project.commit(YAPF_AND_ISORT | files).migrate()
    assert project.settings()["lint"]["per-file-ignores"] == {"__init__.py": ["I001"]}
    assert (project.read("p/__init__.py"), project.parked()) == (UNSORTED, {})


def test_without_isort_nothing_is_sorted(project):
    project.commit(hooks("yapf") | {"app.py": UNSORTED}).migrate()
    assert project.read("app.py") == UNSORTED
    assert "I" not in project.settings()["lint"]["select"]


@pytest.mark.parametrize(
    "others", [[], ["flake8"], ["autoflake"], [hook("ruff", rev=f"v{OLDEST}")]]
)
def test_an_unused_import_is_parked_and_not_deleted(project, others):
    code = "import zipper\nfrom kit import port\n"
    project.commit(hooks("yapf", *others) | {"app.py": code}).migrate()
    assert (project.read("app.py"), project.parked()) == (code, {"app.py": {"F401": 2}})


def test_a_fix_that_the_old_ruff_hook_would_have_made_is_made_and_named(project):
    project.commit(hooks("yapf", hook("ruff", "args: [--fix]", rev=f"v{OLDEST}")))
    report = project.commit({"app.py": "import os\nx = ( 1 )\n"}).migrate()
    assert report["proof"]["changed"] == {"app.py": ["F401"]}
    assert "app.py (F401)" in project.git("show", "-s", "HEAD~1")


def test_fixes_that_keep_the_tree_are_applied(project):
    report = project.commit(hooks("yapf", "flake8") | {"app.py": 'x = "\\d"\n'}).migrate()
    assert (project.read("app.py"), report["proof"]["same"]) == ('x = r"\\d"\n', 1)


@pytest.mark.parametrize("version", [OLDEST, NEWEST])
def test_parking_never_makes_ruff_strip_a_noqa(project, pre_commit, version):
    code = "import os\nimport readline  # noqa: F401\n\nl = 1  # noqa: WPS110\n"
    project.commit(hooks("yapf") | {"app.py": code})
    project.migrate("--extend-select", "RUF100", "--ruff-version", version)
    pre_commit.assert_green(project)
    assert project.read("app.py") == code
    assert project.settings()["lint"]["external"] == ["WPS"]
    project.ruffshift("check")
    project.ruffshift("unignore", "--rule", "F401", "--unsafe-fixes")
    pre_commit.assert_green(project)
    assert project.read("app.py") == code.removeprefix("import os\n")


NAMES = ", ".join(f"a_name_of_some_length_{n}" for n in range(4))


@pytest.mark.parametrize(
    "code",
    [
        f"from zsetup import {NAMES}  # isort:skip\nimport app\n",
        f"from zsetup import (\n    {NAMES})  # isort: skip\nimport app\n",
        '"""Order matters.\n\nisort:skip_file\n"""\nimport zsetup\nimport app\n',
        "# Order matters. isort:skip_file\nimport zsetup\nimport app\n",
        "import os\n# pylint: disable=import-error\nimport zsetup\n# pylint: enable=import-error\nimport app\n",
        "import zsetup\n# type: ignore\nimport app\n",
    ],
)
def test_comments_that_hold_an_import_in_place(project, code):
    project.commit(YAPF_AND_ISORT | {"m.py": code, "other.py": ""}).migrate()
    assert project.read("m.py").index("zsetup") < project.read("m.py").index("import app")


@pytest.mark.parametrize(
    ("arguments", "files"),
    [
        (["--select, I, --fix", ""], {}),
        (["--fix, '--extend-per-file-ignores=a.py:F401'"], {}),
        (["--no-fix"], {"ruff.toml": "fix = true\n"}),
        (["--isolated, --select, E7"], {"ruff.toml": 'lint.select = ["F"]\n'}),
        (
            ["--fix, --config=ci/ruff.toml"],
            {"ci/ruff.toml": '[lint.per-file-ignores]\n"./a.py" = ["F401"]\n'},
        ),
    ],
)
def test_a_fix_that_the_old_ruff_hook_would_not_have_made(project, pre_commit, arguments, files):
    entries = (hook("ruff", f"args: [{words}]", rev=f"v{OLDEST}") for words in arguments)
    project.commit(hooks("yapf", *entries) | files | {"a.py": "import os\n"}).migrate()
    pre_commit.assert_green(project)
    assert project.read("a.py") == "import os\n"


def test_a_submodule_that_would_hide_a_name_of_its_package(project):
    files = {
        "p/__init__.py": "from .util import helper\nfrom .core import util\n",
        "p/core.py": "def util():\n    return 1\n",
        "p/util.py": "helper = 2\n",
        "q/__init__.py": "from .z import z\nfrom .a import a\n",
        "q/a.py": "a = 1\n",
        "q/z.py": "z = 1\n",
    }
    assert list(project.commit(YAPF_AND_ISORT | files).migrate()["unsorted"]) == ["p/__init__.py"]
    assert project.python("import p; print(p.util())") == "1"
