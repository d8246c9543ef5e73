"""What can put a student under Needs attention, and what each flag does to the grade."""

import hashlib
from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct

MAX_LISTED = 12


class Effect(Enum):
    """What a flag does, and what it means to accept it."""

    LOOK = auto()  # the grade goes out; to accept is to say "I have seen it"
    ASK = auto()  # the grade is held until the flag is accepted
    HOLD = auto()  # the grade would do harm in the LMS; to accept is to leave it out
    DECIDE = auto()  # the grade is held until another decision answers the question
    NO_GRADE = auto()  # there is none yet; to accept is to leave the student without one


class Kind(NamedTuple):
    topic: str
    effect: Effect
    yields_to_total: bool = False  # a final grade from the staff makes the question needless


TOPICS = {
    "conflict": "Decisions that disagree",
    "override": "An override to confirm",
    "mark": "A mark to confirm",
    "fall": "A grade that fell",
    "identity": "Whose work it is",
    "group": "Groups",
    "partner": "Partners",
    "copies": "Two copies of a file",
    "files": "Missing or odd files",
    "result": "The result",
    "deadline": "Lateness",
    "stale": "A time that may be old",
    "revealed": "Work that came after the hidden cases",
    "draft": "Drafts",
    "gradebook": "The gradebook",
    "rerun": "Work that has gone",
    "missing": "Handed in nothing",
    "unmarked": "Not marked yet",
    "ungraded": "No grade",
}

# Decisions store these codes, so none may be renamed or given another meaning.
KINDS = {
    "conflict": Kind("conflict", Effect.DECIDE),
    "rulings-disagree": Kind("conflict", Effect.DECIDE, True),
    "waivers-disagree": Kind("conflict", Effect.DECIDE, True),
    "marks-disagree": Kind("conflict", Effect.DECIDE, True),
    "stale-override": Kind("override", Effect.DECIDE),
    "partners-override": Kind("override", Effect.DECIDE),
    "unused-pick": Kind("override", Effect.DECIDE),
    "team-decision": Kind("override", Effect.ASK, True),
    "old-override": Kind("override", Effect.LOOK),
    "old-note": Kind("override", Effect.LOOK),
    "some-scores": Kind("override", Effect.LOOK, True),
    "stale-mark": Kind("mark", Effect.DECIDE, True),
    "unknown-item": Kind("mark", Effect.DECIDE, True),
    "fall": Kind("fall", Effect.ASK),
    "not-listed": Kind("identity", Effect.HOLD, True),
    "whose-upload": Kind("identity", Effect.HOLD, True),
    "may-be-theirs": Kind("identity", Effect.HOLD, True),
    "several-uploads": Kind("identity", Effect.HOLD, True),
    "one-of-several": Kind("identity", Effect.HOLD, True),
    "not-in-export": Kind("identity", Effect.HOLD),
    "set-aside": Kind("identity", Effect.ASK),
    "group-upload": Kind("group", Effect.LOOK),
    "maybe-group": Kind("group", Effect.ASK, True),
    "other-group": Kind("group", Effect.HOLD),
    "unknown-group": Kind("group", Effect.HOLD),
    "split-group": Kind("group", Effect.HOLD),
    "team-changed": Kind("group", Effect.ASK),
    "team-joined": Kind("group", Effect.LOOK),
    "partner-unclear": Kind("partner", Effect.LOOK),
    "partner-possible": Kind("partner", Effect.LOOK),
    "partner-one-sided": Kind("partner", Effect.LOOK),
    "partner-overruled": Kind("partner", Effect.LOOK),
    "partner-silent": Kind("partner", Effect.LOOK),
    "partner-differs": Kind("partner", Effect.LOOK),
    "partner-waits": Kind("partner", Effect.LOOK, True),
    "copies": Kind("copies", Effect.LOOK, True),
    "refused": Kind("files", Effect.LOOK, True),
    "unreadable": Kind("files", Effect.LOOK, True),
    "missing-file": Kind("files", Effect.LOOK, True),
    "stub": Kind("files", Effect.LOOK, True),
    "renamed": Kind("files", Effect.LOOK, True),
    "two-folders": Kind("files", Effect.LOOK, True),
    "write-up": Kind("files", Effect.LOOK, True),
    "later-attempt": Kind("files", Effect.ASK, True),
    "fault": Kind("result", Effect.LOOK, True),
    "concern": Kind("result", Effect.LOOK, True),
    "hindered": Kind("result", Effect.ASK, True),
    "library-copy": Kind("result", Effect.ASK, True),
    "old-result": Kind("result", Effect.DECIDE, True),
    "hidden-only": Kind("result", Effect.LOOK, True),
    "low-score": Kind("result", Effect.LOOK, True),
    "lateness": Kind("deadline", Effect.DECIDE, True),
    "old-days": Kind("deadline", Effect.ASK, True),
    "less-time": Kind("deadline", Effect.ASK, True),
    "large-penalty": Kind("deadline", Effect.LOOK, True),
    "canvas-policy": Kind("deadline", Effect.DECIDE),
    "canvas-penalty": Kind("gradebook", Effect.DECIDE),
    "old-time": Kind("stale", Effect.ASK, True),
    "old-download": Kind("stale", Effect.ASK),
    "after-reveal": Kind("revealed", Effect.ASK, True),
    "draft": Kind("draft", Effect.ASK, True),
    "locked": Kind("gradebook", Effect.HOLD),
    "maybe-locked": Kind("gradebook", Effect.ASK),
    "over-maximum": Kind("gradebook", Effect.HOLD),
    "capped": Kind("gradebook", Effect.ASK),
    "unread-cell": Kind("gradebook", Effect.ASK),
    "lost-excuse": Kind("gradebook", Effect.ASK),
    "replaces": Kind("gradebook", Effect.LOOK),
    "lost-work": Kind("rerun", Effect.NO_GRADE),
    "gone-work": Kind("rerun", Effect.ASK),
    "missing": Kind("missing", Effect.NO_GRADE),
    "unmarked": Kind("unmarked", Effect.NO_GRADE),
    "no-grade": Kind("ungraded", Effect.NO_GRADE),
}


class Flag(Struct, frozen=True, omit_defaults=True):
    """One entry under Needs attention. Its text is for people, and nothing depends on it."""

    code: str  # a key of KINDS
    text: str
    subject: str = ""  # the facts that make it a new flag when they change, such as a file's name
    advice: str = ""  # how to settle it without the review page
    about: tuple[str, ...] = ()  # the ids of the decisions that must be kept or removed

    @property
    def id(self) -> str:
        """What an override's `accept` names."""
        return f"{self.code}:{self.subject}" if self.subject else self.code

    @property
    def topic(self) -> str:
        return KINDS[self.code].topic

    @property
    def effect(self) -> Effect:
        return KINDS[self.code].effect

    @property
    def holds(self) -> bool:
        return self.effect in (Effect.ASK, Effect.HOLD, Effect.DECIDE)

    @property
    def can_be_accepted(self) -> bool:
        return not self.about and self.effect is not Effect.DECIDE

    @property
    def full_advice(self) -> str:
        """The advice, with the line to type where accepting is what releases the grade."""
        if self.effect is not Effect.ASK:
            return self.advice
        line = f'To release the grade as it is, give `accept = "{self.id}"` in an override.'
        return f"{self.advice} {line}".lstrip()


def short_code(*facts: object) -> str:
    """Return ten letters and digits that change with any of these plain values."""
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:10]


def listing(names: list[str], separator: str = ", ") -> str:
    """Join the first few names, and count the rest."""
    more = len(names) - MAX_LISTED
    return separator.join(names[:MAX_LISTED]) + (f" and {more:,} more" if more > 0 else "")
