"""The fields that we read of the objects in Canvas's API. Their names are Canvas's."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

Time = Annotated[datetime, Meta(tz=True)]


class Assignment(Struct, frozen=True):
    name: str
    points_possible: float | None = None
    due_at: Time | None = None
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = False
    only_visible_to_overrides: bool | None = False
    anonymize_students: bool | None = False


class Named(Struct, frozen=True):
    """A section, a group, or a member of one."""

    id: int
    name: str = ""


class Enrollment(Struct, frozen=True):
    course_section_id: int


class User(Struct, frozen=True):
    id: int
    sortable_name: str
    # A token without the right to see these does not get them.
    sis_user_id: str | None = None
    login_id: str | None = None
    email: str | None = None
    enrollments: tuple[Enrollment, ...] = ()


class Attachment(Struct, frozen=True):
    id: int
    display_name: str
    size: int | None = None
    url: str | None = None


class Submission(Struct, frozen=True):
    """A student's latest attempt. One who has sent nothing has one too."""

    user_id: int
    user: User | None = None
    submitted_at: Time | None = None
    attachments: tuple[Attachment, ...] = ()
    cached_due_date: Time | None = None  # the student's own
    late: bool | None = False
    late_policy_status: str | None = None
    seconds_late: float | None = 0
    score: float | None = None
    excused: bool | None = False
    assignment_visible: bool | None = True


class LatePolicy(Struct, frozen=True):
    late_submission_deduction_enabled: bool


class LatePolicyAnswer(Struct, frozen=True):
    late_policy: LatePolicy
