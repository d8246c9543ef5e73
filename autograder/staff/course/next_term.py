"""`next-term`: end one term so that its grades last, and lay out the next."""

from datetime import date
from pathlib import Path

from autograder.judge.seeds import FOLDER_SEED
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.class_seed import Say, draw_new_seeds, for_folder, keep_seed
from autograder.staff.course.dates import first_deadline, next_text, shift_to
from autograder.staff.course.start import TERM_FILE, keep_classes_out_of_git
from autograder.staff.folder.ended import EARLIER, assignment_of, end_folder
from autograder.staff.folder.reading import read_record
from autograder.staff.outputs.class_files import file_stems
from autograder.staff.policy.files import read_term
from autograder.staff.refresh import Opened, open_class
from autograder.support.bundle import write_zip
from autograder.support.errors import UsageError
from autograder.support.files import write_atomically


def make_next_term(course: Course, path: Path, out: Path, first_day: str | None, say: Say) -> None:
    """Write the next term into `out`. Its file comes last, so a broken run can be repeated."""
    term, new_path = read_term(path), out / TERM_FILE
    if new_path.exists() or out.resolve() == path.parent.resolve():
        raise UsageError(f"{out} has a term already; give the next one a new folder")
    text = next_text(term, path, shift_to(first_day, term, path))
    folders = {Path(entry.folder): entry.name for entry in term.assignments}
    assignments = {each: assignment_of(course, each, label) for each, label in folders.items()}
    graded = {each: _open(course, each) for each in folders if read_record(each).assignment}

    older = list(path.parent.glob(f"{EARLIER}/*/*.zip"))
    for kept in older:
        write_atomically(out / kept.relative_to(path.parent), kept.read_bytes())
    number = len({kept.name.partition("-")[0] for kept in older}) + 1
    name = f"term{number}-{first_deadline(term, path) or date.today():%Y-%m}"
    for folder, assignment in assignments.items():
        _keep_its_seed(assignment, folder)
        end_folder(folder, graded[folder].folder.assignment if folder in graded else assignment)
        if folder not in graded:
            say(
                f"{assignment.label} is not graded, so no class is kept. If you grade it later,"
                " give `similar` its download with --earlier."
            )
        elif code := _code_of(graded[folder]):
            edition = assignment.manifest.edition  # a term may have two of one assignment
            write_zip(kept := out / EARLIER / assignment.name / f"{name}-{edition}.zip", code)
            say(f"Kept the class of {assignment.label} for `similar`: {kept}")
    draw_new_seeds(course, {each.name for each in assignments.values()})
    say("Drew a new hidden seed. Staff who grade from another copy of the course need it too.")

    keep_classes_out_of_git(out)
    write_atomically(new_path, text.encode(), sync=True)
    _show_dates(new_path, say)
    if not first_day and any(entry.show_hidden_after for entry in term.assignments):
        say("With no deadline to move it by, `show_hidden_after` was left out. Set it again.")


def _open(course: Course, folder: Path) -> Opened:
    try:
        return open_class(course, folder)
    except UsageError as error:
        raise UsageError(
            f"{error}. Or, to keep its grades as they are, go back with git to the course and the"
            " clone that graded it, and run `next-term` before you change or upgrade them"
        ) from None


def _keep_its_seed(assignment: Assignment, folder: Path) -> None:
    """Even work that is graded later must not meet the next term's hidden data."""
    if not (folder / FOLDER_SEED).exists():
        keep_seed(for_folder(assignment, folder, read_record(folder), lambda _: None), folder)


def _code_of(opened: Opened) -> dict[str, bytes]:
    """Return the code that each student handed in, in a folder with their name."""
    code: dict[str, bytes] = {}
    store = opened.folder.store
    for grade, stem in file_stems(opened.grades).items():
        if own := grade.hand_in.own:
            code |= {f"{stem}/{n}": text for n, text in store.contents(own.reading.code).items()}
    return code


def _show_dates(path: Path, say: Say) -> None:
    term = read_term(path)
    say(f"Wrote {path}, without this class's extensions and extra slip days.")
    for entry in term.assignments:
        if entry.deadline:
            due = term.time(entry.deadline, "deadline", path)
            say(f"  {entry.name} is due on {due:%A %Y-%m-%d %H:%M}")
    for each in filter(None, [term.gradebook, term.roster]):
        say(f"Put the new class's list at {each}.")
