"""Each piece of work, and the baseline that it is set against."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

from ruffshift.workspace.tree import Checkout
from tests.bench.repositories import open_branches
from tests.bench.timing import Cost, compare, cost_of
from tests.support import PreCommit

PROGRAMS = Path(sys.executable).parent
RUFFSHIFT = shutil.which("ruffshift", path=PROGRAMS)
COMMIT = ["git", "commit", "-qam", "Reformat", "--no-verify"]
QUICK_RUNS = 15  # for work that takes milliseconds


def commit_as_benchmark():
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Benchmark", f"GIT_{role}_EMAIL": "bench@example.com"}


class Cases:
    def __init__(self, project, options, runs, open_branches, scratch):
        self.project, self.runs, self.open_branches = project, runs, open_branches
        self.migrate_command = [RUFFSHIFT, "migrate", *options]
        self.old = project.git("rev-parse", "HEAD")
        project.run(*self.migrate_command)
        self.new, self.config = project.git("rev-parse", "HEAD", "HEAD~2").split()
        self.ruff = Checkout(str(project.path)).pinned_ruff().binary
        self.check_tree = [self.ruff, "check", "--no-cache", "."]
        self.fix_tree = [[*self.check_tree, "--fix-only"], [self.ruff, "format", "--no-cache", "."]]
        self.status = project.json("status")
        parked = sorted(project.parked())
        changed = project.git("diff", "--name-only", self.config, self.new, "--", "*.py").split(
            "\n"
        )
        self.changed = changed
        others = [path for path in changed if path not in parked]
        self.spread = others[:: max(len(others) // 30, 1)]
        self.five = [*parked[len(parked) // 2 :][:1], *self.spread[:4]]
        self.pre_commit = PreCommit(scratch)

    def at(self, commit, commands, edit=(), env=None):
        """A contender that starts from `commit`, with a line added to each file in `edit`."""

        def contender():
            self.project.git("checkout", "-qf", "-B", "work", commit)
            for path in edit:
                with open(self.project.path / path, "a") as file:
                    file.write("# A comment.\n")
            self.project.git("status", "--porcelain")  # settles the index
            return cost_of(self.project, commands, env)

        return contender

    def hooks(self, *entries, files):
        """A run of pre-commit over local hooks, so that nothing is installed."""
        listed = [
            {"id": f"h{n}", "name": "hook", "entry": shlex.join(entry), "language": "system"}
            | {"types": ["python"], "require_serial": True}
            for n, entry in enumerate(entries)
        ]
        config = self.pre_commit.directory / f"{abs(hash(json.dumps(listed)))}.yaml"
        config.write_text(json.dumps({"repos": [{"repo": "local", "hooks": listed}]}))
        chosen = ["--files", *files] if files else ["--all-files"]
        return [sys.executable, "-m", "pre_commit", "run", "-c", str(config), *chosen]

    def migrate(self):
        floor = [*self.fix_tree, self.check_tree, COMMIT]
        options = ["--force-exclude", "--no-cache"]
        hooks = self.hooks(
            [self.ruff, "check", "--fix", *options], [self.ruff, "format", *options], files=()
        )
        ours, direct, hooked = compare(
            self.runs,
            self.at(self.old, [self.migrate_command]),
            self.at(self.config, floor),
            self.at(self.config, [hooks, hooks, hooks, COMMIT], env=self.pre_commit.env),
        )
        yield "migrate", ours, "ruff's three passes and a commit", direct
        yield "migrate", ours, "the same through pre-commit", hooked

    def check(self):
        ruff = [self.ruff, "check", "--no-cache", "--output-format=concise", *self.five]
        piped = f"{shlex.join(ruff)} | {shlex.quote(str(PROGRAMS / 'ondivi'))} --baseline HEAD"
        ours, theirs = self.quickly([[RUFFSHIFT, "check", *self.five]], [piped])
        yield "check, 5 files", ours, "ruff check piped through ondivi", theirs
        yield from self.through_pre_commit("check")

    def ternaries(self):
        ruff = [self.ruff, "check", "--no-cache", *self.five]
        command = [RUFFSHIFT, "ternaries", "--check", *self.five]
        ours, theirs = self.quickly([command], [[sys.executable, "-c", ""], ruff])
        yield "ternaries, 5 files", ours, "a Python start and ruff check", theirs
        yield from self.through_pre_commit("ternaries", "--check")

    def through_pre_commit(self, *command):
        entries = ([RUFFSHIFT, *command], [self.ruff, "check", "--no-cache"])
        ours, theirs = self.quickly(*([self.hooks(entry, files=self.five)] for entry in entries))
        yield f"{command[0]} hook, 5 files", ours, "ruff's hook, in pre-commit", theirs

    def quickly(self, *contenders, edit=True):
        self.at(self.new, [], self.five if edit else ())()
        env = self.pre_commit.env
        timers = (lambda c=commands: cost_of(self.project, c, env) for commands in contenders)
        return compare(QUICK_RUNS if self.runs > 1 else 3, *timers)

    def debt(self):
        ours, theirs = self.quickly([[RUFFSHIFT, "status"]], [self.check_tree], edit=False)
        yield "status", ours, "ruff check of the tree", theirs
        rules = sorted(self.status["rules"], key=lambda rule: -rule["safe"] - rule["unsafe"])[:2]
        commands = [["unignore", "--unsafe-fixes", "--rule", rule["code"]] for rule in rules]
        for command in [*commands, ["ignore"], ["eject"], ["ternaries", "--check"]]:
            contenders = ([RUFFSHIFT, *command], self.check_tree)
            ours, theirs = compare(self.runs, *(self.at(self.new, [c]) for c in contenders))
            name = " ".join(word for word in command if word != "--unsafe-fixes")
            yield name, ours, "ruff check of the tree", theirs

    def branches(self):
        """Ten commits from before the migration, of three files each."""
        commits = []
        self.at(self.old, [])()
        for number in range(10):
            for path in (self.spread * 30)[number * 3 :][:3]:
                with open(self.project.path / path, "a") as file:
                    file.write(f"\n\ndef added_{number}(first,\n        second):\n    return 'x'\n")
            commits.append(self.project.commit().git("rev-parse", "HEAD"))
        configs = self.project.git("diff", "--name-only", "--diff-filter=AM", self.old, self.config)
        by_hand = [
            command
            for commit in commits
            for command in (
                ["git", "checkout", "-qf", commit],
                ["git", "checkout", "-q", self.config, "--", *configs.split("\n")],
                *self.fix_tree,
            )
        ]
        *ours, theirs = compare(
            self.runs,
            *(self.at(commits[-1], [[RUFFSHIFT, how, self.new]]) for how in ("rebase", "merge")),
            self.at(commits[-1], by_hand),
        )
        for how, cost in zip(("rebase", "merge"), ours, strict=True):
            yield f"{how}, 10 commits", cost, "checking out each and running ruff", theirs

    def backport(self):
        """One commit of three files, from after the migration to before it."""
        self.at(self.new, [])()
        for path in self.spread[:3]:
            with open(self.project.path / path, "a") as file:
                file.write("\n\ndef added(first, second):\n    return first, second\n")
        commit = self.project.commit().git("rev-parse", "HEAD")
        ours, theirs = compare(
            self.runs,
            self.at(self.old, [[RUFFSHIFT, "cherry-pick", commit]]),
            self.at(self.new, [self.check_tree]),
        )
        yield "cherry-pick, 1 commit", ours, "ruff check of the tree", theirs

    def survey(self):
        """`merge` needs each branch checked out, and that is not timed."""
        number = self.open_branches
        names = open_branches(self.project, self.old, self.new, self.changed, number)
        merge = [RUFFSHIFT, "merge", "trunk", "--dry-run"]

        def one_by_one():
            costs = [self.at(name, [merge])() for name in names]
            seconds, megabytes, cpu_seconds = zip(*costs, strict=True)
            return Cost(sum(seconds), max(megabytes), sum(cpu_seconds))

        at_once = self.at("trunk", [[RUFFSHIFT, "branches", "open/*", "--onto", "trunk"]])
        ours, theirs = compare(self.runs, at_once, one_by_one)
        yield f"branches, {number} of them", ours, "merge --dry-run on each", theirs
