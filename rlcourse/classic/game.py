"""What an agent is, and the words in which Pacman's world is described to it.

directions.py   Directions, Actions and Configuration
grid.py         Grid
snapshots.py    AgentState and GameStateData
turns.py        Game, which says when each method of an agent is called

`from game import *` also brings everything in util.
"""

import os as os
import traceback as traceback
from typing import Any

from rlcourse.classic.directions import Actions as Actions
from rlcourse.classic.directions import Configuration as Configuration
from rlcourse.classic.directions import Directions as Directions
from rlcourse.classic.grid import Grid as Grid
from rlcourse.classic.grid import reconstituteGrid as reconstituteGrid
from rlcourse.classic.snapshots import AgentState as AgentState
from rlcourse.classic.snapshots import GameStateData as GameStateData
from rlcourse.classic.turns import Game as Game
from rlcourse.classic.util import *  # noqa: F403


class Agent:
    """Anything that picks actions. In Pacman, index 0 is Pacman and the rest are ghosts."""

    index = 0

    def __init__(self, index: int = 0) -> None:
        self.index = index

    def getAction(self, state: Any) -> Any:
        """Return the action to take in `state`."""
        raise NotImplementedError(f"{type(self).__name__}.getAction")
