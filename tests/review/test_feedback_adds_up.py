"""What a marker can see and say, and how the parts of a mark reach the student."""

import re
import shutil

import pytest
from support.classes import NO_CANVAS_POLICY, zipped
from support.courses import RUBRIC

from autograder.commands.review import main
from autograder.staff.review import views
from autograder.support.errors import UsageError

PDF, DOCX = b"%PDF-1.4 an answer", zipped({"word/document.xml": "An answer"})


@pytest.fixture
def kim(batch, code, reviewer):
    batch({"ana/sums.py": code.six, "ana/report.txt": "Mine"})
    return reviewer()


def marking_screen(kim):
    return views.mark(kim.session, {"question": "q3"})


@pytest.mark.parametrize(
    ("files", "flag"),
    [
        ({"writeup.pdf": PDF}, "write-up"),
        ({"report.docx": DOCX}, "write-up"),
        ({"report.txt": "In words", "report.pdf": PDF}, "copies"),
    ],
)
def test_a_write_up_under_another_name_can_be_read(batch, code, reviewer, out, files, flag):
    batch({"ana/sums.py": code.ten} | {f"ana/{name}": text for name, text in files.items()})
    kim = reviewer()
    assert kim.flags(1) == [flag]
    shown = marking_screen(kim)
    assert len(re.findall(r'"(?:pdf|document)\?key=|In words', shown)) == len(files)
    assert len(list((out / "submissions" / "ana_1" / "not-used").iterdir())) == len(files)
    kim.mark(1, "clear")
    assert kim.imported() == {1: 13}
    batch({f"ana/{name}": PDF + b", improved" for name in list(files)[-1:]})
    assert "stale-mark" in kim.flags(1)


@pytest.mark.parametrize(
    ("items", "adjustment", "lines"),
    [
        (["clear", "example"], 1.5, ["5/5", "+3", "+2", "+1.5", "-1.5     A score stops at 5"]),
        (["long"], 0.5, ["0/5", "-1", "+0.5", "+0.5     A score stops at 0"]),
    ],
)
def test_a_marks_lines_add_up_to_its_score(kim, items, adjustment, lines):
    kim.mark(1, *items, numbers={"points": adjustment})
    printed = kim.feedback(1).partition("q3  The report")[2].splitlines()
    assert all(line.strip().startswith(start) for line, start in zip(printed, lines, strict=False))


def test_an_item_worth_more_than_its_question_is_refused(kim):
    with pytest.raises(UsageError, match="worth only 5 points"):
        kim.decide("rubric", question="q3", text="Wonderful", numbers={"points": 15})


def test_the_parts_add_up_to_the_number_in_the_import(batch, code, reviewer):
    export = "Student,ID,Section,Sums (51)\nPoints Possible,,,100\nAna,1,,\n"
    files = {"ana_LATE_1_1_sums.py": code.ten, "ana_LATE_1_2_report.txt": "Mine"}
    batch(files, "--scale", gradebook=export, policy=NO_CANVAS_POLICY + "penalty.percent = 7")
    kim = reviewer()
    kim.decide("grade", 1, scores=dict.fromkeys(["q1", "q2", "q3"], 3.333), reason="x")
    assert kim.imported() == {1: 61.99}  # 9.3 of 15 would give 62
    assert kim.feedback(1).splitlines()[1:8] == [
        "Grade: 61.99/100",
        *(f"  q{n}, set by your instructor: 3.33" for n in (1, 2, 3)),
        "  Rounding: +0.01",
        "  Late: -0.7",
        "  Converted from 15 to 100 points: +52.69",
    ]


def test_two_reviewers_notes_on_one_mark_are_both_kept(kim, reviewer, sums, out, tmp_path):
    copy = shutil.copytree(out, tmp_path / "copy")
    kim.mark(1, "clear", note="Short and good")
    reviewer("Lee", copy).mark(1, "clear", note="Add units")
    main([str(out), "--merge", str(copy)], sums.course)
    kim.imported()
    assert "Short and good\nAdd units</textarea>" in marking_screen_of_ana(kim)
    kim.mark(1, "clear", "example", note="Short and good")
    assert ("Short and good" in kim.feedback(1), "Add units" in kim.feedback(1)) == (True, True)


def marking_screen_of_ana(kim):
    return views.mark(kim.session, {"question": "q3", "show": "clear"})


def test_a_conflict_of_marks_shows_the_items_and_their_points(kim):
    shown = kim.session.version
    kim.mark(1, "clear")
    kim.mark(1, "example", version=shown)
    page = " ".join(marking_screen(kim).split())
    assert f"q3 gets 3: {RUBRIC['clear']} (+3)" in page
    assert f"q3 gets 2: {RUBRIC['example']} (+2)" in page


def test_a_typed_score_keeps_the_markers_note(kim):
    kim.mark(1, "clear", note="Nicely put")
    kim.decide("grade", 1, scores={"q3": 4}, reason="Regrade")
    text = kim.feedback(1)
    assert "Nicely put" in text
    assert "The report  4/5" in text and "+1       Changed by your instructor" in text


def test_the_flag_of_an_old_override_says_whose_score_it_gives(kim, batch, code):
    kim.mark(1, "clear")
    kim.decide("grade", 1, numbers={"extra": 1}, reason="x")
    assert "the checks give it 10" in batch({"ana/sums.py": code.ten})["1"]["attention"]


def test_namesakes_are_told_apart(batch, code, reviewer):
    export = "Student,ID,Section,Sums (51)\nSam,1,,\nSam,2,,\n"
    batch({"sam_1_1_sums.py": code.six, "sam_2_2_sums.py": code.six}, gradebook=export)
    kim = reviewer()
    assert ">Sam (1)</a>; <" in views.mistakes(kim.session, {})
    assert re.search(r"<h1><a [^>]*>Sam \([12]\)", marking_screen(kim))
