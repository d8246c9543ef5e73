"""The grid evacuation as a picture, and as a scene with its count of agents inside."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from math import isfinite
from operator import sub

from rlcourse.display.palette import tint
from rlcourse.display.scene import Chart, Note, Picture, Scene, Series
from rlcourse.display.shapes import Cells, Circle, Rect, Shape, Sprite, Text, ruling
from rlcourse.labs.evacuation.simulation import Evacuation, Role, Status, describe
from rlcourse.worlds.floor import WALL

ROLE_COLOURS = {Role.COOPERATIVE: "blue", Role.PUSHER: "red", Role.BLOCKER: "purple"}
_ROLE_GLYPHS = {Role.COOPERATIVE: "o", Role.PUSHER: "P", Role.BLOCKER: "B"}
_LARGEST_LABELLED = 20  # cells along a side; beyond it, numbers are too small to read


def evacuation_picture(run: Evacuation, marked: int | None = None) -> Picture:
    """Draw the floor, greener towards the exit, with the agents on it. `marked` stands out."""
    floor = run.building.floor
    labelled = _is_labelled(run)
    shapes: list[Shape] = [Rect(0, 0, floor.width, floor.height, fill="floor")]
    shapes += _field(run, labelled)
    shapes += ruling(floor.width, floor.height) if labelled else []
    shapes += _fixtures(run)
    shapes += _agents(run, marked, labelled)
    return Picture(shapes, floor.width, floor.height, y_down=True, chars=(4, 2))


def evacuation_scene(run: Evacuation, marked: int | None = None) -> Scene:
    inside = still_inside(run.exit_times.values(), len(run.roles), run.time)
    series = Series("inside", inside, range(len(inside)))
    chart = Chart("Agents inside", [series], "step")
    stats = {
        "Step": str(run.time),
        "Inside": str(len(run.positions)),
        "Out": str(len(run.exit_times)),
        "Cut off": str(len(run.cut_off)),
    }
    caption = "" if run.status is Status.RUNNING else describe(run)
    picture = evacuation_picture(run, marked)
    return Scene("Evacuation", [picture], [chart, _key(run, marked)], stats, caption)


def still_inside(exit_times: Iterable[int], agents: int, steps: int) -> list[int]:
    """Return how many agents are inside after 0, 1, ... `steps` steps."""
    leavers = Counter(exit_times)
    return list(accumulate((leavers[step + 1] for step in range(steps)), sub, initial=agents))


def _field(run: Evacuation, labelled: bool) -> Iterator[Shape]:
    rows = run.building.distances.tolist()
    farthest = max((d for row in rows for d in row if isfinite(d)), default=0) or 1
    shades = [
        [tint("green", 0.35 * (1 - d / farthest)) if isfinite(d) else None for d in row]
        for row in rows
    ]
    yield Cells(shades, glyph="")
    for y, row in enumerate(rows if labelled else []):
        for x, distance in enumerate(row):
            if isfinite(distance) and distance > 0:
                yield Text(x + 0.5, y + 0.5, f"{distance:g}", 0.26, "muted", glyph="")


def _fixtures(run: Evacuation) -> Iterator[Shape]:
    building = run.building
    doorways = {cell for door in building.doors for cell in door.cells}
    yield Cells(
        [
            [
                "wall" if mark == WALL and (y, x) not in doorways else None
                for x, mark in enumerate(row)
            ]
            for y, row in enumerate(building.floor.rows)
        ]
    )
    for y, x in sorted(doorways):
        if building.floor.is_open((y, x)):
            yield Rect(x + 0.05, y + 0.05, 0.9, 0.9, stroke="orange", stroke_width=0.09, glyph="/")
        else:
            yield Rect(x, y, fill="orange", glyph="==")
    for y, x in sorted(building.exits):
        yield Rect(x, y, fill="green")
        yield Text(x + 0.5, y + 0.5, "EXIT", 0.28, "card", bold=True, glyph="G")


def _agents(run: Evacuation, marked: int | None, labelled: bool) -> Iterator[Shape]:
    cut_off = set(run.cut_off)
    for agent, (y, x) in (run.positions | run.leaving).items():
        colour, glyph = ROLE_COLOURS[run.roles[agent]], _ROLE_GLYPHS[run.roles[agent]]
        if agent in cut_off:
            colour, glyph = "muted", "x"
        if agent == marked:
            colour, glyph = "ink", "@"
        # Shapes differ too, for those who cannot tell the colours apart.
        body: list[Shape] = [
            Rect(-0.36, -0.36, 0.72, 0.72, 0.1, fill=colour)
            if run.roles[agent] is Role.BLOCKER
            else Circle(
                0, 0, 0.38, fill=colour, stroke=_outline(run.roles[agent]), stroke_width=0.07
            )
        ]
        if labelled:
            body.append(Text(0, 0, str(agent), 0.32, "card", bold=True))
        yield Sprite(f"agent {agent}", x + 0.5, y + 0.5, body, badge=True, glyph=glyph)


def _outline(role: Role) -> str | None:
    return "ink" if role is Role.PUSHER else None


def _key(run: Evacuation, marked: int | None) -> Note:
    """A page has shapes and numbers where a terminal has letters."""
    scenario, labelled = run.scenario, _is_labelled(run)
    entries = [
        (True, "Blue agents wait their turn.", "o waits its turn."),
        (scenario.pushers, "Ringed ones push ahead.", "P pushes ahead."),
        (scenario.blockers, "Square ones block the exit.", "B blocks the exit."),
        (True, "Grey ones are cut off.", "x is cut off."),
        (marked is not None, f"Agent {marked} is the learner.", "@ is the learner."),
        (scenario.doors, "Orange doors are filled when shut.", "/ is an open door, == a shut one."),
        (labelled, "A number on an agent is its name.", ""),
        (labelled, "One on the floor is the distance to the exit.", ""),
    ]
    shapes = [text for applies, text, _ in entries if applies]
    letters = [text for applies, _, text in entries if applies and text]
    return Note("Key", "\n".join(shapes), "\n".join(letters))


def _is_labelled(run: Evacuation) -> bool:
    return max(run.building.floor.width, run.building.floor.height) <= _LARGEST_LABELLED
