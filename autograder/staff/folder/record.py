"""What an output folder remembers of its last run: the inputs, and every student's grade."""

from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from autograder.assignment import Assignment
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.results import QuestionResult
from autograder.staff.decisions.files import OVERRIDES
from autograder.staff.folder.writer import STATE
from autograder.staff.grades.grade import Row
from autograder.staff.outputs.changes import Change, Grade, why_changed
from autograder.staff.roster.people import Directory, Person

REMEMBERED = ("gradebook", "roster", "policy", "overrides", "column", "scale")
_COPIED = ("gradebook", "roster", "policy")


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


class _Run(Struct):
    assignment: str = ""
    edition: str = ""
    inputs: Inputs = Inputs()
    grades: list[Grade] = []
    factor: float | None = None  # that converted them to the gradebook's points
    changes: list[Change] = []  # of all runs so far
    earlier_changes: int = 0  # how many of them came before the latest `batch`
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

    def __init__(self, out: Path, *, has_new_download: bool = False) -> None:
        self.out, self.path, self.default_overrides = out, out / STATE / "run.json", out / OVERRIDES
        self.copies = out / STATE / "inputs"
        try:
            saved = self.path.read_bytes()
            self._run = msgspec.json.decode(saved, type=_Run, dec_hook=lambda _, text: out / text)
        except FileNotFoundError:
            self._run = _run_from_results(out / "results")
        except msgspec.MsgspecError as error:
            raise UsageError(
                f"{self.path} is damaged ({error}). Restore it from a copy. Or delete it, and run"
                " `batch` again with all its options, such as -A and --policy"
            ) from None
        self.assignment, self.edition = self._run.assignment, self._run.edition
        self.inputs = self._run.inputs
        self.factor = self._run.factor
        self.changes = self._run.changes
        self._before: dict[Person, Grade] = {}
        self._gone: list[Grade] = []
        self._has_new_download = has_new_download  # only then can work go missing

    def start(self, assignment: Assignment, inputs: Inputs) -> None:
        """Begin a run over a download."""
        self._run.assignment, self._run.edition = assignment.name, assignment.manifest.edition
        self._run.earlier_changes = len(self.changes)
        self.remember(inputs, _COPIED)

    def remember(self, inputs: Inputs, copied: Collection[str]) -> None:
        """Remember the inputs, and keep a copy of those named, so that the folder can travel."""
        for name in copied:
            if path := getattr(inputs, name):
                write_atomically(self._copy_of(name, path), path.read_bytes())
        self.inputs = self._run.inputs = inputs
        self._save()

    def saved_inputs(self) -> Inputs:
        """Return the class lists as they were when it was graded, and the policy as it is now."""
        copies = {}
        for name in _COPIED:
            path = getattr(self.inputs, name)
            if path and not (name == "policy" and path.exists()):
                copies[name] = self._copy_of(name, path)
        return replace(self.inputs, **copies)

    def find(self, rows: Collection[Row]) -> None:
        """Find each student in the last run."""
        by_label = {(row.name, row.person.id): row.person for row in rows}
        # A new roster or a first upload can change how a student is named. Exact matches go first.
        renamed = [g for g in self._run.grades if (g.student, g.id) not in by_label]
        exact = [g for g in self._run.grades if (g.student, g.id) in by_label]
        directory = Directory(row.person for row in rows if renamed)
        self._before, self._gone = {}, []
        for grade in exact + renamed:
            person = by_label.get((grade.student, grade.id))
            if person is None:
                found = directory.with_id(grade.id) or directory.called(grade.student)
                person = found.pop() if len(found) == 1 else None
            if person is None or person in self._before:
                self._gone.append(grade)
            else:
                self._before[person] = grade

    def before(self, row: Row) -> Grade | None:
        """Return the student's grade in the last run."""
        return self._before.get(row.person)

    def totals(self, row: Row) -> list[float]:
        """Return every total that earlier runs gave the student."""
        before = self.before(row)
        return before.totals if before else []

    def lost_work(self, row: Row) -> bool:
        """Tell whether an earlier download had work of the student's, and this one has none."""
        before = self.before(row)
        return self._just_lost_work(row) or bool(before and before.lost_work and not _has_work(row))

    def lost_any_work(self, rows: Iterable[Row]) -> bool:
        has_gone = self._has_new_download and any(grade.has_work for grade in self._gone)
        return has_gone or any(map(self._just_lost_work, rows))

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
                    Change(time, new.student, new.id, str(old), str(new), why_changed(old, new))
                )
        self.changes += changes
        return changes

    def recent_changes(self) -> list[Change]:
        """Return what the latest `batch` changed, and what decisions have changed since."""
        return self.changes[self._run.earlier_changes :]

    def finish(self, rows: list[Row], factor: float | None) -> None:
        """Remember this run's grades. Call it when every other file is written."""
        self._run.grades = []
        for row in rows:
            totals = sorted({*self.totals(row), *([] if row.total is None else [row.total])})
            grade = replace(Grade.of(row), lost_work=self.lost_work(row), totals=totals)
            self._run.grades.append(grade)
        self._run.factor = factor
        self._save()

    def _just_lost_work(self, row: Row) -> bool:
        before = self.before(row)
        return self._has_new_download and bool(before and before.has_work) and not _has_work(row)

    def _copy_of(self, option: str, path: Path) -> Path:
        return self.copies / f"{option}{path.suffix}"

    def _save(self) -> None:
        def spell(path: Path) -> str:
            """A file inside the folder moves with it."""
            path, out = path.absolute(), self.out.absolute()
            return str(path.relative_to(out) if path.is_relative_to(out) else path)

        write_atomically(self.path, msgspec.json.encode(self._run, enc_hook=spell))


def _has_work(row: Row) -> bool:
    return Grade.of(row).has_work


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
