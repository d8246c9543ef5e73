"""Train your Q-table agent in your maze, and compare it with a random walker."""

from argparse import Namespace
from pathlib import Path

from autograder.model.course import Course
from autograder.support.arguments import positive
from autograder.support.errors import UsageError
from rlcourse.demos.flags import add_option, add_switch, rate, seed_everything
from rlcourse.demos.student_code import StudentCode
from rlcourse.display.options import add_display_options
from rlcourse.envs.maze_base import DEFAULT_MAP, MAX_STEPS
from rlcourse.labs.maze import scenes
from rlcourse.labs.maze.trainer import Settings, Trainer, load_table
from rlcourse.labs.options import lab_parser, watching
from rlcourse.worlds.floor import load_floor, require_route


def parse(argv: list[str]) -> Namespace:
    parser = lab_parser("maze", __doc__)
    add_option(parser, "--map", "NAME|PATH", DEFAULT_MAP, "a .floor map")
    add_option(parser, "--episodes", "N", 2000, "how long to train", positive)
    add_option(parser, "--max-steps", "N", MAX_STEPS, "where an episode is truncated", positive)
    add_option(parser, "--alpha", "A", 0.1, "the learning rate", rate)
    add_option(parser, "--discount", "D", 0.99, "gamma", rate)
    add_option(parser, "--epsilon", "E", 1.0, "the first probability of exploring", rate)
    add_option(parser, "--load", "FILE", None, "act on a saved q_table.npz, without training", Path)
    add_switch(parser, "--watch", "show the run instead of writing figures")
    add_display_options(parser)
    return parser.parse_args(argv)


def main(argv: list[str], course: Course) -> int:
    options = parse(argv)
    settings = _settings(options)
    table = load_table(options.load, settings.floor) if options.load else None
    code = StudentCode(course, options.code)
    with code.errors_explained(watching(options)):
        lab = code.load("mazeLab.py")
        seed_everything(options.seed)
        trainer = Trainer(lab, settings)
        if (needed := trainer.rules.shortest_path()) > options.max_steps:
            raise UsageError(
                f"{settings.floor.name}: the goal is unreachable in {options.max_steps} steps,"
                f" since the shortest path has {needed:.0f}; raise --max-steps"
            )
        if table is not None:
            trainer.agent.q = table
        if watching(options):
            _watch(trainer, options, code)
        else:
            _experiment(trainer, options)
    return 0


def _settings(options: Namespace) -> Settings:
    floor = require_route(load_floor(options.map))
    agent = {"alpha": options.alpha, "gamma": options.discount, "epsilon": options.epsilon}
    if options.epsilon < 0.05:  # or the usual floor would raise it
        agent["min_epsilon"] = options.epsilon
    return Settings(floor, options.episodes, options.max_steps, options.seed, agent)


def _watch(trainer: Trainer, options: Namespace, code: StudentCode) -> None:
    with code.open_display(options, delay=0.12) as display:
        if not options.load:
            scenes.show_training(trainer, display)
        scenes.play(scenes.race(trainer), display)
        walk = trainer.greedy_walk()
        outcome = "reaches the goal in" if walk.arrived else "has not reached the goal after"
        print(f"The greedy path {outcome} {len(walk.trail) - 1} steps.")


def _experiment(trainer: Trainer, options: Namespace) -> None:
    from rlcourse.labs.maze import experiment
    from rlcourse.labs.output import Output

    output = Output(options.out)
    if not options.load:
        experiment.train(trainer, output)
    experiment.compare(trainer, output)
    print(output.summary())
