"""Whether a folder's feedback shows the hidden cases. It never does while anyone can hand in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autograder.judge.cases import has_codes
from autograder.judge.seeds import FOLDER_SEED
from autograder.model.assignment import Assignment, read_seed
from autograder.staff.flags import listing
from autograder.staff.folder.ended import assignment_of
from autograder.staff.folder.reading import Folder
from autograder.staff.folder.record import RECORD
from autograder.staff.grades.facts import Facts
from autograder.staff.grades.memory import Memory
from autograder.staff.grades.remembering import remember
from autograder.staff.grades.revealing import MINUTE, has_class_list, uploads_when_shown, windows
from autograder.staff.grades.settle import Grades, settle
from autograder.staff.policy.files import TermAssignment
from autograder.support.errors import UsageError

SHOWN = "The feedback shows each hidden case that failed."
MAX_REASONS = 5

_NO_CODES = (
    "Students cannot run them at home, because that would give away this kind of hidden seed."
    " See docs/corrections.md."
)


class Showing(NamedTuple):
    memory: Memory  # for the next run. It tells whether the cases are shown
    news: list[str]  # for the staff


@dataclass(frozen=True)
class HiddenCases:
    """`term` has the grades of all of the term's assignments, with None where there are none."""

    term: Sequence[Grades | None]
    now: datetime

    def showing(self, folder: Folder, grades: Grades) -> Showing:
        """Decide for one folder. A date that has come too early only keeps the cases back."""
        memory, rules = remember(grades), folder.facts.rules
        is_asked, date = bool(folder.record.inputs.reveal), rules.show_hidden_after
        if is_asked or (date and self.now >= date + MINUTE):
            if reasons := self._reasons(folder, grades, self.now):
                return Showing(memory, [f"The hidden cases are not shown. {reasons}"])
            uploads = uploads_when_shown(folder.facts)
            memory = replace(memory, shows_hidden=True, before_reveal=uploads)
            return Showing(memory, [SHOWN if _can_be_rerun(folder) else f"{SHOWN} {_NO_CODES}"])
        if date is None:
            return Showing(memory, [])
        text = f"The hidden cases are not shown until a run after {_spell(date)}."
        if reasons := self._reasons(folder, grades, date + MINUTE):
            text += f" That date is too early, so they will wait longer. {reasons}"
        return Showing(memory, [text])

    def require_closed(self, folder: Folder, grades: Grades) -> None:
        """Raise UsageError if the cases cannot be shown now."""
        if reasons := self._reasons(folder, grades, self.now):
            raise UsageError(
                f"--reveal would show hidden cases too early, so nothing was done. {reasons}"
                " Until then, run `batch` without --reveal"
            )

    def _reasons(self, folder: Folder, grades: Grades, time: datetime) -> str:
        """Say who can still hand in at that time, here or where the same checks are used."""
        reasons = list(_still_open(grades, time))
        rules = folder.facts.rules
        for place, entry in enumerate(rules.term.assignments if rules.term else ()):
            try:
                other = place != rules.place and self._if_shared(entry, place, folder, grades)
            except UsageError as error:
                reasons.append(
                    f"{entry.name} may have the same checks, and cannot be read: {error}."
                )
            else:
                if other and (found := list(_still_open(other, time))):
                    reasons += [f"{entry.name} has some of the same checks.", *found]
        return " ".join(reasons)

    def _if_shared(
        self, entry: TermAssignment, place: int, folder: Folder, ours: Grades
    ) -> Grades | None:
        """Return the grades of another assignment of the term, if it has some of these checks."""
        facts, path = folder.facts, Path(entry.folder)
        other = assignment_of(folder.assignment.course, path, entry.name)
        if not _share_checks(folder.assignment, other):
            return None
        if self.term[place]:
            return self.term[place]
        if (path / RECORD).exists():
            raise UsageError(f"run `batch` on {path}")
        # It is not graded yet, so take the same class with nothing handed in.
        people = list(ours.by_person) if has_class_list(facts) else []
        rules, memory = facts.rules.of(place), Memory(sections=facts.memory.sections)
        empty = Facts(other.manifest, [], {}, roster=people, rules=rules, memory=memory)
        return settle(empty, self.term[:place])


def _share_checks(one: Assignment, other: Assignment) -> bool:
    folders, rules = set(one.check_folders), one.manifest.rules.keys()
    return not (folders.isdisjoint(other.check_folders) or rules.isdisjoint(other.manifest.rules))


def _still_open(grades: Grades, time: datetime) -> Iterator[str]:
    """Yield a sentence for each closing time that is still to come, the latest first."""
    people: dict[datetime | None, dict[str, None]] = {}
    for window in windows(grades.roll, grades.balances):
        if window.is_open(time):
            people.setdefault(window.until, {})[window.who] = None
    if unknown := people.pop(None, None):
        yield f"No deadline is known for {_names(unknown)}. Give one in the --policy file."
    for until in sorted(filter(None, people), reverse=True)[:MAX_REASONS]:
        yield f"Work can be handed in until {_spell(until)} by {_names(people[until])}."


def _can_be_rerun(folder: Folder) -> bool:
    path = folder.path / FOLDER_SEED
    return not path.is_file() or has_codes(read_seed(path))


def _names(people: Iterable[str]) -> str:
    return listing(list(people), "; ")


def _spell(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M %Z}"
