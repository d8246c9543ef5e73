"""What is known about each upload, and about each student."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from autograder.files import one_line
from autograder.manifest import RubricItem
from autograder.staff.decisions.kinds import Decision
from autograder.staff.folder.store import Files, Outcome, Reading, SavedFile
from autograder.staff.intake.submission import Hold, Submission, Upload
from autograder.staff.policy.deadlines import Lateness
from autograder.staff.roster.people import Person

Status = (
    Literal["graded", "partner", "overridden", "unconfirmed", "unmarked", "missing", "fault"] | Hold
)
FlagKind = Literal[
    "identity", "group", "partner", "files", "copies", "result", "deadline", "draft", "gradebook",
    "rerun", "override", "mark", "conflict",
]  # fmt: skip

NO_WORK = "none"


@dataclass(frozen=True)
class Flag:
    """One entry under Needs attention. Its text states the facts, and changes only with them."""

    kind: FlagKind
    text: str
    holds: bool = False  # the grade is in doubt, so it stays out of the import
    advice: str = ""  # how to settle it without the review page
    about: tuple[Decision, ...] = ()  # the decisions that must be kept or removed

    @property
    def can_be_accepted(self) -> bool:
        """Whether "I have seen it" is an answer. A question of which or how late needs more."""
        return not self.about and not (self.kind == "deadline" and self.holds)


@dataclass(eq=False)
class Work:
    """One upload and its scores. Its code and its full result are not kept in memory."""

    upload: Upload
    readings: list[Reading] = field(default_factory=list)
    reading: Reading = field(init=False)  # the one that counts
    completed_by: "Work | None" = None  # a partner's upload, with the files that this one lacks
    outcome: Outcome = field(default_factory=Outcome)

    def own_picks(self, paths: Collection[str]) -> list[str]:
        """Return those of the paths that lie in this upload."""
        entries = tuple(f"{entry}/" for entry in self.upload.entries)
        return sorted(path for path in paths if f"{path}/".startswith(entries))

    def pick(self, paths: Collection[str]) -> None:
        """Take the reading with these picks, or else the one with none."""
        picks = self.own_picks(paths) if len(self.readings) > 1 else []
        self.reading = next((r for r in self.readings if r.picks == picks), self.readings[0])
        self.upload, self.completed_by = self.submission.upload, None

    @property
    def submission(self) -> Submission:
        return self.reading.submission

    @property
    def code(self) -> Files:
        """The files that are graded."""
        return (self.completed_by.reading.code if self.completed_by else {}) | self.reading.code


class Answer(NamedTuple):
    """What a student handed in for a question that is marked by hand."""

    file: SavedFile | None
    author: "Row"

    @property
    def id(self) -> str:
        return self.file.text_id if self.file else NO_WORK


class Marked(NamedTuple):
    """A mark, with the rubric as it is now."""

    score: float
    items: dict[str, RubricItem]
    points: float  # beside those of the items
    notes: list[str]


@dataclass(eq=False)
class Row:
    """One student: a line of grades.csv. `total` is `raw` - `penalty` + `adjustment`."""

    person: Person
    name: str
    work: Work | None = None  # their own upload, or their team's
    possible_work: list[Work] = field(default_factory=list)  # uploads that may be theirs
    uploaded: bool = False  # `work` is known to come from them, and not from a teammate
    canvas_group: str = ""  # Canvas gives one grade to everyone in it
    teammates: list["Row"] = field(default_factory=list)  # the others with the same upload
    partner: "Row | None" = None
    possible_partners: list["Row"] = field(default_factory=list)
    uses_partner_code: bool = False
    status: Status = "missing"
    scores: dict[str, float] | None = None
    answers: dict[str, Answer] = field(default_factory=dict)  # by question
    marks: dict[str, Marked] = field(default_factory=dict)
    penalty: float = 0
    extra: float = 0  # the part of `adjustment` that is extra credit
    total: float | None = None  # None is no grade, which is never a zero
    lateness: Lateness = field(default_factory=Lateness)
    flags: list[Flag] = field(default_factory=list)
    accepted: set[str] = field(default_factory=set)  # the texts of flags that staff have seen
    decisions: list[Decision] = field(default_factory=list)  # those that bear on the grade
    notes: list[str] = field(default_factory=list)  # for the staff
    messages: list[str] = field(default_factory=list)  # from the staff, for the student

    def flag(
        self,
        kind: FlagKind,
        text: str,
        *,
        holds: bool = False,
        advice: str = "",
        about: Collection[Decision] = (),
    ) -> None:
        self.flags.append(Flag(kind, text, holds, advice, tuple(about)))

    @property
    def late(self) -> bool:
        return self.lateness.late

    @property
    def days_late(self) -> int | None:
        return self.lateness.days

    @property
    def known_days_late(self) -> int | None:
        """0 for on time, and None while the time, or which work counts, is not known."""
        is_unclear = self.possible_work and self.total is None and not self.late
        return None if is_unclear else self.lateness.known_days

    @property
    def open_flags(self) -> list[Flag]:
        """The flags that still need attention."""
        return [flag for flag in self.flags if not self._is_accepted(flag)]

    @property
    def held(self) -> bool:
        """Whether the grade must stay out of the import.

        To accept a draft is to count it. Other doubts would do harm in the LMS, seen or not.
        """
        return any(f.holds for f in self.flags if f.kind != "draft" or not self._is_accepted(f))

    @property
    def settled(self) -> bool:
        """Whether there is a grade that may go out."""
        return self.total is not None and not self.held

    @property
    def attention(self) -> str:
        return " ".join(f"{flag.text} {flag.advice}".rstrip() for flag in self.open_flags)

    @property
    def author(self) -> "Row":
        """The student whose code is graded: this one, or their partner."""
        return self.partner if self.partner and self.uses_partner_code else self

    @property
    def companions(self) -> list["Row"]:
        """Their partner and their teammates."""
        return [*filter(None, [self.partner]), *self.teammates]

    @property
    def graded_work(self) -> Work | None:
        return self.author.work

    @property
    def outcome(self) -> Outcome:
        return self.graded_work.outcome if self.graded_work else Outcome()

    @property
    def checked_scores(self) -> dict[str, float] | None:
        """What the checks gave, before any decision."""
        return self.outcome.scores

    @property
    def raw(self) -> float | None:
        """The sum of the questions' scores. There is none while one waits for its mark."""
        if self.scores is None or self.status == "unmarked":
            return None
        return round(sum(self.scores.values()), 4)

    @property
    def adjustment(self) -> float:
        """What extra credit or an override of the total adds to the questions' scores."""
        if self.total is None:
            return 0
        return round(self.total - (self.raw or 0) + self.penalty, 4) or 0

    @property
    def work_id(self) -> str:
        """A short code that changes with the content of the student's or their partner's files."""
        digests: set[str] = set()
        for work in filter(None, [self.work, self.partner.work if self.partner else None]):
            digests.update(reading.submission.digest for reading in work.readings)
        digests.update(work.readings[0].submission.digest for work in self.possible_work)
        if not digests:
            return NO_WORK
        return hashlib.sha256(" ".join(sorted(digests)).encode()).hexdigest()[:10]

    def authors(self) -> list["Row"]:
        """Return the students whose uploads are needed for the code and the answers that count."""
        if self.graded_work is None:
            return []
        if self.partner and (self.graded_work.completed_by or self._has_answer_from_elsewhere()):
            return [self, self.partner]
        return [self.author]

    def files(self) -> Files:
        """Return the code that is graded, and the other files that count for this student."""
        files: Files = {}
        for row in (self.partner, self):
            if row and row.work:
                files |= row.work.reading.texts
        return (self.graded_work.code if self.graded_work else {}) | files

    def missing_files(self) -> dict[str, str]:
        """Return a sentence for each file that neither the student nor their partner handed in."""
        missing = dict(self.graded_work.submission.missing) if self.graded_work else {}
        other = self.author.partner
        if other and other.work and other.work.submission.hold in (None, "no files"):
            for name in missing.keys() - other.work.submission.missing.keys():
                del missing[name]
        return missing

    def _has_answer_from_elsewhere(self) -> bool:
        """Tell whether the student is marked on an answer that did not come with the code."""
        for question, answer in self.answers.items():
            with_code = self.author.answers[question]
            if answer.file and (with_code.author, with_code.id) != (self.author, answer.id):
                return True
        return False

    def _is_accepted(self, flag: Flag) -> bool:
        return flag.can_be_accepted and one_line(flag.text) in self.accepted
