"""The short texts that tell people which tool runs: a step's name, an `echo`, a target's help.

Nothing refers to these. The name of a job or a target is another matter, and stays.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ruffshift.callers.names import RUNS_RUFF
from ruffshift.config.yaml_nodes import Node, documents_if_valid
from ruffshift.legacy import TOOL_NAMED
from ruffshift.legacy.tool import Role
from ruffshift.text import apply_edits

# To give these another tool's name would make a claim about that tool.
_SAYS_MORE = re.compile(
    r"(?i)://|\b\d|n't\b|\b(is|are|has|have|was|does|can|cannot|must|will|needs?|requires?|no|not"
    r"|because|since|until|but|so|if|when|see|pin\w*|bugs?|versions?|plugins?|compat\w*"
    r"|instead|than|replac\w*|usage)\b"
)
_LABEL_WORDS = 10
# Elsewhere, a step's `name` can be what another step or a required check knows it by.
_NAME_IS_ONLY_SHOWN = re.compile(r"^\.(github|gitea|forgejo|circleci)/|(^|/)action\.ya?ml$")
_RUNS = ("run", "command", "uses", "with", "script", "bash", "pwsh", "powershell")
# Its words go to the screen alone, and the next line is the command.
_ECHO = re.compile(
    r"(?m)^[ \t]*+(?:- |@)?echo (?P<label>[^|<>;&`\\\n]*+|\"[^\"`\\\n]*+\"\r?|'[^'\n]*+'\r?)\n"
    r"(?=(?P<code>(?>.*\\\r?\n)*+.*))"
)
_HELP = re.compile(r"(?m)^[\w.-]++ *+:[^#=\n]*+##(?P<label>.*)\n(?=(?P<code>(?>\t.*\n?)++))")
# A variable, a command, an option, or a message to a CI service.
_NOT_ONLY_WORDS = re.compile(r"[$%`=]|\s--?\w|##\w*\[|::")
_RUFFS_JOB = re.compile(r"(?i)(?<=\bruff) (check|format|import sorting)\b")
_ECHOED = re.compile(r"\becho .*")
_ACTIONS_COMMAND = re.compile(r"\bargs: *\W?(check|format)\b")


class _Label(NamedTuple):
    start: int
    end: int
    code: str  # that it tells of


def updated(path: str, before: str, after: str, names: Collection[str]) -> str:
    """`after`, with ruff's name where the code under a label went from one of `names` to ruff."""
    old_codes = defaultdict(set)  # by the text of their label
    old_tools = defaultdict(set)  # likewise, those that both the label and its code name
    for start, end, code in _labels(path, before):
        label = before[start:end]
        old_codes[label].add(code)
        for name in TOOL_NAMED.keys() & names:
            if count(name, label) and count(name, code):
                old_tools[label].add(name)
    edits = []
    for start, end, code in _labels(path, after):
        label = after[start:end]
        if code in old_codes[label] or not count("ruff", code) or _NOT_ONLY_WORDS.search(label):
            continue
        stale = [name for name in old_tools[label] if not _is_run(name, code)]
        if not stale:
            continue
        names_ruff = count("ruff", label) > 0
        job = "" if names_ruff else _job(label, stale, code)
        new = renamed(_RUFFS_JOB.sub("", label), [*stale, "ruff"], job)
        if is_a_label(label, stale) and count("ruff", new) == 1 and "/ruff" not in new.lower():
            edits.append((start, end, new))
    return apply_edits(after, edits)


def _labels(path: str, text: str) -> set[_Label]:
    found = set(_of_steps(path, text))
    for pattern in (_ECHO, _HELP):
        found.update(_Label(*each.span("label"), each["code"]) for each in pattern.finditer(text))
    return {label._replace(code=_ECHOED.sub("", label.code)) for label in found}


def _of_steps(path: str, text: str) -> Iterator[_Label]:
    if not path.endswith((".yml", ".yaml")):
        return
    key = "name" if _NAME_IS_ONLY_SHOWN.search(path) else "displayName"
    for node in documents_if_valid(text)[-1].walk():
        for item in node["steps"].items:
            step = item["run"] if item["run"].is_mapping else item  # as CircleCI nests it
            parts = [step[name] for name in _RUNS if step[name]]
            if parts and _is_its_own(step[key], step):
                code = "\n".join(text[part.start : part.end] for part in parts)
                yield _Label(step[key].start, step[key].end, code)


def _is_its_own(name: Node, step: Node) -> bool:
    """One with an anchor may stand for something else too."""
    return name.is_scalar and not name.event.anchor and name in step.children


def _is_run(name: str, code: str) -> bool:
    """A variable in capitals, such as `BLACK_FILES`, does not count."""
    return bool(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", code))


def _job(label: str, names: Sequence[str], code: str) -> str:
    """A word that tells several runs of ruff apart, unless the label has one."""
    steps = {*RUNS_RUFF.findall(code), *_ACTIONS_COMMAND.findall(code)}
    if len(names) > 1 or len(steps) != 1:
        return ""
    tool = TOOL_NAMED[names[0]]
    if steps == {"format"}:
        job, said_by = "format", "format"
    elif tool.role is Role.SORT:
        job, said_by = "import sorting", "import"
    else:
        job, said_by = "check", "check|lint"
    return "" if re.search(said_by, label, re.I) else job


def count(name: str, text: str) -> int:
    return len(re.findall(rf"(?i)(?<![a-z]){re.escape(name)}(?![a-z])", text))


def is_a_label(text: str, names: Sequence[str]) -> bool:
    if re.search(rf"(?i)[\w.-]{any_of(names)}|{any_of(names)}([\w-]|\.\w)", text):
        return False  # a part of another name, such as a plugin's or a file's
    return len(re.findall(r"\w+", text)) <= _LABEL_WORDS and not _SAYS_MORE.search(text)


def renamed(text: str, names: Sequence[str], job: str = "") -> str:
    """A list of several becomes one name."""

    def ruff(found: re.Match[str]) -> str:
        name = "Ruff" if found[0][0].isupper() else "ruff"
        return f"{name} {job}".rstrip()

    name = rf"(?<![a-z]){any_of(names)}(?![a-z])"
    return re.sub(rf"(?i){name}(?:`?(?:,? and |,? | ?[/&+] ?)`?{name})*", ruff, text)


def any_of(names: Sequence[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, names))})"
