"""The maze on show: an agent in training, and then its race against a random walker."""

from collections.abc import Callable
from functools import partial

from rlcourse.display.charts import Curve
from rlcourse.display.floor_picture import floor_picture
from rlcourse.display.player import Display
from rlcourse.display.scene import Chart, Scene
from rlcourse.labs.maze.trainer import Trainer, Walk

SNAPSHOTS = 50  # of training, crowded towards its start, where most of the learning happens
FIRST_STEPS = 40  # shown one by one


def show_training(trainer: Trainer, display: Display) -> None:
    """Train, showing the first few steps, and then the ends of ever fewer episodes."""
    env, episodes = trainer.env, trainer.settings.episodes
    lengths, shortest = Curve(), trainer.rules.shortest_path()
    shown = {round(episodes * (i / SNAPSHOTS) ** 2.5) for i in range(1, SNAPSHOTS + 1)}

    def scene() -> Scene:
        picture = floor_picture(trainer.floor, env.trail, trainer.q)
        chart = Chart("Steps in an episode", lengths.series(), "episode", {"shortest": shortest})
        stats = {
            "Episode": f"{lengths.count + (not env.over):,} of {episodes:,}",
            "Step": str(len(env.trail) - 1),
            "Epsilon": f"{trainer.agent.epsilon:.2f}",
        }
        caption = "Each cell shows its best action, and that action's Q-value."
        return Scene("Maze: Q-learning", [picture], [chart], stats, caption)

    def on_step() -> None:
        if env.over:
            lengths.add(len(env.trail) - 1)
        if env.over and lengths.count in shown:
            display.frame(scene, beats=2)
        elif lengths.count == 0 and len(env.trail) <= FIRST_STEPS:
            display.frame(scene)
        else:
            display.glimpse(scene)

    env.on_step = on_step
    trainer.train(episodes)
    env.on_step = lambda: None
    display.hurrying = False


def race(trainer: Trainer) -> list[Callable[[], Scene]]:
    """Return the moments of a race, which goes on for a while after the trained agent arrives."""
    floor, q = trainer.floor, trainer.q
    wanderer, learner = trainer.random_walk(), trainer.greedy_walk()

    def scene(step: int) -> Scene:
        pictures = [
            floor_picture(floor, wanderer.trail[: step + 1], None, "Random"),
            floor_picture(floor, learner.trail[: step + 1], q, "Trained"),
        ]
        stats = {"Random": _progress(wanderer, step), "Trained": _progress(learner, step)}
        return Scene("Maze: random against trained", pictures, stats=stats)

    last = min(max(len(wanderer.trail), len(learner.trail)), len(learner.trail) + FIRST_STEPS // 2)
    return [partial(scene, step) for step in range(last)]


def _progress(walk: Walk, step: int) -> str:
    steps = len(walk.trail) - 1
    if step < steps:
        return f"step {step}"
    return f"arrived in {steps}" if walk.arrived else f"gave up at {steps}"


def play(moments: list[Callable[[], Scene]], display: Display) -> None:
    for moment in moments[:-1]:
        display.frame(moment, beats=2)
    display.finish(moments[-1])
