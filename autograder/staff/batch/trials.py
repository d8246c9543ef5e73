"""Finding out whether code loses points because it relies on its own copy of a library file.

Such a copy, as of util.py, is never graded. Many students hand in untouched ones from another
version of the course, so a difference from ours proves nothing. Only a trial can tell: the failed
checks run again, with the copies in use. A trial may hold a grade, but it changes no score.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from autograder.own_modules import is_course_module
from autograder.parallel import run_tasks
from autograder.staff.batch.grading import Grader, explain, new_progress
from autograder.staff.fingerprint import ResultKeys, digest
from autograder.staff.folder.store import Store
from autograder.staff.grades.facts import Outcome, Trial
from autograder.staff.intake.works import Files, code_id


class Code(NamedTuple):
    files: Files  # those that are graded
    library_copies: Files


class _Task(NamedTuple):
    id: str  # of the code with its copies
    key: str
    files: dict[str, bytes]
    copies: dict[str, bytes]
    rules: list[str]  # those that failed


def try_library_copies(
    grader: Grader, codes: list[Code], outcomes: Mapping[str, Outcome], store: Store
) -> dict[str, Trial]:
    """Return a trial for each code that has copies and lost points, by the id of all its files."""
    distinct = {code_id(c.files | c.library_copies): c for c in codes if c.library_copies}
    if not distinct:
        return {}
    trials: dict[str, Trial] = {}
    keys = ResultKeys(grader.assignment, confined=grader.confined)
    progress = new_progress()
    bar = progress.add_task("Trying students' own library files", total=len(distinct))

    def tasks() -> Iterator[_Task]:
        for name, code in distinct.items():
            outcome = outcomes[code_id(code.files)]
            if rules := _failed_rules(outcome, store):
                files, copies = store.contents(code.files), store.contents(code.library_copies)
                parts = (outcome.key, keys.key(files | copies), *rules)
                key = digest([("trial", "\n".join(parts).encode())])
                if (saved := store.load_trial(key)) is None:
                    yield _Task(name, key, files, copies, rules)
                    continue
                trials[name] = saved
            progress.advance(bar)

    with progress:
        for task, trial in run_tasks(
            partial(_try, grader),
            tasks(),
            jobs=grader.jobs,
            scheduler=grader.scheduler,
            threads=True,
            on_error=explain,
        ):
            if isinstance(trial, str):
                reason = trial.strip().rpartition("\n")[2]
                trials[task.id] = Trial(files=_of_the_library(grader, task), fault=reason)
            else:
                trials[task.id] = trial
                with suppress(OSError):  # then the next run tries again
                    store.save_trial(task.key, trial)
            progress.advance(bar)
    return trials


def _failed_rules(outcome: Outcome, store: Store) -> list[str]:
    result = store.load_result(outcome.key)
    checks = result.checks() if result else ()
    return sorted({check.rule for check in checks if check.status != "passed" and check.points})


def _try(grader: Grader, task: _Task) -> Trial | str:
    def points_with(copies: list[str]) -> float:
        files = task.files | {name: task.copies[name] for name in copies}
        return grader.run_checks(files, task.rules, copies).score

    in_use = list(task.copies)
    gain = points_with(in_use)
    if not gain:
        return Trial()
    # Keep only the copies that the gain needs. If none is left, it came by chance.
    needed = []
    for name in _of_the_library(grader, task):
        others = [other for other in in_use if other != name]
        points = points_with(others)
        if points < gain:
            needed.append(name)
        else:
            in_use, gain = others, points
    return Trial(gain, needed) if needed else Trial()


def _of_the_library(grader: Grader, task: _Task) -> list[str]:
    """Name the copies themselves, without the student's modules that they import."""
    manifest = grader.assignment.manifest
    return sorted(n for n in task.copies if is_course_module(n.removesuffix(".py"), manifest))
