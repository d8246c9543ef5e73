"""Question 2: the dictionary agent."""

import math
from dataclasses import dataclass, replace
from functools import partial

import pytest

from autograder.expect import NO_RETURN, array, expect_all, expect_close, is_close, show
from autograder.failures import Blocked, Cause, Failure, relying_on, situation
from autograder.judge.proxy import Call, Remote, Student
from autograder.prerequisites import needs
from rlcourse.checks import choices, tables, updates
from rlcourse.checks.learner import Adapter, Observation, Settings, Step
from rlcourse.worlds.campus import ACTIONS, Trip

FALSY_STATES = [0, "", (), None]
STATES = [*FALSY_STATES, "0", -1, -2, "gate", (1, 2, None), (1, 2, False)]

SCHEDULE_IGNORES_ENDS = Cause("schedule-ignores-ends", "It does not use `start` and `end`.")
SCHEDULE_TOO_LONG = Cause(
    "schedule-too-long", "It falls over all of training, not over the first half."
)
SCHEDULE_HALF_ROUNDED = Cause(
    "schedule-half-rounded", "`episodes / 2` need not be a whole number, and `//` rounds it down."
)
SCHEDULE_KEEPS_FALLING = Cause("schedule-keeps-falling", "It goes on falling after the first half.")
SCHEDULE_FALLS_TO_ZERO = Cause("schedule-falls-to-zero", "It falls towards 0, not towards `end`.")
SCHEDULE_COUNTS_FROM_ONE = Cause("schedule-counts-from-one", "Episodes are counted from 0.")
# Arguments of linear_epsilon, the right result, and what each mistake gives that shows there.
SCHEDULE_EXAMPLES = [
    ((0, 100), 1.0, {SCHEDULE_COUNTS_FROM_ONE: 0.981}),
    (
        (10, 100),
        0.81,
        {SCHEDULE_TOO_LONG: 0.905, SCHEDULE_FALLS_TO_ZERO: 0.8, SCHEDULE_COUNTS_FROM_ONE: 0.791},
    ),
    ((60, 100), 0.05, {SCHEDULE_TOO_LONG: 0.43, SCHEDULE_KEEPS_FALLING: -0.14}),
    (
        (5, 40, 0.8, 0.2),
        0.65,
        {
            SCHEDULE_IGNORES_ENDS: 0.7625,
            SCHEDULE_TOO_LONG: 0.725,
            SCHEDULE_FALLS_TO_ZERO: 0.6,
            SCHEDULE_COUNTS_FROM_ONE: 0.62,
        },
    ),
    (
        (30, 40, 0.8, 0.2),
        0.2,
        {SCHEDULE_IGNORES_ENDS: 0.05, SCHEDULE_TOO_LONG: 0.35, SCHEDULE_KEEPS_FALLING: -0.1},
    ),
    (
        (2, 5),
        0.24,
        {
            SCHEDULE_TOO_LONG: 0.62,
            SCHEDULE_FALLS_TO_ZERO: 0.2,
            SCHEDULE_COUNTS_FROM_ONE: 0.05,
            SCHEDULE_HALF_ROUNDED: 0.05,
        },
    ),
    (
        (4, 25, 0.5, 0.0),
        0.34,
        {
            SCHEDULE_IGNORES_ENDS: 0.696,
            SCHEDULE_TOO_LONG: 0.42,
            SCHEDULE_COUNTS_FROM_ONE: 0.3,
            SCHEDULE_HALF_ROUNDED: 0.3333333,
        },
    ),
    ((0, 1), 1.0, {SCHEDULE_COUNTS_FROM_ONE: 0.05}),
]

TD_ERROR_UNSIGNED = Cause("td-error-unsigned", "The TD error keeps its sign.")
TD_ERROR_SCALED = Cause("td-error-scaled", "The TD error is not multiplied by alpha.")
TD_ERROR_AFTER_UPDATE = Cause(
    "td-error-after-update", "The TD error is measured before the update."
)
Q_FOR_TD_ERROR = Cause("q-for-td-error", "This is the new Q-value, not the TD error.")
INT_ROW = Cause("int-row", "The values of a new state are ints, so they are rounded.")
ROW_NOT_STORED = Cause("row-not-stored", "The values of a new state are made, but not stored.")
NONE_STATE = Cause("none-state", "None is a state like any other. Only `terminated` ends a trip.")
INTS_KEPT = Cause("ints-kept", "An array that is made from ints rounds all that is stored in it.")


@dataclass
class Agents(Adapter):
    """Your DictAgent."""

    student: Student
    lab: Remote
    states: tuple = ("A", "B", "C")
    loads_afresh: bool = False  # so that agents which share their values are charged only once

    def make(self, legal, settings):
        lab = self.student.load("campusLab") if self.loads_afresh else self.lab
        agent = lab.DictAgent(max(map(len, legal.values())), settings.alpha, settings.gamma)
        return self.student.harness.with_plain_rows(agent)

    def teach(self, learner, table):
        for state, row in table.items():
            learner.ask(Call("set_q_values", (state, list(row.values())), keep=False))

    def read(self, state, action):
        return Call("q_values", (state,))

    def q_value(self, reply, action):
        return reply[action] if isinstance(reply, list) and action < len(reply) else reply

    def update(self, step):
        return [Call("learn", tuple(step))]

    def act(self, state, epsilon):
        return Call("act", (state, epsilon))

    def can_judge(self, update):
        return update.future >= 0  # values below 0 have a check of their own


@pytest.fixture
def agents(student, lab, passed):
    return Agents(student, lab, loads_afresh=not passed("values_are_kept"))


def as_row(reply, state, size):
    if reply is None:
        raise Failure(f"q_values({state!r}) is None.", cause=NO_RETURN)
    return array(reply, (size,), f"q_values({state!r})").tolist()


def expect_row(learner, state, expected, cause):
    actual = as_row(learner.agent.q_values(state), state, len(expected))
    if not all(map(is_close, actual, expected)):
        expectation = f"q_values({state!r}) = {expected}"
        raise Failure(expected=expectation, actual=show(actual), cause=cause)


def test_epsilon_falls_linearly(lab, rng):
    """Epsilon falls in a straight line over the first half of training, and then stays."""

    def expect_epsilon(case):
        arguments, expected, mistakes = case
        what = f"linear_epsilon{arguments}"
        expect_close(lab.linear_epsilon(*arguments), expected, what, mistakes=mistakes)

    # These are built from the answer: it loses `drop` in each episode, and has `left` to go.
    half, left, drop = rng.randint(10**4, 8 * 10**4), rng.randint(1, 9999), 1e-5
    drawn = [
        ((episode, 2 * half, 0.1 + half * drop, 0.1), expected, {})
        for episode, expected in ((half - left, 0.1 + left * drop), (half, 0.1), (half + left, 0.1))
    ]
    expect_all(expect_epsilon, SCHEDULE_EXAMPLES + drawn)


def test_values_are_kept(student, lab, rng):
    """Q-values start at 0, and each state of each agent keeps those that it is given."""
    agents = Agents(student, lab)
    for size in (5, 5, rng.randint(2, 4)):
        learner = agents.new(agents.world(size))
        rows = {state: [n / 4 for n in rng.sample(range(-40, 40), size)] for state in STATES}
        shared = Cause(
            "q-shared-or-not-zero",
            "Q-values start at 0, and neither states nor agents may share them.",
        )
        for state, values in rows.items():
            with situation(f"A new agent with {size} actions has never seen the state {state!r}."):
                expect_row(learner, state, [0.0] * size, shared)
            learner.agent.set_q_values(state, values)
        for state, values in rows.items():
            with situation(f"The grader called set_q_values({state!r}, {values})."):
                expect_row(
                    learner,
                    state,
                    values,
                    Cause("set-values-changed", "What is set does not come back unchanged."),
                )


@needs(after=["values_are_kept"])
def test_greedy_action(agents, rng, passed):
    """At epsilon 0 the agent takes the best action, also if its value is negative."""
    with relying_on(passed, "values_are_kept"):
        choices.check_greedy(agents, rng, epsilon=0)
        choices.expect_greedy(
            agents,
            agents.row([-3.0, -1.0, -2.0]),
            Cause("best-below-zero", "The best value can be below 0."),
        )
    if passed("values_are_kept"):
        for state in STATES:
            row = agents.row([n / 4 for n in rng.sample(range(1, 40), 6)])
            choices.expect_greedy(replace(agents, states=(state, "B")), row)


@needs(after=["values_are_kept", "greedy_action"])
def test_ties_take_lowest(agents, rng, passed):
    """Of several best actions, the agent takes the lowest."""
    with relying_on(passed, "greedy_action"):
        choices.check_ties(agents, rng)
    if passed("greedy_action"):
        choices.expect_ties(agents, agents.row([-1.0, 0.0, -1.0, 0.0]))
        with situation(
            "The agent has never seen the state 'A'.",
            Cause("new-state-not-tied", "All its actions tie at 0."),
        ):
            choices.expect_answer(agents.new(agents.world(5)), agents.best("A"), 0)


@needs(after=["values_are_kept", "greedy_action"])
def test_explores(agents, rng, passed):
    """With probability epsilon the agent picks among all actions, with a new draw each time."""
    if passed("greedy_action"):
        choices.check_exploring(agents, rng)
        return
    # The wrong greedy action has already cost points, so here the agent's own one counts as right.
    with relying_on(passed, "greedy_action"):
        learner = choices.knowing(agents, row := agents.row([2.0, 5.0, 3.0, 4.0]), 0)
        (own,) = choices.draw(learner, agents.best("A"), list(row), 1)
        for epsilon in (0, 1, rng.randint(20, 40) / 100):
            shares = choices.epsilon_greedy({a: a == own for a in row}, epsilon, random_ties=False)
            call = agents.act("A", epsilon)
            choices.expect_shares(learner, call, shares, lambda seen: "", choices.DRAWS)


@needs(after=["values_are_kept", "explores"])
def test_follows_the_seed(student, agents, rng, passed):
    """Seeding `random` and `numpy.random` repeats the choices, so that a run can be resumed."""
    learner, seed, runs = agents.new(agents.world(5)), rng.getrandbits(32), []
    with relying_on(passed, "explores"):
        for _ in range(2):
            student.seed(seed)
            runs.append(choices.draw(learner, agents.act("A", 0.8), range(5), 60))
    if len(set(runs[0])) == 1 and not passed("explores"):
        raise Blocked("explores")
    if runs[0] != runs[1]:
        raise Failure(
            "Twice, the grader seeded `random` and `numpy.random` and called act('A', 0.8).",
            expected=f"{show(runs[0])} again",
            actual=show(runs[1]),
            cause=Cause(
                "own-generator",
                "The agent has a random generator of its own, which a checkpoint cannot save.",
            ),
        )


def expect_first_update(agents, reward):
    """Fail unless a state that was never set learns too, and learns alone."""
    learner = agents.new(agents.world(2))
    with situation(f"'D' and 'E' were new states. The grader called learn('D', 0, {reward}, ...)."):
        learner.agent.learn("D", 0, reward, "C", False)
        shared = Cause("states-share-row", "New states share one list.")
        expect_row(learner, "E", [0.0, 0.0], shared)
        new = learner.settings.alpha * reward
        mistakes = {INT_ROW: math.floor(new), ROW_NOT_STORED: 0}
        actual = as_row(learner.agent.q_values("D"), "D", 2)[0]
        expect_close(actual, new, "Q('D', 0)", mistakes=mistakes)


@needs(after=["values_are_kept"])
def test_update_rule(agents, rng, passed):
    """`learn` moves one Q-value towards the reward plus the discounted best next value."""
    with relying_on(passed, "values_are_kept"):
        tables.check_updates(agents, rng)
        expect_all(partial(expect_first_update, agents), (30.0, 57.0))


@needs(after=["values_are_kept", "update_rule"])
def test_arrival_has_no_future(agents, rng, passed):
    """When a step ends the trip, the next state's values do not count."""
    with relying_on(passed, "update_rule"):
        tables.check_updates(agents, rng, terminated=True)


@needs(after=["values_are_kept", "greedy_action", "update_rule"])
def test_values_of_any_size(agents, rng, passed):
    """Q-values that are huge, tiny or far below 0 are treated like any others."""
    with relying_on(passed, "update_rule"):
        updates.check_values_of_any_size(agents, rng, in_choice=passed("greedy_action"))


def used_error(seen):
    """Return the TD error by which the update moved the Q-value."""
    update, (state, action) = seen.update(), seen.step[:2]
    return (seen.after[state][action] - update.old) / update.alpha


def expect_td_error(seen, already_charged):
    update = seen.update()
    error, alpha = update.error, update.alpha
    # A wrong TD error has already cost points, if it is the one that the update used.
    if already_charged and is_close(seen.returned, used_error(seen), update.scale):
        return
    mistakes = {
        TD_ERROR_UNSIGNED: [abs(error), -error],
        TD_ERROR_SCALED: alpha * error,
        TD_ERROR_AFTER_UPDATE: (1 - alpha) * error,
        Q_FOR_TD_ERROR: update.new,
    }
    working = f"{show(update.reward)} + {update.gamma:g} * {update.future:g} - {update.old:g}"
    with situation(seen):
        expect_close(
            seen.returned,
            error,
            "the TD error",
            working=working,
            mistakes=mistakes,
            scale=update.scale,
        )


@needs(after=["values_are_kept", "update_rule", "arrival_has_no_future"])
def test_returns_td_error(agents, rng, passed):
    """`learn` returns the TD error, with its sign, from before the update."""

    def cases():
        for terminated, rule in ((False, "update_rule"), (True, "arrival_has_no_future")):
            for learner, steps in tables.runs(agents, rng, terminated=terminated):
                if learner.settings.alpha:  # otherwise the update does not show its TD error
                    observed = list(learner.observe(steps))
                    already_charged = not passed(rule) and any(map(used_error, observed))
                    for seen in observed:
                        if agents.can_judge(seen.update()):
                            yield seen, already_charged

    with relying_on(passed, "values_are_kept"):
        expect_all(lambda case: expect_td_error(*case), cases())


def expect_own_rows(agents):
    """Fail if an update of a restored state shows in another state, is rounded, or is lost."""
    learner, zeros = agents.new(agents.world(2)), [0.0, 0.0]
    with situation("The grader gave one list to set_q_values for both 'A' and 'B'; 'A' learned."):
        agents.student.harness.set_both(learner.agent, "A", "B", zeros)
        learner.agent.learn("A", 0, 30.0, "C", False)
        expect_row(
            learner,
            "B",
            zeros,
            Cause("row-not-copied", "set_q_values keeps the caller's list. It needs a copy."),
        )
    with situation("The grader set the values of 'F' to the ints [0, 0], and then 'F' learned."):
        learner.agent.set_q_values("F", [0, 0])
        learner.agent.learn("F", 0, 30.0, "C", False)
        expect_row(learner, "F", [learner.settings.alpha * 30, 0.0], INTS_KEPT)
    for state in FALSY_STATES:
        with situation(f"The grader set the state {state!r} to [4.0, 4.0], and learned from it."):
            learner = agents.new(agents.world(2), Settings(alpha=1.0, gamma=1.0))
            learner.agent.set_q_values(state, [4.0, 4.0])
            learner.agent.learn(state, 0, 1.0, state, False)
            expect_row(learner, state, [5.0, 4.0], NONE_STATE if state is None else choices.FALSY)


def walk(campus, rng, count):
    """Return the steps of random trips, with made-up rewards."""
    trip, steps = Trip(campus, rng.random), []
    for _ in range(count):
        state, action = (trip.cell, trip.target), rng.choice(ACTIONS)
        trip.step(action)
        reward = rng.randint(-9, 5) / 10
        steps.append(Step(state, action, reward, (trip.cell, trip.target), trip.arrived))
        if trip.arrived:
            trip = Trip(campus, rng.random)
    return steps


@needs(
    "update_rule",
    after=["values_are_kept", "greedy_action", "arrival_has_no_future", "values_of_any_size"],
)
def test_campus_replay(agents, lane, rng, passed):
    """The rule holds over many trips, for states that are new, revisited or restored."""
    with relying_on(passed, "values_are_kept"):
        expect_own_rows(agents)
    learner, known = agents.new(agents.world(len(ACTIONS))), {}
    for step in walk(lane, rng, 400):
        if step.terminated and not passed("arrival_has_no_future"):
            continue
        calls = agents.update(step)
        if passed("greedy_action"):
            calls.insert(0, agents.act(step.state, 0.5))
        # The grader reads nothing first, as that could make the rows of new states.
        before = {
            s: known.get(s, dict.fromkeys(ACTIONS, 0.0)) for s in (step.state, step.next_state)
        }
        seen = Observation(step, calls, learner.settings, before, after={})
        with situation(seen):
            *_, reply = learner.ask(*calls, agents.read(step.state, step.action))
            known[step.state] = agents.row(as_row(reply, step.state, len(ACTIONS)))
            seen.after = before | {step.state: known[step.state]}
            seen.expect_others_unchanged()
        if agents.can_judge(seen.update()) or passed("values_of_any_size"):
            seen.expect_arithmetic()
