"""Getting the packages that a download or a clone needs, with nothing but the standard library.

A Python that has them is used as it is. Any other is never changed: the command starts again in a
private environment, .venv, and pip installs them there.
"""

import ast
import os
import re
import sys
import sysconfig
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from typing import NoReturn

from autograder.launch.old_python import hand_over, is_new_enough
from autograder.support.errors import UsageError
from autograder.support.project import PRIVATE_ENVIRONMENT, ROOT, in_private_environment

ON_DEMAND = "tool.rlcourse.on-demand"  # a download's table of the packages that can wait

_TABLE_OR_LIST = re.compile(
    r"""^\[+([\w.-]+)\]|^([\w-]+) *= *(\[(?:[\s,]|#.*\n|"(?:[^"\\]|\\.)*"|'[^']*')*\])""", re.M
)
_INSTALLED = re.compile(r"(.+?)-(\d.*)\.(?:dist|egg)-info")
_NO_NETWORK = re.compile(r"Retrying \(|Could not fetch URL|Connection(Reset)?Error|timed out")
_NO_BUILD = re.compile(r"(?:No matching distribution found|Failed building wheel) for (\S+)")
_IMPORT = re.compile(rb"^[ \t]*(?:import|from)[ \t]+(\w+)", re.M)

_launched: "_Project | None" = None


class _Wanted(BaseException):
    """The command must start again with another package. Nothing on the way may catch this."""


@contextmanager
def packages_provided(folder: Path) -> Iterator[None]:
    """Run the block of a launcher in `folder` with all the packages that it turns out to need."""
    global _launched
    if folder != ROOT or sys.platform == "emscripten" or not (ROOT / "pyproject.toml").is_file():
        yield  # the program is installed, and its packages with it
        return
    again, project, private = list(sys.argv), _Project(), _Environment()
    ready = private.has(project.required) if private.is_running else not missing(project.required)
    if not ready:
        private.start(project.required, again)
    _launched = project
    try:
        yield
    except (ModuleNotFoundError, _Wanted) as error:
        module = error.name if isinstance(error, ModuleNotFoundError) else str(error)
        if not (wanted := project.providing(module or "")):
            raise
        private.start([*project.required, *wanted], again, module)
    finally:
        _launched = None


def provide(modules: Iterable[str], sources: Iterable[bytes] = ()) -> None:
    """Under a launcher, install what a worker is going to import, since it cannot do so itself.

    The student's `sources` may import any package that the staff will have when they grade.
    """
    if _launched:
        imported = {name.decode() for source in sources for name in _IMPORT.findall(source)}
        for module in (*modules, *sorted(imported & _launched.on_demand.keys())):
            package = module.partition(".")[0]
            if _launched.providing(package) and not find_spec(package):
                raise _Wanted(package)


def run_private_python(arguments: list[str]) -> NoReturn:
    """Become the private environment's Python, as `./run` does."""
    project = _Project()
    _Environment().start([*project.required, *project.extras.get("test", [])], arguments)


class _Project:
    """The requirements in pyproject.toml."""

    def __init__(self) -> None:
        # Python 3.10 cannot read TOML, but a list of strings is written alike in Python.
        tables: dict[str, dict[str, list[str]]] = {}
        lists: dict[str, list[str]] = {}
        text = (ROOT / "pyproject.toml").read_text(encoding="utf-8-sig")
        for table, key, items in _TABLE_OR_LIST.findall(text):
            if table:
                lists = tables.setdefault(table, {})
            else:
                lists[key] = ast.literal_eval(items)
        self.required = tables.get("project", {}).get("dependencies", [])
        self.extras = tables.get("project.optional-dependencies", {})
        self.on_demand = tables.get(ON_DEMAND, {})

    def providing(self, module: str) -> list[str]:
        """Return the requirements that would make `module` importable."""
        known = [*self.required, *(need for extra in self.extras.values() for need in extra)]
        named = [need for need in known if name_in(need) == name_in(module)]
        return self.on_demand.get(module, named[:1])


def name_in(requirement: str) -> str:
    """Return a package's name, in the spelling by which pip compares names."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def missing(requirements: Iterable[str], folders: Iterable[str | Path] = sys.path) -> list[str]:
    """Return those that are absent or too old. One with a condition may not apply, so it passes."""
    # importlib.metadata would take longer than all the rest of the start.
    versions: dict[str, str] = {}
    for folder in folders:
        with suppress(OSError):
            for found in filter(None, map(_INSTALLED.fullmatch, os.listdir(folder))):  # noqa: PTH208
                versions.setdefault(name_in(found[1]), found[2])

    def is_met(requirement: str) -> bool:
        version, least = versions.get(name_in(requirement)), re.search(r"[>=~]=(.*)", requirement)
        return version is not None and (not least or _numbers(version) >= _numbers(least[1]))

    return [need for need in requirements if ";" not in need and not is_met(need)]


def _numbers(version: str) -> list[int]:
    release = re.split(r"[^\d.]", version.strip())[0]
    return [*map(int, re.findall(r"\d+", release)), 0, 0, 0][:4]


class _Environment:
    """The private environment. It names no path of the folder, so the folder can be moved."""

    def __init__(self) -> None:
        self.folder = PRIVATE_ENVIRONMENT
        self.python = self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        self.unfinished = self.folder / "unfinished"  # exists while packages may be half installed
        self.log = self.folder / "setup.log"
        self.is_running = in_private_environment()

    def start(self, needs: list[str], arguments: list[str], module: str | None = None) -> NoReturn:
        """Meet the `needs`, which include a `module` that is missing here, and run Python."""
        if not self.has(needs, module):
            try:
                with self._locked():
                    if not self.has(needs, module):  # another command may have seen to it
                        self._set_up(needs, module)
            except OSError as error:
                raise UsageError(
                    f"cannot set up the packages in {ROOT}: {error.strerror}."
                    " Copy the folder to a place where you can write, and run the command there."
                ) from None
        elif module and self.is_running:
            raise UsageError(
                f"{module} is damaged. Delete {self.folder} and run the command again."
            )
        hand_over([str(self.python), *arguments])

    def has(self, needs: list[str], module: str | None = None) -> bool:
        packages = self._packages()
        if packages is None or self.unfinished.exists():
            return False
        if module:  # it is needed, whatever its condition says
            needs = [*needs, needs[-1].partition(";")[0]]
        return not missing(needs, [packages, *sys.path] if self.is_running else [packages])

    def _packages(self) -> Path | None:
        """Return its site-packages, or None if it has no Python that we can use."""
        if self.is_running:
            return Path(sysconfig.get_path("purelib"))
        try:
            settings = (self.folder / "pyvenv.cfg").read_text("utf-8", "replace")
        except OSError:
            return None
        home = re.search(r"^home = (.*)", settings, re.M)
        stated = re.search(r"^version\w* = 3\.(\d+)", settings, re.M)
        if not home or not stated or int(stated[1]) < 10 or not os.access(self.python, os.X_OK):
            return None
        if os.name == "nt" and not os.path.lexists(Path(home[1], "python.exe")):
            return None
        # Its Python may be another kind than ours, as in lib/python3.14t or lib/pypy3.11.
        library = "Lib" if os.name == "nt" else f"lib/*3.{stated[1]}*"
        return min(self.folder.glob(f"{library}/site-packages"), default=None)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Keep two commands from setting up at once. The system unlocks if we are killed."""
        self.folder.mkdir(exist_ok=True)
        with (self.folder / "lock").open("w") as lock:
            if sys.platform == "win32":
                import msvcrt

                while True:
                    with suppress(OSError):  # it gives up after ten seconds
                        msvcrt.locking(lock.fileno(), msvcrt.LK_LOCK, 1)
                        break
            else:
                import fcntl

                with suppress(OSError):  # some network drives have no locks
                    fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _set_up(self, needs: list[str], module: str | None) -> None:
        interrupted = self.unfinished.exists()
        works = self._packages() is not None and is_new_enough([str(self.python)])
        if interrupted:
            _say("The last set-up did not finish, so it starts again.")
        elif works:
            names = module or ", ".join(map(name_in, missing(needs, [self._packages() or ""])))
            _say(f"This needs {names}. Installing into .venv; this happens only once.")
        elif (self.folder / "pyvenv.cfg").exists():
            _say("The Python in .venv is too old or is gone, so .venv is set up again.")
        else:
            _say("Some packages are missing. Setting them up in .venv; this happens only once.")
        self.log.write_text("")
        if not self.is_running and (interrupted or not works):
            self._create()
        packages = self._packages() or self.folder
        if not (packages / "pip").is_dir():
            self._run("Preparing pip", "-m", "ensurepip", "--default-pip")
        options = ["--no-user", "--prefer-binary", "--disable-pip-version-check", "--retries=2"]
        options += ["--ignore-installed"] * (interrupted and self.is_running)
        self._install(needs, options, module)
        # Relative, since Python on Windows cannot read an accented letter in this file.
        (packages / "course.pth").write_text(os.path.relpath(ROOT, packages))
        self.unfinished.unlink(missing_ok=True)
        if self.is_running and not self.has(needs, module):
            raise _NoBuild(module or "a package")
        _say("The set-up is done.")

    def _install(self, needs: list[str], options: list[str], module: str | None) -> None:
        """Do without a package that has a condition and no build, until a command needs it.

        No condition can say "but not on a free-threaded Python".
        """
        try:
            self._run("Looking for the packages", "-m", "pip", "install", *options, *needs)
        except _NoBuild as lack:
            rest = [need for need in needs if ";" not in need or name_in(need) != lack.package]
            if rest == needs or (module and name_in(needs[-1]) == lack.package):
                raise
            self._install(rest, options, module)

    def _create(self) -> None:
        import shutil

        if not (find_spec("venv") and find_spec("ensurepip")):
            raise UsageError(
                "this Python cannot make an environment, since its venv module is not installed."
                f" On Debian or Ubuntu, run: sudo apt install python3.{sys.version_info[1]}-venv"
            )
        import venv

        self.unfinished.touch()
        for part in ("bin", "lib", "Scripts", "Lib"):
            shutil.rmtree(self.folder / part, ignore_errors=True)
        venv.create(self.folder, symlinks=os.name != "nt")
        (self.folder / ".gitignore").write_text("*\n")

    def _run(self, title: str, *arguments: str) -> None:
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
        return _NoBuild(name_in(lacking[1]), details)
    else:
        why = "the packages could not be installed. Run the command again."
    return UsageError(f"{why} {details}")


class _NoBuild(UsageError):
    def __init__(self, package: str, details: str = "") -> None:
        kind = "free-threaded Python" if sysconfig.get_config_var("Py_GIL_DISABLED") else "Python"
        super().__init__(
            f"{package} is not offered for {kind} 3.{sys.version_info[1]} on this kind of computer."
            f" Delete .venv, and run the command with another version of Python. {details}".strip()
        )
        self.package = package


def _say(line: str) -> None:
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
            _say(f"  {step}")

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
