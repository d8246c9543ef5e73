"""What the grader's command line means: the folder of --code, and the list of commands."""

import shutil

import pytest
from support.commands import ROOT, run
from support.grading import COURSE

from autograder.commands import COMMANDS, batch, grade
from autograder.model.assignment import Assignment
from autograder.staff.lms import layouts
from autograder.submission.code_folder import code_folder, note_unused_copies
from autograder.submission.reading import read_submission


@pytest.mark.parametrize("name", COURSE.assignment_names())
def test_the_courses_folders_mean_each_assignments_own_files(name):
    assignment = Assignment.load(COURSE, name)
    assert code_folder(assignment, COURSE.solutions) == assignment.solutions
    assert code_folder(assignment, COURSE.student) == assignment.student


def test_an_editions_solution_has_the_files_that_it_borrows(tmp_path):
    deep = Assignment.load(COURSE, "reinforcement:deep-q")
    files, problems = read_submission(deep, code_folder(deep, COURSE.solutions))
    assert (files["model.py"], problems) == ((COURSE.solutions / "model.py").read_bytes(), {})
    copy = shutil.copytree(deep.solutions, tmp_path / "reinforcement")
    assert list(read_submission(deep, copy).problems) == ["model.py"]


def test_in_another_folder_a_subfolder_counts_only_if_it_has_more(tmp_path, capsys):
    control = Assignment.load(COURSE, "control")
    copy = shutil.copytree(COURSE.student, tmp_path / "copy")
    assert code_folder(control, copy) == copy / "control"
    assert f"are in {copy / 'control'}" in capsys.readouterr().err
    (copy / "CONTROLLAB.py").touch()
    assert code_folder(control, copy) == copy
    assert capsys.readouterr().err == ""


def test_the_folder_of_another_assignment_is_pointed_out(capsys):
    folder = COURSE.solutions / "control"
    assert code_folder(Assignment.load(COURSE, "reinforcement"), folder) == folder
    assert "has all those of control. Choose the assignment with -A" in capsys.readouterr().err


def test_a_copy_of_a_library_file_is_pointed_out(tmp_path, capsys):
    for name in ("util", "random", "helpers", "qlearningAgents", "textDisplay"):
        (tmp_path / f"{name}.py").touch()
    note_unused_copies(Assignment.load(COURSE, "qlearning"), tmp_path)
    assert capsys.readouterr().err.endswith("in place of your random.py, util.py.\n")


@pytest.mark.slow
def test_the_grader_grades_that_folder():
    done = run(ROOT / "grader.py", "-A", "control", "--code", "solutions", "-q", "q2")
    assert done.returncode == 0, done.stdout


def test_the_help_lists_every_command(capsys):
    with pytest.raises(SystemExit):
        grade.main(["--help"], COURSE)
    shown = capsys.readouterr().out
    assert [name for name in COMMANDS if f"\n  {name} " not in shown] == ["grade"]


def test_the_help_of_batch_names_each_lms(capsys):
    with pytest.raises(SystemExit):
        batch.main(["--help"], COURSE)
    shown = capsys.readouterr().out.lower()
    assert all(lms.__name__.rpartition(".")[2] in shown for lms in layouts.SYSTEMS)
