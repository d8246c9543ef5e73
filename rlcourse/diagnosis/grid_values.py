"""The optimal values of a Gridworld, for the demos and the checks.

Students have it in their download, so it works from the grid's geometry and takes no MDP. Like the
rest of the kit, it cannot be imported by code that is being graded.
"""

from collections.abc import Mapping, Sequence

from rlcourse.classic.mdp import State
from rlcourse.worlds.gridworld import EXIT, MOVES, SLIPS, TERMINAL_STATE, WALL, Grid

Place = tuple[int, int]
Policy = Mapping[Place, Sequence[str]]  # each cell's moves, of which one is taken at random

SETTLED = 1e-5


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

    def sweep(self, policy: Policy | None = None) -> None:
        """Look one step further ahead, with the best moves or with those of a policy."""
        self.values = {place: self._worth(place, policy) for place in self.values}

    def settle(self, most_sweeps: int, policy: Policy | None = None) -> bool:
        """Sweep until the values stop changing, and tell whether they did."""
        for _ in range(most_sweeps):
            old = self.values
            self.sweep(policy)
            if all(abs(value - old[place]) < SETTLED for place, value in self.values.items()):
                return True
        return False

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

    def _worth(self, place: State, policy: Policy | None) -> float:
        q = self.q_values(place)
        if policy and q:
            return sum(q[move] for move in policy[place]) / len(policy[place])
        return max(q.values(), default=0.0)

    def _land(self, place: Place, move: str, noise: float) -> dict[Place, float]:
        """Return the chance of each cell that this move can end in."""
        chances: dict[Place, float] = {}
        for way in (move, *SLIPS[move]):
            cell = place[0] + MOVES[way][0], place[1] + MOVES[way][1]
            cell = cell if cell in self.values else place
            chances[cell] = chances.get(cell, 0.0) + (1 - noise if way == move else noise / 2)
        return chances
