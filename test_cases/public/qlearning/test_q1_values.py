"""Question 1: reading values and a policy from the Q-values."""

from choices import epsilon_greedy, expect_shares
from learners import DEFAULTS, ELSEWHERE, Learners, Step, given

from autograder.expect import is_close, show
from autograder.failures import relying_on, situation

ACTIONS = ["up", "down", "left", "right", "jump"]
THREE_WAY_TIE = {"up": 2.0, "down": 1.0, "left": 2.0, "right": 2.0}


def rows(rng, low=1, high=99):
    """Yield Q-values with one best action: first a tidy case, then the best in every place."""
    yield {"up": low + 1.0, "down": low + 4.0, "left": low + 2.0}
    for size in (1, 2, 5):
        values = [number / 4 for number in rng.sample(range(4 * low, 4 * high), size)]
        for turn in range(size):
            yield dict(zip(rng.sample(ACTIONS, size), values[turn:] + values[:turn], strict=True))
    yield {"up": low + 0.001, "down": low + 0.002, "left": low + 0.0}


def best_of(row):
    return max(row, key=lambda action: row[action] or 0)


def values_in_place(learners, learner):
    """An agent that cannot update, and does not call getQValue, cannot be given any Q-values."""

    def was_given_values(_):
        return learners.update_works or learner.agent.pinned_value_was_read is True

    return relying_on(was_given_values, "first_update")


def looks_ahead(learners):
    """Tell whether `update` passes on a plain next value. If not, update_rule charges for it."""
    if not learners.update_works:
        return False
    learner = learners.knowing({"A": {"up": 2.0, "down": 5.0, "left": 3.0}, "B": {"go": None}})
    learner.update(Step("B", "go", "A", 1))
    return is_close(learner.agent.getQValue("B", "go"), 6)


def expect_best(learners, row, cause, *, also_in_update):
    """Hold the value, the policy and an update's look-ahead to the best entry of `row`."""
    best, table = best_of(row), {"A": row, "B": {"go": None}}
    value = row[best] or 0.0
    # One agent for each question, since a look at a Q-value may leave a trace in a Counter.
    with given(row, cause):
        learners.knowing(table).expect_value("A", value)
        learners.knowing(table).expect_choice("getPolicy", "A", best)
        if also_in_update:
            learner, step = learners.knowing(table), Step("B", "go", "A", 1)
            with situation(f"With alpha = 1 and gamma = 1, the grader called {step}."):
                learner.update(step)
                learner.expect_q("B", "go", 1 + value)


def test_agent_can_be_made(student):
    """qlearningAgents.py loads, and a QLearningAgent can be made."""
    Learners(student, "QLearningAgent").fresh({})


def test_unseen_q_is_zero(tabular, rng):
    """A pair that this agent has never updated has Q = 0."""
    a, b = (f"s{number}" for number in rng.sample(range(100), 2))
    legal, workshop = {a: ["up", "down"], b: ["up", "down"]}, tabular.workshop()
    learner = tabular.fresh(legal, workshop=workshop)
    with situation("The agent is new."):
        learner.expect_q(a, "up", 0.0)
    if not tabular.update_works:
        return
    step = Step(a, "up", b, 8)
    learner.update(step)
    with situation(f"The only update was {step}.", "Each pair needs a Q-value of its own."):
        for state, action in ((a, "down"), (b, "up"), (b, "down")):
            learner.expect_q(state, action, 0.0)
    shared = "The table belongs to the class or the module, so all agents share it."
    with situation("One agent learned, and then a second one was made.", shared):
        tabular.fresh(legal, workshop=workshop).expect_q(a, "up", 0.0)


def test_value_is_best_q(tabular, rng):
    """getValue gives the largest Q-value among the legal actions."""
    for row in rows(rng):
        values = list(row.values())
        learner = tabular.knowing({"A": row, "B": {"up": 500.0}}, epsilon=1.0)
        with values_in_place(tabular, learner), given(row):
            learner.expect_value(
                "A",
                max(values),
                mistakes={
                    "This is the smallest Q-value, not the largest.": min(values),
                    "This is the mean of the Q-values, not the largest.": sum(values) / len(values),
                    "This is the sum of the Q-values, not the largest.": sum(values),
                    "This is the Q-value of another state.": 500.0,
                },
            )


def test_policy_is_best_action(tabular, rng):
    """getPolicy gives the action with the largest Q-value, and never explores."""
    cause = "getPolicy should compare every legal action exactly, and take no notice of epsilon."
    for row in rows(rng):
        learner = tabular.knowing({"A": row, "B": {"swim": 500.0}}, epsilon=1.0)
        with values_in_place(tabular, learner), given(row, cause):
            learner.expect_choice("getPolicy", "A", best_of(row))


def test_reads_through_getQValue(tabular, rng):
    """getValue and getPolicy read Q-values only through getQValue."""
    cause = "It reads your table directly, which cannot work for the approximate agent."
    for row in rows(rng):
        values = {("A", action): value for action, value in row.items()}
        learner = tabular.pinned({"A": list(row)}, values, DEFAULTS)
        with situation("The grader overrode getQValue in a subclass.", cause), given(row):
            learner.expect_value("A", max(row.values()))
            learner.expect_choice("getPolicy", "A", best_of(row))


def test_no_legal_action(tabular, rng):
    """With no legal action, the value is 0 and the policy is None."""
    cause = "A terminal state is one with no legal actions, and it needs an answer of its own."
    for state, nothing in (("TERMINAL_STATE", ()), (f"end{rng.randrange(100)}", [])):
        learner = tabular.fresh({"A": ["go"], state: nothing})
        with situation(f"The legal actions of {show(state)} are {nothing}.", cause):
            learner.expect_value(state, 0.0)
            learner.expect_choice("getPolicy", state, None)
            if tabular.update_works:
                step = Step("A", "go", state, 8)
                with situation(f"With {DEFAULTS}, the grader called {step}."):
                    learner.update(step)
                    learner.expect_q("A", "go", DEFAULTS.alpha * step.reward)


def test_negative_values(tabular, rng):
    """The best action is found however negative the Q-values are."""
    cause = "The search for the largest value starts from a number, and these lie below it."
    in_update = looks_ahead(tabular)
    for size in (1.0, 1e6, rng.randint(2, 9) * 1e30, 1e300):
        row = {"up": -3 * size, "down": -size, "left": -2 * size}
        kept = tabular.knowing({"A": row}).agent.getQValue("A", "down")
        if size < 1e38 or is_close(kept, -size):  # a table of 32-bit floats is no mistake
            expect_best(tabular, row, cause, also_in_update=in_update)


def test_unseen_actions_count(lenient_tabular, rng):
    """An action that was never tried has Q = 0, so it can be the best."""
    cause = "Only actions that are in the table are compared; compare all the legal ones."
    in_update = looks_ahead(lenient_tabular)
    for place in (2, 0, 1):
        values = [-1.0, -2.0] if place == 2 else [-rng.randint(1, 99) / 4 for _ in range(2)]
        values.insert(place, None)
        row = dict(zip(ACTIONS, values, strict=False))
        expect_best(lenient_tabular, row, cause, also_in_update=in_update)


def diagnose_ties(seen):
    if max(seen.values()) == 1:
        return "Ties always go the same way. Collect all the best actions, then draw one."
    return "Each of the tied actions, and no other, should have the same chance."


def expect_even_ties(learners, row, pairs, method="getPolicy"):
    with given(row):
        learner = learners.knowing({"A": row}, epsilon=0.0)
        expect_shares(learner, method, epsilon_greedy(row, 0), diagnose_ties, pairs)


def test_ties_break_randomly(lenient_tabular, rng, passed):
    """getPolicy picks evenly among the actions that tie for best."""
    top, worse = rng.randint(3, 99) / 2, rng.sample(ACTIONS, 3)
    ties = [THREE_WAY_TIE, {action: 1.0 if action in worse else top for action in ACTIONS}]
    if passed("unseen_actions_count"):
        ties += [dict.fromkeys(ACTIONS[:3]), {"up": 0.0, "down": -1.0, "left": None}]
    for row in ties:
        expect_even_ties(lenient_tabular, row, pairs=1200)


# Some of these count as false, and some print or hash alike.
ODD_STATES = [0, "0", "", (), -1, -2, (1, 2), (2, 1), "(1, 2)", 2.5, frozenset({1}), ((1,), "x")]
ODD_ACTIONS = [[1, 0, 2], ["Stop", "", "exit"], [frozenset({1}), frozenset(), frozenset({2})]]
ODD_CAUSE = "Use states and actions only as keys. 0, '' and () are valid ones, yet count as false."


def test_any_state_or_action(tabular, rng):
    """States and actions can be anything hashable."""
    for actions in ODD_ACTIONS:
        for best in actions[:2]:
            row = {action: 5.0 if action == best else rng.randint(1, 4) for action in actions}
            expect_best(tabular, row, ODD_CAUSE, also_in_update=False)

    values = dict(zip(ODD_STATES, rng.sample(range(2, 99), len(ODD_STATES)), strict=True))
    table = {state: {"up": 1.0, "down": value} for state, value in values.items()}
    with situation(f"The states are {', '.join(map(show, table))}.", ODD_CAUSE):
        learner = tabular.knowing(table | {"B": dict.fromkeys(range(len(table)))})
        in_update = looks_ahead(tabular)
        for action, (state, value) in enumerate(values.items()):
            with situation(f"With alpha = 1, {Step(state, 'down', ELSEWHERE, value)} was called."):
                learner.expect_q(state, "down", value)
                learner.expect_value(state, value)
                learner.expect_choice("getPolicy", state, "down")
                if in_update:
                    step = Step("B", action, state, 1)
                    with situation(f"With gamma = 1, {step} followed."):
                        learner.update(step)
                        learner.expect_q("B", action, 1 + value)
