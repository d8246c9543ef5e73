"""The versions that the grader keeps, and `restore`."""

import pytest
from support.courses import edit, solution_text, submit

from autograder.model.assignment import Assignment
from autograder.student import history
from autograder.student.history import History
from rlcourse.cli.main import run


@pytest.fixture
def grader(sums, capsys, monkeypatch):
    monkeypatch.chdir(sums.course.root)
    monkeypatch.setattr("sys.argv", ["grader.py"])

    def call(*argv):
        run("grade", [*argv], sums.course)
        return "".join(capsys.readouterr())

    return call


def save(assignment, **edits):
    submit(assignment, assignment.student, **edits)
    return History(assignment).save()


def test_a_file_that_turned_back_into_the_stub_is_noticed_and_restored(sums, grader):
    path = sums.student / "sums.py"
    stub = path.read_bytes()
    assert "Warning" not in grader("--public-only")
    assert not (sums.course.root / ".history").exists()
    submit(sums, sums.student, top="import helpers")
    (sums.student / "helpers.py").write_text("answer = 42")
    (partner := sums.student / "partner.txt").write_text("Ben")
    work = path.read_bytes()
    grader("--public-only")

    path.write_bytes(stub)
    (sums.student / "helpers.py").unlink()
    partner.unlink()
    for said in (grader("--public-only"), grader("pack")):
        assert "sums.py has turned back into the stub. Your work is safe in version 1" in said
        assert "10 points" in said
        assert "grader.py restore\n" in said
    assert "Restored sums.py from version 1" in grader("restore")
    assert path.read_bytes() == work
    assert (sums.student / "helpers.py").read_text() == "answer = 42"
    assert partner.read_text() == "Ben"
    assert "No file is lost" in grader("restore")


def test_a_partner_file_comes_back_unless_the_work_was_graded_without_it(sums, grader):
    (partner := sums.student / "partner.txt").write_text("Ben")
    save(sums)
    partner.unlink()
    assert "Restored partner.txt" in grader("restore")
    partner.unlink()
    save(sums)
    assert "No file is lost" in grader("restore")


def test_an_emptied_file_is_lost_too(sums, grader):
    save(sums, top="first = 1")
    (path := sums.student / "sums.py").write_text("\n")
    assert "sums.py is empty. Your work is safe in version 1" in grader("--public-only")
    assert "Restored sums.py from version 1" in grader("restore")
    assert "first" in path.read_text()


def test_the_list_suggests_a_version_that_would_change_something(sums, grader):
    save(sums, top="first = 1")
    assert "To go back" not in grader("restore", "--list")
    save(sums, top="second = 2")
    assert grader("restore", "--list").endswith("restore 1\n")


def test_a_deleted_folder_is_restored(sums, grader):
    save(sums)
    (sums.student / "sums.py").unlink()
    sums.student.rmdir()
    assert "sums.py is missing. Your work is safe" in grader()
    grader("restore")
    assert (sums.student / "sums.py").read_text() == solution_text(sums)


def test_a_write_up_is_kept_and_only_what_is_lost_is_restored(sums, grader):
    edit(sums.public / "assignment.toml", "partner_file", 'attachments = ["a.txt"]\npartner_file')
    sums = Assignment.load(sums.course)
    (sums.student / "a.txt").write_text("> Why?\nBecause.")
    save(sums)
    (sums.student / "a.txt").write_text("> Why?\n")
    submit(sums, sums.student, top="newer = True")
    grader("restore")
    assert (sums.student / "a.txt").read_text() == "> Why?\nBecause."
    assert "newer" in (sums.student / "sums.py").read_text()


def test_going_back_can_be_undone(sums, grader):
    save(sums, top="first = 1")
    submit(sums, sums.student, top="never_graded = 2")
    grader("restore", "1")
    assert "first" in (sums.student / "sums.py").read_text()
    grader("restore", "2")
    assert "never_graded" in (sums.student / "sums.py").read_text()
    assert "there is no version 9" in grader("restore", "9")


def test_a_module_that_nothing_imports_now_is_kept_before_it_is_replaced(sums, grader):
    stub, helpers = (sums.student / "sums.py").read_bytes(), sums.student / "helpers.py"
    helpers.write_text("older = 1")
    save(sums, top="import helpers")
    helpers.write_text("newer = 2")
    (sums.student / "sums.py").write_bytes(stub)
    assert "this replaced are kept in version 2" in grader("restore", "1")
    assert helpers.read_text() == "older = 1"
    grader("restore", "2")
    assert helpers.read_text() == "newer = 2"


def test_a_write_up_that_looks_blank_is_kept_but_never_taken_for_the_lost_one(sums, grader):
    edit(sums.public / "assignment.toml", "partner_file", 'attachments = ["a.txt"]\npartner_file')
    sums, write_up = Assignment.load(sums.course), sums.student / "a.txt"
    write_up.write_text("> Why?\nBecause.")
    save(sums)
    write_up.write_text("> Why? An answer on the question's line.")
    grader("restore")
    write_up.unlink()
    grader("restore")
    assert write_up.read_text() == "> Why?\nBecause."
    grader("restore", "2")
    assert "An answer" in write_up.read_text()


def test_the_history_is_bounded_but_keeps_the_best_version(sums, grader, monkeypatch):
    monkeypatch.setattr(history, "MAX_VERSIONS", 3)
    submit(sums, sums.student)
    grader("--public-only")
    for number in range(6):
        assert save(sums, top=f"x = {number}") == save(sums, top=f"x = {number}")
    assert [version.number for version in History(sums).versions()] == [1, 5, 6, 7]
    monkeypatch.setattr(history, "MAX_BYTES", 10)
    save(sums)
    assert [version.number for version in History(sums).versions()] == [1, 8]


def test_a_partial_run_records_no_score_and_other_folders_no_version(sums, grader, tmp_path):
    grader("--public-only", "--code", str(submit(sums, tmp_path / "other")))
    assert History(sums).versions() == []
    submit(sums, sums.student)
    grader("--public-only", "-q", "q1")
    assert [version.score for version in History(sums).versions()] == [None]


def test_a_damaged_or_unwritable_history_stops_no_grading(sums, grader):
    save(sums)
    record = sums.course.root / ".history/sums/1/version.json"
    record.write_text("{")
    assert save(sums, top="x = 1").number == 2
    assert record.with_name("sums.py").is_file()
    (sums.course.root / ".history").rename(sums.course.root / "elsewhere")
    (sums.course.root / ".history").touch()
    assert "Total: 10/10" in grader("--public-only")
