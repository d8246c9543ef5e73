"""A decision changes only what it names, for whom it names, whatever else has been decided."""

import shutil
from itertools import permutations

import pytest
from support.classes import NO_CANVAS_POLICY, lay_out, override, read_grades, read_zip

from autograder.commands import review
from autograder.staff.review.previews import carry_out

CANVAS = "Student,ID,Section,Sums (51)\nAna,1,,\nBen,2,,\nCy,3,,\n"
TEN_A_DAY = NO_CANVAS_POLICY + "penalty.percent_per_day = 10"


@pytest.fixture
def pair(code):
    return {"ana_1_1_sums.py": code.six, "ana_1_2_partner.txt": "Ben"}


def test_a_gift_for_everyone_leaves_a_zero_and_adds_to_extra_credit(batch, code, reviewer):
    typed = override(1, 'total = 0\nnote = "Copied"') + override(2, 'extra = 3\nnote = "Thanks"')
    files = {"ana/sums.py": code.ten, "ben/sums.py": code.six, "cy/sums.py": code.six}
    batch(files, gradebook=CANVAS, overrides=typed)
    kim = reviewer()
    preview = kim.decide("grade", 1, 2, 3, numbers={"extra": 1}, reason="For all")
    assert [line[1:4] for line in preview.lines] == [
        ("Ben (2)", "9", "10"),
        ("Cy (3)", "6", "7"),
        ("Ana (1)", "0", "0"),
    ]
    assert kim.imported() == {1: 0, 2: 10, 3: 7}
    assert ("Copied" in kim.feedback(1), "Thanks" in kim.feedback(2)) == (True, True)


def test_a_final_grade_stands_over_a_later_score_until_it_is_removed(batch, code, reviewer):
    batch({"ana/sums.py": code.six}, gradebook=CANVAS)
    kim = reviewer()
    assert kim.decide("grade", 1, numbers={"total": 10}, reason="Appeal") is None
    [final] = kim.grade(1).decisions
    preview = kim.decide("grade", 1, scores={"q2": 1}, reason="Regrade")
    assert (preview.lines[0].remarks, kim.imported()) == (
        ["Their final grade stands over this."],
        {1: 10},
    )
    kim.decide("remove", subject=final.id)
    assert kim.imported() == {1: 7}


def test_nothing_is_replaced_until_the_preview_is_confirmed(batch, code, reviewer):
    batch({"ana/sums.py": code.six}, gradebook=CANVAS)
    kim, lee = reviewer(), reviewer("Lee")
    kim.decide("grade", 1, scores={"q2": 3}, reason="First", note="Well argued")
    form = kim.form("grade", 1, scores={"q2": 1}, reason="Second")
    preview = carry_out(form, kim.session)
    [line] = preview.lines
    assert (line.now, line.after, line.falls, line.replaced[0].reason) == ("9", "7", True, "First")
    assert kim.imported() == {1: 9}
    lee.decide("grade", 1, numbers={"extra": 1}, reason="Meanwhile")
    form.confirmed = preview.token
    assert carry_out(form, kim.session, preview).lines[0].after == "8"  # so it asks again
    kim.decide("grade", 1, scores={"q2": 1}, reason="Second")
    assert (kim.imported(), "Well argued" in kim.feedback(1)) == ({1: 8}, True)


def test_merges_agree_in_any_order(batch, code, reviewer, sums, out, tmp_path):
    batch({"ana/sums.py": code.six}, gradebook=CANVAS)
    reviewer().decide("grade", 1, scores={"q2": 4}, reason="x")
    copy = shutil.copytree(out, tmp_path / "copy")
    reviewer("Lee", copy).decide("grade", 1, scores={"q2": 2}, reason="x")
    last = reviewer("Max", copy)
    last.decide("remove", subject=last.grade(1).decisions[0].id)
    for order in permutations(["lee.toml", "max.toml"]):
        folder = shutil.copytree(out, tmp_path / order[0])
        for name in order:
            review.main([str(folder), "--merge", str(copy / "decisions" / name)], sums.course)
        assert read_grades(folder)["1"]["total"] == "6"


def test_two_gifts_that_did_not_know_of_each_other_wait_for_a_word(batch, code, reviewer):
    batch({"ana/sums.py": code.six}, gradebook=CANVAS)
    kim = reviewer()
    shown = kim.session.version
    for reason in ("One tab", "Another"):
        kim.decide("grade", 1, numbers={"extra": 1}, reason=reason, version=shown)
    assert kim.imported() == {}
    kim.decide("count_both", subject=kim.grade(1).flags[0].about[-1])
    assert kim.imported() == {1: 8}


def test_the_same_typed_gift_for_two_reasons_counts_twice(batch, code, imported):
    typed = override(1, "extra = 1", "Early") + 2 * override(1, "extra = 1", "Found a typo")
    batch({"ana/sums.py": code.six}, gradebook=CANVAS, overrides=typed)
    assert imported() == {"1": 8}


def test_accepting_for_all_keeps_those_with_no_grade_in_view(batch, code, reviewer):
    files = {"ana/sums.py": code.ten, "ana/sums-1.py": code.six, "ben/work.rar": "Rar!"}
    batch(files | {"cy/my_sums_final.py": code.ten}, gradebook=CANVAS)
    kim = reviewer()
    kim.decide("accept", 1, 2, 3)
    assert [kim.flags(n)[:1] for n in (1, 2, 3)] == [["copies"], ["unreadable"], []]


def test_a_typed_accept_leaves_nobody_without_a_grade_unseen(batch, code):
    files = {"ana/sums.py": code.ten, "ana/sums-1.py": code.six}
    grades = batch(files, gradebook=CANVAS, overrides=override(1, 'accept = "copies"'))
    assert [grades[who]["flags"] for who in "12"] == ["no-grade", "missing"]
    grades = batch({}, overrides=override(1, 'accept = ["copies", "no-grade"]'))
    assert grades["1"]["flags"] == ""


@pytest.mark.parametrize("change", [{"scores": {"q2": 1}}, {"numbers": {"total": 5}}])
def test_a_changed_grade_leaves_a_partner_flag_open(batch, code, reviewer, change):
    batch({"ana/sums.py": code.six, "ana/partner.txt": "Ben and Cy"}, gradebook=CANVAS)
    kim = reviewer()
    kim.decide("grade", 1, reason="x", **change)
    assert kim.flags(1) == ["partner-unclear"]


def test_a_partners_extra_credit_adds_to_the_shared_one(batch, pair, imported, reviewer):
    batch(pair, gradebook=CANVAS, overrides=override(1, "extra = 2") + override(2, "extra = 1"))
    assert imported() == {"1": 8, "2": 9}
    kim = reviewer()
    kim.decide("grade", 1, 2, numbers={"extra": 0.5}, reason="For all")
    assert kim.imported() == {1: 8.5, 2: 9.5}


def test_lateness_belongs_to_the_upload(batch, pair, imported):
    late = {name.replace("_1_", "_LATE_1_", 1): text for name, text in pair.items()}
    batch(late, gradebook=CANVAS, policy=TEN_A_DAY, overrides=override(1, "days_late = 2"))
    assert imported() == {"1": 4.8, "2": 4.8}
    batch({}, overrides=override(1, "days_late = 0\nshared = false"))
    assert imported() == {"1": 6}
    extended = TEN_A_DAY + "\nextensions = [{student = 2, days = 1}]"
    grades = batch({}, policy=extended, overrides=override(1, "days_late = 2"))
    assert "whose deadline differs" in grades["2"]["attention"]


@pytest.mark.parametrize(
    ("who", "shared", "totals"), [(1, "no", [2, 6]), (1, "yes", [2, 2]), (2, "yes", [2, 2])]
)
def test_the_staff_choose_one_member_or_the_pair(batch, pair, reviewer, who, shared, totals):
    batch(pair, gradebook=CANVAS)
    kim = reviewer()
    preview = kim.decide("grade", who, numbers={"extra": -4}, shared=shared, reason="x")
    assert list(kim.imported().values()) == totals
    assert (preview is not None) == (shared == "yes")


@pytest.mark.parametrize("arrives_as", ["decisions/lee.toml", "overrides.toml", "merged"])
def test_a_zero_typed_in_a_copy_is_not_for_work_that_came_since(
    batch, code, sums, out, tmp_path, arrives_as
):
    batch({"ben/sums.py": code.six}, gradebook=CANVAS)
    batch({"ana/sums.py": code.ten})
    file = lay_out(tmp_path, {"lee.toml": override(1, "total = 0")}) / "lee.toml"
    if arrives_as != "merged":
        lay_out(out, {arrives_as: file.read_text()})
    options = ["--merge", str(file)] if arrives_as == "merged" else ["--update"]
    review.main([str(out), *options], sums.course)
    assert read_grades(out)["1"]["status"] == "unconfirmed"


def test_a_stray_upload_replaces_their_own_only_when_asked(batch, code, reviewer, out, capsys):
    files = {
        "ana_1_1_sums.py": code.ten,
        "guest_9_2_sums.py": code.six,
        "ben_2_3_sums.py": code.ten,
    }
    batch(files, gradebook=CANVAS)
    grades = batch({}, overrides=override(1, 'upload = "guest_9_2_sums.py"'))
    assert (grades["1"]["held"], grades["1"]["flags"].split(":")[0]) == ("yes", "set-aside")
    batch({}, overrides="")
    kim = reviewer()
    preview = kim.decide("upload", subject="guest_9_2_sums.py", text="Ana")
    assert "ana_1_1_sums.py, will not count" in preview.lines[0].remarks[0]
    assert kim.imported() == {1: 6, 2: 10}
    capsys.readouterr()
    batch({})
    assert list(read_zip(out / "canvas-feedback.zip")) == ["ben_2_3_sums.py"]
    assert "Canvas account: Ana (1)" in capsys.readouterr().out
    batch({"ana_1_1_sums.py": code.ten + "# Better\n"})
    assert kim.flags(1)[0] == "set-aside"


def test_a_note_alone_holds_no_grade_after_a_new_upload(batch, code, reviewer):
    batch({"ana/sums.py": code.six}, gradebook=CANVAS)
    kim = reviewer()
    kim.decide("grade", 1, note="Please sort first")
    batch({"ana/sums.py": code.ten})
    assert (kim.imported(), kim.flags(1)) == ({1: 10}, ["old-note"])
    assert "sort first" not in kim.feedback(1)


def test_decisions_follow_a_student_to_a_new_name(batch, code, imported):
    batch({"ana_1_1_sums.py": code.six}, gradebook=CANVAS, overrides=override('"Ana"', "extra = 1"))
    batch({}, gradebook=CANVAS.replace("Ana", "Anita"))
    assert imported() == {"1": 7}


@pytest.mark.parametrize(("shared", "is_told"), [("yes", True), ("no", False)])
@pytest.mark.parametrize("numbers", [{"extra": 1}, {"days_late": 0}, {}])
def test_a_note_reaches_those_whom_its_decision_is_for(
    batch, pair, reviewer, numbers, shared, is_told
):
    batch(pair, gradebook=CANVAS)
    kim = reviewer()
    kim.decide("grade", 1, numbers=numbers, shared=shared, reason="x", note="Well done")
    assert ("Well done" in kim.feedback(1), "Well done" in kim.feedback(2)) == (True, is_told)


@pytest.mark.parametrize(
    ("action", "which", "totals"),
    [("count_both", 1, [8, 9]), ("keep", 1, [8, 8]), ("keep", 0, [6, 7])],
)
def test_a_shared_gift_and_an_unseen_one_wait_for_a_word(
    batch, pair, reviewer, out, tmp_path, sums, action, which, totals
):
    batch(pair, gradebook=CANVAS)
    copy = shutil.copytree(out, tmp_path / "copy")
    reviewer("Lee", copy).decide("grade", 2, numbers={"extra": 1}, shared="no", reason="x")
    kim = reviewer()
    kim.decide("grade", 1, numbers={"extra": 2}, shared="yes", reason="x")
    review.main([str(out), "--merge", str(copy)], sums.course)
    assert kim.imported() == {1: 8}
    kim.decide(action, subject=kim.grade(2).flags[0].about[which])
    assert list(kim.imported().values()) == totals


@pytest.mark.parametrize(("student", "more"), [('"Ana"', ""), (1, 'accept = "low-score"')])
def test_an_override_is_not_confirmed_by_another_spelling(batch, code, student, more):
    batch({"ana/sums.py": code.six}, gradebook=CANVAS, overrides=override(1, "total = 7"))
    batch({"ana/sums.py": code.ten})
    grades = batch({}, overrides=override(student, f"total = 7\n{more}"))
    assert grades["1"]["status"] == "unconfirmed"
