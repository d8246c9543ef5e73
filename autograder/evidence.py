"""Choosing the one cause that several cases support.

Two mistakes can give the same result in one case by chance, and only one of them may have a name.
So a cause is named only if it explains several wrong cases, and no case speaks against it.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

SEVERAL = 2


class Evidence(NamedTuple):
    """What one case says about the named mistakes."""

    fits: Collection[str] = ()  # the result is wrong, and is what these give
    rules_out: Collection[str] = ()  # these would have shown here, with another result

    @classmethod
    def from_signs(cls, signs: Mapping[str, object]) -> "Evidence":
        """`signs` tells whether a wrong result looks like each mistake. If not, it is ruled out.

        >>> Evidence.from_signs({"no discount": True, "no clipping": False})
        Evidence(fits=['no discount'], rules_out=['no clipping'])
        """
        fits = [cause for cause, is_seen in signs.items() if is_seen]
        return cls(fits, [cause for cause in signs if cause not in fits])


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
    return only([c for c in shown.fits if support[c] >= SEVERAL and c not in ruled_out])


def cause_that_fits_all(cases: Iterable[Collection[str]]) -> str:
    """Name the one cause that fits every case, or none. A case lists the causes that fit it.

    >>> cause_that_fits_all([["no discount", "no clipping"], ["no discount"]])
    'no discount'
    """
    fitting = [set(causes) for causes in cases]
    return only(set.intersection(*fitting)) if fitting else ""


def only(causes: Collection[str]) -> str:
    """Return the cause if there is exactly one. To pick one of several would be a guess."""
    return next(iter(causes)) if len(causes) == 1 else ""
