"""An LMS's gradebook export, and the column in it that one assignment fills."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from autograder.model.assignment import Assignment
from autograder.staff.lms import blackboard, brightspace, canvas, moodle
from autograder.staff.lms.export import Column, Export, Row, read_number
from autograder.staff.roster.tables import HeaderTest, Table, plain, read_table
from autograder.support.errors import UsageError

_EXAMPLES = {
    "Canvas": "Project 3 (5512)",
    "Blackboard": "Project 3 [Total Pts: 45] |664617",
    "Brightspace": "Project 3 Points Grade <Numeric MaxPoints:45>",
}
_EXEMPTIONS = {"ex": "excused", "na": "not assigned"}
# Blackboard may add the grade of an earlier attempt: Needs Grading(9.00).
_WAITING = re.compile(r"(?:Needs Grading|In Progress)\s*(?:\((.*)\))?", re.IGNORECASE)
# What an LMS's title often has beside the assignment's: "Project 3: ", or " (HW2)".
_NUMBERING = re.compile(
    r"\b(programming|coding|project|proj|assignment|homework|hw|lab|exercise|problem|set|pset|ps"
    r"|pa|mp|week|unit|[ap](?=\d))(?:\b|(?=\d))[\s#]*\d*|^\d+\b",
    re.IGNORECASE,
)


class Cell(NamedTuple):
    """What the gradebook has now for one student. An empty cell has none of these."""

    grade: float | None = None
    exemption: str = ""  # why the student needs no grade
    unread: str = ""  # its text, if that means nothing to us


class Wishes(NamedTuple):
    """How the staff want an export filled, and where they say so."""

    column: str | None = None
    scale: bool | None = None
    is_term_file: bool = False  # or else options of `batch`


@dataclass(frozen=True)
class Gradebook:
    """One assignment's part of an export."""

    export: Export
    column: Column
    factor: float = 1  # converts a total to the column's points

    @property
    def lms(self) -> str:
        return self.export.lms

    @property
    def max_score(self) -> float | None:
        return read_number(self.column.points)

    @property
    def title(self) -> str:
        return self.export.heading[0][self.column.place]

    def cell(self, row: Row) -> Cell:
        text = row.cells[self.column.place]
        if waiting := _WAITING.fullmatch(text):
            text = waiting[1] or ""
        if (grade := read_number(text)) is not None or not plain(text):
            return Cell(grade)
        exemption = _EXEMPTIONS.get(plain(text), "")
        return Cell(None, exemption, "" if exemption else text)

    def is_column_of(self, other: "Gradebook") -> bool:
        """Tell whether two exports' columns are for the same assignment in the LMS."""
        ours, theirs = (each.column.id or each.column.title for each in (self, other))
        return (self.lms, ours) == (other.lms, theirs)

    def same_column_in(self, export: Export) -> "Gradebook | None":
        """Return this assignment's part of another export of the course, if it has one."""
        for column in export.columns:
            if (export.lms, export.heading[0][column.place]) == (self.lms, self.title):
                return Gradebook(export, column, self.factor)
        return None

    def filled(self, grades: Mapping[int, float]) -> str:
        """Return the file that enters these grades, which are given by the line of the export."""
        return self.export.import_file({self.column: grades})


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


def gradebook_for(export: Export, assignment: Assignment, wishes: Wishes, where: str) -> Gradebook:
    """Choose the assignment's column and its scale. `where` begins a message."""
    if export.lms == "Moodle":
        [column] = export.columns
    else:
        column = _find_column(export, assignment, wishes, where)
    ours, theirs = assignment.manifest.points, read_number(column.points)
    if not theirs or theirs == ours or wishes.scale is False:
        return Gradebook(export, column)
    if wishes.scale:
        return Gradebook(export, column, theirs / ours)
    yes, no = "pass --scale", "--no-scale"
    if wishes.is_term_file:
        yes, no = "give `scale = true`", "`scale = false`"
    raise UsageError(
        f"{where}: the assignment is out of {ours:g} and its column out of {theirs:g};"
        f" {yes} to convert the scores, or {no} to enter them as they are"
    )


def _find_column(export: Export, assignment: Assignment, wishes: Wishes, where: str) -> Column:
    """Return the column that was asked for, or else the one with the assignment's title.

    "Primes quiz" is not the column of Primes, and neither is an export's only column.
    """
    header = export.heading[0]
    if not export.columns:
        raise UsageError(f"{where} has no assignment's column, such as {_EXAMPLES[export.lms]!r}")
    given = [wishes.column] if wishes.column else [assignment.manifest.title, assignment.name]
    names, exact, close = set(map(plain, given)), [], []
    for column in export.columns:
        if names & {plain(header[column.place]), plain(column.title), column.id}:
            exact.append(column)
        if names & (_phrases(column.title) if wishes.column else _without_numbering(column.title)):
            close.append(column)
    found = exact or close
    if len(found) != 1:
        option = "`column`" if wishes.is_term_file else "--column"
        choices = ", ".join(repr(header[column.place]) for column in found or export.columns)
        raise UsageError(f"{where}: name the column to fill with {option}, from: {choices}")
    [column] = found
    if column.problem:
        raise UsageError(f"{where}: {header[column.place]!r} cannot be filled: {column.problem}")
    return column


def _without_numbering(title: str) -> set[str]:
    return {plain(_NUMBERING.sub("", title.replace("_", " ")))}


def _phrases(title: str) -> set[str]:
    """Return each run of whole words, so that "Lab 1" is not found in "Lab 12"."""
    parts = re.findall(r"[^\W_]+", title.casefold())
    return {"".join(parts[start:end]) for start, end in combinations(range(len(parts) + 1), 2)}
