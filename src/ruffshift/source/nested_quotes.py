"""Ruling out, quickly, an f-string that has its own quote inside a field.

Python 3.12 allows that, and a plain regex for strings then takes the wrong quote for the end.
"""

import re
from functools import cache

# The first look-behind is only a quick way out.
_AFTER_PREFIX = r"(?<=[ftrFTR].)(?i:(?<=\b[ft].)|(?<=\b[ft]r.)|(?<=\br[ft].))"


def may_nest_quotes(text: str) -> bool:
    """It errs only toward True, as for a field with a `#` or with braces three deep."""
    return bool(_odd_field('"', "'").search(text) or _odd_field("'", '"').search(text))


@cache
def _odd_field(quote: str, other: str) -> re.Pattern[str]:
    """An f-string, as far as the first field that is not plainly closed."""
    code = r"""[^{}"'#\\]++"""
    string = rf"""{other}(?!{other}{other})[^{{}}"'\\\n]*+{other}"""
    field = rf"\{{(?>{code}|{string}|\{{(?>{code}|{string})*+\}})*+\}}"
    escape_or_field = rf"\\\r\n|\\[^{{]|\\|\{{\{{|{field}"
    one_row = rf"(?>[^{quote}\\{{\n]++|{escape_or_field})*+"
    many_rows = rf"{quote}{quote}(?>[^{quote}\\{{]++|{quote}(?!{quote}{quote})|{escape_or_field})*+"
    return re.compile(rf"{quote}{_AFTER_PREFIX}(?:{many_rows}|{one_row})\{{")
