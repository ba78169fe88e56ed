"""Comments that tell another linter to accept what a rule of ruff's reports."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from ruffshift.reformat.risks.site import Site
from ruffshift.source.source import Source, Span

_SINGLETON = "singleton-comparison C0121 g-explicit-bool-comparison g-equals-none"
_UNUSED_VARIABLE = "unused-variable W0612 reportUnusedVariable PyUnusedLocal"
_NEGATION = "unnecessary-negation unneeded-not C0117 C0113"
_F_STRING = "consider-using-f-string C0209"
# What pylint, pyright, PyCharm, CodeQL and the removers of imports call each rule.
_OTHER_NAMES = {
    "B006": "dangerous-default-value W0102 PyDefaultArgument",
    "B007": _UNUSED_VARIABLE,
    "C408": "use-dict-literal R1735 use-list-literal R1734",
    "C416": "unnecessary-comprehension R1721",
    "C419": "use-a-generator R1729",
    "E711": f"{_SINGLETON} PyComparisonWithNone py/test-equals-none",
    "E712": f"{_SINGLETON} PySimplifyBooleanCheck",
    "E713": _NEGATION,
    "E714": _NEGATION,
    "E731": "unnecessary-lambda-assignment C3001",
    "F401": "unused-import W0611 reportUnusedImport PyUnresolvedReferences py/unused-import"
    " autoflake nopycln unimport",
    "F541": "f-string-without-interpolation W1309",
    "F811": "reimported W0404 redefined-outer-name W0621",
    "F841": f"{_UNUSED_VARIABLE} py/unused-local-variable autoflake",
    "PIE790": "unnecessary-pass W0107 unnecessary-ellipsis W2301",
    "PLR0402": "consider-using-from-import",
    "PLR1711": "useless-return",
    "PLR1714": "consider-using-in",
    "PLR1722": "consider-using-sys-exit",
    "PLW0108": "unnecessary-lambda",
    "RET502": "inconsistent-return-statements R1710",
    "RET503": "inconsistent-return-statements R1710",
    "RET505": "no-else-return R1705",
    "RET506": "no-else-raise R1720",
    "RET507": "no-else-continue R1724",
    "RET508": "no-else-break R1723",
    "RUF059": _UNUSED_VARIABLE,
    "SIM101": "consider-merging-isinstance R1701",
    "SIM103": "simplifiable-if-statement R1703",
    "SIM118": "consider-iterating-dictionary C0201",
    "SIM201": _NEGATION,
    "SIM202": _NEGATION,
    "SIM210": "simplifiable-if-expression R1719",
    "SIM300": "misplaced-comparison-constant C0122 C2201",
    "UP004": "useless-object-inheritance R0205",
    "UP008": "super-with-arguments R1725",
    "UP028": "use-yield-from R1737",
    "UP031": _F_STRING,
    "UP032": _F_STRING,
}
_SUPPRESSION = re.compile(
    r"\b(?:(?P<tool>pylint):\s*(?P<verb>disable|enable)(?P<next>-next)?(?:-msg)?\s*="
    r"|(?P<other>pyright(?=:\s*ignore)|noinspection|lgtm|codeql"
    r"|(?:autoflake|unimport)(?=:\s*skip)|nopycln))[^#]*"
)
_WHOLE_FILE = re.compile(r"skip_file|nopycln:\s*file")


class _Acceptance(NamedTuple):
    tool: str
    start: int
    end: int


def other_names(code: str) -> set[str]:
    names = set(_OTHER_NAMES.get(code, "").split())
    if code.startswith("PL"):  # these keep pylint's own codes
        names.add(code.removeprefix("PL"))
    return names


def by_another_linter(site: Site) -> str | None:
    by_word = _acceptances(site.code.source)
    offset = site.offset
    for name in sorted(other_names(site.finding.code)):
        for tool, start, end in by_word.get(name, ()):
            if start <= offset < end:
                return f"a `{tool}` comment accepts it"
    return None


@lru_cache(maxsize=1)
def _acceptances(source: Source) -> dict[str, list[_Acceptance]]:
    """By each word of their comments."""
    found: dict[str, list[_Acceptance]] = defaultdict(list)
    for comment in source.comments:
        for match in _SUPPRESSION.finditer(source[comment]):
            tool = match["tool"] or match["other"]
            acceptance = _Acceptance(tool, *_reach(source, comment, match))
            for word in re.findall(r"[\w/-]+", match[0]):
                if match["verb"] != "enable":
                    found[word].append(acceptance)
                elif found[word] and found[word][-1].end > comment.start:
                    found[word][-1] = found[word][-1]._replace(end=comment.start)
    return found


def _reach(source: Source, comment: Span, match: re.Match[str]) -> tuple[int, int]:
    if _WHOLE_FILE.search(match[0]):
        return 0, len(source.text)
    statements = source.statements
    index = source.index_after(comment.start)
    if line := source.logical_line_of(comment):
        if statements[index - 1].is_header:
            return line.start, _end_of_block(source, index, statements[index - 1].indent + 1)
        return line
    if index == len(statements):
        return comment
    if match["verb"] and not match["next"]:
        indent = min(comment.start - source.line(comment.start).start, statements[index].indent)
        return comment.start, _end_of_block(source, index, indent)
    return comment.start, _end_of_block(source, index + 1, statements[index].indent + 1)


def _end_of_block(source: Source, first: int, indent: int) -> int:
    """Where the first statement from that index on starts that is indented less."""
    if indent == 0:
        return len(source.text)
    for index in range(first, len(source.statements)):
        if source.statements[index].indent < indent:
            return source.statements[index].start
    return len(source.text)
