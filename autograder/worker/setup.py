"""What a worker is told when it starts, and the preparation that comes before student code."""

import builtins
import importlib
import io
import json
import os
import pkgutil
import sys
import sysconfig
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, NoReturn

# What Python and common packages read, beyond their own folders.
SYSTEM_FILES = (
    "/dev/urandom",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/lib",
    "/lib64",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
)


class Imports(NamedTuple):
    """How the library is made ready. It is the same for all submissions to an assignment."""

    prepare: str | None
    preload: list[str]
    withhold: list[str]


class Setup(NamedTuple):
    scratch: str  # all that a worker can write; it is emptied before each one starts
    code: str  # inside scratch: the worker's own copy of the submission and the harness
    files: list[str]  # the student's, as paths from `code`
    library: list[str]  # the folders of the packages that student code may import
    imports: Imports
    off_limits: list[str]  # unreadable, even if they lie among Python's own files
    canary: str  # a file that a confined worker must fail to open
    run_as: str | None
    memory_bytes: int
    output_bytes: int
    scratch_bytes: int
    message_bytes: int
    library_copies: list[str]  # those of `files` that come ahead of the library, in a trial

    @classmethod
    def from_json(cls, text: str | bytes) -> "Setup":
        setup = cls(*json.loads(text))
        return setup._replace(imports=Imports(*setup.imports))

    @property
    def own_modules(self) -> set[str]:
        """The top-level names that the files in `code` have."""
        return {"harness", *(name.partition("/")[0].removesuffix(".py") for name in self.files)}


class Order(NamedTuple):
    """What differs from one worker to the next."""

    seconds: float
    imported: list[str]  # library modules that earlier workers asked for
    may_ask_for_imports: bool


class Withholder:
    """Refuses the library modules that would do the student's task."""

    def __init__(self, modules: list[str]) -> None:
        self._modules = modules

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> None:
        if name in self._modules:
            raise ImportError(f"{name} does an assignment's task, so it is not available here")


def prepare(imports: Imports) -> None:
    """Get the library ready for student code."""
    if imports.prepare:
        pkgutil.resolve_name(imports.prepare)()
    for module in imports.preload:
        importlib.import_module(module)


def prepare_process(imports: Imports) -> None:
    """Get the library ready in a process of its own, which from now on can import nothing else."""
    sys.meta_path.insert(0, Withholder(imports.withhold))
    prepare(imports)
    sys.path[:] = library_path()


def move_home(folder: str) -> None:
    os.environ.update(HOME=folder, USERPROFILE=folder, TMPDIR=folder)
    if tempfile := sys.modules.get("tempfile"):
        vars(tempfile)["tempdir"] = None  # a library may have made it settle on another folder


def import_ahead(modules: Iterable[str]) -> None:
    """Import what the student's code asked for. If that fails, the code meets the error itself."""
    for module in modules:
        with suppress(BaseException):
            importlib.import_module(module)


def library_path() -> list[str]:
    """Return the folders on the search path that hold Python's own modules or installed packages.

    The others, such as a course's folder with its solutions, are not for student code.
    """
    python = [Path(sysconfig.get_path(name)) for name in ("stdlib", "platstdlib")]
    python.append(Path(sys.base_prefix, "DLLs"))
    return [
        str(entry)
        for entry in map(Path, sys.path)
        if any(entry.is_relative_to(folder) for folder in python)
        or any(part in ("site-packages", "dist-packages") for part in entry.parts)
        or entry.match("python3*.zip")
    ]


def capped_output(write: Callable[[bytes], int], limit: int) -> io.TextIOWrapper:
    """Return a stream that passes its first `limit` bytes to `write`. Printing never fails."""
    return io.TextIOWrapper(_CappedOutput(write, limit), "utf-8", "replace", write_through=True)


class _CappedOutput(io.RawIOBase):
    name = "<stdout>"

    def __init__(self, write: Callable[[bytes], int], limit: int) -> None:
        self._write, self._room = write, limit

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: bytes) -> int:  # type: ignore[override]
        if self._room > 0:
            with suppress(OSError):
                self._room -= self._write(data[: self._room])
        return len(data)


def take_keyboard_away(replace: Callable[[object, str, object], None] = setattr) -> None:
    """Make a forgotten breakpoint do nothing, and make input() say why it cannot work."""
    replace(builtins, "input", _no_keyboard)
    replace(sys, "stdin", io.StringIO())
    replace(sys, "breakpointhook", _no_debugger)
    if pdb := sys.modules.get("pdb"):
        replace(pdb.Pdb, "set_trace", _no_debugger)
        replace(pdb.Pdb, "interaction", _no_debugger)


def _no_keyboard(prompt: object = "") -> NoReturn:
    raise EOFError("nobody is at the keyboard during grading; remove the call to input()")


def _no_debugger(*args: object, **kwargs: object) -> None:
    print("A breakpoint was passed over; add --debug to stop there.")
