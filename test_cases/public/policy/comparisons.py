"""What shows when a function is compared with itself, on other arguments."""

from contextlib import contextmanager, suppress

import numpy as np

from autograder.failures import Failure, StudentError, relying_on, situation

UNEVEN = (np.array([3, -1, 4, 2]), np.array([-2, 7, 1, -5]))


def results(function, call, shape, name, arrays):
    """Return the function's result with each of `arrays`, as floats, as its argument `name`."""
    return np.array([function.evaluate(call | {name: 1.0 * each}, shape) for each in arrays])


def expect_same_for_ints(function, call, shape, cause, passed, rules):
    """Fail unless four rewards give the same as ints and as floats. `rules` judge the floats."""
    with relying_on(passed, *rules):
        floats = results(function, call, shape, "rewards", UNEVEN)
        again = results(function, call, shape, "rewards", UNEVEN)
        if _alike(*floats) or np.array_equal(floats, UNEVEN) or not _alike(floats, again):
            raise Failure(
                f"The grader called {function.name} twice with each of two arrays of rewards.",
                expected="results that are worked out from the rewards",
                actual=f"{floats.tolist()}, and then {again.tolist()}",
            )
    expected = "The rewards are ints. Expected is your own result for the same rewards as floats."
    with situation(expected, cause, explains=StudentError):
        for rewards, result in zip(UNEVEN, floats, strict=True):
            function.expect(call | {"rewards": rewards}, result)


@contextmanager
def naming_normalisation(cause, function, call, shape, name, shift):
    """Give a wrong answer in the block this cause, if the function normalises its argument `name`.

    The result then depends on that array, but not on its scale, or not on adding `shift` to it.
    """
    try:
        yield
    except Failure as failure:
        if failure.status == "failed":
            with suppress(Failure):
                plain, scaled, shifted = (
                    results(function, call, shape, name, arrays)
                    for arrays in (UNEVEN, np.multiply(UNEVEN, 3), np.add(UNEVEN, shift))
                )
                if not _alike(*plain) and (_alike(plain, scaled) or _alike(plain, shifted)):
                    failure.cause = cause
        raise


def _alike(one, other):
    """Compare loosely, since a small number is usually added to the divisor."""
    return np.allclose(one, other, rtol=1e-3, atol=1e-9)
