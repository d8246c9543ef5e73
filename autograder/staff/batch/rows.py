"""What is known about each upload, and about each student."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal

from autograder.intake.submission import Hold, Submission, Upload
from autograder.staff.batch.people import Person

Status = Literal["graded", "partner", "overridden", "unconfirmed", "missing", "fault"] | Hold
FlagKind = Literal[
    "identity", "group", "partner", "files", "result", "deadline", "override", "gradebook", "rerun"
]

NO_WORK = "none"


@dataclass(frozen=True)
class Flag:
    """One entry under Needs attention. Its text states the facts, and changes only with them."""

    kind: FlagKind
    text: str
    holds: bool = False  # the grade is in doubt, so it stays out of the import


@dataclass(eq=False)
class Work:
    """One upload and its scores. Its code and its full result are not kept in memory."""

    upload: Upload
    submission: Submission = field(init=False)
    completed_by: "Work | None" = None  # a partner's upload, with the files that this one lacks
    key: str = ""  # of its result in the store
    scores: dict[str, float] | None = None
    concerns: list[str] = field(default_factory=list)
    fault: str = ""


@dataclass(eq=False)
class Row:
    """One student: a line of grades.csv. `total` is `raw` - `penalty` + `adjustment`."""

    person: Person
    name: str
    work: Work | None = None  # their own upload, or their team's
    possible_work: list[Work] = field(default_factory=list)  # uploads that may be theirs
    uploaded: bool = False  # `work` is known to come from them, and not from a teammate
    canvas_group: str = ""  # Canvas gives one grade to everyone in it
    partner: "Row | None" = None
    uses_partner_code: bool = False
    status: Status = "missing"
    scores: dict[str, float] | None = None
    penalty: float = 0
    total: float | None = None  # None is no grade, which is never a zero
    late: bool = False
    days_late: int | None = None
    flags: list[Flag] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def flag(self, kind: FlagKind, text: str, *, holds: bool = False) -> None:
        self.flags.append(Flag(kind, text, holds))

    @property
    def held(self) -> bool:
        """Whether the grade must stay out of the import until the staff decide."""
        return any(flag.holds for flag in self.flags)

    @property
    def settled(self) -> bool:
        """Whether there is a grade that may go out."""
        return self.total is not None and not self.held

    @property
    def attention(self) -> str:
        return " ".join(flag.text for flag in self.flags)

    @property
    def author(self) -> "Row":
        """The student whose code is graded: this one, or their partner."""
        return self.partner if self.partner and self.uses_partner_code else self

    @property
    def graded_work(self) -> Work | None:
        return self.author.work

    @property
    def checked_scores(self) -> dict[str, float] | None:
        """What the checks gave, before any override."""
        return self.graded_work.scores if self.graded_work else None

    @property
    def raw(self) -> float | None:
        return None if self.scores is None else round(sum(self.scores.values()), 4)

    @property
    def adjustment(self) -> float:
        """What an override of the total adds to the questions' scores, or takes from them."""
        if self.total is None:
            return 0
        return round(self.total - (self.raw or 0) + self.penalty, 4) or 0

    @property
    def work_id(self) -> str:
        """A short code that changes with the content of the student's or their partner's files."""
        works = [self.work, self.partner and self.partner.work, *self.possible_work]
        digests = sorted({work.submission.digest for work in works if work})
        return hashlib.sha256(" ".join(digests).encode()).hexdigest()[:10] if digests else NO_WORK

    def authors(self) -> list["Row"]:
        """Return the students whose uploads hold the code that is graded."""
        if self.work and self.work.completed_by and self.partner:
            return [self, self.partner]
        return [self.author] if self.graded_work else []

    def missing_files(self) -> dict[str, str]:
        """Return a sentence for each file that neither the student nor their partner handed in."""
        missing = dict(self.graded_work.submission.missing) if self.graded_work else {}
        other = self.author.partner
        if other and other.work and other.work.submission.hold in (None, "no files"):
            for name in missing.keys() - other.work.submission.missing.keys():
                del missing[name]
        return missing
