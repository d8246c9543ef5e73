"""Checks of an outcome, such as winning. They run the code as it was handed in.

The other checks work around a mistake that has cost points. These do not, because what they say
must be true of the code itself. If one fails after such a mistake, it points to that mistake.
"""

from contextlib import contextmanager
from dataclasses import replace

from autograder.expect import expect_close, number
from autograder.failures import (
    Blocked,
    Cause,
    Failure,
    NotWritten,
    StudentError,
    relying_on,
    situation,
)
from autograder.judge.proxy import Call
from rlcourse.checks.learner import q_name
from rlcourse.checks.training import best_of_several
from rlcourse.checks.updates import check_example

# The checks of the methods that `update` may call.
VALUING = [
    "value_is_best_q",
    "policy_is_best_action",
    "reads_through_getQValue",
    "no_legal_action",
    "negative_values",
    "unseen_actions_count",
    "approximate_no_legal_action",
    "approximate_choices",
]
# All the checks whose mistakes can keep an agent from learning.
LEARNING = [
    *VALUING,
    "greedy_at_epsilon_zero",
    "uniform_at_epsilon_one",
    "explores_with_probability_epsilon",
    "action_follows_epsilon",
    "training_ends",
]
# A wrong way with ties does no harm to learning, but it may raise an exception.
EARLIER = [*LEARNING, "ties_break_randomly"]

WHAT_HAPPENED = {
    "failed": "Your code does not get this result.",
    "error": "Your code crashes when it plays.",
    "timeout": "Your code runs out of time when it plays.",
}
FORGETS = Cause(
    "forgets-each-episode", "What the agent has learned is lost when an episode starts."
)


def expect_learning(agents, attempt, passed, failure_of):
    """Fail unless `attempt(agents)` succeeds in one of several tries, with a right update."""
    with relying_on(passed, *VALUING, "ties_break_randomly"):
        learner = check_example(agents)
    expect_memory(learner)
    with pointing_to_first_cause(agents, attempt, failure_of):
        best_of_several(lambda: attempt(agents))


def expect_memory(learner):
    """Fail if the Q-values do not last from one episode to the next."""
    state, action = "A", learner.legal["A"][0]
    read = learner.adapter.read(state, action)
    with situation("The agent learned, and then the grader began a new episode.", FORGETS):
        before, _, after = learner.ask(read, Call("startEpisode", keep=False), read)
        expect_close(after, number(before, q_name(state, action)), q_name(state, action))


@contextmanager
def pointing_to_first_cause(agents, attempt, failure_of):
    """Run the block. If an earlier mistake explains its failure, report that it waits for that."""
    try:
        yield
    except (Blocked, NotWritten):
        raise
    except Failure as failure:
        failed = {rule: failure_of(rule) for rule in EARLIER if failure_of(rule)}
        earlier = {rule: how for rule, how in failed.items() if how.status != "blocked"}
        suspects = [rule for rule in earlier if _end_alike(earlier[rule], failure)]
        if failure.status == "failed" and not failure.cause:
            suspects = [rule for rule in earlier if rule in LEARNING]
        elif earlier and not suspects and _comes_from_choosing(failure, agents, attempt):
            suspects = list(earlier)
        if suspects:
            raise Blocked(suspects[0], WHAT_HAPPENED[failure.status]) from None
        raise


def _end_alike(one, other):
    """Tell whether both ran out of time, or crashed in the same line."""
    if one.status == other.status == "timeout":
        return True
    return one.place is not None and one.place == other.place


def _comes_from_choosing(failure, agents, attempt):
    """Tell whether an exception goes away when the agent's choice of actions is replaced."""
    if not isinstance(failure, StudentError):
        return False
    try:
        attempt(replace(agents, blind=True))
    except Failure as second:
        return second.error != failure.error
    return True
