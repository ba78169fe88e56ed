"""Backport real commits across `migrate`, and compare each with what git does without it.

Run it as `python -m tests.bench.backports CHECKOUT...`. A release branch leaves each checkout some
commits before its tip. Main migrates at that point, and gets those commits in the new style. Each
is then picked onto the release branch, which keeps nine in ten, so that the two drift apart.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from ruffshift.branches.carry import carry
from ruffshift.branches.picking import carry_picks
from ruffshift.branches.replay import apply_by_force
from ruffshift.branches.series import Series, TreeChange, with_paths_from
from ruffshift.git import commits, history
from ruffshift.git.merging import merge_trees
from ruffshift.git.repo import Repo
from ruffshift.git.store import Store
from ruffshift.model import no_progress
from ruffshift.reformat import ast_compare
from tests.bench import repositories

FAILURES = ("needless conflict", "another program")


def in_new_style(store, originals, stable, main):
    """Each commit as it would have been written after the migration.

    With it come the files in which it conflicts with the migration, as by editing an old tool's
    hook. That part of it could not have been written.
    """
    trees = [store.tree_of(stable), *(commit.tree for commit in originals)]
    changes = carry(Series(store, trees), stable, main, no_progress).series.changes
    for original, change in zip(originals, changes, strict=True):
        onto = store.tree_of(main)
        gone = list(merge_trees(store, change.before, onto, change.after).conflicts)
        tree = with_paths_from(store, apply_by_force(store, change, onto), onto, gone)
        commit = commits.copy(store, original.oid, tree, main, may_sign=False)
        yield original, original._replace(oid=commit, tree=tree, parents=[main]), gone
        main = commit


def outcome(store, expected, merged):
    if not merged.is_clean:
        return "needless conflict", list(merged.conflicts)
    wrong = []
    for path in store.differences(expected, merged.tree):
        texts = [store.content(tree, path) or b"" for tree in (expected, merged.tree)]
        texts = [text.decode(errors="replace") for text in texts]
        if ast_compare.compare(path, *texts) != ast_compare.SAME:
            wrong.append(path)
    if wrong:
        return "another program", wrong
    return "the same program", []


def removed_lines(store, before, after):
    rows = store.run("diff", "-U0", "--no-renames", before, after, "--").splitlines()
    return Counter(
        row for row in rows if row[:1] == b"-" and row[:4] != b"--- " and row[1:].strip()
    )


def other_lines(store, plain, backport):
    """Those that both release branches have, and only the backport changes."""
    shared = set()
    for path in store.differences(*plain):
        shared.update((store.content(plain.before, path) or b"").splitlines())
    others = removed_lines(store, *backport) - removed_lines(store, *plain)
    return sum(number for row, number in others.items() if row[1:] in shared)


def backport_all(checkout, folder, count, patches):
    project = repositories.cloned(folder / "clone", checkout)
    repo = Repo.find(project.path)
    stable = repo.resolve(f"HEAD~{count}")
    tip = repo.head()
    project.git("reset", "-q", "--hard", stable)
    project.ruffshift("migrate")
    tally = Counter()
    with Store.open(repo, str(folder)) as store:
        originals = history.first_parents(store, tip, stable)
        plain_stable = store.tree_of(stable)
        for original, wanted, gone in in_new_style(store, originals, stable, repo.head()):
            base = store.tree_of(original.parents[0])
            tree = with_paths_from(store, original.tree, base, gone)
            plain = merge_trees(store, base, plain_stable, tree)
            if not plain.is_clean or plain.tree == plain_stable:
                continue

            onto = store.tree_of(stable)
            [pick] = carry_picks(store, stable, [wanted], no_progress)
            verdict, paths = outcome(store, plain.tree, pick.merged)
            change = TreeChange(plain_stable, plain.tree)
            others = other_lines(store, change, TreeChange(onto, pick.merged.tree))
            if original.python_edits or paths:
                before, after = TreeChange.of(store, wanted)
                tally.update(["commits", verdict])
                tally["git alone conflicts"] += not merge_trees(store, before, onto, after).is_clean
                tally["lines that the commits change"] += removed_lines(store, *change).total()
                tally["other lines changed"] += others
            if gone:
                print(f"  {original.oid[:10]} without its edits to {', '.join(gone)}", flush=True)
            if paths:
                print(f"  {original.oid[:10]} {verdict}: {', '.join(paths)}", flush=True)
            if patches and (paths or others):
                both = store.run("diff", *change) + store.run("diff", onto, pick.merged.tree)
                (patches / f"{checkout.name}-{original.oid[:10]}.patch").write_bytes(both)

            if not paths and (not original.python_edits or tally["commits"] % 10):
                plain_stable = plain.tree
                stable = commits.copy(store, original.oid, pick.merged.tree, stable, may_sign=False)
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=80, help="how far back the branch leaves")
    parser.add_argument("--patches", type=Path, help="a folder for those that change other lines")
    options = parser.parse_args()
    failures = 0
    for checkout in options.checkouts:
        print(checkout.name, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            tally = backport_all(checkout.resolve(), Path(folder), options.commits, options.patches)
        for name, number in tally.items():
            print(f"  {number:6} {name}", flush=True)
        failures += sum(tally[name] for name in FAILURES)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
