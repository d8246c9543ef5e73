"""The game of Pacman. Students import this package as `pacman`.

state.py                 GameState: what an agent can ask, and how moves are scored
layout.py                mazes, and the text files that hold them
maze.py                  fast distances in a maze
pieces.py                how Pacman and the ghosts move
ghostAgents.py           the ghosts' policies
pacmanAgents.py          two simple policies for Pacman
deepQLearningAgents.py   the agent that trains your neural network
recording.py             saving a game and playing it back
"""

from collections.abc import Sequence
from typing import Any

from rlcourse.classic.game import MAX_MOVES, Actions, Directions, Game, MoveListener
from rlcourse.worlds.pacman.ghostAgents import DirectionalGhost, RandomGhost
from rlcourse.worlds.pacman.layout import Layout, getLayout
from rlcourse.worlds.pacman.pieces import SCARED_TIME
from rlcourse.worlds.pacman.state import GameState, IllegalMove

__all__ = [
    "MAX_MOVES",
    "SCARED_TIME",
    "Actions",
    "DirectionalGhost",
    "Directions",
    "GameState",
    "IllegalMove",
    "Layout",
    "MoveListener",
    "RandomGhost",
    "getLayout",
    "play",
]


def play(
    start: GameState,
    pacman: Any,
    ghosts: Sequence[Any],
    max_moves: int = MAX_MOVES,
    on_move: MoveListener | None = None,
) -> GameState:
    """Play one game and return its last state.

    After `max_moves` moves of Pacman's the game is cut short, neither won nor lost.
    `on_move(agent_index, action, state)` is called after every move.
    """
    game = Game(start, [pacman, *ghosts])
    game.run(max_moves, on_move)
    end: GameState = game.state
    return end
