"""What autograder.py prints and writes. It has the classic form, which courses' scripts read."""

import re
import textwrap
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.model.assignment import Assignment
from autograder.model.points import round_points, show_points, show_score
from autograder.model.results import CheckResult, Grids, QuestionResult, Result, to_json
from autograder.reports.text import CONFINEMENT_NOTES, HIDDEN_NOTES, deciding_checks
from autograder.support.files import write_atomically
from rlcourse.classic_tests.assignment import rule_of
from rlcourse.classic_tests.base import ClassicTest
from rlcourse.classic_tests.folder import Folder, identifier
from rlcourse.classic_tests.tables import laid_out

GRADESCOPE_FILE = Path("gradescope_response.json")
EDX_PAGE, EDX_GRADE = Path("edx_response.html"), Path("edx_grade")
REMINDER = "Nothing has been handed in yet. Your course's instructions say how to do that."

_LIKE_A_GRADE = re.compile(r"\b(Total|Question \S+|PASS):")


@dataclass(frozen=True)
class Suite:
    """An assignment, under the names that the classic grader gives to questions and tests."""

    assignment: Assignment
    folder: Folder | None  # None if its checks are our own
    place: Path  # what the tests' paths begin with

    @property
    def questions(self) -> list[str]:
        if self.folder:
            return self.folder.order
        return [question.name for question in self.assignment.manifest.checked_questions]

    def classic_tests(self, question: str) -> dict[str, ClassicTest]:
        """Return the question's tests by the names of their checks."""
        known = self.folder and self.folder.questions.get(question)
        return {rule_of(test): test for test in known.tests} if known else {}

    def rules(self, question: str) -> dict[str, str]:
        """Return the question's checks by the names that -t takes."""
        if self.folder:
            return {
                test.file.path.stem: rule for rule, test in self.classic_tests(question).items()
            }
        checks = self.assignment.manifest.checked_questions[self.questions.index(question)].checks
        return {rule: rule for rule in checks}

    def depends(self, question: str) -> list[str]:
        known = self.folder and self.folder.questions.get(question)
        return known.depends if known else []


def files_for_scripts(options: Namespace) -> Iterator[Path]:
    if options.gradescope_output:
        yield GRADESCOPE_FILE
    if options.edx_output:
        yield from (EDX_PAGE, EDX_GRADE)


def show(
    suite: Suite, questions: list[str], result: Result, options: Namespace, *, with_points: bool
) -> None:
    """Print the result, and write the files that the flags ask for."""
    by_name = {question.name: question for question in result.questions}
    graded = {name: by_name[identifier(name)] for name in questions if identifier(name) in by_name}
    stories = {name: "\n".join(_tests(suite, name, q, options)) for name, q in graded.items()}
    if not with_points:
        print(*stories.values())
        return
    for name, question in graded.items():
        heading = f"Question {name}"
        print(f"{heading}\n{'=' * len(heading)}\n\n{stories[name]}\n")
        print(f"### {heading}: {_score(question)} ###\n\n")
    if result.hidden_checks != "none":
        print(HIDDEN_NOTES[result.hidden_checks])
    print(CONFINEMENT_NOTES[result.confinement])
    print(f"Finished at {time.strftime('%H:%M:%S')}\n\nProvisional grades\n{'=' * 18}")
    for name in questions:
        print(f"Question {name}: {_score(graded[name]) if name in graded else 'not graded'}")
    print("-" * 18)
    if len(graded) < len(questions):  # a number here would count the others as zeros
        print("Total: none, because a question could not be graded")
        return
    print(f"Total: {_score(result)}\n\n{REMINDER}")
    if options.gradescope_output:
        _write_for_gradescope(result, graded, stories)
    if options.edx_output:
        from autograder.reports.html import write_page

        write_page(EDX_PAGE, "result.html", result=result, command="python grader.py")
        write_atomically(EDX_GRADE, show_points(result.score).encode())


def _score(graded: QuestionResult | Result) -> str:
    return show_score(graded.score, graded.max_score)


def _tests(suite: Suite, name: str, question: QuestionResult, options: Namespace) -> Iterator[str]:
    checks = {check.rule: check for check in deciding_checks(question)}
    classic = suite.classic_tests(name)
    for stem, rule in suite.rules(name).items():
        if rule in checks:
            path, test = (suite.place / name / stem).as_posix(), classic.get(rule)
            if test and options.print_tests:
                yield from _sources(test)
            yield from _verdict(f"{path}.test" if test else path, test, checks[rule], options)
    if depends := suite.depends(name):
        yield f"*** Points for {name} need full marks in {', '.join(depends)}."


def _sources(test: ClassicTest) -> Iterator[str]:
    for heading, file in (("Test case:", test.file), ("Solution:", test.solution)):
        yield f"{heading}\n{textwrap.indent(file.source.rstrip(), '   | ')}"


def _verdict(
    path: str, test: ClassicTest | None, check: CheckResult, options: Namespace
) -> Iterator[str]:
    if check.status == "passed":
        points = f" ({test.points} of {test.points} points)" if test and test.points else ""
        yield f"*** PASS: {path}{points}"
        return
    details = check.message.splitlines()
    if test and check.awarded is not None:
        word = "PASS" if check.awarded >= test.points - test.extra_points else "FAIL"
        yield f"*** {word}: {path} ({check.awarded} of {test.points} points)"
    else:
        yield f"*** FAIL: {path}"
    if test and check.status == "blocked":
        details = ["Not run: an exception or a timeout ends the whole question."]
    if check.output and not options.mute:
        details += ["Your code printed:", *textwrap.indent(check.output, "  ").splitlines()]
    for line in details:
        # The student's own text must not pass for a grade with a script that searches for one.
        yield "***     " + _LIKE_A_GRADE.sub(r"\1 :", line)


def _write_for_gradescope(
    result: Result, graded: dict[str, QuestionResult], stories: dict[str, str]
) -> None:
    tests = [
        {"name": name, **_points(question), "output": stories[name], "tags": []}
        for name, question in graded.items()
    ]
    response = {**_points(result), "output": f"Total score ({_score(result)})", "tests": tests}
    write_atomically(GRADESCOPE_FILE, to_json(response))


def _points(graded: QuestionResult | Result) -> dict[str, float]:
    numbers = {"score": round_points(graded.score), "max_score": round_points(graded.max_score)}
    return {
        key: int(number) if number == int(number) else number for key, number in numbers.items()
    }


def write_test_outputs(suite: Suite, result: Result) -> None:
    """Leave both tables beside each test that failed on one, if its folder can be written."""
    checks = {check.rule: check for check in result.checks()}
    for test in suite.folder.tests if suite.folder else ():
        if check := checks.get(rule_of(test)):
            path = test.file.path.with_suffix(".test_output")
            with suppress(OSError):
                path.unlink(missing_ok=True)
                if check.grids:
                    write_atomically(path, _both_tables(check.message, check.grids).encode())


def _both_tables(message: str, grids: Grids) -> str:
    expected, actual = laid_out(grids.expected), laid_out(grids.actual)
    return f"{message}\n\nExpected:\n{expected}\n\nActual:\n{actual}\n"
