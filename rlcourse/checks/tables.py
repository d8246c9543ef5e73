"""Checks for agents whose Q-values the grader can set directly, with no update."""

import random
from collections.abc import Hashable, Iterator

from autograder.judge.proxy import Call
from rlcourse.checks.learner import (
    DEFAULTS,
    Adapter,
    Learner,
    Legal,
    Settings,
    Step,
    Table,
    expect_series,
)
from rlcourse.checks.updates import EXTREME_SETTINGS, random_settings, random_steps


class ArrayAgents(Adapter):
    """Agents with a numpy table `self.q[state, action]`, `update` and `choose_action`."""

    def shape(self, legal: Legal) -> tuple[int, int]:
        return len(self.states), max(map(len, legal.values()))

    def teach(self, learner: Learner, table: Table) -> None:
        entries = [((state, a), q) for state, row in table.items() for a, q in row.items()]
        learner.ask(*(Call("q.__setitem__", entry) for entry in entries))

    def read(self, state: Hashable, action: Hashable) -> Call:
        return Call("q.item", (state, action))

    def update(self, step: Step) -> list[Call]:
        return [Call("update", tuple(step), keep=False)]

    def act(self, state: Hashable, epsilon: float) -> Call:
        return Call("choose_action", (state,))


def example(adapter: Adapter, *, terminated: bool = False) -> tuple[Learner, list[Step]]:
    """Return an agent and steps that are easy to follow, on which the named mistakes all differ."""
    a, b = adapter.states[:2]
    first, second = adapter.actions[:2]
    steps = [
        Step(a, first, 19, b, terminated),
        Step(a, first, 17, b, terminated),
        Step(a, second, 2, a, terminated),
        Step(b, first, -3, a, terminated),
    ]
    return _taught(adapter, [[6, 13, 1], [7, 35, 11], [0, 0, 0]], DEFAULTS), steps


def runs(
    adapter: Adapter, rng: random.Random, *, terminated: bool = False
) -> Iterator[tuple[Learner, list[Step]]]:
    """Yield agents, and steps for each. Either all the steps end an episode, or none does."""
    yield example(adapter, terminated=terminated)
    varied = [(random_settings(rng), highest) for highest in (-1, 40, 360)]
    for settings, highest in varied + [(settings, 40) for settings in EXTREME_SETTINGS]:
        size = rng.randint(2, 5)
        rows = [[n / 4 for n in rng.sample(range(-40, highest), size)] for _ in range(3)]
        learner = _taught(adapter, rows, settings)
        yield learner, random_steps(adapter, rng, learner.legal, 8, endings=float(terminated))


def check_updates(adapter: Adapter, rng: random.Random, *, terminated: bool = False) -> None:
    """Check Q-learning updates of one kind, so that a mistake in the other kind cannot show."""
    expect_series(runs(adapter, rng, terminated=terminated))


def _taught(adapter: Adapter, rows: list[list[float]], settings: Settings) -> Learner:
    legal = adapter.world(*map(len, rows))
    table = {
        state: dict(zip(legal[state], map(float, row), strict=True))
        for state, row in zip(legal, rows, strict=True)
    }
    learner = adapter.new(legal, settings)
    adapter.teach(learner, table)
    return learner
