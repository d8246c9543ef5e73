"""The files of the autograder's zip.

library/  what student code may import. setup.sh copies it out, and locks the withheld modules.
course/   the public and hidden checks. They stay where only root can read them.
"""

from pathlib import Path

from autograder.assignment import Assignment
from autograder.authoring.generate import standalone_files
from autograder.bundle import read_script
from autograder.results import to_json
from autograder.staff.gradescope import SETTINGS_FILE, Settings
from autograder.staff.publishing import selection
from autograder.staff.publishing.project import dependencies

SCRIPTS = ("setup.sh", "run_autograder")


def autograder_files(assignment: Assignment, settings: Settings) -> dict[str, bytes]:
    """Return the content of each file in the zip, by its name."""
    shipped, withheld = selection.shipped(assignment), selection.withheld(assignment)
    library = selection.library(assignment) | shipped
    public = selection.checks(assignment, assignment.course.public)
    hidden = selection.checks(assignment, assignment.course.hidden)
    course = selection.read(public | hidden | shipped) | standalone_files(assignment)
    return {
        **{f"library/{name}": path.read_bytes() for name, path in library.items()},
        **{f"course/{name}": content for name, content in course.items()},
        **{name: read_script(Path(__file__).with_name(name)) for name in SCRIPTS},
        "requirements.txt": _lines(dependencies(assignment.course)),
        "withheld.txt": _lines([name for name, path in library.items() if path in withheld]),
        SETTINGS_FILE: to_json(settings),
    }


def _lines(items: list[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()
