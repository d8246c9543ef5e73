"""What a perfect walker and a random one achieve in a maze, worked out rather than sampled."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

_SMALLEST_COST = 1e-12  # the search needs costs above 0


class Score(NamedTuple):
    """Means over episodes."""

    total_reward: float
    steps: float
    success: float


class Rules(NamedTuple):
    """What an environment's `step` does. Both tables are states x actions."""

    next_states: NDArray[np.int32]
    rewards: NDArray[np.float64]
    start: int
    goal: int

    def shortest_path(self) -> float:
        """Return the fewest steps to the goal; infinity if there is no way."""
        steps = dijkstra(self._random_moves(), indices=self.start, unweighted=True)
        return float(steps[self.goal])

    def best_score(self) -> Score:
        """Return the score of the path with the largest return."""
        graph = self._random_moves()
        origins = np.repeat(np.arange(len(self.rewards)), np.diff(graph.indptr))
        graph.data = np.maximum(-self._reward(origins, graph.indices), _SMALLEST_COST)
        _, previous = dijkstra(graph, indices=self.start, return_predecessors=True)
        path = [self.goal]
        while path[-1] != self.start:
            path.append(previous[path[-1]])
        earned = self._reward(np.array(path[1:]), np.array(path[:-1]))
        return Score(float(earned.sum()), len(earned), 1.0)

    def random_score(self, max_steps: int) -> Score:
        """Follow the probability of being in each cell, one step after another."""
        spread, rewards = self._random_moves().T, self.rewards.mean(axis=1)
        walking = np.zeros(len(rewards))
        walking[self.start] = 1.0
        total_reward = steps = success = 0.0
        for _ in range(max_steps):
            steps += float(walking.sum())
            total_reward += float(walking @ rewards)
            walking = spread @ walking
            success += float(walking[self.goal])
            walking[self.goal] = 0.0
        return Score(total_reward, steps, success)

    def _random_moves(self) -> sparse.csr_array:
        """Return the probability that a random action leads from each state to each other."""
        count, actions = self.next_states.shape
        origins = np.arange(count, dtype=np.int32).repeat(actions)
        chances = np.full(self.next_states.size, 1 / actions)
        return sparse.csr_array((chances, (origins, self.next_states.ravel())), (count, count))

    def _reward(self, states: NDArray[np.intp], after: NDArray[np.intp]) -> NDArray[np.float64]:
        """Return the best reward for going from each of `states` to the state after it."""
        leads_there = self.next_states[states] == after[:, None]
        return np.asarray(np.where(leads_there, self.rewards[states], -np.inf).max(axis=1))
