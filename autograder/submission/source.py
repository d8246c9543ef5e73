"""Loading a student's file by path, and describing what goes wrong in it."""

import ast
import io
import linecache
import re
import sys
import tokenize
import traceback
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

from autograder.failures import NOT_WRITTEN
from autograder.submission import empty_functions
from autograder.submission.advice import advice, runs_on_import
from autograder.submission.library_names import LIBRARY_NAMES

MAX_FRAMES = 4

_NOT_PYTHON = {
    r"\0": 'the file is saved as UTF-16 ("Unicode") or is not text; save it as UTF-8',
    r"\A\{\\rtf": "the file is saved as rich text; save it as plain text",
    r'\A\s*\{\s*"(cells|metadata|nbformat)"': "the file is a notebook; export it as a script",
}


class Frame(NamedTuple):
    path: str
    line: int
    function: str
    text: str

    @property
    def file(self) -> str:
        """The file as a message names it."""
        return Path(self.path).name


def read_source(path: Path) -> str:
    return decode_source(path.read_bytes())


def decode_source(content: bytes) -> str:
    """Decode a file as Python does, except that a stray byte in a comment does no harm."""
    start = io.BytesIO(content[:1000].decode(errors="replace").encode())
    try:
        encoding, _ = tokenize.detect_encoding(start.readline)
        return io.TextIOWrapper(io.BytesIO(content), encoding, "replace").read()
    except (SyntaxError, LookupError, UnicodeError):  # its `coding` comment is wrong
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace").read()


def load_module(path: Path, code: CodeType | None = None) -> ModuleType:
    """Run a file afresh as the module that its name spells. Given its `code`, it is not read."""
    module = ModuleType(path.stem)
    module.__file__ = str(path)
    sys.modules[path.stem] = module
    try:
        exec(code or compile_file(path), vars(module))
    except BaseException:
        sys.modules.pop(path.stem, None)
        raise
    return module


def make_importable(folder: str) -> None:
    """Let a student's files in `folder` import each other.

    Library modules come first, then these files, and then whatever else is installed.
    """

    def find_in(entry: str) -> FileFinder:
        if not is_own_file(entry, folder):
            raise ImportError
        return FileFinder(entry, (StudentLoader, [".py"]))

    if folder not in sys.path:
        sys.path_hooks.insert(0, find_in)
        sys.path.append(folder)
        _OWN_FINDER.folders.add(folder)
    if _OWN_FINDER not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _OWN_FINDER)


class _OwnFinder:
    """Serves a student's modules ahead of installed packages of the same names.

    Their folder cannot lead the search path: child processes inherit that, and there a stray
    random.py would replace Python's own.
    """

    def __init__(self) -> None:
        self.folders: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is not None or name in LIBRARY_NAMES:
            return None
        spec = PathFinder.find_spec(name, [entry for entry in sys.path if entry in self.folders])
        if spec is None or spec.loader:
            return spec
        # A folder without __init__.py. Python would look for its parts on the whole search path.
        parts = spec.submodule_search_locations = list(spec.submodule_search_locations or ())
        return spec if any(any(Path(part).rglob("*.py")) for part in parts) else None


_OWN_FINDER = _OwnFinder()


def forget_modules(names: Collection[str]) -> dict[str, ModuleType]:
    """Take these top-level modules and their submodules out of `sys.modules`, and return them."""
    loaded = [name for name in sys.modules if name.partition(".")[0] in names]
    return {name: sys.modules.pop(name) for name in loaded}


def is_own_file(path: str, folder: str) -> bool:
    """Tell whether `path` lies in a student's folder, but not in a library there, as in .venv."""
    libraries = [entry for entry in sys.path if Path(folder) in Path(entry).parents]
    file = Path(path)
    return file.is_relative_to(folder) and not any(map(file.is_relative_to, libraries))


class StudentLoader(SourceFileLoader):
    """Reads an imported file just as `load_module` does, and keeps no compiled copy."""

    def get_code(self, fullname: str) -> CodeType:
        return compile_file(Path(self.path))


def compile_file(path: Path) -> CodeType:
    return _compile(read_source(path), str(path))


@lru_cache(maxsize=16)
def _compile(source: str, filename: str) -> CodeType:
    # Tracebacks then quote the text that ran, however the file is encoded.
    linecache.cache[filename] = (len(source), None, io.StringIO(source).readlines(), filename)
    for sign, problem in _NOT_PYTHON.items():
        if re.search(sign, source):
            raise SyntaxError(problem, (filename, 1, None, None))
    with suppress(RecursionError):  # as text, a longer formula can be compiled than as a tree
        tree = ast.parse(source, filename)
        empty_functions.mark(tree)
        return compile(tree, filename, "exec", dont_inherit=True)
    return compile(source, filename, "exec", dont_inherit=True)


def unwritten_part(error: BaseException, own_files: Collection[str]) -> str:
    """Name the function that is still a stub, if that is what the exception reports.

    A stub raises NotImplementedError with that name, or any exception that has `not_written`.
    """
    if runs_on_import(error, own_files):  # that call is what stops the written functions too
        return ""
    if isinstance(error, NotImplementedError):
        return str(error)
    return str(getattr(error, "not_written", ""))


def describe_error(error: BaseException, own_files: Collection[str]) -> str:
    """Show an exception, with advice if there is any."""
    if part := unwritten_part(error, own_files):
        return NOT_WRITTEN + part
    return f"{show_error(error, own_files)}\n{advice(error, own_files)}".rstrip()


def show_error(error: BaseException, own_files: Collection[str]) -> str:
    """Show an exception, with only the frames that lie in the student's own files."""
    return f"{format_frames(error_frames(error, own_files))}\n{summarize_error(error)}".lstrip()


def error_frames(error: BaseException, own_files: Collection[str]) -> list[Frame]:
    """Return the student's frames, outermost first, and then the line of a syntax error."""
    frames = [
        Frame(frame.filename, frame.lineno or 0, frame.name, frame.line or "")
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename in own_files
    ]
    if isinstance(error, SyntaxError) and error.filename:
        text = (error.text or "").strip()
        frames.append(Frame(error.filename, error.lineno or 0, "<module>", text))
    return frames


def summarize_error(error: BaseException) -> str:
    """Return what the exception says of itself, such as "KeyError: 'x'"."""
    words = error.msg if isinstance(error, SyntaxError) and error.filename else error
    return f"{type(error).__name__}: {words}".removesuffix(": ")


def format_frames(frames: Iterable[Frame]) -> str:
    """Show the innermost distinct frames."""
    return "\n".join(
        f"{frame.file}, line {frame.line}"
        + ("" if frame.function == "<module>" else f", in {frame.function}")
        + (f"\n    {frame.text}" if frame.text else "")
        for frame in list(dict.fromkeys(frames))[-MAX_FRAMES:]
    )
