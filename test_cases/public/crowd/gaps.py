"""What the constraints should be, found by nudging the agents and measuring the gaps again."""

import math
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

from calls import text

from autograder.failures import Failure

NUDGE = 1e-7
MISSED = "`reach` is a limit on the gap, and every gap below it needs a row."
WALLS = {"left": (0, 0), "right": (0, 1), "bottom": (1, 0), "top": (1, 1)}  # axis and place


class Gap(NamedTuple):
    """A gap. `size(time, x, y, ...)` measures it, given the coordinates of its agents."""

    name: str
    agents: tuple[int, ...]
    size: Callable[..., float]

    def now(self, positions):
        return self.size(0, *(x for agent in self.agents for x in positions[agent]))

    def row(self, positions, dt):
        """Return its constraint as (entries, bound)."""
        point = [0, *(float(x) for agent in self.agents for x in positions[agent])]

        def rate(index):
            ahead, behind = point.copy(), point.copy()
            ahead[index] += NUDGE
            behind[index] -= NUDGE
            return (self.size(*ahead) - self.size(*behind)) / (2 * NUDGE)

        columns = [2 * agent + axis for agent in self.agents for axis in (0, 1)]
        entries = {column: rate(index) for index, column in enumerate(columns, start=1)}
        return entries, -self.size(*point) / dt - rate(0)


def pair_gap(i, j, radius):
    def size(time, x, y, other_x, other_y):
        return math.dist((x, y), (other_x, other_y)) - 2 * radius

    return Gap(f"agents {i} and {j}", (i, j), size)


def pair_gaps(positions, radius):
    return [pair_gap(i, j, radius) for i, j in combinations(range(len(positions)), 2)]


def wall_gaps(positions, radius):
    def gap(agent, wall, axis, place):
        name = f"agent {agent} and the {wall} wall"
        return Gap(name, (agent,), lambda time, *xy: (xy[axis] - place) * (1 - 2 * place) - radius)

    return [gap(i, wall, *where) for i in range(len(positions)) for wall, where in WALLS.items()]


def obstacle_gaps(positions, radius, obstacles):
    def gap(agent, index, x, y, size, vx, vy):
        def at(time, *xy):
            return math.dist(xy, (x + time * vx, y + time * vy)) - size - radius

        return Gap(f"agent {agent} and obstacle {index}", (agent,), at)

    return [gap(i, k, *ball) for i in range(len(positions)) for k, ball in enumerate(obstacles)]


def normalised(row):
    """Scale a row so that its longest pair of entries has length 1: it means the same."""
    entries, bound = row
    pairs = ((entries.get(c, 0), entries.get(c ^ 1, 0)) for c in entries)
    scale = max((math.hypot(*pair) for pair in pairs), default=0) or 1
    return {column: value / scale for column, value in entries.items()}, bound / scale


def same_entries(row, other):
    (ours, _), (theirs, _) = normalised(row), normalised(other)
    return all(abs(ours.get(c, 0) - theirs.get(c, 0)) < 1e-4 for c in {*ours, *theirs})


def same_row(row, other):
    bounds = normalised(row)[1], normalised(other)[1]
    return math.isclose(*bounds, rel_tol=1e-4, abs_tol=1e-4) and same_entries(row, other)


def inequality(row):
    entries, bound = row
    terms = [(c, value) for c, value in sorted(entries.items()) if abs(value) > 1e-7][:6]
    left = " + ".join(f"{text(value)} v{'xy'[c % 2]}{c // 2}" for c, value in terms)
    return f"{left.replace('+ -', '- ') or 0} >= {text(bound)}"


def expect_row(rows, gap, positions, dt, wrong_bounds):
    """Fail unless one of the rows is this gap's. `wrong_bounds` maps causes to their bounds."""
    entries, bound = expected = gap.row(positions, dt)
    if any(same_row(row, expected) for row in rows):
        return
    size, negated = gap.now(positions), {column: -value for column, value in entries.items()}
    bounds = wrong_bounds | {
        "b has the wrong sign: the gap may shrink, until it is 0.": -bound,
        "dt is left out: A @ v is a speed, and a gap is a length.": -size,
        "The gap is multiplied by dt, where it should be divided.": -size * dt,
        "b is 0, which forbids even a step closer.": 0,
    }
    slips = {cause: (entries, wrong) for cause, wrong in bounds.items()}
    slips["The row is written for A @ v <= b."] = negated, -bound
    slips["The normal points the wrong way: the row must grow as the gap does."] = negated, bound
    if len(gap.agents) == 2:
        first = {c: value for c, value in entries.items() if c // 2 == gap.agents[0]}
        second = {c: value for c, value in entries.items() if c not in first}
        one_sided = "Only one of the two velocities is in the row; the gap depends on both."
        slips[one_sided] = (
            (first if any(same_entries(r, (first, 0)) for r in rows) else second),
            bound,
        )
        slips["Both agents have the same normal; they need opposite ones."] = next(
            (row for row in rows if _is_even(row, gap.agents)), expected
        )
    known = ((cause, row) for cause, slip in slips.items() for row in rows if same_row(row, slip))
    alike = [("", row) for row in rows if same_entries(row, expected)]
    cause, found = next(known, (alike or [("", rows[0] if len(rows) == 1 else None)])[0])
    raise Failure(
        f"The gap between {gap.name} is {text(size)}.",
        expected=f"{inequality(expected)}, or a positive multiple of it",
        actual=inequality(found) if found else f"no such row among the {len(rows)} returned",
        cause=cause,
    )


def expect_rows(rows, gaps, positions, dt, reach):
    """Fail unless there is exactly one row for each gap below `reach`, and no other."""
    near = [gap for gap in gaps if gap.now(positions) < reach]
    expected = [gap.row(positions, dt) for gap in near]
    found = [sum(same_row(row, wanted) for row in rows) for wanted in expected]
    for gap, wanted, count in zip(near, expected, found, strict=True):
        if count != 1:
            is_far = gap.now(positions) > min(each.now(positions) for each in near)
            missed = MISSED if is_far or not rows else ""
            raise Failure(
                f"The gap between {gap.name} is {text(gap.now(positions))}, which is in reach.",
                expected=f"one row {inequality(wanted)}",
                actual=f"{count} such rows, among {len(rows)}",
                cause="A contact is listed twice." if count else missed,
            )
    if len(rows) > len(near):
        raise Failure(
            expected=f"{len(near)} rows",
            actual=f"{len(rows)} rows",
            cause="There are rows for gaps that are not below `reach`.",
        )


def _is_even(row, agents):
    entries, (i, j) = row[0], agents
    return all(math.isclose(entries.get(2 * i + k, 0), entries.get(2 * j + k, 0)) for k in (0, 1))
