"""Question 2: the agent."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pytest

from autograder.expect import array, expect_all, expect_close, same, show
from autograder.failures import Blocked, Cause, Failure, relying_on, situation
from autograder.judge.proxy import Call, Remote, Student
from autograder.prerequisites import needs
from rlcourse.checks import choices, tables, updates

PARTS = ["table_starts_at_zero", "greedy_action"]
MARK = 7.5  # what the grader writes into a table that it has looked at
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

    def can_judge(self, update):
        return update.future >= 0  # values below 0 have a check of their own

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
                shared = Cause("shared-table", "Agents share one table. Each needs its own.")
                raise Failure(
                    expected="every Q-value is 0",
                    actual=show(float(table[table != 0][0])),
                    cause=shared if (table == MARK).all() else "",
                )
            # This must not show in the next agent's table.
            list(student.call_all(agent, [Call("q.fill", (MARK,))]))


@needs(after=["table_starts_at_zero"])
def test_greedy_action(agents, rng, passed):
    """greedy_action returns the action with the largest Q-value, and never explores."""
    below_zero = Cause("best-below-zero", "The best value can be below 0.")
    with relying_on(passed, "table_starts_at_zero"):
        choices.check_greedy(agents, rng)
        choices.expect_greedy(agents, agents.row([-3.0, -1.0, -2.0]), below_zero)


@needs(after=PARTS)
def test_ties_take_the_lowest(agents, rng, passed):
    """When several actions tie for best, greedy_action returns the lowest."""
    with relying_on(passed, "greedy_action"):
        choices.check_ties(agents, rng)
    if passed("greedy_action"):
        for values in ([0.0] * 4, [-3.0, -1.0, -3.0, -1.0]):
            choices.expect_ties(agents, agents.row(values))


def expect_settings_kept(learner, call):
    learner.ask(call)
    for name, value in learner.settings._asdict().items():
        if not same(actual := getattr(learner.agent, name), value):
            raise Failure(
                f"The grader called {call}.",
                expected=f"self.{name} stays {value:g}",
                actual=show(actual),
                cause=Cause("setting-changed", "Only decay_epsilon may change a setting."),
            )


@needs(after=PARTS)
def test_exploring(helped, rng, passed):
    """choose_action draws from all actions with probability epsilon, and is greedy otherwise."""
    with relying_on(passed, "table_starts_at_zero"):
        learner = choices.knowing(helped, helped.row([1.0, 2.0]), epsilon=0.5)
        expect_settings_kept(learner, Call("choose_action", (0,), times=20))
        choices.check_exploring(helped, rng)


@needs(after=PARTS)
def test_update_rule(helped, rng, passed):
    """update moves one Q-value towards the reward plus the discounted best next Q-value."""
    with relying_on(passed, "table_starts_at_zero"):
        tables.check_updates(helped, rng)


@needs(after=["update_rule"])
def test_nothing_follows_the_end(helped, rng, passed):
    """After a step that terminates, the target is the reward alone."""
    with relying_on(passed, "update_rule"):
        tables.check_updates(helped, rng, terminated=True)


@needs(after=["update_rule"])
def test_values_of_any_size(helped, rng, passed):
    """Q-values that are huge, tiny or far below 0 are treated like any others."""
    with relying_on(passed, "update_rule"):
        updates.check_values_of_any_size(helped, rng, in_choice=passed("greedy_action"))


def expect_decays(lab, case):
    """Fail unless each call takes a new agent from one epsilon to the next."""
    decay, floor, epsilons = case
    agent = lab.QTableAgent(2, 2, epsilon=epsilons[0], epsilon_decay=decay, min_epsilon=floor)
    for old, new in pairwise(epsilons):
        mistakes = {
            EPSILON_NOT_STORED: old,
            EPSILON_BELOW_MINIMUM: old * decay,
            MINIMUM_AS_MAXIMUM: min(floor, old * decay),
            FIXED_DECAY: old * 0.995,
        }
        with situation(f"Epsilon is {old:g}, with decay {decay:g} and minimum {floor:g}."):
            agent.decay_epsilon()
            expect_close(agent.epsilon, new, "self.epsilon", mistakes=mistakes)


def test_epsilon_decays(lab, rng):
    """decay_epsilon multiplies epsilon by epsilon_decay, down to min_epsilon."""
    factor = rng.randint(60, 80) / 100
    floor = factor**2.5
    cases = [
        (0.5, 0.15, [0.8, 0.4, 0.2, 0.15, 0.15]),
        (factor, floor, [1.0, factor, factor**2, floor, floor]),
        (0.1, 0.0, [0.3, 0.03, 0.003, 0.0003]),
    ]
    expect_all(partial(expect_decays, lab), cases)


@needs(after=[*PARTS, "exploring", "update_rule", "epsilon_decays"])
def test_settings_are_current(helped, passed):
    """The agent reads its settings each time, and only decay_epsilon changes one."""
    if not passed("update_rule") and not passed("exploring"):
        raise Blocked("update_rule")
    agents = replace(helped, sets_later=True)
    if passed("update_rule"):
        learner, steps = tables.example(agents)
        with situation(SET_LATER):
            for seen in learner.observe(steps):
                seen.expect_arithmetic(COPIED)
        expect_settings_kept(learner, *agents.update(steps[0]._replace(terminated=True)))
    if passed("exploring"):
        row = agents.row([3.0, 1.0, 4.0, 6.0, 5.0, 2.0])
        with situation(SET_LATER):
            choices.expect_epsilon_greedy(agents, row, 0.7)
    if passed("epsilon_decays"):
        agent = agents.new(agents.world(2)).agent
        agent.epsilon, agent.epsilon_decay, agent.min_epsilon = 0.8, 0.5, 0.3
        changed = "The grader made an agent, and then set epsilon 0.8, decay 0.5 and minimum 0.3."
        with situation(changed, COPIED):
            for calls, epsilon in enumerate([0.4, 0.3], start=1):
                agent.decay_epsilon()
                expect_close(agent.epsilon, epsilon, f"self.epsilon after decay {calls}")
