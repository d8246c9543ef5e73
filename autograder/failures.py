"""The ways in which a check can end without a pass."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from autograder.evidence import Evidence

if TYPE_CHECKING:  # a worker imports this module, and starts sooner without msgspec
    from autograder.model.results import Grids, Place, Status

NOT_WRITTEN = "Not written yet: "
_CAUSE_ID = re.compile(r"(?=.{1,60}$)[a-z0-9]+(-[a-z0-9]+)*")


class Cause(str):
    """A sentence that names a likely mistake, with an id that stays when the sentence changes.

    It works wherever a plain sentence does.

    >>> cause = Cause("rounds-down", "The mean is rounded down.")
    >>> cause.id, f"Likely cause: {cause}"
    ('rounds-down', 'Likely cause: The mean is rounded down.')
    """

    id: str

    def __new__(cls, id: str, text: str) -> Cause:
        if not _CAUSE_ID.fullmatch(id):
            raise ValueError(f"a cause's id is short and looks like 'rounds-down', not {id!r}")
        cause = super().__new__(cls, text)
        cause.id = id
        return cause

    def __reduce__(self) -> tuple[object, ...]:
        return Cause, (self.id, self.text)

    @property
    def text(self) -> str:
        return str(self)


def id_of(cause: str) -> str:
    """Return the id of a cause. A plain sentence has none."""
    return cause.id if isinstance(cause, Cause) else ""


class Failure(AssertionError):
    """The student's code broke a rule.

    `cause` is a `Cause`, or a plain sentence, that names the likely mistake. A class report groups
    by it, so it should hold no data. It never gives the solution's code. `evidence` is what this
    case says about all the named mistakes, which `expect_all` weighs with that of other cases.
    """

    status: Status = "failed"
    place: Place | None = None  # where the student's code was
    error: str = ""  # for the status "error", what happened in one line
    awarded: int | None = None  # the points that a classic test gives although it falls short

    def __init__(
        self,
        situation: str = "",
        *,
        expected: str | None = None,
        actual: str | None = None,
        cause: str = "",
        grids: Grids | None = None,
        evidence: Evidence | None = None,
    ) -> None:
        super().__init__()
        self.lines = [situation] if situation else []
        if expected is not None:
            self.lines.append(f"Expected: {expected}")
        if actual is not None:
            self.lines.append(f"Actual:   {actual}")
        self.cause = cause
        self.grids = grids
        self.evidence = evidence or Evidence()
        if self.status == "error":
            self.error = situation

    def __reduce__(self) -> tuple[object, ...]:
        """Let a failure pass between the judge's own processes, whatever its constructor takes."""
        return Failure.__new__, (type(self),), vars(self)

    def __str__(self) -> str:
        return "\n".join([*self.lines, f"Likely cause: {self.cause}"] if self.cause else self.lines)


class Blocked(Failure):
    """The check cannot say anything until another one passes."""

    status = "blocked"

    def __init__(
        self, rule: str, seen: str = "", *, waits_for: Mapping[str, float] = {}, slack: float = 0
    ) -> None:
        """`seen` says what happened. Students read it for a hidden check too, so it has no data.

        The rest serves a waiver. `waits_for` has each rule that may be in the way, with a weight.
        The check is free once those that still fail weigh no more than `slack`.
        """
        super().__init__(f"{seen} Waits for {rule} to pass.".lstrip())
        self.rule, self.seen = rule, seen
        self.waits_for, self.slack = dict(waits_for or {rule: 1}), slack


class StudentError(Failure):
    """The student's code raised an exception, whose class is named by `kind`."""

    status = "error"

    def __init__(
        self,
        description: str,
        kind: str = "",
        cause: str = "",
        *,
        error: str = "",
        place: Place | None = None,
    ) -> None:
        super().__init__(description, cause=cause)
        self.kind, self.error, self.place = kind, error or description, place


class NotWritten(StudentError):
    """The student's code reached a `part` that is still the stub."""

    def __init__(self, part: str) -> None:
        super().__init__(NOT_WRITTEN + part)
        self.part = part


class WorkerLost(Failure):
    """The student's code ended its process or passed a limit, and cannot be called again."""

    status: Status = "error"


class OutOfTime(WorkerLost):
    status = "timeout"


@contextmanager
def situation(
    description: object, cause: str = "", *, explains: type[Failure] | None = None
) -> Iterator[None]:
    """Begin any failure inside the block with `description`.

    A wrong answer that has no cause of its own gets `cause`. An exception or a timeout can come
    from anywhere, so it gets `cause` only if its class is named in `explains`.
    """
    try:
        yield
    except (Blocked, NotWritten):
        raise
    except Failure as failure:
        failure.lines.insert(0, str(description))
        if failure.status == "failed" or isinstance(failure, explains or ()):
            failure.cause = failure.cause or cause
        raise


@contextmanager
def relying_on(passed: Callable[[str], bool], *rules: str) -> Iterator[None]:
    """Run the block. If it fails and one of `rules` has failed, report that it waits for that."""
    try:
        yield
    except (Blocked, NotWritten):
        raise
    except Failure:
        for rule in rules:
            if not passed(rule):
                raise Blocked(rule, waits_for=dict.fromkeys(rules, 1)) from None
        raise
