"""Watch a robot learn to crawl, with your QLearningAgent and no new code."""

from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from autograder.model.course import Course
from autograder.support.arguments import Parser, add_code, add_seed
from rlcourse.demos.crawler.view import CrawlerView
from rlcourse.demos.flags import add_option, add_switch, between, count, rate, seed_everything
from rlcourse.demos.live_checks.limits import check_updates, most_checked
from rlcourse.demos.student_code import AGENTS, StudentCode, plans, title_of
from rlcourse.display.controls import Button, Slider
from rlcourse.display.options import add_display_options
from rlcourse.display.player import Display
from rlcourse.display.progress import track
from rlcourse.display.readings import format_number
from rlcourse.display.scene import Scene
from rlcourse.validation import legal_action
from rlcourse.worlds.crawler import CrawlerRules, CrawlingRobot, CrawlingRobotEnvironment

if TYPE_CHECKING:
    from rlcourse.demos.live_checks.tally import Tally

TRIAL_STEPS = 1000  # over which a policy's speed is measured
FILMED_STEPS = 30  # of the first, clumsy ones
SHOWN_STEPS = 100  # of the learned policy
DELAYS = (0.001, 0.003, 0.01, 0.03, 0.05, 0.1, 0.2, 0.5, 1.0)


def main(argv: list[str], course: Course) -> int:
    options = _parse(argv)
    code = StudentCode(course, options.code)
    with code.errors_explained(options):
        agent_class = code.load_agent(options.agent)
        demonstrate = _plan if plans(agent_class) else _learn
        seed_everything(options.seed)
        with code.open_display(
            options, delay=options.delay, speed=None, paused=options.pause
        ) as display:
            demonstrate(agent_class, options, display)
    return 0


def _learn(agent_class: Any, options: Namespace, display: Display) -> None:
    environment = CrawlingRobotEnvironment(CrawlingRobot())
    agent = agent_class(actionFn=environment.getPossibleActions)
    agent.setEpsilon(options.epsilon)
    agent.setLearningRate(options.learningRate)
    agent.setDiscount(options.discount)
    with check_updates(agent, options, display.active) as check:
        demo = Demo(environment, agent, display, check)
        before = policy_speed(agent)
        demo.learn(options.steps)
        reason = "It may not have tried every movement often enough (-k, -e)."
        after = demo.show_policy(agent.discount, reason)
        print(f"Speed before learning: {format_number(before)} per step")
        print(f"Speed after {options.steps:,} steps of learning: {format_number(after)} per step")


def _plan(agent_class: Any, options: Namespace, display: Display) -> None:
    from rlcourse.demos.live_checks.planning import Planning  # a learner starts faster without it

    rules, limit = CrawlerRules(), most_checked(options, display.active)
    make = partial(agent_class, rules, options.discount)
    with Planning(rules, options.discount, make, agent_class, limit) as planning:
        for _ in planning.run(options.iterations):
            pass
        demo = Demo(CrawlingRobotEnvironment(CrawlingRobot()), planning.agent, display, planning)
        speed = demo.show_policy(options.discount, "Its values may not have settled yet (-i).")
        print(f"Speed after {options.iterations:,} iterations: {format_number(speed)} per step")


def _parse(argv: list[str]) -> Namespace:
    parser = Parser(__doc__)
    add_code(parser)
    option = partial(add_option, parser)
    option("-a --agent", "AGENT", "q", f"{', '.join(AGENTS)} or a class of yours")
    option("-k --steps", "N", 20_000, "steps to learn for", count)
    option("-i --iterations", "N", 100, "iterations to plan for, with value iteration", count)
    option("-e --epsilon", "P", 0.5, "how often the agent explores", rate)
    option("-l --learningRate", "ALPHA", 0.8, "the learning rate", rate)
    option("-d --discount", "GAMMA", 0.8, "the discount of future rewards", rate)
    add_seed(parser)
    option("--delay", "SECONDS", 0.1, "the pause between steps that are shown", between(0, 60))
    add_switch(parser, "-p --pause", "start paused")
    add_display_options(parser)
    return parser.parse_args(argv)


def policy_speed(agent: Any) -> float:
    """Return the distance per step that the agent's policy covers, with no exploring."""
    trial = CrawlingRobotEnvironment(CrawlingRobot())
    return sum(_act(trial, agent, "getPolicy")[-1] for _ in range(TRIAL_STEPS)) / TRIAL_STEPS


def _against_the_best(speed: float, discount: float, other_reason: str) -> list[str]:
    best = CrawlerRules().longest_walk(TRIAL_STEPS) / TRIAL_STEPS
    speeds = f"Its policy walks {speed:.2f} per step, and the fastest possible {best:.2f}."
    if speed >= 0.99 * best:
        return [speeds]
    reasons = f"Right code can differ like this. {other_reason}"
    if discount < 0.99:
        reasons += (
            f" With a discount of {discount:g}, a gain 10 steps away counts only"
            f" {discount**10:.0%} as much as one now, so it may prefer a short stride (-d)."
        )
    return [speeds, reasons]


def _act(
    environment: CrawlingRobotEnvironment, agent: Any, method: str
) -> tuple[Any, str, Any, float]:
    """Take the action that a method of the agent asks for, and return the transition."""
    state = environment.getCurrentState()
    action = legal_action(agent, method, state, environment.getPossibleActions(state))
    return state, action, *environment.doAction(action)


class Demo:
    def __init__(
        self,
        environment: CrawlingRobotEnvironment,
        agent: Any,
        display: Display,
        tally: "Tally | None",
    ) -> None:
        self.environment, self.agent, self.display = environment, agent, display
        self.view = CrawlerView(environment, agent, f"Crawler: {title_of(type(agent))}")
        self._tally = tally if display.active else None
        if self._tally:
            self.view.verdict = self._tally.verdict
        self._to_skip = 0

    def learn(self, steps: int) -> None:
        self.agent.startEpisode()
        for step in range(steps) if self.display.watched else track(range(steps), "Learning"):
            if self._to_skip:
                self._to_skip -= 1
            if not self._to_skip:
                self.display.frame(self._scene, film=step < FILMED_STEPS)
            transition = _act(self.environment, self.agent, "getAction")
            self.agent.observeTransition(*transition)
            self.view.speeds.add(transition[-1])
            self.view.caption = f"{transition[1]}, reward {format_number(transition[-1])}"

    def show_policy(self, discount: float, other_reason: str) -> float:
        """End with the policy's own walk, and return its speed.

        `other_reason` says why, apart from the discount, it may be slower than the best.
        """
        speed = policy_speed(self.agent)
        self.view.caption = f"The policy, with no exploring: {format_number(speed)} per step"
        self.display.hurrying = False
        for _ in range(SHOWN_STEPS):
            _act(self.environment, self.agent, "getPolicy")
            self.display.frame(self.view.scene)
        if self._tally:
            self._tally.conclude(partial(_against_the_best, speed, discount, other_reason))
        self.display.finish(self.view.scene)
        return speed

    def _scene(self) -> Scene:
        agent = self.agent
        return self.view.scene(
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
