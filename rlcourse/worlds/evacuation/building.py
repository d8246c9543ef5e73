"""The floor as it stands at one step: its walls, its doors and the distances that they give."""

from collections.abc import Collection, Iterable, Sequence

from rlcourse.worlds.evacuation.rules import Rules
from rlcourse.worlds.evacuation.scenario import Door
from rlcourse.worlds.floor import WALL, Cell, Floor


def with_walls(floor: Floor, cells: Iterable[Cell]) -> Floor:
    rows = [list(row) for row in floor.rows]
    for row, column in cells:
        rows[row][column] = WALL
    return Floor(tuple(map("".join, rows)), floor.name)


class Building:
    """`floor` counts shut doors as walls. It and `distances` are replaced whenever a door moves."""

    def __init__(self, floor: Floor, doors: Sequence[Door], rules: Rules) -> None:
        self.doors = doors
        self.exits = frozenset(floor.goals)
        self._bare, self._rules = floor, rules
        self._survey([door for door in doors if door.is_due_shut(0)])

    def move_doors(self, step: int, occupied: Collection[Cell]) -> Cell | None:
        """Follow the timetable. If a door would crush someone, move none and return that cell."""
        shut = []
        for door in self.doors:
            if door.is_due_shut(step):
                in_the_way = [cell for cell in door.cells if cell in occupied]
                if not in_the_way:
                    shut.append(door)
                elif not door.waits:
                    return in_the_way[0]
        if shut != self.shut:
            self._survey(shut)
        return None

    def opens_after(self, step: int) -> bool:
        return any((door.opens or 0) > step for door in self.doors)

    def closes_after(self, step: int) -> bool:
        return any((door.closes or 0) > step for door in self.doors)

    def _survey(self, shut: list[Door]) -> None:
        self.shut = shut
        self.floor = with_walls(self._bare, (cell for door in shut for cell in door.cells))
        self.distances = self._rules.distance_field(self.floor.mask(WALL), list(self._bare.goals))
        self.has_way_out = self.floor.connected()
