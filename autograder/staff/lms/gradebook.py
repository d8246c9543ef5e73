"""An LMS's gradebook export, and the column in it that one assignment fills."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from autograder.assignment import Assignment
from autograder.errors import UsageError
from autograder.staff.lms import blackboard, brightspace, canvas, moodle
from autograder.staff.lms.export import Column, Export, read_number
from autograder.staff.roster.people import Person
from autograder.staff.roster.tables import HeaderTest, Table, plain, read_table

_EXAMPLES = {
    "Canvas": "Project 3 (5512)",
    "Blackboard": "Project 3 [Total Pts: 45] |664617",
    "Brightspace": "Project 3 Points Grade <Numeric MaxPoints:45>",
}


@dataclass(frozen=True)
class Gradebook:
    """One assignment's part of an export."""

    export: Export
    column: Column

    @property
    def lms(self) -> str:
        return self.export.lms

    @property
    def rows(self) -> dict[Person, list[str]]:
        return self.export.rows

    @property
    def locked(self) -> set[Person]:
        return self.export.locked

    @property
    def unsubmitted(self) -> dict[Person, str]:
        return self.export.unsubmitted

    @property
    def max_score(self) -> float | None:
        return read_number(self.column.points)

    @property
    def title(self) -> str:
        return self.export.heading[0][self.column.place]

    @property
    def excused(self) -> list[Person]:
        """The students who need no grade."""
        return list(filter(self.exemption, self.rows))

    def factor(self, points: float, scale: bool | None) -> float | None:
        """Return what converts a score out of `points`. None means that the staff must choose."""
        if not self.max_score or self.max_score == points or scale is False:
            return 1
        return self.max_score / points if scale else None

    def current(self, person: Person) -> float | None:
        """Return the grade that the gradebook has now."""
        return read_number(self.rows[person][self.column.place])

    def exemption(self, person: Person) -> str | None:
        """Return why the student needs no grade, if the gradebook says so."""
        return self.export.exemption(person, self.column)

    def filled(self, grades: Mapping[Person, float]) -> str:
        """Return the file to import."""
        return self.export.import_file({self.column: grades})


def read_gradebook(path: Path, assignment: Assignment, column: str | None = None) -> Gradebook:
    """Read an export. `column` names the column to fill, where its title does not tell."""
    export = read_export(path, column)
    if export.lms == "Moodle":
        return Gradebook(export, export.columns[0])
    return Gradebook(export, find_column(export, assignment, column, str(path), "--column"))


def read_export(path: Path, moodle_column: str | None = None) -> Export:
    """Read the export of any LMS. `moodle_column` names the grade's column in a worksheet."""
    readers: list[tuple[HeaderTest, Callable[[Table], Export]]] = [
        (blackboard.is_header, blackboard.read_export),
        (brightspace.is_header, brightspace.read_export),
        (canvas.is_header, canvas.read_export),
        # A worksheet is known only by its shape, so it comes last.
        (moodle.is_header, lambda table: moodle.read_export(table, moodle_column)),
    ]
    for is_header, read in readers:
        if table := read_table(path, is_header):
            export = read(table)
            if not export.rows:
                raise UsageError(f"{path} lists no students")
            return export
    raise UsageError(
        f"{path} is not a gradebook export of Canvas (Student, ID, ...), Blackboard or Brightspace,"
        " or a Moodle grading worksheet (with Identifier first); a plain class list goes after"
        " --roster"
    )


def find_column(
    export: Export, assignment: Assignment, wanted: str | None, where: str, option: str
) -> Column:
    """Return the column called `wanted`, or else the one with the assignment's title.

    An export's only column is no exception: it may be for other work that is not graded yet.
    For messages, `where` names the export, and `option` is how the user can name a column.
    """
    header = export.heading[0]
    if not export.columns:
        raise UsageError(f"{where} has no assignment's column, such as {_EXAMPLES[export.lms]!r}")
    names = set(map(plain, [wanted] if wanted else [assignment.manifest.title, assignment.name]))
    exact, partial = [], []
    for column in export.columns:
        if names & {plain(header[column.place]), plain(column.title), column.id}:
            exact.append(column)
        if names & _phrases(column.title):
            partial.append(column)
    found = exact or partial
    if len(found) != 1:
        choices = ", ".join(repr(header[column.place]) for column in found or export.columns)
        raise UsageError(f"{where}: name the column to fill with {option}, from: {choices}")
    [column] = found
    if column.problem:
        raise UsageError(f"{where}: {header[column.place]!r} cannot be filled: {column.problem}")
    return column


def _phrases(title: str) -> set[str]:
    """Return each run of whole words, so that "Lab 1" is not found in "Lab 12"."""
    parts = re.findall(r"[^\W_]+", title.casefold())
    return {"".join(parts[start:end]) for start, end in combinations(range(len(parts) + 1), 2)}
