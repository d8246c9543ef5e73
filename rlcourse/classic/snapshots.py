"""Copies of parts of a Pacman state. Changing one has no effect on the game."""

from dataclasses import dataclass, field
from typing import Any

from rlcourse.classic.directions import Cell, Configuration, Position
from rlcourse.classic.grid import Grid


class AgentState:
    """Pacman or a ghost. A ghost is scared for `scaredTimer` more of its own moves."""

    def __init__(self, startConfiguration: Configuration, isPacman: bool) -> None:
        self.start = startConfiguration
        self.configuration = startConfiguration
        self.isPacman = isPacman
        self.scaredTimer = 0

    def getPosition(self) -> Position:
        return self.configuration.pos

    def getDirection(self) -> str:
        return self.configuration.direction

    def copy(self) -> "AgentState":
        twin = AgentState(self.start, self.isPacman)
        twin.configuration, twin.scaredTimer = self.configuration, self.scaredTimer
        return twin

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, AgentState)
            and self.configuration == other.configuration
            and self.scaredTimer == other.scaredTimer
        )

    def __hash__(self) -> int:
        return hash((self.configuration, self.scaredTimer))

    def __repr__(self) -> str:
        name = "Pacman" if self.isPacman else "Ghost"
        return f"<{name} at {self.getPosition()}, heading {self.getDirection()}>"


@dataclass
class GameStateData:
    """Everything in a state at once, as `state.data` gives it."""

    score: float
    food: Grid
    capsules: list[Cell]
    agentStates: list[AgentState]
    layout: Any = field(compare=False)

    def __hash__(self) -> int:
        return hash((self.score, self.food, *self.capsules, *self.agentStates))
