"""A sweep over epsilon and alpha shows that the accepted bridge answer is true."""

import random

import pytest
from scipy.stats import binom
from support.grading import COURSE

from rlcourse.loader import load_student_file
from rlcourse.worlds.gridworld import GridworldEnvironment, getBridgeGrid

RUNS = 20


def learns_to_cross(agent_class, epsilon, alpha, episodes):
    bridge = getBridgeGrid()
    bridge.setNoise(0)
    world = GridworldEnvironment(bridge)
    agent = agent_class(actionFn=bridge.getPossibleActions, epsilon=epsilon, alpha=alpha, gamma=0.9)
    for _ in range(episodes):
        world.reset()
        while world.getPossibleActions(state := world.getCurrentState()):
            action = agent.getAction(state)
            agent.update(state, action, *world.doAction(action))
    return all(agent.getPolicy((x, 1)) == "east" for x in range(1, 6))


@pytest.fixture
def agent_class():
    random.seed(0)
    return load_student_file(COURSE.solutions / "qlearningAgents.py").QLearningAgent


def test_no_setting_comes_near_99_percent(agent_class):
    best = max(
        sum(learns_to_cross(agent_class, tenths / 10, alpha, 50) for _ in range(RUNS))
        for tenths in range(11)
        for alpha in (0, 0.01, 0.1, 0.3, 0.5, 0.8, 1)
    )
    assert binom.cdf(best, RUNS, 0.99) < 1e-20


def test_the_bridge_is_crossed_given_enough_episodes(agent_class):
    assert learns_to_cross(agent_class, 1, 1, 20_000)
