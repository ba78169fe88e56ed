"""Starting a part of ruffshift as a process of its own, and passing values to and from it."""

import pickle
import subprocess
import sys
from contextlib import suppress
from typing import Any

# Python's start can print too, as a company's `sitecustomize` may.
_MESSAGE_FOLLOWS = b"ruffshift's message:\n"


def start(module: str) -> "subprocess.Popen[bytes]":
    """Run the module's `main`. It imports nothing from the user's directory, and hears no Ctrl-C.

    However ruffshift ends, the child's input closes.
    """
    return subprocess.Popen(
        [sys.executable, "-P", "-X", "utf8", "-c", f"from {module} import main; main()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # Windows passes over this, and takes the flag
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def send(message: object, pipe: Any) -> None:
    with suppress(OSError):  # the other side is gone, which the next `receive` shows
        pipe.write(_MESSAGE_FOLLOWS)
        pickle.dump(message, pipe)
        pipe.flush()


def receive(pipe: Any) -> Any:
    """None once the other side is gone."""
    for line in pipe:
        if line.endswith(_MESSAGE_FOLLOWS):
            with suppress(EOFError, pickle.UnpicklingError):
                return pickle.load(pipe)
    return None
