"""How long one linear solve takes, against all of value iteration, as the grid grows."""

from collections.abc import Callable
from timeit import timeit

from rlcourse.display.figures import figure
from rlcourse.display.progress import track
from rlcourse.labs.bellman.planner import Planner
from rlcourse.labs.output import Output
from rlcourse.solvers.floor_mdp import floor_mdp, open_floor

SLIP, DISCOUNT, ACCURACY = 0.1, 0.99, 1e-6
SIDES = (5, 10, 20, 40, 80, 160, 320, 640)
PATIENCE = 5.0  # seconds; after a run as long as this, the next size would take about a minute
METHODS = ("value iteration", "one linear solve")


def compare(planner: Planner, largest: int, output: Output) -> None:
    rows = []
    for side in track([*(side for side in SIDES if side < largest), largest], "Timing"):
        rows.append((side, side * side, *_measure(planner, side)))
        if max(rows[-1][2:]) > PATIENCE and side < largest:
            print(f"Timing stops at {side}x{side}, which took over {PATIENCE:g} seconds.")
            break
    title = f"Seconds on an open floor with noise {2 * SLIP:g} and discount {DISCOUNT}"
    rounded = [(side, states, *(f"{t:.3g}" for t in times)) for side, states, *times in rows]
    output.table("timing", title, ("side", "states", *METHODS), rounded)
    _, states, *times = zip(*rows, strict=True)
    with figure(output.path("timing.png"), 7, 4.5) as drawing:
        axes = drawing.subplots()
        for method, seconds in zip(METHODS, times, strict=True):
            axes.loglog(states, seconds, "o-", label=method)
        axes.set(title="Run time as the grid grows", xlabel="states", ylabel="seconds")
        axes.legend()


def _measure(planner: Planner, side: int) -> tuple[float, float]:
    mdp = floor_mdp(open_floor(side), SLIP, DISCOUNT)
    found = []
    sweeping = _seconds(lambda: found.append(planner.optimum(mdp, ACCURACY)))
    greedy = planner.greedy_policy(mdp, found[0])
    return sweeping, _seconds(lambda: planner.evaluate(mdp, greedy))


def _seconds(work: Callable[[], object]) -> float:
    """A short run is easily disturbed, so it gets three tries."""
    first = timeit(work, number=1)
    return first if first > 0.2 else min(first, timeit(work, number=1), timeit(work, number=1))
