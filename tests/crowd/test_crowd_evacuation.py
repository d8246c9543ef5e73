"""Whole evacuations: the known figures, the invariants, and every way to end."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial.distance import cdist, pdist

from rlcourse.labs.crowd.runs import Result
from rlcourse.labs.crowd.scenario import (
    Blockers,
    Exit,
    Obstacle,
    Pushers,
    Scenario,
    load_scenario,
)
from rlcourse.labs.crowd.simulation import BLOCKER, COOPERATIVE, PUSHER, Evacuation
from rlcourse.solvers.crowd import projected_step
from rlcourse.worlds.crowd.quadratic import solve_qp

ALONE = Scenario(starts=((0.105, 0.5),))
PILLAR = (Obstacle((0.7, 0.5), 0.1),)
# Two balls that span the room but for a gap in the middle, and one that fills the gap.
WALL = (Obstacle((0.6, 0.2), 0.22), Obstacle((0.6, 0.8), 0.22))
PLUG = Obstacle((0.6, 0.5), 0.1)


def start(scenario, seed=0, step=projected_step):
    return Evacuation(scenario, step, np.random.default_rng(seed))


def run(scenario, seed=0, step=projected_step):
    return start(scenario, seed, step).run()


def test_one_agent_walks_straight_out():
    outcome = run(ALONE)
    assert (outcome.status, outcome.steps, outcome.time) == ("evacuated", 80, pytest.approx(0.8))


def test_dead_centre_of_a_pillar_is_a_stall_and_a_hair_off_is_not(step):
    stalled = start(replace(ALONE, obstacles=PILLAR), step=step)
    outcome = stalled.run()
    assert (outcome.status, outcome.time, outcome.left_behind) == ("jammed", None, 1)
    assert stalled.positions[0] == pytest.approx((0.58, 0.5), abs=1e-6)
    assert (
        run(Scenario(starts=((0.105, 0.501),), obstacles=PILLAR), step=step).status == "evacuated"
    )


@pytest.mark.parametrize(("exit_radius", "steps"), [(0.1, 96), (0.06, 106)])
def test_the_lattice_of_fifty(step, exit_radius, steps):
    lattice = tuple((0.1 + 0.05 * i, 0.13 + 0.07 * j) for i in range(5) for j in range(10))
    outcome = run(Scenario(starts=lattice, exit=Exit(radius=exit_radius)), step=step)
    assert outcome.status == "evacuated"
    assert abs(outcome.steps - steps) <= 2


@pytest.mark.slow
@pytest.mark.parametrize(("agents", "steps"), [(10, 95), (50, 102), (100, 128), (150, 161)])
def test_mean_times_from_random_starts(agents, steps):
    outcomes = [run(Scenario(agents=agents, exit=Exit(radius=0.06)), seed) for seed in range(5)]
    assert {outcome.status for outcome in outcomes} == {"evacuated"}
    assert np.mean([outcome.steps for outcome in outcomes]) == pytest.approx(steps, rel=0.06)


@pytest.mark.parametrize("seed", range(6))
def test_nobody_overlaps_or_enters_a_wall(step, seed):
    rng = np.random.default_rng(seed)
    radius = float(rng.uniform(0.015, 0.03))
    places = [tuple(place) for place in rng.uniform((0.4, 0), (0.8, 1), (4, 2)).tolist()]
    scenario = Scenario(
        agents=40,
        radius=radius,
        dt=radius * (0.5, 1, 4)[seed % 3],
        heading=("straight", "shortest")[seed % 2],
        time_limit=1.2,
        exit=Exit(radius=2 * radius),
        obstacles=(
            *(Obstacle(at, 0.08) for at in places[:2]),
            Obstacle(places[2], 0.07, places[3], (0.2, 0.9)),
        ),
        pushers=Pushers(8),
        blockers=Blockers(2),
    )
    evacuation, least = start(scenario, seed, step), np.inf
    while evacuation.status is None:
        evacuation.step()
        inside, balls = (
            evacuation.positions[evacuation.inside],
            scenario.obstacles_at(evacuation.time),
        )
        gaps = (
            pdist(inside) - 2 * radius,
            np.minimum(inside, 1 - inside) - radius,
            cdist(inside, balls[:, :2]) - balls[:, 2] - radius,
        )
        least = min(least, *(gap.min(initial=1) for gap in gaps))
    assert evacuation.status != "solver failed", evacuation.reason
    assert abs(least) < 1e-6 * radius  # they did touch, and no more


def test_arches_jam_a_narrow_exit_and_stay_jammed():
    crowds = (start(replace(load_scenario("narrow"), agents=120), seed) for seed in range(12))
    jammed = next(crowd for crowd in crowds if crowd.run().status == "jammed")
    assert jammed.exit_pressure[-1] > 1
    before = jammed.positions.copy()
    for _ in range(50):
        jammed.step()
    np.testing.assert_allclose(jammed.positions, before, atol=1e-3)


def test_a_run_times_out():
    outcome = run(replace(ALONE, time_limit=0.3))
    assert (outcome.status, outcome.steps, outcome.time) == ("timed out", 30, None)


def test_only_runs_that_everyone_left_have_a_time():
    endings = [ALONE, replace(ALONE, time_limit=0.3), replace(ALONE, obstacles=PILLAR), ALONE]
    result = Result("", 1, ALONE, [*map(run, endings), run(ALONE, step=lambda *_: None)])
    assert (result.time().value, result.jam_rate().value) == (pytest.approx(0.8), 25)


def test_the_error_falls_with_the_time_step():
    def place(dt):
        walker = start(Scenario(starts=((0.5, 0.53),), obstacles=PILLAR, dt=dt, time_limit=0.32))
        walker.run()
        return walker.positions[0]

    finest = place(0.000625)
    coarse, fine = (np.linalg.norm(place(dt) - finest) for dt in (0.02, 0.005))
    assert 3 < coarse / fine < 7


@pytest.mark.parametrize("heading", ["straight", "shortest"])
def test_a_door_that_closes_cuts_off_whoever_is_late(heading):
    door = Obstacle((0.6, 0.3), 0.1, (0.6, 0.5), (0.15, 0.25))
    starts = ((0.55, 0.5), (0.05, 0.5))
    outcome = run(Scenario(starts=starts, obstacles=(*WALL, door), heading=heading))
    assert (outcome.status, outcome.left_behind, outcome.time) == ("cut off", 1, None)
    assert outcome.exit_times[0] < 0.4


def test_waiting_for_a_corridor_is_no_jam():
    opening = replace(PLUG, moves_to=(0.6, 0.3), between=(1.5, 1.6))
    outcome = run(replace(ALONE, obstacles=(*WALL, opening), heading="shortest"))
    assert outcome.status == "evacuated"
    assert 1.9 < outcome.time < 2.2


@pytest.mark.parametrize(("name", "ratio"), [("door", (1.3, 2.2)), ("corridor", (0.5, 0.85))])
def test_the_crowd_takes_the_way_that_is_open(name, ratio):
    moving = replace(load_scenario(name), agents=10)
    still = tuple(replace(each, moves_to=None, between=None) for each in moving.obstacles)
    assert ratio[0] < run(moving).time / run(replace(moving, obstacles=still)).time < ratio[1]


@pytest.mark.parametrize("off_centre", [0, 1e-9, 1e-6])
def test_a_door_that_would_crush_someone_ends_the_run(step, off_centre):
    press = Obstacle((0.5 + off_centre, 0.14), 0.1, (0.5 + off_centre, 0), (0, 0.2))
    crowd = start(
        Scenario(starts=((0.5, 0.02),), exit=Exit((0.5, 0.9)), obstacles=(press,)), step=step
    )
    assert crowd.run().status == "crushed"
    assert crowd.positions[0] == pytest.approx((0.5, 0.02))


def test_pushers_leave_first_and_press_harder():
    queue = Scenario(agents=50, exit=Exit(radius=0.06))
    calm, pushy = run(queue), run(replace(queue, pushers=Pushers(20)))
    pushers, others = (pushy.exit_times[pushy.kinds == kind] for kind in (PUSHER, COOPERATIVE))
    assert len(pushers) == 20
    assert pushers.mean() < 0.85 * others.mean()
    assert pushy.exit_pressure.max() > 1.2 * calm.exit_pressure.max()


def test_a_blocker_waits_as_long_as_told_and_is_no_jam():
    outcome = run(replace(ALONE, blockers=Blockers(1, wait=0.75)))
    assert (outcome.status, outcome.steps, outcome.kinds[0]) == ("evacuated", 80 + 75, BLOCKER)


def test_blockers_hold_the_others_up():
    queue = Scenario(agents=40, exit=Exit(radius=0.06))
    blocked = run(replace(queue, blockers=Blockers(10)))
    others = blocked.kinds == COOPERATIVE
    assert blocked.exit_times[others].mean() > 1.1 * run(queue).exit_times[others].mean()


@pytest.mark.parametrize(
    ("faulty", "reason"),
    [
        (lambda x, u, w, *_: (u, w), "into a wall or an obstacle"),
        (lambda x, u, w, *_: (u * np.nan, w), "NaN"),
        (lambda x, u, w, *_: (u.ravel(), w), "wrong shape"),
        (lambda *_: None, "did not return"),
        (lambda *_: solve_qp(np.eye(1), [0], [[1], [-1]], [1, 1]), "contradict"),
        (lambda *_: solve_qp(np.zeros((1, 1)), [-1], [[1]], [0]), "the solver ended with"),
    ],
)
def test_a_failed_step_ends_the_run_and_says_why(faulty, reason):
    outcome = run(replace(ALONE, obstacles=PILLAR), step=faulty)
    assert (outcome.status, outcome.time, outcome.left_behind) == ("solver failed", None, 1)
    assert reason in outcome.reason
