"""Watch a robot learn to crawl, with your QLearningAgent and no new code."""

from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from autograder.model.course import Course
from autograder.support.arguments import Parser, add_code, add_seed
from autograder.support.garbage import collect_garbage_rarely
from rlcourse.demos.crawler.walk import Walk
from rlcourse.demos.flags import (
    add_option,
    add_switch,
    between,
    count,
    rate,
    seed_everything,
)
from rlcourse.demos.live_checks.limits import check_updates, most_checked
from rlcourse.demos.student_code import AGENTS, StudentCode, plans, title_of
from rlcourse.display.options import add_display_options
from rlcourse.display.progress import track
from rlcourse.display.readings import format_number
from rlcourse.worlds.crawler import CrawlerRules, CrawlingRobot, CrawlingRobotEnvironment

if TYPE_CHECKING:
    from rlcourse.demos.crawler.view import LiveView
    from rlcourse.demos.live_checks.tally import Tally
    from rlcourse.display.player import Display

TRIAL_STEPS = 1000  # over which a policy's speed is measured
SHOWN_STEPS = 100  # of the learned policy


def main(argv: list[str], course: Course) -> int:
    options = _parse(argv)
    code = StudentCode(course, options.code)
    collect_garbage_rarely()
    with code.errors_explained(options):
        agent_class = code.load_agent(options.agent)
        demonstrate = _plan if plans(agent_class) else _learn
        seed_everything(options.seed)
        with code.display_if_any(
            options, delay=options.delay, speed=None, paused=options.pause
        ) as display:
            demonstrate(agent_class, options, display)
    return 0


def _learn(agent_class: Any, options: Namespace, display: "Display | None") -> None:
    agent = agent_class(actionFn=CrawlingRobotEnvironment(CrawlingRobot()).getPossibleActions)
    agent.setEpsilon(options.epsilon)
    agent.setLearningRate(options.learningRate)
    agent.setDiscount(options.discount)
    with check_updates(agent, options, shown=bool(display)) as check:
        demo = Demo(CrawlerRules(), agent, display, check)
        before = demo.policy_speed()
        demo.learn(options.steps)
        reason = "It may not have tried every movement often enough (-k, -e)."
        after = demo.show_policy(agent.discount, reason)
        print(f"Speed before learning: {format_number(before)} per step")
        print(f"Speed after {options.steps:,} steps of learning: {format_number(after)} per step")


def _plan(agent_class: Any, options: Namespace, display: "Display | None") -> None:
    from rlcourse.demos.live_checks.planning import Planning  # a learner starts faster without it

    rules, limit = CrawlerRules(), most_checked(options, shown=bool(display))
    make = partial(agent_class, rules, options.discount)
    with Planning(rules, options.discount, make, agent_class, limit) as planning:
        for _ in planning.run(options.iterations):
            pass
        demo = Demo(rules, planning.agent, display, planning)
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


def _against_the_best(
    rules: CrawlerRules, speed: float, discount: float, other_reason: str
) -> list[str]:
    best = rules.longest_walk(TRIAL_STEPS) / TRIAL_STEPS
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


class Demo:
    """One run. It has a `view` if it is shown or saved, and keeps that if the viewer leaves."""

    def __init__(
        self, rules: CrawlerRules, agent: Any, display: "Display | None", tally: "Tally | None"
    ) -> None:
        self.rules, self.agent, self.walk = rules, agent, Walk(rules, agent)
        self.view: LiveView | None = None
        if display:
            from rlcourse.demos.crawler import view  # a quiet run starts faster without it

            self.view = view.LiveView(display, self.walk, title_of(type(agent)), tally)

    def learn(self, steps: int) -> None:
        agent, walk, view = self.agent, self.walk, self.view
        agent.startEpisode()
        watched = view and view.display.watched
        for _ in range(steps) if watched else track(range(steps), "Learning"):
            if view:
                view.before_step()
            pose, action, next_pose, gain = walk.step("getAction")
            agent.observeTransition(pose, action, next_pose, gain)
            if view:
                view.after_step(action, gain)

    def policy_speed(self) -> float:
        """Return the distance per step that the agent's policy covers, with no exploring."""
        trial = Walk(self.rules, self.agent)
        return sum(trial.step("getPolicy")[-1] for _ in range(TRIAL_STEPS)) / TRIAL_STEPS

    def show_policy(self, discount: float, other_reason: str) -> float:
        """End with the policy's own walk, and return its speed.

        `other_reason` says why, apart from the discount, it may be slower than the best.
        """
        speed, view = self.policy_speed(), self.view
        if view:
            view.begin_policy(speed)
        for _ in range(SHOWN_STEPS):
            self.walk.step("getPolicy")
            if view:
                view.display.frame(view.scene)
        if view:
            view.finish(partial(_against_the_best, self.rules, speed, discount, other_reason))
        return speed
