"""Modules load in the same order. The programs are run to show it."""

import importlib
import random
import runpy
import sys
import tempfile
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.reformat import load_order
from ruffshift.reformat.import_guard import ImportGuard
from ruffshift.reformat.load_trace import Tracer
from ruffshift.reformat.modules import Modules
from ruffshift.source.source import Source
from ruffshift.workspace.tree import Checkout, Overlay
from tests.branches.story import ruffshift
from tests.support import YAPF_AND_ISORT, Project, fates

SWAPPED = "import zfirst\nimport asecond\n"
ACTS = "print('first')\n"


def objection(before, after, files=None, path="main.py"):
    files = (files or {}) | {path: before}
    tree = Overlay(Checkout("project", ()), {name: text.encode() for name, text in files.items()})
    return ImportGuard(tree).objection(path, before, after)


def swap(first, second, files=None, above="", path="main.py"):
    return objection(f"{above}{first}\n{second}\n", f"{above}{second}\n{first}\n", files, path)


def test_a_package_that_loads_two_of_its_modules_is_no_cycle_between_them():
    files = {"p/__init__.py": "from . import a, z", "p/a.py": ACTS, "p/z.py": ACTS}
    assert swap("import p.z", "import p.a", files) is None
    cycle = {"p/__init__.py": "", "p/a.py": "from .z import Z", "p/z.py": "import p.a\nZ = 1"}
    assert "import each other" in swap("import p.z", "import p.a", cycle).reason


def test_a_cycle_is_found_through_a_module_that_the_package_imports_too():
    files = {
        "p/__init__.py": "from .middle import M",
        "p/z.py": "from p import NAME\nfrom .first import F",
        "p/first.py": "from .middle import M",
        "p/middle.py": "from .main import Main",
    }
    found = swap("from .z import Z", "from .a import A", files | {"p/a.py": ""}, path="p/main.py")
    assert found.reason == "p/z.py imports it back, and would run later"


def test_a_reason_names_what_is_known_to_be_a_module():
    files = {"p/__init__.py": "", "p/z.py": ACTS}
    found = swap("from .z import Z", "from pytest import raises", files, path="p/m.py")
    assert found.reason == "`pytest` would load before `p/z.py`"


BASES = """
import abc
from lib import Foreign
class Plain(abc.ABC): ...
class Child(Plain): ...
class Hooked:
    def __init_subclass__(cls): ...
LIMIT = 1
def configure():
    global LEVEL
"""
ONLY_DEFINES = [
    "",
    "'''Doc.'''\nA = B = (1, [2], {'c': -3})\nD: int = A[0] + 1\n__all__ = ['A']",
    "def f(a=1, *, b=None):\n    import lib\n    print(a)\nkey = lambda x: x.run()",
    "import re, typing as t\nP = re.compile('a')\nT = t.TypeVar('T')\nclass G(t.Generic[T]): ...",
    "from dataclasses import *\nimport dataclasses\n@dataclasses.dataclass(frozen=True)\nclass A: ...",
    "class A(Exception):\n    @property\n    def x(self): ...\n    @x.setter\n    def x(self, v): ...",
    "from bases import Child\nclass A(Child): ...\nclass B(A): ...",
    "import bases\nclass A(bases.Plain): ...",
    "from bases import Plain\nKINDS = (Plain, Plain.RED.value)",
    "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import other",
    "if __name__ == '__main__':\n    print(1)",
    "try:\n    from typing import Self\nexcept ImportError:\n    from typing_extensions import Self",
    "import lib",  # which has been loaded by then
    "\ufeffimport sys\r\nif sys.version_info > (3,):\r\n    A = '\\d'\r\n",
]
MAY_ACT = [
    "print(1)",
    "import other",
    "import acts",
    "import readline",
    "try:\n    import other\nexcept ImportError:\n    pass",
    "from lib import register\n@register\ndef f(): ...",
    "def property(f): ...\n@property\ndef f(): ...",
    "import lib\nlib.flag = True",
    "import os\nos.environ['A'] = '1'",
    "import os\nHOME = os.environ['HOME']",
    "from sys import stdout\ndef f(out=stdout): ...",
    "from bases import LIMIT\nTWICE = LIMIT * 2",
    "from bases import LEVEL",
    "from bases import Plain\nITEMS = tuple(Plain.items)",
    "import time\nZONE = time.tzname",
    "class A(metaclass=type): ...",
    "class A:\n    x = print(1)",
    "from bases import Hooked\nclass A(Hooked): ...",
    "from relay import Hooked as Base\nclass A(Base): ...",
    "from bases import Foreign\nclass A(Foreign): ...",
    "from listed import Base\nclass A(Base): ...",
    "from lazy import Anything",
    "import logging\nlog = logging.getLogger(__name__)",  # `dictConfig` turns it off
    "def broken(:",
    "x = " + "1 + " * 20000 + "1",
]


@pytest.mark.parametrize("code", ONLY_DEFINES + MAY_ACT, ids=lambda code: code[:60])
def test_what_only_defines_things(code):
    files = {
        "zfirst.py": ACTS,
        "asecond.py": code,
        "acts.py": ACTS,
        "bases.py": BASES,
        "relay.py": "from bases import Hooked\n",
        "listed.py": "class Base: ...\ndef plugins():\n    return Base.__subclasses__()\n",
        "lazy.py": "def __getattr__(name): ...\n",
    }
    found = swap("import zfirst", "import asecond", files, above="import lib\n")
    assert (found is None) == (code in ONLY_DEFINES)
    assert found is None or found.is_doubt


FILES = {
    "pure.py": "A = 1\n",
    "sleeper.py": "from time import sleep\n",
    "patcher.py": "import time\ndef apply():\n    time.sleep = print\napply()\n",
    "monkey.py": "from gevent import monkey\nmonkey.patch_all()\n",
    "context.py": "import sys\nsys.path.insert(0, '..')\n",
    "env.py": "import os\nos.environ['A'] = '1'\nimport lib\n",
    "uses_lib.py": "import lib\n",
    "queue.py": ACTS,
    "loud/__init__.py": ACTS,
    "loud/pure.py": "",
    "spaced/pure.py": "",
}


@pytest.mark.parametrize(
    ("first", "second", "sorts"),
    [
        ("import zlib_ng", "import lib", False),
        ("import lib", "import json", True),
        ("import lib", "import pure", True),
        ("import lib", "import spaced.pure", True),
        ("import lib", "import loud.pure", False),
        ("import setuptools", "import distutils.core", False),
        ("import lib", "import this", False),
        ("import lib", "import queue", False),
        ("import uses_lib", "import lib", True),
        ("import env", "import lib", False),
        ("import lib.z", "import lib.a", False),
        ("import lib.z", "import lib", True),
        ("from lib import z", "from lib import a", False),
        ("from lib import Z", "from lib import A", True),
        ("import patcher", "import sleeper", False),
        ("import patcher", "from time import sleep", False),
        ("import patcher", "from time import time", True),
        ("import patcher", "import pure", True),
        ("import monkey", "import ssl", False),
        ("import context", "import pure", False),
        ("import context", "import json", True),
    ],
)
def test_which_imports_may_trade_places(first, second, sorts):
    assert (swap(first, second, FILES) is None) == sorts


def test_a_standard_module_may_cross_a_library_and_not_what_patches_it():
    def objects(before, after):
        lines = {"l": "import lib\n", "p": "import patcher\n", "s": "from time import sleep\n"}
        texts = ("".join(map(lines.get, order)) for order in (before, after))
        return objection(*texts, FILES)

    assert not objects("pls", "psl")
    assert not objects("lsp", "slp")
    assert objects("pls", "spl")
    assert objects("slp", "lps")


@pytest.mark.parametrize("module", ["lib", "own"])
def test_a_name_does_not_cross_its_patch_when_its_module_is_imported_twice(module):
    files = {"own.py": "A = 1\n", "patch.py": f"import {module}\n{module}.A = 2\n"}
    name, whole = f"from {module} import A\n", f"import {module}\n"
    assert objection(f"{name}import patch\n{whole}", f"{whole}import patch\n{name}", files)


def test_a_second_import_of_a_module_may_go():
    files = {"zed.py": ACTS, "consts.py": "A = 1\n"}
    before, after = "import zed\nimport consts\nimport zed\n", "import consts\nimport zed\n"
    assert not objection(before, after, files)


def test_the_shortcuts_give_the_verdict_of_following_every_import():
    imports = [f"import {module}" for module in ("os", "lib", "lib.sub", "a", "b")]
    imports += [f"from {module} import X" for module in ("os", "lib", "a", "b")]
    deeds = [f"import {module}\n{module}.X = 1" for module in ("os", "lib", "a")]
    deeds += ["X = 1", "print(1)", "import lib", "import b", "def __getattr__(name): ..."]
    chance = random.Random(1)
    for _ in range(3000):
        files = {path: "\n".join(chance.sample(deeds, 2)).encode() for path in ("a.py", "b.py")}
        modules = Modules(Overlay(Checkout("project", ()), files))
        before = Source("\n".join(chance.choices(imports, k=5))).import_blocks[0].names
        after = list(dict.fromkeys(chance.sample(before[:4], 4) + before[4:]))
        old, new = (Tracer(modules).trace("main.py", order) for order in (before, after))
        verdict = load_order.keeps_order(Tracer(modules), "main.py", [], before, after)
        assert verdict == (old == new)


def test_a_remembered_load_gives_the_trace_of_following_it_again():
    paths = ["a.py", "b.py", "c.py", "p/__init__.py", "p/m.py", "p/n.py"]
    names = ["a", "b", "c", "p", "p.m", "p.n", "lib", "os"]
    imports = [f"import {name}" for name in names] + [f"from {name} import X" for name in names]
    deeds = [f"import {name}\n{name}.X = 1" for name in ("os", "a")]
    deeds += ["class X: ...", "from b import X\nclass Y(X): ...", "print(1)"]
    deeds += ["'__main__'", "'__subclasses__'", "def __getattr__(name): ..."]
    chance = random.Random(1)
    for _ in range(300):
        files = {path: "\n".join(chance.sample(imports + deeds, 3)).encode() for path in paths}
        modules = Modules(Overlay(Checkout("project", ()), files))
        remembering = Tracer(modules)
        for path in chance.choices([*paths, "main.py"], k=30):
            order = Source("\n".join(chance.choices(imports, k=3))).import_blocks[0].names
            assert remembering.trace(path, order) == Tracer(modules).trace(path, order)


def test_where_the_imports_stand():
    z, a = "    import z", "    import a"
    assert swap(z, a, above="def f():\n").is_doubt
    assert swap(z, a, above="if __name__ == '__main__':\n").is_doubt
    assert not swap(z, a, above="if TYPE_CHECKING:\n")
    assert not swap(z, a, above="import z\ndef f():\n")
    assert swap(z, a, above="if x:\n    import z\ndef f():\n")
    assert not swap("import z", "import a", path="main.pyi")
    assert not swap("from lib import z", "from lib import a", above="def f():\n    z(a())\n")
    assert not swap("import lib", "import loud.pure", FILES, path="loud/module.py")
    script = "print(__name__ == '__main__')\n"
    assert swap("import lib", "import loud.pure", FILES, above=script, path="loud/script.py")
    cell = (
        '{"cells": [{"cell_type": "code", "source": ["%%time\\n", "import %s\\n", "import %s"]}]}'
    )
    assert objection(cell % ("z", "a"), cell % ("a", "z"), path="n.ipynb").is_doubt


@pytest.mark.parametrize(
    ("first", "sorts"),
    [
        ("import sys  # must come first", False),
        ("# This has to be imported\n# before the others.\nimport sys", False),
        ("import sys  # Don't move", False),
        ("import sys  # pylint: disable=wrong-import-order", False),
        ("import sys\n# %% Load", False),
        ("import sys\n#%%", False),
        ("import sys\n\n# In[2]:\n", False),
        ("import sys  # do not remove", True),
        ("# Import the first-party modules.\nimport sys", True),
    ],
)
def test_comments_as_barriers(first, sorts):
    found = swap(first, "import os")
    assert (found is None) == sorts
    assert sorts or not found.is_doubt


def test_the_order_is_kept_and_only_an_unsafe_fix_changes_it(project, tmp_path):
    vendor = {
        "zmath.py": "import builtins\nbuiltins.READY = 'ready'\n",
        "agraph.py": "print(READY)\n",
    }
    Project(tmp_path / "vendor").write(vendor)
    env = {"PYTHONPATH": str(tmp_path / "vendor")}
    cells = "import sys\n\n# %%\nimport os\n"
    files = {
        "app.py": "import zmath  # noqa: F401\r\nimport agraph\r\nx = ( 'a' )\r\n",
        "cells.py": cells,
        "pure.py": "A = 1\n",
        "sorts.py": "import pure\nimport zmath\nimport os\n",
    }
    report = project.commit(YAPF_AND_ISORT | files).migrate()
    assert report["unsorted"]["app.py"] == "`agraph` would load before `zmath`"
    assert project.read("app.py").endswith("x = 'a'\r\n")
    assert project.python("import app", env=env) == "ready"
    assert project.read("sorts.py").split()[1::2] == ["os", "zmath", "pure"]
    assert [path for path, rules in project.parked().items() if "I001" in rules] == [
        "app.py",
        "cells.py",
    ]

    project.git("clone", "-q", ".", tmp_path / "clone")  # it has none of the notes in .git
    clone = Project(tmp_path / "clone")
    (rule,) = [rule for rule in clone.json("status")["rules"] if rule["code"] == "I001"]
    assert (rule["safe"], rule["unsafe"], rule["by_hand"]) == (0, 1, 1)
    plain = clone.json("unignore", "--rule", "I001")
    assert plain["changed_files"] == []
    assert plain["left"][0]["message"] == report["unsorted"]["app.py"]
    assert plain["next"] == "ruffshift unignore --rule I001 --unsafe-fixes --verify pytest"
    (paid,) = clone.json("unignore", "--rule", "I001", "--unsafe-fixes")["rules"]
    assert (paid["cleared"], paid["proof"]["changed"]) == (1, {"app.py": ["I001"]})
    assert clone.read("app.py").startswith("import agraph")
    assert clone.read("cells.py") == cells
    clone.assert_green()


def test_isorts_settings_for_comments_hold(project):
    config = "[settings]\nhonor_noqa = true\ntreat_comments_as_code = # step\n"
    held = {
        "noqa.py": "import sys  # NOQA\nimport os\n",
        "step.py": "import sys\n\n# step\nimport os\n",
    }
    free = {"free.py": "import sys\n\n# other\nimport os\n"}
    project.commit(YAPF_AND_ISORT | {".isort.cfg": config} | held | free)
    project.run(sys.executable, "-m", "isort", "--check", *held)
    fate = fates(project.migrate(), "isort")
    assert fate["honor_noqa"] == fate["treat_comments_as_code"] == "carried"
    assert {path: project.read(path) for path in held} == held
    assert project.read("free.py").split()[-1] == "sys"


@pytest.mark.parametrize("command", ["rebase", "merge"])
def test_a_branch_follows_upstream_whether_it_sorted_or_not(project, command):
    body = "\n\nprint('a',\n      1)\n"
    files = dict.fromkeys(["kept.py", "sorted.py", "own.py"], SWAPPED + body)
    project.commit(YAPF_AND_ISORT | files)
    project.git("branch", "topic")
    ruffshift(project, "migrate", "--no-commit")
    # As a ruffshift with a weaker guard left it.
    project.ruff("check", "--isolated", "--select=I", "--fix", "sorted.py", "own.py")
    version = Checkout(str(project.path)).pin()
    ruffshift(project, "ignore")  # drops the two entries
    project.commit({}, f"Reformat with ruff\n\nReformatted-with: ruff {version}")
    project.git("switch", "-q", "topic")
    added = {
        "kept.py": "import bthird\n",
        "sorted.py": "import bthird\n",
        "own.py": "import zz\nimport zy\n",
    }
    project.commit({path: SWAPPED + line + body for path, line in added.items()})

    report = ruffshift(project, command, "main")

    def order(path):
        return project.read(path).partition("print")[0].split()[1::2]

    assert order("kept.py") == ["zfirst", "asecond", "bthird"]
    assert order("sorted.py") == ["asecond", "bthird", "zfirst"]
    assert order("own.py")[2:] == ["zz", "zy"]
    assert "own.py  imports not sorted" in report
    assert "kept.py" not in report
    project.ruff("check", "--select=I")
    assert all(project.read(path).endswith("print('a', 1)\n") for path in files)


OWN = ["own_a", "own_b", "own_c", "own_d"]
FOREIGN = ["far_a", "far_b"]
IMPORTS = [f"import {name}" for name in OWN + FOREIGN] + [
    "import json",
    "from state import value as seen",
]
LINES = [
    *IMPORTS,
    "X = 1",
    "def f():\n    import far_a",
    "if X_IS_SET:\n    import far_b",
    "import state; state.log.append(__name__)",
    "import state; state.value = __name__",
    "from state import register\n@register\ndef f(): ...",
    "from state import Plain\nclass C(Plain): ...",
    "from state import Hooked\nclass C(Hooked): ...",
    "from state import log\nseen = len(log)",
]
STATE = """
log = []
value = None
def register(f):
    log.append(f.__module__)
class Plain: ...
class Hooked:
    def __init_subclass__(cls):
        log.append(cls.__module__)
"""


def observed(directory, main):
    """What happened in which order, and what each module saw."""
    (directory / "main.py").write_text(main)
    try:
        seen = {"main": runpy.run_path(str(directory / "main.py")).get("seen")}
        seen |= {name: getattr(sys.modules.get(name), "seen", None) for name in OWN}
        return importlib.import_module("state").log, seen
    finally:
        for name in [*OWN, *FOREIGN, "state"]:
            sys.modules.pop(name, None)


@settings(max_examples=60)
@given(
    bodies=st.lists(st.lists(st.sampled_from(LINES), max_size=3), min_size=4, max_size=4),
    imports=st.lists(st.sampled_from(IMPORTS), min_size=3, max_size=4, unique=True),
)
def test_any_order_that_the_guard_allows_runs_the_same(bodies, imports):
    files = {"state.py": STATE}
    for name, lines in zip(OWN, bodies, strict=True):
        files[f"{name}.py"] = "\n".join(["X_IS_SET = False", *lines, ""])
    foreign = {f"{name}.py": "import state; state.log.append(__name__)\n" for name in FOREIGN}
    before = "\n".join([*imports, ""])
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        Project(scratch).write(files | foreign)
        patch.syspath_prepend(scratch)
        expected = observed(Path(scratch), before)
        for order in permutations(imports):
            after = "\n".join([*order, ""])
            if not objection(before, after, files):
                assert observed(Path(scratch), after) == expected
