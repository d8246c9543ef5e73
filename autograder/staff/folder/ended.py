"""A folder whose term has ended. It keeps its questions, whatever becomes of the course's."""

from pathlib import Path
from typing import Literal

import msgspec

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.manifest import Manifest
from autograder.model.results import to_json
from autograder.staff.writer import STATE
from autograder.support.errors import UsageError
from autograder.support.files import write_atomically

ENDED = f"{STATE}/ended.json"
EARLIER = "earlier"  # beside a term file: for each assignment, a zip of each earlier class


class _Ended(msgspec.Struct, frozen=True):
    name: str
    label: str
    manifest: Manifest
    format: Literal[1] = 1


def end_folder(folder: Path, assignment: Assignment) -> None:
    ended = _Ended(assignment.name, assignment.label, assignment.manifest)
    write_atomically(folder / ENDED, to_json(ended), sync=True)


def has_ended(folder: Path) -> bool:
    return (folder / ENDED).is_file()


def assignment_of(course: Course, folder: Path, label: str) -> Assignment:
    """Return the assignment as it was when the folder's term ended, or else today's `label`."""
    if not has_ended(folder):
        return Assignment.load(course, label)
    try:
        ended = msgspec.json.decode((folder / ENDED).read_bytes(), type=_Ended)
    except msgspec.MsgspecError as error:
        raise UsageError(
            f"{folder / ENDED} is damaged ({error}). Restore it from a copy, or delete it to use"
            " today's assignment"
        ) from None
    return Assignment(course, ended.name, ended.manifest, ended.label)


def require_same_as_then(assignment: Assignment, folder: Path) -> None:
    """Refuse to grade a past term by questions, points or rubrics that were made for another."""
    then = assignment_of(assignment.course, folder, assignment.label)
    if then.manifest.questions != assignment.manifest.questions:
        raise UsageError(
            f"the term of {folder} has ended, and the questions of {then.label} have changed"
            " since. Go back to that term's course with git, or delete"
            f" {folder / ENDED} to grade that class by today's questions"
        )
