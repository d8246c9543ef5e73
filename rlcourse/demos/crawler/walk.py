"""The robot of a demo, which makes the same few moves many thousands of times."""

from typing import Any

from rlcourse.validation import legal_action
from rlcourse.worlds.crawler import CrawlerRules, CrawlingRobot, CrawlingRobotEnvironment, Pose


class Walk:
    """An agent moves the robot from the start. Each move is looked up, and not worked out again."""

    def __init__(self, rules: CrawlerRules, agent: Any) -> None:
        self.rules, self.agent = rules, agent
        self.pose, self.x = rules.getStartState(), CrawlingRobot.startX
        self._legal = {pose: rules.getPossibleActions(pose) for pose in rules.getStates()}

    def step(self, method: str) -> tuple[Pose, str, Pose, float]:
        """Take the action that a method of the agent asks for, and return the transition."""
        pose = self.pose
        action = legal_action(self.agent, method, pose, self._legal[pose])
        self.pose, gain = self.rules.moves[pose][action]
        self.x += gain
        return pose, action, self.pose, gain

    def robot(self) -> CrawlingRobot:
        """Return the robot as it stands now."""
        robot = CrawlingRobot()
        world, (arm, hand) = CrawlingRobotEnvironment(robot), self.pose
        robot.setAngles(world.armBuckets[arm], world.handBuckets[hand])
        robot.x = self.x
        return robot
