"""From the scores of each upload to each student's grade, and which grades are settled."""

from collections import defaultdict
from dataclasses import dataclass

from autograder.manifest import Manifest
from autograder.staff.decisions.kinds import Decisions, MistakeRuling, Override, in_conflict
from autograder.staff.decisions.typed import FirstUses
from autograder.staff.grades.grade import Row, Work
from autograder.staff.grades.marks import Rubric, find_answer, take_mark
from autograder.staff.grades.mistakes import Costs
from autograder.staff.grades.overrides import flag_conflict, override_for
from autograder.staff.lms.gradebook import Gradebook
from autograder.staff.policy.deadlines import Lateness, Policy
from autograder.staff.roster.people import Person

LOW_SHARE = 0.25  # of the points: a score this low is worth a look


@dataclass(frozen=True)
class Scoring:
    """All that decides a grade, beside the student's work."""

    manifest: Manifest
    policy: Policy
    gradebook: Gradebook | None
    excused: set[Person]
    decisions: Decisions
    first_uses: FirstUses

    def settle(self, rows: list[Row]) -> None:
        """Give each row its status, its grade and its flags. Partners must come together."""
        rubrics = [Rubric(question, self.decisions) for question in self.manifest.marked_questions]
        for rubric in rubrics:
            for row in rows:
                find_answer(row, rubric.question)
        for row in rows:
            self._settle(row, rubrics)
        _hold_split_groups(rows)

    def _settle(self, row: Row, rubrics: list[Rubric]) -> None:
        if row.graded_work:
            _take_scores(row, row.graded_work, self.manifest.checked_points)
            _describe_partner(row)
        self._hold_drafts(row)
        override = override_for(row, self.decisions, self.first_uses)
        row.lateness = self.policy.with_slip_days(row.person, self._lateness(row, override))
        self._apply_rulings(row)
        for rubric in rubrics:
            if rubric.question.name not in override.scores:
                take_mark(row, rubric, self.decisions, self.first_uses)
        if row.scores is not None:
            row.scores |= {name: mark.score for name, mark in row.marks.items()}
        self._apply_scores(row, override)
        is_incomplete = row.scores is not None and len(row.scores) < len(self.manifest.questions)
        if row.status != "unconfirmed":
            if is_incomplete and override.total is None:
                row.status = "unmarked"
            self._add_up(row, override)

    def _hold_drafts(self, row: Row) -> None:
        unsubmitted = self.gradebook.unsubmitted if self.gradebook else {}
        for author in row.authors():
            if author.person in unsubmitted:
                text = f'Moodle says "{unsubmitted[author.person]}" of {author.person}.'
                advice = "To count this work, accept this flag or give a `total`."
                row.flag("draft", text, holds=True, advice=advice)

    def _lateness(self, row: Row, override: Override) -> Lateness:
        if row.person in self.excused:
            row.notes.append("They need no grade for this, so it is never late.")
            return Lateness()
        if override.days_late is not None:
            days = override.days_late
            row.notes.append(f"The staff set the days late to {days}: {override.reason}")
            return Lateness(days > 0, days or None)
        parts = [Lateness()]
        for author in row.authors():
            assert author.work
            parts.append(self.policy.lateness(row.person, author.work.upload, author.person))
        return max(parts, key=lambda part: (bool(part.doubt), part.late, part.days or 0))

    def _apply_rulings(self, row: Row) -> None:
        """Apply what the staff decided for everyone who made one of this student's mistakes."""
        for mistake, costs in row.outcome.mistakes.items():
            rulings = self.decisions.about(MistakeRuling, mistake)
            if clashing := in_conflict(rulings):
                flag_conflict(row, "Decisions about one of their mistakes", clashing)
            elif rulings and row.scores:
                _give_back(row.scores, costs, rulings[0].points)
                row.decisions.append(rulings[0])
                row.messages += filter(None, [rulings[0].note])

    def _apply_scores(self, row: Row, override: Override) -> None:
        if not override.scores:
            return
        marks = {name: mark.score for name, mark in row.marks.items()}
        scores = (row.scores or marks) | override.scores
        if any(question.name not in scores for question in self.manifest.checked_questions):
            text = "The override leaves some questions with no score."
            row.flag("override", text, advice="Give a `total`.")
            return
        _mark_overridden(row, override)
        row.scores = scores

    def _add_up(self, row: Row, override: Override) -> None:
        points, lateness = self.manifest.points, row.lateness
        if override.total is not None:
            if row.raw is not None and not lateness.doubt:
                row.penalty = self.policy.penalty(lateness, row.raw, points)
            row.total = override.total
            _mark_overridden(row, override)
            return
        if row.scores is not None and lateness.doubt:
            row.flag("deadline", lateness.doubt, holds=True, advice=lateness.advice)
        if row.raw is None:
            return
        row.penalty = self.policy.penalty(lateness, row.raw, points)
        row.extra = max(override.extra or 0, row.penalty - row.raw)
        row.total = round(row.raw - row.penalty + row.extra, 4)
        was_seen = override.days_late is not None or row.status == "overridden"
        if row.penalty > row.raw / 2 and not lateness.doubt and not was_seen:
            row.flag("deadline", f"The late penalty takes {row.penalty:g} of {row.raw:g} points.")


def _take_scores(row: Row, work: Work, points: float) -> None:
    outcome, submission = work.outcome, work.submission
    row.scores = None if outcome.scores is None else dict(outcome.scores)
    row.status = submission.hold or ("fault" if outcome.fault else "graded")
    if row.uses_partner_code and row.scores is None:
        row.flag("partner", f"Waits for the grade of their partner, {row.author.person}.")
        return
    if row.uses_partner_code:
        row.status = "partner"
    else:
        supplied = set(submission.missing.values()) - set(row.missing_files().values())
        row.notes += [note for note in submission.notes if note not in supplied]
        for problem in submission.problems:
            if problem in submission.ties:
                row.flag("copies", problem, advice="Pick one, with `use` in the overrides file.")
            elif problem not in supplied:
                row.flag("files", problem)
    if row.status == "fault":
        advice = "Run `batch` again to retry."
        row.flag("result", "The grader could not grade this, so there is no grade.", advice=advice)
    for concern in outcome.concerns:
        row.flag("result", concern)
    if row.raw is not None and row.raw <= LOW_SHARE * points and not outcome.concerns:
        row.flag("result", f"The score is very low: {row.raw:g} of {points:g}.")


def _describe_partner(row: Row) -> None:
    partner = row.partner
    if partner is None:
        return
    if len(row.authors()) > 1:
        row.notes.append("Each partner handed in a part, so the later upload decides the lateness.")
    if row.uses_partner_code:
        row.notes.append(f"Has the grade of their partner, {partner.person}.")
    elif partner.uses_partner_code:
        row.notes.append(f"Their partner, {partner.person}, has this grade too.")
    elif partner.checked_scores == row.checked_scores:
        row.notes.append(f"Worked with {partner.person}.")
    else:
        text = f"Worked with {partner.person}, whose upload scores differently."
        row.flag("partner", f"{text} Each keeps their own score.")


def _give_back(scores: dict[str, float], costs: Costs, points: float) -> None:
    """Return points to the questions that lost them, and never more than they lost."""
    for question, cost in costs.items():
        given = max(min(points, cost), -scores[question])
        scores[question] = round(scores[question] + given, 4)
        points -= given


def _mark_overridden(row: Row, override: Override) -> None:
    """A person has now looked, so flags become notes. Only a `total` ends a doubt as well."""
    checked = row.checked_scores
    before = "no grade" if checked is None else f"{round(sum(checked.values()), 4):g}"
    row.status = "overridden"
    for flag in list(row.flags):
        answered = override.total is not None or not flag.holds
        if answered and flag.kind not in ("group", "override"):
            row.flags.remove(flag)
            row.notes.append(flag.text)
    row.notes.append(f"Overridden, from {before}: {override.reason}")


def _hold_split_groups(rows: list[Row]) -> None:
    """Canvas copies one member's grade to the whole group, so all members must agree."""
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row.canvas_group:
            groups[row.canvas_group].append(row)
    for members in groups.values():
        if len({None if row.held else row.total for row in members}) > 1:
            for row in members:
                text = f"The members of {row.person.group} do not all have the same settled grade,"
                advice = "Give them the same `total`, or enter their grades in Canvas by hand."
                text = f"{text} and Canvas would give one to all."
                row.flag("group", text, holds=True, advice=advice)
