"""Check the files that you hand in, zip them, and show their score on the public checks.

If a file is missing or does not compile, the zip is still written, and the exit status is 1.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from autograder.arguments import Parser, add_assignment, add_code
from autograder.assignment import Assignment
from autograder.bundle import ORIGIN_FILE, Download, write_folder, write_zip, zip_path
from autograder.code_folder import code_folder, edited_library, library_warnings
from autograder.commands.restore import History
from autograder.course import Course
from autograder.errors import GraderFault, UsageError
from autograder.files import decode_text
from autograder.fingerprints import is_blank, is_untouched
from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.judge.report import HIDDEN_NOTES, hand_note, next_step
from autograder.manifest import Manifest
from autograder.own_modules import TooManyModules, find_own_modules, match_file, with_own_suffix
from autograder.points import show_score
from autograder.sandbox.staging import find_file
from autograder.source import compile_file, describe_error


class Packed(NamedTuple):
    names: list[str]
    code: dict[str, bytes]
    remarks: list[str]
    is_sound: bool  # no code file is missing, and each one compiles


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "pack")
    add_assignment(parser)
    add_code(parser)
    parser.add_argument("--out", type=zip_path, metavar="ZIP", help="default: NAME-submission.zip")
    options = parser.parse_args(argv)
    assignment = Assignment.load(course, options.assignment)
    out = options.out or Path(f"{assignment.name}-submission.zip")
    packed = pack(assignment, options.code and code_folder(assignment, options.code), out)
    print(f"Wrote {out}, with {', '.join(packed.names)}.", *packed.remarks, sep="\n")
    print(_public_score(assignment, packed.code))
    if not options.code:
        history = History(assignment)
        with suppress(OSError):
            history.save()
        for line in history.warnings():
            print(line)
    return 0 if packed.is_sound else 1


def pack(assignment: Assignment, other_folder: Path | None, out: Path) -> Packed:
    """Zip the work in `other_folder`, or else in the student's own. No code of it is run."""
    manifest, course = assignment.manifest, assignment.course
    folder = other_folder or assignment.student
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder")

    sources: dict[str, Path] = {}
    for name in manifest.files:
        sources |= _find(assignment, [name], [assignment.folder_with(name, folder)])
    code = _read_code(manifest, sources, folder)
    # Students save text files beside grader.py as often as beside the code.
    text_folders = [folder] if other_folder else [folder, course.student, course.root]
    texts = _find(assignment, manifest.text_files, text_folders)
    files = dict(code)
    for name, path in texts.items():
        files[with_own_suffix(name, path.name, manifest)] = path.read_bytes()
    library = edited_library(assignment)  # never graded, but the staff can then see the change
    write_zip(out, files | library | _origin(course))

    errors = _compile_errors(code)
    remarks = [*_describe_code(assignment, sources), *errors]
    remarks += [*_describe_text_files(manifest, texts, folder), *library_warnings(library)]
    return Packed(list(files), code, remarks, not errors and len(sources) == len(manifest.files))


def _origin(course: Course) -> dict[str, bytes]:
    """Return the file that names this download. A damaged record must not stop the hand-in."""
    with suppress(UsageError):
        if download := Download.at(course.root):
            return {ORIGIN_FILE: f"{download}\n".encode()}
    return {}


def _find(assignment: Assignment, names: list[str], folders: list[Path]) -> dict[str, Path]:
    """Return the one file that stands for each name, where there is any."""
    manifest, found = assignment.manifest, {}

    def rank(name: str, path: Path, certain: bool) -> tuple[int, ...]:
        has_work = not is_untouched(assignment.public, name, path.read_bytes())
        is_graded = name in manifest.files and path.name == name  # `grade` takes no other
        return is_graded, has_work, -folders.index(path.parent), path.name == name, certain

    for name in names:
        ranks = {}
        for path in sorted({path for folder in folders for path in folder.glob("*")}):
            match = match_file(path.name, manifest)
            if match and match.wanted == name and path.is_file():
                ranks[path] = rank(name, path, match.certain)
        best = [path for path in ranks if ranks[path] == max(ranks.values())]
        if len({path.read_bytes() for path in best}) > 1:
            raise UsageError(
                f"nothing was packed: {len(best)} different files could be {name}:"
                f" {', '.join(path.name for path in best)}. Keep one"
            )
        if best:
            found[name] = best[0]
    return found


def _read_code(manifest: Manifest, sources: dict[str, Path], folder: Path) -> dict[str, bytes]:
    """Return the assignment's files, and the student's own modules that they import."""
    max_kb = manifest.limits.file_kb
    problems = [f"{name} is missing." for name in manifest.files if not sources]
    for path in sources.values():
        if path.stat().st_size > max_kb * 1024:
            problems.append(f"{path.name} is larger than the limit of {max_kb:g} kB.")
    if problems:
        raise UsageError(f"nothing was packed from {folder}: {' '.join(problems)}")

    def read_module(name: str) -> bytes | None:
        path = find_file(folder, name, max_kb)
        return path.read_bytes() if isinstance(path, Path) else None

    code = {name: path.read_bytes() for name, path in sources.items()}
    try:
        return code | find_own_modules(manifest, code, read_module)
    except TooManyModules as refusal:
        raise UsageError(f"nothing was packed from {folder}: {refusal}") from None


def _describe_code(assignment: Assignment, sources: dict[str, Path]) -> Iterator[str]:
    for name in assignment.manifest.files:
        if name not in sources:
            yield f"{name} is missing."
        elif is_untouched(assignment.public, name, sources[name].read_bytes()):
            yield f"{name} is the stub, unedited."
        elif sources[name].name != name:
            yield f"{sources[name].name} was taken as {name}."


def _describe_text_files(manifest: Manifest, files: dict[str, Path], folder: Path) -> Iterator[str]:
    max_mb = manifest.limits.answer_mb
    for name in manifest.text_files:
        content = files[name].read_bytes() if name in files else b""
        text = " ".join(decode_text(content).split())
        if name == manifest.partner_file:
            yield f"{name} says: {text[:200]}" if text else f"No partner is in {name}."
        elif name not in files:
            yield f"Warning: the assignment asks for {name}, which is missing from {folder}."
        elif is_blank(content):
            state = "still the template" if text else "empty"
            yield f"Warning: the assignment asks for {name}, which is {state}."
        elif name in manifest.write_ups and len(content) > max_mb * 2**20:
            yield f"Warning: {files[name].name} is over {max_mb:g} MB, and will not be read."


@contextmanager
def _unpacked(code: dict[str, bytes]) -> Iterator[Path]:
    """Lay out exactly the code that went into the zip."""
    with TemporaryDirectory() as temporary:
        write_folder(Path(temporary), code)
        yield Path(temporary)


def _compile_errors(code: dict[str, bytes]) -> list[str]:
    errors = []
    with _unpacked(code) as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in code:
            try:
                compile_file(folder / name)
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                details = describe_error(error, ())
                errors.append(f"{name} does not compile, so it will earn nothing:\n{details}")
    return errors


def _public_score(assignment: Assignment, code: dict[str, bytes]) -> str:
    try:
        with _unpacked(code) as folder:
            result = grade(Job(assignment, folder, hidden=False))
    except GraderFault as fault:
        return f"The grader itself failed, so there is no score. The zip is complete.\n{fault}"
    parts = ", ".join(f"{q.name} {show_score(q.score, q.max_score)}" for q in result.questions)
    score = f"Public checks: {show_score(result.score, result.max_score)} ({parts})."
    lines = [f"{score} {HIDDEN_NOTES[result.hidden_checks]}", hand_note(result), next_step(result)]
    return "\n".join(filter(None, lines))
