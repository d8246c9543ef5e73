"""Solving a finite MDP whose rules are known. `solve` is the fast way; the rest are the classics.

Q(s, a) = R(s, a) + discount * sum over s' of P(s' | s, a) * V(s')
V(s)    = max over a of Q(s, a)
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import spsolve

from autograder.support.errors import UsageError
from rlcourse.solvers.mdp import ROUNDING, FiniteMDP, Values
from rlcourse.solvers.mdp_sweeps import OrderedSweeps

Policy = NDArray[np.intp]

TIE = 1e-9  # Q-values closer than this are equal: switching between them could go on for ever
MAX_SWEEPS = 100_000
LONGEST_HORIZON = 10_000  # the steps that an undiscounted episode is taken to last, at most


class Solution(NamedTuple):
    values: Values
    q_values: Values
    policy: Policy
    iterations: int


def q_values(mdp: FiniteMDP, values: Values) -> Values:
    """Look one step ahead of `values`, for every state and action."""
    ahead: Values = mdp.transitions @ values
    return mdp.rewards + mdp.discount * ahead.reshape(mdp.rewards.shape)


def greedy(q: Values, tie: float = TIE) -> Policy:
    """Return each state's best action; the lowest of those that tie."""
    policy: Policy = (q >= q.max(axis=1, keepdims=True) - tie).argmax(axis=1)
    return policy


def solve(mdp: FiniteMDP, accuracy: float = 1e-9) -> Solution:
    """Return V* to within `accuracy`, by sweeps that start where episodes end."""
    sweeps = OrderedSweeps(mdp, _require_ends(mdp))
    count = _repeat(sweeps.sweep, sweeps.values, mdp.discount, accuracy, sweeps.follow_best_actions)
    return _solution(mdp, sweeps.result(), count)


def value_iteration(mdp: FiniteMDP, accuracy: float = 1e-9) -> Solution:
    """Return V* to within `accuracy`, updating all states at once from V = 0."""
    if mdp.discount == 1:
        _require_ends(mdp)
    values = np.zeros(mdp.n_states)

    def sweep() -> None:
        # Far quicker than max(axis=1), which is slow on short rows.
        values[:] = np.maximum.reduce(list(q_values(mdp, values).T))

    count = _repeat(sweep, values, mdp.discount, accuracy)
    return _solution(mdp, values, count)


def evaluate_policy(mdp: FiniteMDP, policy: ArrayLike) -> Values:
    """Return a policy's exact values, by solving (I - discount * P) V = R.

    `policy` is an action for each state, or states x actions of probabilities.
    """
    chain = follow(mdp, policy)
    if mdp.discount == 1:
        _require_ends(chain, "the linear system is singular: this policy never ends")
    system = sparse.identity(mdp.n_states, format="csr") - mdp.discount * chain.transitions
    values: Values = spsolve(system.tocsc(), chain.rewards.ravel())
    return values


def policy_iteration(mdp: FiniteMDP, policy: ArrayLike | None = None) -> Solution:
    """Evaluate and improve a policy in turn, until no switch gains more than `TIE`."""
    actions = _towards_the_end(mdp) if policy is None else np.array(policy)
    states = np.arange(mdp.n_states)
    for count in range(1, MAX_SWEEPS):
        values = evaluate_policy(mdp, actions)
        q = q_values(mdp, values)
        better = q.max(axis=1) > q[states, actions] + max(TIE, _resolution(values))
        if not better.any():
            return Solution(values, q, actions, count)
        actions = np.where(better, q.argmax(axis=1), actions)
    raise UsageError(f"the policy still changes after {MAX_SWEEPS:,} rounds")


def follow(mdp: FiniteMDP, policy: ArrayLike) -> FiniteMDP:
    """Return the MDP whose only action is to do as `policy` says."""
    shares = np.asarray(policy)
    if shares.ndim == 1:
        shares = shares[:, None] == np.arange(mdp.n_actions)
    if shares.shape != mdp.rewards.shape or shares.min() < 0 or not np.allclose(shares.sum(1), 1):
        raise UsageError("a policy gives each state an action, or probabilities that sum to 1")
    if not np.isfinite(mdp.rewards[shares > 0]).all():
        raise UsageError("this policy takes an action that is not legal")
    taken = np.flatnonzero(shares)
    mixer = sparse.csr_array(
        (shares.ravel()[taken].astype(float), (taken // mdp.n_actions, taken)),
        shape=(mdp.n_states, shares.size),
    )
    return FiniteMDP(mixer @ mdp.transitions, mixer @ mdp.rewards.reshape(-1, 1), mdp.discount)


def _towards_the_end(mdp: FiniteMDP) -> Policy:
    """Return a legal policy that ends the episode wherever one can: its system is solvable."""
    steps = _require_ends(mdp)
    links = mdp.transitions.tocoo()
    nearer = links.data * (steps[links.col] < steps[links.row // mdp.n_actions])
    progress = np.bincount(links.row, nearer, mdp.rewards.size).reshape(mdp.rewards.shape)
    return greedy(np.where(np.isfinite(mdp.rewards), progress + mdp.endings(), -1), tie=0)


def _require_ends(mdp: FiniteMDP, fault: str = "no policy ends") -> NDArray[Any]:
    steps = _steps_to_end(mdp)
    if mdp.discount == 1 and np.isinf(steps).any():
        raise UsageError(f"{fault} the episode from state {steps.argmax()}, and the discount is 1")
    return steps


def _steps_to_end(mdp: FiniteMDP) -> NDArray[Any]:
    """Return the fewest steps before each state's episode can end; inf where it never can."""
    legal = np.isfinite(mdp.rewards)
    last = np.unique(np.flatnonzero(legal & (mdp.endings() > ROUNDING)) // mdp.n_actions)
    rows = mdp.transitions
    possible = (rows.data > 0) & np.repeat(legal.ravel(), np.diff(rows.indptr))
    links = (possible, rows.indices, rows.indptr[:: mdp.n_actions])
    backwards = sparse.csr_array(links, shape=(mdp.n_states, mdp.n_states)).T.tocsr()
    backwards.eliminate_zeros()
    steps: NDArray[Any] = dijkstra(backwards, indices=last, unweighted=True, min_only=True)
    return steps


def _repeat(
    sweep: Callable[[], None],
    values: Values,
    discount: float,
    accuracy: float,
    between: Callable[[], None] = lambda: None,
) -> int:
    """Sweep `values` in place until they are within `accuracy` of V*, and return how often.

    A sweep that changes no value by more than c leaves an error of at most c / (1 - discount).
    """
    enough = accuracy * (1 - discount if discount < 1 else 1 / LONGEST_HORIZON)
    before = np.empty_like(values)
    for count in range(1, MAX_SWEEPS + 1):
        before[:] = values
        sweep()
        before -= values
        if max(before.max(), -before.min()) <= max(enough, _resolution(values)):
            return count
        between()
    raise UsageError(
        f"the values still change after {MAX_SWEEPS:,} sweeps: the discount is too near 1,"
        " or rewards can be collected for ever"
    )


def _resolution(values: Values) -> float:
    """Return the smallest change that is more than rounding."""
    return 4 * float(np.spacing(max(values.max(), -values.min())))


def _solution(mdp: FiniteMDP, values: Values, iterations: int) -> Solution:
    q = q_values(mdp, values)
    return Solution(values, q, greedy(q), iterations)
