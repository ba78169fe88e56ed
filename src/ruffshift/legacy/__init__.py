"""The old tools: where each keeps its config, its defaults, and what its settings become."""

from ruffshift.legacy.autoflake import AUTOFLAKE
from ruffshift.legacy.autopep8 import AUTOPEP8
from ruffshift.legacy.black import BLACK
from ruffshift.legacy.flake8 import FLAKE8
from ruffshift.legacy.isort import ISORT
from ruffshift.legacy.minor_hooks import MINOR_HOOKS
from ruffshift.legacy.pydocstyle import PYDOCSTYLE
from ruffshift.legacy.pyupgrade import PYUPGRADE
from ruffshift.legacy.yapf import YAPF

# Where two tools speak of the same thing, the earlier one wins.
TOOLS = (YAPF, BLACK, AUTOPEP8, ISORT, FLAKE8, PYDOCSTYLE, PYUPGRADE, AUTOFLAKE, *MINOR_HOOKS)
TOOL_NAMED = {tool.name: tool for tool in TOOLS}
