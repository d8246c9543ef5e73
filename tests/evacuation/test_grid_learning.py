"""The environments, saved policies and DQN."""

from importlib.util import find_spec
from itertools import pairwise

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from autograder.support.errors import UsageError
from rlcourse.labs.evacuation import reference as library
from rlcourse.labs.evacuation import study_learning
from rlcourse.labs.evacuation.dqn import HIDDEN_LAYERS, Policy, load_policy, make_model, policy_of
from rlcourse.labs.evacuation.env import EvacuationEnv, observation_size
from rlcourse.labs.evacuation.scenario import Door, Scenario
from rlcourse.labs.evacuation.trials import Trials
from rlcourse.labs.output import Output
from rlcourse.labs.storage import save_arrays

RIGHT, LEFT, WAIT = 1, 3, 4
CORRIDOR = Scenario(plan=".......G", agents=3, max_steps=20)

# find_spec, so that collecting the tests never pays for importing torch
needs_dqn = pytest.mark.skipif(not find_spec("stable_baselines3"), reason="needs the dqn extra")


def always(action, floor=CORRIDOR.floor):
    sizes = (observation_size(floor), *HIDDEN_LAYERS, 5)
    layers = [(np.zeros((b, a)), np.zeros(b)) for a, b in pairwise(sizes)]
    layers[-1][1][action] = 1
    return Policy(floor, layers)


@pytest.fixture
def parallel_env():
    pytest.importorskip("pettingzoo", reason="needs the multiagent extra")
    from rlcourse.envs.evacuation_parallel import ParallelEvacuationEnv

    return ParallelEvacuationEnv


@pytest.mark.parametrize("scenario", ["offices", "room", "doors", "rush"])
def test_gymnasium_accepts_it(scenario):
    env = gymnasium.make("rlcourse.envs:rlcourse/Evacuation-v0", scenario=scenario)
    check_env(env.unwrapped, skip_render_check=True)


def test_what_an_agent_sees():
    env = EvacuationEnv(Scenario(plan="S#.\n.SG"))
    seen = next(view for view, _ in (env.reset(seed=n) for n in range(50)) if env.learner == 0)
    walls, agents = seen[5:].reshape(2, 5, 5)
    assert seen[:5].tolist() == [1, 0, 1, 0, 0]
    assert np.argwhere(walls == 0).tolist() == [[2, 2], [2, 4], [3, 2], [3, 3], [3, 4]]
    assert np.argwhere(agents).tolist() == [[2, 2], [3, 3]]


@pytest.mark.parametrize(
    ("action", "doors", "ending", "status"),
    [
        (RIGHT, (), (True, False), "evacuated"),
        (WAIT, (), (False, True), "timed out"),
        (RIGHT, (Door(((0, 1),), closes=2),), (False, True), "door would crush"),
        (WAIT, (Door(((0, 1),), closes=2),), (False, True), "cut off"),
    ],
)
def test_only_leaving_terminates(action, doors, ending, status):
    env = EvacuationEnv(Scenario(plan="S.G", doors=doors), max_steps=2)
    env.reset(seed=0)
    assert env.step(action)[1:4] == (-1, False, False)
    _, reward, *ended, info = env.step(action)
    assert (reward, tuple(ended), info["status"]) == (-1, ending, status)


def test_misuse_is_refused():
    env = EvacuationEnv(Scenario(plan="SG"))
    with pytest.raises(ResetNeeded):
        env.step(RIGHT)
    env.reset()
    with pytest.raises(ValueError, match="-1 is not an action"):
        env.step(-1)
    env.step(RIGHT)
    with pytest.raises(ResetNeeded):
        env.step(RIGHT)


def test_rendering():
    scenario = Scenario(plan="S#\n.G")
    text, pixels = (EvacuationEnv(scenario, render_mode=mode) for mode in ("ansi", "rgb_array"))
    text.reset()
    pixels.reset()
    assert text.render().index("@") < text.render().index("G")
    before = pixels.render()
    pixels.step(2)
    assert before.dtype == np.uint8
    assert not np.array_equal(before, pixels.render())


@pytest.mark.parametrize("scenario", ["offices", "room", "doors"])
def test_pettingzoo_accepts_it(parallel_env, scenario):
    from pettingzoo.test import parallel_api_test, parallel_seed_test

    parallel_api_test(parallel_env(scenario), num_cycles=120)
    parallel_seed_test(lambda: parallel_env(scenario), num_cycles=30)


def test_parallel_agents_leave_one_by_one(parallel_env):
    env = parallel_env(Scenario(plan="SSG"))
    env.reset(seed=0)
    with pytest.raises(ValueError, match="agent_1 is still inside"):
        env.step({"agent_0": RIGHT})
    _, rewards, terminated, truncated, _ = env.step(dict.fromkeys(env.agents, RIGHT))
    assert rewards == {"agent_0": -1, "agent_1": -1}
    assert terminated == {"agent_0": False, "agent_1": True}
    assert (any(truncated.values()), env.agents) == (False, ["agent_0"])
    assert env.step({"agent_0": RIGHT})[2] == {"agent_0": True}
    assert env.agents == []


def test_a_timeout_is_no_time_in_the_comparison():
    trials = Trials(library, runs=10, seed=0)
    for score in study_learning.compare(always(RIGHT), CORRIDOR, trials).values():
        assert (score.finished.value, score.delay) == (100, (0, 0, 0))
    for score in study_learning.compare(always(LEFT), CORRIDOR, trials).values():
        assert (score.finished.value, str(score.time)) == (0, "-")


def test_a_policy_is_saved_as_plain_arrays(tmp_path):
    path = tmp_path / "policy.npz"
    always(LEFT).save(path)
    view, _ = EvacuationEnv(CORRIDOR).reset(seed=0)
    assert load_policy(path, CORRIDOR.floor).q_values(view).tolist() == [0, 0, 0, 1, 0]
    with pytest.raises(UsageError, match="trained on another map"):
        load_policy(path, Scenario().floor)

    with np.load(path, allow_pickle=False) as file:
        arrays = {name: file[name] for name in file.files if name not in ("kind", "format")}
        kind = file["kind"].item()
    save_arrays(path, kind, arrays | {"biases_1": np.zeros(3)})
    with pytest.raises(UsageError, match="do not make a network"):
        load_policy(path, CORRIDOR.floor)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(UsageError, match="cut short"):
        load_policy(path, CORRIDOR.floor)


@pytest.mark.slow
@needs_dqn
def test_the_copied_network_gives_torchs_values():
    import torch

    env = EvacuationEnv()
    model = make_model(env, steps=10, seed=0)
    views = np.array([env.reset(seed=seed)[0] for seed in range(5)])
    expected = model.q_net(torch.as_tensor(views)).detach().numpy()
    assert policy_of(model, env.scenario.floor).q_values(views) == pytest.approx(expected, abs=1e-5)


@pytest.mark.slow
@needs_dqn
def test_dqn_learns_to_leave_a_corridor(tmp_path):
    trials = Trials(library, runs=10, seed=0)
    study_learning.report(CORRIDOR, trials, Output(tmp_path), steps=3000)
    scores = study_learning.compare(
        load_policy(tmp_path / "policy.npz", CORRIDOR.floor), CORRIDOR, trials
    )
    assert scores[study_learning.ALONE].finished.value == 100
    assert scores[study_learning.ALONE].delay.value < 1
    assert (tmp_path / "learning.png").read_bytes().startswith(b"\x89PNG")
