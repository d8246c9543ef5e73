"""Calling the student's four functions, and validating what they return."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from rooms import agent_marks, framed, numbers, plan, side_by_side

from autograder.expect import NO_RETURN, expect_all, is_number, show
from autograder.failures import Blocked, Cause, Failure, NotWritten, WorkerLost, situation

ROWS_AND_COLUMNS_SWAPPED = Cause("rows-and-columns-swapped", "Rows and columns are swapped.")
BOOLEAN_FIELD = Cause(
    "boolean-field",
    "The array holds only True and False: `zeros_like` and `full_like` copy the type of `walls`.",
)
AGENT_DROPPED = Cause(
    "agent-dropped", "Every agent belongs in the result, even one who waits or reaches an exit."
)
LEFTOVERS = Cause(
    "kept-between-calls",
    "Each answer is right as the first call, so something is kept from one call to the next."
    " Look for a global variable, or a list or set as a default argument.",
)


@dataclass(frozen=True)
class Lab:
    """The student's evacuationLab.py, and the ways round mistakes that other checks charge for."""

    student: Any
    module: Any
    afresh: bool = False  # the file is loaded again for each call
    swaps_exits: bool = False  # they are given as (column, row)
    # A room gets a square wall round it, ids count from 0, and an agent who gets no cell waits.
    eased: bool = False

    def expect_all(self, check, cases, excused=False):
        """Call `check(lab, case)` on each case. If `excused`, it is enough that all hold eased."""
        try:
            expect_all(partial(check, self), cases)
        except (Blocked, NotWritten, WorkerLost):
            raise
        except Failure as failure:
            if excused and replace(self, eased=True).holds(check, cases):
                return
            if not self.afresh and replace(self, afresh=True).holds(check, cases * 3):
                failure.cause = LEFTOVERS  # three rounds, so that luck cannot explain it
            raise

    def holds(self, check, cases):
        try:
            for case in cases:
                check(self, case)
        except Failure:
            return False
        return True

    def field(self, walls, exits):
        shown, doors = framed(walls, exits) if self.eased else (walls, exits)
        doors = [cell[::-1] for cell in doors] if self.swaps_exits else doors
        answer = self._loaded().distance_field(shown, doors)
        try:
            field = np.asarray(answer).astype(float, casting="same_kind")
        except (TypeError, ValueError, OverflowError):
            raise _wrong_kind("an array of numbers", answer) from None
        if np.asarray(answer).dtype == bool:
            raise Failure(expected="an array of floats", actual="booleans", cause=BOOLEAN_FIELD)
        if field.shape != shown.shape:
            raise Failure(
                expected=f"an array of shape {shown.shape}",
                actual=f"shape {field.shape}",
                cause=ROWS_AND_COLUMNS_SWAPPED if field.shape == shown.shape[::-1] else "",
            )
        height, width = walls.shape
        return field[1 : height + 1, 1 : width + 1] if self.eased else field

    def order(self, positions, distances):
        ids = self._ids(positions)
        answer = self._loaded().turn_order({ids[a]: positions[a] for a in positions}, distances)
        if (order := _whole_numbers(answer)) is None:
            raise _wrong_kind("a list of ids", answer)
        agents = {given: agent for agent, given in ids.items()}
        return [agents.get(given, -1 if self.eased else given) for given in order]

    def next_cell(self, cell, distances, taken):
        answer = self._loaded().next_cell(cell, distances, taken)
        return cell if answer is None and self.eased else _as_cell(answer)

    def move(self, positions, distances, script=None):
        """Return where all stand after move_crowd. A `script` takes the place of question 2."""
        ids, module = self._ids(positions), self._loaded()
        if script:
            order, goals = script
            self.student.harness.follow_script(module, [ids[agent] for agent in order], goals)
        before = {ids[agent]: cell for agent, cell in positions.items()}
        answer = module.move_crowd(before, distances)
        if not isinstance(answer, dict):
            raise _wrong_kind("a dictionary from ids to cells", answer)
        after = before | answer if self.eased else answer
        if after.keys() != before.keys():
            raise Failure(
                expected=f"a cell for each of the agents {sorted(before)}",
                actual=show(answer),
                cause=AGENT_DROPPED if after.keys() < before.keys() else "",
            )
        return {agent: _as_cell(after[ids[agent]]) for agent in positions}

    def _loaded(self):
        return self.student.load("evacuationLab") if self.afresh else self.module

    def _ids(self, positions):
        """Map each agent to the id under which the student's code sees it."""
        return {a: rank if self.eased else a for rank, a in enumerate(sorted(positions))}


def calling_distance_field(walls, exits):
    drawing = side_by_side(**{"walls (#) and exits (G)": plan(walls, exits)})
    return situation(f"The grader called distance_field with the exits {exits}.\n{drawing}")


def calling(function, positions, distances):
    marks = agent_marks(distances.shape, positions)
    drawing = side_by_side(distances=numbers(distances), agents=marks)
    return situation(f"The grader called {function} with the positions {positions}.\n{drawing}")


def _wrong_kind(expected, answer):
    return Failure(
        expected=expected, actual=show(answer), cause=NO_RETURN if answer is None else ""
    )


def _whole_numbers(answer):
    """Return a sequence of whole numbers as a list of ints, and anything else as None."""
    items = answer.tolist() if isinstance(answer, np.ndarray) else answer
    if isinstance(items, list | tuple) and all(is_number(n) and n == int(n) for n in items):
        return [int(n) for n in items]
    return None


def _as_cell(answer):
    pair = _whole_numbers(answer)
    if pair is None or len(pair) != 2:
        raise _wrong_kind("a cell, (row, column)", answer)
    return tuple(pair)
