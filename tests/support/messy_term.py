"""A small term in which anything may happen, with the truth about it kept beside the grader.

All of the staff's code runs, on real files. Only the checks are replaced, by a table.
"""

import os
import shutil
from datetime import datetime, timedelta
from typing import NamedTuple

from autograder.authoring.new import start_assignment
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.batch.grade_uploads import Graded
from autograder.staff.batch.run import run_batch
from autograder.staff.folder.record import Inputs
from autograder.staff.grades.facts import Outcome
from autograder.staff.grades.mistakes import Failed
from autograder.staff.intake.works import code_id
from autograder.staff.policy.files import read_term
from autograder.staff.refresh import update_term
from support.classes import lay_out, read_csv
from support.systems import Moodle, Student

NAMES = ("sums", "more")  # groups hand in the first one together
DEADLINES = {"sums": datetime(2026, 9, 21, 23, 59), "more": datetime(2026, 10, 5, 23, 59)}
CLASS = (
    Student("Ana", "Ovale", "aovale", 11),
    Student("Ben", "Ito", "bito", 12),
    Student("Cy", "Cruz", "ccruz", 13),
    Student("Di", "Park", "dpark", 14),
)
LOGINS = [student.login for student in CLASS]
GROUPS = {"Red": 71, "Blue": 72}
# What two editions of the checks give each kind of answer, as q1 and q2.
SCORES = {
    "right": [(6, 4), (6, 4)],
    "lucky": [(6, 4), (6, 0)],
    "thirds": [(4, 1.3333), (2, 2.6667)],
    "cheated": [(6, 0), (0, 0)],
    "wrong": [(0, 0), (0, 0)],
}
MISTAKE = "spread"
RULES = {"q1": "mean_of_any_list", "q2": "spread_of_any_list"}  # all that a question loses


class Upload(NamedTuple):
    owners: tuple[str, ...]  # logins
    kind: str
    time: datetime
    partner: str | None  # a login

    def files(self, name):
        files = {f"{name}.py": f"# {self.kind} at {self.time}\nx = 1\n"}
        return files | ({"partner.txt": self.partner} if self.partner else {})


class Checks:
    """Stands for the grader."""

    confined = True

    def __init__(self, assignment, edition):
        self.assignment, self._edition = assignment, edition

    def check_machine(self):
        pass

    def grade_all(self, codes, store):
        outcomes = {}
        for code in codes:
            kind = store.content(code[f"{self.assignment.name}.py"]).decode().split()[1]
            q1, q2 = SCORES[kind][self._edition]
            failures = [
                Failed(RULES["q1"], RULES["q1"], "q1", 6 - q1, "mean"),
                Failed(f"{RULES['q2']}_hidden", RULES["q2"], "q2", 4 - q2, MISTAKE),
            ]
            failures = [each for each in failures if each.points]
            mistakes = {each.mistake: {each.question: each.points} for each in failures}
            scores = {"q1": q1, "q2": q2}
            outcomes[code_id(code)] = Outcome("", scores, [], mistakes, failures=failures)
        return Graded(outcomes, {MISTAKE: "The spread is wrong.", "mean": "The mean is wrong."}, 0)


def start_course(root):
    course = Course(root)
    for name in NAMES:
        start_assignment(course, name)
    return {name: Assignment.load(course, name) for name in NAMES}


class MessyTerm:
    """A term on Moodle or Blackboard. timed_terms.py has the others."""

    settings = ()  # more lines for the term file

    def __init__(self, assignments, folder, system, groups):
        self.assignments, self.folder, self.system = assignments, folder, system
        self.course = assignments["sums"].course
        self.students = {student.login: student for student in CLASS}
        self.dropped, self.excused = set(), set()
        self.teams = dict(groups)  # as they were for sums
        self.groups = dict(groups)  # as the roster has them now
        self.uploads = {name: {} for name in NAMES}  # by login, or by group
        self.downloaded = {name: {} for name in NAMES}  # as the last `batch` found them
        self.edition = dict.fromkeys(NAMES, 0)
        self.percent, self.slip_days, self.postponed = 10, 1, dict.fromkeys(NAMES, 0)
        self.extended, self.accommodated, self.grace = set(), set(), 0
        self.first_uploads = {}  # as the first `batch` found them
        self._clock = 0  # so that each export is newer than the last
        self.write_policy()

    @property
    def has_export(self):
        """Whether the term file names one."""
        return self.system is not Moodle

    def close(self):
        pass

    def out(self, name):
        return self.folder / name

    def hand_in(self, name, login, kind, days_late, partner):
        group = self.teams.get(login) if name == "sums" else None
        owners = tuple(who for who in LOGINS if self.teams.get(who) == group) if group else (login,)
        time = DEADLINES[name] + timedelta(days=days_late, hours=-10)
        if earlier := self.uploads[name].get(group or login):
            time = max(time, earlier.time + timedelta(minutes=1))
        self.uploads[name][group or login] = Upload(owners, kind, time, None if group else partner)

    def days_late(self, name, login, upload):
        behind = upload.time - self.deadline(name, login)
        return max(-(-behind // timedelta(days=1)), 0)

    def deadline(self, name, login):
        extension = 2 * ((name, login) in self.extended)
        return DEADLINES[name] + timedelta(days=self.postponed[name] + extension)

    def write_policy(self):
        lines = ['time_zone = "UTC"', f"slip_days = {self.slip_days}", *self.settings]
        lines += ['gradebook = "export"'] * self.has_export
        lines += [f"penalty.percent_per_day = {self.percent}", f"grace_minutes = {self.grace}"]
        for login in sorted(self.accommodated):
            lines += ["[[extra_slip_days]]", f'student = "{login}"', "days = 1"]
        for name in NAMES:
            deadline = DEADLINES[name] + timedelta(days=self.postponed[name])
            lines += ["[[assignments]]", f'name = "{name}"', f'folder = "{name}"']
            lines += [f"deadline = {deadline}", "scale = true"]
            lines += [f"show_hidden_after = {DEADLINES[name]}"]
            for _, login in sorted(each for each in self.extended if each[0] == name):
                lines += ["[[assignments.extensions]]", f'student = "{login}"', "days = 2"]
        self._write("term.toml", "\n".join(lines))

    def download(self, name, *, with_export=True):
        """Get the submissions and the roster as they are now, and perhaps the export too."""
        lms, files = self._lms(name), {}
        for key, upload in self.uploads[name].items():
            path = self._path(lms, name, key, upload)
            files |= {path + file: text for file, text in upload.files(name).items()}
        shutil.rmtree(self.folder / f"{name}-in", ignore_errors=True)
        lay_out(self.folder / f"{name}-in", files)
        roster = ["name,login,email,group"]
        for student in lms.students:
            login = student.login
            roster.append(
                f"{student.name},{login},{login}@example.edu,{self.groups.get(login, '')}"
            )
        self._write("roster", "\n".join(roster))
        if with_export:
            self._write(f"{name}-export", lms.export())

    def batch(self, name, out=None):
        checks = Checks(self.assignments[name], self.edition[name])
        return run_batch(checks, self._inputs(name), out or self.out(name))[0]

    def run_term(self):
        path = self.folder / "term.toml"
        if self.has_export:
            self._write("export", self._lms("sums").export())
        update_term(self.course, read_term(path), path, self.folder / "term")

    def imported(self, folder):
        """Return the cells of a folder's import files, by assignment and login."""
        cells = {}
        for path in folder.glob("gradebook-import*.csv"):
            header, *rows = read_csv(path)
            for row in rows:
                if self.system is Moodle:
                    cells[folder.name, row[2].partition("@")[0]] = float(row[4])
                    continue
                login = row[header.index("SIS Login ID" if "ID" in header else "Username")]
                for title, cell in zip(header, row, strict=True):
                    if login and title.split()[0] in NAMES:
                        assert (title.split()[0], login) not in cells
                        cells[title.split()[0], login] = float(cell)
        return cells

    def _inputs(self, name):
        files = [f"{name}-in", f"{name}-export", "roster", "term.toml"]
        return Inputs(*(self.folder / file for file in files), scale=True)

    def _path(self, lms, name, key, upload):
        """Return how the names of an upload's files begin."""
        for login in upload.owners:  # this also tells Moodle's worksheet the time
            path = lms.upload(self.students[login], name, "", upload.time)
        if key in GROUPS:
            path = lms.upload(Student(key, "", key, GROUPS[key]), name, "", upload.time)
        return path

    def _lms(self, name):
        students = [each for each in self.students.values() if each.login not in self.dropped]
        points = {name: 10} if self.system is Moodle else {"sums": 10, "more": 15}
        excused = {(login, title): "EX" for title, login in self.excused}
        return self.system(students, points, {} if self.system is Moodle else excused)

    def _write(self, name, content):
        self._clock += 1
        path = lay_out(self.folder, {name: content}) / name
        os.utime(path, (self._clock, self._clock))
