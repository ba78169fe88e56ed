"""Migrate a copy of each checkout in a folder, and see whether it is ready to merge.

Run it as `python -m tests.bench.corpus FOLDER`. It runs each repository's own lint commands, and
so its code: give it only checkouts that you trust.
"""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path

from tests.bench import repositories
from tests.bench.lint_jobs import LintJobs
from tests.support import compile_package

FAULT = b"\nimport sys,os\nprint( undefined_name )\n"


def workflow_errors(project):
    if not (shutil.which("actionlint") and project.exists(".github/workflows")):
        return set()
    output = project.run("actionlint", "-format", "{{json .}}", expect=None).stdout
    return {f"{error['filepath']}: {error['message']}" for error in json.loads(output or "[]")}


def plant_fault(project):
    for name in project.git("ls-files", "-z", "*.py").split("\0"):
        path = project.path / name
        if path.is_file() and not path.is_symlink() and name not in ("setup.py", "noxfile.py"):
            path.write_bytes(path.read_bytes() + FAULT)


def problems(checkout, scratch, patches):
    """Each is a line that says what is wrong, and the output that shows it."""
    project = repositories.cloned(scratch / checkout.name, checkout)
    old_errors = workflow_errors(project)
    done = project.ruffshift("migrate", "--json", expect=None)
    if done.returncode:
        yield "it was not migrated", done.stdout + done.stderr
        return
    report = json.loads(done.stdout)
    if patches:
        patch = project.git("show", report["commits"]["config"])
        (patches / f"{checkout.name}.patch").write_text(patch, "utf-8")
        (patches / f"{checkout.name}.json").write_text(done.stdout, "utf-8")
    for todo in report["todos"]:
        if todo["urgent"]:
            yield f"left to do: {todo['path']}: {todo['text']}", ""
    for error in sorted(workflow_errors(project) - old_errors):
        yield f"actionlint: {error}", ""
    jobs = LintJobs(project, report, scratch)
    failures = jobs.failures()
    for command, output in failures.items():
        yield f"fails: {command}", output
    if jobs.commands and not failures:
        plant_fault(project)
        if not jobs.fails():
            yield "no job fails on a planted fault", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only these checkouts")
    parser.add_argument("--save", type=Path, help="a folder for each config commit and report")
    arguments = parser.parse_args()
    compile_package()
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Corpus", f"GIT_{role}_EMAIL": "corpus@example.com"}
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
            found = list(problems(checkout, Path(scratch), arguments.save))
        print(f"{checkout.name}: {'not ready' if found else 'ready'}", flush=True)
        for problem, output in found:
            print(f"  {problem}")
            for line in output.strip().splitlines()[-8:]:
                print(f"    | {line}")
        if not found:
            ready += 1
    print(f"\n{ready} of {len(checkouts)} need no hand edit.")


if __name__ == "__main__":
    main()
