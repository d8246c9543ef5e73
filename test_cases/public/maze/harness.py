"""The part of the checks that runs beside your code. Another process decides what is right."""

from types import ModuleType
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from rlcourse.worlds.floor import Floor

ACTIONS = 4


def walk(lab: ModuleType, rows: list[str], max_steps: int, episodes: list[list[int]]) -> list[Any]:
    """Take these actions in your environment. Return each step's result and position."""
    env = lab.MazeEnv(Floor(tuple(rows)), max_steps)
    steps = []
    for actions in episodes:
        env.reset()
        steps += [(env.step(action), tuple(env.position)) for action in actions]
    return steps


def set_greedy_actions(agent: Any, actions: dict[int, int]) -> None:
    """Replace `greedy_action`, so that a mistake in it does not cost points again."""
    agent.greedy_action = lambda state: actions[state]


class TooLong(BaseException):
    """Ends a loop that has gone wrong. `except Exception` in that loop does not catch it."""


class ScriptedEnv(gymnasium.Env):
    """Plays back episodes whatever the agent does, and notes each call in `log`."""

    observation_space, action_space, max_steps = Discrete(1000), Discrete(ACTIONS), 2000

    def __init__(self, episodes: list[tuple[int, list[Any]]], log: list[Any]) -> None:
        self._episodes, self._log = list(episodes), log
        self._steps: list[Any] = []
        self._start, self._untouched = 0, False

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        _note(self._log, "reset")
        if self._episodes and not self._untouched:
            self._start, steps = self._episodes.pop(0)
            self._steps, self._untouched = list(steps), True
        return self._start, {}

    def step(self, action: Any) -> Any:
        _note(self._log, "step", action)
        if not self._steps:
            raise TooLong
        self._untouched = False
        return (*self._steps.pop(0), {})


class Listener:
    """An agent that learns nothing, and notes each call in `log`."""

    def __init__(self, log: list[Any]) -> None:
        self._log, self._turn = log, 0
        self.n_states, self.n_actions, self.q = 1000, ACTIONS, np.zeros((1000, ACTIONS))
        self.alpha, self.gamma, self.epsilon = 0.1, 0.99, 1.0
        self.epsilon_decay, self.min_epsilon = 0.995, 0.05

    def choose_action(self, state: Any) -> int:
        self._turn += 1
        _note(self._log, "choose_action", state, self._turn % ACTIONS)
        return self._turn % ACTIONS

    def greedy_action(self, state: Any) -> int:
        return 0

    def update(
        self, state: Any, action: Any, reward: Any, next_state: Any, terminated: Any
    ) -> None:
        _note(self._log, "update", state, action, reward, next_state, terminated)

    def decay_epsilon(self) -> None:
        _note(self._log, "decay_epsilon")


def _note(log: list[Any], name: str, *arguments: Any) -> None:
    log.append((name, arguments))
    if len(log) > 10_000:
        raise TooLong


def rehearse(lab: ModuleType, episodes: list[tuple[int, list[Any]]]) -> tuple[list[Any], Any]:
    """Run your loop on scripted episodes. Return the calls that it made, and its result."""
    log: list[Any] = []
    try:
        return log, lab.train(ScriptedEnv(episodes, log), Listener(log), len(episodes))
    except TooLong:
        return log, None


class TableEnv(gymnasium.Env):
    """A maze given as a table, so that a mistake in your `step` does not cost points again."""

    max_steps = 30

    def __init__(self, successors: list[list[int]], start: int, goal: int) -> None:
        self.observation_space, self.action_space = Discrete(len(successors)), Discrete(ACTIONS)
        self._successors, self._start, self._goal = successors, start, goal

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        self._state, self.steps = self._start, 0
        return self._state, {}

    def step(self, action: int) -> Any:
        self._state, self.steps = self._successors[self._state][action], self.steps + 1
        arrived = self._state == self._goal
        return self._state, 1.0 if arrived else -0.1, arrived, self.steps >= self.max_steps, {}


def learn(lab: ModuleType, maze: tuple[Any, int, int], episodes: int, **settings: Any) -> Any:
    agent = lab.QTableAgent(len(maze[0]), ACTIONS, **settings)
    lab.train(TableEnv(*maze), agent, episodes)
    return agent.q
