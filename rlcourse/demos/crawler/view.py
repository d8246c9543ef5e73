"""The crawler's scene: the robot, its speed, and the map of values with its gait on it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from rlcourse.demos import inspection
from rlcourse.demos.crawler.walk import Walk
from rlcourse.display import readings
from rlcourse.display.charts import Curve
from rlcourse.display.controls import Button, Control, Slider
from rlcourse.display.crawler_view import REACH, WIDTH, robot_picture
from rlcourse.display.palette import tint
from rlcourse.display.player import Display
from rlcourse.display.readings import format_number
from rlcourse.display.scene import Chart, Panel, Picture, Scene
from rlcourse.display.shapes import Cells, Circle, Line, Rect, Shape, Text, arrow
from rlcourse.worlds.crawler import ACTIONS, CrawlingRobotEnvironment, Pose

if TYPE_CHECKING:
    from rlcourse.demos.live_checks.tally import Tally

FILMED_STEPS = 30  # of the first, clumsy ones
DELAYS = (0.001, 0.003, 0.01, 0.03, 0.05, 0.1, 0.2, 0.5, 1.0)


class LiveView:
    """Is told what happens in a run, and shows it."""

    def __init__(self, display: Display, walk: Walk, title: str, tally: "Tally | None") -> None:
        self.display, self.walk, self.agent = display, walk, walk.agent
        self.title, self.tally = f"Crawler: {title}", tally
        self.speeds = Curve()
        self._learns = hasattr(self.agent, "observeTransition")
        self._latest: tuple[str, float] | None = None  # an action and its reward
        self._policy_speed: float | None = None  # once the learning is over
        self._to_skip = 0
        self._left = -30.0

    def before_step(self) -> None:
        if self._to_skip:
            self._to_skip -= 1
        if not self._to_skip:
            self.display.frame(self._learning_scene, film=self.speeds.count < FILMED_STEPS)

    def after_step(self, action: str, reward: float) -> None:
        self._latest = action, reward
        self.speeds.add(reward)

    def begin_policy(self, speed: float) -> None:
        self._policy_speed = speed
        self.display.hurrying = False

    def finish(self, how_it_did: Callable[[], Sequence[str]]) -> None:
        if self.tally:
            self.tally.conclude(how_it_did)
        self.display.finish(self.scene)

    def scene(self, controls: Sequence[Control] = ()) -> Scene:
        robot = self.walk.robot()
        if not self._left <= robot.x <= self._left + WIDTH - REACH:
            self._left = robot.x - 50  # the robot has walked out of sight: turn the page
        stats = {"Position": f"{robot.x:,.0f}"}
        panels: list[Panel] = [self._value_map()]
        if self._learns:
            series = self.speeds.series()
            speed = format_number(series[-1].ys[-1] if self.speeds.count else 0.0)
            stats = {"Step": f"{self.speeds.count:,}", **stats, "Recent speed": speed}
            panels.insert(0, Chart("Speed while learning", series, "step"))
        picture = robot_picture(robot, self._left)
        verdict = self.tally.verdict() if self.tally else None
        return Scene(self.title, [picture], panels, stats, self._caption(), controls, verdict)

    def _learning_scene(self) -> Scene:
        agent = self.agent
        return self.scene(
            [
                Button("Skip 1,000", partial(self._skip, 1000), "k"),
                Button("Skip 5,000", partial(self._skip, 5000), "K"),
                Slider("Step delay", self.display.delay, self._set_delay, DELAYS, "+-", " s"),
                Slider("Epsilon", agent.epsilon, agent.setEpsilon, keys="eE"),
                Slider("Alpha", agent.alpha, agent.setLearningRate, keys="aA"),
                Slider("Gamma", agent.discount, agent.setDiscount, keys="gG"),
            ]
        )

    def _skip(self, steps: int) -> None:
        self._to_skip += steps
        self.display.release()

    def _set_delay(self, seconds: float) -> None:
        self.display.delay, self.display.hurrying = seconds, False

    def _caption(self) -> str:
        if self._policy_speed is not None:
            return f"The policy, with no exploring: {format_number(self._policy_speed)} per step"
        if self._latest is None:
            return ""
        action, reward = self._latest
        return f"{action}, reward {format_number(reward)}"

    def _value_map(self) -> Picture:
        """The hand's angle runs across and the arm's upwards."""
        arms, hands = CrawlingRobotEnvironment.nArmStates, CrawlingRobotEnvironment.nHandStates
        rules = self.walk.rules
        poses = rules.getStates()
        q = {p: inspection.q_values(self.agent, p, rules.getPossibleActions(p)) for p in poses}
        values = {pose: max(q[pose].values()) for pose in poses}
        best = {pose: readings.best_actions(q[pose]) for pose in poses}
        policy = {pose: actions[0] for pose, actions in best.items() if len(actions) == 1}
        if not self._learns:  # a planner breaks a tie the same way each time, so it has a gait
            policy = {pose: self.agent.getPolicy(pose) for pose in poses if best[pose]}
            policy = {pose: action for pose, action in policy.items() if action in q[pose]}
        scale = readings.HeatScale(values.values())
        gait = _gait(policy, max(poses, key=values.__getitem__))
        arm, hand = self.walk.pose
        shapes: list[Shape] = [
            Rect(0, 0, hands, arms, fill="floor"),
            Cells([[scale(values[a, h]) for h in range(hands)] for a in range(arms)]),
            Line([(h + 0.5, a + 0.5) for a, h in gait + gait[:1]], "orange", 0.3),
            *_policy_arrows(policy, gait),
            Circle(
                hand + 0.5,
                arm + 0.5,
                0.3,
                fill="yellow",
                stroke="#161d2a",
                stroke_width=0.07,
                glyph="●",
            ),
            *_key(arms, hands, max(values.values()), scale),
        ]
        return Picture(shapes, hands + 6, arms + 1, "Values and gait", (-2, -1), chars=(2, 1))


def _gait(policy: dict[Pose, str], pose: Pose) -> list[Pose]:
    """Follow the policy, and return the loop that it ends up in, if it has one."""
    path: list[Pose] = []
    while pose in policy and pose not in path:
        path.append(pose)
        d_arm, d_hand = ACTIONS[policy[pose]]
        pose = (pose[0] + d_arm, pose[1] + d_hand)
    return path[path.index(pose) :] if pose in path else []


def _policy_arrows(policy: dict[Pose, str], gait: list[Pose]) -> Iterator[Shape]:
    for (arm, hand), action in policy.items():
        up, across = ACTIONS[action]
        size, colour = (0.55, "ink") if (arm, hand) in gait else (0.36, tint("ink", 0.4))
        yield arrow(hand + 0.5, arm + 0.5, across, up, size, colour)


def _key(arms: int, hands: int, highest: float, scale: readings.HeatScale) -> Iterator[Shape]:
    size = 0.58
    for y, label in ((arms - 0.5, "up"), (arms / 2, "arm"), (0.5, "down")):
        yield Text(-0.25, y, label, size, "muted", "right", bold=label == "arm")
    yield Text(0, -0.55, "down", size, "muted", "left")
    yield Text(hands / 2, -0.55, "hand", size, "muted", bold=True)
    yield Text(hands, -0.55, "up", size, "muted", "right")
    for y, value in ((arms - 1, highest), (arms - 2, highest / 2), (arms - 3, 0.0)):
        yield Rect(hands + 0.5, y + 0.1, 0.8, 0.8, fill="floor")
        yield Rect(hands + 0.5, y + 0.1, 0.8, 0.8, fill=scale(value))
        yield Text(hands + 1.6, y + 0.5, format_number(value, 1), size, "muted", "left")
    yield Line([(hands + 0.65, arms - 4.5), (hands + 1.15, arms - 4.5)], "orange", 0.3)
    yield Text(hands + 1.6, arms - 4.5, "gait", size, "muted", "left")
