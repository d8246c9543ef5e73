"""The cliff on show: three agents learn side by side, and then walk their greedy paths."""

import random
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
from msgspec.structs import replace

from rlcourse.display.charts import Curve
from rlcourse.display.floor_picture import floor_picture
from rlcourse.display.palette import SERIES_COLOURS
from rlcourse.display.player import Display
from rlcourse.display.readings import format_number
from rlcourse.display.scene import Chart, Note, Picture, Scene, Table
from rlcourse.display.shapes import Rect, Text
from rlcourse.labs.control.studies import CLIFF_AGENTS, CLIFF_ALPHA, CLIFF_EPISODES
from rlcourse.labs.control.worlds import CLIFF, CLIFF_FLOOR, DROP
from rlcourse.validation import number

SHOWN_EPISODES = (1, 20, 60, 200, CLIFF_EPISODES)
SHOWN_STEPS = 30  # of each of those
EXPLORING = "One step in ten is random. The cliff costs 100, and leads back to S."
GREEDY = "Training is over. Each agent now takes only its best action."
UNSETTLED = (
    f"At alpha {CLIFF_ALPHA}, one random step changes SARSA's values a lot, so its arrows never"
    " settle. While they form a loop, episodes are long and the curve drops. Even right code"
    " ends in a loop in about one run in six: try another --seed."
)
NUMBER_SIZE = 0.38  # of a cell; three floors share the window, so their cells are small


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

    @property
    def is_looping(self) -> bool:
        """Whether its greedy path, once that has been followed, misses the goal."""
        return bool(CLIFF.outcomes[self.path[-1]])

    def summary(self) -> str:
        return f"{self.label}: {self.falls} falls. Greedy path: {CLIFF.describe(self.path)}."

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
        # The floor's own numbers give way to larger, whole ones.
        shapes = [s for s in picture.shapes if not isinstance(s, Text) or s.text in ("S", "G")]
        for state in range(DROP.start):
            row, column = CLIFF_FLOOR.cell(state)
            value = format_number(q[state].max(), digits=0)
            shapes.append(Text(column + 0.5, row + 0.8, value, NUMBER_SIZE))
        drop = [Rect(1, 3, len(DROP), 1, fill="wall"), Text(6, 3.5, "The cliff", 0.45, "card")]
        return replace(picture, shapes=[*shapes, *drop])


def falls_so_far(walkers: list[Walker]) -> Table:
    rows = [(walker.label, str(walker.falls)) for walker in walkers]
    return Table("Falls so far", ("agent", "falls"), rows)


def explanation(walkers: list[Walker]) -> Note:
    """Say whether a greedy path that ends in a loop is bad luck or a mistake."""
    looping = [walker.label for walker in walkers if walker.is_looping]
    if suspects := [label for label in looping if label != "SARSA"]:
        advice = f"With right code, {' and '.join(suspects)} would reach G. Run the grader."
        return Note("A path ends in a loop", advice)
    return Note("Why SARSA ends in a loop" if looping else "Why SARSA's curve can drop", UNSETTLED)


def scene(walkers: list[Walker], trained: bool, step: int | None = None) -> Scene:
    lines = [
        walker.returns.series(walker.label, colour)[-1]
        for walker, colour in zip(walkers, SERIES_COLOURS, strict=False)
    ]
    chart = Chart("Return, as a running mean", lines, "episode", y_range=(-100, 0))
    panels = (chart, explanation(walkers) if trained else falls_so_far(walkers))
    pictures = [walker.picture(step) for walker in walkers]
    if trained:
        pictures = [replace(p, title=w.summary()) for p, w in zip(pictures, walkers, strict=True)]
    caption = GREEDY if trained else EXPLORING
    stats = {"Episode": f"{walkers[0].returns.count} of {CLIFF_EPISODES}"}
    return Scene("The cliff", pictures, panels, stats, caption)


def watch_cliff(lab: ModuleType, seed: int, display: Display) -> None:
    """Train the three agents, and replay the start of a few of their episodes."""
    rng = random.Random(seed)
    walkers = [
        Walker(label, CLIFF.agent(lab, name, alpha=CLIFF_ALPHA))
        for label, name in CLIFF_AGENTS.items()
    ]

    def replay(trained: bool) -> None:
        for step in range(min(SHOWN_STEPS, max(len(walker.path) for walker in walkers))):
            display.frame(partial(scene, walkers, trained, step))

    for episode in range(1, CLIFF_EPISODES + 1):
        for walker in walkers:
            walker.train(rng)
        if episode in SHOWN_EPISODES:
            replay(trained=False)
        display.glimpse(partial(scene, walkers, trained=False))
    display.hurrying = False
    for walker in walkers:
        walker.path = CLIFF.greedy_path(walker.agent)
    replay(trained=True)
    display.finish(partial(scene, walkers, trained=True))
    for walker in walkers:
        print(walker.summary())
    if any(walker.is_looping for walker in walkers):
        print(explanation(walkers).text)
