"""The crawler: a box with a two-jointed arm, which has to find out how to drag itself along.

                  arm
    +---------+----------o
    |  body   |           \\ hand
    +---------+            tip
  (0, 0)

Nobody tells it how to walk. It is only paid the distance that each movement of a joint gains.
"""

from itertools import product
from math import atan2, cos, hypot, inf, pi, sin

from rlcourse.classic.environment import Environment
from rlcourse.classic.mdp import MarkovDecisionProcess

Point = tuple[float, float]
Pose = tuple[int, int]

# What each action adds to the (arm, hand) state.
ACTIONS = {"arm-down": (-1, 0), "arm-up": (1, 0), "hand-down": (0, -1), "hand-up": (0, 1)}


class CrawlingRobot:
    """The robot's geometry. Both angles are in radians, measured from the body's long side."""

    robotWidth, robotHeight = 80.0, 40.0
    armLength, handLength = 60.0, 40.0
    minArmAngle, maxArmAngle = -pi / 6, pi / 6
    minHandAngle, maxHandAngle = -5 * pi / 6, 0.0
    startX = 20.0

    def __init__(self) -> None:
        self.x = self.startX
        self.armAngle = 0.0
        self.handAngle = -pi / 6

    def getAngles(self) -> tuple[float, float]:
        return self.armAngle, self.handAngle

    def setAngles(self, armAngle: float, handAngle: float) -> None:
        """Put the joints in place without moving the body."""
        self.armAngle, self.handAngle = armAngle, handAngle

    def getRobotPosition(self) -> Point:
        """Return where the body's rear corner touches the ground."""
        return self.x, 0.0

    def getJoints(self) -> tuple[Point, Point, Point]:
        """Return the shoulder, the elbow and the tip, as if the body lay flat at (0, 0)."""
        x, y = shoulder = self.robotWidth, self.robotHeight
        arm, hand = self.armAngle, self.handAngle
        x, y = elbow = x + self.armLength * cos(arm), y + self.armLength * sin(arm)
        tip = x + self.handLength * cos(hand), y + self.handLength * sin(hand)
        return shoulder, elbow, tip

    def getRotationAngle(self) -> float:
        """Return how far the body tips back: a tip cannot sink, so it lifts the front instead."""
        x, y = self.getJoints()[-1]
        return max(0.0, atan2(-y, x))

    def move(self, armAngle: float, handAngle: float) -> float:
        """Swing the joints to new angles, and return how far that drags the body forward."""
        before = self.getJoints()[-1]
        self.setAngles(armAngle, handAngle)
        gain = displacement(before, self.getJoints()[-1])
        self.x += gain
        return gain


def displacement(before: Point, after: Point) -> float:
    """Return how far the body moves when the tip goes from `before` to `after`.

    A tip on the ground does not slip, so the body gains whatever the distance between its rear
    corner and the tip loses. Only the part of the movement that is on the ground counts.
    """
    (x0, y0), (x1, y1) = before, after
    if y0 >= 0 and y1 >= 0:
        return 0.0
    if y0 < 0 and y1 < 0:
        return hypot(x0, y0) - hypot(x1, y1)
    touchdown = x0 + (x1 - x0) * y0 / (y0 - y1)
    return hypot(x0, y0) - touchdown if y0 < 0 else touchdown - hypot(x1, y1)


def _evenly_spaced(low: float, high: float, count: int) -> list[float]:
    return [low + (high - low) / (count - 1) * index for index in range(count)]


class CrawlingRobotEnvironment(Environment):
    """A state is (arm, hand): which of a few angles each joint is at. No state is terminal."""

    nArmStates, nHandStates = 9, 13

    def __init__(self, crawlingRobot: CrawlingRobot) -> None:
        robot = self.crawlingRobot = crawlingRobot
        self.armBuckets = _evenly_spaced(robot.minArmAngle, robot.maxArmAngle, self.nArmStates)
        self.handBuckets = _evenly_spaced(robot.minHandAngle, robot.maxHandAngle, self.nHandStates)
        self.reset()

    def reset(self) -> None:
        """Put the robot at the start, with both joints half way."""
        arm, hand = self.state = (self.nArmStates // 2, self.nHandStates // 2)
        self.crawlingRobot.setAngles(self.armBuckets[arm], self.handBuckets[hand])
        self.crawlingRobot.x = self.crawlingRobot.startX

    def getCurrentState(self) -> Pose:
        return self.state

    def getPossibleActions(self, state: Pose) -> list[str]:
        arm, hand = state
        actions = []
        if arm > 0:
            actions.append("arm-down")
        if arm < self.nArmStates - 1:
            actions.append("arm-up")
        if hand > 0:
            actions.append("hand-down")
        if hand < self.nHandStates - 1:
            actions.append("hand-up")
        return actions

    def doAction(self, action: str) -> tuple[Pose, float]:
        """Move one joint by one notch. The reward is the distance gained."""
        legal = self.getPossibleActions(self.state)
        if action not in legal:
            raise ValueError(
                f"{action!r} is not legal in {self.state}; the legal actions are {legal}"
            )
        (arm, hand), (d_arm, d_hand) = self.state, ACTIONS[action]
        arm, hand = self.state = (arm + d_arm, hand + d_hand)
        return self.state, self.crawlingRobot.move(self.armBuckets[arm], self.handBuckets[hand])


class CrawlerRules(MarkovDecisionProcess):
    """The same world with its rules laid open, for an agent that plans. No movement ever slips."""

    def __init__(self) -> None:
        world = CrawlingRobotEnvironment(CrawlingRobot())
        self._start = world.getCurrentState()
        # moves[pose][action] is (the next pose, the distance gained)
        self.moves: dict[Pose, dict[str, tuple[Pose, float]]] = {}
        for arm, hand in product(range(world.nArmStates), range(world.nHandStates)):
            moves = self.moves[arm, hand] = {}
            for action in world.getPossibleActions((arm, hand)):
                world.state = arm, hand
                world.crawlingRobot.setAngles(world.armBuckets[arm], world.handBuckets[hand])
                moves[action] = world.doAction(action)

    def getStates(self) -> list[Pose]:
        return list(self.moves)

    def getStartState(self) -> Pose:
        return self._start

    def getPossibleActions(self, state: Pose) -> list[str]:
        return list(self.moves[state])

    def getTransitionStatesAndProbs(self, state: Pose, action: str) -> list[tuple[Pose, float]]:
        return [(self.moves[state][action][0], 1.0)]

    def getReward(self, state: Pose, action: str, nextState: Pose) -> float:
        return self.moves[state][action][1]

    def isTerminal(self, state: Pose) -> bool:
        return False

    def longest_walk(self, steps: int) -> float:
        """Return the farthest that any policy can get from the start in so many steps."""
        farthest = dict.fromkeys(self.moves, 0.0)
        for _ in range(steps):
            one_step_less = farthest.copy()
            for pose, moves in self.moves.items():
                best = -inf
                for after, gain in moves.values():
                    distance = gain + one_step_less[after]
                    if distance > best:
                        best = distance
                farthest[pose] = best
        return farthest[self._start]
