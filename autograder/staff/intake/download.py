"""Opening a class's download, and finding the level at which each entry is one student's."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from autograder.model.assignment import Assignment
from autograder.staff.archives import (
    ARCHIVE,
    Entry,
    Refused,
    SizeLimit,
    Unreadable,
    list_archive,
    list_folder,
    reading,
    temporary_copy,
)
from autograder.staff.intake.choice import read_submission
from autograder.staff.intake.submission import Submission
from autograder.staff.lms import fetched
from autograder.staff.lms.layouts import group_entries
from autograder.staff.lms.uploads import Bundle, Contents, group_folders
from autograder.submission.own_modules import match_name
from autograder.support.errors import UsageError

MAX_WRAPPERS = 4

_SECTION = re.compile(
    r"(section|tutorial|recitation|discussion|cohort|(?P<short>sec|lab|class))"
    r"(?P<gap>[ _-]*)([a-z]|[a-z]?\d+[a-z]?)",
    re.IGNORECASE,
)


class Download:
    """A class's submissions. Iterating reads them one at a time, in the order of `uploads`."""

    def __init__(
        self, contents: Contents, assignment: Assignment, fetch: fetched.Fetch | None = None
    ) -> None:
        self.fetch = fetch  # all else that Canvas told, if `fetch` made this download
        self.layout = contents.layout
        self.strays = contents.strays  # entries that belong to no student
        self.uploads = [bundle.upload for bundle in contents.bundles]
        self._bundles = list(contents.bundles)
        self._assignment = assignment

    def __len__(self) -> int:
        return len(self.uploads)

    def __iter__(self) -> Iterator[Submission]:
        return map(self.read, range(len(self)))

    def read(
        self, number: int, picks: Collection[str] = (), *, for_trials: bool = True
    ) -> Submission:
        """Read one upload. `picks` are the paths to prefer among several copies of a file."""
        upload, entries = self._bundles[number]
        named = zip(upload.entries, entries, strict=True)
        return read_submission(self._assignment, upload, named, picks, for_trials=for_trials)


@contextmanager
def open_download(path: Path, assignment: Assignment) -> Iterator[Download]:
    """Open a download from an LMS or from Gradescope, or one with a folder for each student."""
    if not path.exists():
        raise UsageError(f"there is no {path}")
    with ExitStack() as stack:
        try:
            with reading():
                if path.is_dir():
                    top = list_folder(path, follow_links=True)
                else:
                    top = list_archive(stack.enter_context(path.open("rb")), stack, None)
        except Unreadable:
            raise UsageError(f"{path} is not a folder or a whole zip that can be read") from None
        # Only at the top, since a student could hand in a listing with times of their own.
        if fetch := fetched.read_fetch(top, path):
            contents = fetched.read_download(fetch, top)
        else:
            contents = _StudentFinder(assignment, stack).find(top)
        if not contents.bundles:
            raise UsageError(
                f"{path} holds no submissions: expected a download from Canvas, Moodle,"
                " Blackboard, Brightspace or Gradescope, or a folder or zip for each student"
            )
        yield Download(contents, assignment, fetch)


class _StudentFinder:
    """Tells students' folders from the folders around them: wrappers and sections."""

    def __init__(self, assignment: Assignment, stack: ExitStack) -> None:
        self._assignment, self._stack = assignment, stack

    def find(self, top: list[Entry]) -> Contents:
        entries = top
        outside: list[str] = []
        for _ in range(MAX_WRAPPERS):
            contents = group_entries(entries)
            is_class = contents.layout != "folders" or self._has_several_students(contents)
            if is_class or self._is_one_section(contents):
                return self._open_sections(contents._replace(strays=contents.strays + outside))
            containers = [entry for entry in entries if entry.is_container]
            if len(containers) != 1 or containers[0].children is None:
                break
            entries = self._children(containers[0])
            outside += contents.strays
        return self._open_sections(group_folders(top))

    def _is_one_section(self, contents: Contents) -> bool:
        bundles = contents.bundles
        is_named = len(bundles) == 1 and _is_surely_section(bundles[0])
        return is_named and self._look_inside(bundles[0]) is not None

    def _open_sections(self, contents: Contents) -> Contents:
        """Replace each folder that holds a section of the class by the students in it."""
        insides = {}
        for key, bundle in enumerate(contents.bundles):
            if bundle.upload.layout == "folders" and (inside := self._look_inside(bundle)):
                insides[key] = inside
        sections = [key for key in insides if _is_named_section(contents.bundles[key])]
        if _names_differ(insides.values()):
            full = sum(self._has_several_students(inside) for inside in insides.values())
            if 2 * full > len(contents.bundles):
                sections = list(insides)
        if not any(self._has_several_students(insides[key]) for key in sections):
            sections = [key for key in sections if _is_surely_section(contents.bundles[key])]
        layout, strays = contents.layout, list(contents.strays)
        bundles = [bundle for key, bundle in enumerate(contents.bundles) if key not in sections]
        for section in (insides[key] for key in sections):
            bundles += section.bundles
            strays += section.strays
            if section.layout != "folders":
                layout = section.layout
        return Contents(layout, bundles, strays)

    def _look_inside(self, bundle: Bundle) -> Contents | None:
        """Read a folder as a section, unless it has code of its own."""
        folder = bundle.entries[0]
        if len(bundle.entries) > 1 or (folder.is_archive and not _is_named_section(bundle)):
            return None
        children, prefix = self._children(folder), f"{folder.name}/"
        if len(children) == 1 and children[0].name == ARCHIVE.sub("", folder.name):
            children, prefix = self._children(children[0]), f"{prefix}{children[0].name}/"
        if any(child.name == ".git" for child in children):  # a clone is one submission
            return None
        inside = group_entries(children, prefix)
        for path in inside.strays:
            if match_name(path.removeprefix(prefix), self._assignment.manifest.files):
                return None
        return inside if inside.bundles else None

    def _children(self, entry: Entry) -> list[Entry]:
        try:
            with reading():
                if entry.children:
                    return entry.children()
                if entry.is_archive:
                    with entry.stream() as stream:
                        packed = temporary_copy(stream, self._stack, SizeLimit())
                    return list_archive(packed, self._stack, SizeLimit())
        except (Unreadable, Refused):
            pass  # it is reported when it is read as one student's work
        return []

    def _has_several_students(self, contents: Contents) -> bool:
        """Tell a class from the folders of one student's project."""
        if len(contents.bundles) < 2:
            return False
        with_code = 0
        for submission in Download(contents, self._assignment):
            if submission.hold != "no files":
                with_code += 1
            if with_code == 2:
                return True
        return False


def _is_named_section(bundle: Bundle) -> bool:
    return _SECTION.fullmatch(bundle.upload.label) is not None


def _is_surely_section(bundle: Bundle) -> bool:
    """Lab 2 is a section even if it holds one student, but labs or sec2 may be a login."""
    match = _SECTION.fullmatch(bundle.upload.label)
    return match is not None and bool(match["gap"] or not match["short"])


def _names_differ(folders: Iterable[Contents]) -> bool:
    """Sections hold different names. Projects repeat the same ones, such as "student" or "old"."""
    names = []
    for folder in folders:
        names += [bundle.upload.label for bundle in folder.bundles]
    return len(set(names)) > 0.75 * len(names)
