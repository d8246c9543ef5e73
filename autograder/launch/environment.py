"""The private environment, .venv: making it, repairing it, and starting its Python."""

import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from autograder.launch.installer import Installer, NoBuild, say
from autograder.launch.old_python import hand_over, is_new_enough
from autograder.launch.requirements import missing, name_in
from autograder.support.errors import UsageError
from autograder.support.project import PRIVATE_ENVIRONMENT, ROOT, in_private_environment


class PrivateEnvironment:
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
            say("The last set-up did not finish, so it starts again.")
        elif works:
            names = module or ", ".join(map(name_in, missing(needs, [self._packages() or ""])))
            say(f"This needs {names}. Installing into .venv; this happens only once.")
        elif (self.folder / "pyvenv.cfg").exists():
            say("The Python in .venv is too old or is gone, so .venv is set up again.")
        else:
            say("Some packages are missing. Setting them up in .venv; this happens only once.")
        self.log.write_text("")
        if not self.is_running and (interrupted or not works):
            self._create()
        packages = self._packages() or self.folder
        installer = Installer(self.python, packages, self.log, self.unfinished)
        installer.install(needs, module, repair=interrupted and self.is_running)
        # Relative, since Python on Windows cannot read an accented letter in this file.
        (packages / "course.pth").write_text(os.path.relpath(ROOT, packages))
        self.unfinished.unlink(missing_ok=True)
        if self.is_running and not self.has(needs, module):
            raise NoBuild(module or "a package")
        say("The set-up is done.")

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
