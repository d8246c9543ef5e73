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
        self._q = self._look_ahead()
        for _ in range(sweeps):
            self.sweep()

    def sweep(self, policy: Policy | None = None) -> None:
        """Look one step further ahead, with the best moves or with those of a policy."""
        values = dict.fromkeys(self.values, 0.0)
        for place, q in self._q.items():
            if policy:
                values[place] = sum(q[move] for move in policy[place]) / len(policy[place])
            else:
                values[place] = max(q.values())
        if values != self.values:  # many sweeps come after the last digit has settled
            self.values = values
            self._q = self._look_ahead()

    def settle(self, most_sweeps: int, policy: Policy | None = None) -> bool:
        """Sweep until the values stop changing, and tell whether they did."""
        for _ in range(most_sweeps):
            old = self.values
            self.sweep(policy)
            if all(abs(value - old[place]) < SETTLED for place, value in self.values.items()):
                return True
        return False

    def q_values(self, place: State) -> dict[str, float]:
        return dict(self._q.get(place, {}))

    def getValue(self, place: State) -> float:
        return self.values[place]

    def getQValue(self, place: State, move: str) -> float:
        return self._q[place][move]

    def getPolicy(self, place: State) -> str | None:
        """Return the first of the best moves, or None after the exit."""
        q = self._q.get(place)
        return max(q, key=q.__getitem__) if q else None

    getAction = getPolicy

    def _look_ahead(self) -> dict[State, dict[str, float]]:
        """Return each cell's Q-values, by the values as they are."""
        reward, discount = self._living_reward, self.discount
        worth = {place: reward + discount * value for place, value in self.values.items()}
        q: dict[State, dict[str, float]] = {
            place: {EXIT: float(cell)} for place, cell in self._exits.items()
        }
        for place, landings in self._landings.items():
            q[place] = {
                move: sum([chance * worth[cell] for cell, chance in landing.items()])
                for move, landing in landings.items()
            }
        return q

    def _land(self, place: Place, move: str, noise: float) -> dict[Place, float]:
        """Return the chance of each cell that this move can end in."""
        chances: dict[Place, float] = {}
        for way in (move, *SLIPS[move]):
            cell = place[0] + MOVES[way][0], place[1] + MOVES[way][1]
            cell = cell if cell in self.values else place
            chances[cell] = chances.get(cell, 0.0) + (1 - noise if way == move else noise / 2)
        return chances
