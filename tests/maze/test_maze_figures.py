"""The reference figures of the 8x8 maze, derived from the environment and the solution."""

from collections import Counter

import numpy as np
import pytest
from support.commands import ROOT

from rlcourse.envs.maze import MazeEnv
from rlcourse.labs.gym.exact import table_mdp
from rlcourse.labs.maze.trainer import Settings, Trainer
from rlcourse.loader import load_student_file
from rlcourse.solvers.mdp_planning import solve
from rlcourse.worlds.floor import load_floor, parse_floor

FLOOR = load_floor("maze8x8")


@pytest.fixture(scope="module")
def lab():
    return load_student_file(ROOT / "solutions" / "mazeLab.py")


def test_the_map():
    walls = {(1, 1), (1, 2), (1, 3), (2, 5), (3, 5), (4, 5), (5, 2), (5, 3), (5, 4), (6, 6)}
    assert (FLOOR.walls, FLOOR.starts, FLOOR.goals) == (walls, ((0, 0),), ((7, 7),))


def rules_of(lab, floor=FLOOR):
    return Trainer(lab, Settings(floor, 1, 200, 0, {})).rules


def test_the_optimum(lab):
    assert rules_of(lab).shortest_path() == 14
    assert rules_of(lab).best_score() == pytest.approx((0.779, 14, 1))
    assert solve(table_mdp(MazeEnv().P, 0.99)).values[0] == pytest.approx(0.667584, abs=5e-7)


def spread(weights, table):
    """Take every action once. Return the weight of each state, and the weight that arrives."""
    after = Counter()
    for state, weight in weights.items():
        for ((_, successor, _, _),) in table[state].values():
            after[successor] += weight
    return after, after.pop(63, 0)


def test_there_are_42_shortest_paths():
    table, paths, arrivals = MazeEnv().P, {0: 1}, []
    for _ in range(14):
        paths, arrived = spread(paths, table)
        arrivals.append(arrived)
    assert arrivals == [0] * 13 + [42]


def test_the_random_agent(lab):
    score = rules_of(lab).random_score(200)
    assert score.success == pytest.approx(0.270529, abs=5e-7)
    assert (score.total_reward, score.steps) == pytest.approx((-3.1138, 180.0635), abs=5e-5)

    table, paths, chances = MazeEnv().P, {0: 1}, np.zeros(201)
    for step in range(1, 200):
        paths, arrived = spread(paths, table)
        chances[step] = arrived / 4**step
    chances[200] = 1 - chances.sum()
    assert np.sqrt(chances @ (np.arange(201) - score.steps) ** 2) == pytest.approx(39.92, abs=5e-3)


@pytest.mark.parametrize("floor", [FLOOR, load_floor("rooms"), parse_floor(["GS"])])
def test_the_library_and_the_solution_are_the_same_maze(lab, floor):
    ours, theirs = MazeEnv(floor, 300), lab.MazeEnv(floor, 300)
    for action in np.random.default_rng(0).integers(4, size=3000):
        result = ours.step(action)
        assert result[:3] == pytest.approx(theirs.step(action)[:3])
        assert result[3] == (ours.steps == 300 and not result[2])
        if any(result[2:4]):
            assert ours.reset() == theirs.reset()
    best = solve(table_mdp(ours.P, 1)).values @ ours.initial_state_distrib
    assert rules_of(lab, floor).best_score().total_reward == pytest.approx(best)


# Episode: the mean and standard deviation of return and of steps over 200 episodes, and epsilon.
BANDS = {
    200: (-0.158, 0.039, 61.3, 1.7, 0.367),
    400: (0.700, 0.007, 18.56, 0.38, 0.135),
    600: (0.755, 0.003, 15.36, 0.15, 0.05),
    2000: (0.766, 0.002, 14.76, 0.10, 0.05),
}


@pytest.mark.parametrize("seed", range(3))
def test_training_falls_in_its_bands(lab, seed):
    trainer = Trainer(lab, Settings(FLOOR, 2000, 200, seed, {}))
    for episode in range(200, 2001, 200):
        total, steps, success = trainer.train(200).mean(axis=0)
        assert success == pytest.approx(0.914, abs=4 * 0.013) if episode == 200 else success == 1
        if band := BANDS.get(episode):
            assert total == pytest.approx(band[0], abs=4 * band[1])
            assert steps == pytest.approx(band[2], abs=4 * band[3])
            assert trainer.agent.epsilon == pytest.approx(band[4], abs=5e-4)
    walk = trainer.greedy_walk()
    assert (len(walk.trail) - 1, walk.arrived) == (14, True)
