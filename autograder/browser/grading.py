"""Grading with the usual judge, while the page hears of each check as it ends."""

from collections.abc import Mapping
from types import FrameType
from typing import Any

import msgspec
from msgspec.structs import replace

from autograder.browser.host import Host, tell, ticking
from autograder.browser.limits import LimitedBackend, Loss
from autograder.browser.places import Places
from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.model.assignment import Assignment
from autograder.model.points import show_score
from autograder.model.results import CheckResult
from autograder.reports import text
from autograder.submission.source import read_source
from autograder.worker.setup import Setup


def grade_for_page(
    assignment: Assignment,
    stubs: Mapping[str, str],
    host: Host,
    questions: list[str],
    checks: list[str],
    losses: dict[str, Any],
) -> object:
    """Return the result, with its scores and notes as the command line writes them."""
    folder = assignment.student
    code = {path.relative_to(folder).as_posix(): read_source(path) for path in folder.rglob("*.py")}
    question_of = {rule: q.name for q in assignment.manifest.questions for rule in q.checks}
    known_losses = msgspec.convert(losses, dict[int, Loss], str_keys=True)
    backends: list[LimitedBackend] = []
    places = Places(code, stubs)

    def open_backend(setup: Setup) -> LimitedBackend:
        backends.append(LimitedBackend(setup, host, known_losses))
        return backends[-1]

    def tick(frame: FrameType | None) -> None:
        if backends:
            backends[-1].tick(frame)

    def describe(check: CheckResult) -> dict[str, object]:
        question = question_of[check.rule]
        earned = check.points if check.status == "passed" else 0
        score = show_score(earned, check.points) if check.points else ""
        shown = replace(check, title=check.claim)
        return {"question": question, "check": shown, "places": places.of(check), "score": score}

    def report_verdict(check: CheckResult) -> None:
        places.add(check, backends[-1].calls.take() if backends else ())
        if check.rule in job.selected_rules():
            tell(host, "verdict", verdict=describe(check))

    job = Job(
        assignment,
        folder,
        tuple(questions),
        tuple(checks),
        backend="in-process",
        open_backend=open_backend,
        on_verdict=report_verdict,
    )
    with ticking(tick):
        result = grade(job)
    notes = [
        text.partial_note(result),
        text.hand_note(result),
        text.HIDDEN_NOTES[result.hidden_checks],
    ]
    return {
        "result": result,
        "score": show_score(result.score, result.max_score),
        "scores": {q.name: show_score(q.score, q.max_score) for q in result.questions},
        "obstacles": [describe(check) for check in result.obstacles],
        "notes": [note for note in notes if note],
    }
