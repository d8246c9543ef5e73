"""Q-learning on the campus, compiled by numba: the plain loop's arithmetic, on tables."""

import numpy as np
from numba import njit

from rlcourse.worlds.campus import Campus, Floats, Integers


def train_compiled(
    campus: Campus,
    states: Integers,
    rewards: Floats,
    q: Floats,
    epsilons: Floats,
    alpha: float,
    gamma: float,
    rng: np.random.Generator,
) -> tuple[float, int, int, float]:
    """Run an episode at each epsilon, and update `q[state, action]` in place.

    `states` is [cell, target, phase] -> state, and `rewards` is a `reward_table`. Returns the
    totals of reward, steps, arrivals and absolute TD error.
    """
    world = (
        np.array(campus.routes),
        np.array(campus.goals),
        campus.moves,
        campus.pattern_of,
        np.array(campus.draw_limits, float),
        campus.period,
        campus.max_steps,
    )
    return _train(world, states, rewards, q, epsilons, alpha, gamma, rng)


_World = tuple[Integers, Integers, Integers, Integers, Floats, int, int]


@njit(fastmath=False)  # so that it rounds exactly as Python does
def _train(
    world: _World,
    states: Integers,
    rewards: Floats,
    q: Floats,
    epsilons: Floats,
    alpha: float,
    gamma: float,
    rng: np.random.Generator,
) -> tuple[float, int, int, float]:
    routes, goals, moves, pattern_of, draw_limits, period, max_steps = world
    total_reward, steps, arrivals, total_error = 0.0, 0, 0, 0.0
    for epsilon in epsilons:
        start, target = routes[int(rng.random() * len(routes))]
        cell, clock = goals[start], int(rng.random() * period)
        phase = _phase(clock, draw_limits, rng.random())
        state = states[cell, target, phase]
        for _ in range(max_steps):
            explores = rng.random() < epsilon
            action = int(rng.random() * q.shape[1]) if explores else _best_action(q, state)
            new_cell = moves[cell, pattern_of[phase], action]
            reward = rewards[cell, target, action, int(new_cell != cell)]
            clock = clock + 1 if clock + 1 < period else 0
            phase = _phase(clock, draw_limits, rng.random())
            new_state = states[new_cell, target, phase]

            arrived = new_cell == goals[target]
            future = 0.0 if arrived else q[new_state, _best_action(q, new_state)]
            error = reward + gamma * future - q[state, action]
            q[state, action] += alpha * error

            total_reward += reward
            total_error += abs(error)
            steps += 1
            if arrived:
                arrivals += 1
                break
            cell, state = new_cell, new_state
    return total_reward, steps, arrivals, total_error


@njit(inline="always")
def _phase(clock: int, draw_limits: Floats, uniform: float) -> int:
    phase = clock * (len(draw_limits) + 1)
    for draw in range(len(draw_limits)):
        phase += uniform >= draw_limits[draw]
    return phase


@njit(inline="always")
def _best_action(q: Floats, state: int) -> int:
    best, highest = 0, q[state, 0]
    for action in range(1, q.shape[1]):
        if q[state, action] > highest:
            best, highest = action, q[state, action]
    return best
