"""A question that the staff mark by hand, as students and publishing meet it."""

import zipfile

import pytest
from support.courses import RUBRIC, add_write_up, edit, make_course
from support.grading import COURSE, grade

from autograder.authoring.generate import standalone_files
from autograder.model.assignment import Assignment
from autograder.staff.gradescope.__main__ import _public_summary
from autograder.staff.intake.choice import read_folder
from autograder.staff.publishing import selection
from autograder.staff.publishing.handout import disagreement
from autograder.support.errors import UsageError
from rlcourse.cli.main import run

NOTE = "Not in this score, and marked by hand: q3 (The report, out of 5)."
PDF = b"%PDF-1.4\n" + bytes(range(256)) * 5000


@pytest.fixture
def sums(tmp_path):
    return add_write_up(make_course(tmp_path))


def test_the_grader_leaves_it_out_and_says_so(sums, capsys):
    assert run("grade", ["--code", str(sums.solutions)], sums.course) == 0
    assert f"Total: 10/10\n{NOTE}" in capsys.readouterr().out
    assert run("grade", ["-q", "3"], sums.course) == 2
    assert "the staff read report.txt" in capsys.readouterr().err


def test_gradescope_scores_only_the_checks(sums):
    summary = _public_summary(grade(sums, sums.solutions))
    assert summary[:2] == ["Public checks: 10/10", NOTE]


def test_a_write_up_may_be_a_pdf_larger_than_code_may_be(sums, tmp_path):
    (sums.solutions / "Report (1).PDF").write_bytes(PDF)
    submission = read_folder(sums.solutions, sums)
    assert (submission.texts, submission.problems) == ({"report.txt": PDF}, [])
    packed = tmp_path / "packed.zip"
    assert (
        run("grade", ["pack", "--code", str(sums.solutions), "--out", str(packed)], sums.course)
        == 0
    )
    assert zipfile.ZipFile(packed).read("report.pdf") == PDF


def test_no_published_manifest_has_the_rubric(sums):
    [manifest] = selection.read({"": sums.public / "assignment.toml"}).values()
    assert RUBRIC["clear"].encode() not in manifest
    (sums.public / "assignment.toml").write_bytes(manifest)
    assert Assignment.load(sums.course, "sums").manifest == sums.manifest.without_rubrics()


def test_the_write_up_edition_of_qlearning():
    full, edition = (Assignment.load(COURSE, name) for name in ("qlearning", "qlearning:writeup"))
    assert (full.manifest.points, edition.manifest.points) == (45, 50)
    assert edition.manifest.rules == full.manifest.rules
    assert disagreement(edition) is None
    source = selection.read({"edition": full.public / "editions" / "writeup.toml"})
    for name, content in (source | standalone_files(edition)).items():
        assert b"The write-up" in content or name.endswith("stubs.json")
        assert b"random walk" not in content


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("", "needs an `answer_file`"),
        ('answer_file = "report.docx"', "end in one of .txt, .md, .pdf"),
        ('answer_file = "report.txt"\nchecks.more = {}', "both `checks` and"),
    ],
)
def test_a_mistake_in_the_question_is_named(sums, new, message):
    edit(sums.public / "assignment.toml", 'answer_file = "report.txt"', new)
    with pytest.raises(UsageError, match=message):
        Assignment.load(sums.course, "sums")
