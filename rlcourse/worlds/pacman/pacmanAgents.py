"""Two policies for Pacman that learn nothing, to compare your agents with."""

import random
from collections.abc import Callable

from autograder.support.errors import UsageError
from rlcourse.classic.game import Agent, Directions
from rlcourse.classic.util import lookup
from rlcourse.worlds.pacman.state import GameState


class LeftTurnAgent(Agent):
    """Keeps his left hand on the wall."""

    def getAction(self, state: GameState) -> str:
        ahead = state.getPacmanState().getDirection()
        if ahead == Directions.STOP:
            ahead = Directions.NORTH
        left, right, back = Directions.LEFT, Directions.RIGHT, Directions.REVERSE
        legal = state.getLegalActions()
        for action in (left[ahead], ahead, right[ahead], back[ahead]):
            if action in legal:
                return action
        return Directions.STOP


class GreedyAgent(Agent):
    """Keeps moving, to wherever `evalFn` rates best one move ahead."""

    def __init__(self, evalFn: str = "scoreEvaluation") -> None:
        super().__init__()
        try:
            self.evaluationFunction: Callable[[GameState], float] = lookup(str(evalFn), globals())
        except (NameError, ImportError):
            raise UsageError(
                f"unknown evalFn {evalFn!r}; give scoreEvaluation or module.function"
            ) from None

    def getAction(self, state: GameState) -> str:
        ratings = {
            action: self.evaluationFunction(state.generatePacmanSuccessor(action))
            for action in state.getLegalActions()
            if action != Directions.STOP
        }
        if not ratings:
            return Directions.STOP
        best = max(ratings.values())
        return random.choice([action for action, rating in ratings.items() if rating == best])


def scoreEvaluation(state: GameState) -> float:
    return state.getScore()
