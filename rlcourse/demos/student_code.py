"""Which copy of a student's file a demo runs, and how an error in it is shown."""

import re
import sys
import traceback
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from inspect import signature
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import autograder
import rlcourse
from autograder.model.course import Course
from autograder.submission.source import (
    Frame,
    describe_error,
    format_frames,
    is_own_file,
    make_importable,
    read_source,
    unwritten_part,
)
from autograder.support.errors import UsageError, choose
from rlcourse.display.options import choose_place, open_display, open_error_page
from rlcourse.loader import FLAT_NAMES, load_student_file
from rlcourse.validation import defined

if TYPE_CHECKING:
    from rlcourse.display.player import Display

_LIBRARY = [*autograder.__path__, *rlcourse.__path__]  # a student's folder may contain these

# What -a takes, besides the name of a class.
AGENTS = {
    "q": ("qlearningAgents.py", "QLearningAgent"),
    "value": ("valueIterationAgents.py", "ValueIterationAgent"),
    "asynchvalue": ("valueIterationAgents.py", "AsynchronousValueIterationAgent"),
    "priosweepvalue": ("valueIterationAgents.py", "PrioritizedSweepingValueIterationAgent"),
}
_TITLES = {
    "QLearningAgent": "Q-learning",
    "GridValues": "Value iteration (provided)",
    "ValueIterationAgent": "Value iteration",
    "AsynchronousValueIterationAgent": "Cyclic value iteration",
    "PrioritizedSweepingValueIterationAgent": "Prioritized sweeping",
}


class StudentCode:
    """The files in `--code DIR`, or else in the course's student/ folder."""

    def __init__(self, course: Course, folder: Path | None) -> None:
        self._course = course
        self._tops = [folder] if folder else [layer.student for layer in course.layers]
        self.folder = next(filter(Path.is_dir, self._tops), self._tops[0])
        self._may_run_solution = folder is None
        self._folders: set[str] = set()  # of the files that have been loaded
        self._names: set[str] = set()  # a lab may run a copy of such a file
        self._has_display = False

    def find(self, filename: str, class_name: str | None = None) -> Path:
        """Return the student's file, or a stand-in while the stub is untouched, saying so.

        That is another assignment's copy, if it is edited and has the class, or else the reference.
        """
        copies = self._copies(filename)
        if class_name:  # another assignment's file of this name may be about other classes
            copies.sort(key=lambda p: not (p.parent in self._tops or class_name in class_names(p)))
        if not copies:
            raise UsageError(f"there is no {filename} in {self.folder}")
        if not self._may_run_solution:
            return copies[0]
        if not self._is_stub(copies[0]):
            return copies[0]
        for path in copies[1:]:
            if not self._is_stub(path) and (class_name is None or class_name in class_names(path)):
                self._say_instead(path, copies[0])
                return path
        home = next(each for each in self._course.layers if copies[0].is_relative_to(each.student))
        solution = home.solutions / copies[0].relative_to(home.student)
        if not solution.is_file():
            return copies[0]
        self._say_instead(solution, copies[0])
        return solution

    def has(self, filename: str) -> bool:
        """Tell whether this is one of the student's files. Another assignment's stub is not."""
        return any(p.parent in self._tops or not self._is_stub(p) for p in self._copies(filename))

    def places(self) -> list[Path]:
        """An assignment has a subfolder if another one has files of the same names."""
        names = self._course.assignment_names()
        return [place for top in self._tops for place in (top, *(top / name for name in names))]

    def _copies(self, filename: str) -> list[Path]:
        return [folder / filename for folder in self.places() if (folder / filename).is_file()]

    def _say_instead(self, path: Path, stub: Path) -> None:
        running, untouched = map(self._course.name_of, (path, stub))
        print(f"Running {running}, since {untouched} is still the stub.")

    def _is_stub(self, path: Path) -> bool:
        from autograder.submission.fingerprints import is_stub  # most runs start faster without it

        assignments = map(self._course.checks_of, self._course.assignment_names())
        return any(is_stub(a, path.name, read_source(path)) for a in assignments)

    def load(self, filename: str) -> ModuleType:
        return self.load_path(self.find(filename))

    def load_class(self, filename: str, name: str) -> Any:
        return defined(self.load_path(self.find(filename, name)), name)

    def load_agent(self, name: str, provided: Sequence[str] = ()) -> Any:
        """Return the class that `-a name` means. The demo itself has the `provided` names."""
        if name.casefold() in AGENTS:
            return self.load_class(*AGENTS[name.casefold()])
        files: dict[str, str] = {}
        for folder in self.places():
            for path in filter(Path.is_file, sorted(folder.glob("*.py"))):
                if path.stem not in FLAT_NAMES:
                    files = dict.fromkeys(class_names(path), path.name) | files
        offered = [c for c in files if c.endswith("Agent") or c.casefold() == name.casefold()]
        name = choose("agent", name, [*sorted([*provided, *AGENTS]), *sorted(offered)])
        return self.load_class(files[name], name)

    def load_path(self, path: Path) -> ModuleType:
        """Run a file. It can import its neighbours, and the files in the code folder."""
        path = path.parent.resolve() / path.name
        self._names.add(path.name)
        for folder in (str(path.parent), str(self.folder.resolve())):
            self._folders.add(folder)
            make_importable(folder)
        return load_student_file(path)

    def modules(self) -> list[ModuleType]:
        """Return the student's modules that have been loaded or imported so far."""
        return [
            module
            for module in list(sys.modules.values())
            if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
            and file.startswith(tuple(self._folders))
            and self._is_own(file)
        ]

    def describe(self, error: BaseException) -> str | None:
        """Describe an error that came from the student's files; None for any other."""
        files = {frame.filename for frame in traceback.extract_tb(error.__traceback__)}
        if isinstance(error, SyntaxError):
            files.add(error.filename or "")
        own = set(filter(self._is_own, files))
        # A method that the student's class lacks is reported by the class that it extends.
        return describe_error(error, own) if own or unwritten_part(error, own) else None

    def locate(self, stack: traceback.StackSummary) -> str:
        """Name the lines of the student's files in a stack; "" if it has none."""
        own = [frame for frame in stack if self._is_own(frame.filename)]
        return format_frames(Frame(f.filename, f.lineno or 0, f.name, f.line or "") for f in own)

    def _is_own(self, file: str) -> bool:
        if any(map(Path(file).is_relative_to, _LIBRARY)):
            return False
        return Path(file).name in self._names or any(is_own_file(file, f) for f in self._folders)

    def open_display(self, options: Namespace, **settings: Any) -> "Display":
        """Open the display that the flags ask for, which will show the student's errors."""
        self._has_display = True
        return open_display(options, explain=self.describe, locate=self.locate, **settings)

    @contextmanager
    def display_if_any(self, options: Namespace, **settings: Any) -> Iterator["Display | None"]:
        """Do the same, but yield None if nothing is shown or saved. No drawing code is loaded."""
        if options.save or settings.get("keyboard") or choose_place(options.display) != "none":
            with self.open_display(options, **settings) as display:
                yield display if display.active else None
        else:
            yield None

    @contextmanager
    def errors_explained(self, watching: Namespace | None = None) -> Iterator[None]:
        """End the program with the student's own frames if their code raises or exits.

        `watching` is the flags of a run that is to be shown. Its page then gets even an error
        that comes before the display is open, such as a syntax error.
        """
        try:
            yield
        except KeyboardInterrupt as interrupt:
            if lines := self.locate(traceback.extract_tb(interrupt.__traceback__)):
                print(f"\nYour code was running here:\n{lines}", end="", file=sys.stderr)
            raise
        except (UsageError, BrokenPipeError):
            raise
        except BaseException as error:
            description = self.describe(error)
            if description is None:
                raise
            if watching and not self._has_display and (page := open_error_page(watching)):
                page.fail(description, error)
            if isinstance(error, SystemExit):
                from rlcourse.display.player import Display

                Display().fail(description, error)  # with the status that their code asked for
            sys.exit(description)


def plans(agent_class: Any, *keywords: str) -> bool:
    """Tell whether a class plans in an MDP, or else learns. Refuse one that does neither.

    A learner will be made with `actionFn` and these keywords.
    """
    learns = hasattr(agent_class, "observeTransition")
    rule = "An agent must work as QLearningAgent or ValueIterationAgent does"
    for method in ("getAction", "getPolicy", "getQValue", "getValue"):
        if not hasattr(agent_class, method):
            raise UsageError(f"{agent_class.__name__} has no {method}. {rule}")
    try:
        if learns:
            signature(agent_class).bind(**dict.fromkeys(("actionFn", *keywords)))
        else:
            signature(agent_class).bind("mdp", "discount", "iterations")
    except TypeError as error:
        raise UsageError(f"{agent_class.__name__} cannot be made here ({error}). {rule}") from None
    return not learns


def title_of(agent_class: type) -> str:
    return _TITLES.get(agent_class.__name__, agent_class.__name__)


def class_names(path: Path) -> list[str]:
    """Read a file without running it: a fault in it must not keep other files' agents out."""
    return re.findall(r"^class\s+(\w+)", read_source(path), re.MULTILINE)
