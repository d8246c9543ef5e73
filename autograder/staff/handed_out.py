"""What a course that builds on the project has given to its students.

An upgrade of the clone can change an assignment without anyone noticing, so the course keeps a
record of each release. A private clone needs none: there, the staff make or merge each change.
"""

from pathlib import Path
from typing import Literal

import msgspec

from autograder.authoring.stubs import make_stubs
from autograder.model.assignment import Assignment
from autograder.model.results import to_json
from autograder.submission.fingerprints import write_fingerprints
from autograder.support.errors import UsageError
from autograder.support.files import write_atomically

FOLDER = "released"


class _Question(msgspec.Struct, frozen=True):
    """What a student can see of how a question is graded."""

    points: float
    extra_points: float
    weights: dict[str, float]  # by check
    answer_file: str | None


class _Record(msgspec.Struct, frozen=True):
    editions: dict[str, dict[str, _Question]] = msgspec.field(default_factory=dict)
    format: Literal[1] = 1


def remember_release(assignment: Assignment) -> None:
    """Record the questions and the stubs as they are handed out."""
    if assignment.course.builds_on_project:
        write_fingerprints(assignment.own_public, make_stubs(assignment))
        editions = _released(assignment) | {assignment.manifest.edition: _questions(assignment)}
        write_atomically(_path(assignment), to_json(_Record(editions)))


def require_as_released(assignment: Assignment) -> None:
    """Refuse to grade students by other questions than they were given."""
    editions, edition = _released(assignment), assignment.manifest.edition
    if not editions:
        return
    if edition not in editions:
        given = " and ".join(f"{assignment.name}:{each}" for each in editions)
        raise UsageError(
            f"the students got {given}, not {assignment.name}:{edition}. Name that edition, or"
            " run `release` for this one"
        )
    then, now = editions[edition], _questions(assignment)
    if changed := [name for name in then | now if then.get(name) != now.get(name)]:
        raise UsageError(
            f"the points or checks of {assignment.label} have changed since it was handed out, in"
            f" {', '.join(changed)}. If an upgrade did that, check out the earlier commit in the"
            " clone. If you want the change, run `release` again and give students the new download"
        )


def _questions(assignment: Assignment) -> dict[str, _Question]:
    questions = {}
    for each in assignment.manifest.questions:
        weights = {name: rule.weight for name, rule in each.checks.items()}
        questions[each.name] = _Question(each.points, each.extra_points, weights, each.answer_file)
    return questions


def _released(assignment: Assignment) -> dict[str, dict[str, _Question]]:
    path = _path(assignment)
    if not assignment.course.builds_on_project or not path.is_file():
        return {}
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Record).editions
    except msgspec.MsgspecError:
        raise UsageError(
            f"{path} is damaged or from a newer version; restore it or delete it"
        ) from None


def _path(assignment: Assignment) -> Path:
    return assignment.course.root / FOLDER / f"{assignment.name}.json"
