"""The part of the classic tests that runs beside your agent. It knows no expected value."""

import random
from typing import Any

from rlcourse.classic import util
from rlcourse.classic.featureExtractors import CoordinateExtractor
from rlcourse.harness import PacmanGames, new_game
from rlcourse.worlds.pacman import DirectionalGhost, GameState, RandomGhost, play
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


class Player(PacmanGames):
    """Trains an agent, and then follows one game at a time, with all of an agent's hooks."""

    def __init__(self, agent: Any, maze: list[str], ghost_class: str, most_ghosts: int) -> None:
        super().__init__(agent, maze, 1, most_ghosts)
        rng = random.Random(random.getrandbits(64))
        self._start, self._ghosts = new_game(maze, rng, GHOSTS[ghost_class], most_ghosts)

    def train(self, games: int, max_moves: int) -> None:
        for _ in range(games):
            play(self._start, self.agent, self._ghosts, max_moves)

    def begin(self) -> None:
        self.states = [self._start]
        self._tell("registerInitialState", self._start)

    def choose(self, state: GameState) -> Any:
        return super().choose(self._tell("observationFunction", state))

    def end(self, last_round: list[str]) -> None:
        self.follow(0, last_round)
        self._tell("final", self.states[0])

    def _tell(self, hook: str, state: GameState) -> Any:
        return getattr(self.agent, hook, lambda state: state)(state)
