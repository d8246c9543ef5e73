"""An override belongs to its work, and a rerun changes or loses nothing in silence."""

import re
import shutil

import pytest
from support.classes import NO_CANVAS_POLICY, lay_out, outcomes, override, read_csv, read_grades
from support.commands import ROOT

from autograder.authoring.new import start_assignment
from autograder.commands.batch import main
from autograder.model.course import Course
from autograder.support.errors import UsageError

CANVAS = "Student,ID,Section,Sums (51)\nAna,1,,\nBen,2,,\nCy,3,,\n"


def confirmation(row):
    return re.search(r'work = "\w+"', row["attention"])[0]


def test_a_zero_for_missing_work_does_not_outlive_an_upload(batch, code, imported):
    batch({"cy_3_1_sums.py": code.six}, gradebook=CANVAS, overrides=override(1, "total = 0"))
    assert imported() == {"1": 0, "3": 6}
    late = {"ana_1_2_sums.py": code.ten, "ana_1_3_partner.txt": "Ben"}
    for reason in ("why", "why", "reworded"):
        grades = batch(late, overrides=override(1, "total = 0", reason))
        assert imported() == {"3": 6}
        assert outcomes(grades)["1"] == outcomes(grades)["2"] == ("unconfirmed", "")
    confirmed = override(1, f"total = 0\n{confirmation(grades['1'])}")
    batch({}, overrides=confirmed)
    assert imported() == {"1": 0, "2": 0, "3": 6}
    batch({"ana_1_2_sums.py": code.six})
    assert imported() == {"3": 6}
    batch({}, overrides="")
    assert imported() == {"1": 6, "2": 6, "3": 6}


@pytest.mark.parametrize(
    "arrival",
    [
        {"cy/partner.txt": "Ana"},
        {"cy/partner.txt": "Ana and Ben"},
        {"ana/sums.py": "", "1/sums.py": "#"},
    ],
)
def test_other_ways_in_which_missing_work_turns_up(batch, code, imported, arrival):
    batch({"cy/sums.py": code.six}, gradebook=CANVAS, overrides=override(1, "total = 0"))
    batch({name: text if "partner" in name else code.ten for name, text in arrival.items()})
    assert imported() == {"3": 6}


def test_an_override_is_for_the_work_that_the_staff_last_saw(batch, code, imported):
    batch({"cy/sums.py": code.six}, gradebook=CANVAS)
    batch({"ana/sums.py": code.ten}, overrides=override(1, "total = 0"))
    assert imported() == {"3": 6}


def test_an_override_keeps_its_work_in_a_new_folder(batch, code, out, imported):
    options = {"gradebook": CANVAS, "overrides": override(3, "scores = {q2 = 1}")}
    batch({"cy/sums.py": code.six}, **options)
    assert imported() == {"3": 7}
    shutil.rmtree(out)
    batch({"cy/sums.py": code.ten}, **options)
    assert imported() == {}


def test_a_partners_override_builds_on_the_shared_one(batch, code, imported):
    files = {"ana/sums.py": code.ten, "ana/partner.txt": "Ben"}
    bens = override(2, "scores = {q1 = 5}")
    batch(files, gradebook=CANVAS, overrides=override(1, "scores = {q2 = 0}") + bens)
    assert imported() == {"1": 6, "2": 5}
    batch({}, overrides=override(1, "total = 2") + bens)
    assert imported() == {"1": 2}
    batch({}, overrides=override(1, "total = 2") + override(2, "total = 3"))
    assert imported() == {"1": 2, "2": 3}


def test_an_override_of_the_first_release_is_checked_against_its_scores(tmp_path):
    released = shutil.copytree(ROOT / "tests" / "released", tmp_path / "released")
    folder, course = released / "class", Course(released / "course")
    solution = (course.solutions / "primes.py").read_text()
    lay_out(
        folder / "downloads", {"gpretend/primes.py": solution, "dfictional/primes.py": solution}
    )
    argv = [folder / "downloads", "--out", folder / "graded", "--roster", folder / "roster.csv"]
    for _ in range(2):
        main([*map(str, argv), "--unconfined"], course)
        grades = read_grades(folder / "graded")
        assert outcomes(grades)["107"] == outcomes(grades)["104"] == ("unconfirmed", "")
        assert (grades["102"]["total"], grades["102"]["held"]) == ("9", "no")
        assert confirmation(grades["102"])


def test_a_folder_remembers_its_inputs_and_lists_every_change(batch, code, out, imported, capsys):
    files = {"ana_LATE_1_1_sums.py": code.ten, "ben_2_2_sums.py": code.six}
    batch(files, gradebook=CANVAS, policy=NO_CANVAS_POLICY + "penalty.percent = 10")
    batch({})
    assert imported() == {"1": 9, "2": 6}
    assert "Using --policy" in capsys.readouterr().out
    assert not (out / "changes.csv").exists()
    (out.parent / "policy").unlink()
    with pytest.raises(UsageError, match="--forget policy"):
        batch({})
    batch({"ben_2_2_sums.py": code.ten, "cy_3_3_sums.py": code.six}, "--forget", "policy")
    assert "Ana (1): 9 -> 10. The late penalty went from 1 to 0." in capsys.readouterr().out
    batch({}, overrides=override(3, "total = 7"))
    assert [row[1:] for row in read_csv(out / "changes.csv")[1:]] == [
        ["Ana", "1", "9", "10", "The late penalty went from 1 to 0."],
        ["Ben", "2", "6", "10", "The submitted files changed."],
        ["Cy", "3", "no grade", "6", "An upload now counts for them."],
        ["Cy", "3", "6", "7", "A decision was added, changed, confirmed or removed."],
    ]


def test_a_new_scale_is_reported(batch, code, imported, capsys):
    gradebook = CANVAS.replace("Ana", "Points Possible,,,20\nAna")
    batch({"ana/sums.py": code.six}, "--scale", gradebook=gradebook)
    batch({})
    assert imported() == {"1": 12}
    batch({}, "--no-scale")
    assert capsys.readouterr().out.count("the scale factor went from 2 to 1") == 1


def test_a_new_roster_changes_no_grade(batch, code, out):
    batch({"aovale/sums.py": code.ten})
    batch({}, roster="name,id,login\nAna Ovale,1,aovale\nBen Ito,2,bito")
    assert not (out / "changes.csv").exists()
    assert not (out / "kept").exists()


@pytest.mark.parametrize("options", [{}, {"gradebook": CANVAS}])
def test_a_smaller_download_loses_nothing(batch, code, out, options):
    batch({"ana/sums.py": code.ten, "ben/sums.py": code.six}, **options)

    def contents():
        return {path.read_bytes() for path in out.glob("[!.]*/**/*") if path.is_file()}

    before = contents() | {(out / "grades.csv").read_bytes()}
    shutil.rmtree(out.parent / "in" / "ben")
    for _ in range(2):
        batch({})
    assert before <= contents()
    [[*_, old, new, why]] = read_csv(out / "changes.csv")[1:]
    assert (old, new, why) == ("6", "no grade", "No upload counts for them any more.")


def test_a_folder_belongs_to_one_assignment(batch, code, out, tmp_path):
    grades = batch({"ana/sums.py": code.ten}, overrides="")
    course = Course(tmp_path / "other")
    start_assignment(course, "primes")
    with pytest.raises(UsageError, match="holds the grades of sums"):
        main([str(tmp_path / "in"), "--out", str(out)], course)
    assert read_grades(out) == grades
    with pytest.raises(UsageError, match="-A"):
        batch({}, "-A", "primes", "-A", "sums")
