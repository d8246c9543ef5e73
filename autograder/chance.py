"""Judging random behaviour by its distribution, with a known chance of a false alarm."""

import math

FALSE_ALARM = 1e-11


def is_plausible(count: int, draws: int, probability: float) -> bool:
    """Tell whether `count` hits in `draws` independent tries fit `probability`.

    By the Chernoff bound, a true `probability` is rejected less than FALSE_ALARM of the time.
    """
    if probability in (0, 1):
        return count == draws * probability
    seen, divergence = count / draws, 0.0
    if seen > 0:
        divergence += seen * math.log(seen / probability)
    if seen < 1:
        divergence += (1 - seen) * math.log((1 - seen) / (1 - probability))
    return 2 * math.exp(-draws * divergence) > FALSE_ALARM
