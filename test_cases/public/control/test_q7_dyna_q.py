"""Question 7: Dyna-Q.

A step that pays 1, into a state that is worth 0, leaves Q = 1 - (1 - alpha)^k after k updates. So
each Q-value tells how often its pair has been updated, whatever the model looks like.
"""

from dataclasses import replace
from itertools import pairwise
from math import log

import learners
import pytest
from learners import INHERITED, MEMORY, NEW_EPISODE, Agents, expect_special, inheriting

from autograder.chance import is_plausible
from autograder.expect import expect_all, expect_close, is_close, same
from autograder.failures import Cause, Failure, relying_on, situation
from autograder.prerequisites import needs
from rlcourse.checks import choices, updates
from rlcourse.checks.classic import check_current_settings
from rlcourse.checks.learner import Settings, Step, q_name

pytestmark = needs(after=INHERITED)

DIRECT, COUNTS, RANDOM = "dyna_learns_directly", "dyna_counts_replays", "dyna_replays_at_random"
SLOW = Settings(alpha=0.001)
WORLD = {"A": ["up", "down"], "B": ["up", "down"], "C": ["up"], "D": ["up"], "end": []}
TRIED = [("A", "up"), ("B", "down"), ("A", "down"), ("B", "up")]

UNTRIED = Cause(
    "untried-pairs-replayed",
    "It goes wrong where a state has several actions. Are some replays spent on pairs that have"
    " never been tried?",
)
REPLAY_COUNT = Cause(
    "replay-count", "The number of replays that show in the Q-values is not planningSteps."
)
LAST_ONLY = Cause(
    "last-step-replayed", "Only the last step is replayed. Draw from all the pairs in the model."
)
BY_FREQUENCY = Cause(
    "replays-by-frequency", "A pair that was tried more often is replayed more often."
)
ONE_DRAW = Cause(
    "one-draw-for-all-replays", "One pair gets all the replays of a step. Draw anew for each."
)
IN_TURN = Cause(
    "replays-not-random", "Every step replays the same pairs. Each replay should be a new draw."
)
RECENT_ONLY = Cause(
    "recent-pairs-replayed", "Only recent pairs are replayed. Draw from all that have been tried."
)
PLANS_FIRST = Cause("plans-first", "The replays come before the real step's update, not after it.")
STALE = Cause("stale-model", "The model keeps an older outcome. It should keep only the latest.")
NO_DISCOUNT = Cause("replay-without-discount", "The discount is left out of a replay.")
MODEL_RESET = Cause(
    "model-reset", "The model is emptied between episodes. Set it up only in __init__."
)
MODEL_SHARED = Cause(
    "model-shared", "The model is kept in the class or the module, so all agents share it."
)


@pytest.fixture
def dyna(student):
    """`dyna(n)` makes agents with n planning steps."""
    return lambda n: Agents(student, "controlLab", "DynaQAgent", {"planningSteps": n})


def counts_after(learner, pairs, next_state="C"):
    """Let each pair pay 1 in turn. After each, yield how often every pair has been updated."""
    for seen in learner.observe([Step(*pair, 1.0, next_state) for pair in pairs]):
        values = {(s, a): q for s, row in seen.after.items() for a, q in row.items()}
        counts = {p: log(1 - q) / log(1 - SLOW.alpha) for p, q in values.items() if 0 <= q < 1}
        if len(counts) < len(values) or any(abs(k - round(k)) > 0.05 for k in counts.values()):
            raise Failure(
                f"{seen}\nEvery step has paid 1, and led to a state that is worth 0.",
                expected="each Q-value is 1 - (1 - alpha)^k, after k updates of its pair",
                actual=str({pair: q for pair, q in values.items() if q}),
            )
        yield {pair: round(k) for pair, k in counts.items()}


def learns_like_q_learning(student, agents, rng):
    """Tell whether it learns as the student's own QLearningAgent does, which may be wrong."""
    legal = agents.world(2, 3, 2)
    steps = updates.random_steps(agents, rng, legal, 30)
    base = Agents(student, "qlearningAgents", "QLearningAgent", ordinary=True)
    *_, expected = base.new(legal).observe(steps)
    *_, actual = replace(agents, supply_to_update=False).new(legal).observe(steps)
    return actual.after == expected.after and any(actual.after["A"].values())


@needs(after=["q_learning_ties", "q_learning_settings"])
def test_dyna_learns_directly(student, dyna, rng, passed):
    """With no planning steps, DynaQAgent learns and chooses as QLearningAgent does."""
    agents = replace(dyna(0).apart(passed), ordinary=True)
    with inheriting(passed), situation("planningSteps is 0."):
        if passed("q_learning_update") or not learns_like_q_learning(student, agents, rng):
            updates.check_updates(agents, rng, endings=0)
        if passed("q_learning_settings"):
            check_current_settings(agents, rng)
        if passed("q_learning_ties"):
            choices.check_ties(dyna(0), rng)
    with inheriting(passed):
        learners.check_still_explores(dyna(0), passed)


def expect_replays(agents, legal, pairs, direct, next_state="C"):
    n, total = agents.arguments["planningSteps"], 0
    for number, counts in enumerate(counts_after(agents.new(legal, SLOW), pairs, next_state), 1):
        made, total = sum(counts.values()) - total, sum(counts.values())
        if made - n not in direct or any(counts[p] for p in counts.keys() - pairs[:number]):
            raise Failure(
                f"With planningSteps = {n}, the agent tried {pairs[:number]} in turn. Each step\n"
                f"paid 1 and led to {next_state!r}, which is worth 0. So Q counts the updates.",
                expected=f"{n + 1} updates of tried pairs in the last step",
                actual=f"{made} updates. In all: {counts}",
                cause=REPLAY_COUNT if made > n + 1 or len(legal["A"]) == 1 else "",
            )


@needs(after=[DIRECT])
def test_dyna_counts_replays(dyna, rng, passed):
    """Each real step is followed by planningSteps replays, all of pairs that have been tried."""
    direct = [1] if passed(DIRECT) else [0, 1]
    with inheriting(passed):
        # In this world, no replay can be lost on an untried action.
        for n in rng.sample(range(8, 21), 2):
            expect_replays(dyna(n), {"A": ["up"], "C": ["up"]}, TRIED[:1] * 3, direct)
        agents = dyna(rng.randint(30, 40))
        one_action = {state: actions[:1] for state, actions in WORLD.items()}
        expect_special(
            UNTRIED,
            lambda case: expect_replays(agents, *case, direct),
            (WORLD, TRIED * 2),
            plain=(one_action, [("A", "up"), ("B", "up"), ("D", "up")]),
        )


@needs(after=[COUNTS])
def test_dyna_replays_at_random(dyna, rng, passed):
    """Each replay draws among the tried pairs, however often or recently they were tried."""
    again, repeats = rng.choice(TRIED), 30
    with inheriting(passed), relying_on(passed, COUNTS):
        history = list(counts_after(dyna(40).new(WORLD, SLOW), TRIED + [again] * repeats))
        steps = [
            tuple(max(0, new[pair] - old[pair] - (pair == again)) for pair in TRIED)
            for old, new in pairwise(history[len(TRIED) - 1 :])
        ]
        replays = dict(zip(TRIED, map(sum, zip(*steps, strict=True)), strict=True))
        total = sum(replays.values())
        is_even = total > 0 and all(is_plausible(k, total, 1 / 4) for k in replays.values())
        fits = {
            LAST_ONLY: replays[again] == total > 0,
            ONE_DRAW: all(max(step) == sum(step) > 1 for step in steps),
            BY_FREQUENCY: replays[again] > total / 2,
            IN_TURN: total > 0 and len(set(steps)) == 1,
        }
        if not is_even or any(fits.values()):
            raise Failure(
                f"The agent tried {TRIED}, and then {again} another {repeats} times.",
                expected="in each of those steps, each pair gets about a quarter of 40 replays",
                actual=f"{steps[0]}, {steps[1]}, {steps[2]} and so on. In all: {replays}",
                cause=next((cause for cause in fits if fits[cause]), ""),
            )
        expect_old_pairs_replayed(dyna(5))


def expect_old_pairs_replayed(agents):
    """A right agent misses the 15 oldest of 250 pairs in 600 draws less than once in 10^16 runs."""
    states = [f"S{number}" for number in range(250)]
    learner = agents.new({state: ["up"] for state in [*states, "C"]}, SLOW)
    updates = [agents.update(Step(state, "up", 1.0, "C"))[0] for state in states]
    reads = [agents.read(state, "up") for state in states[:15]]
    with situation("The agent tried 250 pairs in turn, and then the last one 120 times more."):
        learner.ask(*updates)
        before = learner.ask(*reads)
        learner.ask(updates[-1]._replace(times=120))
        if same(learner.ask(*reads), before):
            raise Failure(
                expected="about 36 of those 600 replays are of the first 15 pairs",
                actual="none of their Q-values has moved",
                cause=RECENT_ONLY,
            )


@needs(after=[RANDOM])
def test_dyna_model(dyna, rng, passed):
    """A replay is a Q-learning update with the pair's latest reward and next state."""
    agents, gamma = dyna(8), 0.5 if passed("q_learning_update") else 1.0

    def expect_target(case):
        """With alpha = 1 and many replays, Q('A', 'up') is exactly its latest target."""
        steps, expected, mistakes = case
        calls = [agents.update(step)[0] for step in steps]
        learner = agents.new(WORLD, Settings(alpha=1.0, gamma=gamma))
        with situation(
            f"With alpha = 1, gamma = {gamma:g} and 8 planning steps, the grader called\n"
            f"{', '.join(map(str, calls))}. It made the last call 20 times."
        ):
            learner.ask(*calls[:-1], calls[-1]._replace(times=20))
            expect_close(learner.table()["A"]["up"], expected, q_name("A", "up"), mistakes=mistakes)

    repaid, ahead, moved = [], [], []
    for _ in range(12):
        old, new, prize = rng.sample(range(1, 99), 3)
        repaid.append(([Step("A", "up", old, "C"), Step("A", "up", new, "C")], new, {STALE: old}))
        steps = [Step("A", "up", 0, "C"), Step("A", "up", 0, "D"), Step("D", "up", prize, "C")]
        ahead.append((steps[1:], gamma * prize, {NO_DISCOUNT: prize}))
        moved.append((steps, gamma * prize, {STALE: 0}))
    with inheriting(passed):
        expect_all(expect_target, repaid)
        with relying_on(passed, RANDOM):
            expect_all(expect_target, ahead[:3])
            expect_all(expect_target, moved)


@needs(after=[DIRECT, COUNTS])
def test_dyna_last_step(dyna, passed):
    """A step into a terminal state is learned, stored and replayed like any other."""
    with inheriting(passed), relying_on(passed, DIRECT, COUNTS):
        learners.check_last_step(dyna(20).apart(passed))
        with situation("Steps that do not end the episode are replayed correctly."):
            direct = [1] if passed(DIRECT) else [0, 1]
            expect_replays(dyna(10).apart(passed), WORLD, TRIED[:2], direct, "end")


@needs(after=[DIRECT, COUNTS, RANDOM, "dyna_model"])
def test_dyna_edge_cases(dyna, passed):
    """Replays follow the real update. Both are right with negative values and any action."""
    agents = dyna(40).apart(passed)
    with inheriting(passed), relying_on(passed, DIRECT, COUNTS, "dyna_model"):
        learners.check_negative_values(agents)
        learners.check_zeros(agents)
        learners.check_tuples(agents)
    if all(map(passed, [*INHERITED, DIRECT, RANDOM, "dyna_model"])):
        expect_real_step_first(dyna(1))


def expect_real_step_first(agents):
    """With alpha = gamma = 1, a replay of ('A', 'up') copies what 'D' is worth at that moment."""
    learner = agents.new({"A": ["up"], "D": ["up"], "C": ["up"]}, Settings(1.0, 1.0))
    prizes = [Step("D", "up", prize, "C") for prize in range(1, 51)]
    _, *observed = learner.observe([Step("A", "up", 0, "D"), *prizes])
    if not any(is_close(seen.after["A"]["up"], seen.step.reward) for seen in observed):
        raise Failure(
            "With alpha = gamma = planningSteps = 1, the agent went from 'A' to 'D'.\n"
            "Then it left 'D' 50 times, each time for a higher reward.",
            expected="about half of those steps pass their reward on to Q('A', 'up')",
            actual="none did",
            cause=PLANS_FIRST if observed[-1].after["A"]["up"] else "",
        )


def moves_while_learning(learner, pair, other):
    """Let the agent learn from the pair `other`, and tell whether the Q-value of `pair` moves."""
    (seen,), (state, action) = learner.observe([Step(*other, 1.0, "C")]), pair
    return seen.after[state][action] != seen.before[state][action]


@needs(after=[COUNTS, RANDOM, "dyna_last_step"])
def test_dyna_keeps_its_model(dyna, passed):
    """The steps of earlier episodes are still replayed."""
    first, second, third = TRIED[:3]
    learner = dyna(200).apart(passed).new(WORLD, SLOW)
    ending = "end" if passed("dyna_last_step") else "C"
    with inheriting(passed), relying_on(passed, COUNTS, RANDOM):
        list(learner.observe([Step(*first, 1.0, "C"), Step(*second, 1.0, ending)]))
        learner.ask(*NEW_EPISODE)
        if not moves_while_learning(learner, first, third):
            raise Failure(
                f"The agent tried {first} and {second}. The grader called stopEpisode and\n"
                f"startEpisode. Then the agent tried {third}, with 200 planning steps.",
                expected=f"some of them replay {first}",
                actual=f"{q_name(*first)} has not moved",
                cause=MODEL_RESET,
            )


@needs(after=[COUNTS])
def test_dyna_has_its_own_model(dyna, passed):
    """An agent replays its own steps, and never those of another agent."""
    first, second = TRIED[:2]
    agents = dyna(200).of_one_run()
    learner, other = agents.new(WORLD, SLOW), agents.new(WORLD, SLOW)
    with inheriting(passed), relying_on(passed, COUNTS):
        (counts,) = counts_after(learner, [first])
        if counts[first] < 2:
            raise Failure(f"The agent tried {first}.", expected="replays", actual="none")
    if moves_while_learning(other, first, second):
        raise Failure(
            f"Two agents were made. One tried {first}, and then the other tried {second}.",
            expected=f"the second agent's {q_name(*first)} stays as it was",
            actual="it has moved",
            cause=MODEL_SHARED,
        )


@needs(after=[MEMORY, DIRECT, COUNTS])
def test_dyna_memory(dyna, passed):
    """An agent has its Q-values to itself, and keeps them from one episode to the next."""
    with inheriting(passed), relying_on(passed, DIRECT, COUNTS):
        learners.check_memory(dyna(5), passed)
