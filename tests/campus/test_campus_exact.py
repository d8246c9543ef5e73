"""The exact figures, derived from the world."""

import random

import numpy as np
import pytest
from support.campus import LANE, university

from rlcourse.labs.campus.reference import moves_cost_more, potential_bonus
from rlcourse.labs.campus.reward_functions import big_tip, plain, reward_table, small_tip
from rlcourse.labs.campus.solver import (
    NAIVE_WALKERS,
    WAIT_FIRST,
    best_policy,
    expected_trips,
    fastest_policy,
    naive_policy,
)
from rlcourse.labs.campus.study_routes import advice
from rlcourse.worlds.campus import Campus, Trip
from rlcourse.worlds.campus_map import parse_map

LIBRARY, CAFE, CAFETERIA, CASTLE, STORE = range(5)


@pytest.fixture(scope="module")
def walkers():
    campus = university()
    policies = {name: naive_policy(campus, name) for name in NAIVE_WALKERS}
    policies["optimum"] = fastest_policy(campus)
    return {name: expected_trips(campus, p, count_crossings=True) for name, p in policies.items()}


def route(start, target):
    return university().routes.index((start, target))


def best_for(reward, **how):
    campus = university()
    return expected_trips(campus, best_policy(campus, reward_table(campus, reward), **how))


@pytest.mark.parametrize(
    ("walker", "mean", "there", "back", "digits"),
    [
        ("optimum", 18.8898, 30.3505, 30.2757, 4),
        ("first", 20.2584, 34.067, 35.669, 3),
        ("last", 20.2584, 35.669, 34.067, 3),
        ("any green", 19.8262, 34.215, 32.404, 3),
    ],
)
def test_expected_steps(walkers, walker, mean, there, back, digits):
    steps = walkers[walker].steps
    assert round(steps.mean(), 4) == mean
    assert round(steps[route(LIBRARY, CASTLE)], digits) == there
    assert round(steps[route(CASTLE, LIBRARY)], digits) == back
    assert walkers[walker].arrival == pytest.approx(1)


def test_two_routes_by_hand(walkers):
    steps = walkers["first"].steps
    assert steps[route(CASTLE, STORE)] == pytest.approx(3 + 136 / 19)
    assert steps[route(LIBRARY, STORE)] == pytest.approx(27 + 0.4 + 1 / 9)


def test_now_or_later(walkers):
    routes = [(LIBRARY, CASTLE), (CASTLE, LIBRARY), (CASTLE, STORE), (CAFE, STORE)]
    answers = [advice(university(), walkers, route(*ends)) for ends in routes]
    assert answers == ["now", "at any green", "at x=26", None]
    assert walkers["last"].crossed[route(LIBRARY, CASTLE)] == pytest.approx([0, 0, 1])


def test_jitter_and_its_repairs():
    # The second digit depends on how near two values must be to count as tied.
    assert best_for(plain).reversals.mean() == pytest.approx(0.56, abs=0.01)
    assert best_for(plain, ties=WAIT_FIRST).reversals.mean() == 0
    assert best_for(moves_cost_more).reversals.mean() == 0


def test_hacking_and_its_repair():
    hacked = best_for(small_tip)
    assert (round(hacked.steps.mean(), 4), round(hacked.reversals.mean(), 1)) == (19.3421, 2.5)
    assert best_for(big_tip).arrival.max() == 0
    assert round(best_for(potential_bonus).steps.mean(), 4) == 18.8898


def test_expectations_agree_with_walking_an_arbitrary_policy():
    campus, uniform = Campus(parse_map(LANE)), random.Random(0).random
    policy = fastest_policy(campus)
    rng = np.random.default_rng(0)
    policy = np.where(rng.random(policy.shape) < 0.5, rng.integers(5, size=policy.shape), policy)
    samples = []
    for _ in range(4000):
        trip, strides, crossed = Trip(campus, uniform), [], 0
        while not (trip.arrived or trip.out_of_time):
            before = trip.view
            trip.step(policy.item(trip.cell, trip.target, trip.phase))
            strides.append(trip.view.x - before.x)
            crossed += trip.view.y != before.y and before.x == 4
        reversals = (np.multiply(strides[:-1], strides[1:]) < 0).sum()
        samples.append((trip.steps, trip.arrived, reversals, crossed))
    exact = expected_trips(campus, policy, count_crossings=True)
    means = [x.mean() for x in (exact.steps, exact.arrival, exact.reversals, exact.crossed[:, 1])]
    assert 0.05 < means[1] < 0.99
    errors = np.std(samples, axis=0) / np.sqrt(len(samples))
    assert (np.abs(np.mean(samples, axis=0) - means) < 4 * errors).all()


def test_a_cell_that_is_cut_off_does_not_stop_the_planner():
    text = LANE.replace("x = 3, y = 2, chance = 0.5", "x = 3, y = 2, chance = 0")
    campus = Campus(parse_map(text.replace("period = 4, green = 1", "chance = 0")))
    # Five steps along and one across, after a wait of 0, 1 or 2.
    assert expected_trips(campus, fastest_policy(campus)).steps == pytest.approx([7, 7])
