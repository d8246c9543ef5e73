"""The optimal values of a Gridworld, for the demos and the checks.

It works from the grid's geometry and takes no MDP. So students can have it in their download:
it cannot serve as the value iteration that an assignment asks them to write.
"""

from rlcourse.classic.mdp import State
from rlcourse.worlds.gridworld import EXIT, MOVES, SLIPS, TERMINAL_STATE, WALL, Grid

Place = tuple[int, int]


class GridValues:
    """After k sweeps, `values` holds each cell's best expected return with k steps left."""

    def __init__(
        self, grid: Grid, noise: float, living_reward: float, discount: float, sweeps: int = 0
    ) -> None:
        self.discount, self._living_reward = discount, living_reward
        cells = {
            (x, y): cell
            for x, column in enumerate(grid.data)
            for y, cell in enumerate(column)
            if cell != WALL
        }
        self._exits = {place: cell for place, cell in cells.items() if not isinstance(cell, str)}
        self.values: dict[State, float] = dict.fromkeys([TERMINAL_STATE, *cells], 0.0)
        self._landings = {
            place: {move: self._land(place, move, noise) for move in MOVES}
            for place in cells
            if place not in self._exits
        }
        for _ in range(sweeps):
            self.sweep()

    def sweep(self) -> None:
        self.values = {
            place: max(self.q_values(place).values(), default=0.0) for place in self.values
        }

    def q_values(self, place: State) -> dict[str, float]:
        if place in self._exits:
            return {EXIT: float(self._exits[place])}
        return {
            move: sum(
                chance * (self._living_reward + self.discount * self.values[cell])
                for cell, chance in landing.items()
            )
            for move, landing in self._landings.get(place, {}).items()
        }

    def getValue(self, place: State) -> float:
        return self.values[place]

    def getQValue(self, place: State, move: str) -> float:
        return self.q_values(place)[move]

    def getPolicy(self, place: State) -> str | None:
        """Return the first of the best moves, or None after the exit."""
        q = self.q_values(place)
        return max(q, key=q.__getitem__, default=None)

    getAction = getPolicy

    def _land(self, place: Place, move: str, noise: float) -> dict[Place, float]:
        """Return the chance of each cell that this move can end in."""
        chances: dict[Place, float] = {}
        for way in (move, *SLIPS[move]):
            cell = place[0] + MOVES[way][0], place[1] + MOVES[way][1]
            cell = cell if cell in self.values else place
            chances[cell] = chances.get(cell, 0.0) + (1 - noise if way == move else noise / 2)
        return chances
