"""The Gridworld of a demo, which makes the same few moves many thousands of times."""

from rlcourse.classic.mdp import State
from rlcourse.worlds import gridworld

MOST_REMEMBERED = 100_000  # moves; about 60 MB


class Gridworld(gridworld.Gridworld):
    """Works out each move once, so its cells must not change.

    It keeps the classic name because students read that in their error messages.
    """

    def __init__(self, grid: gridworld.Grid) -> None:
        super().__init__(grid)
        self._outcomes: dict[tuple[State, str, float], list[tuple[State, float]]] = {}

    def getTransitionStatesAndProbs(self, state: State, action: str) -> list[tuple[State, float]]:
        try:
            return self._outcomes[state, action, self.noise].copy()
        except (KeyError, TypeError):  # a new move, or an illegal one
            pass
        outcomes = super().getTransitionStatesAndProbs(state, action)
        if len(self._outcomes) < MOST_REMEMBERED:
            self._outcomes[state, action, self.noise] = outcomes.copy()
        return outcomes
