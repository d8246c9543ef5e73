"""A time or a team belongs to the work that it came with. When only one changes, there is doubt."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timezone

from autograder.staff.decisions.kinds import Override
from autograder.staff.flags import Flag, short_code
from autograder.staff.grades.memory import CountedFrom, Remembered, Source, Team
from autograder.staff.grades.overrides import Orders, is_given_up_before, team_decision
from autograder.staff.grades.roll import Roll
from autograder.staff.grades.steps import Step
from autograder.staff.intake.hand_ins import HandIn, Part
from autograder.staff.roster.people import Person
from autograder.staff.roster.times import read_time, to_minute

# A source's label starts with one of these, or with the layout of its download.
_TABLE, _STATUS = "Table", "Status"
# Where a time does not come with the files, either may be older than the other.
_OLD_TIME = {
    "Moodle": (
        "The files have changed, but the worksheet's time for them has not.",
        "Export the worksheet again.",
    ),
    _TABLE: (
        "The files have changed, but their time in the table has not.",
        "Bring the table of times up to date.",
    ),
    _STATUS: (
        "The files have changed, but the status that the staff set in Canvas has not.",
        "Correct it in Canvas, and run `fetch` again.",
    ),
}
_OLD_FILES = {
    "Moodle": (
        "The worksheet's time has changed, but the files have not.",
        "Download the submissions and the worksheet again.",
    ),
    _TABLE: (
        "Their time in the table has changed, but the files have not.",
        "Get the submissions and the table of times again.",
    ),
}


def source_of(part: Part, hand_in: HandIn, roll: Roll) -> Source:
    """Return an upload as it is remembered."""
    upload = part.work.upload
    who = sorted(each.id or each.name for each in upload.submitters)
    is_own = part is hand_in.own and hand_in.match.uploaded
    return Source(f"{upload.layout} {' '.join(who)}", part.work.digest, _stamp(part, roll), is_own)


def sightings(
    hand_in: HandIn, authors: Sequence[Part], roll: Roll
) -> Iterator[tuple[Part, Source]]:
    """Yield each upload with its own stamp, and again with each word on its time from elsewhere."""
    for part in authors:
        source, student = source_of(part, hand_in, roll), roll.in_canvas(part.person)
        yield part, source
        work = short_code(source.digest, source.stamp)
        if spans := roll.times.sure.get(part.work):
            latest = max((span.end for span in spans), key=lambda t: to_minute(t, roll.policy.zone))
            yield part, Source(f"{_TABLE} {source.label}", work, _as_stamp(latest))
        if student and student.set_by_hand:
            status = f"{student.set_by_hand} {student.seconds_late:.0f}"
            yield part, Source(f"{_STATUS} {student.id}", work, status)


def time_doubt(source: Source, before: Remembered | None) -> Flag | None:
    """Compare an upload with what it was when its files and its time last agreed."""
    earlier = [*before.trusted, *before.confirmed] if before else []
    earlier = [each for each in earlier if each.label == source.label and each.stamp]
    subject = short_code(source.digest, source.stamp)
    kind = source.label.partition(" ")[0]
    if not source.stamp or not earlier or _is_same(source, earlier[0]):
        return None
    for old in earlier:
        if kind in _OLD_TIME and old.stamp == source.stamp and old.digest != source.digest:
            text, advice = _OLD_TIME[kind]
            return Flag("old-time", text, subject, advice)
        if kind in _OLD_FILES and old.stamp != source.stamp and old.digest == source.digest:
            text, advice = _OLD_FILES[kind]
            return Flag("old-download", text, subject, advice)
    if kind != _STATUS and source.is_older_than(earlier[0]):
        text = "An earlier download had a newer upload than this one."
        advice = "Download the submissions again."
        return Flag("old-download", text, subject, advice)
    return None


def stale_facts(
    hand_in: HandIn, authors: Sequence[Part], roll: Roll, *, time_matters: bool
) -> Iterator[Flag]:
    """Yield a flag for each fact from outside that may not belong to this work."""
    before = roll.before.get(hand_in.person)
    for part, source in sightings(hand_in, authors, roll):
        # A partner may be named only in the old upload, so what its author had counts too.
        flag = time_doubt(source, before) or time_doubt(source, roll.before.get(part.person))
        if flag and (time_matters or flag.code != "old-time"):
            yield flag
    if listed := roll.moved.get(hand_in.person):
        name = listed.group or listed.folder or "no team"
        advice = "To follow the class list, run `batch` with --forget teams."
        if not hand_in.parts:
            text = f"The class list now has them in {name}, but this folder keeps its teams."
            yield Flag("team-joined", text, short_code(name), advice)
        elif hand_in.match.by_group and before and before.team_work != hand_in.id:
            text = f"Their team's work has changed, and the class list now has them in {name}."
            yield Flag("team-changed", text, "", advice)
        elif joined_as_known(hand_in.person, roll) != (listed, roll.joined[hand_in.person]):
            text = f"The class list now has them in {name}, which has handed in new work since."
            yield Flag("team-changed", text, roll.joined[hand_in.person], advice)
    if flag := set_aside(hand_in, before):
        yield flag


def joined_as_known(student: Person, roll: Roll) -> tuple[Team, str] | None:
    """Return a student's new team in the class list, with the work that it had before they came."""
    team, before = roll.moved.get(student), roll.before.get(student)
    if team is None:
        return None
    if before and before.joined and before.joined[0] == team:
        return before.joined
    work = roll.joined[student]
    return team, work if work in roll.known_work else ""


def counted_from(
    student: Person, authors: Sequence[Part], said: Sequence[Override], roll: Roll
) -> CountedFrom | None:
    """Return the student's deadline, if the staff have said that the work is late."""
    if not any(each.days_late for each in said):
        return None
    allowances = roll.policy.allowances(student, roll.own_row(student))
    extensions = [each.detail for each in allowances if each.kind == "extension"]
    marks = [part.work.upload.marked_late for part in authors]
    deadline = str(roll.policy.deadline(student) or "")
    return CountedFrom(tuple(each.id for each in said), deadline, short_code(extensions, marks))


def old_days(student: Person, now: CountedFrom | None, roll: Roll) -> Iterator[Flag]:
    """A number of days belongs to the deadline from which it was counted."""
    before = roll.before.get(student)
    earlier = before.counted_from if before else None
    if now and earlier and earlier.has_moved(now) and roll.policy.has_penalty:
        text = "Their deadline has changed since the staff set the days late."
        subject = short_code(now.deadline, now.own_rules)
        yield Flag("old-days", text, subject, "Correct `days_late`.")


def lost_work(hand_in: HandIn, steps: Sequence[Step], roll: Roll) -> Iterator[Flag]:
    """An older download must not bring back a zero for missing work, or a partner's grade."""
    before = roll.before.get(hand_in.person)
    if before is None or hand_in.possible_work or hand_in.match.has_several:
        return
    is_missing = before.had_work and hand_in.graded is None
    if not is_missing and not (before.own_work and hand_in.uses_partner_code):
        return
    decided = {step.decision for step in steps if step.kind in ("total", "score")}
    if not is_missing or decided.intersection(before.outlived):
        text = "The work that counted for them in an earlier run is not in this download."
        yield Flag("gone-work", text, before.own_work, "Download the submissions again.")
    elif not decided:
        yield Flag("lost-work", "An upload counted for them in an earlier run, but none does now.")


def revived(shared: Sequence[Override], roll: Roll) -> Iterator[Flag]:
    """An older download must not bring back a decision about a partner's earlier work, either."""
    for override in shared:
        giver = roll.ledger.students[override.id]
        before = roll.before.get(giver) if giver else None
        if before and override.id in before.outlived and override.values():
            text = f"A decision about {giver} counts again, though they had newer work."
            yield Flag("gone-work", text, override.id, "Download the submissions again.")


def of_other_teams(hand_in: HandIn, orders: Orders, roll: Roll) -> Iterator[Flag]:
    """A shared decision neither vanishes with the member whom it names, nor takes in a new one."""
    if hand_in.graded is None or orders.is_unclear:
        return
    student, doubts = hand_in.person, []
    for override in roll.scope.borrowed_by(Override, student):
        giver = roll.ledger.students[override.id]
        if giver not in (student, *hand_in.companions):
            known = roll.scope.remembered(override)
            name = giver or (known.as_people()[-1] if known else override.student)
            text = (
                f"A decision about their former partner or teammate, {name}, may be for them too."
            )
            doubts.append((override, text))
    for giver in hand_in.companions:
        for override in roll.ledger.about(Override, giver):
            if roll.scope.came_before(override, student):
                text = (
                    f"They joined {giver} later, so a decision for that team may not be for them."
                )
                doubts.append((override, text))
    for override, text in doubts:
        changes_grade = override.sets_points or override.days_late is not None
        if changes_grade and not is_given_up_before(override, orders.accepted, roll):
            yield team_decision(override.id, text)


def set_aside(hand_in: HandIn, before: Remembered | None) -> Flag | None:
    """The staff may choose a student's upload, but not over one that they have never seen."""
    match = hand_in.match
    if before is None or before.offered is None:
        unseen = match.set_aside if match.is_given else ()
    else:
        unseen = tuple(work for work in match.set_aside if work.digest not in before.offered)
    if not unseen or match.work is None:
        return None
    theirs = " and ".join(work.upload.entries[0] for work in unseen)
    text = f"The staff gave them {match.work.upload.entries[0]}, in place of their own {theirs}."
    advice = "To count their own, remove that decision."
    return Flag("set-aside", text, short_code(sorted(work.digest for work in unseen)), advice)


def _is_same(source: Source, other: Source) -> bool:
    return (source.digest, source.stamp) == (other.digest, other.stamp)


def _stamp(part: Part, roll: Roll) -> str:
    upload, row = part.work.upload, roll.row_of_upload(part.person)
    if upload.layout == "Canvas":
        return f"{upload.serial:020}" if upload.serial else ""
    time: datetime | None = max(upload.attempts.values(), default=upload.submitted_at)
    if time is None and row and row.submitted and upload.layout == "Moodle":
        with suppress(ValueError):
            time = read_time(row.submitted, timezone.utc)
    return _as_stamp(time) if time else ""


def _as_stamp(time: datetime) -> str:
    return (time.astimezone(timezone.utc) if time.tzinfo else time).isoformat()
