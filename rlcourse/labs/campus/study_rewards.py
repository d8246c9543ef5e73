"""The study of rewards: jitter, hacking, and the repair of each."""

import random
from collections.abc import Mapping
from pathlib import Path

from autograder.launch.withheld import is_present
from rlcourse.display.figures import COLOURS, figure
from rlcourse.labs.campus.picture import route_name
from rlcourse.labs.campus.run import Setting, complete
from rlcourse.labs.campus.solver import best_policy, expected_trips
from rlcourse.labs.campus.study_routes import summary
from rlcourse.labs.output import Output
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


def report(setting: Setting, episodes: int, out: Output) -> None:
    campus, names = setting.campus, list(_ROLES)
    if not is_present("rlcourse.labs.campus.reference"):
        print("This copy leaves out the two repaired rewards: they are your question 3.")
        names = [name for name in names if name not in _REPAIRS]
    runs = {name: setting.run(episodes, setting.reward(name)) for name in names}
    best = {name: best_policy(campus, run.task.rewards) for name, run in runs.items()}
    rows = [
        (
            name,
            _ROLES[name],
            *summary(expected_trips(campus, best[name])),
            *(round(mean, 2) for mean in summary(complete(run, f"Reward {name}").trips())),
        )
        for name, run in runs.items()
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
    _draw(out.path("rewards.png"), campus, best)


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


def _draw(path: Path, campus: Campus, policies: Mapping[str, Integers]) -> None:
    """Draw one trip under each reward. It is a trip with a long red light, to show the pacing."""

    def pacing(seed: int) -> int:
        return len(_reversals(_walk(campus, policies["plain"], seed)[1]))

    seed = max(range(_TRIPS_TRIED), key=pacing)
    walks = {name: _walk(campus, policy, seed) for name, policy in policies.items()}
    steps_drawn = walks["plain"][0].steps + 6
    with figure(path, 12, 6) as drawing:
        grid = drawing.subplots(2, len(policies) // 2, sharex=True, sharey=True)
        for axes, (name, (trip, whole)) in zip(grid.flat, walks.items(), strict=True):
            turns, walk = _reversals(whole), whole[: steps_drawn + 1]
            axes.plot([x for x, _ in walk], label="walker")
            drawn = [t for t in turns if t < len(walk)]
            crossed = [t for t in range(1, len(walk)) if walk[t][1] != walk[t - 1][1]]
            for times, marker, colour, label in (
                (drawn, ".", "red", "reverses"),
                (crossed, "s", "green", "crosses the road"),
            ):
                xs = [walk[t][0] for t in times]
                axes.plot(times, xs, marker, color=COLOURS[colour], ms=8, label=label)
            target = campus.places[trip.target]
            axes.axhline(target.x, color=COLOURS["muted"], ls="--", lw=1, label="target")
            outcome = f"{trip.steps} steps" if trip.arrived else "never arrives"
            heading = ": ".join(filter(None, (name, _ROLES[name])))
            axes.set_title(f"{heading}\n{outcome}, {len(turns)} reversals", size=11)
            axes.locator_params(integer=True)
            axes.set(xlabel="step", ylabel="x")
            axes.label_outer()
        route = route_name(campus, trip.start, trip.target)
        drawing.suptitle(f"The best policy for each reward, on one trip: {route}", parse_math=False)
        drawing.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
