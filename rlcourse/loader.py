"""Flat imports: `import util` and `from game import *` reach the course's own modules.

These names are served ahead of the search path, so a stale util.py beside a submission shadows
nothing, and nothing called `util` or `game` has to be installed. The exceptions are the files
that students write in some editions of the project: for those, the student's own file comes first.
"""

import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from autograder.submission.empty_functions import CONSTRUCTORS_WORK
from autograder.submission.source import StudentLoader, load_module, make_importable

FLAT_NAMES = {
    "backend": "rlcourse.classic.backend",
    "environment": "rlcourse.classic.environment",
    "featureExtractors": "rlcourse.classic.featureExtractors",
    "game": "rlcourse.classic.game",
    "learningAgents": "rlcourse.classic.learningAgents",
    "mdp": "rlcourse.classic.mdp",
    "nn": "rlcourse.classic.nn",
    "util": "rlcourse.classic.util",
    "crawler": "rlcourse.worlds.crawler",
    "gridworld": "rlcourse.worlds.gridworld",
    "deepQLearningAgents": "rlcourse.worlds.pacman.deepQLearningAgents",
    "ghostAgents": "rlcourse.worlds.pacman.ghostAgents",
    "layout": "rlcourse.worlds.pacman.layout",
    "pacman": "rlcourse.worlds.pacman",
    "pacmanAgents": "rlcourse.worlds.pacman.pacmanAgents",
}
# What a name gives if the student has no such file. None is an empty module: some classic stubs
# import `model`, and never use it.
DEFAULT_NAMES = {
    "model": None,
    "valueIterationAgents": "rlcourse.classic.default_planner",
}
# The classic project's windows and grader. Files import these, often by an editor's mistake, and
# hardly ever use them. So the import succeeds, and only a call fails.
ABSENT_NAMES = (
    "grading", "graphicsCrawlerDisplay", "graphicsDisplay", "graphicsGridworldDisplay",
    "graphicsUtils", "keyboardAgents", "projectParams", "reinforcementTestClasses", "testClasses",
    "testParser", "textDisplay", "textGridworldDisplay",
)  # fmt: skip
PYTORCH_REFUSED = (
    "this model.py is written for PyTorch, which is not supported; build DeepQNetwork from `nn`"
)


def _is_asked_for_by(module: str) -> bool:
    """Tell whether the import that is under way began in that module."""
    return any(frame.f_globals.get("__name__") == module for frame, _ in traceback.walk_stack(None))


class _FlatFinder:
    """Answers an import of a flat name with the module that it stands for."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in FLAT_NAMES:
            return self._alias(name, FLAT_NAMES[name])
        if name == "torch" and _is_asked_for_by("model"):
            raise ImportError(PYTORCH_REFUSED, name=name)
        if name not in DEFAULT_NAMES:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:
            default = DEFAULT_NAMES[name]
            if default is None:
                return ModuleSpec(name, None, is_package=True)  # like an empty folder
            return self._alias(name, default)
        if isinstance(spec.loader, StudentLoader):
            spec.loader = _OnFirstUse(name, spec.loader.path)
            return spec
        return None

    def _alias(self, name: str, library_name: str) -> ModuleSpec:
        return ModuleSpec(name, self, loader_state=library_name)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        sys.modules[module.__name__] = import_module(module.__spec__.loader_state)


class _OnFirstUse(StudentLoader):
    """Runs a file only when a name in it is needed, so an import that is never used cannot fail.

    importlib's LazyLoader would run it at a second `import`, which comes with every fresh agent.
    """

    def exec_module(self, module: ModuleType) -> None:
        def load(name: str) -> Any:
            if name.startswith("__") and name != "__all__":  # the import system is asking
                raise AttributeError(name)
            del vars(module)["__getattr__"]
            try:
                StudentLoader.exec_module(self, module)
            except BaseException:
                vars(module)["__getattr__"] = load
                raise
            return getattr(module, name)

        vars(module)["__getattr__"] = load


class _AbsentFinder:
    """Answers last, so that a student's own file of such a name is used."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_absent = name in ABSENT_NAMES and path is None
        return ModuleSpec(name, self) if is_absent else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        def placeholder(name: str) -> Any:
            if name.startswith("__"):  # the import system is asking
                raise AttributeError(name)

            def refuse(*args: object, **keywords: object) -> NoReturn:
                raise ModuleNotFoundError(
                    f"this course has no {module.__name__}.{name}, since it draws and grades in"
                    " its own way; remove the call"
                )

            return refuse

        vars(module)["__getattr__"] = placeholder


_FINDER, _ABSENT_FINDER = _FlatFinder(), _AbsentFinder()


def install() -> None:
    """Make the flat names importable."""
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
        sys.meta_path.append(_ABSENT_FINDER)
    CONSTRUCTORS_WORK.add("runValueIteration")  # whose classic stub is only a string


def load_student_file(path: Path) -> ModuleType:
    """Run a student's file. It can import the flat names, and the student's files beside it."""
    install()
    make_importable(str(path.parent.resolve()))
    return load_module(path)
