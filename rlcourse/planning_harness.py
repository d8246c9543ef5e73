"""The part of the planning checks that runs beside your agent: an MDP, and agents for it.

It knows no expected value. The judge, in another process, decides what is right.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.submission.source import compile_file, load_module
from rlcourse.classic.mdp import Action, MarkovDecisionProcess, State

# For each state and action, what may follow: (next state, probability, reward).
Steps = Mapping[State, Mapping[Action, Sequence[tuple[State, float, float]]]]


class TableMDP(MarkovDecisionProcess):
    """An MDP that is given as a table. It starts in the first state that has actions."""

    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._fixed_rewards = {}  # of the states in which every step pays the same
        for state, actions in steps.items():
            rewards = {reward for row in actions.values() for _, _, reward in row}
            if len(rewards) <= 1:
                self._fixed_rewards[state] = max(rewards, default=0.0)

    def getStates(self) -> list[State]:
        return list(self._steps)

    def getStartState(self) -> State:
        return next(state for state in self._steps if not self.isTerminal(state))

    def isTerminal(self, state: State) -> bool:
        return not self._steps[state]

    def getPossibleActions(self, state: State) -> tuple[Action, ...]:
        return tuple(self._steps[state])

    def getTransitionStatesAndProbs(
        self, state: State, action: Action
    ) -> list[tuple[State, float]]:
        if action not in self._steps[state]:
            raise ValueError(f"{action!r} is not legal in {state!r}")
        return [(after, probability) for after, probability, _ in self._steps[state][action]]

    def getReward(self, state: State, action: Action, nextState: State) -> float:
        """A step that cannot happen pays 0, unless only the state matters, as in Gridworld."""
        if state in self._fixed_rewards:
            return self._fixed_rewards[state]
        for legal, row in self._steps[state].items():
            for after, _, reward in row:
                if (legal, after) == (action, nextState):
                    return reward
        return 0.0


class Planning:
    """Makes agents of the class `name` that plan in one MDP, each with `extra` more iterations."""

    def __init__(
        self, module: ModuleType, name: str, steps: Steps, options: dict[str, Any], extra: int
    ) -> None:
        self.module, self.name, self.options = module, name, options
        self.steps, self.extra = steps, extra
        self._path = Path(str(module.__file__))
        self._code = compile_file(self._path)

    def make(self, iterations: int) -> None:
        """Make an agent, and keep it as `self.agent`."""
        maker = getattr(self.module, self.name)
        self.agent = maker(TableMDP(self.steps), iterations=iterations + self.extra, **self.options)

    def values(self) -> list[Any]:
        """Return the newest agent's value of each state."""
        return [self.agent.getValue(state) for state in self.steps]

    def plan_afresh(self, iterations: int) -> list[Any]:
        """Run the file again, so that no earlier agent can matter. Make one, and read it."""
        self.module = load_module(self._path, self._code)
        self.make(iterations)
        return self.values()
