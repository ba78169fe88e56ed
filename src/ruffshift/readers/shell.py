"""The patterns that grep, sed, awk and perl apply to source files, in any file of commands."""

import re
import shlex
from collections.abc import Iterator, Sequence

from ruffshift.config.arguments import Arguments
from ruffshift.readers.pattern import Needs, Pattern
from ruffshift.readers.scripts import names_a_file

_FILE = re.compile(
    r"\.(?:sh|bash|zsh|mk|just|ya?ml)$|(?:^|/)(?:scripts?|bin|tools?|ci)/[\w-]+$"
    r"|(?i:makefile|justfile|dockerfile|jenkinsfile|tox\.ini)"
)
_PROGRAM = re.compile(r"(?<![\w.-])(?:[ef]?grep|g?sed|g?awk|perl)(?=[ \t])")
_DEFINITION = re.compile(r"""(?<![\w])(\w++)[ \t]*+(?:[:?]?=|:)[ \t]*+["']?+(\S+\.pyi?)\b""")
_SOURCE_FILE = re.compile(r"(?<![\w.-])[\w.-]+\.pyi?\b")
_VARIABLE = re.compile(r"\$\{\{[^{}]*\}\}|\$\{\w+\}|\$\(\w+\)|\$[A-Za-z_]\w*")
_SLASHED = re.compile(r"(?:^|[\s;{(!~&|])m?/((?:[^/\\]|\\.)++)/")
_SUBSTITUTION = re.compile(r"(?:^|[\s;{/\d])s([/|#@,!:])((?:(?!\1)[^\\]|\\.)++)\1")
_QUOTE_AS_SEPARATOR = re.compile(r"""(?:-[dF] ?|\btr (?:-d )?|\bs/)(?:\\?["']){1,5}""")
_SWITCHES = set("EFGHILPRachilnopqrsvwxz")
_LONG_NAMES = {"extended-regexp": "E", "fixed-strings": "F", "perl-regexp": "P", "regexp": "e"}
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
        names = _SOURCE_FILE.findall(" ".join([line, *values]))
        if not names:
            continue
        reads = names_a_file(path, names, words)
        for program in _PROGRAM.finditer(line):
            needs = _needs(line, program)
            for expression in _expressions(program[0], _words(line[program.end() :])):
                if re.search(r"\w{3}", expression):
                    yield Pattern(path, expression, reads, needs, by_line=True)


def _needs(line: str, program: re.Match[str]) -> Needs:
    rest = line[program.end() :]
    for found in _QUOTE_AS_SEPARATOR.finditer(rest):
        if _is_a_quote(rest[found.start() :]):
            return Needs.EXACT_LINE
    is_captured = re.search(r"\$\(|`", line[: program.start()]) or re.search(r" [|>] ", rest)
    if is_captured and not re.match(r" +-\w*[qoi]", rest):
        return Needs.LINE
    return Needs.GROUPS


def _is_a_quote(option: str) -> bool:
    """Whether an option's value is a quote, and does not merely stand in quotes."""
    if option.startswith("s/"):
        return True
    value = "".join(_words(re.sub(r"^(?:-[dF]|tr (?:-d )?)", "", option))[:1])
    return ("'" in value) != ('"' in value)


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


def _expressions(program: str, words: Sequence[str]) -> Iterator[str]:
    switches = _SWITCHES
    if program.endswith("awk"):
        switches = set()
    aliases = {letter: letter for letter in (*_SWITCHES, *"efmABC")}
    options = [_short(word) for word in words]
    arguments = Arguments(options, switches, aliases)
    given = [value for value in arguments.values("e") if isinstance(value, str)]
    for script in given or arguments.values(None)[:1]:
        script = _VARIABLE.sub(".*", script)
        if program == "fgrep" or (program == "grep" and arguments.has("F")):
            yield re.escape(script)
            continue
        found = [script]
        if not program.endswith("grep"):
            found = _SLASHED.findall(script) + [each for _, each in _SUBSTITUTION.findall(script)]
        is_basic = program in ("grep", "sed", "gsed") and not arguments.has("E", "P")
        if program.endswith("sed") and arguments.has("r"):
            is_basic = False
        for expression in found:
            if is_basic:
                expression = re.sub(r"\\.|[(){}|+?]", _swap_escape, expression)
            if program.endswith("grep") and arguments.has("i"):
                expression = f"(?i){expression}"
            yield expression.replace(r"\<", r"\b").replace(r"\>", r"\b")


def _short(word: str) -> str:
    name, _, value = word.removeprefix("--").partition("=")
    if word.startswith("--") and name in _LONG_NAMES:
        return f"-{_LONG_NAMES[name]}{value}"
    if word.startswith("--") and not value:
        return "-s"  # a switch that makes no difference here
    return word


def _swap_escape(piece: re.Match[str]) -> str:
    """In a basic regex, these characters are special only after a backslash."""
    if len(piece[0]) == 1:
        return f"\\{piece[0]}"
    if piece[0][1] in "(){}|+?":
        return piece[0][1]
    return piece[0]
