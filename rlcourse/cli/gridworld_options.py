"""Watch an agent learn in Gridworld.

examples:
  -m                      walk around yourself, with the arrow keys
  -a q -k 5 -m            steer, and watch your agent learn from your steps
  -a q -k 100             let your agent find its own way
  -a value -i 100         the values that it should approach
  -a value -i 12 -v       value iteration, sweep by sweep
"""

from argparse import Namespace
from functools import partial

from autograder.arguments import Parser, add_code, add_seed
from rlcourse.cli.flags import LARGEST, above_zero, add_option, add_switch, between, count, rate
from rlcourse.display.options import add_display_options
from rlcourse.errors import InputError, choose

AGENTS = ("random", "value", "q")


def parse(argv: list[str]) -> Namespace:
    options = _parser().parse_args(argv)
    options.agent = choose("agent", options.agent, AGENTS)
    if options.valueSteps and options.agent != "value":
        raise InputError("-v shows the sweeps of value iteration; add -a value")
    if options.compare and options.agent != "q":
        raise InputError("--compare shows what Q-learning should approach; add -a q")
    return options


def _parser() -> Parser:
    parser = Parser(__doc__)
    add_code(parser)
    option, switch = partial(add_option, parser), partial(add_switch, parser)

    option("-g --grid", "GRID", "BookGrid", "a name in layouts/, or the path of a .grid file")
    option("-n --noise", "P", 0.2, "how often a move slips sideways", rate)
    option("-r --livingReward", "R", 0.0, "the reward per move", between(-LARGEST, LARGEST))
    option("-d --discount", "GAMMA", 0.9, "what a reward is worth a step earlier", rate)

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
