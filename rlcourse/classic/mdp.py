"""A Markov decision process: a world whose rules are known, so that an agent can plan in it."""

from collections.abc import Sequence
from typing import Any

# A state or an action can be anything that works as a dictionary key.
State = Any
Action = Any


class MarkovDecisionProcess:
    """The states S, the actions A(s), the transitions T(s, a, s') and the rewards R(s, a, s').

    Value iteration reads these directly. A Q-learning agent never sees them: it only finds out
    what happens by acting in an `environment.Environment`.
    """

    def getStates(self) -> Sequence[State]:
        """Return every state."""
        raise NotImplementedError

    def getStartState(self) -> State:
        """Return the state that an episode begins in."""
        raise NotImplementedError

    def getPossibleActions(self, state: State) -> Sequence[Action]:
        """Return the actions that are legal in `state`."""
        raise NotImplementedError

    def getTransitionStatesAndProbs(
        self, state: State, action: Action
    ) -> list[tuple[State, float]]:
        """Return where `action` may lead, as (nextState, probability) pairs that sum to 1."""
        raise NotImplementedError

    def getReward(self, state: State, action: Action, nextState: State) -> float:
        """Return the reward for one step."""
        raise NotImplementedError

    def isTerminal(self, state: State) -> bool:
        """Return whether an episode ends in `state`. No reward follows, so its value is 0."""
        raise NotImplementedError
