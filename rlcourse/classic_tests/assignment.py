"""The manifest and the checks through which the engine runs a classic folder.

Each test is a check that is worth nothing by itself. After a question's tests comes one check for
each number of points that the question can give, which passes if the classic rules give that many.
"""

import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from autograder.failures import Blocked, Failure
from autograder.judge.proxy import Student
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.support.errors import UsageError
from autograder.support.files import write_atomically
from rlcourse.classic_tests.base import HARNESS, ClassicTest
from rlcourse.classic_tests.folder import (
    USUAL_NAME,
    Folder,
    Question,
    ends_the_question,
    identifier,
    read_folder,
)
from rlcourse.worlds.maps import PROJECT

Table = dict[str, object]  # of TOML
FailureOf = Callable[[str], Failure | None]

WHOLE_PROJECT = "reinforcement"  # our own assignment with the classic questions
REFERENCE = Course(PROJECT).solutions / WHOLE_PROJECT  # only the staff's copy has it
DEMOS = ("crawler", "gridworld", "pacman")
SPARE_SECONDS = 60

_CHECKS = '''\
"""A check for each classic test, and for each question's points."""

from pathlib import Path

from rlcourse.classic_tests.assignment import checks_of

globals().update(checks_of(Path(__file__).parent / {arguments}))
'''


def rule_of(test: ClassicTest) -> str:
    """Return the name of a test's check: q1/1-small.test has q1_1_small_test."""
    return identifier("_".join(test.file.path.parts[-2:]))


def _points_rule(question: Question, points: int) -> str:
    return f"{identifier(question.name)}_earns_{points}"


def _levels(question: Question) -> list[int]:
    return question.possible_points() or [0]


def file_names(folder: Folder) -> list[str]:
    """Return the files that students hand in."""
    names = dict.fromkeys(f"{module}.py" for test in folder.tests for module in test.modules)
    if not names:
        raise UsageError(f"the questions in {folder.path} hold no .test file")
    return list(names)


def write_assignment(
    course: Course,
    name: str,
    folder: Folder,
    *,
    place: Path = Path(USUAL_NAME),
    generating: bool = False,
    **more_keys: object,
) -> Assignment:
    """Write the manifest and the checks. `place` leads from them to the folder."""
    arguments = json.dumps(str(place), ensure_ascii=False) + ", generating=True" * generating
    checks = _CHECKS.format(arguments=arguments)
    manifest = {"format": 1, "title": name, **more_keys, **_manifest(folder)}
    write_atomically(course.public / name / "test_classic.py", checks.encode())
    write_atomically(course.public / name / "assignment.toml", msgspec.toml.encode(manifest))
    return Assignment.load(course, name)


def _manifest(folder: Folder) -> Table:
    questions = folder.questions.values()
    project = Course(PROJECT)
    assignments = [Assignment.load(project, name) for name in project.assignment_names()]
    preload = sorted({module for test in folder.tests for module in test.preload})
    # A timeout ends its question, so even one in every question leaves time for the others.
    longest = [max((test.seconds for test in q.tests), default=0) for q in questions]
    return {
        "points": sum(question.max_points for question in questions),
        "files": file_names(folder),
        "withhold": sorted({module for each in assignments for module in each.manifest.withhold}),
        "library": {
            "packages": ["rlcourse"],
            "prepare": "rlcourse.loader:install",
            "preload": ["rlcourse.classic.learningAgents", HARNESS, *preload],
            "download": ["rlcourse.cli.autograder", *(f"rlcourse.demos.{each}" for each in DEMOS)],
        },
        "limits": {
            "check_seconds": ClassicTest.seconds,
            "total_seconds": sum(longest) + SPARE_SECONDS,
            "message_mb": 16,
        },
        "questions": [_question(question, folder) for question in questions],
    }


def _question(question: Question, folder: Folder) -> Table:
    checks: Table = {}
    after: list[str] = []
    for test in question.tests:
        seconds = None if test.seconds == ClassicTest.seconds else test.seconds
        checks[rule_of(test)] = _stated(weight=0, seconds=seconds, after=after)
        after = [rule_of(test)]
    others = [folder.questions[name] for name in question.depends]
    needs = [_points_rule(other, other.max_points) for other in others if other.max_points]
    below = 0
    for points in _levels(question):
        weight = points - below or 1  # a question that is worth nothing needs a weight too
        checks[_points_rule(question, points)] = _stated(weight=weight, needs=needs, after=after)
        below = points
    return _stated(
        name=identifier(question.name),
        title=f"The classic tests of {question.name}",
        points=question.max_points,
        extra_points=_levels(question)[-1] - question.max_points or None,
        checks=checks,
    )


def _stated(**keys: object) -> Table:
    return {key: value for key, value in keys.items() if value not in (None, [])}


def checks_of(path: Path, *, generating: bool = False) -> dict[str, Any]:
    """Return the folder's checks by name. With `generating`, its tests write their solutions."""
    folder = read_folder(path, with_solutions=not generating)
    checks: dict[str, Any] = {}
    for question in folder.questions.values():
        for test in question.tests:
            checks[rule_of(test)] = _test_check(question, test, generating)
        for points in _levels(question):
            checks[_points_rule(question, points)] = _points_check(question, points)
    return {f"test_{rule}": check for rule, check in checks.items()}


def _test_check(question: Question, test: ClassicTest, generating: bool) -> Callable[..., None]:
    def check(student: Student, rng: random.Random, failure_of: FailureOf) -> None:
        for earlier in map(rule_of, question.tests[: question.tests.index(test)]):
            if ends_the_question(failure_of(earlier)):
                raise Blocked(earlier)
        if generating:
            write_atomically(test.solution_path, test.make_solution(student).encode())
        else:
            test.run(student, rng)

    check.__doc__ = f"{test.file.path.stem}: {test.title}"
    return check


def _points_check(question: Question, points: int) -> Callable[..., None]:
    def check(failure_of: FailureOf) -> None:
        failures = {rule: failure_of(rule) for rule in map(rule_of, question.tests)}
        if question.points(list(failures.values())) >= points:
            return
        best = question.points([None] * len(failures))
        costs = {}
        for rule in filter(failures.get, failures):
            alone = [failure if each == rule else None for each, failure in failures.items()]
            costs[rule] = best - question.points(alone)
        if costs:
            raise Blocked(next(iter(costs)), waits_for=costs, slack=best - points)
        raise Failure(f"The tests of {question.name} cannot give that many points.")

    check.__doc__ = f"The tests give {points} of {question.max_points} points."
    return check
