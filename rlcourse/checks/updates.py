"""Checks of an update rule. Each starts from a new agent, and gives it steps to learn from."""

import random
from collections.abc import Iterator

from autograder.failures import Cause, Failure
from rlcourse.checks.choices import best_of, expect_greedy
from rlcourse.checks.learner import DEFAULTS, Adapter, Learner, Legal, Settings, Step, expect_series
from rlcourse.diagnosis.maximum import HIGH_START
from rlcourse.diagnosis.td import Q_LEARNING, Target

EXTREME_SETTINGS = [
    Settings(alpha=1.0),
    Settings(gamma=0.0),
    Settings(gamma=1.0),
    Settings(alpha=0.0),
]


def check_first_updates(adapter: Adapter, rng: random.Random) -> None:
    """Check updates in which the old value and the next state's value are both still 0."""
    legal = adapter.world(2, 2, 2)
    first, second, untouched = list(legal)[:3]
    series = []
    for settings, rewards in (
        (DEFAULTS, (7, 23)),
        (random_settings(rng), (-rng.randint(1, 99), rng.randint(1, 99))),
        (Settings(alpha=1.0, gamma=1.0), (1.002, 500)),
    ):
        steps = [
            Step(state, legal[state][1], reward, untouched)
            for state, reward in zip((first, second), rewards, strict=True)
        ]
        series.append((adapter.new(legal, settings), steps))
    expect_series(series)


def check_updates(
    adapter: Adapter, rng: random.Random, target: Target = Q_LEARNING, *, endings: float = 0.2
) -> None:
    """Check many updates. `endings` is the share of the random steps that end an episode."""
    check_example(adapter, target, ends=endings > 0)
    runs = random_runs(adapter, rng, endings)
    expect_series(((adapter.new(legal, settings), s) for legal, settings, s in runs), target)


def check_example(adapter: Adapter, target: Target = Q_LEARNING, *, ends: bool = False) -> Learner:
    """Check a few updates that are easy to follow, and on which the named mistakes all differ.

    Return the agent, whose Q-values are now mostly not 0.
    """
    legal = adapter.world(2, 3, 1)
    a, b, untouched = list(legal)[:3]
    steps = [
        Step(b, legal[b][0], 28, untouched),
        Step(b, legal[b][1], 76, untouched),
        Step(b, legal[b][2], 12, untouched),
        Step(a, legal[a][1], 44, untouched),
        Step(a, legal[a][0], 10, b),
        Step(a, legal[a][0], 17, b),
        Step(a, legal[a][0], 2, a),
        Step(b, legal[b][0], 55, untouched),  # now two actions tie for best
        Step(a, legal[a][1], 13, b),
        Step(a, legal[a][1], 23, b),
    ]
    if ends:
        steps += [_ending(adapter, Step(a, legal[a][1], reward, b)) for reward in (29, 31)]
    learner = adapter.new(legal)
    try:
        learner.expect_updates(steps, target)
    except Failure as failure:
        if failure.status == "failed" and not failure.cause:  # one wrong step names no cause
            adapter.new(legal).expect_updates(steps * 4, target)
        raise
    return learner


def check_values_of_any_size(
    adapter: Adapter, rng: random.Random, *, in_choice: bool = True
) -> None:
    """Check the Q-learning target and the greedy action on huge, tiny and negative Q-values."""
    a, b = adapter.states[:2]
    for unit, cause in (
        (-1e12, HIGH_START),
        (1e12, Cause("q-clipped", "Q-values have no upper limit. Do not clip them.")),
        (
            1e-12,
            Cause(
                "q-rounded", "Q-values that differ only a little are not equal. Do not round them."
            ),
        ),
    ):
        for _ in range(4):
            values = [number * unit for number in rng.sample(range(1, 20), 8)]
            here, ahead = adapter.row(values[:4]), adapter.row(values[4:])
            if in_choice:
                expect_greedy(adapter, here, cause, epsilon=0.0)
            learner = adapter.knowing({a: here, b: ahead})
            for seen in learner.observe([Step(a, best_of(here), unit, b)]):
                seen.expect_arithmetic(cause)


def random_runs(
    adapter: Adapter, rng: random.Random, endings: float = 0.2
) -> Iterator[tuple[Legal, Settings, list[Step]]]:
    """Yield worlds, settings and steps: rewards of every size, and settings at their limits."""
    varied = [(random_settings(rng), size) for size in (10, 0.01, 1e30)]
    for settings, size in varied + [(settings, 10) for settings in EXTREME_SETTINGS]:
        legal = adapter.world(*rng.sample([1, 2, 3], 3))
        yield legal, settings, random_steps(adapter, rng, legal, 12, size, endings)


def random_settings(rng: random.Random) -> Settings:
    return Settings(*(percent / 100 for percent in rng.sample(range(5, 96), 3)))


def random_steps(
    adapter: Adapter,
    rng: random.Random,
    legal: Legal,
    count: int,
    size: float = 10,
    endings: float = 0.2,
) -> list[Step]:
    """Return steps that revisit pairs, stay in place, end episodes and sometimes pay nothing."""
    states, steps = [state for state, actions in legal.items() if actions], []
    for _ in range(count):
        state = rng.choice(states)
        reward = rng.randint(-100, 100) * size / 100 if rng.random() < 0.8 else 0
        step = Step(state, rng.choice(legal[state]), reward, rng.choice(states))
        steps.append(_ending(adapter, step) if rng.random() < endings else step)
    return steps


def _ending(adapter: Adapter, step: Step) -> Step:
    next_state = step.next_state if adapter.terminal is None else adapter.terminal
    return step._replace(next_state=next_state, terminated=True)
