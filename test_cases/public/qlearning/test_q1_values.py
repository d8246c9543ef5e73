"""Question 1: reading values and a policy from the Q-values."""

from dataclasses import replace

from autograder.expect import expect_all, expect_close
from autograder.failures import (
    Blocked,
    Cause,
    Failure,
    NotWritten,
    StudentError,
    relying_on,
    situation,
)
from autograder.prerequisites import needs
from rlcourse.checks import choices
from rlcourse.checks.choices import FALSY, best_of, expect_answer, given
from rlcourse.checks.classic import METHODS, succeeds
from rlcourse.checks.learner import Settings, Step, q_name
from rlcourse.diagnosis.maximum import HIGH_START
from rlcourse.diagnosis.td import ROUNDED, roundings

# The makers in conftest.py, and the checks below, ask how these went.
CHARGED_ONCE = [
    "first_update",
    "value_is_best_q",
    "policy_is_best_action",
    "no_legal_action",
    "negative_values",
    "unseen_actions_count",
]
pytestmark = needs("agent_can_be_made", after=CHARGED_ONCE)

PLAIN = {"up": 2.0, "down": 5.0, "left": 3.0}
# Some of these count as false, and some print or hash alike.
ODD_STATES = [0, "0", "", (), -1, -2, (1, 2), (2, 1), "(1, 2)", 2.5, frozenset({1}), ((1,), "x")]
ODD_ACTIONS = [[1, 0, 2], ["Stop", "", "exit"], [frozenset({1}), frozenset(), frozenset({2})]]
TUPLE_ROW = {(0, 1): 2.0, (1, 0): 5.0, (-1, 0): 3.0}

MIN_FOR_MAX = Cause("min-for-max", "This is the smallest Q-value, not the largest.")
MEAN_FOR_MAX = Cause("mean-for-max", "This is the mean of the Q-values, not the largest.")
SUM_FOR_MAX = Cause("sum-for-max", "This is the sum of the Q-values, not the largest.")
VALUE_OF_OTHER_STATE = Cause("value-of-other-state", "This is the value of another state.")
IS_FOR_EQUALS = Cause(
    "is-for-equals", "Q-values are compared with `is`. Two equal numbers need `==` to tie."
)
TUPLES = Cause(
    "tuple-actions",
    "The code fails when the actions are tuples. `np.random.choice`, for example, cannot choose"
    " among tuples, but `random.choice` can.",
)


def workarounds(passed):
    """A mistake costs points once. Return the options with which agents then work around it."""
    methods = {"getValue": "value_is_best_q", "getPolicy": "policy_is_best_action"}
    broken = tuple(method for method, rule in methods.items() if not passed(rule))
    low_values = passed("negative_values") and passed("unseen_actions_count")
    return {
        "broken": broken,
        "pad_terminals": not passed("no_legal_action"),
        "lift_values": not passed("negative_values"),
        "skip_negative": not low_values,
        "supply_to_update": bool(broken) or not low_values,
    }


def because(cause, description="The same calls work on other values."):
    """A failure in the block is due to what is special there, since the plain case has passed."""
    return situation(description, cause, explains=StudentError)


def expect_target(learner, state, value):
    """With alpha = gamma = 1, a step into `state` is worth its reward plus that state's value."""
    (update,) = learner.adapter.update(Step("B", "go", 1, state))
    with situation(f"With alpha = gamma = 1, the grader called {update}."):
        _, actual = learner.ask(update, learner.adapter.read("B", "go"))
        expect_close(actual, 1 + value, "Q('B', 'go')")


def expect_best(agents, row, in_update=False, state="A"):
    """Hold getValue, getPolicy and the target of an update to the best Q-value of `row`."""
    table, value = {state: row, "B": {"go": None}}, row[best_of(row)] or 0.0
    learner = agents.knowing(table, epsilon=0.0)

    def afresh():  # reading an unseen Q-value may have put it into a Counter
        return agents.knowing(table, epsilon=0.0) if None in row.values() else learner

    with given(state, row):
        expect_close(learner.answer(agents.value(state)), value, f"getValue({state!r})")
        expect_answer(afresh(), agents.best(state), best_of(row))
        if in_update:
            expect_target(afresh(), state, value)


def check_plain_case(agents):
    """Judge the methods that work on plain values. Tell whether `update` is one of them."""
    for method in agents.broken:
        try:
            getattr(replace(agents, broken=()).knowing({"A": PLAIN}).agent, method)("A")
        except StudentError as error:
            if isinstance(error, NotWritten):  # no rule holds for a method that is missing
                raise
    if agents.broken == METHODS:
        raise Blocked("value_is_best_q")
    expect_best(agents, PLAIN)
    return agents.update_works and succeeds(lambda: expect_best(agents, PLAIN, in_update=True))


def expect_values(agents, rng):
    def expect_value(row):
        values, learner = list(row.values()), choices.knowing(agents, row, epsilon=1.0)
        mistakes = {
            MIN_FOR_MAX: min(values),
            MEAN_FOR_MAX: sum(values) / len(values),
            SUM_FOR_MAX: sum(values),
            VALUE_OF_OTHER_STATE: 500.0,
            ROUNDED: roundings(max(values)),
        }
        with given("A", row):
            actual = learner.answer(agents.value("A"))
            expect_close(actual, max(values), "getValue('A')", mistakes=mistakes)

    expect_all(expect_value, choices.rows(agents, rng))
    expect_all(expect_value, [agents.row([1 / n, 13 / n, 2 / n]) for n in (7, 17, 29)])


def test_value_is_best_q(tabular, rng):
    """getValue gives the largest Q-value among the legal actions."""
    if not tabular.can_be_given_values("getValue"):
        raise Blocked("first_update")
    tabular.or_else(lambda agents: expect_values(agents, rng), broken=("getPolicy",))


def test_policy_is_best_action(tabular, rng):
    """getPolicy gives the action with the largest Q-value, and never explores."""
    if not tabular.can_be_given_values("getPolicy"):
        raise Blocked("first_update")
    choices.check_greedy(tabular, rng)


def test_unseen_q_is_zero(tabular, rng):
    """A pair that this agent has never updated has Q = 0."""
    agents = replace(tabular, module=tabular.student.load(tabular.file))
    state = f"s{rng.randrange(100)}"
    shared = Cause(
        "learners-share-table",
        "What an agent learns is kept in the class or the module, so all agents share it.",
    )
    for description, cause in (
        ("The agent is new.", Cause("q-not-zero-at-start", "Every Q-value starts at 0.")),
        ("One agent learned, and then a second one was made.", shared),
    ):
        with situation(description, cause):
            agent = agents.new({state: ["up"]}).agent
            expect_close(agent.getQValue(state, "up"), 0, q_name(state, "up"))
        agents.knowing({state: {"up": 8.0}})


def test_reads_through_getQValue(tabular, rng):
    """getValue and getPolicy read Q-values only through getQValue."""
    check_plain_case(tabular)
    cause = Cause(
        "table-read-directly",
        "It reads your table directly, which cannot work for the approximate agent.",
    )
    with because(cause, "The grader replaced getQValue, as a subclass would."):
        for row in (PLAIN, tabular.row(rng.sample(range(1, 99), 5))):
            expect_best(replace(tabular, update_works=False), row)


def expect_terminal_answers(agents, rng, in_update):
    cause = Cause(
        "terminal-unhandled",
        "A terminal state is one with no legal actions, and it needs an answer of its own.",
    )
    for state, nothing in (("TERMINAL_STATE", ()), (f"end{rng.randrange(100)}", [])):
        learner = agents.new({"B": ["go"], state: nothing}, Settings(alpha=1.0, gamma=1.0))
        with because(cause, f"The legal actions of {state!r} are {nothing}."):
            expect_close(learner.answer(agents.value(state)), 0, f"getValue({state!r})")
            if not agents.pad_terminals:
                expect_answer(learner, agents.best(state), None)
            if in_update:
                expect_target(learner, state, 0)


def test_no_legal_action(tabular, rng):
    """With no legal action, the value is 0 and the policy is None."""
    expect_terminal_answers(tabular, rng, in_update=check_plain_case(tabular))


def test_negative_values(tabular, rng):
    """The best action is found however negative the Q-values are."""
    in_update = check_plain_case(tabular)
    with because(HIGH_START):
        for size in (1.0, 1e6, rng.randint(2, 9) * 1e30, 1e300):
            row = {"up": -3 * size, "down": -size, "left": -2 * size}
            if size < 1e38 or tabular.can_learn(row):  # a table of 32-bit floats is no mistake
                expect_best(tabular, row, in_update and tabular.can_learn(row))


@needs(after=["unseen_q_is_zero"])
def test_unseen_actions_count(tabular, rng, passed):
    """An action that was never tried has Q = 0, so it can be the best."""
    in_update = check_plain_case(tabular)
    cause = Cause(
        "unseen-actions-left-out",
        "An action with no Q-value yet, or with 0, is left out. Compare all the legal ones.",
    )
    for place in (2, 0, 1):
        values = [-1.0, -2.0] if place == 2 else [-rng.randint(1, 99) / 4 for _ in range(2)]
        values.insert(place, None)
        with relying_on(passed, "unseen_q_is_zero"), because(cause):
            expect_best(tabular, tabular.row(values), in_update)


@needs("policy_is_best_action", after=["reads_through_getQValue"])
def test_ties_break_randomly(tabular, rng, passed):
    """getPolicy picks evenly among the actions that tie for best."""
    try:
        choices.check_ties(tabular, rng)
    except Failure as failure:
        shared = replace(tabular, share_equal_values=True)
        if failure.status == "failed" and succeeds(lambda: choices.check_ties(shared, rng)):
            failure.cause = IS_FOR_EQUALS
        raise
    if passed("unseen_actions_count"):
        for values in ([None, None, None], [0.0, -1.0, None]):
            choices.expect_ties(tabular, tabular.row(values), draws=1000)
    if passed("reads_through_getQValue"):
        small, given_values = tabular.row([2e-7, 5e-7, 1e-7]), replace(tabular, update_works=False)
        choices.expect_greedy(given_values, small, choices.NEAR_VALUES_TIE)


def test_any_state_or_action(tabular, rng):
    """States and actions can be anything hashable."""
    in_update = check_plain_case(tabular)
    agents = replace(tabular, must_learn=tabular.can_learn(PLAIN))
    with because(Cause("keys-misused", f"Use states and actions only as keys. {FALSY}")):
        for actions in ODD_ACTIONS:
            for best in actions[:2]:
                row = {action: 5.0 if action == best else rng.randint(1, 4) for action in actions}
                expect_best(agents, row, in_update)
        values = rng.sample(range(2, 99), len(ODD_STATES))
        table = {s: {"up": 1.0, "down": q} for s, q in zip(ODD_STATES, values, strict=True)}
        agents.knowing(table)  # each state must keep its own values
        for state in (0, "", (), frozenset({1})):
            expect_best(agents, table[state], in_update, state)
    with because(TUPLES):
        expect_best(agents, TUPLE_ROW, in_update)
