"""Exact values, for an environment that publishes its transition table as `P`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from scipy import sparse

from rlcourse.envs import Table
from rlcourse.solvers.mdp import FiniteMDP
from rlcourse.solvers.mdp_planning import evaluate_policy, solve


class Exact(NamedTuple):
    """Expected discounted returns from the start, with no time limit."""

    learned: float
    optimal: float
    optimal_policy: list[int]


def table_mdp(table: Table, discount: float) -> FiniteMDP:
    n_states, n_actions = len(table), len(table[0])
    rewards = np.zeros((n_states, n_actions))
    transitions = sparse.dok_array((rewards.size, n_states))
    for state, action in np.ndindex(n_states, n_actions):
        for chance, after, reward, terminated in table[state][action]:
            rewards[state, action] += chance * reward
            if not terminated:
                transitions[state * n_actions + action, after] += chance
    return FiniteMDP(transitions.tocsr(), rewards, discount)


def compare(
    env: gymnasium.Env[Any, Any], policy: Callable[[int], int], discount: float
) -> Exact | None:
    """Value `policy` and the best one; None if the environment keeps its rules to itself."""
    world: Any = env.unwrapped
    if not hasattr(world, "P") or not hasattr(world, "initial_state_distrib"):
        return None
    mdp, starts = table_mdp(world.P, discount), world.initial_state_distrib
    learned = evaluate_policy(mdp, [policy(state) for state in range(mdp.n_states)])
    best = solve(mdp)
    return Exact(float(starts @ learned), float(starts @ best.values), best.policy.tolist())
