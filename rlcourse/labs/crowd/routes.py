"""Desired directions: straight for the exit, or along the shortest way round the obstacles.

Grow each obstacle by the agents' radius, and an agent shrinks to a point. Its shortest way is then
a taut string: straight legs, tangent to the obstacles, and arcs round them. There are few such
legs, and value iteration finds the distance to the exit from each.

A `turn` is a row of x, y and a signed radius: a circle that is kept on the left if the radius is
positive and on the right if it is negative, or a mere point if it is 0.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from rlcourse.labs.crowd.room import clearance, exit_edge
from rlcourse.labs.crowd.scenario import Exit, norms
from rlcourse.worlds.crowd.quadratic import Array

_GRAZE = 1e-7  # a leg may cut this far into what it touches
_WALL_NORMALS = np.array([(-1.0, 0.0), (1.0, 0.0), (0.0, -1.0), (0.0, 1.0)])


def straight_directions(positions: Array, way_out: Exit) -> Array:
    """Return unit vectors that point at the exit's centre."""
    offsets = way_out.centre - positions
    directions: Array = offsets / np.maximum(norms(offsets), 1e-300)[:, None]
    return directions


class ShortestPaths:
    """The shortest ways to the exit for one disk, among obstacles that stand as they are now."""

    def __init__(self, way_out: Exit, radius: float, obstacles: Array) -> None:
        self._exit, self._radius, self._obstacles = way_out, radius, obstacles
        self._grown = grown = obstacles[:, :3] + np.array([0, 0, radius])
        self._circles = np.vstack([grown, grown * (1, 1, -1)])
        self._turns = np.vstack([self._circles, _as_turns(self._goals())])

        # The leg from each circle to each turn, and how far the exit is from that leg's start.
        self._headings, lengths = self._legs(self._circles)
        self._barriers = [self._barriers_on(circle) for circle in self._circles]
        arcs = list(self._arcs(self._headings))
        self._to_go = np.full_like(lengths, np.inf)
        while not np.array_equal(better := self._via(lengths, arcs), self._to_go):
            self._to_go = better

    def from_points(self, positions: Array) -> tuple[Array, Array]:
        """Return each agent's direction, and the length of its way.

        Where there is no way, the length is infinite and the direction is straight for the exit.
        """
        headings, lengths = self._legs(_as_turns(positions))
        totals = self._via(lengths, self._arcs(headings))
        heading = headings[np.arange(len(positions)), totals.argmin(axis=1)]
        distances = totals.min(axis=1)
        distances[self._exit.distances(positions) <= 0] = 0
        has_way = (distances > 0) & np.isfinite(distances)
        straight = straight_directions(positions, self._exit)
        return np.where(has_way[:, None], _unit(heading), straight), distances

    def _goals(self) -> Array:
        """A way ends heading for the exit's centre, or at an end of an open stretch of its edge."""
        edge, room = exit_edge(self._exit, self._radius, self._obstacles)
        is_open = room > 0
        ends = is_open & ~(np.roll(is_open, 1) & np.roll(is_open, -1))
        return np.vstack([self._exit.centre, edge[ends]])

    def _legs(self, origins: Array) -> tuple[Array, Array]:
        """Return the heading and length of the tangent from each origin to each turn.

        A leg that is blocked is infinitely long.
        """
        offsets = self._turns[:, :2] - origins[:, None, :2]
        apart = np.maximum(norms(offsets), 1e-300)
        shift = self._turns[:, 2] - origins[:, None, 2]
        slant = np.arcsin(np.clip(shift, -apart, apart) / apart)
        headings = np.arctan2(offsets[..., 1], offsets[..., 0]) - slant
        lengths = apart * np.cos(slant)
        lengths[:, len(self._circles)] -= self._exit.radius  # that leg stops at the exit's edge

        along = _unit(headings)
        starts = origins[:, None, :2] - origins[:, None, 2:] * _unit(headings + np.pi / 2)
        usable = (apart > np.abs(shift) - _GRAZE) & (apart > _GRAZE) & (lengths >= 0)
        for ends in (starts, starts + lengths[..., None] * along):
            usable &= clearance(ends, self._radius, self._obstacles[:0]) > -_GRAZE
        for circle in self._grown:
            to_centre = circle[:2] - starts
            nearest = np.clip((to_centre * along).sum(axis=2), 0, lengths)
            passing = norms(to_centre - nearest[..., None] * along)
            usable &= passing > circle[2] - _GRAZE
        return headings, np.where(usable, lengths, np.inf)

    def _barriers_on(self, circle: Array) -> Array:
        """Return the headings at which a walk round this circle is deepest in a wall or another."""
        centre, size = circle[:2], abs(circle[2])
        outwards = np.vstack([_WALL_NORMALS, self._grown[:, :2] - centre])
        bearings = np.arctan2(outwards[:, 1], outwards[:, 0])
        room = clearance(centre + size * _unit(bearings), self._radius, self._obstacles)
        barriers: Array = bearings[room < -_GRAZE] + np.sign(circle[2]) * np.pi / 2
        return barriers

    def _arcs(self, headings: Array) -> Iterator[Array]:
        """Yield, for each circle, the walk from each arriving heading to each leg that leaves."""
        for index, signed_radius in enumerate(self._circles[:, 2]):
            arriving, sense = headings[:, index, None], np.sign(signed_radius)
            angles = (sense * (self._headings[index] - arriving)) % (2 * np.pi)
            barriers = (sense * (self._barriers[index] - arriving)) % (2 * np.pi)
            is_free = angles < barriers.min(axis=1, initial=np.inf, keepdims=True)
            yield np.where(is_free, angles * abs(signed_radius), np.inf)

    def _via(self, lengths: Array, arcs: Iterable[Array]) -> Array:
        """Bellman's equation: a leg's length, plus the best arc and leg to follow it, if any."""
        totals = lengths.copy()
        for index, round_circle in enumerate(arcs):
            totals[:, index] += (round_circle + self._to_go[index]).min(axis=1)
        return totals


def _as_turns(points: Array) -> Array:
    return np.column_stack([points, np.zeros(len(points))])


def _unit(angles: Array) -> Array:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)
