"""A decision names a question by its number, which another edition may give to another question."""

from collections.abc import Iterable

from autograder.model.manifest import Manifest
from autograder.staff.decisions.kinds import Decision, Mark, Override, RubricChange
from autograder.staff.grades.facts import Facts
from autograder.support.errors import UsageError

Traits = dict[str, frozenset[str]]  # by a question's name: what it can be known by


def traits_of(manifest: Manifest) -> Traits:
    """Any one of these may be edited, and it is still the same question."""
    return {
        each.name: frozenset(
            filter(None, [each.title, each.answer_file, *each.checks, *each.rubric])
        )
        for each in manifest.questions
    }


def renumbered(before: Traits, manifest: Manifest) -> set[str]:
    """Return the names that stand for another question than they did."""
    now = traits_of(manifest)
    return {
        name
        for name in before.keys() & now.keys()
        if not (_fits_best(name, before[name], now) and _fits_best(name, now[name], before))
    }


def require_same_questions(before: Traits, facts: Facts) -> None:
    """Refuse to let a decision count for a question that it was not made for."""
    names = renumbered(before, facts.manifest)
    if not names:
        return
    misled = {
        decision.id: named
        for decision in facts.decisions_in_force()
        if (named := names.intersection(_named_by(decision, facts.manifest)))
    }
    if misled:
        questions = ", ".join(sorted(set().union(*misled.values())))
        files = ", ".join(sorted({str(facts.sources[key]) for key in misled}))
        raise UsageError(
            f"the questions have other numbers than in the last run, so the decisions about"
            f" {questions} in {files} would count for the wrong question. Remove them, run `batch`,"
            " and make them again. Or go back to the earlier questions, or use a new --out"
        )


def _fits_best(name: str, traits: frozenset[str], questions: Traits) -> bool:
    in_common = {other: len(traits & theirs) for other, theirs in questions.items()}
    return in_common[name] == max(in_common.values()) > 0


def _named_by(decision: Decision, manifest: Manifest) -> Iterable[str]:
    if isinstance(decision, Mark | RubricChange):
        return [decision.question]
    if not isinstance(decision, Override):
        return []
    kept = [*decision.keep, *decision.keep_items] if decision.keeps_scores_of(manifest) else []
    return [name.partition(".")[0] for name in (*decision.scores, *kept)]
