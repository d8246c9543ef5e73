"""How points are rounded and written."""

import pytest

from autograder.points import round_points, show_points, show_score


@pytest.mark.parametrize(
    ("points", "shown"),
    [
        (10.0, "10"),
        (100, "100"),
        (7.5, "7.5"),
        (20.9333, "20.93"),
        (103.667, "103.67"),
        (1e6, "1000000"),
        (0.125, "0.13"),
        (2.675, "2.68"),
        (-2.675, "-2.68"),
        (1.0049999999999999, "1.01"),
        (1.0049, "1"),
        (-0.004, "0"),
        (-0.0, "0"),
    ],
)
def test_points_have_two_places_at_most(points, shown):
    assert show_points(points) == shown
    assert repr(round_points(points)) == repr(float(shown))


def test_only_a_gain_has_a_plus_sign():
    assert [show_points(x, signed=True) for x in (2, -0.5, 0.001)] == ["+2", "-0.5", "0"]


@pytest.mark.parametrize(
    ("score", "out_of", "shown"),
    [
        (24.996, 25, "24.99/25"),
        (0, 0.004, "0/0.01"),
        (0.5333, 0.5333, "0.53/0.53"),
        (24.9999, 25, "25/25"),  # three thirds, as they are stored
        (26, 25, "26/25"),
        (0, 0, "0/0"),
    ],
)
def test_a_score_looks_full_only_if_it_is(score, out_of, shown):
    assert show_score(score, out_of) == shown
