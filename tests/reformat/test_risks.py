"""The fixes that are left for a person, even with `--unsafe-fixes`."""

import json
import random
import re

import pytest

from ruffshift.model import by_file
from ruffshift.obtain import obtain
from ruffshift.reformat.risks.hiding import hide
from ruffshift.reformat.risks.review import FixRisks
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Checkout, Overlay
from tests.support import NEWEST, OLDEST, hook, hooks

FUTURE = "from __future__ import annotations\n"
OPTIONAL = f"{FUTURE}from typing import Optional\n"
DECIMAL = f"{FUTURE}from decimal import Decimal\n"
WARNS = "import warnings\nwarnings.warn('Old')"
ECHO = "class Echo:\n    def __exit__(self):\n        print(self.frame.f_locals)"
RETURNS = "def f():\n    if a:\n        return\n"
SHOP = {
    "shop/__init__.py": "",
    "shop/plain.py": "class Cart:\n    pass\n",
    "shop/signals.py": "from lib import on\n@on('sale')\ndef sold(): pass\ndef helper(): pass\n",
}
FIXED = None

# The rule, a file with one finding, and words from the reason. Then any other files.
CASES = [
    ("E712", "query(Bug.public == False)", "query or a mask"),
    ("E712", "rows = frame[frame.ok == True]", "query or a mask"),
    ("E712", "if (mask == True).any(): pass", "query or a mask"),
    ("E712", "if ready and (é == True): pass", FIXED),
    ("E711", "def f(): return Bug.fixed != None", "query or a mask"),
    ("E711", "q = a or Bug.fixed == None", "query or a mask"),
    ("E711", "assert x, y == None", "query or a mask"),
    ("E711", "if find('é', a == b) == None: pass", FIXED),
    ("E711", "ys = [x for x in xs if x != None]", FIXED),
    ("E711", "y = not (\n    x\n    == None\n)", FIXED),
    ("SIM114", "if a:\n    go()\n# Why b.\nelif b:\n    go()", "delete a comment"),
    ("F401", "from m import (\n    a,  # old\n    b,  # used\n)\nb", FIXED),
    ("E401", "import os, sys  # noqa: F401", "only one part"),
    ("E401", "# pylint: disable-next=unused-import\nimport os, sys", "only one part"),
    ("E401", "# Each registers a codec.\nimport one, two", "only one part"),
    ("E401", "import os, sys  # both are standard", FIXED),
    ("UP026", "from mock import mock, patch  # noqa: F401", "only one part"),
    ("UP035", "from collections import Set, deque  # pylint: disable=W0611", "only one part"),
    ("UP035", "from collections import Set  # pylint: disable=W0611", FIXED),
    ("F401", "from lib import (  # registers the codecs\n    a,\n)", "it is needed"),
    ("F401", "# Keep these.\nfrom lib import (\n    a,\n    b,\n)\na", "it is needed"),
    ("F401", "import os", FIXED),
    ("F401", "import json\nprint('json', 'Cannot read the json file')", FIXED),
    ("F401", "import os\ndef f():\n    '''>>> os.sep'''", "a doctest uses `os`"),
    ("F401", "import os\n'''\n>>> for _ in 'a':\n...     os.sep\n'''", "doctest"),
    ("F401", "import os\n'''\n>>> a.os\n'''", FIXED),
    ("F401", "import math\ntimeit('math.sqrt(2)')", "a string names"),
    ("F401", "import math\nrun('import math; math.sqrt(2)')", FIXED),
    ("F401", "from lib import User\nrelationship('User')", "a string names"),
    ("F401", "from typing import List\nx = []  # type: List[int]", "type comment"),
    ("F401", "def f(name):\n    from lib import a\n    return locals()[name]", "locals()"),
    ("F401", "from lib import a\ndef f(name):\n    return locals()[name]", FIXED),
    ("F401", "from lib import a\ndef f(name):\n    return globals()[name]", "globals()"),
    ("F401", "from lib import a\nglobals()['b'] = 1", FIXED),
    ("F401", "import math\ndef f(text):\n    return eval(text)", "eval()"),
    ("F401", "import math\nmodel.eval()", FIXED),
    ("F401", "import sys, os\ngetattr(sys.modules[__name__], name)", "its own module"),
    ("F401", "try:\n    import lib\nexcept Exception:\n    pass", "whether the import works"),
    ("F401", "def test_loads():\n    import lib", "whether the import works"),
    ("F401", "import readline", "register or change"),
    ("F401", "import lib.plugin", "register or change"),
    ("F401", "import more_codecs", "register or change"),
    ("F401", "import yaml", FIXED, {"a.py": "import yaml\nyaml.dump(1)"}),
    ("F401", "import gym, yaml\ngym.make('Maze-v0')", "register or change"),
    ("F401", "from mpl_toolkits.mplot3d import Axes3D", "register or change"),
    ("F401", "from lib import a", "may get", {"__init__.py": "from .HERE import *"}),
    ("F401", "import zlib", FIXED, {"__init__.py": "from .HERE import *"}),
    ("F401", "import numpy as np", FIXED),
    ("F401", "import lib  # registers the codec", "a comment"),
    ("F401", "from shop import signals", "register or change"),
    ("F401", "from shop.signals import sold", "register or change"),
    ("F401", "from shop.signals import helper", FIXED),
    ("F401", "from shop import plain", FIXED),
    ("F401", "import pytest\nfrom lib import db\n@pytest.mark.a\ndef test(db): pass", "fixture"),
    ("F401", "import pytest\nfrom lib import TestBase\npytest.main()", "collect"),
    ("F401", "import os", "a.py may get", {"a.py": "from HERE import (  # (x)\n    os,\n)"}),
    ("F401", "import os", "a.py may get", {"a.py": "from . import HERE as m\nm.os.sep"}),
    ("F401", "import os", "a.py may get", {"a.py": "from .HERE import *\nos.sep"}),
    ("F401", "import os", FIXED, {"a.py": "from .HERE import *\nimport os\nos.sep"}),
    ("F401", "import os", "a.py may get", {"a.py": "patch('pkg.HERE.os.getcwd')"}),
    ("F401", "import os", "a.py may get", {"a.py": "patch.object(HERE, 'os')"}),
    ("F401", "import os", "a.py may get", {"a.py": "M = 'HERE'\npatch(f'{M}.os')"}),
    ("F401", "import os", FIXED, {"a.py": "import HERE, os\nfrom other import os\nother.os"}),
    ("F401", "from lib import main", "setup.cfg may get", {"setup.cfg": "run = pkg.HERE:main"}),
    ("F401", "from lib import main", "a.rst may get", {"a.rst": ">>> from HERE import main"}),
    ("F401", "import os  # pylint: disable=line-too-long, unused-import", "`pylint`"),
    ("F401", "import os  # pylint: disable=line-too-long", FIXED),
    ("F401", "from a import (  # pylint:disable=W0611\n    b,\n)", "`pylint`"),
    ("F401", "# pylint: disable=unused-import\nx = 1\nimport os", "`pylint`"),
    ("F401", "# pylint: disable=W0611\nx = 1\n# pylint: enable=W0611\nimport os", FIXED),
    ("F401", "if x:\n    # pylint: disable=unused-import\n    pass\nimport os", FIXED),
    ("F401", "# pylint: disable-next=unused-import\nimport os", "`pylint`"),
    ("F401", "# pylint: disable-next=unused-import\nx = 1\nimport os", FIXED),
    ("F401", "# noinspection PyUnresolvedReferences\nimport os", "`noinspection`"),
    ("F401", "import os  # pyright: ignore[reportUnusedImport]", "`pyright`"),
    ("F401", "import os  # autoflake: skip", "`autoflake`"),
    ("E712", "if x == True:  # pylint: disable=singleton-comparison\n    pass", "`pylint`"),
    ("B006", "def f(a=[]):  # pylint: disable=W0102\n    return a", "`pylint`"),
    ("B006", "def f(k, cache={}):\n    cache[k] = 1", "between calls"),
    ("B006", "def f(k, *, seen=[]):\n    k.append(seen)", FIXED),
    ("B006", "def f(a=[]):\n    g(a)\nsignature(f)", "signature"),
    ("B006", "@route('/')\ndef f(a=[]):\n    g(a)", "signature"),
    ("B006", "def f(a: list = []):\n    g(a)", "does not allow"),
    ("F841", "def f():\n    with Echo():\n        a = 1", "Echo()", {"a.py": ECHO}),
    ("F841", "def f():\n    pets = [make(), make()]", "bare expression"),
    ("RET504", "def f():\n    a = g()\n    # Why.\n\n    return a", "below it"),
    ("RET504", "def f():\n    a = g()  # Why.\n\n    return a", FIXED),
    ("RET505", f"{RETURNS}    else:  # pragma: no cover\n        g()", "no longer cover"),
    ("RET505", f"{RETURNS}    elif b:  # pragma: no cover\n        g()", FIXED),
    ("SIM114", "if a:\n    g()\nelif b:  # pragma: no cover\n    g()", "no longer cover"),
    ("SIM102", "if a:\n    if b:\n        g()  # pragma: no cover", FIXED),
    ("RUF005", "assert a + [2] == b", "this very operator"),
    ("F841", "def f():\n    a = 1\n    return eval(text)", "eval()"),
    ("F841", "def f():\n    low = 1\n    return frame.query('a > @low')", "a string names"),
    ("F841", "def f():\n    app = QApplication()\n    run()", "alive"),
    ("F841", "def f():\n    with raises(E):\n        a = b.c", "meant to raise"),
    ("F841", "def f():\n    with raises(E):\n        a = Thing()", FIXED),
    ("F841", "def f():\n    result = run()\n    stop()", FIXED),
    ("B028", WARNS, FIXED),
    ("B028", WARNS, "tox.ini names", {"tox.ini": "filterwarnings = ignore::UserWarning:HERE"}),
    ("B028", WARNS, "a.py names", {"a.py": "filterwarnings('ignore', module=r'^HERE')"}),
    ("B028", WARNS, "a.py names", {"a.py": "mark.filterwarnings('ignore::Warning'\n r':HERE')"}),
    ("C413", "reversed(sorted(a, key=len))", "another order"),
    ("C413", "list(sorted(a))", FIXED),
    ("C416", "{a: b for a, b in grid}", "mapping"),
    ("C416", "{a: b for a, b in zip(x, y)}", FIXED),
    ("C416", "def __len__(self):\n    return len([a for a in self])", "very `__len__`"),
    ("C419", "all([save(a) for a in b])", "stop early"),
    ("C419", "all([a.is_valid() for a in b])", FIXED),
    ("PIE810", "a.startswith(PREFIXES) or a.startswith('b')", "tuple"),
    ("PIE810", "a.startswith('a') or a.startswith('b')", FIXED),
    ("PLW0108", "f = lambda: later()", "at once"),
    ("PLW0108", "f = lambda a: str(a)", FIXED),
    ("RUF005", "import numpy\nb = a + [1, 2]", "array"),
    ("RUF005", "b = a + [1, 2]", FIXED),
    ("RUF015", "try:\n    list(a)[0]\nexcept IndexError:\n    pass", "StopIteration"),
    ("RUF015", "list(a)[0]", FIXED),
    ("SIM105", "def __del__(a):\n    try: a.close()\n    except E: pass", "at shutdown"),
    ("SIM105", "def close(a):\n    try: a.close()\n    except E: pass", FIXED),
    ("SIM112", "import os\nos.environ['home']", "another environment variable"),
    ("SIM118", "import sqlite3\nfor a in row.keys(): pass", "sqlite3"),
    ("SIM118", "def __contains__(self, a):\n    return a in super().keys()", "its iteration"),
    ("SIM118", "for a in row.keys(): pass", FIXED),
    ("SIM201", "assert not a == b", "this very operator"),
    ("SIM201", "c = not a == b", "a bool"),
    ("SIM201", "if not a == b: pass", FIXED),
    ("SIM401", "def get(self, k):\n    a = self[k] if k in self else 0", "very `get`"),
    ("SIM401", "a = d[k] if k in d else 0", FIXED),
    ("RUF059", "def f():\n    a, _ = g()\n    frame.query('b > @a')", "a string names"),
    ("T201", "print(1)", "output"),
    ("TC003", f"{DECIMAL}class A(Model):\n    price: Decimal", "at run time"),
    ("TC003", f"{DECIMAL}@app.get('/')\ndef f(price: Decimal): pass", "at run time"),
    ("TC003", f"{DECIMAL}def f(price: Decimal): pass", FIXED),
    ("UP045", f"{OPTIONAL}class A(Model):\n    a: Optional[int]", "at run time"),
    ("UP045", f"{OPTIONAL}def f(a: Optional[int]): pass", FIXED),
    ("UP031", "def f(*args):\n    return '%s' % args", "a tuple"),
    ("UP031", "def f(counts):\n    return '%(a)s' % counts", "any default"),
    ("UP031", "def f(name):\n    return '%s' % name", FIXED),
    ("UP036", "import sys\nif sys.version_info < (3,):\n    sys.exit('No')", "older Python"),
    ("UP036", "import sys\nif sys.version_info < (3,):\n    str = unicode", FIXED),
    ("W291", "a = '''b \nc'''", "string's value"),
    ("W291", "'''b \nc'''", FIXED),
    ("W291", "a = 1 ", FIXED),
]


def open_sandbox(files):
    contents = {path: text.encode() for path, text in files.items()}
    return Sandbox.open(Overlay(Checkout("project", ()), contents))


@pytest.fixture(scope="module")
def reasons():
    """For each case, the reason for each finding of its rule that has a fix."""
    files = {"ruff.toml": "target-version = 'py38'", **SHOP}
    paths = [f"case{number}/module{number}.py" for number in range(len(CASES))]
    for number, (_, text, _, *others) in enumerate(CASES):
        files[paths[number]] = f"{text}\n"
        for name, other in dict(*others).items():
            files[f"case{number}/{name}"] = other.replace("HERE", f"module{number}")
    select = ",".join({case[0] for case in CASES})
    with open_sandbox(files) as sandbox:
        sandbox.load(files)
        found = by_file(obtain(NEWEST).check(sandbox.root, paths, f"--select={select}"))
        risks = FixRisks(sandbox)
        return [
            [risks.reason(each) for each in found[path] if each.code == rule and each.fix]
            for path, (rule, *_) in zip(paths, CASES, strict=True)
        ]


@pytest.mark.parametrize("number", range(len(CASES)), ids=[f"{c[0]} {c[1]}" for c in CASES])
def test_reason(reasons, number):
    [reason] = reasons[number]
    if words := CASES[number][2]:
        assert words in (reason or "")
    else:
        assert reason is None


@pytest.mark.parametrize("version", [OLDEST, NEWEST])
def test_ruff_fixes_all_that_is_not_hidden_and_nothing_else(version):
    ruff, chance = obtain(version), random.Random(7)
    shapes = [
        "import a#, b#",
        "from m import a#, b# as c#  # é",
        "from m import (\n    a#,  # one\n    b#,\n)",
        "from m import a#, \\\n    b#",
        "import a#; import b#",
        "if x: import a#",
        "def f#():\n\timport a#\n\timport b#",
    ]
    files = {}
    for number in range(60):
        rows = [chance.choice(shapes) for _ in range(4)]
        rows = [re.sub(r"(?<=\w)#", str(index), row) for index, row in enumerate(rows)]
        text = chance.choice(["", "\ufeff"]) + "\n".join(rows) + chance.choice(["", "\n"])
        files[f"m{number}.py"] = text.replace("\n", chance.choice(["\n", "\r\n"]))
    options = ("--isolated", "--select=F401")
    with open_sandbox(files) as sandbox:
        sandbox.load(files)
        staying = [
            each for each in ruff.check(sandbox.root, files, *options) if chance.random() < 0.4
        ]
        hidden = {path: hide(path, files[path], by_file(staying)[path]) for path in files}
        for path in files:
            sandbox.write(path, hidden[path].text)
        ruff.fix(sandbox.root, files, *options)
        for path in files:
            sandbox.write(path, hidden[path].reveal(sandbox.text(path)))
            assert "ruffshift" not in sandbox.text(path)
        left = ruff.check(sandbox.root, files, *options)
    assert [(f.path, f.message) for f in left] == [(f.path, f.message) for f in staying]


BUGS = '''\
import csv
from os import getcwd, sep


def find(query, Bug, limit):
    """
    >>> len(sep)
    1
    """
    if limit == None:
        limit = 10
    return query(Bug.public == False, Bug.fixed == None)


def load(name):
    import json
    import pickle

    return locals()[name]
'''


WITHOUT_UNUSED = BUGS.replace("import csv\n", "").replace("getcwd, ", "")


def notebook(*cells):
    code = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    cells = [code | {"source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps(
        {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1
    )


def test_unignore_holds_back_each_risky_fix_alone(project):
    cells = ["%time 1\nif len([]) == None:\n    pass", "mask = len([]) == None"]
    project.commit({"ruff.toml": "lint.select = []", "bugs.py": BUGS, "n.ipynb": notebook(*cells)})
    project.ruffshift("ignore", "--extend-select", "E711,E712,F401")
    report = project.commit().json("unignore", "--unsafe-fixes")
    assert project.read("bugs.py") == WITHOUT_UNUSED.replace("t == N", "t is N")
    fixed = ["".join(cell["source"]) for cell in json.loads(project.read("n.ipynb"))["cells"]]
    assert fixed == [cells[0].replace("==", "is"), cells[1]]
    assert project.parked() == {
        "bugs.py": {"E711": 1, "E712": 1, "F401": 3},
        "n.ipynb": {"E711": 1},
    }
    assert [
        left["message"] for left in report["left"] if left["row"] == 1 and left["code"] == "F401"
    ] == ["a doctest uses `sep`"]
    project.assert_green()


def test_migrate_holds_them_back_where_the_old_tools_deleted_imports(project):
    config = hooks(
        hook("black"), hook("autoflake"), hook("ruff", "args: [--fix]", rev=f"v{NEWEST}")
    )
    project.commit(config | {"bugs.py": BUGS})
    project.commit({"ruff.toml": "lint.select = ['F']"})
    project.ruffshift("migrate")
    assert project.read("bugs.py") == WITHOUT_UNUSED
    assert project.parked() == {"bugs.py": {"F401": 3}}
