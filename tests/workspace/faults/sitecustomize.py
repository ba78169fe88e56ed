"""On PYTHONPATH, this makes the Nth step of the guardian go wrong in the way that FAULT names.

A step is any call that changes a file or starts git. Python reports each to an audit hook.
"""

import errno
import os
import signal
import sys

NEEDS_SPACE = ("os.link", "os.mkdir", "os.symlink", "shutil.copyfile")
OTHER_STEPS = ("os.rename", "os.remove", "os.rmdir", "os.chmod", "os.utime", "sqlite3.connect")


def needs_space(event, arguments):
    if event == "open":
        return bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)) and isinstance(arguments[0], str)
    if event == "subprocess.Popen":
        return "rev-parse" not in arguments[1]
    return event in NEEDS_SPACE


class Fault:
    def __init__(self):
        self.kind = os.environ["FAULT"]
        self.steps_to_go = int(os.environ["FAULT_STEP"])
        self.is_busy = False

    def __call__(self, event, arguments):
        if self.is_busy or not (event in OTHER_STEPS or needs_space(event, arguments)):
            return
        self.steps_to_go -= 1
        self.is_busy = True
        try:
            if self.steps_to_go == 0:
                self.strike(event, arguments)
            if self.steps_to_go < 0 and self.kind == "full disk" and needs_space(event, arguments):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            self.act_like_another_system(event, arguments)
        finally:
            self.is_busy = False

    def strike(self, event, arguments):
        with open(os.environ["FAULT_LOG"], "w") as log:
            log.write(f"{event} {arguments[:2]}")
        if self.kind == "power cut":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.kind == "ruffshift killed":
            os.killpg(os.getpgid(os.getppid()), signal.SIGKILL)
            return
        if self.kind != "save":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        path = os.environ["FAULT_FILE"]
        with open(f"{path}.swap", "w") as file:
            file.write("typed = 'just now'\n")
        os.replace(f"{path}.swap", path)

    def act_like_another_system(self, event, arguments):
        system = os.environ.get("FAULT_SYSTEM")
        if system == "no hard links" and event == "os.link":
            raise OSError(errno.EPERM, os.strerror(errno.EPERM))
        is_move = event in ("os.link", "os.rename")
        if system == "two devices" and is_move:
            in_git = ["/.git/" in os.path.abspath(path) for path in arguments[:2]]
            if in_git[0] != in_git[1]:
                raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))


def rename_as_on_windows(source, target):
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)
    os.replace(source, target)


if "guardian" in sys.orig_argv[-1]:
    sys.dont_write_bytecode = True
    os.rename = rename_as_on_windows
    sys.addaudithook(Fault())
