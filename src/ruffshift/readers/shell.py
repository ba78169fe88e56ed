"""The patterns that grep, sed, awk, perl and `python -c` apply, in any file of commands."""

import re
import shlex
from collections.abc import Callable, Iterator

from ruffshift.config.searches import search_of
from ruffshift.readers import scripts
from ruffshift.readers.pattern import Needs, Pattern

_FILE = re.compile(
    r"\.(?:sh|bash|zsh|mk|just|ya?ml)$|(?:^|/)(?:scripts?|bin|tools?|ci)/[\w-]+$"
    r"|(?i:makefile|justfile|dockerfile|jenkinsfile|tox\.ini)"
)
_PROGRAM = re.compile(r"(?<![\w.-])(?:[ef]?grep|g?sed|g?awk|perl|python[\d.]* -c)(?=[ \t])")
_DEFINITION = re.compile(r"""(?<![\w])(\w++)[ \t]*+(?:[:?]?=|:)[ \t]*+["']?+(\S+\.pyi?)\b""")
SOURCE_FILE = re.compile(r"(?<![\w.-])[\w.-]+\.pyi?\b")
_VARIABLE = re.compile(r"\$\{\{[^{}]*\}\}|\$\{\w+\}|\$\(\w+\)|\$[A-Za-z_]\w*")
_SEPARATOR = re.compile(r"""(?:-[dF] ?|\btr (?:-d )?)(?=\\?["'])""")
_MAX_LINE = 2000


def may_hold_commands(path: str) -> bool:
    return bool(_FILE.search(path))


def patterns(path: str, text: str) -> Iterator[Pattern]:
    if ".py" not in text or not _PROGRAM.search(text):
        return
    words = set(re.findall(r"\w+", text))
    lines = [line for line in re.sub(r"\\\r?\n", " ", text).splitlines() if len(line) < _MAX_LINE]
    variables = dict(_DEFINITION.findall("\n".join(lines)))
    for line in lines:
        if not _PROGRAM.search(line) or line.lstrip().startswith("#"):
            continue
        line = line.replace("$$", "$")  # as make spells it
        values = [variables.get(word, "") for word in re.findall(r"\w+", line)]
        names = SOURCE_FILE.findall(" ".join([line, *values]))
        if not names:
            continue
        yield from _of_a_line(path, line, scripts.names_a_file(path, names, words))


def _of_a_line(path: str, line: str, reads: Callable[[str], bool]) -> Iterator[Pattern]:
    searches = []
    cuts = []
    for program in _PROGRAM.finditer(line):
        words = _words(line[program.end() :])
        if program[0].startswith("python"):
            yield from scripts.patterns(path, "".join(words[:1]))
            continue
        search = search_of(program[0], words, lambda script: _VARIABLE.sub(".*", script))
        for expression in search.expressions:
            if re.search(r"\w{3}", expression):
                searches.append((expression, _needs(line, program)))
            else:
                cuts.append(expression)
    for separator in _SEPARATOR.finditer(line):
        cuts += _words(line[separator.end() :])[:1]
    knows_one_quote = len({"'", '"'}.intersection("".join(cuts))) == 1
    for expression, needs in searches:
        if knows_one_quote:
            needs = Needs.EXACT_LINE
        yield Pattern(path, expression, reads, needs, by_line=True)


def _needs(line: str, program: re.Match[str]) -> Needs:
    """The whole line, if the program prints it for another to take."""
    rest = line[program.end() :]
    if not program[0].endswith("grep"):
        is_printed = not re.search(r" -[A-Za-z]*i\b| --in-place", rest)
    elif re.match(r" +-\w*[qocl]", rest):
        is_printed = False
    else:
        is_printed = bool(
            re.search(r"\$\(|`", line[: program.start()]) or re.search(" [|>] ", rest)
        )
    if is_printed:
        return Needs.LINE
    return Needs.GROUPS


def _words(text: str) -> list[str]:
    """Up to the end of the command. What follows may be the rest of a string in YAML."""
    lexer = shlex.shlex(text, posix=True, punctuation_chars="|;&<>)`")
    lexer.whitespace_split = True
    words: list[str] = []
    try:
        for word in lexer:
            if word and word[0] in "|;&<>)`" and len(word) <= 2:
                break
            words.append(word)
    except ValueError:
        pass
    return words
