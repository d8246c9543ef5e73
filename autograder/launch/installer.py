"""Running pip, showing its progress, and saying why it failed.

The modules that only an installation needs are imported late, since every start comes here.
"""

import re
import sys
import sysconfig
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path

from autograder.launch.requirements import name_in
from autograder.support.errors import UsageError

_OPTIONS = ("--no-user", "--prefer-binary", "--disable-pip-version-check", "--retries=2")
_BUNDLED_PIP = Path(__file__).with_name("bundled_pip.py")
# Most of the installed code is here, and neither the grader nor a demo imports it.
_NEVER_IMPORTED = (
    "pip/",
    ".*/tests/",
    "numpy/distutils/",
    "pygments/lexers/(?!__init__|_mapping|diff|python)",
)

_NO_NETWORK = re.compile(r"Retrying \(|Could not fetch URL|Connection(Reset)?Error|timed out")
_NO_BUILD = re.compile(r"(?:No matching distribution found|Failed building wheel) for (\S+)")


class Installer:
    """Installs into an environment. It creates the file `unfinished` before it changes anything."""

    def __init__(self, python: Path, packages: Path, log: Path, unfinished: Path) -> None:
        self._python, self._packages = python, packages
        self._log, self._unfinished = log, unfinished

    def install(self, needs: list[str], module: str | None, *, repair: bool) -> None:
        """Install the `needs`. The last of them provides `module`, if one is asked for.

        With `repair`, nothing that seems to be installed is trusted.
        """
        has_pip = (self._packages / "pip").is_dir() and not repair
        pip = ["-m", "pip"] if has_pip else [str(_BUNDLED_PIP)]
        options = ["--no-compile", *_OPTIONS, *["--ignore-installed"] * repair]
        self._install([*pip, "install", *options], needs, module)
        self._compile()

    def _compile(self) -> None:
        """Compile what may be imported, on all cores. pip would compile everything, on one.

        This cannot wait for the first import: a worker is timed, and cannot save what it compiles.
        """
        skipped = f"site-packages/({'|'.join(_NEVER_IMPORTED)})".replace("/", r"[\\/]")
        with suppress(UsageError):  # a package may hold a file for another version of Python
            self._run("Compiling", "-m", "compileall", "-qj0", "-x", skipped, str(self._packages))

    def _install(self, pip: list[str], needs: list[str], module: str | None) -> None:
        """Do without a package that has a condition and no build, until a command needs it.

        No condition can say "but not on a free-threaded Python".
        """
        try:
            self._run("Looking for the packages", *pip, *needs)
        except NoBuild as lack:
            rest = [need for need in needs if ";" not in need or name_in(need) != lack.package]
            if rest == needs or (module and name_in(needs[-1]) == lack.package):
                raise
            self._install(pip, rest, module)

    def _run(self, title: str, *arguments: str) -> None:
        """Run the environment's Python, and show what it is doing."""
        import subprocess

        command = [str(self._python), "-I", "-u", "-X", "utf8", *arguments]
        pipe, output = subprocess.PIPE, ""
        with (
            _Progress(title) as progress,
            subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT) as process,
        ):
            assert process.stdin and process.stdout
            process.stdin.close()
            for line in (raw.decode(errors="replace") for raw in process.stdout):
                output += line
                if line.startswith("Collecting "):
                    progress.show(f"Downloading {name_in(line.split()[1])}")
                elif line.startswith("Installing collected"):
                    self._unfinished.touch()  # until now, a failure has harmed nothing
                    progress.show("Installing")
        with self._log.open("a", encoding="utf-8") as log:
            log.write(output)
        if process.returncode:
            raise _failure(output, f"The details are in {self._log}")


def _failure(output: str, details: str) -> UsageError:
    """Tell from pip's output why it failed."""
    if "No space left" in output or "not enough space" in output:
        why = "the disk is full. Make some room, and run the command again."
    elif _NO_NETWORK.search(output) or "(from versions: none)" in output:
        why = "cannot download the packages. Check your network, and run the command again."
    elif lacking := _NO_BUILD.search(output):
        return NoBuild(name_in(lacking[1]), details)
    else:
        why = "the packages could not be installed. Run the command again."
    return UsageError(f"{why} {details}")


class NoBuild(UsageError):
    def __init__(self, package: str, details: str = "") -> None:
        kind = "free-threaded Python" if sysconfig.get_config_var("Py_GIL_DISABLED") else "Python"
        super().__init__(
            f"{package} is not offered for {kind} 3.{sys.version_info[1]} on this kind of computer."
            f" Delete .venv, and run the command with another version of Python. {details}".strip()
        )
        self.package = package


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


class _Progress:
    """One line that changes in a terminal. Elsewhere, a line for each step."""

    def __init__(self, step: str) -> None:
        import threading

        self._ended = threading.Event()
        self._spinner = threading.Thread(target=self._spin, daemon=True)
        self.show(step)

    def show(self, step: str) -> None:
        self._step = step
        if not sys.stderr.isatty():
            say(f"  {step}")

    def __enter__(self) -> "_Progress":
        self._spinner.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._ended.set()
        self._spinner.join()

    def _spin(self) -> None:
        if not sys.stderr.isatty():
            return
        start, signs = time.monotonic(), cycle("|/-\\")
        while not self._ended.wait(0.1):
            line = f"  {next(signs)} {self._step} ({time.monotonic() - start:.0f} s)"
            print(f"\r{line:<60}", end="", file=sys.stderr, flush=True)
        print(f"\r{'':<60}\r", end="", file=sys.stderr, flush=True)
