"""The tests that play Pacman. The agent trains beside its code; the judge owns the scored games."""

import argparse
import random
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, NoReturn

from autograder.expect import same, shaped, show
from autograder.failures import Failure, StudentError, situation
from autograder.judge.proxy import Student
from autograder.support.errors import UsageError
from rlcourse.checks.referee import Referee
from rlcourse.classic_tests.base import HARNESS, LEARNING, MODEL, ClassicTest, ShortOfPoints
from rlcourse.classic_tests.files import MAX_COUNT, ClassicFile
from rlcourse.classic_tests.harness import GHOSTS
from rlcourse.harness import new_game
from rlcourse.worlds.maps import LAYOUTS
from rlcourse.worlds.pacman import GameState
from rlcourse.worlds.pacman.layout import load_layout

DEEP_Q_AGENT = "rlcourse.worlds.pacman.deepQLearningAgents"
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


class Games(NamedTuple):
    training: int
    scored: int
    ghost_class: str = "RandomGhost"
    most_ghosts: int = 4
    max_moves: int = MAX_MOVES


class Goal(NamedTuple):
    measure: str
    thresholds: list[int]  # each one that is reached gives a point
    minimum: list[int]  # missing it gives 0 in all

    def describe(self, value: float) -> str:
        parts = [f"{MEASURES[self.measure]} is {value:g}."]
        parts += [f"Below {minimum} there are no points." for minimum in self.minimum]
        parts += [f"{threshold} gives a point." for threshold in self.thresholds]
        return " ".join(parts)


class GameTest(ClassicTest):
    """Trains an agent on a maze, and then plays the games that count."""

    def __init__(self, file: ClassicFile, key: str, layout: str) -> None:
        super().__init__(file)
        self._own_maze = file.path.parents[2] / "layouts" / f"{Path(layout).stem}.lay"
        maze = self._own_maze if self._own_maze.is_file() else LAYOUTS / self._own_maze.name
        try:
            self.maze = load_layout(str(maze)).lines
        except UsageError as error:
            raise file.mistake(key, f"needs the maze {self._own_maze}: {error}") from None

    def files(self) -> list[Path]:
        return [*super().files(), *filter(Path.is_file, [self._own_maze])]

    def play(
        self, student: Student, agent: Any, games: Games, rng: random.Random
    ) -> list[GameState]:
        """Return the last state of each game after training."""
        harness = student.library(HARNESS)
        player = harness.Player(agent, self.maze, games.ghost_class, games.most_ghosts)
        player.train(games.training, games.max_moves)
        start, ghosts = new_game(self.maze, rng, GHOSTS[games.ghost_class], games.most_ghosts)
        referee, ends = Referee(start, ghosts, games.max_moves, _legal_choice), []
        for _ in range(games.scored):
            player.begin()
            [ending] = referee.play(player, games=1)
            player.end(ending.last_round)
            ends.append(ending.state)
        return ends


class EvalAgentTest(GameTest):
    modules = (LEARNING,)
    seconds = 180

    def __init__(self, file: ClassicFile) -> None:
        options = _CommandLine(file).parse_args(file.text(COMMAND).split())
        super().__init__(file, COMMAND, options.layout)
        if not 0 <= options.numTraining < options.numGames <= MAX_COUNT:
            raise file.mistake(COMMAND, f"needs -n to be above -x, and at most {MAX_COUNT:,}")
        self._games = Games(
            options.numTraining,
            options.numGames - options.numTraining,
            options.ghosts,
            options.numghosts,
            options.maxMoves if options.maxMoves > 0 else MAX_MOVES,
        )
        pairs = (piece.partition("=") for piece in options.agentArgs.split(",") if piece)
        self._keywords = {key: value if equals else 1 for key, equals, value in pairs}
        if options.numTraining:
            self._keywords.setdefault("numTraining", options.numTraining)
        if (extractor := self._keywords.get("extractor", EXTRACTORS[0])) not in EXTRACTORS:
            raise file.mistake(COMMAND, f"names {extractor}, which this grader does not have")
        self.agent_class = options.pacman
        self.title = f"{self.agent_class} learns to play Pacman on {Path(options.layout).stem}."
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

    def run(self, student: Student, rng: random.Random) -> None:
        story = f"The grader played: python pacman.py {self.file.text(COMMAND)}"
        with situation(story):
            agent = getattr(student.load(LEARNING), self.agent_class)(**self._keywords)
            ends = self.play(student, agent, self._games, rng)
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


class DeepQLearningTest(GameTest):
    """The classic test plays 10 games. We play 100, so that luck counts for less."""

    modules = (MODEL,)
    preload = ("numpy.random", DEEP_Q_AGENT)
    seconds = 1800
    points, extra_points = 5, 1
    GAMES, WINS, WINS_FOR_EXTRA = 100, 60, 80

    def __init__(self, file: ClassicFile) -> None:
        layout = file.text("layout", "smallGrid")
        super().__init__(file, "layout", layout)
        self.title = f"PacmanDeepQAgent learns to play Pacman on {Path(layout).stem}."

    def run(self, student: Student, rng: random.Random) -> None:
        student.load(MODEL)
        library = student.library(DEEP_Q_AGENT)
        agent = library.PacmanDeepQAgent(library.Layout(self.maze))
        training = shaped(agent.numTraining, int, "numTrainingGames")
        story = f"PacmanDeepQAgent trained your network for {training} games."
        with situation(story):
            ends = self.play(student, agent, Games(training, self.GAMES), rng)
        wins = sum(end.isWin() for end in ends)
        story += f" Then it won {wins} of {self.GAMES}."
        if wins < self.WINS:
            raise Failure(story, expected=f"at least {self.WINS} wins")
        if wins < self.WINS_FOR_EXTRA:
            story += f"\n{self.WINS_FOR_EXTRA} wins give an extra point."
            raise ShortOfPoints(self.points - self.extra_points, self.points, story)


def _legal_choice(choice: Any, legal: Sequence[str]) -> str:
    """An illegal move is an exception in the classic game, so it is one here too."""
    for action in legal:
        if same(choice, action):
            return action
    raise StudentError(f"getAction returned {show(choice)}, but the legal actions are {legal}.")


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
