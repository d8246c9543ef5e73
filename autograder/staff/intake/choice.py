"""Choosing, from all that a student sent, the one copy of each file that counts."""

import hashlib
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path

from autograder.model.assignment import Assignment
from autograder.staff.archives import Entry, Refused, list_folder
from autograder.staff.flags import Flag, listing, short_code
from autograder.staff.intake.library_copies import CopyFinder
from autograder.staff.intake.search import Candidate, Folder, Search, cannot_read
from autograder.staff.intake.submission import Hold, Submission
from autograder.staff.lms.uploads import Submitter, Upload
from autograder.submission.fingerprints import is_untouched
from autograder.submission.own_modules import (
    TooManyModules,
    find_own_modules,
    imported_modules,
    is_library,
    top_name,
    with_own_suffix,
)
from autograder.submission.source import decode_source
from autograder.support.files import comparable, decode_text

MAX_OTHERS = 10  # files that are kept for the staff to read, though they are not used

_CODE = (".py", ".ipynb", ".py.txt")
_DOCUMENTS = (
    ".pdf", ".txt", ".md", ".doc", ".docx", ".odt", ".rtf", ".pages", ".tex", ".html", ".ipynb",
    ".png", ".jpg", ".jpeg",
)  # fmt: skip


def read_folder(folder: Path, assignment: Assignment) -> Submission:
    """Find the assignment's files anywhere in one student's folder."""
    upload = Upload("folders", (Submitter(folder.name),))
    whole = Entry("", children=partial(list_folder, folder))
    return read_submission(assignment, upload, [("", whole)])


def read_submission(
    assignment: Assignment,
    upload: Upload,
    entries: Iterable[tuple[str, Entry]],
    preferred: Collection[str] = (),
    *,
    for_trials: bool = False,
) -> Submission:
    """Make a submission from one student's entries, each given with its path in the download.

    `preferred` holds the paths that staff have picked where a student sent several copies.
    With `for_trials`, the student's copies of library files are collected too.
    """
    with ExitStack() as stack:
        search = Search(assignment.manifest, stack)
        try:
            if upload.problem:
                raise Refused(upload.problem)
            for path, entry in entries:
                search.visit(entry, path)
            return _Chooser(assignment, upload, search, preferred).choose(for_trials)
        except (Refused, TooManyModules) as refusal:
            digest = _digest([str(refusal).encode()])
            return Submission(
                upload, hold="refused", flags=[Flag("refused", str(refusal))], digest=digest
            )


class _Chooser:
    def __init__(
        self, assignment: Assignment, upload: Upload, search: Search, preferred: Collection[str]
    ) -> None:
        self._assignment, self._manifest = assignment, assignment.manifest
        self._search, self._preferred = search, preferred
        self._submission = Submission(upload)  # its lists are filled as the choice goes on
        self._considered = [each.content for each in chain(*search.candidates.values())]
        self._used: set[str] = set()  # the paths of the files that were taken, or that tie
        self._code: list[Candidate] = []  # the assignment's files that were taken
        self._modules: set[str] = set()  # the paths of all copies of the student's own modules
        self._times: list[datetime] = []  # when each file that counts was first handed in
        self._partner_text = ""

    def choose(self, for_trials: bool) -> Submission:
        manifest, submission, upload = self._manifest, self._submission, self._submission.upload
        for path in self._search.unreadable:
            self._flag("unreadable", cannot_read(path), short_code(path))
        for name in manifest.files:
            self._choose_code(name)
        for name in manifest.text_files:
            self._choose_text(name)
        submission.files.update(find_own_modules(manifest, submission.files, self._choose_module))
        if for_trials:
            beside = {file.folder for file in self._code}
            CopyFinder(self._assignment, self._search, submission).add_sets(beside)
        for name in manifest.write_ups:
            self._look_for_write_up(name)
        self._check_later_attempts()
        if upload.attempts and self._times:
            upload = replace(upload, submitted_at=max(self._times))

        if self._search.origin:
            submission.notes.append(f"Packed from {self._search.origin}.")
        if unused := [path for path in self._search.paths if path not in self._used]:
            submission.notes.append(f"Not used: {listing(unused)}.")
        return replace(
            submission,
            upload=upload,
            partner_text=self._partner_text,
            digest=_digest(self._considered),
            hold=self._hold(),
        )

    def _hold(self) -> Hold | None:
        found = self._submission.files.keys() & set(self._manifest.files)
        if self._submission.ties.keys() - set(self._manifest.text_files):
            return "ambiguous"
        if len(found) < len(self._manifest.files) and self._search.unreadable:
            return "refused"  # what is missing may be in there
        return None if found else "no files"

    def _flag(self, code: str, text: str, subject: str, advice: str = "") -> None:
        self._submission.flags.append(Flag(code, text, subject, advice))

    def _choose_code(self, name: str) -> None:
        candidates = _without_modules(name, self._search.candidates[name])
        if not candidates:
            self._submission.missing[name] = f"{name} is missing."
            self._flag("missing-file", self._submission.missing[name], name)
        elif chosen := self._pick(name, candidates):
            self._submission.files[name] = chosen.content
            self._code.append(chosen)
            if self._is_stub(name, chosen):
                self._flag("stub", f"{name} is the stub, unedited.", name)
            else:
                self._check_for_classmates(name, chosen, candidates)

    def _choose_text(self, name: str) -> None:
        submission, candidates = self._submission, self._search.candidates[name]
        chosen = self._pick(name, candidates) if candidates else None
        if chosen:
            submission.texts[name] = chosen.content
            submission.saved_as[name] = with_own_suffix(name, chosen.name, self._manifest)
        if name == self._manifest.partner_file:
            self._partner_text = decode_text(chosen.content).strip() if chosen else ""
        elif not candidates:
            submission.missing[name] = f"{name} is missing."
        elif chosen and self._is_stub(name, chosen):
            submission.missing[name] = f"{name} is empty, or still the template."
        if name in submission.missing:
            submission.notes.append(submission.missing[name])

    def _look_for_write_up(self, name: str) -> None:
        """Keep what may be the write-up, if no one file is. The staff can then still mark it."""
        submission = self._submission
        for copy in self._search.candidates[name]:
            if copy.path in submission.ties.get(name, ()):
                submission.others[copy.path] = copy.content
        if name in submission.missing and (paths := self._keep_unknown(_DOCUMENTS)):
            self._flag("write-up", f"The answer in {name} may be in {listing(paths)}.", name)

    def _check_later_attempts(self) -> None:
        """A file that cannot be used may be meant to replace one from an earlier attempt."""
        time_of = self._submission.upload.time_of
        if not self._code or not self._submission.upload.attempts:
            return
        graded = min(time_of(file.path) for file in self._code)
        paths = self._keep_unknown(_CODE, after=graded)
        self._considered += [self._submission.others.get(path, b"") for path in paths]
        unreadable = [path for path in self._search.unreadable if time_of(path) > graded]
        self._considered += [path.encode() for path in unreadable]
        if later := paths + unreadable:
            text = f"An earlier attempt is graded, since {listing(later)} could not be used."
            advice = "Rename or unpack it in the download, and run `batch` again."
            self._flag("later-attempt", text, short_code(later), advice)

    def _keep_unknown(self, suffixes: tuple[str, ...], after: datetime | None = None) -> list[str]:
        """Keep the files of these kinds that are not used, and return their paths."""
        paths, time_of = [], self._submission.upload.time_of
        for file in self._search.unknown:
            is_wanted = file.path.casefold().endswith(suffixes) and file.path not in self._modules
            if is_wanted and (after is None or time_of(file.path) > after):
                paths.append(file.path)
                if len(paths) <= MAX_OTHERS and (content := self._search.read_unknown(file)):
                    self._submission.others[file.path] = content
        return paths

    def _choose_module(self, path: str) -> bytes | None:
        """Return a module that the code imports."""
        folders = self._folders_with(path)
        if not folders or is_library(top_name(path), self._manifest):
            return None
        candidates = self._search.read_module(path, folders)
        self._considered += [each.content for each in candidates]
        self._modules.update(each.path for each in candidates)
        chosen = self._pick(path, candidates)
        return chosen.content if chosen else None

    def _folders_with(self, path: str) -> set[Folder]:
        """Return where to take a module from. As in Python, one beside the code comes first."""
        folders = self._search.module_folders(path)
        # An upload's top folder will do too. A deeper one may be part of the course's library.
        beside = folders & {file.folder for file in self._code}
        on_top = {each for each in folders if len(each) <= 1}
        return beside | on_top if self._submission.upload.attempts else beside or on_top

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
            problem = f"{len(best)} different files could be {name}: {listing(paths)}."
            self._flag("copies", problem, name, "Pick one, with `use` in the overrides file.")
            submission.ties[name] = paths
            return None
        [chosen] = best
        submission.paths.append(chosen.path)
        if name != self._manifest.partner_file:
            copies = [each for each in candidates if decode(each.content).rstrip() in by_text]
            self._times.append(min(time_of(copy.path) for copy in copies))
        if not chosen.certain:
            self._flag("renamed", f"{chosen.path} was taken as {name}.", name)
        elif not chosen.path.endswith(with_own_suffix(name, chosen.name, self._manifest)):
            submission.notes.append(f"{chosen.path} was taken as {name}.")
        return chosen

    def _is_stub(self, name: str, candidate: Candidate) -> bool:
        folders = self._assignment.public_folders
        return any(is_untouched(each, name, candidate.content) for each in folders)

    def _check_for_classmates(self, name: str, chosen: Candidate, copies: list[Candidate]) -> None:
        """Equal files in neighbouring folders may be two students' work, taken for one."""
        upload = self._submission.upload
        if upload.layout != "folders" or not upload.entries or chosen.path in self._preferred:
            return
        for copy in copies:
            pairs = zip(copy.folder, chosen.folder, strict=False)
            if copy.content == chosen.content and any(a != b for a, b in pairs):
                text = f"The same {name} is in two folders: {chosen.path} and {copy.path}."
                self._flag(
                    "two-folders", f"{text} They were taken as the work of one student.", name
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
