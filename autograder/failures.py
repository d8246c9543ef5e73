"""The ways in which a check can end without a pass."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from autograder.results import Grids, Status
from autograder.source import NOT_WRITTEN


class Failure(AssertionError):
    """The student's code broke a rule.

    `cause` is a fixed sentence that names the likely mistake. A class report groups by it, so it
    should hold no data. It never gives the solution's code.
    """

    status: Status = "failed"

    def __init__(
        self,
        situation: str = "",
        *,
        expected: str | None = None,
        actual: str | None = None,
        cause: str = "",
        grids: Grids | None = None,
    ) -> None:
        super().__init__()
        self.lines = [situation] if situation else []
        if expected is not None:
            self.lines.append(f"Expected: {expected}")
        if actual is not None:
            self.lines.append(f"Actual:   {actual}")
        self.cause = cause
        self.grids = grids

    def __reduce__(self) -> tuple[object, ...]:
        """Let a failure pass between the judge's own processes, whatever its constructor takes."""
        return Failure.__new__, (type(self),), vars(self)

    def __str__(self) -> str:
        return "\n".join([*self.lines, f"Likely cause: {self.cause}"] if self.cause else self.lines)


class Blocked(Failure):
    """The check cannot say anything until another one passes."""

    status = "blocked"

    def __init__(self, rule: str) -> None:
        super().__init__(f"Waits for {rule} to pass.")


class StudentError(Failure):
    """The student's code raised an exception, whose class is named by `kind`."""

    status = "error"

    def __init__(self, description: str, kind: str = "", cause: str = "") -> None:
        super().__init__(description, cause=cause)
        self.kind = kind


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
                raise Blocked(rule) from None
        raise
