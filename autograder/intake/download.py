"""Opening a class's download, or one student's folder."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from autograder.assignment import Assignment
from autograder.errors import UsageError
from autograder.intake.choice import Chooser
from autograder.intake.entries import UNREADABLE, Entry, list_archive, list_folder
from autograder.intake.layouts import Sorting, sort_lms, sort_plain
from autograder.intake.names import is_clutter
from autograder.intake.submission import Submission, Submitter, Upload

MAX_WRAPPERS = 4


class Download:
    """A class's submissions. Iterating reads them one at a time, in the order of `uploads`."""

    def __init__(self, sorting: Sorting, chooser: Chooser) -> None:
        self.layout = sorting.layout
        self.strays = sorting.strays  # entries that are nobody's
        self.uploads = [bundle.upload for bundle in sorting.bundles.values()]
        self._bundles, self._chooser = sorting.bundles.values(), chooser

    def __len__(self) -> int:
        return len(self.uploads)

    def __iter__(self) -> Iterator[Submission]:
        for upload, entries in self._bundles:
            yield self._chooser.read(upload, zip(upload.entries, entries, strict=True))


@contextmanager
def open_download(
    path: Path, assignment: Assignment, preferred: Collection[str] = ()
) -> Iterator[Download]:
    """Open a folder or zip: from Canvas, Moodle or Gradescope, or with a folder or zip a student.

    `preferred` holds paths, as the problems spell them, that win over rival copies of a file.
    """
    if not path.exists():
        raise UsageError(f"there is no {path}")
    with ExitStack() as stack:
        try:
            if path.is_dir():
                top = list_folder(path, follow_links=True)
            else:
                top = list_archive(stack.enter_context(path.open("rb")), stack, None)
        except UNREADABLE:
            raise UsageError(f"{path} is not a folder or a whole zip that can be read") from None
        chooser = Chooser(assignment, preferred)
        download = Download(_recognise(top, chooser), chooser)
        if not download:
            raise UsageError(
                f"{path} holds no submissions: expected a download from Canvas, Moodle or"
                " Gradescope, or a folder or zip for each student"
            )
        yield download


def read_folder(folder: Path, assignment: Assignment) -> Submission:
    """Find the assignment's files anywhere in one student's folder."""
    upload = Upload("folders", [Submitter(folder.name)])
    whole = Entry("", children=partial(list_folder, folder))
    return Chooser(assignment).read(upload, [("", whole)])


def _recognise(top: list[Entry], chooser: Chooser) -> Sorting:
    """Sort the entries, looking through any folders that only wrap the class."""
    level = top
    outside: list[str] = []
    for _ in range(MAX_WRAPPERS):
        sorting = sort_lms(level) or sort_plain(level)
        if sorting.layout != "folders" or _holds_several(sorting, chooser):
            sorting.strays += outside
            return sorting
        folders = [entry for entry in level if entry.children and not is_clutter(entry.name)]
        if len(sorting.bundles) != 1 or len(folders) != 1:
            break
        assert folders[0].children
        level = folders[0].children()
        outside += sorting.strays
    return sort_plain(top)


def _holds_several(sorting: Sorting, chooser: Chooser) -> bool:
    """Tell a class from the folders of one student's project."""
    real = (s for s in Download(sorting, chooser) if s.hold != "no files")
    return len(sorting.bundles) > 1 and all(next(real, None) for _ in range(2))
