"""Spreading a lab's independent runs over the cores, with the results of one core.

This program does the jobs of a batch in their order, as it would alone. Meanwhile helper
processes start from the last job. Where the two meet, the program takes the helpers' answers for
the rest, and prints what the student's code printed there.

The program never waits for a helper: it does every job that has no answer yet. So a student's
exception, endless loop or breakpoint always happens here, where it can be explained.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, Generic, TypeVar

from autograder.support.arguments import Parser
from rlcourse.demos.student_code import StudentCode
from rlcourse.display.progress import track
from rlcourse.labs.helper import Helper, Report, pack
from rlcourse.labs.kept_state import StateWatch

Answer = TypeVar("Answer")

CHUNKS_PER_CORE = 32
PATIENCE = 0.1  # seconds of work before a helper is worth starting
SWITCH_SECONDS = 0.0005  # how long a helper may have to wait until this program hears it

NOT_REPEATABLE = (
    "This goes on with one core, since your code remembers something from one run to the next, or"
    " uses random numbers with no seed."
)


def add_cores(parser: Parser) -> None:
    """Add `--jobs`, except in the browser workspace, which has no processes."""
    if sys.platform == "emscripten":
        parser.set_defaults(jobs=1)
    else:
        from autograder.support.parallel import add_jobs

        add_jobs(parser)


@dataclass
class _Chunk:
    """As many jobs as a helper gets at once."""

    jobs: Sequence[Callable[[], Any]]
    packed: bytes = b""
    is_reached: bool = False  # by this program
    report: Report | None = None


class Cores:
    """This program and `count` - 1 helpers, which last until the `with` block ends."""

    def __init__(self, count: int, code: StudentCode) -> None:
        self._count, self._code = count, code
        self._waiting: SimpleQueue[_Chunk | None] = SimpleQueue()
        self.stopped = Event()
        self._state = StateWatch()
        self._helpers = [Helper() for _ in range(count - 1)]
        self._threads = [Thread(target=self._feed, args=[h], daemon=True) for h in self._helpers]
        self._usual_switch = sys.getswitchinterval()

    def __enter__(self) -> "Cores":
        sys.setswitchinterval(SWITCH_SECONDS)
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop_helpers()
        sys.setswitchinterval(self._usual_switch)

    def start(self, jobs: Sequence[Callable[[], Answer]]) -> "Batch[Answer]":
        """Let the helpers begin on these jobs, once they are done with the earlier batches.

        Each job seeds itself. It and its answer must pickle; it may hold the student's module.
        Two answers count as equal if their `repr` is.
        """
        size = len(jobs) // (CHUNKS_PER_CORE * self._count) + 1
        chunks = [_Chunk(jobs[first : first + size]) for first in range(0, len(jobs), size)]
        if self._helpers:
            self.has_kept_state()
            for chunk in reversed(chunks):
                chunk.packed = pack(chunk.jobs, self._code)
                self._waiting.put(chunk)
        return Batch(chunks, self)

    def has_kept_state(self) -> bool:
        """Tell whether the student's files have remembered something since the first batch."""
        return self._state.has_changed(self._code)

    def stop_helpers(self) -> None:
        self.stopped.set()
        for helper in self._helpers:
            helper.kill()
        for _ in self._threads:
            self._waiting.put(None)
        for thread in self._threads:
            thread.join(timeout=1)  # a process of the student's may hold a helper's pipe open

    def _feed(self, helper: Helper) -> None:
        self.stopped.wait(PATIENCE)
        with helper:
            while not helper.is_killed and (chunk := self._waiting.get()):
                if not chunk.is_reached:
                    chunk.report = helper.run(chunk.packed)


class Batch(Generic[Answer]):
    """Jobs that are under way. A loop over it does the work, and has a turn for each job."""

    def __init__(self, chunks: list[_Chunk], cores: Cores) -> None:
        self.answers: list[Answer] = []  # in the order of the jobs
        self._chunks, self._cores = chunks, cores

    def __len__(self) -> int:
        return sum(len(chunk.jobs) for chunk in self._chunks)

    def __iter__(self) -> Iterator[int]:
        counted, last = 0, len(self) - 1
        for _ in self._work():
            ahead = (chunk for chunk in self._chunks if chunk.report and not chunk.is_reached)
            done = len(self.answers) + sum(len(chunk.jobs) for chunk in ahead)
            while counted < min(done, last):
                yield counted
                counted += 1
        if self.answers:
            yield last  # only now is every answer in

    def finish(self, description: str | None = None) -> list[Answer]:
        """Return all the answers. With a description, show the progress meanwhile."""
        for _ in track(self, description) if description else self:
            pass
        return self.answers

    def _work(self) -> Iterator[None]:
        # It is known once a helper and this program have done the same chunk.
        is_repeatable = False if self._cores.stopped.is_set() else None
        for chunk in self._chunks:
            chunk.is_reached = True
            if is_repeatable and chunk.report and not chunk.report.has_kept_state:
                chunk.report.print()
                self.answers += chunk.report.answers
                yield
                continue
            for job in chunk.jobs:
                self.answers.append(job())
                yield
            if is_repeatable is not False and chunk.report:
                is_same = repr(chunk.report.answers) == repr(self.answers[-len(chunk.jobs) :])
                has_state = chunk.report.has_kept_state or self._cores.has_kept_state()
                is_repeatable = is_same and not has_state
                if not is_repeatable:
                    print(NOT_REPEATABLE, file=sys.stderr)
                    self._cores.stop_helpers()
