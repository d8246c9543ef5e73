"""Which copy of a student's file a demo runs, and how an error in it is shown."""

import sys
import traceback
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import autograder
import rlcourse
from autograder.course import Course
from autograder.errors import UsageError
from autograder.source import describe_error, is_own_file, make_importable, read_source
from rlcourse.answers import defined
from rlcourse.display.options import open_display, show_error
from rlcourse.loader import load_student_file

if TYPE_CHECKING:
    from rlcourse.display.player import Display

_LIBRARY = [*autograder.__path__, *rlcourse.__path__]  # a student's folder may contain these


class StudentCode:
    """The files in `--code DIR`, or else in the course's student/ folder."""

    def __init__(self, course: Course, folder: Path | None) -> None:
        self._course = course
        self.folder = folder or course.student
        self._may_run_solution = folder is None
        self._folders: set[str] = set()  # of the files that have been loaded
        self._has_display = False

    def find(self, filename: str) -> Path:
        """Return the student's file, or the reference while the stub is untouched, saying so."""
        path = self.folder / filename
        solution = self._course.solutions / filename
        if self._may_run_solution and solution.is_file() and self._is_stub(path):
            print(f"Running solutions/{filename}, since student/{filename} is still the stub.")
            return solution
        if not path.is_file():
            raise UsageError(f"there is no {filename} in {path.parent}")
        return path

    def _is_stub(self, path: Path) -> bool:
        from autograder.fingerprints import is_stub  # most runs start faster without it

        assignments = (self._course.public / name for name in self._course.assignment_names())
        return path.is_file() and any(is_stub(a, path.name, read_source(path)) for a in assignments)

    def load(self, filename: str) -> ModuleType:
        return self.load_path(self.find(filename))

    def load_class(self, filename: str, name: str) -> Any:
        return defined(self.load(filename), name)

    def load_path(self, path: Path) -> ModuleType:
        """Run a file. It can import its neighbours, and the files in the code folder."""
        path = path.parent.resolve() / path.name
        for folder in (str(path.parent), str(self.folder.resolve())):
            self._folders.add(folder)
            make_importable(folder)
        return load_student_file(path)

    def describe(self, error: BaseException) -> str | None:
        """Describe an error that came from the student's files; None for any other."""
        files = {frame.filename for frame in traceback.extract_tb(error.__traceback__)}
        if isinstance(error, SyntaxError):
            files.add(error.filename or "")
        own = set(filter(self._is_own, files))
        return describe_error(error, own) if own else None

    def _is_own(self, file: str) -> bool:
        in_library = any(map(Path(file).is_relative_to, _LIBRARY))
        return not in_library and any(is_own_file(file, folder) for folder in self._folders)

    def open_display(self, options: Namespace, **settings: Any) -> "Display":
        """Open the display that the flags ask for, which will show the student's errors."""
        self._has_display = True
        return open_display(options, explain=self.describe, **settings)

    @contextmanager
    def errors_explained(self, watching: Namespace | None = None) -> Iterator[None]:
        """End the program with the student's own frames if their code raises.

        `watching` is the flags of a run that is to be shown. Its page then gets even an error
        that comes before the display is open, such as a syntax error.
        """
        try:
            yield
        except (UsageError, BrokenPipeError):
            raise
        except Exception as error:
            description = self.describe(error)
            if description is None:
                raise
            if watching and not self._has_display:
                show_error(watching, description)
            sys.exit(description)
