"""Question 2: a dictionary agent."""

from collections import Counter
from itertools import product

from autograder.chance import is_plausible
from autograder.expect import array, expect_close, is_close, shaped, show
from autograder.failures import Failure, situation
from rlcourse.worlds.campus import ACTIONS, Trip

STATES = [0, -1, "", "gate", (), (1, 2, None), (1, 2, False)]
DRAWS = 6000


class Agent:
    """Your DictAgent, with everything that it returns checked."""

    def __init__(self, student, lab, actions=5, alpha=0.1, gamma=0.95):
        self.harness, self.remote = student.harness, lab.DictAgent(actions, alpha, gamma)
        self.actions, self.alpha, self.gamma = actions, alpha, gamma

    def __str__(self):
        return f"DictAgent(actions={self.actions}, alpha={self.alpha}, gamma={self.gamma})"

    def row(self, state):
        return self.vet_row(self.harness.row(self.remote, state), state)

    def vet_row(self, values, state):
        with situation(f"The agent is {self}."):
            return array(values, (self.actions,), f"q_values({state!r})").tolist()

    def expect_row(self, state, expected, cause):
        if not all(map(is_close, actual := self.row(state), expected)):
            raise Failure(
                expected=f"q_values({state!r}) = {expected}", actual=show(actual), cause=cause
            )

    def choices(self, state, epsilon, count):
        chosen = shaped(self.harness.choices(self.remote, state, epsilon, count), list, "The tally")
        if len(chosen) != count:
            raise Failure("The tally of choices does not add up.")
        for action in chosen:
            if not isinstance(action, int) or not 0 <= action < self.actions:
                raise Failure(
                    f"The grader called act({state!r}, {epsilon}) on {self}.",
                    expected=f"an int from 0 to {self.actions - 1}",
                    actual=show(action),
                    cause="The result is not one of this agent's actions.",
                )
        return chosen


def distinct_values(rng, count, low=1, high=40):
    return [value / 4 for value in rng.sample(range(low, high), count)]


def test_epsilon_falls_linearly(lab, rng):
    """Epsilon falls in a straight line over the first half of training, and then stays."""
    other = (rng.randint(6, 9) / 10, rng.randint(1, 3) / 10)
    for episodes, ends in ((100, ()), (2 * rng.randint(10**4, 10**5), ()), (40, other)):
        start, end = ends or (1.0, 0.05)
        half = episodes // 2
        for episode in (0, rng.randrange(2, half), half - 1, half, half + 1, episodes - 1):
            share = min(1, episode / half)
            expect_close(
                lab.linear_epsilon(episode, episodes, *ends),
                start - share * (start - end),
                f"linear_epsilon{(episode, episodes, *ends)}",
                mistakes={
                    "It does not use `start` and `end`.": 1 - share * 0.95,
                    "It falls over all of training, not over the first half.": (
                        start - episode / episodes * (start - end)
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
    """At epsilon 0 the agent takes the best action, however negative its value."""
    for actions, shift in ((5, 0), (5, -20), (7, -1e5), (2, 0)):
        agent = Agent(student, lab, actions)
        for state in STATES:
            values = [value + shift for value in distinct_values(rng, actions)]
            agent.remote.set_q_values(state, values)
            best, chosen = values.index(max(values)), set(agent.choices(state, 0.0, 30))
            if chosen != {best}:
                cause = "The best action is the one with the highest Q-value."
                if len(chosen) > 1:
                    cause = "It explores although epsilon is 0."
                elif shift:
                    cause = "The search for the best value starts from a number that is too high."
                raise Failure(
                    f"q_values({state!r}) is {values}, and the grader called act({state!r}, 0.0).",
                    expected=str(best),
                    actual=" or ".join(map(str, sorted(chosen))),
                    cause=cause,
                )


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


class Step:
    """One call of `learn`, on values that the grader has set."""

    def __init__(self, student, lab, rng, terminated=False, stays=False, shift=0):
        alpha, gamma = rng.choice((0.2, 0.25, 0.4)), rng.choice((0.5, 0.7, 0.9))
        self.agent = Agent(student, lab, 5, alpha, gamma)
        values = [value + shift for value in distinct_values(rng, 10)]
        self.rows = {"A": values[:5], "B": values[5:]}
        for state, row in self.rows.items():
            self.agent.remote.set_q_values(state, row)
        self.action, self.reward = rng.choice(ACTIONS), -rng.randint(11, 29) / 10
        if stays:
            self.action = values.index(max(values[:5]))
        self.next_state = "A" if stays else "B"
        self.old, self.best_next = values[self.action], max(self.rows[self.next_state])
        self.future = 0 if terminated else self.best_next
        self.error = self.reward + gamma * self.future - self.old
        self.working = f"{self.reward} + {gamma} * {self.future} - {self.old}"

        call = ("A", self.action, self.reward, self.next_state, terminated)
        self.story = (
            f"{self.agent} has Q('A') = {values[:5]}\nand Q('B') = {values[5:]}."
            f" The grader called learn{call}."
        )
        with situation(self.story):
            self.returned = self.agent.remote.learn(*call)

    def expect_update(self):
        old, reward, alpha, gamma = self.old, self.reward, self.agent.alpha, self.agent.gamma

        def towards(target):
            return old + alpha * (target - old)

        mistakes = {
            "The value was not changed.": old,
            "After arrival nothing follows: the next state's value must not count.": towards(
                reward + gamma * self.best_next
            ),
            "The next state's value is left out, or cannot be negative.": towards(reward),
            "The discount is left out.": towards(reward + self.future),
            "The learning rate is left out.": old + self.error,
            "The old value is not subtracted in the TD error.": old + alpha * (self.error + old),
            "It uses the same action's value in the next state, not the best one's.": towards(
                reward + gamma * self.rows[self.next_state][self.action]
            ),
            "It looks ahead from `state`, not from `next_state`.": towards(
                reward + gamma * max(self.rows["A"])
            ),
            "Alpha and gamma must be the agent's own.": (
                old + 0.1 * (reward + 0.95 * self.future - old)
            ),
        }
        with situation(self.story):
            new = self.agent.row("A")[self.action]
            expect_close(
                new,
                old + alpha * self.error,
                f"Q('A', {self.action})",
                working=f"{old} + {alpha} * ({self.working})",
                mistakes=mistakes,
                scale=abs(old) + 10,
            )
            self.rows["A"][self.action] = new
            for state, row in self.rows.items():
                self.agent.expect_row(state, row, "An update must change only its own Q-value.")


def test_update_rule(student, lab, rng):
    """`learn` moves one Q-value towards the reward plus the discounted best next value."""
    for how in ({}, {}, {"shift": -30}, {"stays": True}, {"shift": 1000}):
        Step(student, lab, rng, **how).expect_update()


def test_arrival_has_no_future(student, lab, rng):
    """When a step ends the trip, the next state's values do not count."""
    for shift in (0, -30):
        Step(student, lab, rng, terminated=True, shift=shift).expect_update()


def test_returns_td_error(student, lab, rng, passed):
    """`learn` returns the TD error, with its sign, from before the update."""
    cases = [{}, {"shift": -300}, {"stays": True}]
    for how in cases + [{"terminated": True}] * passed("arrival_has_no_future"):
        step = Step(student, lab, rng, **how)
        error, alpha = step.error, step.agent.alpha
        mistakes = {
            "The TD error keeps its sign.": -error,
            "The TD error is not multiplied by alpha.": alpha * error,
            "The TD error is measured before the update.": (1 - alpha) * error,
            "This is the new Q-value, not the TD error.": step.old + alpha * error,
        }
        with situation(step.story):
            expect_close(
                step.returned,
                error,
                "the TD error",
                working=step.working,
                mistakes=mistakes,
                scale=abs(step.old) + 10,
            )


def test_campus_replay(student, lab, lane, rng, passed):
    """The rule holds over many trips, for states that are new, revisited or restored."""
    agent, steps = Agent(student, lab), []
    while len(steps) < 400:
        trip = Trip(lane, rng.random)
        while not trip.arrived and len(steps) < 400:
            state, action = (trip.cell, trip.target), rng.choice(ACTIONS)
            trip.step(action)
            arrived = trip.arrived and passed("arrival_has_no_future")
            steps.append(
                (state, action, rng.randint(-9, 5) / 10, (trip.cell, trip.target), arrived)
            )

    zeros = [0.0] * len(ACTIONS)
    agent.harness.set_both(agent.remote, "A", "B", zeros)
    agent.remote.learn("A", 0, 1.0, "C", False)
    with situation("The grader gave one list to set_q_values for both 'A' and 'B'; 'A' learned."):
        agent.expect_row("B", zeros, "set_q_values keeps the caller's list; it needs a copy.")

    rows = shaped(agent.harness.replay(agent.remote, steps), list, "The replay")
    if len(rows) != len(steps):
        raise Failure("The replay does not add up.")
    known = {}
    for number, (step, row) in enumerate(zip(steps, rows, strict=True), 1):
        state, action, reward, next_state, arrived = step
        before, after = known.get(state, zeros), agent.vet_row(row, state)
        future = 0.0 if arrived else max(known.get(next_state, zeros))
        expected = list(before)
        expected[action] += agent.alpha * (reward + agent.gamma * future - before[action])
        if not all(map(is_close, after, expected)):
            raise Failure(
                f"Step {number} of a walk was act({state}, 0.5) and learn{step}.\n"
                f"Before it, Q({state}) was {rounded(before)}, and max Q(s') {future:.6g}.",
                expected=rounded(expected),
                actual=rounded(after),
                cause="New states share one list of values, or the update changes over time.",
            )
        known[state] = after


def rounded(values):
    return f"[{', '.join(f'{value:.6g}' for value in values)}]"
