"""Question 6: Double Q-learning. The coin may fall either way, and a tie may go to any action."""

from dataclasses import replace

import pytest
from test_q3_q_learning import INHERITED, inheriting

from autograder.expect import array, expect_close, is_close
from autograder.failures import Cause, Failure, situation
from autograder.judge.proxy import Call
from autograder.prerequisites import needs
from rlcourse.checks import choices, updates
from rlcourse.checks.classic import ClassicAgents
from rlcourse.checks.learner import DEFAULTS, Observation, Settings, Step
from rlcourse.checks.td import Target
from rlcourse.harness import ELSEWHERE

pytestmark = needs(after=INHERITED)

NAMES = ("Q1", "Q2")
ACTIONS = ["up", "down", "left", "right"]
# Each mistake picks another action of B, or reads it from another table.
EXAMPLE = [
    {"A": [6, 1, 27, 4], "B": [7, 19, 3, 17]},
    {"A": [14, 1, 29, 4], "B": [23, 5, 11, 21]},
]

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


@pytest.fixture
def agents(student):
    return ClassicAgents(student, "controlLab", "DoubleQAgent")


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


def learners(agents, count):
    """Update one pair with rising rewards, and return the name of the table that learned each."""
    learner = agents.new({"A": ["up"]}, Settings(alpha=1.0))
    read, calls = Call("getQValues", ("A", "up")), []
    for reward in range(1, count + 1):
        calls += [*agents.update(Step("A", "up", reward, ELSEWHERE)), read]
    pairs = [pair_in(reply) for reply in learner.ask(read, *calls)[::2]]
    names = []
    for before, after, update in zip(pairs, pairs[1:], calls[::2], strict=False):
        moved = [name for name, old, new in zip(NAMES, before, after, strict=True) if old != new]
        if len(moved) != 1:
            both = Cause(
                "both-tables-updated",
                "Both tables are updated, or both names stand for one and the same table.",
            )
            raise Failure(
                f"With alpha = 1, the grader called {update}. Before, {read} was {before}.",
                expected="one of the two values changes",
                actual=f"{read} = {after}",
                cause=both if moved else "",
            )
        names += moved
    return names


def test_double_one_table_learns(agents, passed):
    """Each update changes one of the two tables."""
    with inheriting(passed):
        learners(agents, 40)


@needs("double_one_table_learns")
def test_double_coin(agents):
    """A fair coin picks the table that learns."""
    cause = Cause("unfair-table-choice", "Each table should learn with probability 1/2.")
    with situation("The grader noted which table changed."):
        fair = dict.fromkeys(NAMES, 0.5)
        choices.expect_random(learners(agents, 2000), fair, lambda seen: cause, "update")


def taught_example(agents):
    """Set both tables. With alpha = 1, an update sets one table's entry: repeat until both fit."""
    learner = agents.new({"A": ACTIONS, "B": ACTIONS, "end": []}, DEFAULTS._replace(alpha=1.0))
    for state in "AB":
        for index, action in enumerate(ACTIONS):
            wanted, held = [table[state][index] for table in EXAMPLE], [0, 0]
            for _ in range(200):
                if missing := [q for q, now in zip(wanted, held, strict=True) if q != now]:
                    update = agents.update(Step(state, action, missing[0], ELSEWHERE))
                    held = pair_in(learner.ask(*update, Call("getQValues", (state, action)))[-1])
    learner.ask(Call("setLearningRate", (DEFAULTS.alpha,)))
    learner.settings = DEFAULTS
    return learner


def target(other, best):
    """The next state is worth the `other` table's value of the action `best`."""

    def mistakes(update):
        own = update.ahead
        by_mean = max(own, key=lambda action: own[action] + other[action])
        here = max(update.here, key=update.here.get)
        return {
            MAX_OF_OTHER_TABLE: (max(other.values())),
            MAX_OF_OWN_TABLE: own[best],
            TABLE_ROLES_SWAPPED: (own[max(other, key=other.get)]),
            PICKED_BY_BOTH_TABLES: other[by_mean],
            PICKED_IN_THIS_STATE: other.get(here, []),
        }

    return Target(lambda update: other[best], mistakes)


def expect_double_update(learner, step):
    calls, before = learner.adapter.update(step), tables(learner)
    with situation(f"The grader called {calls[0]}."):
        learner.ask(*calls)
    after = tables(learner)
    side = int(after[1] != before[1])
    seen = Observation(step, calls, learner.settings, before[side], after[side])
    own, other = before[side][step.next_state], before[1 - side][step.next_state]
    ties = [action for action in own if is_close(own[action], max(own.values()))]
    readings = [seen.update(target(other, best)) for best in ties or [None]]
    actual = after[side][step.state][step.action]
    update = next((u for u in readings if is_close(actual, u.new, u.scale)), readings[0])
    others = f"In {NAMES[1 - side]}, those of {step.next_state!r} were {list(other.values())}."
    with situation(f"Q stands for {NAMES[side]} here.\n{seen}\n{others}"):
        learner.expect_update(seen, update)
        replace(seen, before=before[1 - side], after=after[1 - side]).expect_others_unchanged()


@needs("double_one_table_learns")
def test_double_target(agents, rng):
    """The table that learns picks the next action, and the other gives its value."""
    expect_double_update(taught_example(agents), Step("A", "up", 10, "B"))
    for _ in range(3):
        learner = agents.new(agents.world(2, 3, 3), updates.random_settings(rng))
        for step in updates.random_steps(agents, rng, learner.legal, 30):
            # With such a reward the entry always moves, which shows how the coin fell.
            expect_double_update(learner, step._replace(reward=rng.uniform(-9, 9)))


@needs("double_one_table_learns")
def test_double_acts_on_the_mean(agents, passed):
    """getQValue is the mean of the two tables, and the agent acts on it."""
    learner = taught_example(agents)
    first, second = (table["B"] for table in tables(learner))
    means = {action: (first[action] + second[action]) / 2 for action in ACTIONS}
    with situation(f"In state 'B', Q1 is {first} and Q2 is {second}."):
        for action, actual in learner.table()["B"].items():
            mistakes = {
                Cause("tables-summed", "This is the sum of the two values."): 2 * means[action]
            }
            expect_close(actual, means[action], f"getQValue('B', {action!r})", mistakes=mistakes)
        learner.ask(Call("setEpsilon", (0.0,)))
        cause = Cause(
            "choice-bypasses-get-q-value",
            "The agent does not choose by getQValue. Does QLearningAgent read its table directly?",
        )
        with inheriting(passed), situation("Epsilon is 0.", cause):
            best = [action for action in ACTIONS if means[action] == max(means.values())]
            choices.draw(learner, Call("getAction", ("B",)), best, 40)
