"""MANIFEST.in, which must stop naming the configs that are deleted."""

import re

from ruffshift.config.reading import text_of
from ruffshift.paths import ancestors, join
from ruffshift.text import Edit, apply_edits
from ruffshift.workspace.sandbox import Sandbox

NAME = "MANIFEST.in"
_FILES = re.compile(r"(?m)^\ufeff?([ \t]*(?:in|ex)clude)([ \t][^#\n]*)(?:#.*)?\n?")
_FILE = re.compile(r"[ \t]+([^\s\\]+)")


def forget(sandbox: Sandbox, deleted: str) -> None:
    for directory in ancestors(deleted):
        path = join(directory, NAME)
        text = text_of(sandbox.read, path)
        edits: list[Edit] = []
        for line in _FILES.finditer(text):
            words = list(_FILE.finditer(text, *line.span(2)))
            gone = [word for word in words if join(directory, word[1]) == deleted]
            if gone and gone == words and "\\" not in line[2]:
                edits.append((line.start(1), line.end(), ""))
            else:
                edits += [(*word.span(), "") for word in gone]
        if edits:
            sandbox.write(path, apply_edits(text, edits).encode(errors="surrogateescape"))
