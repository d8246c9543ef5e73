"""Choosing, from all that a student sent, the one copy of each file that counts."""

import hashlib
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path

from autograder.assignment import Assignment
from autograder.files import comparable, decode_text
from autograder.fingerprints import is_untouched
from autograder.own_modules import (
    TooManyModules,
    find_own_modules,
    imported_modules,
    is_library,
    with_own_suffix,
)
from autograder.source import decode_source
from autograder.staff.archives import Entry, Refused, list_folder
from autograder.staff.intake.search import Candidate, Folder, Search
from autograder.staff.intake.submission import Submission, Submitter, Upload

MAX_LISTED = 12


def read_folder(folder: Path, assignment: Assignment) -> Submission:
    """Find the assignment's files anywhere in one student's folder."""
    upload = Upload("folders", [Submitter(folder.name)])
    whole = Entry("", children=partial(list_folder, folder))
    return read_submission(assignment, upload, [("", whole)])


def read_submission(
    assignment: Assignment,
    upload: Upload,
    entries: Iterable[tuple[str, Entry]],
    preferred: Collection[str] = (),
) -> Submission:
    """Make a submission from one student's entries, each given with its path in the download.

    `preferred` holds the paths that staff have picked where a student sent several copies.
    """
    with ExitStack() as stack:
        search = Search(assignment.manifest, stack)
        try:
            for path, entry in entries:
                search.visit(entry, path)
            return _Chooser(assignment, upload, search, preferred).choose()
        except (Refused, TooManyModules) as refusal:
            digest = _digest([str(refusal).encode()])
            return Submission(upload, hold="refused", problems=[str(refusal)], digest=digest)


class _Chooser:
    def __init__(
        self, assignment: Assignment, upload: Upload, search: Search, preferred: Collection[str]
    ) -> None:
        self._manifest, self._public = assignment.manifest, assignment.public
        self._search, self._preferred = search, preferred
        self._submission = Submission(upload, problems=list(search.unreadable))
        self._considered = list(chain.from_iterable(search.candidates.values()))
        self._used: set[str] = set()  # the paths of the files that were taken, or that tie
        self._code_folders: set[Folder] = set()
        self._times: list[datetime] = []  # when each file that counts was first handed in

    def choose(self) -> Submission:
        manifest, submission = self._manifest, self._submission
        for name in manifest.files:
            self._choose_code(name)
        for name in manifest.text_files:
            self._choose_text(name)
        if submission.hold is None and len(submission.files) < len(manifest.files):
            if self._search.unreadable:  # what is missing may be in there
                submission.hold = "refused"
            elif not submission.files:
                submission.hold = "no files"
        submission.files |= find_own_modules(manifest, submission.files, self._choose_module)
        if submission.upload.attempts and self._times:
            submission.upload.submitted_at = max(self._times)

        if self._search.origin:
            submission.notes.append(f"Packed from {self._search.origin}.")
        if unused := [path for path in self._search.paths if path not in self._used]:
            submission.notes.append(f"Not used: {_listing(unused)}.")
        submission.digest = _digest(candidate.content for candidate in self._considered)
        return submission

    def _choose_code(self, name: str) -> None:
        candidates = _without_modules(name, self._search.candidates[name])
        if not candidates:
            self._report_missing(name, self._submission.problems)
        elif chosen := self._pick(name, candidates):
            self._submission.files[name] = chosen.content
            self._code_folders.add(chosen.folder)
            if self._is_stub(name, chosen):
                self._submission.problems.append(f"{name} is the stub, unedited.")
            else:
                self._check_for_classmates(name, chosen, candidates)

    def _choose_text(self, name: str) -> None:
        candidates = self._search.candidates[name]
        is_partner_file = name == self._manifest.partner_file
        if candidates:
            if chosen := self._pick(name, candidates):
                self._submission.texts[name] = chosen.content
                self._submission.saved_as[name] = with_own_suffix(name, chosen.name, self._manifest)
                if is_partner_file:
                    self._submission.partner_text = decode_text(chosen.content).strip()
                elif self._is_stub(name, chosen):
                    self._submission.missing[name] = f"{name} is empty, or still the template."
                    self._submission.notes.append(self._submission.missing[name])
        elif not is_partner_file:
            self._report_missing(name, self._submission.notes)

    def _choose_module(self, path: str) -> bytes | None:
        """Return a module that the code imports. As in Python, one beside the code comes first."""
        folders = self._search.module_folders(path)
        # An upload's top folder will do too. A deeper one may be part of the course's library.
        beside, on_top = folders & self._code_folders, {each for each in folders if len(each) <= 1}
        folders = beside | on_top if self._submission.upload.attempts else beside or on_top
        top_name = path.removesuffix(".py").partition("/")[0]
        if not folders or is_library(top_name, self._manifest):
            return None
        candidates = self._search.read_module(path, folders)
        self._considered += candidates
        chosen = self._pick(path, candidates)
        return chosen.content if chosen else None

    def _pick(self, name: str, candidates: list[Candidate]) -> Candidate | None:
        """Return the best candidate. If different ones are equally good, report that instead."""
        submission = self._submission
        is_code = name not in self._manifest.text_files
        decode = decode_source if is_code else comparable
        time_of = submission.upload.time_of

        def rank(candidate: Candidate) -> tuple[bool, bool, datetime, bool]:
            is_edited, time = not self._is_stub(name, candidate), time_of(candidate.path)
            return candidate.path in self._preferred, is_edited, time, candidate.certain

        best_rank = max(map(rank, candidates))
        by_text: dict[str, Candidate] = {}
        for candidate in sorted(candidates, key=lambda each: (len(each.path), each.path)):
            if rank(candidate) == best_rank:
                by_text.setdefault(decode(candidate.content).rstrip(), candidate)
        best = list(by_text.values())
        self._used.update(candidate.path for candidate in best)

        if len(best) > 1:
            paths = [candidate.path for candidate in best]
            problem = f"{len(best)} different files could be {name}: {_listing(paths)}."
            submission.problems.append(problem)
            submission.ties[problem] = paths
            if is_code:
                submission.hold = "ambiguous"
            return None
        [chosen] = best
        submission.paths.append(chosen.path)
        if name != self._manifest.partner_file:
            copies = [each for each in candidates if decode(each.content).rstrip() in by_text]
            self._times.append(min(time_of(copy.path) for copy in copies))
        if not chosen.certain:
            submission.problems.append(f"{chosen.path} was taken as {name}.")
        elif not chosen.path.endswith(with_own_suffix(name, chosen.name, self._manifest)):
            submission.notes.append(f"{chosen.path} was taken as {name}.")
        return chosen

    def _is_stub(self, name: str, candidate: Candidate) -> bool:
        return is_untouched(self._public, name, candidate.content)

    def _report_missing(self, name: str, messages: list[str]) -> None:
        self._submission.missing[name] = f"{name} is missing."
        messages.append(self._submission.missing[name])

    def _check_for_classmates(self, name: str, chosen: Candidate, copies: list[Candidate]) -> None:
        """Equal files in neighbouring folders may be two students' work, taken for one."""
        upload = self._submission.upload
        if upload.layout != "folders" or not upload.entries or chosen.path in self._preferred:
            return
        for copy in copies:
            pairs = zip(copy.folder, chosen.folder, strict=False)
            if copy.content == chosen.content and any(a != b for a, b in pairs):
                self._submission.problems.append(
                    f"The same {name} is in two folders: {chosen.path} and {copy.path}."
                    " They were taken as the work of one student."
                )
                return


def _without_modules(name: str, candidates: list[Candidate]) -> list[Candidate]:
    """Leave out a file such as sums_2.py if another one imports it: it is no copy of sums.py."""
    if len(candidates) < 2:
        return candidates
    imported: set[str] = set()
    for candidate in candidates:
        imported.update(f"{module}.py" for module in imported_modules(name, candidate.content))
    imported.discard(name)
    return [each for each in candidates if each.name not in imported] or candidates


def _digest(contents: Iterable[bytes]) -> str:
    """Hash the contents, whatever their names and order. Overrides store it, so keep it stable."""
    parts = sorted({hashlib.sha256(content).digest() for content in contents})
    return hashlib.sha256(b"".join(parts)).hexdigest()


def _listing(names: list[str]) -> str:
    more = len(names) - MAX_LISTED
    return ", ".join(names[:MAX_LISTED]) + (f" and {more:,} more" if more > 0 else "")
