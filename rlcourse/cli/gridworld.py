"""Watch an agent learn in Gridworld.

examples:
  -m                      walk around yourself, with the arrow keys
  -a q -k 5 -m            steer, and watch your agent learn from your steps
  -a q -k 100             let your agent find its own way
  -a value -i 100         the values that your agent should learn
  -a value -i 12 -v       value iteration, sweep by sweep
"""

import random
from argparse import Namespace
from collections.abc import Iterable
from functools import partial
from typing import Any

from autograder.arguments import Parser, add_code, add_seed
from autograder.course import Course
from autograder.errors import UsageError, choose
from rlcourse.answers import legal_action
from rlcourse.display.gridworld_text import q_values_text, values_text
from rlcourse.display.gridworld_view import GridworldView, Transition, read_values
from rlcourse.display.options import add_display_options
from rlcourse.display.player import Display
from rlcourse.display.progress import track
from rlcourse.flags import (
    LARGEST,
    above_zero,
    add_option,
    add_switch,
    between,
    count,
    rate,
    seed_everything,
)
from rlcourse.solvers.grid_values import GridValues
from rlcourse.student_code import StudentCode
from rlcourse.worlds.gridworld import EXIT, Gridworld, GridworldEnvironment, load_grid

STEP_SECONDS = 0.25
STEPS_PER_CELL, MOST_STEPS = 100, 100_000  # an episode is cut short after this
MOST_LISTED = 10  # episodes

_TITLES = {"random": "Random walk", "value": "Value iteration", "q": "Q-learning"}
_DIRECTIONS = {"up": "north", "left": "west", "down": "south", "right": "east"}


def main(argv: list[str], course: Course) -> int:
    options = _parse(argv)
    world = load_grid(options.grid)
    world.setNoise(options.noise)
    world.setLivingReward(options.livingReward)
    code = StudentCode(course, options.code)
    planner = code.folder / "valueIterationAgents.py"
    with code.errors_explained(options):
        agent_class: Any = _provided_planner
        if options.agent == "q":
            agent_class = code.load_class("qlearningAgents.py", "QLearningAgent")
        elif options.agent == "value" and planner.is_file():
            agent_class = code.load_class(planner.name, "ValueIterationAgent")
        seed_everything(options.seed)
        with code.open_display(
            options,
            delay=STEP_SECONDS,
            speed=options.speed,
            paused=options.pause and not options.manual,
            keyboard=options.manual,
        ) as display:
            Demo(world, options, display).run(agent_class)
    return 0


def _provided_planner(world: Gridworld, discount: float, sweeps: int) -> GridValues:
    return GridValues(world.grid, world.noise, world.livingReward, discount, sweeps)


def _parse(argv: list[str]) -> Namespace:
    options = _parser().parse_args(argv)
    options.agent = choose("agent", options.agent, sorted(_TITLES))
    if options.valueSteps and options.agent != "value":
        raise UsageError("-v shows the sweeps of value iteration; add -a value")
    if options.compare and options.agent != "q":
        raise UsageError("--compare shows the values that Q-learning should learn; add -a q")
    return options


def _parser() -> Parser:
    parser = Parser(__doc__)
    add_code(parser)
    option, switch = partial(add_option, parser), partial(add_switch, parser)

    option("-g --grid", "GRID", "BookGrid", "a name in layouts/, or the path of a .grid file")
    option("-n --noise", "P", 0.2, "how often a move slips sideways", rate)
    option("-r --livingReward", "R", 0.0, "the reward per move", between(-LARGEST, LARGEST))
    option("-d --discount", "GAMMA", 0.9, "the discount of future rewards", rate)

    option("-a --agent", "AGENT", "random", "random, value (iteration) or q (yours)")
    option("-k --episodes", "N", 1, "episodes to run", count)
    option("-e --epsilon", "P", 0.3, "how often your agent explores", rate)
    option("-l --learningRate", "ALPHA", 0.5, "your agent's learning rate", rate)
    option("-i --iterations", "N", 10, "sweeps of value iteration", count)
    add_seed(parser)

    switch("-m --manual", "choose the actions yourself, with the arrow keys")
    switch("-v --valueSteps", "show value iteration sweep by sweep")
    switch("--compare", "show value iteration's values beside your agent's")
    switch("--trace", "print every step")
    switch("-p --pause", "start paused")
    option("-s --speed", "FACTOR", 1.0, "how fast to animate", above_zero)
    option("-w --windowSize", "N", None, "has no effect: the picture fills its window", count)
    add_display_options(parser)
    return parser


class Demo:
    def __init__(self, world: Gridworld, options: Namespace, display: Display) -> None:
        self.world, self.options, self.display = world, options, display
        self.environment = GridworldEnvironment(world)
        self.max_steps = min(MOST_STEPS, STEPS_PER_CELL * max(10, len(world.getStates())))
        self.learns = options.agent == "q"
        self.agent: Any = None
        by_hand = options.manual and options.agent == "random"
        title = f"Gridworld: {'Manual control' if by_hand else _TITLES[options.agent]}"
        self.view = GridworldView(
            world, None, options.discount, title, self.learns, options.compare
        )
        self.played = self.cut_short = 0
        self.total_return = 0.0

    def run(self, agent_class: Any) -> None:
        options = self.options
        if self.learns:
            self.agent = self.view.agent = agent_class(
                actionFn=self.world.getPossibleActions,
                gamma=options.discount,
                alpha=options.learningRate,
                epsilon=options.epsilon,
            )
        elif options.agent == "value":
            self.plan(agent_class)
        if options.episodes:
            print(f"RUNNING {options.episodes} EPISODES")
        for episode in self._tracked(range(1, options.episodes + 1), "Episodes"):
            if not self.play(episode):
                break
        self.display.finish(self.view.scene)
        self.report()

    def plan(self, agent_class: Any) -> None:
        """Run value iteration, with -v one sweep at a time."""
        options, view = self.options, self.view
        provided = agent_class is _provided_planner
        stepwise = options.valueSteps or provided
        sweeps = 0 if stepwise else options.iterations
        self.agent = view.agent = agent_class(self.world, options.discount, sweeps)
        view.stats["Sweeps"] = str(sweeps)
        if options.valueSteps:
            self.display.frame(view.scene, beats=4)
        for sweep in self._tracked(range(sweeps + 1, options.iterations + 1), "Sweeps"):
            noted = self.display.active and (options.valueSteps or sweep == options.iterations)
            old = read_values(self.world, self.agent) if noted else {}
            if provided:
                self.agent.sweep()
            else:  # a student's class promises no more than its constructor
                self.agent = agent_class(self.world, options.discount, sweep)
            view.stats["Sweeps"] = str(sweep)
            if noted:
                view.note_sweep(self.agent, old)
            if options.valueSteps:
                self.display.frame(view.scene, beats=min(4, 32 / sweep))
                if not self.display.active and sweep < options.iterations:
                    print(f"VALUES AFTER {sweep} ITERATIONS\n{values_text(self.world, self.agent)}")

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
        if self.display.active:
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
