"""The flat modules, the grids and directions, and the books that learning agents keep."""

import numpy as np
import pytest
from support.commands import run

from rlcourse.classic.featureExtractors import (
    CoordinateExtractor,
    IdentityExtractor,
    SimpleExtractor,
)
from rlcourse.classic.game import Actions, Configuration, Directions, Grid, reconstituteGrid
from rlcourse.classic.learningAgents import ReinforcementAgent, ValueEstimationAgent
from rlcourse.loader import load_student_file
from rlcourse.worlds.pacman import GameState, Layout, getLayout


@pytest.mark.parametrize(
    ("imports", "names"),
    [
        (
            "from game import *",
            "Agent Directions Actions Configuration AgentState Grid Game GameStateData"
            " reconstituteGrid Counter flipCoin lookup raiseNotDefined PriorityQueue"
            " manhattanDistance sys os time random heapq inspect signal traceback io functools",
        ),
        (
            "from featureExtractors import *",
            "FeatureExtractor IdentityExtractor CoordinateExtractor SimpleExtractor"
            " LookaheadExtractor closestFood Directions Actions util",
        ),
        ("from learningAgents import *", "ReinforcementAgent Directions Actions random util time"),
        ("import nn, model; from backend import ReplayMemory", "nn model ReplayMemory"),
        ("from pacman import GameState; import layout, ghostAgents, pacmanAgents", "GameState"),
        ("import textDisplay, grading; from graphicsUtils import *", "textDisplay grading"),
    ],
)
def test_imports_bring_the_classic_names(tmp_path, imports, names):
    (tmp_path / "imports.py").write_text(imports)
    assert set(names.split()) <= set(vars(load_student_file(tmp_path / "imports.py")))


def test_a_classic_window_can_be_imported_but_not_opened(tmp_path):
    (tmp_path / "windows.py").write_text("from graphicsDisplay import PacmanGraphics")
    module = load_student_file(tmp_path / "windows.py")
    with pytest.raises(ImportError, match=r"no graphicsDisplay\.PacmanGraphics"):
        module.PacmanGraphics()


def test_a_grid_is_a_value():
    grid = Grid(7, 9)
    grid[6][8] = grid[0][1] = True
    twin = grid.copy()
    assert (twin, hash(twin)) == (grid, hash(grid))
    assert reconstituteGrid(grid.packBits()) == grid
    assert grid.shallowCopy()[0] is grid[0]
    twin[0][1] = False
    assert (grid.asList(), grid.count(), twin.count(False)) == ([(0, 1), (6, 8)], 2, 62)
    assert str(grid).splitlines()[0] == "FFFFFFT"


def test_directions_and_actions():
    walls = Grid(2, 2)
    walls[0][1] = True
    assert Actions.getLegalNeighbors((0.4, 0), walls) == [(0, 0), (1, 0)]
    assert Actions.getPossibleActions(Configuration((1, 0), "East"), walls) == [
        "West",
        "Stop",
        "North",
    ]
    assert Actions.getPossibleActions(Configuration((0.5, 0), "East"), walls) == ["East"]
    assert Actions.getSuccessor((1, 1), "South") == (1, 0)
    assert (Directions.LEFT["North"], Actions.reverseDirection("West")) == ("West", "East")
    for action, left in Directions.LEFT.items():
        assert Directions.RIGHT[left] == action
        assert Actions.vectorToDirection(Actions.directionToVector(action, 0.5)) == action


def test_extractors_for_any_world():
    assert IdentityExtractor().getFeatures("s", "a") == {("s", "a"): 1}
    features = CoordinateExtractor().getFeatures((1, 2), "north")
    assert features == {(1, 2): 1, "x=1": 1, "y=2": 1, "action=north": 1}


class Listener(ReinforcementAgent):
    updates = 0

    def update(self, state, action, nextState, reward):
        self.updates += 1


def test_settings_may_be_text_and_gamma_is_the_discount():
    agent = Listener(alpha="0.1", epsilon="0.2", gamma="0.3", numTraining="4")
    assert (agent.alpha, agent.epsilon, agent.gamma, agent.numTraining) == (0.1, 0.2, 0.3, 4)
    agent.setDiscount(0.9)
    assert (agent.gamma, agent.index) == (0.9, 0)


@pytest.mark.parametrize("own", [0.9, None])
def test_a_students_own_gamma_leaves_the_discount_alone(own):
    agent = Listener(gamma=0.3)
    agent.gamma = own
    assert (agent.gamma, agent.discount) == (own, 0.3)


def test_the_board_takes_numpy_coordinates():
    state = GameState.initial(getLayout("mediumClassic"))
    for x, y in np.array(state.getFood().asList()):
        assert state.hasFood(x, y)
        assert not state.hasWall(x, y)


def test_no_ghost_is_one_step_from_a_wall():
    state = GameState.initial(Layout(["%%%%%%", "%P%G.%", "%%%%%%"]))
    assert SimpleExtractor().getFeatures(state, "East")["#-of-ghosts-1-step-away"] == 0


def test_the_other_names_for_value_and_policy_will_do():
    class Computes(Listener):
        def computeValueFromQValues(self, state):
            return 2 * state

        def computeActionFromQValues(self, state):
            return f"leave {state}"

    assert (Computes().getValue(3), Computes().getPolicy(3)) == (6, "leave 3")
    for method in ("getValue", "getPolicy"):
        with pytest.raises(NotImplementedError, match=f"Listener.{method}"):
            getattr(Listener(), method)(3)


def test_an_agent_that_skips_the_base_constructor_still_has_an_index():
    assert ValueEstimationAgent.__new__(ValueEstimationAgent).index == 0


def test_learning_stops_after_training_but_updates_go_on(capsys):
    agent = Listener(actionFn=lambda state: [state], numTraining=2)
    rates = []
    for reward in (1, 2, 4):
        agent.startEpisode()
        agent.observeTransition("s", "a", "t", reward)
        agent.stopEpisode()
        rates.append((agent.alpha, agent.epsilon, agent.isInTraining()))
    assert rates == [(0.5, 0.5, True), (0, 0, False), (0, 0, False)]
    assert (agent.accumTrainRewards, agent.accumTestRewards, agent.updates) == (3, 4, 3)
    assert agent.getLegalActions(state="s") == ["s"]
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("withheld", [False, True])
def test_value_iteration_can_be_imported_even_if_it_is_withheld(tmp_path, withheld):
    (tmp_path / "plan.py").write_text(
        "import sys, rlcourse.loader\n"
        "rlcourse.loader.install()\n"
        f"if {withheld}: sys.modules['rlcourse.classic.valueIterationAgents'] = None\n"
        "from valueIterationAgents import ValueIterationAgent\n"
        "import gridworld\n"
        "print('imported')\n"
        "print(ValueIterationAgent(gridworld.getBookGrid()).getPolicy((0, 0)))\n"
    )
    done = run("plan.py", cwd=tmp_path)
    assert done.stdout.split() == (["imported"] if withheld else ["imported", "north"])
    assert ("NotImplementedError: ValueIterationAgent" in done.stderr) == withheld
