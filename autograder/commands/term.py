"""Write the term's gradebook, with each student's slip days, and the files to import.

FILE lists the assignments, their deadlines and the late policy. Each `batch` folder that it names
is settled again by these rules, without grading, and its feedback is brought up to date.
A term in which one download would hand out another assignment's answer is refused.
"""

from pathlib import Path

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.folder.ended import has_ended
from autograder.staff.outputs.class_files import CHANGES
from autograder.staff.policy.files import read_term
from autograder.staff.refresh import update_term
from autograder.staff.summaries import print_list, print_term_part
from autograder.staff.term.gradebook import TABLE, WARNINGS
from autograder.staff.term.leaks import refuse_leaks
from autograder.staff.writer import GRADEBOOK, KEPT
from autograder.support.arguments import Parser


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
    # A past term's downloads are gone, and its editions may be too.
    if not any(has_ended(Path(entry.folder)) for entry in term.assignments):
        assignments = [Assignment.load(course, entry.name) for entry in term.assignments]
        refuse_leaks(term, options.file, assignments, options.out)

    book, summaries, files, kept = update_term(course, term, options.file, options.out)
    parts, changes = {part.entry.name: part for part in book.parts}, []
    for entry in term.assignments:
        if summary := summaries.get(entry.name):
            changes += [f"{entry.name}: {change}" for change in summary.changes]
            print_term_part(parts[entry.name], summary)
            for line in summary.on_hidden_cases:
                print(f"  {line}")
        else:
            print(f"{entry.name}: not graded yet. There are no grades in {entry.folder}.")
    print_list("Changed by this run", changes, f"each folder's {CHANGES}")
    print_list("Before you import", book.warnings, WARNINGS)
    print_list("Earlier files that were moved, not lost", list(map(str, kept)), f"{KEPT}/")
    print(f"\nWrote {', '.join(files)} in {options.out}.")
    if not summaries:
        print("Run this again after the first `batch`. From then on, the files stay up to date.")
    if sum(name.startswith(GRADEBOOK.removesuffix(".csv")) for name in files) > 1:
        print("Import every one of the import files, in any order. No two hold the same grade.")
    return 0
