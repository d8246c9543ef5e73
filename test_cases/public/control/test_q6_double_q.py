"""Question 6: Double Q-learning. The coin may fall either way, and a tie may go to any action."""

from functools import partial
from typing import NamedTuple

import learners
import pytest
from learners import (
    INHERITED,
    MEMORY,
    NEGATIVE,
    TERMINAL,
    TUPLES,
    Agents,
    expect_special,
    inheriting,
)

from autograder.expect import array, expect_all, expect_close, is_close
from autograder.failures import Cause, Failure, relying_on, situation
from autograder.judge.proxy import Call
from autograder.prerequisites import needs
from rlcourse.checks import choices, updates
from rlcourse.checks.learner import DEFAULTS, Observation, Settings, Step
from rlcourse.diagnosis.td import Target
from rlcourse.harness import ELSEWHERE

pytestmark = needs(after=INHERITED)

NAMES = ("Q1", "Q2")
# Each mistake picks another action of B, or reads it from another table.
EXAMPLE = {
    "A": {"up": (6, 14), "down": (1, 1), "left": (27, 29), "right": (4, 4)},
    "B": {"up": (7, 23), "down": (19, 5), "left": (3, 11), "right": (17, 21)},
}

MAX_OF_OTHER_TABLE = Cause(
    "max-of-other-table",
    "This is the other table's largest value. The learning table should pick the action.",
)
MAX_OF_OWN_TABLE = Cause(
    "max-of-own-table", "This is the learning table's own largest value, as in Q-learning."
)
TABLE_ROLES_SWAPPED = Cause(
    "table-roles-swapped", "The tables have changed roles: the other one picks the action."
)
PICKED_BY_BOTH_TABLES = Cause(
    "picked-by-both-tables", "The action is picked by the mean of both tables."
)
PICKED_IN_THIS_STATE = Cause(
    "picked-in-this-state", "The best action is looked for in this state, not in the next one."
)
OTHER_SUBTRACTED = Cause(
    "other-table-subtracted", "The old value that is subtracted comes from the other table."
)
BOTH = Cause(
    "both-tables-updated",
    "Both tables are updated, or both names stand for one and the same table.",
)
SUMMED = Cause("tables-summed", "This is the sum of the two values.")
ONE_TABLE = Cause("one-table-read", "This is the value of one table alone.")
BYPASSED = Cause(
    "choice-bypasses-get-q-value",
    "This is not the action with the largest getQValue. Does a method read a table directly?",
)


@pytest.fixture
def agents(student):
    return Agents(student, "controlLab", "DoubleQAgent")


def pair_in(reply):
    return array(reply, (2,), "The result of getQValues").tolist()


def tables(learner):
    """Return Q1 and Q2."""
    pairs = [(state, action) for state, actions in learner.legal.items() for action in actions]
    both = [{state: {} for state in learner.legal} for _ in NAMES]
    replies = learner.ask(*(Call("getQValues", pair) for pair in pairs))
    for (state, action), reply in zip(pairs, replies, strict=True):
        both[0][state][action], both[1][state][action] = pair_in(reply)
    return both


def tables_updated(agents, count):
    """Update that many new pairs once each, and return the name of the table that learned each."""
    actions = [f"a{number}" for number in range(count)]
    steps = [agents.update(Step("A", action, 8, ELSEWHERE))[0] for action in actions]
    reads = [Call("getQValues", ("A", action)) for action in actions]
    replies = agents.new({"A": actions}, Settings(alpha=1.0)).ask(*steps, *reads)[count:]
    names = []
    for update, read, reply in zip(steps, reads, replies, strict=True):
        after = pair_in(reply)
        moved = [name for name, value in zip(NAMES, after, strict=True) if value]
        if len(moved) != 1:
            raise Failure(
                f"With alpha = 1, the grader called {update}. That pair was new.",
                expected="one of its two values changes, and the other stays 0",
                actual=f"{read} = {after}",
                cause=BOTH if moved else "",
            )
        names += moved
    return names


def test_double_one_table_learns(agents, passed):
    """Each update changes one of the two tables."""
    with inheriting(passed):
        tables_updated(agents, 40)


@needs("double_one_table_learns")
def test_double_coin(agents):
    """A fair coin picks the table that learns."""
    cause = Cause("unfair-table-choice", "Each table should learn with probability 1/2.")
    with situation("The grader noted which table changed."):
        fair = dict.fromkeys(NAMES, 0.5)
        choices.expect_random(tables_updated(agents, 1200), fair, lambda seen: cause, "update")


def teach(learner, state, action, wanted):
    """With alpha = 1, an update sets one table's entry to the reward. Repeat until both fit."""
    held, read = [0, 0], Call("getQValues", (state, action))
    for _ in range(200):
        missing = [q for q, now in zip(wanted, held, strict=True) if q != now]
        if not missing:
            return
        update = learner.adapter.update(Step(state, action, missing[0], ELSEWHERE))
        held = pair_in(learner.ask(*update, read)[-1])
        if missing[0] not in held:
            return  # the update is wrong, and the check will show that


def taught(agents, pairs):
    """Make an agent with these pairs (Q1, Q2), as far as its update allows."""
    legal = {state: list(row) for state, row in pairs.items()}
    learner = agents.new(legal, Settings(alpha=1.0, gamma=1.0))
    for state, row in pairs.items():
        for action, wanted in row.items():
            teach(learner, state, action, wanted)
    learner.ask(Call("setLearningRate", (DEFAULTS.alpha,)), Call("setDiscount", (DEFAULTS.gamma,)))
    learner.settings = DEFAULTS
    return learner


def best_in(values):
    return [action for action in values if is_close(values[action], max(values.values()))]


def target(other, best):
    """The next state is worth the `other` table's value of the action `best`."""

    def mistakes(update):
        own = update.ahead
        sums = {action: own[action] + other[action] for action in own}
        return {
            MAX_OF_OTHER_TABLE: max(other.values()),
            MAX_OF_OWN_TABLE: own[best],
            TABLE_ROLES_SWAPPED: [own[action] for action in best_in(other)],
            PICKED_BY_BOTH_TABLES: [other[action] for action in best_in(sums)],
            PICKED_IN_THIS_STATE: [other.get(action, 0) for action in best_in(update.here)],
        }

    return Target(lambda update: other[best], mistakes)


class Seen(NamedTuple):
    """One update, from the side of the table that learned."""

    own: Observation
    other: Observation
    side: int

    @property
    def actual(self):
        return self.own.after[self.own.step.state][self.own.step.action]

    def ahead(self, table):
        return table.before[self.own.step.next_state]

    def update(self):
        """Of the updates that a tie allows, return the one that fits, or else the first."""
        ties, other = best_in(self.ahead(self.own)) or [None], self.ahead(self.other)
        allowed = [self.own.update(target(other, best)) for best in ties]
        return next((u for u in allowed if is_close(self.actual, u.new, u.scale)), allowed[0])

    def __str__(self):
        name, other_name = NAMES[self.side], NAMES[1 - self.side]
        others = list(self.ahead(self.other).values())
        return f"Q stands for {name} here.\n{self.own}\nIn {other_name}, they were {others}."


def observe(learner, steps):
    after = tables(learner)
    for step in steps:
        calls, before = learner.adapter.update(step), after
        with situation(f"The grader called {calls[0]}."):
            learner.ask(*calls)
        after = tables(learner)
        both = [Observation(step, calls, learner.settings, before[i], after[i]) for i in (0, 1)]
        sides = [Seen(both[i], both[1 - i], i) for i in (0, 1)]
        moved = [seen for seen in sides if seen.own.after != seen.own.before]
        # If no table has moved, the step may have been too small to show in one of them.
        yield moved[0] if moved else min(sides, key=lambda seen: abs(seen.update().error))


def expect_double_updates(learner, steps):
    """Judge the updates in which the learning table knows something of the next state."""

    def expect_right(seen):
        if any(seen.ahead(seen.own).values()):
            update, (state, action, *_) = seen.update(), seen.own.step
            slip = update.alpha * (update.old - seen.other.before[state][action])
            with situation(seen):
                learner.expect_update(seen.own, update, {OTHER_SUBTRACTED: update.new + slip})
                seen.other.expect_others_unchanged()

    expect_all(expect_right, observe(learner, steps))


def expect_steps_into(agents, state, pairs):
    """Judge enough steps into this state for both tables to learn. Each reward moves the entry."""
    learner = taught(agents, {"A": {"go": (0, 0)}, state: pairs})
    steps = [Step("A", "go", reward, state, not pairs) for reward in range(10, 130, 10)]
    for seen in observe(learner, steps):
        update, what = seen.update(), "Q('A', 'go')"
        with situation(seen):
            expect_close(
                seen.actual, update.new, what, working=update.working(), scale=update.scale
            )


@needs("double_one_table_learns")
def test_double_target(agents, rng):
    """The table that learns picks the next action, and the other gives its value."""
    steps = [Step("A", "up", reward, "B") for reward in (10, 12, 9, 13)]
    expect_double_updates(taught(agents, EXAMPLE), steps)
    for _ in range(2):
        learner = agents.new(agents.world(2, 3, 3), updates.random_settings(rng))
        steps = updates.random_steps(agents, rng, learner.legal, 30, endings=0)
        steps = [step._replace(reward=rng.uniform(1, 9)) for step in steps]
        expect_double_updates(learner, steps)


@needs(after=["double_one_table_learns", "double_target"])
def test_double_last_step(agents, passed):
    """A step into a terminal state learns from its reward alone."""
    with relying_on(passed, "double_one_table_learns", "double_target"):
        steps_into_end = partial(expect_steps_into, agents, "end")
        expect_special(TERMINAL, steps_into_end, {}, plain={"up": (0, 0)})


@needs("double_target")
def test_double_edge_cases(agents):
    """The target is right with negative Q-values, with ties, and with any kind of action."""

    def steps_into(case):
        expect_steps_into(agents, *case)

    for pairs in (
        {"up": (-7, -2), "down": (-3, -8), "left": (-9, -5)},
        {"up": (0, 4), "down": (0, 7)},
    ):
        raised = {action: (q1 + 10, q2 + 10) for action, (q1, q2) in pairs.items()}
        expect_special(NEGATIVE, steps_into, ("B", pairs), plain=("B", raised))
    expect_steps_into(agents, "B", {"up": (6, 3), "down": (6, 9), "left": (2, 9)})
    plain = (1, {1: (9, 8), 2: (3, 2)})
    with situation(learners.ANY_KEY):
        expect_special(choices.FALSY, steps_into, (0, {0: (9, 8), 1: (3, 2)}), plain=plain)
        expect_special(TUPLES, steps_into, ((2, 3), {(0, 1): (9, 8), (1, 0): (3, 2)}), plain=plain)


@needs(after=["double_one_table_learns", "q_learning_ties"])
def test_double_acts_on_the_mean(agents, passed):
    """getQValue is the mean of the two tables, and the agent acts on it."""
    with inheriting(passed), relying_on(passed, "double_one_table_learns"):
        learner = taught(agents, EXAMPLE)
        first, second = (table["B"] for table in tables(learner))
        if not any([*first.values(), *second.values()]):
            raise Failure("The grader called update many times.", actual="both tables are still 0")
    means = {action: (first[action] + second[action]) / 2 for action in first}

    def expect_mean(action):
        actual, what = learner.agent.getQValue("B", action), f"getQValue('B', {action!r})"
        mistakes = {SUMMED: 2 * means[action], ONE_TABLE: [first[action], second[action]]}
        expect_close(actual, means[action], what, mistakes=mistakes)

    with situation(f"In state 'B', Q1 is {first} and Q2 is {second}."):
        expect_all(expect_mean, means)
        learner.ask(Call("setEpsilon", (0.0,)))
        if passed("q_learning_explores") and passed("q_learning_ties"):
            with inheriting(passed), situation("Epsilon is 0.", BYPASSED):
                choices.draw(learner, Call("getAction", ("B",)), best_in(means), 40)
    with inheriting(passed):
        learners.check_still_explores(agents, passed)


@needs(after=[MEMORY, "double_one_table_learns"])
def test_double_memory(agents, passed):
    """An agent has its two tables to itself, and keeps them from one episode to the next."""
    with relying_on(passed, "double_one_table_learns"):
        learners.check_memory(agents, passed)
