"""The diagnosis of one observed update."""

import doctest
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlcourse.diagnosis import td
from rlcourse.diagnosis.td import Target, Update, diagnose
from rlcourse.diagnosis.weights import WeightUpdate

UPDATE = Update({"a": 5.35, "b": 11.0}, "a", 17, {"x": 7.0, "y": 19.0, "z": 3.0}, 0.25, 0.6, 0.35)
NUMBERS = st.floats(-1e6, 1e6)
RATES = st.floats(0, 1)


def test_the_example_in_the_docstring():
    assert doctest.testmod(td) == (0, 2)


@given(NUMBERS, NUMBERS, st.lists(NUMBERS, max_size=3), RATES, RATES, NUMBERS)
def test_the_blend_form_is_right_and_any_other_number_gets_an_answer(
    old, reward, ahead, alpha, gamma, other
):
    update = Update({"a": old}, "a", reward, dict(enumerate(ahead)), alpha, gamma)
    blend = (1 - alpha) * old + alpha * (reward + gamma * max(ahead, default=0))
    assert diagnose(update, blend) is None
    if diagnosis := diagnose(update, other):
        assert diagnosis.expected == update.new


@pytest.mark.parametrize(
    ("actual", "words"),
    [
        (5.35 + 0.25 * (17 + 19 - 5.35), "discount is left out"),
        (5.35 + 0.25 * (17 + 0.6 * 7 - 5.35), "another action"),
        (5.35 + 0.25 * (17 + 0.9 * 19 - 5.35), "not the agent's current one"),
        (5.35 + 0.5 * (17 + 0.6 * 19 - 5.35), "current alpha"),
        (0.25 * 17 + 0.6 * 19, "only the reward"),
        (5.35, "changes nothing"),
        (None, "returns nothing"),
    ],
)
def test_a_mistake_is_named(actual, words):
    assert words in diagnose(UPDATE, actual).cause


@pytest.mark.parametrize("actual", [1234.567, float("nan"), float("inf"), 1e308, "text"])
def test_a_number_that_no_mistake_gives_gets_no_cause(actual):
    assert diagnose(UPDATE, actual).cause == ""


def test_a_number_that_two_mistakes_give_gets_no_cause():
    update = replace(UPDATE, epsilon=UPDATE.alpha)
    assert diagnose(update, 5.35 + 0.25 * (17 + 0.25 * 19 - 5.35)).cause == ""


def test_nothing_follows_a_step_that_terminates():
    diagnosis = diagnose(replace(UPDATE, terminated=True), UPDATE.new)
    assert diagnosis.working == "5.35 + 0.25 * (17 + 0.6 * 0 - 5.35)"
    assert "terminated" in diagnosis.cause


def test_sarsas_target_uses_the_action_that_the_agent_returned():
    sarsa = Target(
        lambda update: update.ahead[update.returned],
        lambda update: {"This is Q-learning.": max(update.ahead.values())},
    )
    update = replace(UPDATE, target=sarsa, returned="x")
    assert diagnose(update, 5.35 + 0.25 * (17 + 0.6 * 7 - 5.35)) is None
    assert diagnose(update, UPDATE.new).cause == "This is Q-learning."


def test_a_weight_moves_in_proportion_to_its_feature():
    change = WeightUpdate(UPDATE, {"food": 2.0}, {"food": 3.0}, "food")
    assert diagnose(change, 2 + 0.25 * 23.05 * 3) is None
    assert "feature's value" in diagnose(change, 2 + 0.25 * 23.05).cause


def test_a_diagnosis_needs_neither_pytest_nor_a_worker():
    code = (
        "import sys, rlcourse.diagnosis.td; print({'pytest', 'autograder.judge'} & {*sys.modules})"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "set()\n"
