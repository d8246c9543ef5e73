"""Checks of greedy choice and of exploration.

Random choices are judged by how often each comes up, never by their order.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from itertools import product
from typing import Any

from autograder.chance import is_plausible
from autograder.evidence import Evidence
from autograder.expect import NO_RETURN, expect_all, same, show
from autograder.failures import Cause, Failure, situation
from autograder.judge.proxy import Call
from rlcourse.checks.learner import Adapter, Learner, Row
from rlcourse.diagnosis.maximum import ALWAYS_FIRST_ACTION, ALWAYS_LAST_ACTION, WORST_ACTION

Shares = Mapping[Hashable, float]

DRAWS = 6000
FALSY = Cause(
    "falsy-state-or-action",
    "A state or action such as 0, '' or () is valid, although it counts as false.",
)
NOT_EPSILON = Cause("fixed-epsilon", "The chance of exploring is not the agent's current epsilon.")
UNEVEN = Cause("uneven-exploring", "Exploring should give every legal action the same chance.")
NEAR_VALUES_TIE = Cause(
    "near-values-tie",
    "Q-values that differ only a little are treated as equal. Do not round them.",
)
GREEDY_EXPLORES = Cause(
    "greedy-explores", "The answer changes from call to call. The greedy action never explores."
)
EXPLORES_AT_ZERO = Cause(
    "explores-at-zero",
    "It explores although epsilon is 0. Is the coin missing, or the wrong way round?",
)
NEVER_EXPLORES = Cause("never-explores", "It never explores at this epsilon.")
SKIPS_FIRST = Cause(
    "explores-without-first", "Exploring leaves out the first action. Positions count from 0."
)
SKIPS_LAST = Cause(
    "explores-without-last", "Exploring leaves out the last action. Check where your range ends."
)
SKIPS_BEST = Cause(
    "explores-without-best",
    "Exploring leaves out the best action. It should draw from all of them.",
)
SKIPS_SOME = Cause("explores-some-actions", "Exploring leaves out some of the legal actions.")
BY_TRIED = Cause(
    "explores-by-tried", "Exploring should treat the tried and the untried actions alike."
)


def rows(adapter: Adapter, rng: random.Random) -> Iterator[Row]:
    """Yield positive Q-values with one best action: an example, then the best in every place."""
    yield adapter.row([2.0, 5.0, 3.0])
    for size in (1, 2, 5):
        values = [number / 4 for number in rng.sample(range(4, 400), size)]
        for turn in range(size):
            yield adapter.row(values[turn:] + values[:turn])
    yield adapter.row([1.001, 1.002, 1.0])
    yield adapter.row([3.0, 3.001, 3.002, 2.0])


def best_of(row: Row) -> Hashable:
    return max(row, key=lambda action: row[action] or 0)


def knowing(adapter: Adapter, row: Row, epsilon: float) -> Learner:
    """Make an agent whose first state has these Q-values, and whose second has misleading ones."""
    state, other = adapter.states[:2]
    misleading = {action: 400.0 if action == best_of(row) else 500.0 for action in row}
    return adapter.knowing({state: row, other: misleading}, epsilon)


def given(state: Hashable, row: Row) -> AbstractContextManager[None]:
    """Begin any failure in the block with the Q-values of a state. A bandit's state is None."""
    cells = [
        f"{action!r}: {'never updated' if q is None else show(q)}" for action, q in row.items()
    ]
    opening = "The" if state is None else f"In state {state!r} the"
    return situation(f"{opening} Q-values are {', '.join(cells)}.")


def expect_answer(learner: Learner, call: Call, expected: Hashable) -> None:
    """Fail unless the call always gives `expected`. A wrong agent may be right once by luck."""
    for answer in learner.ask(call._replace(times=16)):
        if not same(answer, expected):
            raise Failure(expected=f"{call} = {show(expected)}", actual=f"{call} = {show(answer)}")


def expect_greedy(adapter: Adapter, row: Row, cause: str = "", epsilon: float = 1.0) -> None:
    """Fail unless the greedy action is the best of `row`."""
    learner, call = knowing(adapter, row, epsilon), adapter.best(adapter.states[0])
    with given(adapter.states[0], row):
        answers = draw(learner, call, list(row), 16)
        if wrong := [answer for answer in answers if answer != best_of(row)]:
            raise Failure(
                expected=f"{call} = {show(best_of(row))}",
                actual=f"{call} = {show(wrong[0])}",
                cause=cause,
                evidence=_evidence_of_choice(row, set(answers)),
            )


def check_greedy(adapter: Adapter, rng: random.Random, epsilon: float = 1.0) -> None:
    """Check the greedy action. Pass `epsilon=0` if the agent gives it only by not exploring."""
    expect_all(partial(expect_greedy, adapter, epsilon=epsilon), rows(adapter, rng))


def expect_ties(adapter: Adapter, row: Row, call: Call | None = None, draws: int = 2400) -> None:
    """Fail unless ties for the best action are settled as the adapter says."""
    draws = draws if adapter.random_ties else 40
    learner, call = knowing(adapter, row, 0.0), call or adapter.best(adapter.states[0])
    shares = epsilon_greedy(row, 0, adapter.random_ties)
    with given(adapter.states[0], row):
        expect_shares(learner, call, shares, partial(_why_not_ties, shares), draws)


def check_ties(adapter: Adapter, rng: random.Random) -> None:
    top = rng.randint(3, 99) / 2
    for values in ([2.0, 1.0, 2.0, 2.0], rng.sample([top, top, 1.0, 1.0, 1.0], 5)):
        expect_ties(adapter, adapter.row(values))


def expect_epsilon_greedy(adapter: Adapter, row: Row, epsilon: float, draws: int = DRAWS) -> None:
    """Fail unless the agent draws from all actions with probability epsilon, or else is greedy."""
    learner, call = knowing(adapter, row, epsilon), adapter.act(adapter.states[0], epsilon)
    shares = epsilon_greedy(row, epsilon, adapter.random_ties)
    explain = partial(_why_not_exploring, adapter, row, epsilon)
    with situation(f"Epsilon is {epsilon:g}."), given(adapter.states[0], row):
        expect_shares(learner, call, shares, explain, draws)


def check_exploring(adapter: Adapter, rng: random.Random) -> None:
    """Check epsilon-greedy choice at epsilon 0, at 1 and in between."""
    for size, epsilon, draws in ((4, 0, 200), (3, 1, DRAWS), (5, rng.randint(20, 40) / 100, DRAWS)):
        row = adapter.row([float(value) for value in rng.sample(range(1, 10), size)])
        expect_epsilon_greedy(adapter, row, epsilon, draws)


def epsilon_greedy(row: Row, epsilon: float, random_ties: bool) -> Shares:
    """Return the share of the calls in which each action should come up."""
    top = row[best_of(row)] or 0
    best = [action for action, q in row.items() if (q or 0) == top][: None if random_ties else 1]
    return {a: epsilon / len(row) + (1 - epsilon) * (a in best) / len(best) for a in row}


def draw(learner: Learner, call: Call, actions: Sequence[Hashable], times: int) -> list[Any]:
    """Make the call many times, and fail unless each answer is one of `actions`."""
    answers, kinds = learner.ask(call._replace(times=times)), set(map(type, actions))
    if set(map(type, answers)) <= kinds and all(map(actions.__contains__, answers)):
        return answers
    wrong = next(each for each in answers if type(each) not in kinds or each not in actions)
    cause = ""
    if all(each is None for each in answers):
        cause = NO_RETURN
    elif isinstance(wrong, float) and wrong not in actions:
        cause = Cause(
            "value-for-action",
            "This is a value, not an action. Return the action that has the value.",
        )
    raise Failure(
        expected=f"{call} is one of {list(actions)}", actual=f"{call} = {show(wrong)}", cause=cause
    )


def expect_shares(
    learner: Learner, call: Call, expected: Shares, explain: Callable[[Shares], str], draws: int
) -> None:
    """Fail unless the call gives each action its expected share, independently every time."""
    expect_random(draw(learner, call, list(expected), draws), expected, explain, str(call))


def expect_random(
    answers: Sequence[Hashable], expected: Shares, explain: Callable[[Shares], str], call: str
) -> None:
    """Fail unless an even number of answers to `call` fit independent draws with these shares."""
    counts, draws = Counter(answers), len(answers)
    if not all(is_plausible(counts[action], draws, share) for action, share in expected.items()):
        seen = {action: counts[action] / draws for action in expected}
        raise Failure(
            f"The grader called {call} {draws} times.",
            expected=f"about {_percentages(expected)}",
            actual=f"      {_percentages(seen)}",
            cause=explain(seen),
        )
    pairs = Counter(zip(answers[::2], answers[1::2], strict=True))
    for first, second in product(expected, repeat=2):
        chance = expected[first] * expected[second]
        if not is_plausible(pairs[first, second], draws // 2, chance):
            raise Failure(
                f"The grader called {call} twice in a row, {draws // 2} times.",
                expected=f"{show(first)} and then {show(second)} in about {chance:.0%} of them",
                actual=f"{2 * pairs[first, second] / draws:.0%}",
                cause=Cause(
                    "patterned-choices",
                    "The choices follow a pattern. Each call should make a new random draw.",
                ),
            )


def _evidence_of_choice(row: Row, answers: set[Hashable]) -> Evidence:
    """Say which mistakes give these answers in place of the best action."""
    values = {action: q or 0 for action, q in row.items()}
    *_, second, best = sorted(values.values())
    if math.isclose(best, second, rel_tol=0.01):
        return Evidence([NEAR_VALUES_TIE])
    first, *_, last = row
    picks = {
        WORST_ACTION: min(row, key=values.__getitem__),
        ALWAYS_FIRST_ACTION: first,
        ALWAYS_LAST_ACTION: last,
    }
    if len(answers) > 1:
        return Evidence([GREEDY_EXPLORES], rules_out=list(picks))
    return Evidence.from_signs({cause: action in answers for cause, action in picks.items()})


def _why_not_ties(expected: Shares, seen: Shares) -> str:
    if any(share and not expected[action] for action, share in seen.items()):
        return (
            Cause("tie-not-first", "A tie should go to the first best action.")
            if 1 in expected.values()
            else ""
        )
    if 1 in seen.values():
        return Cause(
            "ties-not-random",
            "Ties always go the same way. Collect all the best actions, then draw one.",
        )
    return Cause("uneven-ties", "Each of the tied actions should have the same chance.")


def _why_not_exploring(adapter: Adapter, row: Row, epsilon: float, seen: Shares) -> str:
    """Name the mistake only if it shows again when the values have moved to other actions."""
    values, call = list(row.values()), adapter.act(adapter.states[0], epsilon)
    again: list[Cause] = []
    for turn in (1, -1):
        moved = dict(zip(row, values[turn:] + values[:turn], strict=True))
        with suppress(Failure):
            counts = Counter(draw(knowing(adapter, moved, epsilon), call, list(row), DRAWS))
            again += _mistakes_in_exploring(moved, epsilon, {a: counts[a] / DRAWS for a in row})
    return next((c for c in _mistakes_in_exploring(row, epsilon, seen) if c in again), "")


def _mistakes_in_exploring(row: Row, epsilon: float, seen: Shares) -> list[Cause]:
    """Return the mistakes that give these shares, the most exact one first."""
    best, actions = best_of(row), list(row)
    if epsilon == 0:
        return [] if 1 in seen.values() else [EXPLORES_AT_ZERO]
    # The best action comes up without exploring too, so its share tells whether it is explored.
    expected = epsilon / len(row) + 1 - epsilon
    left_out = [action for action in actions if not seen[action]]
    if seen[best] and abs(seen[best] - (1 - epsilon)) < 0.03 < abs(seen[best] - expected):
        left_out.append(best)
    tried = [action for action in actions if row[action] is not None]
    untried = [action for action in actions if row[action] is None]
    others = [seen[action] for action in actions if action != best]
    # At epsilon 1, no other chance of exploring makes the best action rarer than the rest.
    is_uneven = max(others) - min(others) > 0.05 or (epsilon == 1 and seen[best] < expected)
    fits = {
        NEVER_EXPLORES: seen[best] == 1,
        BY_TRIED: bool(untried) and left_out in (tried, untried),
        SKIPS_FIRST: left_out == actions[:1],
        SKIPS_LAST: left_out == actions[-1:],
        SKIPS_BEST: left_out == [best],
        FALSY: bool(left_out) and left_out == [action for action in actions if not action],
        SKIPS_SOME: bool(left_out),
        UNEVEN: is_uneven,
        NOT_EPSILON: not is_uneven and abs(seen[best] - expected) > 0.01,
    }
    return [cause for cause in fits if fits[cause]]


def _percentages(shares: Shares) -> str:
    return ", ".join(f"{show(action)} {share:.1%}" for action, share in shares.items())
