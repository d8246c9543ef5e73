"""The control lab: the tabular methods of Sutton and Barto's chapters 2, 6 and 8.

The handout states every rule that is graded. Question 3 is in qlearningAgents.py.
"""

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
        # BEGIN SOLUTION: Set up what you need to know about each arm here.
        self.means = [0.0] * arms
        self.pulls = [0] * arms
        # END SOLUTION

    def getQValue(self, arm: int) -> float:
        """Return the mean of the rewards that this arm has paid, or 0.0 if it is untried."""
        # BEGIN SOLUTION q1
        return self.means[arm]
        # END SOLUTION

    def update(self, arm: int, reward: float) -> None:
        """Learn that a pull of `arm` has paid `reward`."""
        # BEGIN SOLUTION q1
        self.pulls[arm] += 1
        self.means[arm] += (reward - self.means[arm]) / self.pulls[arm]
        # END SOLUTION

    def getAction(self) -> int:
        """Return any arm with probability epsilon, and otherwise a best one."""
        # BEGIN SOLUTION q1
        if util.flipCoin(self.epsilon):
            return random.randrange(self.arms)
        return random_argmax(self.means)
        # END SOLUTION


class UCBAgent(BanditAgent):
    """Chooses the arm whose upper confidence bound is highest."""

    def __init__(self, arms: int, c: float) -> None:
        super().__init__(arms, epsilon=0.0)
        self.c = c

    def getAction(self) -> int:
        """Return an untried arm if there is one, and otherwise one with the highest bound."""
        # BEGIN SOLUTION q1
        if 0 in self.pulls:
            return random_argmax([n == 0 for n in self.pulls])
        t = sum(self.pulls) + 1
        arms = zip(self.means, self.pulls, strict=True)
        return random_argmax([q + self.c * math.sqrt(math.log(t) / n) for q, n in arms])
        # END SOLUTION


def td_update(
    values: list[float],
    state: int,
    reward: float,
    next_state: int | None,
    alpha: float,
    gamma: float,
) -> None:
    """Change `values` by one step of TD(0). `next_state` is None if the episode has ended."""
    # BEGIN SOLUTION q2
    future = 0.0 if next_state is None else values[next_state]
    values[state] += alpha * (reward + gamma * future - values[state])
    # END SOLUTION


def mc_update(
    values: list[float], episode: list[tuple[int, float]], alpha: float, gamma: float
) -> None:
    """Change `values` by first-visit Monte Carlo.

    `episode` lists each state in turn, with the reward for the step that left it.
    """
    # BEGIN SOLUTION q2
    first_returns = {}
    g = 0.0
    for state, reward in reversed(episode):
        g = reward + gamma * g
        first_returns[state] = g  # an earlier visit replaces a later one
    for state, g in first_returns.items():
        values[state] += alpha * (g - values[state])
    # END SOLUTION


class SarsaAgent(QLearningAgent):
    """Learns from the action that it really takes next."""

    def __init__(self, **args: Any) -> None:
        super().__init__(**args)
        # BEGIN SOLUTION: Set up a place to remember the next action here.
        self.nextAction = None
        # END SOLUTION

    def startEpisode(self) -> None:
        """Begin an episode. The last one may have been cut off after any step."""
        super().startEpisode()
        # BEGIN SOLUTION: Forget the next action here.
        self.nextAction = None
        # END SOLUTION

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Draw the next action, and learn from its Q-value."""
        # BEGIN SOLUTION q4
        self.nextAction = super().getAction(nextState)
        future = 0.0 if self.nextAction is None else self.getQValue(nextState, self.nextAction)
        old = self.getQValue(state, action)
        self.qValues[state, action] = old + self.alpha * (reward + self.discount * future - old)
        # END SOLUTION

    def getAction(self, state: State) -> Action:
        """Return the action that `update` has drawn, once. If there is none, draw one."""
        # BEGIN SOLUTION q4
        drawn, self.nextAction = self.nextAction, None
        return super().getAction(state) if drawn is None else drawn
        # END SOLUTION


class ExpectedSarsaAgent(QLearningAgent):
    """Learns from what its next action is worth on average."""

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Learn from the expected Q-value of an epsilon-greedy action in `nextState`."""
        # BEGIN SOLUTION q5
        ahead = [self.getQValue(nextState, a) for a in self.getLegalActions(nextState)] or [0.0]
        expected = (1 - self.epsilon) * max(ahead) + self.epsilon * sum(ahead) / len(ahead)
        old = self.getQValue(state, action)
        self.qValues[state, action] = old + self.alpha * (reward + self.discount * expected - old)
        # END SOLUTION


class DoubleQAgent(QLearningAgent):
    """Keeps two tables. One picks the best next action, and the other says what it is worth."""

    def __init__(self, **args: Any) -> None:
        super().__init__(**args)
        # BEGIN SOLUTION: Set up your two tables here.
        self.q1, self.q2 = util.Counter(), util.Counter()
        # END SOLUTION

    def getQValues(self, state: State, action: Action) -> tuple[float, float]:
        """Return Q1(state, action) and Q2(state, action)."""
        # BEGIN SOLUTION q6
        return self.q1[state, action], self.q2[state, action]
        # END SOLUTION

    def getQValue(self, state: State, action: Action) -> float:
        """Return the mean of the two Q-values. The agent acts on this."""
        # BEGIN SOLUTION q6
        return sum(self.getQValues(state, action)) / 2
        # END SOLUTION

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Let a coin pick one table, and update that one."""
        # BEGIN SOLUTION q6
        own, other = (self.q1, self.q2) if util.flipCoin(0.5) else (self.q2, self.q1)
        future = 0.0
        if actions := self.getLegalActions(nextState):
            best = actions[random_argmax([own[nextState, a] for a in actions])]
            future = other[nextState, best]
        own[state, action] += self.alpha * (reward + self.discount * future - own[state, action])
        # END SOLUTION


class DynaQAgent(QLearningAgent):
    """Remembers what each action did, and learns from those memories between real steps."""

    def __init__(self, planningSteps: int | str = 5, **args: Any) -> None:
        super().__init__(**args)
        self.planningSteps = int(planningSteps)
        # BEGIN SOLUTION: Set up your model here.
        self.model: dict[tuple[State, Action], tuple[State, float]] = {}
        # END SOLUTION

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Learn from the step, store it in the model, and replay `planningSteps` stored steps."""
        # BEGIN SOLUTION q7
        super().update(state, action, nextState, reward)
        self.model[state, action] = nextState, reward
        for pair in random.choices(list(self.model), k=self.planningSteps):
            super().update(*pair, *self.model[pair])
        # END SOLUTION


# BEGIN SOLUTION: Functions of your own can go here.
def random_argmax(values: list[float]) -> int:
    """Return the index of a largest value, with ties broken at random."""
    highest = max(values)
    return random.choice([index for index, value in enumerate(values) if value == highest])


# END SOLUTION
