"""A grade does not depend on how many cores there are."""

import os
import sys

import pytest
from support.courses import MEAN, edit, submit
from support.grading import grade, qlearning

from autograder.judge import grading, job, lanes
from autograder.judge.job import Job
from autograder.model.assignment import Assignment
from autograder.support.errors import GraderFault

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="lanes need fork()")


@pytest.fixture
def side_by_side(monkeypatch):
    """Grade with three lanes, however few checks there are, and return their order of starting."""
    monkeypatch.setattr(job, "RULES_FOR_A_LANE", 1)
    monkeypatch.setattr(grading, "PAUSES_BEFORE_TRIES", (0,))
    events = []

    def noting(take_turn):
        def take_and_note(self):
            if turn := take_turn(self):
                events.append((turn[0], set(self._done)))
            return turn

        return take_and_note

    for name in ("_next_turn", "_early_turn"):
        monkeypatch.setattr(lanes.Lanes, name, noting(getattr(lanes.Lanes, name)))
    return lambda assignment, code: (
        grading.grade(Job(Assignment.load(assignment.course), code, cores=3)),
        events,
    )


@pytest.mark.parametrize("mean", ["return sum(numbers) / 2", "print(1); return 1 / 0"])
def test_lanes_give_the_same_result_and_finish_public_checks_first(
    sums, tmp_path, side_by_side, mean
):
    code = submit(sums, tmp_path / "code", mean=mean)
    result, events = side_by_side(sums, code)
    assert result == grade(sums, code)
    public = {check for check, _ in events if not check.hidden}
    assert events[1][1] == set()  # the second began before the first had ended
    assert all(public <= ended for check, ended in events if check.hidden)


@pytest.mark.parametrize(
    ("mean", "runs"),
    [
        (MEAN, 1),
        (f"if numbers == [1, 2]: return 0\n{MEAN}", 2),  # what it assumed turns out to be wrong
        (f"if numbers != [1, 2] and NAPS: time.sleep(NAPS.pop())\n{MEAN}", 2),
    ],
    ids=["right", "prerequisite fails", "slow"],
)
def test_an_early_run_counts_only_if_its_turn_would_be_the_same(
    sums, tmp_path, side_by_side, mean, runs
):
    code = submit(sums, tmp_path / "code", mean=mean, top="import time; NAPS = [0.5]")
    result, events = side_by_side(sums, code)
    assert result == grade(sums, code)
    ended_before = [ended for check, ended in events if check.name == "mean_of_any_list"]
    assert (ended_before[0], len(ended_before)) == (set(), runs)


def test_a_check_waits_while_its_allowance_is_uncertain(sums, tmp_path, side_by_side):
    limits = "has_hidden_checks = true\n[limits]\ncheck_seconds = 100\ntotal_seconds = 0.4"
    edit(sums.public / "assignment.toml", "has_hidden_checks = true", limits)
    code = submit(sums, tmp_path / "code", mean="while True: pass", spread="while True: pass")
    result, _ = side_by_side(sums, code)
    assert result == grade(sums, code)


def test_a_fault_in_a_lane_is_told_as_it_would_be_on_one_core(sums, side_by_side, monkeypatch):
    monkeypatch.setattr(grading, "PAUSES_BEFORE_TRIES", (0, 0))
    edit(sums.public / "test_public.py", "mean([1, 2])\n", "mean([1, 2]) / 0\n")
    with pytest.raises(GraderFault, match="ZeroDivisionError"):
        side_by_side(sums, sums.course.solutions)


@pytest.mark.slow
def test_a_faulty_q_learner_gets_the_same_report_on_any_number_of_cores(tmp_path):
    assignment, code = qlearning(tmp_path, ("self.epsilon)", "0.3)"))
    assert grade(assignment, code, cores=4) == grade(assignment, code, cores=1)


def test_a_short_check_keeps_to_one_core_and_a_long_one_gets_them_all(sums, tmp_path):
    cores = os.sched_getaffinity(0)
    if len(cores) == 1:
        pytest.skip("there is only one core")
    look = "len(os.sched_getaffinity(0))"
    mean = f"import os, time; first = {look}; time.sleep(0.3); print(first, {look}); return -1"
    result = grading.grade(Job(sums, submit(sums, tmp_path / "code", mean=mean)))
    printed = [check.output.split()[:2] for check in result.checks() if check.output]
    assert printed and all(later == str(len(cores)) for _, later in printed)
    assert any(first == "1" for first, _ in printed)
    assert os.sched_getaffinity(0) == cores
