"""Question 2: how the dictionary agent learns."""

from dict_agent import TOO_HIGH, Agent, distinct_values

from autograder.expect import expect_close, is_close, shaped
from autograder.failures import Failure, situation
from rlcourse.worlds.campus import ACTIONS, Trip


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

    def expect_update(self, named=True):
        old, reward, alpha, gamma = self.old, self.reward, self.agent.alpha, self.agent.gamma

        def towards(target):
            return old + alpha * (target - old)

        mistakes = {
            "The value was not changed.": old,
            "After arrival nothing follows: the next state's value must not count.": towards(
                reward + gamma * self.best_next
            ),
            "The next state's value is left out, or its search starts too high.": towards(reward),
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
                mistakes=mistakes if named else {},
                scale=abs(old) + 10,
            )
            self.rows["A"][self.action] = new
            for state, row in self.rows.items():
                self.agent.expect_row(state, row, "An update must change only its own Q-value.")


def test_update_rule(student, lab, rng):
    """`learn` moves one Q-value towards the reward plus the discounted best next value."""
    for how in ({}, {}, {"shift": -30}, {"stays": True}, {"shift": 50}):
        Step(student, lab, rng, **how).expect_update()


def test_arrival_has_no_future(student, lab, rng):
    """When a step ends the trip, the next state's values do not count."""
    for shift in (0, -30):
        Step(student, lab, rng, terminated=True, shift=shift).expect_update()


def test_values_of_any_size(student, lab, rng):
    """`act` and `learn` work on Q-values that are huge, tiny or far below 0."""
    for unit, cause in (
        (-1e12, TOO_HIGH),
        (1e12, "Q-values have no upper limit."),
        (1e-12, "Values that differ, however little, are not tied."),
    ):
        agent = Agent(student, lab)
        for state in range(8):
            agent.expect_greedy(state, [value * unit for value in distinct_values(rng, 5)], cause)
        with situation("Q-values can be of any size.", cause):
            Step(student, lab, rng, shift=round(unit)).expect_update(named=False)


def test_returns_td_error(student, lab, rng, passed):
    """`learn` returns the TD error, with its sign, from before the update."""
    cases = [{}, {"shift": -50}, {"stays": True}]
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
                cause="New states share one list or hold only ints, or the update drifts.",
            )
        known[state] = after


def rounded(values):
    return f"[{', '.join(f'{value:.6g}' for value in values)}]"
