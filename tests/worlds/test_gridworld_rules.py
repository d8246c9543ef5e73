import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.support.errors import UsageError
from rlcourse.classic.valueIterationAgents import ValueIterationAgent
from rlcourse.worlds import gridworld
from rlcourse.worlds.gridworld import Gridworld, GridworldEnvironment, getBookGrid, load_grid


def row(y, width, reward):
    return {(x, y): reward for x in range(width)}


BRIDGE_SIDES = {(x, y): -100 for x in range(1, 6) for y in (0, 2)}
GRIDS = {  # size, start, walls, exits
    "BookGrid": ((4, 3), (0, 0), {(1, 1)}, {(3, 2): 1, (3, 1): -1}),
    "BridgeGrid": (
        (7, 3),
        (1, 1),
        {(0, 0), (0, 2), (6, 0), (6, 2)},
        {(0, 1): 1, (6, 1): 10} | BRIDGE_SIDES,
    ),
    "CliffGrid": ((5, 3), (0, 1), set(), {(4, 1): 10} | row(0, 5, -100)),
    "CliffGrid2": ((5, 3), (1, 1), set(), {(0, 1): 8, (4, 1): 10} | row(0, 5, -100)),
    "DiscountGrid": (
        (5, 5),
        (0, 1),
        {(1, 2), (1, 3), (3, 2)},
        {(2, 2): 1, (4, 2): 10} | row(0, 5, -10),
    ),
    "MazeGrid": ((4, 5), (0, 0), {(1, 1), (2, 1), (1, 2), (0, 3), (1, 3), (3, 3)}, {(3, 4): 1}),
}


@pytest.mark.parametrize("name", GRIDS)
def test_the_six_grids(name):
    (width, height), start, walls, exits = GRIDS[name]
    world = getattr(gridworld, f"get{name}")()
    cells = [(x, y) for x in range(width) for y in range(height) if (x, y) not in walls]
    assert world.getStates() == ["TERMINAL_STATE", *cells]
    assert world.getStartState() == start
    assert exits == {
        cell: world.getReward(cell, "exit", "TERMINAL_STATE")
        for cell in cells
        if world.getPossibleActions(cell) == ("exit",)
    }


def test_outcomes_come_intended_first_with_duplicates_merged():
    world = getBookGrid()
    outcomes = world.getTransitionStatesAndProbs
    assert outcomes((2, 0), "north") == [((2, 1), 0.8), ((1, 0), 0.1), ((3, 0), 0.1)]
    assert outcomes((0, 0), "west") == [((0, 0), 0.9), ((0, 1), 0.1)]
    assert outcomes((3, 2), "exit") == [("TERMINAL_STATE", 1.0)]
    world.setNoise(0.0)
    assert outcomes((2, 1), "east") == [((3, 1), 1.0), ((2, 2), 0.0), ((2, 0), 0.0)]


def test_the_reward_belongs_to_the_state_that_is_left():
    world = getBookGrid()
    world.setLivingReward(-0.04)
    assert world.getReward((2, 2), "east", (3, 2)) == -0.04
    assert world.getReward((3, 1), "exit", "TERMINAL_STATE") == -1
    assert not world.isTerminal((3, 1))
    assert world.getPossibleActions("TERMINAL_STATE") == ()


@pytest.mark.parametrize(
    ("state", "action"), [((0, 0), "exit"), ((3, 2), "north"), ("TERMINAL_STATE", None)]
)
def test_an_illegal_action_raises(state, action):
    with pytest.raises(ValueError, match="not legal"):
        getBookGrid().getTransitionStatesAndProbs(state, action)


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from([" ", "#", 0, 2.5]), min_size=3, max_size=3), min_size=1),
    st.floats(0, 1),
)
def test_transitions_are_distributions_over_neighbouring_states(rows, noise):
    world = Gridworld(rows)
    world.setNoise(noise)
    states = world.getStates()
    for state in states:
        for action in world.getPossibleActions(state):
            outcomes = world.getTransitionStatesAndProbs(state, action)
            assert sum(chance for _, chance in outcomes) == pytest.approx(1)
            for after, _ in outcomes:
                assert after in states
                assert action == "exit" or abs(after[0] - state[0]) + abs(after[1] - state[1]) <= 1


def test_the_environment_slips_as_often_as_the_rules_say_using_its_own_generator():
    environment = GridworldEnvironment(getBookGrid(), random.Random(0))
    untouched = random.getstate()
    ends = Counter()
    for _ in range(5000):
        environment.reset()
        ends[environment.doAction("north")[0]] += 1 / 5000
    assert ends == pytest.approx({(0, 1): 0.8, (0, 0): 0.1, (1, 0): 0.1}, abs=0.02)
    assert random.getstate() == untouched


BOOK_VALUES = {
    5: [
        ".5076 east .7155 east .8409 east 1 exit",
        ".2687 north .5532 north -1 exit",
        "0 north .2221 east .3698 north .1321 west",
    ],
    100: [
        ".6450 east .7444 east .8478 east 1 exit",
        ".5663 north .5719 north -1 exit",
        ".4907 north .4308 west .4755 north .2773 west",
    ],
}


@pytest.mark.parametrize("sweeps", BOOK_VALUES)
def test_value_iteration_gives_the_textbook_values_and_policy(sweeps):
    world = getBookGrid()
    agent = ValueIterationAgent(world, 0.9, sweeps)
    words = " ".join(BOOK_VALUES[sweeps]).split()
    cells = sorted(world.getStates()[1:], key=lambda cell: (-cell[1], cell[0]))
    assert [round(agent.getValue(cell), 4) for cell in cells] == list(map(float, words[::2]))
    assert [agent.getPolicy(cell) for cell in cells] == words[1::2]
    assert agent.getAction("TERMINAL_STATE") is None


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff. . . 1\r\n. # . -1\r\nS . . .\r\n\r\n\r\n",
        "\n.\t.\t.\t+1\n\n_\t#\t_\t-1.0\ns\t.\t.\t.",
        ". . . 1\n. # . \N{MINUS SIGN}1\nS . . .",
    ],
)
def test_a_grid_loads_as_people_save_it(tmp_path, text):
    (tmp_path / "mine.grid").write_bytes(text.encode())
    assert load_grid(str(tmp_path / "mine.grid")).grid.data == getBookGrid().grid.data


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("S . 1\n. .", "line 2 has 2 cells, but the first row has 3"),
        (". . 1", "exactly one start cell S, and it has 0"),
        ("S S 1", "it has 2"),
        ("", "it has 0"),
        ("S..1", "line 1: 'S..1' is not a cell"),
        ("S,.,1", "with spaces between"),
        ("S nan", "'nan' is not a cell"),
        ("S . 0,5", "'0,5' is not a cell"),
    ],
)
def test_a_bad_grid_names_its_fault(tmp_path, text, cause):
    (tmp_path / "mine.grid").write_text(text)
    with pytest.raises(UsageError, match=cause):
        load_grid(str(tmp_path / "mine.grid"))
