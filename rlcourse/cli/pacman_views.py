"""Ways to show a game of Pacman while it is played or replayed."""

import sys
import time
from argparse import Namespace

from rlcourse.worlds.pacman import GameState


class View:
    """Told of each game after training, move by move. This one shows nothing."""

    animated = False  # whether it needs the terminal to itself, with no progress bar

    def begin(self, state: GameState) -> None:
        """A game starts in `state`."""

    def move(self, agent_index: int, action: str, state: GameState) -> None:
        """An agent's action has led to `state`."""

    def end(self, state: GameState) -> None:
        """The game has ended in `state`."""


class LastBoard(View):
    """Prints how each game ended."""

    def end(self, state: GameState) -> None:
        print(state)


class EveryBoard(View):
    """Prints the board after each round of moves."""

    animated = True

    def __init__(self, frame_time: float) -> None:
        self._frame_time = frame_time if sys.stdout.isatty() else 0

    def begin(self, state: GameState) -> None:
        self._show(state)

    def move(self, agent_index: int, action: str, state: GameState) -> None:
        if state.isOver() or agent_index == state.getNumAgents() - 1:
            self._show(state)

    def _show(self, state: GameState) -> None:
        print(state, end="\n\n")
        time.sleep(self._frame_time)


def choose_view(options: Namespace) -> View:
    if options.quietTextGraphics:
        return View()
    if options.textGraphics or options.replay:
        return EveryBoard(options.frameTime)
    return LastBoard()
