"""Question 3: the Q-learning agent that the agents of controlLab.py extend.

If you have written a qlearningAgents.py for another assignment, copy it over this file.
"""

if __name__ == "__main__":  # Leave this here. It makes your editor's Run button work.
    import pathlib, subprocess, sys

    grader = pathlib.Path(__file__).resolve().parents[2] / "grader.py"
    sys.exit(subprocess.call([sys.executable, grader, __file__]))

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
        # Set up a place to keep your Q-values here.

    def getQValue(self, state: State, action: Action) -> float:
        """Return Q(state, action), which is 0.0 until that pair has been updated."""
        raise NotImplementedError("QLearningAgent.getQValue (q3)")

    def getValue(self, state: State) -> float:
        """Return the largest Q-value among the legal actions, or 0.0 if there are none."""
        raise NotImplementedError("QLearningAgent.getValue (q3)")

    def getPolicy(self, state: State) -> Action:
        """Return a best legal action, with ties broken at random, or None if there are none."""
        raise NotImplementedError("QLearningAgent.getPolicy (q3)")

    def getAction(self, state: State) -> Action:
        """Return any legal action with probability epsilon, and the policy's otherwise."""
        raise NotImplementedError("QLearningAgent.getAction (q3)")

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Learn from one step: taking `action` in `state` led to `nextState` and paid `reward`."""
        raise NotImplementedError("QLearningAgent.update (q3)")
