"""The policy lab. Its checks store what the solution returns, so the solution is proved here."""

import random
import re
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.browser import browser, page, watch  # noqa: F401
from support.commands import ROOT
from support.lab_runs import edited_solution, read_csv, run_lab

from rlcourse.labs.policy import training
from rlcourse.labs.policy.studies import STUDIES, corridor, walk_corridor
from rlcourse.loader import load_student_file

seeds = given(st.integers(0, 2**32 - 1))
quick = settings(max_examples=25, derandomize=True, deadline=None)


@pytest.fixture(scope="module")
def lab():
    return load_student_file(ROOT / "solutions" / "policyLab.py")


def slope(function, at, step=1e-6):
    """Return the gradient by central differences."""
    nudges = np.eye(at.size).reshape(-1, *at.shape) * step
    slopes = [(function(at + nudge) - function(at - nudge)) / (2 * step) for nudge in nudges]
    return np.reshape(slopes, at.shape)


@quick
@seeds
def test_the_gradients_are_the_slopes(lab, seed):
    rng = np.random.default_rng(seed)
    theta, x = rng.normal(size=(3, 4)), rng.normal(size=4)
    expected = slope(lambda theta: np.log(lab.probabilities(theta, x)[1]), theta)
    assert lab.grad_log_prob(theta, x, 1) == pytest.approx(expected, abs=1e-6)

    logp, old, advantages = rng.normal(scale=0.3, size=(3, 9))
    expected = slope(lambda logp: lab.ppo_objective(logp, old, advantages, 0.2), logp)
    assert lab.ppo_gradient(logp, old, advantages, 0.2) == pytest.approx(expected, abs=1e-6)


@quick
@seeds
def test_with_lam_1_an_advantage_is_the_return_minus_the_value(lab, seed):
    rewards, values = np.random.default_rng(seed).normal(size=(2, 6))
    last = np.arange(6) == 5
    returns = [sum(0.9**k * r for k, r in enumerate(rewards[t:])) for t in range(6)]
    assert lab.returns_to_go(rewards, 0.9) == pytest.approx(returns)
    advantages = lab.gae(rewards, values, np.roll(values, -1), last, last & False, 0.9, 1.0)
    assert advantages == pytest.approx(returns - values)


def test_the_handouts_examples(lab):
    step, values = np.arange(4), np.array([2.0, 3, 1, 4])
    advantages = lab.gae(np.ones(4), values, np.array([3, 5, 4, 6]), step == 3, step == 1, 0.9, 0.5)
    assert advantages == pytest.approx([2.825, 2.5, 2.25, -3])
    batch = np.log([1.5, 0.5, 1.5, 0.5]), np.zeros(4), np.array([1, 2, -3, -5]), 0.2
    assert lab.ppo_objective(*batch) == pytest.approx(-1.575)
    assert lab.ppo_gradient(*batch) == pytest.approx([0, 0.25, -1.125, 0])


@pytest.mark.parametrize("p", [0.3, 2 - 2**0.5])
def test_the_corridors_return_is_the_handouts_formula(p):
    rng = random.Random(0)
    steps = fmean(len(walk_corridor(p, rng)) for _ in range(5000))
    assert steps == pytest.approx(2 * (2 - p) / (p * (1 - p)), rel=0.05)


def test_a_collapsed_run_ends_and_is_left_out(lab):
    assert corridor(1.0, 0.0, lab, random.Random(0)) == ([], [], "collapsed")


def test_cartpoles_actions_follow_the_softmax(lab):
    theta = np.array([[0, 0, 0, 0, 0.2], [0, 0, 0.3, 0.5, -0.4]])
    world = training.CartPole(random.Random(0))
    episodes = [world.play(theta) for _ in range(100)]
    chances = [lab.probabilities(theta, x)[1] for each in episodes for x in each.xs[:-1]]
    rights = sum(each.actions.sum() for each in episodes)
    assert rights == pytest.approx(sum(chances), abs=2.5 * len(chances) ** 0.5)


def test_ppo_tells_truncation_from_termination():
    fell, cut = (training.Episode(np.zeros((3, 4)), np.zeros(2), end) for end in (True, False))
    terminated, truncated = training._endings([fell, cut, fell])
    assert (np.flatnonzero(terminated).tolist(), np.flatnonzero(truncated).tolist()) == (
        [1, 5],
        [3],
    )


@pytest.mark.parametrize(
    ("study", "old", "new", "says"),
    [
        ("corridor", "return theta, w", "return theta", "the pair (theta, w)"),
        ("ppo", "    return advantages\n", "    return advantages[1:]\n", "wrong shape"),
        ("ppo", "def gae(", "def advantages(", "has no gae"),
        ("reinforce", "w @ x", "w @ xs", "policyLab.py"),
    ],
)
def test_a_mistake_gets_a_plain_message(tmp_path, capsys, study, old, new, says):
    code = edited_solution(tmp_path, "policyLab.py", old, new)
    status, printed = run_lab(capsys, "policy", "--study", study, "--out", tmp_path, code=code)
    assert status != 0
    assert says in printed
    assert "training.py" not in printed


@pytest.mark.slow
def test_the_solutions_scores_lie_in_their_bands(tmp_path, capsys):
    assert run_lab(capsys, "policy", "--out", tmp_path)[0] == 0
    rows = [row for study in STUDIES for row in read_csv(tmp_path / f"{study.name}.csv")]
    assert [row["in the band"] for row in rows] == ["yes"] * 12
    without, with_baseline = (float(r["yours"]) for r in read_csv(tmp_path / "collapse.csv"))
    assert without > 40 > 10 > with_baseline  # which the handout asks about


@pytest.mark.slow
def test_cartpoles_page_shows_the_means_that_are_printed(page, watch):  # noqa: F811
    demo = watch("lab.py policy --watch --code solutions")
    page.keyboard.press("f")
    page.locator("#status", has_text="Finished").wait_for()
    shown = page.locator("#stats dd").all_inner_texts()
    page.keyboard.press("q")
    assert re.findall(r"\d+ steps", demo.communicate()[0]) == shown[:2]
