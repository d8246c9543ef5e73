"""Both trainers against the plain Gymnasium loop, and what they learn."""

import random
from importlib.util import find_spec
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from support.campus import SOLUTION, setting, university

from rlcourse.labs.campus.reference import potential_bonus
from rlcourse.labs.campus.reward_functions import plain, small_tip
from rlcourse.labs.campus.run import complete
from rlcourse.labs.campus.study_size import full_states
from rlcourse.loader import load_student_file

needs_numba = pytest.mark.skipif(find_spec("numba") is None, reason="needs the extra `fast`")

EPSILONS = np.linspace(1, 0.05, 150)


def gymnasium_loop(lab, world_random, reward, full_state=False):
    """Return the Q-table by observation, and the totals."""
    env = gymnasium.make("rlcourse.envs:rlcourse/Campus-v0", reward=reward, full_state=full_state)
    env.unwrapped.np_random = world_random
    agent, totals = lab.DictAgent(5, 0.1, 0.95), np.zeros(4)
    for epsilon in EPSILONS:
        state, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            action = agent.act(state, epsilon)
            new_state, earned, terminated, truncated, _ = env.step(action)
            error = agent.learn(state, action, earned, new_state, terminated)
            totals += (earned, 1, terminated, abs(error))
            state = new_state
    assert 0 < totals[2] < len(EPSILONS), "both kinds of ending should occur"
    return np.array([agent.q_values(s) for s in range(env.observation_space.n)]), tuple(totals)


def observations(lab):
    campus = university()
    return campus.spread([lab.encode(view, campus) for view in campus.views()])


@needs_numba
@pytest.mark.parametrize(("reward", "full_state"), [(plain, False), (potential_bonus, True)])
def test_the_compiled_trainer_equals_the_gymnasium_loop_bit_for_bit(reward, full_state):
    lab, rng = load_student_file(SOLUTION), np.random.default_rng(7)
    lab.random = SimpleNamespace(random=rng.random, randrange=lambda n: int(rng.random() * n))
    q, totals = gymnasium_loop(lab, rng, reward, full_state)

    states = full_states(university()) if full_state else observations(lab)
    trainer = setting(fast=True).run(1, reward, states).trainer
    assert trainer.train(EPSILONS, np.random.default_rng(7)) == totals
    assert np.array_equal(trainer.q_table()[states], q[states])


def test_the_agent_trainer_equals_the_gymnasium_loop_bit_for_bit():
    lab = load_student_file(SOLUTION)
    world_seed, agent_seed, _ = np.random.default_rng(7).integers(2**32, size=3).tolist()
    random.seed(agent_seed)
    q, totals = gymnasium_loop(lab, random.Random(world_seed), small_tip)

    run = setting().run(1, small_tip)
    assert run.trainer.train(EPSILONS, np.random.default_rng(7)) == totals
    assert np.array_equal(run.trainer.q_table()[run.task.states], q[observations(lab)])


def learned(episodes, reward="plain", states=None):
    fast = setting(fast=True)
    trips = complete(fast.run(episodes, fast.reward(reward), states), "").trips()
    return trips.steps.mean(), trips.arrival.mean(), trips.reversals.mean()


@needs_numba
@pytest.mark.parametrize(
    ("episodes", "low", "high", "arrival"),
    [
        (10_000, 70, 95, 0.4),
        (30_000, 33, 57, 0.7),
        (100_000, 21, 27, 0.95),
        (300_000, 19.5, 21.5, 0.99),
    ],
)
def test_steps_by_length_of_training(episodes, low, high, arrival):
    steps, arrived, _ = learned(episodes)
    assert low < steps < high
    assert arrived > arrival


@needs_numba
def test_q_learning_finds_both_hacks():
    assert learned(100_000, "small-tip")[2] > 2
    assert learned(100_000, "big-tip")[1] < 0.05


@needs_numba
@pytest.mark.slow
def test_a_million_episodes():
    steps, _, jitter = learned(1_000_000)
    assert 19.4 < steps < 20
    assert jitter > 0.3
    assert learned(1_000_000, "move-cost")[2] < 0.2
    assert 32 < learned(1_000_000, states=full_states(university()))[0] < 47


@needs_numba
def test_fewer_states_learn_faster():
    fast, campus = setting(fast=True), university()
    encodings = (fast.student.states(campus, "encode_relative"), None, full_states(campus))
    relative, absolute, clock = (learned(5000, "small-tip", states)[0] for states in encodings)
    assert relative < 20.5 < absolute < clock
