"""Playing the games of one run of the Pacman command."""

import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from rlcourse.classic.learningAgents import ReinforcementAgent
from rlcourse.classic.util import TimeoutFunction, TimeoutFunctionException
from rlcourse.worlds.pacman import GameState, IllegalMove, MoveListener, play


class Outcome(NamedTuple):
    """How a game ended. One that an agent's error ended is `crashed`."""

    state: GameState
    crashed: bool = False


class Match:
    """Pacman and the ghosts, ready to play from the same start again and again."""

    def __init__(self, start: GameState, pacman: Any, ghosts: list[Any], max_moves: int) -> None:
        self.start = start
        self.pacman = pacman
        self.ghosts = ghosts
        self.max_moves = max_moves

    def play(self, on_move: MoveListener | None = None) -> Outcome:
        return Outcome(play(self.start, self.pacman, self.ghosts, self.max_moves, on_move))


class GuardedMatch(Match):
    """A match in which an agent that crashes or thinks too long ends only that game."""

    def __init__(
        self, match: Match, seconds: float, describe: Callable[[Exception], str | None]
    ) -> None:
        super().__init__(match.start, match.pacman, match.ghosts, match.max_moves)
        self._seconds = seconds
        self._describe = describe
        self._told: set[str] = set()

    def play(self, on_move: MoveListener | None = None) -> Outcome:
        latest = self.start

        def follow(agent_index: int, action: str, state: GameState) -> None:
            nonlocal latest
            latest = state
            if on_move:
                on_move(agent_index, action, state)

        pacman = _OnTheClock(self.pacman, self._seconds)
        episodes = getattr(self.pacman, "episodesSoFar", None)
        try:
            return Outcome(play(self.start, pacman, self.ghosts, self.max_moves, follow))
        except TimeoutFunctionException:
            message = f"Pacman thought for more than {self._seconds:g} seconds in one game."
        except IllegalMove as error:
            message = self._describe(error) or f"{error}."
        except Exception as error:
            description = self._describe(error)
            if description is None or isinstance(error, BrokenPipeError):
                raise
            message = description
        if message not in self._told:
            self._told.add(message)
            print(message, file=sys.stderr)
        # A learner must count this game too, or its training would run on into the test games.
        if isinstance(self.pacman, ReinforcementAgent) and self.pacman.episodesSoFar == episodes:
            self.pacman.stopEpisode()
        return Outcome(latest, crashed=True)


class _OnTheClock:
    """Stands in for an agent, and raises once its methods have taken `seconds` in all."""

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
