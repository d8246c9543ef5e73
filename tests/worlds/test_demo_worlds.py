"""The demos look their moves up. They must get what the classic worlds work out."""

import random
from types import SimpleNamespace

import pytest

from rlcourse.demos.crawler.walk import Walk
from rlcourse.demos.gridworld import world as remembering
from rlcourse.worlds.crawler import CrawlerRules, CrawlingRobot, CrawlingRobotEnvironment
from rlcourse.worlds.gridworld import getDiscountGrid


@pytest.mark.parametrize("room", [5, 1000])
def test_remembered_moves_outlast_a_change_of_noise_and_of_the_returned_list(monkeypatch, room):
    monkeypatch.setattr(remembering, "MOST_REMEMBERED", room)
    classic = getDiscountGrid()
    world = remembering.Gridworld(classic.grid)
    for noise in (0.2, 0.2, 0.2, 0.5, 0.2):
        world.noise = classic.noise = noise
        for state in classic.getStates():
            assert world.legal_actions(state) == classic.getPossibleActions(state)
            for action in classic.getPossibleActions(state):
                outcomes = world.getTransitionStatesAndProbs(state, action)
                assert outcomes == classic.getTransitionStatesAndProbs(state, action)
                outcomes.clear()


@pytest.mark.parametrize("action", ["exit", ["north"]])
def test_an_illegal_move_is_still_refused(action):
    with pytest.raises(ValueError, match="not legal"):
        remembering.Gridworld(getDiscountGrid().grid).getTransitionStatesAndProbs((0, 1), action)


def test_a_walk_goes_where_the_robot_does():
    world, rng = CrawlingRobotEnvironment(CrawlingRobot()), random.Random(0)
    agent = SimpleNamespace(getAction=lambda pose: rng.choice(world.getPossibleActions(pose)))
    walk = Walk(CrawlerRules(), agent)
    for _ in range(1000):
        _, action, *outcome = walk.step("getAction")
        assert tuple(outcome) == world.doAction(action)
    assert vars(walk.robot()) == vars(world.crawlingRobot)
