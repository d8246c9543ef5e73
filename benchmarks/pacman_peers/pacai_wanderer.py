"""The same wandering Pacman for edq-pacai, which builds a new agent for each game."""

import atexit
from itertools import count
from typing import Any

from pacai.core.agent import Agent

_moves = count()
atexit.register(lambda: print("moves", next(_moves)))


class WanderingAgent(Agent):
    def get_action(self, state: Any) -> Any:
        next(_moves)
        return self.rng.choice(state.get_legal_actions())
