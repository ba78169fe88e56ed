"""The patterns that grep, sed, awk, perl and `python -c` apply, in any file of commands."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence

from ruffshift.config.arguments import Arguments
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
_SLASHED = re.compile(r"(?:^|[\s;{(!~&|])m?/((?:[^/\\]|\\.)++)/")
_SUBSTITUTION = re.compile(r"(?:^|[\s;{/\d])s([/|#@,!:])((?:(?!\1)[^\\]|\\.)++)\1")
_SEPARATOR = re.compile(r"""(?:-[dF] ?|\btr (?:-d )?)(?=\\?["'])""")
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
        for expression in _expressions(program[0], words):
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
