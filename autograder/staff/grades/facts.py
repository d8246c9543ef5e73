"""All that one assignment's grades depend on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from autograder.model.manifest import Manifest
from autograder.staff.decisions.kinds import Decision
from autograder.staff.decisions.typed import IntendedWorks
from autograder.staff.grades.memory import Memory
from autograder.staff.grades.mistakes import Costs, Failed, Mistake
from autograder.staff.intake.works import Files, Work
from autograder.staff.lms.export import Export
from autograder.staff.lms.fetched import Fetch
from autograder.staff.lms.gradebook import Gradebook
from autograder.staff.policy.files import Rules
from autograder.staff.roster.hand_in_times import HandInTime
from autograder.staff.roster.people import Person


class Outcome(Struct, frozen=True):
    """What the checks made of some code. The full result stays on disk, under `key`."""

    key: str = ""
    scores: dict[str, float] | None = None
    concerns: list[str] = []
    mistakes: dict[str, Costs] = {}  # by id
    only_hidden: list[str] = []  # the rules that fail, if the student could see none of them
    fault: str = ""
    failures: list[Failed] | None = None  # None if an earlier release did not record them


class Trial(Struct, frozen=True):
    """What the failed checks made of some code, with the student's copies of library files."""

    gain: float = 0.0  # the points that it would earn with them, and only with them
    hindrances: list[str] = []  # the ids of the causes that kept the trial from telling
    copies: Files = {}  # those that the gain or the hindrances come from
    fault: str = ""


@dataclass(frozen=True)
class Facts:
    manifest: Manifest
    # What was handed in, and what the checks made of it.
    works: Sequence[Work]
    outcomes: Mapping[str, Outcome]  # by `code_id`
    mistakes: Mapping[str, Mistake] = field(default_factory=dict)  # by id
    trials: Mapping[str, Trial] = field(default_factory=dict)  # by `code_id`, with the copies
    # Who is in the class. A Moodle worksheet also tells when each one handed in.
    export: Export | None = None
    roster: Sequence[Person] = ()
    elsewhere: Sequence[Person] = ()  # the students of the term's other lists
    # What else tells of times and deadlines.
    times: Sequence[HandInTime] | None = None  # the rows of --times
    fetch: Fetch | None = None  # `export` is made from it
    canvas_has_late_policy: bool | None = None  # as the term's latest `fetch` found
    # Where the grades go: the newest export, which may be the term's. It tells who is excused.
    gradebook: Gradebook | None = None
    newer: Gradebook | None = None  # another folder's. Its cells count, but no grades go there
    excused: Sequence[Person] = ()  # by a term's export that release 0.2.0 did not keep
    # What the staff have said.
    rules: Rules = field(default_factory=Rules)
    decisions: Sequence[Decision] = ()
    sources: Mapping[str, Path] = field(default_factory=dict)  # each decision's file, by its id
    typed_here: frozenset[str] = frozenset()  # the ids of those in the folder's overrides file
    intended_works: IntendedWorks = field(default_factory=dict)
    canvas_is_off: bool = False  # by a decision in another folder of the term
    # What earlier runs gave.
    memory: Memory = field(default_factory=Memory)

    def decisions_in_force(self) -> list[Decision]:
        replaced = {key for decision in self.decisions for key in decision.replaces}
        return [decision for decision in self.decisions if decision.id not in replaced]
