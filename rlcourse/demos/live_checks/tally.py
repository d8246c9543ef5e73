"""What a demo's checks have found so far, and the verdict that says it."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from autograder.evidence import Evidence, cause_that_fits
from autograder.expect import Comparison, Mistakes, is_close
from rlcourse.display.scene import Verdict

_MORE = "The grader also tries cases that this run did not meet."
_CASES = 200  # answers on each side of the first wrong one, to tell its possible causes apart

AnyTally = TypeVar("AnyTally", bound="Tally")


@dataclass(slots=True)
class Answer:
    """A number from the student's code, and what it should be."""

    actual: float
    expected: float
    scale: float  # of the terms that it is worked out from
    explain: Callable[[], str]  # where it was, and the arithmetic
    mistakes: Callable[[], Mistakes] = dict  # the numbers that named mistakes give
    guesses: Callable[[], Mistakes] = dict  # vaguer ones, for when none of those fits
    right: bool = field(init=False)

    def __post_init__(self) -> None:
        self.right = is_close(self.actual, self.expected, self.scale)

    def evidence(self, mistakes: Mistakes) -> Evidence:
        """A wrong answer also rules out the mistakes that would have given the right one."""
        fits, rules_out = Comparison(self.expected, mistakes, self.scale).evidence(self.actual)
        ruled_out = frozenset(rules_out) if self.right else frozenset(mistakes).difference(fits)
        return Evidence(tuple(fits), ruled_out)


def common_cause(cases: Sequence[Evidence]) -> str:
    """Name the mistake that the cases agree on: of several, the one that most of them show."""
    causes = []
    for case in dict.fromkeys(case for case in cases if case.fits):
        others = list(cases)
        others.remove(case)
        causes.append(cause_that_fits(case, others))
    return max(causes, key=lambda cause: sum(cause in case.fits for case in cases), default="")


def mismatch(expected: str, actual: str, cause: str = "") -> str:
    return f"Expected: {expected}\nYour agent has: {actual}{_cause_line(cause)}"


def _cause_line(cause: str) -> str:
    return f"\nLikely cause: {cause}" if cause else ""


class Tally:
    """Counts answers, and keeps the first wrong one. Its `with` block prints the verdict."""

    def __init__(self, noun: str) -> None:
        self.checked = self.wrong = 0
        self.complete = True  # whether every one was checked
        self.unchecked = ""  # why some could not be checked, if that is so
        self.fault: Verdict | None = None  # what is wrong apart from the answers
        self._noun = noun
        self._recent: deque[Answer] = deque(maxlen=_CASES)
        self._first = ""
        self._named: list[Evidence] = []
        self._guessed: list[Evidence] = []
        self._cause: str | None = None  # None if there is new evidence
        self._conclusion: Verdict | None = None
        self._ended = False

    def add(self, answer: Answer) -> None:
        right = answer.right
        self.checked += 1
        self.wrong += not right
        if self._first:
            if len(self._named) < 2 * _CASES and (answer.scale or not right):
                self.weigh([answer])
        elif not right:
            self._first = answer.explain()
            self.weigh([*self._recent, answer])
        elif answer.scale:  # where all the terms are 0, most mistakes give the right answer
            self._recent.append(answer)

    def weigh(self, answers: Iterable[Answer]) -> None:
        """Let these answers speak for or against the causes, without counting them."""
        for answer in answers:
            self._named.append(answer.evidence(answer.mistakes()))
            if not answer.right:
                self._guessed.append(answer.evidence(answer.guesses()))
        self._cause = None

    def conclude(self, how_it_did: Callable[[], Sequence[str]]) -> None:
        """End a run that is shown. If nothing is wrong, the verdict says `how_it_did`."""
        self._end()
        if self.wrong or self.fault:
            return
        if not self.checked:
            reason = self.unchecked or f"This run had no {self._noun} that could be checked."
            self._conclusion = Verdict(None, f"The {self._noun}s were not checked", reason)
        elif self.unchecked:
            title = f"Only some {self._noun}s were checked"
            so_far = f"{self._share(self.checked)} right."
            self._conclusion = Verdict(None, title, f"{so_far} {self.unchecked}")
        else:
            text = "\n".join([*how_it_did(), " ".join([*self._remarks(), _MORE])])
            self._conclusion = Verdict(True, f"{self._share(self.checked)} right", text)

    def verdict(self) -> Verdict | None:
        """Return what there is to say now. That all is right is said only at the end."""
        if not self.wrong:
            return self.fault or self._conclusion
        text = self._first + _cause_line(self._likely_cause())
        return Verdict(False, f"{self._share(self.wrong)} wrong", text)

    def __enter__(self: AnyTally) -> AnyTally:
        return self

    def __exit__(self, kind: type | None, *error: object) -> None:
        if kind is None:
            self._end()
        if verdict := self.verdict():
            sys.stdout.flush()
            print(f"\n{verdict.title}\n{verdict.text}", file=sys.stderr)

    def _check_at_the_end(self) -> None:
        """Set `fault`, if the finished agent has one."""

    def _remarks(self) -> list[str]:
        """Say what a verdict of right covers, and what it does not."""
        return []

    def _end(self) -> None:
        if not (self._ended or self.wrong):
            self._check_at_the_end()
        self._ended = True

    def _likely_cause(self) -> str:
        if self._cause is None:
            self._cause = common_cause(self._named) or common_cause(self._guessed)
        return self._cause

    def _share(self, part: int) -> str:
        noun = self._noun if self.complete else f"checked {self._noun}"
        if self.checked == 1:
            return f"The only {noun} was"
        if part == self.checked:
            return f"All {part:,} {noun}s were"
        return f"{part:,} of {self.checked:,} {noun}s {'was' if part == 1 else 'were'}"
