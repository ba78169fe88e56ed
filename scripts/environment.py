"""The project's own virtual environment, made on first use. Needs only Python, pip and git."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv"
PROGRAMS = HOME / ("Scripts" if os.name == "nt" else "bin")


def prepare(extras: str = "") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036  # this script may be started by any Python
        sys.exit("ruffshift needs Python 3.11 or later.")
    stamp = HOME / f"installed{extras}"
    wanted = f"{ROOT}\n{(ROOT / 'pyproject.toml').read_text('utf-8')}"
    if not stamp.exists() or stamp.read_text("utf-8") != wanted:
        print(f"Installing into {HOME} ...", file=sys.stderr)
        if Path(sys.prefix).resolve() != HOME:  # a Python that is running cannot be replaced
            venv.create(HOME, with_pip=True)
        target = f".[{extras}]" if extras else "."
        install = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--editable", target]
        subprocess.run(install, cwd=ROOT, check=True)
        stamp.write_text(wanted, "utf-8")
