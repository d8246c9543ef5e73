"""A scenario: the room, the crowd and the clock, as a TOML file gives them."""

import math
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from autograder.model.manifest import Table
from autograder.support.errors import UsageError, choose
from autograder.support.files import read_toml
from rlcourse.worlds.crowd.quadratic import Array
from rlcourse.worlds.maps import LAYOUTS, find_scenario

SCENARIOS = LAYOUTS / "crowd"
HEADINGS = ("straight", "shortest")

MAX_AGENTS = 5000
MAX_OBSTACLES = 40

Coordinate = Annotated[float, Meta(ge=-2, le=3)]  # an obstacle may wait outside the room
Point = tuple[Coordinate, Coordinate]
Length = Annotated[float, Meta(gt=0, le=0.5)]
Time = Annotated[float, Meta(ge=0, le=1000)]
Count = Annotated[int, Meta(ge=0, le=MAX_AGENTS)]
Weight = Annotated[float, Meta(ge=0.01, le=100)]


def norms(vectors: Array) -> Array:
    """Return the length of each (x, y) along the last axis, twice as fast as numpy's `norm`."""
    squares = vectors * vectors
    return np.sqrt(squares[..., 0] + squares[..., 1])


class Exit(Table, frozen=True):
    """An agent leaves once its centre is in this ball."""

    centre: Point = (1.0, 0.5)
    radius: Length = 0.1

    def distances(self, positions: Array) -> Array:
        """Return how far each position is from the edge; 0 or less once it is inside."""
        return norms(positions - self.centre) - self.radius


class Obstacle(Table, frozen=True):
    """A ball. It may slide to `moves_to`, at a steady speed, `between` two times."""

    centre: Point
    radius: Length
    moves_to: Point | None = None
    between: tuple[Time, Time] | None = None

    def __post_init__(self) -> None:
        if (self.moves_to is None) != (self.between is None):
            raise ValueError("`moves_to` and `between` go together")
        if self.between and self.between[0] >= self.between[1]:
            raise ValueError("`between` needs the earlier time first")

    def centre_at(self, time: float) -> Point:
        if self.moves_to is None or self.between is None:
            return self.centre
        (x, y), (to_x, to_y), (start, end) = self.centre, self.moves_to, self.between
        share = min(1.0, max(0.0, (time - start) / (end - start)))
        return x + share * (to_x - x), y + share * (to_y - y)


class Pushers(Table, frozen=True):
    """Agents who hurry, and give way less. A cooperative agent has speed 1 and weight 1."""

    count: Count = 0
    speed: Annotated[float, Meta(gt=0, le=3)] = 1.5
    weight: Weight = 4.0


class Blockers(Table, frozen=True):
    """Agents who stop `within` a distance of the exit's edge and `wait` there, standing firm."""

    count: Count = 0
    within: Length = 0.06
    wait: Time = 0.5
    weight: Weight = 50.0


class Scenario(Table, frozen=True):
    """Lengths are in room widths, and a unit of time is one unhindered walk across the room."""

    format: Literal[1] = 1
    agents: Annotated[int, Meta(ge=1, le=MAX_AGENTS)] | None = None
    starts: Annotated[tuple[Point, ...], Meta(max_length=MAX_AGENTS)] = ()
    start_area: tuple[Point, Point] = ((0.0, 0.0), (0.5, 1.0))
    radius: Annotated[float, Meta(ge=0.001, le=0.25)] = 0.02
    heading: str = "straight"
    dt: Annotated[float, Meta(ge=1e-6, le=1)] | None = None
    time_limit: Annotated[float, Meta(gt=0, le=1000)] = 10.0
    exit: Exit = Exit()
    obstacles: Annotated[tuple[Obstacle, ...], Meta(max_length=MAX_OBSTACLES)] = ()
    pushers: Pushers = Pushers()
    blockers: Blockers = Blockers()

    def __post_init__(self) -> None:
        choose("`heading`", self.heading, HEADINGS)
        if self.starts and self.agents not in (None, len(self.starts)):
            raise ValueError(f"`agents` is {self.agents}, but `starts` lists {len(self.starts)}")

    @property
    def size(self) -> int:
        """The number of agents."""
        return len(self.starts) or self.agents or 100

    @property
    def time_step(self) -> float:
        return self.dt or self.radius / 2

    @property
    def max_steps(self) -> int:
        return max(1, math.ceil(self.time_limit / self.time_step - 1e-9))

    @property
    def still_from(self) -> float:
        """The time at which the last obstacle comes to rest."""
        return max((each.between[1] for each in self.obstacles if each.between), default=0.0)

    def obstacles_at(self, time: float) -> Array:
        """Return a row for each obstacle: x, y, radius, and its velocity over the coming step."""
        dt, rows = self.time_step, []
        for obstacle in self.obstacles:
            (x, y), (next_x, next_y) = obstacle.centre_at(time), obstacle.centre_at(time + dt)
            rows.append((x, y, obstacle.radius, (next_x - x) / dt, (next_y - y) / dt))
        return np.array(rows).reshape(-1, 5)


def load_scenario(name: str) -> Scenario:
    """Read a TOML file, or one of the course's scenarios by its name."""
    path = find_scenario(name, SCENARIOS)
    if not path.read_bytes().strip():
        raise UsageError(f"{path} is empty")
    return read_toml(path, Scenario)
