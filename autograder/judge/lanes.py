"""Running a submission's checks side by side, with the verdicts that they would get one by one.

A lane is a forked copy of the judge, with a pool of workers of its own. A check starts only when
all that its verdict depends on is known: its prerequisites, and the time that it is allowed. The
public checks all end before a hidden one starts, so that no hidden data can reach them.
"""

import multiprocessing
import signal
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, wait
from typing import NamedTuple

import pytest

from autograder.judge.collection import CHECK
from autograder.judge.job import Job
from autograder.judge.pool import Pool
from autograder.judge.scorecard import Check, Scorecard, Verdict
from autograder.prerequisites import with_prerequisites

# Runs a check's items with that pool. It tells whether the grader itself stayed free of trouble.
RunItems = Callable[[list[pytest.Item], Pool], bool]


class LaneFailed(Exception):
    """Something went wrong in a lane. Grading one by one will show what, or will succeed."""


class _Done(NamedTuple):
    check: Check
    verdict: Verdict
    seconds: float


class Lanes:
    def __init__(self, job: Job, scorecard: Scorecard, items: Sequence[pytest.Item]) -> None:
        self._manifest, self._scorecard = job.assignment.manifest, scorecard
        self._items: dict[Check, list[pytest.Item]] = {}
        for item in items:
            self._items.setdefault(item.stash[CHECK], []).append(item)
        self._waiting = list(self._items)
        self._done: dict[Check, _Done] = {}

    def run(self, pools: list[Pool], run_items: RunItems) -> None:
        """Run every check, with a lane for each pool, and record the verdicts."""
        with ExitStack() as stack:
            idle = [self._start_lane(pool, run_items, stack) for pool in pools]
            told = dict.fromkeys(idle, 0)  # how many verdicts each lane has heard of
            busy: list[Connection] = []
            while self._waiting or busy:
                while idle and (turn := self._next_turn()):
                    lane = idle.pop()
                    lane.send((*turn, list(self._done.values())[told[lane] :]))
                    told[lane] = len(self._done)
                    busy.append(lane)
                ready = wait(busy)
                for lane in [lane for lane in busy if lane in ready]:
                    self._hear(lane)
                    busy.remove(lane)
                    idle.append(lane)

    def _hear(self, lane: Connection) -> None:
        try:
            done = lane.recv()
        except (EOFError, OSError):
            raise LaneFailed from None
        self._done[done.check] = done
        self._scorecard.record(done.check, done.verdict)

    def _next_turn(self) -> tuple[Check, float] | None:
        """Take the first check that can start, with the seconds that the submission has left."""
        left = self._manifest.limits.total_seconds  # if the unfinished checks use all they may
        unfinished: list[Check] = []
        for check, items in self._items.items():
            if check in self._done:
                left -= self._done[check].seconds
                continue
            seconds = self._manifest.seconds_for(check.rule) * len(items)
            time_is_certain = not unfinished or left >= seconds
            if check in self._waiting and time_is_certain and self._is_free(check, unfinished):
                self._waiting.remove(check)
                return check, left
            unfinished.append(check)
            left -= seconds
        return None

    def _is_free(self, check: Check, unfinished: list[Check]) -> bool:
        """Tell whether `check` is independent of the earlier checks that have not ended."""
        rules = with_prerequisites({check.rule}, self._scorecard.prerequisites)
        return all(other.hidden == check.hidden and other.rule not in rules for other in unfinished)

    def _start_lane(self, pool: Pool, run_items: RunItems, stack: ExitStack) -> Connection:
        ours, theirs = multiprocessing.Pipe()
        lane = multiprocessing.get_context("fork").Process(
            target=self._be_lane, args=(theirs, ours, pool, run_items)
        )
        lane.start()
        theirs.close()
        stack.enter_context(ours)
        stack.callback(lane.join)
        stack.callback(lane.kill)
        return ours

    def _be_lane(self, judge: Connection, other_end: Connection, pool: Pool, run: RunItems) -> None:
        other_end.close()  # or else this lane would not notice when the judge is gone
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        with suppress(EOFError, OSError):
            while True:
                check, pool.seconds_left, news = judge.recv()
                for done in news:
                    self._scorecard.record(done.check, done.verdict)
                before = pool.seconds_left
                if not run(self._items[check], pool):
                    return
                judge.send(_Done(check, self._scorecard.verdict(check), before - pool.seconds_left))
