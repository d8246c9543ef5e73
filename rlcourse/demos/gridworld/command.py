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
from typing import TYPE_CHECKING, Any

from autograder.model.course import Course
from autograder.support.arguments import Parser, add_code, add_seed
from autograder.support.errors import UsageError
from autograder.support.garbage import collect_garbage_rarely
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
from rlcourse.demos.gridworld.world import Gridworld
from rlcourse.demos.live_checks.limits import check_updates, most_checked
from rlcourse.demos.student_code import AGENTS, StudentCode, plans, title_of
from rlcourse.diagnosis.grid_values import GridValues
from rlcourse.display.options import add_display_options
from rlcourse.display.progress import track
from rlcourse.validation import legal_action
from rlcourse.worlds.gridworld import GridworldEnvironment, load_grid

if TYPE_CHECKING:
    from rlcourse.demos.gridworld.view import LiveView
    from rlcourse.display.player import Display

STEP_SECONDS = 0.25
STEPS_PER_CELL, MOST_STEPS = 100, 100_000  # an episode is cut short after this
MOST_LISTED = 10  # episodes


def main(argv: list[str], course: Course) -> int:
    options = _parser().parse_args(argv)
    world = Gridworld(load_grid(options.grid).grid)
    world.setNoise(options.noise)
    world.setLivingReward(options.livingReward)
    code = StudentCode(course, options.code)
    collect_garbage_rarely()
    with code.errors_explained(options):
        agent_class = _agent_class(options.agent, code)
        ours = agent_class in (None, GridValues)
        learns = not ours and not plans(agent_class, "gamma", "alpha", "epsilon")
        if options.valueSteps and (learns or agent_class is None):
            raise UsageError("-v shows the sweeps of value iteration; add -a value")
        if options.compare and not learns:
            raise UsageError("--compare shows the values that Q-learning should learn; add -a q")
        seed_everything(options.seed)
        with code.display_if_any(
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
    """One run. It has a `view` if it is shown or saved, and keeps that if the viewer leaves."""

    def __init__(
        self,
        world: Gridworld,
        options: Namespace,
        display: "Display | None",
        agent_class: Any,
        learns: bool,
    ) -> None:
        self.world, self.options = world, options
        self.agent_class, self.learns = agent_class, learns
        self.environment, self.start = GridworldEnvironment(world), world.getStartState()
        self.max_steps = min(MOST_STEPS, STEPS_PER_CELL * max(10, len(world.getStates())))
        self.agent: Any = None
        self.played = self.cut_short = 0
        self.total_return = 0.0
        self.view: LiveView | None = None
        if display:
            from rlcourse.demos.gridworld import view  # a quiet run starts faster without it

            title = "Manual control" if options.manual else "Random walk"
            title = title_of(agent_class) if agent_class else title
            self.view = view.LiveView(display, world, options, title, learns)

    def run(self) -> None:
        options = self.options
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
            if self.view:
                self.view.finish(judged=self.agent_class is not GridValues)
            self.report()

    def make_learner(self, checks: ExitStack) -> None:
        options, view = self.options, self.view
        self.agent = self.agent_class(
            actionFn=self.world.legal_actions,
            gamma=options.discount,
            alpha=options.learningRate,
            epsilon=options.epsilon,
        )
        check = checks.enter_context(check_updates(self.agent, options, shown=bool(view)))
        if view:
            view.agent, view.check = self.agent, check

    def plan(self, checks: ExitStack) -> None:
        """Run value iteration, with -v one iteration at a time."""
        options, view, world = self.options, self.view, self.world
        provided, shown = self.agent_class is GridValues, bool(view)
        make = self._provided() if provided else partial(self.agent_class, world, options.discount)
        limit = 0 if provided else most_checked(options, shown)
        if not (limit or shown or options.valueSteps):
            self.agent = make(options.iterations)
            return
        from rlcourse.demos.live_checks.planning import (
            Planning,  # a quiet run starts faster without it
        )

        planning = Planning(world, options.discount, make, self.agent_class, limit)
        checks.enter_context(planning)
        for done in planning.run(options.iterations, stepwise=options.valueSteps, shown=shown):
            self.agent = planning.agent
            if view:
                view.planned(planning)
            in_view = view and view.display.active
            if options.valueSteps and not in_view and 0 < done < options.iterations:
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
        options, agent, view, learns = self.options, self.agent, self.view, self.learns
        manual, trace, discount = options.manual, options.trace, options.discount
        legal_actions, move = self.world.legal_actions, self.environment.getRandomNextState
        if learns:
            agent.startEpisode()
        if trace:
            print(f"BEGINNING EPISODE: {episode}\n")
        state, earned, weight = self.start, 0.0, 1.0
        for steps in range(self.max_steps):
            legal = legal_actions(state)
            if not legal:
                break
            if view:
                view.before_step(episode, steps, state)
            if view and manual:
                action = view.steer(legal)
                if action is None:
                    return False
            elif agent is None:
                action = random.choice(legal)
            else:
                action = legal_action(agent, "getAction", state, legal)
            next_state, reward = move(state, action)
            if trace:
                print(
                    f"Started in state: {state}\nTook action: {action}\n"
                    f"Ended in state: {next_state}\nGot reward: {reward}\n"
                )
            if view:
                view.after_step(state, action, next_state, reward)
            if learns:
                agent.observeTransition(state, action, next_state, reward)
            earned += weight * reward
            weight *= discount
            state = next_state
        self.count_episode(episode, earned, complete=self.world.isTerminal(state))
        return True

    def count_episode(self, episode: int, earned: float, complete: bool) -> None:
        options = self.options
        self.played += 1
        self.cut_short += not complete
        self.total_return += earned
        if self.view:
            self.view.after_episode(earned, self.cut_short, self.max_steps)
        if options.trace or (options.episodes <= MOST_LISTED and options.display != "none"):
            ending = "COMPLETE" if complete else "CUT SHORT"
            print(f"EPISODE {episode} {ending}: RETURN WAS {earned:.6g}")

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
        return rounds if self.view and self.view.display.watched else track(rounds, description)
