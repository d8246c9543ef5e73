"""What to grade, and how."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.model.assignment import Assignment
from autograder.model.results import CheckResult
from autograder.sandbox.backend import Backend
from autograder.support.errors import UsageError, choose
from autograder.worker.setup import Setup

HIDDEN_SUFFIX = "_hidden"
MAX_LANES = 4
RULES_FOR_A_LANE = 4

BackendName = Literal["forked", "spawned", "in-process"]
_BEST_BACKENDS: dict[str, BackendName] = {"linux": "forked", "emscripten": "in-process"}
BEST_BACKEND = _BEST_BACKENDS.get(sys.platform, "spawned")


@dataclass(frozen=True)
class Job:
    assignment: Assignment
    code: Path
    questions: tuple[str, ...] = ()  # with `checks`, what to report; neither means everything
    checks: tuple[str, ...] = ()
    hidden: bool = True  # run the hidden checks where they are present
    seed: int = 0  # any other number redraws all random data, to test the checks themselves
    case: str = ""  # the code of a hidden case, on which the one check in `checks` runs
    require_confinement: bool = False
    second_try: bool = False  # a timeout or a lost worker counts only if it happens again
    run_as: str | None = None  # a user for the worker, when the judge is root
    cores: int = 1  # how many checks may run at once; the grade is the same
    backend: BackendName = BEST_BACKEND
    debug: bool = False  # run the student's files in place and in this process, with the terminal
    verifying: bool = False  # a check that cannot tell two named mistakes apart is a fault
    record: bool = False  # write the stored values, in place of reading them
    record_in: str | None = None  # write only the hidden ones, into this folder
    # Files in `code` that take the place of library modules. That is for a trial, never a grade.
    library_copies: tuple[str, ...] = ()
    # These two are for a job that runs in-process, as in the browser workspace.
    open_backend: Callable[[Setup], Backend] | None = None
    on_verdict: Callable[[CheckResult], None] | None = None  # hears of each check as it ends

    def __post_init__(self) -> None:
        object.__setattr__(self, "code", self.code.absolute())  # the judge changes folder
        object.__setattr__(self, "hidden", self.hidden and not self.case)

    @property
    def runs_in_process(self) -> bool:
        return self.debug or self.backend == "in-process"

    @property
    def is_forked(self) -> bool:
        return self.backend == "forked" and not self.debug

    @property
    def records(self) -> bool:
        return self.record or self.record_in is not None

    @property
    def lanes(self) -> int:
        """Return how many checks will run at once. A lane pays off only with enough to do."""
        if not self.is_forked or self.records or self.second_try:
            return 1
        return max(1, min(self.cores, MAX_LANES, len(self.selected_rules()) // RULES_FOR_A_LANE))

    @property
    def runs_hidden(self) -> bool:
        """Hidden checks never share a process with student code."""
        return self.hidden and not self.runs_in_process and self.assignment.hidden_checks_present

    def selected_rules(self) -> set[str]:
        """Return the rules to report."""
        manifest = self.assignment.manifest
        if not self.questions and not self.checks:
            return set(manifest.rules)
        questions = {question.name: question for question in manifest.questions}
        selected = {
            choose("check", Path(name).name.removesuffix(HIDDEN_SUFFIX), manifest.rules)
            for name in self.checks
        }
        for name in self.questions:
            spelt = f"q{name}" if name.isdigit() else name
            question = questions[choose("question", spelt, questions)]
            if question.answer_file:
                raise UsageError(
                    f"{question.name} has no checks: the staff read {question.answer_file},"
                    " and mark it by hand"
                )
            selected.update(question.checks)
        return selected
