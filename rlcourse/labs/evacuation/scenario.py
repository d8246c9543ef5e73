"""What an evacuation starts from: a map, a crowd and a timetable for the doors."""

from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any, Literal

from msgspec import ValidationError, convert
from msgspec.structs import asdict

from autograder.model.manifest import Table
from autograder.support.errors import UsageError
from autograder.support.files import describe_mistake, read_toml
from rlcourse.worlds.floor import OPEN, START, SUFFIX, Cell, Floor, load_floor, parse_floor
from rlcourse.worlds.maps import LAYOUTS, find_scenario

SCENARIOS = LAYOUTS / "evacuation"
DEFAULT_MAP = "evacuation"
DEFAULT_AGENTS = 10

MAX_CELLS = 40_000
MAX_AGENTS = 2_000
MAX_STEPS = 100_000
MAX_DOORS = 200


class Door(Table, frozen=True):
    """Cells that turn into wall at the start of step `closes`, and into floor at step `opens`.

    Until the earlier of the two they are the opposite. A door that `waits` stays open for as long
    as someone stands in it.
    """

    cells: tuple[Cell, ...]
    closes: int | None = None
    opens: int | None = None
    waits: bool = False

    def __post_init__(self) -> None:
        if not self.cells:
            raise UsageError("a door needs at least one cell")
        if self.closes == self.opens:
            raise UsageError("a door needs `closes` or `opens`, or both at different steps")
        if min(self.closes or 0, self.opens or 0) < 0:
            raise UsageError("a door cannot move before step 0")

    def is_due_shut(self, step: int) -> bool:
        closes = inf if self.closes is None else self.closes
        opens = inf if self.opens is None else self.opens
        return closes <= step < opens if closes < opens else not opens <= step < closes


class Scenario(Table, frozen=True, dict=True):
    """The keys of a scenario file. One that cannot be run is refused as it is made."""

    format: Literal[1] = 1
    map: str | None = None  # a name or a path
    plan: str | None = None  # the map itself, in place of `map`
    agents: int | None = None
    starts: tuple[Cell, ...] = ()
    obstacles: int = 0
    pushers: int = 0
    blockers: int = 0
    blocks_for: int = 5
    doors: tuple[Door, ...] = ()
    max_steps: int = 10_000

    @cached_property
    def floor(self) -> Floor:
        if self.plan is not None:
            return parse_floor(self.plan.splitlines(), "the plan")
        return load_floor(DEFAULT_MAP if self.map is None else self.map)

    @cached_property
    def crowd_size(self) -> int:
        given = len(self.floor.starts) + len(self.starts)
        return (given or DEFAULT_AGENTS) if self.agents is None else self.agents

    @cached_property
    def fixed_starts(self) -> tuple[Cell, ...]:
        """Where the first agents start. Any others are placed at random."""
        return (*self.floor.starts, *self.starts)[: self.crowd_size]

    @cached_property
    def spare_cells(self) -> list[Cell]:
        """Where a random agent or obstacle may be put."""
        reserved = {*self.fixed_starts, *(cell for door in self.doors for cell in door.cells)}
        return sorted({*self.floor.find(OPEN), *self.floor.find(START)} - reserved)

    @property
    def room_for_obstacles(self) -> int:
        return len(self.spare_cells) + len(self.fixed_starts) - self.crowd_size

    def changed(self, **changes: Any) -> "Scenario":
        return Scenario(**asdict(self) | changes)

    def __post_init__(self) -> None:
        if self.map is not None and self.plan is not None:
            raise UsageError("give either `map` or `plan`, not both")
        if self.floor.height * self.floor.width > MAX_CELLS:
            raise UsageError(f"{self.floor.name} has more than {MAX_CELLS:,} cells")
        for name, value, least, most in (
            ("agents", self.crowd_size, 1, MAX_AGENTS),
            ("obstacles", self.obstacles, 0, MAX_CELLS),
            ("pushers", self.pushers, 0, MAX_AGENTS),
            ("blockers", self.blockers, 0, MAX_AGENTS),
            ("blocks_for", self.blocks_for, 0, MAX_STEPS),
            ("max_steps", self.max_steps, 1, MAX_STEPS),
            ("the number of doors", len(self.doors), 0, MAX_DOORS),
        ):
            if not least <= value <= most:
                raise UsageError(f"{name} must be from {least} to {most:,}, not {value}")
        self._check_exits_and_doors()
        self._check_starts()
        self._check_numbers()

    def _check_exits_and_doors(self) -> None:
        for cell in self.floor.goals:
            if not self.floor.neighbours(cell):
                raise UsageError(f"the exit at {cell} is covered: it has no open cell beside it")
        exits = set(self.floor.goals)
        for cell in (cell for door in self.doors for cell in door.cells):
            if cell in exits:
                raise UsageError(f"a door covers the exit at {cell}; put it in front of the exit")
            self._require_open(cell, "the door")

    def _check_starts(self) -> None:
        exits, seen = set(self.floor.goals), set()
        shut = {cell for door in self.doors if door.is_due_shut(0) for cell in door.cells}
        for cell in self.fixed_starts:
            self._require_open(cell, "the start")
            if cell in seen:
                raise UsageError(f"starts overlap: two agents are given the cell {cell}")
            if cell in exits or cell in shut:
                where = "on an exit" if cell in exits else "inside a shut door"
                raise UsageError(f"the start at {cell} is {where}")
            seen.add(cell)

    def _check_numbers(self) -> None:
        if self.obstacles > self.room_for_obstacles:
            obstacles = f" and {self.obstacles} obstacles" if self.obstacles else ""
            raise UsageError(
                f"{self.crowd_size} agents{obstacles} do not fit: {self.floor.name} has"
                f" {self.room_for_obstacles + self.crowd_size} free cells"
            )
        if self.pushers + self.blockers > self.crowd_size:
            raise UsageError(
                f"{self.pushers} pushers and {self.blockers} blockers are more than the"
                f" {self.crowd_size} agents"
            )

    def _require_open(self, cell: Cell, what: str) -> None:
        if not self.floor.is_open(cell):
            where = "inside a wall of" if cell in self.floor.walls else "outside"
            raise UsageError(
                f"{what} at {cell} is {where} {self.floor.name}, where a cell is [row, column]"
                f" from [0, 0] to [{self.floor.height - 1}, {self.floor.width - 1}]"
            )


def load_scenario(name: str) -> Scenario:
    """Load a scenario by its path, or by its name in layouts/evacuation/."""
    path = find_scenario(name, SCENARIOS)
    keys = read_toml(path, dict[str, Any])
    if not keys:
        raise UsageError(f"{path} is empty")
    if isinstance(keys.get("map"), str):  # a map beside the scenario comes first
        beside = (path.parent / f"{keys['map']}{ending}" for ending in ("", SUFFIX))
        keys["map"] = str(next(filter(Path.is_file, beside), keys["map"]))
    try:
        return convert(keys, Scenario)
    except ValidationError as error:
        raise UsageError(f"{path}: {describe_mistake(error)}") from None
