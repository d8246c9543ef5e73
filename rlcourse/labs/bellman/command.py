"""Solve a floor with your value iteration, linear solve and policy iteration, and then learn it."""

from argparse import Namespace

from autograder.model.course import Course
from autograder.support.arguments import positive
from rlcourse.demos.flags import add_option, add_switch, rate, seed_everything
from rlcourse.demos.student_code import StudentCode
from rlcourse.display.options import add_display_options
from rlcourse.labs.bellman import scenes
from rlcourse.labs.bellman.planner import Planner
from rlcourse.labs.cores import Cores, add_cores
from rlcourse.labs.options import lab_parser, watching
from rlcourse.solvers.floor_mdp import floor_mdp
from rlcourse.worlds.floor import ACTIONS, Floor, load_floor, require_route

LARGEST_DISCOUNT = 0.9999
LARGEST_SIDE = 1000


def parse(argv: list[str]) -> Namespace:
    parser = lab_parser("bellman", __doc__)
    add_option(parser, "--map", "NAME|PATH", "bellman5x5", "a .floor map")
    add_option(parser, "--discount", "D", 0.9, "gamma", rate)
    add_option(parser, "--noise", "P", 0.2, "the chance of a slip, half of it to each side", rate)
    add_option(parser, "--episodes", "N", 20_000, "of Q-learning", positive)
    add_option(parser, "--largest", "N", 160, "the side of the largest grid to time", positive)
    parser.add_argument(
        "--evaluate",
        type=str.lower,
        choices=("random", *ACTIONS),
        help="draw the values of this fixed policy instead",
    )
    add_switch(parser, "--answers", "draw the policies of your parameter answers instead")
    add_switch(parser, "--watch", "show value iteration instead of writing figures")
    add_cores(parser)
    add_display_options(parser)
    options = parser.parse_args(argv)
    if sum(map(bool, (watching(options), options.evaluate, options.answers))) > 1:
        parser.error("choose one of --evaluate, --answers, and --watch or --save")
    if options.discount > LARGEST_DISCOUNT and not options.evaluate:
        parser.error(f"only --evaluate takes a discount above {LARGEST_DISCOUNT}")
    if not 2 <= options.largest <= LARGEST_SIDE:
        parser.error(f"--largest must be from 2 to {LARGEST_SIDE}")
    return options


def main(argv: list[str], course: Course) -> int:
    options = parse(argv)
    floor = require_route(load_floor(options.map))
    code = StudentCode(course, options.code)
    with code.errors_explained(watching(options)):
        planner = Planner(code.load("bellmanLab.py"))
        seed_everything(options.seed)
        if watching(options):
            mdp = floor_mdp(floor, options.noise / 2, options.discount)
            with code.open_display(options, delay=0.2) as display:
                print(scenes.show(planner, floor, mdp, options.seed, display))
        else:
            _experiment(planner, floor, options, code)
    return 0


def _experiment(planner: Planner, floor: Floor, options: Namespace, code: StudentCode) -> None:
    from rlcourse.labs.bellman import experiment
    from rlcourse.labs.output import Output

    output = Output(options.out)
    worlds = experiment.worlds(floor, options.noise, options.discount)
    if options.answers:
        experiment.draw_answers(planner, output)
    elif options.evaluate:
        experiment.evaluate(planner, worlds, options.evaluate, output)
    else:
        q_values = experiment.solve(planner, worlds, output)
        if floor.height * floor.width <= experiment.SMALL:
            episodes, seed = options.episodes, options.seed
            with Cores(options.jobs, code) as cores:  # which are idle again for the timing
                experiment.learn(planner, worlds, q_values, episodes, seed, cores, output)
        experiment.time_methods(planner, options.largest, output)
    print(output.summary())
