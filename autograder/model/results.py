"""The outcome of grading one submission, and its JSON form."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder import __version__
from autograder.support.files import write_atomically

Status = Literal["passed", "failed", "error", "timeout", "blocked"]
Confinement = Literal["full", "user", "none"]
HiddenChecks = Literal["ran", "not run", "none"]

REVEALED = "The public check passes, but the same rule fails on this hidden case:"


class Grids(Struct, frozen=True):
    """An expected and an actual grid of cell texts, top row first."""

    expected: list[list[str]]
    actual: list[list[str]]

    def first_difference(self) -> tuple[int, int] | None:
        """Return the row and column of the first cell that differs."""
        for row, pair in enumerate(zip(self.expected, self.actual, strict=False)):
            for column, (expected, actual) in enumerate(zip(*pair, strict=False)):
                if expected != actual:
                    return row, column
        return None


class Place(Struct, frozen=True):
    """A line of the student's code. The file is named as a message names it, with no folder."""

    file: str
    line: int


class CheckResult(Struct, frozen=True):
    name: str
    rule: str  # the same for a public check and its hidden twin
    title: str
    status: Status
    hidden: bool
    points: float  # what the rule is worth, earned only if all its checks pass
    message: str = ""
    cause: str = ""
    output: str = ""
    grids: Grids | None = None
    staff_message: str = ""  # the whole story of a hidden failure
    not_written: str = ""  # the stub that the check reached, if it reached one
    cause_id: str = ""  # stays the same when `cause` is reworded; empty if that has no id
    blocked_by: str = ""  # the check that a blocked one waits for
    # Every check that it waits for, with a weight. Those that still fail may weigh up to `slack`.
    waits_for: dict[str, float] = {}
    slack: float = 0
    apart_from: list[str] = []  # of a pass: the failed rules whose mistakes it worked around
    awarded: int | None = None  # the points that a classic test gives although it falls short
    # Of a hidden check, these and `grids` are for the student only once its case is revealed.
    case: str = ""  # the code that runs it again at home, if it needs nothing else that is hidden
    place: Place | None = None  # the student's innermost frame, if the failure has one
    error: str = ""  # for the status "error", what happened in one line: "KeyError: 'x'"

    @property
    def claim(self) -> str:
        """What this check says of the code: its title, and what a pass leaves aside."""
        aside = f" (Judged apart from {', '.join(self.apart_from)}.)" if self.apart_from else ""
        return self.title + aside

    def for_student(self, *, reveal: bool = False) -> "CheckResult":
        """Return a copy that tells nothing of a hidden check's data, unless that is revealed."""
        if not self.hidden:
            return self
        if reveal and self.staff_message:
            return replace(self, message=f"{REVEALED}\n{self.staff_message}", staff_message="")
        return replace(self, staff_message="", grids=None, case="", place=None, error="")


class QuestionResult(Struct, frozen=True):
    name: str
    title: str
    score: float
    max_score: float
    checks: list[CheckResult]


class MarkedQuestion(Struct, frozen=True):
    """A question that the staff mark by hand. It is in neither `score` nor `max_score`."""

    name: str
    title: str
    max_score: float


class Result(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    version: str = ""  # the release that graded it; those before 0.3.0 did not record it
    assignment: str
    title: str
    score: float
    max_score: float
    confinement: Confinement
    hidden_checks: HiddenChecks
    questions: list[QuestionResult]
    marked_by_hand: list[MarkedQuestion] = []
    partial: bool = False  # only some questions or checks were asked for
    obstacles: list[CheckResult] = []  # failures among the others, which block these
    concerns: list[str] = []  # what staff should see before this grade goes out

    def checks(self) -> Iterator[CheckResult]:
        for question in self.questions:
            yield from question.checks

    def for_student(self, *, reveal: bool = False) -> "Result":
        """Return a copy that tells nothing of the hidden checks' data, unless that is revealed."""
        questions = [
            replace(question, checks=[each.for_student(reveal=reveal) for each in question.checks])
            for question in self.questions
        ]
        obstacles = [check.for_student(reveal=reveal) for check in self.obstacles]
        return replace(self, questions=questions, obstacles=obstacles, concerns=[])


class Fault(Struct, frozen=True, kw_only=True):
    """What is written in place of a result when the grader itself fails."""

    format: Literal[1] = 1
    version: str = __version__
    assignment: str
    score: None = None
    fault: str


def to_json(record: object) -> bytes:
    """Lay a record out as a JSON file that people can read."""
    return msgspec.json.format(msgspec.json.encode(record)) + b"\n"


def write_json(path: Path, record: Struct) -> None:
    write_atomically(path, to_json(record))
