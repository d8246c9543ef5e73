"""One run of `fetch`: list an assignment in Canvas, and download the files that are new."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from pathlib import Path
from statistics import multimode
from typing import NamedTuple

from msgspec.structs import replace

from autograder.staff.lms import canvas_objects as canvas
from autograder.staff.lms.canvas_api import Address, CanvasApi, CanvasError, NotAllowed, NotFound
from autograder.staff.lms.fetched import (
    FILES,
    LISTING,
    Fetch,
    File,
    Group,
    Student,
    Visit,
    decode_fetch,
    is_fetched,
    save_fetch,
)
from autograder.staff.roster.people import Person
from autograder.support.errors import UsageError
from autograder.support.files import one_line, printable, write_atomically
from autograder.support.progress import progress

_MAX_NAME = 255
# This leaves out the Test Student, and those who have dropped the course.
_THE_CLASS = {
    "enrollment_type[]": ["student"],
    "enrollment_state[]": ["active", "invited"],
    "include[]": ["enrollments", "email"],
}


class Fetched(NamedTuple):
    """What a run did, for the staff to read."""

    fetch: Fetch
    new_files: int
    failures: dict[File, str]  # why each could not be downloaded


def fetch_assignment(api: CanvasApi, address: Address, folder: Path) -> Fetched:
    """Bring a folder up to date. It is left as it was until all of the lists have been read."""
    _require_own_folder(folder, address)
    path = f"courses/{address.course}/assignments/{address.assignment}"
    assignment = api.get(path, canvas.Assignment, {"override_assignment_dates": False})
    if assignment.anonymize_students:
        raise UsageError("this assignment is graded anonymously, so Canvas hides whose work it is")
    visit = Visit(str(address), datetime.now(timezone.utc), _has_late_policy(api, address))
    listed = api.list_of(
        f"{path}/submissions", canvas.Submission, {"include[]": ["user", "visibility"]}
    )
    submissions = {each.user_id: each for each in listed}
    students = _students(api, address, assignment, submissions)
    is_by_group = assignment.group_category_id and not assignment.grade_group_students_individually
    fetch = Fetch(
        visit=visit,
        id=address.assignment,
        title=_text(assignment.name),
        points=assignment.points_possible,
        due=assignment.due_at or _most_common_due_date(students),
        grades_groups=bool(is_by_group),
        students=students,
        outsiders=_outsiders(listed, students),
    )

    save_fetch(fetch, folder)  # as unfinished, so that `batch` refuses it if this run is killed
    urls = {file.id: file.url or "" for each in listed for file in each.attachments}
    wanted = _absent_files(students, folder / FILES)
    failures = _download(api, {file: urls[file.id] for file in wanted}, folder / FILES)
    fetch = replace(fetch, is_finished=True)
    save_fetch(fetch, folder)
    return Fetched(fetch, len(wanted) - len(failures), failures)


def _require_own_folder(folder: Path, address: Address) -> None:
    if is_fetched(folder):
        earlier = decode_fetch((folder / LISTING).read_bytes(), folder).visit.address
        if earlier != str(address):
            raise UsageError(f"{folder} holds {earlier}; give each assignment its own --out")
    elif folder.is_file() or any(folder.glob("[!.]*")):
        raise UsageError(f"{folder} holds other files; give `fetch` an --out of its own")


def _has_late_policy(api: CanvasApi, address: Address) -> bool | None:
    try:
        answer = api.get(f"courses/{address.course}/late_policy", canvas.LatePolicyAnswer)
    except NotFound:  # the course has never had one
        return False
    except NotAllowed:
        return None
    return answer.late_policy.late_submission_deduction_enabled


def _students(
    api: CanvasApi,
    address: Address,
    assignment: canvas.Assignment,
    submissions: Mapping[int, canvas.Submission],
) -> tuple[Student, ...]:
    course = f"courses/{address.course}"
    users = api.list_of(f"{course}/users", canvas.User, _THE_CLASS)
    if not users:
        raise UsageError("Canvas lists no students in this course")
    sections = {each.id: each.name for each in api.list_of(f"{course}/sections", canvas.Named)}
    groups = _groups(api, assignment.group_category_id)
    students = {}
    for user in users:
        # Canvas may list nothing for a student to whom the assignment is not assigned.
        unlisted = canvas.Submission(
            user.id, assignment_visible=not assignment.only_visible_to_overrides
        )
        own_sections = {sections.get(each.course_section_id, "") for each in user.enrollments}
        student = Student(
            user.id,
            _text(user.sortable_name),
            sis_id=_text(user.sis_user_id),
            login=_text(user.login_id),
            email=_text(user.email),
            sections=tuple(sorted(map(_text, own_sections - {""}))),
            group=groups.get(user.id),
        )
        students[user.id] = _with_submission(student, submissions.get(user.id, unlisted))
    return tuple(sorted(students.values(), key=lambda each: (each.name, each.id)))


def _groups(api: CanvasApi, category: int | None) -> dict[int, Group]:
    """Return each student's group as it is now. That is where Canvas copies an imported grade."""
    groups = {}
    listed = api.list_of(f"group_categories/{category}/groups", canvas.Named) if category else []
    for group in listed:
        for member in api.list_of(f"groups/{group.id}/users", canvas.Named):
            groups[member.id] = Group(group.id, _text(group.name))
    return groups


def _with_submission(student: Student, submission: canvas.Submission) -> Student:
    return replace(
        student,
        due=submission.cached_due_date,
        submitted_at=submission.submitted_at,
        files=tuple(sorted(map(_file, submission.attachments), key=lambda file: file.id)),
        is_late=bool(submission.late),
        set_by_hand=_text(submission.late_policy_status),
        seconds_late=submission.seconds_late or 0,
        score=submission.score,
        is_excused=bool(submission.excused),
        is_assigned=submission.assignment_visible is not False,
    )


def _file(attachment: canvas.Attachment) -> File:
    """Change the name as Canvas's own download does."""
    name = re.sub(r'[/\\:*?"<>|]+', "_", printable(attachment.display_name))[-_MAX_NAME:]
    return File(attachment.id, name or "_", attachment.size or 0)


def _most_common_due_date(students: Iterable[Student]) -> datetime | None:
    """An assignment has no date of its own if each section has one."""
    return min(multimode(each.due for each in students if each.due), default=None)


def _absent_files(students: Iterable[Student], folder: Path) -> list[File]:
    absent = {}  # the members of a group have the same files
    for student in students:
        for file in () if student.has_too_much else student.files:
            path = folder / file.stored_as
            if not path.is_file() or path.stat().st_size != file.size:
                absent[file.id] = file
    return list(absent.values())


def _download(api: CanvasApi, urls: Mapping[File, str], folder: Path) -> dict[File, str]:
    """Return the failures. One broken file must not keep the rest of the class waiting."""
    failures = {}
    with progress("Fetching the files", len(urls)) as advance:
        for file, url in urls.items():
            try:
                write_atomically(folder / file.stored_as, api.download(url, file.size))
            except CanvasError as error:
                failures[file] = str(error)
            advance()
    return failures


def _outsiders(
    submissions: Iterable[canvas.Submission], students: Iterable[Student]
) -> tuple[str, ...]:
    inside, names = {student.id for student in students}, set()
    for each in submissions:
        person = Person(
            _text(each.user.sortable_name if each.user else "Unknown"), str(each.user_id)
        )
        if each.submitted_at and each.user_id not in inside and not person.is_test_student:
            names.add(str(person))
    return tuple(sorted(names))


def _text(text: str | None) -> str:
    return one_line(printable(text or ""))
