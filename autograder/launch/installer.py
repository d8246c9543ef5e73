"""Running pip, showing its progress, and saying why it failed."""

import re
import sys
import sysconfig
import time
from itertools import cycle
from pathlib import Path

from autograder.launch.requirements import name_in
from autograder.support.errors import UsageError

_NO_NETWORK = re.compile(r"Retrying \(|Could not fetch URL|Connection(Reset)?Error|timed out")
_NO_BUILD = re.compile(r"(?:No matching distribution found|Failed building wheel) for (\S+)")


class Installer:
    def __init__(self, python: Path, log: Path, unfinished: Path) -> None:
        self.python, self.log, self.unfinished = python, log, unfinished

    def install(self, needs: list[str], options: list[str], module: str | None) -> None:
        """Do without a package that has a condition and no build, until a command needs it.

        No condition can say "but not on a free-threaded Python".
        """
        try:
            self.run("Looking for the packages", "-m", "pip", "install", *options, *needs)
        except NoBuild as lack:
            rest = [need for need in needs if ";" not in need or name_in(need) != lack.package]
            if rest == needs or (module and name_in(needs[-1]) == lack.package):
                raise
            self.install(rest, options, module)

    def run(self, title: str, *arguments: str) -> None:
        """Run the environment's Python, and show what it is doing."""
        import subprocess

        command = [str(self.python), "-I", "-u", "-X", "utf8", *arguments]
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
                    self.unfinished.touch()  # until now, a failure has harmed nothing
                    progress.show("Installing")
        with self.log.open("a", encoding="utf-8") as log:
            log.write(output)
        if process.returncode:
            raise _failure(output, f"The details are in {self.log}")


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
