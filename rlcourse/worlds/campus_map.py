"""What a campus map says, and reading it from a `.campus` file, which is TOML."""

from collections.abc import Sequence
from math import lcm
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from autograder.model.manifest import Table
from autograder.support.errors import UsageError
from autograder.support.files import describe_mistake

ROAD = 1  # the row between the pavements y = 0 and y = 2
MAX_FULL_STATES = 1_000_000

_Count = Annotated[int, Meta(ge=0, le=10_000)]
_Positive = Annotated[int, Meta(ge=1, le=10_000)]


class Place(Table, frozen=True):
    """Where a trip can start or end."""

    name: Annotated[str, Meta(min_length=1, max_length=30)]
    x: _Count
    y: Literal[0, 2]


class Light(Table, frozen=True):
    """On the road, a crossing. On a pavement, a side street whose cell it closes.

    Either it is open for `green` steps of every `period`, first when the clock reads `opens`,
    or it is open by `chance`, drawn again at each step.
    """

    x: _Count
    y: Literal[0, 1, 2]
    period: _Positive | None = None
    opens: _Count = 0
    green: _Count | None = None
    chance: Annotated[float, Meta(ge=0, le=1)] | None = None

    def __post_init__(self) -> None:
        timed = self.chance is None
        if (self.period is not None, self.green is not None) != (timed, timed):
            raise ValueError("a light needs either `period` and `green`, or `chance`")
        if (self.green or 0) > (self.period or 0):
            raise ValueError("a light's `green` cannot be longer than its `period`")

    def is_green(self, clock: int) -> bool:
        """Tell whether the timer has this light open. One that goes by chance has no timer."""
        return (clock - self.opens) % (self.period or 1) < (self.green or 0)


class CampusMap(Table, frozen=True):
    length: Annotated[int, Meta(ge=1, le=1000)]
    places: Annotated[tuple[Place, ...], Meta(min_length=2, max_length=20)]
    lights: Annotated[tuple[Light, ...], Meta(max_length=12)]
    max_steps: _Positive = 150

    def __post_init__(self) -> None:
        _check_positions("place", self.places, self.length)
        _check_positions("light", self.lights, self.length)
        if all(light.y != ROAD for light in self.lights):
            raise ValueError("no light is on the road (y = 1), so there is nowhere to cross")
        names = [place.name.casefold() for place in self.places]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"two places are called {name!r}")

    @property
    def period(self) -> int:
        """After how many steps all the timers repeat together."""
        return lcm(*(light.period or 1 for light in self.lights))

    @property
    def full_states(self) -> int:
        by_chance = sum(light.chance is not None for light in self.lights)
        return (2 * self.length * len(self.places) * self.period) << by_chance

    def stretched(self, factor: int) -> "CampusMap":
        """Return the same places and lights, `factor` times as far apart."""
        return CampusMap(
            (self.length - 1) * factor + 1,
            tuple(replace(place, x=place.x * factor) for place in self.places),
            tuple(replace(light, x=light.x * factor) for light in self.lights),
            self.max_steps * factor,
        )


def parse_map(text: str) -> CampusMap:
    try:
        plan = msgspec.toml.decode(text, type=CampusMap)
    except msgspec.ValidationError as error:
        raise UsageError(describe_mistake(error)) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"a campus map is TOML, and this is not: {error}") from None
    if plan.full_states > MAX_FULL_STATES:
        raise UsageError(
            f"the lights repeat only every {plan.period:,} steps, which makes"
            f" {plan.full_states:,} states; the limit is {MAX_FULL_STATES:,}"
        )
    return plan


def _check_positions(kind: str, things: Sequence[Place | Light], length: int) -> None:
    positions = [(thing.x, thing.y) for thing in things]
    for x, y in positions:
        if x >= length:
            raise ValueError(f"the {kind} at {x, y} is off the map: x runs from 0 to {length - 1}")
        if positions.count((x, y)) > 1:
            raise ValueError(f"two {kind}s are at {x, y}")
