"""pyupgrade."""

from ruffshift.config.ruff_config import selects
from ruffshift.legacy.settings import HOW_IT_RUNS, ToolSettings, approximated, carried
from ruffshift.legacy.tool import (
    CommandLine,
    Mode,
    Role,
    RuffEquivalent,
    Tool,
    always,
    python_version,
)

# Ruff goes by the project's target version, which can be newer than what pyupgrade was told.
_SINCE = {
    **dict.fromkeys(["UP013", "UP014", "UP032"], (3, 6)),
    **dict.fromkeys(["UP021", "UP022"], (3, 7)),
    "UP011": (3, 8),
    **dict.fromkeys(["UP006", "UP033", "UP035"], (3, 9)),
    **dict.fromkeys(["UP007", "UP045"], (3, 10)),
    **dict.fromkeys(["UP017", "UP044"], (3, 11)),
    "UP043": (3, 13),
}
_VERSION_SWITCHES = ["py3_plus", "py3_only", *(f"py3{minor}_plus" for minor in range(6, 30))]
_RUFF_ONLY = {"UP038", "UP040", "UP042", "UP046", "UP047", "UP049"}
KEPT_BY = {
    "keep_percent_format": {"UP031"},
    "keep_mock": {"UP026"},
    "keep_runtime_typing": {"UP006", "UP007", "UP045"},
}


def _read(settings: ToolSettings) -> RuffEquivalent:
    settings.assume({"rewrites": "all"})
    told = [python_version(name) for name in settings.given if name.startswith("py")]
    python = max(filter(None, told), default=None)
    rules = {rule for rule in settings.ruff.stable_rules() if selects("UP", rule)}
    why_off = dict.fromkeys(_RUFF_ONLY, "pyupgrade has no such rewrite")
    for rule, since in _SINCE.items():
        if python is None or since > python:
            why_off[rule] = "pyupgrade did this only from --py{}{}-plus".format(*since)
    for name, kept in KEPT_BY.items():
        if settings.flag(name):
            why_off |= dict.fromkeys(kept, f"pyupgrade ran with --{name.replace('_', '-')}")
    return RuffEquivalent(python=python, rules=frozenset(rules - why_off.keys()), why_off=why_off)


PYUPGRADE = Tool(
    name="pyupgrade",
    role=Role.LINT,
    read=_read,
    table={
        "rewrites": approximated(
            "the UP rules are selected; they report more than pyupgrade fixed"
        ),
        "py*_plus": carried(None, "chooses the UP rules, and the target if none is declared"),
        **{
            name: carried(None, f"{', '.join(sorted(rules))} stays off")
            for name, rules in KEPT_BY.items()
        },
        "exit_zero_even_if_changed": HOW_IT_RUNS,
    },
    switches=[*KEPT_BY, "exit_zero_even_if_changed", *_VERSION_SWITCHES],
    command_line=CommandLine(
        step="check --fixable UP",
        mode=always(Mode.FIX),
        switches={},
        to_fix="--fix-only",
    ),
)
