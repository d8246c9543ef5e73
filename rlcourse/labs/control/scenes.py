"""The cliff on show: three agents learn side by side, and then walk their greedy paths."""

import random
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
from msgspec.structs import replace

from rlcourse.answers import number
from rlcourse.display.charts import Curve
from rlcourse.display.floor_picture import floor_picture
from rlcourse.display.palette import SERIES_COLOURS
from rlcourse.display.player import Display
from rlcourse.display.scene import Chart, Picture, Scene, Table
from rlcourse.display.shapes import Rect, Text
from rlcourse.labs.control.studies import CLIFF_AGENTS, CLIFF_ALPHA, CLIFF_EPISODES
from rlcourse.labs.control.worlds import CLIFF, CLIFF_FLOOR, DROP

SHOWN_EPISODES = (1, 20, 60, 200, CLIFF_EPISODES)
SHOWN_STEPS = 30  # of each of those
EXPLORING = "One step in ten is random. The cliff costs 100, and leads back to S."
GREEDY = "Training is over. Each agent now takes only its best action."


class Walker:
    """An agent, and its record so far."""

    def __init__(self, label: str, agent: Any) -> None:
        self.label, self.agent = label, agent
        self.returns = Curve()
        self.falls = 0
        self.path = [CLIFF.start]

    def train(self, rng: random.Random) -> None:
        """Play an episode."""
        self.path, actions, total = CLIFF.play(self.agent, rng)
        self.returns.add(total)
        self.falls += round((-total - len(actions)) / 99)  # a fall costs 99 more than a step

    def picture(self, step: int | None) -> Picture:
        """Draw its values, and its last path up to `step`, from where it last left the start."""
        walked = self.path if step is None else self.path[: step + 1]
        walked = walked[len(walked) - 1 - walked[::-1].index(CLIFF.start) :]
        q = np.zeros((len(CLIFF.outcomes), 4))
        for state in range(DROP.start):
            q[state] = [number(self.agent.getQValue(state, a), "Q-value") for a in range(4)]
        q[DROP.start :] = q[CLIFF.start].max()  # they must not stretch the scale of colours
        trail = [CLIFF_FLOOR.cell(state) for state in walked]
        picture = floor_picture(CLIFF_FLOOR, trail, q, self.label)
        drop = [Rect(1, 3, len(DROP), 1, fill="wall"), Text(6, 3.5, "The cliff", 0.45, "card")]
        return replace(picture, shapes=[*picture.shapes, *drop])


def scene(walkers: list[Walker], caption: str, step: int | None = None) -> Scene:
    lines = [
        walker.returns.series(walker.label, colour)[-1]
        for walker, colour in zip(walkers, SERIES_COLOURS, strict=False)
    ]
    rows = [(walker.label, str(walker.falls)) for walker in walkers]
    panels = (
        Chart("Return, as a running mean", lines, "episode", y_range=(-100, 0)),
        Table("Falls so far", ("agent", "falls"), rows),
    )
    stats = {"Episode": f"{walkers[0].returns.count} of {CLIFF_EPISODES}"}
    return Scene("The cliff", [walker.picture(step) for walker in walkers], panels, stats, caption)


def watch_cliff(lab: ModuleType, seed: int, display: Display) -> None:
    """Train the three agents, and replay the start of a few of their episodes."""
    rng = random.Random(seed)
    walkers = [
        Walker(label, CLIFF.agent(lab, name, alpha=CLIFF_ALPHA))
        for label, name in CLIFF_AGENTS.items()
    ]

    def replay(caption: str) -> None:
        for step in range(min(SHOWN_STEPS, max(len(walker.path) for walker in walkers))):
            display.frame(partial(scene, walkers, caption, step))

    for episode in range(1, CLIFF_EPISODES + 1):
        for walker in walkers:
            walker.train(rng)
        if episode in SHOWN_EPISODES:
            replay(EXPLORING)
        display.glimpse(partial(scene, walkers, EXPLORING))
    display.hurrying = False
    for walker in walkers:
        walker.path = CLIFF.greedy_path(walker.agent)
    replay(GREEDY)
    display.finish(partial(scene, walkers, GREEDY))
    for walker in walkers:
        print(f"{walker.label}: {walker.falls} falls. Greedy path: {CLIFF.describe(walker.path)}.")
