"""Question 4: Q-learning."""

from collections import Counter
from itertools import product

import numpy as np
from problems import expect_array, numbers, tangle, with_optimum, worst

from autograder.chance import is_plausible
from autograder.expect import expect_close, shaped, show
from autograder.failures import Failure, relying_on, situation

DRAWS = 3000
TRIES = 5
RATES = [0.9, 0.5, 0.25, 0.125, 0.75, 0.625, 0.375]  # by the count of visits, from 0


def knowing(student, lab, draw, table, discount=0.5, epsilon=0.3):
    settings = {"discount": discount, "epsilon": epsilon, "seed": int(draw.integers(2**32))}
    return student.harness.learner_with(lab, np.array(table, float), **settings)


def test_learning_rate_falls(student, lab, draw):
    """The learning rate is the number of visits to the power of -0.7."""
    learner = knowing(student, lab, draw, [[0.0]])
    for visits in (1, 2, *draw.integers(3, 10_000, 3).tolist(), 10**6):
        expected = 1 / visits**0.7
        mistakes = {
            "The exponent is negative: the rate falls.": 1 / expected,
            "The exponent is -0.7, not -1.": 1 / visits,
            "`visits` already counts this visit.": 1 / (visits + 1) ** 0.7,
        }
        what = f"learning_rate({visits})"
        expect_close(learner.learning_rate(visits), expected, what, mistakes=mistakes, scale=1e-3)


def expect_updates(student, lab, draw, table, gamma, steps):
    learner, visits = knowing(student, lab, draw, table, gamma), Counter()
    student.harness.set_rates(learner, RATES)
    table = np.array(table, float)
    for step in steps:
        state, action, reward, next_state, terminated = step
        visits[state, action] += 1
        count, old, ahead = visits[state, action], table[state, action], table[next_state]
        alpha, best = RATES[count], 0.0 if terminated else ahead.max()

        def moved(rate, future):
            changed = table.copy()  # noqa: B023
            changed[state, action] += rate * (reward + future - old)  # noqa: B023
            return changed

        mistakes = {
            "The step terminated, so the next state is worth nothing.": (
                moved(alpha, gamma * ahead.max())
            ),
            "The visit has to be counted before the rate is asked for.": (
                moved(RATES[count - 1], gamma * best)
            ),
            "The rate has to come from self.learning_rate.": moved(count**-0.7, gamma * best),
            "The Q-value has not changed. Is the result stored?": table,
            "The discount is left out.": moved(alpha, best),
            "The next state is worth its best action, not the same action.": (
                moved(alpha, gamma * ahead[action])
            ),
        } | {
            f"Visits are counted for each pair of a state and an action, not {how}.": (
                moved(RATES[min(wrong, len(RATES) - 1)], gamma * best)
            )
            for how, wrong in (
                ("for each state", sum(n for (s, _), n in visits.items() if s == state)),
                ("all together", visits.total()),
            )
        }
        sum_ = f"{old:g} + {alpha:g} * ({reward:g} + {gamma:g} * {best:g} - {old:g})"
        with situation(
            f"The grader made learning_rate({count}) return {alpha:g}. With discount {gamma:g} and"
            f" self.q[{next_state}] = {ahead.tolist()},\nit called update{step}, which is visit"
            f" {count} of that pair."
        ):
            learner.update(*step)
            table = moved(alpha, gamma * best)
            expect_array(
                numbers(learner.q, table.shape, "self.q"),
                table,
                "self.q",
                lambda *pair: sum_ if pair == (state, action) else "",  # noqa: B023
                mistakes,
            )


def expect_learning(student, lab, draw, terminated):
    steps = [(0, action, 1.0, 1, terminated) for action in (0, 0, 1, 0)]
    steps.insert(1, (1, 1, -2.0, 1, terminated))
    expect_updates(student, lab, draw, [[2.0, 0.0], [5.0, 8.0]], 0.5, steps)
    for high in (40, -1):
        steps = [
            (*draw.integers(3, size=2).tolist(), float(draw.integers(-9, 9)), state, terminated)
            for state in draw.integers(3, size=len(RATES) - 1).tolist()
        ]
        table = draw.integers(-40, high, (3, 3)) / 4
        expect_updates(student, lab, draw, table, int(draw.integers(1, 10)) / 10, steps)


def test_update_rule(student, lab, draw):
    """update counts the pair's visit, and moves its Q-value at that visit's rate."""
    expect_learning(student, lab, draw, terminated=False)


def test_nothing_follows_the_end(student, lab, draw):
    """After a step that terminates, the target is the reward alone."""
    expect_learning(student, lab, draw, terminated=True)


def test_values_of_any_size(student, lab, draw, passed):
    """update and choose_action work on Q-values that are huge or far below 0."""
    for unit, cause in (
        (-1e12, "The search for the largest value starts from a number that is too high."),
        (1e12, "Q-values have no upper limit."),
    ):
        table = unit * draw.permuted(np.tile([1.0, 2.0, 3.0], (8, 1)), axis=1)
        with situation("Q-values can be of any size.", cause):
            expect_updates(student, lab, draw, table, 0.5, [(0, 0, unit, 1, False)])
        if passed("exploring"):
            learner = knowing(student, lab, draw, table, epsilon=0.0)
            for state, row in enumerate(table):
                with situation(f"self.q[{state}] is {row.tolist()}, and epsilon is 0.", cause):
                    action = learner.choose_action(state)
                    expect_close(action, int(row.argmax()), f"choose_action({state})")


def test_exploring(student, lab, draw):
    """choose_action draws from all actions with probability epsilon, and is greedy otherwise."""
    for size, epsilon in ((4, 0.0), (3, 1.0), (5, int(draw.integers(20, 40)) / 100)):
        row = (draw.permutation(size) - 9.0).tolist()
        learner = knowing(student, lab, draw, [[-value for value in row], row], epsilon=epsilon)
        chances = [epsilon / size + (1 - epsilon) * (value == max(row)) for value in row]
        with situation(f"self.q[1] is {row}, and epsilon is {epsilon:g}."):
            actions = shaped(student.harness.choices(learner, 1, DRAWS), list, "The actions")
            for action in actions:
                if type(action) is not int or not 0 <= action < size:
                    raise Failure(expected=f"an int from 0 to {size - 1}", actual=show(action))
            counts = [actions.count(action) for action in range(size)]
            if sum(counts) != DRAWS or not all(map(is_plausible, counts, [DRAWS] * size, chances)):
                raise Failure(
                    expected=f"shares near {np.round(chances, 2).tolist()} in {DRAWS} calls",
                    actual=f"shares of {[round(count / DRAWS, 2) for count in counts]}",
                    cause="Exploring happens with probability epsilon, and draws from all actions.",
                )
            pairs = Counter(zip(actions[::2], actions[1::2], strict=True))
            for a, b in product(range(size), repeat=2):
                if not is_plausible(pairs[a, b], DRAWS // 2, chances[a] * chances[b]):
                    cause = "Each call has to draw afresh."
                    raise Failure("The actions follow a pattern.", cause=cause)


def test_q_converges(student, lab, draw, passed):
    """In a noisy world, every Q-value ends up near Q*."""
    optimum = draw.permutation(3) + 4.0
    problem = with_optimum(tangle(draw, 3, 2, 0.5, going_on=[1.0]), draw, optimum)
    expected = problem.one_step(optimum)
    with relying_on(passed, "learning_rate_falls", "exploring"), situation(str(problem)):
        for _ in range(TRIES):
            seed = int(draw.integers(2**31))
            q = numbers(
                student.harness.learn(lab, tuple(problem), 100, 0.8, seed), (3, 2), "self.q"
            )
            if np.abs(q - expected).max() <= 0.25:
                return
        pair = worst(q, expected)
        raise Failure(
            f"Your learner took 10,000 steps with epsilon 0.8, {TRIES} times over.",
            expected=f"self.q{list(pair)} within 0.25 of Q* = {show(expected[pair])}",
            actual=show(q[pair]),
            cause="The parts pass alone. Does something change in a long run, such as epsilon?",
        )
