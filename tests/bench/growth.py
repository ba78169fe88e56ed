"""Time one thing growing tenfold in a small repository. Run it as `python -m tests.bench.growth`."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.bench.cases import RUFFSHIFT, commit_as_benchmark
from tests.bench.repositories import RULES
from tests.bench.timing import compare, cost_of
from tests.support import YAPF_AND_ISORT, Project, compile_package, hooks

CALL = "print('a',\n      1)"
SENTENCE = " ".join(["some words of a sentence"] * 5)
UNIGNORE = ("unignore", "--rule", "E501")


class Shape(NamedTuple):
    name: str
    size: int
    files: Callable[[int], dict[str, str]]
    then: tuple[str, ...] = ()  # timed in place of `migrate`, after it


def repeated(piece, before="", after=""):
    """One file, with `NUMBER` in each piece replaced by its number."""

    def files(size):
        pieces = [piece.replace("NUMBER", str(number)) for number in range(size)]
        return {"app.py": before + "".join(pieces) + after}

    return files


def per_file_ignores(size):
    files = {f"part{number}.py": f"import os\n{CALL}\n" for number in range(size)}
    entries = "".join(f"    {path}: F401\n" for path in files)
    config = f"[flake8]\nper-file-ignores =\n{entries}"
    return files | hooks("isort", "flake8") | {".flake8": config, "pyproject.toml": ""}


def subprojects(size):
    files = {}
    for number in range(size):
        files[f"part{number}/setup.cfg"] = f"[isort]\nknown_first_party = app{number}\n"
        files[f"part{number}/app{number}.py"] = f"{CALL}\n"
    return files


def import_chain(size):
    """Each module imports the one before it, and the sort would move that import."""
    files = {"pkg/__init__.py": "", "pkg/module0.py": "VALUE = 0\n"}
    for number in range(1, size):
        previous = f"module{number - 1}"
        imports = f"from pkg import {previous}\nimport numpy\n"
        files[f"pkg/module{number}.py"] = f"{imports}\nVALUE = numpy.array({previous}.VALUE)\n"
    return files


def one_package_for_all(size):
    """A package imports all its modules, and the sort would move each test's import of it."""
    imports = "".join(f"from . import part{number:05}\n" for number in range(size))
    files = {"pkg/__init__.py": imports}
    for number in range(size):
        files[f"pkg/part{number:05}.py"] = "import numpy\n\nVALUE = numpy.array(0)\n"
        files[f"test_{number}.py"] = "import pkg\nimport numpy\n\nprint(pkg, numpy)\n"
    return files


SHAPES = [
    Shape("yapf: disable pairs", 300, repeated(f"# yapf: disable\n{CALL}\n# yapf: enable\n")),
    Shape("noqa comments", 300, repeated(f"print('{SENTENCE}',  # noqa: E501\n      NUMBER)\n")),
    Shape("type: ignore comments", 300, repeated("print('a',  # type: ignore\n      NUMBER)\n")),
    Shape(
        "docstrings that are read",
        300,
        repeated('def fNUMBER():\n  """Text.\n  More."""\n\n\nprint(fNUMBER.__doc__)\n'),
    ),
    Shape(
        "long ternaries",
        60,
        repeated(
            "def fNUMBER(self, given):\n    delay = given if given else "
            "self.configuration_of_the_site.settings_of_the_transport.delay_before_a_retry\n"
            "    return delay\n"
        ),
        ("ternaries",),
    ),
    Shape(
        "long strings in a dict",
        60,
        repeated(f"    NUMBER: '{SENTENCE}',\n", "TEXTS = {\n", f"    -1: '{'x' * 120}',\n}}\n"),
        UNIGNORE,
    ),
    Shape(
        "words in one string", 1000, repeated("wordNUMBER ", "TEXT = '", f"{SENTENCE}'\n"), UNIGNORE
    ),
    Shape("per-file-ignores", 100, per_file_ignores),
    Shape("configs in a monorepo", 20, subprojects),
    Shape("modules in an import chain", 200, import_chain),
    Shape("users of one package", 200, one_package_for_all),
]


def contender(shape, size, path):
    files = YAPF_AND_ISORT | {"pyproject.toml": RULES} | shape.files(size)
    project = Project.create(path).commit(files)
    if shape.then:
        project.run(RUFFSHIFT, "migrate")
    start = project.git("rev-parse", "HEAD")

    def run():
        project.git("checkout", "-qf", "-B", "work", start)
        cost = cost_of(project, [[RUFFSHIFT, *(shape.then or ["migrate"])]])
        assert project.git("diff", "--name-only", start, "--", "*.py"), f"{shape.name}: no change"
        return cost

    return run


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", default="", help="a part of a shape's name")
parser.add_argument("--runs", type=int, default=3)
parser.add_argument("--size", type=int, help="for every shape, in place of its own")
arguments = parser.parse_args()
compile_package()
commit_as_benchmark()

for shape in SHAPES:
    if arguments.only not in shape.name:
        continue
    size = arguments.size or shape.size
    with tempfile.TemporaryDirectory() as name:
        contenders = [contender(shape, size * times, Path(name, str(times))) for times in (1, 10)]
        small, large = compare(arguments.runs, *contenders)
    times = f"{small.seconds:6.2f} s {large.seconds:6.2f} s {large.seconds / small.seconds:5.1f}×"
    print(f"{size:5} {shape.name:28} {times} {large.megabytes:5.0f} MB", flush=True)
