"""The causes of exceptions that come from what grading does not allow, and not from a mistake."""

import errno
import traceback
from collections.abc import Collection

from autograder.failures import Cause
from autograder.submission import advice
from autograder.submission.advice import UNDER_A_GUARD

_FOR_YOUR_OWN_RUNS = f"Code that only you run can go {UNDER_A_GUARD}."

PROCESS = Cause(
    "starts-a-process",
    "While it is graded, your code cannot use other processes, or the locks and queues that are"
    " made for them. Use a plain loop, which needs no lock."
    f" {_FOR_YOUR_OWN_RUNS}",
)
ASYNCIO = Cause(
    "uses-asyncio",
    "While it is graded, your code cannot use asyncio, which needs a socket. Use plain functions."
    f" {_FOR_YOUR_OWN_RUNS}",
)
NETWORK = Cause(
    "uses-the-network", f"While it is graded, your code has no network. {_FOR_YOUR_OWN_RUNS}"
)
WINDOW = Cause(
    "opens-a-window", f"While it is graded, your code cannot open a window. {_FOR_YOUR_OWN_RUNS}"
)
KEYBOARD = Cause(
    "reads-the-keyboard",
    f"While it is graded, your code has no keyboard, so input() fails. {_FOR_YOUR_OWN_RUNS}",
)
OTHER_FILE = Cause(
    "opens-another-file",
    "While it is graded, your code runs in a folder that has only its Python files, and cannot"
    f" reach any other folder. {_FOR_YOUR_OWN_RUNS}",
)
NOT_ALLOWED = Cause(
    "not-allowed",
    f"While it is graded, your code cannot ask the system for this. {_FOR_YOUR_OWN_RUNS}",
)

# With these causes, the code may be correct on the student's own machine, so its grade is held.
# Each text tells the staff what the code does.
HINDRANCES = {
    PROCESS.id: "uses another process, or a lock or queue for one, which grading does not allow",
    ASYNCIO.id: "uses asyncio, which grading does not allow",
    NETWORK.id: "uses the network, which grading does not allow",
    WINDOW.id: "opens a window, which grading does not allow",
    KEYBOARD.id: "reads the keyboard, which grading does not allow",
    OTHER_FILE.id: "opens a file or folder that it cannot reach during grading",
    NOT_ALLOWED.id: "asks the system for something that grading does not allow",
    advice.MISSING_MODULE.id: "imports a module that is neither installed here nor handed in",
    advice.NOT_IN_THE_COURSE.id: "uses a name that only its own copy of the library may have",
    advice.NOT_IN_THE_LIBRARY.id: "may mean a file of its own that has a library's name",
    advice.REMOVED.id: "uses a name that only older versions of numpy have",
}

_BY_PACKAGE = {
    "asyncio": ASYNCIO,
    **dict.fromkeys(["concurrent", "joblib", "loky", "multiprocessing", "subprocess"], PROCESS),
    **dict.fromkeys(["http", "requests", "socket", "urllib"], NETWORK),
}


def refusal(error: BaseException, own_files: Collection[str]) -> str:
    """Return what grading has refused the student's code, or ""."""
    packages = _packages_called(error, own_files)
    if isinstance(error, EOFError) and "autograder" in packages:
        return KEYBOARD
    if type(error).__name__ == "TclError" and packages & {"tkinter", "turtle"}:
        return WINDOW
    if not isinstance(error, OSError):
        return ""
    for package, cause in _BY_PACKAGE.items():
        if package in packages:
            return cause
    if error.errno == errno.EPERM and not error.filename:
        return NOT_ALLOWED
    return OTHER_FILE if isinstance(error, PermissionError | FileNotFoundError) else ""


def _packages_called(error: BaseException, own_files: Collection[str]) -> set[str]:
    """Name the packages between the student's last line and the place that raised."""
    packages: set[str] = set()
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename in own_files:
            packages.clear()
        else:
            packages.add(str(frame.f_globals.get("__name__")).partition(".")[0])
    return packages
