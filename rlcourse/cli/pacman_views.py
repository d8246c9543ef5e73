"""Ways to show a game of Pacman while it is played or replayed."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rlcourse.cli.pacman_agents import KeyboardAgent
from rlcourse.cli.pacman_games import Outcome
from rlcourse.cli.student_code import StudentCode
from rlcourse.display.options import choose_place
from rlcourse.errors import InputError
from rlcourse.worlds.pacman import GameState


class PlayerLeft(Exception):
    """The person at the keyboard closed the tab or pressed q."""


class View:
    """Told of each game after training, move by move. This one shows nothing."""

    animated = False  # whether it shows the progress itself, so that no bar is wanted

    def trained(self, outcome: Outcome) -> None:
        """A training game has ended."""

    def begin(self, state: GameState) -> None:
        """A game starts in `state`."""

    def move(self, agent_index: int, action: str, state: GameState) -> None:
        """An agent's action has led to `state`."""

    def end(self, outcome: Outcome) -> None:
        """The game has ended."""

    def finish(self) -> None:
        """There will be no more games."""


class EveryBoard(View):
    """Prints the board after each round of moves, for a file or a pipe."""

    def begin(self, state: GameState) -> None:
        print(state, end="\n\n")

    def move(self, agent_index: int, action: str, state: GameState) -> None:
        if state.isOver() or agent_index == state.getNumAgents() - 1:
            print(state, end="\n\n")


@contextmanager
def open_view(
    options: Namespace, start: GameState, agent: Any, code: StudentCode
) -> Iterator[View]:
    """Yield the view that the flags and the surroundings call for."""
    by_hand = isinstance(agent, KeyboardAgent)
    if choose_place(options.display, bool(options.save), by_hand) == "none":
        if by_hand:
            raise InputError(
                "there is no keyboard to play with; name an agent, as in -p GreedyAgent"
            )
        if not options.save:
            yield _printed_view(options)
            return

    from rlcourse.cli.pacman_live import LiveView

    with code.open_display(
        options,
        delay=options.frameTime or 0.001,
        paused=options.pause,
        keyboard=by_hand,
    ) as display:
        yield LiveView(display, options, start, agent)


def _printed_view(options: Namespace) -> View:
    wants_boards = options.display == "terminal" or (options.replay and options.display != "none")
    return EveryBoard() if wants_boards else View()
