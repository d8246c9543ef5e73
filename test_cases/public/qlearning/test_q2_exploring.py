"""Question 2: exploring."""

from dataclasses import replace

from outcomes import EARLIER, expect_learning
from test_q1_values import CHARGED_ONCE, ODD_ACTIONS, PLAIN, TUPLE_ROW, TUPLES, because

from autograder.expect import same
from autograder.failures import Blocked, Cause, Failure, relying_on, situation
from autograder.judge.proxy import Call
from autograder.prerequisites import needs
from rlcourse.checks import choices
from rlcourse.checks.choices import FALSY, best_of, expect_answer, expect_epsilon_greedy, given
from rlcourse.checks.classic import METHODS, change, expect_unchanged
from rlcourse.checks.learner import Settings
from rlcourse.checks.training import expect_best_path

EXPLORING = ["greedy_at_epsilon_zero", "uniform_at_epsilon_one"]
pytestmark = needs("agent_can_be_made", after=[*CHARGED_ONCE, *EXPLORING])

GET_ACTION = Call("getAction", ("A",))
LOW = Cause(
    "action-not-from-policy",
    "getAction does not follow the policy where Q-values are negative, 0 or never updated.",
)
# Each row comes with the check of question 1 that charges for the same mistake in getPolicy.
SPECIAL_ROWS = [
    ("negative_values", {"up": -3e30, "down": -1e30, "left": -2e30}, LOW),
    ("unseen_actions_count", {"up": -1.0, "down": None, "left": -2.0}, LOW),
    ("unseen_actions_count", {"up": None, "down": 2.0, "left": 0.0}, LOW),
    *(("any_state_or_action", {a: 1.0, falsy: 2.0}, FALSY) for a, falsy, _ in ODD_ACTIONS),
    ("any_state_or_action", TUPLE_ROW, TUPLES),
]


def pacman_row(rng):
    actions = rng.sample(["North", "South", "East", "West"], 3)
    actions.insert(rng.randint(1, 2), "Stop")  # at an end, its absence would look like a bad range
    return dict(zip(actions, map(float, rng.sample(range(1, 10), 4)), strict=True))


def share_not_best(learner, draws):
    answers = learner.ask(GET_ACTION._replace(times=draws))
    return sum(not same(answer, best_of(PLAIN)) for answer in answers) / draws


def expect_greedy_in_special_rows(agents, passed):
    for rule, row, cause in SPECIAL_ROWS:
        if passed(rule):
            with because(cause, "Epsilon is 0."), given("A", row):
                expect_answer(agents.knowing({"A": row}, epsilon=0.0), GET_ACTION, best_of(row))


@needs(after=["ties_break_randomly", "any_state_or_action"])
def test_greedy_at_epsilon_zero(tabular, rng, passed):
    """With epsilon 0, getAction always follows the policy."""
    for row in choices.rows(tabular, rng):
        expect_epsilon_greedy(tabular, row, 0, draws=100)
    expect_greedy_in_special_rows(tabular, passed)
    if passed("ties_break_randomly"):
        with situation("Epsilon is 0."):
            choices.expect_ties(tabular, tabular.row([2.0, 1.0, 2.0, 2.0]), GET_ACTION)


@needs(after=["any_state_or_action"])
def test_uniform_at_epsilon_one(tabular, rng, passed):
    """With epsilon 1, every legal action is equally likely, the best one included."""
    expect_epsilon_greedy(tabular, pacman_row(rng), 1)
    expect_epsilon_greedy(tabular, {"tried": rng.randint(1, 9), "untried": None}, 1, draws=1000)
    expect_epsilon_greedy(tabular, {"exit": 1.0}, 1, draws=20)
    if passed("any_state_or_action") and passed("greedy_at_epsilon_zero"):
        for actions in ODD_ACTIONS:
            row = dict(zip(actions, (3.0, 1.0, 2.0), strict=True))
            expect_epsilon_greedy(tabular, row, 1, draws=400)
        with because(TUPLES):
            expect_epsilon_greedy(tabular, TUPLE_ROW, 1, draws=400)


def test_explores_with_probability_epsilon(tabular, rng, passed):
    """In between, getAction explores with probability epsilon."""
    epsilons = (rng.randint(60, 80) / 100, rng.randint(15, 35) / 100, 0.04)
    if passed("uniform_at_epsilon_one"):
        with relying_on(passed, "greedy_at_epsilon_zero"):
            for epsilon in epsilons:
                expect_epsilon_greedy(tabular, pacman_row(rng), epsilon)
        return
    # How it explores has cost points already, so only how often it does is judged here.
    own, *shares = (share_not_best(tabular.knowing({"A": PLAIN}, e), 9000) for e in (1, *epsilons))
    if own < 0.3 or any(abs(s - e * own) > 0.04 for s, e in zip(shares, epsilons, strict=True)):
        raise Blocked("uniform_at_epsilon_one")


def test_action_follows_epsilon(tabular, passed):
    """getAction uses the current epsilon, and leaves it as it is."""
    for by_setter in (True, False):
        for before, after in ((1.0, 0.0), (0.0, 1.0)):
            learner = tabular.knowing({"A": PLAIN}, epsilon=before)
            learner.ask(GET_ACTION)
            change(learner, "epsilon", after, by_setter=by_setter)
            if (explored := share_not_best(learner, 80) > 0) != bool(after):
                with relying_on(passed, *EXPLORING):
                    raise Failure(
                        f"While the agent ran, its epsilon went from {before:g} to {after:g}.",
                        expected="it explores" if after else "it always takes the best action",
                        actual="it explored" if explored else "it took the best action 80 times",
                        cause=choices.NOT_EPSILON,
                    )
            with situation("The agent chose 80 actions."):
                expect_unchanged(learner.agent, learner.settings, ["epsilon"])


def test_no_action_to_take(tabular, rng):
    """With no legal action, getAction gives None, whatever epsilon is."""
    if tabular.pad_terminals:  # judge getAction alone
        tabular = replace(tabular, pad_terminals=False, broken=METHODS)
    cause = Cause(
        "draws-in-terminal-state",
        "There is nothing to draw from in a terminal state. Deal with that case first.",
    )
    for state, nothing in (("TERMINAL_STATE", ()), (f"end{rng.randrange(100)}", [])):
        for epsilon in (1.0, 0.0):
            learner = tabular.new({"A": ["go"], state: nothing}, Settings(epsilon=epsilon))
            tabular.teach(learner, {})
            with situation("The only legal action of 'A' is 'go'."):
                choices.draw(learner, GET_ACTION, ["go"], 8)
            with because(cause, f"Epsilon is {epsilon:g}, and {state!r} has no actions."):
                expect_answer(learner, tabular.act(state, epsilon), None)


@needs("update_rule", after=EARLIER)
def test_learns_gridworld(own_tabular, grid, passed, failure_of):
    """After training, the Q-values along the best path resemble value iteration's."""
    expect_learning(own_tabular, lambda agents: expect_best_path(agents, *grid), passed, failure_of)
