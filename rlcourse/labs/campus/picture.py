"""The campus as a picture."""

from typing import Literal

from rlcourse.display.palette import Colour
from rlcourse.display.scene import Picture, Scene
from rlcourse.display.shapes import Circle, Line, Rect, Shape, Sprite, Text
from rlcourse.worlds.campus import Campus, Trip
from rlcourse.worlds.campus_map import ROAD, Light

_NAME_SIZE = 0.55
_ALIGN: dict[float, Literal["left", "center", "right"]] = {0: "left", 0.5: "center", 1: "right"}
_STRIPES = (0.17, 0.435, 0.7)


def trip_scene(trip: Trip) -> Scene:
    stats = {"Route": route_name(trip.campus, trip.start, trip.target), "Steps": str(trip.steps)}
    return Scene("Campus crossing", [trip_picture(trip)], stats=stats)


def route_name(campus: Campus, start: int, target: int) -> str:
    return f"{campus.places[start].name} to {campus.places[target].name}"


def trip_picture(trip: Trip, title: str = "", colour: Colour = "blue") -> Picture:
    """Draw the street, its lights as they are now, the target and the walker."""
    campus, view = trip.campus, trip.view
    shapes: list[Shape] = [
        *(Rect(x + 0.03, y, 0.94, 1, fill="floor", glyph="") for x, y in campus.positions),
        Rect(0, ROAD, campus.length, 1, fill="wall"),
        Line([(0.2, 1.5), (campus.length - 0.2, 1.5)], "floor", 0.04, dashed=True, glyph=""),
    ]
    for light, is_open in zip(campus.lights, view.lights, strict=True):
        shapes += _light(light, is_open)
    for index in sorted(range(len(campus.places)), key=lambda index: index != view.target):
        shapes += _place(campus, index, is_target=index == view.target)
    body = [Circle(0, 0, 0.33, fill=colour, stroke="card", stroke_width=0.07)]
    shapes.append(Sprite(f"walker {colour}", view.x + 0.5, view.y + 0.5, body, glyph="@"))
    # A row above the street and one below it hold the places' names.
    return Picture(shapes, campus.length, 5, title, (0, -1), y_down=True, chars=(3, 1))


def _light(light: Light, is_open: bool) -> list[Shape]:
    """Show stripes to walk on or a cross, so that it is not colour alone that tells."""
    x, y = light.x, light.y
    colour = "green" if is_open else "red"
    shapes: list[Shape] = [Rect(x + 0.03, y, 0.94, 1, fill=colour, glyph="=" if is_open else "x")]
    if is_open and y == ROAD:
        shapes += [Rect(x + 0.2, y + d, 0.6, 0.13, fill="card", glyph="") for d in _STRIPES]
    elif is_open:
        shapes += [Rect(x + d, y + 0.2, 0.13, 0.6, fill="card", glyph="") for d in _STRIPES]
    else:
        for ends in (((0.28, 0.28), (0.72, 0.72)), ((0.28, 0.72), (0.72, 0.28))):
            shapes.append(Line([(x + a, y + b) for a, b in ends], "card", 0.12, glyph=""))
    return shapes


def _place(campus: Campus, index: int, is_target: bool) -> list[Shape]:
    place = campus.places[index]
    # Near an end of the street, the name runs inwards.
    shift = 0.5
    if min(place.x, campus.length - 1 - place.x) < len(place.name) / 2:
        shift = float(place.x >= campus.length / 2)
    x, y = place.x + shift, -0.5 if place.y == 0 else 3.5
    fill, glyph = ("yellow", "*") if is_target else ("rule", "")
    return [
        Rect(place.x + 0.08, place.y + 0.08, 0.84, 0.84, 0.15, fill=fill, glyph=glyph),
        Text(
            x, y, place.name, _NAME_SIZE, "ink" if is_target else "muted", _ALIGN[shift], is_target
        ),
    ]
