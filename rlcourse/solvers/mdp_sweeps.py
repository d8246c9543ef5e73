"""Value iteration in an order that lets good news travel far in one sweep.

Updating all states at once moves the news of a goal by one step a sweep. Updating them one by
one, nearest to the goal first, moves it all the way, but is a slow loop in Python. So the states
are dealt into a few groups by their distance: with 32 groups, distances 0, 32, 64... make the
first, and 1, 33, 65... the second. A group is one sparse product, each group sees the new values
of the one before, and news travels 32 steps a sweep.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rlcourse.solvers.mdp import FiniteMDP, Values

MAX_GROUPS = 64
GROUP_SIZE = 2000  # states; in a smaller group, Python's overhead outweighs the arithmetic


class OrderedSweeps:
    """`values` is kept in the order of the groups, so that each of them is one slice of it."""

    def __init__(self, mdp: FiniteMDP, steps_to_end: NDArray[Any]) -> None:
        distances = np.where(np.isfinite(steps_to_end), steps_to_end, 0).astype(int)
        group_of = distances % np.clip(mdp.n_states // GROUP_SIZE, 2, MAX_GROUPS)
        order = np.lexsort((distances, group_of))
        self._place = np.empty(mdp.n_states, mdp.transitions.indices.dtype)
        self._place[order] = np.arange(mdp.n_states)

        # Start below V*. The only errors are then too low, and the max over actions drops them.
        worst = min(0.0, mdp.rewards.max(axis=1).min())
        self.values = np.full(mdp.n_states, worst / (1 - mdp.discount) if mdp.discount < 1 else 0.0)

        cuts = np.flatnonzero(np.diff(group_of[order])) + 1
        self._groups = [
            (*self._rules(mdp, states), share)
            for states, share in zip(
                np.split(order, cuts), np.split(self.values, cuts), strict=True
            )
        ]

    def sweep(self) -> None:
        for discounted, rewards, share in self._groups:
            q = discounted @ self.values
            q += rewards
            q.reshape(-1, len(share)).max(axis=0, out=share)

    def result(self) -> Values:
        """Return the values in the order of the states."""
        return self.values[self._place]

    def _rules(self, mdp: FiniteMDP, states: NDArray[Any]) -> tuple[sparse.csr_array, Values]:
        """Return discount * P and R of some states, action by action: numpy's max likes that."""
        rows = (states * mdp.n_actions + np.arange(mdp.n_actions)[:, None]).ravel()
        part = mdp.transitions[rows]
        discounted = (mdp.discount * part.data, self._place[part.indices], part.indptr)
        return sparse.csr_array(discounted, shape=part.shape), mdp.rewards.ravel()[rows]
