"""What users stored with an earlier release opens whole. See released/README.md."""

import csv
import json
import shutil

import msgspec
import numpy as np
import pytest
from support.classes import read_csv, read_grades
from support.commands import ROOT, run
from support.courses import edit

from autograder.commands import batch, review, term
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.results import Result
from autograder.staff.review import views
from autograder.staff.review.session import Session
from rlcourse.labs.storage import load_arrays


@pytest.fixture
def released(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "released", tmp_path / "released")
    shutil.copy(ROOT / "grader.py", folder / "course")
    return folder


def is_part_of(old, new):
    """Tell whether `new` has all that `old` has. It may have gained keys."""
    if isinstance(old, dict):
        return all(is_part_of(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_part_of, old, new))
    return old == new


def test_a_result_keeps_every_field(released):
    saved = (released / "result.json").read_bytes()
    result = msgspec.json.decode(saved, type=Result)
    assert is_part_of(json.loads(saved), msgspec.to_builtins(result))


def test_a_course_still_grades(released):
    done = run("grader.py", "--code", "solutions", cwd=released / "course")
    assert (done.returncode, "Total: 10/10" in done.stdout) == (0, True)


@pytest.mark.slow
def test_a_course_still_verifies(released):
    done = run("grader.py", "verify", cwd=released / "course")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_batch_folder_keeps_its_grades_and_overrides(released):
    folder = released / "class"
    out = folder / "graded"
    decisions = (out / "overrides.toml").read_text().splitlines()
    arguments = (folder / "downloads", "--out", out, "--roster", folder / "roster.csv")
    done = run("grader.py", "batch", *arguments, "--unconfined", cwd=released / "course")
    assert done.returncode == 0, done.stderr
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        totals = {row["id"]: row["total"] for row in csv.DictReader(file)}
    assert totals == {"101": "10", "102": "9", "104": "6", "105": "10", "107": "0"}
    assert set(decisions) <= set((out / "overrides.toml").read_text().splitlines())


def test_a_pacman_recording_replays(released):
    done = run("pacman.py", "--replay", released / "recorded-game-1.json", "-q")
    assert "victorious! Score: 433" in done.stdout


@pytest.mark.slow
def test_a_q_table_still_solves_its_maze(released):
    table = released / "q_table.npz"
    done = run("lab.py", "maze", "--code", "solutions", "--load", table, "--out", released / "out")
    assert "trained, greedy 0.779 14.00 100.0%" in " ".join(done.stdout.split()), done.stderr


@pytest.mark.slow
def test_a_checkpoint_resumes(released):
    checkpoint = released / "checkpoint.npz"
    with np.load(checkpoint) as before:
        table = before["q"]
    study = ("campus", "--study", "routes", "--episodes", 50, "--seed", 1, "--code", released)
    done = run("lab.py", *study, "--checkpoint", checkpoint, "--out", released / "out")
    assert done.returncode == 0, done.stderr
    with np.load(checkpoint) as after:
        assert np.array_equal(after["q"], table)


def test_a_crowd_recording_loads(released):
    recording = load_arrays(released / "crowd-run.npz", "crowd run")
    assert recording["positions"].shape == (92, 4, 2)


# Release 0.2.0

SAME = ("q1", "q2", "raw", "penalty", "total", "late", "days_late", "status", "held", "adjustment")
FOLDERS = ["reviewed/graded", "moodle/graded", "term/sums", "term/more"]


@pytest.fixture
def stored(released):
    """The folders, as if they had been graded where they are now."""
    folder = released / "0.2.0"
    for record in folder.rglob("run.json"):
        place = json.dumps(folder.as_posix())[1:-1]
        record.write_text(record.read_text("utf-8").replace("/srv/course-2026", place), "utf-8")
    shutil.copy(ROOT / "grader.py", folder / "course")
    return folder


def grades_in(out):
    table = {who: [row[key] for key in SAME] for who, row in read_grades(out).items()}
    return table, read_csv(out / "gradebook-import.csv")


def regrade(stored, out):
    download = json.loads((ROOT / "tests/released/0.2.0" / out / ".batch/run.json").read_bytes())
    source = download["inputs"]["input"].replace("/srv/course-2026", str(stored))
    argv = [source, "--out", str(stored / out), "--unconfined"]
    assert batch.main(argv, Course(stored / "course")) == 0


@pytest.mark.parametrize("out", FOLDERS)
def test_a_graded_folder_opens_with_the_same_grades(stored, out):
    before, course = grades_in(stored / out), Course(stored / "course")
    for _ in range(2):
        review.main([str(stored / out), "--update"], course)
        assert grades_in(stored / out) == before
    session = Session(course, stored / out, "Kim")
    assert all(views.student(session, {"key": key}) for key in session.keys.values())


@pytest.mark.slow
@pytest.mark.parametrize("out", FOLDERS)
def test_a_graded_folder_is_graded_again_with_the_same_grades(stored, out):
    before = grades_in(stored / out)
    regrade(stored, out)
    assert grades_in(stored / out) == before


def test_flags_that_were_accepted_by_their_sentences_stay_accepted(stored):
    out = stored / "reviewed/graded"
    review.main([str(out), "--update"], Course(stored / "course"))
    flags = {who: row["flags"] for who, row in read_grades(out).items() if row["flags"]}
    assert flags == {"114": "conflict", "115": "stale-override", "119": "unmarked"}


def test_a_folder_that_was_moved_alone_opens_from_its_own_copies(released):
    out = released / "0.2.0/reviewed/graded"
    before = grades_in(out)
    review.main([str(out), "--update"], Course(released / "0.2.0/course"))
    assert grades_in(out) == before


def test_the_first_run_after_an_upgrade_holds_what_has_fallen_or_gone_stale(stored):
    moodle = stored / "moodle"
    [anas] = moodle.glob("in/Ada*/sums.py")
    anas.write_text(anas.read_text() + "# Again\n")
    edit(stored / "course/test_cases/public/sums/test_public.py", "largest - smallest", "-1")
    regrade(stored, "moodle/graded")
    flags = {who: row["flags"] for who, row in read_grades(moodle / "graded").items()}
    assert ("old-time" in flags["731"], "fall" in flags["732"]) == (True, True)


def test_a_term_opens_with_the_same_gradebook(released, monkeypatch):
    monkeypatch.setattr(term, "refuse_leaks", lambda *_: None)
    folder = released / "0.2.0/term"
    before = read_csv(folder / "term/gradebook.csv")
    argv = [str(folder / "term.toml"), "--out", str(folder / "term")]
    assert term.main(argv, Course(released / "0.2.0/course")) == 0
    assert read_csv(folder / "term/gradebook.csv") == before


def test_a_history_restores_each_version(stored):
    course, history = stored / "course", stored / "history/dot-history"
    shutil.copytree(history, course / ".history")
    student = Assignment.load(Course(course), "sums").student
    for version in "21":
        done = run("grader.py", "restore", version, "-A", "sums", cwd=course)
        assert done.returncode == 0, done.stderr
        for file in (history / "sums" / version).glob("*.py"):
            assert (student / file.name).read_bytes() == file.read_bytes()


@pytest.mark.slow
def test_a_course_made_from_classic_tests_gives_the_same_result(stored):
    course = stored / "imported"
    shutil.copy(ROOT / "grader.py", course)
    run("grader.py", "--code", "solutions/p3", "--json", stored / "now.json", cwd=course)
    old, new = (
        json.loads(path.read_bytes()) for path in (course / "result.json", stored / "now.json")
    )
    assert [q["score"] for q in new["questions"]] == [q["score"] for q in old["questions"]]
    assert new["score"] == 21
