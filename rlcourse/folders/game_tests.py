"""The test that plays Pacman. The agent trains beside its code; the judge owns the scored games."""

import argparse
import random
import re
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, NoReturn

from autograder.errors import UsageError
from autograder.expect import same, show
from autograder.failures import StudentError, situation
from autograder.judge.proxy import Student
from rlcourse.folders.base import HARNESS, LEARNING, ClassicTest, ShortOfPoints
from rlcourse.folders.files import MAX_COUNT, ClassicFile
from rlcourse.folders.harness import GHOSTS, set_up
from rlcourse.maps import LAYOUTS
from rlcourse.worlds.pacman import GameState, play
from rlcourse.worlds.pacman.layout import load_layout

COMMAND = "pacmanParams"
AGENTS = ("PacmanQAgent", "ApproximateQAgent", "QLearningAgent")
EXTRACTORS = ("IdentityExtractor", "SimpleExtractor")
MEASURES = {
    "score": "The mean score",
    "wins": "The number of wins",
    "nonTimeout": "The number of games played",
}
# The classic game has no such limit. A game that reaches it is not won.
MAX_MOVES = 2000


class Goal(NamedTuple):
    measure: str
    thresholds: list[int]  # each one that is reached gives a point
    minimum: list[int]  # missing it gives 0 in all

    def describe(self, value: float) -> str:
        parts = [f"{MEASURES[self.measure]} is {value:g}."]
        parts += [f"Below {minimum} there are no points." for minimum in self.minimum]
        parts += [f"{threshold} gives a point." for threshold in self.thresholds]
        return " ".join(parts)


class EvalAgentTest(ClassicTest):
    modules = (LEARNING,)
    seconds = 180

    def __init__(self, file: ClassicFile) -> None:
        super().__init__(file)
        self._options = options = _CommandLine(file).parse_args(file.text(COMMAND).split())
        if not 0 <= options.numTraining < options.numGames <= MAX_COUNT:
            raise file.mistake(COMMAND, f"needs -n to be above -x, and at most {MAX_COUNT:,}")
        pairs = (piece.partition("=") for piece in options.agentArgs.split(",") if piece)
        self._keywords = {key: value if equals else 1 for key, equals, value in pairs}
        if options.numTraining:
            self._keywords.setdefault("numTraining", options.numTraining)
        if (extractor := self._keywords.get("extractor", EXTRACTORS[0])) not in EXTRACTORS:
            raise file.mistake(COMMAND, f"names {extractor}, which this grader does not have")
        self.agent_class = options.pacman
        self.title = f"{self.agent_class} learns to play Pacman on {Path(options.layout).stem}."
        self._own_maze = file.path.parents[2] / "layouts" / f"{Path(options.layout).stem}.lay"
        maze = self._own_maze if self._own_maze.is_file() else LAYOUTS / self._own_maze.name
        try:
            self._maze = load_layout(str(maze)).lines
        except UsageError as error:
            raise file.mistake(COMMAND, f"needs the maze {self._own_maze}: {error}") from None
        goals = [
            Goal(name, self._integers(f"{name}Thresholds"), self._integers(f"{name}Minimum"))
            for name in MEASURES
        ]
        self._goals = [goal for goal in goals if goal.thresholds or goal.minimum]
        self.points = sum(len(goal.thresholds) for goal in goals)

    def _integers(self, key: str) -> list[int]:
        words = self.file.text(key, "").split()
        if len(words) > 100 or not all(re.fullmatch(r"[-+]?\d{1,15}", word) for word in words):
            raise self.file.mistake(key, "must hold whole numbers, and at most 100")
        return [int(word) for word in words]

    def files(self) -> list[Path]:
        return [*super().files(), *filter(Path.is_file, [self._own_maze])]

    def run(self, student: Student, rng: random.Random) -> None:
        story = f"The grader played: python pacman.py {self.file.text(COMMAND)}"
        with situation(story):
            ends = self._play(student, rng)
        values = {
            "score": fmean(end.getScore() for end in ends),
            "wins": sum(end.isWin() for end in ends),
            "nonTimeout": len(ends),  # running out of time ends the whole test
        }
        points = sum(values[g.measure] >= least for g in self._goals for least in g.thresholds)
        if any(values[goal.measure] < least for goal in self._goals for least in goal.minimum):
            points = 0
        if points < self.points:
            lines = [story, *(goal.describe(values[goal.measure]) for goal in self._goals)]
            raise ShortOfPoints(points, self.points, "\n".join(lines))

    def _play(self, student: Student, rng: random.Random) -> list[GameState]:
        """Return the last state of each game after training."""
        options = self._options
        agent = getattr(student.load(LEARNING), self.agent_class)(**self._keywords)
        game = (self._maze, options.ghosts, options.numghosts)
        max_moves = options.maxMoves if options.maxMoves > 0 else MAX_MOVES
        player = student.library(HARNESS).Player(agent, *game)
        player.train(options.numTraining, max_moves)
        (start, ghosts), pacman = set_up(*game, rng), _RemotePacman(player)
        games = range(options.numGames - options.numTraining)
        return [play(start, pacman, ghosts, max_moves, pacman.on_move) for _ in games]


class _RemotePacman:
    """Plays in the judge's game, and gets each of its moves from the Player in the worker."""

    def __init__(self, player: Any) -> None:
        self._player = player
        self._round: list[str] = []

    def on_move(self, mover: int, action: str, state: GameState) -> None:
        self._round.append(action)

    def registerInitialState(self, state: GameState) -> None:
        self._round = []
        self._player.begin()

    def getAction(self, state: GameState) -> str:
        choice, self._round = self._player.choose(self._round), []
        legal = state.getLegalActions()
        for action in legal:
            if same(choice, action):
                return action
        raise StudentError(f"getAction returned {show(choice)}, but the legal actions are {legal}.")

    def final(self, state: GameState) -> None:
        self._player.end(self._round)


class _CommandLine(argparse.ArgumentParser):
    """The flags of the classic pacman.py, with their classic defaults."""

    def __init__(self, file: ClassicFile) -> None:
        super().__init__(add_help=False)
        self._file = file
        add = self.add_argument
        add("-p", "--pacman", required=True, choices=AGENTS)
        add("-a", "--agentArgs", default="")
        add("-l", "--layout", default="mediumClassic")
        add("-g", "--ghosts", default="RandomGhost", choices=list(GHOSTS))
        add("-k", "--numghosts", type=int, default=4)
        add("-n", "--numGames", type=int, default=1)
        add("-x", "--numTraining", type=int, default=0)
        add("-m", "--maxMoves", type=int, default=-1)
        # These have no effect, since grading is always seeded, timed and unseen.
        add("-z", "--zoom", "--frameTime", "--timeout")
        switches = "-q --quietTextGraphics -t --textGraphics -f --fixRandomSeed"
        add(*switches.split(), "-c", "--catchExceptions", action="store_true")

    def error(self, message: str) -> NoReturn:
        raise self._file.mistake(COMMAND, f"cannot be played: {message}")
