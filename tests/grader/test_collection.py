"""Which checks run: prerequisites, hidden reruns, and checks shared between assignments."""

import json

import pytest
from support.commands import run
from support.courses import edit, submit
from support.grading import check, grade, scores

from autograder.model.assignment import Assignment
from autograder.support.errors import GraderFault, UsageError

SHARING = """
title = "Sharing"
points = 3
files = ["sums.py"]
has_hidden_checks = true

[[questions]]
name = "q7"
points = 3
same_as = "sums.q1"
"""


def append(path, text):
    with path.open("a") as file:
        file.write(f"\n{text}\n")


def hidden_rules(result):
    return [check.rule for check in result.checks() if check.hidden]


def declare(sums, prerequisites, body=""):
    """Give the check of the spread these prerequisites, and a first statement."""
    edit(
        sums.public / "test_public.py",
        "def test_spread_of_any_list(student, rng):",
        f"from autograder.prerequisites import needs\n@needs({prerequisites})\n"
        f"def test_spread_of_any_list(student, rng, passed):\n    {body}",
    )


def sharing(sums, manifest=SHARING):
    for folder in (sums.course.public, sums.course.hidden):
        (folder / "sharing").mkdir()
    (sums.course.public / "sharing" / "assignment.toml").write_text(manifest)
    (sums.course.hidden / "sharing" / "hidden.toml").write_text("seed = 1")
    return Assignment.load(sums.course, "sharing")


def test_a_check_is_blocked_by_what_it_needs(sums, tmp_path):
    declare(sums, "'mean_of_any_list'")
    result = grade(sums, submit(sums, tmp_path / "code", mean="return 1"), questions=("q2",))
    assert check(result, "spread_of_any_list").message == "Waits for mean_of_a_pair to pass."


def test_a_check_can_ask_how_an_earlier_one_went(sums, tmp_path):
    body = "assert not passed('mean_of_a_pair') and passed('in_another_edition')"
    declare(sums, "after=['mean_of_a_pair', 'in_another_edition']", body)
    code = submit(sums, tmp_path / "code", mean="return 1")
    assert grade(sums, code, questions=("q2",)).score == 4


@pytest.mark.parametrize(
    ("prerequisites", "body", "words"),
    [("'nothing'", "", "needs nothing"), ("", "passed('mean_of_a_pair')", "after=")],
)
def test_a_wrong_prerequisite_is_the_graders_fault(sums, prerequisites, body, words):
    declare(sums, prerequisites, body)
    with pytest.raises(GraderFault, match=words):
        grade(sums, sums.solutions)


def test_checks_that_draw_data_run_again_unless_the_manifest_says_no(sums):
    (sums.hidden / "test_hidden.py").unlink()
    edit(sums.public / "assignment.toml", "{ weight = 2", "{ hidden = false, weight = 2")
    assert hidden_rules(grade(sums, sums.solutions)) == ["spread_of_any_list"]


def test_a_hidden_fixture_replaces_the_public_one_only_in_the_rerun(sums):
    fixture = "import pytest\n@pytest.fixture\ndef pair():\n    return {}"
    edit(sums.public / "test_public.py", "pair(student)", "pair(student, pair)")
    edit(sums.public / "test_public.py", ".mean([1, 2])", ".mean(pair)")
    append(sums.public / "test_public.py", fixture.format([1, 2]))
    append(sums.hidden / "test_hidden.py", fixture.format([5, 7]))
    result = grade(sums, sums.solutions, checks=("mean_of_a_pair",))
    assert [check.status for check in result.checks()] == ["passed", "failed"]


def test_a_hidden_file_that_imports_a_public_check_does_not_keep_the_others_from_running(sums):
    append(sums.hidden / "test_hidden.py", "from test_public import test_mean_of_any_list")
    assert hidden_rules(grade(sums, sums.solutions)) == ["mean_of_any_list", "spread_of_any_list"]


def test_a_check_with_no_hidden_stored_values_is_not_rerun(sums):
    edit(
        sums.public / "test_public.py",
        "spread_of_any_list(student, rng",
        "spread_of_any_list(stored, student, rng",
    )
    assert hidden_rules(grade(sums, sums.solutions)) == ["mean_of_any_list"]


def test_a_syntax_error_in_a_public_check_is_not_blamed_on_the_hidden_ones(sums, tmp_path):
    append(
        sums.hidden / "test_hidden.py", "from test_public import test_mean_of_any_list  # SECRET"
    )
    append(sums.public / "test_public.py", "def broken(:")
    run("grader.py", "--json", tmp_path / "r.json", cwd=sums.course.root)
    fault = json.loads((tmp_path / "r.json").read_text())["fault"]
    assert ("def broken(:" in fault, "SECRET" in fault) == (True, False)


def test_a_shared_question_has_its_own_number_and_points(sums, tmp_path):
    result = grade(sharing(sums), submit(sums, tmp_path / "code", mean="return 1.5"))
    assert (scores(result), result.questions[0].title) == ({"q7": 1}, "The mean")
    assert hidden_rules(result) == ["mean_of_any_list"]


def test_shared_checks_keep_their_own_fixtures(sums):
    fixture = "import pytest\n@pytest.fixture\ndef size():\n    return {}"
    edit(
        sums.public / "test_public.py",
        "pair(student):",
        "pair(student, size):\n    assert size == 2",
    )
    (sums.public / "conftest.py").write_text(fixture.format(2))
    assignment = sharing(sums, SHARING + "checks.own = {}")
    (assignment.public / "conftest.py").write_text(fixture.format(9))
    (assignment.public / "test_own.py").write_text("def test_own(size):\n    assert size == 9")
    assert scores(grade(assignment, sums.solutions)) == {"q7": 3}


@pytest.mark.parametrize(
    ("source", "words"), [("sums.q9", "q1, q2"), ("gone.q1", "gone"), ("sharing.q7", "no other")]
)
def test_a_question_that_cannot_be_shared_is_named(sums, source, words):
    with pytest.raises(UsageError, match=words):
        sharing(sums, SHARING.replace("sums.q1", source))
