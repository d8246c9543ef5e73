"""Watch an agent learn in Gridworld.

examples:
  -m                      walk around yourself, with the arrow keys
  -a q -k 5 -m            steer, and watch your agent learn from your steps
  -a q -k 100             let your agent find its own way
  -a value -i 100         the values that your agent should learn
  -a value -i 12 -v       value iteration, sweep by sweep
  -a asynchvalue -i 99 -v cyclic value iteration, cell by cell
  -a MyAgent -k 100       any class in your files
"""

import random
from argparse import Namespace
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from typing import Any

from autograder.model.course import Course
from autograder.support.arguments import Parser, add_code, add_seed
from autograder.support.errors import UsageError
from rlcourse.demos.flags import (
    LARGEST,
    above_zero,
    add_option,
    add_switch,
    between,
    count,
    rate,
    seed_everything,
)
from rlcourse.demos.gridworld.tables import q_values_text, values_text
from rlcourse.demos.gridworld.view import GridworldView, Transition
from rlcourse.demos.live_checks.limits import check_updates, most_checked
from rlcourse.demos.student_code import AGENTS, StudentCode, plans, title_of
from rlcourse.diagnosis.grid_values import GridValues
from rlcourse.display.options import add_display_options
from rlcourse.display.player import Display
from rlcourse.display.progress import track
from rlcourse.validation import legal_action
from rlcourse.worlds.gridworld import EXIT, Gridworld, GridworldEnvironment, load_grid

STEP_SECONDS = 0.25
STEPS_PER_CELL, MOST_STEPS = 100, 100_000  # an episode is cut short after this
MOST_LISTED = 10  # episodes

_DIRECTIONS = {"up": "north", "left": "west", "down": "south", "right": "east"}


def main(argv: list[str], course: Course) -> int:
    options = _parser().parse_args(argv)
    world = load_grid(options.grid)
    world.setNoise(options.noise)
    world.setLivingReward(options.livingReward)
    code = StudentCode(course, options.code)
    with code.errors_explained(options):
        agent_class = _agent_class(options.agent, code)
        ours = agent_class in (None, GridValues)
        learns = not ours and not plans(agent_class, "gamma", "alpha", "epsilon")
        if options.valueSteps and (learns or agent_class is None):
            raise UsageError("-v shows the sweeps of value iteration; add -a value")
        if options.compare and not learns:
            raise UsageError("--compare shows the values that Q-learning should learn; add -a q")
        seed_everything(options.seed)
        with code.open_display(
            options,
            delay=STEP_SECONDS,
            speed=options.speed,
            paused=options.pause and not options.manual,
            keyboard=options.manual,
        ) as display:
            Demo(world, options, display, agent_class, learns).run()
    return 0


def _agent_class(name: str, code: StudentCode) -> Any:
    """Return None for a random walk. Without a value iteration of the student's, ours is used."""
    if name.casefold() == "random":
        return None
    if name.casefold() == "value" and not code.has(AGENTS["value"][0]):
        print(f"Running the provided planner, since you have written no {AGENTS['value'][0]}.")
        return GridValues
    return code.load_agent(name, provided=["random"])


def _parser() -> Parser:
    parser = Parser(__doc__)
    add_code(parser)
    option, switch = partial(add_option, parser), partial(add_switch, parser)

    option("-g --grid", "GRID", "BookGrid", "a name in layouts/, or the path of a .grid file")
    option("-n --noise", "P", 0.2, "how often a move slips sideways", rate)
    option("-r --livingReward", "R", 0.0, "the reward per move", between(-LARGEST, LARGEST))
    option("-d --discount", "GAMMA", 0.9, "the discount of future rewards", rate)

    option("-a --agent", "AGENT", "random", f"random, {', '.join(AGENTS)} or a class of yours")
    option("-k --episodes", "N", 1, "episodes to run", count)
    option("-e --epsilon", "P", 0.3, "how often your agent explores", rate)
    option("-l --learningRate", "ALPHA", 0.5, "your agent's learning rate", rate)
    option("-i --iterations", "N", 10, "iterations of value iteration", count)
    add_seed(parser)

    switch("-m --manual", "choose the actions yourself, with the arrow keys")
    switch("-v --valueSteps", "show value iteration one iteration at a time")
    switch("--compare", "show value iteration's values beside your agent's")
    switch("--trace", "print every step")
    switch("-p --pause", "start paused")
    option("-s --speed", "FACTOR", 1.0, "how fast to animate", above_zero)
    option("-w --windowSize", "N", None, "has no effect: the picture fills its window", count)
    add_display_options(parser)
    return parser


class Demo:
    def __init__(
        self, world: Gridworld, options: Namespace, display: Display, agent_class: Any, learns: bool
    ) -> None:
        self.world, self.options, self.display = world, options, display
        self.agent_class, self.learns = agent_class, learns
        self.environment = GridworldEnvironment(world)
        self.max_steps = min(MOST_STEPS, STEPS_PER_CELL * max(10, len(world.getStates())))
        self.agent: Any = None
        title = "Manual control" if options.manual else "Random walk"
        if agent_class:
            title = title_of(agent_class)
        self.view = GridworldView(
            world, options.discount, f"Gridworld: {title}", learns, options.compare
        )
        self.view.steered = options.manual
        self.shown = display.active  # even if the viewer leaves, they get the whole verdict
        self.played = self.cut_short = 0
        self.total_return = 0.0

    def run(self) -> None:
        options, view = self.options, self.view
        with ExitStack() as checks:  # each prints its verdict at the end
            if self.learns:
                self.make_learner(checks)
            elif self.agent_class:
                self.plan(checks)
            if options.episodes:
                print(f"RUNNING {options.episodes} EPISODES")
            for episode in self._tracked(range(1, options.episodes + 1), "Episodes"):
                if not self.play(episode):
                    break
            tally = view.check or view.planning
            if self.shown and tally and self.agent_class is not GridValues:
                tally.conclude(view.policy_against_the_best)
            self.display.finish(view.scene)
            self.report()

    def make_learner(self, checks: ExitStack) -> None:
        options = self.options
        self.agent = self.view.agent = self.agent_class(
            actionFn=self.world.getPossibleActions,
            gamma=options.discount,
            alpha=options.learningRate,
            epsilon=options.epsilon,
        )
        self.view.check = checks.enter_context(check_updates(self.agent, options, self.shown))

    def plan(self, checks: ExitStack) -> None:
        """Run value iteration, with -v one iteration at a time."""
        options, view, world = self.options, self.view, self.world
        provided = self.agent_class is GridValues
        make = self._provided() if provided else partial(self.agent_class, world, options.discount)
        limit = 0 if provided else most_checked(options, self.shown)
        if not (limit or self.shown or options.valueSteps):
            self.agent = make(options.iterations)
            return
        from rlcourse.demos.live_checks.planning import (
            Planning,  # a quiet run starts faster without it
        )

        planning = Planning(world, options.discount, make, self.agent_class, limit)
        view.planning = checks.enter_context(planning)
        for done in planning.run(options.iterations, stepwise=options.valueSteps, shown=self.shown):
            self.agent = view.agent = planning.agent
            view.stats["Sweeps" if planning.sweeps else "Iterations"] = f"{done:,}"
            if options.valueSteps:
                # The first ones are slow enough to follow; a long run gathers speed.
                slow = 8 if planning.sweeps else 3 * len(world.getStates())
                self.display.frame(view.scene, beats=4 * slow / max(slow, done))
                if not self.display.active and 0 < done < options.iterations:
                    print(f"VALUES AFTER {done} ITERATIONS\n{values_text(world, self.agent)}")

    def _provided(self) -> Callable[[int], GridValues]:
        """Return what makes our planner. Unlike a student's, it goes on from where it was."""
        world, done = self.world, 0
        solver = GridValues(world.grid, world.noise, world.livingReward, self.options.discount)

        def after(sweeps: int) -> GridValues:
            nonlocal done
            for _ in self._tracked(range(done, sweeps), "Sweeps"):
                solver.sweep()
            done = sweeps
            return solver

        return after

    def play(self, episode: int) -> bool:
        """Run one episode. Return False if the person at the keyboard leaves before its end."""
        options, view, environment = self.options, self.view, self.environment
        environment.reset()
        if self.learns:
            self.agent.startEpisode()
        if options.trace:
            print(f"BEGINNING EPISODE: {episode}\n")
        view.position = environment.getCurrentState()
        earned, weight, steps = 0.0, 1.0, 0
        while not environment.isTerminal() and steps < self.max_steps:
            state = environment.getCurrentState()
            if self.display.active:
                view.stats |= {"Episode": f"{episode} of {options.episodes}", "Step": str(steps)}
                # The first steps are slow enough to follow; a long run gathers speed.
                beats = min(3 / (2 + episode), 30 / (steps + 1))
                self.display.frame(view.scene, 0 if options.manual else beats)
            action = self.next_action(state)
            if action is None:
                return False
            step = Transition(state, action, *environment.doAction(action))
            self.observe(step)
            earned, weight, steps = (
                earned + weight * step.reward,
                weight * options.discount,
                steps + 1,
            )

        self.played += 1
        self.cut_short += not environment.isTerminal()
        self.total_return += earned
        view.returns.add(earned)
        if self.display.active:
            view.stats["Step"] = str(steps)
            if self.cut_short:
                view.stats[f"Cut short at {self.max_steps:,} steps"] = f"{self.cut_short:,}"
        if options.trace or (options.episodes <= MOST_LISTED and options.display != "none"):
            ending = "COMPLETE" if environment.isTerminal() else "CUT SHORT"
            print(f"EPISODE {episode} {ending}: RETURN WAS {earned:.6g}")
        return True

    def next_action(self, state: Any) -> str | None:
        legal = self.world.getPossibleActions(state)
        if self.options.manual:
            arrow = self.display.wait_for_arrow(self.view.scene)
            return arrow and (EXIT if EXIT in legal else _DIRECTIONS[arrow])
        if self.agent is None:
            return random.choice(legal)
        return str(legal_action(self.agent, "getAction", state, legal))

    def observe(self, step: Transition) -> None:
        if self.options.trace:
            print(
                f"Started in state: {step.state}\nTook action: {step.action}\n"
                f"Ended in state: {step.next_state}\nGot reward: {step.reward}\n"
            )
        if self.shown:
            self.view.note_step(step)
        if self.learns:
            self.agent.observeTransition(*step)

    def report(self) -> None:
        if self.cut_short:
            print(f"Cut short after {self.max_steps} steps: {self.cut_short} of the episodes")
        if self.played:
            print(f"AVERAGE RETURNS FROM START STATE: {self.total_return / self.played:.6g}")
        if self.agent is not None:
            work = (
                f"{self.played} EPISODES"
                if self.learns
                else f"{self.options.iterations} ITERATIONS"
            )
            print(f"\nQ-VALUES AFTER {work}\n{q_values_text(self.world, self.agent)}")
            print(f"\nVALUES AFTER {work}\n{values_text(self.world, self.agent)}")

    def _tracked(self, rounds: range, description: str) -> Iterable[int]:
        return rounds if self.display.watched else track(rounds, description)
