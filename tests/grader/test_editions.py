"""Editions of a tiny assignment. Those of `reinforcement` are proved in test_assignments.py."""

import zipfile

import pytest
from support.courses import edit, make_course
from support.grading import grade, scores

from autograder.authoring.editions import handout_text, rewrite_solution, rewrite_text
from autograder.authoring.generate import write_stubs
from autograder.authoring.new import start_assignment
from autograder.authoring.stubs import make_stubs
from autograder.model.assignment import Assignment
from autograder.staff.folder.result_keys import fingerprint
from autograder.staff.publishing.handout import disagreement
from autograder.submission.fingerprints import is_stub
from autograder.support.errors import UsageError
from rlcourse.cli.main import run


@pytest.fixture
def sums(tmp_path):
    return make_course(tmp_path)


def edition(assignment, text, encoding="utf-8"):
    folder = assignment.public / "editions"
    folder.mkdir(exist_ok=True)
    (folder / "ours.toml").write_text(text, encoding=encoding)
    return assignment.in_edition("Ours")


def test_numbers_stubs_handout_and_checks_follow(sums):
    ours = edition(sums, "[questions]\r\nQ2 = '7.5'\r\n", "utf-16")
    stub, handout = make_stubs(ours)["sums.py"], handout_text(ours)
    assert 'NotImplementedError("spread (q1)")' in stub
    assert "mean" not in stub
    assert "## Question 1: The spread (7.5 points)" in handout
    assert "mean" not in handout
    assert disagreement(ours) is None
    assert scores(grade(ours, sums.solutions)) == {"q1": 7.5}
    assert fingerprint(ours) != fingerprint(sums)


REPORT = "report = { title = 'Why', points = 2, answer_file = 'why.txt' }"


def test_the_handout_has_the_editions_title_and_files(sums):
    table = "| Hand in | What |\n|---|---|\n| `sums.py` | Code |\n| `old.txt` | Notes |\n"
    edit(sums.public / "handout.md", "```sh", f"{table}| `partner.txt` | A name |\n\n```sh")
    edit(sums.public / "assignment.toml", "partner_file", 'attachments = ["old.txt"]\npartner_file')
    keys = f"title = 'Week \\1'\nattachments = []\n[questions]\nq1 = 3\n{REPORT}"
    handout = handout_text(edition(sums, keys))
    assert handout.startswith("# Week \\1\n\nWrite the two")
    rows = "| `sums.py` | Code |\n| `why.txt` | Your answer to: Why |\n| `partner.txt` | A name |\n"
    assert rows in handout
    assert "## Question 2: Why (2 points)\n\nWrite your answer in `why.txt`." in handout


def test_a_handout_with_no_table_still_names_an_added_file(sums):
    handout = handout_text(edition(sums, f"[questions]\nq1 = 3\n{REPORT}"))
    assert handout.startswith("# sums\n")
    assert "Also hand in:\n\n- `why.txt`: Your answer to: Why\n" in handout


def test_the_manifest_picks_an_edition(sums):
    edition(sums, "title = 'Ours'\n[questions]\nq2 = 1\nq1 = { points = 0, extra_points = 2 }")
    edit(sums.public / "assignment.toml", "format = 1", 'edition = "ours"')
    ours = Assignment.load(sums.course, "sums")
    assert (ours.label, ours.manifest.title, ours.manifest.points) == ("sums", "Ours", 1)
    assert [other.label for other in ours.editions()] == ["sums:full", "sums"]
    write_stubs(ours)
    assert '"mean (q2)"' in (ours.student / "sums.py").read_text()
    for each in ours.editions():
        assert is_stub(ours.public, "sums.py", make_stubs(each)["sums.py"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("q1 = 3", r"expected `\[questions\]`"),
        ("[questions]\nmedian = 3", "unknown question of sums 'median'; choose from: q1, q2"),
        ("[questions]\nq1 = 3\nQ1 = 3", "Q1 is listed twice"),
        ("[questions]\nq1 = -3", r"in `questions.q1`: Expected `float` >= 0"),
        ("[questions]\nq1 = { point = 3 }", "unknown field `point`"),
        ("[questions]\nq1 = { same_as = 'none.q1' }", "there is no assignment none"),
        ("points = 4\n[questions]\nq1 = 3", "`points` is 4, but the questions add up to 3"),
        ("titel = 'x'\n[questions]\nq1 = 3", "unknown field `titel`"),
    ],
)
def test_a_mistake_is_named(sums, text, message):
    with pytest.raises(UsageError, match=f"ours.toml: .*{message}"):
        edition(sums, text)


def test_a_question_cannot_come_without_what_it_builds_on(sums):
    edit(sums.public / "assignment.toml", 'name = "q2"', 'name = "q2"\nbuilds_on = ["q1"]')
    with pytest.raises(UsageError, match="q2 builds on q1, so list that above it"):
        edition(sums, "[questions]\nq2 = 3\nq1 = 3")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("See questions 1, 2 and\n3b.", "See questions 2 and 1b."),
        ("Questions 2 and 3: `question3a()`", "Question 1: `question1a()`"),
        ("grader.py -q q3, and q1 = 0", "grader.py -q q1, and q1 = 0"),
        ("as in question 2.", "as in a question of another edition."),
    ],
)
def test_mentions_are_renumbered(old, new):
    assert rewrite_text(old, {"q3": "q1", "q1": "q2"}) == new


def test_only_the_methods_of_a_dropped_question_go():
    def method(name, question):
        body = f"        # BEGIN SOLUTION {question}\n        pass\n        # END SOLUTION\n"
        return f"\n    @cache\n    def {name}(self):\n{body}"

    source = f"class A:\n    x = 1\n{method('a', 'q1')}{method('b', 'q2')}"
    assert rewrite_solution(source, {"q2": "q1"}) == f"class A:\n    x = 1\n{method('b', 'q1')}"


@pytest.mark.slow
def test_an_edition_with_a_borrowed_question_is_verified_and_released(sums, tmp_path):
    start_assignment(sums.course, "more")
    (sums.course.hidden / "more" / "variants.toml").unlink()
    (sums.course.hidden / "more" / "test_hidden.py").unlink()
    (sums.course.public / "more" / "test_public.py").rename(
        sums.course.public / "more" / "test_more.py"
    )
    ours = edition(sums, "[questions]\nother = { points = 2, same_as = 'more.q2' }\nq1 = 3")
    assert ours.manifest.files == ["more.py", "sums.py"]
    assert run("generate", ["-A", "sums"], sums.course) == 0
    assert run("verify", ["-A", "sums", "-k", "edition ours"], sums.course) == 0
    assert run("release", ["-A", "sums:ours", "--out", str(tmp_path / "r.zip")], sums.course) == 0
    with zipfile.ZipFile(tmp_path / "r.zip") as download:
        assert b'"spread (q1)"' in download.read("sums/student/more.py")
        assert b"in `more.py`" in download.read("sums/README.md")
        assert sum(name.endswith("assignment.toml") for name in download.namelist()) == 1
