import random
from math import cos, hypot, pi, sin

import pytest

from rlcourse.worlds.crawler import CrawlingRobot, CrawlingRobotEnvironment, displacement


@pytest.fixture
def environment():
    return CrawlingRobotEnvironment(CrawlingRobot())


def test_it_starts_with_both_joints_half_way(environment):
    assert environment.getCurrentState() == (4, 6)
    assert environment.crawlingRobot.getAngles() == pytest.approx((0, -5 * pi / 12))
    assert environment.crawlingRobot.getRobotPosition() == (20, 0)


def test_joints_stop_at_their_limits(environment):
    assert environment.getPossibleActions((4, 6)) == ["arm-down", "arm-up", "hand-down", "hand-up"]
    assert environment.getPossibleActions((0, 12)) == ["arm-up", "hand-down"]
    for _ in range(4):
        environment.doAction("arm-up")
    with pytest.raises(ValueError, match="not legal"):
        environment.doAction("arm-up")


@pytest.mark.parametrize(
    ("before", "after", "gain"),
    [
        ((100, 5), (80, 1), 0),
        ((120, -50), (80, -60), 30),
        ((160, 50), (120, -50), 10),
        ((120, -50), (160, 50), -10),
    ],
)
def test_only_movement_on_the_ground_counts(before, after, gain):
    assert displacement(before, after) == pytest.approx(gain)


def test_rewards_add_up_to_the_distance_and_the_tip_never_sinks(environment):
    rng, robot, total = random.Random(0), environment.crawlingRobot, 0.0
    for _ in range(3000):
        action = rng.choice(environment.getPossibleActions(environment.getCurrentState()))
        (arm, hand), reward = environment.doAction(action)
        total += reward
        a, h = -pi / 6 + arm * pi / 24, -5 * pi / 6 + hand * 5 * pi / 72
        x, y = 80 + 60 * cos(a) + 40 * cos(h), 40 + 60 * sin(a) + 40 * sin(h)
        assert hypot(robot.getJoints()[-1][0] - x, robot.getJoints()[-1][1] - y) < 1e-9
        tilt = robot.getRotationAngle()
        assert x * sin(tilt) + y * cos(tilt) == pytest.approx(max(0, y), abs=1e-9)
    assert total != 0
    assert robot.x == pytest.approx(20 + total)
    assert not environment.isTerminal()
