"""Crawler-v0: the crawling robot, with numbered poses and actions."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Discrete

from rlcourse.envs.rendering import RenderedEnv
from rlcourse.worlds import crawler

if TYPE_CHECKING:
    from rlcourse.display.scene import Scene

ACTIONS = tuple(crawler.ACTIONS)


class CrawlerEnv(RenderedEnv[int, int]):
    """The observation is 13 * arm + hand. Actions 0 to 3 are arm down and up, hand down and up.

    The reward is the distance gained. A joint at its limit stays there, and `info["action_mask"]`
    tells which actions would move one. No episode terminates.
    """

    def __init__(self, render_mode: str | None = None) -> None:
        super().__init__(render_mode)
        self.robot = crawler.CrawlingRobot()
        self.world = crawler.CrawlingRobotEnvironment(self.robot)
        self.observation_space = Discrete(self.world.nArmStates * self.world.nHandStates)
        self.action_space = Discrete(len(ACTIONS))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.world.reset()
        self.show()
        return self._observation(), self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        self.check_action(action)
        reward = 0.0
        if ACTIONS[action] in self.world.getPossibleActions(self.world.state):
            _, reward = self.world.doAction(ACTIONS[action])
        self.show()
        return self._observation(), reward, False, False, self._info()

    def scene(self) -> "Scene":
        from rlcourse.display.crawler_view import robot_picture
        from rlcourse.display.scene import Scene

        stats = {"Position": f"{self.robot.x:,.0f}"}
        return Scene("Crawler", [robot_picture(self.robot)], stats=stats)

    def _observation(self) -> int:
        arm, hand = self.world.state
        return arm * self.world.nHandStates + hand

    def _info(self) -> dict[str, Any]:
        legal = self.world.getPossibleActions(self.world.state)
        return {"action_mask": np.array([name in legal for name in ACTIONS], np.int8)}
