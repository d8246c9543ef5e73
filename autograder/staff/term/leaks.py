"""Whether one assignment's download hands out the answer to another one of the term."""

from collections.abc import Iterator
from pathlib import Path

from autograder.assignment import Assignment
from autograder.errors import UsageError
from autograder.staff.batch.policy_files import TermFile
from autograder.staff.publishing import leaks, selection, trial
from autograder.staff.publishing.release import Release


def refuse_leaks(term: TermFile, path: Path, assignments: list[Assignment]) -> None:
    """Raise UsageError if a download would give an answer away. `assignments` are the term's."""
    found = []
    for place, (entry, own) in enumerate(zip(term.assignments, assignments, strict=True)):
        allowed = {term.place_of(name, path) for name in entry.reveals}
        if any(other >= place for other in allowed):
            raise UsageError(f"{path}: `reveals` of {entry.name} may name only earlier assignments")
        others = [at for at in range(len(assignments)) if at != place and at not in allowed]
        files = Release(own).files if others else {}
        for at in others:
            if evidence := next(_answers_in(files, assignments[at]), None):
                found.append(_refusal(entry.name, term.assignments[at].name, evidence, at < place))
    if found:
        raise UsageError(f"{path}: {' '.join(found)}")


def _answers_in(files: dict[str, bytes], other: Assignment) -> Iterator[str]:
    """Search as `release` does, but with no exception for a module that is asked for by name."""
    withheld = {path.read_bytes() for path in selection.files_of(other.manifest.withhold)}
    for name, content in files.items():
        if content.strip() and content in withheld:
            yield f"it holds {name}, which {other.name} withholds"
    yield from leaks.search(files, list(leaks.answers(other, leaks.PASSAGE)))
    for finding in trial.pasted_answers(other, files):
        yield finding.partition(";")[0]


def _refusal(giver: str, other: str, evidence: str, is_earlier: bool) -> str:
    reveals = f'give {giver} `reveals = ["{other}"]`'
    if is_earlier:
        advice = f"If you publish {giver} only after {other} has closed, {reveals}."
    else:
        advice = f"Leave one of them out, or put {other} first."
    return f"The download of {giver} would hand out an answer to {other}: {evidence}. {advice}"
