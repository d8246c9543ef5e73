"""What an override must say to give back what fell, so that later decisions still count."""

import math
from typing import Any

from autograder.manifest import Manifest
from autograder.points import round_points
from autograder.staff.grades import lost_time
from autograder.staff.grades.steps import LATE, OF_CHECKS, Step, Steps, add_up, fit, refunded

Keys = dict[str, Any]


def to_keep(higher: float, then: Steps, now: Steps, fell: list[Step], manifest: Manifest) -> Keys:
    """Return the keys of that override. `then` is `now` with the steps that `fell` put back."""
    keys: Keys = {}
    restored = dict(now)
    for step in fell:
        if part := _part(step, then, now, manifest):
            items = keys.get("keep_items", {}) | part.get("keep_items", {})
            keys |= part | {"keep_items": items}
            restored[step.slot] = step
    total = round_points(add_up(restored.values(), manifest).total or 0)
    if total > higher:  # an older upload is worse in one part, and better in another
        return _difference(higher, now, manifest)
    return keys if total == higher else keys | _difference(higher, restored, manifest)


def has_improved(old: Step, now: Steps) -> bool:
    new = now.get(old.slot, old)
    if old.kind == "late":
        return new.days <= old.days and not lost_time.is_later(old, new)
    return old.kind == "mark" and new.points > old.points


def _part(step: Step, then: Steps, now: Steps, manifest: Manifest) -> Keys:
    """Return what gives back one step, if anything does."""
    if step.kind in OF_CHECKS:
        return _scores(then, now, manifest)
    if step.slot not in now or has_improved(step, now):
        return {}
    if step.kind == "mark" and step.items and fit({step.question: step.points}, manifest):
        return {"keep_items": {f"{step.question}.{name}": points for name, points in step.items}}
    return lost_time.to_give_back(step, now[LATE]) if step.kind == "late" else {}


def _scores(then: Steps, now: Steps, manifest: Manifest) -> Keys:
    """The questions that fell get back what the checks have lost in all, if they have room."""
    old, new = add_up(then.values(), manifest).scores, add_up(now.values(), manifest).scores
    checks = {step.question: step for step in then.values() if step.kind == "checks"}
    missing = round(sum(old[name] - new.get(name, 0) for name in checks), 4)
    kept: dict[str, float] = {}
    for question in (each for each in manifest.checked_questions if each.name in checks):
        name, score = question.name, new.get(question.name, 0)
        back = round(min(missing, min(old[name], question.best_score) - score), 4)
        if back > 0:
            kept[name], missing = score + back, round(missing - back, 4)
    if missing > 0 or not kept:
        return {}
    # A refund that goes on is added to the kept score. One that has stopped becomes a part of it.
    mistakes = {key for name in kept for key in checks[name].mistakes or ()}
    for step in then.values():
        if step.kind == "refund" and step.slot not in now:
            mistakes.difference_update(step.mistakes or ())
    for name, score in kept.items():
        refunds = refunded(Step("keep", score, name, mistakes=tuple(mistakes)), now.values())
        kept[name] = round(score - refunds, 4)
    return {"keep": kept, "keep_mistakes": sorted(mistakes)}


def _difference(higher: float, steps: Steps, manifest: Manifest) -> Keys:
    """Where no part can take the points back, they are added to the whole."""
    added = add_up(steps.values(), manifest)
    if added.raw is None or any(step.kind == "total" for step in steps.values()):
        return {"total": higher}
    up_to = higher - sum(step.points for step in steps.values() if step.kind == "extra")
    points = math.ceil(round(up_to - (added.raw - added.penalty), 6) * 100) / 100
    return {"keep_points": {"points": points, "up_to": round(up_to, 4), "out_of": manifest.points}}
