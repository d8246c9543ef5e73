"""The classic agent on Gymnasium's environments."""

import random

import gymnasium
import pytest
from gymnasium import spaces
from support.commands import ROOT
from support.lab_runs import edited_solution, read_csv, run_as_in_a_release, run_lab

from rlcourse.labs.gym.adapter import TERMINAL, Adapter, make_env
from rlcourse.labs.gym.exact import compare
from rlcourse.loader import load_student_file


@pytest.fixture(scope="module")
def agent_class():
    return load_student_file(ROOT / "solutions" / "qlearningAgents.py").QLearningAgent


class OneStep(gymnasium.Env):
    """Pays 1, shows the same observation again, and ends in the given way."""

    action_space = spaces.Discrete(1, start=7)

    def __init__(self, space, terminates):
        self.observation_space, self.terminates = space, terminates
        self.seen = space.sample()

    def reset(self, *, seed=None, options=None):
        return self.seen, {}

    def step(self, action):
        assert action == 7
        return self.seen, 1, self.terminates, not self.terminates, {}


@pytest.mark.parametrize(("terminates", "value"), [(True, 1.0), (False, 1.5)])
@pytest.mark.parametrize(
    "space",
    [
        spaces.Discrete(3, start=-1),
        spaces.MultiDiscrete([[2, 3], [4, 5]]),
        spaces.Dict(lamps=spaces.MultiBinary(2), place=spaces.Tuple([spaces.Discrete(2)] * 2)),
    ],
)
def test_only_termination_cuts_off_the_future(agent_class, space, terminates, value):
    adapter = Adapter(OneStep(space, terminates), agent_class, alpha=1, gamma=0.5)
    assert [adapter.episode(), adapter.episode(), adapter.episode(learning=False)] == [1, 1, 1]
    assert list(adapter.agent.qValues.values()) == [value]
    assert adapter.agent.getLegalActions(TERMINAL) == ()


@pytest.mark.parametrize(
    ("name", "optimum"),
    [("FrozenLake", 0.542026), ("CliffWalking", -100 * (1 - 0.99**13)), ("Taxi", 6.327464)],
)
def test_the_optimum_comes_from_the_environments_own_table(name, optimum):
    exact = compare(make_env(name), lambda state: random.Random(state).randrange(4), 0.99)
    assert exact.optimal == pytest.approx(optimum, abs=5e-7)
    assert exact.learned < optimum - 0.3


def test_the_agent_finds_the_optimum_or_says_that_none_is_known(tmp_path, capsys):
    names = ("rlcourse/Gridworld-v0", "Blackjack-v1")
    status, printed = run_lab(capsys, "gym", *names, "--episodes", 600, "--out", tmp_path)
    assert (status, "publishes no transition table" in printed) == (0, True)
    grid, blackjack = read_csv(tmp_path / "results.csv")
    assert float(grid["learned value"]) == pytest.approx(float(grid["optimal value"]), abs=0.05)
    assert blackjack["optimal value"] == ""
    assert len(read_csv(tmp_path / "episodes.csv")) == 1200


@pytest.mark.slow
def test_the_default_experiment_comes_close_to_the_optimum(tmp_path, capsys):
    assert run_lab(capsys, "gym", "--out", tmp_path)[0] == 0
    rows = read_csv(tmp_path / "results.csv")
    assert [row["environment"][:4] for row in rows] == ["Froz", "Clif", "Taxi"]
    for row in rows:
        assert float(row["learned value"]) == pytest.approx(float(row["optimal value"]), rel=0.05)


def test_a_release_trains_without_the_solver(tmp_path):
    done = run_as_in_a_release("gym", "FrozenLake", "--episodes", 5, "--out", tmp_path)
    assert "this copy has no solver" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("CartPole-v1", "the observations of CartPole-v1 are a Box space"),
        ("Pendulum-v1", "the actions of Pendulum-v1 are a Box space"),
        ("FrozenLak", "Did you mean: `FrozenLake`?"),
        ("nowhere:Thing-v0", "cannot make nowhere:Thing-v0"),
        ("two words", "cannot make two words"),
    ],
)
def test_an_unsuitable_environment_is_refused_before_any_training(tmp_path, capsys, name, says):
    status, printed = run_lab(capsys, "gym", "Taxi", name, "--out", tmp_path / "out")
    assert (status, (tmp_path / "out").exists()) == (2, False)
    assert says in printed


def test_an_illegal_action_is_named(tmp_path, capsys):
    code = edited_solution(
        tmp_path, "qlearningAgents.py", "return random.choice(actions)", "return 'up'"
    )
    assert "getAction(0) returned 'up'" in run_lab(capsys, "gym", "--out", tmp_path, code=code)[1]


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["value", "asynchvalue", "priosweepvalue"])
def test_a_planner_reaches_the_optimum_of_a_published_table(tmp_path, capsys, agent):
    iterations = 100 if agent == "value" else 1500
    flags = ("-a", agent, "-i", iterations, "--discount", 0.9, "--out", tmp_path)
    assert run_lab(capsys, "gym", "FrozenLake", *flags)[0] == 0
    (row,) = read_csv(tmp_path / "results.csv")
    assert float(row["learned value"]) == pytest.approx(float(row["optimal value"]))


def test_a_planner_needs_a_published_table(tmp_path, capsys):
    status, printed = run_lab(capsys, "gym", "Blackjack", "-a", "value", "--out", tmp_path)
    assert (status, "Blackjack-v1 publishes no transition table" in printed) == (2, True)


def test_any_learner_of_the_student_s_can_be_named(tmp_path, capsys):
    flags = ("-a", "approximateqagent", "--episodes", 5, "--out", tmp_path)
    assert run_lab(capsys, "gym", "FrozenLake", *flags)[0] == 0
    assert len(read_csv(tmp_path / "episodes.csv")) == 5
