"""Agents that plan, because they are told the rules of their world.

The handout states every rule that is graded.
"""

import collections

import util
from learningAgents import ValueEstimationAgent
from mdp import Action, MarkovDecisionProcess, State


class ValueIterationAgent(ValueEstimationAgent):
    """Works out the value of every state while it is constructed.

    The MDP tells you all there is to know:
        mdp.getStates()                                  every state
        mdp.getPossibleActions(state)                    none in a terminal state
        mdp.getTransitionStatesAndProbs(state, action)   pairs of (nextState, probability)
        mdp.getReward(state, action, nextState)
        mdp.isTerminal(state)
    """

    def __init__(
        self, mdp: MarkovDecisionProcess, discount: float = 0.9, iterations: int = 100
    ) -> None:
        self.mdp = mdp
        self.discount = discount
        self.iterations = iterations
        self.values = util.Counter()  # a dictionary in which a missing key reads as 0
        self.runValueIteration()

    def runValueIteration(self) -> None:
        """Back up all states, `self.iterations` times. Each round reads only the one before it."""
        raise NotImplementedError("ValueIterationAgent.runValueIteration (q1)")

    # You may add methods of your own here.

    def computeQValueFromValues(self, state: State, action: Action) -> float:
        """Return Q(state, action), by looking one step ahead to `self.values`."""
        raise NotImplementedError("ValueIterationAgent.computeQValueFromValues (q1)")

    def computeActionFromValues(self, state: State) -> Action:
        """Return a legal action with the largest Q-value, or None if there are none."""
        raise NotImplementedError("ValueIterationAgent.computeActionFromValues (q1)")

    def getValue(self, state: State) -> float:
        return self.values[state]

    def getQValue(self, state: State, action: Action) -> float:
        return self.computeQValueFromValues(state, action)

    def getPolicy(self, state: State) -> Action:
        return self.computeActionFromValues(state)

    def getAction(self, state: State) -> Action:
        """Follow the policy: an agent that knows the rules has nothing to explore."""
        return self.computeActionFromValues(state)


class AsynchronousValueIterationAgent(ValueIterationAgent):
    """Backs up one state in each iteration. The states take turns."""

    def __init__(
        self, mdp: MarkovDecisionProcess, discount: float = 0.9, iterations: int = 1000
    ) -> None:
        super().__init__(mdp, discount, iterations)

    def runValueIteration(self) -> None:
        """Go round `mdp.getStates()`, one state for each iteration, and update it in place."""
        raise NotImplementedError("AsynchronousValueIterationAgent.runValueIteration (q3)")


class PrioritizedSweepingValueIterationAgent(ValueIterationAgent):
    """Backs up one state in each iteration: the one that needs it most."""

    def __init__(
        self,
        mdp: MarkovDecisionProcess,
        discount: float = 0.9,
        iterations: int = 100,
        theta: float = 1e-5,
    ) -> None:
        self.theta = theta
        super().__init__(mdp, discount, iterations)

    def runValueIteration(self) -> None:
        """Keep the states in a queue, by the size of their errors. The handout gives the steps."""
        raise NotImplementedError("PrioritizedSweepingValueIterationAgent.runValueIteration (q3)")
