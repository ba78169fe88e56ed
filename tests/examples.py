"""Running the examples on a page of the manual, and comparing what it shows with what they print.

A page's blocks run from top to bottom in one shell, in a copy of the sample repository. The
copy is migrated already, unless the page itself runs `ruffshift migrate`.

    ```console                     Each `$ command` runs, and must print the lines below it. With
                                   no lines below it, it may print anything and must succeed.
    ```sh                          Runs, and must succeed.
    ```sh skip="why"               Does not run. The same goes for `console`.
    ```python write=PATH           Is written to that file. `commit=PATH` commits it too.
    ```diff output="command"       Must be what that command prints. One such command is `changes`,
                                   which is `git diff` with only the names and the changed lines.
    <!-- $ command -->             Runs unseen, and must succeed.
    <!-- start: migrated -->       Starts again, in a `sample`, `migrated` or `empty` repository.

A line of `...` stands for any number of lines. Hashes and times may differ. To put the real output
in place of what is wrong, run `REWRITE_DOCS=1 python scripts/test.py tests/test_docs.py`.
"""

import difflib
import re
import shlex
import subprocess
from dataclasses import dataclass

LEFT_OUT = "..."
_BLOCK = re.compile(
    r"^<!-- start: (?P<start>\w+) -->$"
    r"|^<!-- \$ (?P<unseen>.*?) -->$"
    r"|^(?P<fence> *```+)(?P<info>[^\n]*)\n(?P<body>.*?)^(?P=fence)$",
    re.M | re.S,
)
_PROMPT = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<shown>(?:(?!\$ ).*\n)*)", re.M)
_VARYING = re.compile(r"\b[0-9a-f]{7,40}\b|\b\d+(\.\d+)? ?m?s\b")
_END = "end-of-step"
_CHANGES = r"""changes() {
    git diff --unified=0 "$@" | sed -E -n 's|^--- a/|# |p; /^(---|\+\+\+) /d; /^[-+]/p'
}
"""


@dataclass
class Step:
    command: str
    shown: slice | None = None  # where the page has its output


@dataclass
class Session:
    start: str
    steps: list[Step]


def sessions(page):
    migrates = "$ ruffshift migrate" in page.partition("<!-- start:")[0]
    found = [Session("sample" if migrates else "migrated", [])]
    for block in _BLOCK.finditer(page):
        if block["start"]:
            found.append(Session(block["start"], []))
        elif block["unseen"]:
            found[-1].steps.append(Step(block["unseen"]))
        else:
            found[-1].steps += _steps(block)
    return [session for session in found if session.steps]


def _steps(block):
    language, *words = shlex.split(block["info"]) or [""]
    marks = dict(word.split("=", 1) for word in words)
    if "skip" in marks:
        return []
    if "output" in marks:
        return [Step(marks["output"], slice(*block.span("body")))]
    if name := marks.get("write") or marks.get("commit"):
        path = shlex.quote(name)
        command = f'mkdir -p "$(dirname {path})" && printf %s {shlex.quote(block["body"])} > {path}'
        if "commit" in marks:
            command += f" && git add {path} && git commit --no-verify --message=Edit\\ {path}"
        return [Step(command)]
    if language in ("sh", "bash", "shell"):
        return [Step(f"(set -e\n{block['body']})")]
    steps = []
    if language == "console":
        for prompt in _PROMPT.finditer(block.string, *block.span("body")):
            shown = slice(*prompt.span("shown")) if prompt["shown"].strip() else None
            steps.append(Step(prompt["command"], shown))
    return steps


def run(steps, directory, env):
    """Each step, with what it printed and its exit code."""
    # The subshell hands the exit code on, so that a page can show `echo $?`.
    ending = f'code=$?; echo "{_END} $code"; (exit $code)'
    script = _CHANGES + "".join(f"{step.command}\n{ending}\n" for step in steps)
    printed = subprocess.run(
        ["bash", "-c", script],
        cwd=directory,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ).stdout.replace(str(directory.parent), "~")
    results = re.findall(rf"(.*?){_END} (\d+)\n", printed, re.S)
    assert len(results) == len(steps), printed
    return [(step, output, int(code)) for step, (output, code) in zip(steps, results, strict=True)]


def corrected(shown, printed):
    """`shown` if it is true. Otherwise what was printed, with the same parts left out."""
    old, new = _lines(shown), _lines(printed)
    pattern = ""
    for line in old:
        pattern += r"(?:.*\n)*" if line.strip() == LEFT_OUT else re.escape(_masked(line)) + "\n"
    if re.fullmatch(pattern, "".join(f"{_masked(line)}\n" for line in new)):
        return shown

    lines = []
    matcher = difflib.SequenceMatcher(None, [*map(_masked, old)], [*map(_masked, new)], False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        was, now = old[old_start:old_end], new[new_start:new_end]
        if LEFT_OUT not in map(str.strip, was):
            lines += now
            continue
        for line in was:
            lines += [line] if line.strip() == LEFT_OUT else difflib.get_close_matches(line, now, 1)
    text = "".join(f"{line}\n" for line in lines)
    if text == shown:  # the right lines in the wrong order
        return "".join(f"{line}\n" for line in new)
    return text


def _lines(text):
    return [line.rstrip() for line in text.strip("\n").splitlines()]


def _masked(line):
    return _VARYING.sub("#", line)
