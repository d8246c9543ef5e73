"""What can make an MDP hard for an agent that handles a plain one. All three agents meet each."""

from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from autograder.failures import Cause, Failure, StudentError, situation
from rlcourse.checks.planning.iterations import ONE_TOO_FEW
from rlcourse.checks.planning.planners import ONE_TOO_MANY
from rlcourse.checks.planning.queries import policy_calls, q_calls, terminal_calls
from rlcourse.checks.planning.worlds import END
from rlcourse.diagnosis import backup
from rlcourse.diagnosis.maximum import HIGH_START

# The `worlds` fixture asks how these went.
BASICS = ["backup_rule", "exact_values", "uncertain_outcomes", "batch_iterations"]
ANSWERS = ["q_from_values", "policy_from_values", "terminal_policy"]

NO_ACTIONS = Cause(
    "max-of-no-actions",
    "The code fails in a terminal state, which has no actions to take the largest of.",
)

# After one of these mistakes in backup_rule, the other checks use worlds in which it is harmless.
WORKAROUNDS = {
    backup.NO_DISCOUNT: {"discount": 1.0},
    backup.DISCOUNTED_REWARD: {"discount": 1.0},
    backup.MISPLACED_DISCOUNT: {"discount": 1.0},
    backup.FIXED_DISCOUNT: {"discount": 0.9},
    backup.TERMINAL_VALUE: {"ends": False},
    NO_ACTIONS: {"ends": False},
}
# After one of these, they ask for that many more iterations.
MISCOUNTS = {ONE_TOO_FEW: 1, ONE_TOO_MANY: -1}


def calls_that_passed(world, passed):
    """Return the questions that the batch agent has answered rightly in a plain world."""
    calls = q_calls(world) if passed("q_from_values") else []
    if passed("policy_from_values"):
        calls += policy_calls(world)
        if passed("terminal_policy"):
            calls += terminal_calls(world)
    return calls


@contextmanager
def blaming(description, cause):
    """Give this cause to any wrong answer in the block, since the same code works elsewhere."""
    with situation(description, cause, explains=StudentError):
        try:
            yield
        except Failure as failure:
            if failure.status == "failed":
                failure.cause = cause
            raise


@contextmanager
def world_of_zeros(worlds, rng):
    """Give a world in which B's best action is worth exactly 0, and so are all of C's."""
    sketch = {"A": (-rng.randint(1, 9), [END]), "B": (0, ["A", "C", "A"]), "C": (0, ["B", "B"])}
    cause = Cause(
        "zero-taken-as-missing",
        "A Q-value of 0 is taken for no value at all, as by a test such as `if not best`.",
    )
    with blaming("In this MDP some of the best Q-values are 0.", cause):
        yield worlds.sketched(rng, sketch)


@contextmanager
def if_raised(kind, cause):
    """Give this cause to one kind of exception in the student's code."""
    try:
        yield
    except StudentError as error:
        if error.kind == kind:
            error.cause = cause
        raise


class Difficulty(NamedTuple):
    rule: str  # the check that charges the batch agent for it
    description: str
    cause: str
    changes: list[dict]  # each gives a kind of world that has this difficulty

    def kinds(self, worlds):
        return [replace(worlds, **change) for change in self.changes]

    def blamed(self):
        return blaming(self.description, self.cause)


TINY_REWARDS = Difficulty(
    "exact_values",
    "In this MDP the rewards are tiny.",
    Cause(
        "small-numbers-lost",
        "Small numbers are lost: values are rounded, or the planning stops at a tolerance.",
    ),
    [{"scale": 1e-10, "slack": 0.0}],
)
STEP_REWARDS = Difficulty(
    "reward_of_each_step",
    "In this MDP a reward depends on the action and on the next state too.",
    Cause(
        "reward-by-state-only",
        "The reward is taken to depend only on the state. Ask getReward about each outcome,"
        " with its own action and next state.",
    ),
    [{"step_rewards": True}],
)
NEGATIVE_REWARDS = Difficulty(
    "negative_rewards",
    "In this MDP all rewards are negative.",
    HIGH_START,
    [{"scale": -1.0}, {"scale": -1e12}],
)
NUMBERED_STATES = Difficulty(
    "any_states",
    "In this MDP the states are numbers, and the terminal ones do not come first.",
    Cause(
        "terminal-by-name",
        "A state is told apart by its name or its place. Ask the MDP whether it is terminal.",
    ),
    [{"renamed": True, "ends_later": True}],
)
ODD_ACTIONS = Difficulty(
    "any_states",
    "In this MDP the actions are numbers or tuples.",
    Cause(
        "actions-misused",
        "The code fails for actions that are not words. An action such as 0 or () counts as"
        " false, and numpy takes a tuple for a row of numbers.",
    ),
    [{"actions": (0, 1, 2)}, {"actions": ((), (0, 1), (1, 0))}],
)
UNREACHED_STATE = Difficulty(
    "unreached_state",
    "In this MDP nothing leads to the state 'Z'.",
    Cause(
        "unreached-state-forgotten",
        "A state that nothing leads to is forgotten. Every one of getStates() counts.",
    ),
    [{"unreached": True}],
)
DIFFICULTIES = [
    TINY_REWARDS,
    STEP_REWARDS,
    NEGATIVE_REWARDS,
    NUMBERED_STATES,
    ODD_ACTIONS,
    UNREACHED_STATE,
]
COPING = list(dict.fromkeys(difficulty.rule for difficulty in DIFFICULTIES))
