"""Play Pacman, or watch an agent learn to.

examples:
  -p PacmanQAgent -x 2000 -n 2010 -l smallGrid
  -p ApproximateQAgent -a extractor=SimpleExtractor -x 50 -n 60 -l mediumClassic
  -p ApproximateQAgent -a extractor=myFeatures.py:MyExtractor,alpha=0.1 -x 50 -n 60
  -p PacmanDeepQAgent -n 10    (on smallGrid, after the training games that model.py asks for)
"""

import itertools
import os
import random
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from autograder.model.course import Course
from autograder.support.arguments import Parser, add_code, add_seed
from autograder.support.errors import UsageError
from autograder.support.garbage import collect_garbage_rarely
from rlcourse.classic.learningAgents import ReinforcementAgent
from rlcourse.demos.flags import (
    LARGEST,
    above_zero,
    add_option,
    add_switch,
    between,
    count,
    seed_everything,
)
from rlcourse.demos.live_checks.limits import check_updates
from rlcourse.demos.pacman.agents import DEEP_Q_AGENT, AgentFinder, KeyboardAgent
from rlcourse.demos.pacman.games import (
    GameResult,
    GuardedMatch,
    Match,
    PlayerLeft,
    TextView,
    TrainingLog,
    View,
    print_summary,
)
from rlcourse.demos.student_code import StudentCode
from rlcourse.display.options import add_display_options, choose_place
from rlcourse.display.progress import track
from rlcourse.worlds.pacman import MAX_MOVES, GameState, IllegalMove
from rlcourse.worlds.pacman.ghostAgents import GhostAgent
from rlcourse.worlds.pacman.layout import load_layout

MOVES_PER_CELL = 10  # a large maze needs more than MAX_MOVES to clear


def main(argv: list[str], course: Course) -> int:
    # Before anything imports numpy. On a busy machine, its threads make training many times slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    options = parse(argv)
    code = StudentCode(course, options.code)
    if options.replay:
        _replay(options, code)
        return 0
    if options.code and not options.code.is_dir():
        raise UsageError(f"there is no folder {options.code}")

    collect_garbage_rarely()
    with code.errors_explained(options):
        match = set_up(options, AgentFinder(code))
        if options.catchExceptions and not isinstance(match.pacman, KeyboardAgent):
            match = GuardedMatch(match, options.timeout, code.describe)
        with _open_view(options, match.start, match.pacman, code) as view:
            try:
                crashes = _run(match, options, view)
            except IllegalMove as error:
                sys.exit(code.describe(error) or f"{error}.")
    return 1 if crashes else 0


def parse(argv: list[str]) -> Namespace:
    options = _parser().parse_args(argv)
    is_deep = options.pacman.casefold() == DEEP_Q_AGENT.casefold()
    options.layout = options.layout or ("smallGrid" if is_deep else "mediumClassic")
    options.trains_as_planned = is_deep and options.numTraining is None
    options.numTraining = options.numTraining or 0
    if options.numTraining > options.numGames:
        raise UsageError(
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

    option("-l --layout", "MAZE", None, "a name in layouts/, or a path (default: mediumClassic)")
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
    option("-x --numTraining", "N", None, "how many of them are training, and not shown", count)
    option("-m --maxMoves", "N", None, "end a game after N moves by Pacman", _move_cap)
    add_seed(parser)
    switch("-f --fixRandomSeed", "use the same seed every time")

    add_display_options(parser, text="--textGraphics", quiet="--quietTextGraphics")
    option("-z --zoom", "FACTOR", None, "has no effect: the picture fills its window", above_zero)
    option("--frameTime", "SECONDS", 0.1, "the pause between moves that are shown", _pause)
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


def set_up(options: Namespace, agents: AgentFinder) -> Match:
    """Return the maze and the agents that the flags describe."""
    start = GameState.initial(load_layout(options.layout), options.numghosts)
    ghost_class = agents.ghost_class(options.ghosts)
    pacman_class = agents.pacman_class(options.pacman)
    if pacman_class is KeyboardAgent and options.numTraining:
        raise UsageError("-x trains an agent; name one, as in -p PacmanQAgent")
    seed_everything(options.seed)
    pacman = agents.build(pacman_class, options.agentArgs, options.numTraining)
    if options.trains_as_planned:
        options.numTraining = pacman.numTraining
        options.numGames += pacman.numTraining
    ghosts = [ghost_class(index) for index in range(1, start.getNumAgents())]
    for ghost in ghosts:
        if isinstance(ghost, GhostAgent):  # so that Pacman's own draws do not shift theirs
            ghost.rng = random.Random(random.getrandbits(64))
    max_moves = options.maxMoves
    if max_moves is None:
        max_moves = max(MAX_MOVES, MOVES_PER_CELL * start.maze.openCells.bit_count())
    return Match(start, pacman, ghosts, max_moves)


@contextmanager
def _open_view(
    options: Namespace, start: GameState, agent: Any, code: StudentCode
) -> Iterator[View]:
    """Yield the view that the flags and the surroundings call for."""
    by_hand = isinstance(agent, KeyboardAgent)
    if choose_place(options.display, bool(options.save), by_hand) == "none":
        if by_hand:
            raise UsageError(
                "there is no keyboard to play with; name an agent, as in -p GreedyAgent"
            )
        if not options.save:
            as_text = options.display == "terminal" or (
                options.replay and options.display != "none"
            )
            with check_updates(agent, options, shown=False):
                yield TextView() if as_text else View()
            return

    from rlcourse.demos.pacman.view import LiveView  # a quiet run starts faster without it

    delay = options.frameTime or 0.001
    with (
        code.open_display(options, delay=delay, paused=options.pause, keyboard=by_hand) as display,
        check_updates(agent, options, display.active) as check,
    ):
        yield LiveView(display, options, start, agent, check)


def _run(match: Match, options: Namespace, view: View) -> int:
    """Play the training games without showing them, then show the rest. Return how many crashed."""
    learner = isinstance(match.pacman, ReinforcementAgent)
    log = TrainingLog(match.pacman.numTraining if learner else 0)
    crashes = 0
    training = range(options.numTraining)
    for _ in training if view.animated else track(training, "Training"):
        result = match.play()
        crashes += result.crashed
        log.add(result)
        view.trained(result)

    games = range(options.numGames - options.numTraining)
    results = []
    for _ in games if view.animated else track(games, "Playing"):
        result = _play_and_show(match, view, options.recordActions)
        if result.stopped == "quit":
            break
        crashes += result.crashed
        log.add(result)
        results.append(result)
    view.finish()
    print_summary(results)
    return crashes


def _play_and_show(match: Match, view: View, record: bool) -> GameResult:
    moves, latest = [], match.start

    def on_move(agent_index: int, action: str, state: GameState) -> None:
        nonlocal latest
        latest = state
        moves.append(str(action))
        view.move(agent_index, action, state)

    view.begin(match.start)
    try:
        result = match.play(on_move)
    except PlayerLeft:
        result = GameResult(latest, "quit")
    view.end(result)
    print(result)
    if record:
        _record(match.start, moves, result.stopped)
    return result


def _record(start: GameState, moves: list[str], stopped: str) -> None:
    from rlcourse.worlds.pacman.recording import Recording

    paths = (Path(f"recorded-game-{number}.json") for number in itertools.count(1))
    path = next(path for path in paths if not path.exists())
    Recording.of(start, moves, stopped).save(path)
    print(f"Recorded as {path}")


def _replay(options: Namespace, code: StudentCode) -> None:
    from rlcourse.worlds.pacman.recording import Recording

    recording = Recording.load(options.replay)
    state = recording.start()
    with _open_view(options, state, None, code) as view:
        view.begin(state)
        for agent_index, action, state in recording.replay():
            view.move(agent_index, action, state)
        result = GameResult(state, recording.stopped)
        view.end(result)
        view.finish()
        print(result)
