"""Two small functions on lists of numbers. The handout states every rule that is graded."""


def mean(numbers: list[float]) -> float:
    """Return the average of a list that is not empty."""
    raise NotImplementedError("mean (q1)")


def spread(numbers: list[float]) -> float:
    """Return the distance from the smallest number to the largest."""
    raise NotImplementedError("spread (q2)")
