"""Lists of accepted findings, which name the line or the column of each."""

import hashlib
import re
import shlex
from collections.abc import Callable, Collection, Iterator

from ruffshift.config import jsonc
from ruffshift.config.reading import text_of
from ruffshift.model import Todo
from ruffshift.paths import join, name_of, parent
from ruffshift.readers.rows import RowMap
from ruffshift.readers.shell import SOURCE_FILE
from ruffshift.text import Edit
from ruffshift.workspace.tree import Tree

_FINGERPRINT = re.compile(r"^([^\s:#]+):[\w.-]+:(\d{1,9})(?=\s*$)", re.M)  # with no commit in it
# For those that only their tool can work out: a sign in the path or the text, and the command.
_REFRESHED_BY = {
    r"basedpyright|\"startColumn\"": "basedpyright --writebaseline",
    r"pyrefly|\"concise_description\"": "pyrefly check --baseline={path} --update-baseline",
    r"flakeheaven": "flakeheaven baseline > {path}",
}

RowMaps = Callable[[str], RowMap | None]
"""For a path, where its rows went. None if it has not changed."""


def is_baseline(path: str) -> bool:
    name = name_of(path)
    if name == ".gitleaksignore":
        return True
    return "baseline" in name and name.endswith(("baseline", ".json"))


def renumbered(path: str, text: str, rows_of: RowMaps) -> Iterator[Edit]:
    if name_of(path) == ".gitleaksignore":
        for found in _FINGERPRINT.finditer(text):
            rows = _rows(path, found[1], rows_of)
            if rows and (row := rows.row(int(found[2]))):
                yield found.start(2), found.end(2), str(row)
    elif '"hashed_secret"' in text:
        for file in jsonc.parse(text)["results"].children:
            if rows := _rows(path, file.name, rows_of):
                yield from _secrets(text, file, rows)


def _rows(baseline: str, named: str, rows_of: RowMaps) -> RowMap | None:
    """Its paths count from the root, or from its own folder."""
    named = named.replace("\\", "/")
    return rows_of(join("", named)) or rows_of(join(parent(baseline), named))


def _secrets(text: str, file: jsonc.Value, rows: RowMap) -> Iterator[Edit]:
    for secret in file.children:
        number = secret["line_number"]
        spelled = text[number.start : number.end]
        if not re.fullmatch(r"[0-9]{1,9}", spelled):
            continue
        old = int(spelled)
        row = rows.row(old)
        for candidate in reversed(rows.rows(old, old)):
            if secret["hashed_secret"].string in _hashes(rows.new_lines[candidate - 1]):
                row = candidate
        if row:
            yield number.start, number.end, str(row)


def _hashes(line: str) -> Iterator[str]:
    """Of what may be a secret, as detect-secrets hashes one."""
    for piece in {*re.split("[\"']", line), *re.findall(r"[\w+/-]+", line)}:
        yield hashlib.sha1(piece.encode(errors="replace"), usedforsecurity=False).hexdigest()


def to_refresh(tree: Tree, changed: Collection[str]) -> Iterator[Todo]:
    names = set(map(name_of, changed))
    if not names:
        return
    for path in filter(is_baseline, tree.paths):
        text = text_of(tree.read, path)
        names_no_files = "flakeheaven" in path
        if names.isdisjoint(SOURCE_FILE.findall(text)) and not names_no_files:
            continue
        for sign, command in _REFRESHED_BY.items():
            if re.search(sign, path + text):
                advice = "records places in files that have now changed; refresh it"
                yield Todo(path, None, advice, command.format(path=shlex.quote(path)), urgent=True)
                break
