"""Question 2: the agent."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from autograder.chance import is_plausible
from autograder.expect import NO_RETURN, array, expect_close, shaped, show
from autograder.failures import Failure, situation

DRAWS = 4000


@pytest.fixture
def knowing(student, lab, rng):
    """Make an agent, and fill its table."""

    def make(table, **settings):
        settings["seed"] = rng.getrandbits(32)
        return student.harness.agent_with(lab, np.array(table, float), settings)

    return make


def table_of(agent, shape):
    return array(agent.q, shape, "self.q")


def ask(student, agent, method, states, n_actions):
    answers = shaped(student.harness.choices(agent, method, states), list, "The list of actions")
    if len(answers) != len(states):
        raise Failure("The list of actions has the wrong length.")
    for answer in answers:
        if type(answer) is not int or not 0 <= answer < n_actions:
            cause = "It should return the action's number, out of self.n_actions."
            raise Failure(
                expected=f"{method} returns an int from 0 to {n_actions - 1}",
                actual=show(answer),
                cause=NO_RETURN if answer is None else cause,
            )
    return answers


def test_table_starts_at_zero(student, lab, rng):
    """A new agent has its own table self.q: a numpy array of floats, all 0."""
    for shape in ((3, 2), (3, 2), (rng.randint(70, 99), rng.randint(5, 7))):
        with situation(f"The grader made QTableAgent{shape}."):
            agent = lab.QTableAgent(*shape)
            if not student.has(agent, "q"):
                raise Failure("It has no table.", cause="__init__ has to set self.q.")
            if not isinstance(table := agent.q, np.ndarray):
                raise Failure(expected="self.q is a numpy array", actual=show(table))
            if table.dtype.kind != "f" or table.dtype.itemsize < 4:
                cause = "Q-values are fractions, and a table of this type would round them."
                raise Failure(expected="dtype float64", actual=f"dtype {table.dtype}", cause=cause)
            if array(table, shape, "self.q").any():
                raise Failure(expected="every Q-value is 0", actual=show(table.max()))
            student.harness.spoil(agent)


def expect_greedy(student, knowing, table, cause, repeats=1):
    agent = knowing(table)
    for state, row in enumerate(table):
        with situation(f"self.q[{state}] is {row}."):
            for action in ask(student, agent, "greedy_action", [state] * repeats, len(row)):
                if action != row.index(max(row)):
                    raise Failure(
                        expected=f"greedy_action({state}) = {row.index(max(row))}",
                        actual=f"greedy_action({state}) = {action}",
                        cause=cause,
                    )


def test_greedy_action(student, knowing, rng):
    """greedy_action returns the action with the largest Q-value, and never explores."""
    cause = "It should be the position of the largest value in that state's row."
    expect_greedy(student, knowing, [[1.0, 3.0, 2.0, 0.0], [0.5, 0.25, 0.0, 1.0]], cause, 20)
    for size in (2, 4, 6):
        table = [[value / 1024 for value in rng.sample(range(-9, 9), size)] for _ in range(8)]
        expect_greedy(student, knowing, table, cause)
    expect_greedy(student, knowing, [[-3.0, -1.0, -2.0]], "The largest value can be below 0.")


def test_ties_take_the_lowest(student, knowing, rng):
    """When several actions tie for best, greedy_action returns the lowest."""
    table = [[0.0] * 4, [0.0, 2.0, 1.0, 2.0], *(rng.sample([-1.0, -3.0] * 2, 4) for _ in range(4))]
    expect_greedy(student, knowing, table, "In this lab, a tie goes to the lowest action.", 20)


def diagnose(epsilon, shares, best):
    if epsilon == 0:
        return "It explores although epsilon is 0. Is the comparison the wrong way round?"
    if shares[best] == 1:
        return "It never explores."
    if any(share == 0 for action, share in enumerate(shares) if action != best):
        return "Exploring leaves out some of the self.n_actions actions."
    if abs(shares[best] - (1 - epsilon)) < 0.03:
        return "Exploring leaves out the greedy action; it should draw from all of them."
    return "The chance of exploring is not the agent's current self.epsilon."


def test_exploring(student, knowing, rng):
    """choose_action draws from all actions with probability epsilon, and is greedy otherwise."""
    for size, epsilons in ((4, (0.0, 1.0, rng.randint(20, 40) / 100)), (6, (0.7,))):
        row = [float(value) for value in rng.sample(range(1, 9), size)]
        best = row.index(max(row))
        agent = knowing([[-value for value in row], row], epsilon=0.5, min_epsilon=0.0)
        for epsilon in epsilons:
            agent.epsilon = epsilon
            chances = [epsilon / size + (1 - epsilon) * (a == best) for a in range(size)]
            with situation(f"self.q[1] is {row}, and self.epsilon is {epsilon:g}."):
                actions = ask(student, agent, "choose_action", [1] * DRAWS, size)
                counts = Counter(actions)
                if not all(is_plausible(counts[a], DRAWS, chances[a]) for a in range(size)):
                    shares = [counts[action] / DRAWS for action in range(size)]
                    raise Failure(
                        expected=f"shares near {np.round(chances, 2).tolist()} in {DRAWS} calls",
                        actual=f"shares of {np.round(shares, 2).tolist()}",
                        cause=diagnose(epsilon, shares, best),
                    )
                repeats = sum(first == second for first, second in list(pairwise(actions))[::2])
                if not is_plausible(repeats, DRAWS // 2, sum(chance**2 for chance in chances)):
                    cause = "Each call has to draw afresh."
                    raise Failure("The actions follow a pattern.", cause=cause)


def expect_update(agent, table, alpha, gamma, step, named=True):
    state, action, reward, next_state, terminated = step
    table = np.array(table, float)
    old, ahead = table[state, action], table[next_state]
    best = 0.0 if terminated else ahead.max()

    def towards(target):
        return old + alpha * (target - old)

    mistakes = {
        "The step terminated, so the next state is worth nothing.": (
            towards(reward + gamma * ahead.max())
        ),
        "The discount is left out.": towards(reward + best),
        "Only the next state's value is discounted, not the reward.": (
            towards(gamma * (reward + best))
        ),
        "The next state's value is left out, or its search starts too high.": towards(reward),
        "The old value is not subtracted from the target.": old + alpha * (reward + gamma * best),
        "The learning rate is left out.": reward + gamma * best,
        "The step replaces the old value, and should be added to it.": (
            alpha * (reward + gamma * best - old)
        ),
        "The next state is worth its best action, not the same action.": (
            towards(reward + gamma * ahead[action])
        ),
        "The next state is worth its largest Q-value, not that action's number.": (
            towards(reward + gamma * ahead.argmax())
        ),
        "The maximum is over this state, not the next.": (
            towards(reward + gamma * table[state].max())
        ),
        "The Q-value has not changed. Is the result stored?": old,
    }
    with situation(
        f"With alpha {alpha:g}, gamma {gamma:g} and self.q[{next_state}] = {ahead.tolist()},"
        f" the grader called update{step}."
    ):
        agent.update(*step)
        after = table_of(agent, table.shape)
        expect_close(
            float(after[state, action]),
            towards(reward + gamma * best),
            f"self.q[{state}, {action}]",
            working=f"{old:g} + {alpha:g} * ({reward:g} + {gamma:g} * {best:g} - {old:g})",
            mistakes=mistakes if named else {},
            scale=max(1.0, abs(old), abs(best), abs(reward)),
        )
        after[state, action] = old
        if not np.allclose(after, table, rtol=1e-6, atol=0):
            cause = "An update changes only the entry for its own state and action."
            raise Failure("Other entries of the table changed.", cause=cause)


def expect_updates(knowing, rng, terminated):
    table = [[2.0, 0.0, 3.0], [5.0, 8.0, 4.0]]
    step = (0, 0, 1.0, 1, terminated)
    expect_update(knowing(table, alpha=0.25, gamma=0.5), table, 0.25, 0.5, step)
    for low, high in ((-9, 9), (-9, -1), (-90, 90)) * 3:
        table = [[rng.randint(4 * low, 4 * high) / 4 for _ in range(4)] for _ in range(3)]
        alpha, gamma = rng.randint(1, 10) / 10, rng.randint(0, 10) / 10
        state, next_state = rng.randrange(3), rng.randrange(3)
        step = (state, rng.randrange(4), rng.randint(low, -low) / 2, next_state, terminated)
        agent = knowing(table)
        agent.alpha, agent.gamma = alpha, gamma
        expect_update(agent, table, alpha, gamma, step)


def test_update_rule(knowing, rng):
    """update moves one Q-value towards the reward plus the discounted best next Q-value."""
    expect_updates(knowing, rng, terminated=False)


def test_nothing_follows_the_end(knowing, rng):
    """After a step that terminates, the target is the reward alone."""
    expect_updates(knowing, rng, terminated=True)


def test_values_of_any_size(student, knowing, rng):
    """greedy_action and update work on Q-values that are huge, tiny or far below 0."""
    for unit, cause in (
        (-1e12, "The search for the largest value starts from a number that is too high."),
        (1e12, "Q-values have no upper limit."),
        (1e-12, "Values that differ, however little, are not tied."),
    ):
        table = [[value * unit for value in rng.sample(range(1, 9), 4)] for _ in range(8)]
        expect_greedy(student, knowing, table, cause)
        with situation("Q-values can be of any size.", cause):
            agent = knowing(table, alpha=0.25, gamma=0.5)
            expect_update(agent, table, 0.25, 0.5, (0, 0, unit / 8, 1, False), named=False)


def test_epsilon_decays(lab, rng):
    """decay_epsilon multiplies epsilon by epsilon_decay, down to min_epsilon."""
    for epsilon, decay, floor in ((0.8, 0.5, 0.15), (1.0, rng.randint(60, 80) / 100, 0.4)):
        agent = lab.QTableAgent(2, 2, epsilon=epsilon, epsilon_decay=decay, min_epsilon=floor)
        for _ in range(6):
            mistakes = {
                "Epsilon has not changed. Is the result stored?": epsilon,
                "Epsilon must never end up below self.min_epsilon.": epsilon * decay,
                "self.min_epsilon is a floor, not a ceiling.": min(floor, epsilon * decay),
                "The factor is self.epsilon_decay, which is not always 0.995.": epsilon * 0.995,
            }
            with situation(f"Epsilon is {epsilon:g}, its decay {decay:g} and its floor {floor:g}."):
                agent.decay_epsilon()
                epsilon = floor if epsilon * decay < floor else epsilon * decay
                expect_close(agent.epsilon, epsilon, "self.epsilon", mistakes=mistakes)
