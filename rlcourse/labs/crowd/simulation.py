"""One evacuation: what each agent wants, and the steps from the start to a final status."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.support.errors import UsageError
from rlcourse.labs.crowd.room import check_exit, starting_places, worst_overlap
from rlcourse.labs.crowd.routes import ShortestPaths, straight_directions
from rlcourse.labs.crowd.scenario import Scenario, norms
from rlcourse.worlds.crowd.quadratic import Array, Infeasible, SolverFailed

KINDS = ("cooperative", "pusher", "blocker")
COOPERATIVE, PUSHER, BLOCKER = range(3)

# (positions, desired, weights, radius, obstacles, dt) -> (velocities, pressures)
ProjectedStep = Callable[[Array, Array, Array, float, Array, float], tuple[Array, Array]]
Status = Literal["evacuated", "jammed", "cut off", "crushed", "timed out", "solver failed"]

MAX_STEPS = 100_000
MAX_OVERLAP = 1e-6  # in radii
JAM_STEPS, JAM_SPEED = 50, 1e-3
CRUSH_SPEED = 25
EXIT_ZONE = 4  # in radii from the exit's edge: where pressure counts as at the exit


class Behaviours:
    """The desired velocities and weights of a scenario's agents, step by step."""

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        pushers, blockers = scenario.pushers.count, scenario.blockers.count
        if pushers + blockers > scenario.size:
            raise UsageError(
                f"{pushers} pushers and {blockers} blockers are more than the"
                f" {scenario.size} agents"
            )
        counts = (scenario.size - pushers - blockers, pushers, blockers)
        self.kinds = rng.permutation(np.repeat((COOPERATIVE, PUSHER, BLOCKER), counts))
        self._scenario = scenario
        self._speeds = np.where(self.kinds == PUSHER, scenario.pushers.speed, 1.0)
        self._weights = np.where(self.kinds == PUSHER, scenario.pushers.weight, 1.0)
        self._waits_until = np.full(scenario.size, np.nan)  # set when a blocker stops
        self._paths: tuple[bytes, ShortestPaths] | None = None

    def at(self, time: float, agents: NDArray[np.intp], positions: Array) -> tuple[Array, Array]:
        """Return the desired velocities and the weights of these agents, who stand at positions."""
        scenario = self._scenario
        if scenario.heading.lower() == "shortest":
            directions, _ = self.shortest_paths(time).from_points(positions)
        else:
            directions = straight_directions(positions, scenario.exit)
        speeds, weights = self._speeds[agents], self._weights[agents]
        if scenario.blockers.count:
            self._stop_blockers(time, agents, positions)
            waiting = self.is_waiting(time)[agents]
            speeds[waiting], weights[waiting] = 0.0, scenario.blockers.weight
        return speeds[:, None] * directions, weights

    def _stop_blockers(self, time: float, agents: NDArray[np.intp], positions: Array) -> None:
        blockers, to_exit = self._scenario.blockers, self._scenario.exit.distances(positions)
        arrived = (self.kinds[agents] == BLOCKER) & (to_exit <= blockers.within)
        stopping = agents[arrived & np.isnan(self._waits_until[agents])]
        self._waits_until[stopping] = time + blockers.wait

    def is_waiting(self, time: float) -> NDArray[np.bool_]:
        return self._waits_until > time + self._scenario.time_step / 2

    def shortest_paths(self, time: float) -> ShortestPaths:
        """Return the paths as they are at this time. Nobody knows where an obstacle will move."""
        scenario = self._scenario
        obstacles = scenario.obstacles_at(time)
        layout = obstacles[:, :3].tobytes()
        if self._paths is None or self._paths[0] != layout:
            self._paths = layout, ShortestPaths(scenario.exit, scenario.radius, obstacles)
        return self._paths[1]


class RunSummary(NamedTuple):
    status: Status
    reason: str
    steps: int
    time: float | None  # the evacuation time; None unless everyone has left
    left_behind: int
    worst_overlap: float  # in radii
    kinds: NDArray[np.intp]
    exit_times: Array  # NaN for those left behind
    exit_pressure: Array  # at each step, the mean pressure on the agents near the exit


class Evacuation:
    """A crowd in its room. `positions` and `pressures` are NaN for agents who have left."""

    def __init__(
        self, scenario: Scenario, projected_step: ProjectedStep, rng: np.random.Generator
    ) -> None:
        _check_clock(scenario)
        check_exit(scenario)
        self.scenario = scenario
        self.positions = starting_places(scenario, rng)
        self.behaviours = Behaviours(scenario, rng)
        self.pressures = np.zeros(scenario.size)
        self.exit_times = np.full(scenario.size, np.nan)
        self.exit_pressure: list[float] = []
        self.inside = np.arange(scenario.size)
        self.steps = 0
        self.worst_overlap = 0.0
        self.status: Status | None = None
        self.reason = ""
        self._projected_step = projected_step
        self._quiet_steps = 0

    @property
    def time(self) -> float:
        return self.steps * self.scenario.time_step

    def run(self) -> RunSummary:
        """Step until the run has ended, and say how."""
        while self.status is None:
            self.step()
        return RunSummary(
            self.status,
            self.reason,
            self.steps,
            self.time if self.status == "evacuated" else None,
            len(self.inside),
            self.worst_overlap,
            self.behaviours.kinds,
            self.exit_times,
            np.array(self.exit_pressure),
        )

    def step(self) -> None:
        """Move everyone once. A step that cannot be taken ends the run, and moves nobody."""
        scenario, positions = self.scenario, self.positions[self.inside]
        obstacles = scenario.obstacles_at(self.time)
        try:
            velocities, pressures = self._project(positions, obstacles)
            positions = positions + scenario.time_step * velocities
            self._check_overlap(positions)
        except SolverFailed as failure:
            if isinstance(failure, Infeasible) and obstacles[:, 3:].any():
                self._end("crushed", "a moving obstacle leaves someone no room")
            else:
                self._end("solver failed", str(failure))
            return

        self.steps += 1
        self.positions[self.inside], self.pressures[self.inside] = positions, pressures
        to_exit = scenario.exit.distances(positions)
        near_exit = pressures[to_exit <= EXIT_ZONE * scenario.radius]
        self.exit_pressure.append(float(near_exit.mean()) if len(near_exit) else 0.0)
        if len(leaving := self.inside[to_exit <= 0]):
            self.inside = self.inside[to_exit > 0]
            self.positions[leaving] = self.pressures[leaving] = np.nan
            self.exit_times[leaving] = self.time

        is_quiet = not len(leaving) and norms(velocities).max() < JAM_SPEED
        self._quiet_steps = self._quiet_steps + 1 if is_quiet and self._is_settled() else 0
        self._judge()

    def _project(self, positions: Array, obstacles: Array) -> tuple[Array, Array]:
        radius, dt, count = self.scenario.radius, self.scenario.time_step, len(positions)
        desired, weights = self.behaviours.at(self.time, self.inside, positions)
        answer = self._projected_step(
            positions.copy(), desired.copy(), weights.copy(), radius, obstacles.copy(), dt
        )
        try:
            velocities, pressures = (np.asarray(part, dtype=float) for part in answer)
        except (TypeError, ValueError):
            raise SolverFailed("the step did not return velocities and pressures") from None
        if (velocities.shape, pressures.shape) != ((count, 2), (count,)):
            raise SolverFailed("the step returned arrays of the wrong shape")
        if not (np.isfinite(velocities).all() and np.isfinite(pressures).all()):
            raise SolverFailed("the step returned NaN or infinity")
        if _is_squeezed_out(velocities, desired, weights, obstacles):
            raise Infeasible
        return velocities, pressures

    def _check_overlap(self, positions: Array) -> None:
        obstacles = self.scenario.obstacles_at(self.time + self.scenario.time_step)
        depth, _, other = worst_overlap(positions, self.scenario.radius, obstacles)
        if depth > MAX_OVERLAP:
            met = "a wall or an obstacle" if other is None else "another"
            raise SolverFailed(f"the step would put an agent {depth:.2g} radii into {met}")
        self.worst_overlap = max(self.worst_overlap, depth)

    def _is_settled(self) -> bool:
        """A standstill is no jam while a corridor may yet open or a blocker walk on."""
        waiting = self.behaviours.is_waiting(self.time)[self.inside]
        return self.time >= self.scenario.still_from and not waiting.any()

    def _judge(self) -> None:
        if not len(self.inside):
            self._end("evacuated", "everyone has left")
        elif self._quiet_steps >= JAM_STEPS:
            paths = self.behaviours.shortest_paths(self.time)
            if cut_off := np.isinf(paths.from_points(self.positions[self.inside])[1]).sum():
                self._end("cut off", f"obstacles leave {cut_off} with no way to the exit")
            else:
                self._end("jammed", f"nobody has moved for {JAM_STEPS} steps")
        elif self.steps >= self.scenario.max_steps:
            self._end("timed out", f"the time limit of {self.scenario.time_limit:g} has passed")

    def _end(self, status: Status, reason: str) -> None:
        self.status, self.reason = status, reason


def _is_squeezed_out(velocities: Array, desired: Array, weights: Array, obstacles: Array) -> bool:
    """Between two round jaws there is nearly always a way out, if only as a pip finds one."""
    if not obstacles[:, 3:].any():
        return False
    closing = norms(obstacles[:, 3:]).max()
    is_flung = norms(velocities).max() > CRUSH_SPEED * max(closing, 1)
    # A crowd can fling someone too, but only a moving obstacle can add to its energy.
    energy_gained = weights @ (velocities**2 - desired**2).sum(axis=1)
    return bool(is_flung and energy_gained > 0)


def _check_clock(scenario: Scenario) -> None:
    if scenario.time_step > 4 * scenario.radius:
        raise UsageError(
            f"a time step of {scenario.time_step:g} is too long for agents of radius"
            f" {scenario.radius:g}; the most is 4 radii"
        )
    if scenario.max_steps > MAX_STEPS:
        raise UsageError(
            f"a time limit of {scenario.time_limit:g} in steps of {scenario.time_step:g} is more"
            f" than {MAX_STEPS:,} steps; lower the limit or lengthen the step"
        )
