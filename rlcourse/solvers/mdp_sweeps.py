"""Value iteration, made fast by the order of its updates and by leaving most actions out.

Updating all states at once moves the news of a goal by one step a sweep. Updating them one by
one, nearest to the goal first, moves it all the way, but is a slow loop in Python. So the states
are dealt into a few groups by their distance: with 32 groups, distances 0, 32, 64... make the
first, and 1, 33, 65... the second. A group is one sparse product, each group sees the new values
of the one before, and news travels 32 steps a sweep.

Once it has arrived, the best actions hardly change, and most sweeps need to look only at those.
That is modified policy iteration.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rlcourse.solvers.mdp import FiniteMDP, Values

MAX_GROUPS = 64
GROUP_SIZE = 2000  # states; in a smaller group, Python's overhead outweighs the arithmetic
POLICY_SWEEPS = 15  # for each sweep over all actions


class _Group(NamedTuple):
    """Some states' discount * P and R, action by action, and their slice of the values."""

    discounted: sparse.csr_array
    rewards: Values
    values: Values


class OrderedSweeps:
    """`values` is kept in the order of the groups, so that each of them is one slice of it."""

    def __init__(self, mdp: FiniteMDP, steps_to_end: NDArray[Any]) -> None:
        distances = np.where(np.isfinite(steps_to_end), steps_to_end, 0).astype(int)
        count = int(np.clip(mdp.n_states // GROUP_SIZE, 2, MAX_GROUPS))
        group_of = distances % count
        order = np.lexsort((distances, group_of))
        self._place = np.empty(mdp.n_states, mdp.transitions.indices.dtype)
        self._place[order] = np.arange(mdp.n_states)

        # From below V*, every sweep of either kind raises the values, and none overshoots.
        # Without a discount no such start is known, so all sweeps are full ones.
        discounted, worst = mdp.discount < 1, min(0.0, mdp.rewards.max(axis=1).min())
        self.values = np.full(mdp.n_states, worst / (1 - mdp.discount) if discounted else 0.0)
        self._full_sweeps_left = distances.max() / count if discounted else np.inf

        cuts = np.flatnonzero(np.diff(group_of[order])) + 1
        parts = zip(np.split(order, cuts), np.split(self.values, cuts), strict=True)
        self._groups = [self._group(mdp, states, values) for states, values in parts]
        self._latest_q: list[Values] = []

    def sweep(self) -> None:
        """Give each state its best action's value."""
        self._full_sweeps_left -= 1
        self._latest_q = []
        for discounted, rewards, values in self._groups:
            q = discounted @ self.values
            q += rewards
            self._latest_q.append(q.reshape(-1, len(values)))
            self._latest_q[-1].max(axis=0, out=values)

    def follow_best_actions(self) -> None:
        """Sweep a few more times with the actions that the last full sweep found best."""
        if self._full_sweeps_left > 0:
            return
        chosen = []
        for (discounted, rewards, values), q in zip(self._groups, self._latest_q, strict=True):
            rows = q.argmax(axis=0) * len(values) + np.arange(len(values))
            chosen.append(_Group(discounted[rows], rewards[rows], values))
        for discounted, rewards, values in chosen * POLICY_SWEEPS:
            np.add(discounted @ self.values, rewards, out=values)

    def result(self) -> Values:
        """Return the values in the order of the states."""
        return self.values[self._place]

    def _group(self, mdp: FiniteMDP, states: NDArray[Any], values: Values) -> _Group:
        rows = (states * mdp.n_actions + np.arange(mdp.n_actions)[:, None]).ravel()
        part = mdp.transitions[rows]
        discounted = (mdp.discount * part.data, self._place[part.indices], part.indptr)
        return _Group(sparse.csr_array(discounted, part.shape), mdp.rewards.ravel()[rows], values)
