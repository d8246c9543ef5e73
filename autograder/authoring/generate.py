"""Files that are made, not written: stubs, stored values, a first seed, and an edition's own."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from autograder.authoring.editions import handout_text
from autograder.authoring.stubs import make_stubs, runnable
from autograder.authoring.variants import failures
from autograder.judge.cases import new_seed
from autograder.judge.job import Job
from autograder.judge.separate import grade_separately
from autograder.model.assignment import HANDOUT, STORED_VALUES, Assignment
from autograder.model.course import MANIFEST
from autograder.model.manifest import FULL
from autograder.submission.fingerprints import (
    FILE_NAME,
    is_stub,
    with_fingerprints,
    without_run_button,
    write_fingerprints,
)
from autograder.submission.source import read_source
from autograder.support.errors import UsageError
from autograder.support.files import write_atomically


def stale_stubs(assignment: Assignment) -> dict[Path, str]:
    """Return today's stub for each file in student/ that differs from it. Refuse an edited one."""
    stale = {}
    for name, stub in make_stubs(assignment).items():
        path = assignment.student / name
        if not path.is_file():
            stale[path] = runnable(stub, path, assignment.course)
        elif (text := without_run_button(read_source(path))) != stub:
            if not is_stub(assignment.public, name, text):
                raise UsageError(
                    f"{path} has been edited; move it away to get a fresh stub."
                    f" A change that students should get belongs in solutions/{name}"
                )
            stale[path] = runnable(stub, path, assignment.course)
    return stale


def write_stubs(assignment: Assignment) -> list[Path]:
    """Bring the stubs up to date and return those that changed."""
    stale = stale_stubs(assignment)
    for path, stub in stale.items():
        write_atomically(path, stub.encode())
    stubs: dict[str, str] = {}
    for edition in assignment.editions():
        for name, stub in make_stubs(edition).items():
            if stub not in stubs.values():
                stubs[f"{edition.manifest.edition}/{name}".removeprefix(f"{FULL}/")] = stub
    return [*stale, *write_fingerprints(assignment.public, stubs)]


def write_first_seed(assignment: Assignment) -> list[Path]:
    """Give hidden checks that have no seed one that cannot be guessed, and return its file."""
    path = assignment.seed_file
    needs_seed = assignment.manifest.has_hidden_checks or assignment.hidden_checks_present
    if path.exists() or not needs_seed or not assignment.hidden.is_dir():
        return []
    write_atomically(path, f'seed = "{new_seed()}"\n'.encode())
    return [path]


def record_values(assignment: Assignment) -> list[Path]:
    """Store what the solution returns to the checks that ask for it. Return the changed files."""
    assignment = assignment.in_edition(FULL)
    paths = [folder / STORED_VALUES for folder in (assignment.public, assignment.hidden)]
    before = {path: path.read_bytes() for path in paths if path.is_file()}
    result = grade_separately(Job(assignment, assignment.solutions, record=True))
    if lost := failures(result):
        raise UsageError(f"the solution of {assignment.name} fails {lost}")
    return [path for path in paths if path.is_file() and path.read_bytes() != before.get(path)]


def standalone_files(assignment: Assignment) -> dict[str, bytes]:
    """Return a manifest, a handout and a stubs.json that need no other file of the course.

    They replace the originals wherever the assignment is published.
    """
    manifest = assignment.manifest.without_rubrics()
    stubs = make_stubs(assignment) if assignment.solutions.is_dir() else {}
    files = {FILE_NAME: with_fingerprints(assignment.public_folders, stubs)}
    if len(assignment.edition_names()) > 1 or manifest.checks_from:
        questions = [replace(question, same_as=None, text="") for question in manifest.questions]
        whole = replace(manifest, edition=FULL, questions=questions)
        files[MANIFEST] = msgspec.toml.encode(_without_none(msgspec.to_builtins(whole)))
    if handout := handout_text(assignment):
        files[HANDOUT] = handout.encode()
    folder = assignment.course.name_of(assignment.public)
    return {f"{folder}/{name}": content for name, content in files.items()}


def _without_none(value: object) -> object:
    """TOML has no None, so such a key is left out."""
    if isinstance(value, dict):
        return {key: _without_none(item) for key, item in value.items() if item is not None}
    return list(map(_without_none, value)) if isinstance(value, list) else value
