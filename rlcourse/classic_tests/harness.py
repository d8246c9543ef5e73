"""The part of the classic tests that runs beside your agent. It knows no expected value."""

import random
from typing import Any

from rlcourse.classic import util
from rlcourse.classic.featureExtractors import CoordinateExtractor
from rlcourse.harness import after_round, new_game
from rlcourse.worlds.pacman import DirectionalGhost, RandomGhost, play
from rlcourse.worlds.pacman.ghostAgents import GhostAgent

GHOSTS: dict[str, type[GhostAgent]] = {
    "RandomGhost": RandomGhost,
    "DirectionalGhost": DirectionalGhost,
}


def classic_coordinates(state: Any, action: Any) -> list[object]:
    """Quirk: the classic CoordinateExtractor reads x twice, and the solutions depend on that."""
    return [state, f"x={state[0]}", f"y={state[0]}", f"action={action}"]


def use_classic_coordinates() -> None:
    def getFeatures(self: object, state: Any, action: Any) -> util.Counter:
        return util.Counter(dict.fromkeys(classic_coordinates(state, action), 1.0))

    CoordinateExtractor.getFeatures = getFeatures  # type: ignore[method-assign]


class Player:
    """Trains an agent, and then shows it each position of the games that the judge scores."""

    def __init__(self, agent: Any, maze: list[str], ghost_class: str, most_ghosts: int) -> None:
        rng = random.Random(random.getrandbits(64))
        self._start, self._ghosts = new_game(maze, rng, GHOSTS[ghost_class], most_ghosts)
        self._agent, self._state = agent, self._start

    def train(self, games: int, max_moves: int) -> None:
        for _ in range(games):
            play(self._start, self._agent, self._ghosts, max_moves)

    def begin(self) -> None:
        self._state = self._start
        self._tell("registerInitialState")

    def choose(self, last_round: list[str]) -> Any:
        self._state = after_round(self._state, last_round)
        return self._agent.getAction(self._tell("observationFunction"))

    def end(self, last_round: list[str]) -> None:
        self._state = after_round(self._state, last_round)
        self._tell("final")

    def _tell(self, hook: str) -> Any:
        return getattr(self._agent, hook, lambda state: state)(self._state)
