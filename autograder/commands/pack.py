"""Check the files that you hand in, zip them, and show their score on the public checks.

If a file is missing or does not compile, the zip is still written, and the exit status is 1.
"""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.arguments import Parser, add_assignment, add_code
from autograder.assignment import Assignment
from autograder.bundle import write_zip, zip_path
from autograder.course import Course
from autograder.errors import GraderFault, UsageError
from autograder.files import decode_text
from autograder.intake.choice import read_folder
from autograder.intake.entries import MEGABYTE, printable
from autograder.intake.search import match_file, with_own_suffix
from autograder.intake.submission import Submission
from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.judge.report import HIDDEN_NOTES, hand_note, next_step
from autograder.manifest import Manifest
from autograder.own_modules import TooManyModules, find_own_modules
from autograder.sandbox.staging import find_file
from autograder.source import compile_file, describe_error


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "pack")
    add_assignment(parser)
    add_code(parser)
    parser.add_argument("--out", type=zip_path, metavar="ZIP", help="default: NAME-submission.zip")
    options = parser.parse_args(argv)
    assignment = Assignment.load(course, options.assignment)
    manifest = assignment.manifest
    folder = options.code or assignment.student
    out = options.out or Path(f"{assignment.name}-submission.zip")
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder")

    submission = _read_code(assignment, folder)
    # Students save text files beside grader.py as often as beside the code.
    text_folders = [folder] if options.code else [folder, course.student, course.root]
    texts = _find_text_files(manifest, text_folders)
    files = dict(submission.files)
    for name, path in texts.items():
        files[with_own_suffix(name, path.name, manifest)] = path.read_bytes()
    write_zip(out, files)
    print(f"Wrote {out}, with {', '.join(files)}.")

    with TemporaryDirectory() as temporary:  # exactly the code that went into the zip
        packed = Path(temporary)
        submission.write(packed)
        errors = _compile_errors(packed, list(submission.files))
        for line in submission.problems + errors + _describe_text_files(manifest, texts, folder):
            print(line)
        print(_public_score(assignment, packed))
    return 1 if errors or submission.missing.keys() & manifest.files else 0


def _read_code(assignment: Assignment, folder: Path) -> Submission:
    """Take each file that `grade` would take. If one is missing, accept a similar name."""
    manifest = assignment.manifest
    with TemporaryDirectory() as chosen:
        for name in manifest.files:
            for path in _find_copies(name, manifest, folder):
                Path(chosen, path.name).write_bytes(path.read_bytes())
        submission = read_folder(Path(chosen), assignment)
    if submission.hold:
        raise UsageError(f"nothing was packed from {folder}: {' '.join(submission.problems)}")

    def read_module(name: str) -> bytes | None:
        path = find_file(folder, name, manifest.limits.file_kb)
        return path.read_bytes() if isinstance(path, Path) else None

    try:
        submission.files |= find_own_modules(manifest, submission.files, read_module)
    except TooManyModules as refusal:
        raise UsageError(f"nothing was packed from {folder}: {refusal}") from None
    return submission


def _find_copies(name: str, manifest: Manifest, folder: Path) -> list[Path]:
    """Return the file of exactly that name, or else those whose names stand for it."""
    if (folder / name).is_file():
        return [folder / name]
    copies = []
    for path in sorted(folder.glob("*")):
        match = match_file(path.name, manifest)
        if match and match.wanted == name and path.is_file():
            copies.append(path)
    return copies


def _find_text_files(manifest: Manifest, folders: list[Path]) -> dict[str, Path]:
    """Return the attachments and the partner file, each from the first folder that has it."""
    files = {}
    for name in manifest.text_files:
        for folder in folders:
            copies = _find_copies(name, manifest, folder)
            if len(copies) > 1:
                names = ", ".join(path.name for path in copies)
                raise UsageError(f"nothing was packed: {name} could be any of {names}; keep one")
            if copies:
                files[name] = copies[0]
                break
    return files


def _describe_text_files(manifest: Manifest, files: dict[str, Path], folder: Path) -> list[str]:
    lines = []
    for name in manifest.text_files:
        content = files[name].read_bytes() if name in files else b""
        text = " ".join(printable(decode_text(content)).split())
        max_mb = manifest.limits.answer_mb
        if name == manifest.partner_file:
            lines.append(f"{name} says: {text[:200]}" if text else f"No partner is in {name}.")
        elif not text:
            state = "empty" if name in files else f"missing from {folder}"
            lines.append(f"Warning: the assignment asks for {name}, which is {state}.")
        elif name in manifest.write_ups and len(content) > max_mb * MEGABYTE:
            lines.append(
                f"Warning: {files[name].name} is over {max_mb:g} MB, and will not be read."
            )
    return lines


def _compile_errors(folder: Path, names: list[str]) -> list[str]:
    errors = []
    for name in names:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                compile_file(folder / name)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            details = describe_error(error, ())
            errors.append(f"{name} does not compile, so it will earn nothing:\n{details}")
    return errors


def _public_score(assignment: Assignment, folder: Path) -> str:
    try:
        result = grade(Job(assignment, folder, hidden=False))
    except GraderFault as fault:
        return f"The grader itself failed, so there is no score. The zip is complete.\n{fault}"
    parts = ", ".join(f"{q.name} {q.score:g}/{q.max_score:g}" for q in result.questions)
    score = f"Public checks: {result.score:g}/{result.max_score:g} ({parts})."
    lines = [f"{score} {HIDDEN_NOTES[result.hidden_checks]}", hand_note(result), next_step(result)]
    return "\n".join(filter(None, lines))
