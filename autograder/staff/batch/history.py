"""What an output folder remembers of its last run: the inputs, and every student's grade."""

from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.results import QuestionResult
from autograder.staff.batch.folder import STATE
from autograder.staff.batch.people import Directory, Person
from autograder.staff.batch.rows import NO_WORK, Row

REMEMBERED = ("gradebook", "roster", "policy", "overrides", "column", "scale")


class Inputs(Struct, frozen=True):
    """The options that decide grades."""

    input: Path = Path()
    gradebook: Path | None = None
    roster: Path | None = None
    policy: Path | None = None
    overrides: Path | None = None
    column: str | None = None
    scale: bool | None = None

    def completed_from(self, last: "Inputs", forget: Collection[str]) -> "Inputs":
        """Take each option that was left out from the last run, unless it is in `forget`."""
        if "gradebook" in forget:
            forget = {*forget, "column", "scale"}
        values = asdict(self)
        for name in REMEMBERED:
            earlier = getattr(last, name)
            if values[name] is None and name not in forget:
                if isinstance(earlier, Path) and not earlier.exists():
                    raise UsageError(
                        f"the last run used --{name} {earlier}, which is no longer there;"
                        f" pass --{name} with its new place, or --forget {name}"
                    )
                values[name] = earlier
        return Inputs(**values)


class Grade(Struct, frozen=True):
    """One student's grade, and what it was made of."""

    student: str
    id: str
    status: str = "missing"
    total: float | None = None
    held: bool = False
    penalty: float = 0
    work: str = NO_WORK  # empty in a folder of release 0.1.0, which did not record it
    checked_scores: dict[str, float] | None = None

    @classmethod
    def of(cls, row: Row) -> "Grade":
        grade = (row.status, row.total, row.held, row.penalty)
        return cls(row.name, row.person.id, *grade, row.work_id, row.checked_scores)

    @property
    def has_work(self) -> bool:
        if not self.work:
            return self.checked_scores is not None
        return self.work != NO_WORK and self.status != "missing"

    def __str__(self) -> str:
        if self.total is None:
            return "no grade"
        return f"{self.total:g} (held)" if self.held else f"{self.total:g}"


class Change(Struct, frozen=True):
    """One line of changes.csv."""

    time: str
    student: str
    id: str
    before: str
    after: str
    why: str

    def __str__(self) -> str:
        return f"{Person(self.student, self.id)}: {self.before} -> {self.after}. {self.why}"


class _Run(Struct):
    assignment: str = ""
    inputs: Inputs = Inputs()
    grades: list[Grade] = []
    factor: float | None = None  # that converted them to the gradebook's points
    changes: list[Change] = []  # of all runs so far
    format: Literal[1] = 1


class _ResultFile(Struct):
    """A file in results/. It is all that release 0.1.0 recorded of a run."""

    assignment: str
    student: str
    id: str
    status: str
    total: float | None
    penalty: float
    questions: list[QuestionResult] = []


class History:
    """The record of an output folder. A new folder has an empty one."""

    def __init__(self, out: Path) -> None:
        self._path = out / STATE / "run.json"
        try:
            saved = self._path.read_bytes()
            self._run = msgspec.json.decode(saved, type=_Run, dec_hook=lambda _, text: Path(text))
        except FileNotFoundError:
            self._run = _run_from_results(out / "results")
        except msgspec.MsgspecError as error:
            raise UsageError(f"{self._path} is damaged ({error}); delete it to go on") from None
        self.assignment = self._run.assignment
        self.inputs = self._run.inputs
        self.factor = self._run.factor
        self.changes = self._run.changes
        self._before: dict[Row, Grade] = {}
        self._gone: list[Grade] = []

    def start(self, assignment: str, inputs: Inputs, rows: list[Row]) -> None:
        """Remember this run's inputs, and find each student in the last run."""
        self._run.assignment, self._run.inputs = assignment, inputs
        self._save()
        by_label = {(row.name, row.person.id): row for row in rows}
        by_person = {row.person: row for row in rows}
        directory = Directory(by_person)
        # A new roster or a first upload can change how a student is named. Exact matches go first.
        for grade in sorted(self._run.grades, key=lambda g: (g.student, g.id) not in by_label):
            row = by_label.get((grade.student, grade.id))
            if row is None:
                found = directory.with_id(grade.id) or directory.called(grade.student)
                row = by_person[found.pop()] if len(found) == 1 else None
            if row is None or row in self._before:
                self._gone.append(grade)
            else:
                self._before[row] = grade

    def before(self, row: Row) -> Grade | None:
        """Return the student's grade in the last run."""
        return self._before.get(row)

    def lost_work(self, row: Row) -> bool:
        """Tell whether the student had work in the last run, and has none now."""
        before = self.before(row)
        return before is not None and before.has_work and not Grade.of(row).has_work

    def lost_any_work(self) -> bool:
        return any(grade.has_work for grade in self._gone) or any(map(self.lost_work, self._before))

    def compare(self, rows: list[Row]) -> list[Change]:
        """Return each grade that differs from the last run's, and add it to `changes`."""
        pairs = [(grade, Grade(grade.student, grade.id)) for grade in self._gone]
        if self._run.grades:
            for row in rows:
                pairs.append((self.before(row) or Grade(row.name, row.person.id), Grade.of(row)))
        time = datetime.now().isoformat(" ", "seconds")
        changes = []
        for old, new in pairs:
            if str(old) != str(new):
                changes.append(
                    Change(time, new.student, new.id, str(old), str(new), _why(old, new))
                )
        self.changes += changes
        return changes

    def finish(self, rows: list[Row], factor: float | None) -> None:
        """Remember this run's grades. Call it when every other file is written."""
        self._run.grades = [Grade.of(row) for row in rows]
        self._run.factor = factor
        self._save()

    def _save(self) -> None:
        saved = msgspec.json.encode(self._run, enc_hook=lambda path: str(path.absolute()))
        write_atomically(self._path, saved)


def _why(old: Grade, new: Grade) -> str:
    if old.has_work and not new.has_work:
        return "No upload counts for them any more."
    if new.has_work and not old.has_work:
        return "An upload now counts for them."
    reasons = []
    if old.work and old.work != new.work:
        reasons.append("The submitted files changed.")
    elif "fault" in (old.status, new.status):
        reasons.append("The grader failed in one of the two runs.")
    elif old.checked_scores != new.checked_scores:
        reasons.append("The checks, the grader or the file picked for grading changed.")
    if old.penalty != new.penalty:
        reasons.append(f"The late penalty went from {old.penalty:g} to {new.penalty:g}.")
    if new.status == "unconfirmed":
        reasons.append("The override needs to be confirmed.")
    elif {old.status, new.status} & {"overridden", "unconfirmed"} and (
        old.status != new.status or (old.total != new.total and not reasons)
    ):
        reasons.append("An override was added, changed, confirmed or removed.")
    if old.held != new.held and not reasons:
        reasons.append("The grade is now in doubt." if new.held else "The doubt is settled.")
    return " ".join(reasons) or "The class list changed."


def _run_from_results(folder: Path) -> _Run:
    run = _Run()
    for path in sorted(folder.glob("*.json")):
        try:
            old = msgspec.json.decode(path.read_bytes(), type=_ResultFile)
        except msgspec.MsgspecError:  # a file of the staff's own
            continue
        scores = {question.name: question.score for question in old.questions} or None
        run.assignment = old.assignment
        run.grades.append(
            Grade(old.student, old.id, old.status, old.total, False, old.penalty, "", scores)
        )
    return run
