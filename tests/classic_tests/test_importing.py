"""`new NAME --from DIR`, and the staff's commands on what it makes."""

import csv
import shutil

import pytest
from support.classic_folders import EXAMPLE, FULL_MARKS, REFERENCE, copy_example, points, submission
from support.commands import ROOT, run
from support.courses import edit
from support.grading import grade, scores, skip_unless_confined
from support.publishing import unzip

from autograder.model.assignment import Assignment
from autograder.model.course import Course


@pytest.fixture
def course(tmp_path):
    (tmp_path / "course").mkdir()
    shutil.copy(ROOT / "grader.py", tmp_path / "course")
    return tmp_path / "course"


def grader(course, *arguments, status=0):
    done = run("grader.py", *arguments, cwd=course, PYTHONPATH=str(ROOT))
    assert done.returncode == status, done.stdout + done.stderr
    return done


def test_a_folder_with_a_mistake_is_not_imported(course, tmp_path):
    tests = copy_example(tmp_path)
    edit(tests / "q4" / "1-corner.test", "QLearningTest", "SarsaTest")
    assert "line 1" in grader(course, "new", "p3", "--from", tests, status=2).stderr
    assert [path.name for path in course.iterdir()] == ["grader.py"]


def test_the_solution_follows_the_folders_names(course, tmp_path):
    tests = copy_example(tmp_path)
    (tests / "CONFIG").write_text('order: "q2"')
    (tests / "q2" / "notes-for-staff.txt").touch()
    edit(tests / "q2" / "2-long-way.test", "question3d", "question2d")
    edit(tests / "q2" / "4-bridge-again.test", "Question8", "Question6")
    assert "solution gets 4/4" in grader(course, "new", "p3", "--from", tests).stdout
    assert not list(course.rglob("notes-for-staff.txt"))
    assert "already" in grader(course, "new", "p3", "--from", tests, status=2).stderr

    # With the stubs, as with the classic ones, a missing answer costs only its own point.
    assignment = Assignment.load(Course(course), "p3")
    assert assignment.manifest.files == ["valueIterationAgents.py", "analysis.py"]
    shutil.copy(assignment.solutions / "valueIterationAgents.py", assignment.student)
    with (assignment.student / "analysis.py").open("a") as file:
        file.write("def question6(): return 'NOT POSSIBLE'")
    assert scores(grade(assignment, assignment.student)) == {"q2": 1}


def test_the_courses_own_maze_comes_along(course, tmp_path):
    tests = copy_example(tmp_path)
    (tests / "CONFIG").write_text('order: "q6"')
    (tmp_path / "layouts").mkdir()
    (tmp_path / "layouts" / "mediumGrid.lay").write_text("%%%%%%%\n%P G%.%\n%%%%%%%\n")
    done = grader(course, "new", "p3", "--from", tmp_path)
    assert "solution gets 0/2" in done.stdout  # no agent can reach that pellet
    assert "The number of wins is 0" in done.stderr


def test_a_course_needs_no_student_folder_to_run_a_classic_one(course):
    shutil.copy(ROOT / "autograder.py", course)
    flags = ("--test-directory", EXAMPLE, "-q", "q1")
    done = run("autograder.py", *flags, "--code", REFERENCE, cwd=course, PYTHONPATH=str(ROOT))
    assert points(done.stdout) == {"q1": 4}
    done = run("autograder.py", *flags, cwd=course, PYTHONPATH=str(ROOT))
    assert "with --code-directory" in done.stderr


@pytest.mark.slow
def test_from_an_old_folder_to_a_graded_class(course, tmp_path):
    skip_unless_confined()
    grader(course, "new", "p3", "--from", EXAMPLE)
    grader(course, "verify", "-A", "p3", "-k", "stubs")

    grader(course, "release", "-A", "p3", "--out", "p3.zip")
    download = unzip(course / "p3.zip", tmp_path / "download") / "p3"
    assert points(run("autograder.py", cwd=download).stdout) == dict.fromkeys(FULL_MARKS, 0)
    shutil.copytree(course / "solutions" / "p3", download / "student", dirs_exist_ok=True)
    assert points(run("autograder.py", cwd=download).stdout) == FULL_MARKS
    one = run("autograder.py", "-t", "test_cases/q2/1-bridge", cwd=download)
    assert one.stdout == "*** PASS: test_cases/q2/1-bridge.test\n"

    submission(tmp_path / "class" / "ana")
    submission(tmp_path / "class" / "ben", analysis="def question8(): return 1, 1")
    grader(course, "batch", tmp_path / "class", "-A", "p3", "--out", "graded")
    with (course / "graded" / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: float(row["total"]) for row in csv.DictReader(file)}
    assert rows == {"ana": 21, "ben": 20}
