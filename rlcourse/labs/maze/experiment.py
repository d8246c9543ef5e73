"""The maze experiment: train, and compare the result with a random walker and a perfect one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlcourse.display.files import save_gif
from rlcourse.display.floor_picture import MOST_WITH_ARROWS
from rlcourse.display.palette import tint
from rlcourse.display.progress import track
from rlcourse.labs.maze import scenes
from rlcourse.labs.maze.exact import Score
from rlcourse.labs.maze.trainer import Trainer, Walk, save_table
from rlcourse.labs.output import Output, Row
from rlcourse.labs.plots import Plot, Trace, ValueMap
from rlcourse.worlds.floor import ACTIONS, OPEN

LOG_LINES = 10
RANDOM_EPISODES = 200
RACE_FRAMES = 60


def train(trainer: Trainer, output: Output) -> None:
    """Train with a log, and write the learning curves and the Q-table."""
    episodes = trainer.settings.episodes
    stretch = -(-episodes // LOG_LINES)
    parts, log = [], []
    for done in track(range(0, episodes, stretch), "Training"):
        parts.append(trainer.train(min(stretch, episodes - done)))
        mean = Score(*parts[-1].mean(axis=0))
        log.append((done + len(parts[-1]), *_cells(mean), f"{trainer.agent.epsilon:.3f}"))
    save_table(output.path("q_table.npz"), trainer.floor, trainer.q)

    title = f"Training on {trainer.floor.name}: means since the line before"
    output.table("log", title, ("episode", "return", "steps", "success", "epsilon"), log)
    history = np.concatenate(parts)
    rows = ((i, total, int(steps), int(won)) for i, (total, steps, won) in enumerate(history, 1))
    output.data("episodes", ("episode", "return", "steps", "success"), rows)
    _draw_curves(trainer, history, output)


def compare(trainer: Trainer, output: Output) -> None:
    """Let the table act, without learning, beside a random walker."""
    floor, greedy = trainer.floor, trainer.greedy_walk()
    sample = [trainer.random_walk() for _ in range(RANDOM_EPISODES)]
    scores = {
        f"random, {RANDOM_EPISODES} episodes": _mean(sample),
        "random, exact": trainer.rules.random_score(trainer.settings.max_steps),
        "trained, greedy": _mean([greedy]),
        "best possible": trainer.rules.best_score(),
    }
    rows = [(name, *_cells(score)) for name, score in scores.items()]
    header = ("agent", "return", "steps", "success")
    output.table("comparison", "Random against trained", header, rows)
    _draw_table(trainer, greedy, output)
    if max(floor.height, floor.width) <= MOST_WITH_ARROWS:
        moments = scenes.race(trainer)
        kept = moments[:: -(len(moments) // RACE_FRAMES + 1)][::-1]
        save_gif([moment() for moment in kept], output.path("race.gif"), delay=0.2)
    else:
        print(f"race.gif is left out for a map of more than {MOST_WITH_ARROWS} cells a side.")


def _mean(walks: list[Walk]) -> Score:
    rows = [(walk.total_reward, len(walk.trail) - 1, walk.arrived) for walk in walks]
    return Score(*np.mean(rows, axis=0))


def _cells(score: Score) -> Row:
    return f"{score.total_reward:.3f}", f"{score.steps:.2f}", f"{score.success:.1%}"


def _draw_curves(trainer: Trainer, history: NDArray[Any], output: Output) -> None:
    best = trainer.rules.best_score()
    aimless = trainer.rules.random_score(trainer.settings.max_steps)
    window = max(1, len(history) // 40)
    episodes = np.arange(1, len(history) + 1)
    earliest = (episodes - window).clip(0)
    totals = np.vstack([np.zeros(3), history.cumsum(axis=0)])
    means = (totals[episodes] - totals[earliest]) / (episodes - earliest)[:, None]
    plots = []
    for column, (title, scale) in enumerate({"Return": 1, "Steps": 1, "Success, %": 100}.items()):
        lines = [Trace(f"mean of the last {window}", scale * means[:, column], colour="blue")]
        if scale == 1:  # one episode's success is all or nothing
            each = history[:, column].tolist()
            lines.insert(0, Trace("", each, colour=tint("blue", 0.25), width=0.6))
        levels = {"best possible": scale * best[column], "random": scale * aimless[column]}
        plots.append(Plot(title, lines, "episode", levels))
    output.figure("curves", plots, panel_size=(4, 4))


def _draw_table(trainer: Trainer, greedy: Walk, output: Output) -> None:
    floor, q = trainer.floor, trainer.q
    policy = np.where(np.ptp(q, axis=1) > 0, q.argmax(axis=1), -1)
    height = float(np.clip(1.2 + 5.2 * floor.height / floor.width, 3, 9))
    title = "Learned values, best actions and the greedy path"
    value_map = ValueMap(title, floor, q.max(axis=1), policy, greedy.trail)
    output.figure("values", [value_map], panel_size=(7.5, height))
    cells = sorted(floor.starts + floor.find(OPEN))
    rows = ((*cell, *q[floor.state(cell)]) for cell in cells)
    output.data("q_values", ("row", "column", *ACTIONS), rows)
