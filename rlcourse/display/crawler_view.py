"""The crawling robot as a picture."""

from math import ceil, cos, sin

from rlcourse.display.scene import Picture
from rlcourse.display.shapes import Circle, Line, Point, Polygon, Rect, Shape, Text
from rlcourse.worlds.crawler import CrawlingRobot

WIDTH, _SKY, _GROUND = 640, 96, 30
REACH = 185  # the robot's length with its arm stretched out
_MARK_EVERY = 50


def robot_picture(robot: CrawlingRobot, left: float | None = None) -> Picture:
    """Draw the robot on its track, which is shown from x = `left`."""
    left = robot.x - (WIDTH - REACH) / 2 if left is None else left
    tilt = robot.getRotationAngle()

    def place(point: Point) -> Point:
        x, y = point
        return robot.x + x * cos(tilt) - y * sin(tilt), x * sin(tilt) + y * cos(tilt)

    shapes: list[Shape] = [
        Rect(left, -_GROUND, WIDTH, _GROUND, 4, fill="floor"),
        Line([(left, -1), (left + WIDTH, -1)], "wall", 2),
    ]
    for x in range(
        ceil((left + 20) / _MARK_EVERY) * _MARK_EVERY, int(left + WIDTH - 20), _MARK_EVERY
    ):
        shapes += [Line([(x, -2), (x, -7)], "wall", 1, glyph=""), Text(x, -17, str(x), 9, "muted")]

    width, height = robot.robotWidth, robot.robotHeight
    body = [
        place(corner)
        for corner in (
            (1.5, 1.5),
            (width - 1.5, 1.5),
            (width - 1.5, height - 1.5),
            (1.5, height - 1.5),
        )
    ]
    shoulder, elbow, tip = map(place, robot.getJoints())
    shapes += [
        Polygon(body, fill="blue", stroke="blue", stroke_width=3),
        Circle(*place((width - 20, height - 15)), 7, fill="#ffffff"),
        Circle(*place((width - 17.5, height - 15)), 3.4, fill="#161d2a", glyph=""),
        Line([shoulder, elbow], "orange", 7),
        Line([elbow, tip], "red", 5),
        *(
            Circle(*joint, 4.2, fill="card", stroke="ink", stroke_width=1.8, glyph="")
            for joint in (shoulder, elbow)
        ),
    ]
    return Picture(shapes, WIDTH, _SKY + _GROUND, origin=(left, -_GROUND))
