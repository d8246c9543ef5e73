"""Loading a student's file by path, and describing what goes wrong in it."""

import io
import linecache
import re
import sys
import tokenize
import traceback
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

from autograder.library_names import LIBRARY_NAMES

MAX_FRAMES = 4
NOT_WRITTEN = "Not written yet: "

_UTF_16 = 'the file is saved as UTF-16 ("Unicode") or is not text; save it as UTF-8'
_PYTHON_2 = re.compile(
    r"Missing parentheses in call to|multiple exception types must be"
    r"|name '(xrange|unicode|raw_input|basestring|cmp)' is not defined"
    r"|no attribute '(has_key|iteritems|itervalues|iterkeys|maxint)'"
)
_PYTHON_2_LINE = re.compile(r"^\s*(print\s+[^\s(=]|raise\s+\w+\s*,|except\s+[\w.]+\s*,)|<>")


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


def load_module(path: Path) -> ModuleType:
    """Run a file afresh as the module that its name spells."""
    module = ModuleType(path.stem)
    module.__file__ = str(path)
    sys.modules[path.stem] = module
    try:
        exec(compile_file(path), vars(module))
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
    if "\0" in source:
        raise SyntaxError(_UTF_16, (filename, 1, None, None))
    return compile(source, filename, "exec", dont_inherit=True)


def unwritten_part(error: BaseException) -> str:
    """Name the function that is still a stub, if that is what the exception reports.

    A stub raises NotImplementedError with that name, or any exception that has `not_written`.
    """
    if isinstance(error, NotImplementedError):
        return str(error)
    return str(getattr(error, "not_written", ""))


def describe_error(error: BaseException, own_files: Collection[str]) -> str:
    """Describe an exception, showing only the frames that lie in the student's own files."""
    if part := unwritten_part(error):
        return NOT_WRITTEN + part
    frames = format_frames(error_frames(error, own_files))
    return "\n".join(filter(None, [frames, summarize_error(error), _advice(error)]))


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


def _advice(error: BaseException) -> str:
    line = (error.text or "") if isinstance(error, SyntaxError) else ""
    if _PYTHON_2.search(str(error)) or _PYTHON_2_LINE.search(line):
        return "This line is Python 2, and the course runs on Python 3."
    if isinstance(error, SyntaxError) and "\N{REPLACEMENT CHARACTER}" in str(error):
        return "The file is not saved as UTF-8, so an accented letter cannot be read."
    if isinstance(error, TabError):
        return "Python 2 let tabs and spaces mix; Python 3 needs one or the other."
    if type(error) is SystemExit:
        return "Your code tried to end the program. Return a value instead of calling exit()."
    if isinstance(error, MemoryError):
        return "Your code ran out of memory. Look for a collection that never stops growing."
    return ""
