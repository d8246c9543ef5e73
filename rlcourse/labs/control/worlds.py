"""The small worlds of the book, and how an agent with the classic API plays in them."""

import random
from collections.abc import Mapping, Sequence
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from autograder.support.errors import UsageError
from rlcourse.validation import defined, legal_action
from rlcourse.worlds.floor import MOVES, Floor

MOST_STEPS = 100_000  # a walk at random takes 869 on average in the maze
CLIFF_FLOOR = Floor(("............", "............", "............", "S..........G"))
MAZE_FLOOR = Floor((".......#G", "..#....#.", "S.#....#.", "..#......", ".....#...", "........."))
DROP = range(37, 47)  # the states between the cliff's start and its goal


class Outcome(NamedTuple):
    next_state: int
    reward: float
    noise: float = 0.0  # the reward's standard deviation


class Episode(NamedTuple):
    states: list[int]
    actions: list[int]
    total_reward: float


class World:
    """Actions are numbered from 0. A state with none ends the episode."""

    def __init__(self, start: int, outcomes: Mapping[int, Sequence[Outcome]]) -> None:
        self.start = start
        self.outcomes = outcomes  # of each state's actions
        self._actions = {state: list(range(len(each))) for state, each in outcomes.items()}

    def actions(self, state: int) -> list[int]:
        return self._actions[state].copy()  # an agent may shuffle it

    def agent(self, lab: ModuleType, name: str, **settings: float) -> Any:
        """Make an agent of the student's that never stops learning."""
        home = import_module("qlearningAgents") if name == "QLearningAgent" else lab
        usual = {"epsilon": 0.1, "gamma": 1.0, "numTraining": 10**9}
        return defined(home, name)(actionFn=self.actions, **usual | settings)

    def play(self, agent: Any, rng: random.Random) -> Episode:
        """Let the agent learn for one episode."""
        state, states, total = self.start, [self.start], 0.0
        actions: list[int] = []
        agent.startEpisode()
        while outcomes := self.outcomes[state]:
            if len(actions) == MOST_STEPS:
                raise UsageError(
                    f"your {type(agent).__name__} has not ended an episode in {MOST_STEPS:,} steps;"
                    " does it break ties at random?"
                )
            action = legal_action(agent, "getAction", state, self._actions[state])
            next_state, reward, noise = outcomes[action]
            if noise:
                reward = rng.gauss(reward, noise)
            agent.observeTransition(state, action, next_state, reward)
            state, total = next_state, total + reward
            states.append(state)
            actions.append(action)
        agent.stopEpisode()
        return Episode(states, actions, total)

    def greedy_path(self, agent: Any) -> list[int]:
        """Follow the agent's policy until the episode ends, or until a state comes up again."""
        path = [self.start]
        while self.outcomes[path[-1]] and path[-1] not in path[:-1]:
            action = legal_action(agent, "getPolicy", path[-1], self.actions(path[-1]))
            path.append(self.outcomes[path[-1]][action].next_state)
        return path

    def describe(self, path: list[int]) -> str:
        return "a loop" if self.outcomes[path[-1]] else f"{len(path) - 1} steps"


def _grid(floor: Floor, reward: float, special: Mapping[int, Outcome]) -> World:
    """A step pays `reward`, unless it enters a `special` state. The goal has no actions."""
    outcomes: dict[int, list[Outcome]] = {}
    for state in range(floor.height * floor.width):
        row, column = floor.cell(state)
        outcomes[state] = []
        for down, right in () if (row, column) in floor.goals else MOVES:
            ahead = row + down, column + right
            entered = floor.state(ahead) if floor.is_open(ahead) else state
            outcomes[state].append(special.get(entered, Outcome(entered, reward)))
    return World(floor.state(floor.starts[0]), outcomes)


CLIFF = _grid(CLIFF_FLOOR, -1.0, dict.fromkeys(DROP, Outcome(36, -100.0)))
MAZE = _grid(MAZE_FLOOR, 0.0, {8: Outcome(8, 1.0)})

A, B, END = range(3)
LEFT = 0
BIAS = World(
    A, {A: [Outcome(B, 0.0), Outcome(END, 0.0)], B: [Outcome(END, -0.1, 1.0)] * 10, END: []}
)
