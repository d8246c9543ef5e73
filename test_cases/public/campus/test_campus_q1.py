"""Question 1: encoding the state."""

from itertools import product

import msgspec

from autograder.expect import shaped, show
from autograder.failures import Cause, Failure, situation
from autograder.prerequisites import needs
from rlcourse.worlds.campus import Campus, View
from rlcourse.worlds.campus_map import CampusMap, Light, Place

CLASHES = {
    "x": Cause("number-lacks-x", "The number does not tell x apart."),
    "y": Cause("number-lacks-side", "The number does not tell the two sides apart."),
    "target": Cause("number-lacks-target", "The number leaves out the target."),
    "lights": Cause("number-lacks-lights", "The number does not tell each light apart."),
}

NUMBERS_LEAVE_GAPS = Cause(
    "numbers-leave-gaps", "The numbers leave gaps; note that y is 0 or 2, and never 1."
)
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


def expect_numbering(student, lab, campus, rng, cause=""):
    views = every_view(campus)
    again = rng.sample(views, min(len(views), 50))
    reply = student.harness.encode_all(lab.encode, [street(campus, views + again)])
    numbers = shaped(reply, list, "The list of encodings")
    if len(numbers) != len(views) + len(again):
        raise Failure("The list of encodings has the wrong length.")
    view_of, number_of = {}, {}
    for view, number in zip(views + again, numbers, strict=True):
        if not isinstance(number, int) or not 0 <= number < campus.observations:
            raise Failure(
                f"The grader called encode({view}, campus).",
                expected=f"an int from 0 to {campus.observations - 1}",
                actual=show(number),
                cause=(cause or NUMBERS_LEAVE_GAPS) if isinstance(number, int) else NUMBER_NOT_INT,
            )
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


def test_encode_university(student, lab, university, rng):
    """Each of the university's 8,960 views gets a number of its own."""
    expect_numbering(student, lab, university, rng)


@needs("encode_university")
def test_encode_any_campus(student, lab, rng):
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
            "A size of the university is written into the code; read it from `campus`.",
        )
        with situation(introduce(campus)):
            expect_numbering(student, lab, campus, rng, cause)


def group(student, lab, campuses):
    """Return every (campus, view), a letter for its state, and the state as it prints."""
    cases = [(campus, view) for campus in campuses for view in campus.views()]
    streets = [street(campus, campus.views()) for campus in campuses]
    reply = student.harness.group_all(lab.encode_relative, streets)
    groups, texts = shaped(reply, tuple[list[int], list[str]], "The list of states")
    if len(groups) != len(cases) or not all(0 <= g < len(texts) <= len(cases) for g in groups):
        raise Failure("The list of states has the wrong length.")
    return cases, "".join(chr(ord("A") + g) for g in groups), [texts[g][:70] for g in groups]


def closest_pair(cases, alike, unlike):
    """Find two views that share a letter of `alike` and not of `unlike`, and differ in little."""
    earlier, pairs = {}, []
    for index, letter in enumerate(alike):
        latest = earlier.setdefault(letter, {})
        pairs += [(i, index) for other, i in list(latest.items())[:20] if other != unlike[index]]
        latest[unlike[index]] = index
    return min(pairs, key=lambda p: len(differences(cases[p[0]][1], cases[p[1]][1])), default=None)


def why_merged(first, second):
    def facts(campus, view):
        must_cross = view.y != campus.places[view.target].y
        yield (
            Cause(
                "state-lacks-must-cross",
                "The state leaves out whether the road is still to be crossed.",
            ),
            must_cross,
        )
        yield (
            Cause("state-lacks-side", "Before crossing, the state must tell the two sides apart."),
            must_cross and view.y,
        )
        light = campus.crossing_is_open(view) if must_cross else None
        yield (
            Cause(
                "state-lacks-crossing",
                "Before crossing, the state must tell open, closed and no crossing apart.",
            ),
            light,
        )

    causes = (
        cause for (cause, a), (_, b) in zip(facts(*first), facts(*second), strict=True) if a != b
    )
    return next(
        causes,
        Cause(
            "state-lacks-heading",
            "The heading is missing, or does not point at the right waypoint.",
        ),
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


def expect_groups(student, lab, campuses, stored):
    cases, actual, texts = group(student, lab, campuses)
    expected = stored("states", actual)
    for alike, unlike, wanted, why in (
        (actual, expected, "two different states", why_merged),
        (expected, actual, "the same state", why_split),
    ):
        if pair := closest_pair(cases, alike, unlike):
            first, second = (cases[index] for index in pair)
            lines = [introduce(first[0]), f"  encode_relative({first[1]})"]
            lines += [introduce(second[0])] * (first[0] is not second[0])
            raise Failure(
                "\n".join([*lines, f"  encode_relative({second[1]})"]),
                expected=wanted,
                actual=" and ".join(texts[index] for index in pair),
                cause=why(first, second),
            )


def test_relative_state(student, lab, lane, stored):
    """Two views share a relative state exactly when they agree on what the handout lists."""
    expect_groups(student, lab, [lane], stored)


@needs("relative_state")
def test_relative_any_street(student, lab, lane, avenue, stored):
    """The relative states are the same on a street of another size."""
    expect_groups(student, lab, [lane, avenue], stored)
