"""Points, prerequisites, hidden checks, and faults of the grader's own."""

import json
import shutil
import subprocess
import sys

import pytest
from support.commands import run
from support.courses import MEAN, SPREAD, edit, submit
from support.grading import check, grade, scores

from autograder.support.errors import GraderFault

FIRST_LINE = 'actual = student.load("sums").mean([1, 2])'


def grader(assignment, *args):
    return run("grader.py", *args, cwd=assignment.course.root)


def test_a_blocked_check_names_the_failure_that_it_waits_for(sums, tmp_path):
    result = grade(sums, submit(sums, tmp_path / "code", mean="return 1"))
    for name in ("mean_of_any_list", "mean_of_any_list_hidden"):
        blocked = check(result, name)
        assert (blocked.status, blocked.message) == ("blocked", "Waits for mean_of_a_pair to pass.")


def test_a_question_is_reweighed_in_the_manifest_alone(sums, tmp_path):
    edit(sums.public / "assignment.toml", "points = 6", "points = 30")
    edit(sums.public / "assignment.toml", "points = 10", "points = 34")
    assert scores(grade(sums, submit(sums, tmp_path / "a", mean="return 1.5"))) == {
        "q1": 10,
        "q2": 4,
    }


def test_extra_points_raise_the_score_and_not_the_maximum(sums):
    edit(sums.public / "assignment.toml", "points = 4", "points = 0\nextra_points = 3")
    edit(sums.public / "assignment.toml", "points = 10", "points = 6")
    result = grade(sums, sums.solutions)
    assert (result.score, result.max_score) == (9, 6)
    assert [(q.score, q.max_score) for q in result.questions] == [(6, 6), (3, 0)]


def fitted_to_the_public_data(sums, tmp_path):
    """Return a submission that knows the public lists by heart and leaks any other."""
    log = tmp_path / "seen"
    spy = f"open({str(log)!r}, 'a').write(repr(numbers) + ',')\n{SPREAD}"
    grade(sums, submit(sums, tmp_path / "spy", spread=spy), debug=True)
    body = (
        f"if numbers in [{log.read_text()}]: {SPREAD}\n"
        "print('LEAK', numbers)\nraise ValueError(f'{\"leak\".upper()} {numbers}')"
    )
    return submit(sums, tmp_path / "fitted", spread=body)


def test_fitted_answers_fail_the_hidden_check_and_learn_nothing_of_it(sums, tmp_path):
    code, out = fitted_to_the_public_data(sums, tmp_path), tmp_path / "out"
    done = grader(sums, "--code", code, "--json", out / "r.json", "--html", out / "r.html")
    assert "Total: 6/10\nThe hidden checks ran." in done.stdout
    for text in (done.stdout, done.stderr, *(path.read_text() for path in out.iterdir())):
        assert "LEAK" not in text
    assert "LEAK" in grader(sums, "--code", code, "--reveal").stdout


def test_a_new_hidden_seed_draws_new_hidden_data(sums, tmp_path):
    code = fitted_to_the_public_data(sums, tmp_path)

    def leak():
        return check(grade(sums, code), "spread_of_any_list_hidden").staff_message

    before = leak()
    assert leak() == before
    edit(sums.hidden / "hidden.toml", "fixed", "next term")
    assert leak() != before


def test_without_its_hidden_checks_a_score_is_provisional(sums):
    shutil.rmtree(sums.course.hidden)
    done = grader(sums, "--code", sums.course.solutions)
    assert done.returncode == 0
    assert "Total: 10/10\nHidden checks exist and did not run" in done.stdout


def test_randomness_and_hash_order_repeat_from_run_to_run(sums, tmp_path):
    body = "import random, numpy\nreturn random.random() + numpy.random.rand() + hash('a') % 999"
    code = submit(sums, tmp_path / "code", mean=body)
    assert grade(sums, code) == grade(sums, code)


@pytest.mark.parametrize("ending", ["pytest.skip('later')", "pytest.xfail('no')", "assert 1 == 2"])
def test_only_an_explicit_pass_earns_points(sums, ending):
    edit(sums.public / "test_public.py", FIRST_LINE, f"import pytest; {ending}")
    assert scores(grade(sums, sums.course.solutions)) == {"q1": 0, "q2": 4}


def test_a_parametrized_check_passes_only_as_a_whole(sums):
    edit(
        sums.public / "test_public.py",
        "def test_mean_of_a_pair(student):",
        "import pytest\n@pytest.mark.parametrize('ok', [1, 0, 2])\n"
        "def test_mean_of_a_pair(student, ok):\n    assert ok",
    )
    assert scores(grade(sums, sums.course.solutions)) == {"q1": 0, "q2": 4}


def test_a_fault_in_a_check_is_no_grade_at_all(sums, tmp_path):
    edit(sums.public / "test_public.py", FIRST_LINE, "actual = 1 / 0")
    done = grader(sums, "--code", sums.course.solutions, "--json", tmp_path / "r.json")
    record = json.loads((tmp_path / "r.json").read_text())
    assert (done.returncode, record["score"], done.stdout) == (3, None, "")
    assert "The grader itself failed" in done.stderr
    assert "ZeroDivisionError" in record["fault"]


def test_a_fault_in_a_hidden_check_shows_its_story_only_to_staff(sums, tmp_path):
    with (sums.hidden / "test_hidden.py").open("a") as checks:
        checks.write("def test_mean_of_a_pair():\n    raise KeyError('SECRET')\n")
    done = grader(sums, "--code", sums.course.solutions, "--json", tmp_path / "r.json")
    assert done.returncode == 3
    assert "SECRET" not in done.stderr + (tmp_path / "r.json").read_text()
    assert "SECRET" in grader(sums, "--code", sums.course.solutions, "--reveal").stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("test_public.py", "import statistics", "import statistix", "statistix"),
        ("test_public.py", "test_mean_of_a_pair", "check_a_pair", "no public function"),
        ("test_public.py", "def some_numbers", "def test_x(): pass\ndef some_numbers", "test_x is"),
        ("test_public.py", "pair(student)", "pair(pupil)", "pupil"),
        ("assignment.toml", "points = 10", 'points = 10\nlibrary.preload = ["gone"]', "'gone'"),
    ],
)
def test_a_broken_assignment_is_the_graders_fault(sums, file, old, new, words):
    edit(sums.public / file, old, new)
    with pytest.raises(GraderFault, match=words):
        grade(sums, sums.course.solutions)


def test_one_check_is_run_with_its_prerequisites_and_reported_alone(sums, tmp_path):
    code = submit(sums, tmp_path / "code", mean=f"if len(numbers) == 2: return 0\n{MEAN}")
    result = grade(sums, code, checks=("MEAN_of_any_list",))
    assert (result.score, result.max_score) == (0, 4)
    assert {c.rule for c in result.checks()} == {"mean_of_any_list"}


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["-q", "q9"], "choose from: q1, q2"),
        (["-t", "nope"], "choose from: mean_of_a_pair"),
        (["-A", "nope"], "choose from: sums"),
        (["--code", "nowhere"], "is not a folder"),
        (["--frobnicate"], "unrecognized"),
    ],
)
def test_a_wrong_call_gets_one_line(sums, args, words):
    done = grader(sums, *args)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert words in done.stderr


def test_the_users_own_pytest_settings_and_odd_paths_change_nothing(sums, tmp_path):
    root = sums.course.root.rename(tmp_path / "cours [été] 1")
    (root / "conftest.py").write_text("raise SystemExit")
    (root / "pytest.ini").write_text("[pytest]\naddopts = -k nothing")
    done = run("grader.py", "--code", "solutions", cwd=root, PYTEST_ADDOPTS="-x --bogus")
    assert "Total: 10/10" in done.stdout


def test_debug_stops_at_a_breakpoint_in_the_students_own_file(sums, tmp_path):
    code = submit(sums, tmp_path / "code", mean=f"breakpoint()\n{MEAN}")
    done = subprocess.run(
        [sys.executable, "grader.py", "--code", code, "--debug", "-t", "mean_of_a_pair"],
        cwd=sums.course.root,
        input="p ('inside', numbers)\ncontinue\n",
        capture_output=True,
        text=True,
    )
    assert str(code / "sums.py") in done.stdout
    assert "('inside', [1, 2])" in done.stdout
    assert done.returncode == 0


def test_students_text_stays_text_in_both_reports(sums, tmp_path):
    code = submit(sums, tmp_path / "code", mean="raise ValueError('<script>[bold]x')")
    done = grader(sums, "--code", code, "--html", tmp_path / "r.html")
    assert "<script>[bold]x" in done.stdout
    assert "<script>" not in (tmp_path / "r.html").read_text()
    assert "&lt;script&gt;" in (tmp_path / "r.html").read_text()
