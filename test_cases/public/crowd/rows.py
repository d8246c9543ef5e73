"""Comparing rows of constraints with the stored ones. A row is (entries by column, bound)."""

import math

from calls import text

from autograder.evidence import Evidence
from autograder.failures import Cause, Failure

MISSED = Cause(
    "contact-missed", "`reach` is a limit on the gap, and every gap below it needs a row."
)
TOUCHING_MISSED = Cause("touching-missed", "A gap of 0, or a little less, needs a row too.")
ONE_ROW_EACH = Cause("one-row-each", "An agent gets one row at most, but may need several.")
LISTED_TWICE = Cause("contact-twice", "A contact is listed twice.")
OUT_OF_REACH = Cause("rows-out-of-reach", "There are rows for gaps that are not below `reach`.")
BOUND_SIGN = Cause("bound-sign", "b has the wrong sign: the gap may shrink, until it is 0.")
BOUND_WITHOUT_DT = Cause(
    "bound-without-dt", "dt is left out: A @ v is a speed, and a gap is a length."
)
BOUND_TIMES_DT = Cause("bound-times-dt", "The gap is multiplied by dt, where it should be divided.")
BOUND_ZERO = Cause("bound-zero", "b is 0, which forbids even a step closer.")
INEQUALITY_REVERSED = Cause("inequality-reversed", "The row is written for A @ v <= b.")
NORMAL_REVERSED = Cause(
    "normal-reversed", "The normal points the wrong way: the row must grow as the gap does."
)
SAME_NORMALS = Cause("same-normals", "Both agents have the same normal; they need opposite ones.")


def agents_in(row):
    return sorted({column // 2 for column, value in row[0].items() if value})


def between(row, other):
    """Name the two sides of a row's gap. `other` is what a single agent meets."""
    first, *second = agents_in(row)
    return f"agents {first} and {second[0]}" if second else f"agent {first} and {other}"


def normalised(row):
    """Scale a row so that its longest pair of entries has length 1: it means the same."""
    entries, bound = row
    pairs = ((entries.get(c, 0), entries.get(c ^ 1, 0)) for c in entries)
    scale = max((math.hypot(*pair) for pair in pairs), default=0) or 1
    return {column: value / scale for column, value in entries.items()}, bound / scale


def same_entries(row, other):
    (ours, _), (theirs, _) = normalised(row), normalised(other)
    return all(abs(ours.get(c, 0) - theirs.get(c, 0)) < 1e-4 for c in {*ours, *theirs})


def same_row(row, other):
    bounds = normalised(row)[1], normalised(other)[1]
    return math.isclose(*bounds, rel_tol=1e-4, abs_tol=1e-4) and same_entries(row, other)


def inequality(row):
    entries, bound = row
    terms = [(c, value) for c, value in sorted(entries.items()) if abs(value) > 1e-7][:6]
    left = " + ".join(f"{text(value)} v{'xy'[c % 2]}{c // 2}" for c, value in terms)
    return f"{left.replace('+ -', '- ') or 0} >= {text(bound)}"


def expect_row(rows, expected, size, dt, wrong_bounds, other=""):
    """Fail unless a row is the expected one, for a gap of this size.

    `wrong_bounds` maps the cause of a mistake to the bound that it gives.
    """
    if any(same_row(row, expected) for row in rows):
        return
    (entries, bound), agents = normalised(expected), agents_in(expected)
    negated = {column: -value for column, value in entries.items()}
    bounds = wrong_bounds | {
        BOUND_SIGN: -bound,
        BOUND_WITHOUT_DT: -size,
        BOUND_TIMES_DT: -size * dt,
        BOUND_ZERO: 0,
    }
    mistakes = {cause: (entries, wrong) for cause, wrong in bounds.items()}
    mistakes[INEQUALITY_REVERSED] = negated, -bound
    mistakes[NORMAL_REVERSED] = negated, bound
    if len(agents) == 2:
        first = {c: value for c, value in entries.items() if c // 2 == agents[0]}
        second = {c: value for c, value in entries.items() if c not in first}
        one_sided = Cause(
            "one-sided-row",
            "Only one of the two velocities is in the row; the gap depends on both.",
        )
        mistakes[one_sided] = (
            (first if any(same_entries(r, (first, 0)) for r in rows) else second),
            bound,
        )
        mistakes[SAME_NORMALS] = next((row for row in rows if _is_even(row, agents)), expected)
    known = {
        cause: row for cause, wrong in mistakes.items() for row in rows if same_row(row, wrong)
    }
    alike = [row for row in rows if same_entries(row, expected)]
    found = next(iter([*known.values(), *alike]), rows[0] if len(rows) == 1 else None)
    raise Failure(
        f"The gap between {between(expected, other)} is {text(size)}.",
        expected=f"{inequality(expected)}, or a positive multiple of it",
        actual=inequality(found) if found else f"no such row among the {len(rows)} returned",
        evidence=Evidence.from_signs({cause: cause in known for cause in mistakes}),
    )


def expect_rows(rows, expected, other=""):
    """Fail unless each expected row is there exactly once, and no other is."""
    counts = [sum(same_row(row, wanted) for row in rows) for wanted in expected]
    for wanted, count in zip(expected, counts, strict=True):
        if count != 1:
            raise Failure(
                f"The gap between {between(wanted, other)} is in reach.",
                expected=f"one row {inequality(wanted)}",
                actual=f"{count} such rows, among {len(rows)}",
                evidence=Evidence([LISTED_TWICE]) if count else _why_missed(rows, expected, counts),
            )
    if len(rows) > len(expected):
        raise Failure(
            expected=f"{len(expected)} rows",
            actual=f"{len(rows)} rows",
            cause=OUT_OF_REACH if all(map(agents_in, rows)) else "",
        )


def _why_missed(rows, expected, counts):
    # The wider a gap, the lower its bound.
    bounds = [(normalised(row)[1], count) for row, count in zip(expected, counts, strict=True)]
    missed = [bound for bound, count in bounds if not count]
    found = [bound for bound, count in bounds if count]
    is_one_each = len({tuple(agents_in(row)) for row in expected}) == len(rows)
    signs = {
        TOUCHING_MISSED: min(missed) > -1e-4,
        MISSED: max(missed) < min(found, default=-1e-4),
        ONE_ROW_EACH: is_one_each,
    }
    are_rest_right = sum(counts) == len(rows)
    return Evidence.from_signs(signs) if are_rest_right else Evidence(rules_out=list(signs))


def _is_even(row, agents):
    entries, (i, j) = row[0], agents
    return all(math.isclose(entries.get(2 * i + k, 0), entries.get(2 * j + k, 0)) for k in (0, 1))
