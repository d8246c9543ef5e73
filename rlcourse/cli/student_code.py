"""Which copy of a student's file a demo runs, and how an error in it is shown."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from autograder.course import Course
from autograder.source import describe_error
from autograder.stubs import is_untouched
from rlcourse.errors import InputError
from rlcourse.loader import load_student_file


class StudentCode:
    """The files in `--code DIR`, or else in the course's student/ folder."""

    def __init__(self, course: Course, folder: Path | None) -> None:
        self._course = course
        self._folder = folder
        self._loaded: set[str] = set()

    def find(self, filename: str) -> Path:
        """Return the student's file, or the reference while the stub is untouched, saying so."""
        path = (self._folder or self._course.student) / filename
        solution = self._course.solutions / filename
        if self._folder is None and is_untouched(path, solution):
            print(f"Running solutions/{filename}, since student/{filename} is still the stub.")
            return solution
        if not path.is_file():
            raise InputError(f"there is no {filename} in {path.parent}")
        return path

    def load(self, filename: str) -> ModuleType:
        return self.load_path(self.find(filename))

    def load_path(self, path: Path) -> ModuleType:
        self._loaded.add(str(path))
        return load_student_file(path)

    def describe(self, error: BaseException) -> str | None:
        """Describe an error that came from the student's files; None for any other."""
        files = {frame.filename for frame in traceback.extract_tb(error.__traceback__)}
        if isinstance(error, SyntaxError):
            files.add(error.filename or "")
        return describe_error(error, self._loaded) if files & self._loaded else None

    @contextmanager
    def errors_explained(self) -> Iterator[None]:
        """End the program with the student's own frames if their code raises."""
        try:
            yield
        except (InputError, BrokenPipeError):
            raise
        except Exception as error:
            description = self.describe(error)
            if description is None:
                raise
            sys.exit(description)
