"""The Gridworld of a demo, which makes the same few moves many thousands of times."""

from collections.abc import Callable

from rlcourse.classic.mdp import State
from rlcourse.worlds import gridworld

MOST_REMEMBERED = 100_000  # moves; about 60 MB


class _LegalActions(dict[State, tuple[str, ...]]):
    """Finds those of a state when it is first asked for them."""

    def __init__(self, find: Callable[[State], tuple[str, ...]]) -> None:
        self._find = find

    def __missing__(self, state: State) -> tuple[str, ...]:
        actions = self[state] = self._find(state)
        return actions


class Gridworld(gridworld.Gridworld):
    """Works out each move once, so its cells must not change.

    It keeps the classic name because students read that in their error messages.
    """

    def __init__(self, grid: gridworld.Grid) -> None:
        super().__init__(grid)
        # The same answers as getPossibleActions. A learner asks for them several times a step.
        self.legal_actions = _LegalActions(self.getPossibleActions).__getitem__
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
