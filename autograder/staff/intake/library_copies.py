"""Finding a student's own copies of library files, which are tried but never graded.

A copy has a short name, such as util.py, or it was edited in place, in our download:
rlcourse/classic/util.py. The copies that may have run together on their machine make one set.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path, PurePosixPath

from autograder.model.assignment import KIT_FOLDERS, Assignment
from autograder.sandbox.staging import package_folder
from autograder.staff.intake.search import Folder, Search
from autograder.staff.intake.submission import CopySet, Submission
from autograder.staff.publishing import project, selection
from autograder.submission.own_modules import (
    TooManyModules,
    follow_imports,
    imported_modules,
    is_course_module,
    is_library,
    top_name,
)
from autograder.submission.source import decode_source

MAX_SETS = 8  # each one costs a trial


class CopyFinder:
    """Gives a submission the sets of copies that differ from our files."""

    def __init__(self, assignment: Assignment, search: Search, submission: Submission) -> None:
        self._manifest, self._search, self._submission = assignment.manifest, search, submission
        self._packages = set(self._manifest.library.packages) & set(selection.packages(assignment))
        self._library = _library_files(*map(package_folder, sorted(self._packages)))
        self._ours = {*self._library.values(), *_launchers(assignment.course.root)}
        self._short_paths = self._reached_through_library()

    def add_sets(self, beside: set[Folder]) -> None:
        """Add each distinct set, or why it cannot be tried. The code lies in `beside`."""
        sets, untried = self._submission.copy_sets, self._submission.untried_copies
        try:
            for copies in self._all_sets(beside):
                if copies in sets:
                    continue
                if len(sets) == MAX_SETS:
                    untried.append(f"There are more than {MAX_SETS} versions.")
                    return
                sets.append(copies)
        except TooManyModules as refusal:
            untried.append(str(refusal))

    def _all_sets(self, beside: set[Folder]) -> Iterator[CopySet]:
        search = self._search
        in_place: dict[Folder, list[str]] = defaultdict(list)  # by the download's folder
        packages = search.module_folders("__init__.py")  # a util.py in there is another module
        for path in self._library:
            for root in search.module_folders(path):
                in_place[root].append(path)
                packages.add((*root, *PurePosixPath(path.casefold()).parent.parts))

        folders = {folder for path in self._short_paths for folder in search.module_folders(path)}
        near = [*sorted(beside), *sorted(each for each in folders - beside if len(each) <= 1)]
        yield from self._sets_in(near, self._short_paths, is_in_place=False)
        for root, paths in sorted(in_place.items()):
            yield from self._sets_in([root, *near], paths, is_in_place=True)
        for folder in sorted(folders - packages - set(near)):
            yield from self._sets_in([folder], self._short_paths, is_in_place=False)

    def _sets_in(
        self, folders: list[Folder], paths: list[str], *, is_in_place: bool
    ) -> Iterator[CopySet]:
        """Yield the first version of each of `paths`, then the second, and so on."""
        manifest = self._manifest
        versions: dict[str, list[bytes | None]] = {}

        def is_wanted(name: str) -> bool:
            is_copy = name in self._packages if is_in_place else is_course_module(name, manifest)
            return is_copy or not is_library(name, manifest)

        def read(path: str) -> bytes | None:
            if not is_wanted(top_name(path)):
                return None
            if path not in versions:
                versions[path] = self._versions(path, folders)
            return versions[path][min(rank, len(versions[path]) - 1)]

        for rank in count():
            copies = {path: content for path in paths if (content := read(path)) is not None}
            if copies:
                code = self._submission.files | copies
                yield copies | follow_imports(manifest, code, read, is_wanted)
            if all(len(each) <= rank + 1 for each in versions.values()):
                return

    def _versions(self, path: str, folders: list[Folder]) -> list[bytes | None]:
        """Return a module's distinct versions, the likeliest first. None stands for our own."""
        files = [file for file in self._search.module_files(path) if file.folder in folders]
        files.sort(key=lambda file: (folders.index(file.folder), len(file.path), file.path))
        files.sort(key=lambda file: self._submission.upload.time_of(file.path), reverse=True)
        by_text: dict[str, bytes | None] = {}
        for file in files:
            content = self._search.read_unknown(file)
            if content is None:
                self._submission.untried_copies.append(f"{file.path} could not be read.")
                continue
            text = _text(content)
            by_text.setdefault(text, None if self._is_ours(path, text) else content)
        return list(by_text.values()) or [None]

    def _is_ours(self, path: str, text: str) -> bool:
        if path in self._library:
            return text == self._library[path]
        return text in self._ours and is_course_module(path.removesuffix(".py"), self._manifest)

    def _reached_through_library(self) -> list[str]:
        """Name the course's modules that the code imports, and those that these import.

        `from game import *` gives the names of `util` too.
        """
        names: set[str] = set()
        waiting = [m for file in self._submission.files.items() for m in imported_modules(*file)]
        while waiting:
            name = waiting.pop()
            if name not in names and is_course_module(name, self._manifest):
                names.add(name)
                for path, text in self._library.items():
                    if path.endswith(f"/{name}.py"):
                        waiting += _names_imported(path, text)
        return sorted({f"{name}.py" for name in names} - set(self._manifest.files))


@cache
def _library_files(*packages: Path) -> dict[str, str]:
    """Return the text of each module, by its path in a download. No student's code uses a check."""
    return {
        path.relative_to(package.parent).as_posix(): _text(path.read_bytes())
        for package in packages
        for path in sorted(package.rglob("*.py"))
        if path.relative_to(package).parts[0] not in KIT_FOLDERS
    }


@cache
def _launchers(course: Path) -> list[str]:
    """Return the texts of the scripts in a download. One such as pacman.py has a module's name."""
    folders = (course, project.project_folder())
    return [_text(path.read_bytes()) for folder in folders for path in folder.glob("*.py")]


@cache
def _names_imported(path: str, text: str) -> list[str]:
    """Return the last name of each import: `util`, for rlcourse.classic.util."""
    return [module.rpartition(".")[2] for module in imported_modules(path, text.encode())]


def _text(content: bytes) -> str:
    return decode_source(content).rstrip()
