"""Judging random behaviour by its distribution, with a known chance of a false alarm."""

import math

FALSE_ALARM = 1e-11


def is_plausible(count: int, draws: int, probability: float) -> bool:
    """Tell whether `count` hits in `draws` independent tries fit `probability`.

    By the Chernoff bound, a true `probability` is rejected less than FALSE_ALARM of the time.
    """
    if probability in (0, 1):
        return count == draws * probability
    seen = count / draws
    divergence = sum(
        p * math.log(p / q) for p, q in ((seen, probability), (1 - seen, 1 - probability)) if p > 0
    )
    return 2 * math.exp(-draws * divergence) > FALSE_ALARM
