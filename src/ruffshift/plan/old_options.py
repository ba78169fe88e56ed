"""Options of a ruff config that only old versions of ruff took."""

from ruffshift.legacy.settings import Setting, carried, lost
from ruffshift.ruff import Ruff
from ruffshift.workspace.config_editor import ConfigEditor

# Each to the option that took its place, if one did.
_SUCCESSORS = {
    "show-source": None,
    "update-check": None,
    "format": "output-format",
    "tab-size": "indent-width",
}


def mend(editor: ConfigEditor, ruff: Ruff) -> list[Setting]:
    """Ruff would refuse the whole config for any of them."""
    settings = []
    for option, successor in _SUCCESSORS.items():
        value = editor.config.own(option)
        # `format` is a table now.
        if value is None or isinstance(value, dict) or option in ruff.option_defaults():
            continue
        outcome = lost(f"ruff {ruff.version} no longer has it")
        if successor and editor.config.own(successor) is None:
            editor.set(successor, value)
            outcome = carried(successor)
        editor.delete(option)
        settings.append(Setting("ruff", option, str(value), editor.path, outcome))
    if editor.config.own("output-format") == "text":  # its old name
        editor.set("output-format", "concise")
    return settings
