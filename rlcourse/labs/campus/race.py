"""The live view: the agent trains, and then races two other walkers through the same lights."""

import random
from collections.abc import Callable, Sequence
from itertools import cycle

from rlcourse.display.player import Display
from rlcourse.display.scene import Chart, Scene, Series, Table
from rlcourse.labs.campus.picture import route_name, trip_picture
from rlcourse.labs.campus.run import Run, complete
from rlcourse.labs.campus.solver import best_policy, naive_policy
from rlcourse.worlds.campus import Trip

_LANES = {
    "Agent": ("The agent, greedy", "blue"),
    "Best": ("Best for this reward, knowing the clock", "purple"),
    "Any green": ("Cross at any green", "orange"),
}
_PAUSE = 4  # frames between two races


class Race:
    """Shows a run, and keeps the score."""

    def __init__(self, run: Run, seed: int) -> None:
        self._run, self._campus = run, run.task.campus
        self._random = random.Random(seed)
        places, routes = self._campus.places, self._campus.routes
        over_the_road = [(a, b) for a, b in routes if places[a].y != places[b].y] or routes
        self._routes = cycle(self._random.sample(over_the_road, len(over_the_road)))
        self.header = ["Route", *_LANES]
        self.results: list[Sequence[str]] = []
        self._trips = self._line_up()

    def train(self, display: Display, after_block: Callable[[], None]) -> None:
        if display.watched:
            for _ in self._run.train():
                after_block()
                display.glimpse(self.scene)
                if not display.watched:
                    break
        complete(self._run, "Training", after_block)

    def play(self, display: Display, races: int) -> None:
        campus = self._campus
        policies = (
            self._run.policy(),
            best_policy(campus, self._run.task.rewards),
            naive_policy(campus, "any green"),
        )
        display.hurrying = False
        for number in range(races):
            if number:
                self._trips = self._line_up()
            while not all(trip.arrived or trip.out_of_time for trip in self._trips):
                display.frame(self.scene)
                for trip, policy in zip(self._trips, policies, strict=True):
                    if not trip.arrived:
                        trip.step(policy.item(trip.cell, trip.target, trip.phase))
            self.results.append([self._route(), *map(_outcome, self._trips)])
            for _ in range(_PAUSE):
                display.frame(self.scene)

    def scene(self) -> Scene:
        run = self._run
        pictures = [
            trip_picture(trip, title, colour)
            for trip, (title, colour) in zip(self._trips, _LANES.values(), strict=True)
        ]
        lengths = Series("", [b.steps for b in run.log], [b.episode for b in run.log])
        panels = (
            Chart("Steps a trip in training", [lengths], "episode"),
            Table("Steps in each race", self.header, self.results[-5:]),
        )
        stats = {
            "Episodes": f"{run.log[-1].episode if run.log else 0:,} of {run.episodes:,}",
            "Route": self._route(),
            "Step": str(max(trip.steps for trip in self._trips)),
        }
        caption = "Stripes are open, and a cross is closed."
        if run.blocks_left:
            caption = "The agent is training. The race starts when it has finished."
        return Scene("Campus crossing", pictures, panels, stats, caption)

    def _line_up(self) -> list[Trip]:
        """Start everyone on the next route, with the same luck."""
        route = next(self._routes)
        luck = self._random.random()
        return [Trip(self._campus, random.Random(luck).random, route) for _ in _LANES]

    def _route(self) -> str:
        return route_name(self._campus, self._trips[0].start, self._trips[0].target)


def _outcome(trip: Trip) -> str:
    return str(trip.steps) if trip.arrived else "never"
