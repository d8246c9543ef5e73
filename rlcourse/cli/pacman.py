"""The Pacman command: train an agent, then play and show its games.

pacman_options.py   the flags
pacman_agents.py    finding and building the agents
pacman_games.py     playing
pacman_views.py     showing, as text
pacman_live.py      showing, on the page, in the terminal and in files
pacman_report.py    the printed results
"""

import random
import sys
from argparse import Namespace
from itertools import count
from pathlib import Path

from autograder.course import Course
from rlcourse.classic.learningAgents import ReinforcementAgent
from rlcourse.cli.flags import seed_everything
from rlcourse.cli.pacman_agents import AgentFinder, KeyboardAgent
from rlcourse.cli.pacman_games import GuardedMatch, Match, Outcome
from rlcourse.cli.pacman_options import parse
from rlcourse.cli.pacman_report import TrainingLog, print_result, print_summary
from rlcourse.cli.pacman_views import PlayerLeft, View, open_view
from rlcourse.cli.student_code import StudentCode
from rlcourse.display.progress import track
from rlcourse.errors import InputError
from rlcourse.worlds.pacman import MAX_MOVES, GameState, IllegalMove
from rlcourse.worlds.pacman.ghostAgents import GhostAgent
from rlcourse.worlds.pacman.layout import load_layout

MOVES_PER_CELL = 10  # a large maze needs more than MAX_MOVES to clear


def main(argv: list[str], course: Course) -> int:
    import gc

    gc.freeze()
    gc.set_threshold(100_000)
    options = parse(argv)
    code = StudentCode(course, options.code)
    if options.replay:
        _replay(options, code)
        return 0
    if options.code and not options.code.is_dir():
        raise InputError(f"there is no folder {options.code}")

    try:
        with code.errors_explained(options):
            match = set_up(options, AgentFinder(code, options.code or course.student))
            if options.catchExceptions and not isinstance(match.pacman, KeyboardAgent):
                match = GuardedMatch(match, options.timeout, code.describe)
            with open_view(options, match.start, match.pacman, code) as view:
                crashes = _run(match, options, view)
    except IllegalMove as error:
        sys.exit(f"{error}.")
    return 1 if crashes else 0


def set_up(options: Namespace, agents: AgentFinder) -> Match:
    """Return the maze and the agents that the flags describe."""
    start = GameState.initial(load_layout(options.layout), options.numghosts)
    ghost_class = agents.ghost_class(options.ghosts)
    pacman_class = agents.pacman_class(options.pacman)
    if pacman_class is KeyboardAgent and options.numTraining:
        raise InputError("-x trains an agent; name one, as in -p PacmanQAgent")
    seed_everything(options.seed)
    pacman = agents.build(pacman_class, options.agentArgs, options.numTraining)
    ghosts = [ghost_class(index) for index in range(1, start.getNumAgents())]
    for ghost in ghosts:
        if isinstance(ghost, GhostAgent):  # so that Pacman's own draws do not shift theirs
            ghost.rng = random.Random(random.getrandbits(64))
    max_moves = options.maxMoves
    if max_moves is None:
        max_moves = max(MAX_MOVES, MOVES_PER_CELL * start.maze.openCells.bit_count())
    return Match(start, pacman, ghosts, max_moves)


def _run(match: Match, options: Namespace, view: View) -> int:
    """Play the training games unseen and the rest on show. Return how many crashed."""
    learner = isinstance(match.pacman, ReinforcementAgent)
    log = TrainingLog(match.pacman.numTraining if learner else 0)
    crashes = 0
    training = range(options.numTraining)
    for _ in training if view.animated else track(training, "Training"):
        outcome = match.play()
        crashes += outcome.crashed
        log.add(outcome)
        view.trained(outcome)

    games = range(options.numGames - options.numTraining)
    outcomes = []
    for _ in games if view.animated else track(games, "Playing"):
        try:
            outcome = _play_on_show(match, view, options.recordActions)
        except PlayerLeft:
            break
        crashes += outcome.crashed
        log.add(outcome)
        outcomes.append(outcome)
    view.finish()
    print_summary(outcomes)
    return crashes


def _play_on_show(match: Match, view: View, record: bool) -> Outcome:
    moves = []

    def on_move(agent_index: int, action: str, state: GameState) -> None:
        moves.append(str(action))
        view.move(agent_index, action, state)

    view.begin(match.start)
    outcome = match.play(on_move)
    view.end(outcome)
    print_result(outcome)
    if record:
        _record(match.start, moves)
    return outcome


def _record(start: GameState, moves: list[str]) -> None:
    from rlcourse.worlds.pacman.recording import Recording

    paths = (Path(f"recorded-game-{number}.json") for number in count(1))
    path = next(path for path in paths if not path.exists())
    Recording.of(start, moves).save(path)
    print(f"Recorded as {path}")


def _replay(options: Namespace, code: StudentCode) -> None:
    from rlcourse.worlds.pacman.recording import Recording

    recording = Recording.load(options.replay)
    state = recording.start()
    with open_view(options, state, None, code) as view:
        view.begin(state)
        for agent_index, action, state in recording.replay():
            view.move(agent_index, action, state)
        view.end(Outcome(state))
        view.finish()
        print_result(Outcome(state))
