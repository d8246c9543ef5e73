"""What `batch` takes from the folder and the term file, where the command does not say it."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.folder.ended import has_ended, require_same_as_then
from autograder.staff.folder.record import Inputs, Record
from autograder.staff.handed_out import require_as_released
from autograder.staff.lms.fetched import is_fetched
from autograder.staff.lms.gradebook import Wishes, gradebook_for, read_export
from autograder.staff.policy.files import is_term_file, read_rules, read_term
from autograder.support.errors import UsageError


def assignment_to_grade(course: Course, name: str | None, out: Path, record: Record) -> Assignment:
    """Return the assignment `name`, with the folder's own assignment and edition as defaults."""
    if record.assignment in course.assignment_names():
        name = name or record.assignment
        if name.casefold() == record.assignment.casefold():  # no edition is named
            name += f":{record.edition}"
    assignment = Assignment.load(course, name)
    if record.assignment not in ("", assignment.name):
        raise UsageError(
            f"{out} holds the grades of {record.assignment}, not of {assignment.name};"
            " give each assignment its own --out"
        )
    if has_ended(out):
        require_same_as_then(assignment, out)
    else:
        require_as_released(assignment)
    return assignment


def name_in_term(course: Course, name: str | None, out: Path, policy: Path | None) -> str | None:
    """Return what follows -A for a new folder. A term file may name it, or its edition."""
    if policy is None or not is_term_file(policy):
        return name
    term = read_term(policy)
    own = next((each for each in term.assignments if Path(each.folder) == out.resolve()), None)
    if own and name is None:
        print(f"Using -A {own.name}, from the term file.")
        return own.name
    asked = Assignment.load(course, name)
    if own is None or Assignment.load(course, own.name).name != asked.name:
        own = term.assignments[term.place_of(asked.label, policy)]
    listed = Assignment.load(course, own.name)
    if listed.label != asked.label:
        if ":" in (name or ""):
            raise UsageError(f"{policy} lists {own.name}, not {name}; correct one of them")
        print(f"Using the edition {listed.manifest.edition}, from the term file.")
    return own.name


def with_the_terms_lists(inputs: Inputs, assignment: Assignment) -> Inputs:
    """A new folder takes the class lists that its term file names, unless it is given others."""
    rules = read_rules(inputs.policy, assignment.label)
    if rules.term is None:
        return inputs
    entry = rules.term.assignments[rules.place]
    export, roster = rules.term.gradebook, rules.term.roster
    if not inputs.roster and roster and Path(roster).is_file():
        inputs = replace(inputs, roster=Path(roster))
        print(f"Using --roster {roster}, from the term file.")
    if not (inputs.gradebook or is_fetched(inputs.input)) and export and Path(export).is_file():
        with suppress(UsageError):  # the export may have no column for this yet
            column = inputs.column or (str(entry.column) if entry.column else None)
            wishes = Wishes(column, entry.scale if inputs.scale is None else inputs.scale)
            gradebook_for(read_export(Path(export)), assignment, wishes, export)
            inputs = replace(inputs, gradebook=Path(export))
            print(f"Using --gradebook {export}, from the term file.")
    return inputs
