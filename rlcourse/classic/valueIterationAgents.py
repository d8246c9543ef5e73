"""Value iteration: planning with the rules of the world in hand.

Only the staff's copy of the course has this file, because it answers an assignment.
"""

from rlcourse.classic import util
from rlcourse.classic.learningAgents import ValueEstimationAgent
from rlcourse.classic.mdp import Action, MarkovDecisionProcess, State


class ValueIterationAgent(ValueEstimationAgent):
    """Solves an MDP as it is constructed, by applying the Bellman equation again and again:

        Q(s, a) = sum over s' of T(s, a, s') * (R(s, a, s') + discount * V(s'))
        V(s)    = max over a of Q(s, a)

    After k sweeps from V = 0, V(s) is the best expected return with k steps left to play.
    """

    def __init__(
        self, mdp: MarkovDecisionProcess, discount: float = 0.9, iterations: int = 100
    ) -> None:
        super().__init__(gamma=discount)
        self.mdp = mdp
        self.iterations = iterations
        self.values = util.Counter()
        self.runValueIteration()

    def runValueIteration(self) -> None:
        for _ in range(self.iterations):
            self.sweep()

    def sweep(self) -> None:
        """Update every state at once: each new value is computed from the old values only."""
        self.values = util.Counter({state: self.backup(state) for state in self.mdp.getStates()})

    def backup(self, state: State) -> float:
        """Return the value that the next sweep gives `state`."""
        actions = self.mdp.getPossibleActions(state)
        return max((self.getQValue(state, action) for action in actions), default=0.0)

    def getValue(self, state: State) -> float:
        return float(self.values[state])

    def getQValue(self, state: State, action: Action) -> float:
        """Look one step ahead: average reward plus discounted value over what may happen."""
        return sum(
            probability
            * (self.mdp.getReward(state, action, after) + self.discount * self.getValue(after))
            for after, probability in self.mdp.getTransitionStatesAndProbs(state, action)
        )

    def getPolicy(self, state: State) -> Action:
        """Return the first of the best actions, or None if there is no legal action."""
        actions = self.mdp.getPossibleActions(state)
        return max(actions, key=lambda action: self.getQValue(state, action), default=None)

    def getAction(self, state: State) -> Action:
        """Follow the policy: an agent that knows the rules has nothing to explore."""
        return self.getPolicy(state)

    # Some handouts use these names.
    computeQValueFromValues = getQValue
    computeActionFromValues = getPolicy
