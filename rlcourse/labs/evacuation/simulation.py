"""One evacuation, step by step: the doors move, then the agents, until a final status."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum
from itertools import accumulate, groupby

import numpy as np

from rlcourse.labs.evacuation.rules import Positions, Rules
from rlcourse.labs.evacuation.scenario import Door, Scenario
from rlcourse.worlds.floor import MOVES, WALL, Cell, Floor

STEERING = (*MOVES, (0, 0))  # up, right, down, left, wait


def with_walls(floor: Floor, cells: Iterable[Cell]) -> Floor:
    rows = [list(row) for row in floor.rows]
    for row, column in cells:
        rows[row][column] = WALL
    return Floor(tuple(map("".join, rows)), floor.name)


class Building:
    """`floor` counts shut doors as walls. It and `distances` are replaced whenever a door moves."""

    def __init__(self, floor: Floor, doors: Sequence[Door], rules: Rules) -> None:
        self.doors = doors
        self.exits = frozenset(floor.goals)
        self._bare, self._rules = floor, rules
        self._survey([door for door in doors if door.is_due_shut(0)])

    def move_doors(self, step: int, occupied: Collection[Cell]) -> Cell | None:
        """Follow the timetable. If a door would crush someone, move none and return that cell."""
        shut = []
        for door in self.doors:
            if door.is_due_shut(step):
                in_the_way = [cell for cell in door.cells if cell in occupied]
                if not in_the_way:
                    shut.append(door)
                elif not door.waits:
                    return in_the_way[0]
        if shut != self.shut:
            self._survey(shut)
        return None

    def opens_after(self, step: int) -> bool:
        return any((door.opens or 0) > step for door in self.doors)

    def closes_after(self, step: int) -> bool:
        return any((door.closes or 0) > step for door in self.doors)

    def _survey(self, shut: list[Door]) -> None:
        self.shut = shut
        self.floor = with_walls(self._bare, (cell for door in shut for cell in door.cells))
        self.distances = self._rules.distance_field(self.floor.mask(WALL), list(self._bare.goals))
        self.has_way_out = self.floor.connected()


class Status(Enum):
    RUNNING = "running"
    EVACUATED = "evacuated"
    CUT_OFF = "cut off"  # all who have a way out have left, and someone has none
    JAMMED = "jammed"  # someone has a way out, but nobody will ever move again
    WOULD_CRUSH = "door would crush"
    TIMED_OUT = "timed out"


class Role(Enum):
    COOPERATIVE = "cooperative"
    PUSHER = "pusher"  # acts before the others, and swaps with a cooperative agent in its way
    BLOCKER = "blocker"  # stands beside the exit for a while before leaving


def predicted_exit_times(distances: Iterable[float]) -> list[float]:
    """Return t(i) = max(d(i), t(i-1) + 1): exact for one exit, fixed walls and cooperation."""
    times = accumulate(sorted(distances), lambda before, d: max(d, before + 1), initial=0.0)
    return list(times)[1:]


class Evacuation:
    """The agents are numbered from 0. `positions` holds those who are still inside."""

    def __init__(self, scenario: Scenario, rules: Rules, rng: np.random.Generator) -> None:
        self.scenario, self._rules = scenario, rules
        size, spare = scenario.crowd_size, scenario.spare_cells
        # Agents are drawn first, so one seed gives the same crowd among more or fewer obstacles.
        drawn = [spare[index] for index in rng.permutation(len(spare))]
        starts = [*scenario.fixed_starts, *drawn]
        self.obstacles = starts[size : size + scenario.obstacles]
        self.building = Building(with_walls(scenario.floor, self.obstacles), scenario.doors, rules)
        self.positions: Positions = dict(enumerate(starts[:size]))

        uncooperative = [Role.PUSHER] * scenario.pushers + [Role.BLOCKER] * scenario.blockers
        self.roles = dict.fromkeys(self.positions, Role.COOPERATIVE)
        self.roles.update(zip(rng.permutation(size).tolist(), uncooperative, strict=False))
        self._uncooperative = {
            role: [agent for agent in self.roles if self.roles[agent] is role]
            for role in (Role.PUSHER, Role.BLOCKER)
        }
        self._steps_to_block = dict.fromkeys(self._inside(Role.BLOCKER), scenario.blocks_for)

        self.time = 0
        self.exit_times: dict[int, int] = {}
        self.leaving: Positions = {}  # who reached an exit in the latest step
        self.in_doorway: Cell | None = None  # where a door would have crushed someone
        self.status = self._judge(at_rest=False)

    @property
    def cut_off(self) -> list[int]:
        """The agents who have no way out, as the doors stand now."""
        has_way_out = self.building.has_way_out
        return [agent for agent, cell in self.positions.items() if not has_way_out[cell]]

    @property
    def evacuation_time(self) -> int | None:
        """The step of the last exit, if everyone who had a way out has left. Otherwise None."""
        if self.status in (Status.EVACUATED, Status.CUT_OFF):
            return max(self.exit_times.values(), default=None)
        return None

    def run(self) -> "Evacuation":
        while self.status is Status.RUNNING:
            self.step()
        return self

    def step(self, actions: Mapping[int, int] | None = None) -> None:
        """Move the doors, then the agents. `actions` steers some of them in place of the rules."""
        if self.status is not Status.RUNNING:
            return
        actions = actions or {}
        self.in_doorway = self.building.move_doors(self.time + 1, set(self.positions.values()))
        self.leaving = {}
        if self.in_doorway is not None:
            self.status = Status.WOULD_CRUSH
            return
        self.time += 1
        before = dict(self.positions)
        blocking = self._block(actions)
        done = blocking | self._push_ahead(actions)
        self._take_turns({a: cell for a, cell in self.positions.items() if a not in done}, actions)
        at_rest = self.positions == before and not blocking and not actions
        self.leaving = {
            a: cell for a, cell in self.positions.items() if cell in self.building.exits
        }
        for agent in self.leaving:
            del self.positions[agent]
            self.exit_times[agent] = self.time
        self.status = self._judge(at_rest)

    def _inside(self, role: Role) -> Positions:
        agents = self._uncooperative[role]
        return {agent: self.positions[agent] for agent in agents if agent in self.positions}

    def _block(self, steered: Mapping[int, int]) -> set[int]:
        """Return the blockers who stand still in this step."""
        blocking = set()
        for agent, cell in self._inside(Role.BLOCKER).items():
            beside_exit = self.building.distances[cell] == 1
            if beside_exit and self._steps_to_block[agent] and agent not in steered:
                self._steps_to_block[agent] -= 1
                blocking.add(agent)
        return blocking

    def _push_ahead(self, steered: Mapping[int, int]) -> set[int]:
        """Move the pushers. Return them, and those whom they shoved out of a turn."""
        pushers = {a: cell for a, cell in self._inside(Role.PUSHER).items() if a not in steered}
        if not pushers:
            return set()
        done, distances = set(pushers), self.building.distances
        standing = {cell: agent for agent, cell in self.positions.items()}
        for pusher in self._rules.turn_order(pushers, distances):
            here = pushers[pusher]
            taken = {cell for cell in self.building.floor.neighbours(here) if cell in standing}
            target = self._rules.next_cell(here, distances, taken)
            if target == here:
                firm = {cell for cell in taken if not self._gives_way(standing[cell], done)}
                target = self._rules.next_cell(here, distances, firm)
            del standing[here]
            if (shoved := standing.get(target)) is not None:
                self.positions[shoved], standing[here] = here, shoved
                done.add(shoved)
            self.positions[pusher], standing[target] = target, pusher
        return done

    def _gives_way(self, agent: int, done: set[int]) -> bool:
        return self.roles[agent] is Role.COOPERATIVE and agent not in done

    def _take_turns(self, waiting: Positions, actions: Mapping[int, int]) -> None:
        order = self._rules.turn_order(waiting, self.building.distances) if actions else waiting
        for steered, agents in groupby(order, actions.__contains__):
            if steered:
                self._steer({agent: actions[agent] for agent in agents})
            else:
                self._follow_rules({agent: waiting[agent] for agent in agents})

    def _steer(self, actions: Mapping[int, int]) -> None:
        taken = set(self.positions.values())
        for agent, action in actions.items():
            here, (down, right) = self.positions[agent], STEERING[action]
            target = here[0] + down, here[1] + right
            if self.building.floor.is_open(target) and target not in taken:
                taken ^= {here, target}
                self.positions[agent] = target

    def _follow_rules(self, movers: Positions) -> None:
        """Move part of the crowd. To them, everyone else is a wall."""
        distances = self.building.distances.copy()
        for agent in self.positions.keys() - movers.keys():
            distances[self.positions[agent]] = np.inf
        self.positions.update(self._rules.move_crowd(movers, distances))

    def _judge(self, at_rest: bool) -> Status:
        if not self.positions:
            return Status.EVACUATED
        if not self.building.opens_after(self.time):
            if not any(self.building.has_way_out[cell] for cell in self.positions.values()):
                return Status.CUT_OFF
            if at_rest and not self.building.closes_after(self.time):
                return Status.JAMMED
        return Status.TIMED_OUT if self.time >= self.scenario.max_steps else Status.RUNNING


def describe(run: Evacuation) -> str:
    """Say in one line how a run stands, beginning with its status."""
    out = f"{len(run.exit_times)} of {len(run.roles)} agents got out"
    match run.status:
        case Status.WOULD_CRUSH:
            agent = next(a for a, cell in run.positions.items() if cell == run.in_doorway)
            detail = (
                f"agent {agent} stands at {run.in_doorway} as it closes in step {run.time + 1}."
                " With `waits = true` it would stay open"
            )
        case Status.EVACUATED | Status.CUT_OFF:
            detail = f"{out}, the last in step {run.evacuation_time}" if run.exit_times else out
        case _:
            detail = f"{out} in {run.time} steps"
    if cut_off := len(run.cut_off):
        detail += f"; {cut_off} {'has' if cut_off == 1 else 'have'} no way out"
    return f"{run.status.value.capitalize()}: {detail}."
