import shutil
from types import SimpleNamespace

import pytest
from support.classes import lay_out, read_csv, read_grades
from support.courses import add_write_up, make_course, solution_text

from autograder.commands.batch import main
from autograder.staff.batch.run import refresh
from autograder.staff.review.actions import Form, carry_out
from autograder.staff.review.answers import Answers
from autograder.staff.review.session import Session

CANVAS = "Student,ID,Section,Sums (51)\nPoints Possible,,,15\nAna,1,,\nBen,2,,\nCy,3,,\n"


@pytest.fixture(scope="session")
def sums(tmp_path_factory):
    """The tiny assignment, with a report: q1 6, q2 4, and q3 5, which is marked by hand."""
    return add_write_up(make_course(tmp_path_factory.mktemp("review")))


@pytest.fixture(scope="session")
def code(sums):
    """Two submissions' texts, named by what the checks give them."""
    slip = "return numbers[-1] - numbers[0]"
    return SimpleNamespace(ten=solution_text(sums), six=solution_text(sums, spread=slip))


@pytest.fixture(scope="session")
def saved_results(sums, code, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    lay_out(folder / "in", {"a/sums.py": code.ten, "b/sums.py": code.six})
    main([str(folder / "in"), "--out", str(folder / "out"), "--unconfined"], sums.course)
    return folder / "out" / ".batch" / "results"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def batch(sums, saved_results, tmp_path, out):
    """Add these files to the download and grade it, with each keyword's text as that option."""
    shutil.copytree(saved_results, out / ".batch" / "results")

    def run(files, **options):
        argv = [lay_out(tmp_path / "in", files), "--out", out, "--unconfined"]
        for name, text in ({"gradebook": CANVAS} | options).items():
            argv += [f"--{name}", lay_out(tmp_path, {name: text}) / name]
        assert main(list(map(str, argv)), sums.course) == 0
        return read_grades(out)

    return run


class Reviewer:
    """Sends what the page's forms send. Students are named by their ids."""

    def __init__(self, course, out, name):
        self.course, self.out = course, out
        self.session = Session(course, out, name)

    def row(self, student):
        self.session.follow_files()
        return next(row for row in self.session.rows if row.person.id == str(student))

    def key(self, student):
        person = self.row(student).person
        return self.session.keys[person]

    def decide(self, action, *students, version=None, **fields):
        keys = [self.key(student) for student in students]
        carry_out(Form(action, version or self.session.version, keys, **fields), self.session)

    def mark(self, student, *items, **fields):
        row = self.row(student)
        answer = Answers(self.session, "q3").key_of(row)
        self.decide("mark", question="q3", subject=answer, items=list(items), **fields)

    def imported(self):
        """Write the files, which must agree with the page. Return the import's grades by id."""
        self.session.follow_files()

        def shown(rows):
            return [(str(r.person), r.status, r.total, r.held, r.attention) for r in rows]

        assert shown(refresh(self.course, self.out).rows) == shown(self.session.rows)
        rows = read_csv(self.out / "gradebook-import.csv")[2:]
        return {int(row[1]): float(row[-1]) for row in rows}

    def feedback(self, student):
        refresh(self.course, self.out)
        return (self.out / "feedback" / f"{self.key(student)}.txt").read_text(encoding="utf-8")


@pytest.fixture
def reviewer(sums, out):
    return lambda name="Kim", folder=out, course=sums.course: Reviewer(course, folder, name)
