"""One call of gradient_update, beside the gradients that the judge works out for it."""

from collections import Counter

import numpy as np
from networks import ACTION_DIM, matrix

from autograder.expect import is_number, shaped
from autograder.failures import Cause, Failure, situation
from rlcourse.classic import nn


class Step:
    """The gradients before the call, and how the Parameters changed.

    Each target is at most `error` away from its Q-value.
    """

    def __init__(self, network, rng, rows, error=1.0):
        self.rows = rows
        states = network.states(rng, rows)
        before = network.run(states)
        targets = before.last.data + matrix(rng, rows, ACTION_DIM, error)
        loss, self.parameters = _loss(network, before, states, targets)
        gradients = nn.gradients(loss, self.parameters.values())
        self.gradients = {n: g.data for n, g in zip(self.parameters, gradients, strict=True)}

        self.rates = [network.rate()]
        with situation(f"The grader called gradient_update on a batch of {rows}."):
            events = network.inspector.step(network.remote, states, targets)
        self.rates.append(network.rate())  # it may decay, before or after the step
        self._events = shaped(events, list[int | None], "The list of updates")
        after = network.run(states).parameters
        if _shapes(after) != _shapes(self.parameters):
            raise Failure("After gradient_update, run uses other Parameters. Call their `update`.")
        self.changes = {n: after[n].data - old.data for n, old in self.parameters.items()}

    def describe(self, number):
        place = list(self.parameters).index(number) + 1
        return (
            f"The grader called gradient_update on a batch of {self.rows}. It looked at the"
            f" {self.parameters[number]}, number {place} in the order in which run uses them."
        )

    def would_show(self, number, rate):
        """Tell whether a step of this rate would move the Parameter by more than rounding does."""
        largest = rate * abs(self.gradients[number]).max()
        return largest > max(1e-12, _rounding(self.parameters[number].data))

    def forgive_directions(self):
        """Keep only the Parameters that moved, and let each weight have moved downhill."""
        moved = {n: change for n, change in self.changes.items() if change.any()} or self.changes
        self.changes = {n: np.copysign(change, -self.gradients[n]) for n, change in moved.items()}

    def wrong_entry(self, rate):
        """Return a Parameter's number and a place in it that has not moved by `rate`, or None."""
        for number, change in self.changes.items():
            expected = -rate * self.gradients[number]
            errors = abs(change - expected)
            if errors.max() > 1e-6 * abs(expected).max() + _rounding(self.parameters[number].data):
                return number, tuple(map(int, np.unravel_index(errors.argmax(), errors.shape)))
        return None

    def has_size(self, rate):
        return is_number(rate) and self.wrong_entry(abs(rate)) is None

    def size(self):
        """Return the learning rate that comes nearest to explaining the changes."""
        along = sum(np.sum(change * self.gradients[n]) for n, change in self.changes.items())
        return float(-along / (sum(np.sum(self.gradients[n] ** 2) for n in self.changes) or 1))

    def misuse(self):
        """Name what was wrong with the calls of `update`, if anything was."""
        updates = [place for place, number in enumerate(self._events) if number is not None]
        if not updates:
            return ""
        if max(Counter(self._events[place] for place in updates).values()) > 1:
            return Cause(
                "parameter-updated-twice",
                "A Parameter is updated more than once. The agent expects one step.",
            )
        # A loss that is only printed leaves the changes in proportion to the gradients.
        if None in self._events[updates[0] : updates[-1]] and not self.has_size(self.size()):
            return Cause(
                "loss-recomputed",
                "The loss is worked out again after some Parameters have already changed.",
            )
        return ""


def _loss(network, output, states, targets):
    """Return the student's own loss if it is usable, so that a mistake in it is charged once."""
    try:
        loss = network.loss(states, targets)
        loss.expect_made_from(output)
    except Failure as failure:
        if failure.status != "failed":
            raise
        return nn.SquareLoss(output.last, nn.Constant(targets)), output.parameters
    return loss.last, loss.parameters


def _shapes(parameters):
    return {number: parameter.data.shape for number, parameter in parameters.items()}


def _rounding(weights):
    are_float32 = abs(weights).max() < 1e30 and np.array_equal(weights, weights.astype(np.float32))
    return (1e-6 if are_float32 else 1e-12) * abs(weights).max()
