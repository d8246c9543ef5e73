"""The campus as a Gymnasium environment."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete

from autograder.launch.withheld import is_present
from autograder.support.errors import UsageError, choose
from rlcourse.envs.rendering import RenderedEnv
from rlcourse.labs.campus.reward_functions import GAMMA, plain
from rlcourse.worlds.campus import ACTIONS, DEFAULT_MAP, Campus, Reward, Trip, View, load_campus

if TYPE_CHECKING:
    from rlcourse.display.scene import Scene

Encoding = Callable[[View, Campus], int]


class CampusEnv(RenderedEnv[int, int]):
    """Walk from one place to another, along and across a street with traffic lights.

    Actions      0 left, 1 right, 2 cross to y=0, 3 cross to y=2, 4 wait. An impossible move
                 stays put.
    Observation  `encode(view, campus)`, which is not Markov. With `full_state`, a number for
                 the cell, the target and the phase of the lights, which is.
    Reward       -0.1 a step, or else `reward(old_distance, new_distance, action, gamma)`.
    End          Arrival terminates, and the map's `max_steps` truncates.
    Info         `view` and `clock`.

    `reset(options={"route": ("library", "castle")})` fixes the route.
    """

    def __init__(
        self,
        render_mode: str | None = None,
        map: str | Campus = DEFAULT_MAP,
        full_state: bool = False,
        reward: Reward = plain,
        gamma: float = GAMMA,
        encode: Encoding | None = None,
    ) -> None:
        super().__init__(render_mode)
        self.campus = campus = map if isinstance(map, Campus) else load_campus(str(map))
        self._reward, self._gamma = reward, gamma
        if full_state:
            count = campus.distances.size * len(campus.pattern_of)
            self._numbers = np.arange(count).reshape(*campus.distances.shape, -1)
        else:
            count, encode = campus.observations, encode or _reference_encoding()
            self._numbers = campus.spread([encode(view, campus) for view in campus.views()])
        self.action_space, self.observation_space = Discrete(len(ACTIONS)), Discrete(count)
        self._trip: Trip | None = None

    @property
    def trip(self) -> Trip:
        if self._trip is None:
            raise ResetNeeded("Call reset first.")
        return self._trip

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        route = self._route(*options["route"]) if options and "route" in options else None
        self._trip = Trip(self.campus, self.np_random.random, route)
        self.show()
        return self._observe(), self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        self.check_action(action)
        trip, distances = self.trip, self.campus.distances
        old_distance = distances.item(trip.cell, trip.target)
        trip.step(int(action))
        new_distance = distances.item(trip.cell, trip.target)
        reward = float(self._reward(old_distance, new_distance, int(action), self._gamma))
        self.show()
        return self._observe(), reward, trip.arrived, trip.out_of_time, self._info()

    def scene(self) -> "Scene":
        from rlcourse.labs.campus.picture import trip_scene

        return trip_scene(self.trip)

    def _observe(self) -> int:
        return int(self._numbers.item(self.trip.cell, self.trip.target, self.trip.phase))

    def _info(self) -> dict[str, Any]:
        return {"view": self.trip.view, "clock": self.trip.clock}

    def _route(self, start: str, target: str) -> tuple[int, int]:
        names = [place.name for place in self.campus.places]
        first, second = (names.index(choose("place", name, names)) for name in (start, target))
        if first == second:
            raise UsageError("a route needs two different places")
        return first, second


def _reference_encoding() -> Encoding:
    if not is_present("rlcourse.labs.campus.reference"):
        raise UsageError("this copy leaves out the encoding; pass your campusLab.encode as encode=")
    from rlcourse.labs.campus.reference import encode

    return encode
