"""The decisions that `review` makes from the command line, with no page."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from autograder.model.course import Course
from autograder.staff.decisions.typed import add_intended_works
from autograder.staff.grades.remembering import intended_works
from autograder.staff.refresh import open_class
from autograder.staff.review.forms import Action, Form
from autograder.staff.review.previews import carry_out
from autograder.staff.review.session import Session
from autograder.staff.writer import STATE
from autograder.support.errors import UsageError


def merge_copy(course: Course, folder: Path, copy: Path) -> None:
    """Add the decisions of a copy of the folder, or of a file from one."""
    ours = open_class(course, folder).folder
    if (copy / STATE).is_dir():  # a whole copy knows the work that its typed decisions are for
        with suppress(UsageError):  # if it is out of date, it is merged as its files would be
            add_intended_works(
                ours.files.overrides, intended_works(open_class(course, copy).grades)
            )
    new, left_out = ours.files.merge(copy, ours.facts.memory.typed)
    print(f"New decisions from {copy}: {new}.")
    for decision in left_out:
        about = getattr(decision, "student", "the class")
        print(f"Left out, since you deleted or changed it here: {about}, {decision.reason!r}.")


def settle_falls(session: Session, action: Action) -> None:
    """Take the same action on every grade that has fallen and is still held."""
    fallen = [
        grade for grade in session.grades if grade.fall and grade.fall.flag in grade.open_flags
    ]
    form = Form(action, session.version, [session.keys[grade.person] for grade in fallen])
    while preview := carry_out(form, session):
        form = replace(form, confirmed=preview.token)
    print(f"Grades that had fallen: {len(fallen)}.")
