"""Write the term's gradebook, with each student's slip days, and one file to import.

FILE lists the assignments, their deadlines and the late policy. Each `batch` folder that it names
is settled again by these rules, without grading, and its feedback is brought up to date.
A term in which one download would hand out another assignment's answer is refused.
"""

from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from autograder.arguments import Parser
from autograder.assignment import Assignment
from autograder.commands.batch import print_list
from autograder.course import Course
from autograder.errors import UsageError
from autograder.staff.batch.run import Summary, refresh
from autograder.staff.folder.record import History
from autograder.staff.folder.writer import KEPT, OutFolder
from autograder.staff.outputs.class_files import CHANGES, GRADEBOOK
from autograder.staff.policy.files import TermAssignment, read_term
from autograder.staff.policy.slip_days import record_excused
from autograder.staff.term.gradebook import TermGradebook
from autograder.staff.term.leaks import refuse_leaks

TABLE = "gradebook.csv"
WARNINGS = "warnings.txt"


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "term")
    parser.add_argument("file", type=Path, metavar="FILE", help="the term, as TOML")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help=f"for {TABLE}")
    options = parser.parse_args(argv)
    term = read_term(options.file)
    if any(Path(entry.folder) == options.out.resolve() for entry in term.assignments):
        parser.error(
            "--out must not be an assignment's folder, which has an import file of its own"
        )
    assignments = [Assignment.load(course, entry.name) for entry in term.assignments]
    refuse_leaks(term, options.file, assignments, options.out)

    book = TermGradebook(term, options.file)
    graded = []
    for entry, assignment in zip(term.assignments, assignments, strict=True):
        if as_graded := _as_graded(entry, assignment):
            book.choose_column(as_graded, assignment)
            graded.append(entry)
    changes = []
    for entry in term.assignments:
        if entry in graded:
            target = book.targets.get(entry.name)
            record_excused(Path(entry.folder), target.gradebook.excused if target else [])
            summary = refresh(course, Path(entry.folder), options.file)
            book.add(entry, summary)
            changes += [f"{entry.name}: {change}" for change in summary.changes]
            _print_assignment(book, summary)
        else:
            print(f"{entry.name}: not graded yet. There are no grades in {entry.folder}.")

    files = {TABLE: book.table()}
    if book.export and book.parts:
        files[GRADEBOOK] = book.import_file()
    if book.warnings:
        files[WARNINGS] = "".join(f"{warning}\n" for warning in book.warnings)
    out = OutFolder(options.out, "term")
    for name, text in files.items():
        out.write(name, text)
    out.finish()
    print_list("Changed by this run", changes, f"each folder's {CHANGES}")
    print_list("Before you import", book.warnings, WARNINGS)
    print_list("Earlier files that were moved, not lost", list(map(str, out.kept)), f"{KEPT}/")
    print(f"\nWrote {', '.join(files)} in {options.out}.")
    return 0


def _as_graded(entry: TermAssignment, wanted: Assignment) -> TermAssignment | None:
    """Return the entry with the options that its folder remembers, if it has been graded."""
    history = History(Path(entry.folder))
    if not history.assignment:
        return None
    found = Assignment.load(wanted.course, f"{history.assignment}:{history.edition}")
    if found.label != wanted.label:
        raise UsageError(f"{entry.folder} holds the grades of {found.label}, not {entry.name}")
    scale = history.inputs.scale if entry.scale is None else entry.scale
    return replace(entry, column=entry.column or history.inputs.column, scale=scale)


def _print_assignment(book: TermGradebook, summary: Summary) -> None:
    """Print a few lines on the assignment that was added last."""
    name, grades = book.parts[-1].entry.name, book.parts[-1].grades.values()
    counts = Counter("settled" if grade.points is not None else grade.status for grade in grades)
    print(f"{name}: {', '.join(f'{n} {status}' for status, n in counts.most_common())}.")
    if flagged := sum(bool(row.open_flags) for row in summary.rows):
        print(f"  Students who need attention: {flagged}. See them with `review`.")
    if name in book.targets:
        print(f"  The grades go into the column {book.targets[name].gradebook.title!r}.")
