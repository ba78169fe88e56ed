"""A small project in yapf's style, whose main branch moves to ruff while `topic` is open."""

import io
import signal
import textwrap
from contextlib import chdir, redirect_stdout

from ruffshift import cli
from tests.support import NEWEST, hook, hooks

CART = textwrap.dedent("""\
    import sys
    import os


    def first(items):
        return max(items,
                   default='first')


    def second(items):
        return min(items,
                   default='second')


    def third(items):
        return sorted(items,
                      key='third')


    def fourth():
        return {'path': os.sep, 'fourth': sys.argv}
    """)
FILES = {
    **hooks("yapf", "isort", "flake8"),
    ".style.yapf": "[style]\nbased_on_style = pep8\n",
    "pyproject.toml": '[project]\nname = "shop"\nrequires-python = ">=3.9"\n',
    "shop/__init__.py": "",
    "shop/cart.py": CART,
    "shop/till.py": CART.replace("items", "coins").replace("return", "yield"),
    "README.md": "# Shop\n",
}
RUFF_HOOKS = hooks(hook("ruff-format", rev=f"v{NEWEST}"))


def on(project, branch):
    """Switch to a branch, which starts here if it is new."""
    known = project.git("branch", "--list", branch)
    project.git("switch", "-q", *([] if known else ["-c"]), branch)
    return project


def edit(project, old, new, path="shop/cart.py", message=None):
    text = project.read(path)
    assert old in text
    return project.commit({path: text.replace(old, new).encode()}, message or f"Use {new}")


def ruffshift(project, *arguments, expect=0):
    """In this process, as starting Python would take most of each test's time."""
    handler = signal.getsignal(signal.SIGTERM)
    output = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with chdir(project.path), redirect_stdout(output):
        exit_code = cli.run(list(arguments))
    signal.signal(signal.SIGTERM, handler)
    said = output.buffer.getvalue().decode()
    assert exit_code == expect, said
    return said


def migrate(project, *arguments):
    ruffshift(on(project, "main"), "migrate", "--quote-style=double", *arguments)
    return project


def cross(project, command, expect=0):
    return ruffshift(on(project, "topic"), command, "main", expect=expect)


def subjects(project):
    return project.git("log", "--reverse", "--format=%s", "main..topic").splitlines()


def changed_lines(project, *revisions):
    revisions = revisions or ("main", "topic")
    diff = project.git("diff", "-U0", *revisions).splitlines()
    return [line for line in diff if line[0] in "+-" and line[:3] not in ("+++", "---")]


def swapped(old, new):
    """The diff of giving `first` another default, in the new style."""
    return [
        f'{sign}    return max(items, default="{word}")' for sign, word in (("-", old), ("+", new))
    ]


def assert_settled(project):
    assert project.git("status", "--porcelain") == ""
    assert project.git("branch", "--show-current") == "topic"
    project.git("merge-base", "--is-ancestor", "main", "topic")
