"""The repositories that the benchmark runs on."""

import random
import re
import shutil
import textwrap

from tests.support import YAPF_AND_ISORT, Project

WORDS = [
    "batch",
    "cache",
    "config",
    "device",
    "engine",
    "layer",
    "model",
    "offset",
    "request",
    "shape",
    "state",
    "token",
    "weight",
]
RULES = '[tool.ruff.lint]\nselect = ["B", "E", "F", "SIM", "UP"]\n'


def generated(path, files):
    """Seeded code in yapf's style, at about 280 lines a file."""
    rng = random.Random(0)
    modules = {f"pkg/part{n // 20}/module{n}.py": _module(rng, n) for n in range(files)}
    packages = {f"pkg/part{n}/__init__.py": "" for n in range((files + 19) // 20)}
    setup = YAPF_AND_ISORT | {"pyproject.toml": RULES, "pkg/__init__.py": ""}
    return Project.create(path).commit(setup | packages | modules)


def _module(rng, number):
    def name():
        return "_".join(rng.sample(WORDS, 2))

    parts = [f"import os\nfrom typing import Any\n\nfrom pkg.part0 import module{number % 20}\n"]
    for index in range(20):
        first, second, third = (f"{name()}{n}" for n in range(3))
        comment = rng.choices(["", "  # type: ignore", "  # noqa: E501"], [96, 2, 2])[0]
        sentence = " ".join(rng.choices(WORDS, k=rng.choices([4, 16], [995, 5])[0]))
        call = f"os.environ.get({first}, {second}, default={third}, {name()}=module{number % 20})"
        wrapped = textwrap.fill(call, 70, subsequent_indent=" " * 24).replace(
            "\n", f"{comment}\n", 1
        )
        parts.append(
            f"def {name()}_{index}({first}: Any, {second}: int = 1,\n        {third}=None):\n"
            f'    """Return the {rng.choice(WORDS)}."""\n'
            f"    result = {wrapped}\n"
            f"    if result is None:\n        raise ValueError('{sentence}')\n"
            f"    for item in result:\n        item.update({{'{name()}': {second}}})\n"
            f"    return result if {second} else {third}\n"
        )
    return "\n\n".join(parts)


def cloned(path, checkout):
    Project(path.parent).git("clone", "-q", "--no-hardlinks", checkout, path)
    project = Project(path)
    project.git("checkout", "-qB", "main")
    return project


def multiplied(path, original, times):
    """Each top-level directory that holds Python, `times` over."""
    project = cloned(path, original.path)
    tops = {name.split("/")[0] for name in project.git("ls-files", "*/*.py").splitlines()}
    for top in tops:
        for number in range(1, times):
            shutil.copytree(path / top, path / f"copy{number}" / top, symlinks=True)
    return project.commit()


def open_branches(project, old, new, paths, number):
    """Branches `open/N` from the commit `old`, of three files each, and `trunk` to merge into them.

    Each appends a function. Every third also edits the code above, and every fourth adds a module.
    """
    rng = random.Random(0)
    project.git("checkout", "-qf", "-B", "trunk", new)
    for index in range(5):
        _edit(project, rng.choices(paths, k=3), lambda text, n=index: f"# Note {n}.\n{text}")
    project.git("checkout", "-q", "--detach", old)
    names = [f"open/{index}" for index in range(number)]
    for index, name in enumerate(names):
        added = f"\n\ndef added_{index}(first,\n        second):\n    return 'x'\n"
        project.git("checkout", "-q", "-B", name, old)
        chosen = rng.choices(paths, k=3)
        if index % 4 == 0:
            new_module = f"{chosen[0].removesuffix('.py')}_{index}.py"
            project.write({new_module: project.read(chosen[0]).encode()}).git("add", new_module)
        _edit(project, chosen, lambda text, added=added: text + added)
        if index % 3 == 0:
            _edit(project, chosen, lambda text, n=index: _with_another_name(text, n))
    return names


def _edit(project, paths, change):
    project.write({path: change(project.read(path)).encode() for path in paths})
    project.git("commit", "-qam", "Edit", "--no-verify", "--allow-empty")


def _with_another_name(text, number):
    """In the first line that continues a call, which is likely to be laid out anew."""
    return re.sub(r"(,\n +)([a-z]\w*)", rf"\1\2_{number}", text, count=1)
