"""The study of rewards: jitter, hacking, and the repair of each."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from autograder.launch.withheld import is_present
from rlcourse.labs.campus.picture import route_name
from rlcourse.labs.campus.run import Setting, complete
from rlcourse.labs.campus.solver import best_policy, expected_trips
from rlcourse.labs.campus.study_routes import Summary, summary
from rlcourse.labs.output import Output
from rlcourse.labs.plots import Plot, Trace, in_rows
from rlcourse.worlds.campus import Campus, Integers, Trip

_ROLES = {
    "plain": "jitter",
    "move-cost": "jitter repaired",
    "small-tip": "hacked",
    "big-tip": "hacked for good",
    "potential": "hack repaired",
    "yours": "",
}
_REPAIRS = ("move-cost", "potential")
_TRIPS_TRIED = 200

Walk = list[tuple[int, int]]


class Outcome(NamedTuple):
    reward: str
    best_policy: Integers
    best: Summary
    learned: Summary


def jobs(setting: Setting, episodes: int) -> list[Callable[[], Outcome]]:
    has_repairs = is_present("rlcourse.labs.campus.reference")
    names = [name for name in _ROLES if has_repairs or name not in _REPAIRS]
    return [partial(_try_reward, setting, episodes, name) for name in names]


def _try_reward(setting: Setting, episodes: int, name: str) -> Outcome:
    run = setting.run(episodes, setting.reward(name))
    policy = best_policy(setting.campus, run.task.rewards)
    learned = complete(run, f"Reward {name}").trips()
    return Outcome(name, policy, summary(expected_trips(setting.campus, policy)), summary(learned))


def report(campus: Campus, episodes: int, outcomes: Sequence[Outcome], out: Output) -> None:
    if len(outcomes) < len(_ROLES):
        print("This copy leaves out the two repaired rewards: they are your question 3.")
    rows = [
        (name, _ROLES[name], *best, *(round(mean, 2) for mean in learned))
        for name, _, best, learned in outcomes
    ]
    best_columns = ["Steps", "Arrive %", "Reversals"]
    learned_columns = ["Q steps", "Q arrive %", "Q reversals"]
    out.table(
        "rewards",
        f"What each reward produces: the best policy for it, and Q-learning (Q) after {episodes:,}"
        " episodes",
        ["Reward", "Lesson", *best_columns, *learned_columns],
        rows,
    )
    _draw(campus, {each.reward: each.best_policy for each in outcomes}, out)


def _walk(campus: Campus, policy: Integers, seed: int) -> tuple[Trip, Walk]:
    trip = Trip(campus, random.Random(seed).random)
    walk = [campus.positions[trip.cell]]
    while not (trip.arrived or trip.out_of_time):
        trip.step(policy.item(trip.cell, trip.target, trip.phase))
        walk.append(campus.positions[trip.cell])
    return trip, walk


def _reversals(walk: Walk) -> list[int]:
    xs = [x for x, _ in walk]
    return [t for t in range(1, len(xs) - 1) if xs[t - 1] == xs[t + 1] != xs[t]]


def _draw(campus: Campus, policies: Mapping[str, Integers], out: Output) -> None:
    """Draw one trip under each reward. It is a trip with a long red light, to show the pacing."""

    def pacing(seed: int) -> int:
        return len(_reversals(_walk(campus, policies["plain"], seed)[1]))

    seed = max(range(_TRIPS_TRIED), key=pacing)
    walks = {name: _walk(campus, policy, seed) for name, policy in policies.items()}
    steps_drawn = walks["plain"][0].steps + 6
    xs = [x for _, walk in walks.values() for x, _ in walk[: steps_drawn + 1]]
    plots = [_plot(name, *walks[name], steps_drawn, (min(xs), max(xs))) for name in walks]
    trip, _ = walks["plain"]
    route = route_name(campus, trip.start, trip.target)
    title = f"The best policy for each reward, on one trip: {route}"
    out.figure("rewards", *in_rows(plots, len(plots) // 2), title=title, panel_size=(4, 3.3))


def _plot(name: str, trip: Trip, whole: Walk, steps: int, x_range: tuple[int, int]) -> Plot:
    """Describe the first steps of a walk."""
    turns, walk = _reversals(whole), whole[: steps + 1]

    def marks(label: str, times: list[int], colour: str, marker: str) -> Trace:
        return Trace(label, [walk[t][0] for t in times], times, colour, "none", marker)

    crossed = [t for t in range(1, len(walk)) if walk[t][1] != walk[t - 1][1]]
    traces = [
        Trace("walker", [x for x, _ in walk], range(len(walk))),
        marks("reverses", [t for t in turns if t < len(walk)], "red", "."),
        marks("crosses the road", crossed, "green", "s"),
    ]
    heading = ": ".join(filter(None, (name, _ROLES[name])))
    outcome = f"{trip.steps} steps" if trip.arrived else "never arrives"
    return Plot(
        f"{heading}\n{outcome}, {len(turns)} reversals",
        traces,
        "step",
        {"target": trip.campus.places[trip.target].x},
        y_range=x_range,
        y_label="x",
        x_ticks=range(0, steps + 1, -(-steps // 4)),
    )
