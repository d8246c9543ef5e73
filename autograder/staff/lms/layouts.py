"""Telling which LMS a download comes from."""

from autograder.staff.archives import Entry
from autograder.staff.lms import blackboard, brightspace, canvas, gradescope, moodle
from autograder.staff.lms.uploads import Contents, group_folders

# Canvas's names are the easiest to meet by chance, so they come last.
SYSTEMS = (gradescope, moodle, brightspace, blackboard, canvas)


def group_entries(entries: list[Entry], prefix: str = "") -> Contents:
    """Group entries by an LMS's layout if they have one, and otherwise by folder."""
    for lms in SYSTEMS:
        contents: Contents | None = lms.read_download(entries)
        if contents:
            return contents
    return group_folders(entries, prefix)
