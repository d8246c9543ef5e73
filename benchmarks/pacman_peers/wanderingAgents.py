"""A Pacman that moves at random and counts his moves, for timing the engine alone."""

import atexit
import random
from typing import Any


class WanderingAgent:
    def __init__(self) -> None:
        self.moves = 0
        atexit.register(lambda: print("moves", self.moves))

    def getAction(self, state: Any) -> Any:
        self.moves += 1
        return random.choice(state.getLegalActions())
