"""Question 3: the Q-learning agent that the agents of controlLab.py extend.

If you have written a qlearningAgents.py for another assignment, copy it over this file.
"""

import random
from typing import Any

import util
from learningAgents import ReinforcementAgent

# A state or an action can be anything that works as a dictionary key.
State = Any
Action = Any


class QLearningAgent(ReinforcementAgent):
    """Learns one Q-value for each pair of a state and an action.

    It inherits these, and the three numbers can change while it runs:
        self.alpha                    the learning rate
        self.discount                 gamma
        self.epsilon                  the probability of exploring
        self.getLegalActions(state)   the actions on offer; none in a terminal state
    """

    def __init__(self, **args: Any) -> None:
        super().__init__(**args)
        # BEGIN SOLUTION: Set up a place to keep your Q-values here.
        self.qValues: dict[tuple[State, Action], float] = {}
        # END SOLUTION

    def getQValue(self, state: State, action: Action) -> float:
        """Return Q(state, action), which is 0.0 until that pair has been updated."""
        # BEGIN SOLUTION q3
        return self.qValues.get((state, action), 0.0)
        # END SOLUTION

    def getValue(self, state: State) -> float:
        """Return the largest Q-value among the legal actions, or 0.0 if there are none."""
        # BEGIN SOLUTION q3
        values = [self.getQValue(state, action) for action in self.getLegalActions(state)]
        return max(values, default=0.0)
        # END SOLUTION

    def getPolicy(self, state: State) -> Action:
        """Return a best legal action, with ties broken at random, or None if there are none."""
        # BEGIN SOLUTION q3
        actions = self.getLegalActions(state)
        if not actions:
            return None
        values = [self.getQValue(state, action) for action in actions]
        best = max(values)
        return random.choice([a for a, value in zip(actions, values, strict=True) if value == best])
        # END SOLUTION

    def getAction(self, state: State) -> Action:
        """Return any legal action with probability epsilon, and the policy's otherwise."""
        # BEGIN SOLUTION q3
        actions = self.getLegalActions(state)
        if util.flipCoin(self.epsilon) and actions:
            return random.choice(actions)
        return self.getPolicy(state)
        # END SOLUTION

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Learn from one step: taking `action` in `state` led to `nextState` and paid `reward`."""
        # BEGIN SOLUTION q3
        old = self.getQValue(state, action)
        target = reward + self.discount * self.getValue(nextState)
        self.qValues[state, action] = old + self.alpha * (target - old)
        # END SOLUTION
