"""Points as people see them: with two decimal places at most."""

# Float noise, in hundredths of a point. It would make 2.675 round down.
_NOISE = 1e-6
# Results store four places, so a full score can differ this much from its maximum.
_STORED_NOISE = 0.0005
_STEP = 0.01


def round_points(x: float) -> float:
    """Round to two places, with halves away from zero.

    >>> round_points(2.675), round_points(-0.125), round_points(-0.001)
    (2.68, -0.13, 0.0)
    """
    size = (abs(x) * 100 + (0.5 + _NOISE)) // 1 / 100
    return -size if x < 0 and size else size


def show_points(x: float, *, signed: bool = False) -> str:
    """Write points with no needless zeros. With `signed`, a gain has a plus sign.

    >>> show_points(10.0), show_points(20.9333), show_points(2, signed=True)
    ('10', '20.93', '+2')
    """
    rounded = round_points(x)
    text = f"{rounded:.2f}".rstrip("0").removesuffix(".")
    return f"+{text}" if signed and rounded > 0 else text


def show_score(score: float, out_of: float) -> str:
    """Write a score and its maximum. Rounding never makes a loss look like full marks.

    >>> show_score(20.9333, 25), show_score(24.996, 25), show_score(0, 0.004)
    ('20.93/25', '24.99/25', '0/0.01')
    """
    earned, most = round_points(score), round_points(out_of)
    if earned == most and out_of - score > _STORED_NOISE:
        most = max(most, _STEP)
        earned = most - _STEP
    return f"{show_points(earned)}/{show_points(most)}"
