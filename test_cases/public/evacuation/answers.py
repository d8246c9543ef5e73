"""Calling the student's four functions, and validating what they return."""

import numpy as np
from rooms import agent_marks, numbers, plan, side_by_side

from autograder.expect import NO_RETURN, is_number, show
from autograder.failures import Cause, Failure, situation

ROWS_AND_COLUMNS_SWAPPED = Cause("rows-and-columns-swapped", "Rows and columns are swapped.")


def wrong_kind(expected, answer):
    return Failure(
        expected=expected, actual=show(answer), cause=NO_RETURN if answer is None else ""
    )


def whole_numbers(answer):
    """Return a sequence of whole numbers as a list of ints, and anything else as None."""
    items = answer.tolist() if isinstance(answer, np.ndarray) else answer
    if isinstance(items, list | tuple) and all(is_number(n) and n == int(n) for n in items):
        return [int(n) for n in items]
    return None


def as_cell(answer):
    pair = whole_numbers(answer)
    if pair is None or len(pair) != 2:
        raise wrong_kind("a cell, (row, column)", answer)
    return tuple(pair)


def calling_distance_field(walls, exits):
    drawing = side_by_side(**{"walls (#) and exits (G)": plan(walls, exits)})
    return situation(f"The grader called distance_field with the exits {exits}.\n{drawing}")


def calling(function, positions, distances):
    marks = agent_marks(distances.shape, positions)
    drawing = side_by_side(distances=numbers(distances), agents=marks)
    return situation(f"The grader called {function} with the positions {positions}.\n{drawing}")


def field_from(lab, walls, exits):
    answer = lab.distance_field(walls, exits)
    try:
        field = np.asarray(answer).astype(float, casting="same_kind")
    except (TypeError, ValueError, OverflowError):
        raise wrong_kind("an array of numbers", answer) from None
    if field.shape != walls.shape:
        raise Failure(
            expected=f"an array of shape {walls.shape}",
            actual=f"shape {field.shape}",
            cause=ROWS_AND_COLUMNS_SWAPPED if field.shape == walls.shape[::-1] else "",
        )
    return field


def order_from(lab, positions, distances):
    answer = lab.turn_order(positions, distances)
    if (order := whole_numbers(answer)) is None:
        raise wrong_kind("a list of ids", answer)
    return order


def positions_from(lab, positions, distances):
    answer = lab.move_crowd(positions, distances)
    if not isinstance(answer, dict):
        raise wrong_kind("a dictionary from ids to cells", answer)
    if answer.keys() != positions.keys():
        raise Failure(
            expected=f"a cell for each of the agents {sorted(positions)}",
            actual=show(answer),
            cause=Cause(
                "agent-dropped",
                "Every agent belongs in the result, even one who waits or reaches an exit.",
            ),
        )
    return {agent: as_cell(answer[agent]) for agent in positions}
