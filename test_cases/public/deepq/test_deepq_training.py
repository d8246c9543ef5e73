"""The loss, one step of gradient descent, and many."""

from collections import Counter

import numpy as np
from networks import ACTION_DIM, CUT, HARNESS, STATE_DIM, matrix

from autograder.expect import expect_close, is_number, shaped
from autograder.failures import Cause, Failure, StudentError, relying_on, situation
from autograder.prerequisites import needs
from rlcourse.classic import nn

SMALL_RATE = 0.001
LEAST_COSINE = 0.2  # between a step and the way downhill; Adam's first step reaches this too

FIT_RATES = (0.3, 0.1, 1.0, 0.3, 0.1, 0.03, 1.0, 0.3)  # one for each try
FIT_STEPS = 400
FIT_SHARE = 0.1  # of the error that the best linear function has

LOSS_NOT_HALVED = Cause("loss-not-halved", "The squares are not halved.")
LOSS_SUMMED = Cause("loss-summed", "The squares are added up, not averaged.")
LOSS_NOT_SQUARED = Cause("loss-not-squared", "The errors are not squared.")
LOSS_AFTER_RELU = Cause("loss-after-relu", "The Q-values go through a ReLU first.")
LOSS_WITHOUT_TARGET = Cause("loss-without-target", "The target is not used.")
NO_ALPHA = Cause("no-alpha", "The learning rate is left out.")
LEARNING_RATE_TWICE = Cause("learning-rate-twice", "The learning rate is applied twice.")
STEP_DIVIDED_BY_BATCH = Cause(
    "step-divided-by-batch",
    "The step is divided by the size of the batch, but the loss is a mean already.",
)
EQUAL_INITIAL_WEIGHTS = Cause(
    "equal-initial-weights", "A layer's weights all start equal, so its units stay alike."
)


@needs("weights_are_kept")
def test_square_loss(network, rng):
    """get_loss is the mean of (Q-value - target)^2 / 2, as a node."""
    for rows in (3, 7):
        states, targets = network.states(rng, rows), matrix(rng, rows, ACTION_DIM, 10)
        output = network.run(states)
        q, errors = output.last.data, output.last.data - targets
        loss = np.mean(errors**2 / 2)
        with situation(f"The grader called get_loss on {rows} states and their targets."):
            graph = network.loss(states, targets)
            expect_close(
                float(graph.last.data),
                loss,
                "the loss",
                working=f"(({q[0, 0]:.3f} - {targets[0, 0]:.3f})^2 + ...) / 2 / {errors.size}",
                mistakes={
                    LOSS_NOT_HALVED: 2 * loss,
                    LOSS_SUMMED: [loss * n * q.size for n in (1, 2)],
                    LOSS_NOT_SQUARED: np.mean(abs(errors)),
                    LOSS_AFTER_RELU: np.mean((q.clip(0) - targets) ** 2) / 2,
                    LOSS_WITHOUT_TARGET: [0.0, np.mean(q**2 / 2)],
                },
            )
            _expect_gradients(graph, output)


def _expect_gradients(loss, output):
    if not isinstance(loss.last, nn.Loss) or loss.parameters.keys() != output.parameters.keys():
        raise Failure("The loss was not made from the Parameters that run uses.", cause=CUT)


class Step:
    """One call of gradient_update: the gradients before it, and how the Parameters changed."""

    def __init__(self, network, rng):
        self.rows = rng.randint(3, 7)
        states = network.states(rng, self.rows)
        before = network.run(states)
        targets = before.last.data + matrix(rng, self.rows, ACTION_DIM)
        # Their own loss is used, so that a mistake in it does not cost these points too.
        loss = network.loss(states, targets)
        _expect_gradients(loss, before)
        self.parameters = loss.parameters
        gradients = nn.gradients(loss.last, self.parameters.values())
        self.gradients = {n: g.data for n, g in zip(self.parameters, gradients, strict=True)}

        with situation(f"The grader called gradient_update on {self.rows} states."):
            events = network.inspector.step(network.remote, states, targets)
        self._events = shaped(events, list[int | None], "The list of updates")
        after = network.run(states).parameters
        if _shapes(after) != _shapes(self.parameters):
            raise Failure("After gradient_update, run uses other Parameters. Call their `update`.")
        self.changes = {n: after[n].data - old.data for n, old in self.parameters.items()}

    def describe(self, number):
        place = list(self.parameters).index(number) + 1
        return (
            f"The grader called gradient_update on {self.rows} states. It looked at the"
            f" {self.parameters[number]}, number {place} in the order in which run uses them."
        )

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
        if None in self._events[updates[0] : updates[-1]]:
            return Cause(
                "loss-recomputed",
                "The loss is worked out again after some Parameters have already changed.",
            )
        return ""


def _shapes(parameters):
    return {number: parameter.data.shape for number, parameter in parameters.items()}


@needs("weights_are_kept", after=["square_loss", "training_settings"])
def test_step_goes_downhill(network, student, rng, passed):
    """gradient_update moves every Parameter against its gradient."""
    student.library(HARNESS).set_rate(network.remote, SMALL_RATE)
    with relying_on(passed, "square_loss", "training_settings"):
        step = Step(network, rng)
        for number, gradient in step.gradients.items():
            if abs(gradient).max() > 1e-9:
                with situation(step.describe(number)):
                    _expect_downhill(step, step.changes[number], gradient)


def _expect_downhill(step, change, gradient):
    if not change.any():
        some = any(other.any() for other in step.changes.values())
        cause = (
            Cause("some-parameters-updated", "Only some Parameters are updated.")
            if some
            else Cause("no-parameter-updated", "No Parameter is updated.")
        )
        raise Failure(expected="it moves against its gradient", actual="it stays", cause=cause)
    cosine = -np.sum(change * gradient) / np.linalg.norm(change) / np.linalg.norm(gradient)
    if cosine < -0.999:
        raise Failure(
            expected="it moves against its gradient",
            actual="it moves along its gradient, so the loss grows",
            cause=Cause(
                "gradient-step-sign", "The step has the wrong sign: `update` adds what it is given."
            ),
        )
    if not cosine > LEAST_COSINE:
        is_swapped = any(_are_parallel(change, other) for other in step.gradients.values())
        raise Failure(
            expected="it moves against its gradient",
            actual="it moves in another direction",
            cause=Cause("gradients-mixed-up", "A Parameter gets the gradient of another.")
            if is_swapped
            else "",
        )


def _are_parallel(a, b):
    return a.shape == b.shape and abs(np.sum(a * b)) > 0.999 * np.linalg.norm(a) * np.linalg.norm(b)


@needs("step_goes_downhill")
def test_step_size(network, rng):
    """Each call changes a weight by -learning_rate times its gradient."""
    for _ in range(2):
        rates = [network.attribute("learning_rate")]
        step = Step(network, rng)
        rates.append(network.attribute("learning_rate"))  # it may decay, before or after the step
        if not all(is_number(rate) and rate for rate in rates):
            raise Failure("learning_rate must be a number, and not 0.")
        if not any(_is_exact(step, abs(rate)) for rate in rates):
            _explain(step, abs(rates[0]), network.attribute("batch_size"))


def _is_exact(step, rate):
    return all(_worst_entry(step, number, rate) is None for number in step.parameters)


def _worst_entry(step, number, rate):
    """Return the place where the Parameter's change is most wrong, or None if it is right."""
    expected = -rate * step.gradients[number]
    errors = abs(step.changes[number] - expected)
    rounding = 1e-6 * abs(expected).max() + 1e-12 * abs(step.parameters[number].data).max()
    return np.unravel_index(errors.argmax(), errors.shape) if errors.max() > rounding else None


def _explain(step, rate, batch_size):
    number = next(n for n in step.parameters if _worst_entry(step, n, rate) is not None)
    row, column = map(int, _worst_entry(step, number, rate))
    gradient, change = step.gradients[number][row, column], step.changes[number][row, column]
    factors = {
        NO_ALPHA: [1 / rate],
        LEARNING_RATE_TWICE: [rate],
        STEP_DIVIDED_BY_BATCH: [
            1 / size for size in (step.rows, batch_size) if is_number(size) and size
        ],
    }
    causes = [c for c in factors if any(_is_exact(step, rate * factor) for factor in factors[c])]
    if not causes and gradient and _is_exact(step, abs(change / gradient)):
        causes = [
            Cause(
                "other-learning-rate",
                "The step's size is another number than `self.learning_rate`.",
            )
        ]
    raise Failure(
        f"{step.describe(number)}\nThe gradient of its entry [{row}, {column}] was {gradient:.6g}.",
        expected=f"a change of -{rate:g} * {gradient:.6g} = {-rate * gradient:.6g}",
        actual=f"a change of {change:.6g}",
        cause=step.misuse() or (causes[0] if len(causes) == 1 else ""),
    )


@needs("q_values_of_either_sign", "has_a_hidden_layer", after=["step_goes_downhill"])
def test_fits_a_nonlinear_target(network, student, rng, passed):
    """Training fits four targets that no linear function can fit."""
    with relying_on(passed, "weights_are_kept", "step_goes_downhill"):
        shares = []
        for rate in (*FIT_RATES, None):  # the last try keeps the network's own rate
            shares.append(error_after_training(network.another(), student, rng, rate))
            if shares[-1] <= FIT_SHARE:
                return
        weights = network.run(network.states(rng)).parameters.values()
        are_alike = any(len(p.data) > 1 and np.ptp(p.data) == 0 for p in weights)
        raise Failure(
            f"The grader trained {len(shares)} new networks for {FIT_STEPS} steps each,"
            f" with your learning rate and others from {min(FIT_RATES):g} to {max(FIT_RATES):g}.",
            expected=f"at most {FIT_SHARE:.0%} of the error of the best linear function",
            actual=f"{min(shares):.0%} at best",
            cause=EQUAL_INITIAL_WEIGHTS if are_alike else "",
        )


def exclusive_or(rng):
    """Return four states at the corners of a parallelogram. Opposite corners share a target."""
    middle, across, up = matrix(rng, 3, STATE_DIM, 0.4)
    target = np.array([rng.choice((-1, 1)) * rng.uniform(0.5, 1) for _ in range(ACTION_DIM)])
    corners = [(x, y) for x in (-1, 1) for y in (-1, 1)]
    states = [middle + x * across + y * up for x, y in corners]
    return np.array(states), np.array([x * y * target for x, y in corners])


def error_after_training(network, student, rng, rate):
    """Return the error that is left, as a share of the best linear function's."""
    states, targets = exclusive_or(rng)
    linear_error = np.mean(targets**2)  # no linear function does better than to give 0
    harness = student.library(HARNESS)
    if rate:
        harness.set_rate(network.remote, rate)
    try:
        harness.train(network.remote, states, targets, FIT_STEPS, linear_error * FIT_SHARE / 2)
        return np.mean((network.run(states).last.data - targets) ** 2) / linear_error
    except StudentError as error:
        if error.kind != FloatingPointError.__name__:
            raise
        return float("inf")  # this rate is too large for this network
