"""The control lab: the tabular methods of Sutton and Barto's chapters 2, 6 and 8.

The handout states every rule that is graded. Question 3 is in qlearningAgents.py.
"""

if __name__ == "__main__":  # Leave this here. It makes your editor's Run button work.
    import pathlib, subprocess, sys

    grader = pathlib.Path(__file__).resolve().parents[2] / "grader.py"
    sys.exit(subprocess.call([sys.executable, grader, __file__]))

import math
import random
from typing import Any

import util
from qlearningAgents import QLearningAgent

State = Any
Action = Any


class BanditAgent:
    """Chooses epsilon-greedily among the arms 0 to `arms` - 1."""

    def __init__(self, arms: int, epsilon: float) -> None:
        self.arms = arms
        self.epsilon = epsilon
        # Set up what you need to know about each arm here.

    def getQValue(self, arm: int) -> float:
        """Return the mean of the rewards that this arm has paid, or 0.0 if it is untried."""
        raise NotImplementedError("BanditAgent.getQValue (q1)")

    def update(self, arm: int, reward: float) -> None:
        """Learn that a pull of `arm` has paid `reward`."""
        raise NotImplementedError("BanditAgent.update (q1)")

    def getAction(self) -> int:
        """Return any arm with probability epsilon, and otherwise a best one."""
        raise NotImplementedError("BanditAgent.getAction (q1)")


class UCBAgent(BanditAgent):
    """Chooses the arm whose upper confidence bound is highest."""

    def __init__(self, arms: int, c: float) -> None:
        super().__init__(arms, epsilon=0.0)
        self.c = c

    def getAction(self) -> int:
        """Return an untried arm if there is one, and otherwise one with the highest bound."""
        raise NotImplementedError("UCBAgent.getAction (q1)")


def td_update(
    values: list[float],
    state: int,
    reward: float,
    next_state: int | None,
    alpha: float,
    gamma: float,
) -> None:
    """Change `values` by one step of TD(0). `next_state` is None if the episode has ended."""
    raise NotImplementedError("td_update (q2)")


def mc_update(
    values: list[float], episode: list[tuple[int, float]], alpha: float, gamma: float
) -> None:
    """Change `values` by first-visit Monte Carlo.

    `episode` lists each state in turn, with the reward for the step that left it.
    """
    raise NotImplementedError("mc_update (q2)")


class SarsaAgent(QLearningAgent):
    """Learns from the action that it really takes next."""

    def __init__(self, **args: Any) -> None:
        super().__init__(**args)
        # Set up a place to remember the next action here.

    def startEpisode(self) -> None:
        """Begin an episode. The last one may have been cut off after any step."""
        super().startEpisode()
        # Forget the next action here.

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Draw the next action, and learn from its Q-value."""
        raise NotImplementedError("SarsaAgent.update (q4)")

    def getAction(self, state: State) -> Action:
        """Return the action that `update` has drawn, once. If there is none, draw one."""
        raise NotImplementedError("SarsaAgent.getAction (q4)")


class ExpectedSarsaAgent(QLearningAgent):
    """Learns from what its next action is worth on average."""

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Learn from the expected Q-value of an epsilon-greedy action in `nextState`."""
        raise NotImplementedError("ExpectedSarsaAgent.update (q5)")


class DoubleQAgent(QLearningAgent):
    """Keeps two tables. One picks the best next action, and the other says what it is worth."""

    def __init__(self, **args: Any) -> None:
        super().__init__(**args)
        # Set up your two tables here.

    def getQValues(self, state: State, action: Action) -> tuple[float, float]:
        """Return Q1(state, action) and Q2(state, action)."""
        raise NotImplementedError("DoubleQAgent.getQValues (q6)")

    def getQValue(self, state: State, action: Action) -> float:
        """Return the mean of the two Q-values. The agent acts on this."""
        raise NotImplementedError("DoubleQAgent.getQValue (q6)")

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Let a coin pick one table, and update that one."""
        raise NotImplementedError("DoubleQAgent.update (q6)")


class DynaQAgent(QLearningAgent):
    """Remembers what each action did, and learns from those memories between real steps."""

    def __init__(self, planningSteps: int | str = 5, **args: Any) -> None:
        super().__init__(**args)
        self.planningSteps = int(planningSteps)
        # Set up your model here.

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Learn from the step, store it in the model, and replay `planningSteps` stored steps."""
        raise NotImplementedError("DynaQAgent.update (q7)")


# Functions of your own can go here.
