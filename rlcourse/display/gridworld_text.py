"""An agent's values, Q-values and policy as plain text, laid out like the grid."""

from collections.abc import Callable, Sequence
from typing import Any

from rlcourse.display import readings
from rlcourse.display.gridworld_picture import Place
from rlcourse.display.scene import format_number
from rlcourse.worlds.gridworld import EXIT, WALL, Gridworld

WIDEST = 40  # cells; more would not fit on any screen

_ARROWS = {"north": "^", "west": "<", "south": "v", "east": ">", EXIT: "*"}


def values_text(world: Gridworld, agent: Any) -> str:
    """Each cell's value, and the policy's action there: ^ v < > or, for the exit, *."""

    def cell(place: Place) -> list[str]:
        action = _ARROWS.get(agent.getPolicy(place), "?")
        return [f"{format_number(readings.value(agent, place), 4)} {action}"]

    return _table(world, cell, str.rjust)


def q_values_text(world: Gridworld, agent: Any) -> str:
    """Each cell's Q-values, at the sides that they lead to, around the best actions."""

    def cell(place: Place) -> list[str]:
        values = readings.q_values(agent, place, world.getPossibleActions(place))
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
    if grid.width > WIDEST:
        start = world.getStartState()
        return "\n".join(
            [f"The grid is too wide to print. At the start, {start}:", *describe(start)]
        )
    cells = {place: describe(place) for place in world.getStates()[1:]}
    width = max(len(line) for lines in cells.values() for line in lines)
    height = max(map(len, cells.values()))
    rule = "+" + "+".join(["-" * (width + 2)] * grid.width) + "+"
    lines = [rule]
    for y in reversed(range(grid.height)):
        row = [cells.get((x, y), [WALL * width] * height) for x in range(grid.width)]
        lines += [
            "| " + " | ".join(align(cell[i], width) for cell in row) + " |" for i in range(height)
        ]
        lines.append(rule)
    return "\n".join(lines)
