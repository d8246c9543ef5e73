"""What `verify` requires of an assignment. Each requirement returns its problem, or None."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from autograder.authoring.editions import solution_texts
from autograder.authoring.generate import stale_stubs
from autograder.authoring.stubs import Blank, blanks, make_stubs
from autograder.authoring.variants import Variant, Wrong, failures, read_variants
from autograder.judge.job import Job
from autograder.judge.separate import grade_separately
from autograder.model.assignment import Assignment
from autograder.model.manifest import FULL
from autograder.model.results import Result
from autograder.submission.fingerprints import is_stub
from autograder.support.arguments import command_line
from autograder.support.errors import GraderFault

Requirement = tuple[str, Callable[[], str | None]]


def requirements(assignment: Assignment, seeds: int) -> Iterator[Requirement]:
    """Yield what is required of any edition. The full one must also prove the checks themselves."""
    if not assignment.is_borrowed:
        yield "the stubs are current", partial(_stubs_current, assignment)
    yield "the stubs get 0", partial(_stubs_get_nothing, assignment)
    is_full = assignment.manifest.edition == FULL
    for seed in range(seeds if is_full else 1):
        yield f"the solution gets full marks, seed {seed}", partial(_solution, assignment, seed)
    if is_full:
        yield from _requirements_of_checks(assignment)


def _requirements_of_checks(assignment: Assignment) -> Iterator[Requirement]:
    yield "the manifest says whether there are hidden checks", partial(_hidden_declared, assignment)
    yield "no two named mistakes give the same number", partial(_mistakes_differ, assignment)
    for name in assignment.manifest.files:
        if (solution := assignment.solutions / name).is_file():
            for blank in blanks(solution):
                test = partial(_none_is_graded, assignment, name, blank)
                yield f"None from {blank.function} gets a grade", test
    variants = read_variants(assignment)
    for wrong in variants.wrong:
        yield f"wrong: {wrong.name}", partial(_wrong_is_caught, assignment, wrong)
    for correct in variants.correct:
        yield f"correct: {correct.name}", partial(_correct_is_accepted, assignment, correct)


def _hidden_declared(assignment: Assignment) -> str | None:
    present = assignment.hidden_checks_present
    if assignment.manifest.has_hidden_checks != present:
        return f"`has_hidden_checks` should be {str(present).lower()}"
    return None


def _stubs_current(assignment: Assignment) -> str | None:
    # A course need not keep stubs in student/, since a release makes its own.
    in_use = stale_stubs(assignment) if assignment.label == assignment.name else {}
    stale = [path.name for path in in_use if path.parent.is_dir()]
    stale += [
        n for n, stub in make_stubs(assignment).items() if not is_stub(assignment.public, n, stub)
    ]
    return (
        f"the stub of {stale[0]} is out of date; run `{command_line('generate')}`"
        if stale
        else None
    )


def _stubs_get_nothing(assignment: Assignment) -> str | None:
    earned = checks_earned(assignment, make_stubs(assignment))
    return f"they pass {', '.join(earned)}" if earned else None


def checks_earned(assignment: Assignment, files: Mapping[str, str]) -> list[str]:
    """Grade these files, and name the public checks for which they get points."""
    result = _grade(assignment, files, hidden=False)
    return [check.name for check in result.checks() if check.status == "passed" and check.points]


def _solution(assignment: Assignment, seed: int) -> str | None:
    return _shortfall(_grade(assignment, solution_texts(assignment), seed=seed))


def _mistakes_differ(assignment: Assignment) -> None:
    grade_separately(Job(assignment, assignment.solutions, hidden=False, verifying=True))


def _none_is_graded(assignment: Assignment, name: str, blank: Blank) -> str | None:
    files = solution_texts(assignment) | {name: blank.source}
    try:
        _grade(assignment, files, questions=(blank.question,), hidden=False)
    except GraderFault as fault:
        return f"{fault}\nA check must validate what student code returns; see autograder.expect."
    return None


def _wrong_is_caught(assignment: Assignment, wrong: Wrong) -> str | None:
    manifest = assignment.manifest
    return wrong.problem(_grade_variant(assignment, wrong, wrong.checks(manifest)), manifest)


def _correct_is_accepted(assignment: Assignment, variant: Variant) -> str | None:
    return _shortfall(_grade_variant(assignment, variant, ()))


def _grade_variant(assignment: Assignment, variant: Variant, checks: tuple[str, ...]) -> Result:
    questions = () if checks else variant.questions(assignment.manifest)
    with TemporaryDirectory() as folder:
        variant.write(assignment, Path(folder))
        return grade_separately(Job(assignment, Path(folder), questions, checks))


def _grade(assignment: Assignment, files: Mapping[str, str], **options: Any) -> Result:
    with TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        return grade_separately(Job(assignment, Path(folder), **options))


def _shortfall(result: Result) -> str | None:
    lost = failures(result)
    return f"it fails {lost}" if lost else None
