"""Expected SARSA. The handout states every rule that is graded."""

import random
from statistics import fmean

import util
from learningAgents import ReinforcementAgent


class ExpectedSarsaAgent(ReinforcementAgent):
    """Learns the value of its own epsilon-greedy policy."""

    def __init__(self, **args):
        super().__init__(**args)
        self.table = util.Counter()

    def getQValue(self, state, action):
        return self.table[state, action]

    def getPolicy(self, state):
        """Return a best legal action, with ties broken at random."""
        # BEGIN SOLUTION q1
        values = {a: self.getQValue(state, a) for a in self.getLegalActions(state)}
        return random.choice([a for a in values if values[a] == max(values.values())])
        # END SOLUTION

    def getAction(self, state):
        """Return any legal action with probability epsilon, and the policy's otherwise."""
        # BEGIN SOLUTION q1
        if util.flipCoin(self.epsilon):
            return random.choice(self.getLegalActions(state))
        return self.getPolicy(state)
        # END SOLUTION

    def update(self, state, action, nextState, reward):
        """Move Q(state, action) towards the reward plus the discounted expected next Q-value."""
        # BEGIN SOLUTION q1
        ahead = [self.getQValue(nextState, a) for a in self.getLegalActions(nextState)] or [0.0]
        future = (1 - self.epsilon) * max(ahead) + self.epsilon * fmean(ahead)
        error = reward + self.discount * future - self.getQValue(state, action)
        self.table[state, action] += self.alpha * error
        # END SOLUTION
