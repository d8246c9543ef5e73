"""What an override must say to give back what fell, so that later decisions still count."""

from typing import Any

from msgspec.structs import replace

from autograder.model.manifest import Manifest
from autograder.model.points import round_points
from autograder.staff.grades import lost_time
from autograder.staff.grades.steps import LATE, OF_SCORES, TOP_UP, Step, Steps, add_up, refunded

Keys = dict[str, Any]
Weights = dict[str, float]


def to_keep(higher: float, then: Steps, now: Steps, weights: Weights, manifest: Manifest) -> Keys:
    """Return the keys of that override. `then` is `now` with the steps that fell put back.

    `weights` has what the questions were worth then, if that has changed.
    """
    if any(step.kind == "total" for step in now.values()):
        return {"total": higher}
    then = _within_maximum(then, manifest)
    keys, restored = _scores(then, now, weights, manifest), dict(now)
    if keys:
        restored |= {slot: step for slot, step in then.items() if step.kind in OF_SCORES}
    if not has_improved(then[LATE], now):
        keys |= lost_time.to_give_back(then[LATE], now[LATE])
        restored[LATE] = then[LATE]
    total = round_points(add_up(restored.values(), manifest).total or 0)
    if total > higher:  # an older upload is worse in one part, and better in another
        return _as_extra(higher, now, manifest)
    return keys if total == higher else keys | _as_extra(higher, restored, manifest)


def has_improved(old: Step, now: Steps) -> bool:
    """Tell whether a mark has risen, or whether a late penalty counts no more days than it did."""
    new = now.get(old.slot, old)
    if old.kind == "late":
        return new.days <= old.days and not lost_time.is_later(old, new)
    return old.kind == "mark" and new.points > old.points


def _within_maximum(then: Steps, manifest: Manifest) -> Steps:
    """Extra points that no question offers any more can come back only as extra credit."""
    if TOP_UP not in then:
        return then
    most = then[TOP_UP].capped(sum(manifest.best_scores.values()))
    return {**then, TOP_UP: replace(then[TOP_UP], up_to=most)}


def _scores(then: Steps, now: Steps, weights: Weights, manifest: Manifest) -> Keys:
    """The questions that fell get back what was lost in all. What fits in none is a top-up."""
    old, new = add_up(then.values(), manifest), add_up(now.values(), manifest)
    missing = round(old.earned - new.earned, 4)
    if missing <= 0:
        return {}
    items: dict[str, float] = {}
    scores: dict[str, float] = {}
    restored = dict(new.scores)
    for question in [*manifest.marked_questions, *manifest.checked_questions]:
        name = question.name
        lost = round(old.scores[name] - new.scores[name], 4)
        back = round(min(lost, missing, question.best_score - new.scores[name]), 4)
        if back > 0 and not question.answer_file:
            scores[name] = new.scores[name] + back
        elif back == lost > 0 and (fallen := _items(name, back, then, now)):
            items |= fallen
        else:
            continue
        restored[name] += back
        missing = round(missing - back, 4)
    keys = _without_refunds(scores, then, now)
    keys |= {"keep_items": items, "keep_out_of": manifest.best_scores}
    if missing > 0 or TOP_UP in now:
        points = round(new.top_up + missing, 4)
        rates = _rates(weights, manifest) or (now[TOP_UP].items if TOP_UP in now else ())
        offset = points - sum(rate * restored[name] for name, rate in rates)
        keys["keep_points"] = {"points": points, "offset": round(offset, 8), "rates": rates}
    return keys


def _rates(weights: Weights, manifest: Manifest) -> tuple[tuple[str, float], ...]:
    """Return how much more each point of a question was worth."""
    most = manifest.best_scores if weights else {}
    return tuple((q, round(weights.get(q, 0) / most[q] - 1, 8)) for q in most if most[q])


def _items(question: str, missing: float, then: Steps, now: Steps) -> dict[str, float]:
    """Spread the points that a mark has lost over the items that fell, if those explain it."""
    old, new = then.get(("mark", question, "")), now.get(("mark", question, ""))
    if old is None or new is None:
        return {}
    before, kept = dict(old.items), {}
    losses = {name: before.get(name, points) - points for name, points in new.items}
    if not new.points:  # a mark stops at 0, so its items may have lost more than it has
        missing = max(missing, sum(losses.values()))
    for name, points in new.items:
        if (back := round(min(losses[name], missing), 4)) > 0:
            kept[f"{question}.{name}"] = round(points + back, 4)
            missing = round(missing - back, 4)
    return {} if missing else kept


def _without_refunds(scores: dict[str, float], then: Steps, now: Steps) -> Keys:
    """A refund or waiver that goes on is added to a kept score. One that has stopped is in it."""
    checks = [then["checks", name, ""] for name in scores]
    mistakes = {key for step in checks for key in step.mistakes or ()}
    lost = {rule for step in checks for rule in step.rules or ()}
    for step in then.values():
        if step.kind == "refund" and step.slot not in now:
            mistakes.difference_update(step.mistakes or ())
        elif step.kind == "waiver" and step.slot not in now:
            lost.difference_update(step.rules or ())
    is_known = bool(checks) and all(step.rules is not None for step in checks)
    kept, rules = {}, tuple(sorted(lost)) if is_known else None
    for name, score in scores.items():
        step = Step("keep", score, name, mistakes=tuple(mistakes), rules=rules)
        kept[name] = round(score - refunded(step, now.values()), 4)
    return {"keep": kept, "keep_mistakes": sorted(mistakes), "keep_rules": rules}


def _as_extra(higher: float, steps: Steps, manifest: Manifest) -> Keys:
    added = add_up(steps.values(), manifest)
    extra = sum(step.points for step in steps.values() if step.kind == "extra")
    return {"extra": round(higher - (added.earned - added.penalty + extra), 4)}
