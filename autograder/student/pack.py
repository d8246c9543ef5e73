"""Checking and zipping the files that a student hands in."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.manifest import Manifest
from autograder.submission.code_folder import edited_library, library_warnings
from autograder.submission.fingerprints import is_blank, is_untouched
from autograder.submission.own_modules import (
    TooManyModules,
    match_file,
    with_own_suffix,
)
from autograder.submission.reading import read_own_modules
from autograder.submission.source import compile_file, describe_error
from autograder.support.bundle import ORIGIN_FILE, Download, write_folder, write_zip
from autograder.support.errors import UsageError
from autograder.support.files import decode_text


class Packed(NamedTuple):
    names: list[str]
    code: dict[str, bytes]
    remarks: list[str]
    is_sound: bool  # no code file is missing, and each one compiles


def pack(assignment: Assignment, other_folder: Path | None, out: Path) -> Packed:
    """Zip the work in `other_folder`, or else in the student's own. No code of it is run."""
    manifest, course = assignment.manifest, assignment.course
    folder = other_folder or assignment.student
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder")

    sources: dict[str, Path] = {}
    for name in manifest.files:
        sources |= _find(assignment, [name], [assignment.folder_with(name, folder)])
    code = _read_code(assignment, sources, folder)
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


def _read_code(assignment: Assignment, sources: dict[str, Path], folder: Path) -> dict[str, bytes]:
    """Return the assignment's files, and the student's own modules that they import."""
    max_kb = assignment.manifest.limits.file_kb
    problems = [f"{name} is missing." for name in assignment.manifest.files if not sources]
    for path in sources.values():
        if path.stat().st_size > max_kb * 1024:
            problems.append(f"{path.name} is larger than the limit of {max_kb:g} kB.")
    if problems:
        raise UsageError(f"nothing was packed from {folder}: {' '.join(problems)}")

    code = {name: path.read_bytes() for name, path in sources.items()}
    try:
        return code | read_own_modules(assignment, folder, code)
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
def unpacked(code: dict[str, bytes]) -> Iterator[Path]:
    """Lay out exactly the code that went into the zip."""
    with TemporaryDirectory() as temporary:
        write_folder(Path(temporary), code)
        yield Path(temporary)


def _compile_errors(code: dict[str, bytes]) -> list[str]:
    errors = []
    with unpacked(code) as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in code:
            try:
                compile_file(folder / name)
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                details = describe_error(error, ())
                errors.append(f"{name} does not compile, so it will earn nothing:\n{details}")
    return errors
