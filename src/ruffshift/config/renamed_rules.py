"""The codes of flake8's plugins that ruff has under another name."""

# Ruff's prefix, and the plugin's.
_RENAMED = {
    **dict.fromkeys(["ARG001", "ARG002", "ARG003", "ARG004", "ARG005"], "U100"),
    "BLE001": "B902",
    "COM8": "C8",
    "CPY001": "C801",
    "DJ0": "DJ",
    "ERA001": "E800",
    **{f"FIX00{n + 1}": f"T10{n}" for n in range(4)},
    "ICN": "IC",
    "PTH1": "PL1",
    "PYI0": "Y0",
    "RET5": "R5",
    "RSE1": "R1",
    "SLF001": "SF01",
    "TID25": "I25",
}
# Checks that ruff makes under another code.
COVERED_BY = {
    "ANN203": "ANN202",
    "B001": "E722",
    "B950": "E501",
    "PIE802": "C419",
    "SIM111": "SIM110",
    "S703": "S308",
}
OLD_PREFIXES = (*_RENAMED.values(), *COVERED_BY)


def old_code(rule: str) -> str:
    for ours, theirs in _RENAMED.items():
        if rule.startswith(ours):
            return theirs + rule.removeprefix(ours)
    return rule


def every_old_code(rule: str) -> set[str]:
    """Those with which a `noqa` comment may have hidden what the rule reports."""
    return {old_code(rule), *(code for code, ours in COVERED_BY.items() if ours == rule)}
