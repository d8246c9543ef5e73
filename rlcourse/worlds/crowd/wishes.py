"""What each agent wants: a direction, a speed, and how little it gives way."""

import numpy as np
from numpy.typing import NDArray

from autograder.errors import UsageError
from rlcourse.worlds.crowd.quadratic import Array
from rlcourse.worlds.crowd.routes import ShortestWays, straight_directions
from rlcourse.worlds.crowd.scenario import Scenario

KINDS = ("cooperative", "pusher", "blocker")
COOPERATIVE, PUSHER, BLOCKER = range(3)


class Wishes:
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
        self._waits_until = np.full(scenario.size, np.nan)  # set when a blocker stops
        self._ways: tuple[bytes, ShortestWays] | None = None

    def at(self, time: float, agents: NDArray[np.intp], positions: Array) -> tuple[Array, Array]:
        """Return the desired velocities and the weights of these agents, who stand at positions."""
        scenario, kinds = self._scenario, self.kinds[agents]
        if scenario.heading.lower() == "shortest":
            directions, _ = self.shortest_ways(time).from_points(positions)
        else:
            directions = straight_directions(positions, scenario.exit)

        to_exit = scenario.exit.distances(positions)
        arrived = (kinds == BLOCKER) & (to_exit <= scenario.blockers.within)
        stopping = agents[arrived & np.isnan(self._waits_until[agents])]
        self._waits_until[stopping] = time + scenario.blockers.wait

        cases = [kinds == PUSHER, self.is_waiting(time)[agents]]
        speeds = np.select(cases, [scenario.pushers.speed, 0.0], 1.0)
        weights = np.select(cases, [scenario.pushers.weight, scenario.blockers.weight], 1.0)
        return speeds[:, None] * directions, weights

    def is_waiting(self, time: float) -> NDArray[np.bool_]:
        return self._waits_until > time + self._scenario.time_step / 2

    def shortest_ways(self, time: float) -> ShortestWays:
        """Return the ways as they are at this time. Nobody knows where an obstacle will move."""
        scenario = self._scenario
        obstacles = scenario.obstacles_at(time)
        layout = obstacles[:, :3].tobytes()
        if self._ways is None or self._ways[0] != layout:
            self._ways = layout, ShortestWays(scenario.exit, scenario.radius, obstacles)
        return self._ways[1]
