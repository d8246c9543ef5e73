"""Where a disk can stand: clearances, overlaps, the open part of the exit, and starting places."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from autograder.support.errors import UsageError
from rlcourse.labs.crowd.scenario import Exit, Scenario, norms
from rlcourse.worlds.crowd.quadratic import Array

ROUNDING = 1e-9  # in radii: disks that were typed as touching may overlap by this much

_EXIT_SAMPLES = 1440
_PLACING_ROUNDS = 60


class Overlap(NamedTuple):
    """The deepest overlap in a crowd. `other` is an agent, or None for a wall or an obstacle."""

    depth: float  # in radii; 0 if there is none
    agent: int
    other: int | None


def clearance(points: Array, radius: float, obstacles: Array) -> Array:
    """Return the gap between a disk at each point and the nearest wall or obstacle."""
    to_walls = np.minimum(points, 1 - points)
    gaps: Array = np.minimum(to_walls[..., 0], to_walls[..., 1])
    if len(obstacles):
        to_obstacles = norms(points[..., None, :] - obstacles[:, :2]) - obstacles[:, 2]
        gaps = np.minimum(gaps, to_obstacles.min(axis=-1))
    return gaps - radius


def worst_overlap(positions: Array, radius: float, obstacles: Array) -> Overlap:
    to_room = clearance(positions, radius, obstacles)
    agent, other = int(to_room.argmin()), None
    gap = to_room[agent]
    tree = cKDTree(positions, balanced_tree=False, compact_nodes=False)
    pairs = tree.query_pairs(2 * radius * (1 + ROUNDING), output_type="ndarray")
    if len(pairs):
        gaps = norms(positions[pairs[:, 0]] - positions[pairs[:, 1]]) - 2 * radius
        if gaps[closest := gaps.argmin()] < gap:
            gap, (agent, other) = gaps[closest], pairs[closest].tolist()
    return Overlap(max(0.0, float(-gap / radius)), agent, other)


def exit_edge(way_out: Exit, radius: float, obstacles: Array) -> tuple[Array, Array]:
    """Return points all round the exit's edge, and how much room a disk has at each."""
    angles = np.linspace(0, 2 * np.pi, _EXIT_SAMPLES, endpoint=False)
    edge = way_out.centre + way_out.radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return edge, clearance(edge, radius, obstacles)


def check_exit(scenario: Scenario) -> None:
    """Refuse an exit that is open neither at the start nor once the obstacles have moved."""

    def is_open(obstacles: Array) -> bool:
        return bool(exit_edge(scenario.exit, scenario.radius, obstacles)[1].max() > 0)

    if not is_open(np.empty((0, 5))):
        raise UsageError(
            f"the walls keep agents of radius {scenario.radius:g} from reaching the exit;"
            " move it into the room or raise its radius"
        )
    if not any(is_open(scenario.obstacles_at(time)) for time in (0, scenario.still_from)):
        raise UsageError("the exit is covered: obstacles leave no room for an agent to enter it")


def starting_places(scenario: Scenario, rng: np.random.Generator) -> Array:
    """Return the scenario's own `starts`, or random places in its `start_area`."""
    radius, obstacles = scenario.radius, scenario.obstacles_at(0)
    if scenario.starts:
        starts = np.array(scenario.starts, dtype=float)
        _refuse_overlap(starts, radius, obstacles)
        return starts
    corners = np.sort(scenario.start_area, axis=0)
    low, high = np.maximum(corners[0], radius), np.minimum(corners[1], 1 - radius)
    if (low > high).any():
        raise UsageError("`start_area` lies outside the room, or too close to a wall")
    places = _scatter(scenario.size, low, high, radius, obstacles, rng)
    if len(places) < scenario.size:  # random placing stalls at little over half the floor
        places = max(places, rng.permutation(_honeycomb(low, high, radius, obstacles)), key=len)
    if len(places) < scenario.size:
        raise UsageError(
            f"{scenario.size} agents of radius {radius:g} do not fit in the start area,"
            f" which has room for about {len(places)}"
        )
    return places[: scenario.size]


def _refuse_overlap(starts: Array, radius: float, obstacles: Array) -> None:
    def named(agent: int) -> str:
        return f"start {agent + 1} at ({starts[agent, 0]:g}, {starts[agent, 1]:g})"

    depth, agent, other = worst_overlap(starts, radius, obstacles)
    if depth > ROUNDING:
        met = "a wall or an obstacle" if other is None else named(other)
        raise UsageError(f"{named(agent)} overlaps {met}; agents have radius {radius:g}")


def _scatter(
    count: int, low: Array, high: Array, radius: float, obstacles: Array, rng: np.random.Generator
) -> Array:
    """Throw disks at the area in batches, and keep those that land on free floor."""
    places = np.empty((0, 2))
    floor = np.prod(high - low + 2 * radius)
    batch = int(min(2 * count, floor / (2 * radius) ** 2)) + 50
    for _ in range(_PLACING_ROUNDS):
        throws = rng.uniform(low, high, (batch, 2))
        is_free = cKDTree(places).query(throws)[0] > 2 * radius
        throws = throws[is_free & (clearance(throws, radius, obstacles) > 0)]
        later = cKDTree(throws).query_pairs(2 * radius, output_type="ndarray")[:, 1]
        places = np.vstack([places, np.delete(throws, later, axis=0)])
        if len(places) >= count:
            break
    return places


def _honeycomb(low: Array, high: Array, radius: float, obstacles: Array) -> Array:
    spacing = 2.002 * radius
    columns = np.arange(low[0], high[0], spacing * np.sqrt(3) / 2)
    x, y = np.meshgrid(columns, np.arange(low[1], high[1], spacing))
    y[:, 1::2] += spacing / 2
    points = np.column_stack([x.ravel(), y.ravel()])
    is_free = clearance(points, radius, obstacles) > -ROUNDING * radius
    places: Array = points[is_free & (points[:, 1] <= high[1])]
    return places
