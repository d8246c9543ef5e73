"""Settling flags and changing grades. Each student's write-up is given 0 first."""

import shutil

import pytest
from support.classes import NO_CANVAS_POLICY, lay_out, read_csv
from support.courses import edit, make_course, solution_text

from autograder.commands.batch import main
from autograder.staff.outputs.listing import is_routine
from autograder.staff.outputs.warnings import warnings_for
from autograder.support.errors import UsageError

MISTAKE = "The list need not be sorted."


@pytest.fixture
def review(batch, reviewer, out):
    """Grade these files, and return a reviewer of them."""

    def start(files, **options):
        batch(files, **options)
        kim = reviewer()
        marks = [f'[[mark]]\nstudent = {number}\nquestion = "q3"\n' for number in (1, 2, 3)]
        lay_out(out, {"decisions/marks.toml": "".join(marks)})
        kim.imported()
        return kim

    return start


def flags(kim):
    kim.imported()
    return {each.person.id: each.attention for each in kim.session.grades if not is_routine(each)}


def test_an_accepted_flag_returns_only_if_its_facts_change(review, batch, code):
    kim = review({"ana/my_sums_final.py": code.ten})
    kim.decide("accept", 1, subject=kim.grade(1).flags[0].id)
    assert (flags(kim), batch({})["1"]["attention"]) == ({}, "")
    batch({"ana/my_sums_final.py": code.six})
    assert flags(kim) == {"1": "ana/my_sums_final.py was taken as sums.py."}
    assert kim.imported() == {1: 6}


def test_accepting_lets_no_harmful_grade_into_the_import(review, code):
    files = {"ana_LATE_1_1_sums.py": code.ten, "zed_9_2_sums.py": code.ten}
    kim = review(files, policy=NO_CANVAS_POLICY + "penalty.percent_per_day = 10")
    kim.mark(9, "clear")
    for student in (1, 9):
        kim.decide("accept", student, subject=kim.grade(student).flags[0].id)
    assert (list(flags(kim)), kim.grade(9).held, kim.imported()) == (["1"], True, {})
    kim.decide("grade", 1, numbers={"days_late": 0}, reason="Ill")
    assert (flags(kim), kim.imported()) == ({}, {1: 10})


def test_picking_a_copy_needs_no_download(review, code, tmp_path):
    kim = review({"ana_1_1_sums.py": code.ten, "ana_1_2_sums-1.py": code.six})
    (tmp_path / "in").rename(tmp_path / "gone")
    (tmp_path / "gradebook").unlink()
    for choice, total in [("2", 6), ("1", 10)]:
        kim.decide("pick", 1, choice=choice)
        assert (kim.imported(), flags(kim)) == ({1: total}, {})
    assert (kim.out / "submissions" / "Ana_1" / "sums.py").read_text() == code.ten


@pytest.mark.parametrize("from_bens_side", [False, True])
def test_confirming_a_partner_settles_both(review, code, from_bens_side):
    kim = review({"ana/sums.py": code.ten, "ana/partner.txt": "Ben and Cy"})
    assert list(flags(kim)) == ["1", "2", "3"]
    one, other = (2, 1) if from_bens_side else (1, 2)
    kim.decide("partner", one, choice=kim.key(other))
    assert (flags(kim), kim.imported()) == ({}, {1: 10, 2: 10})
    kim.decide("partner", other, choice="none")
    kim.decide("partner", one, choice="none")
    assert (kim.flags(2), kim.imported()) == (["lost-work"], {1: 10})


def test_a_confirmed_pair_whose_files_complete_each_other_is_graded_already(
    tmp_path, out, reviewer
):
    sums = make_course(tmp_path)
    edit(sums.public / "assignment.toml", '["sums.py"]', '["sums.py", "more.py"]')
    files = {"ana/sums.py": solution_text(sums), "ben/more.py": "", "ben/partner.txt": "Ana"}
    roster = lay_out(tmp_path, {"roster.csv": "name,id\nAna,1\nBen,2"}) / "roster.csv"
    argv = [lay_out(tmp_path / "in", files), "--out", out, "--roster", roster, "--unconfined"]
    main(list(map(str, argv)), sums.course)
    kim = reviewer(course=sums.course)
    assert kim.grade(2).total == 0
    kim.decide("partner", 2, choice=kim.key(1))
    assert [(row.total, row.attention) for row in kim.session.grades] == [(10, ""), (10, "")]


def test_a_moodle_draft_counts_once_accepted_but_not_above_the_maximum(batch, code, reviewer):
    sheet = "Identifier,Full name,Status,Grade,Maximum Grade\n"
    sheet += "Participant 7,Ana,Draft (not submitted),,15\n"
    batch({"Ana_7_assignsubmission_file/sums.py": code.ten}, gradebook=sheet)
    kim = reviewer()
    kim.mark(7, "clear")
    assert not kim.grade(7).settled
    kim.decide("accept", 7, subject=kim.grade(7).flags[0].id)
    assert kim.grade(7).settled
    kim.decide("grade", 7, numbers={"extra": 3}, reason="x")
    assert (kim.grade(7).held, "would skip 16" in kim.grade(7).attention) == (True, True)


def test_two_who_are_given_the_same_partner_are_flagged(review, code):
    kim = review({"ana/sums.py": code.ten, "cy/sums.py": code.six})
    for student in (1, 3):
        kim.decide("partner", student, text="Ben")
    assert (list(flags(kim)), kim.imported()) == (["1", "3"], {1: 10, 3: 6})


@pytest.mark.parametrize("other", ["zed_9_2_sums.py", "ben/sums.py"])
def test_saying_whose_an_upload_is(review, code, other):
    files = {"ana_1_1_sums.py": code.ten, other: code.six}
    kim = review(files | ({"ben_2_3_sums.py": code.ten} if "/" in other else {}))
    kim.decide("upload", subject=other.partition("/")[0], text="Ben")
    assert (kim.imported(), flags(kim)) == ({1: 10, 2: 6}, {})


def test_a_mark_goes_with_its_upload(batch, code, reviewer, out):
    batch({"ana_1_1_sums.py": code.ten, "zed_9_2_sums.py": code.six, "zed_9_3_report.txt": "Mine"})
    lay_out(out, {"decisions/typed.toml": '[[mark]]\nstudent = 9\nquestion = "q3"\npoints = 1'})
    kim = reviewer()
    assert kim.imported() == {}
    kim.decide("upload", subject="zed_9_2_sums.py", text="Ben")
    assert kim.imported() == {2: 7}


def test_extra_credit_comes_after_the_penalty_and_reaches_a_partner(review, code):
    files = {"ana_LATE_1_1_sums.py": code.six, "ana_LATE_1_2_partner.txt": "Ben"}
    kim = review(files, policy=NO_CANVAS_POLICY + "penalty.percent = 50")
    kim.decide("grade", 1, numbers={"extra": 2}, reason="hush", note="For Ana's eyes")
    assert kim.imported() == {1: 5, 2: 5}
    assert "  Extra credit: +2" in kim.feedback(2)
    assert ("Ana's eyes" in kim.feedback(1), "Ana's eyes" in kim.feedback(2)) == (True, False)


def test_one_ruling_serves_everyone_with_a_mistake(review, batch, code):
    kim = review({"ana/sums.py": code.six, "ben/sums.py": code.ten, "cy/sums.py": code.ten})
    kim.decide("rule", subject=MISTAKE, numbers={"points": 9}, reason="hush", note="Our fault")
    assert kim.imported() == {1: 10, 2: 10, 3: 10}
    kim.decide("rule", subject=MISTAKE, numbers={"points": 1.5}, reason="hush", note="Our fault")
    batch({"cy/sums.py": code.six})
    assert kim.imported() == {1: 7.5, 2: 10, 3: 7.5}
    assert ["Our fault" in kim.feedback(student) for student in (1, 2, 3)] == [True, False, True]


def test_a_ruling_that_one_copy_removes_and_another_keeps_is_held(review, reviewer, code, out):
    kim = review({"ana/sums.py": code.six, "ben/sums.py": code.ten})
    kim.decide("rule", subject=MISTAKE, numbers={"points": 1}, reason="x")
    ruling, copy = kim.grade(1).decisions[0].id, shutil.copytree(out, out.with_name("copy"))
    reviewer("Lee", copy).decide("remove", subject=ruling)
    kim.decide("keep", subject=ruling)
    kim.session.folder.files.merge(copy)
    assert (kim.imported(), kim.flags(1)) == ({2: 10}, ["rulings-disagree"])
    kim.decide("keep", subject=kim.grade(1).flags[0].about[0])
    assert kim.imported() == {1: 7, 2: 10}


def test_a_change_keeps_the_rest_of_a_typed_override_and_can_be_undone(review, code, out):
    typed = '[[override]]\nstudent = "ana"\nreason = "x"\nscores = {q1 = 1, q2 = 1} # why\n'
    kim = review({"ana/sums.py": code.ten}, overrides=typed)
    kim.decide("grade", 1, scores={"q2": 3}, reason="Regrade")
    assert kim.imported() == {1: 4}
    kim.decide("grade", 1, numbers={"total": 12}, reason="Appeal")
    saved = kim.session.version
    assert kim.imported() == {1: 12}
    kim.decide("undo", subject=str(saved))
    assert kim.imported() == {1: 4}
    assert (out.parent / "overrides").read_text() == typed
    assert (
        "was replaced on the review page"
        in warnings_for(kim.session.folder, kim.session.grades)[-1]
    )
    assert [row[3:5] for row in read_csv(out / "changes.csv")[-2:]] == [["4", "12"], ["12", "4"]]


def test_a_decision_waits_for_confirmation_when_the_work_changes(review, batch, code):
    kim = review({"ana/sums.py": code.six})
    shown = kim.session.version
    kim.decide("grade", 1, scores={"q1": 1}, numbers={"extra": 1}, reason="x")
    batch({"ana/sums.py": code.ten})
    with pytest.raises(UsageError, match="graded again"):
        kim.decide("grade", 1, scores={"q1": 2}, reason="x", version=shown)
    kim.decide("grade", 1, scores={"q1": 2}, reason="x")
    assert kim.imported() == {}  # the extra credit was for the old work
    kim.decide("keep", subject=kim.grade(1).flags[0].about[0])
    assert kim.imported() == {1: 7}


def test_no_flag_outlives_the_override_that_settles_it(review, batch, sums, code, tmp_path):
    wrong = solution_text(sums, mean="return 0", spread="return -1")
    kim = review({"ana/sums.py": code.six, "ben/sums.py": wrong, "cy/sums.py": code.six})
    (tmp_path / "in" / "cy").rename(tmp_path / "cy")
    batch({}, gradebook="Student,ID,Section,Sums (51)\nAna,1,,6\nBen,2,,14\nCy,3,,\n")
    assert list(flags(kim)) == ["2", "3"]
    kim.decide("grade", 1, 2, 3, numbers={"total": 8}, reason="x")
    # Ben's 14 did not come from here, so someone must agree to lose it.
    assert flags(kim) == {"2": "Importing replaces the gradebook's 14 by 8."}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"scores": {"q1": 1}}, "needs a `reason`"),
        ({"scores": {"q1": 7}, "reason": "x"}, "more than its 6 points"),
        ({"numbers": {"total": 3, "extra": 1}, "reason": "x"}, "give one"),
        ({"numbers": {"days_late": 0.5}, "reason": "x"}, "days_late"),
        ({"reason": "x"}, "Give a number"),
    ],
)
def test_a_bad_decision_is_refused_and_not_saved(review, code, out, fields, message):
    kim = review({"ana/sums.py": code.ten})
    with pytest.raises(UsageError, match=message):
        kim.decide("grade", 1, **fields)
    assert not (out / "decisions" / "kim.toml").exists()
