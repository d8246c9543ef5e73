"""One run of `batch`: read the download, grade what is new, and hand it over to be settled."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from autograder.model.assignment import Assignment
from autograder.staff.batch.grade_uploads import Graded, Grader
from autograder.staff.batch.trials import Code, try_library_copies
from autograder.staff.class_seed import keep_seed
from autograder.staff.folder.numbering import Traits, traits_of
from autograder.staff.folder.reading import TERM_EXPORT, Folder, Reader, read_class, read_record
from autograder.staff.folder.record import Copy, Inputs, Record
from autograder.staff.folder.store import GradedClass, Store, checked_points
from autograder.staff.grades.mistakes import Mistake, follow
from autograder.staff.grades.remembering import remember
from autograder.staff.grades.roll import Roll, call_roll
from autograder.staff.grades.settle import settle
from autograder.staff.intake.download import Download, open_download
from autograder.staff.intake.submission import Submission
from autograder.staff.intake.works import Reading, joint_copy_sets, picks_in
from autograder.staff.lms.fetched import Fetch, Visit
from autograder.staff.policy.files import Rules
from autograder.staff.refresh import Summary, require_closed, settle_and_write, writing_to
from autograder.support.errors import UsageError
from autograder.support.progress import progress

MAX_CHOICES = 16  # that are graded for an upload with several copies of its files


def run_batch(
    grader: Grader,
    inputs: Inputs,
    path: Path,
    *,
    forget: Collection[str] = (),
    must_reveal: bool = False,
) -> tuple[Summary, int]:
    """Grade what has changed, and write the files. Also return how many had no saved result."""
    assignment, store = grader.assignment, Store(path)

    def record_now() -> Record:
        record = read_record(path)
        _require_fitting_inputs(inputs, download.fetch)
        if "canvas" not in forget:
            _require_same_source(inputs, download.fetch, record.visit)
        return _with_inputs(record, assignment, inputs, path, "teams" in forget)

    def folder_with(uploads: list[list[Reading]]) -> Folder:
        graded_class = GradedClass("folders", uploads, {}, {}, {}, [], fetch=download.fetch)
        return Reader(assignment.course).open_as(assignment, path, record_now(), graded_class)

    with open_download(inputs.input, assignment) as download:
        # Every mistake in the instructor's files is found here, before the long wait.
        unread = folder_with([[Reading([], Submission(each), {}, {})] for each in download.uploads])
        roll = call_roll(unread.facts)
        _require_same_class(roll, inputs)
        _require_own_assignment(download.fetch, roll.facts.rules)
        if must_reveal:
            require_closed(Reader(assignment.course), unread)
        grader.check_machine()
        with writing_to(path, roll.facts.rules):
            keep_seed(assignment, path)
            picks = roll.picks(roll.matches)
            uploads = _read_all(download, picks, store)

    # What the staff may choose later is graded now, so that their choice takes effect at once.
    usable = [each for readings in uploads for each in readings if not each.submission.hold]
    codes = [Code(each.code, each.copy_sets) for each in usable]
    if len(assignment.manifest.files) > 1:
        codes += _joint_code(call_roll(folder_with(uploads).facts))
    graded = grader.grade_all([code.files for code in codes], store)
    trials = try_library_copies(grader, codes, graded.outcomes, store)

    with writing_to(path, roll.facts.rules):
        # The review page may have been in use meanwhile, so the record is read again.
        mistakes = _mistakes(graded, path)
        points, warnings = checked_points(assignment.manifest), _warnings(download, grader)
        graded_class = GradedClass(
            download.layout,
            uploads,
            graded.outcomes,
            mistakes,
            points,
            warnings,
            trials,
            fetch=download.fetch,
        )
        record = replace(record_now(), class_file=store.save_class(graded_class))
        reader = Reader(assignment.course)
        folder = reader.open_as(assignment, path, record, graded_class)
        folder.files.start_overrides()
        summary = settle_and_write(reader, folder, is_new_download=True)
        store.drop_other_classes(record.class_file)
    return summary, graded.new


def _require_fitting_inputs(inputs: Inputs, fetch: Fetch | None) -> None:
    if fetch is None:
        if inputs.gradebook is None and (inputs.column or inputs.scale is not None):
            raise UsageError("--column and --scale go with --gradebook")
    elif inputs.gradebook or inputs.column:
        raise UsageError(
            f"{inputs.input} has the class list and the column; leave out --gradebook and --column"
        )


def _require_same_source(inputs: Inputs, fetch: Fetch | None, last: Visit | None) -> None:
    """The due dates, groups and excuses that the folder knows come only with a newer fetch."""
    if last is None:
        return
    if fetch is None or fetch.visit.address != last.address:
        raise UsageError(
            f"the last run graded a `fetch` of {last.address}, but {inputs.input} is not one."
            " Check the command. To go on without that assignment's due dates, groups and"
            " excuses, pass --forget canvas"
        )
    if fetch.visit.time < last.time:
        raise UsageError(
            f"{inputs.input} is older than what was graded last time; run `fetch` again"
        )


def _require_own_assignment(fetch: Fetch | None, rules: Rules) -> None:
    """Two assignments of a term cannot fill one column."""
    if fetch is None or rules.term is None:
        return
    for place, entry in enumerate(rules.term.assignments):
        visit = None
        with suppress(UsageError):
            visit = read_record(Path(entry.folder)).visit
        if visit and place != rules.place and visit.address == fetch.visit.address:
            raise UsageError(
                f"{visit.address} is graded as {entry.name} already, so it cannot be {rules.name}"
            )


def _with_inputs(
    record: Record, assignment: Assignment, inputs: Inputs, path: Path, forget_teams: bool
) -> Record:
    """Return the record of a new run. Nothing of it is saved until that run is done."""
    memory = _with_teams_and_times(record, assignment, path).memory
    if forget_teams:
        students = tuple(replace(each, team=None, team_work="") for each in memory.students)
        memory = replace(memory, students=students)
    given = {name: getattr(inputs, name) for name in ("gradebook", "roster", "times", "policy")}
    copies = {name: Copy.of(file) for name, file in given.items() if file}
    if inputs.policy and TERM_EXPORT in record.copies:
        copies[TERM_EXPORT] = record.copies[TERM_EXPORT]
    return Record(
        assignment=assignment.name,
        edition=assignment.manifest.edition,
        questions=record.questions or _questions_of_edition(record, assignment),
        inputs=inputs,
        term_out=record.term_out if inputs.policy else None,
        copies=copies,
        memory=memory,
        factor=record.factor,
        changes=record.changes,
        earlier_changes=len(record.changes),
    )


def _questions_of_edition(record: Record, assignment: Assignment) -> Traits:
    """Release 0.2.0 recorded only the edition's name."""
    if record.edition not in assignment.edition_names():
        return {}
    return traits_of(assignment.in_edition(record.edition).manifest)


def _with_teams_and_times(record: Record, assignment: Assignment, path: Path) -> Record:
    """Release 0.2.0 did not remember these, so they are taken from the download that it had."""
    if not record.is_migrated:
        return record
    with suppress(UsageError):
        folder = Reader(assignment.course).open_as(
            assignment, path, record, read_class(path, record)
        )
        grades, students = settle(folder.facts), []
        for grade, student in zip(grades, remember(grades).students, strict=False):
            if before := grades.roll.before.get(grade.person):
                students.append(replace(student, last=before.last, settled=before.settled))
        memory = replace(remember(grades), students=(*students, *grades.roll.gone))
        return replace(record, memory=memory)
    return record


def _require_same_class(roll: Roll, inputs: Inputs) -> None:
    uploaders = [
        match.person for match in roll.matches.values() if match.work or match.possible_work
    ]
    if inputs.gradebook and not any(person.line for person in uploaders):
        raise UsageError(
            f"nobody in {inputs.input} is in {inputs.gradebook}: they are from different"
            " courses or assignments, or the download is anonymous"
        )


def _read_all(download: Download, picks: set[str], store: Store) -> list[list[Reading]]:
    uploads = []
    with progress("Reading the uploads", len(download)) as advance:
        for number in range(len(download)):
            uploads.append(_read(download, number, picks, store))
            advance()
    return uploads


def _read(download: Download, number: int, paths: set[str], store: Store) -> list[Reading]:
    """Read an upload as it is, with the staff's picks, and with each choice between its copies."""

    def choices(picks: list[str], submission: Submission) -> Iterator[tuple[list[str], Submission]]:
        for path in next(iter(submission.ties.values()), []):
            more = sorted([*picks, path])
            narrowed = download.read(number, more)
            if not narrowed.ties:
                yield more, narrowed
            elif path not in picks:
                yield from choices(more, narrowed)

    as_it_is = download.read(number)
    picked = picks_in(as_it_is.upload, paths)
    readings = [store.save_reading(as_it_is, [])]
    for picks, submission in islice(choices([], as_it_is), MAX_CHOICES):
        readings.append(store.save_reading(submission, picks))
    if all(reading.picks != picked for reading in readings):
        readings.append(store.save_reading(download.read(number, picked), picked))
    return readings


def _joint_code(roll: Roll) -> list[Code]:
    """Return the code of each pair whose uploads complete each other, or would if confirmed."""
    hand_ins, joined = roll.hand_ins(roll.matches), []
    for hand_in in hand_ins.values():
        for other in filter(None, [hand_in.partner, *hand_in.possible_partners]):
            own, theirs = hand_in.own, hand_ins[other].own
            if own and theirs and theirs.completes(own, roll.facts.manifest.files):
                copies = joint_copy_sets(own.reading, theirs.reading)
                joined.append(Code(theirs.reading.code | own.reading.code, copies))
    return joined


def _mistakes(graded: Graded, path: Path) -> dict[str, Mistake]:
    """Return the mistakes with the names that they had before, which decisions may use."""
    known: dict[str, Mistake] = {}
    before = {}
    with suppress(UsageError):
        graded_class = read_class(path, read_record(path))
        known, before = (
            graded_class.mistakes,
            {key: each.mistakes for key, each in graded_class.outcomes.items() if not each.fault},
        )
    now = {key: each.mistakes for key, each in graded.outcomes.items() if not each.fault}
    return follow(known, before, now, graded.mistakes)


def _warnings(download: Download, grader: Grader) -> list[str]:
    assignment, warnings = grader.assignment, []
    if assignment.manifest.has_hidden_checks and not assignment.hidden_checks_present:
        warnings.append(f"There are no checks in {assignment.hidden}: every score is provisional.")
    if not grader.confined:
        warnings.append("--unconfined was given. Each result says if its code ran confined.")
    if download.strays:
        warnings.append(f"Not used, because they are nobody's: {', '.join(download.strays)}.")
    return warnings
