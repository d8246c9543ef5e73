"""A tiny course for tests that need a grade but not reinforcement learning.

Its one assignment, `sums`, is the starter: sums.py with mean (q1, 6 points) and spread (q2, 4).
"""

import shutil

from autograder.authoring.new import start_assignment
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from support.commands import ROOT

MEAN = "return sum(numbers) / len(numbers)"
SPREAD = "return max(numbers) - min(numbers)"
RUBRIC = {
    "clear": "Says what the spread measures",
    "example": "Gives an example",
    "long": "Too long",
}


def make_course(folder):
    """Lay the course out in `folder`/course, with a launcher, and return its Assignment."""
    course = Course(folder / "course")
    start_assignment(course, "sums")
    (course.hidden / "sums" / "hidden.toml").write_text('seed = "fixed for the tests"\n')
    (course.root / "grader.py").write_text(
        "from rlcourse.cli.main import launch\n\n"
        'if __name__ == "__main__":\n    launch("grade", __file__)\n'
    )
    return Assignment.load(course, "sums")


def clone_course(folder):
    """Copy this project's course, for a command that would give the checkout a private seed."""
    for part in ("solutions", "student", "test_cases", "examples", "layouts", "docs"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns(".*", "*.png"))
    for launcher in ROOT.glob("*.py"):
        shutil.copy(launcher, folder)
    return Course(folder)


def solution_text(assignment, *, mean=MEAN, spread=SPREAD, top=""):
    """Return sums.py with other bodies for its functions, and `top` run at import."""
    text = (assignment.course.solutions / "sums.py").read_text()
    for old, new in ((MEAN, mean), (SPREAD, spread)):
        text = text.replace(old, new.replace("\n", "\n    "))
    return f"{top}\n{text}" if top else text


def submit(assignment, folder, **edits):
    """Write a submission into `folder` and return the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sums.py").write_text(solution_text(assignment, **edits), encoding="utf-8")
    return folder


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text, f"{path.name} has no {old!r}"
    path.write_text(text.replace(old, new), encoding="utf-8")


def add_write_up(assignment):
    """Add q3, out of 5, which the staff mark from report.txt. Return the new Assignment."""
    path = assignment.public / "assignment.toml"
    edit(path, "points = 10", "points = 15")
    lines = [
        "[[questions]]",
        'name = "q3"',
        'title = "The report"',
        "points = 5",
        'answer_file = "report.txt"',
        f'rubric.clear = {{ points = 3, text = "{RUBRIC["clear"]}" }}',
        f'rubric.example = {{ points = 2, text = "{RUBRIC["example"]}" }}',
        f'rubric.long = {{ points = -1, text = "{RUBRIC["long"]}" }}',
    ]
    path.write_text("\n".join([path.read_text(encoding="utf-8"), *lines, ""]), encoding="utf-8")
    return Assignment.load(assignment.course, assignment.name)
