"""`verify` holds each kind of mistake to its price."""

import pytest

from autograder.authoring.variants import Wrong
from autograder.model.manifest import Manifest, Question, Rule
from autograder.model.results import CheckResult, QuestionResult, Result

WEIGHTS = {"tie": 2, "order": 1, "formula": 3, "rest": 4}
RULES = {name: Rule(weight=weight) for name, weight in WEIGHTS.items()}
MANIFEST = Manifest("Sums", 20, ["sums.py"], [Question("q1", 20, checks=RULES)])


@pytest.mark.parametrize(
    ("kind", "failed", "problem"),
    [
        ("formula", ["formula"], "loses 30% of q1, but a wrong central formula"),
        ("formula", ["formula", "order"], None),
        ("edge", ["tie"], None),
        ("edge", ["tie", "order"], "loses 30% of q1, but a tie or an edge case"),
        ("partial", ["tie", "formula", "rest"], None),
        ("partial", list(WEIGHTS), "loses 100% of q1, but what still works"),
    ],
)
def test_a_variant_must_have_the_price_of_its_kind(kind, failed, problem):
    wrong = Wrong(name="x", edits=[], check=failed[0], says="", kind=kind)
    checks = [
        CheckResult(rule, rule, "", "failed" if rule in failed else "passed", False, 1)
        for rule in wrong.checks(MANIFEST) or RULES
    ]
    question = QuestionResult(name="q1", title="", score=0, max_score=20, checks=checks)
    result = Result(
        assignment="sums",
        title="",
        score=0,
        max_score=20,
        confinement="full",
        hidden_checks="none",
        questions=[question],
    )
    found = wrong.problem(result, MANIFEST)
    assert found.startswith(problem) if problem else found is None
