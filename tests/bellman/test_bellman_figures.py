"""The reference figures of the 5x5 floor, from the library and from the solution."""

import numpy as np
import pytest
from support.commands import ROOT

from rlcourse.checks.planning.routes import ROUTES, SWEEPS
from rlcourse.classic.valueIterationAgents import ValueIterationAgent
from rlcourse.labs.bellman.questions import Setting
from rlcourse.labs.bellman.simulator import Simulator
from rlcourse.loader import load_student_file
from rlcourse.solvers.floor_mdp import floor_mdp
from rlcourse.solvers.mdp_planning import evaluate_policy, solve
from rlcourse.worlds.floor import load_floor

FLOOR = load_floor("bellman5x5")


@pytest.fixture(scope="module")
def lab():
    return load_student_file(ROOT / "solutions" / "bellmanLab.py")


@pytest.mark.parametrize(
    ("slip", "start", "total"), [(0, -5.695328, -65.471870), (0.1, -6.463956, -78.089113)]
)
def test_the_exact_values(lab, slip, start, total):
    mdp, uniform = floor_mdp(FLOOR, slip, 0.9), np.full((25, 4), 0.25)
    last_round = lab.policy_iteration(mdp, np.zeros(25, int))[-1]
    for values in (solve(mdp).values, lab.value_iteration(mdp, 1e-9), last_round[1]):
        assert (values[0], values.sum()) == pytest.approx((start, total), abs=5e-7)
    for evaluate in (evaluate_policy, lab.evaluate_policy):
        assert evaluate(mdp, uniform)[0] == pytest.approx(-9.881037, abs=5e-7)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("slip", "alpha", "low", "high"),
    [(0, None, 0, 0.018), (0.1, None, 0, 0.14), (0.1, 0.1, 0.14, 0.5)],
)
def test_q_learning_falls_in_its_bands(lab, slip, alpha, low, high):
    mdp = floor_mdp(FLOOR, slip, 0.9)
    learner, simulator = lab.QLearner(25, 4, 0.9, 0.3, seed=0), Simulator(mdp, seed=0)
    if alpha:
        learner.learning_rate = lambda visits: alpha
    simulator.teach(learner, 20_000)
    assert len(simulator.starts) == 19
    assert low <= abs(learner.q - solve(mdp).q_values).max() <= high


def policy_of(setting):
    q = setting.rewards
    for _ in range(SWEEPS):
        q = setting.rewards + setting.discount * setting.transitions @ q.max(axis=1)
    return setting.policy(q)


def test_each_answer_suits_its_own_question_and_no_other(lab):
    names = [name for name in ROUTES if name != "cross_the_bridge"]
    for answered in names:
        for asked in names:
            setting = Setting(asked, getattr(lab, answered)())
            assert (setting.objection(policy_of(setting)) is None) == (asked == answered)


@pytest.mark.parametrize(
    ("answer", "crosses"),
    [((0.9, 0.2), False), ((1, 0.2), False), ((0.9, 0.02), False), ((0.9, 0.016), True)],
)
def test_only_less_noise_crosses_the_bridge(answer, crosses):
    setting = Setting("cross_the_bridge", answer)
    assert (setting.objection(policy_of(setting)) is None) == crosses


def test_answers_get_the_verdict_of_the_classic_value_iteration_agent():
    rng = np.random.default_rng(0)
    for _ in range(25):
        answer = (rng.integers(11) / 10, rng.integers(6) / 10, float(rng.choice([-4, -1, 0, 0.5])))
        setting = Setting("never_exit", answer)
        agent = ValueIterationAgent(setting.world, setting.discount, SWEEPS)
        ours, classic = policy_of(setting), {at: agent.getPolicy(at) for at in setting.places}
        for name in list(ROUTES)[1:]:
            asked = Setting(name, answer)
            assert (asked.objection(ours) is None) == (asked.objection(classic) is None), answer
