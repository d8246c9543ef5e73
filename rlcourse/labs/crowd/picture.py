"""The crowd as a picture, and as a scene with its charts."""

import numpy as np

from rlcourse.display.palette import tint
from rlcourse.display.scene import Chart, Picture, Scene, Series
from rlcourse.display.shapes import Circle, Line, Rect, Shape, Sprite, arrow
from rlcourse.labs.crowd.room import clearance
from rlcourse.labs.crowd.simulation import BLOCKER, COOPERATIVE, PUSHER, Evacuation

SIDE = 20  # the room's side in the picture's units
HALF_RED = 4.0  # the pressure at which an agent is half red

_WALL = 0.4
_KIND_COLOURS = {COOPERATIVE: "blue", PUSHER: "purple", BLOCKER: "ink"}


def crowd_picture(evacuation: Evacuation, arrows: bool = False) -> Picture:
    """Draw the room as it is now. `arrows` adds the shortest way from all over the floor."""
    scenario = evacuation.scenario
    exit_x, exit_y = (SIDE * each for each in scenario.exit.centre)
    shapes: list[Shape] = [
        Rect(0, 0, SIDE, SIDE, fill="floor"),
        Circle(exit_x, exit_y, SIDE * scenario.exit.radius, fill=tint("green", 0.55)),
    ]
    for obstacle in scenario.obstacles:
        x, y = obstacle.centre_at(evacuation.time)
        shapes += _obstacle(SIDE * x, SIDE * y, SIDE * obstacle.radius, bool(obstacle.moves_to))
    for edge in (-_WALL, SIDE):
        shapes.append(Rect(edge, -_WALL, _WALL, SIDE + 2 * _WALL, fill="wall"))
        shapes.append(Rect(-_WALL, edge, SIDE + 2 * _WALL, _WALL, fill="wall"))
    if arrows:
        shapes += _arrows(evacuation)
    shapes += [_agent(evacuation, agent) for agent in evacuation.inside.tolist()]
    return Picture(shapes, SIDE + 2 * _WALL, SIDE + 2 * _WALL, origin=(-_WALL, -_WALL))


def crowd_scene(evacuation: Evacuation) -> Scene:
    scenario = evacuation.scenario
    steps = np.arange(evacuation.steps + 1)
    gone = np.searchsorted(np.sort(evacuation.exit_times), (steps + 0.5) * scenario.time_step)
    charts = [
        Chart(
            "Agents inside", [Series("", (scenario.size - gone).tolist(), steps.tolist())], "step"
        ),
        Chart("Pressure at the exit", [Series("", evacuation.exit_pressure, colour="red")], "step"),
    ]
    stats = {
        "Time": f"{evacuation.time:.2f}",
        "Inside": f"{len(evacuation.inside)} of {scenario.size}",
        "Status": evacuation.status or "running",
    }
    key = ["The deeper the orange, the harder an agent is pressed."]
    key += ["A purple dot marks a pusher."] * bool(scenario.pushers.count)
    key += ["A square marks a blocker."] * bool(scenario.blockers.count)
    if any(obstacle.moves_to for obstacle in scenario.obstacles):
        key.append("A striped obstacle moves.")
    caption = f"{evacuation.reason.capitalize()}." if evacuation.status else " ".join(key)
    return Scene("A crowd leaves a room", [crowd_picture(evacuation)], charts, stats, caption)


def _obstacle(x: float, y: float, radius: float, moves: bool) -> list[Shape]:
    """It has the colour of a wall even if it moves, since orange means pressure."""
    shapes: list[Shape] = [Circle(x, y, radius, fill="wall")]
    for offset in (-0.4, 0.0, 0.4) if moves else ():
        ends = [(x + radius * (offset + d), y + radius * (d - offset)) for d in (-0.35, 0.35)]
        shapes.append(Line(ends, "floor", 0.12 * radius))
    return shapes


def _agent(evacuation: Evacuation, agent: int) -> Sprite:
    size, kind = SIDE * evacuation.scenario.radius, evacuation.behaviours.kinds[agent]
    pressure, colour = max(0.0, evacuation.pressures[agent]), _KIND_COLOURS[kind]
    shapes: list[Shape] = [
        Circle(0, 0, size, fill=colour),
        Circle(0, 0, 0.8 * size, fill="card", glyph=""),
        Circle(0, 0, 0.8 * size, fill=tint("red", pressure / (pressure + HALF_RED))),
    ]
    if kind == PUSHER:
        shapes.append(Circle(0, 0, 0.45 * size, fill=colour))
    elif kind == BLOCKER:
        shapes.append(Rect(-0.4 * size, -0.4 * size, 0.8 * size, 0.8 * size, fill=colour))
    x, y = (SIDE * evacuation.positions[agent]).round(3).tolist()
    return Sprite(f"agent {agent}", x, y, shapes)


def _arrows(evacuation: Evacuation) -> list[Shape]:
    scenario, ticks = evacuation.scenario, (np.arange(SIDE) + 0.5) / SIDE
    points = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    points = points[clearance(points, scenario.radius, scenario.obstacles_at(evacuation.time)) > 0]
    directions, distances = evacuation.behaviours.shortest_paths(evacuation.time).from_points(
        points
    )
    has_way = np.isfinite(distances) & (distances > 0)
    return [
        arrow(x, y, dx, dy, 0.5, "muted")
        for x, y, dx, dy in np.hstack([SIDE * points, directions])[has_way].tolist()
    ]
