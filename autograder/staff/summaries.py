"""What `fetch`, `batch`, `review` and `term` print when they are done."""

from collections import Counter
from collections.abc import Mapping

from autograder.staff.lms.fetched import MAX_UPLOAD_MB, Fetch, File
from autograder.staff.outputs.class_files import CHANGES, GRADES
from autograder.staff.outputs.listing import is_routine, urgency
from autograder.staff.outputs.report import REPORT
from autograder.staff.outputs.warnings import fetch_warnings
from autograder.staff.refresh import Summary
from autograder.staff.term.gradebook import Part
from autograder.staff.writer import GRADEBOOK, KEPT
from autograder.support.arguments import command_line, pasteable

MAX_SHOWN = 15


def print_fetch(fetch: Fetch, new_files: int, failures: Mapping[File, str]) -> None:
    """`failures` says why each of those files could not be downloaded."""
    students, incomplete = fetch.students, []
    counts = {
        "in the class": len(students),
        "with work": sum(bool(each.submitted_at) for each in students),
        "late in Canvas": sum(each.is_late for each in students),
        "excused": sum(each.is_excused for each in students),
        "not assigned": sum(not each.is_assigned for each in students),
    }
    print(f"{fetch.title}: {', '.join(f'{n} {what}' for what, n in counts.items() if n)}.")
    print(f"New files: {new_files}.")
    if fetch.visit.has_late_policy is None:
        print("The token may not read Canvas's own late policy. Make sure that it is off.")
    for warning in fetch_warnings(fetch, fetch.visit.has_late_policy):
        print(f"Warning: {warning}")
    for student in students:
        if student.has_too_much:
            incomplete.append(f"{student.name}: the files are over {MAX_UPLOAD_MB} MB")
        for file in student.files:
            if file in failures:
                incomplete.append(f"{student.name}: {file.name}: {failures[file]}")
    print_list("Not fetched, so these students get no grade", incomplete, "the report of `batch`")


def print_batch(summary: Summary, graded: int) -> None:
    """`graded` counts the submissions that had no saved result."""
    folder, gradebook = summary.folder.path, summary.folder.facts.gradebook
    uploads, layout = summary.folder.graded_class.uploads, summary.folder.graded_class.layout
    print(f"Submissions: {len(uploads)} from {layout}, {graded} graded in this run.")
    if visit := summary.folder.record.visit:
        print(f"They were fetched at {visit.time.astimezone():%Y-%m-%d %H:%M}.")
    statuses = Counter(grade.status for grade in summary.grades).most_common()
    print(f"Students: {', '.join(f'{n} {status}' for status, n in statuses)}.")
    if any(match.canvas_group for match in summary.grades.roll.matches.values()):
        sign = "Canvas grades this by group" if visit else "The uploads have the names of groups"
        print(f"{sign}, so each group shares one grade.")
    files = [GRADES, REPORT]
    if gradebook:
        files.append(GRADEBOOK)
        print(f"The grades go into {gradebook.lms}'s column {gradebook.title!r}.")
    print_news(summary)
    print(f"\nWrote {', '.join(files)} and feedback/ in {folder}.")
    print(f"To read the work, settle flags and mark: {command_line('review')} {pasteable(folder)}")


def print_term_part(part: Part, summary: Summary) -> None:
    statuses = ["settled" if part.total(p) is not None else part.status(p) for p in part.grades]
    counts = ", ".join(f"{n} {status}" for status, n in Counter(statuses).most_common())
    print(f"{part.entry.name}: {counts}.")
    if flagged := sum(bool(grade.open_flags) for grade in summary.grades):
        print(f"  Students who need attention: {flagged}. See them with `review`.")
    if part.gradebook:
        print(f"  The grades go into the column {part.gradebook.title!r}.")


def print_news(summary: Summary) -> None:
    """Print what a run has found that the staff must know."""
    if held := sum(grade.held for grade in summary.grades):
        print(f"Held until you decide, and not to be imported: {held}.")
    for warning in summary.warnings:
        print(warning)
    flagged = sorted((grade for grade in summary.grades if grade.open_flags), key=urgency)
    lines = [f"{grade.person}: {grade.attention}" for grade in flagged if not is_routine(grade)]
    routine = Counter(grade.open_flags[0].text for grade in flagged if is_routine(grade))
    counts = [f"{text.removesuffix('.')}: {number}." for text, number in routine.items()]
    print_list("Needs attention", counts + lines, REPORT, len(flagged))
    print_list("Changed since the last run", list(map(str, summary.changes)), CHANGES)
    print_list("Earlier files that were moved, not lost", list(map(str, summary.kept)), f"{KEPT}/")


def print_list(title: str, lines: list[str], whole_list: str, count: int = 0) -> None:
    """Print the first few lines, if there are any. `whole_list` names the file with all of them."""
    if lines:
        print(f"\n{title} ({count or len(lines)}):")
    for line in lines[:MAX_SHOWN]:
        print(f"  {line}")
    if len(lines) > MAX_SHOWN:
        print(f"  See {whole_list} for the rest.")
