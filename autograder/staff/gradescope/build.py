"""The files of the autograder's zip.

library/  what student code may import. setup.sh copies it out, and locks the withheld modules.
course/   the public and hidden checks. They stay where only root can read them.
"""

from pathlib import Path

from autograder.authoring.generate import standalone_files
from autograder.model.assignment import STORED_VALUES, Assignment
from autograder.model.results import to_json
from autograder.staff.class_seed import seed_text
from autograder.staff.gradescope import SETTINGS_FILE, Settings
from autograder.staff.publishing import selection
from autograder.staff.publishing.project import dependencies
from autograder.support.bundle import read_script

SCRIPTS = ("setup.sh", "run_autograder")


def autograder_files(assignment: Assignment, settings: Settings) -> dict[str, bytes]:
    """Return the content of each file in the zip, by its name."""
    shipped, withheld = selection.shipped(assignment), selection.withheld(assignment)
    library = selection.library(assignment) | shipped
    checks = selection.public_checks(assignment) | selection.hidden_checks(assignment)
    course = selection.read(checks | shipped) | standalone_files(assignment)
    course |= _hidden_data(assignment)
    return {
        **{f"library/{name}": path.read_bytes() for name, path in library.items()},
        **{f"course/{name}": content for name, content in course.items()},
        **{name: read_script(Path(__file__).with_name(name)) for name in SCRIPTS},
        "requirements.txt": _lines(dependencies(assignment.course)),
        "withheld.txt": _lines([name for name, path in library.items() if path in withheld]),
        SETTINGS_FILE: to_json(settings),
    }


def _hidden_data(assignment: Assignment) -> dict[str, bytes]:
    """Return the seed in use and its stored values. The container has no solution to make them."""
    if not assignment.hidden_checks_present:
        return {}
    files = {assignment.seed_file: seed_text(assignment)}
    if values := assignment.hidden_values():
        files[assignment.hidden / STORED_VALUES] = values.encode()
    return {assignment.course.name_of(path): files[path] for path in files}


def _lines(items: list[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()
