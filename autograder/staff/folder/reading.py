"""Reading output folders, and the files that they name, as facts."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.results import Result
from autograder.staff.decisions.files import DecisionFiles
from autograder.staff.decisions.typed import read_intended_works
from autograder.staff.folder import released
from autograder.staff.folder.ended import assignment_of
from autograder.staff.folder.numbering import renumbered, require_same_questions, traits_of
from autograder.staff.folder.record import RECORD, Copy, Record, decode_record
from autograder.staff.folder.store import GradedClass, Store, checked_points
from autograder.staff.grades.facts import Facts
from autograder.staff.intake.member_folders import with_groups_joined
from autograder.staff.intake.works import Work
from autograder.staff.lms.export import Export
from autograder.staff.lms.fetched import Fetch, export_of
from autograder.staff.lms.gradebook import Gradebook, Wishes, gradebook_for, read_export
from autograder.staff.policy.files import Rules, TermAssignment, read_rules
from autograder.staff.roster.hand_in_times import read_hand_in_times
from autograder.staff.roster.people import Person
from autograder.staff.roster.rosters import read_roster
from autograder.staff.roster.tables import encoding_warning
from autograder.support.errors import UsageError

TERM_EXPORT = "term's export"  # among a record's copies
NEWER_EXPORT = "newer export"  # one that another folder of the term was given since


@dataclass(frozen=True)
class Folder:
    """An output folder, opened."""

    path: Path
    assignment: Assignment
    record: Record  # as it will be saved
    graded_class: GradedClass
    files: DecisionFiles
    facts: Facts
    warnings: list[str]

    @property
    def store(self) -> Store:
        return Store(self.path)

    def result(self, key: str) -> Result | None:
        result = self.store.load_result(key)
        return released.with_places(result) if result and self.graded_class.format == 1 else result


class _Format(msgspec.Struct):
    format: int


class _Term(NamedTuple):
    """What the term's other folders know."""

    people: list[Person]
    canvas_is_off: bool
    canvas_has_late_policy: bool | None


def read_record(folder: Path) -> Record:
    """Return a folder's record, whichever release wrote it. A new folder has an empty one."""
    try:
        content = (folder / RECORD).read_bytes()
        if msgspec.json.decode(content, type=_Format).format == 1:
            return released.record_from_run(content, folder)
        return decode_record(content, folder)
    except FileNotFoundError:
        return released.record_from_results(folder)
    except msgspec.MsgspecError as error:
        raise UsageError(
            f"{folder / RECORD} is damaged ({error}). Restore it from a copy. Or delete it, and run"
            " `batch` again with all its options, such as -A and --policy"
        ) from None


def require_grades(folder: Path, record: Record) -> None:
    """Refuse a folder whose grades cannot be settled again."""
    if not record.assignment:
        raise UsageError(f"{folder} holds no grades: expected the --out folder of `batch`")
    if not record.class_file:  # without the run's options, late work would cost nothing
        raise UsageError(
            f"{folder} has no record of how it was graded; run `batch` on it again with all its"
            " options, such as -A and --policy"
        )


def read_class(folder: Path, record: Record) -> GradedClass:
    """Return the class as `batch` last graded it."""
    require_grades(folder, record)
    try:
        content = (Store(folder).folder / record.class_file).read_bytes()
        if record.class_file == released.CLASS_FILE:
            return released.class_from_file(content)
        return msgspec.json.decode(content, type=GradedClass)
    except (FileNotFoundError, msgspec.MsgspecError):
        raise UsageError(
            f"{folder} has lost a file; run `batch` on it again, which keeps every decision"
        ) from None


def rules_of(folder: Path, record: Record) -> Rules:
    """Return the policy as it is now. Without that file, as in a copy, use the folder's own."""
    path = record.inputs.policy
    if path and not path.exists() and "policy" in record.copies:
        path = record.copies["policy"].path(folder)
    return read_rules(path, record.label)


class Reader:
    """Opens the folders of one run. A file that several of them name is read once."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self._exports: dict[tuple[Path, str | None], Export] = {}
        self._records: dict[str, Record] = {}
        self._fetches: dict[str, Fetch | None] = {}

    def open(self, path: Path, record: Record) -> Folder:
        """Read a folder's facts."""
        graded_class = read_class(path, record)
        assignment = assignment_of(self.course, path, record.label)
        has_other_points = graded_class.points != checked_points(assignment.manifest)
        if has_other_points or renumbered(record.questions, assignment.manifest):
            raise UsageError(
                f"the questions or their points have changed since {path} was graded;"
                " run `batch` on it again"
            )
        return self.open_as(assignment, path, record, graded_class)

    def open_as(
        self, assignment: Assignment, path: Path, record: Record, graded_class: GradedClass
    ) -> Folder:
        """Like `open`, for a class that the folder may not have yet."""
        rules = rules_of(path, record)
        record = _with_live_copies(record, rules)
        entry = rules.term.assignments[rules.place] if rules.term else None
        fetch = self._fetches[str(path.resolve())] = graded_class.fetch
        record = replace(record, visit=fetch.visit if fetch else None)
        own = self._own_gradebook(assignment, path, record, entry, fetch)
        terms = self._terms_gradebook(assignment, path, record, entry, own)
        self._records[str(path.resolve())] = record  # the other folders must see a new export
        others = self._other_records(rules)
        record, newer = self._with_newer_export(path, record, terms or own, others)
        files = DecisionFiles(path, assignment, record.inputs.overrides)
        by_file, roster = files.read(), record.copies.get("roster")
        times, zone = record.copies.get("times"), rules.file.zone(rules.path)
        term = self._rest_of_term(path, record, others.values())
        export = own.export if own else None
        facts = Facts(
            assignment.manifest,
            with_groups_joined([Work(each) for each in graded_class.uploads], export),
            graded_class.outcomes,
            graded_class.mistakes,
            graded_class.trials,
            export=export,
            roster=read_roster(roster.path(path)) if roster else [],
            elsewhere=term.people,
            times=read_hand_in_times(times.path(path), zone) if times else None,
            fetch=fetch,
            canvas_has_late_policy=term.canvas_has_late_policy,
            gradebook=terms or own,
            newer=newer,
            excused=() if terms or newer else record.excused,
            rules=rules,
            decisions=[decision for file in by_file.values() for decision in file],
            sources={decision.id: name for name, file in by_file.items() for decision in file},
            typed_here=frozenset(decision.id for decision in by_file.get(files.overrides, [])),
            intended_works=read_intended_works(files.overrides),
            canvas_is_off=term.canvas_is_off,
            memory=record.memory,
        )
        require_same_questions(record.questions, facts)
        record = replace(record, questions=traits_of(assignment.manifest))
        return Folder(
            path, assignment, record, graded_class, files, facts, _warnings(path, record, rules)
        )

    def export(self, path: Path, moodle_column: str | None = None) -> Export:
        key = path, moodle_column
        if key not in self._exports:
            self._exports[key] = read_export(path, moodle_column)
        return self._exports[key]

    def fetch_in(self, entry: TermAssignment) -> Fetch | None:
        """Return what came from Canvas with an assignment's class, if that was fetched."""
        if entry.folder not in self._fetches:
            path = Path(entry.folder)
            record = read_record(path)
            self._fetches[entry.folder] = read_class(path, record).fetch if record.visit else None
        return self._fetches[entry.folder]

    def _own_gradebook(
        self,
        assignment: Assignment,
        path: Path,
        record: Record,
        entry: TermAssignment | None,
        fetch: Fetch | None,
    ) -> Gradebook | None:
        inputs, copy = record.inputs, record.copies.get("gradebook")
        column = inputs.column or (str(entry.column) if entry and entry.column else None)
        wishes = Wishes(column, entry.scale if entry and inputs.scale is None else inputs.scale)
        if fetch:
            wishes = wishes._replace(column=str(fetch.id))
            return gradebook_for(export_of([fetch]), assignment, wishes, str(inputs.input))
        if copy is None:
            return None
        export, where = self.export(copy.path(path), inputs.column), str(inputs.gradebook)
        # Release 0.2.0 took any column with the title in it. `batch` asks, but the folder opens.
        for guess in (
            (None, assignment.manifest.title, assignment.name) if record.is_migrated else ()
        ):
            with suppress(UsageError):
                return gradebook_for(
                    export, assignment, wishes._replace(column=column or guess), where
                )
        return gradebook_for(export, assignment, wishes, where)

    def _terms_gradebook(
        self,
        assignment: Assignment,
        path: Path,
        record: Record,
        entry: TermAssignment | None,
        own: Gradebook | None,
    ) -> Gradebook | None:
        """Return the term's export if it is the newer one. `term` reports what is wrong with it."""
        copy = record.copies.get(TERM_EXPORT)
        if copy is None or entry is None:
            return None
        if own and (own.lms == "Moodle" or copy.time <= _export_time(record)):
            return None
        with suppress(UsageError):
            export = self.export(copy.path(path))
            if export.lms != "Moodle":
                return gradebook_for(export, assignment, wishes_of(entry, record, own), "")
        return None

    def _other_records(self, rules: Rules) -> dict[Path, Record]:
        """Return those of the term's other folders that can be read."""
        records = {}
        for place, entry in enumerate(rules.term.assignments if rules.term else ()):
            if place != rules.place:
                with suppress(UsageError):
                    if entry.folder not in self._records:
                        self._records[entry.folder] = read_record(Path(entry.folder))
                    records[Path(entry.folder)] = self._records[entry.folder]
        return records

    def _with_newer_export(
        self, path: Path, record: Record, ours: Gradebook | None, others: Mapping[Path, Record]
    ) -> tuple[Record, Gradebook | None]:
        """An export has every assignment's column, so a later one may excuse a student here."""
        copies = dict(record.copies)
        found = [copies.pop(NEWER_EXPORT)] if NEWER_EXPORT in copies else []
        for folder, other in others.items():
            if copy := other.copies.get("gradebook"):
                found.append(Copy(str(copy.path(folder).absolute()), copy.time))
        time = max(_export_time(record), copies[TERM_EXPORT].time if TERM_EXPORT in copies else 0)
        for copy in sorted(found, key=lambda each: -each.time):
            if ours and ours.lms != "Moodle" and copy.time > time:
                with suppress(UsageError, OSError):
                    if newer := ours.same_column_in(self.export(copy.path(path))):
                        return replace(record, copies=copies | {NEWER_EXPORT: copy}), newer
        return replace(record, copies=copies), None

    def _rest_of_term(self, path: Path, record: Record, others: Collection[Record]) -> _Term:
        people, canvas_is_off = [], False
        for memory in (other.memory for other in others):
            people += [person for each in memory.students for person in each.as_people()]
            canvas_is_off |= memory.canvas_is_off
        if copy := record.copies.get(TERM_EXPORT):
            with suppress(UsageError):
                people += self.export(copy.path(path)).people
        visits = [each.visit for each in (record, *others) if each.visit]
        told = [each for each in visits if each.has_late_policy is not None]
        latest = max(told, key=lambda visit: visit.time, default=None)
        return _Term(people, canvas_is_off, latest.has_late_policy if latest else None)


def wishes_of(entry: TermAssignment, record: Record, own: Gradebook | None) -> Wishes:
    """Return how an assignment fills the term's export. The default is what its folder does."""
    column = entry.column or record.inputs.column
    if not column and own and record.is_migrated:
        column = own.column.title
    if own and record.visit:  # Canvas has told which column it is
        column = own.column.id
    scale = record.inputs.scale if entry.scale is None else entry.scale
    return Wishes(None if column is None else str(column), scale, is_term_file=True)


def _export_time(record: Record) -> float:
    """Return when the folder's own class list left the LMS."""
    if record.visit:
        return record.visit.time.timestamp()
    return record.copies["gradebook"].time if "gradebook" in record.copies else 0


def _with_live_copies(record: Record, rules: Rules) -> Record:
    """The policy and the term's export count as they are now, wherever they can be read."""
    if rules.path is None or rules.path != record.inputs.policy:
        return record
    copies = record.copies | {"policy": Copy.of(rules.path)}
    export = Path(rules.term.gradebook) if rules.term and rules.term.gradebook else None
    if export is None:
        copies.pop(TERM_EXPORT, None)
    elif export.is_file():
        copies[TERM_EXPORT] = Copy.of(export).dated_as(copies.get(TERM_EXPORT))
    return replace(record, copies=copies)


def _warnings(path: Path, record: Record, rules: Rules) -> list[str]:
    warnings = []
    if rules.path != record.inputs.policy:
        warnings.append(
            f"There is no {record.inputs.policy} here, so the folder's own copy is used."
        )
    for name in ("gradebook", "roster", "times"):
        if copy := record.copies.get(name):
            warnings.append(encoding_warning(copy.path(path), getattr(record.inputs, name)))
    return list(filter(None, warnings))
