"""Hand grading, from the mark to the gradebook and the feedback."""

import json
import zipfile

import pytest
from support.classes import NO_CANVAS_POLICY, lay_out, outcomes, read_grades
from support.courses import RUBRIC, add_write_up, edit, make_course
from support.reviewing import Reviewer

from autograder.commands.batch import main
from autograder.staff.review.answers import HIDDEN_NAME, without_names
from autograder.staff.roster.people import Person
from autograder.support.errors import UsageError


@pytest.fixture
def two(code):
    return {
        "ana_LATE_1_1_sums.py": code.ten,
        "ana_LATE_1_2_report.txt": "Ana's answer",
        "ben_2_3_sums.py": code.six,
        "ben_2_4_report.md": "Ben's answer",
    }


def test_work_that_is_not_marked_has_no_total(batch, two, reviewer, out):
    grades = batch(two)
    assert outcomes(grades) == {"1": ("unmarked", ""), "2": ("unmarked", ""), "3": ("missing", "")}
    assert (grades["1"]["q1"], grades["1"]["q3"], grades["1"]["raw"]) == ("6", "", "")
    assert not zipfile.ZipFile(out / "canvas-feedback.zip").namelist()
    kim = reviewer()
    assert kim.imported() == {}
    kim.mark(2, "clear")
    kim.mark(2)  # unticked again, which is not a zero
    assert kim.imported() == {}
    kim.mark(2, choice="zero")
    assert kim.imported() == {2: 6}


def test_a_mark_goes_through_the_penalty_into_the_feedback(batch, two, reviewer, out):
    batch(two, policy=NO_CANVAS_POLICY + "penalty.percent = 50")
    kim = reviewer()
    kim.mark(1, "clear", "long", numbers={"points": 0.5}, note="Nice plot", reason="hush")
    assert kim.imported() == {1: 6.25}
    text = kim.feedback(1)
    for part in ("Grade: 6.25/15", "  q3: 2.5", "  Late: -6.25", RUBRIC["clear"], "Nice plot"):
        assert part in text
    assert RUBRIC["example"] not in text
    assert json.loads((out / "results" / "Ana_1.json").read_bytes())["marks"] == {"q3": 2.5}


@pytest.mark.parametrize(("items", "points", "score"), [(["long"], 0, 0), (["clear"], 9, 5)])
def test_a_mark_stays_within_the_questions_points(batch, two, reviewer, items, points, score):
    batch(two)
    kim = reviewer()
    kim.mark(2, *items, numbers={"points": points})
    assert kim.imported() == {2: 6 + score}


def test_changing_an_item_changes_everyone_who_has_it(batch, two, reviewer):
    batch(two)
    kim = reviewer()
    kim.decide("rubric", question="q3", text="Has a plot", numbers={"points": 1})
    plot = list(kim.session.answers("q3").rubric.items)[-1]
    kim.mark(1, "clear", plot)
    kim.mark(2, "clear")
    for points in (2, 1.5):
        kim.decide("rubric", question="q3", subject="clear", text="OK", numbers={"points": points})
    assert kim.imported() == {1: 12.5, 2: 7.5}


def test_a_regrade_leaves_a_mark_and_a_new_answer_flags_it(batch, two, code, reviewer):
    batch(two)
    kim = reviewer()
    kim.mark(2, "clear")
    batch({"ben_2_3_sums.py": code.ten, "ben_2_4_report.md": "\ufeffBen's answer\r\n"})
    assert kim.imported() == {2: 13}
    grades = batch({"ben_2_4_report.md": "A better answer"})
    assert "may have changed since it was marked" in grades["2"]["attention"]
    assert kim.imported() == {}
    kim.decide("keep", subject=kim.grade(2).flags[0].about[0])
    assert kim.imported() == {2: 13}


@pytest.mark.parametrize(
    ("bens", "answers"),
    [({}, 1), ({"report.txt": "Ana's answer\r\n"}, 1), ({"report.txt": "His own"}, 2)],
)
def test_partners_are_marked_once_unless_their_answers_differ(batch, code, reviewer, bens, answers):
    files = {"ana/sums.py": code.ten, "ana/report.txt": "Ana's answer", "ana/partner.txt": "Ben"}
    batch(files | {f"ben/{name}": text for name, text in (bens | {"partner.txt": "Ana"}).items()})
    kim = reviewer()
    assert len(kim.session.answers("q3").to_mark) == answers
    kim.mark(1, "example")
    assert kim.imported() == ({1: 12, 2: 12} if answers == 1 else {1: 12})


def test_a_missing_write_up_waits_for_a_person_too(batch, code, reviewer):
    batch({"ana/sums.py": code.ten})
    kim = reviewer()
    assert kim.imported() == {}
    kim.mark(1, choice="zero")
    assert kim.imported() == {1: 10}
    batch({"ana/report.txt": "Sorry, here it is"})
    assert kim.imported() == {}


@pytest.mark.parametrize(("decision", "total"), [("scores = {q3 = 1}", 7), ("total = 9", 9)])
def test_an_override_can_stand_for_a_mark(batch, two, reviewer, decision, total):
    batch(two, overrides=f'[[override]]\nstudent = 2\nreason = "x"\n{decision}')
    kim = reviewer()
    assert kim.imported() == {2: total}
    assert len(kim.session.answers("q3").to_mark) == 1


def test_a_typed_mark_belongs_to_the_answer_at_hand(batch, two, reviewer, out):
    batch(two)
    mark = '[[mark]]\nstudent = "Ben"\nquestion = "Q3"\nitems = ["Clear"]\n'
    lay_out(out, {"decisions/mine.toml": mark})
    assert batch({})["2"]["total"] == "9"
    assert batch({"ben_2_4_report.md": "New"})["2"]["total"] == ""
    lay_out(out, {"decisions/mine.toml": "", "overrides.toml": mark.replace("Clear", "claer")})
    assert "claer, which is not in the rubric" in batch({})["2"]["attention"]
    lay_out(out, {"decisions/mine.toml": mark.replace("Q3", "q1")})
    with pytest.raises(UsageError, match="choose from: q3"):
        batch({})


def test_a_folder_keeps_its_edition_and_follows_its_rubric(tmp_path, out, code, reviewer, capsys):
    sums = make_course(tmp_path)
    edition = "[questions]\nq1 = 6\nq2 = 4\n[questions.essay]\ntitle = 'Essay'\npoints = 5\n"
    edition += "answer_file = 'sums.py'\nrubric.neat = { points = 2, text = 'Neat code' }"
    lay_out(sums.public, {"editions/ours.toml": edition})
    files = {"ana/sums.py": code.ten}
    roster = lay_out(tmp_path, {"roster.csv": "name,id\nAna,1"}) / "roster.csv"
    argv = list(map(str, [lay_out(tmp_path / "in", files), "--out", out, "--roster", roster]))
    main([*argv, "--unconfined", "-A", "sums:ours"], sums.course)
    kim = reviewer(course=sums.course)
    kim.mark(1, "neat")
    edit(sums.public / "editions" / "ours.toml", "points = 2", "points = 2.5")
    assert kim.grade(1).total == 12.5
    main([*argv, "--unconfined"], sums.course)
    assert read_grades(out)["1"]["total"] == "12.5"
    assert "0 graded in this run" in capsys.readouterr().out


def test_names_are_hidden_and_ordinary_words_are_not():
    max_ = Person("Reward, Max", "4021", aliases={"mr7x"})
    text = "By MAX REWARD (4021, mr7x@example.edu). The max of 14021 is a reward."
    hidden = "By # (#, #@example.edu). The max of 14021 is a reward.".replace("#", HIDDEN_NAME)
    assert without_names(text, [max_]) == hidden


@pytest.mark.parametrize(
    ("anas", "bens", "imported"),
    [
        (None, "Ours", {1: 6, 2: 6}),
        ("Ours", "Mine", {1: 12, 2: 6}),
        ("Ours", "Ours", {1: 12, 2: 12}),
        ("Ours", None, {1: 12, 2: 12}),
    ],
)
def test_a_partners_late_answer_is_late_for_those_who_need_it(
    batch, code, reviewer, anas, bens, imported
):
    files = {"ana_1_1_sums.py": code.ten, "ana_1_2_partner.txt": "Ben", "ana_1_3_report.txt": anas}
    files |= {"ben_LATE_2_4_partner.txt": "Ana", "ben_LATE_2_5_report.txt": bens}
    batch(
        {name: text for name, text in files.items() if text},
        policy=NO_CANVAS_POLICY + "penalty.percent = 50",
    )
    kim = reviewer()
    kim.mark(1, "example")
    kim.mark(2, "example")
    assert kim.imported() == imported
    assert ("Ben, handed in part of this work" in kim.feedback(1)) == (anas is None)


def test_a_mark_that_keeps_its_higher_grade_can_still_be_changed(tmp_path, out, code):
    sums = add_write_up(make_course(tmp_path))
    files = {"in/ana/sums.py": code.ten, "in/ana/report.txt": "Answer", "roster": "name,id\nAna,1"}
    lay_out(tmp_path, files)
    argv = [tmp_path / "in", "--out", out, "--roster", tmp_path / "roster", "--unconfined"]
    main(list(map(str, argv)), sums.course)
    kim = Reviewer(sums.course, out)
    kim.mark(1, "clear")
    kim.feedback(1)
    edit(sums.public / "assignment.toml", "clear = { points = 3", "clear = { points = 1.5")
    assert (kim.grade(1).total, kim.grade(1).held) == (11.5, True)
    kim.decide("keep_higher", 1)
    for items, total in [(["clear"], 13), (["clear", "example"], 15), (["example"], 12)]:
        kim.mark(1, *items)
        assert f"Grade: {total}/15\n" in kim.feedback(1)
        assert kim.grade(1).settled


def of_a_team(code, *names, answer="Our answer"):
    submitters = ", ".join(f"{{':name': {name}}}" for name in names)
    files = {"submission_1/sums.py": code.ten, "submission_1/report.txt": answer}
    return files | {"submission_metadata.yml": f"submission_1:\n  :submitters: [{submitters}]"}


@pytest.mark.parametrize(("answer", "grades"), [("Our answer", {2: 11}), ("My own", {})])
def test_a_mark_that_is_typed_for_one_who_has_gone_is_for_that_answer(
    batch, code, reviewer, out, answer, grades
):
    batch(of_a_team(code, "Ana", "Ben"))
    class_list = "Student,ID,Section,Sums (51)\nPoints Possible,,,15\nBen,2,,\n"
    batch(of_a_team(code, "Ben", answer=answer), gradebook=class_list)
    (out / "overrides.toml").write_text('[[mark]]\nstudent = "Ana"\nquestion = "q3"\npoints = 1')
    assert reviewer().imported() == grades


def test_a_teams_mark_stays_when_the_member_whom_it_names_has_gone(batch, code, reviewer):
    batch(of_a_team(code, "Ana", "Ben"))
    kim = reviewer()
    kim.mark(1, "clear")
    marked = kim.grade(2).total  # no run has seen the mark, as if it came in a later merge
    batch(of_a_team(code, "Ben"))
    assert kim.imported() == {2: marked}
    kim.decide("rubric", question="q3", subject="clear", text="Clear", numbers={"points": 1})
    assert kim.imported() == {2: 11}
    kim.mark(2, choice="zero")
    assert kim.imported() == {2: 10}
