"""A decision belongs to the work that it was made for.

The review page writes that work into the decision. For one that a person typed, a file beside
overrides.toml records the work that was at hand when the decision was first read.
"""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from autograder.errors import UsageError
from autograder.results import write_json
from autograder.staff.decisions.kinds import Mark, Override
from autograder.staff.folder.record import History
from autograder.staff.grades.grade import NO_WORK, Row

WorkState = Literal["same", "probably the same", "changed"]


class _FirstUse(Struct, frozen=True):
    work: str
    inferred: bool = False  # from equal scores, because release 0.1.0 did not record the work


class _Record(Struct, frozen=True):
    format: Literal[1] = 1
    overrides: dict[str, _FirstUse] = {}


class FirstUses:
    def __init__(self, overrides: Path, history: History) -> None:
        self._path, self._history = overrides.with_suffix(".applied.json"), history
        try:
            self._saved = msgspec.json.decode(self._path.read_bytes(), type=_Record).overrides
        except FileNotFoundError:
            self._saved = {}
        except msgspec.MsgspecError as error:
            raise UsageError(f"{self._path} is damaged ({error}); restore it from a copy") from None
        self._uses = dict(self._saved)

    def compare(self, decision: Override | Mark, row: Row) -> WorkState:
        """Tell whether the student's work is still that for which the decision was made."""
        now = row.answers[decision.question].id if isinstance(decision, Mark) else row.work_id
        if decision.work:
            first = _FirstUse(decision.work.strip().casefold())
        else:
            first = self._uses.setdefault(_key(decision), self._first_use(decision, row, now))
        if first.work != now:
            return "changed"
        return "probably the same" if first.inferred else "same"

    def adopt(self, other: "FirstUses") -> None:
        """Learn for which work the decisions in a copy of the folder were typed."""
        self._uses = other._uses | self._uses

    def save(self) -> None:
        if self._uses != self._saved:
            write_json(self._path, _Record(overrides=self._uses))

    def _first_use(self, decision: Override | Mark, row: Row, now: str) -> _FirstUse:
        """The staff decided on what the last run showed them, even if new files have come since."""
        before = self._history.before(row)
        if before is None:
            return _FirstUse(now)
        if isinstance(decision, Mark):
            unseen = now if before.has_work else NO_WORK  # the question may be a new one
            return _FirstUse(before.answers.get(decision.question, unseen))
        if before.work:
            return _FirstUse(before.work)
        if before.checked_scores == row.checked_scores:
            return _FirstUse(now, inferred=True)
        return _FirstUse("unknown")


def _key(decision: Override | Mark) -> str:
    """Name a decision by what it decides. A new reason does not make it a new decision."""
    if isinstance(decision, Mark):
        decided: object = [decision.question, sorted(decision.item_names), decision.points]
    else:
        decided = [decision.values(), decision.accepted]
    spelt = msgspec.json.encode(decided, order="sorted").decode()
    return f"{str(decision.student).casefold()} {spelt}"
