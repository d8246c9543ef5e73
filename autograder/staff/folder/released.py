"""Reading what releases 0.1.0 and 0.2.0 stored. Only here is anything parsed out of a sentence."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.model.results import CheckResult, Place, QuestionResult, Result
from autograder.staff.decisions.sentences import flag_id
from autograder.staff.flags import KINDS
from autograder.staff.folder.changes import Change
from autograder.staff.folder.record import Copy, Inputs, Record
from autograder.staff.folder.store import GradedClass
from autograder.staff.grades.memory import LastRun, Memory, Remembered, Settled
from autograder.staff.grades.mistakes import id_for
from autograder.staff.grades.steps import Step
from autograder.staff.policy.files import read_rules
from autograder.staff.roster.people import Person
from autograder.staff.writer import STATE
from autograder.support.errors import UsageError

CLASS_FILE = "class.json"

_FRAME = re.compile(r"^(\S+\.py), line (\d+)", re.MULTILINE)
_WAITS = re.compile(r"Waits for (\w+)")
_ONLY_HIDDEN = re.compile(r"Only hidden checks fail, so the student saw no failure: (.*)\.")


class _Grade(LastRun, frozen=True, kw_only=True):
    student: str
    id: str
    lost_work: bool = False
    totals: tuple[float, ...] = ()


class _Run(Struct):
    """The run.json of 0.2.0."""

    assignment: str
    edition: str
    inputs: Inputs
    grades: list[_Grade]
    factor: float | None
    changes: tuple[Change, ...]
    earlier_changes: int
    format: Literal[1]


class _Excused(Struct):
    students: tuple[Person, ...]


class _ResultFile(Struct):
    """A file in results/. It is all that 0.1.0 recorded of a run."""

    assignment: str
    student: str
    id: str
    status: str
    total: float | None
    penalty: float
    held: bool = False
    questions: list[QuestionResult] = []


def record_from_run(content: bytes, folder: Path) -> Record:
    """Turn the run.json of release 0.2.0 into today's record."""
    run = msgspec.json.decode(content, type=_Run, dec_hook=lambda _, text: folder / text)
    copies = {}
    for name in ("gradebook", "roster", "policy"):
        if path := getattr(run.inputs, name):
            copies[name] = Copy(f"{name}{path.suffix}")  # with no time: a term's export is newer
    rules, excused = "", _Excused(())
    with suppress(UsageError, OSError):
        policy = copies["policy"].path(folder) if "policy" in copies else None
        rules = read_rules(policy, f"{run.assignment}:{run.edition}").id
    with suppress(FileNotFoundError, msgspec.MsgspecError):
        excused = msgspec.json.decode((folder / STATE / "excused.json").read_bytes(), type=_Excused)
    changed = {(change.student, change.id) for change in run.changes}
    students = [_student(each, rules, (each.student, each.id) in changed) for each in run.grades]
    return Record(
        assignment=run.assignment,
        edition=run.edition,
        inputs=run.inputs,
        copies=copies,
        class_file=CLASS_FILE,
        memory=Memory(tuple(students)),
        factor=run.factor,
        changes=run.changes,
        earlier_changes=run.earlier_changes,
        is_migrated=True,
        excused=excused.students,
    )


def record_from_results(folder: Path) -> Record:
    """Work out the record of a folder of release 0.1.0 from its results."""
    assignment, students = "", []
    for path in sorted((folder / "results").glob("*.json")):
        try:
            old = msgspec.json.decode(path.read_bytes(), type=_ResultFile)
        except msgspec.MsgspecError:  # a file of the staff's own
            continue
        scores = {question.name: question.score for question in old.questions} or None
        shown = old.status, old.total, old.held, old.penalty
        grade = _Grade(*shown, work="", checked_scores=scores, student=old.student, id=old.id)
        assignment = old.assignment
        students.append(_student(grade, "", has_changed=False))
    return Record(assignment=assignment, memory=Memory(tuple(students)))


def class_from_file(content: bytes) -> GradedClass:
    """Give ids to the flags and the mistakes, which class.json has as sentences."""
    old = msgspec.json.decode(content)
    for readings in old["uploads"]:
        for submission in (reading["submission"] for reading in readings):
            submission["flags"] = [_flag(text) for text in submission["problems"]]
            submission["ties"] = {
                _flag(k)["subject"]: paths for k, paths in submission["ties"].items()
            }
    old["mistakes"] = {}
    for outcome in old["outcomes"].values():
        for text in outcome["mistakes"]:
            old["mistakes"][id_for(text)] = {"text": text, "names": [id_for(text), text]}
        outcome["mistakes"] = {id_for(text): costs for text, costs in outcome["mistakes"].items()}
        for match in filter(None, map(_ONLY_HIDDEN.fullmatch, list(outcome["concerns"]))):
            outcome["only_hidden"] = match[1].split(", ")
            outcome["concerns"].remove(match[0])
    return msgspec.convert(old, GradedClass)


def with_places(result: Result) -> Result:
    """Fill in the fields that a result of 0.2.0 has only in its messages."""
    questions = [replace(q, checks=list(map(_with_place, q.checks))) for q in result.questions]
    return replace(result, questions=questions)


def _with_place(check: CheckResult) -> CheckResult:
    story = check.staff_message or check.message
    waits, frames = _WAITS.match(check.message), _FRAME.findall(story)
    return replace(
        check,
        blocked_by=waits[1] if waits and check.status == "blocked" else "",
        place=Place(frames[-1][0], int(frames[-1][1])) if frames else None,
        error=story.rpartition("\n")[2] if check.status == "error" else "",
    )


def _student(grade: _Grade, rules: str, has_changed: bool) -> Remembered:
    decisions = tuple(sorted(grade.decisions))
    last = LastRun(**{name: getattr(grade, name) for name in LastRun.__struct_fields__})
    last = replace(last, decisions=decisions)
    settled = None
    if grade.total is not None and not grade.held:
        steps = [
            Step("checks", score, name) for name, score in (grade.checked_scores or {}).items()
        ]
        steps += [Step("mark", score, name) for name, score in grade.marks.items()]
        settled = Settled(grade.total, tuple(steps), grade.work, decisions, rules)
    return Remembered(
        grade.student,
        grade.id,
        is_listed=not grade.held,  # one who was known only from an upload was always held
        last=last,
        settled=settled,
        totals=grade.totals,
        had_work=last.has_work or (grade.lost_work and grade.total is None),
        was_missing=has_changed or not last.has_work,
        work_has_changed=has_changed,
        exported_work=grade.work if settled else "",
    )


def _flag(text: str) -> dict[str, Any]:
    code, _, subject = flag_id(text).partition(":")
    if code not in KINDS:
        code, subject = "refused", ""
    advice = "Pick one, with `use` in the overrides file." if code == "copies" else ""
    return {"code": code, "text": text, "subject": subject, "advice": advice}
