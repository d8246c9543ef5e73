"""Question 1: encoding the state."""

from itertools import product
from typing import NamedTuple

import msgspec

from autograder.expect import NO_RETURN, is_number, shaped, show
from autograder.failures import Blocked, Cause, Failure, situation
from autograder.prerequisites import needs
from rlcourse.worlds.campus import Campus, View
from rlcourse.worlds.campus_map import CampusMap, Light, Place

# The two sides of the road, by the names of their checks.
TARGETS_SIDE, OTHER_SIDE = "relative_on_the_targets_side", "relative_state"

CLASHES = {
    "x": Cause("number-lacks-x", "The number does not tell x apart."),
    "y": Cause("number-lacks-side", "The number does not tell the two sides apart."),
    "target": Cause("number-lacks-target", "The number leaves out the target."),
    "lights": Cause("number-lacks-lights", "The number does not tell each light apart."),
}

NUMBERS_LEAVE_GAPS = Cause(
    "numbers-leave-gaps",
    "The numbers leave gaps. A factor may be too large; note also that y is 0 or 2, and never 1.",
)
NUMBERS_SHIFTED = Cause("numbers-shifted", "The numbers leave no gaps, but do not start at 0.")
NUMBER_NOT_INT = Cause(
    "number-not-int", "The result must be an int; `/` gives a float, and `//` does not."
)


def every_view(campus):
    settings = list(product((False, True), repeat=len(campus.lights)))
    every = product(campus.positions, range(len(campus.places)), settings)
    return [View(x, y, target, lights) for (x, y), target, lights in every]


def street(campus, views):
    return msgspec.to_builtins(campus.plan), [tuple(view) for view in views]


def introduce(campus):
    places = ", ".join(str((place.x, place.y)) for place in campus.places)
    return (
        f"The street has length {campus.length} and {len(campus.lights)} lights, with crossings at"
        f" x = {campus.crossings}.\nIts places are at {places}."
    )


def differences(first, second):
    return [name for name, a, b in zip(View._fields, first, second, strict=True) if a != b]


def encode_all(student, lab, campus, views):
    reply = student.harness.encode_all(lab.encode, [street(campus, views)])
    numbers = shaped(reply, list, "The list of encodings")
    if len(numbers) != len(views):
        raise Failure("The list of encodings has the wrong length.")
    return numbers


def unfit_number(view, number, campus, cause):
    return Failure(
        f"The grader called encode({view}, campus).",
        expected=f"an int from 0 to {campus.observations - 1}",
        actual=show(number),
        cause=cause,
    )


def expect_numbering(student, lab, campus, rng, cause=""):
    """Fail unless the views get consecutive numbers, and return each number's view."""
    views = every_view(campus)
    views += rng.sample(views, min(len(views), 50))
    view_of, number_of = {}, {}
    for view, number in zip(views, encode_all(student, lab, campus, views), strict=True):
        if not is_number(number) or number % 1:
            why = NO_RETURN if number is None else NUMBER_NOT_INT if is_number(number) else ""
            raise unfit_number(view, number, campus, why)
        if number_of.setdefault(view, number) != number:
            raise Failure(
                f"encode({view}, campus) gave {number_of[view]}, and later {number}.",
                cause=Cause("number-varies", "A view must always get the same number."),
            )
        if (other := view_of.setdefault(number, view)) != view:
            first, *more = differences(other, view)
            overlap = Cause(
                "number-parts-overlap",
                "Two parts of the number overlap; see what each is multiplied by.",
            )
            raise Failure(
                f"{other} and\n{view} are different views.",
                expected="two different numbers",
                actual=f"{number} for both",
                cause=cause or (overlap if more else CLASHES[first]),
            )
    if max(view_of) - min(view_of) >= campus.observations:
        extreme = max(view_of, key=abs)
        raise unfit_number(view_of[extreme], extreme, campus, cause or NUMBERS_LEAVE_GAPS)
    return view_of


def expect_indices(numbered_views, campus, cause=""):
    for number, view in numbered_views:
        if not isinstance(number, int):
            raise unfit_number(view, number, campus, NUMBER_NOT_INT)
        if not 0 <= number < campus.observations:
            raise unfit_number(view, number, campus, cause or NUMBERS_SHIFTED)


def test_encode_university(student, lab, university, rng):
    """Each of the university's 8,960 views gets a number of its own, and they leave no gaps."""
    expect_numbering(student, lab, university, rng)


@needs("encode_university")
def test_encode_gives_indices(student, lab, university):
    """Those numbers are ints that start at 0."""
    views = every_view(university)
    numbers = encode_all(student, lab, university, views)
    expect_indices(zip(numbers, views, strict=True), university)


@needs("encode_university", after=["encode_gives_indices"])
def test_encode_any_campus(student, lab, rng, passed):
    """Each view gets its own number on a campus with another length, places and lights."""
    for length, places, lights in ((rng.randint(4, 7), 7, 6), (rng.randint(30, 40), 2, 1)):
        spots = rng.sample([(x, y) for x in range(length) for y in (0, 2)], places)
        lit = [
            (0, 1),
            *rng.sample([(x, y) for x in range(1, length) for y in range(3)], lights - 1),
        ]
        plan = CampusMap(
            length,
            tuple(Place(f"place {i}", *spot) for i, spot in enumerate(spots)),
            tuple(Light(*spot, chance=1.0) for spot in lit),
        )
        campus = Campus(plan)
        cause = Cause(
            "fixed-campus-size",
            "It works only on the university. Does every size come from `campus`?",
        )
        with situation(introduce(campus)):
            view_of = expect_numbering(student, lab, campus, rng, cause)
            if passed("encode_gives_indices"):
                expect_indices(view_of.items(), campus, cause)


def side_of(campus, view):
    return TARGETS_SIDE if view.y == campus.places[view.target].y else OTHER_SIDE


class States(NamedTuple):
    """The relative states of some views. Views that share a state share a letter."""

    cases: list[tuple[Campus, View]]
    letters: str
    texts: list[str]


def group(student, lab, campuses, sides):
    """Return the states of all the views on these sides."""
    views = {c: [view for view in c.views() if side_of(c, view) in sides] for c in campuses}
    cases = [(campus, view) for campus in campuses for view in views[campus]]
    streets = [street(campus, views[campus]) for campus in campuses]
    reply = student.harness.group_all(lab.encode_relative, streets)
    groups, texts = shaped(reply, tuple[list[int], list[str]], "The list of states")
    if len(groups) != len(cases) or not all(0 <= g < len(texts) <= len(cases) for g in groups):
        raise Failure("The list of states has the wrong length.")
    letters = "".join(chr(ord("A") + g) for g in groups)
    return States(cases, letters, [texts[g][:70] for g in groups])


def closest_pair(cases, alike, unlike):
    """Find two views that share a letter of `alike` and not of `unlike`, and differ in little."""
    earlier, pairs = {}, []
    for index, letter in enumerate(alike):
        latest = earlier.setdefault(letter, {})
        pairs += [(i, index) for other, i in list(latest.items())[:20] if other != unlike[index]]
        latest[unlike[index]] = index
    return min(pairs, key=lambda p: len(differences(cases[p[0]][1], cases[p[1]][1])), default=None)


def why_merged(first, second):
    (campus, view), (other_campus, other) = first, second
    if side_of(*first) != side_of(*second):
        return Cause(
            "state-lacks-must-cross",
            "The state leaves out whether the road is still to be crossed.",
        )
    if side_of(*first) == OTHER_SIDE:
        if view.y != other.y:
            return Cause(
                "state-lacks-side", "Before crossing, the state must tell the two sides apart."
            )
        if campus.crossing_is_open(view) != other_campus.crossing_is_open(other):
            return Cause(
                "state-lacks-crossing",
                "Before crossing, the state must tell open, closed and no crossing apart.",
            )
    return Cause(
        "state-lacks-heading", "The heading is missing, or does not point at the right waypoint."
    )


def why_split(first, second):
    campus, view = first
    if campus is not second[0]:
        return Cause(
            "state-depends-on-street",
            "The state depends on the street; it should mean the same on any.",
        )
    if differences(view, second[1]) == ["lights"]:
        return Cause(
            "state-has-other-crossings",
            "Only the crossing beside the walker counts, and only before the road is crossed.",
        )
    return Cause(
        "state-holds-too-much",
        "The state holds more than the handout lists, or heads for another waypoint.",
    )


def expect_no_pair(states, alike, unlike, wanted, why):
    if pair := closest_pair(states.cases, alike, unlike):
        first, second = (states.cases[index] for index in pair)
        lines = [introduce(first[0]), f"  encode_relative({first[1]})"]
        lines += [introduce(second[0])] * (first[0] is not second[0])
        raise Failure(
            "\n".join([*lines, f"  encode_relative({second[1]})"]),
            expected=wanted,
            actual=" and ".join(states.texts[index] for index in pair),
            cause=why(first, second),
        )


def expect_groups(student, lab, campuses, side, stored):
    states = group(student, lab, campuses, [side])
    expected = stored(side, states.letters)
    expect_no_pair(states, states.letters, expected, "two different states", why_merged)
    expect_no_pair(states, expected, states.letters, "the same state", why_split)


def expect_sides_apart(student, lab, campuses):
    states = group(student, lab, campuses, [TARGETS_SIDE, OTHER_SIDE])
    sides = [side_of(*case) for case in states.cases]
    expect_no_pair(states, states.letters, sides, "two different states", why_merged)


def test_relative_on_the_targets_side(student, lab, lane, stored):
    """On the target's side, two views share a state exactly when they have the same heading."""
    expect_groups(student, lab, [lane], TARGETS_SIDE, stored)


def test_relative_state(student, lab, lane, stored):
    """On the other side, views share a state exactly when they agree on what the handout lists."""
    expect_groups(student, lab, [lane], OTHER_SIDE, stored)
    expect_sides_apart(student, lab, [lane])


@needs(after=[TARGETS_SIDE, OTHER_SIDE])
def test_relative_any_street(student, lab, lane, avenue, stored, passed):
    """The relative states are the same on a street of another size."""
    if not (sides := [side for side in (TARGETS_SIDE, OTHER_SIDE) if passed(side)]):
        raise Blocked(OTHER_SIDE)
    for side in sides:
        expect_groups(student, lab, [lane, avenue], side, stored)
