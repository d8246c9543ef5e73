"""Handing a script over to another Python. Even Python 2.7 must be able to read this file.

Every start imports it, so it imports slow modules only when they are needed.
"""

import os
import sys

TYPE_CHECKING = False  # Python 2.7 has no `typing`
if TYPE_CHECKING:
    from typing import NoReturn

_IS_NEW_ENOUGH = "import sys; sys.exit(sys.version_info < (3, 10))"
_NAMES = ["python3." + str(minor) for minor in range(30, 9, -1)] + ["python3", "python"]
# Where a Mac's installers put Python. Its own, which is 3.9, often comes first on the path.
_MAC_FOLDERS = [
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/Library/Frameworks/Python.*/Versions/*/bin",
]


def hand_over(command):  # type: (list[str]) -> NoReturn
    """Become that command."""
    sys.stdout.flush()
    sys.stderr.flush()
    if os.name != "nt":
        os.execvp(command[0], command)
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the command, which answers it
    sys.exit(subprocess.call(command))


def is_new_enough(python):  # type: (list[str]) -> bool
    """Tell whether that command starts Python 3.10 or newer."""
    import subprocess

    try:
        with open(os.devnull, "r+") as nothing:
            asked = python + ["-c", _IS_NEW_ENOUGH]
            return subprocess.call(asked, stdin=nothing, stdout=nothing, stderr=nothing) == 0
    except OSError:
        return False


def find_newer_python():  # type: () -> NoReturn
    """Run the script again with a newer Python, or say what to install."""
    if os.path.isfile(sys.argv[0]):
        for python in _candidates():
            if is_new_enough(python):
                hand_over(python + sys.argv)
    sys.stderr.write(
        "error: this needs Python 3.10 or newer, not " + sys.version.split()[0] + "."
        " Install it from https://www.python.org/downloads/ and run the command again.\n"
    )
    sys.exit(2)


def _candidates():  # type: () -> list[list[str]]
    import glob

    here = os.path.dirname(os.path.abspath(__file__))
    private = os.path.normpath(os.path.join(here, os.pardir, os.pardir, ".venv"))
    folders = [os.path.join(private, "bin"), os.path.join(private, "Scripts")]
    folders += os.environ.get("PATH", "").split(os.pathsep)
    if sys.platform == "darwin":
        folders += [folder for pattern in _MAC_FOLDERS for folder in glob.glob(pattern)]
    suffix = ".exe" if os.name == "nt" else ""
    paths = [os.path.join(folder, name + suffix) for folder in folders if folder for name in _NAMES]
    found = [[path] for path in paths if os.path.isfile(path)]
    return found + [["py", "-3"]] if os.name == "nt" else found
