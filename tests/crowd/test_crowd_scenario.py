"""Scenario files, starting places, and what is refused."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from autograder.support.errors import UsageError
from rlcourse.labs.crowd.scenario import SCENARIOS, Scenario, load_scenario
from rlcourse.labs.crowd.simulation import Evacuation
from rlcourse.solvers.crowd import projected_step


def start(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "room.toml"
    path.write_bytes(text.encode(encoding))
    return Evacuation(load_scenario(str(path)), projected_step, np.random.default_rng(0))


@pytest.mark.parametrize("path", sorted(SCENARIOS.glob("*.toml")), ids=lambda path: path.stem)
def test_a_scenario_is_the_same_as_windows_saves_it(tmp_path, path):
    saved = start(tmp_path, path.read_text().replace("\n", "\r\n"), "utf-8-sig")
    assert saved.scenario == load_scenario(path.stem.upper()) == load_scenario(path.name)


def test_the_open_room_is_the_default():
    assert load_scenario("open") == Scenario(agents=100)


@pytest.mark.parametrize("agents", [1, 150, 320])
def test_random_starts_are_apart_and_in_the_left_half(tmp_path, agents):
    places = start(tmp_path, f"agents = {agents}").positions
    assert places.shape == (agents, 2)
    assert pdist(places).min(initial=1) > 0.04
    assert ((places >= 0.02) & (places <= (0.5, 0.98))).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agents = 400", "400 agents of radius 0.02 do not fit .* about 3[0-9][0-9]"),
        ("agents = 5000\nradius = 0.05", "do not fit"),
        ("agents = 5001", "<= 5000 - at `agents`"),
        ("agents = 0", ">= 1"),
        ("\n", "is empty"),
        ("obstacles = [{centre = [0.25, 0.5], radius = 0.5}]", "do not fit"),
        ("start_area = [[1.5, 0], [2, 1]]", "outside the room"),
        (
            "starts = [[0.1, 0.1], [0.5, 0.5], [0.53, 0.5]]",
            r"start 2 at \(0.5, 0.5\) overlaps start 3",
        ),
        ("starts = [[0.5, 0.5], [0.5, 0.5]]", "start 1 .* overlaps start 2"),
        ("starts = [[0.01, 0.5]]", "overlaps a wall"),
        ("starts = [[1.5, 0.5]]", "overlaps a wall"),
        ("starts = [[0.5, 0.5]]\nobstacles = [{centre = [0.5, 0.6], radius = 0.1}]", "an obstacle"),
        ("starts = [[0.5, 0.5]]\nagents = 2", "`agents` is 2, but `starts` lists 1"),
        ("obstacles = [{centre = [0.95, 0.5], radius = 0.15}]", "the exit is covered"),
        ("exit = {radius = 0.015}", "walls keep agents of radius 0.02 from reaching the exit"),
        ("exit = {centre = [2, 0.5]}", "from reaching the exit"),
        ("radius = nan", "`radius`"),
        ("radius = 0,02", "line 1"),
        ("agnets = 5", "unknown field `agnets`"),
        ("heading = 'left'", "choose from: straight, shortest"),
        ("format = 2", "`format`"),
        ("dt = 0.5", "too long"),
        ("dt = 0.00001", "more than 100,000 steps"),
        ("agents = 5\npushers.count = 3\nblockers.count = 3", "more than the 5 agents"),
        ("[[obstacles]]\ncentre = [0, 0]\nradius = 0.1\nmoves_to = [1, 1]", "go together"),
        (
            "[[obstacles]]\ncentre = [0, 0]\nradius = 0.1\nmoves_to = [1, 1]\nbetween = [1, 1]",
            "earlier",
        ),
        pytest.param("#" * 1_000_001, "larger than 1 MB", id="huge"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, text, message):
    with pytest.raises((UsageError), match=message):
        start(tmp_path, text)


def test_touching_starts_are_allowed(tmp_path):
    crowd = start(tmp_path, "starts = [[0.02, 0.02], [0.06, 0.02], [0.1, 0.02]]")
    assert crowd.run().status == "evacuated"


def test_an_exit_may_be_covered_until_a_door_slides_away(tmp_path):
    door = "{centre = [0.95, 0.5], radius = 0.15, moves_to = [1.5, 0.5], between = [0.2, 0.3]}"
    assert start(tmp_path, f"agents = 2\nobstacles = [{door}]").run().status == "evacuated"


def test_an_unknown_scenario_lists_the_known_ones(tmp_path):
    with pytest.raises(UsageError, match="choose from: corridor, door"):
        load_scenario("cellar")
    with pytest.raises(UsageError, match="there is no scenario file"):
        load_scenario(str(tmp_path / "cellar.toml"))
