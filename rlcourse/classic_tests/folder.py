"""A classic folder: its questions, their tests, and the points that the tests' outcomes give."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.failures import Failure
from autograder.support.errors import UsageError
from rlcourse.classic_tests.agent_tests import PlanningTest
from rlcourse.classic_tests.analysis_tests import GridPolicyTest, WrittenAnswerTest
from rlcourse.classic_tests.base import ClassicTest, ShortOfPoints
from rlcourse.classic_tests.files import ClassicFile
from rlcourse.classic_tests.game_tests import DeepQLearningTest, EvalAgentTest
from rlcourse.classic_tests.learning_tests import (
    ApproximateQLearningTest,
    EpsilonGreedyTest,
    QLearningTest,
    choose_outcome_orders,
)

TEST_CLASSES: dict[str, Callable[[ClassicFile], ClassicTest]] = {
    "ValueIterationTest": PlanningTest,
    "AsynchronousValueIterationTest": PlanningTest,
    "PrioritizedSweepingValueIterationTest": PlanningTest,
    "GridPolicyTest": GridPolicyTest,
    "QLearningTest": QLearningTest,
    "EpsilonGreedyTest": EpsilonGreedyTest,
    "ApproximateQLearningTest": ApproximateQLearningTest,
    "Question6Test": WrittenAnswerTest,
    "Question7Test": WrittenAnswerTest,
    "Question8Test": WrittenAnswerTest,
    "Question9Test": WrittenAnswerTest,
    "EvalAgentTest": EvalAgentTest,
    "DeepQLearningTest": DeepQLearningTest,
}

PASS_ALL = "PassAllTestsQuestion"
EXTRA_CREDIT = "ExtraCreditPassAllTestsQuestion"
NUMBER_PASSED = "NumberPassedQuestion"
PARTIAL_CREDIT = "PartialCreditQuestion"
QUESTION_CLASSES = (PASS_ALL, EXTRA_CREDIT, NUMBER_PASSED, PARTIAL_CREDIT)

CONFIG = "CONFIG"
USUAL_NAME = "test_cases"


@dataclass(frozen=True)
class Question:
    name: str
    kind: str
    max_points: int
    extra_points: int
    depends: list[str]  # the questions that must have full marks, directly or through each other
    tests: list[ClassicTest]

    def points(self, failures: Sequence[Failure | None]) -> int:
        """Return the classic points, given how each test ended."""
        if any(map(ends_the_question, failures)):
            return 0
        passed = [failure is None or isinstance(failure, ShortOfPoints) for failure in failures]
        if self.kind == NUMBER_PASSED:
            return sum(passed)
        if not all(passed):
            return 0
        if self.kind == PARTIAL_CREDIT:
            return sum(
                failure.awarded if isinstance(failure, ShortOfPoints) else test.points
                for test, failure in zip(self.tests, failures, strict=True)
            )
        return self.max_points + self.extra_points

    def possible_points(self) -> list[int]:
        """Return each result above 0 that is possible, and the maximum, in rising order."""
        best = self.points([None] * len(self.tests))
        results = [best] if self.kind in (PASS_ALL, EXTRA_CREDIT) else range(1, best + 1)
        return sorted({*results, self.max_points} - {0})


def ends_the_question(failure: Failure | None) -> bool:
    """An exception or a timeout gives the whole question 0, and its later tests do not run."""
    return failure is not None and failure.status != "failed"


@dataclass(frozen=True)
class Folder:
    path: Path
    order: list[str]
    questions: dict[str, Question]
    problems: dict[str, str]  # why each of the other questions cannot be graded

    @property
    def tests(self) -> list[ClassicTest]:
        return [test for question in self.questions.values() for test in question.tests]


def identifier(name: str) -> str:
    """Spell the name of a question or a test as a manifest can hold it."""
    return re.sub(r"\W", "_", name)


def is_classic(path: Path) -> bool:
    return any(path.glob(f"*/{CONFIG}"))


def read_folder(path: Path, *, with_solutions: bool = True) -> Folder:
    """Read a folder of questions, or the old project that has one as its test_cases."""
    if is_classic(path / USUAL_NAME):
        path /= USUAL_NAME
    if not path.is_dir():
        raise UsageError(f"there is no folder {path}")
    path = path.resolve()
    questions: dict[str, Question] = {}
    problems = {}
    order = _order(path)
    for name in order:
        try:
            questions[name] = _read_question(path / name, questions, with_solutions)
        except UsageError as error:
            problems[name] = str(error)
    folder = Folder(path, order, questions, problems)
    choose_outcome_orders(folder.tests)
    return folder


def _order(path: Path) -> list[str]:
    config = ClassicFile(path / CONFIG) if (path / CONFIG).exists() else None
    folders = sorted(place.name for place in path.iterdir() if place.is_dir())
    if config and "order" in config:
        names = [name for name in dict.fromkeys(config.text("order").split()) if name in folders]
    else:
        names = [name for name in folders if (path / name / CONFIG).exists() or _tests(path / name)]
        names = [name for name in names if not name.startswith(".")]
    if not names:
        raise UsageError(
            f"{path} holds no question; name the folder above q1, q2 and the others, and see that"
            f" the `order` in its {CONFIG} lists them"
        )
    return names


def _tests(path: Path) -> list[Path]:
    files = (file for file in path.glob("*.test") if not file.name.startswith(("#", "~", ".")))
    return sorted(files, key=lambda file: file.stem)


def _read_question(path: Path, earlier: Mapping[str, Question], with_solutions: bool) -> Question:
    config = ClassicFile(path / CONFIG)
    kind = config.choice("class", QUESTION_CLASSES)
    extra_points = config.count("extra_points", "0") if kind == EXTRA_CREDIT else 0
    depends = []
    for name in config.text("depends", "").split():
        if name not in earlier:
            raise config.mistake("depends", f"names {name}, which is not graded before this one")
        depends += [*earlier[name].depends, name]
    tests = []
    for file in map(ClassicFile, _tests(path)):
        if not file.is_true("disabled"):
            tests.append(TEST_CLASSES[file.choice("class", TEST_CLASSES)](file))
            if with_solutions:
                tests[-1].read_solution()
    if len({identifier(test.file.path.name) for test in tests}) < len(tests):
        raise UsageError(f"in {path}, two tests' names differ only in punctuation; rename one")
    max_points = config.count("max_points")
    return Question(path.name, kind, max_points, extra_points, list(dict.fromkeys(depends)), tests)
