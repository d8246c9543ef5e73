"""What the staff should know of a whole class: things that look as if they count, and do not."""

from collections.abc import Iterator

from autograder.staff.decisions.kinds import Mark, MistakeRuling, Override
from autograder.staff.flags import listing
from autograder.staff.folder.reading import Folder
from autograder.staff.grades.roll import Roll
from autograder.staff.grades.settle import Grades
from autograder.staff.grades.waivers import unused_waivers
from autograder.staff.lms.fetched import Fetch


def warnings_for(folder: Folder, grades: Grades) -> list[str]:
    """Return what the staff should know of the whole class."""
    roll, before = grades.roll, folder.record.factor
    warnings = [
        *folder.graded_class.warnings,
        *folder.warnings,
        *roll.policy.warnings,
        *_unused(roll),
        *fetch_warnings(roll.facts.fetch, roll.facts.canvas_has_late_policy),
        *_on_times(grades),
        *unused_waivers(roll.facts, roll.ledger),
    ]
    gradebook = roll.facts.gradebook
    if gradebook and before not in (None, gradebook.factor):
        change = f"from {before:g} to {gradebook.factor:g}"
        warnings.append(f"Every imported grade changes: the scale factor went {change}.")
    if roll.moved:
        warnings.append(
            f"Students who are in another team in the class list now: {len(roll.moved)}. This"
            " folder keeps its teams. If they were wrong, run `batch` with --forget teams."
        )
    return warnings


def fetch_warnings(fetch: Fetch | None, has_late_policy: bool | None) -> Iterator[str]:
    """A folder that was not fetched may know of the late policy from another one of its term."""
    if has_late_policy:
        yield (
            "Canvas's own late policy is on. It takes its penalty off every late grade that you"
            " import, and it knows nothing of slip days."
        )
    if fetch and fetch.outsiders:
        names = listing(list(fetch.outsiders))
        yield f"The work of those who are no longer in the course is left out: {names}."


def _on_times(grades: Grades) -> Iterator[str]:
    roll, deadline = grades.roll, grades.roll.policy.class_deadline
    if roll.facts.times is not None and not roll.policy.has_deadline:
        yield "The table of times is not used, because no --policy gives a deadline."
    if lines := [str(row.line) for row in roll.times.unused]:
        yield f"These lines of the table of times fit nobody in the class: {listing(lines)}."
    for earlier in filter(None, grades.earlier if roll.facts.rules.has_slip_days else ()):
        other = earlier.roll.policy.class_deadline
        if deadline and other and other > deadline:
            name = earlier.roll.facts.rules.name
            yield f"{name} is due later, but the term file lists it first. It gets slip days first."


def _unused(roll: Roll) -> Iterator[str]:
    ledger, facts = roll.ledger, roll.facts
    made = {key for outcome in facts.outcomes.values() for key in outcome.mistakes}
    names = {name for key in made for name in facts.mistakes[key].names}
    texts = {name: mistake.text for mistake in facts.mistakes.values() for name in mistake.names}
    for key, decision in ledger.by_id.items():
        is_in_force = ledger.is_in_force(key)
        if isinstance(decision, MistakeRuling) and is_in_force and decision.mistake not in names:
            text = texts.get(decision.mistake, decision.mistake)
            yield f"Not used, since nobody makes this mistake: {text}"
        if isinstance(decision, Override | Mark) and (path := facts.sources.get(key)):
            what = f"The decision for {decision.student} in {path.name}"
            if is_in_force and ledger.students[key] is None and not roll.scope.borrowers.get(key):
                yield f"{what} is not used: there is no such student any more."
            elif not is_in_force and key in facts.typed_here and decision.at is None:
                yield f"{what} was replaced on the review page, so you can delete it."
