"""Decisions in plain files: edits by hand, several tabs, and copies that are merged."""

import random
import shutil

import pytest
from support.classes import lay_out
from support.commands import ROOT

from autograder.commands.batch import main as grade_class
from autograder.commands.review import main
from autograder.model.course import Course
from autograder.support.errors import UsageError


@pytest.fixture
def graded(batch, code):
    files = {"ana/sums.py": code.ten, "ben/sums.py": code.six, "ana/partner.txt": "Ben and Cy"}
    return batch(files | {"ana/report.txt": "Ana's", "ben/report.txt": "Ben's"})


def test_the_file_says_who_and_when_and_keeps_comments(graded, reviewer, out):
    kim, path = reviewer("Kim Ode"), out / "decisions" / "kim-ode.toml"
    kim.decide("grade", 1, numbers={"total": 3}, reason="x")
    assert 'by = "Kim Ode"\nat = 20' in path.read_text()
    edited = path.read_text().replace("total = 3.0", "# Agreed in person\ntotal = 4  # not 3")
    path.write_bytes(edited.replace("\n", "\r\n").rstrip().encode("utf-16"))
    for items in (["clear"], ["clear", "long"], ["long", "example"]):
        kim.mark(2, *items)
    assert kim.imported() == {1: 4, 2: 7}
    assert path.read_text().startswith(edited)
    assert path.read_text().count("[[mark]]") == 1


def test_any_text_comes_back_from_the_file_as_the_same_decision(graded, reviewer):
    kim, rng = reviewer(), random.Random(0)
    pieces = [*map(chr, range(40)), *"\\'\x7f\x85\xa0\u2028\ufeffé😀", '"""', "\n[[mark]]\n"]
    for _ in range(20):
        text = "x" + "".join(rng.choices(pieces, k=12))
        kim.decide("grade", 1, numbers={"total": 1}, reason=text, note=text)
    assert reviewer().session.grades.roll.ledger.by_id == kim.session.grades.roll.ledger.by_id


def test_a_broken_file_stops_decisions_until_it_is_corrected(graded, reviewer, out):
    kim = reviewer()
    for text, message in [("[[override]\n", "line 1"), ("<<<<<<< HEAD\n", "unfinished merge")]:
        lay_out(out, {"decisions/kim.toml": text})
        with pytest.raises(UsageError, match=f"kim.toml.*{message}"):
            kim.mark(1, "clear")
    lay_out(out, {"decisions/kim.toml": ""})
    kim.mark(1, "clear")
    assert kim.imported() == {1: 13}


def test_two_programs_work_on_one_folder(graded, reviewer):
    kim, lee = reviewer(), reviewer("Lee")
    lee.mark(2, "clear")
    kim.decide("rubric", question="q3", subject="clear", text="OK", numbers={"points": 1})
    assert kim.imported() == lee.imported() == {2: 7}


def test_two_tabs_lose_nothing_and_a_conflict_is_held(graded, reviewer):
    kim = reviewer()
    kim.mark(1, "clear")
    shown = kim.session.version
    kim.decide("grade", 1, scores={"q1": 1}, reason="first tab")
    kim.decide("grade", 1, scores={"q2": 1}, reason="second tab", version=shown)
    assert kim.imported() == {1: 5}
    kim.decide("grade", 1, scores={"q1": 2}, reason="second tab", version=shown)
    assert kim.imported() == {}
    [conflict] = [flag for flag in kim.grade(1).flags if flag.code == "conflict"]
    about = [kim.session.grades.roll.ledger.by_id[key] for key in conflict.about]
    assert [each.reason for each in about] == ["first tab", "second tab"]
    kim.decide("keep", subject=conflict.about[1])
    assert kim.imported() == {1: 6}


@pytest.mark.parametrize("other_name", ["Lee", "Kim"])
def test_copies_are_merged(graded, reviewer, sums, out, tmp_path, other_name, capsys):
    kim = reviewer()
    kim.mark(1, "long")
    copy = shutil.copytree(out, tmp_path / "copy")
    other = reviewer(other_name, copy)
    kim.mark(1, "clear")
    kim.mark(2, "clear")
    other.mark(2, "example")
    other.decide("grade", 3, numbers={"total": 0}, reason="Nothing")
    theirs = copy / "decisions" / f"{other_name.lower()}.toml"
    theirs.write_text(theirs.read_text().replace("[[override]]", "# I wrote twice\n[[override]]"))
    for new in (2, 0):
        assert main([str(out), "--merge", str(copy)], sums.course) == 0
        assert f"copy: {new}." in capsys.readouterr().out
    assert "# I wrote twice\n[[override]]" in (out / "decisions" / theirs.name).read_text()
    assert kim.imported() == {1: 13, 3: 0}

    # If each keeps their own, that is a conflict again, and not the end of both marks.
    main([str(copy), "--merge", str(out / "decisions")], sums.course)
    for reviewing, item in ((kim, "clear"), (other, "example")):
        about = reviewing.grade(2).flags[0].about
        marks = [reviewing.session.grades.roll.ledger.by_id[key] for key in about]
        [mine] = [mark for mark in marks if item in mark.items]
        reviewing.decide("keep", subject=mine.id)
    assert kim.imported()[2] == 9
    main([str(out), "--merge", str(theirs)], sums.course)
    assert "Marks for q3 disagree" in kim.grade(2).attention


def test_a_decision_typed_in_a_copy_belongs_to_the_copys_work(
    graded, batch, code, reviewer, sums, out, tmp_path
):
    copy = shutil.copytree(out, tmp_path / "copy")
    typed = '[[override]]\nstudent = {}\nreason = "x"\ntotal = 7\n'
    lay_out(copy, {"overrides.toml": typed.format(1) + typed.format(2)})
    batch({"ben/sums.py": code.ten})
    main([str(out), "--merge", str(copy)], sums.course)
    kim = reviewer()
    assert (kim.imported(), kim.grade(2).status) == ({1: 7}, "unconfirmed")


def test_a_folder_that_lost_its_options_is_not_settled_without_them(graded, sums, out):
    record = out / ".batch" / "run.json"
    record.write_text("<<<<<<< HEAD")
    with pytest.raises(UsageError, match="Restore it from a copy"):
        main([str(out), "--update"], sums.course)
    record.unlink()
    with pytest.raises(UsageError, match="on it again with all its options"):
        main([str(out), "--update"], sums.course)


def test_settling_a_few_students_agrees_with_settling_all(graded, reviewer):
    kim, rng = reviewer(), random.Random(1)
    for _ in range(25):
        one, other = rng.sample([1, 2, 3], 2)
        number = rng.randrange(4)
        action, fields = rng.choice(
            [
                ("grade", {"scores": {"q2": number, "q3": 1}}),
                ("grade", {"numbers": {rng.choice(["total", "extra"]): number}}),
                ("partner", {"choice": rng.choice([kim.key(other), "none"])}),
                ("accept", {}),
            ]
        )
        shown = rng.choice([None, None, max(1, kim.session.version - 3)])
        kim.decide(action, one, reason="x", version=shown, **fields)
        kim.imported()  # compares the two


def test_a_student_who_has_left_stops_nothing(graded, batch, reviewer, capsys):
    reviewer().decide("grade", 3, numbers={"total": 0}, reason="Nothing")
    batch({}, gradebook="Student,ID,Section,Sums (51)\nAna,1,,\nBen,2,,\n")
    assert "The decision for 3 in kim.toml is not used" in capsys.readouterr().out


def test_a_folder_of_the_first_release_opens_after_one_run(tmp_path, reviewer):
    released = shutil.copytree(ROOT / "tests" / "released", tmp_path / "released")
    course, folder = Course(released / "course"), released / "class"
    with pytest.raises(UsageError, match="holds no grades"):
        main([str(folder)], course)
    with pytest.raises(UsageError, match="run `batch` on it again"):
        main([str(folder / "graded")], course)
    argv = [folder / "downloads", "--out", folder / "graded", "--roster", folder / "roster.csv"]
    grade_class([*map(str, argv), "--unconfined"], course)
    kim = reviewer(folder=folder / "graded", course=course)
    for student in (102, 104, 105, 107):
        kim.decide("keep", subject=kim.grade(student).flags[0].about[0])
    assert [flag.code for each in kim.session.grades for flag in each.open_flags] == ["low-score"]
    assert [kim.grade(n).total for n in (101, 102, 104, 105, 107)] == [10, 9, 6, 10, 0]
