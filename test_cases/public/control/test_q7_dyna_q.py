"""Question 7: Dyna-Q.

A step that ends the episode and pays 1 leaves Q = 1 - (1 - alpha)^k after k updates. So each
Q-value tells how often its pair has been updated, whatever the model looks like.
"""

from math import log

from test_q3_q_learning import INHERITED, inheriting

from autograder.chance import is_plausible
from autograder.expect import expect_close
from autograder.failures import Cause, Failure, relying_on, situation
from autograder.prerequisites import needs
from rlcourse.checks import choices, updates
from rlcourse.checks.classic import ClassicAgents
from rlcourse.checks.learner import Settings, Step, q_name

pytestmark = needs(after=INHERITED)

UNTRIED = Cause(
    "untried-pairs-replayed", "Some replays are spent on pairs that have never been tried."
)
ALPHA = 0.001
WORLD = {"A": ["up", "down"], "B": ["up", "down"], "C": ["up", "down"], "end": []}
TRIED = [("A", "up"), ("B", "down"), ("A", "down"), ("B", "up")]


def dyna(student, n):
    return ClassicAgents(student, "controlLab", "DynaQAgent", {"planningSteps": n})


def counts_after(student, n, legal, pairs):
    """End an episode with each pair in turn. After each, yield how often every pair was updated."""
    learner = dyna(student, n).new(legal, Settings(alpha=ALPHA))
    for seen in learner.observe([Step(*pair, 1.0, "end") for pair in pairs]):
        values = {(s, a): q for s, row in seen.after.items() for a, q in row.items()}
        if not all(0 <= q < 1 for q in values.values()):
            raise Failure(str(seen), expected="every Q-value is from 0 to 1", actual=str(values))
        yield {pair: round(log(1 - q) / log(1 - ALPHA)) for pair, q in values.items()}


@needs(after=["q_learning_ties"])
def test_dyna_learns_directly(student, rng, passed):
    """With no planning steps, DynaQAgent is a Q-learning agent."""
    with inheriting(passed), situation("planningSteps is 0."):
        updates.check_updates(dyna(student, 0), rng)
        if passed("q_learning_ties"):
            choices.check_ties(dyna(student, 0), rng)


@needs(after=["dyna_learns_directly"])
def test_dyna_counts_replays(student, rng, passed):
    """Each real step is followed by planningSteps replays, all of pairs that have been tried."""
    direct = [1] if passed("dyna_learns_directly") else [0, 1]
    # In the first world, no replay can be lost on an untried pair.
    for legal, pairs in (({"A": ["up"], "end": []}, [("A", "up")] * 3), (WORLD, TRIED * 2)):
        n, total = rng.randint(8, 20), 0
        with inheriting(passed):
            for number, counts in enumerate(counts_after(student, n, legal, pairs), 1):
                made, total = sum(counts.values()) - total, sum(counts.values())
                if made - n not in direct or any(counts[p] for p in counts.keys() - pairs[:number]):
                    lost = legal is WORLD and made <= n + 1
                    raise Failure(
                        f"With planningSteps = {n}, the agent tried {pairs[:number]} in turn.\n"
                        "Each step paid 1 and ended the episode, so Q shows the number of updates.",
                        expected=f"{n + 1} updates of tried pairs in the last step",
                        actual=f"{made} updates. In all: {counts}",
                        cause=UNTRIED
                        if lost
                        else Cause("replay-count", "The number of replays is not planningSteps."),
                    )


@needs(after=["dyna_counts_replays"])
def test_dyna_replays_at_random(student, rng, passed):
    """Each replay draws among the tried pairs, however often or recently they were tried."""
    again, repeats = rng.choice(TRIED), 30
    with inheriting(passed), relying_on(passed, "dyna_counts_replays"):
        history = list(counts_after(student, 40, WORLD, TRIED + [again] * repeats))
        replays = {pair: history[-1][pair] - history[3][pair] for pair in TRIED}
        replays[again] = max(0, replays[again] - repeats)
        total = sum(replays.values())
        if min(replays.values()) < 1 or not all(
            is_plausible(count, total, 1 / 4) for count in replays.values()
        ):
            cause = ""
            if replays[again] == total > 0:
                cause = Cause(
                    "last-step-replayed",
                    "Only the last step is replayed. Draw from all the pairs in the model.",
                )
            elif replays[again] > total / 2:
                cause = Cause(
                    "replays-by-frequency",
                    "A pair that was tried more often is replayed more often.",
                )
            raise Failure(
                f"The agent tried four pairs, and then {again} another {repeats} times.",
                expected="in those steps, each pair gets about a quarter of the replays",
                actual=str(replays),
                cause=cause,
            )


def expect_after(student, steps, expected, cause):
    """With alpha = 1 and many replays, the first step's Q-value is exactly its latest target."""
    agents, (state, action, *_) = dyna(student, 200), steps[0]
    *_, last = agents.new(WORLD, Settings(alpha=1.0, gamma=0.5)).observe(steps)
    calls = ", ".join(str(agents.update(step)[0]) for step in steps)
    with situation(f"With alpha = 1, gamma = 0.5 and 200 replays, the grader called {calls}."):
        actual, name = last.after[state][action], q_name(state, action)
        expect_close(actual, expected, name, mistakes=cause)


@needs(after=["dyna_replays_at_random"])
def test_dyna_model(student, rng, passed):
    """A replay is a Q-learning update with the pair's latest reward and next state."""
    stale = Cause(
        "stale-model", "The model keeps an older outcome. It should keep only the latest."
    )
    with inheriting(passed):
        for _ in range(12):
            old, new, prize = rng.sample(range(1, 99), 3)
            twice = [Step("A", "up", old, "end"), Step("A", "up", new, "end")]
            expect_after(student, twice, new, {stale: old})
            moved = [
                Step("A", "up", 0, "C"),
                Step("A", "up", 0, "B"),
                Step("B", "up", prize, "end"),
            ]
            with relying_on(passed, "dyna_replays_at_random"):
                mistakes = {
                    Cause("replay-without-discount", "The discount is left out of a replay."): prize
                }
                expect_after(student, moved[1:], prize / 2, mistakes)
                expect_after(student, moved, prize / 2, {stale: 0})
