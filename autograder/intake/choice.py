"""Choosing, from all that a student sent, the one copy of each file that counts."""

from collections.abc import Collection, Iterable

from autograder.assignment import Assignment
from autograder.fingerprints import is_stub
from autograder.intake.entries import Entry, Refused
from autograder.intake.search import Candidate, Search
from autograder.intake.submission import Submission, Upload

MAX_LISTED = 12


class Chooser:
    def __init__(self, assignment: Assignment, preferred: Collection[str] = ()) -> None:
        """`preferred` holds the paths that an instructor has picked among rival copies."""
        self._manifest = assignment.manifest
        self._preferred = preferred
        self._public = assignment.public

    def read(self, upload: Upload, entries: Iterable[tuple[str, Entry]]) -> Submission:
        """Make a submission of entries, each given with the path to show for it."""
        manifest, submission = self._manifest, Submission(upload)
        search = Search(manifest.files, manifest.text_files, manifest.limits.file_kb)
        try:
            for path, entry in entries:
                search.visit(entry, path)
        except Refused as refusal:
            return Submission(upload, hold="refused", problems=[str(refusal)])
        submission.problems += search.unreadable
        for name, candidates in search.found.items():
            best = self._best(name, candidates)
            search.unused += [other.path for other in candidates if other not in best]
            self._take(name, best, submission)
        if submission.hold is None and len(submission.files) < len(manifest.files):
            if search.unreadable:  # what is missing may be in there
                submission.hold = "refused"
            elif not submission.files:
                submission.hold = "no files"
        if search.unused:
            submission.notes.append(f"Not used: {listing(search.unused)}.")
        return submission

    def _best(self, name: str, candidates: list[Candidate]) -> list[Candidate]:
        """Return the candidates that have the best claim, one for each distinct text."""

        def claim(candidate: Candidate) -> tuple[bool, ...]:
            edited = not self._is_stub(name, candidate)
            return candidate.path in self._preferred, edited, candidate.certain

        strongest = max(map(claim, candidates), default=None)
        distinct: dict[str, Candidate] = {}
        for candidate in sorted(candidates, key=lambda c: (len(c.path), c.path)):
            if claim(candidate) == strongest:
                distinct.setdefault(_text(candidate).rstrip(), candidate)
        return list(distinct.values())

    def _take(self, name: str, best: list[Candidate], submission: Submission) -> None:
        is_code = name in self._manifest.files
        if len(best) > 1:
            paths = listing([candidate.path for candidate in best])
            submission.problems.append(f"{len(best)} different files could be {name}: {paths}.")
            if is_code:
                submission.hold = "ambiguous"
        elif not best:
            if name != self._manifest.partner_file:
                (submission.problems if is_code else submission.notes).append(f"{name} is missing.")
        else:
            [chosen] = best
            submission.paths.append(chosen.path)
            if not (chosen.certain and chosen.path.endswith(name)):
                remarks = submission.notes if chosen.certain else submission.problems
                remarks.append(f"{chosen.path} was taken as {name}.")
            if self._is_stub(name, chosen):
                submission.problems.append(f"{name} is the stub, unedited.")
            if is_code:
                submission.files[name] = chosen.content
            elif name == self._manifest.partner_file:
                submission.partner_text = _text(chosen).strip()

    def _is_stub(self, name: str, candidate: Candidate) -> bool:
        return is_stub(self._public, name, _text(candidate))


def listing(names: list[str]) -> str:
    more = len(names) - MAX_LISTED
    return ", ".join(names[:MAX_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _text(candidate: Candidate) -> str:
    return candidate.content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
