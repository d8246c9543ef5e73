"""An agent's values and Q-values in a Gridworld, as tables in plain text."""

from collections.abc import Callable, Sequence
from shutil import get_terminal_size
from typing import Any

from rlcourse.demos import inspection
from rlcourse.display import readings
from rlcourse.display.readings import format_number
from rlcourse.worlds.gridworld import EXIT, WALL, Gridworld

Place = tuple[int, int]

MOST_CELLS = 2500  # nobody would read a longer table

_ARROWS = {"north": "^", "west": "<", "south": "v", "east": ">", EXIT: "*"}


def values_text(world: Gridworld, agent: Any) -> str:
    """Each cell's value, and the policy's action there: ^ v < > or, for the exit, *."""

    def cell(place: Place) -> list[str]:
        action = _ARROWS.get(agent.getPolicy(place), "?")
        return [f"{format_number(inspection.value(agent, place), 4)} {action}"]

    return _table(world, cell, str.rjust)


def q_values_text(world: Gridworld, agent: Any) -> str:
    """Each cell's Q-values, at the sides that they lead to, around the best actions."""

    def cell(place: Place) -> list[str]:
        values = inspection.q_values(agent, place, world.getPossibleActions(place))
        q = {action: format_number(value) for action, value in values.items()}
        if EXIT in q:
            return ["", f"exit {q[EXIT]}", ""]
        best = [_ARROWS[action] for action in readings.best_actions(values)]
        middle = best[0] if len(best) == 1 else "."
        return [q["north"], f"{q['west']:<5} {middle} {q['east']:>5}", q["south"]]

    return _table(world, cell, str.center)


def _table(
    world: Gridworld, describe: Callable[[Place], Sequence[str]], align: Callable[[str, int], str]
) -> str:
    grid = world.grid
    if grid.width * grid.height > MOST_CELLS:
        start = world.getStartState()
        return "\n".join([f"The grid is too large to print. At {start}:", *describe(start)])
    cells = {place: describe(place) for place in world.getStates()[1:]}
    width = max(len(line) for lines in cells.values() for line in lines)
    wall = [WALL * width] * max(map(len, cells.values()))
    columns = get_terminal_size((120, 24)).columns
    margin = " " if grid.width * (width + 3) < columns else ""
    per_band = max(1, (columns - 1) // (width + 2 * len(margin) + 1))

    lines = []
    for left in range(0, grid.width, per_band):  # a grid wider than the screen comes in bands
        xs = range(left, min(grid.width, left + per_band))
        rule = "+" + ("-" * (width + 2 * len(margin)) + "+") * len(xs)
        lines += [f"from x = {left}:", rule] if left else [rule]
        for y in reversed(range(grid.height)):
            for parts in zip(*(cells.get((x, y), wall) for x in xs), strict=True):
                lines.append("|" + "".join(f"{margin}{align(p, width)}{margin}|" for p in parts))
            lines.append(rule)
    return "\n".join(lines)
