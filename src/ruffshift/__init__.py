"""Move a repository from yapf and isort to ruff."""

__version__ = "0.1.0"
