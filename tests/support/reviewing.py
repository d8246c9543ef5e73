"""Reviewing as a user would: through the command, or with the forms that its page sends."""

import subprocess
import sys
from contextlib import contextmanager

from msgspec.structs import replace

from autograder.staff.refresh import update
from autograder.staff.review.forms import Form
from autograder.staff.review.previews import carry_out
from autograder.staff.review.session import Session
from support.classes import read_csv


@contextmanager
def start_review(root, out, *flags):
    """Serve `out` from the course in `root`. The process has the page's address as `url`."""
    call = [sys.executable, root / "grader.py", "review", out, "--no-browser", *flags]
    with subprocess.Popen(call, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            first_line = process.stdout.readline()
            assert first_line.startswith("Review at "), first_line
            process.url = first_line.split()[-1]
            yield process
        finally:
            process.kill()


class Reviewer:
    """Sends what the page's forms send. Students are named by their ids."""

    def __init__(self, course, out, name="Kim"):
        self.course, self.out = course, out
        self.session = Session(course, out, name)

    def grade(self, student):
        self.session.follow_files()
        return next(each for each in self.session.grades if each.person.id == str(student))

    def key(self, student):
        person = self.grade(student).person
        return self.session.keys[person]

    def form(self, action, *students, version=None, **fields):
        self.session.follow_files()
        keys = [self.key(student) for student in students]
        return Form(action, version or self.session.version, keys, **fields)

    def decide(self, action, *students, **fields):
        """Save a decision, and agree to its preview. Return that, if there was one."""
        form = self.form(action, *students, **fields)
        preview = carry_out(form, self.session)
        if preview:
            assert not carry_out(replace(form, confirmed=preview.token), self.session, preview)
        return preview

    def mark(self, student, *items, **fields):
        grade = self.grade(student)
        answer = self.session.answers("q3").key_of(grade)
        self.decide("mark", question="q3", subject=answer, items=list(items), **fields)

    def flags(self, student):
        return [flag.code for flag in self.grade(student).open_flags]

    def imported(self):
        """Write the files, which must agree with the page. Return Canvas's import, by id."""

        def shown(grades):
            return [(str(g.person), g.status, g.total, g.held, g.attention) for g in grades]

        self.session.follow_files()
        on_the_page = shown(self.session.grades)
        assert shown(update(self.course, self.out).grades) == on_the_page
        rows = read_csv(self.out / "gradebook-import.csv")[1:]
        return {int(row[1]): float(row[-1]) for row in rows if row[1]}

    def feedback(self, student):
        update(self.course, self.out)
        return (self.out / "feedback" / f"{self.key(student)}.txt").read_text(encoding="utf-8")
