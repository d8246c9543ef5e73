"""No sequence of steps breaks a law. benchmarks/laws.py tries many more."""

import pytest
from support.laws import by_login, try_laws, try_steps
from support.old_faults import FAULTS, put_back
from support.systems import Blackboard, Canvas, Moodle
from support.timed_terms import TERMS, CanvasApi, Clones


@pytest.mark.parametrize(("seed", "terms"), [(0, 4), pytest.param(1, 12, marks=pytest.mark.slow)])
def test_the_laws_hold_in_a_messy_term(seed, terms):
    assert try_laws(terms, seed, [Moodle, Blackboard])["grades checked"] > 50


@pytest.mark.slow
@pytest.mark.parametrize("system", [Clones, Canvas, CanvasApi])
def test_the_laws_hold_for_times_from_a_table_or_from_canvas(system):
    skip_without(system)
    assert try_laws(2, 0, [system], steps=18)["grades checked"] > 20


def skip_without(system):
    if system not in TERMS:
        pytest.skip("needs the extra `canvas`")


def a_gift_after_a_zero(term):
    term.begin(Moodle, {}, [])
    term.change_a_grade("sums", "dpark", {"numbers": {"total": 0}}, "")
    term.give("sums", ["dpark"], 1, "")


def two_reviewers_in_a_copy(term):
    term.begin(Moodle, {}, [])
    term.change_a_grade("sums", "dpark", {"scores": {"q2": 3}}, "")
    term.decide_in_a_copy("dpark", [("Lee", "amend"), ("Max", "remove")], True, True)


def a_gift_for_each_partner(term):
    term.begin(Moodle, {}, [("sums", "aovale", "right", 0, "bito")])
    term.give("sums", ["aovale"], 2.005, "")
    term.give("sums", ["bito"], 1, "")


def late_work_with_the_old_worksheet(term):
    term.begin(Moodle, {}, [])
    term.upload("sums", "dpark", "lucky", 3, None, "old export")


def late_work_that_scores_nothing(term):
    term.begin(Blackboard, {}, [("sums", "aovale", "wrong", 1, None)])


def new_teams(term):
    uploads = [("sums", "aovale", "right", 0, None), ("sums", "bito", "wrong", 0, None)]
    term.begin(Moodle, {"aovale": "Red", "bito": "Blue"}, uploads)
    term.regroup({"aovale": "Blue", "bito": "Red"})


def late_work_with_the_old_table(term):
    term.begin(Clones, {}, [])
    term.upload("sums", "dpark", "lucky", 3, None, "old export")


def a_first_upload_with_the_old_table(term):
    term.begin(Clones, {}, [])
    term.upload("sums", "aovale", "right", 3, None, "old export")


def an_extension_in_canvas(term):
    skip_without(CanvasApi)
    term.begin(CanvasApi, {}, [("sums", "aovale", "right", 3, None)])
    term.move_a_due_date_in_canvas("sums", "aovale")


def new_groups_in_canvas(term):
    skip_without(CanvasApi)
    uploads = [("sums", "aovale", "right", 0, None), ("sums", "bito", "wrong", 0, None)]
    term.begin(CanvasApi, {"aovale": "Red", "bito": "Blue"}, uploads)
    term.regroup({"aovale": "Red", "bito": "Red"})


def a_waiver_for_late_work_that_scored_nothing(term):
    uploads = [("sums", "aovale", "wrong", 1, None), ("more", "aovale", "right", 1, None)]
    term.begin(Blackboard, {}, uploads)
    term.waive_or_not("sums", "q2")


def a_day_after_the_deadline(term):
    term.begin(Blackboard, {}, [])
    term.wait(1)


def work_after_the_hidden_cases(term):
    term.begin(Blackboard, {}, [("sums", "aovale", "cheated", 0, None)])
    term.wait(2)
    term.upload("sums", "bito", "right", 3, None, "now")


STEPS = [
    a_gift_after_a_zero,
    two_reviewers_in_a_copy,
    a_gift_for_each_partner,
    late_work_with_the_old_worksheet,
    late_work_that_scores_nothing,
    new_teams,
    late_work_with_the_old_table,
    a_first_upload_with_the_old_table,
    an_extension_in_canvas,
    new_groups_in_canvas,
    a_waiver_for_late_work_that_scored_nothing,
    a_day_after_the_deadline,
    work_after_the_hidden_cases,
]


@pytest.mark.parametrize(("fault", "steps"), list(zip(FAULTS, STEPS, strict=True)))
def test_an_old_fault_breaks_a_law(fault, steps):
    """`benchmarks/laws.py --faults` finds such steps by itself."""
    try_steps(steps)
    with put_back(fault), pytest.raises(AssertionError, match=r"law|slip day"):
        try_steps(steps)


@pytest.mark.parametrize(("answer", "later"), [("keep_higher", 13.5), ("confirm_lower", 15)])
def test_later_work_waits_for_the_slip_day_that_a_fall_may_free(answer, later):
    def steps(machine):
        upload = "sums", "aovale", "cheated", 1, None
        machine.begin(Blackboard, {}, [upload, ("more", "aovale", "right", 1, None)])
        machine.change_the_checks("sums")
        assert ("more", "aovale") not in machine.term.imported(machine.term.out("more"))
        assert "slip days" not in by_login(machine._grades["sums"])["aovale"].attention
        machine.settle_falls("sums", answer)
        assert machine.term.imported(machine.term.out("more"))["more", "aovale"] == later

    try_steps(steps)
