"""The kit's checks of a function that returns numbers."""

import numpy as np
import pytest

from autograder.expect import NO_RETURN
from autograder.failures import Failure
from rlcourse.checks.functions import REMEMBERS, Function

MISTAKES = {"Reversed.": [4, 2], "Halved.": [1, 2], "Unchanged.": [1, 2]}


def failure(result):
    with pytest.raises(Failure) as caught:
        Function("double", lambda xs: result).expect({"xs": np.array([1.0, 2.0])}, [2, 4], MISTAKES)
    return caught.value


@pytest.mark.parametrize("result", [[2, 4], (2.0, 4.000001), np.float32([2, 4])])
def test_any_sequence_of_the_right_numbers_passes(result):
    Function("double", lambda: result).expect({}, [2, 4], MISTAKES)


def test_a_failure_shows_the_call_and_the_cause():
    assert str(failure([4, 2])).splitlines() == [
        "The grader called double with",
        "    xs = [1.0, 2.0]",
        "Expected: the result is [2, 4]",
        "Actual:   the result is [4.0, 2.0]",
        "Likely cause: Reversed.",
    ]


@pytest.mark.parametrize(
    ("result", "cause"),
    [([1, 2], ""), ([4, 3], ""), (None, NO_RETURN), ([2], ""), ([2, np.nan], ""), ("24", "")],
)
def test_a_cause_needs_the_whole_result_and_no_rival(result, cause):
    assert failure(result).cause == cause


@pytest.mark.parametrize(
    ("call", "cause"),
    [(lambda x: x * x, "Squared."), (lambda x: x + 6, ""), (lambda x: 9 if x == 3 else 2 * x, "")],
)
def test_a_cause_must_fit_every_example(call, cause):
    with pytest.raises(Failure, match="x = 3") as caught:
        Function("double", call).expect_examples(
            [{"x": 3}, {"x": 5}], [6, 10], {"Squared.": [9, 25]}
        )
    assert caught.value.cause == cause


def test_a_function_that_remembers_is_told_so():
    results = iter([6, 12])
    with pytest.raises(Failure) as caught:
        Function("double", lambda x: next(results)).expect_examples([{"x": 3}], [6], {})
    assert caught.value.cause == REMEMBERS


def test_each_stored_case_has_its_own_key():
    store = {}
    cases = [({"x": 1}, ()), ({"x": 3}, ())]
    Function("double", lambda x: 2 * x).expect_as_stored(cases, store.setdefault)
    with pytest.raises(Failure, match="x = 3"):
        Function("double", lambda x: x + 1).expect_as_stored(cases, store.setdefault)
