"""CartPole on show: REINFORCE and PPO side by side, at a few stages of their training."""

import math
import random
from collections.abc import Iterator
from functools import partial
from itertools import islice
from types import ModuleType

from rlcourse.display.player import Display
from rlcourse.display.scene import Chart, Picture, Scene, Series
from rlcourse.display.shapes import Circle, Line, Rect, Shape, Text
from rlcourse.labs.policy import training
from rlcourse.labs.policy.training import Episode

STAGES = 5
SHOWN_STEPS = 150  # of an episode before the last stage
TRACK, POLE = 2.4, 1.0  # how far the cart may go each way, and the pole's length


class Trainee:
    """A method, and the episodes that it has played."""

    def __init__(self, label: str, colour: str, batches: Iterator[list[Episode]], count: int):
        self.label, self.colour = label, colour
        self.episodes: list[Episode] = []
        self._batches, self._batches_in_a_stage = batches, count // STAGES

    def train_one_stage(self) -> None:
        for batch in islice(self._batches, self._batches_in_a_stage):
            self.episodes += batch

    def picture(self, step: int) -> Picture:
        """Draw a moment of its latest episode."""
        episode = self.episodes[-1]
        step = min(step, episode.steps)
        x, _, angle, _ = episode.observations[step].tolist()
        tip = (x + POLE * math.sin(angle), 0.2 + POLE * math.cos(angle))
        note = f"step {step}"
        if step == episode.steps:
            note = f"{'failed at' if episode.terminated else 'still up after'} {note}"
        shapes: list[Shape] = [
            Line([(-TRACK, 0), (TRACK, 0)], "wall", 0.03),
            *(Line([(end, -0.1), (end, 0.1)], "wall", 0.03) for end in (-TRACK, TRACK)),
            Rect(x - 0.25, 0.02, 0.5, 0.24, 0.05, fill=self.colour),
            Line([(x, 0.2), tip], "ink", 0.07),
            Circle(x, 0.2, 0.03, fill="card"),
            Text(-TRACK, 1.38, note, 0.15, "muted", "left"),
        ]
        title = f"{self.label}, episode {len(self.episodes)}"
        return Picture(shapes, 5.4, 1.7, title, origin=(-2.7, -0.2))

    def chart(self) -> Chart:
        line = Series("", [episode.steps for episode in self.episodes], colour=self.colour)
        levels, y_range = {"pass mark": training.PASS_MARK}, (0, training.MOST_STEPS)
        return Chart(f"{self.label}: steps", [line], "episode", levels, y_range=y_range)


def scene(trainees: list[Trainee], stage: int, step: int) -> Scene:
    last = f"mean of last {training.SCORED_EPISODES}"
    means = {f"{t.label}, {last}": f"{training.score(t.episodes):.0f} steps" for t in trainees}
    return Scene(
        "CartPole",
        [trainee.picture(step) for trainee in trainees],
        [trainee.chart() for trainee in trainees],
        means | {"Training done": f"{stage / STAGES:.0%}"},
        "An episode fails when the pole leans 12 degrees, or the cart leaves the track.",
    )


def watch_cartpole(lab: ModuleType, seed: int, display: Display) -> None:
    """Train both methods, and replay the latest episode of each after every stage."""
    rng = random.Random(seed)
    trainees = [
        Trainee("REINFORCE", "blue", training.train_reinforce(lab, rng), training.EPISODES),
        Trainee("PPO", "orange", training.train_ppo(lab, rng), training.BATCHES),
    ]
    for stage in range(1, STAGES + 1):
        for trainee in trainees:
            trainee.train_one_stage()
        steps = max(trainee.episodes[-1].steps for trainee in trainees)
        for step in range(steps if stage == STAGES else min(steps, SHOWN_STEPS)):
            display.frame(partial(scene, trainees, stage, step))
    display.finish(partial(scene, trainees, STAGES, training.MOST_STEPS))
    for trainee in trainees:
        mean, count = training.score(trainee.episodes), training.SCORED_EPISODES
        print(f"{trainee.label}: {mean:.0f} steps on average in the last {count} episodes.")
