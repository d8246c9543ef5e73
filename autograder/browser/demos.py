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

from msgspec import Struct

from autograder.browser.host import Host, next_event, own_frames, tell, ticking
from autograder.model.assignment import Assignment
from autograder.submission.source import (
    compile_file,
    describe_error,
    format_frames,
    make_importable,
)
from autograder.support.errors import UsageError, choose
from autograder.workspace_hooks import library_hooks

_GRADERS = ("grader.py", "autograder.py")
_IDLE_SECONDS = 1.0  # a demo that waits this long at once is paused or finished
_WHEREABOUTS_SECONDS = 0.25


class Ending(Struct):
    failed: bool
    story: str = ""  # what went wrong in the student's code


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
        self._has_progressed = False
        self._is_own_script = False

    def run(self, command: str) -> Ending:
        try:
            self._start(command)
        except SystemExit as error:
            return self._exited(error)
        except UsageError as error:
            return _failure(f"error: {error}")
        except BaseException as error:
            return _failure(self._describe(error) or "".join(traceback.format_exception(error)))
        finally:
            self._send_new_files()
        return Ending(failed=False)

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
        self._is_own_script = script.is_relative_to(self._assignment.student)
        import_ahead(self._assignment)
        for hooks in library_hooks(self._assignment):
            hooks.connect(self)
        make_importable(str(self._assignment.student))
        main = sys.modules["__main__"] = ModuleType("__main__")
        main.__file__ = str(script)
        sys.argv = [str(script), *words[1:]]
        self._watch_output()
        with ticking(self._send_whereabouts):
            exec(compile_file(script), vars(main))

    def _scripts(self) -> dict[str, Path]:
        """Return the launchers and the student's own files. The page itself does the grading."""
        paths = [*self._assignment.student.glob("*.py"), *self._root.glob("*.py")]
        return {path.name: path for path in sorted(paths) if path.name not in _GRADERS}

    def _exited(self, error: SystemExit) -> Ending:
        """A script may end itself. But code that a launcher runs must not end the launcher."""
        story = self._describe(error)
        if hasattr(error, "not_written"):  # such a stub prints its own name
            return Ending(failed=True, story=story)
        if story and not self._is_own_script:
            return _failure(story)
        if not isinstance(error.code, int | None):
            return _failure(str(error.code))
        # A launcher that has explained such an exit passes on its status, which may be 0.
        explained = "" if self._is_own_script else self._describe(error.__context__ or error)
        return Ending(failed=bool(error.code or explained), story=explained)

    def _describe(self, error: BaseException) -> str:
        """Describe an error that came from the student's files; "" for any other."""
        own = {str(path) for path in self._assignment.student.rglob("*.py")}
        files = {frame.filename for frame in traceback.extract_tb(error.__traceback__)}
        return describe_error(error, own) if files & own or isinstance(error, SyntaxError) else ""

    def _watch_output(self) -> None:
        """What the library prints shows that a run goes on. An endless loop can print too."""
        write, folder = sys.stdout.write, f"{self._assignment.student}/"

        def write_and_note(text: str) -> int:
            files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
            self._has_progressed |= not any(file.startswith(folder) for file in files)
            return write(text)

        vars(sys.stdout)["write"] = write_and_note

    def _send_whereabouts(self, frame: FrameType | None) -> None:
        """Let the page name the line if the run stops showing anything."""
        if time.monotonic() >= self._next_whereabouts:
            self._next_whereabouts = time.monotonic() + _WHEREABOUTS_SECONDS
            frames = own_frames(frame, str(self._assignment.student))
            where = format_frames(frames)
            tell(self._host, "whereabouts", where=where, hasProgressed=self._has_progressed)
            self._has_progressed = False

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


def _failure(story: str) -> Ending:
    print(story, file=sys.stderr)
    return Ending(failed=True, story=story)
