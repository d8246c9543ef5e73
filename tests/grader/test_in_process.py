"""The back end for debuggers and browsers gives the same grades with no process of its own."""

import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import ROOT
from support.courses import MEAN, submit
from support.grading import check, grade

from autograder.judge import grading
from autograder.judge.job import Job

BARE_PLATFORM = """
import _thread, os, signal, subprocess, sys, threading
from pathlib import Path

def missing(*arguments, **options):
    raise OSError("this platform has no such thing")

sys.modules["psutil"] = None
os.fork = subprocess.Popen.__init__ = threading.Thread.start = _thread.start_new_thread = missing
signal.signal = signal.setitimer = signal.alarm = missing

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.judge.job import Job
from autograder.judge.grading import grade

course = Course(Path.cwd())
for name, code in [("maze", "solutions"), ("qlearning", "solutions"), ("maze", "student")]:
    print(grade(Job(Assignment.load(course, name), Path(code), backend="in-process")).score)
"""


@pytest.mark.slow
def test_it_grades_several_assignments_with_no_process_thread_or_signal():
    done = subprocess.run(
        [sys.executable, "-c", BARE_PLATFORM], cwd=ROOT, capture_output=True, text=True
    )
    assert done.stdout.split() == ["30.0", "45.0", "0.0"], done.stderr


@pytest.mark.parametrize(
    "mean",
    [
        f"open('log', 'x'); os.remove('log'); breakpoint()\n{MEAN}",
        "print('é', numbers); return sum(numbers) // len(numbers)",
        "return float(input())",
        "import sys; sys.exit()",
        "import helpers; return helpers.average(numbers)",
    ],
)
def test_it_gives_the_same_report_as_a_process_and_leaves_no_trace(sums, tmp_path, mean):
    code = submit(sums, tmp_path / "code", top="import os", mean=mean)
    (code / "helpers.py").write_text("def average(numbers):\n    return 1 / 0")
    before = Path.cwd(), list(sys.path), sys.stdout, input

    result = grading.grade(Job(sums, code, backend="in-process"))

    expected = grade(sums, code, hidden=False)
    assert result.score == expected.score
    assert check(result, "mean_of_a_pair") == check(expected, "mean_of_a_pair")
    assert (Path.cwd(), sys.path, sys.stdout, input) == before
    assert not {"sums", "helpers", "test_public"} & sys.modules.keys()
