"""The four functions that move a crowd, which students write, and a guard on what they return."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from autograder.support.errors import UsageError
from rlcourse.validation import wrong_answer
from rlcourse.worlds.floor import Cell

Field = NDArray[np.float64]
Walls = NDArray[np.bool_]
Positions = dict[int, Cell]

_UNREADABLE = (TypeError, ValueError, OverflowError)


class Rules(Protocol):
    """A module such as evacuationLab.py. The handout says what each function does."""

    def distance_field(self, walls: Walls, exits: list[Cell], /) -> Field: ...
    def turn_order(self, positions: Positions, distances: Field, /) -> list[int]: ...
    def next_cell(self, cell: Cell, distances: Field, taken: set[Cell], /) -> Cell: ...
    def move_crowd(self, positions: Positions, distances: Field, /) -> Positions: ...


class CheckedRules:
    """Rules that get copies of their arguments, and whose impossible answers stop the run.

    With `ignore_walls`, they measure an empty room, which gives the Manhattan distance.
    """

    def __init__(self, rules: Rules, ignore_walls: bool = False) -> None:
        for name in ("distance_field", "turn_order", "next_cell", "move_crowd"):
            if not hasattr(rules, name):
                raise UsageError(f"the function {name} is missing from the evacuation rules")
        self._rules, self._ignore_walls = rules, ignore_walls

    def distance_field(self, walls: Walls, exits: list[Cell]) -> Field:
        shown = np.zeros_like(walls) if self._ignore_walls else walls.copy()
        answer = self._rules.distance_field(shown, list(exits))
        field = _read(lambda: np.array(answer, float))
        if field is None or field.shape != walls.shape or not (field[~walls] >= 0).all():
            raise wrong_answer(
                "distance_field's result", answer, f"a {walls.shape} array of distances"
            )
        return np.where(walls, np.inf, field)

    def turn_order(self, positions: Positions, distances: Field) -> list[int]:
        answer = self._rules.turn_order(dict(positions), distances.copy())
        order: list[int] | None = _read(lambda: [int(agent) for agent in answer])
        if order is None or sorted(order) != sorted(positions):
            raise wrong_answer("turn_order's result", answer, "a list with each agent's id once")
        return order

    def next_cell(self, cell: Cell, distances: Field, taken: set[Cell]) -> Cell:
        answer = self._rules.next_cell(cell, distances.copy(), set(taken))
        target = _destination("next_cell", answer, cell, distances)
        if target != cell and target in taken:
            raise wrong_answer("next_cell's result", answer, "a free cell")
        return target

    def move_crowd(self, positions: Positions, distances: Field) -> Positions:
        answer = self._rules.move_crowd(dict(positions), distances.copy())
        if not isinstance(answer, dict) or answer.keys() != positions.keys():
            raise wrong_answer(
                "move_crowd's result", answer, "a dictionary with a cell for every agent"
            )
        after = {
            agent: _destination("move_crowd", answer[agent], cell, distances)
            for agent, cell in positions.items()
        }
        if len(set(after.values())) < len(after):
            raise wrong_answer("move_crowd's result", answer, "a cell of its own for every agent")
        return after


def _destination(function: str, answer: Any, cell: Cell, distances: Field) -> Cell:
    try:
        row, column = answer
        row, column = target = int(row), int(column)
    except _UNREADABLE:
        pass
    else:
        if target == cell:
            return cell
        if (
            abs(row - cell[0]) + abs(column - cell[1]) == 1
            and 0 <= row < distances.shape[0]
            and 0 <= column < distances.shape[1]
            and distances[target] < distances[cell]
        ):
            return target
    raise wrong_answer(
        f"{function}'s result", answer, f"{cell} or a strictly nearer neighbour of it"
    )


def _read(convert: Callable[[], Any]) -> Any:
    try:
        return convert()
    except _UNREADABLE:
        return None
