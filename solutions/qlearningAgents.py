"""Q-learning agents: questions 1, 2 and 4. The handout states every rule that is graded."""

import random
from typing import Any

import util
from featureExtractors import *
from game import *
from learningAgents import ReinforcementAgent

# A state or an action can be anything that works as a dictionary key.
State = Any
Action = Any


class QLearningAgent(ReinforcementAgent):
    """Learns one Q-value for each pair of a state and an action, from experience alone.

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
        # BEGIN SOLUTION q1
        return self.qValues.get((state, action), 0.0)
        # END SOLUTION

    def getValue(self, state: State) -> float:
        """Return the largest Q-value among the legal actions, or 0.0 if there are none."""
        # BEGIN SOLUTION q1
        values = [self.getQValue(state, action) for action in self.getLegalActions(state)]
        return max(values, default=0.0)
        # END SOLUTION

    def getPolicy(self, state: State) -> Action:
        """Return a best legal action, with ties broken at random, or None if there are none."""
        # BEGIN SOLUTION q1
        actions = self.getLegalActions(state)
        if not actions:
            return None
        values = [self.getQValue(state, action) for action in actions]
        best = max(values)
        return random.choice([a for a, value in zip(actions, values, strict=True) if value == best])
        # END SOLUTION

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Learn from one step: taking `action` in `state` led to `nextState` and paid `reward`."""
        # BEGIN SOLUTION q1
        old = self.getQValue(state, action)
        target = reward + self.discount * self.getValue(nextState)
        self.qValues[state, action] = old + self.alpha * (target - old)
        # END SOLUTION

    def getAction(self, state: State) -> Action:
        """Return any legal action with probability epsilon, and the policy's otherwise.

        With no legal action, return None.
        """
        # BEGIN SOLUTION q2
        actions = self.getLegalActions(state)
        if util.flipCoin(self.epsilon) and actions:
            return random.choice(actions)
        return self.getPolicy(state)
        # END SOLUTION


class PacmanQAgent(QLearningAgent):
    """Your QLearningAgent with settings that suit Pacman. There is nothing to write here."""

    def __init__(
        self,
        epsilon: float = 0.05,
        gamma: float = 0.8,
        alpha: float = 0.2,
        numTraining: int = 0,
        **args: Any,
    ) -> None:
        super().__init__(epsilon=epsilon, gamma=gamma, alpha=alpha, numTraining=numTraining, **args)
        self.index = 0

    def getAction(self, state: State) -> Action:
        """Choose a move and remember it, so that its outcome can be passed to `update`."""
        action = super().getAction(state)
        self.doAction(state, action)
        return action


class ApproximateQAgent(PacmanQAgent):
    """Learns one weight for each feature, so that what it learns carries over to new states.

    `self.featExtractor.getFeatures(state, action)` maps each feature's name to its value.
    """

    def __init__(self, extractor: str = "IdentityExtractor", **args: Any) -> None:
        super().__init__(**args)
        self.featExtractor = util.lookup(extractor, globals())()
        self.weights = util.Counter()

    def getWeights(self) -> util.Counter:
        return self.weights

    def getQValue(self, state: State, action: Action) -> float:
        """Return the sum, over the features, of each one's weight times its value."""
        # BEGIN SOLUTION q4
        return self.weights * self.featExtractor.getFeatures(state, action)
        # END SOLUTION

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Learn from one step by moving the weight of each feature of (state, action)."""
        # BEGIN SOLUTION q4
        error = reward + self.discount * self.getValue(nextState) - self.getQValue(state, action)
        for name, value in self.featExtractor.getFeatures(state, action).items():
            self.weights[name] += self.alpha * error * value
        # END SOLUTION

    def final(self, state: State) -> None:
        """Finish a game. This is a good place to print your weights while debugging."""
        super().final(state)
