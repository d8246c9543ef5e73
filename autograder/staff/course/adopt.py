"""Making one of the project's assignments a course's own."""

from pathlib import Path

from autograder.authoring.generate import write_stubs
from autograder.model.assignment import Assignment
from autograder.model.course import MANIFEST
from autograder.model.manifest import FULL
from autograder.submission.fingerprints import FILE_NAME, with_fingerprints
from autograder.support.bundle import files_under
from autograder.support.errors import UsageError
from autograder.support.files import write_atomically


def adopt(assignment: Assignment) -> list[Path]:
    """Copy a borrowed assignment into the course, where it takes the place of the project's."""
    if not assignment.is_borrowed:
        raise UsageError(f"{assignment.name} is this course's own already")
    copies = _copies(assignment.in_edition(FULL))
    # The manifest comes last, because from then on the copy is in use.
    for path in sorted(copies, key=lambda path: path.name == MANIFEST):
        write_atomically(path, copies[path])
    return [*copies, *write_stubs(Assignment.load(assignment.course, assignment.name))]


def _copies(assignment: Assignment) -> dict[Path, bytes]:
    """Return what to write, by its place in the course."""
    course, copies = assignment.course, {}
    solutions = [assignment.solutions / name for name in assignment.manifest.files]
    for original in (*files_under(assignment.public), *files_under(assignment.hidden), *solutions):
        path, content = course.root / course.name_of(original), original.read_bytes()
        if path.exists() and path.is_relative_to(assignment.own_public):
            continue  # such as the course's own edition of the same name
        if path.exists() and path.read_bytes() != content:
            raise UsageError(f"{path} exists already; move it away first")
        copies[path] = content
    copies[assignment.own_public / FILE_NAME] = with_fingerprints(assignment.public_folders, {})
    return copies
