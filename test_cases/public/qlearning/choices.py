"""Judging an agent's random choices by how often each comes up, never by their order."""

from collections.abc import Callable, Hashable, Mapping
from itertools import product

from learners import Learner

from autograder.chance import is_plausible
from autograder.expect import shaped, show
from autograder.failures import Failure

PAIRS = 3000

Shares = Mapping[Hashable, float]


def expect_shares(
    learner: Learner,
    method: str,
    expected: Shares,
    diagnose: Callable[[Shares], str],
    pairs: int = PAIRS,
) -> None:
    """Fail unless `method('A')` gives each action its expected share, afresh on every call."""
    actions, calls = list(expected), 2 * pairs
    reply = learner.harness.count_choices(learner.agent, method, "A", actions, pairs)
    counts = _as_counts(reply, len(actions), pairs)
    totals = {a: sum(counts[i]) + sum(row[i] for row in counts) for i, a in enumerate(actions)}
    if not all(is_plausible(totals[a], calls, expected[a]) for a in actions):
        seen = {action: total / calls for action, total in totals.items()}
        raise Failure(
            f"The grader called {method}('A') {calls} times.",
            expected=f"about {_percentages(expected)}",
            actual=f"      {_percentages(seen)}",
            cause=diagnose(seen),
        )
    for (i, first), (j, second) in product(enumerate(actions), repeat=2):
        chance = expected[first] * expected[second]
        if not is_plausible(counts[i][j], pairs, chance):
            raise Failure(
                f"The grader called {method}('A') twice in a row, {pairs} times.",
                expected=f"{show(first)} and then {show(second)} in about {chance:.0%} of them",
                actual=f"{counts[i][j] / pairs:.0%}",
                cause="The choices follow a pattern; each call should draw afresh.",
            )


def epsilon_greedy(row: Mapping[Hashable, float | None], epsilon: float) -> Shares:
    """Return the share of each action that the handout's rule gives."""
    values = {action: q or 0.0 for action, q in row.items()}
    best = [action for action, q in values.items() if q == max(values.values())]
    return {a: epsilon / len(row) + (1 - epsilon) * (a in best) / len(best) for a in row}


def _as_counts(reply: object, size: int, total: int) -> list[list[int]]:
    counts = shaped(reply, list[list[int]], "The tally of choices")
    square = [len(row) for row in counts] == [size] * size
    if not square or min(map(min, counts)) < 0 or sum(map(sum, counts)) != total:
        raise Failure("The tally of choices does not add up.")
    return counts


def _percentages(shares: Shares) -> str:
    return ", ".join(f"{show(action)} {share:.1%}" for action, share in shares.items())
