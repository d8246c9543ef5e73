"""Choosing the one cause that several cases support.

Two mistakes can give the same result in one case by chance, and only one of them may have a name.
So a cause is named only if it explains several wrong cases, and no case speaks against it.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

SEVERAL = 2


class Evidence(NamedTuple):
    """What one case says about the named mistakes."""

    fits: Collection[str] = ()  # the result is wrong, and is what these give
    rules_out: Collection[str] = ()  # these would have shown here, with another result


def cause_that_fits(shown: Evidence, others: Sequence[Evidence]) -> str:
    """Name the one cause of the case that is `shown` which the `others` bear out, or none.

    >>> shown = Evidence(fits=["no discount", "no clipping"])
    >>> cause_that_fits(shown, [Evidence(fits=["no discount"], rules_out=["no clipping"])])
    'no discount'
    >>> cause_that_fits(shown, [Evidence()])
    ''
    """
    support = Counter(cause for case in (shown, *others) for cause in set(case.fits))
    ruled_out = {cause for case in others for cause in case.rules_out}
    causes = [c for c in shown.fits if support[c] >= SEVERAL and c not in ruled_out]
    return causes[0] if len(causes) == 1 else ""
