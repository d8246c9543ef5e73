"""Worked examples of the rules, the turn order, and what agents can and cannot touch."""

import copy
import pickle
import random
from collections import Counter

import pytest

from rlcourse.classic import featureExtractors
from rlcourse.classic.learningAgents import ReinforcementAgent
from rlcourse.worlds.pacman import (
    DirectionalGhost,
    GameState,
    IllegalMove,
    Layout,
    RandomGhost,
    getLayout,
    play,
)
from rlcourse.worlds.pacman.pacmanAgents import GreedyAgent, LeftTurnAgent


def start(*rows):
    wall = "%" * (len(rows[0]) + 2)
    return GameState.initial(Layout([wall, *(f"%{row}%" for row in rows), wall]))


def after(state, *actions):
    for turn, action in enumerate(actions):
        state = state.generateSuccessor(turn % state.getNumAgents(), action)
    return state


class Always(ReinforcementAgent):
    def __init__(self, action):
        super().__init__()
        self.action = action
        self.steps = []

    def getAction(self, state):
        self.doAction(state, self.action)
        return self.action

    def update(self, *step):
        self.steps.append(step)


@pytest.mark.parametrize(
    ("row", "actions", "score", "won", "lost"),
    [
        ("P ..", ["East"], -1, False, False),
        ("P..", ["East"], 9, False, False),
        ("P.", ["East"], 509, True, False),
        ("PG.", ["East"], -501, False, True),
        ("P.G", ["Stop", "West", "East"], 508, True, False),
        ("PoG%.", ["East", "West"], 199, False, False),
    ],
)
def test_scores(row, actions, score, won, lost):
    end = after(start(row), *actions)
    assert (end.getScore(), end.isWin(), end.isLose()) == (score, won, lost)
    assert isinstance(end.getScore(), float)


def test_a_scared_ghost_moves_half_a_cell_and_pacman_stays_on_whole_ones():
    state = after(start("Po   G."), "East", "West")
    assert state.getGhostPosition(1) == (5.5, 1)
    assert state.getGhostState(1).scaredTimer == 39
    assert [type(coordinate) for coordinate in state.getPacmanPosition()] == [int, int]


def test_legal_actions_come_in_the_classic_order():
    assert start("...", ".P.", "...").getLegalActions() == [
        "West",
        "Stop",
        "East",
        "North",
        "South",
    ]


@pytest.mark.parametrize("action", ["North", "east", None, ["East"]])
def test_an_illegal_move_names_the_legal_ones(action):
    with pytest.raises(IllegalMove, match=r"Pacman chose .*, but the legal moves are Stop, East"):
        play(start("P."), Always(action), [])


def test_no_move_follows_the_end():
    end = after(start("P."), "East")
    assert end.getLegalActions() == []
    with pytest.raises(IllegalMove, match="over"):
        end.generatePacmanSuccessor("Stop")


@pytest.mark.parametrize("index", [0, -1, 2])
def test_ghosts_count_from_one(index):
    with pytest.raises(IndexError, match="count from 1"):
        start("P.G").getGhostPosition(index)


def test_a_learner_sees_each_step_once_with_the_change_in_score():
    agent = Always("East")
    end = play(start("P. ."), agent, [])
    assert [step[3] for step in agent.steps] == [9, -1, 509]
    assert agent.steps[-1][2] == end
    assert (agent.episodesSoFar, agent.accumTrainRewards) == (1, 517)


def test_a_game_cut_short_ends_after_a_whole_round():
    agent, movers = Always("Stop"), []
    end = play(start("P.%G "), agent, [RandomGhost(1)], 3, lambda who, *_: movers.append(who))
    assert movers == [0, 1] * 3
    assert not end.isOver()
    assert [step[3] for step in agent.steps] == [-1, -1, -1]
    assert agent.episodesSoFar == 1


def test_a_game_that_cannot_end_is_cut_short_by_default():
    assert play(start("P%.%G"), GreedyAgent(), [RandomGhost(1)]).getScore() == -10_000


def test_every_ghost_needs_an_agent():
    with pytest.raises(ValueError, match="needs 2 agents"):
        play(start("P.G"), GreedyAgent(), [])


def test_nothing_handed_to_an_agent_can_change_the_game():
    state = GameState.initial(getLayout("smallClassic"))
    layout = state.data.layout

    def look():
        return str(state), state.getLegalActions(), state.getLegalActions(1), layout.lines

    before = copy.deepcopy(look())
    for grid in (state.getFood(), state.getWalls(), state.data.food, layout.walls, layout.food):
        for column in grid.data:
            column[:] = [not value for value in column]
    for agent in (state.getPacmanState(), state.getGhostState(1), *state.data.agentStates):
        agent.scaredTimer, agent.configuration.pos, agent.start.pos = 9, (1, 1), (1, 1)
    for handed in (*look()[1:], state.getCapsules(), state.getGhostStates(), layout.capsules):
        handed.clear()
    state.data.score = 1000
    assert look() == before
    assert str(GameState.initial(layout)) == before[0]


@pytest.mark.parametrize("name", ["IdentityExtractor", "SimpleExtractor", "LookaheadExtractor"])
def test_features_are_fresh_each_time(name):
    extractor, state = getattr(featureExtractors, name)(), start("P..G")
    features = extractor.getFeatures(state, "East")
    expected = dict(features)
    features.divideAll(7)
    features["mine"] = 1
    assert extractor.getFeatures(state, "East") == expected


def test_a_q_table_survives_copying_and_pickling():
    table = {after(start("Po  G."), "East", "West"): 1}
    assert pickle.loads(pickle.dumps(table)) == copy.deepcopy(table) == table


def test_states_of_different_mazes_differ():
    assert start("P. ") != start("P.%")


def test_lookahead_sees_a_dead_end_that_a_ghost_is_about_to_close():
    state = start(
        "  G P           .",
        "%%%%.%%%%%%%%%%%%",
        "%%%% %%%%%%%%%%%%",
    )
    features = featureExtractors.LookaheadExtractor().getFeatures
    assert features(state, "South")["trapped"] > 0
    assert features(state, "South")["near-food"] == 0
    assert features(state, "East")["trapped"] == 0


def test_lookahead_is_drawn_to_a_scared_ghost():
    state = after(start(".Po    G"), "East", "West")
    features = featureExtractors.LookaheadExtractor().getFeatures
    assert features(state, "East")["near-prey"] > features(state, "West")["near-prey"] > 0


@pytest.mark.parametrize(
    ("ghost", "capsule", "expected"),
    [
        (RandomGhost, " ", {"West": 0.5, "East": 0.5}),
        (DirectionalGhost, " ", {"West": 0.9, "East": 0.1}),
        (DirectionalGhost, "o", {"West": 0.1, "East": 0.9}),
    ],
)
def test_ghosts_draw_from_their_distributions(ghost, capsule, expected):
    state = after(start(f"P{capsule}  G ."), "East")
    agent = ghost(1, rng=random.Random(0))
    global_state = random.getstate()
    drawn = Counter(agent.getAction(state) for _ in range(1000))
    assert agent.getDistribution(state) == pytest.approx(expected)
    assert {move: n / 1000 for move, n in drawn.items()} == pytest.approx(expected, abs=0.05)
    assert random.getstate() == global_state


def test_the_left_turn_agent_follows_the_wall():
    moves = []
    play(start("   ", " % ", "P. "), LeftTurnAgent(), [], on_move=lambda *m: moves.append(m[1]))
    assert moves == ["North", "North", "East", "East", "South", "South", "West"]


def test_a_state_prints_as_its_board():
    assert str(after(start("Po.G"), "East")) == "%%%%%%\n% P.g%\n%%%%%%\nScore: -1"
