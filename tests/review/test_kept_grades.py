"""What it means to keep a higher grade, whatever changes in the assignment before and after."""

import dataclasses
import random
from datetime import datetime, timedelta

import msgspec
import pytest
from msgspec.structs import replace
from support.classes import NO_CANVAS_POLICY

from autograder.staff.decisions.kinds import Decision, Mark, MistakeRuling, Override
from autograder.staff.grades.facts import Outcome
from autograder.staff.grades.remembering import remember
from autograder.staff.grades.settle import settle

WEIGHTS = [(6, 4, 5), (4, 6, 5), (8, 4, 3), (3, 4, 8), (6, 2, 5), (3, 2, 2.5)]
ITEMS = {"clear": [3, 2, 4], "example": [2, 1], "long": [-1, -0.5]}
SHARES = [0, 0.25, 0.5, 1]


class Assignment:
    """Ana's work stays the same, while the staff change all else. No file is read or written."""

    def __init__(self, facts, **edition):
        self._facts, self._ana = facts, next(iter(settle(facts)))
        self.edition = {
            "weights": WEIGHTS[0],
            "q1": 1,
            "q2": 1,
            "clear": 3,
            "example": 2,
            "long": -1,
            "extra_points": 0,  # of q2
        }
        self.change(**edition)

    def change(self, **edition):
        self.edition = now = self.edition | edition
        questions, scores, mistakes = [], {}, {}
        for question, points in zip(self._facts.manifest.questions, now["weights"], strict=True):
            name = question.name
            rubric = {key: replace(item, points=now[key]) for key, item in question.rubric.items()}
            extra = now["extra_points"] if name == "q2" else 0
            questions.append(replace(question, points=points, extra_points=extra, rubric=rubric))
            if name in now:
                scores[name] = (points + extra) * now[name]
                mistakes |= {name: {name: points + extra - scores[name]}} if now[name] < 1 else {}
        manifest = replace(self._facts.manifest, questions=questions, points=sum(now["weights"]))
        outcomes = dict.fromkeys(self._facts.outcomes, Outcome(scores=scores, mistakes=mistakes))
        return self._run(manifest=manifest, outcomes=outcomes)

    def decide(self, kind=Override, **keys):
        earlier = self._facts.decisions
        keys |= {"reason": "x", "at": datetime(2026, 1, 1) + timedelta(len(earlier))}
        if kind is Override:
            keys |= {"student": 1, "work": self._ana.hand_in.id, "after": [d.id for d in earlier]}
        new, rest = msgspec.convert(keys, kind).validated(self._facts.manifest), []
        for old in earlier:  # as on the page, it replaces what the others say on its subjects
            is_rival = type(old) is kind and getattr(old, "mistake", "") == keys.get("mistake", "")
            if is_rival and self._ledger.is_in_force(old.id) and (subjects := new.overlap(old)):
                again = old.without(subjects) if kind is Override else Decision()
                rest.append(replace(again, replaces=(old.id, *old.replaces)))
        return self._run(decisions=[*earlier, *rest, new])

    def mark(self, *items):
        work = self._ana.answers["q3"].id
        return self.decide(Mark, student=1, question="q3", items=items, work=work)

    def keep(self):
        return self.decide(accept=self.grade.fall.flag.id, **self.grade.fall.to_keep)

    def _run(self, **changes):
        facts = dataclasses.replace(self._facts, **changes)
        grades = settle(facts)
        self._facts = dataclasses.replace(facts, memory=remember(grades))
        self._ledger, self.grade = grades.roll.ledger, next(iter(grades))
        again = next(iter(settle(self._facts)))
        assert (again.total, again.held) == (self.grade.total, self.grade.held)
        return self.grade


@pytest.fixture
def facts(batch, code, reviewer):
    policy = NO_CANVAS_POLICY + "penalty.percent_per_day = 10"
    batch({"ana_1_1_sums.py": code.ten, "ana_1_2_report.txt": "Answer"}, policy=policy)
    return reviewer().session.grades.roll.facts


def test_points_that_move_between_questions_are_no_fall(facts):
    work = Assignment(facts)
    assert work.mark("clear", "example").total == 15
    for weights in WEIGHTS[1:3]:
        assert (work.change(weights=weights).total, work.grade.held) == (15, False)


def test_only_the_items_that_fell_are_kept(facts):
    work = Assignment(facts)
    work.mark("clear", "example", "long")
    work.change(example=1)
    assert work.keep().total == 14
    assert (work.change(long=-0.5).total, work.grade.held) == (14.5, False)
    assert (work.change(clear=2).total, work.grade.held) == (13.5, True)


def test_later_decisions_count_in_full_beside_a_top_up(facts):
    work = Assignment(facts, q2=0)
    work.mark("example")
    work.change(weights=(4, 6, 5), example=1)
    assert work.keep().total == 8
    assert work.mark("clear", "example").total == 11
    assert work.decide(scores={"q2": 6}).total == 15
    assert work.decide(days_late=5).total == 7.5


@pytest.mark.parametrize(("scores", "total"), [({"q2": 7}, 13), ({"q1": 0, "q3": 0}, 0)])
def test_a_top_up_gives_no_more_than_the_earlier_points_would(facts, scores, total):
    work = Assignment(facts, q2=0)
    work.mark("clear")
    work.change(weights=(3, 7, 5))
    assert work.keep().total == 9
    assert work.decide(scores=scores).total == total


def test_the_same_share_of_fewer_points_is_no_fall(facts):
    work = Assignment(facts, q2=0)
    assert work.mark("clear", "example").total == 11
    assert (work.change(weights=(3, 2, 2.5)).total, work.grade.held) == (5.5, False)
    assert (work.change(weights=(1, 4, 2.5)).total, work.keep().total) == (3.5, 5.5)


@pytest.mark.parametrize(("q2", "before", "after"), [(1, 16, 15), (0.2, 12, 11.8)])
def test_extra_points_that_are_taken_away_are_a_fall(facts, q2, before, after):
    work = Assignment(facts, q2=q2, extra_points=1)
    assert work.mark("clear", "example").total == before
    assert (work.change(extra_points=0).total, work.grade.held) == (after, True)
    assert (work.keep().total, work.grade.held) == (before, False)


@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 150), marks=pytest.mark.slow)])
def test_in_any_order(facts, seeds):
    for seed in seeds:
        rng = random.Random(seed)
        work = Assignment(facts, q1=rng.choice(SHARES), q2=rng.choice(SHARES))
        work.mark(*rng.sample(list(ITEMS), 2))
        for _ in range(8):
            rng.choice(STEPS)(work, rng)


def _change(work, rng):
    choices = {"weights": WEIGHTS, "q1": SHARES, "q2": SHARES, **ITEMS}
    before, edition = work.grade, work.edition
    after = work.change(**{key: rng.choice(choices[key]) for key in rng.sample(list(choices), 2)})
    is_smaller = sum(work.edition["weights"]) < sum(edition["weights"])
    if not after.held:
        assert after.total >= before.total or is_smaller
        return
    if rng.random() < 0.2:
        assert (work.decide(accept=after.fall.flag.id).total, work.grade.held) == (
            after.total,
            False,
        )
        return
    assert (work.keep().total, work.grade.held) == (after.fall.higher, False)
    assert before.total <= work.grade.total or is_smaller
    assert work.grade.sum.earned <= sum(work.edition["weights"]) + 1e-6
    is_same_size = sum(work.edition["weights"]) == sum(edition["weights"])
    if work.grade.total == before.total and is_same_size and rng.random() < 0.5:
        if work.change(**edition).held:
            work.keep()
        assert work.grade.total >= before.total


def _give(work, rng):
    before = work.grade
    if rng.random() < 0.5:
        assert work.decide(extra=1).total == pytest.approx(before.total + 1)
    else:
        assert (
            work.decide(MistakeRuling, mistake=rng.choice(["q1", "q2"]), points=1).total
            >= before.total
        )
    assert not work.grade.held


def _regrade(work, rng):
    before, question = work.grade, rng.choice(["q1", "q2"])
    if before.scores[question] < 2:  # no question is ever worth less
        assert work.decide(scores={question: 2}).total >= before.total
    else:
        work.mark(*rng.sample(list(ITEMS), rng.randrange(1, 4)))
    assert not work.grade.held


def _set_days(work, rng):
    days, earned = rng.randrange(4), work.grade.sum.earned
    grade = work.decide(days_late=days)
    assert not grade.held
    assert grade.total == pytest.approx(earned * (1 - days / 10) + grade.sum.extra, abs=0.0051)


STEPS = [_change, _change, _change, _give, _regrade, _set_days]
