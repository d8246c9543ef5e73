"""The agent that teaches your DeepQNetwork to play Pacman. There is nothing to write here.

It keeps its steps in a replay memory, and now and then trains on a random batch of them. The
target for the action that was taken is

    reward + a bonus for cells that are seldom visited + discount * the next state's value
"""

import random
from importlib import import_module
from numbers import Integral
from typing import Any

import numpy as np

from autograder.support.errors import UsageError
from rlcourse.classic import nn
from rlcourse.classic.backend import ReplayMemory
from rlcourse.classic.learningAgents import ReinforcementAgent
from rlcourse.worlds.pacman.layout import Layout, load_layout
from rlcourse.worlds.pacman.state import GameState

ACTIONS = ("North", "South", "East", "West", "Stop")  # the network's outputs, in order
MEMORY_SIZE = 50_000
RANDOM_STEPS = 10_000  # it fills its memory at random before it starts to learn
EXPLORING_STEPS = 20_000
STEPS_PER_BATCH = 3
BONUS = 5.0
MAX_ERROR = 1.0  # a target is never further than this from the prediction


def encode(state: GameState) -> nn.Matrix:
    """Return the network's input: Pacman's x and y, each ghost's, and the board by columns."""
    walls = state.getWalls()
    board = np.zeros((walls.width, walls.height))
    for cell in state.getFoodPositions():
        board[cell] = 1
    for cell in state.getCapsules():
        board[cell] = 2
    return np.concatenate([state.getPacmanPosition(), *state.getGhostPositions(), board.ravel()])


def shape_reward(change_in_score: float) -> float:
    """Bring the game's points down to a size that a network learns easily."""
    if abs(change_in_score) > 100:  # a win, a ghost eaten, or death
        return 10.0 if change_in_score > 0 else -10.0
    return 2.0 if change_in_score > 0 else 0.0


class PacmanDeepQAgent(ReinforcementAgent):
    """Deep Q-learning, with two networks from model.py.

    layout_input         the maze that the networks are first made for
    doubleQ              both networks learn: each picks the next action, and the other values it
    target_update_rate   without doubleQ, the second is a copy of the first, renewed this often
    numTraining          by default, the network's numTrainingGames
    """

    def __init__(
        self,
        layout_input: str | Layout = "smallGrid",
        target_update_rate: int | str = 300,
        doubleQ: bool | str = True,
        numTraining: int | str | None = None,
        epsilon: float | str = 0.05,
        gamma: float | str = 0.9,
    ) -> None:
        if not str(target_update_rate).isdecimal() or not int(target_update_rate):
            raise UsageError(f"target_update_rate must be a number of steps: {target_update_rate}")
        self.target_update_rate = int(target_update_rate)
        self.doubleQ = str(doubleQ).lower() not in ("false", "no", "0")
        layout = load_layout(layout_input) if isinstance(layout_input, str) else layout_input
        self._start_afresh(GameState.initial(layout))
        games = self.model.numTrainingGames if numTraining is None else numTraining
        super().__init__(numTraining=games, epsilon=epsilon, gamma=gamma)

    def _start_afresh(self, state: GameState) -> None:
        self._size = _size_of(state)
        self.model, self.target_model = _new_network(state), _new_network(state)
        self.replay_memory = ReplayMemory(MEMORY_SIZE)
        self.visits = np.zeros(self._size[:2])
        self.steps = 0

    def registerInitialState(self, state: GameState) -> None:
        super().registerInitialState(state)
        if _size_of(state) != self._size:
            self._start_afresh(state)

    def getQValue(self, state: GameState, action: str) -> float:
        return float(_predict(self.model, [encode(state)])[0, ACTIONS.index(action)])

    def getAction(self, state: GameState) -> str:
        if random.random() < self._chance_of_exploring():
            action = random.choice(state.getLegalActions())
        else:
            [best] = _best_outputs(_predict(self.model, [encode(state)]), [_legal_outputs(state)])
            action = ACTIONS[best]
        self.doAction(state, action)
        return action

    def _chance_of_exploring(self) -> float:
        if self.steps < RANDOM_STEPS and self.isInTraining():
            return 1.0
        return self.epsilon * max(0.0, 1 - self.steps / EXPLORING_STEPS)

    def update(self, state: GameState, action: str, nextState: GameState, reward: float) -> None:
        """Remember the step, and learn from a batch when one is due, even after training."""
        after = (encode(nextState), _legal_outputs(nextState))
        self.replay_memory.push(
            encode(state), ACTIONS.index(action), shape_reward(reward), after, nextState.isOver()
        )
        self.visits[state.getPacmanPosition()] += 1
        self.steps += 1
        if not self.doubleQ and self.steps % self.target_update_rate == 0:
            for copy, own in zip(self.target_model.parameters, self.model.parameters, strict=True):
                copy.data = own.data.copy()
        if self.steps > RANDOM_STEPS and self.steps % STEPS_PER_BATCH == 0:
            self._learn_from_a_batch()

    def _learn_from_a_batch(self) -> None:
        batch = self.replay_memory.pop(self.model.batch_size)
        states, actions, rewards, afters, is_over = zip(*batch, strict=True)
        next_states, legal = zip(*afters, strict=True)
        inputs, rows = nn.Constant(states), np.arange(len(batch))
        x, y = inputs.data[:, :2].astype(int).T
        gains = np.array(rewards) + BONUS / np.sqrt(1 + self.visits[x, y])
        discounts = np.where(is_over, 0.0, self.discount)

        def train(network: Any, picking: nn.Matrix, valuing: nn.Matrix) -> None:
            wanted = gains + discounts * valuing[rows, _best_outputs(picking, legal)]
            # The other actions' targets are their predictions, so their errors are 0.
            targets = network.run(inputs).data.copy()
            errors = wanted - targets[rows, actions]
            targets[rows, actions] += errors.clip(-MAX_ERROR, MAX_ERROR)
            network.gradient_update(inputs, nn.Constant(targets))

        second = _predict(self.target_model, next_states)
        if self.doubleQ:
            first = _predict(self.model, next_states)
            train(self.model, picking=first, valuing=second)
            train(self.target_model, picking=second, valuing=first)
        else:
            train(self.model, picking=second, valuing=second)


def _size_of(state: GameState) -> tuple[int, int, int]:
    return state.getWalls().width, state.getWalls().height, state.getNumAgents()


def _new_network(state: GameState) -> Any:
    """Make a network from the student's file, and refuse one that cannot be trained."""
    inputs = encode(state)
    network = import_module("model").DeepQNetwork(len(inputs), len(ACTIONS))
    for name, most in (("batch_size", RANDOM_STEPS), ("numTrainingGames", 1_000_000)):
        value = getattr(network, name, None)
        if not isinstance(value, Integral) or not 1 <= int(value) <= most:
            raise UsageError(f"DeepQNetwork's {name} must be from 1 to {most:,}, not {value!r}")
    output = network.run(nn.Constant([inputs]))
    if not isinstance(output, nn.Node) or output.data.shape != (1, len(ACTIONS)):
        raise UsageError(f"for one state, run must return a node of 1 x 5, not {output!r}")
    return network


def _predict(network: Any, inputs: Any) -> nn.Matrix:
    values: nn.Matrix = network.run(nn.Constant(inputs)).data
    return values


def _legal_outputs(state: GameState) -> list[bool]:
    legal = state.getLegalActions()
    return [action in legal for action in ACTIONS]


def _best_outputs(values: nn.Matrix, is_legal: Any) -> Any:
    """Return the column of the best legal action in each row."""
    return np.where(is_legal, values, -np.inf).argmax(axis=1)
