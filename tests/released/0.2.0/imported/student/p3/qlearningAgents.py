"""Agents that learn from experience. The handout states every rule that is graded."""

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
        # Set up a place to keep your Q-values here.

    def getQValue(self, state: State, action: Action) -> float:
        """Return Q(state, action), which is 0.0 until that pair has been updated."""
        raise NotImplementedError("QLearningAgent.getQValue (q4)")

    def computeValueFromQValues(self, state: State) -> float:
        """Return the largest Q-value among the legal actions, or 0.0 if there are none."""
        raise NotImplementedError("QLearningAgent.computeValueFromQValues (q4)")

    def computeActionFromQValues(self, state: State) -> Action:
        """Return a best legal action, with ties broken at random, or None if there are none."""
        raise NotImplementedError("QLearningAgent.computeActionFromQValues (q4)")

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Learn from one step: taking `action` in `state` led to `nextState` and paid `reward`."""
        raise NotImplementedError("QLearningAgent.update (q4)")

    def getAction(self, state: State) -> Action:
        """Return any legal action with probability epsilon, and the policy's otherwise.

        With no legal action, return None.
        """
        raise NotImplementedError("QLearningAgent.getAction (q5)")

    def getValue(self, state: State) -> float:
        return self.computeValueFromQValues(state)

    def getPolicy(self, state: State) -> Action:
        return self.computeActionFromQValues(state)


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
        raise NotImplementedError("ApproximateQAgent.getQValue (q7)")

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Learn from one step by moving the weight of each feature of (state, action)."""
        raise NotImplementedError("ApproximateQAgent.update (q7)")

    def final(self, state: State) -> None:
        """Finish a game. This is a good place to print your weights while debugging."""
        super().final(state)
