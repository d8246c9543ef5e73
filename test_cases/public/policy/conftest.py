from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest

from autograder.failures import Blocked, relying_on
from rlcourse.checks.classic import succeeds
from rlcourse.checks.functions import Function


@pytest.fixture
def lab(student):
    return student.load("policyLab")


@pytest.fixture
def function(lab):
    """`function(name)` is that function of the student's file."""
    return lambda name: Function(name, getattr(lab, name))


@pytest.fixture
def apart(student, lab):
    """`apart(name)` is that function, with the substitutes of harness.py for those it calls."""
    call_apart = student.harness.call_apart
    return lambda name: Function(name, partial(call_apart, lab, name))


@pytest.fixture
def excusing(stored, passed):
    """Let a function keep its points if the mistake is in another one, which it calls.

    It must then agree with the solution when both call the same substitutes. That comparison is
    always made, since it is also how the solution's results are stored.
    """

    def stored_apart(key, actual):
        return stored(f"{key}, apart", actual)

    @contextmanager
    def excusing(rules, function_apart, cases):
        right_apart = succeeds(lambda: function_apart.expect_as_stored(cases, stored_apart))
        try:
            with relying_on(passed, *rules):
                yield
        except Blocked:
            if not right_apart:
                raise

    return excusing


@pytest.fixture
def draw(rng):
    """`draw(2, 3)` is a random array of that shape, of numbers that are easy to read."""

    def draw(*shape):
        return np.reshape([rng.randint(-20, 20) / 10 for _ in range(np.prod(shape))], shape)

    return draw
