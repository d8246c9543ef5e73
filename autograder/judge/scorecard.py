"""Keeping each check's verdict, and turning the verdicts into points."""

from typing import NamedTuple

from autograder import __version__
from autograder.failures import Blocked, Failure, NotWritten, id_of
from autograder.judge.job import HIDDEN_SUFFIX, Job
from autograder.model.manifest import Question
from autograder.model.results import (
    CheckResult,
    Confinement,
    HiddenChecks,
    MarkedQuestion,
    Place,
    QuestionResult,
    Result,
)
from autograder.prerequisites import Prerequisites, with_prerequisites

MAX_MESSAGE_LINES = 24
MAX_OUTPUT_LINES = 6
MAX_LINE_LENGTH = 240

HIDDEN_FAILURE = (
    "The public check passes, but the same rule fails on hidden data, which is not shown.\n"
    "Read the rule in the handout again, and look for anything that holds only for the examples."
)


class Check(NamedTuple):
    rule: str
    hidden: bool

    @property
    def name(self) -> str:
        return self.rule + HIDDEN_SUFFIX * self.hidden


class Verdict(NamedTuple):
    failure: Failure | None
    output: str = ""
    apart_from: tuple[str, ...] = ()  # the failed rules that a pass was told of
    unwritten: NotWritten | None = None  # an empty function that ran before the failure
    case: str = ""  # the code that runs a hidden failure again at home


class Scorecard:
    def __init__(self, job: Job, prerequisites: dict[str, Prerequisites]) -> None:
        self._job = job
        self.prerequisites = prerequisites  # of every rule, in running order
        self.titles: dict[Check, str] = {}  # of every check that is due to run
        self._verdicts: dict[Check, Verdict] = {}

    def record(self, check: Check, verdict: Verdict) -> None:
        """Note a verdict. A parametrized check has many, and its first failure counts."""
        if check not in self._verdicts or self._verdicts[check].failure is None:
            self._verdicts[check] = verdict
        if self._job.on_verdict:
            question = self._job.assignment.manifest.question_of(check.rule)
            self._job.on_verdict(self._check_result(check, question.share(check.rule)))

    def verdict(self, check: Check) -> Verdict:
        return self._verdicts[check]

    def withdraw(self, check: Check) -> Verdict:
        """Return a verdict, and go on as if the check had not run."""
        return self._verdicts.pop(check)

    def has_failed(self, check: Check) -> bool:
        return check in self._verdicts and self._verdicts[check].failure is not None

    def first_failed(self, rule: str, *, hidden: bool) -> Check | None:
        """Return the rule's failed check. Public checks never learn how hidden ones went."""
        checks = [Check(rule, False), Check(rule, hidden)]
        return next(filter(self.has_failed, checks), None)

    def blocker(self, check: Check) -> str | None:
        """Name the failure at the root of why `check` cannot run, if there is one."""
        for rule in [*self.prerequisites[check.rule].needs, check.rule]:
            if failed := self.first_failed(rule, hidden=check.hidden):
                return (failed != check and self.blocker(failed)) or failed.name
        return None

    def all_passed(self) -> bool:
        return not any(map(self.has_failed, self._verdicts))

    def never_ran(self) -> list[str]:
        return [check.name for check in self.titles if check not in self._verdicts]

    def result(self, confinement: Confinement) -> Result:
        assignment, selected = self._job.assignment, self._job.selected_rules()
        questions = [
            self._question_result(question, [rule for rule in question.checks if rule in selected])
            for question in assignment.manifest.questions
            if selected & question.checks.keys()
        ]
        is_whole = selected == assignment.manifest.rules.keys()
        by_hand = assignment.manifest.marked_questions if is_whole else []
        exist = assignment.manifest.has_hidden_checks or assignment.hidden_checks_present
        hidden: HiddenChecks = "ran" if self._job.runs_hidden else "not run" if exist else "none"
        return Result(
            version=__version__,
            assignment=assignment.name,
            title=assignment.manifest.title,
            score=round(sum(question.score for question in questions), 4),
            max_score=round(sum(question.max_score for question in questions), 4),
            confinement=confinement,
            hidden_checks=hidden,
            questions=questions,
            marked_by_hand=[MarkedQuestion(q.name, q.title, q.points) for q in by_hand],
            partial=not is_whole,
            obstacles=self._obstacles(selected),
        )

    def _obstacles(self, selected: set[str]) -> list[CheckResult]:
        """Return the failures that block a selected check, and are not selected themselves."""
        roots = {self._root_of(check) for check in self.titles if check.rule in selected}
        unseen = [check for check in self.titles if check in roots and check.rule not in selected]
        return [self._check_result(check, points=0) for check in unseen]

    def _root_of(self, check: Check) -> Check:
        """Follow a blocked check to the failure that it waits for."""
        chain = [check]
        while isinstance(failure := self._verdicts[chain[-1]].failure, Blocked):
            earlier = self.first_failed(
                failure.rule.removesuffix(HIDDEN_SUFFIX), hidden=check.hidden
            )
            if earlier is None or earlier in chain:
                break
            chain.append(earlier)
        return chain[-1]

    def _in_the_way(self, check: Check, failure: Blocked) -> dict[str, float]:
        """Name the failed checks that a blocked one waits for, each with its weight."""
        weights = {}
        for rule in with_prerequisites({check.rule}, self.prerequisites):
            failed = self.first_failed(rule, hidden=check.hidden)
            if rule in failure.waits_for and failed and failed != check:
                weights[failed.name] = failure.waits_for[rule]
        return weights

    def _question_result(self, question: Question, rules: list[str]) -> QuestionResult:
        checks = [
            self._check_result(Check(rule, hidden), question.share(rule))
            for rule in rules
            for hidden in (False, True)
            if Check(rule, hidden) in self.titles
        ]
        lost = {check.rule for check in checks if check.status != "passed"}
        return QuestionResult(
            name=question.name,
            title=question.title,
            score=round(sum((question.share(rule) for rule in rules if rule not in lost), 0.0), 4),
            max_score=round(question.points * sum(map(question.part, rules)), 4),
            checks=checks,
        )

    def _check_result(self, check: Check, points: float) -> CheckResult:
        failure, output, apart_from, unwritten, case = self._verdicts[check]
        # Only the report changes. Later checks and the points go by the failure itself.
        if unwritten and not check.hidden and not isinstance(failure, Blocked | NotWritten):
            failure = unwritten
        # A hidden check's own docstring might give away its data.
        title = self.titles[Check(check.rule, False)]
        status = failure.status if failure else "passed"
        heading = (check.name, check.rule, title, status, check.hidden, round(points, 4))
        if failure is None:
            return CheckResult(*heading, apart_from=list(apart_from))
        message = _tidy(str(failure), MAX_MESSAGE_LINES)
        place = failure.place and Place(_first_line(failure.place.file), failure.place.line)
        error = _first_line(failure.error)
        if check.hidden and status != "blocked":
            return CheckResult(
                *heading,
                message=HIDDEN_FAILURE,
                staff_message=message,
                grids=failure.grids,
                case=case,
                place=place,
                error=error,
            )
        shown = "" if check.hidden else _tidy(output, MAX_OUTPUT_LINES)
        part = _tidy(failure.part, MAX_MESSAGE_LINES) if isinstance(failure, NotWritten) else ""
        return CheckResult(
            *heading,
            message=message,
            cause=_tidy(failure.cause, MAX_MESSAGE_LINES),
            cause_id=id_of(failure.cause),
            output=shown,
            grids=failure.grids,
            not_written=part,
            blocked_by=failure.rule if isinstance(failure, Blocked) else "",
            waits_for=self._in_the_way(check, failure) if isinstance(failure, Blocked) else {},
            slack=failure.slack if isinstance(failure, Blocked) else 0,
            awarded=failure.awarded,
            place=place,
            error=error,
        )


def _first_line(text: str) -> str:
    return _tidy(text, MAX_MESSAGE_LINES).partition("\n")[0]


def _tidy(text: str, max_lines: int) -> str:
    """Make untrusted text short, and free of anything that a terminal would act on."""
    lines = text.rstrip().expandtabs(4).splitlines()
    if len(lines) > max_lines:
        lines[max_lines - 3 : -2] = ["..."]
    return "\n".join(
        "".join(c if c.isprintable() else "?" for c in line[:MAX_LINE_LENGTH]) for line in lines
    )
