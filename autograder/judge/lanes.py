"""Running a submission's checks side by side, with the verdicts that they would get one by one.

A lane is a forked copy of the judge, with a pool of workers of its own. A check has its turn when
all that its verdict depends on is known: its prerequisites, and the time that it is allowed. The
public checks all end before a hidden one starts, so that no hidden data can reach them.

A lane with nothing else to do runs a check early: as if its prerequisites had passed, and in the
time that every check is sure to get. That run counts if they do pass and that time was enough.
Otherwise it is thrown away, and the check waits for its turn.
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
from autograder.judge.pool import GRACE_SECONDS, Pool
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
        self._waiting = set(self._items)
        self._assumed: dict[Check, list[Check]] = {}  # to pass, by each run that is early
        self._ran_early: set[Check] = set()
        self._unconfirmed: list[_Done] = []
        self._done: dict[Check, _Done] = {}

    def run(self, pools: list[Pool], run_items: RunItems) -> None:
        """Run every check, with a lane for each pool, and record the verdicts."""
        with ExitStack() as stack:
            idle = [self._start_lane(pool, run_items, stack) for pool in pools]
            told = dict.fromkeys(idle, 0)  # how many verdicts each lane has heard of
            busy: list[Connection] = []
            while self._waiting or busy:
                while idle and (turn := self._next_turn() or self._early_turn()):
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
        self._unconfirmed.append(done)
        while settled := [done for done in self._unconfirmed if self._is_settled(done.check)]:
            for done in settled:
                self._unconfirmed.remove(done)
                self._settle(done)

    def _is_settled(self, check: Check) -> bool:
        """Tell whether we know yet if what the check's run assumed is true."""
        assumed = self._assumed.get(check, [])
        return all(other in self._done for other in assumed) or self._any_failed(assumed)

    def _settle(self, done: _Done) -> None:
        assumed = self._assumed.pop(done.check, None)
        if assumed is None or (done.seconds < GRACE_SECONDS and not self._any_failed(assumed)):
            self._done[done.check] = done
            self._scorecard.record(done.check, done.verdict)
        else:
            self._waiting.add(done.check)

    def _any_failed(self, checks: list[Check]) -> bool:
        return any(map(self._scorecard.has_failed, checks))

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
            if check in self._waiting and time_is_certain and not self._awaits(check, unfinished):
                self._waiting.remove(check)
                return check, left
            unfinished.append(check)
            left -= seconds
        return None

    def _early_turn(self) -> tuple[Check, float] | None:
        """Take the first check that can run early. With no time left, it gets GRACE_SECONDS."""
        unfinished = [check for check in self._items if check not in self._done]
        rules = self._manifest.rules
        for place, check in enumerate(unfinished):
            if check.hidden != unfinished[0].hidden:
                break
            is_short = rules[check.rule].seconds is None  # a long one has an allowance of its own
            if is_short and check in self._waiting and check not in self._ran_early:
                self._waiting.remove(check)
                self._ran_early.add(check)
                self._assumed[check] = self._awaits(check, unfinished[:place])
                return check, 0
        return None

    def _awaits(self, check: Check, earlier: list[Check]) -> list[Check]:
        """Return those of the earlier checks that must end before `check` has its turn."""
        rules = with_prerequisites({check.rule}, self._scorecard.prerequisites)
        return [other for other in earlier if other.hidden != check.hidden or other.rule in rules]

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
                verdict = self._scorecard.withdraw(check)  # if it counts, it comes back as news
                judge.send(_Done(check, verdict, before - pool.seconds_left))
