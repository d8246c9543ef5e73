"""Question 3: the agent that the later ones extend."""

from dataclasses import replace
from functools import partial

import learners
import pytest
from learners import NEGATIVE_VALUES, TERMINAL, TUPLES, Agents, expect_negative, expect_special

from autograder.expect import expect_close
from autograder.failures import Cause, Failure, relying_on, situation
from autograder.prerequisites import needs
from rlcourse.checks import choices, updates
from rlcourse.checks.classic import check_current_settings

UPDATE, EXPLORES = "q_learning_update", "q_learning_explores"

NOT_ZERO = Cause("q-not-zero-at-start", "Every Q-value starts at 0.")


@pytest.fixture
def agents(student):
    return Agents(student, "qlearningAgents", "QLearningAgent")


def test_q_learning_update(agents, rng):
    """update follows the Q-learning formula."""
    updates.check_updates(replace(agents, ordinary=True), rng, endings=0)


@needs(after=[UPDATE])
def test_q_learning_explores(agents, rng, passed):
    """getAction explores with probability epsilon, and otherwise takes a best action."""
    with relying_on(passed, UPDATE):
        choices.check_greedy(agents, rng)
        choices.check_exploring(agents, rng)
        learners.check_new_draws(agents)


@needs(after=[UPDATE, EXPLORES])
def test_q_learning_ties(agents, rng, passed):
    """Ties for the best action are broken at random."""
    with relying_on(passed, UPDATE, EXPLORES):
        choices.check_ties(agents, rng)
        choices.expect_ties(agents, agents.row([2.0, 1.0, 2.0]), agents.act("A", 0.0), draws=600)


def expect_value(agents, row):
    with choices.given("A", row):
        value = agents.knowing({"A": row}).agent.getValue("A")
        expect_close(value, row[choices.best_of(row)] or 0, "getValue('A')")


@needs(after=[UPDATE, EXPLORES])
def test_q_learning_values(agents, passed):
    """Q starts at 0, and the largest Q-value is found even if it is negative or never updated."""

    def expect_largest(values):
        expect_value(agents, agents.row(values))
        choices.expect_greedy(agents, agents.row(values))

    with situation("The agent is new.", NOT_ZERO):
        expect_close(agents.new({"A": ["up"]}).table()["A"]["up"], 0, "Q('A', 'up')")
    with relying_on(passed, UPDATE, EXPLORES):
        expect_value(agents, agents.row([2.0, 5.0, 3.0]))
        for values in NEGATIVE_VALUES:
            expect_negative(expect_largest, values)
        learners.check_negative_values(agents)


@needs(after=[UPDATE, EXPLORES])
def test_q_learning_last_step(agents, passed):
    """A terminal state is worth 0, and its action is None."""

    def expect_answers(row):
        learner, action = agents.knowing({"end": row}, epsilon=0.5), next(iter(row), None)
        with situation(f"The legal actions of the state 'end' are {list(row)}."):
            expect_close(learner.agent.getValue("end"), 0, "getValue('end')")
            choices.expect_answer(learner, agents.best("end"), action)
            choices.expect_answer(learner, agents.act("end", 0.5), action)

    with relying_on(passed, UPDATE, EXPLORES):
        expect_special(TERMINAL, expect_answers, {}, plain={"up": None})
        learners.check_last_step(agents)


def expect_any_action(agents, actions):
    for values in ([5.0, 2.0, 3.0], [2.0, 3.0, 5.0]):
        row = dict(zip(actions, values, strict=True))
        choices.expect_greedy(agents, row)
        for epsilon, expected in ((0.0, {choices.best_of(row)}), (1.0, set(actions))):
            learner, call = agents.knowing({"A": row}, epsilon), agents.act("A", epsilon)
            with situation(f"Epsilon is {epsilon:g}."), choices.given("A", row):
                if (drawn := set(choices.draw(learner, call, actions, 100))) != expected:
                    raise Failure(expected=f"{call} gives {expected}", actual=str(drawn))


@needs(after=[UPDATE, EXPLORES])
def test_q_learning_any_action(agents, passed):
    """A state or an action can be 0, or a tuple."""
    with relying_on(passed, UPDATE, EXPLORES):
        for actions, cause in (([0, 1, 2], choices.FALSY), ([(0, 1), (1, 0), (0, -1)], TUPLES)):
            expect_special(cause, partial(expect_any_action, agents), actions, plain=[1, 2, 3])
        learners.check_zeros(agents)
        learners.check_tuples(agents)


@needs(after=[UPDATE])
def test_q_learning_memory(agents, passed):
    """An agent has its Q-values to itself, and keeps them from one episode to the next."""
    with relying_on(passed, UPDATE):
        learners.check_memory(agents)


@needs(UPDATE)
def test_q_learning_settings(agents, rng):
    """update uses the current alpha and discount, and leaves the settings as they are."""
    check_current_settings(replace(agents, ordinary=True), rng)
