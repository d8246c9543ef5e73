"""Play Pacman, or watch an agent learn to.

examples:
  -p PacmanQAgent -x 2000 -n 2010 -l smallGrid
  -p ApproximateQAgent -a extractor=SimpleExtractor -x 50 -n 60 -l mediumClassic
  -p ApproximateQAgent -a extractor=myFeatures.py:MyExtractor,alpha=0.1 -x 50 -n 60
"""

from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

from autograder.arguments import Parser, add_code, add_seed
from rlcourse.cli.flags import LARGEST, above_zero, add_option, add_switch, between, count
from rlcourse.display.options import add_display_options
from rlcourse.errors import InputError


def parse(argv: list[str]) -> Namespace:
    options = _parser().parse_args(argv)
    if options.numTraining > options.numGames:
        raise InputError(
            f"-x {options.numTraining} is more than -n {options.numGames}, which counts the"
            f" training games too; try -n {options.numTraining + 10}"
        )
    options.agentArgs = _keywords(",".join(options.agentArgs))
    if options.fixRandomSeed and options.seed is None:
        options.seed = 188
    return options


def _parser() -> Parser:
    parser = Parser(__doc__)
    add_code(parser)
    option, switch = partial(add_option, parser), partial(add_switch, parser)

    option("-l --layout", "MAZE", "mediumClassic", "a name in layouts/, or a path")
    option("-p --pacman", "CLASS", "KeyboardAgent", "Pacman's agent, from any *gents.py")
    parser.add_argument(
        "-a",
        "--agentArgs",
        action="append",
        default=[],
        metavar="KEY=VALUE,...",
        help="arguments for that agent, such as epsilon=0.1,alpha=0.3",
    )
    option("-g --ghosts", "CLASS", "RandomGhost", "the ghosts' agent, or DirectionalGhost")
    option("-k --numghosts", "N", 4, "the most ghosts to use", count)
    option("-n --numGames", "N", 1, "games to play, training included", count)
    option("-x --numTraining", "N", 0, "how many of them are unseen training", count)
    option("-m --maxMoves", "N", None, "cut a game short after N moves of Pacman's", _move_cap)
    add_seed(parser)
    switch("-f --fixRandomSeed", "use the same seed every time")

    add_display_options(parser, text="--textGraphics", quiet="--quietTextGraphics")
    option("-z --zoom", "FACTOR", None, "has no effect: the picture fills its window", above_zero)
    option("--frameTime", "SECONDS", 0.1, "the pause between moves on show", _pause)
    switch("--pause", "start paused")
    switch("-r --recordActions", "save each game after training as recorded-game-N.json")
    option("--replay", "FILE", None, "show a game that -r saved", Path)

    switch("-c --catchExceptions", "count a crash or a timeout as a loss, and play on")
    option("--timeout", "SECONDS", 30, "with -c, how long Pacman may think per game", above_zero)
    return parser


def _keywords(text: str) -> dict[str, Any]:
    """Read `key=value,key=value`. Values stay text, and a bare key means 1."""
    pairs = (piece.partition("=") for piece in text.split(",") if piece.strip())
    return {key.strip(): value.strip() if equals else 1 for key, equals, value in pairs}


def _move_cap(text: str) -> int | None:
    return None if text == "-1" else count(text)  # -1 is the classic way to set none


def _pause(text: str) -> float:
    return max(between(-1, LARGEST)(text), 0)  # classic scripts may pass -1
