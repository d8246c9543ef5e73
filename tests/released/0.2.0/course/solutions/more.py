"""Two small functions on lists of numbers. The handout states every rule that is graded."""


def mean(numbers: list[float]) -> float:
    """Return the average of a list that is not empty."""
    # BEGIN SOLUTION q1
    return sum(numbers) / len(numbers)
    # END SOLUTION


def spread(numbers: list[float]) -> float:
    """Return the distance from the smallest number to the largest."""
    # BEGIN SOLUTION q2
    return max(numbers) - min(numbers)
    # END SOLUTION
