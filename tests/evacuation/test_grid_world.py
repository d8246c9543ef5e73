"""The greedy rule's exact laws and reference figures, and the three ways to disturb it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import ROOT

from rlcourse.labs.estimates import mean, percentage
from rlcourse.labs.evacuation import reference as library
from rlcourse.labs.evacuation.rules import CheckedRules
from rlcourse.labs.evacuation.scenario import Door, Scenario, load_scenario
from rlcourse.labs.evacuation.simulation import (
    Evacuation,
    Role,
    Status,
    describe,
    predicted_exit_times,
)
from rlcourse.labs.evacuation.study_density import measure
from rlcourse.labs.evacuation.trials import Trials
from rlcourse.loader import load_student_file

SOLUTION = CheckedRules(load_student_file(ROOT / "solutions" / "evacuationLab.py"))
UP, RIGHT, DOWN, LEFT, WAIT = range(5)


def start(scenario, seed=0, rules=SOLUTION):
    return Evacuation(scenario, rules, np.random.default_rng(seed))


def with_roles(roles, **keys):
    """Start a run in which agent n has the role whose initial is roles[n]."""
    scenario = Scenario(pushers=roles.count("p"), blockers=roles.count("b"), **keys)
    runs = (start(scenario, seed) for seed in range(1000))
    return next(r for r in runs if "".join(role.value[0] for role in r.roles.values()) == roles)


@st.composite
def scenarios(draw):
    steps = st.none() | st.integers(0, 12)
    cells = st.lists(st.tuples(st.integers(1, 4), st.integers(0, 5)), min_size=1, max_size=3)
    times = st.tuples(steps, steps).filter(lambda pair: pair[0] != pair[1])
    doors = draw(st.lists(st.tuples(cells, times, st.booleans()), max_size=3))
    agents = draw(st.integers(1, 14))
    pushers = draw(st.integers(0, agents))
    return Scenario(
        plan=draw(st.sampled_from(["......\n", "G..#..\n"])) + "......\n" * 4 + ".....G",
        agents=agents,
        obstacles=draw(st.integers(0, 9)),
        pushers=pushers,
        blockers=draw(st.integers(0, agents - pushers)),
        blocks_for=2,
        doors=tuple(Door(tuple(c), *when, waits) for c, when, waits in doors),
    )


@settings(max_examples=120)
@given(st.integers(0, 2**32), st.integers(1, 55), st.integers(0, 40))
def test_exit_times_follow_the_formula(seed, agents, obstacles):
    run = start(Scenario(agents=agents, obstacles=obstacles), seed)
    distances = [run.building.distances[cell] for cell in run.positions.values()]
    reachable = list(filter(np.isfinite, distances))
    assert sorted(run.run().exit_times.values()) == predicted_exit_times(reachable)
    assert len(run.cut_off) == agents - len(reachable)
    assert run.status is (Status.CUT_OFF if run.cut_off else Status.EVACUATED)


def test_the_formula_by_hand():
    assert predicted_exit_times([9, 2, 3, 2]) == [2, 3, 4, 9]


@settings(max_examples=120)
@given(scenarios(), st.integers(0, 2**32), st.sampled_from([0, 0, 0.5, 1]))
def test_nobody_shares_a_cell_jumps_vanishes_or_is_in_a_wall(scenario, seed, steered):
    rng = np.random.default_rng(seed)
    run = start(scenario.changed(max_steps=30) if steered else scenario, seed)
    while run.status is Status.RUNNING:
        before = dict(run.positions)
        run.step({agent: rng.integers(5) for agent in before if rng.random() < steered})
        after = run.positions | run.leaving
        assert after.keys() == before.keys()
        assert len(set(after.values())) == len(after)
        assert all(map(run.building.floor.is_open, after.values()))
        assert all(np.abs(np.subtract(after[a], before[a])).sum() <= 1 for a in after)
    if not steered:
        assert run.status not in (Status.JAMMED, Status.TIMED_OUT)


@settings(max_examples=120)
@given(scenarios(), st.integers(0, 2**32))
def test_the_library_and_the_solution_agree(scenario, seed):
    ours, theirs = start(scenario, seed, library).run(), start(scenario, seed).run()
    assert (ours.exit_times, ours.positions) == (theirs.exit_times, theirs.positions)
    assert np.array_equal(ours.building.distances, theirs.building.distances)


@pytest.mark.parametrize(
    ("obstacles", "cut_off", "time"),
    [(0, 0, 15.8), (10, 1.9, 16.0), (20, 16, 16.7), (30, 61, 18.4), (40, 96, 18.7)],
)
def test_reference_figures(obstacles, cut_off, time):
    level = measure(Scenario(), obstacles, Trials(SOLUTION, runs=250, seed=1))

    def fits(estimate, reference):  # within three standard errors
        margin = (estimate.high - estimate.low) / 4
        return estimate.low - margin <= reference <= estimate.high + margin

    assert fits(level.layouts_cut_off, cut_off)
    assert fits(level.time_if_all_leave, time)
    assert obstacles != 10 or fits(level.manhattan_jams, 75)


def test_intervals_match_the_tables():
    assert mean([1, None, 2, 3]) == pytest.approx((2, -0.4841, 4.4841), abs=1e-4)
    assert percentage(0, 10) == pytest.approx((0, 0, 27.753), abs=1e-3)
    assert percentage(5, 10) == pytest.approx((50, 23.659, 76.341), abs=1e-3)
    assert (str(mean([None])), str(mean([4]))) == ("-", "4.00")


def test_those_cut_off_are_counted_apart():
    run = start(Scenario(plan="S#S.G")).run()
    assert (run.status, run.evacuation_time, run.cut_off) == (Status.CUT_OFF, 2, [0])
    assert describe(run).endswith("the last in step 2; 1 has no way out.")
    assert start(Scenario(plan="S#.G")).run().evacuation_time is None


def test_a_jam_and_a_timeout_have_no_time():
    scenario = Scenario(plan="S#GS\n....")
    jam = start(scenario, rules=CheckedRules(SOLUTION, ignore_walls=True)).run()
    late = start(scenario.changed(max_steps=3)).run()
    assert (jam.status, jam.exit_times, jam.evacuation_time) == (Status.JAMMED, {1: 1}, None)
    assert (late.status, late.time, late.evacuation_time) == (Status.TIMED_OUT, 3, None)


@pytest.mark.parametrize(
    ("times", "shut"),
    [
        ({"closes": 2}, "..###"),
        ({"opens": 2}, "##..."),
        ({"closes": 1, "opens": 3}, ".##.."),
        ({"opens": 1, "closes": 3}, "#..##"),
        ({"closes": 0}, "#####"),
    ],
)
def test_timetables(times, shut):
    assert "".join(".#"[Door(((0, 0),), **times).is_due_shut(t)] for t in range(5)) == shut


def test_a_closing_door_sends_an_agent_the_long_way():
    scenario = Scenario(plan="S...G\n.###.\n.....", doors=(Door(((0, 3),), closes=3),))
    assert start(scenario).run().exit_times == {0: 2 + 2 + 8}


def test_an_agent_waits_for_a_corridor_to_open_but_not_for_ever():
    def ending(opens):
        run = start(
            Scenario(plan="S..G", doors=(Door(((0, 2),), opens=opens),), max_steps=50)
        ).run()
        return run.status, run.evacuation_time

    assert ending(10) == (Status.EVACUATED, 12)
    assert ending(10**12) == (Status.TIMED_OUT, None)


def test_a_door_crushes_nobody():
    def run_with(waits):
        return start(Scenario(plan="S..S..G", doors=(Door(((0, 4),), 2, waits=waits),))).run()

    stopped, patient = run_with(waits=False), run_with(waits=True)
    assert (stopped.status, stopped.evacuation_time) == (Status.WOULD_CRUSH, None)
    assert "agent 1 stands at (0, 4) as it closes in step 2" in describe(stopped)
    assert stopped.building.floor.is_open((0, 4))
    assert (patient.status, patient.exit_times, patient.cut_off) == (Status.CUT_OFF, {1: 3}, [0])


def test_a_pusher_swaps_with_a_cooperative_agent_who_loses_a_turn():
    run = with_roles("pc", plan="SS..G")
    run.step()
    assert run.positions == {0: (0, 1), 1: (0, 0)}
    assert run.run().exit_times == {0: 4, 1: 5}
    assert with_roles("cc", plan="SS..G").run().exit_times == {1: 3, 0: 4}


def test_a_pusher_takes_a_free_cell_before_shoving():
    run = with_roles("pc", plan="SS.\n..G")
    run.step()
    assert run.positions == {0: (1, 0), 1: (0, 2)}


def test_a_blocker_holds_up_even_a_pusher():
    assert with_roles("cb", plan="SS.G", blocks_for=3).run().exit_times == {1: 5, 0: 6}
    run = with_roles("pb", plan="SSG", blocks_for=3).run()
    assert list(run.exit_times) == [1, 0]
    assert run.exit_times[1] == 4


def test_a_crowd_of_pushers_is_no_faster():
    rush = load_scenario("rush").changed(blockers=0)
    polite, rude = (start(rush.changed(pushers=n)).run() for n in (0, 30))
    assert set(rude.roles.values()) == {Role.PUSHER}
    assert rude.exit_times == polite.exit_times


@pytest.mark.parametrize(
    ("plan", "actions", "after"),
    [
        ("SS.G", {0: RIGHT, 1: LEFT}, [(0, 0), (0, 1)]),  # no swap
        ("SS.G", {0: RIGHT}, [(0, 1), (0, 2)]),  # into a cell that was just left
        ("SS.G", {1: WAIT}, [(0, 0), (0, 1)]),
        ("S.S.G", {0: RIGHT, 1: LEFT}, [(0, 0), (0, 1)]),  # the nearer one wins
        ("S#\nSG", {0: RIGHT, 1: DOWN}, [(0, 0), (1, 0)]),
        ("S.G", {0: UP}, [(0, 0)]),
    ],
)
def test_steered_agents_take_their_turns(plan, actions, after):
    run = start(Scenario(plan=plan))
    run.step(actions)
    assert list(run.positions.values()) == after
