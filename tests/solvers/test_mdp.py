"""The solvers agree with each other and with a linear program, on any finite MDP."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from autograder.support.errors import UsageError
from rlcourse.solvers import mdp_planning, mdp_sweeps
from rlcourse.solvers.floor_mdp import floor_mdp, open_floor
from rlcourse.solvers.mdp import FiniteMDP
from rlcourse.solvers.mdp_planning import (
    evaluate_policy,
    policy_iteration,
    q_values,
    solve,
    value_iteration,
)

SOLVERS = pytest.mark.parametrize("solver", [solve, value_iteration, policy_iteration])


def random_mdp(seed, discount):
    """Some actions are illegal, and some end the episode; all do, if there is no discount."""
    rng = np.random.default_rng(seed)
    n_states, n_actions = rng.integers(1, 25), rng.integers(1, 5)
    next_states = rng.integers(-(seed % 2), n_states, (n_states, n_actions, 3))
    if discount == 1:
        next_states[:, :, 0] = -1
    rewards = rng.normal(rng.choice([-5, 0, 5]), 3, (n_states, n_actions))
    illegal = rng.random(rewards.shape) < 0.3
    illegal[np.arange(n_states), rng.integers(n_actions, size=n_states)] = False
    chances = rng.dirichlet([3, 1, 1], rewards.shape)
    return FiniteMDP.from_outcomes(
        next_states, chances, np.where(illegal, -np.inf, rewards), discount
    )


def by_linear_program(mdp):
    """V* is the least V with V(s) >= Q(s, a) for every legal pair."""
    legal = np.isfinite(mdp.rewards).ravel()
    own = np.eye(mdp.n_states).repeat(mdp.n_actions, axis=0)
    bounds = (mdp.discount * mdp.transitions.toarray() - own)[legal]
    return linprog(
        np.ones(mdp.n_states), bounds, -mdp.rewards.ravel()[legal], bounds=(None, None)
    ).x


@pytest.mark.parametrize("discount", [0, 0.5, 0.95, 1])
def test_every_solver_finds_the_optimum(discount, monkeypatch):
    monkeypatch.setattr(mdp_sweeps, "GROUP_SIZE", 3)
    for seed in range(12):
        mdp = random_mdp(seed, discount)
        expected = by_linear_program(mdp)
        for solver in (solve, value_iteration, policy_iteration):
            solution = solver(mdp)
            assert solution.values == pytest.approx(expected, abs=1e-6)
            assert evaluate_policy(mdp, solution.policy) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("solver", [solve, value_iteration])
@pytest.mark.parametrize("accuracy", [1, 1e-3, 1e-7])
def test_the_accuracy_is_a_promise(solver, accuracy):
    for seed in range(4):
        mdp = random_mdp(seed, 0.97)
        assert abs(solver(mdp, accuracy).values - policy_iteration(mdp).values).max() <= accuracy


@pytest.mark.parametrize(("side", "value"), [(100, -91.296276), (300, -99.939995)])
def test_the_benchmark_floors(side, value):
    solution = solve(floor_mdp(open_floor(side), 0.1, 0.99), 1e-7)
    assert solution.values[0] == pytest.approx(value, abs=5e-7)
    assert solution.iterations < 60  # plain value iteration takes hundreds


@pytest.mark.slow
def test_a_million_states():
    mdp = floor_mdp(open_floor(1000), 0.1, 0.99)
    values = solve(mdp, 1e-6).values
    assert abs(q_values(mdp, values).max(axis=1) - values).max() <= 2e-6 * (1 - 0.99)


@SOLVERS
def test_huge_rewards_do_not_keep_it_sweeping(solver):
    mdp = random_mdp(2, 0.9)
    scaled = FiniteMDP(mdp.transitions, mdp.rewards * 1e12, 0.9)
    assert solver(scaled).values == pytest.approx(solve(mdp).values * 1e12, rel=1e-8)


@SOLVERS
def test_ties_go_to_the_lowest_action(solver):
    assert solver(floor_mdp(open_floor(2), 0, 1)).policy[0] == 1


def test_a_singular_system_names_its_state():
    with pytest.raises(UsageError, match=r"singular.*never ends.*state 0"):
        evaluate_policy(floor_mdp(open_floor(3), 0.1, 1), np.zeros(9, int))


@SOLVERS
def test_a_state_with_no_way_out_is_refused_without_a_discount(solver):
    mdp = FiniteMDP.from_outcomes([[[-1]], [[1]]], 1.0, -1.0, 1)
    with pytest.raises(UsageError, match="no policy ends the episode from state 1"):
        solver(mdp)


@pytest.mark.parametrize("solver", [solve, value_iteration])
def test_endless_rewards_are_refused(solver, monkeypatch):
    monkeypatch.setattr(mdp_planning, "MAX_SWEEPS", 50)
    with pytest.raises(UsageError, match="collected for ever"):
        solver(FiniteMDP.from_outcomes([[[0], [-1]]], 1.0, 1.0, 1))


@pytest.mark.parametrize(
    ("transitions", "rewards", "discount", "says"),
    [
        ([[1.0]], [[0.0]], 1.5, "discount"),
        ([[1.0, 0.0]], [[0.0]], 0.9, "states x actions"),
        ([[1.2]], [[0.0]], 0.9, "sum to at most 1"),
        ([[-0.2]], [[0.0]], 0.9, "0 or more"),
        ([[np.nan]], [[0.0]], 0.9, "0 or more"),
        ([[1.0]], [[np.nan]], 0.9, "finite"),
        ([[1.0]], [[-np.inf]], 0.9, "needs a legal action"),
    ],
)
def test_a_malformed_mdp_is_refused(transitions, rewards, discount, says):
    with pytest.raises(UsageError, match=says):
        FiniteMDP(sparse.csr_array(transitions), np.array(rewards), discount)


@pytest.mark.parametrize(
    ("policy", "says"), [([2], "an action"), ([[0.5, 0.2]], "sum to 1"), ([1], "not legal")]
)
def test_a_malformed_policy_is_refused(policy, says):
    mdp = FiniteMDP.from_outcomes([[[0], [0]]], 1.0, [[1.0, -np.inf]], 0.9)
    with pytest.raises(UsageError, match=says):
        evaluate_policy(mdp, policy)
