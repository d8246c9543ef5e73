"""The classes that your agents extend. They count episodes and rewards, so yours only learn."""

# Classic files get some of these names from `from learningAgents import *`.
import random  # noqa: F401
import time  # noqa: F401
from collections.abc import Callable
from typing import Any

from rlcourse.classic import util  # noqa: F401
from rlcourse.classic.game import Actions, Agent, Directions  # noqa: F401

State = Any
Action = Any


class ValueEstimationAgent(Agent):
    """An agent that estimates how much each state and action is worth.

    alpha        the learning rate
    epsilon      the probability of exploring
    gamma        the discount, kept as `self.discount` (and, for old handouts, as `self.gamma`)
    numTraining  how many episodes to learn for

    Each may be given as text, which is how it arrives from the command line.
    """

    def __init__(
        self,
        alpha: float | str = 1.0,
        epsilon: float | str = 0.05,
        gamma: float | str = 0.8,
        numTraining: int | str = 10,
    ) -> None:
        self.alpha = float(alpha)
        self.epsilon = float(epsilon)
        self.discount = self.gamma = float(gamma)
        self.numTraining = int(numTraining)

    def getQValue(self, state: State, action: Action) -> float:
        """Return Q(s, a), the discounted reward to expect from taking the action in the state."""
        raise NotImplementedError(f"{type(self).__name__}.getQValue")

    def getValue(self, state: State) -> float:
        """Return V(s), the largest Q(s, a) over the legal actions a."""
        raise NotImplementedError(f"{type(self).__name__}.getValue")

    def getPolicy(self, state: State) -> Action:
        """Return a legal action a with the largest Q(s, a)."""
        raise NotImplementedError(f"{type(self).__name__}.getPolicy")


def _ask_the_state(state: State) -> Any:
    return state.getLegalActions()


class ReinforcementAgent(ValueEstimationAgent):
    """An agent that learns from experience, with no model of its world.

    Every step that it takes ends in a call to `update`, the method that you write.
    `actionFn` gives the legal actions of a state; by default the state itself is asked.
    """

    def __init__(
        self,
        actionFn: Callable[[State], Any] | None = None,
        numTraining: int | str = 100,
        epsilon: float | str = 0.5,
        alpha: float | str = 0.5,
        gamma: float | str = 1,
    ) -> None:
        super().__init__(alpha=alpha, epsilon=epsilon, gamma=gamma, numTraining=numTraining)
        self.actionFn = actionFn or _ask_the_state
        self.episodesSoFar = 0
        self.accumTrainRewards = 0.0
        self.accumTestRewards = 0.0
        self.episodeRewards = 0.0
        self.lastState: State = None
        self.lastAction: Action = None

    def update(self, state: State, action: Action, nextState: State, reward: float) -> None:
        """Learn from one step: taking `action` in `state` led to `nextState` and paid `reward`."""
        raise NotImplementedError(f"{type(self).__name__}.update")

    # Some handouts ask for these two under other names. Either name will do.

    def getValue(self, state: State) -> float:
        method = getattr(self, "computeValueFromQValues", super().getValue)
        return method(state)

    def getPolicy(self, state: State) -> Action:
        method = getattr(self, "computeActionFromQValues", super().getPolicy)
        return method(state)

    def getLegalActions(self, state: State) -> Any:
        """Return the legal actions of a state. A terminal state has none."""
        return self.actionFn(state)

    def setEpsilon(self, epsilon: float) -> None:
        self.epsilon = epsilon

    def setLearningRate(self, alpha: float) -> None:
        self.alpha = alpha

    def setDiscount(self, discount: float) -> None:
        self.discount = self.gamma = discount

    # The world calls these as an episode goes by.

    def startEpisode(self) -> None:
        self.lastState = None
        self.lastAction = None
        self.episodeRewards = 0.0

    def observeTransition(
        self, state: State, action: Action, nextState: State, deltaReward: float
    ) -> None:
        self.episodeRewards += deltaReward
        self.update(state, action, nextState, deltaReward)

    def stopEpisode(self) -> None:
        """Count the episode. Once training is over, stop exploring and stop learning."""
        if self.isInTraining():
            self.accumTrainRewards += self.episodeRewards
        else:
            self.accumTestRewards += self.episodeRewards
        self.episodesSoFar += 1
        if self.isInTesting():
            self.epsilon = 0.0
            self.alpha = 0.0

    def isInTraining(self) -> bool:
        return self.episodesSoFar < self.numTraining

    def isInTesting(self) -> bool:
        return not self.isInTraining()

    # Pacman gives no rewards, only states with a score. So the agent remembers its last
    # move, and takes the change in score by its next turn as that move's reward.

    def registerInitialState(self, state: State) -> None:
        self.startEpisode()

    def doAction(self, state: State, action: Action) -> None:
        """Remember a move until its outcome is known."""
        self.lastState = state
        self.lastAction = action

    def observationFunction(self, state: State) -> State:
        """Learn from the last move, which has led to `state`."""
        if self.lastState is not None:
            reward = state.getScore() - self.lastState.getScore()
            self.observeTransition(self.lastState, self.lastAction, state, reward)
        return state

    def final(self, state: State) -> None:
        """Learn from the move that ended the game, and end the episode."""
        ReinforcementAgent.observationFunction(self, state)
        self.stopEpisode()
