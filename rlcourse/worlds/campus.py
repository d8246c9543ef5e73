"""A street with traffic lights, and a walker who wants to be somewhere else on it.

A *cell* numbers the pavements, y = 0 first. A *phase* numbers what the lights are doing: the
clock, and a *draw* for those that go by chance. Cell, target and phase make the *full state*.
The walker sees only which lights are open, so red does not say for how long.
"""

from bisect import bisect
from collections.abc import Callable
from itertools import accumulate, permutations, product
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.support.errors import UsageError
from rlcourse.worlds.campus_map import ROAD, CampusMap, parse_map
from rlcourse.worlds.maps import find_map, read_map

LEFT, RIGHT, CROSS_TO_0, CROSS_TO_2, WAIT = ACTIONS = range(5)
STEP_REWARD = -0.1
DEFAULT_MAP = "university"

Integers = NDArray[np.intp]
Floats = NDArray[np.float64]
# reward(old distance, new distance, action, gamma), with Manhattan distances to the target
Reward = Callable[[int, int, int, float], float]


class View(NamedTuple):
    """What the walker sees. `target` indexes `campus.places`; `lights` says which are open."""

    x: int
    y: int
    target: int
    lights: tuple[bool, ...]


class Campus:
    """The rules of one map, and the same rules as tables.

    patterns      the settings of the lights that occur
    pattern_of    [phase] -> index into `patterns`
    moves         [cell, pattern, action] -> cell
    distances     [cell, target] -> Manhattan distance
    """

    def __init__(self, plan: CampusMap) -> None:
        self.plan = plan
        self.length, self.places, self.lights = plan.length, plan.places, plan.lights
        self.period, self.max_steps = plan.period, plan.max_steps
        self.crossings = sorted(light.x for light in self.lights if light.y == ROAD)
        self.routes = list(permutations(range(len(self.places)), 2))
        self.positions = [(x, y) for y in (0, 2) for x in range(self.length)]
        self.goals = [self.positions.index((place.x, place.y)) for place in self.places]
        self.observations = (len(self.positions) * len(self.places)) << len(self.lights)
        self._light_at = {(light.x, int(light.y)): i for i, light in enumerate(self.lights)}

        self.draw_chances, settings = self._phases()
        self.draws = len(self.draw_chances)
        self.draw_limits = list(accumulate(self.draw_chances))[:-1]
        numbers = {pattern: number for number, pattern in enumerate(dict.fromkeys(settings))}
        self.patterns = list(numbers)
        self.pattern_of: Integers = np.array([numbers[pattern] for pattern in settings])
        self.moves: Integers = np.array(
            [
                [[self._move(x, y, lights, action) for action in ACTIONS] for lights in numbers]
                for x, y in self.positions
            ]
        )
        self.distances: Integers = np.array(
            [[abs(p.x - x) + abs(p.y - y) for p in self.places] for x, y in self.positions]
        )
        self._check_routes()

    def crossing_is_open(self, view: View) -> bool | None:
        """Tell whether the crossing beside the walker is open; None where there is none."""
        index = self._light_at.get((view.x, ROAD))
        return None if index is None else view.lights[index]

    def crossings_on_the_way(self, view: View) -> list[int]:
        """Return the x of each crossing from here to the target's x inclusive, in walking order.

        If there is none, return the one that needs the shortest detour.
        """
        goal = self.places[view.target].x
        passed = [x for x in self.crossings if min(view.x, goal) <= x <= max(view.x, goal)]
        if passed:
            return passed if view.x <= goal else passed[::-1]
        return sorted(self.crossings, key=lambda x: abs(x - view.x) + abs(x - goal))[:1]

    def views(self) -> list[View]:
        """Return all that the walker can see, by cell, then target, then pattern."""
        every = product(self.positions, range(len(self.places)), self.patterns)
        return [View(x, y, target, lights) for (x, y), target, lights in every]

    def spread(self, numbers: list[int]) -> Integers:
        """Turn a number for each of `views()` into a table [cell, target, phase]."""
        table = np.reshape(numbers, (len(self.positions), len(self.places), -1))
        return table.take(self.pattern_of, axis=2)

    def _phases(self) -> tuple[list[float], list[tuple[bool, ...]]]:
        """Return the chance of each draw, and which lights are open in each phase."""
        outcomes = [
            [(False, 1.0)]
            if light.chance is None
            else [(False, 1 - light.chance), (True, light.chance)]
            for light in self.lights
        ]
        draws = list(product(*([each for each in pair if each[1] > 0] for pair in outcomes)))
        settings = [
            tuple(
                lucky or light.is_green(clock)
                for light, (lucky, _) in zip(self.lights, draw, strict=True)
            )
            for clock in range(self.period)
            for draw in draws
        ]
        return [prod((chance for _, chance in draw), start=1.0) for draw in draws], settings

    def _move(self, x: int, y: int, lights: tuple[bool, ...], action: int) -> int:
        new_x, new_y = ((x - 1, y), (x + 1, y), (x, 0), (x, 2), (x, y))[action]
        crossing, side_street = self._light_at.get((x, ROAD)), self._light_at.get((new_x, new_y))
        if (
            0 <= new_x < self.length
            and (new_y == y or (crossing is not None and lights[crossing]))
            and (side_street is None or lights[side_street])
        ):
            x, y = new_x, new_y
        return self.length * (y // 2) + x

    def _check_routes(self) -> None:
        # Waiting is always allowed, so a move that some pattern permits can be made in the end.
        neighbours = [set(cells.ravel().tolist()) for cells in self.moves]
        for origin, start in zip(self.places, self.goals, strict=True):
            steps, queue = {start: 0}, [start]
            for cell in queue:
                found = neighbours[cell].difference(steps)
                steps |= dict.fromkeys(found, steps[cell] + 1)
                queue += found
            for place, goal in zip(self.places, self.goals, strict=True):
                if goal not in steps:
                    cause = "the way is never open"
                elif steps[goal] > self.max_steps:
                    cause = f"it is {steps[goal]} steps away, and max_steps is {self.max_steps}"
                else:
                    continue
                raise UsageError(f"{place.name} cannot be reached from {origin.name}: {cause}")


class Trip:
    """One walk. Its route, unless given, and the clock are drawn uniformly."""

    def __init__(
        self,
        campus: Campus,
        random: Callable[[], float],
        route: tuple[int, int] | None = None,
    ) -> None:
        self.campus, self._random = campus, random
        self.start, self.target = route or campus.routes[int(random() * len(campus.routes))]
        self.cell = campus.goals[self.start]
        self.steps = 0
        self._set_clock(int(random() * campus.period))

    @property
    def view(self) -> View:
        x, y = self.campus.positions[self.cell]
        return View(x, y, self.target, self.campus.patterns[self._pattern])

    @property
    def arrived(self) -> bool:
        return self.cell == self.campus.goals[self.target]

    @property
    def out_of_time(self) -> bool:
        return self.steps >= self.campus.max_steps and not self.arrived

    def step(self, action: int) -> None:
        """Move as the lights just seen allow, and then let them change."""
        self.cell = self.campus.moves.item(self.cell, self._pattern, action)
        self.steps += 1
        self._set_clock((self.clock + 1) % self.campus.period)

    def _set_clock(self, clock: int) -> None:
        self.clock = clock
        self.phase = clock * self.campus.draws + bisect(self.campus.draw_limits, self._random())
        self._pattern = self.campus.pattern_of.item(self.phase)


def load_campus(name: str = DEFAULT_MAP) -> Campus:
    """Read a map, given its name or its path."""
    path = find_map("campus map", name, ".campus")
    text = "\n".join(read_map(path))
    try:
        return Campus(parse_map(text))
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
