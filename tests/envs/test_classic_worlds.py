"""The classic worlds keep their rules behind the Gymnasium interface."""

from collections import Counter

import gymnasium
import numpy as np
import pytest

from autograder.chance import is_plausible
from autograder.support.errors import UsageError
from rlcourse.classic.valueIterationAgents import ValueIterationAgent
from rlcourse.envs import crawler, pacman
from rlcourse.envs.gridworld import GridworldEnv
from rlcourse.labs.gym.exact import table_mdp
from rlcourse.solvers.mdp_planning import solve
from rlcourse.worlds.crawler import CrawlingRobot, CrawlingRobotEnvironment

NORTH, SOUTH, EAST, WEST, STOP = range(5)


@pytest.mark.parametrize("grid", ["BookGrid", "DiscountGrid"])
def test_gridworlds_table_has_the_classic_values(grid):
    env = GridworldEnv(grid, noise=0.3, living_reward=-0.1)
    classic = ValueIterationAgent(env.world, 0.8, 120)
    values = solve(table_mdp(env.P, 0.8)).values
    assert values == pytest.approx([classic.getValue(state) for state in env.states], abs=1e-8)


def test_gridworld_slips_as_often_as_it_should():
    env = GridworldEnv(noise=0.4)
    env.reset(seed=0)
    landed = Counter((env.reset(), env.states[env.step(0)[0]])[1] for _ in range(2000))
    for cell, chance in {(0, 1): 0.6, (0, 0): 0.2, (1, 0): 0.2}.items():
        assert is_plausible(landed[cell], 2000, chance)


def test_gridworld_pays_on_the_way_out_of_a_numbered_cell():
    env = GridworldEnv(noise=0, living_reward=-0.5)
    env.reset(seed=0)
    steps = [env.step(action)[1:3] for action in (0, 0, 3, 3, 3, 1)]
    assert steps == [(-0.5, False)] * 5 + [(1.0, True)]


def test_gridworld_refuses_an_impossible_noise():
    with pytest.raises(UsageError, match="noise"):
        GridworldEnv(noise=20)


def test_the_crawler_moves_as_the_classic_one_and_stops_at_its_limits():
    env, classic = crawler.CrawlerEnv(), CrawlingRobotEnvironment(CrawlingRobot())
    _, info = env.reset(seed=0)
    blocked = 0
    for action in np.random.default_rng(0).integers(4, size=500):
        allowed = info["action_mask"][action]
        pose, gain = classic.doAction(crawler.ACTIONS[action]) if allowed else (classic.state, 0)
        observation, reward, *_, info = env.step(action)
        assert (divmod(observation, 13), reward) == (pose, gain)
        blocked += not allowed
    assert blocked


@pytest.fixture
def corridor(tmp_path):
    def make(row):
        path = tmp_path / "corridor.lay"
        path.write_text("\n".join(["%" * len(row), row, "%" * len(row)]))
        env = gymnasium.make("rlcourse.envs:rlcourse/Pacman-v0", layout=str(path))
        return env, *env.reset(seed=0)

    return make


def columns(planes, plane):
    return np.flatnonzero(planes[plane, :, 1]).tolist()


def test_pacman_sees_the_board_and_wins_on_the_last_pellet(corridor):
    env, planes, info = corridor("%.Po    G%")
    assert [columns(planes, plane) for plane in range(6)] == [[0, 9], [1], [3], [2], [8], []]
    assert info["action_mask"].tolist() == [0, 0, 1, 1, 1]
    planes, reward, *_ = env.step(NORTH)
    assert (reward, columns(planes, pacman.PACMAN)) == (-1, [2])
    assert (columns(planes, pacman.GHOSTS), columns(planes, pacman.GHOST_TRACKS)) == ([7], [8])
    _, reward, terminated, truncated, info = env.step(WEST)
    assert (reward, terminated, truncated, info["won"]) == (509, True, False, True)


def test_a_scared_ghost_shows_its_time_between_two_cells(corridor):
    env, *_ = corridor("%.Po    G%")
    planes = env.step(EAST)[0]
    assert columns(planes, pacman.GHOSTS) == []
    assert planes[pacman.SCARED_GHOSTS, 6:, 1] == pytest.approx([0, 39 / 40, 39 / 40, 0])


def test_pacman_is_charged_for_the_ghosts_move(corridor):
    env, *_ = corridor("%.PG%")
    _, reward, terminated, _, info = env.step(STOP)
    assert (reward, terminated, info["won"]) == (-501, True, False)
