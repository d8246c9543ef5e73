"""What a result depends on. A saved one is reused just when none of that has changed.

Of the engine and its library, only the modules that grading can import count. They are found by
following import statements, those inside functions too, and every string that names a module.
To count a file too many only costs time, so each doubt is settled that way.
"""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path

import msgspec

from autograder.model.assignment import STORED_VALUES, Assignment
from autograder.model.manifest import EDITIONS
from autograder.sandbox.staging import map_folders, package_folder
from autograder.staff.folder.installed import Installed
from autograder.staff.publishing import project, selection
from autograder.staff.publishing.imports import Library, module_name
from autograder.staff.publishing.needs import grading_modules
from autograder.staff.writer import STATE
from autograder.submission.own_modules import imported_modules
from autograder.submission.source import decode_source

# No result depends on these files. The manifest counts as it was read, less its rubrics, and
# so do the hidden seed and its stored values.
_IRRELEVANT = ("*.md", "variants.toml", "assignment.toml", f"{EDITIONS}/*.toml", "hidden.toml")
_PAGES = (".html", ".css", ".js", ".ts")  # in the library, these only show a result
_PATH_PART = re.compile(r"""(?<=["'/\\])\w[^"'/\\\n]*(?=["'/\\])""")


def digest(named_contents: Iterable[tuple[str, bytes]]) -> str:
    """Hash some files, with their names."""
    whole = hashlib.sha256()
    for name, content in named_contents:
        whole.update(f"{name!a} {len(content)}\n".encode())
        whole.update(content)
    return whole.hexdigest()


def fingerprint(assignment: Assignment, *, confined: bool = True) -> str:
    """Hash what every result depends on, except installed packages and the install path."""
    return _Grading(assignment).fingerprint(confined)


class ResultKeys:
    """The keys under which results are saved. It caches what it looks up: make one for each run."""

    def __init__(self, assignment: Assignment, *, confined: bool) -> None:
        self._grading = _Grading(assignment)
        self._fingerprint = self._grading.fingerprint(confined)
        self._versions = cache(Installed().versions)
        self._brought_in = cache(self._look_up)
        # As in gymnasium.make("rlcourse.envs:rlcourse/Maze-v0"), which imports by a string.
        packages = "|".join(self._grading.packages)
        self._library_name = re.compile(rf"\b(?:{packages})(?:\.\w+){{1,9}}")
        self._for_checks = self._packages_among(self._grading.modules)

    def key(self, files: Mapping[str, bytes]) -> str:
        """Return the key of the code in `files`, which are named by their paths."""
        parts = (self._fingerprint, digest(sorted(files.items())), *self.dependencies(files))
        return digest([("key", "\n".join(parts).encode())])

    def dependencies(self, files: Mapping[str, bytes]) -> list[str]:
        """Describe what this code's result depends on, beyond the fingerprint and the code.

        That is each installed package that it or the checks need, as in "numpy 2.1.0", and each
        file of the library that only it imports. A package that is missing has no line.
        """
        own = {_top(module_name(path)) for path in files}
        lines = set(self._for_checks)
        for path, content in files.items():
            named = self._library_name.findall(decode_source(content))
            for module in {*imported_modules(path, content), *named}:
                if _top(module) not in own:
                    lines |= self._brought_in(module)
        return sorted(lines)

    def _look_up(self, module: str) -> set[str]:
        modules = self._grading.reachable(module) - self._grading.modules
        lines = self._packages_among(modules)
        for name, content in self._grading.library_files(modules):
            lines.add(f"{name} {digest([(name, content)])}")
        return lines

    def _packages_among(self, modules: Iterable[str]) -> set[str]:
        others = set(map(_top, modules)) - sys.stdlib_module_names - self._grading.packages.keys()
        return {line for name in others for line in self._versions(name)}


class _Grading:
    """The files and modules that grading any submission to an assignment uses."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self.packages = {name: package_folder(name) for name in selection.packages(assignment)}
        files: selection.Selection = {}
        # Nothing tells which parts of a course's own package are read, so all of it counts.
        self._course_packages: list[Path] = []
        for name, folder in self.packages.items():
            if name in project.program_packages():
                parts = set(folder.iterdir()) - {project.project_folder()}
                files |= selection.within(folder.parent, parts)
            else:
                self._course_packages.append(folder)
        self._library = Library(files, for_staff=())

    def fingerprint(self, confined: bool) -> str:
        assignment = self._assignment
        manifest, hidden_data = assignment.manifest.without_rubrics(), None
        if assignment.hidden_checks_present:
            hidden_data = assignment.hidden_seed(), assignment.hidden_values()
        # What is withheld follows from the course's other assignments too.
        facts = (manifest, assignment.withheld(), hidden_data, sys.version_info[:2], confined)
        contents = [("facts", msgspec.json.encode(facts))]
        contents += [(name, path.read_bytes()) for name, path in self._course_files]
        return digest([*contents, *self.library_files(self.modules)])

    @cached_property
    def modules(self) -> set[str]:
        # A launcher, such as pacman.py, leads to the demos, which grading never starts.
        roots = [layer.root for layer in self._assignment.course.layers]
        code = [path for _, path in self._course_files if path.parent not in roots]
        return grading_modules(self._assignment, self._library, code)

    def reachable(self, module: str) -> set[str]:
        return self._library.reachable([module], through_strings=True)

    def library_files(self, modules: set[str]) -> Iterator[tuple[str, bytes]]:
        for name, path in sorted(self._library.files(modules).items()):
            if path.suffix not in _PAGES:
                yield name, path.read_bytes()

    @cached_property
    def _course_files(self) -> list[tuple[str, Path]]:
        assignment = self._assignment
        manifest = assignment.manifest
        checks = [*assignment.check_folders, *assignment.hidden_folders]
        solutions = [assignment.solutions / name for name in manifest.files]
        shipped = assignment.shipped_paths()
        places = [*checks, *solutions, *shipped, *map_folders(assignment), *self._course_packages]
        places += _named_by_checks(assignment, checks)
        files = (file for place in places for file in _files_in(place))
        return [(name, path) for name, path in files if path != assignment.hidden / STORED_VALUES]


def _named_by_checks(assignment: Assignment, folders: list[Path]) -> list[Path]:
    """Return the files and folders at the course's root whose names a check or a setting has."""
    texts = [decode_source(path.read_bytes()) for each in folders for path in each.rglob("*.py")]
    texts.append(str(assignment.manifest.settings))
    names = {name for text in texts for name in _PATH_PART.findall(text)}
    roots = [layer.root for layer in assignment.course.layers]
    named = [path for root in roots for path in root.iterdir() if path.name in names]
    return sorted(path for path in named if not any(path.rglob(STATE)))  # each run changes a class


def _files_in(place: Path) -> Iterator[tuple[str, Path]]:
    for path in sorted(place.rglob("*")) if place.is_dir() else [place]:
        name = path.relative_to(place.parent)
        clutter = any(part.startswith((".", "__pycache__")) for part in name.parts)
        if path.is_file() and not clutter and not any(map(name.match, _IRRELEVANT)):
            yield name.as_posix(), path


def _top(module: str) -> str:
    return module.partition(".")[0]
