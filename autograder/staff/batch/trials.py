"""Finding out whether code loses points because it relies on its own copy of a library file.

Such a copy, as of util.py, is never graded. Many students hand in untouched ones from another
version of the course, so a difference from ours proves nothing. Only a trial can tell: the failed
checks run again, with the copies in use. A trial changes no score. It holds the grade if the
copies earn points, or if it cannot tell, since they need something that grading lacks.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from autograder.staff.batch.grade_uploads import Grader, explain
from autograder.staff.folder.result_keys import ResultKeys, digest
from autograder.staff.folder.store import Store
from autograder.staff.grades.facts import Outcome, Trial
from autograder.staff.intake.works import Files, code_id
from autograder.submission.own_modules import is_library, top_name
from autograder.support.parallel import run_tasks
from autograder.support.progress import progress
from autograder.worker.refusals import HINDRANCES

MAX_LEFT_OUT = 12  # copies that a trial does without, one by one, to see which ones matter


class Code(NamedTuple):
    files: Files  # those that are graded
    copy_sets: list[Files]


class _Task(NamedTuple):
    id: str  # of the code with its copies
    key: str
    files: dict[str, bytes]
    copies: dict[str, bytes]
    of_the_library: Files  # the copies themselves, without the own modules that they import
    rules: list[str]  # those that failed


def try_library_copies(
    grader: Grader, codes: list[Code], outcomes: Mapping[str, Outcome], store: Store
) -> dict[str, Trial]:
    """Return a trial for each set of copies whose code lost points, by the id of all its files."""
    distinct = {code_id(c.files | each): (c.files, each) for c in codes for each in c.copy_sets}
    if not distinct:
        return {}
    trials: dict[str, Trial] = {}
    keys = ResultKeys(grader.assignment, confined=grader.confined)

    def tasks() -> Iterator[_Task]:
        for name, (code, copy_set) in distinct.items():
            outcome = outcomes[code_id(code)]
            if rules := _failed_rules(outcome, store):
                files, copies = store.contents(code), store.contents(copy_set)
                parts = (outcome.key, keys.key(files | copies), *rules)
                key = digest([("trial", "\n".join(parts).encode())])
                if (saved := store.load_trial(key)) is None:
                    yield _Task(name, key, files, copies, _of_the_library(grader, copy_set), rules)
                    continue
                trials[name] = saved
            advance()

    with progress("Trying students' own library files", len(distinct)) as advance:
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
                trials[task.id] = Trial(copies=task.of_the_library, fault=reason)
            else:
                trials[task.id] = trial
                with suppress(OSError):  # then the next run tries again
                    store.save_trial(task.key, trial)
            advance()
    return trials


def _failed_rules(outcome: Outcome, store: Store) -> list[str]:
    result = store.load_result(outcome.key)
    checks = result.checks() if result else ()
    return sorted({check.rule for check in checks if check.status != "passed" and check.points})


def _try(grader: Grader, task: _Task) -> Trial | str:
    def run_with(copies: list[str]) -> tuple[float, set[str]]:
        """Return the points, and what hindered the code."""
        files = task.files | {name: task.copies[name] for name in copies}
        result = grader.run_checks(files, task.rules, copies)
        checks = [*result.checks(), *result.obstacles]
        return result.score, {check.cause_id for check in checks} & HINDRANCES.keys()

    in_use = list(task.copies)
    gain, hindrances = run_with(in_use)
    if not gain and not hindrances:
        return Trial()
    # Keep only the copies that make a difference. If none is left, they were not the reason.
    for name in sorted(task.of_the_library)[:MAX_LEFT_OUT]:
        others = [other for other in in_use if other != name]
        points, still_there = run_with(others)
        if points >= gain and still_there >= hindrances:
            in_use, gain, hindrances = others, points, still_there
    needed = {name: file for name, file in task.of_the_library.items() if name in in_use}
    return Trial(gain, sorted(hindrances), needed) if needed else Trial()


def _of_the_library(grader: Grader, copy_set: Files) -> Files:
    manifest = grader.assignment.manifest
    return {path: file for path, file in copy_set.items() if is_library(top_name(path), manifest)}
