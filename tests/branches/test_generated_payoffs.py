"""Random histories, one in each file, against what git makes of them with no reformat or payoff."""

import ast
import os
import random
import re
from itertools import count

import pytest

from tests.branches.story import FILES, cross, migrate, on, ruffshift

SEED = int(os.environ.get("RUFFSHIFT_TEST_SEED", "1"))
HISTORIES = 30
LONG = "is a word that stands in a line of text which is far too long for the page"
# Each `@` becomes a word of its own, by which an edit finds its place in any style.
STATEMENTS = [
    "out.append('@')\n",
    "out.extend(['@',\n            '@',\n            '@'])\n",
    "\nout.append('@')\n\n\n",
    "out.append(('@', 1 if value == None else 0))\n",
    "out.append(('@',\n            1 if value == None else 0,\n            '@'))\n",
    f"out.append('@ {LONG}, and so is @')\n",
    f"out += ['@ {LONG[:40]}'] if value else ['@ {LONG[:40]}']\n",
    "if not value in ['@',\n                 '@']:\n    out.append('@')\n",
]
OWN_UNSAFE = "out.append(('@', 1 if out == None else 0))\n"
OWN_IMPORT_USE = "out.append(json.dumps('@'))\n"
STAGES = ("before", "between", "after")


class History:
    def __init__(self, chance):
        self.chance = chance
        self.numbers = count(100)
        body = "".join(self.fill(chance.choice(STATEMENTS)) for _ in range(6))
        self.base = f"import json\n\n\ndef run(value):\n    out = []\n{body}    return out\n"
        self.words = re.findall(r"w\d+", self.base)
        own = ["change", "change", "delete", "insert", OWN_UNSAFE, OWN_IMPORT_USE]
        own = chance.choices(own, k=2)
        self.own = [self.edit(kind) for kind in own]
        kinds = ["change", "change", "delete", "insert", "nothing"]
        if "delete" not in own:  # git can take half of a move for the same deletion, and undo it
            kinds.append("move")
        self.upstream = {stage: self.edit(chance.choice(kinds)) for stage in STAGES}

    def fill(self, statement):
        text = re.sub("@", lambda _: f"w{next(self.numbers)}", statement)
        return re.sub(r"(?m)^(?=.)", "    ", text)

    def edit(self, kind):
        word, other = self.chance.sample(self.words, 2)
        new = self.fill(STATEMENTS[0] if kind == "insert" else kind)
        changed = f"w{next(self.numbers)}"

        def apply(text):
            lines = text.splitlines(keepends=True)
            rows, other_rows = rows_of(word, text), rows_of(other, text)
            if not rows or not other_rows or kind == "nothing":
                return text
            if kind == "change":
                return text.replace(word, changed)
            if kind not in ("delete", "move"):
                lines[rows.stop - 1] += new
            elif rows != other_rows:
                taken = "".join(lines[rows])
                lines[rows] = [""] * (rows.stop - rows.start)
                lines[other_rows.stop - 1] += taken * (kind == "move")
            return "".join(lines)

        return apply

    def merged_by_git(self, project, folder):
        """None if a merge, a rebase or a pick of upstream's commits conflicts."""

        def merge(*texts):
            names = [folder / name for name in ("ours", "base", "theirs")]
            for name, text in zip(names, texts, strict=True):
                name.write_text(text)
            done = project.run("git", "merge-file", "-p", *names, expect=None)
            return None if done.returncode else done.stdout

        first = self.own[0](self.base)
        second = self.own[1](first)
        upstream, picked = self.base, second
        for edit in self.upstream.values():
            picked = picked and merge(picked, upstream, edit(upstream))
            upstream = edit(upstream)
        merged = merge(upstream, self.base, second)
        rebased = merged and merge(upstream, self.base, first)
        if rebased and merge(rebased, first, second) == merged == picked:
            return merged
        return None


def rows_of(word, text):
    for statement in ast.parse(text).body[-1].body:
        if word in ast.dump(statement):
            return slice(statement.lineno - 1, statement.end_lineno)
    return None


def behaviour(text):
    names = {}
    exec(text, names)
    return [names["run"](value) for value in (None, "x")], text.count("out == None")


@pytest.fixture
def expected(project, tmp_path_factory):
    """Makes the histories on `main` and `topic`, and returns git's merges."""
    folder = tmp_path_factory.mktemp("merges")
    chance = random.Random(SEED)
    histories, merges = {}, {}
    while len(histories) < HISTORIES:
        history = History(chance)
        if merged := history.merged_by_git(project, folder):
            path = f"case_{len(histories)}.py"
            histories[path], merges[path] = history, merged

    def commit(edit_of):
        project.commit({p: edit_of(h)(project.read(p)).encode() for p, h in histories.items()})

    def commit_upstream(stage):
        commit(lambda history: history.upstream[stage])
        project.git("tag", stage)

    project.commit(FILES | {path: history.base for path, history in histories.items()})
    on(project, "topic")
    commit(lambda history: history.own[0])
    commit(lambda history: history.own[1])
    on(project, "main")
    commit_upstream("before")
    migrate(project)
    commit_upstream("between")
    ruffshift(project, "unignore", "--commit", "--unsafe-fixes")
    assert project.git("log", "--format=%s").count("Fix ") == 4
    commit_upstream("after")
    return merges


def test_what_git_would_have_merged_is_merged_to_the_same_program(project, expected):
    project.git("branch", "stable", "topic")

    cross(project, "rebase")
    ruffshift(on(project, "stable"), "cherry-pick", *STAGES)

    for branch in ("topic", "stable"):
        on(project, branch)
        for path, text in expected.items():
            assert behaviour(project.read(path)) == behaviour(text), (branch, path)
