"""What the workspace holds of the course: the students' download, and what the page shows of it."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from autograder.authoring.stubs import make_stubs
from autograder.model.assignment import Assignment
from autograder.staff.publishing import selection, welcome
from autograder.staff.publishing.imports import Library
from autograder.staff.publishing.needs import FOR_STAFF
from autograder.staff.publishing.release import Release
from autograder.workspace_hooks import library_hooks

_BROWSER_MODULES = ("autograder.browser.session", "autograder.browser.bytecode")
_READABLE = (".py", ".md", ".txt", ".toml", ".lay", ".grid", ".floor")


def release_for_browser(assignment: Assignment) -> Release:
    """Return the download with the browser's Python added, so that one leak check covers both."""
    release = Release(assignment)
    allowed = selection.without(selection.library(assignment), selection.left_out(assignment))
    library = Library(allowed, FOR_STAFF)
    hooks = [module.__name__ for module in library_hooks(assignment)]
    added = library.files(library.reachable([*_BROWSER_MODULES, *hooks]))
    release.files = selection.read(added) | release.files
    return release


def describe(assignment: Assignment, files: Mapping[str, bytes]) -> dict[str, object]:
    """Return what the page needs to know before Python has loaded."""
    manifest = assignment.manifest
    starts = make_stubs(assignment) | welcome.write_up_templates(assignment)
    if manifest.partner_file:
        starts[manifest.partner_file] = ""
    return {
        "name": assignment.name,
        "label": assignment.label,
        "title": manifest.title,
        "starts": starts,
        "partnerFile": manifest.partner_file,
        "questions": [
            {"name": question.name, "title": question.title, "checks": list(question.checks)}
            for question in manifest.checked_questions
        ],
        "library": list(teaching_files(assignment, files)),
    }


def teaching_files(assignment: Assignment, files: Mapping[str, bytes]) -> dict[str, str]:
    """Return the texts that students can open but not change, the most useful first."""
    hooks = {module.__name__.partition(".")[0]: module for module in library_hooks(assignment)}
    folders: list[str] = []
    for package in assignment.manifest.library.packages:
        folders += hooks[package].TEACHING_FOLDERS if package in hooks else [package]
    texts = {}
    for folder in (*folders, "test_cases/public"):
        for path in sorted(map(PurePosixPath, files)):
            if path.is_relative_to(folder) and path.suffix in _READABLE:
                texts[str(path)] = files[str(path)].decode(errors="replace")
    return texts


def view_files(assignment: Assignment) -> dict[str, bytes]:
    """Return the library's page for demos, if it has one."""
    files: dict[str, bytes] = {}
    for hooks in library_hooks(assignment):
        files |= hooks.page_files()
    return files
