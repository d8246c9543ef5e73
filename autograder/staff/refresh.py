"""Read, settle, write: what `batch`, `review` and `term` all do to bring folders up to date.

A change in one folder of a term can move slip days in the later ones. So they, and the term's own
gradebook, are written along with it.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from msgspec.structs import replace

from autograder.model.course import Course
from autograder.staff.decisions.typed import add_intended_works
from autograder.staff.folder.changes import Change, changes_in
from autograder.staff.folder.ended import assignment_of
from autograder.staff.folder.reading import Folder, Reader, read_record, require_grades, rules_of
from autograder.staff.folder.record import Record, save_record
from autograder.staff.grades.remembering import intended_works, last_run
from autograder.staff.grades.settle import Grades, settle, settle_term
from autograder.staff.outputs.class_files import write_class
from autograder.staff.outputs.warnings import warnings_for
from autograder.staff.policy.files import Rules, TermAssignment, TermFile, read_term
from autograder.staff.term.gradebook import WARNINGS, TermGradebook
from autograder.staff.term.hidden_cases import HiddenCases
from autograder.staff.writer import STATE, OutFolder
from autograder.support.errors import GraderFault, UsageError


class Opened(NamedTuple):
    folder: Folder
    grades: Grades


class Summary(NamedTuple):
    """What a run did to one folder, for the staff to read."""

    folder: Folder
    grades: Grades
    warnings: list[str]
    changes: list[Change]
    kept: list[Path]
    on_hidden_cases: list[str]  # these are among the warnings too


class TermSummary(NamedTuple):
    book: TermGradebook
    assignments: dict[str, Summary]  # those that are graded, by name
    files: list[str]
    kept: list[Path]


def open_class(course: Course, path: Path) -> Opened:
    """Open an output folder, and settle its grades in memory."""
    reader = Reader(course)
    folder = reader.open(path, read_record(path))
    earlier = _Term(reader, folder).earlier() if folder.facts.rules.has_slip_days else []
    return Opened(folder, settle(folder.facts, earlier))


def update(course: Course, path: Path) -> Summary:
    """Settle a folder again and rewrite its files. Nothing is graded."""
    record = read_record(path)
    require_grades(path, record)
    with writing_to(path, rules_of(path, record)):
        reader = Reader(course)
        return settle_and_write(reader, reader.open(path, read_record(path)))


def settle_and_write(reader: Reader, folder: Folder, *, is_new_download: bool = False) -> Summary:
    """Write a folder's files, and those that follow from it. Call it inside `writing_to`."""
    term = _Term(reader, folder)
    grades, settled = term.settle()
    run = _Run(settled)
    summary = run.add(Opened(folder, grades), is_new_download=is_new_download)
    summary.warnings.extend(term.follow(settled, grades, run))
    summary.warnings.extend(_leave_term(folder) or _without_term_file(folder))
    run.commit()
    return summary


def require_closed(reader: Reader, folder: Folder) -> None:
    """Refuse to show a folder's hidden cases while anyone can still hand in. Nothing is written."""
    grades, settled = _Term(reader, folder).settle()
    HiddenCases(settled, now()).require_closed(folder, grades)


def now() -> datetime:
    """The time decides whether hidden cases are shown, and never a grade."""
    return datetime.now(timezone.utc)


def update_term(course: Course, term: TermFile, path: Path, out: Path) -> TermSummary:
    """Settle each graded folder by the term's rules, from now on, and write the term's files."""
    with _locked([*_graded_folders(term), out]):
        reader = Reader(course)
        book, summaries = TermGradebook(term, path, reader), {}
        folders = [_open_in_term(reader, entry, path, out) for entry in term.assignments]
        settled = settle_term(folder.facts if folder else None for folder in folders)
        graded = [
            (e, f, g) for e, f, g in zip(term.assignments, folders, settled, strict=True) if f and g
        ]
        for entry, folder, grades in graded:
            book.add(entry, folder, grades, warnings_for(folder, grades))
        run = _Run(settled)
        for entry, folder, grades in graded:
            summaries[entry.name] = run.add(Opened(folder, grades))
        files = book.files()
        kept = run.add_files(out, files).kept
        for old in {read_record(folder.path).term_out for _, folder, _ in graded}:
            if old and old.is_dir() and old.resolve() != out.resolve():
                kept += _withdraw_term(old)
        run.commit()
    return TermSummary(book, summaries, list(files), kept)


@contextmanager
def writing_to(path: Path, rules: Rules) -> Iterator[None]:
    """Write with no other program at it: the review page and `batch` may run at the same time."""
    with _locked(
        _graded_folders(rules.term, path) if rules.term and _is_in_term(path, rules) else [path]
    ):
        yield


class _Run:
    """Files for several folders. None is in place before `commit`."""

    def __init__(self, term: Sequence[Grades | None]) -> None:
        self.hidden_cases = HiddenCases(term, now())
        self._outs: list[OutFolder] = []
        self._records: list[tuple[Opened, Record]] = []

    def add(self, settled: Opened, *, is_new_download: bool = False) -> Summary:
        folder, grades = settled
        record, gradebook = folder.record, grades.roll.facts.gradebook
        changes = list(changes_in(grades))
        memory, news = self.hidden_cases.showing(folder, grades)
        factor = gradebook.factor if gradebook else None
        record = replace(record, memory=memory, factor=factor, changes=(*record.changes, *changes))
        out = OutFolder(folder.path, keep_all=is_new_download and _has_lost_work(grades))
        warnings = write_class(out, folder, grades, [*warnings_for(folder, grades), *news], record)
        self._outs.append(out)
        self._records.append((settled, record))
        return Summary(folder, grades, warnings, changes, out.kept, news)

    def add_files(self, path: Path, files: dict[str, str]) -> OutFolder:
        out = OutFolder(path, "term")
        for name, text in files.items():
            out.write(name, text)
        self._outs.append(out)
        return out

    def commit(self) -> None:
        for out in self._outs:
            out.withdraw()
        for (folder, grades), record in self._records:
            add_intended_works(folder.files.overrides, intended_works(grades))
            save_record(record, folder.path)
        for out in self._outs:
            out.finish()


class _Term:
    """The other folders of a folder's term. One that cannot be read stops nothing."""

    def __init__(self, reader: Reader, own: Folder) -> None:
        self._reader, self._own, self._rules = reader, own, own.facts.rules
        self._entries = self._rules.term.assignments if self._rules.term else ()
        self._folders: dict[str, Folder] = (
            {self._entries[self._rules.place].name: own} if self._entries else {}
        )
        self._problems: dict[str, str] = {}  # by the assignment's name

    def earlier(self) -> list[Grades | None]:
        return self._settle([], self._rules.place)

    def settle(self) -> tuple[Grades, list[Grades | None]]:
        """Return the folder's own grades, and those of the whole term."""
        earlier = self.earlier()
        own = settle(self._own.facts, earlier)
        return own, self._settle([*earlier, own], len(self._entries))

    def follow(self, settled: list[Grades | None], own: Grades, run: _Run) -> list[str]:
        """Add whatever has changed in the rest of the term. Return what the staff must know."""
        term, path = self._rules.term, self._rules.path
        if not term or not path or not _is_in_term(self._own.path, self._rules):
            return []  # a copy of a folder leaves the originals alone
        news = []
        for place, (entry, grades) in enumerate(zip(self._entries, settled, strict=True)):
            if entry.name in self._problems:
                news.append(f"{entry.name} cannot be read: {self._problems[entry.name]}")
                if place > self._rules.place and self._rules.has_slip_days:
                    OutFolder(Path(entry.folder)).withdraw()
                    news.append(
                        "Slip days may have changed its grades, so its import is withdrawn."
                    )
            elif grades and grades is not own and self._is_behind(entry, grades, run):
                summary = run.add(Opened(self._folders[entry.name], grades))
                news += [f"In {entry.name}, {change}" for change in summary.changes]
                news += [f"{entry.name}: {line}" for line in summary.on_hidden_cases]
        outs = [each.record.term_out for each in self._folders.values() if each.record.term_out]
        if outs and outs[0].is_dir():
            news += self._add_gradebook(term, path, outs[0], settled, run)
        return news

    def _settle(self, done: list[Grades | None], end: int) -> list[Grades | None]:
        settled = list(done)
        for entry in self._entries[len(done) : end]:
            grades = None
            try:
                if self._rules.path and (
                    folder := _open_in_term(self._reader, entry, self._rules.path)
                ):
                    grades = settle(folder.facts, tuple(settled))
                    self._folders[entry.name] = folder
            except (UsageError, OSError) as error:
                self._problems[entry.name] = str(error)
            settled.append(grades)
        return settled

    def _is_behind(self, entry: TermAssignment, grades: Grades, run: _Run) -> bool:
        """Tell whether a folder follows this term file, and its files show something else."""
        path = Path(entry.folder)
        record = read_record(path)
        if not _follows(record, self._rules.path):
            return False
        memory = run.hidden_cases.showing(self._folders[entry.name], grades).memory
        return memory != record.memory or not OutFolder(path).is_whole

    def _add_gradebook(
        self, term: TermFile, path: Path, out: Path, settled: list[Grades | None], run: _Run
    ) -> list[str]:
        try:
            book = TermGradebook(term, path, self._reader)
            for entry, grades in zip(self._entries, settled, strict=True):
                if entry.name in self._problems:
                    raise UsageError(f"{entry.name} cannot be read")
                if grades:
                    folder = self._folders[entry.name]
                    if folder is not self._own and not _follows(read_record(folder.path), path):
                        raise UsageError(f"{entry.name} was graded without this term file")
                    book.add(entry, folder, grades, warnings_for(folder, grades))
            run.add_files(out, book.files())
        except (UsageError, OSError) as error:
            run.add_files(out, {WARNINGS: f"{error}\n"})
            return [f"The files in {out} are withdrawn until you run `term`: {error}"]
        if book.left_out:
            names = "; ".join(sorted(map(str, book.left_out)))
            where = term.gradebook or "the class"
            return [f"The import in {out} lacks those who are not in {where}: {names}."]
        return []


def _open_in_term(
    reader: Reader, entry: TermAssignment, term: Path, out: Path | None = None
) -> Folder | None:
    """Open an assignment's folder under the term's rules, if it has been graded."""
    path = Path(entry.folder)
    record = read_record(path)
    if not record.assignment:
        return None
    found, wanted = (assignment_of(reader.course, path, n) for n in (record.label, entry.name))
    if found.label != wanted.label:
        raise UsageError(f"{path} holds the grades of {found.label}, not {entry.name}")
    inputs = replace(record.inputs, policy=term)
    return reader.open(path, replace(record, inputs=inputs, term_out=out or record.term_out))


def _follows(record: Record, term: Path | None) -> bool:
    policy = record.inputs.policy
    return policy is not None and term is not None and policy.resolve() == term.resolve()


def _leave_term(folder: Folder) -> list[str]:
    """The term's import cannot follow a folder that has another policy now."""
    old = read_record(folder.path)
    if not old.term_out or not old.term_out.is_dir() or _follows(folder.record, old.inputs.policy):
        return []
    with suppress(UsageError):
        if not _is_in_term(folder.path, rules_of(folder.path, old)):
            return []  # a copy of a folder leaves the originals alone
    _withdraw_term(old.term_out)
    return [f"The import files in {old.term_out} are withdrawn until you run `term`."]


def _without_term_file(folder: Folder) -> list[str]:
    """The rest of a term cannot follow while its file is not where it was."""
    rules, policy, out = folder.facts.rules, folder.record.inputs.policy, folder.record.term_out
    if not rules.term or not rules.path or rules.path == policy:
        return []
    own, *later = [
        Path(each.folder) for each in read_term(rules.path, policy).assignments[rules.place :]
    ]
    if own != folder.path.resolve():
        return []  # a copy of a folder leaves the originals alone
    for path in later if rules.has_slip_days else ():
        if (path / STATE).is_dir():
            OutFolder(path).withdraw()
    if out and out.is_dir():
        _withdraw_term(out)
    return ["The term's other import files may be withdrawn. Run `term` with the term file."]


def _withdraw_term(path: Path) -> list[Path]:
    """Move a term's import files to kept/, and return their new places."""
    out = OutFolder(path, "term", keep_all=True)
    out.withdraw()
    return out.kept


def _is_in_term(path: Path, rules: Rules) -> bool:
    return (
        rules.term is not None
        and Path(rules.term.assignments[rules.place].folder) == path.resolve()
    )


def _graded_folders(term: TermFile, own: Path | None = None) -> list[Path]:
    folders = [Path(entry.folder) for entry in term.assignments]
    return [each for each in folders if (each / STATE).is_dir() or (own and each == own.resolve())]


def _has_lost_work(grades: Grades) -> bool:
    roll = grades.roll
    if any(each.last.has_work and not each.has_left for each in roll.gone):
        return True
    had_work = [grades.by_person[p] for p, before in roll.before.items() if before.last.has_work]
    return any(not last_run(grade, roll).has_work for grade in had_work)


@contextmanager
def _locked(folders: Iterable[Path]) -> Iterator[None]:
    """Every program locks a term's folders in the same order, so none waits for ever."""
    try:
        with ExitStack() as stack:
            for folder in folders:
                stack.enter_context(FileLock(folder / STATE / "outputs.lock"))
            yield
    except OSError as error:
        raise GraderFault(
            f"Writing failed: {error}\nThe files may be out of date, so import nothing."
            " Fix this, and run the command again."
        ) from None
