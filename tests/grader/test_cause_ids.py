"""Our own causes have ids, so the staff's decisions about a mistake survive a rewording.

tests/test_assignments.py holds the same for every cause that the wrong variants are given.
"""

import ast
from collections import defaultdict
from functools import cache

import pytest
from support.commands import ROOT
from support.courses import edit, submit
from support.grading import check, grade

from autograder.failures import Cause


@cache
def calls():
    """Return every call in the engine, the library and the checks, with where it is."""
    found = []
    for folder in ("autograder", "rlcourse", "test_cases"):
        for path in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Call):
                    found.append((f"{path.relative_to(ROOT)}:{node.lineno}", node))
    return found


def causes():
    """Return each cause's id and sentence. A sentence that holds data is given as its pattern."""
    return [
        (call.args[0].value, ast.unparse(call.args[1]))
        for _, call in calls()
        if ast.unparse(call.func) == "Cause" and isinstance(call.args[0], ast.Constant)
    ]


def with_several(pairs):
    groups = defaultdict(set)
    for key, value in pairs:
        groups[key].add(value)
    return {key: values for key, values in groups.items() if len(values) > 1}


def test_an_id_has_one_sentence_and_a_sentence_has_one_id():
    assert len(causes()) > 400
    assert with_several(causes()) == {}
    assert with_several((sentence, name) for name, sentence in causes()) == {}


def test_every_id_is_valid():
    """A cause inside a function is made only when some student's code fails there."""
    for name, sentence in causes():
        assert Cause(name, sentence).id == name


def loses_id(node):
    match node:
        case ast.IfExp(_, first, second):
            return loses_id(first) or loses_id(second)
        case ast.BoolOp(_, choices):
            return any(map(loses_id, choices))
        case ast.Constant(text):
            return bool(text)
    return isinstance(node, ast.JoinedStr | ast.BinOp)


def test_no_cause_is_passed_as_plain_text():
    plain = [
        place
        for place, call in calls()
        for keyword in call.keywords
        if keyword.arg == "cause" and loses_id(keyword.value)
    ]
    assert plain == []


@pytest.mark.parametrize(
    ("edits", "rule", "cause_id"),
    [
        ({"mean": "return sum(numbers) // len(numbers)"}, "mean_of_a_pair", "rounds-down"),
        ({"spread": "return numbers[-1] - numbers[0]"}, "spread_of_any_list", "assumes-sorted"),
        ({"mean": "sum(numbers)"}, "mean_of_a_pair", "no-return"),
        ({"mean": "return {}['x']"}, "mean_of_a_pair", "missing-key"),
        ({"mean": "import os; os._exit(1)"}, "mean_of_a_pair", "process-ended"),
    ],
)
def test_a_result_has_the_id(sums, tmp_path, edits, rule, cause_id):
    result = grade(sums, submit(sums, tmp_path / "code", **edits), checks=(rule,))
    assert check(result, rule).cause_id == cause_id


def test_a_plain_sentence_is_still_a_cause(sums, tmp_path):
    cause = 'Cause("rounds-down", "// rounds down; / does not.")'
    edit(sums.public / "test_public.py", cause, '"It rounds down."')
    result = grade(sums, submit(sums, tmp_path / "code", mean="return 1"))
    failed = check(result, "mean_of_a_pair")
    assert (failed.cause, failed.cause_id) == ("It rounds down.", "")
