"""Flat imports: `import util` and `from game import *` reach the course's own modules.

The names are served ahead of the search path, so a stale util.py beside a submission shadows
nothing, and nothing called `util` or `game` has to be installed.
"""

import sys
from collections.abc import Sequence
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
    "model": "rlcourse.classic.unused",
    "nn": "rlcourse.classic.unused",
    "util": "rlcourse.classic.util",
    "valueIterationAgents": "rlcourse.classic.default_planner",
    "crawler": "rlcourse.worlds.crawler",
    "gridworld": "rlcourse.worlds.gridworld",
    "ghostAgents": "rlcourse.worlds.pacman.ghostAgents",
    "layout": "rlcourse.worlds.pacman.layout",
    "pacman": "rlcourse.worlds.pacman",
    "pacmanAgents": "rlcourse.worlds.pacman.pacmanAgents",
}


class _FlatImporter:
    """Answers an import of a flat name with the library module that it stands for."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in FLAT_NAMES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(FLAT_NAMES[module.__name__])


_IMPORTER = _FlatImporter()


def install() -> None:
    """Make the flat names importable."""
    if _IMPORTER not in sys.meta_path:
        sys.meta_path.insert(0, _IMPORTER)


def load_student_file(path: Path) -> ModuleType:
    """Run a student's file, with the flat names at its disposal."""
    install()
    return load_module(path)
