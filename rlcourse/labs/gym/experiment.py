"""Train the student's agent on each environment, and hold it against the optimum."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from autograder.launch.withheld import is_present
from rlcourse.display.progress import track
from rlcourse.labs.gym.adapter import Adapter
from rlcourse.labs.output import Output
from rlcourse.labs.plots import Plot, Trace, in_rows

ALPHA, EPSILON = (0.5, 0.02), (1.0, 0.02)  # each falls geometrically, from the first to the second
TEST_EPISODES = 500
SOLVER = "rlcourse.solvers.mdp_planning"


class Result(NamedTuple):
    name: str
    training_returns: list[float]
    test_return: float
    optimal_return: float | None = None
    learned_value: float | None = None
    optimal_value: float | None = None


def train(adapter: Adapter, episodes: int) -> list[float]:
    returns = []
    schedule = zip(np.geomspace(*ALPHA, episodes), np.geomspace(*EPSILON, episodes), strict=True)
    for alpha, epsilon in track(schedule, adapter.name, episodes):
        adapter.agent.setLearningRate(float(alpha))
        adapter.agent.setEpsilon(float(epsilon))
        returns.append(adapter.episode())
    return returns


def measure(adapter: Adapter, episodes: int, discount: float, seed: int) -> Result:
    returns = train(adapter, episodes)
    adapter.env.reset(seed=seed + 1)
    test_return = fmean(adapter.episode(learning=False) for _ in range(TEST_EPISODES))
    result = Result(adapter.name, returns, test_return)
    if not is_present(SOLVER):
        return result
    from rlcourse.labs.gym.exact import compare

    exact = compare(adapter.env, partial(adapter.choose, "getPolicy"), discount)
    if exact is None:
        return result
    adapter.env.reset(seed=seed + 1)  # the same luck, as far as the two policies agree
    optimal_return = fmean(_follow(adapter, exact.optimal_policy) for _ in range(TEST_EPISODES))
    return Result(adapter.name, returns, test_return, optimal_return, exact.learned, exact.optimal)


def _follow(adapter: Adapter, policy: list[int]) -> float:
    state, _ = adapter.env.reset()
    total, terminated, truncated = 0.0, False, False
    while not (terminated or truncated):
        state, reward, terminated, truncated, _ = adapter.env.step(policy[state])
        total += float(reward)
    return total


def report(results: Sequence[Result], output: Output) -> None:
    header = ("environment", "learned value", "optimal value", "learned return", "optimal return")
    rows = [
        (r.name, r.learned_value, r.optimal_value, r.test_return, r.optimal_return) for r in results
    ]
    output.table("results", "The greedy policy against the optimal one", header, rows)
    print(
        "A value is exact: the discounted return to expect from the start. A return is the mean"
        f"\nsum of rewards in {TEST_EPISODES} episodes."
    )
    if not is_present(SOLVER):
        print("The exact figures are left out, since this copy has no solver.")
    elif any(result.optimal_value is None for result in results):
        print("A dash means that the environment publishes no transition table.")
    if not results[0].training_returns:  # an agent that plans has no curve
        return
    episodes = ((r.name, *each) for r in results for each in enumerate(r.training_returns, 1))
    output.data("episodes", ("environment", "episode", "return"), episodes)
    output.figure("curves", *in_rows(list(map(_plot, results)), 3), panel_size=(4.4, 4))


def _plot(result: Result) -> Plot:
    stretches = np.array_split(result.training_returns, min(50, len(result.training_returns)))
    ends = np.cumsum([len(stretch) for stretch in stretches]).tolist()
    means = [stretch.mean() for stretch in stretches]
    traces = [
        Trace("training, still exploring", means, ends),
        Trace("learned policy", [result.test_return], ends[-1:], line="none", marker="o"),
    ]
    return Plot(
        result.name,
        traces,
        "episode",
        {} if result.optimal_return is None else {"optimal policy": result.optimal_return},
        y_label="mean return",
        # A few early disasters would flatten all the rest.
        y_scale="symlog" if min(means) < -500 else "linear",
    )
