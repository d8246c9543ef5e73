"""How late one upload is, by all that tells its time. Where two disagree, nothing is guessed."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta

from autograder.staff.grades.roll import Roll
from autograder.staff.intake.hand_ins import Part
from autograder.staff.lms.fetched import Student
from autograder.staff.policy.deadlines import Lateness, Policy
from autograder.staff.roster.people import Person
from autograder.staff.roster.times import Span

_FAR = timedelta(days=200)
_CORRECT_THE_TABLE = "Correct the table of times, or give `days_late` in the overrides file."


def lateness_of(student: Person, part: Part, roll: Roll) -> Lateness:
    """Judge an upload, which may be a partner's, by the student's own deadline."""
    uploader = roll.row_of_upload(part.person)
    submitted = uploader.submitted if uploader else ""
    upload = part.submission.upload
    lateness = roll.policy.lateness(student, upload, submitted, roll.own_row(student))
    if roll.facts.times is not None and roll.policy.has_deadline:
        has_time = bool(upload.submitted_at or submitted)
        lateness = _by_table(student, part, lateness, roll, has_time=has_time)
    return _with_canvas_status(student, part, lateness, roll)


def _by_table(
    student: Person, part: Part, by_download: Lateness, roll: Roll, *, has_time: bool
) -> Lateness:
    """Every time that the upload may have must give the same days late."""
    policy, upload = roll.policy, part.submission.upload

    def unknown(reason: str) -> Lateness:
        return policy.unknown(reason, late=upload.marked_late)._replace(advice=_CORRECT_THE_TABLE)

    spans = roll.times.sure.get(part.work, [])
    if not spans:
        if by_download.doubt and not has_time:
            return unknown("The table of times has no row that is clearly for this student.")
        return by_download
    spans = [*spans, *roll.times.possible.get(part.work, [])]
    due = policy.deadline(student, roll.own_row(student))
    if due and any(abs(span.in_zone(policy.zone).end - due) > _FAR for span in spans):
        return unknown("The table's time is many months from the deadline. Is its year right?")
    if upload.layout == "Canvas" and not has_time:
        spans = _fitting_the_mark(spans, part, roll)
        if not spans and upload.marked_late:
            return unknown("Canvas marks this as late, but the table's time is not late.")
        if not spans:
            return unknown("The table's time is late, but Canvas does not mark this as late.")
    row = roll.own_row(student)
    answers = {policy.lateness_at(time, student, row) for span in spans for time in span}
    if len(answers) > 1 and len(set(spans)) > 1:
        return unknown("The table has several times for this work, with different days late.")
    if len(answers) > 1:
        return unknown("The table has only the day, and the days late depend on the hour.")
    if has_time and answers != {by_download}:
        return unknown("The table and the download have times with different days late.")
    return answers.pop()


def _fitting_the_mark(spans: Sequence[Span], part: Part, roll: Roll) -> list[Span]:
    """Return the times that are possible, given whether Canvas marks the upload as late.

    An earlier row may be an earlier attempt. But a later one shows that the download is old.
    """
    policy = roll.policy
    spans = [span.in_zone(policy.zone) for span in spans]
    if (bounds := policy.canvas_may_use(part.person)) is None:
        return spans
    if part.work.upload.marked_late:
        first = bounds.start + timedelta(minutes=1)
        return [Span(max(start, first), end) for start, end in spans if end >= first]
    if any(policy.days_late(span.start, bounds.end) for span in spans):
        return []
    return [Span(start, max(min(end, bounds.end), start)) for start, end in spans]


def _with_canvas_status(student: Person, part: Part, timed: Lateness, roll: Roll) -> Lateness:
    """The staff can set a student's status in Canvas by hand, and that outweighs the time."""
    policy, sender, own = roll.policy, roll.in_canvas(part.person), roll.in_canvas(student)
    if sender and not sender.set_by_hand and sender.contradicts_itself:
        return policy.unknown("What Canvas says of their lateness does not fit its own times.")
    if own and own.set_by_hand and student is part.person:
        return _as_set_by_hand(own, policy.deadline(student), timed, policy)
    statuses = [sender] if sender and sender.set_by_hand else []
    if own and own.set_by_hand not in ("", "missing"):  # it is their partner's work that is there
        statuses.append(own)
    if any(_days_set(each) != timed.known_days for each in statuses):
        return policy.unknown("The status of one partner in Canvas does not fit the work's time.")
    return timed


def _as_set_by_hand(
    student: Student, deadline: datetime | None, timed: Lateness, policy: Policy
) -> Lateness:
    days = _days_set(student)
    if days is None:
        status = student.set_by_hand
        return policy.unknown(f'Their work has the status "{status}" in Canvas, with no days late.')
    if days and days != timed.known_days and deadline and student.due and deadline > student.due:
        return policy.unknown("The days late in Canvas may leave out time that the policy gives.")
    return Lateness(bool(days), days or None)


def _days_set(student: Student) -> int | None:
    if student.set_by_hand in ("none", "extended"):
        return 0
    if student.set_by_hand == "late" and student.seconds_late > 0:
        return math.ceil(timedelta(seconds=student.seconds_late) / timedelta(days=1))
    return None
