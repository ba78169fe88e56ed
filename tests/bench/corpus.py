"""Migrate a copy of each checkout in a folder, and see whether it is ready to merge.

Run it as `python -m tests.bench.corpus FOLDER`. It runs each repository's own lint commands, and
so its code: give it only checkouts that you trust.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.bench import repositories
from tests.bench.cases import commit_as_benchmark
from tests.bench.lint_jobs import LintJobs
from tests.support import compile_package

# Each is meant for one kind of tool, so that a job cannot hide the loss of one behind another.
FAULTS = {
    "bad layout": b"PLANTED = [1,\n           2]\n",
    "an undefined name": b"print(undefined_name)\n",
    "unsorted imports": b"def planted():\n    import sys\n    import os\n\n    return os, sys\n",
}


class Finding(NamedTuple):
    text: str
    output: str = ""
    is_a_problem: bool = True


def workflow_errors(project):
    if not (shutil.which("actionlint") and project.exists(".github/workflows")):
        return set()
    output = project.run("actionlint", "-format", "{{json .}}", expect=None).stdout
    return {f"{error['filepath']}: {error['message']}" for error in json.loads(output or "[]")}


def clone(checkout, folder):
    folder.mkdir()
    return repositories.cloned(folder / checkout.name, checkout)


def findings(checkout, scratch, patches):
    project = clone(checkout, scratch / "after")
    old_errors = workflow_errors(project)
    done = project.ruffshift("migrate", "--json", expect=None)
    if done.returncode:
        yield Finding("it was not migrated", done.stdout + done.stderr)
        return
    report = json.loads(done.stdout)
    if patches:
        patch = project.run("git", "show", report["commits"]["config"]).stdout
        (patches / f"{checkout.name}.patch").write_text(patch, "utf-8")
        (patches / f"{checkout.name}.json").write_text(done.stdout, "utf-8")
    for todo in report["todos"]:
        if todo["urgent"]:
            yield Finding(f"left to do: {todo['path']}: {todo['text']}")
    for error in sorted(workflow_errors(project) - old_errors):
        yield Finding(f"actionlint: {error}")
    ruff = {"ruff": report["ruff"]["version"]}
    old_tools = {
        name: pin for name, pin in report["replaced"].items() if name not in report["kept"]
    }
    before = LintJobs(clone(checkout, scratch / "before"), report, old_tools | ruff)
    yield from compared(before, LintJobs(project, report, ruff))


def is_caught_for_itself(jobs, name, fault):
    """Some styles of yapf object to any added line, for the blank lines before it."""
    return jobs.catches(name, fault) and not jobs.catches(name, b"print(None)\n")


def compared(before, after):
    has_a_gate = False
    passing = []
    for name in after.jobs | after.lock_checks:
        was = "not run before"
        if before.is_installed and name in before.jobs | before.lock_checks:
            was = "passed before" if before.failure(name) is None else "failed before"
        output = after.failure(name)
        if output is not None and was == "failed before":
            yield Finding(f"failed before too: {name}", output, is_a_problem=False)
        elif output is not None:
            yield Finding(f"fails, and {was}: {name}", output)
        elif name in after.lock_checks:
            yield Finding(f"in step, and {was}: {name}", is_a_problem=False)
        else:
            passing.append(name)
            caught = []
            for fault, code in FAULTS.items():
                if after.catches(name, code):
                    caught.append(fault)
                elif was == "passed before" and is_caught_for_itself(before, name, code):
                    yield Finding(f"no longer fails on {fault}: {name}")
            has_a_gate = has_a_gate or bool(caught)
            faults = ", ".join(caught) or "no planted fault"
            yield Finding(f"passes, and {was}: {name} (fails on {faults})", is_a_problem=False)
    for name in before.jobs.keys() - after.jobs.keys():
        yield Finding(f"no longer runs a tool of the move: {name}", is_a_problem=False)
    if passing and not has_a_gate:
        yield Finding("no job fails on a planted fault")
    if not after.jobs:
        yield Finding("it has no job that this script runs", is_a_problem=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only these checkouts")
    parser.add_argument("--save", type=Path, help="a folder for each config commit and report")
    arguments = parser.parse_args()
    compile_package()
    commit_as_benchmark()
    if not shutil.which("actionlint"):
        print("actionlint is not installed, so workflows are not checked.")
    if arguments.save:
        arguments.save.mkdir(parents=True, exist_ok=True)

    checkouts = sorted(path.parent for path in arguments.folder.resolve().glob("*/.git"))
    if arguments.names:
        checkouts = [path for path in checkouts if path.name in arguments.names]
    ready = 0
    for checkout in checkouts:
        with tempfile.TemporaryDirectory() as scratch:
            found = list(findings(checkout, Path(scratch), arguments.save))
        is_ready = not any(finding.is_a_problem for finding in found)
        print(f"{checkout.name}: {'ready' if is_ready else 'not ready'}")
        for finding in found:
            print(f"  {'!' if finding.is_a_problem else ' '} {finding.text}", flush=True)
            for line in finding.output.strip().splitlines()[-8:]:
                print(f"      | {line}")
        if is_ready:
            ready += 1
    print(f"\n{ready} of {len(checkouts)} need no hand edit.")


if __name__ == "__main__":
    main()
