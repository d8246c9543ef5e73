"""From the names on Pacman's command line to agents that are ready to play."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.support.errors import UsageError, choose
from rlcourse.classic import featureExtractors
from rlcourse.demos.student_code import StudentCode, class_names
from rlcourse.loader import DEFAULT_NAMES, FLAT_NAMES
from rlcourse.validation import defined
from rlcourse.worlds.pacman import GameState
from rlcourse.worlds.pacman.ghostAgents import DirectionalGhost, RandomGhost
from rlcourse.worlds.pacman.pacmanAgents import GreedyAgent, LeftTurnAgent

DEEP_Q_AGENT = "PacmanDeepQAgent"
RATES = ("alpha", "epsilon", "gamma")
EXTRACTORS = ("IdentityExtractor", "LookaheadExtractor", "SimpleExtractor")

# Copies of these may lie beside a submission that was written for the classic project.
_PROVIDED_MODULES = {*FLAT_NAMES, *DEFAULT_NAMES, "keyboardAgents"}


class KeyboardAgent:
    """Turns the way that was last pressed as soon as he can, and until then keeps going."""

    steer: Callable[[], str | None]  # the view provides it

    def registerInitialState(self, state: GameState) -> None:
        self._wanted = self._going = "Stop"

    def getAction(self, state: GameState) -> str:
        self._wanted = self.steer() or self._wanted
        legal = state.getLegalActions()
        self._going = next(way for way in (self._wanted, self._going, "Stop") if way in legal)
        return self._going


class AgentFinder:
    """Finds classes in the *gents.py files of the code folder, this folder and PYTHONPATH."""

    def __init__(self, code: StudentCode) -> None:
        self._code = code
        self._files: dict[str, Path] = {}
        search_path = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        folder, *subfolders = code.places()
        for place in (folder, Path(), *map(Path, search_path), *subfolders):
            for path in sorted(place.glob("*gents.py")):
                if path.is_file() and path.stem not in _PROVIDED_MODULES:
                    for name in class_names(path):
                        self._files.setdefault(name, path)

    def pacman_class(self, name: str) -> type:
        provided: list[type] = [GreedyAgent, KeyboardAgent, LeftTurnAgent]
        if name.casefold() == DEEP_Q_AGENT.casefold():
            provided.append(self._deep_q_class())
        return self._find("agent", name, provided)

    def _deep_q_class(self) -> type:
        """Load the student's network, and only now numpy: other agents start faster without it."""
        self._code.load_class("model.py", "DeepQNetwork")
        from rlcourse.worlds.pacman.deepQLearningAgents import PacmanDeepQAgent

        return PacmanDeepQAgent

    def ghost_class(self, name: str) -> type:
        return self._find("ghost", name, [DirectionalGhost, RandomGhost])

    def build(self, agent_class: type, arguments: dict[str, Any], training_games: int) -> Any:
        """Return an agent made with `-a arguments -x training_games`."""
        known = _parameters(agent_class)
        spelling = {parameter.casefold(): parameter for parameter in known}
        keywords = {spelling.get(key.casefold(), key): value for key, value in arguments.items()}
        _check_numbers(keywords)
        if training_games and "numTraining" in known:
            keywords.setdefault("numTraining", training_games)
        if "extractor" in known and "extractor" in keywords:
            keywords["extractor"] = self._provide_extractor(str(keywords["extractor"]), agent_class)
        try:
            return agent_class(**keywords)
        except TypeError:
            # Only now is a key surely wrong: a constructor may take one out of its **args.
            for key in keywords:
                if not known:
                    raise UsageError(f"{agent_class.__name__} takes no -a arguments") from None
                choose(f"{agent_class.__name__} argument", key, sorted(known))
            raise

    def _find(self, kind: str, name: str, provided: list[type]) -> type:
        classes = {cls.__name__: cls for cls in provided}
        written = [
            found
            for found in self._files
            if found.casefold().endswith(kind) or found.casefold() == name.casefold()
        ]
        name = choose(kind, name, sorted({*classes, *written}))
        if name in classes:
            return classes[name]
        path = self._files[name]
        if path.parent in self._code.places():
            path = self._code.find(path.name, name)
        agent_class: type = defined(self._code.load_path(path), name)
        return agent_class

    def _provide_extractor(self, name: str, agent_class: type) -> str:
        """Put an extractor among the globals where the agent looks it up, and return its name."""
        namespaces = [
            constructor.__globals__
            for constructor in _constructors(agent_class)
            if "extractor" in inspect.signature(constructor).parameters
        ]
        if ":" in name or name.lower().endswith(".py"):
            name, extractors = self._extractors_in_file(name)
        else:
            name = name.removeprefix("featureExtractors.")
            extractors = {each: getattr(featureExtractors, each) for each in EXTRACTORS}
            for namespace in namespaces:
                extractors |= _own_extractors(namespace)
            copy = self._code.folder / "featureExtractors.py"
            if name not in extractors and copy.is_file() and name in class_names(copy):
                raise UsageError(
                    f"your copy of {copy.name} is not used; move {name} to the agent's file"
                )
        name = choose("extractor", name, sorted(extractors))
        for namespace in namespaces:
            namespace[name] = extractors[name]
        return name

    def _extractors_in_file(self, reference: str) -> tuple[str, dict[str, type]]:
        """Split `file.py:Class`, and return the class's name and what the file offers."""
        if reference.lower().endswith(".py"):
            raise UsageError(f"name the class too, as in extractor={reference}:MyExtractor")
        file, _, name = reference.rpartition(":")
        places = (Path(file).expanduser(), self._code.folder / file)
        path = next((place for place in places if place.is_file()), None)
        if path is None:
            raise UsageError(f"there is no extractor file {file}")
        extractors = _own_extractors(vars(self._code.load_path(path)))
        if not extractors:
            raise UsageError(f"{file} defines no class with a getFeatures method")
        return name, extractors


def _own_extractors(namespace: dict[str, Any]) -> dict[str, type]:
    return {
        name: value
        for name, value in namespace.items()
        if isinstance(value, type)
        and hasattr(value, "getFeatures")
        and value.__module__ != featureExtractors.__name__
    }


def _constructors(cls: type) -> list[Any]:
    """Return a class's __init__ and those of its bases, as far as **args carries keywords."""
    chain = []
    for base in cls.__mro__:
        if inspect.isfunction(constructor := vars(base).get("__init__")):
            chain.append(constructor)
            if not inspect.getfullargspec(constructor).varkw:
                break
    return chain


def _parameters(cls: type) -> set[str]:
    specs = map(inspect.getfullargspec, _constructors(cls))
    return {name for spec in specs for name in spec.args[1:] + spec.kwonlyargs} - {"actionFn"}


def _check_numbers(keywords: dict[str, Any]) -> None:
    for name in RATES:
        try:
            in_range = 0 <= float(keywords.get(name, 0)) <= 1
        except ValueError:
            in_range = False
        if not in_range:
            raise UsageError(f"{name} must be a number from 0 to 1, not {keywords[name]!r}")
    if not str(keywords.get("numTraining", 0)).isdecimal():
        raise UsageError(f"numTraining must be a number of games, not {keywords['numTraining']!r}")
