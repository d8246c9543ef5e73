"""An environment: a world that an agent can only get to know by acting in it."""

from collections.abc import Sequence

from rlcourse.classic.mdp import Action, State


class Environment:
    """Keeps the current state, and answers each action with the next state and a reward."""

    def getCurrentState(self) -> State:
        raise NotImplementedError

    def getPossibleActions(self, state: State) -> Sequence[Action]:
        """Return the actions that are legal in `state`; none once the episode is over."""
        raise NotImplementedError

    def doAction(self, action: Action) -> tuple[State, float]:
        """Take one step from the current state, and return (nextState, reward)."""
        raise NotImplementedError

    def reset(self) -> None:
        """Go back to the start state."""
        raise NotImplementedError

    def isTerminal(self) -> bool:
        """Return whether the episode is over."""
        return not self.getPossibleActions(self.getCurrentState())
