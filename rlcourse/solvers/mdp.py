"""Any finite Markov decision process, as sparse arrays. `mdp_planning` solves it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.csgraph import depth_first_order

from autograder.support.errors import UsageError

Values = NDArray[np.float64]

ROUNDING = 1e-9  # probabilities this close to a sum of 1 leave no chance of ending


@dataclass(frozen=True, eq=False)
class FiniteMDP:
    """States and actions are numbered from 0.

    `rewards[s, a]` is the expected reward, or -inf if the action is not legal there.
    Row `s * n_actions + a` of the CSR array `transitions` holds the probability of each next
    state. What it lacks to a sum of 1 is the probability that the episode ends, so a terminal
    state has empty rows and no reward.
    """

    transitions: sparse.csr_array
    rewards: Values
    discount: float

    def __post_init__(self) -> None:
        if not 0 <= self.discount <= 1:
            raise UsageError(f"the discount must be from 0 to 1, not {self.discount}")
        if self.rewards.ndim != 2 or self.transitions.shape != (self.rewards.size, self.n_states):
            raise UsageError(
                "rewards must be states x actions and transitions (states * actions) x states,"
                f" not {self.rewards.shape} and {self.transitions.shape}"
            )
        if not np.isfinite(best := self.rewards.max(axis=1)).all():
            state = np.isfinite(best).argmin()
            raise UsageError(f"state {state} needs a legal action, and rewards that are finite")
        if not (self.transitions.data >= 0).all() or self.endings().min() < -ROUNDING:
            raise UsageError("an action's probabilities must be 0 or more, and sum to at most 1")

    @classmethod
    def from_outcomes(
        cls, next_states: ArrayLike, probabilities: ArrayLike, rewards: ArrayLike, discount: float
    ) -> "FiniteMDP":
        """Build one from a few outcomes of each action.

        `next_states` is states x actions x outcomes, with -1 where the episode ends.
        `probabilities` broadcasts to that shape, and `rewards` to states x actions.
        """
        targets = np.asarray(next_states)
        n_states, n_actions, n_outcomes = targets.shape
        if targets.max() >= n_states:
            raise UsageError(f"there is no state {targets.max()}: the last is {n_states - 1}")
        chances = np.where(targets < 0, 0.0, probabilities).ravel()
        columns = targets.clip(0).astype(np.int32).ravel()
        row_starts = np.arange(0, targets.size + 1, n_outcomes, dtype=np.int32)
        transitions = sparse.csr_array(
            (chances, columns, row_starts), shape=(n_states * n_actions, n_states)
        )
        transitions.sum_duplicates()
        transitions.eliminate_zeros()
        return cls(transitions, np.full((n_states, n_actions), rewards, float), discount)

    @property
    def n_states(self) -> int:
        return len(self.rewards)

    @property
    def n_actions(self) -> int:
        return int(self.rewards.shape[1])

    def endings(self) -> Values:
        """Return the probability that each action ends the episode, as states x actions."""
        going_on: Values = self.transitions @ np.ones(self.n_states)
        return 1 - going_on.reshape(self.rewards.shape)

    def can_end(self) -> NDArray[np.bool_]:
        """Tell for each state whether its episode can end."""
        legal = np.isfinite(self.rewards)
        reaches = np.asarray((legal & (self.endings() > ROUNDING)).any(axis=1))
        links = self.transitions.tocoo()
        usable = (links.data > 0) & legal.ravel()[links.row]
        # The end of the episode is one more node, and the search runs backwards from it.
        end, last = self.n_states, np.flatnonzero(reaches)
        later = np.concatenate([links.col[usable], np.full(len(last), end)]).astype(np.int32)
        earlier = np.concatenate([links.row[usable] // self.n_actions, last]).astype(np.int32)
        graph = sparse.csr_array((np.ones(len(later)), (later, earlier)), shape=(end + 1, end + 1))
        reaches[depth_first_order(graph, end, return_predecessors=False)[1:]] = True
        return reaches
