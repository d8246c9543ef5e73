"""Small MDPs for the checks. Most are built backwards from their answer, so none is solved here."""

from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from autograder.evidence import Evidence
from autograder.expect import NO_RETURN, TOLERANCE, array, shaped, show
from autograder.failures import Cause, Failure, WorkerLost, situation

LARGE = 20_000  # states; as a dense array, such a matrix takes 3.2 GB

NO_DISCOUNT = Cause("no-discount", "The discount is left out.")
REWARD_DISCOUNTED = Cause("reward-array-discounted", "The reward is discounted too.")
ROW_ORDER = Cause(
    "row-order", "Row s * n_actions + a belongs to (s, a), so the rows run state by state."
)
ARGUMENT_CHANGED = Cause(
    "argument-changed", "Operators such as *= and x[i] = ... change the caller's array too."
)


class Problem(NamedTuple):
    """Outcome k of action a in state s has probability chances[s, a, k], and leads to
    next_states[s, a, k]. What those lack to a sum of 1 is the chance that the episode ends."""

    next_states: np.ndarray
    chances: np.ndarray
    rewards: np.ndarray
    discount: float

    def ahead(self, values):
        """Return the next state's expected value, for each state and action."""
        return (self.chances * values[self.next_states]).sum(axis=2)

    def ahead_misread(self, values):
        """Return what `ahead` becomes if the rows are taken to run action by action."""
        return self.ahead(values).reshape(self.rewards.shape[::-1]).T

    def one_step(self, values):
        return self.rewards + self.discount * self.ahead(values)

    def working(self, state, action, values):
        """Write out the arithmetic of one entry of `one_step`."""
        outcomes = zip(self.chances[state, action], self.next_states[state, action], strict=True)
        terms = " + ".join(f"{p:g} * {values[after]:.7g}" for p, after in outcomes if p)
        return f"{self.rewards[state, action]:.7g} + {self.discount:g} * ({terms or 0})"

    def __str__(self):
        n_states, n_actions = self.rewards.shape
        lines = [f"The MDP has {n_states:,} x {n_actions} pairs and discount {self.discount:.10g}."]
        for state, action in np.ndindex(n_states, n_actions) if self.rewards.size <= 6 else ():
            outcomes = zip(
                self.chances[state, action], self.next_states[state, action], strict=True
            )
            leads = ", ".join(f"{after} with probability {p:g}" for p, after in outcomes if p)
            reward = self.rewards[state, action]
            way = f"goes to {leads}" if leads else "ends the episode"
            lines.append(f"  In state {state}, action {action} pays {reward:.7g} and {way}.")
        return "\n".join(lines)


def smallest(discount=0.5):
    """Two states and three actions, with numbers that are easy to follow."""
    next_states = np.array([[[0, 1], [1, 0], [0, 1]], [[0, 1], [1, 0], [0, 1]]])
    chances = np.array([[[1, 0], [1, 0], [0.25, 0.75]], [[1, 0], [1, 0], [0, 0]]], float)
    return Problem(next_states, chances, np.array([[1.0, -2, 3], [0, 2, 5]]), discount)


def tangle(draw, n_states, n_actions, discount, going_on=(1.0, 1.0, 0.5), reach=None):
    """Random rules. `going_on` lists the chances of not ending that an action may get."""
    shape = (n_states, n_actions)
    offsets = draw.integers(-(reach or n_states), reach or n_states, (*shape, 1)) + np.arange(2)
    next_states = ((np.arange(n_states)[:, None, None] + offsets) % n_states).astype(np.int32)
    first = draw.integers(1, 8, shape) / 8
    chances = np.stack([first, 1 - first], axis=2) * draw.choice(going_on, (*shape, 1))
    return Problem(next_states, chances, draw.integers(-9, 10, shape).astype(float), discount)


def with_q_values(problem, q, values):
    """Set the rewards so that one step ahead of `values` gives exactly `q`."""
    return problem._replace(rewards=q - problem.discount * problem.ahead(values))


def with_optimum(problem, draw, values):
    """Set the rewards so that V* is `values`, and each state has one best action."""
    n_states, n_actions = problem.rewards.shape
    losses = draw.permuted(np.tile(np.arange(n_actions) / 2, (n_states, 1)), axis=1)
    return with_q_values(problem, values[:, None] - losses, values)


def worst(actual, expected):
    """Return the index at which two arrays differ most."""
    return tuple(map(int, np.unravel_index(np.abs(actual - expected).argmax(), expected.shape)))


def expect_array(actual, expected, name, working, mistakes):
    """Fail at the worst entry. `mistakes` maps each cause to the whole array that it gives."""
    allowed = TOLERANCE * np.abs(expected).max()

    def gives(result):
        return np.allclose(actual, result, rtol=TOLERANCE, atol=allowed)

    if not gives(expected):
        index = worst(actual, expected)
        fits = [cause for cause, wrong in mistakes.items() if gives(wrong)]
        shown = [cause for cause, wrong in mistakes.items() if not np.allclose(wrong, expected)]
        raise Failure(
            expected=f"{name}{list(index)} = {working(*index)} = {show(expected[index])}",
            actual=f"{name}{list(index)} = {show(actual[index])}",
            evidence=Evidence(fits, rules_out=set(shown) - set(fits)),
        )


def numbers(value, shape, what):
    if value is None:
        raise Failure(f"{what} is None.", cause=NO_RETURN)
    return array(value, shape, what)


class Solver(NamedTuple):
    """The student's functions that take an MDP."""

    harness: Any
    lab: Any
    replaced: tuple[str, ...] = ()  # those that the grader supplies, as yours have cost points
    watches_arguments: bool = False

    def replacing(self, name, *, unless):
        return self if unless else self._replace(replaced=(*self.replaced, name))

    def watching_arguments(self):
        """Return a solver whose calls fail if they change an argument."""
        return self._replace(watches_arguments=True)

    @contextmanager
    def calling(self, name, problem, *arguments, cause="", if_stopped=""):
        """Yield the result of a call. A failure in the block begins with what was called.

        `cause` explains a wrong result, and `if_stopped` a call that ran out of time or memory.
        """
        listed = ", ".join(show(np.asarray(each).tolist()) for each in arguments)
        called = f"{problem}\nThe grader called {name}(mdp, {listed})."
        for part in self.replaced:
            self.harness.replace(self.lab, part, tuple(problem))
            called += f"\nIt used its own {part} in place of yours."
        with situation(called, if_stopped, explains=WorkerLost):
            reply = self.harness.call(self.lab, name, tuple(problem), *arguments)
        with situation(called, cause):
            result, unchanged = shaped(reply, tuple[object, bool], "The result")
            if self.watches_arguments and not unchanged:
                raise Failure("The call changed the MDP or an array.", cause=ARGUMENT_CHANGED)
            yield result
