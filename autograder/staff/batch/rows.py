"""What is known of each submission, and of each student."""

from dataclasses import dataclass, field
from typing import Literal

from autograder.intake import Submission, Upload
from autograder.intake.submission import Hold
from autograder.staff.batch.people import Person

Status = Literal["graded", "partner", "overridden", "missing", "fault"] | Hold


@dataclass(eq=False)
class Work:
    """One upload and what became of it. Its code and its full result are not kept in memory."""

    upload: Upload
    submission: Submission = field(init=False)
    key: str = ""  # of its result in the store
    scores: dict[str, float] | None = None
    fault: str = ""


@dataclass(eq=False)
class Row:
    """One line of grades.csv."""

    person: Person
    name: str
    work: Work | None = None  # their own upload
    partner: "Row | None" = None  # whose upload counts for them, as they have none
    status: Status = "missing"
    scores: dict[str, float] | None = None
    penalty: float = 0
    total: float | None = None  # None is no grade, which is never a zero
    late: bool = False
    days_late: int | None = None
    attention: list[str] = field(default_factory=list)  # the instructor should act on these
    notes: list[str] = field(default_factory=list)

    @property
    def counted(self) -> Work | None:
        """The upload that the grade comes from."""
        return self.partner.work if self.partner else self.work

    @property
    def raw(self) -> float | None:
        return None if self.scores is None else round(sum(self.scores.values()), 4)
