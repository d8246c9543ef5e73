"""The public checks. Each is listed in assignment.toml, and titled by its docstring."""

import statistics

from autograder.expect import expect_close
from autograder.prerequisites import needs


def some_numbers(rng):
    return rng.sample(range(-99, 100), rng.randint(3, 6))


def test_mean_of_a_pair(student):
    """The mean of two numbers lies half way between them."""
    actual = student.load("more").mean([1, 2])
    mistakes = {"// rounds down; / does not.": 1}
    expect_close(actual, 1.5, "mean([1, 2])", working="(1 + 2) / 2", mistakes=mistakes)


@needs("mean_of_a_pair")
def test_mean_of_any_list(student, rng):
    """The mean is right for longer lists, and for negative numbers."""
    module = student.load("more")
    for _ in range(10):
        numbers = some_numbers(rng)
        expect_close(module.mean(numbers), statistics.fmean(numbers), f"mean({numbers})")


def test_spread_of_any_list(student, rng):
    """The spread is right whatever the order of the numbers."""
    module = student.load("more")
    for _ in range(10):
        numbers = some_numbers(rng)
        smallest, *_, largest = sorted(numbers)
        mistakes = {"The list need not be sorted.": numbers[-1] - numbers[0]}
        actual = module.spread(numbers)
        expect_close(actual, largest - smallest, f"spread({numbers})", mistakes=mistakes)
