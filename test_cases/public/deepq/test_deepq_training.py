"""The loss, one step of gradient descent, and many."""

from functools import partial

import numpy as np
import pytest
from networks import ACTION_DIM, HARNESS, STATE_DIM, matrix
from steps import Step

from autograder.evidence import Evidence, cause_that_fits
from autograder.expect import expect_all, expect_close, is_number, show
from autograder.failures import Cause, Failure, StudentError, relying_on, situation
from autograder.prerequisites import needs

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
OTHER_RATE = Cause(
    "other-learning-rate",
    "The step's size is another number than `self.learning_rate`, and does not follow it.",
)
RATE_OVERWRITTEN = Cause(
    "learning-rate-overwritten", "`self.learning_rate` is set again. Set it only in `__init__`."
)
EQUAL_INITIAL_WEIGHTS = Cause(
    "equal-initial-weights", "A layer's weights all start equal, so its units stay alike."
)


@needs("weights_are_kept")
def test_square_loss(network, rng):
    """get_loss is the mean of (Q-value - target)^2 / 2, as a node."""
    expect_all(partial(_expect_loss, network, rng), (3, 7, 1))


def _expect_loss(network, rng, rows):
    states, targets = network.states(rng, rows), matrix(rng, rows, ACTION_DIM, 10)
    output = network.run(states)
    q, errors = output.last.data, output.last.data - targets
    loss = np.mean(errors**2 / 2)
    with situation(f"The grader called get_loss on a batch of {rows} and its targets."):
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
        graph.expect_made_from(output)


@needs("weights_are_kept", after=["square_loss", "training_settings", "parameters_are_listed"])
def test_step_goes_downhill(network, rng, passed):
    """gradient_update moves each of self.parameters against its gradient."""
    network.set_rate(SMALL_RATE)
    with relying_on(passed, "square_loss", "training_settings", "parameters_are_listed"):
        step = Step(network, rng, rng.randint(3, 7))
        numbers = list(step.gradients)
        if not passed("parameters_are_listed"):
            numbers = [number for number in numbers if step.changes[number].any()] or numbers
        for number in numbers:
            if step.would_show(number, SMALL_RATE):
                with situation(step.describe(number)):
                    _expect_downhill(step, step.changes[number], step.gradients[number])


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
                "gradient-step-sign",
                "The step has the wrong sign. `update` adds, so its multiplier must be negative.",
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


@pytest.fixture
def take_step(rng, passed):
    """Take a step whose size can be judged, whatever else has cost points already."""

    def take(network, rows, error=1.0):
        if not network.rate() and not passed("training_settings"):
            network.set_rate(SMALL_RATE)
            network.set_rate(abs(Step(network, rng, rows).size()))  # it may have another name
        step = Step(network, rng, rows, error)
        if not (passed("step_goes_downhill") and passed("parameters_are_listed")):
            step.forgive_directions()
        return step

    return take


@needs("weights_are_kept", after=["step_goes_downhill"])
def test_step_size(network, take_step, rng, passed):
    """The size of a weight's change is learning_rate times its gradient."""
    with relying_on(passed, "square_loss", "step_goes_downhill"):
        for _ in range(2):
            _expect_size(take_step(network, rng.randint(3, 7)), network, take_step)


@needs("step_size")
def test_errors_of_any_size(network, take_step, rng):
    """The same holds for a batch of one, and for tiny and huge errors."""
    for rows, error in ((1, 1), (rng.randint(3, 7), 0.01), (rng.randint(3, 7), 100)):
        with situation(f"The targets were up to {error} away from the Q-values."):
            _expect_size(take_step(network.afresh(), rows, error), network, take_step)


@needs("step_size")
def test_current_learning_rate(network, take_step, rng):
    """Each step uses the value that self.learning_rate has at that moment."""
    for rate in (rng.randint(11, 19) / 1000, rng.randint(21, 29) / 100):
        network.set_rate(rate)
        with situation(f"The grader set learning_rate to {rate}."):
            _expect_size(take_step(network, rng.randint(3, 7)), network, take_step)
    _expect_rate_kept(network.afresh(), take_step)


def _expect_rate_kept(network, take_step):
    """A decay or a schedule may change the rate, but the steps may not set it to a constant."""
    own, after = network.rate() or SMALL_RATE, set()
    for rate in (2 * own, 3 * own):  # above any floor that a decay has
        network.set_rate(rate)
        if network.rate() != rate:
            return  # a property works it out
        after.add(take_step(network, 4, error=0.01).rates[-1])
    if len(after) == 1:
        raise Failure(
            f"The grader set learning_rate to {2 * own:g} and then {3 * own:g}, for one step each.",
            expected="the steps use those rates",
            actual=f"learning_rate is {show(after.pop())} after both",
            cause=RATE_OVERWRITTEN,
        )


def _expect_size(step, network, take_step):
    if not any(step.rates):
        raise Failure("learning_rate must be a number, and not 0.")
    if any(map(step.has_size, step.rates)):
        return
    rate = next(filter(None, step.rates))
    number, place = step.wrong_entry(rate)
    gradient, change = step.gradients[number][place], step.changes[number][place]
    raise Failure(
        f"{step.describe(number)}\nThe gradient of its entry {list(place)} was {gradient:.6g}.",
        expected=f"a change of -{rate:g} * {gradient:.6g} = {-rate * gradient:.6g}",
        actual=f"a change of {change:.6g}",
        cause=step.misuse() or _cause_of_size(step, network, take_step),
    )


def _cause_of_size(shown, network, take_step):
    """At one rate, 0.5 * 0.5 looks like a fixed 0.25. Steps at other rates tell them apart."""
    others = []
    for rate, rows in ((0.03, 2), (0.007, 9)):
        other = network.afresh()
        other.set_rate(rate)
        others.append(take_step(other, rows))
    has_batch_size = network.student.has(network.remote, "batch_size")
    batch_size = network.remote.batch_size if has_batch_size else None
    is_left_out = shown.has_size(1) and network.afresh().rate() != 1

    def evidence(step):
        rates = list(filter(None, step.rates))
        batches = [size for size in (step.rows, batch_size) if is_number(size) and size]
        sizes = {
            NO_ALPHA if is_left_out else OTHER_RATE: [shown.size()],
            LEARNING_RATE_TWICE: [rate * rate for rate in rates],
            STEP_DIVIDED_BY_BATCH: [rate / size for rate in rates for size in batches],
        }
        signs = {cause: any(map(step.has_size, sizes[cause])) for cause in sizes}
        return Evidence.from_signs(signs)

    return cause_that_fits(evidence(shown), [evidence(step) for step in others])


# Training with a wrong loss or step can still fit, but the handout asks for a fit with these steps.
@needs(
    "q_values_of_either_sign",
    "has_a_hidden_layer",
    "square_loss",
    "step_goes_downhill",
    "step_size",
    after=["current_learning_rate"],
)
def test_fits_a_nonlinear_target(network, student, rng, passed):
    """At some learning rate, training fits four targets that no linear function can fit."""
    with relying_on(passed, "parameters_are_listed", "current_learning_rate"):
        shares = []
        for rate in (*FIT_RATES, None):  # the last try keeps the network's own rate
            shares.append(error_after_training(network.afresh(), student, rng, rate))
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
        network.set_rate(rate)
    try:
        harness.train(network.remote, states, targets, FIT_STEPS, linear_error * FIT_SHARE / 2)
        return np.mean((network.run(states).last.data - targets) ** 2) / linear_error
    except StudentError as error:
        if error.kind != FloatingPointError.__name__:
            raise
        return float("inf")  # this rate is too large for this network
