"""Whether one assignment's download hands out the answer to another one of the term."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from autograder.model.assignment import Assignment
from autograder.model.results import write_json
from autograder.staff.folder.result_keys import digest, fingerprint
from autograder.staff.policy.files import TermFile
from autograder.staff.publishing import leaks, selection, trial
from autograder.staff.publishing.release import Release
from autograder.staff.writer import STATE
from autograder.support.bundle import RECORD_FILE
from autograder.support.errors import UsageError

_RECORD = f"{STATE}/searches.json"


class _Searches(msgspec.Struct):
    clean: set[tuple[str, str]]  # a download's digest, and the fingerprint of what was sought
    format: Literal[1] = 1


def refuse_leaks(term: TermFile, path: Path, assignments: list[Assignment], out: Path) -> None:
    """Raise UsageError if a download would give an answer away. `assignments` are the term's.

    A search is slow, so `out` remembers those that found nothing.
    """
    earlier, clean, found = _clean_searches(out), set(), []
    fingerprints = list(map(fingerprint, assignments))
    for place, (entry, own) in enumerate(zip(term.assignments, assignments, strict=True)):
        allowed = {term.place_of(name, path) for name in entry.reveals}
        if any(other >= place for other in allowed):
            raise UsageError(f"{path}: `reveals` of {entry.name} may name only earlier assignments")
        others = [at for at in range(len(assignments)) if at != place and at not in allowed]
        files = Release(own).files if others else {}
        files.pop(RECORD_FILE, None)  # it only lists the others, and has the time
        download = digest(sorted(files.items()))
        for at in others:
            search = (download, fingerprints[at])
            if search in earlier or not (evidence := next(_answers_in(files, assignments[at]), "")):
                clean.add(search)
            else:
                found.append(_refusal(entry.name, term.assignments[at].name, evidence, at < place))
    if found:
        raise UsageError(f"{path}: {' '.join(found)}")
    write_json(out / _RECORD, _Searches(clean))


def _clean_searches(out: Path) -> set[tuple[str, str]]:
    try:
        return msgspec.json.decode((out / _RECORD).read_bytes(), type=_Searches).clean
    except (FileNotFoundError, msgspec.MsgspecError):
        return set()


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
