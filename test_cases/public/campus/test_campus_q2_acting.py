"""Question 2: how the dictionary agent keeps its values and chooses its actions."""

from collections import Counter
from itertools import product

from dict_agent import TOO_HIGH, Agent, distinct_values

from autograder.chance import is_plausible
from autograder.expect import expect_close, show
from autograder.failures import Failure, situation
from rlcourse.worlds.campus import ACTIONS

STATES = [0, "0", -1, -2, "", "gate", (), (1, 2, None), (1, 2, False)]
DRAWS = 6000


def test_epsilon_falls_linearly(lab, rng):
    """Epsilon falls in a straight line over the first half of training, and then stays."""
    other = (rng.randint(6, 9) / 10, rng.randint(1, 3) / 10)
    for episodes, ends in ((100, ()), (2 * rng.randint(10**4, 10**5), ()), (40, other), (15, ())):
        start, end = ends or (1.0, 0.05)
        half = episodes // 2
        for episode in (0, rng.randrange(2, half), half - 1, half, half + 1, episodes - 1):
            share = min(1, 2 * episode / episodes)
            expect_close(
                lab.linear_epsilon(episode, episodes, *ends),
                start - share * (start - end),
                f"linear_epsilon{(episode, episodes, *ends)}",
                mistakes={
                    "It does not use `start` and `end`.": 1 - share * 0.95,
                    "It falls over all of training, not over the first half.": (
                        start - episode / episodes * (start - end)
                    ),
                    "`episodes / 2` need not be a whole number, and `//` rounds it down.": (
                        max(end, start - episode / half * (start - end))
                    ),
                    "It goes on falling after the first half.": (
                        start - episode / half * (start - end)
                    ),
                    "It falls towards 0, not towards `end`.": max(end, start * (1 - share)),
                    "Episodes are counted from 0.": start - (episode + 1) / half * (start - end),
                },
            )


def test_values_are_kept(student, lab, rng):
    """Q-values start at 0, and each state of each agent keeps those that it is given."""
    for actions in (5, rng.randint(2, 4)):
        agent = Agent(student, lab, actions)
        rows = {state: distinct_values(rng, actions, -40) for state in STATES}
        shared = "Q-values start at 0, and neither states nor agents may share them."
        for state, values in rows.items():
            with situation(f"A new {agent} has not yet been told of the state {state!r}."):
                agent.expect_row(state, [0.0] * actions, shared)
            agent.remote.set_q_values(state, values)
        for state, values in rows.items():
            with situation(f"The grader called set_q_values({state!r}, {values})."):
                agent.expect_row(state, values, "What is set does not come back unchanged.")


def test_greedy_action(student, lab, rng):
    """At epsilon 0 the agent takes the best action, also if its value is negative."""
    for actions, shift in ((5, 0), (5, -20), (7, -50), (2, 0)):
        agent = Agent(student, lab, actions)
        cause = TOO_HIGH if shift else "The best action is the one with the highest Q-value."
        for state in STATES:
            values = [value + shift for value in distinct_values(rng, actions)]
            agent.expect_greedy(state, values, cause)


def test_ties_take_lowest(student, lab, rng):
    """Of several best actions, the agent takes the lowest."""
    agent = Agent(student, lab)
    for state, tied in enumerate((ACTIONS, rng.sample(ACTIONS[1:], 2), rng.sample(ACTIONS, 3))):
        values = [0.0 if action in tied else -1.0 for action in ACTIONS]
        if state:  # the first state is one that the agent has never seen
            agent.remote.set_q_values(state, values)
        if (chosen := set(agent.choices(state, 0.0, 40))) != {min(tied)}:
            raise Failure(
                f"q_values({state}) is {values}, and the grader called act({state}, 0.0).",
                expected=str(min(tied)),
                actual=" or ".join(map(str, sorted(chosen))),
                cause="In this lab, ties go to the lowest action.",
            )


def why_not_epsilon_greedy(seen, best, epsilon):
    if seen[best] == 1:
        return "It never explores."
    if seen[best] == 0 or abs(seen[best] - (1 - epsilon)) < 0.03:
        return "Exploring leaves out the best action; it should draw from all of them."
    if 0 in seen:
        return "Exploring leaves out some of the actions."
    return "It should explore with probability epsilon, and give each action the same chance."


def test_explores(student, lab, rng):
    """With probability epsilon the agent picks among all actions alike, afresh each time."""
    for actions, epsilons in ((5, (1.0, 0.3)), (3, (rng.choice((0.6, 0.7, 0.8)),))):
        agent, values = Agent(student, lab, actions), distinct_values(rng, actions)
        agent.remote.set_q_values("A", values)
        best = values.index(max(values))
        for epsilon in epsilons:
            chosen = agent.choices("A", epsilon, DRAWS)
            shares = [epsilon / actions + (1 - epsilon) * (a == best) for a in range(actions)]
            called = f"q_values('A') is {values}. The grader called act('A', {epsilon})"
            if not all(is_plausible(chosen.count(a), DRAWS, p) for a, p in enumerate(shares)):
                seen = [chosen.count(action) / DRAWS for action in range(actions)]
                raise Failure(
                    f"{called} {DRAWS} times.",
                    expected="the actions in about " + ", ".join(f"{p:.0%}" for p in shares),
                    actual=", ".join(f"{p:.0%}" for p in seen),
                    cause=why_not_epsilon_greedy(seen, best, epsilon),
                )
            pairs = Counter(zip(chosen[::2], chosen[1::2], strict=True))
            for a, b in product(range(actions), repeat=2):
                if not is_plausible(pairs[a, b], DRAWS // 2, shares[a] * shares[b]):
                    raise Failure(
                        f"{called} twice in a row, {DRAWS // 2} times.",
                        expected=f"{a} and then {b} in about {shares[a] * shares[b]:.0%} of them",
                        actual=f"{2 * pairs[a, b] / DRAWS:.0%}",
                        cause="The choices follow a pattern; each call should draw afresh.",
                    )


def test_follows_the_seed(student, lab, rng):
    """Seeding `random` and `numpy.random` repeats the choices, so that a run can be resumed."""
    agent, seed = Agent(student, lab), rng.getrandbits(32)
    runs = []
    for _ in range(2):
        student.seed(seed)
        runs.append(agent.choices("A", 0.8, 60))
    if runs[0] != runs[1]:
        raise Failure(
            "Twice, the grader seeded `random` and `numpy.random` and called act('A', 0.8).",
            expected=f"{show(runs[0])} again",
            actual=show(runs[1]),
            cause="The agent has a random generator of its own, which no checkpoint holds.",
        )
