"""Scenario files, and rules that return what cannot be."""

import re
from types import SimpleNamespace

import numpy as np
import pytest

from autograder.support.errors import UsageError
from rlcourse.labs.evacuation import reference as library
from rlcourse.labs.evacuation.rules import CheckedRules
from rlcourse.labs.evacuation.scenario import Scenario, load_scenario
from rlcourse.labs.evacuation.simulation import Evacuation, Status


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agents = 100", "100 agents do not fit: evacuation.floor has 99 free cells"),
        ("obstacles = 90", "10 agents and 90 obstacles do not fit"),
        ("map = ''", "unknown map ''"),
        ("agents = 0", "agents must be from 1 to 2,000, not 0"),
        ("agents = 2.5", "Expected `int | null`, got `float` - at `agents`"),
        ("agnets = 5", "unknown field `agnets`"),
        ("agents = ", "line 1"),
        ("format = 2", "at `format`"),
        ("pushers = 6\nblockers = 5", "more than the 10 agents"),
        ("max_steps = 1_000_000", "max_steps must be from 1 to 100,000"),
        ("starts = [[1, 2], [1, 2]]", "starts overlap: two agents are given the cell (1, 2)"),
        ("plan = 'S.G'\nstarts = [[0, 0]]", "starts overlap"),
        ("starts = [[9, 9]]", "the start at (9, 9) is on an exit"),
        ("starts = [[-1, 0]]", "the start at (-1, 0) is outside"),
        ("plan = '#.G'\nstarts = [[0, 0]]", "the start at (0, 0) is inside a wall"),
        ("plan = 'S.#G'", "the exit at (0, 3) is covered"),
        ("plan = 'S..'", "has no goal"),
        ("plan = 'S.G'\nmap = 'evacuation'", "either `map` or `plan`"),
        ("map = 'nowhere'", "unknown map 'nowhere'"),
        (f"plan = '{'.' * 40_000}G'", "more than 40,000 cells"),
        ("[[doors]]\ncells = [[9, 9]]\ncloses = 3", "a door covers the exit at (9, 9)"),
        ("[[doors]]\ncells = [[10, 9]]\ncloses = 3", "the door at (10, 9) is outside"),
        ("[[doors]]\ncells = [[1, 1]]", "needs `closes` or `opens`"),
        ("[[doors]]\ncells = [[1, 1]]\nopens = -1", "before step 0"),
        ("starts = [[1, 1]]\n[[doors]]\ncells = [[1, 1]]\nopens = 3", "inside a shut door"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_scenario_names_its_file_and_cause(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text + "\n")
    with pytest.raises((UsageError), match=f"mine.toml: .*{re.escape(message)}"):
        load_scenario(str(tmp_path / "mine.toml"))


def test_a_scenario_from_windows_finds_the_map_beside_it(tmp_path):
    (tmp_path / "evacuation.floor").write_text("S...\n..SG\n")
    (tmp_path / "mine.toml").write_bytes(b"\xef\xbb\xbfmap = 'evacuation'\r\nagents = 3\r\n")
    scenario = load_scenario(str(tmp_path / "mine.toml")).changed(obstacles=1)
    assert (scenario.fixed_starts, scenario.crowd_size) == (((0, 0), (1, 2)), 3)


def test_an_empty_file_is_not_the_default_scenario(tmp_path):
    (tmp_path / "mine.toml").touch()
    with pytest.raises(UsageError, match="is empty"):
        load_scenario(str(tmp_path / "mine.toml"))


def test_scenarios_are_found_by_name():
    assert load_scenario("Doors.toml") == load_scenario("doors")
    with pytest.raises(UsageError, match="choose from: doors, offices, room, rush"):
        load_scenario("dors")


def test_a_full_room_empties_one_agent_a_step():
    run = Evacuation(Scenario(agents=99), library, np.random.default_rng(0)).run()
    assert (run.status, run.evacuation_time) == (Status.EVACUATED, 99)


def run_with(pushers=0, **functions):
    rules = CheckedRules(SimpleNamespace(**vars(library) | functions))
    scenario = Scenario(plan=".S\nSG", pushers=pushers)
    return Evacuation(scenario, rules, np.random.default_rng(0)).run()


@pytest.mark.parametrize(
    ("function", "answer"),
    [
        ("distance_field", None),
        ("distance_field", [[1, 2], [3]]),
        ("distance_field", np.full((2, 2), np.nan)),
        ("turn_order", [0, 0]),
        ("turn_order", None),
        ("next_cell", (0, 0)),
        ("next_cell", "up"),
        ("move_crowd", None),
        ("move_crowd", {0: (1, 1)}),
        ("move_crowd", {0: (1, 1), 1: (1, 1)}),
        ("move_crowd", {0: (-1, 1), 1: (1, 0)}),
        ("move_crowd", {0: (0, 0), 1: (1, 0)}),
    ],
)
def test_an_impossible_answer_stops_the_run(function, answer):
    pushers = 2 if function in ("turn_order", "next_cell") else 0
    with pytest.raises(UsageError, match=f"(?s)^your {function}'s result is .*, but it must be"):
        run_with(pushers, **{function: lambda *_: answer})


def test_rules_that_move_nobody_end_in_a_jam():
    assert run_with(move_crowd=lambda positions, _: positions).status is Status.JAMMED


def test_rules_may_spoil_their_arguments():
    def spoiling(positions, distances):
        after = library.move_crowd(positions, distances)
        positions.clear()
        distances[:] = 0
        return after

    assert run_with(move_crowd=spoiling).exit_times == {0: 1, 1: 2}
