"""The hidden seed of a class. A new class never gets one that this project has published."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import tomlkit

from autograder.authoring.editions import solution_texts
from autograder.authoring.generate import record_values
from autograder.judge.cases import new_seed
from autograder.judge.job import Job
from autograder.judge.seeds import FOLDER_SEED, course_seed, is_published, with_seed
from autograder.judge.separate import grade_separately
from autograder.model.assignment import Assignment, HiddenSettings, read_seed
from autograder.model.course import SETTINGS, Course
from autograder.model.results import Result
from autograder.staff.folder.record import Record
from autograder.staff.writer import STATE
from autograder.support.errors import GraderFault, UsageError
from autograder.support.files import toml_text, write_atomically

TRIES = 3  # at a seed on which the solution passes
_ON_NEW_SEEDS = f"on each of {TRIES} new seeds, such as {{check}}; the `verify` command says why"
_ON_THE_TERMS_SEED = (
    "on this course's seed: {check}. If the `verify` command finds no fault, that is rare bad"
    f" luck, so change `seed` in {SETTINGS}"
)

Say = Callable[[str], None]


def for_new_class(assignment: Assignment, say: Say) -> Assignment:
    """Return the assignment with the course's seed. Make a private one if that is published."""
    if not assignment.hidden_checks_present:
        return assignment
    if assignment.course.builds_on_project:  # nobody has verified its seeds
        return _proven(with_seed(assignment, course_seed(assignment)), _ON_THE_TERMS_SEED)
    if is_published(course_seed(assignment)):
        seeded = _with_new_seed(assignment)
        if is_published(course_seed(assignment)):  # or else another run has been faster
            _save_as_private(seeded, say)
            return seeded
    return with_seed(assignment, course_seed(assignment))


def for_folder(assignment: Assignment, folder: Path, record: Record, say: Say) -> Assignment:
    """Return the assignment with the seed that `folder` was graded with, if it has been."""
    if not assignment.hidden_checks_present:
        return assignment
    if (folder / FOLDER_SEED).exists():
        seed = read_seed(folder / FOLDER_SEED)
    elif record.assignment and _has_hidden_results(folder):
        seed = assignment.hidden_seed()  # earlier releases knew no other, and did not record it
    else:
        return for_new_class(assignment, say)
    if is_published(seed) or seed != course_seed(assignment):
        which = "published" if is_published(seed) else "not the course's"
        say(
            f"Using the hidden seed that this folder has kept, which is {which}."
            " To grade everyone on new hidden data, pass --forget seed."
        )
    return with_seed(assignment, seed)


def keep_seed(assignment: Assignment, folder: Path) -> None:
    """Save the seed in the class's folder. Call it before the first result is saved there."""
    if assignment.hidden_checks_present:
        write_atomically(folder / FOLDER_SEED, seed_text(assignment), sync=True)


def draw_new_seeds(course: Course, names: Iterable[str]) -> None:
    """Give these assignments other hidden data. A folder that has kept its seed is not changed."""
    if course.builds_on_project:
        settings = tomlkit.parse(toml_text(course.settings))
        settings["seed"] = new_seed()
        write_atomically(course.settings, tomlkit.dumps(settings).encode(), sync=True)
        return
    for assignment in (Assignment.load(course, name) for name in names):
        assignment.private_seed_file.unlink(missing_ok=True)  # the next class gets another
        if assignment.hidden_checks_present and not is_published(assignment.hidden_seed()):
            write_atomically(assignment.seed_file, msgspec.toml.encode(HiddenSettings(new_seed())))
            record_values(assignment)


def seed_text(assignment: Assignment) -> bytes:
    """Return a hidden.toml with the seed in use."""
    return msgspec.toml.encode(HiddenSettings(assignment.hidden_seed()))


def _save_as_private(assignment: Assignment, say: Say) -> None:
    path = assignment.private_seed_file
    why = f"The hidden seed of {assignment.name} is published, so a private one is used"
    try:
        write_atomically(path.with_name(".gitignore"), b"*\n")
        write_atomically(path, seed_text(assignment), sync=True)
    except OSError as error:
        say(f"{why}. It is kept only in --out, since the course cannot save it: {error}")
    else:
        say(f"{why}: {path}")
        say("Git ignores that file. Give a copy to any staff who grade from another clone.")


def _has_hidden_results(folder: Path) -> bool:
    for path in (*folder.glob(f"{STATE}/results/*.json"), *folder.glob("results/*.json")):
        with suppress(msgspec.MsgspecError):
            if msgspec.json.decode(path.read_bytes(), type=Result).hidden_checks == "ran":
                return True
    return False


def _with_new_seed(assignment: Assignment) -> Assignment:
    """Nobody has verified a new seed, and on a rare one, right code might fail."""
    for _ in range(TRIES - 1):
        with suppress(UsageError, GraderFault):
            return _proven(with_seed(assignment, new_seed()), _ON_NEW_SEEDS)
    return _proven(with_seed(assignment, new_seed()), _ON_NEW_SEEDS)


def _proven(assignment: Assignment, advice: str) -> Assignment:
    """Refuse a seed on which the solution fails a rule that it passes in public."""
    if not assignment.solutions.is_dir():
        return assignment
    with TemporaryDirectory() as folder:
        for name, text in solution_texts(assignment).items():
            Path(folder, name).write_text(text, encoding="utf-8")
        result = grade_separately(Job(assignment, Path(folder), second_try=True))
    failed = [check for check in result.checks() if check.status != "passed"]
    in_public = {check.rule for check in failed if not check.hidden}
    if only_hidden := [check.name for check in failed if check.rule not in in_public]:
        raise UsageError(
            f"the solution of {assignment.name} fails a hidden check"
            f" {advice.format(check=only_hidden[0])}"
        )
    return assignment
