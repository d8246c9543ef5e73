"""Playing the games of one run, and the text that is printed about them.

Course scripts read that text, so it keeps the classic wording.
"""

import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rlcourse.classic.learningAgents import ReinforcementAgent
from rlcourse.classic.util import TimeoutFunction, TimeoutFunctionException
from rlcourse.worlds.pacman import GameState, IllegalMove, MoveListener, play

STATUS_EVERY = 100  # training games
STOPS = {
    "crashed": "Pacman crashed!",
    "out of moves": "Pacman ran out of moves!",
    "quit": "The player quit.",
}


class GameResult(NamedTuple):
    """How a game ended. If it was neither won nor lost, `stopped` is a key of STOPS."""

    state: GameState
    stopped: str = ""
    error: str = ""  # what went wrong, if it crashed

    @property
    def crashed(self) -> bool:
        return self.stopped == "crashed"

    @property
    def won(self) -> bool:
        return self.state.isWin() and not self.crashed

    @property
    def verdict(self) -> str:
        if self.stopped or not self.state.isOver():
            return STOPS.get(self.stopped, "The recording ends here.")
        return "Pacman emerges victorious!" if self.won else "Pacman died!"

    def __str__(self) -> str:
        return f"{self.verdict} Score: {self.state.getScore():.0f}"


class Match:
    """Pacman and the ghosts, ready to play from the same start again and again."""

    def __init__(self, start: GameState, pacman: Any, ghosts: list[Any], max_moves: int) -> None:
        self.start = start
        self.pacman = pacman
        self.ghosts = ghosts
        self.max_moves = max_moves

    def play(self, on_move: MoveListener | None = None) -> GameResult:
        return self._play(self.pacman, on_move)

    def _play(self, pacman: Any, on_move: MoveListener | None) -> GameResult:
        end = play(self.start, pacman, self.ghosts, self.max_moves, on_move)
        return GameResult(end, "" if end.isOver() else "out of moves")


class GuardedMatch(Match):
    """A match in which an agent that crashes or thinks too long ends only that game."""

    def __init__(
        self, match: Match, seconds: float, describe: Callable[[Exception], str | None]
    ) -> None:
        super().__init__(match.start, match.pacman, match.ghosts, match.max_moves)
        self._seconds = seconds
        self._describe = describe
        self._printed: set[str] = set()

    def play(self, on_move: MoveListener | None = None) -> GameResult:
        latest = self.start

        def follow(agent_index: int, action: str, state: GameState) -> None:
            nonlocal latest
            latest = state
            if on_move:
                on_move(agent_index, action, state)

        pacman = _TimedAgent(self.pacman, self._seconds)
        episodes = getattr(self.pacman, "episodesSoFar", None)
        try:
            return self._play(pacman, follow)
        except TimeoutFunctionException:
            message = f"Pacman thought for more than {self._seconds:g} seconds in one game."
        except IllegalMove as error:
            message = self._describe(error) or f"{error}."
        except Exception as error:
            description = self._describe(error)
            if description is None or isinstance(error, BrokenPipeError):
                raise
            message = description
        if message not in self._printed:
            self._printed.add(message)
            print(message, file=sys.stderr)
        # A learner must count this game too, or its training would run on into the test games.
        if isinstance(self.pacman, ReinforcementAgent) and self.pacman.episodesSoFar == episodes:
            self.pacman.stopEpisode()
        return GameResult(latest, "crashed", message)


class _TimedAgent:
    """A proxy for an agent. It raises once its methods have taken `seconds` in all."""

    def __init__(self, agent: Any, seconds: float) -> None:
        self._agent = agent
        self._seconds_left = seconds

    def __getattr__(self, name: str) -> Callable[[GameState], Any]:
        method = getattr(self._agent, name)

        def timed(state: GameState) -> Any:
            if self._seconds_left <= 0:
                raise TimeoutFunctionException
            started = time.monotonic()
            answer = TimeoutFunction(method, self._seconds_left)(state)
            self._seconds_left -= time.monotonic() - started
            return answer

        return timed


class PlayerLeft(Exception):
    """The person at the keyboard closed the tab or quit."""


class View:
    """Shows the games after training, move by move. This base class shows nothing."""

    animated = False  # whether it shows the progress itself, so that no bar is wanted

    def trained(self, result: GameResult) -> None:
        """A training game has ended."""

    def begin(self, state: GameState) -> None:
        """A game starts in `state`."""

    def move(self, agent_index: int, action: str, state: GameState) -> None:
        """An agent's action has led to `state`."""

    def end(self, result: GameResult) -> None:
        """The game has ended."""

    def finish(self) -> None:
        """There will be no more games."""


class TextView(View):
    """Prints the board after each round of moves, for a file or a pipe."""

    def begin(self, state: GameState) -> None:
        print(state, end="\n\n")

    def move(self, agent_index: int, action: str, state: GameState) -> None:
        if state.isOver() or agent_index == state.getNumAgents() - 1:
            print(state, end="\n\n")


class TrainingLog:
    """Prints how an agent's first `episodes` games are going."""

    def __init__(self, episodes: int) -> None:
        self._episodes = episodes
        self._played = 0
        self._total = 0.0
        self._recent = 0.0
        if episodes:
            print(f"Beginning {episodes} episodes of Training")

    def add(self, result: GameResult) -> None:
        if self._played >= self._episodes:
            return
        self._played += 1
        self._total += result.state.getScore()
        self._recent += result.state.getScore()
        if self._played % STATUS_EVERY == 0:
            print(
                "Reinforcement Learning Status:\n"
                f"\tCompleted {self._played} out of {self._episodes} training episodes\n"
                f"\tAverage Rewards over all training: {self._total / self._played:.2f}\n"
                f"\tAverage Rewards for last {STATUS_EVERY} episodes:"
                f" {self._recent / STATUS_EVERY:.2f}"
            )
            self._recent = 0.0
        if self._played == self._episodes:
            print("Training Done (turning off epsilon and alpha)")


def print_summary(results: Sequence[GameResult]) -> None:
    if not results:
        return
    scores = [result.state.getScore() for result in results]
    wins = [result.won for result in results]
    print("Average Score:", sum(scores) / len(scores))
    print("Scores:       ", ", ".join(map(str, scores)))
    print(f"Win Rate:      {sum(wins)}/{len(wins)} ({sum(wins) / len(wins):.2f})")
    print("Record:       ", ", ".join("Win" if win else "Loss" for win in wins))
