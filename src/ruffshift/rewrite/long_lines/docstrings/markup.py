"""The signs of reStructuredText, Markdown and docstring sections that a wrap must respect."""

import re

# In these sections each line at the margin starts an entry.
ENTRY_SECTIONS = {
    *("args", "arguments", "attributes", "keyword args", "keyword arguments", "methods"),
    *("other args", "other arguments", "other parameters", "other params", "parameters", "params"),
    *("raise", "raises", "receive", "receives", "warn", "warns"),
}
NOT_IN_NAPOLEON = {"other args", "other arguments", "other params", "params"}
RESULT_SECTIONS = {"return", "returns", "yield", "yields"}
CODE_SECTIONS = {"example", "examples", "usage"}
PROSE_SECTIONS = {
    *("attention", "caution", "danger", "error", "hint", "important"),
    *("note", "notes", "references", "see also", "short summary", "extended summary"),
    *("tip", "todo", "warning", "warnings"),
}
SECTIONS = ENTRY_SECTIONS | RESULT_SECTIONS | CODE_SECTIONS | PROSE_SECTIONS

_BULLET = r"[-*+•]|(?:\d+|#|[a-zA-Z]|[ivx]+|[IVX]+)[.)]|\((?:\d+|#|[a-zA-Z]|[ivx]+|[IVX]+)\)"
BULLET = re.compile(rf"(?:{_BULLET}) +(?=\S)")
FIELD = re.compile(r"(?::(?![: ])(?>[^:]|:(?![ `]|$))*+(?<! ):|@\w+(?: [^:]++)?:)(?: +|$)")
ENTRY = re.compile(r"[\\*]*+[\w.]++(?>, ?[\\*]*+[\w.]++)*+ ?(?:\(.*?\))? ?:(?: +|$)")
# As in "Default: 3", which is a remark of its own.
LABEL = re.compile(r"[\w.*]++(?: [\w*]++)?(?: ?\(.*?\))?\**:\**(?: |$)")
RULE = re.compile(r"([^\w\s.])\1++$")
FENCE = re.compile(r"```(?!.*`)|~~~(?!~*$)|~~~$|\$\$(?!.*\$\$)")
TABLE_BORDER = re.compile(r"\+[-=+]++$|[-=]{2,}+(?> ++[-=]++)++$|(?=.*\|)(?=.*-)[-:| ]++$|\|.*\|$")
ADMONITION = re.compile(
    r"\.\. (?:admonition|attention|caution|danger|deprecated|error|hint|important|note|seealso|tip"
    r"|todo|version-?(?:added|changed|removed)|warning) ?::|(?:!!!|\?\?\?\+?) (?!example)\w",
    re.I,
)
# A directive, a link target, a heading, a quote, a line block, a tag or an option's help.
OWN_LINE = re.compile(r"\.\.|__ |\[[^\]]*\]:|[#>|%@{]|\$ |!!!|\?\?\?|:::|</?[a-zA-Z!]|--?\w")
_STARTS_BLOCK = re.compile(rf"(?:{_BULLET}|[^\w\s]+)(?: |$)|:(?![\w:.+-]+:`)|```|~~~|\\[\[(]")
# Code, a role, a link, a formula or a replacement field. A line break in one may show.
_INLINE = re.compile(
    r"""\[(?>[^\[\]]|\[[^\[\]]*+\])*+\](?:\([^()\s]*+(?>\([^()\s]*+\)[^()\s]*+)*+(?:\ "[^"]*")?\)
                                       |\[[^\[\]]*+\])
    |(?::[\w.+-]++(?>:[\w.+-]++)*+:)?(?<!`)(`++)[\s\S]{1,500}?(?<!`)\1(?!`)_{,2}
    |\$(?=\S)[^$]{1,200}+(?<=\S)\$|\\\(.{1,200}?\\\)
    |\{[^{}\n]{1,60}+\}|</?[a-zA-Z][^<>\n]*+>|\|\w[^|\n]*+(?<=\w)\|""",
    re.X,
)


def masked(text: str) -> str:
    """With each piece of inline markup as one word of the same length."""
    return _INLINE.sub(lambda inline: re.sub(r".", "x", inline[0]), text)


def is_section_name(text: str) -> bool:
    return text.rstrip(".:").lower() in SECTIONS


def starts_block(text: str) -> bool:
    """Whether a line that starts like this may be read as more than the rest of a paragraph."""
    return bool(_STARTS_BLOCK.match(text) or OWN_LINE.match(text))
