"""The part of the checks that runs beside your code. Another process decides what is right."""

import random
from contextlib import suppress
from types import ModuleType
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from rlcourse.worlds.floor import Floor

ACTIONS = 4
EPSILON = 0.75  # that of an agent which has already trained for a while

Script = list[tuple[int, list[Any]]]  # each episode's first state, and the results of its steps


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

    observation_space, action_space = Discrete(1000), Discrete(ACTIONS)

    def __init__(self, script: Script, log: list[Any]) -> None:
        self._script, self._log = list(script), log
        self._results: list[Any] = []
        self._start, self._taken = 0, 0

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        _note(self._log, "reset")
        if self._taken or not self._results:
            self._start, self._results = self._script.pop(0) if self._script else (0, [])
            self._taken = 0
        return self._start, {}

    def step(self, action: Any) -> Any:
        _note(self._log, "step", action)
        if self._taken == len(self._results):
            raise TooLong
        self._taken += 1
        return (*self._results[self._taken - 1], {})


class MazeLikeEnv(ScriptedEnv):
    """Also has the maze's counters, so that a loop that reads them fails only one check."""

    max_steps = 2000

    @property
    def steps(self) -> int:
        return self._taken


class Listener:
    """An agent that learns nothing, and notes each call in `log`."""

    def __init__(self, log: list[Any]) -> None:
        self._log, self._turn = log, 0
        self.n_states, self.n_actions, self.q = 1000, ACTIONS, np.zeros((1000, ACTIONS))
        self.alpha, self.gamma, self.epsilon = 0.1, 0.99, EPSILON
        self.epsilon_decay, self.min_epsilon = 0.995, 0.05
        self.rng = np.random.default_rng(0)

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
    if len(log) > 100_000:
        raise TooLong


def rehearse(lab: ModuleType, script: Script, episodes: int) -> tuple[list[Any], Any]:
    """Run your loop on scripted episodes. Return the calls that it made, and its result."""
    log: list[Any] = []
    agent = Listener(log)
    try:
        history = lab.train(MazeLikeEnv(script, log), agent, episodes)
    except TooLong:
        history = None
    if agent.epsilon != EPSILON:
        log.append(("set epsilon", ()))
    return log[:1000], history


def _episodes_of(lengths: list[int]) -> Script:
    going_on, ending = (1, 0.0, False, False), (2, 0.0, True, True)
    return [(0, [going_on] * (length - 1) + [ending]) for length in lengths]


def count_steps(lab: ModuleType, lengths: list[int], episodes: int) -> int:
    """Run your loop on episodes of these lengths, and return the number of its steps."""
    log: list[Any] = []
    with suppress(TooLong):
        lab.train(ScriptedEnv(_episodes_of(lengths), log), Listener(log), episodes)
    return sum(name == "step" for name, _ in log)


def random_draws(lab: ModuleType, episodes: int) -> list[dict[str, float]]:
    """Run your loop on episodes of one step, in which each generator gives a random number."""
    agent, draws = Listener([]), []

    class RandomEnv(MazeLikeEnv):
        def step(self, action: Any) -> Any:
            result = super().step(action)
            generators = {
                "env.np_random": self.np_random,
                "agent.rng": agent.rng,
                "numpy.random": np.random,
                "random": random,
            }
            draws.append({name: each.random() for name, each in generators.items()})
            return result

    with suppress(TooLong):
        lab.train(RandomEnv(_episodes_of([1] * episodes), []), agent, episodes)
    return draws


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
    return agent.q, [agent.greedy_action(state) for state in range(len(maze[0]))]
