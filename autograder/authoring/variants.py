"""variants.toml: wrong solutions and unusual correct ones, each an edit of the reference."""

import shutil
from pathlib import Path
from typing import Literal

from autograder.model.assignment import Assignment
from autograder.model.manifest import Manifest, Question, Table
from autograder.model.results import Result
from autograder.submission.source import read_source
from autograder.support.errors import UsageError, choose
from autograder.support.files import read_toml

FORMULA_COSTS_AT_LEAST = 1 / 3  # of its question
EDGE_COSTS_AT_MOST = 1 / 5  # of any question
ROUNDING = 1e-4


class Variant(Table, frozen=True, kw_only=True):
    name: str
    edits: list[tuple[str, str]]  # (old, new); the old text must occur exactly once
    file: str | None = None  # by default, the manifest's first

    def questions(self, manifest: Manifest) -> tuple[str, ...]:
        """Name the questions whose grade the edits can change."""
        file = choose("file", self.file or manifest.files[0], manifest.files)
        checked = manifest.checked_questions
        return tuple(q.name for q in checked if file in (q.files or manifest.files))

    def write(self, assignment: Assignment, folder: Path) -> None:
        """Lay this variant out in `folder` as a submission."""
        folder.mkdir(parents=True, exist_ok=True)
        for name in assignment.manifest.files:
            shutil.copyfile(assignment.owner_of(name).solutions / name, folder / name)
        files = assignment.manifest.files
        path = folder / choose("file", self.file or files[0], files)
        text = read_source(path)
        for old, new in self.edits:
            if text.count(old) != 1:
                raise UsageError(
                    f"variant {self.name!r}: {path.name} has {old!r} {text.count(old)} times"
                )
            text = text.replace(old, new)
        path.write_text(text, encoding="utf-8")


class Wrong(Variant, frozen=True, kw_only=True):
    check: str  # the rule that must fail
    says: str  # part of that failure's message
    never_says: str | None = None  # a wrong cause, which no message may give
    score: float | None = None
    costs_at_most: float | None = None
    kind: Literal["formula", "edge", "partial"] | None = None  # which price it must have

    def checks(self, manifest: Manifest) -> tuple[str, ...]:
        """Name the fewest checks that show whether it gets its grade, or none if it takes all."""
        question = manifest.question_of(choose("check", self.check, manifest.rules))
        limits = (self.never_says, self.score, self.costs_at_most)
        # Without a weight of its own, its cost lies in the checks that it blocks.
        if limits != (None, None, None) or not question.part(self.check):
            return ()
        if self.kind == "formula" and question.part(self.check) < FORMULA_COSTS_AT_LEAST:
            return tuple(question.checks)
        return () if self.kind in ("edge", "partial") else (self.check,)

    def problem(self, result: Result, manifest: Manifest) -> str | None:
        """Say how `result`, which may cover only some questions, is not what this should get."""
        rules = {check.rule for check in result.checks() if check.status != "passed"}
        lost = sum(q.share(rule) for q in manifest.questions for rule in rules & q.checks.keys())
        score = sum(question.best_score for question in manifest.checked_questions) - lost
        failed = [c for c in result.checks() if c.rule == self.check and c.status != "passed"]
        if not failed:
            return f"passes {self.check}"
        message = failed[0].staff_message or failed[0].message
        if self.says not in message:
            return f"should be told {self.says!r}, but is told:\n{message}"
        for check in result.checks():
            if self.never_says and self.never_says in (check.staff_message or check.message):
                return f"should never be told {self.never_says!r}, but {check.name} says so"
        if self.score is not None and abs(score - self.score) > ROUNDING:
            return f"gets {score:g}, not {self.score:g}: it fails {failures(result)}"
        if lost <= 0:
            return "loses no points"
        if self.costs_at_most is not None and lost > self.costs_at_most + ROUNDING:
            return f"loses {lost:g} points, more than {self.costs_at_most:g}: {failures(result)}"
        for question in manifest.checked_questions:
            if price := self._wrong_price(question, rules & question.checks.keys()):
                return f"{price}: it fails {failures(result)}"
        return None

    def _wrong_price(self, question: Question, failed: set[str]) -> str | None:
        part = sum(map(question.part, failed))
        loses = f"loses {part:.0%} of {question.name}"
        is_its_own = self.check in question.checks
        if self.kind == "formula" and is_its_own and part < FORMULA_COSTS_AT_LEAST - ROUNDING:
            return f"{loses}, but a wrong central formula must cost at least a third"
        if self.kind == "edge" and part > EDGE_COSTS_AT_MOST + ROUNDING:
            return f"{loses}, but a tie or an edge case may cost at most a fifth"
        if self.kind == "partial" and part > 1 - ROUNDING:
            return f"{loses}, but what still works must earn its points"
        return None


class Variants(Table, frozen=True):
    wrong: tuple[Wrong, ...] = ()
    correct: tuple[Variant, ...] = ()


def read_variants(assignment: Assignment) -> Variants:
    path = assignment.hidden / "variants.toml"
    return read_toml(path, Variants) if path.is_file() else Variants()


def failures(result: Result) -> str:
    """Name the checks that did not pass, and give the message of the first."""
    failed = [check for check in result.checks() if check.status != "passed"]
    story = f"\n{failed[0].staff_message or failed[0].message}" if failed else ""
    return ", ".join(check.name for check in failed) + story
