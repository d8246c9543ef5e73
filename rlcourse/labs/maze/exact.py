"""What a perfect walker and a random one achieve in a maze, worked out rather than sampled."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from rlcourse.envs.maze_base import DISTANCE_COST, GOAL_REWARD, STEP_COST
from rlcourse.worlds.floor import Floor


class Score(NamedTuple):
    """Means over episodes."""

    total_reward: float
    steps: float
    success: float


def shortest_path(floor: Floor) -> int:
    start, goal = _ends(floor)
    return int(dijkstra(_random_moves(floor), indices=start, unweighted=True)[goal])


def best_score(floor: Floor) -> Score:
    """Return the score of the path with the largest return."""
    start, goal = _ends(floor)
    costs, moves = -_arrival_rewards(floor), _random_moves(floor)
    costs[goal] = STEP_COST  # any positive cost would do: every path pays it once
    moves.data = costs[moves.indices]
    paid, previous = dijkstra(moves, indices=start, return_predecessors=True)
    steps, state = 0, goal
    while state != start:
        steps, state = steps + 1, previous[state]
    return Score(float(GOAL_REWARD + STEP_COST - paid[goal]), steps, 1.0)


def random_score(floor: Floor, max_steps: int) -> Score:
    """Follow the probability of being in each cell, one step after another."""
    start, goal = _ends(floor)
    spread, rewards = _random_moves(floor).T, _arrival_rewards(floor)
    walking = np.zeros(len(rewards))
    walking[start] = 1.0
    total_reward = steps = success = 0.0
    for _ in range(max_steps):
        steps += float(walking.sum())
        walking = spread @ walking
        total_reward += float(walking @ rewards)
        success += float(walking[goal])
        walking[goal] = 0.0
    return Score(total_reward, steps, success)


def _ends(floor: Floor) -> tuple[int, int]:
    return floor.state(floor.starts[0]), floor.state(floor.goals[0])


def _random_moves(floor: Floor) -> sparse.csr_array:
    """Return the probability that a random action leads from each state to each other."""
    successors = floor.successors()
    count, actions = successors.shape
    origins = np.arange(count, dtype=np.int32).repeat(actions)
    chances = np.full(successors.size, 1 / actions)
    return sparse.csr_array((chances, (origins, successors.ravel())), shape=(count, count))


def _arrival_rewards(floor: Floor) -> NDArray[np.float64]:
    cells = np.indices((floor.height, floor.width)).reshape(2, -1).T
    distances = np.abs(cells - floor.goals[0]).sum(axis=1)
    return np.where(distances == 0, GOAL_REWARD, -STEP_COST - DISTANCE_COST * distances)
