"""Making again the unsafe fixes that upstream made, and none in code that only the branch wrote."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from ruffshift.debt.ratchet import new_findings
from ruffshift.model import Finding, by_file
from ruffshift.reformat.policy import Risk
from ruffshift.reformat.risks.hiding import hide
from ruffshift.ruff import Ruff
from ruffshift.source.source import Source
from ruffshift.text import BOM
from ruffshift.workspace.sandbox import Sandbox

_WORD = re.compile(r"\w+")
# These two are for masked code.
_LITERAL = re.compile(r'\b\d[\w.]*|"+')
_LAYOUT = re.compile(r"[\s\\]|,(?=\s*[)\]}])")


def fix_as_upstream(
    sandbox: Sandbox, ruff: Ruff, rule: str, upstreams: Mapping[str, str], risk: Risk
) -> None:
    """`upstreams` maps each file to upstream's version of it, which is among the files too."""
    findings = ruff.check(sandbox.root, upstreams)
    found = by_file(finding for finding in findings if finding.code == rule)
    sources = {path: Source(sandbox.text(path)) for path in found}
    for path, source in sources.items():
        found[path] = _by_fixed_code(source, found[path])
    hidden = {}
    for path, source in sources.items():
        upstream = upstreams[path]
        if upstream not in sources:
            continue
        before, after = sources[upstream].text.encode(), source.text.encode()
        own = new_findings(before, found[upstream], after, found[path])
        staying = {*own, *(finding for finding in found[path] if risk(finding, after))}
        if len(staying) == len(found[path]):
            continue
        hidden[path] = hide(path, source.text, staying)
        sandbox.write(path, hidden[path].text)

    ruff.fix(sandbox.root, hidden, f"--fixable={rule}", unsafe=True)
    for path in hidden:
        fixed = hidden[path].reveal(sandbox.text(path))
        sandbox.write(path, sources[path].text if fixed is None else fixed)


def _by_fixed_code(source: Source, findings: Sequence[Finding]) -> list[Finding]:
    """Each with a message that is the same only where its fix rewrites the same code.

    An import's message names it already, and its fix spans the other names of its statement.
    """
    if source.text.startswith(BOM):  # ruff's columns do not count it
        source = Source(source.text.removeprefix(BOM))
    import_rows: set[int] = set()
    for statement, _ in source.imports:
        import_rows.update(range(source.row(statement.start), source.row(statement.end) + 1))
    described = []
    for finding in findings:
        if finding.row not in import_rows:
            finding = finding._replace(message=_fixed_code(source, finding, import_rows))
        described.append(finding)
    return described


def _fixed_code(source: Source, finding: Finding, import_rows: set[int]) -> str:
    """Its strings, numbers and comments may differ, but not in a word that the fix drops."""
    code = ""
    dropped: Counter[str] = Counter()
    for edit in finding.edits:
        row, _ = edit.start
        if row in import_rows:  # it brings in a name that the new code needs
            continue
        start, end = source.offset(*edit.start), source.offset(*edit.end)
        code += _LITERAL.sub('"', _LAYOUT.sub("", source.masked[start:end]))
        dropped.update(_WORD.findall(source.text[start:end]))
        dropped.subtract(_WORD.findall(edit.text))
    return "_".join([code, *sorted(dropped.elements())])
