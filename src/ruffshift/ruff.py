"""Every call to ruff."""

import json
import os
import re
import subprocess
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from ruffshift.model import SYNTAX_ERROR, UNREADABLE, Finding, FixEdit, UserError
from ruffshift.paths import name_of

OLDEST = "0.11.0"
NOTEBOOKS_SINCE = (0, 6)  # before that, ruff and its hooks took a notebook only if told to
# Windows allows a command line 32,767 characters.
_COMMAND_LINE_BUDGET = 30_000 if os.name == "nt" else 500_000
# The cache goes stale when a new file changes how another file's imports sort.
_ALWAYS = ("--no-cache", "--force-exclude")
# `fix` and `fix-only` in a config would make a plain check edit files.
_READ_ONLY = ("--no-fix", "--no-fix-only", "--output-format=json", "--exit-zero")
_FEW_CORES = 4
_ODD = re.compile(r"[^\w.-]", re.A)
_NOT_UTF8 = re.compile(r"[\udc80-\udcff]")  # as Python reads such a byte in a path
_TOO_DEEP = "has an expression that is too long or too deeply nested for ruff"
_SPLIT_OR_EXCLUDE = "Split it, or add the file to ruff's `extend-exclude`, and run this again."


def release(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", version)[:3])


def cache_directory() -> str:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return os.path.join(base or os.path.expanduser(os.path.join("~", ".cache")), "ruffshift")


class _StackOverflowError(UserError):
    pass


def _refuse_too_deep(path: str) -> None:
    raise UserError(_TOO_DEEP, _SPLIT_OR_EXCLUDE, path)


class Rule(NamedTuple):
    name: str
    linter: str  # the tool that it comes from
    category: str | None
    since: str  # the version in which it became stable, or was removed; empty if unknown
    is_removed: bool


class Ruff(NamedTuple):
    """One ruff binary. `root` is the directory that paths are relative to."""

    binary: str
    version: str
    threads: int | None = None  # None leaves the number to ruff

    def beside_us(self) -> "Ruff":
        """For a run while this process is busy. With few cores, ruff would hold that up."""
        cores = os.cpu_count() or 1
        if 1 < cores <= _FEW_CORES:
            return self._replace(threads=cores - 1)
        return self

    def at_least(self, version: str) -> bool:
        return release(self.version) >= release(version)

    def check(self, root: str, paths: Iterable[str], *options: str) -> list[Finding]:
        """Like ruff's hook, it passes over the files that the config excludes."""
        return self._check(root, paths, "--force-exclude", *options)

    def check_every(self, root: str, paths: Iterable[str], *options: str) -> list[Finding]:
        """No file is passed over, and one that cannot be read is a finding.

        Ruff's own exclusion takes in the checkout's name: in one called `dist`, every file would
        look clean.
        """
        strict = ("--no-force-exclude", f"--extend-select={UNREADABLE}")
        return self._check(root, paths, *strict, *options)

    def _check(self, root: str, paths: Iterable[str], *options: str) -> list[Finding]:
        findings = []
        arguments = ("check", "--no-cache", *_READ_ONLY, *options)
        too_deep: list[str] = []
        for done in self._run_on(root, paths, arguments, too_deep.append):
            # It exits 0 after either, with no finding for the files concerned.
            saw_nothing = (
                b"No Python files found" in done.stderr and "--no-force-exclude" in options
            )
            if saw_nothing or b"panicked" in done.stderr.lower():
                raise self._stopped(root, done)
            findings += _findings(root, done.stdout)
        return findings + [Finding(path, UNREADABLE, 1, 1, _TOO_DEEP) for path in too_deep]

    def files(self, root: str) -> list[str]:
        """What a bare `ruff check` would look at."""
        listing = os.fsdecode(self._run(root, "check", "--no-cache", "--show-files").stdout)
        # Each starts with the root, which tells the next name from a line break inside one.
        names = re.split(rf"(?:^|\r?\n){re.escape(os.path.join(root, ''))}", listing.rstrip("\r\n"))
        return [name.replace(os.sep, "/") for name in names[1:]]

    def check_text(self, root: str, path: str, text: bytes, *options: str) -> list[Finding]:
        arguments = (*_ALWAYS, *_READ_ONLY, *options, f"--stdin-filename=./{path}", "-")
        return _findings(root, self._run(root, "check", *arguments, stdin=text).stdout)

    def check_unsaved(self, root: str, path: str, content: bytes, *options: str) -> list[Finding]:
        """What `check_every` would find in one file, if it held `content`."""
        try:
            content.decode()
            return self.check_text(root, path, content, "--no-force-exclude", *options)
        except UnicodeDecodeError:
            return [Finding(path, UNREADABLE, 1, 1, "is not UTF-8")]
        except _StackOverflowError:
            return [Finding(path, UNREADABLE, 1, 1, _TOO_DEEP)]

    def fix(self, root: str, paths: Iterable[str], *options: str, unsafe: bool = False) -> None:
        safety = "--unsafe-fixes" if unsafe else "--no-unsafe-fixes"
        self._run_on(root, paths, ("check", *_ALWAYS, "--fix-only", "--silent", safety, *options))

    def format(self, root: str, paths: Iterable[str], *options: str) -> None:
        """Format in place. A file that does not parse is left as it is."""
        self._run_on(root, paths, ("format", *_ALWAYS, *options))

    def format_text(self, root: str, path: str, text: str, *options: str) -> str | None:
        """`text` formatted as the file `path` would be, or None if it does not parse."""
        arguments = (*_ALWAYS, *options, f"--stdin-filename=./{path}", "-")
        done = self._run(root, "format", *arguments, stdin=text.encode())
        if done.returncode:
            return None
        return done.stdout.decode()

    def format_complaint(self, root: str, paths: Iterable[str]) -> str | None:
        """What `ruff format --check` says, if it fails."""
        for done in self._run_on(root, paths, ("format", *_ALWAYS, "--check")):
            if done.returncode:
                return (done.stdout + done.stderr).decode(errors="replace")
        return None

    def unformatted(self, root: str, paths: Collection[str]) -> set[str]:
        """The files that the formatter would change or cannot read, and perhaps a few more.

        Each version words its complaint in its own way, so only the names are looked for.
        """
        arguments = ("format", *_ALWAYS, "--check", "--config=output-format='concise'")
        runs = self._run_on(root, paths, arguments)
        said = os.fsdecode(b"".join(done.stdout + done.stderr for done in runs if done.returncode))
        if not said:
            return set()
        names = {path: name_of(path) for path in paths}
        # It may spell an odd name in another way.
        named = {path for path, name in names.items() if name in said or _ODD.search(name)}
        return named or set(paths)

    def enabled_rules(self, root: str, *options: str) -> frozenset[str]:
        """The codes that are on under `options`, such as `--config=FILE` or `--select=ALL`."""
        # Ruff shows settings only for a file that exists, so name one that always does.
        arguments = ("--show-settings", "--no-force-exclude", *options, os.path.abspath(__file__))
        shown = self._run(root, "check", *arguments).stdout.decode(errors="replace")
        listing = shown.partition("linter.rules.enabled = [")[2].partition("]")[0]
        return frozenset(re.findall(r"\(([A-Z]+\d+)\),", listing))

    def isolated_rules(self, *options: str) -> frozenset[str]:
        """The codes that are on under `options` alone."""
        return _isolated_rules(self, *options)

    def stable_rules(self) -> frozenset[str]:
        return self.isolated_rules("--select=ALL")

    def linters(self) -> dict[str, str]:
        """The prefix of each family of rules, by the name of the tool that it comes from."""
        linters = _listing(self, "linter")
        return {linter["name"].lower(): linter["prefix"] for linter in linters}

    def has_flag(self, step: str, flag: str) -> bool:
        """Its help leaves some out, so ask its parser."""
        done = subprocess.run([self.binary, step, flag, "--help"], capture_output=True)
        return b"unexpected argument" not in done.stderr

    def rules(self) -> dict[str, Rule]:
        """By code, every rule that this version knows, preview and removed ones included."""
        return _rules(self)

    def option_defaults(self) -> dict[str, Any]:
        """Every option, with its default where that is a plain value."""
        return _option_defaults(self)

    def _run_on(
        self,
        root: str,
        paths: Iterable[str],
        arguments: Sequence[str],
        on_overflow: Callable[[str], None] = _refuse_too_deep,
    ) -> list["subprocess.CompletedProcess[bytes]"]:
        """Ruff does not say which file overflowed its stack, so such a batch is halved."""
        runs = []
        batches = list(_batches(paths))
        while batches:
            batch = batches.pop(0)
            try:
                runs.append(self._run(root, *arguments, *batch))
            except _StackOverflowError:
                if len(batch) == 1:
                    on_overflow(batch[0].removeprefix("./"))
                else:
                    batches[:0] = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return runs

    def _run(
        self, root: str | None, *arguments: str, stdin: bytes = b""
    ) -> "subprocess.CompletedProcess[bytes]":
        if root and _NOT_UTF8.search(root):
            cause = "has a name that is not UTF-8, so ruff's patterns match nothing in it"
            raise UserError(cause, "Rename that folder, or work in another one.", root)
        # RUFF_OUTPUT_FILE and its kin would redirect or reshape what we parse.
        env = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
        if self.threads:
            env.setdefault("RAYON_NUM_THREADS", str(self.threads))
        done = subprocess.run(
            [self.binary, *arguments],
            cwd=root,
            env=env | {"NO_COLOR": "1"},
            input=stdin,
            capture_output=True,
        )
        could_not_start = b"ruff failed" in done.stderr or b"Usage:" in done.stderr
        only_bad_files = arguments[0] == "format" and done.returncode == 2 and not could_not_start
        if done.returncode and b"overflowed its stack" in done.stderr:
            raise _StackOverflowError(f"a file {_TOO_DEEP}", _SPLIT_OR_EXCLUDE)
        if done.returncode not in (0, 1) and not only_bad_files:
            raise self._stopped(root, done)
        return done

    def _stopped(self, root: str | None, done: "subprocess.CompletedProcess[bytes]") -> UserError:
        message = done.stderr.decode(errors="replace").strip() or f"exit status {done.returncode}"
        if root:
            message = message.replace(os.path.join(root, ""), "")
        return UserError(
            f"ruff {self.version} stopped:\n{message}",
            "Correct what it names, and run the command again.",
        )


def unexpanded(path: str) -> str:
    """For `--config`, `extend` and `src`, in which ruff would take `$name` for a variable."""
    return path.replace("$", "$$")


@cache
def _isolated_rules(ruff: Ruff, *options: str) -> frozenset[str]:
    return ruff.enabled_rules(os.path.dirname(ruff.binary), "--isolated", *options)


@cache
def _listing(ruff: Ruff, *command: str) -> Any:
    """What ruff says of itself. The result is shared between callers."""
    return json.loads(ruff._run(None, *command, "--output-format=json").stdout)


@cache
def _rules(ruff: Ruff) -> dict[str, Rule]:
    rules = {}
    for rule in _listing(ruff, "rule", "--all"):
        status = rule.get("status", {})
        since = status.get("Stable", status.get("Removed", {})).get("since", "")
        if rule["code"]:
            facts = (rule["name"], rule["linter"], rule.get("category"), since)
            rules[rule["code"]] = Rule(*facts, is_removed="Removed" in status)
    return rules


@cache
def _option_defaults(ruff: Ruff) -> dict[str, Any]:
    options = _listing(ruff, "config")
    defaults = dict.fromkeys(options)
    for name, option in options.items():
        with suppress(ValueError):
            defaults[name] = json.loads(option["default"])
    return defaults


def _batches(paths: Iterable[str]) -> Iterator[list[str]]:
    """Command-line-sized batches. No paths gives no batch: ruff would take that for `.`."""
    batch: list[str] = []
    size = 0
    for path in paths:
        # Without the prefix, ruff reads `@name` as an argument file and `-name` as an option.
        batch.append(f"./{path}")
        size += len(path) + 12
        if size > _COMMAND_LINE_BUDGET:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _findings(root: str, output: bytes) -> list[Finding]:
    prefix = os.path.join(os.path.realpath(root), "")
    findings = []
    for item in json.loads(output or b"[]"):
        place = item["location"] or {"row": 1, "column": 1}
        offered = item["fix"] or {}
        fix = offered.get("applicability")
        if fix not in ("safe", "unsafe"):
            fix = None
        # Syntax errors have no code before 0.12 and under preview; some preview rules have none.
        code = item["code"] or item.get("name") or SYNTAX_ERROR
        findings.append(
            Finding(
                path=(item["filename"] or "").removeprefix(prefix).replace(os.sep, "/"),
                code=code,
                row=place["row"],
                column=place["column"],
                message=item["message"],
                fix=fix,
                cell=item["cell"],
                edits=tuple(map(_fix_edit, offered.get("edits", ()))),
            )
        )
    return findings


def _fix_edit(item: dict[str, Any]) -> FixEdit:
    start, end = item["location"], item["end_location"]
    return FixEdit((start["row"], start["column"]), (end["row"], end["column"]), item["content"])
