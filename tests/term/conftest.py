import shutil
from datetime import datetime, timedelta

import pytest
from support.classes import lay_out, read_grades
from support.courses import edit, make_course, solution_text
from support.lab_runs import read_csv
from support.same_packages import same_packages  # noqa: F401
from support.systems import Blackboard, Moodle, Student

from autograder.authoring.new import start_assignment
from autograder.commands import batch, term

CLASS = [
    Student("Ana", "Ovale", "aovale", 11),
    Student("Sam", "Lee", "slee", 12),
    Student("=Cy", "Cruz", "ccruz", 13),
]
DEADLINES = {"sums": datetime(2026, 9, 21), "more": datetime(2026, 10, 5)}
DEADLINES["essay"] = DEADLINES["sums"]
MARKED_QUESTION = """
[[questions]]
name = "q3"
title = "Style"
points = 5
answer_file = "essay.py"
rubric.clear = { points = 5, text = "It is clear." }
"""
RULES = """\
time_zone = "America/Los_Angeles"
slip_days = 3
canvas_late_policy = "off"
gradebook = "export.csv"
{top}
[penalty]
percent_per_day = 10

[[assignments]]
name = "sums"
folder = "sums"
deadline = 2026-09-21
{sums}
[[assignments]]
name = "more"
folder = "more"
deadline = 2026-10-05
{more}
"""


class Term:
    """A term of two tiny assignments, each worth 10, with a model of its LMS."""

    def __init__(self, sums, folder, saved):
        self.course, self.folder, self._saved = sums.course, folder, saved
        self._code = solution_text(sums)
        self.students = CLASS
        self.use(Blackboard)
        self.plan()

    def use(self, system, grades=None):
        self.lms = system(self.students, {"Sums": 10, "More": 10, "Quiz": 5}, grades)

    def plan(self, *changes, top="", sums="", more=""):
        text = RULES.format(top=top, sums=sums, more=more)
        for old, new in changes:
            text = text.replace(old, new)
        lay_out(self.folder, {"term.toml": text})

    def grade(
        self, name, *, code=None, rename=str, policy="term.toml", with_export=True, **days_late
    ):
        """Grade a full answer from each login given. Return grades.csv by the LMS's ids."""
        lms = Moodle(CLASS, {name: 10}) if isinstance(self.lms, Moodle) else self.lms
        files = {}
        for student in self.students:
            if student.login in days_late:
                time = DEADLINES[name] + timedelta(days_late[student.login], hours=12)
                files[rename(lms.upload(student, name.title(), f"{name}.py", time))] = (
                    code or self._code
                )
        download = lay_out(self.folder / f"{name}-in", files)
        export = lay_out(self.folder, {f"{name}.csv": lms.export()}) / f"{name}.csv"
        results = self.folder / name / ".batch" / "results"
        if (self._saved / name).exists():  # these spare most tests the time of grading
            shutil.copytree(self._saved / name, results, dirs_exist_ok=True)
        argv = [download, "-A", name, "--out", self.folder / name]
        argv += ["--gradebook", export] if with_export else []
        argv += ["--unconfined", *(["--policy", self.folder / policy] if policy else [])]
        assert batch.main(list(map(str, argv)), self.course) == 0
        shutil.copytree(results, self._saved / name, dirs_exist_ok=True)
        return read_grades(self.folder / name)

    def override(self, name, text):
        with (self.folder / name / "overrides.toml").open("a", encoding="utf-8") as file:
            file.write(f'\n[[override]]\nreason = "Private"\n{text}\n')

    def run(self):
        """Run `term`, and return gradebook.csv by login, or by name where there is none."""
        lay_out(self.folder, {"export.csv": self.lms.export()})
        argv = [self.folder / "term.toml", "--out", self.folder / "term"]
        assert term.main(list(map(str, argv)), self.course) == 0
        rows = read_csv(self.folder / "term" / "gradebook.csv")
        return {row["login"] or row["student"]: row for row in rows}

    def imported(self, name="term"):
        for path in (self.folder / name).glob("gradebook-import*.csv"):
            self.lms.take(path.read_bytes())
        return self.lms.grades


@pytest.fixture(scope="session")
def two_assignments(tmp_path_factory):
    sums = make_course(tmp_path_factory.mktemp("term"))
    start_assignment(sums.course, "more")
    start_assignment(sums.course, "essay")
    manifest = sums.course.public / "essay" / "assignment.toml"
    edit(manifest, "points = 10", "points = 15")
    manifest.write_text(manifest.read_text() + MARKED_QUESTION)
    return sums, tmp_path_factory.mktemp("saved")


@pytest.fixture
def semester(two_assignments, tmp_path, monkeypatch):
    """The search for leaks takes most of the time, and has tests of its own."""
    monkeypatch.setattr(term, "refuse_leaks", lambda *_: None)
    return Term(two_assignments[0], tmp_path, two_assignments[1])
