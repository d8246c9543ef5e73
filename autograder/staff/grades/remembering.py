"""What the next run must know of these grades. To settle again with it changes none of them."""

from msgspec.structs import replace

from autograder.staff.decisions.kinds import CanvasSetting, Decision, Mark, Override
from autograder.staff.decisions.typed import IntendedWork, as_written, key_of
from autograder.staff.flags import short_code
from autograder.staff.grades.falls import as_settled, last_settled
from autograder.staff.grades.grade import Grade
from autograder.staff.grades.memory import LastRun, Memory, Remembered, Settled, Source, Team
from autograder.staff.grades.overrides import made_for
from autograder.staff.grades.roll import Roll
from autograder.staff.grades.settle import Grades
from autograder.staff.grades.staleness import joined_as_known, set_aside, sightings, time_doubt
from autograder.staff.grades.teams import teams_of, upload_code
from autograder.staff.intake.hand_ins import NO_WORK


def remember(grades: Grades) -> Memory:
    """Return the memory for the next run. It keeps those who have left, since they may return."""
    roll, memory = grades.roll, grades.roll.facts.memory
    has_teams = any(each.team for each in memory.students)
    has_teams |= any(grade.hand_in.match.by_group and grade.settled for grade in grades)
    teams = teams_of(roll.matches) if has_teams else {}
    students = [_remembered(grade, teams.get(grade.person), roll) for grade in grades]
    students += [replace(each, has_left=True) for each in roll.gone]
    sections = {*memory.sections, *(name for each in roll.matches for name in each.sections)}
    canvas_is_off = bool(roll.ledger.about(CanvasSetting, None))
    typed = {*memory.typed, *(as_written(roll.ledger.by_id[key]) for key in roll.facts.typed_here)}
    return Memory(
        tuple(students),
        tuple(sorted(sections)),
        canvas_is_off,
        tuple(sorted(typed)),
        checks=tuple(sorted({*memory.checks, *roll.facts.manifest.rules})),
        before_reveal=memory.before_reveal,
    )


def intended_works(grades: Grades) -> dict[str, IntendedWork]:
    """Return the work that each typed decision is for."""
    ledger, works = grades.roll.ledger, {}
    for key, student in ledger.students.items():
        decision = ledger.by_id[key]
        assert isinstance(decision, Override | Mark)
        if student and not decision.work:
            works[key_of(decision)] = made_for(
                decision, grades.by_person[student].hand_in, grades.roll
            )
    return works


def last_run(grade: Grade, roll: Roll) -> LastRun:
    """Return what the next run will compare this student's grade with."""
    gradebook = roll.facts.gradebook
    entered = gradebook and (gradebook.title, gradebook.factor, grade.exemption)
    return LastRun(
        *(grade.status, grade.total, grade.held, grade.penalty),
        work=grade.hand_in.id,
        checked_scores=grade.checked_scores,
        answers={question: answer.id for question, answer in grade.answers.items()},
        marks={question: mark.score for question, mark in grade.marks.items()},
        decisions=tuple(sorted(each.id for each in grade.decisions if each.values())),
        exemption=grade.exemption,
        slip_days=grade.slip_days.spent,
        shown=short_code(entered, grade.slip_days[:2], grade.lateness, grade.messages),
    )


def _remembered(grade: Grade, team: Team | None, roll: Roll) -> Remembered:
    person, hand_in, last = grade.person, grade.hand_in, last_run(grade, roll)
    known, own = roll.before.get(person), hand_in.own
    before = known or Remembered(grade.name, last=last)
    trusted, confirmed = _trusted(grade, before, roll)
    stale = [key for flag in grade.flags if flag.code == "stale-override" for key in flag.about]
    borrowed = grade.borrowed | {each.id for each in roll.scope.borrowed_by(Decision, person)}
    counted_from = grade.counted_from or before.counted_from
    if counted_from and before.counted_from and before.counted_from.has_moved(counted_from):
        counted_from = before.counted_from
    offered = {*(before.offered or ()), *(work.digest for work in hand_in.match.possible_work)}
    if not set_aside(hand_in, known):
        offered.update(work.digest for work in hand_in.match.set_aside)
    return Remembered(
        grade.name,
        person.id,
        names=tuple(sorted({*before.names, person.name})),
        aliases=tuple(sorted({*before.aliases, *person.aliases})),
        is_listed=hand_in.match.is_listed,
        last=last,
        settled=_settled(grade, roll) if grade.is_imported else before.settled,
        totals=tuple(sorted({*before.totals, *([] if grade.total is None else [grade.total])})),
        had_work=before.had_work or last.has_work,
        own_work=upload_code(own.work) if own and own.has_code else before.own_work,
        outlived=tuple(sorted({*before.outlived, *stale})),
        borrowed=tuple(sorted(borrowed)),
        companions=_companions(grade, roll) | before.companions,
        was_excused=before.was_excused or bool(grade.exemption),
        was_missing=before.was_missing or not last.has_work,
        work_has_changed=before.work_has_changed or before.last.work not in ("", last.work),
        trusted=trusted,
        confirmed=confirmed,
        exported_work=before.exported_work,
        team=team,
        team_work=before.team_work if person in roll.moved else hand_in.id if team else "",
        joined=joined_as_known(person, roll),
        counted_from=counted_from,
        offered=tuple(sorted(offered)),
    )


def _companions(grade: Grade, roll: Roll) -> dict[str, tuple[str, ...]]:
    names = tuple(sorted(map(roll.name_for, grade.hand_in.companions)))
    if not names:
        return {}
    works = {grade.hand_in.id, *(answer.id for answer in grade.answers.values())} - {NO_WORK}
    return dict.fromkeys(sorted(works), names)


def _settled(grade: Grade, roll: Roll) -> Settled:
    """Keep the earlier grade for as long as a decision stands for a fall, or may hide one."""
    now = as_settled(grade, roll)
    earlier = last_settled(grade, roll) or now
    answers = set(earlier.answers)
    for each in grade.decisions:
        if isinstance(each, Override) and (each.answers_a_fall or each.total is not None):
            answers.add(each.id)
    is_new_answer = len(answers) > len(earlier.answers)
    before_fall = earlier if is_new_answer else earlier.before_fall
    return replace(now, answers=tuple(sorted(answers)), before_fall=before_fall)


def _trusted(
    grade: Grade, before: Remembered, roll: Roll
) -> tuple[tuple[Source, ...], tuple[Source, ...]]:
    """Trust an upload whose files and time changed together. Note one that the staff accepted."""
    trusted = {source.label: source for source in before.trusted}
    confirmed = {source.label: source for source in before.confirmed}
    for source in (each for _, each in sightings(grade.hand_in, grade.authors, roll) if each.stamp):
        if (flag := time_doubt(source, before)) is None:
            trusted[source.label] = source
            confirmed.pop(source.label, None)
        elif flag.id in grade.accepted:
            confirmed[source.label] = source
    return tuple(trusted.values()), tuple(confirmed.values())
