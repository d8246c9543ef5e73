"""Question 2: exploring."""

from dataclasses import replace
from functools import partial

from choices import epsilon_greedy, expect_shares
from learners import Learner, Settings, given, q_name
from pictures import q_grids
from practice import best_of_several
from test_q1_values import ODD_ACTIONS, ODD_CAUSE, THREE_WAY_TIE, best_of, expect_even_ties, rows

from autograder.expect import same, show
from autograder.failures import Failure, NotWritten, StudentError, relying_on, situation
from rlcourse.solvers.grid_values import GridValues
from rlcourse.worlds.gridworld import Gridworld

TRAINING_STEPS = 4000

# Each row comes with the rule of question 1 that charges for the same slip in getPolicy.
LOW_ROWS = [
    ("negative_values", {"up": -3e30, "down": -1e30, "left": -2e30}),
    ("unseen_actions_count", {"up": -1.0, "down": None, "left": -2.0}),
    ("unseen_actions_count", {"up": None, "down": 2.0, "left": 0.0}),
]
LOW_CAUSE = "getAction departs from the policy where Q-values are negative, 0 or never updated."


def pacman_row(rng, size=4):
    actions = ["Stop", *rng.sample(["North", "South", "East", "West"], size - 1)]
    return dict(
        zip(rng.sample(actions, size), map(float, rng.sample(range(1, 10), size)), strict=True)
    )


def diagnose(row, epsilon, seen):
    """Name the way of exploring that comes closest to the shares that were seen."""
    best = seen[best_of(row)]
    if epsilon == 0:
        return "It explores although epsilon is 0. Is the coin missing, or the wrong way round?"
    if None in row.values():
        return "Exploring should treat the tried and the untried actions alike."
    if best == 1:
        return "It never explores."
    if any(share == 0 for action, share in seen.items() if action != best_of(row)):
        return "Exploring leaves out some of the legal actions."
    expected = epsilon_greedy(row, epsilon)[best_of(row)]
    if abs(best - (1 - epsilon)) < 0.03 < abs(best - expected):
        return "Exploring leaves out the best action; it should draw from all of them."
    if epsilon == 1 or abs(best - expected) < 0.01:
        return "Exploring should give every legal action the same chance."
    return "The chance of exploring is not the agent's current self.epsilon."


def expect_epsilon_greedy(learner, row, epsilon, **how):
    with situation(f"Epsilon is {epsilon:g}."), given(row):
        shares = epsilon_greedy(row, epsilon)
        expect_shares(learner, "getAction", shares, partial(diagnose, row, epsilon), **how)


def expect_greedy_at_low_values(learners, passed):
    for rule, row in LOW_ROWS:
        if passed(rule):
            with situation("Epsilon is 0.", LOW_CAUSE), given(row):
                learner = learners.knowing({"A": row}, epsilon=0.0)
                learner.expect_choice("getAction", "A", best_of(row))


def test_greedy_at_epsilon_zero(lenient_tabular, rng, passed):
    """With epsilon 0, getAction always follows the policy."""
    for row in rows(rng):
        expect_epsilon_greedy(lenient_tabular.knowing({"A": row}, epsilon=0.0), row, 0, pairs=100)
    expect_greedy_at_low_values(lenient_tabular, passed)
    if passed("any_state_or_action"):
        for first, falsy, _ in ODD_ACTIONS:
            row = {first: 1.0, falsy: 2.0}
            with situation("Epsilon is 0.", ODD_CAUSE), given(row):
                learner = lenient_tabular.knowing({"A": row}, epsilon=0.0)
                learner.expect_choice("getAction", "A", falsy)
    if passed("ties_break_randomly"):
        with situation("Epsilon is 0."):
            expect_even_ties(lenient_tabular, THREE_WAY_TIE, pairs=1000, method="getAction")


def test_uniform_at_epsilon_one(lenient_tabular, rng, passed):
    """With epsilon 1, every legal action is equally likely, the best one included."""
    half_tried = {"tried": rng.randint(1, 9) * 1.0, "untried": None}
    for row, pairs in ((pacman_row(rng), 3000), (half_tried, 1000), ({"exit": 1.0}, 10)):
        learner = lenient_tabular.knowing({"A": row}, epsilon=1.0)
        expect_epsilon_greedy(learner, row, 1, pairs=pairs)
    if passed("any_state_or_action") and passed("greedy_at_epsilon_zero"):
        for actions in ODD_ACTIONS:
            row = dict(zip(actions, (3.0, 1.0, 2.0), strict=True))
            learner = lenient_tabular.knowing({"A": row}, epsilon=1.0)
            expect_epsilon_greedy(learner, row, 1, pairs=200)


def test_explores_with_probability_epsilon(lenient_tabular, rng, passed):
    """In between, getAction explores with probability epsilon."""
    with relying_on(passed, "greedy_at_epsilon_zero", "uniform_at_epsilon_one"):
        for epsilon in (rng.randint(60, 80) / 100, rng.randint(15, 35) / 100, 0.04):
            row = pacman_row(rng)
            expect_epsilon_greedy(lenient_tabular.knowing({"A": row}, epsilon), row, epsilon)


def test_action_follows_epsilon(lenient_tabular, rng, passed):
    """getAction uses the current epsilon, and leaves it as it is."""
    row = {"up": 1.0, "down": rng.randint(3, 9) * 1.0, "left": 2.0}
    cause = "The chance of exploring is not the agent's current self.epsilon."
    for by_setter in (True, False):
        for before, after in ((1.0, 0.0), (0.0, 1.0)):
            learner = lenient_tabular.knowing({"A": row}, epsilon=before)
            learner.agent.getAction("A")
            learner.change(by_setter=by_setter, epsilon=after)
            # Only whether it explores at all is asked here; the checks above ask how.
            explored = any(not same(a, "down") for a in learner.answers("getAction", "A", 80))
            if explored != bool(after):
                with relying_on(passed, "greedy_at_epsilon_zero", "uniform_at_epsilon_one"):
                    raise Failure(
                        f"While the agent ran, its epsilon went from {before:g} to {after:g}.",
                        expected="it explores" if after else "it always takes the best action",
                        actual="it explored" if explored else "it took the best action 80 times",
                        cause=cause,
                    )
            with situation("The agent chose 80 actions."):
                learner.expect_unchanged("epsilon")


def answer_to(method, state):
    try:
        return show(method(state))
    except NotWritten:
        raise
    except StudentError as error:
        return error.kind


def test_no_action_to_take(lenient_tabular, rng, passed):
    """With no legal action, getAction gives None, whatever epsilon is."""
    learners = replace(lenient_tabular, pad_terminals=False)
    cause = "There is nothing to draw from in a terminal state; deal with that case first."
    for state, nothing in (("TERMINAL_STATE", ()), (f"end{rng.randrange(100)}", [])):
        for epsilon in (1.0, 0.0):
            learner = learners.fresh({"A": ["go"], state: nothing}, Settings(epsilon=epsilon))
            agent = learner.agent
            with situation("The only legal action of 'A' is 'go'."):
                learner.expect_choice("getAction", "A", "go")
            charged = not passed("no_legal_action")
            if charged and answer_to(agent.getAction, state) == answer_to(agent.getPolicy, state):
                continue  # it only hands on getPolicy's fault
            with situation(f"Epsilon is {epsilon:g}, and {show(state)} has no actions.", cause):
                learner.expect_choice("getAction", state, None)


def expect_value_iteration(learners, grid):
    """Train, then follow the agent's own best actions from the start, as it mostly has."""
    world = Gridworld(grid)
    world.setNoise(0)
    settings = Settings(alpha=0.5, gamma=0.9, epsilon=0.8)
    harness = learners.student.harness
    agent = learners.workshop().for_gridworld(grid, settings._asdict())
    harness.train_in_gridworld(agent, grid, TRAINING_STEPS)
    legal = {state: world.getPossibleActions(state) for state in world.getStates()}
    learner = Learner(harness, agent, legal, settings)
    exact = GridValues(world.grid, world.noise, world.livingReward, 0.9, sweeps=20)
    state = world.getStartState()
    while legal[state]:
        values = learner.q_values_in(state)
        action = legal[state][values.index(max(values))]
        expected = exact.getValue(state)
        gaps = (abs(max(values) - expected), expected - exact.getQValue(state, action))
        if max(gaps) > 0.05 * expected:
            raise Failure(
                f"With {settings}, your agent took {TRAINING_STEPS} steps in a grid with no noise.",
                expected=f"a best Q-value near value iteration's {expected:.3f} in {state}",
                actual=f"{q_name(state, action)} = {max(values):.3f}",
                cause="The agent does not get to the best exit often enough; see how it explores.",
                grids=q_grids(world, learner, {(state, exact.getPolicy(state)): expected}),
            )
        state = world.getTransitionStatesAndProbs(state, action)[0][0]


def test_learns_gridworld(lenient_tabular, grid, passed):
    """After training, the Q-values along the best path resemble value iteration's."""
    with relying_on(passed, "greedy_at_epsilon_zero", "uniform_at_epsilon_one"):
        best_of_several(lambda: expect_value_iteration(lenient_tabular, grid))
