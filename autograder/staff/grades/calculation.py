"""One student's grade: the steps from their checks, marks, overrides and lateness."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.model.manifest import Manifest
from autograder.model.points import show_points
from autograder.staff.decisions.kinds import MistakeRuling, Waiver, listed
from autograder.staff.flags import Flag, listing, short_code
from autograder.staff.grades.facts import Outcome, Trial
from autograder.staff.grades.grade import Grade, Status
from autograder.staff.grades.hand_marks import Rubric, sharing_answer, take_mark
from autograder.staff.grades.lateness import Futures, charge, how_late
from autograder.staff.grades.overrides import Orders, conflict, orders_for
from autograder.staff.grades.revealing import after_reveal
from autograder.staff.grades.roll import Roll
from autograder.staff.grades.staleness import (
    counted_from,
    lost_work,
    of_other_teams,
    old_days,
    revived,
    source_of,
    stale_facts,
)
from autograder.staff.grades.steps import Step, Sum, add_up
from autograder.staff.grades.waivers import Waivers, gifts, waivers_of_rule, waivers_on
from autograder.staff.intake.hand_ins import HandIn
from autograder.staff.policy.slip_days import Balance
from autograder.staff.roster.people import Person
from autograder.worker.refusals import HINDRANCES

LOW_SHARE = 0.25  # of the points: a score this low is worth a look
_MAY_BE_OTHER_WORK = ("lost-work", "gone-work", "old-download", "team-changed", "set-aside")
_READ_THE_COPIES = "Read what they changed. To give points for it, give a `total`."


@dataclass(frozen=True)
class Scoring:
    """`hand_ins` has those of all students who are linked to the ones that are scored."""

    roll: Roll
    hand_ins: Mapping[Person, HandIn]
    rubrics: Sequence[Rubric]
    waivers: Waivers

    def grade(self, hand_in: HandIn, balance: Balance) -> Grade:
        """Return a student's grade. `balance` has their slip days before this assignment."""
        roll, manifest, student = self.roll, self.roll.facts.manifest, hand_in.person
        files = {each.question.name: each.question.answer_file or "" for each in self.rubrics}
        authors = hand_in.authors(list(files.values()))
        sources = tuple(source_of(part, hand_in, roll) for part in authors)
        orders = orders_for(hand_in, authors, self.hand_ins, roll)
        flags = [*hand_in.flags, *orders.flags]

        outcome = self._outcome(hand_in)
        steps = list(_checks(outcome, manifest))
        rulings, refunds, disputes = _refunds(outcome, roll)
        waivers, waived, unclear = _waived(outcome, self.waivers, roll)
        steps += refunds + orders.steps(manifest)
        flags += disputes + unclear

        marks, set_by_staff = {}, {step.question for step in steps if step.kind == "score"}
        companions = [self.hand_ins[each] for each in hand_in.companions]
        for rubric in self.rubrics:
            sharing = sharing_answer(hand_in, companions, rubric.question)
            marked, step, problems = take_mark(sharing, rubric, orders.kept_items(manifest), roll)
            if marked and step:
                marks[rubric.question.name] = marked
                steps.append(step)
            flags += [] if rubric.question.name in set_by_staff else problems

        exemption = roll.exemption(student)
        is_timed = roll.policy.has_penalty and roll.policy.has_deadline
        time_matters = is_timed and not (orders.on_lateness or exemption)
        stale = list(stale_facts(hand_in, authors, roll, time_matters=time_matters))
        deadline = counted_from(student, authors, orders.on_lateness, roll)
        if not exemption:
            stale += [*lost_work(hand_in, steps, roll), *old_days(student, deadline, roll)]
            stale += [*revived(orders.of_others, roll), *of_other_teams(hand_in, orders, roll)]
            flags += after_reveal(authors, roll.facts)
        doubts = [each for each in stale if each.id not in orders.accepted and not exemption]
        late = how_late(student, authors, orders, roll)
        futures = _futures(hand_in, steps, orders, doubts, manifest)
        lateness, slip_days, penalty = charge(student, late, futures, orders, balance, roll)
        if waived:  # slip days cover these points too, but for free: later work must not pay
            steps += waived
            futures = _futures(hand_in, steps, orders, doubts, manifest)
            lateness, _, penalty = charge(student, late, futures, orders, balance, roll)
        steps.append(penalty)

        added, told = add_up(steps, manifest), [*orders.own, *orders.for_all, *rulings, *waivers]
        of_marks = {key for each in marks.values() for key in each.ids}
        of_marks = {key for key in of_marks if roll.ledger.students[key] is not student}
        grade = Grade(
            hand_in,
            authors,
            sources,
            outcome,
            trial=roll.trial_of(hand_in) if outcome.scores else Trial(),
            answers={question: hand_in.answer(name) for question, name in files.items()},
            marks=marks,
            status=_status(hand_in, outcome, orders, steps, added),
            steps=tuple(steps),
            sum=added,
            lateness=lateness,
            slip_days=slip_days,
            exemption=exemption,
            decisions=(*orders.own, *orders.shared, *rulings, *waivers),
            shared=orders.of_others,
            borrowed=frozenset(orders.borrowed | of_marks),
            accepted=orders.accepted,
            messages=tuple(dict.fromkeys(each.note for each in told if each.note)),
            counted_from=deadline,
            notes=(*hand_in.notes, *self._notes(hand_in, len(authors), orders, waivers)),
        )
        return grade.flagged([*flags, *stale, *self._remarks(grade), *_on_lateness(grade, orders)])

    def _outcome(self, hand_in: HandIn) -> Outcome:
        if hand_in.graded is None or hand_in.graded.submission.hold:
            return Outcome()
        return self.roll.outcome_of(hand_in.code)

    def _remarks(self, grade: Grade) -> Iterator[Flag]:
        """Yield what the staff should know of the files and the result."""
        hand_in, outcome = grade.hand_in, grade.outcome
        if hand_in.uses_partner_code and outcome.scores is None:
            yield Flag("partner-waits", f"Waits for the grade of their partner, {hand_in.partner}.")
            return
        if hand_in.own and not hand_in.uses_partner_code:
            supplied = hand_in.own.submission.missing.keys() - hand_in.missing_files().keys()
            for flag in hand_in.own.submission.flags:
                if flag.code not in ("missing-file", "write-up") or flag.subject not in supplied:
                    yield flag
        for part in grade.authors:
            # A doubt about an upload holds the grade of everyone who has a share in it.
            if part is not hand_in.own:
                yield from (flag for flag in part.submission.flags if flag.holds)
        yield from _on_result(grade, self.roll.facts.manifest)
        yield from self._on_drafts(grade)
        partner = self.hand_ins[hand_in.partner] if hand_in.partner else None
        if partner and not (hand_in.uses_partner_code or partner.uses_partner_code):  # noqa: SIM102
            if self._outcome(partner).scores != outcome.scores:
                text = f"Worked with {partner.person}, whose upload scores differently."
                yield Flag("partner-differs", f"{text} Each keeps their own score.")

    def _on_drafts(self, grade: Grade) -> Iterator[Flag]:
        for author in grade.authors:
            row = self.roll.row_of_upload(author.person)
            if row and row.unsubmitted:
                text = f'Moodle says "{row.unsubmitted}" of {author.person}.'
                yield Flag("draft", text, advice="It may be a draft, or the worksheet may be old.")
                return

    def _notes(
        self, hand_in: HandIn, authors: int, orders: Orders, waivers: list[Waiver]
    ) -> Iterator[str]:
        """Yield what explains the grade to the staff."""
        if hand_in.own and not hand_in.uses_partner_code:
            submission = hand_in.own.submission
            supplied = set(submission.missing.values()) - set(hand_in.missing_files().values())
            yield from (note for note in submission.notes if note not in supplied)
        if authors > 1:
            yield "Each partner handed in a part, so the later upload decides the lateness."
        if hand_in.uses_partner_code:
            yield f"Has the grade of their partner, {hand_in.partner}."
        elif hand_in.partner and self.hand_ins[hand_in.partner].uses_partner_code:
            yield f"Their partner, {hand_in.partner}, has this grade too."
        elif hand_in.partner:
            yield f"Worked with {hand_in.partner}."
        if exemption := self.roll.exemption(hand_in.person):
            yield f"They are {exemption}, so they are never late or imported."
        for override in orders.own:
            yield from (
                f"The staff picked {path}: {override.reason}" for path in listed(override.use)
            )
        for override in orders.on_lateness:
            yield f"The staff set the days late to {override.days_late}: {override.reason}"
        for override in orders.shared + orders.own:
            if override.sets_points:
                yield f"The staff changed the points: {override.reason}"
        for waiver in waivers:
            yield f"The staff waived {waiver.check}: {waiver.reason}"


def rulings_on(mistake: str, roll: Roll) -> list[MistakeRuling]:
    """Return the decisions in force about a mistake, under any name that it has had."""
    names = _names_of(mistake, roll)
    return [each for name in names for each in roll.ledger.about(MistakeRuling, name)]


def _names_of(mistake: str, roll: Roll) -> tuple[str, ...]:
    known = roll.facts.mistakes.get(mistake)
    return known.names if known else (mistake,)


def _checks(outcome: Outcome, manifest: Manifest) -> Iterator[Step]:
    most = manifest.best_scores
    for question, score in (outcome.scores or {}).items():
        mistakes = tuple(key for key, costs in outcome.mistakes.items() if question in costs)
        lost = {each.rule: None for each in outcome.failures or () if each.question == question}
        rules = None if outcome.failures is None else tuple(lost)
        yield Step("checks", score, question, "", mistakes, rules, up_to=most.get(question))


def _refunds(outcome: Outcome, roll: Roll) -> tuple[list[MistakeRuling], list[Step], list[Flag]]:
    """Return points to the questions that lost them, and never more than they lost."""
    rulings, steps, flags = [], [], []
    scores = dict(outcome.scores or {})
    for mistake, costs in outcome.mistakes.items():
        found = rulings_on(mistake, roll)
        if clashing := roll.ledger.disputed(found):
            what = "Decisions about one of their mistakes"
            flags += conflict("rulings-disagree", what, clashing, roll)
        elif found:
            rulings.append(found[0])
            points, names = found[0].points, _names_of(mistake, roll)
            for question, cost in costs.items():
                if given := max(min(points, cost), -scores[question]):
                    steps.append(Step("refund", given, question, found[0].id, names))
                    scores[question] += given
                    points -= given
    return rulings, steps, flags


def _waived(
    outcome: Outcome, waivers: Waivers, roll: Roll
) -> tuple[list[Waiver], list[Step], list[Flag]]:
    """Return the waivers of the checks that a student fails, and a step for each rule given."""
    if not (waivers and outcome.mistakes):
        return [], [], []
    if outcome.failures is None:
        text = "A check is waived, but an earlier release did not record which checks they fail."
        return [], [], [Flag("old-result", text, advice="Run `batch` again.")]
    failures, steps, flags = outcome.failures, [], []
    deciding = {check.rule: check for check in reversed(failures)}  # each rule's first
    found = {each.id: each for check in deciding.values() for each in waivers_on(check, waivers)}
    for rule in deciding:
        clashing = roll.ledger.disputed(waivers_of_rule(rule, waivers))
        flags += conflict("waivers-disagree", f"Waivers of {rule}", clashing, roll)
    for check, (first, *others) in gifts(failures, waivers):
        names, cost = (
            _names_of(check.mistake, roll),
            outcome.mistakes[check.mistake][check.question],
        )
        step = Step("waiver", check.points, check.question, first.id, names, (check.rule,), cost)
        steps.append(replace(step, others=tuple(each.id for each in others)))
    return list(found.values()), steps, flags


def _futures(
    hand_in: HandIn, steps: list[Step], orders: Orders, doubts: list[Flag], manifest: Manifest
) -> Futures:
    """`doubts` are the open flags about facts that may be stale."""
    work = short_code(sorted(part.work.digest for part in hand_in.parts))
    if any(flag.code in _MAY_BE_OTHER_WORK for flag in doubts):
        best = [Step("score", each.best_score, each.name) for each in manifest.questions]
        return Futures([[], best], False, work)
    added, is_time_sure = add_up(steps, manifest), not any(flag.holds for flag in doubts)
    has_code = hand_in.graded is not None and hand_in.graded.has_code
    may_have_code = bool(hand_in.possible_work) and not has_code and added.total is None
    if not orders.is_unclear and (added.total is not None or not (has_code or may_have_code)):
        return Futures([steps], is_time_sure, work)
    unscored = [each for each in manifest.questions if each.name not in added.scores]
    worst = [] if orders.is_unclear else [*steps, *(Step("score", 0, q.name) for q in unscored)]
    best = [*steps, *(Step("score", q.best_score, q.name) for q in unscored)]
    return Futures([worst, best], is_time_sure and not may_have_code, work)


def _status(
    hand_in: HandIn, outcome: Outcome, orders: Orders, steps: list[Step], added: Sum
) -> Status:
    kinds = {step.kind for step in steps}
    if orders.is_unclear:
        return "unconfirmed"
    if added.total is not None and kinds & {"score", "total"}:
        return "overridden"
    if added.total is not None:
        return "partner" if hand_in.uses_partner_code else "graded"
    if outcome.scores is not None:
        return "unmarked"
    if hand_in.graded:
        return hand_in.graded.submission.hold or "fault"
    return "ambiguous" if hand_in.match.has_several else "missing"


def _on_result(grade: Grade, manifest: Manifest) -> Iterator[Flag]:
    outcome = grade.outcome
    if outcome.fault:
        text = "The grader could not grade this, so there is no grade."
        yield Flag("fault", text, advice="Run `batch` again to retry.")
    if outcome.scores is None:
        if grade.total is None and any(step.kind == "score" for step in grade.steps):
            text = "The override leaves some questions with no score."
            yield Flag("some-scores", text, advice="Give a `total`.")
        return
    score, most = sum(outcome.scores.values()), manifest.checked_points
    if outcome.concerns:
        may_be_correct = outcome.mistakes.keys() & HINDRANCES.keys()
        code = "hindered" if may_be_correct else "concern"
        yield Flag(code, " ".join(outcome.concerns), show_points(score))
    untried = [text for part in grade.authors for text in part.submission.untried_copies]
    if grade.trial.copies:
        yield _on_trial(grade.trial, score)
    elif untried and score < most:
        text = "The code may rely on the student's own library files, and not all could be tried."
        yield Flag("library-copy", f"{text} {untried[0]}", show_points(score), _READ_THE_COPIES)
    if not set(outcome.only_hidden) <= set(grade.waived):
        names = ", ".join(outcome.only_hidden)
        text = f"Only hidden checks fail, so the student saw no failure: {names}."
        yield Flag("hidden-only", text, short_code(outcome.only_hidden))
    waived = sum(step.points for step in grade.steps if step.kind == "waiver")
    is_low = bool(outcome.scores) and score + waived <= LOW_SHARE * most
    if is_low and not (outcome.concerns or outcome.only_hidden):
        text = f"The score is very low: {show_points(score)} of {show_points(most)}."
        yield Flag("low-score", text, show_points(score))


def _on_trial(trial: Trial, score: float) -> Flag:
    names, advice = sorted(trial.copies), _READ_THE_COPIES
    copies = "copy" if len(names) == 1 else "copies"
    text = f"Grading never uses the student's own {copies} of {listing(names)}."
    if trial.fault:
        text += f" The code may rely on their {copies}, but the trial failed: {trial.fault}"
        advice = "Run `batch` again to retry."
    elif trial.gain:
        text += f" If it used their {copies}, the checks might give"
        text += f" {show_points(score + trial.gain)} points instead of {show_points(score)}."
    else:
        text += f" The code may rely on their {copies}, but the trial could not tell."
    for cause in trial.hindrances:
        text += f" In the trial, the code {HINDRANCES[cause]}."
    return Flag("library-copy", text, short_code(show_points(score), trial.gain, names), advice)


def _on_lateness(grade: Grade, orders: Orders) -> Iterator[Flag]:
    lateness = grade.lateness
    if lateness.doubt and grade.scores and not orders.is_unclear:
        yield Flag("lateness", lateness.doubt, advice=lateness.advice)
    elif grade.raw and grade.penalty > grade.raw / 2 and not orders.on_lateness:
        penalty, raw = show_points(grade.penalty), show_points(grade.raw)
        yield Flag("large-penalty", f"The late penalty takes {penalty} of {raw} points.", penalty)
