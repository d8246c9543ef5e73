"""Flat imports: `import util` and `from game import *` reach the course's own modules.

Most names are served ahead of the search path, so a stale util.py beside a submission shadows
nothing, and nothing called `util` or `game` has to be installed. The names of files that students
write in some editions of the project are served after it, so the student's own file comes first.
"""

import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from autograder.source import load_module

FLAT_NAMES = {
    "backend": "rlcourse.classic.backend",
    "environment": "rlcourse.classic.environment",
    "featureExtractors": "rlcourse.classic.featureExtractors",
    "game": "rlcourse.classic.game",
    "learningAgents": "rlcourse.classic.learningAgents",
    "mdp": "rlcourse.classic.mdp",
    "util": "rlcourse.classic.util",
    "crawler": "rlcourse.worlds.crawler",
    "gridworld": "rlcourse.worlds.gridworld",
    "ghostAgents": "rlcourse.worlds.pacman.ghostAgents",
    "layout": "rlcourse.worlds.pacman.layout",
    "pacman": "rlcourse.worlds.pacman",
    "pacmanAgents": "rlcourse.worlds.pacman.pacmanAgents",
}
# Some classic stubs import `model` and `nn` and never use them, so an empty module will do.
DEFAULT_NAMES = {
    "model": None,
    "nn": None,
    "valueIterationAgents": "rlcourse.classic.valueIterationAgents",
}


class _FlatImporter:
    """Answers an import of a flat name with the library module that it stands for."""

    def __init__(self, modules: Mapping[str, str | None]) -> None:
        self._modules = modules

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        if self._modules[name] is None:
            return ModuleSpec(name, None, is_package=True)  # like an empty folder
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(str(self._modules[module.__name__]))


_FIRST, _LAST = _FlatImporter(FLAT_NAMES), _FlatImporter(DEFAULT_NAMES)


def install() -> None:
    """Make the flat names importable."""
    if _FIRST not in sys.meta_path:
        sys.meta_path.insert(0, _FIRST)
        sys.meta_path.append(_LAST)


def load_student_file(path: Path) -> ModuleType:
    """Run a student's file, with the flat names at its disposal."""
    install()
    return load_module(path)
