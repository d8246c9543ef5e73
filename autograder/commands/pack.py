"""Check the files that you hand in, zip them, and show their score on the public checks.

The zip is written even if some file needs mending, and the exit status is then 1.
"""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.arguments import Parser, add_assignment, add_code
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.errors import GraderFault, UsageError
from autograder.intake import Submission, read_folder
from autograder.intake.entries import printable
from autograder.intake.search import match_name
from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.judge.report import HIDDEN_NOTES, next_step
from autograder.source import describe_error
from autograder.staff.publishing.bundle import write_zip, zip_path


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "pack")
    add_assignment(parser)
    add_code(parser)
    parser.add_argument("--out", type=zip_path, metavar="ZIP", help="default: NAME-submission.zip")
    options = parser.parse_args(argv)
    assignment = Assignment.load(course, options.assignment)
    folder = options.code or course.student
    out = options.out or Path(f"{assignment.name}-submission.zip")
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder")

    submission = _read_code(assignment, folder)
    files = dict(submission.files)
    faults = [fault for name, code in files.items() if (fault := _compile_fault(name, code))]
    # Text files are as often saved beside grader.py as beside the code.
    remarks = _add_text_files(assignment, [folder, *[course.root] * (not options.code)], files)
    write_zip(out, files)
    print(f"Wrote {out}, with {', '.join(files)}.")
    for line in (*submission.problems, *faults, *remarks):
        print(line)
    print(_public_score(assignment, submission))
    return 1 if faults or len(submission.files) < len(assignment.manifest.files) else 0


def _read_code(assignment: Assignment, folder: Path) -> Submission:
    """Take each file that `grade` would take. Any other is looked for as the staff would."""
    manifest = assignment.manifest
    with TemporaryDirectory() as chosen:
        for name in manifest.files:
            for path in _copies(name, manifest.files, folder):
                Path(chosen, path.name).write_bytes(path.read_bytes())
        submission = read_folder(Path(chosen), assignment)
    if submission.hold:
        raise UsageError(f"nothing was packed from {folder}: {' '.join(submission.problems)}")
    return submission


def _copies(name: str, wanted: list[str], folder: Path) -> list[Path]:
    """Return the file of exactly that name, or else those whose names stand for it."""
    if (folder / name).is_file():
        return [folder / name]
    matches = {path: match_name(path.name, wanted) for path in sorted(folder.iterdir())}
    return [p for p, match in matches.items() if match and match.wanted == name and p.is_file()]


def _add_text_files(
    assignment: Assignment, folders: list[Path], files: dict[str, bytes]
) -> list[str]:
    """Add the attachments and the partner file to `files`, and return what to say of them."""
    manifest, remarks = assignment.manifest, []
    for name in manifest.text_files:
        found = (_copies(name, manifest.files + manifest.text_files, folder) for folder in folders)
        copies = next(filter(None, found), [])
        if len(copies) > 1:
            rivals = ", ".join(path.name for path in copies)
            raise UsageError(f"nothing was packed: {name} could be any of {rivals}; keep one")
        if copies:
            files[name] = copies[0].read_bytes()
        text = " ".join(printable(files.get(name, b"").decode("utf-8-sig", "replace")).split())
        if name == manifest.partner_file:
            remarks.append(f"{name} says: {text[:200]}" if text else f"No partner is in {name}.")
        elif not text:
            state = "empty" if copies else f"missing from {folders[0]}"
            remarks.append(f"Warning: the assignment asks for {name}, which is {state}.")
    return remarks


def _compile_fault(name: str, code: bytes) -> str | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(code.decode("utf-8-sig", errors="replace"), name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return f"{name} does not compile, so it will earn nothing:\n{describe_error(error, ())}"
    return None


def _public_score(assignment: Assignment, submission: Submission) -> str:
    """Grade exactly what went into the zip."""
    with TemporaryDirectory() as folder:
        submission.write(Path(folder))
        try:
            result = grade(Job(assignment, Path(folder), hidden=False))
        except GraderFault as fault:
            return f"The grader itself failed, so there is no score. The zip is sound.\n{fault}"
    parts = ", ".join(f"{q.name} {q.score:g}/{q.max_score:g}" for q in result.questions)
    score = f"Public checks: {result.score:g}/{result.max_score:g} ({parts})."
    return f"{score} {HIDDEN_NOTES[result.hidden_checks]}\n{next_step(result)}".rstrip()
