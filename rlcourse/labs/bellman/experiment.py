"""The Bellman experiment: V* by each method, Q-learning, run times, and the parameter answers."""

from collections.abc import Callable, Iterator
from functools import partial
from timeit import timeit
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy import sparse

from rlcourse.checks.planning.routes import ROUTES, SWEEPS
from rlcourse.display.gridworld_picture import gridworld_picture
from rlcourse.display.progress import track
from rlcourse.labs.bellman.planner import Planner, best_actions, require_solvable, table_of
from rlcourse.labs.bellman.questions import Setting
from rlcourse.labs.bellman.simulator import Simulator
from rlcourse.labs.cores import Cores
from rlcourse.labs.output import Output, Row
from rlcourse.labs.plots import Plot, Trace, ValueMap, in_rows
from rlcourse.solvers.floor_mdp import floor_mdp, open_floor
from rlcourse.solvers.mdp import FiniteMDP, Values
from rlcourse.worlds.floor import ACTIONS, WALL, Floor
from rlcourse.worlds.gridworld import MOVES

# In cells. Past these, policy iteration and Q-learning, and then a linear solve, take minutes.
SMALL, MEDIUM = 2_500, 250_000
CONSTANT_ALPHA = 0.1
MEASUREMENTS = 60

SLIP, DISCOUNT, ACCURACY = 0.1, 0.99, 1e-6
SIDES = (5, 10, 20, 40, 80, 160, 320, 640)
LONGEST_SECONDS = 5.0  # after a run as long as this, the next size would take about a minute
TIMED_METHODS = ("value iteration", "one linear solve")


class World(NamedTuple):
    name: str
    floor: Floor
    mdp: FiniteMDP


def worlds(floor: Floor, noise: float, discount: float) -> list[World]:
    """Return the floor without slips and, unless `noise` is 0, with them."""
    names = {noise: f"noise {noise:g}", 0.0: "no noise"}
    return [World(names[n], floor, floor_mdp(floor, n / 2, discount)) for n in sorted(names)]


def solve(planner: Planner, cases: list[World], output: Output) -> list[Values]:
    """Compare the methods, draw V* with its policy, and return Q* of each world."""
    optima = [planner.optimum(world.mdp) for world in track(cases, "Value iteration")]
    q_values = [planner.q_values(w.mdp, v) for w, v in zip(cases, optima, strict=True)]
    rows = []
    for world, optimum in zip(track(cases, "The other methods"), optima, strict=True):
        rows += _methods(planner, world, optimum)
    header = ("world", "method", "V(start)", "sum of V", "largest gap to value iteration")
    output.table("methods", f"Solving {cases[0].floor.name}", header, rows)
    if (cells := cases[0].mdp.n_states) > SMALL:
        also = ", as is the linear solve" if cells > MEDIUM else ""
        print(f"Policy iteration and Q-learning are left out on so large a map{also}.")
    policies = list(map(best_actions, q_values))
    _draw_worlds("values", "V* and its policy", cases, optima, policies, output)
    return q_values


def evaluate(planner: Planner, cases: list[World], name: str, output: Output) -> None:
    """Draw the values of a fixed policy: "random", or always the action of that name."""
    shares = np.array([name in ("random", action) for action in ACTIONS], float)
    policy = np.tile(shares / shares.sum(), (cases[0].mdp.n_states, 1))
    for world in cases:
        require_solvable(world.floor, world.mdp, policy)
    values = [planner.evaluate(world.mdp, policy) for world in cases]
    rows = [(w.name, *_summary(w, v)) for w, v in zip(cases, values, strict=True)]
    output.table("policy", f"The policy '{name}'", ("world", "V(start)", "sum of V"), rows)
    arrows = [best_actions(policy)] * len(cases)
    _draw_worlds("policy_values", f"The policy '{name}'", cases, values, arrows, output)


def learn(
    planner: Planner,
    cases: list[World],
    q_values: list[Values],
    episodes: int,
    seed: int,
    cores: Cores,
    output: Output,
) -> None:
    """Measure the distance from Q to Q*, with the student's learning rate and a constant one."""
    marks = np.unique(np.geomspace(1, episodes, MEASUREMENTS).round().astype(int)).tolist()
    rates = {"falling": None, f"constant {CONSTANT_ALPHA}": CONSTANT_ALPHA}
    runs = [(w, q, rate) for w, q in zip(cases, q_values, strict=True) for rate in rates]
    jobs = [partial(_distances, planner, w.mdp, q, rates[rate], marks, seed) for w, q, rate in runs]
    names = [(world.name, rate) for world, _, rate in runs]
    curves = dict(zip(names, cores.start(jobs).finish("Q-learning"), strict=True))
    header = ("world", "learning rate", "largest |Q - Q*|")
    rows = [(*run, f"{curve[-1]:.3g}") for run, curve in curves.items()]
    output.table("q_learning", f"Q-learning after {episodes:,} episodes", header, rows)
    points = ((*run, *p) for run, curve in curves.items() for p in zip(marks, curve, strict=True))
    output.data("convergence", ("world", "learning rate", "episode", header[-1]), points)
    # Without noise the distance can reach 0, which a log scale cannot show.
    shown = {run: [max(distance, 1e-4) for distance in curve] for run, curve in curves.items()}
    y_range = min(map(min, shown.values())), max(map(max, shown.values()))
    plots = [
        Plot(
            f"From Q to Q*, {world.name}",
            [Trace(f"learning rate: {rate}", shown[world.name, rate], marks) for rate in rates],
            "episode",
            y_range=y_range,
            y_label="largest |Q - Q*|, down to 0.0001",
            x_scale="log",
            y_scale="log",
        )
        for world in cases
    ]
    output.figure("convergence", plots)


def _distances(
    planner: Planner, mdp: FiniteMDP, best: Values, alpha: float | None, marks: list[int], seed: int
) -> list[float]:
    learner, simulator = planner.learner(mdp, seed), Simulator(mdp, seed)
    if alpha is not None:
        learner.learning_rate = lambda visits: alpha
    distances = []
    for episodes in np.diff([0, *marks]):
        simulator.teach(learner, episodes)
        distances.append(float(np.abs(table_of(learner, mdp) - best)[simulator.starts].max()))
    return distances


def _methods(planner: Planner, world: World, optimum: Values) -> list[Row]:
    mdp, results = world.mdp, {}
    if mdp.n_states <= SMALL:
        rounds = planner.policy_iteration(mdp)
        results[f"policy iteration, {len(rounds)} rounds"] = rounds[-1]
    if mdp.n_states <= MEDIUM:
        greedy = planner.greedy_policy(mdp, optimum)
        results["linear solve, greedy policy"] = planner.evaluate(mdp, greedy)
        uniform = np.full(mdp.rewards.shape, 1 / mdp.n_actions)
        results["linear solve, random policy"] = planner.evaluate(mdp, uniform)
    return [
        (world.name, "value iteration", *_summary(world, optimum), None),
        *(
            (world.name, method, *_summary(world, values), f"{np.abs(values - optimum).max():.2g}")
            for method, values in results.items()
        ),
    ]


def _summary(world: World, values: Values) -> Row:
    return f"{values[world.floor.state(world.floor.starts[0])]:.6f}", f"{values.sum():.6f}"


def _draw_worlds(
    name: str,
    title: str,
    cases: list[World],
    values: list[Values],
    policies: list[NDArray[np.intp]],
    output: Output,
) -> None:
    floor = cases[0].floor
    width = 5.5 if max(floor.height, floor.width) <= 8 else 8.0
    height = float(np.clip(1 + 0.7 * width * floor.height / floor.width, 3, 9))
    maps = [
        ValueMap(f"{title}, {world.name}", floor, each, policy)
        for world, each, policy in zip(cases, values, policies, strict=True)
    ]
    output.figure(name, maps, panel_size=(width, height))
    states = np.flatnonzero(~floor.mask(WALL))
    columns = [*divmod(states, floor.width), *(each[states] for each in values)]
    header = ("row", "column", *(f"V, {world.name}" for world in cases))
    output.data(name, header, zip(*(column.tolist() for column in columns), strict=True))


def time_methods(planner: Planner, largest: int, output: Output) -> None:
    rows = []
    for side in track([*(side for side in SIDES if side < largest), largest], "Timing"):
        rows.append((side, side * side, *_run_times(planner, side)))
        if max(rows[-1][2:]) > LONGEST_SECONDS and side < largest:
            print(f"Timing stops at {side}x{side}, which took over {LONGEST_SECONDS:g} seconds.")
            break
    title = f"Seconds on an open floor with noise {2 * SLIP:g} and discount {DISCOUNT}"
    rounded = [(side, states, *(f"{t:.3g}" for t in times)) for side, states, *times in rows]
    output.table("timing", title, ("side", "states", *TIMED_METHODS), rounded)
    _, states, *times = zip(*rows, strict=True)
    lines = [Trace(*line, states, marker="o") for line in zip(TIMED_METHODS, times, strict=True)]
    title = "Run time as the grid grows"
    plot = Plot(title, lines, "states", y_label="seconds", x_scale="log", y_scale="log")
    output.figure("timing", [plot], panel_size=(7, 4.8))


def _run_times(planner: Planner, side: int) -> tuple[float, float]:
    mdp = floor_mdp(open_floor(side), SLIP, DISCOUNT)
    found = []
    sweeping = _seconds(lambda: found.append(planner.optimum(mdp, ACCURACY)))
    greedy = planner.greedy_policy(mdp, found[0])
    return sweeping, _seconds(lambda: planner.evaluate(mdp, greedy))


def _seconds(work: Callable[[], object]) -> float:
    """A short run is easily disturbed, so it gets three tries."""
    first = timeit(work, number=1)
    return first if first > 0.2 else min(first, timeit(work, number=1), timeit(work, number=1))


def draw_answers(planner: Planner, output: Output) -> None:
    """Solve each answered question with the student's own sweeps."""
    rows = dict.fromkeys(ROUTES, ("-", "not written yet"))
    pictures = []
    for setting in _answered(planner):
        q, world = _q_after_sweeps(planner, setting), setting.world
        policy = setting.policy(q)
        numbers = f"{setting.discount:g}, {world.noise:g}, {world.livingReward:g}"
        rows[setting.name] = (numbers, setting.objection(policy) or "as wanted")
        values = dict(zip(setting.places, q.max(axis=1).tolist(), strict=True))
        arrows = {cell: {m: float(m == policy[cell]) for m in MOVES} for cell in policy}
        picture = gridworld_picture(world, None, arrows, values)
        pictures.append(replace(picture, title=f"{setting.name}: {numbers}"))
    output.figure("answers", *in_rows(pictures, 3), panel_size=(4.4, 4.2))
    header = ("question", "discount, noise, living reward", "policy")
    output.table("answers", "Your answers", header, [(name, *row) for name, row in rows.items()])


def _answered(planner: Planner) -> Iterator[Setting]:
    for name in ROUTES:
        try:
            yield Setting(name, planner.call(name))
        except NotImplementedError:
            continue


def _q_after_sweeps(planner: Planner, setting: Setting) -> Values:
    rows = sparse.csr_array(setting.transitions.reshape(setting.rewards.size, -1))
    mdp = FiniteMDP(rows, setting.rewards, setting.discount)
    values = np.zeros(mdp.n_states)
    for _ in range(SWEEPS):
        values = planner.backup(mdp, values)
    return planner.q_values(mdp, values)
