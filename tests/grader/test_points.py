"""How points are rounded and written."""

import json
import re

import pytest
from support.commands import run
from support.courses import edit, submit
from support.grading import grade

from autograder.authoring.editions import handout_text
from autograder.model.assignment import Assignment
from autograder.model.points import round_points, show_points, show_score
from autograder.reports.html import render_page
from autograder.reports.text import render_text
from autograder.staff.gradescope import __main__ as gradescope
from autograder.staff.publishing.handout import disagreement

LONG_NUMBER = re.compile(r"\d\.\d{3}")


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


@pytest.fixture
def thirds(sums):
    """An edition whose points do not divide, with a wrong spread() in student/: 3.3333/6.6667."""
    (sums.public / "editions").mkdir()
    (sums.public / "editions" / "thirds.toml").write_text("[questions]\nq1 = 3.3333\nq2 = 3.3334")
    edit(sums.public / "assignment.toml", "format = 1", 'edition = "thirds"')
    submit(sums, sums.student, spread="return 0")
    return Assignment.load(sums.course)


def test_the_reports_round(thirds):
    result = grade(thirds, thirds.student)
    page = render_page("result.html", result=result, command="")
    for text in (render_text(result, "").plain, page.partition("<body")[2]):
        assert {"3.33/6.67", "3.33/3.33", "0/3.33"} <= set(re.findall(r"[\d.]+/[\d.]+", text))
        assert not LONG_NUMBER.search(text)
    assert result.score == 3.3333  # only what is shown is rounded


@pytest.mark.slow
@pytest.mark.parametrize(
    ("commands", "shown"),
    [
        (["pack"], "3.33/6.67 (q1 3.33/3.33, q2 0/3.33)"),
        (["", "restore"], "3.33 points"),
        (["gradescope --out for-gradescope.zip"], "Points: 6.67"),
    ],
)
def test_the_commands_round(thirds, commands, shown):
    for command in commands:
        done = run("grader.py", *command.split(), cwd=thirds.course.root)
    assert shown in done.stdout, done.stdout + done.stderr
    assert not LONG_NUMBER.search(done.stdout)


def test_gradescope_gets_rounded_points(thirds):
    result = grade(thirds, thirds.student)
    assert gradescope._public_summary(result)[0] == "Public checks: 3.33/6.67"
    assert not LONG_NUMBER.search(json.dumps(gradescope._tests(result, "hidden")))


def test_a_handout_rounds_and_still_agrees_with_the_manifest(thirds):
    assert "(3.33 points)" in handout_text(thirds)
    assert disagreement(thirds) is None
