"""Running one of the handout's commands as `python` would, with its view on the page."""

import os
import pkgutil
import shlex
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from types import FrameType, ModuleType

from autograder.assignment import Assignment
from autograder.browser.host import Host, next_event, own_frames, tell, ticking
from autograder.errors import UsageError, choose
from autograder.source import compile_file, describe_error, format_frames, make_importable
from autograder.workspace_hooks import library_hooks

_GRADERS = ("grader.py", "autograder.py")
_IDLE_SECONDS = 1.0  # a demo that waits this long at once is paused or finished
_WHEREABOUTS_SECONDS = 1.0


def import_ahead(assignment: Assignment) -> None:
    """Get the library ready, as a worker does before any student code."""
    library = assignment.manifest.library
    if library.prepare:
        pkgutil.resolve_name(library.prepare)()
    for module in library.preload:
        import_module(module)
    library_hooks(assignment)


class Demo:
    """One run. It is also the channel between the library's live view and the page."""

    def __init__(self, assignment: Assignment, host: Host) -> None:
        self._assignment, self._host = assignment, host
        self._root = assignment.course.root
        self._known = self._files()
        self._next_whereabouts = 0.0

    def run(self, command: str) -> int:
        """Run a command line, and return its exit status."""
        try:
            self._start(command)
        except SystemExit as ending:
            if isinstance(ending.code, int | None):
                return ending.code or 0
            print(ending.code, file=sys.stderr)
        except UsageError as error:
            print(f"error: {error}", file=sys.stderr)
        except Exception as error:
            print(self._describe(error), file=sys.stderr)
        else:
            return 0
        finally:
            self._send_new_files()
        return 1

    def publish(self, message: bytes) -> None:
        tell(self._host, "frame", frame=message.decode())

    def receive(self, timeout: float) -> str:
        if timeout >= _IDLE_SECONDS:
            self._send_new_files()
        tell(self._host, "waiting")
        return next_event(self._host, timeout)

    def _start(self, command: str) -> None:
        try:
            words = shlex.split(command, comments=True)
        except ValueError:
            raise UsageError("a quotation mark in the command is not closed") from None
        if words and words[0] in ("python", "python3", "py", "./run"):
            del words[0]
        scripts = self._scripts()
        script = scripts[choose("program", Path(words[0]).name if words else "", scripts)]
        import_ahead(self._assignment)
        for hooks in library_hooks(self._assignment):
            hooks.connect(self)
        make_importable(str(self._assignment.student))
        main = sys.modules["__main__"] = ModuleType("__main__")
        main.__file__ = str(script)
        sys.argv = [str(script), *words[1:]]
        with ticking(self._send_whereabouts):
            exec(compile_file(script), vars(main))

    def _scripts(self) -> dict[str, Path]:
        """Return the launchers and the student's own files. The page itself does the grading."""
        paths = [*self._assignment.student.glob("*.py"), *self._root.glob("*.py")]
        return {path.name: path for path in sorted(paths) if path.name not in _GRADERS}

    def _describe(self, error: Exception) -> str:
        own = {str(path) for path in self._assignment.student.rglob("*.py")}
        files = {frame.filename for frame in traceback.extract_tb(error.__traceback__)}
        if files & own or isinstance(error, SyntaxError):
            return describe_error(error, own)
        return "".join(traceback.format_exception(error))

    def _send_whereabouts(self, frame: FrameType | None) -> None:
        """Let the page name the line if the run stops showing anything."""
        if time.monotonic() >= self._next_whereabouts:
            self._next_whereabouts = time.monotonic() + _WHEREABOUTS_SECONDS
            frames = own_frames(frame, str(self._assignment.student))
            tell(self._host, "whereabouts", frames=format_frames(frames))

    def _files(self) -> dict[Path, int]:
        files: dict[Path, int] = {}
        for folder, folders, names in os.walk(self._root):
            folders[:] = [
                name for name in folders if not Path(folder, name, "__init__.py").exists()
            ]
            paths = (Path(folder, name) for name in names if not name.endswith(".pyc"))
            files |= {path: path.stat().st_mtime_ns for path in paths}
        return files

    def _send_new_files(self) -> None:
        before, self._known = self._known, self._files()
        for path, changed in self._known.items():
            if before.get(path) != changed:
                name = path.relative_to(self._root).as_posix()
                tell(self._host, "file", name=name, content=path.read_bytes())
