"""Time every command against a baseline. Run it as `python -m tests.bench`."""

import argparse
import tempfile
from pathlib import Path

from tests.bench import repositories
from tests.bench.cases import Cases, commit_as_benchmark
from tests.support import compile_package

GROUPS = ("migrate", "check", "ternaries", "debt", "branches", "backport", "survey")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "checkout", nargs="?", type=Path, help="a repository on the old tools; it is cloned"
)
parser.add_argument("--files", type=int, default=1800, help="the size of the generated repository")
parser.add_argument(
    "--times", type=int, help="also compare with a repository this many times the size"
)
parser.add_argument("--runs", type=int, default=3)
parser.add_argument("--branches", type=int, default=50, help="how many open ones to survey")
parser.add_argument("--only", choices=GROUPS, action="append")
parser.add_argument("--line-length", default="88")
arguments = parser.parse_args()
compile_package()
commit_as_benchmark()


def measured(project, runs, scratch):
    options = ["--line-length", arguments.line_length]
    cases = Cases(project, options, runs, arguments.branches, scratch)
    for group in arguments.only or GROUPS:
        yield from getattr(cases, group)()


def show(work, ours, baseline, theirs):
    figures = (
        f"{ours.seconds:7.3f} s {ours.megabytes:5.0f} MB {ours.seconds / theirs.seconds:6.2f}×"
    )
    if theirs.cpu_seconds:
        figures += f" ({ours.cpu_seconds / theirs.cpu_seconds:5.2f}× in CPU)"
    print(f"{work:26} {figures} {baseline} ({theirs.seconds:.3f} s)", flush=True)


with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    if arguments.checkout:
        small = repositories.cloned(scratch / "small", arguments.checkout.resolve())
    else:
        small = repositories.generated(scratch / "small", arguments.files)
    if arguments.times:
        large = repositories.multiplied(scratch / "large", small, arguments.times)
    costs = {}
    for row in measured(small, arguments.runs, scratch / "hooks"):
        costs[row[0]] = row[1]
        show(*row)
    if arguments.times:
        print(f"\nAt {arguments.times} times the size:")
        for work, ours, _, _ in measured(large, 1, scratch / "more-hooks"):
            if work in costs:
                show(work, ours, "the original", costs.pop(work))
