"""Question 2: the agent."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from autograder.expect import array, expect_close, show
from autograder.failures import Cause, Failure, relying_on, situation
from autograder.judge.proxy import Call, Remote, Student
from autograder.prerequisites import needs
from rlcourse.checks import choices, tables, updates

PARTS = ["table_starts_at_zero", "greedy_action"]
SET_LATER = "The grader made an agent, and then set its alpha, gamma and epsilon."
COPIED = Cause(
    "settings-copied",
    "The agent uses a copy from __init__. Read each setting from `self` when you need it.",
)
EPSILON_NOT_STORED = Cause("epsilon-not-stored", "Epsilon has not changed. Is the result stored?")
EPSILON_BELOW_MINIMUM = Cause(
    "epsilon-below-minimum", "Epsilon must never end up below self.min_epsilon."
)
MINIMUM_AS_MAXIMUM = Cause(
    "minimum-as-maximum", "self.min_epsilon is a lower limit, not an upper one."
)
FIXED_DECAY = Cause("fixed-decay", "The factor is self.epsilon_decay, which is not always 0.995.")


@dataclass
class Agents(tables.ArrayAgents):
    """Your QTableAgent. The grader replaces a part that has failed, so it costs points once."""

    student: Student
    lab: Remote
    seed: int
    table_works: bool
    greedy_works: bool = True
    sets_later: bool = False

    def make(self, legal, settings):
        given = {} if self.sets_later else settings._asdict()
        agent = self.lab.QTableAgent(*self.shape(legal), min_epsilon=0.0, seed=self.seed, **given)
        if self.sets_later:
            agent.alpha, agent.gamma, agent.epsilon = settings
        if not self.table_works:
            agent.q = np.zeros(self.shape(legal))
        return agent

    def best(self, state):
        return Call("greedy_action", (state,))

    def teach(self, learner, table):
        super().teach(learner, table)
        self.replace_greedy_action(learner)

    def batches(self, learner, steps):
        for step in steps:
            self.replace_greedy_action(learner)
            yield [step]

    def replace_greedy_action(self, learner):
        if not self.greedy_works:
            best = {state: choices.best_of(row) for state, row in learner.table().items()}
            self.student.harness.set_greedy_actions(learner.agent, best)


@pytest.fixture
def agents(student, lab, rng, passed):
    return Agents(student, lab, rng.getrandbits(32), passed("table_starts_at_zero"))


@pytest.fixture
def helped(agents, passed):
    """Agents whose greedy_action is right."""
    return replace(agents, greedy_works=passed("greedy_action"))


def test_table_starts_at_zero(student, lab, rng):
    """A new agent has its own table self.q: a numpy array of floats, all 0."""
    for shape in ((3, 2), (3, 2), (rng.randint(70, 99), rng.randint(5, 7))):
        with situation(f"The grader made QTableAgent{shape}."):
            agent = lab.QTableAgent(*shape)
            if not student.has(agent, "q"):
                raise Failure(
                    "It has no table.", cause=Cause("no-q-table", "__init__ has to set self.q.")
                )
            if not isinstance(table := agent.q, np.ndarray):
                raise Failure(expected="self.q is a numpy array", actual=show(table))
            if table.dtype.kind != "f" or table.dtype.itemsize < 4:
                cause = Cause(
                    "int-table",
                    "Q-values are fractions, and a table of this type would round them.",
                )
                raise Failure(expected="dtype float64", actual=f"dtype {table.dtype}", cause=cause)
            if array(table, shape, "self.q").any():
                raise Failure(expected="every Q-value is 0", actual=show(table.max()))
            # This must not show in the next agent's table.
            list(student.call_all(agent, [Call("q.fill", (1,))]))


@needs(after=["table_starts_at_zero"])
def test_greedy_action(agents, rng):
    """greedy_action returns the action with the largest Q-value, and never explores."""
    choices.check_greedy(agents, rng)
    choices.expect_greedy(
        agents,
        agents.row([-3.0, -1.0, -2.0]),
        Cause("best-below-zero", "The best value can be below 0."),
    )


@needs(after=PARTS)
def test_ties_take_the_lowest(agents, rng, passed):
    """When several actions tie for best, greedy_action returns the lowest."""
    with relying_on(passed, "greedy_action"):
        choices.check_ties(agents, rng)
    if passed("greedy_action"):
        for values in ([0.0] * 4, [-3.0, -1.0, -3.0, -1.0]):
            choices.expect_ties(agents, agents.row(values))


@needs(after=PARTS)
def test_exploring(helped, rng):
    """choose_action draws from all actions with probability epsilon, and is greedy otherwise."""
    choices.check_exploring(helped, rng)
    row = helped.row([3.0, 1.0, 4.0, 6.0, 5.0, 2.0])
    with situation(SET_LATER):
        choices.expect_epsilon_greedy(replace(helped, sets_later=True), row, 0.7)


@needs(after=PARTS)
def test_update_rule(helped, rng):
    """update moves one Q-value towards the reward plus the discounted best next Q-value."""
    tables.check_updates(helped, rng)
    learner, steps = tables.example(replace(helped, sets_later=True))
    with situation(SET_LATER):
        for seen in learner.observe(steps):
            seen.expect_arithmetic(COPIED)


@needs(after=["update_rule"])
def test_nothing_follows_the_end(helped, rng, passed):
    """After a step that terminates, the target is the reward alone."""
    with relying_on(passed, "update_rule"):
        tables.check_updates(helped, rng, terminated=True)


@needs(after=["update_rule"])
def test_values_of_any_size(helped, rng, passed):
    """greedy_action and update work on Q-values that are huge, tiny or far below 0."""
    with relying_on(passed, "update_rule"):
        updates.check_values_of_any_size(helped, rng, in_choice=passed("greedy_action"))


def test_epsilon_decays(lab, rng):
    """decay_epsilon multiplies epsilon by epsilon_decay, down to min_epsilon."""
    for epsilon, decay, floor in ((0.8, 0.5, 0.15), (1.0, rng.randint(60, 80) / 100, 0.4)):
        agent = lab.QTableAgent(2, 2, epsilon=epsilon, epsilon_decay=decay, min_epsilon=floor)
        for _ in range(6):
            mistakes = {
                EPSILON_NOT_STORED: epsilon,
                EPSILON_BELOW_MINIMUM: epsilon * decay,
                MINIMUM_AS_MAXIMUM: min(floor, epsilon * decay),
                FIXED_DECAY: epsilon * 0.995,
            }
            with situation(f"Epsilon is {epsilon:g}, with decay {decay:g} and minimum {floor:g}."):
                agent.decay_epsilon()
                epsilon = floor if epsilon * decay < floor else epsilon * decay
                expect_close(agent.epsilon, epsilon, "self.epsilon", mistakes=mistakes)
