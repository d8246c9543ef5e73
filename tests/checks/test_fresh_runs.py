"""Each agent that the kit makes comes from a run of the student's file of its own."""

import pytest
from support.courses import submit

from autograder.failures import StudentError
from autograder.judge.job import Job
from autograder.judge.pool import open_pool
from autograder.judge.proxy import Student

COUNTING = """
import sys
sys.runs = run = getattr(sys, "runs", 0) + 1
if run == 4:
    {}
def run_of(module): return module.run
"""


@pytest.fixture
def runs_seen(sums, tmp_path):
    def ask_five_times(fourth_run):
        code = submit(sums, tmp_path / "code", top=COUNTING.format(fourth_run))
        with open_pool(Job(sums, code)) as pool, pool.worker(seconds=5) as worker:
            student = Student(worker.ask, {}, "")
            run_of = student.fresh_run("sums").run_of
            return [run_of(student.fresh_run("sums")) for _ in range(5)]

    return ask_five_times


def test_the_file_runs_again_until_a_run_fails(runs_seen):
    assert runs_seen("raise FileExistsError") == [2, 3, 3, 3, 3]


def test_an_exit_in_a_later_run_is_the_students_error(runs_seen):
    with pytest.raises(StudentError, match="SystemExit"):
        runs_seen("sys.exit()")
