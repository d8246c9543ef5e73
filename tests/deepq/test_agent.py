"""PacmanDeepQAgent: what it shows a network, and what it asks the network to learn."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from rlcourse.classic import nn
from rlcourse.worlds.pacman import GameState, Layout, deepQLearningAgents
from rlcourse.worlds.pacman.deepQLearningAgents import PacmanDeepQAgent, encode, shape_reward

CORRIDOR = Layout(["%%%%%%%%", "%P .o G%", "%%%%%%%%"])
START = GameState.initial(CORRIDOR)


class Fixed:
    """A network with the same Q-values everywhere, which notes the targets that it is given."""

    batch_size, numTrainingGames = 1, 7

    def __init__(self, state_dim, action_dim):
        self.state_dim, self.targets = state_dim, []
        self.parameters = [nn.Constant(np.zeros((1, action_dim)))]

    def run(self, states):
        return nn.Constant(self.parameters[0].data.repeat(len(states.data), axis=0))

    def gradient_update(self, states, Q_target):
        self.targets += Q_target.data.tolist()


@pytest.fixture(autouse=True)
def learning_at_once(monkeypatch):
    monkeypatch.setitem(sys.modules, "model", SimpleNamespace(DeepQNetwork=Fixed))
    monkeypatch.setattr(deepQLearningAgents, "STEPS_PER_BATCH", 1)


def agent_with(first, second, **keywords):
    """Return an agent that is past its random steps. The values are for N, S, E, W and Stop."""
    agent = PacmanDeepQAgent(CORRIDOR, **keywords)
    agent.steps = deepQLearningAgents.EXPLORING_STEPS
    agent.model.parameters[0].data[0], agent.target_model.parameters[0].data[0] = first, second
    return agent


def test_the_input_is_the_positions_and_the_board_by_columns():
    inputs = encode(START)
    assert inputs[:4].tolist() == [1, 1, 6, 1]
    assert inputs[4:].reshape(8, 3)[:, 1].tolist() == [0, 0, 0, 1, 2, 0, 0, 0]
    assert PacmanDeepQAgent().model.state_dim == 53


def test_the_rewards():
    assert [shape_reward(change) for change in (509, 199, 9, -1, -501)] == [10, 10, 2, 0, -10]


def test_it_takes_the_best_legal_action():
    agent = agent_with([9, 9, -1, 9, -2], [0] * 5)
    assert (agent.getAction(START), agent.getQValue(START, "Stop")) == ("East", -2)


BONUS = 5 / 2**0.5


def test_one_network_picks_the_next_action_and_the_other_values_it():
    agent = agent_with([9, 9, 4.0, 0.5, 0], [9, 9, 1.0, 2.0, 0])
    agent.update(START, "East", START.generateSuccessor(0, "East"), -1)
    assert agent.model.targets == [pytest.approx([9, 9, BONUS + 0.9 * 1.0, 0.5, 0])]
    assert agent.target_model.targets == [[9, 9, 1.0 + 1, 2.0, 0]]  # at most 1 from the prediction


def test_nothing_follows_the_end_of_a_game():
    agent = agent_with([13] * 5, [13] * 5)
    before = START.generateSuccessor(0, "East")
    agent.update(before, "East", before.generateSuccessor(0, "East"), 509)
    assert agent.model.targets[0][2] == pytest.approx(10 + BONUS)


def test_without_double_q_the_second_network_is_a_copy():
    agent = agent_with([0, 0, 5.0, 0, 0], [0, 0, 1.0, 2.0, 0], doubleQ="False")
    agent.update(START, "East", START.generateSuccessor(0, "East"), -1)
    assert agent.model.targets[0][2] == pytest.approx(BONUS + 0.9 * 2.0)
    agent.steps = 100 * agent.target_update_rate - 1
    agent.update(START, "Stop", START, -1)
    assert agent.target_model.parameters[0].data.tolist() == [[0, 0, 5, 0, 0]]
    assert agent.target_model.targets == []


def test_another_maze_gets_new_networks():
    agent = PacmanDeepQAgent()
    agent.registerInitialState(START)
    assert (agent.model.state_dim, agent.numTraining) == (4 + 8 * 3, 7)
