"""Which cause a failure is given, if any."""

from contextvars import copy_context
from functools import partial

import pytest

from autograder.expect import (
    NO_RETURN,
    PASSED_COMPARISONS,
    Comparison,
    expect_all,
    expect_close,
    find_ambiguity,
)
from autograder.failures import Failure, OutOfTime, StudentError, situation
from autograder.submission.source import load_module
from autograder.worker import causes

AGENT = """
class Agent:
    def __init__(self, size=1):
        table = {{}}
        self.rate, self.chance, self.features = 0.5, "0.05", {{"food": 2.0}}

    def nothing(self):
        pass

    def selfless(state):
        pass

    def run(self):
        {}
"""


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("self.table", causes.NOT_KEPT),
        ("table", causes.NOT_KEPT),
        ("[rate for _ in 'a' if self]", causes.NOT_THROUGH_SELF),
        ("0.3 < self.chance", causes.NUMBER_AS_TEXT),
        ("for name in self.features: self.rate * name", causes.KEY_FOR_VALUE),
        ("sum(self.rate * name for name in self.features)", causes.KEY_FOR_VALUE),
        ("for name, value in self.features: pass", causes.KEY_FOR_VALUE),
        ("self.rate * self.nothing()", causes.NONE_AS_VALUE),
        ("self.rate * self.nothing", causes.NOT_CALLED),
        ("self.features['ghost']", causes.MISSING_KEY),
        ("self.selfless(1)", causes.NO_SELF_PARAMETER),
        ("self.tabel", ""),
        ("self.size", ""),
        ("unknown", ""),
        ("self.nothing(1)", ""),
        ("self.rate * 'text'", ""),
        ("for a, b in zip('ab', 'cd', 'ef'): pass", ""),
        ("for row in ['abc']: a, b = row", ""),
        ("1 / 0", ""),
    ],
)
def test_an_exception_gets_its_own_cause_or_none(tmp_path, body, cause):
    path = tmp_path / "beginner.py"
    path.write_text(AGENT.format(body))
    with pytest.raises(Exception) as caught:
        load_module(path).Agent().run()
    assert causes.likely_cause(caught.value, {str(path)}) == cause


@pytest.mark.parametrize(
    ("failure", "explains", "cause"),
    [
        (Failure(), None, "offered"),
        (Failure(cause="own"), None, "own"),
        (StudentError("oops"), None, ""),
        (OutOfTime(), StudentError, ""),
        (StudentError("oops"), StudentError, "offered"),
        (StudentError("oops", cause="own"), StudentError, "own"),
    ],
)
def test_a_situation_explains_only_what_it_can(failure, explains, cause):
    with pytest.raises(Failure), situation("Here.", "offered", explains=explains):
        raise failure
    assert (failure.lines[0], failure.cause) == ("Here.", cause)


def test_an_earlier_right_answer_rules_a_mistake_out():
    earlier, both = Comparison(1, {"a": 2, "b": 1}, 1), Comparison(5, {"a": 6, "b": [4, 6]}, 1)
    assert (both.likely_cause(6), both.likely_cause(6, [earlier])) == ("", "b")
    assert "both give 6" in find_ambiguity([both, earlier])
    assert find_ambiguity([earlier, both]) is None


def doubles(answer, number):
    mistakes = {"squares": number**2, "adds two": number + 2, "adds six": number + 6}
    expect_close(answer(number), 2 * number, f"f({number})", mistakes=mistakes)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda n: n**2, "squares"),  # at 3 it also looks like adding six
        (lambda n: None, NO_RETURN),
        (lambda n: 8 - n, ""),  # only at 3 does it look like adding two
        (lambda n: n + 2 if n < 5 else 2 * n, ""),  # the right answer at 5 speaks against it
        (lambda n: n + 2 if n < 5 else 0, ""),
    ],
)
def test_a_cause_must_fit_several_cases(answer, cause):
    def check():
        PASSED_COMPARISONS.set([])
        expect_all(partial(doubles, answer), [3, 4, 5])

    with pytest.raises(Failure) as caught:
        copy_context().run(check)
    assert "f(3) = 6" in str(caught.value)
    assert caught.value.cause == cause


def test_the_first_wrong_case_is_shown_even_if_a_later_one_raises():
    def check(failure):
        raise failure

    wrong, error = Failure("Wrong.", cause="alone"), StudentError("oops")
    for failures in ([wrong, error], [error, wrong]):
        with pytest.raises(Failure) as caught:
            expect_all(check, failures)
        assert (caught.value, caught.value.cause) == (failures[0], "")
