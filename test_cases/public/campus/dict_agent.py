"""Calling the student's DictAgent, and vetting what it returns."""

from autograder.expect import array, is_close, shaped, show
from autograder.failures import Failure, situation

TOO_HIGH = "The search for the best value starts from a number that is too high."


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

    def expect_greedy(self, state, values, cause):
        self.remote.set_q_values(state, values)
        best, chosen = values.index(max(values)), set(self.choices(state, 0.0, 30))
        if chosen != {best}:
            raise Failure(
                f"q_values({state!r}) is {values}, and the grader called act({state!r}, 0.0).",
                expected=str(best),
                actual=" or ".join(map(str, sorted(chosen))),
                cause="It explores although epsilon is 0." if len(chosen) > 1 else cause,
            )


def distinct_values(rng, count, low=1, high=40):
    return [value / 4 for value in rng.sample(range(low, high), count)]
