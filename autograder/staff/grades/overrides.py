"""Which overrides count for a student: their own, and those shared by their partner or team."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from autograder.model.manifest import Manifest
from autograder.model.points import show_points
from autograder.staff.decisions.kinds import (
    Decision,
    KeptPenalty,
    Mark,
    Override,
    disagree,
    in_conflict,
    listed,
    may_be_meant_once,
)
from autograder.staff.decisions.typed import UNKNOWN_WORK, IntendedWork
from autograder.staff.flags import Flag
from autograder.staff.grades.roll import Roll
from autograder.staff.grades.steps import Step, fit
from autograder.staff.intake.hand_ins import HandIn, Part
from autograder.staff.roster.people import Person


class Orders(NamedTuple):
    """What the staff have decided for one student."""

    own: list[Override]  # those for this student alone are last, so that they win
    shared: list[Override]  # those of others whose points count for this student too
    shared_days: list[tuple[Part, Override]]  # those of others that say how late an upload is
    for_all: list[Override]  # those of others that say `shared = true`, so their notes count too
    accepted: frozenset[str]
    flags: list[Flag]
    is_unclear: bool = False  # nothing is applied, and there is no grade

    @property
    def days_late(self) -> Override | None:
        return next((each for each in self.own[::-1] if each.days_late is not None), None)

    @property
    def on_lateness(self) -> list[Override]:
        """Those that say how late the work is. The student's own comes before any other."""
        return [self.days_late] if self.days_late else [each for _, each in self.shared_days]

    @property
    def of_others(self) -> tuple[Override, ...]:
        """Those about a partner or a teammate that count for this student too."""
        every = (*self.shared, *self.on_lateness, *self.for_all)
        return tuple({each.id: each for each in every if each not in self.own}.values())

    @property
    def borrowed(self) -> set[str]:
        """The ids of others' decisions that reach this grade, even if their own comes first."""
        return {each.id for each in (*self.shared, *(each for _, each in self.shared_days))}

    @property
    def kept_penalties(self) -> list[KeptPenalty]:
        return [each.keep_penalty for each in self.own if each.keep_penalty]

    def kept_items(self, manifest: Manifest) -> dict[str, float]:
        keeping = [each for each in self.own if each.keeps_scores_of(manifest)]
        return {name: points for each in keeping for name, points in each.keep_items.items()}

    def steps(self, manifest: Manifest) -> list[Step]:
        """Extra credit adds up. Of anything else, the student's own comes before a shared one."""
        steps: dict[object, Step] = {}
        for each in self.shared + self.own:
            if each.keeps_scores_of(manifest):
                steps |= {step.slot: step for step in _kept(each, manifest)}
            for name, score in each.scores.items():
                steps["score", name] = Step("score", score, name, each.id)
            if each.extra is not None:
                steps["extra", each.id] = Step("extra", each.extra, decision=each.id)
            if each.total is not None:
                steps["total"] = Step("total", each.total, decision=each.id)
        return list(steps.values())


def orders_for(
    hand_in: HandIn, authors: list[Part], hand_ins: Mapping[Person, HandIn], roll: Roll
) -> Orders:
    """Gather the overrides that count. If it is not clear what the staff want now, none does."""
    own, stale = _sorted_out(hand_in, roll)
    own.sort(key=lambda each: each.shared is False)
    accepted = frozenset(key for each in own for key in each.accepted)
    doubts = [_stale(each, hand_in, roll) for each in stale if each.values()]
    disputed = roll.ledger.disputed(own, roll.facts.typed_here)
    doubts += conflict("conflict", "Overrides of this grade", disputed, roll)

    shared: list[Override] = []
    shared_days: list[tuple[Part, Override]] = []
    for_all: list[Override] = []
    shared_doubts = []
    for giver in (hand_ins[person] for person in hand_in.companions):
        current, unclear = _sorted_out(giver, roll)
        unclear += roll.ledger.disputed(current, roll.facts.typed_here)
        current = [each for each in current if not roll.scope.came_before(each, hand_in.person)]
        if waiting := [each for each in unclear if _reaches(each, giver, hand_in, authors)]:
            text = f"Waits until you confirm the override of their partner, {giver.person}."
            shared_doubts.append(Flag("partners-override", text, about=_ids(waiting)))
        else:
            current = [each for each in current if not _is_answered(each, own, accepted, roll)]
            shared += [each for each in current if _shares_points(each, giver, hand_in)]
            for_all += [each for each in current if each.shared]
            shared_days += [
                (part, each) for each in current for part in _timed(each, giver, authors)
            ]
    if all(each.total is None for each in own):  # their own final grade waits for nobody
        doubts += shared_doubts or _disputes(own, shared, roll)
    for pair in product(own, for_all):
        if disagree(*pair, roll.facts.typed_here):
            doubts += conflict("conflict", "Their own override and a shared one", pair, roll)
    if doubts:
        return Orders([], [], [], [], accepted, doubts, is_unclear=True)
    flags = [_old_note(each) for each in stale] + _checked(own, hand_in, roll)
    return Orders(own, shared, shared_days, for_all, accepted, flags)


def conflict(code: str, what: str, clashing: Sequence[Decision], roll: Roll) -> list[Flag]:
    """Return a flag that holds the grade, if there are decisions that disagree."""
    if not clashing:
        return []
    text = f"{what} disagree. They come from {_authors(clashing)}."
    advice = "Keep one on the review page, or delete the others."
    if removals := [each for one in clashing for each in roll.ledger.removals_against(one)]:
        text = f"{_authors(removals)} removed a decision, but another copy of the folder kept it."
        advice = "Keep it or remove it on the review page."
    return [Flag(code, text, "", advice, _ids(clashing))]


def team_decision(key: str, text: str = "") -> Flag:
    """Ask whether a shared override is for this student. To accept the flag says that it is not."""
    return Flag("team-decision", text, key, "If it counts for them, give them an override too.")


def is_given_up(key: str, accepted: Set[str]) -> bool:
    """Tell whether the staff have agreed that the decision `key` does not count for a student."""
    return team_decision(key).id in accepted


def is_given_up_before(override: Override, accepted: Set[str], roll: Roll) -> bool:
    """To confirm an override makes it again under a new id. The earlier answer still counts."""
    if accepted and is_given_up(replace(override, work="").id, accepted):
        return True
    earlier = [roll.ledger.by_id.get(k) for k in override.replaces if is_given_up(k, accepted)]
    return any(each and override.values().items() <= each.values().items() for each in earlier)


def is_for_this_work(decision: Override | Mark, hand_in: HandIn, roll: Roll) -> bool:
    """Tell whether the student's work is still that for which the decision was made."""
    return made_for(decision, hand_in, roll).work == _work_now(decision, hand_in, roll)


def made_for(decision: Override | Mark, hand_in: HandIn, roll: Roll) -> IntendedWork:
    """Return the work that a decision is about. One that was typed does not name it."""
    if recorded := roll.scope.work_of(decision):
        return recorded
    now, before = _work_now(decision, hand_in, roll), roll.before.get(hand_in.person)
    if before is None or isinstance(decision, Mark):  # the question may be a new one
        return IntendedWork(now)
    scores = roll.outcome_of(hand_in.code).scores if hand_in.code else None
    is_same = before.last.checked_scores == scores
    return IntendedWork(now, inferred=True) if is_same else IntendedWork(UNKNOWN_WORK)


def _work_now(decision: Override | Mark, hand_in: HandIn, roll: Roll) -> str:
    if isinstance(decision, Override):
        return hand_in.id
    [question] = [each for each in roll.facts.manifest.questions if each.name == decision.question]
    return hand_in.answer(question.answer_file or "").id


def _sorted_out(hand_in: HandIn, roll: Roll) -> tuple[list[Override], list[Override]]:
    """Return the overrides that hold, and those that were made for other work."""
    current, stale = [], []
    for override in roll.ledger.about(Override, hand_in.person):
        subjects = override.values().keys()
        is_for_any_work = subjects and subjects <= {"partner", "upload", "excused"}
        if is_for_any_work or is_for_this_work(override, hand_in, roll):
            current.append(override)
        elif subjects or not override.accept:  # an accepted flag simply returns
            stale.append(override)
    return current, stale


def _kept(override: Override, manifest: Manifest) -> Iterator[Step]:
    most = manifest.best_scores
    for name, score in override.keep.items() if fit(override.keep, manifest) else ():
        lost = override.keep_mistakes, override.keep_rules
        yield Step("keep", score, name, override.id, *lost, up_to=most[name])
    if kept := override.keep_points:
        step = Step("top-up", kept.points, decision=override.id, up_to=sum(most.values()))
        yield replace(step, offset=kept.offset, items=kept.rates)


def _is_answered(theirs: Override, own: list[Override], accepted: Set[str], roll: Roll) -> bool:
    """Tell whether the student has their own answer in place of this one of a partner's."""
    if is_given_up(theirs.id, accepted) or is_given_up_before(theirs, accepted, roll):
        return True
    # One save for a whole list may have named both, before they were known to be partners.
    alike = [each for each in own if each.values() == theirs.values()]
    return any(roll.ledger.were_saved_together(each, theirs) for each in alike)


def _reaches(override: Override, giver: HandIn, receiver: HandIn, authors: list[Part]) -> bool:
    return _shares_points(override, giver, receiver) or bool(_timed(override, giver, authors))


def _shares_points(override: Override, giver: HandIn, receiver: HandIn) -> bool:
    """Unless the staff say otherwise, points go to a partner who has the student's grade."""
    has_their_grade = receiver.uses_partner_code and receiver.partner is giver.person
    return override.sets_points and (
        has_their_grade if override.shared is None else override.shared
    )


def _timed(override: Override, giver: HandIn, authors: list[Part]) -> list[Part]:
    """Unless the staff say otherwise, lateness belongs to the upload, for all who share it."""
    if override.days_late is None or override.shared is False:
        return []
    own = giver.own.work if giver.own else None
    return [part for part in authors if override.shared or part.work is own]


def _disputes(own: list[Override], shared: list[Override], roll: Roll) -> list[Flag]:
    """Return flags for shared overrides that disagree, or that hide one of the student's own."""
    clashing = in_conflict(shared, roll.facts.typed_here)
    flags = conflict("conflict", "Overrides of their team", clashing, roll)
    for pair in product(own, shared):
        if all(each.extra for each in pair) and may_be_meant_once(*pair, roll.facts.typed_here):
            flags += conflict("conflict", "Their own extra credit and a shared one", pair, roll)
    for total in (each for each in shared if each.total is not None):
        hidden = [e for e in own if e.is_part and not (e.follows(total) or total.follows(e))]
        if hidden:
            text = "Their override changes a part of the grade, but their partner's has a `total`."
            flags.append(Flag("partners-override", text, "", "Give a `total`.", _ids(hidden)))
    return flags


def _stale(override: Override, hand_in: HandIn, roll: Roll) -> Flag:
    scores = roll.outcome_of(hand_in.code).scores if hand_in.code else None
    now = (
        "it has no score"
        if scores is None
        else f"the checks give it {show_points(sum(scores.values()))}"
    )
    text = f'The work may have changed since the override ("{override.reason}"), and now {now}.'
    if override.days_late is not None:
        text = f"{text} The override sets the days late to {override.days_late}."
    advice = f"Remove the override, or {_confirmation(hand_in)}."
    return Flag("stale-override", text, "", advice, (override.id,))


def _old_note(override: Override) -> Flag:
    text = (
        f'A note was written for earlier work, so the student no longer gets it: "{override.note}"'
    )
    return Flag(
        "old-note", text, "", "Remove it, or confirm it on the review page.", (override.id,)
    )


def _checked(own: list[Override], hand_in: HandIn, roll: Roll) -> list[Flag]:
    """Return flags for overrides that count, but that may not do what was meant."""
    used = [path for part in hand_in.parts for path in part.submission.paths]
    flags = []
    for override in own:
        if made_for(override, hand_in, roll).inferred:
            text = "The override is from a release that did not record the work."
            advice = f"If it still holds, {_confirmation(hand_in)}."
            text = f"{text} The scores have not changed."
            flags.append(Flag("old-override", text, "", advice, (override.id,)))
        for path in listed(override.use):
            if path not in used:
                text = f"The override's `use` names {path}, which was not used."
                advice = "Correct it. If it is right, run `batch` again to grade that file."
                flags.append(Flag("unused-pick", text, "", advice, (override.id,)))
    return flags


def _confirmation(hand_in: HandIn) -> str:
    return f'put the line `work = "{hand_in.id}"` in it'


def _authors(decisions: Iterable[Decision]) -> str:
    return " and ".join(sorted({each.by or "a typed file" for each in decisions}))


def _ids(decisions: Iterable[Decision]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.id for each in decisions))
