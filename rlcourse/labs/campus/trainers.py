"""The student's campusLab.py, and two ways to run episodes: with its agent, or compiled."""

import random
from bisect import bisect
from collections.abc import Hashable
from math import isfinite
from types import ModuleType
from typing import Any, NamedTuple, Protocol

import numpy as np

from autograder.support.extras import import_extra
from rlcourse.labs.campus.reward_functions import GAMMA
from rlcourse.validation import defined, numbers, wrong_answer
from rlcourse.worlds.campus import ACTIONS, Campus, Floats, Integers

FILE = "campusLab.py"
ALPHA = 0.1

Totals = tuple[float, int, int, float]  # reward, steps, arrivals, absolute TD error


class StudentLab:
    """The parts of the lab that the student wrote."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def states(self, campus: Campus, encoding: str = "encode") -> Integers:
        """Return [cell, target, phase] -> state, numbering the encoding's states from 0."""
        encode = defined(self._module, encoding)
        number_of: dict[Hashable, int] = {}
        table = []
        for view in campus.views():
            state = encode(view, campus)
            try:
                table.append(number_of.setdefault(state, len(number_of)))
            except TypeError:
                raise wrong_answer(f"{encoding}'s result", state, "a hashable state") from None
        if list(number_of) == [None]:
            raise wrong_answer(f"{encoding}'s result", None, "a state")
        return campus.spread(table)

    def epsilons(self, episodes: range, total: int) -> Floats:
        schedule = defined(self._module, "linear_epsilon")
        return np.array(
            [_finite(schedule(episode, total), "linear_epsilon") for episode in episodes]
        )

    def agent(self, actions: int, alpha: float, gamma: float) -> Any:
        return defined(self._module, "DictAgent")(actions, alpha, gamma)

    def reward(self, old_distance: int, new_distance: int, action: int, gamma: float) -> float:
        reward = defined(self._module, "reward")
        return _finite(reward(old_distance, new_distance, action, gamma), "reward")


def _finite(value: Any, function: str) -> float:
    try:
        if isfinite(value):
            return float(value)
    except TypeError:
        pass
    raise wrong_answer(f"{function}'s result", value, "a finite number")


class Task(NamedTuple):
    """What is to be learned. `states` is [cell, target, phase]; `rewards` is a `reward_table`."""

    campus: Campus
    states: Integers
    rewards: Floats

    @property
    def q_shape(self) -> tuple[int, int]:
        return int(self.states.max()) + 1, len(ACTIONS)


class Trainer(Protocol):
    def train(self, epsilons: Floats, rng: np.random.Generator) -> Totals:
        """Run an episode at each epsilon. All that is random follows from `rng`."""

    def q_table(self) -> Floats:
        """Return [state, action] -> value."""

    def restore(self, q: Floats) -> None:
        """Take over a table that was saved."""


class AgentTrainer:
    """The student's agent. It steps through the world's tables, as lists, which index fastest."""

    def __init__(self, task: Task, student: StudentLab) -> None:
        self._campus, self._shape = task.campus, task.q_shape
        self._agent = student.agent(len(ACTIONS), ALPHA, GAMMA)
        # Equal states share one int object, so that the table stays in the processor's cache.
        self._states = np.arange(self._shape[0], dtype=object)[task.states.swapaxes(0, 1)].tolist()
        self._rewards = task.rewards.swapaxes(0, 1).tolist()
        by_pattern = task.campus.moves.swapaxes(0, 1).tolist()
        self._moves = [by_pattern[pattern] for pattern in task.campus.pattern_of]

    def train(self, epsilons: Floats, rng: np.random.Generator) -> Totals:
        world_seed, python_seed, numpy_seed = rng.integers(2**32, size=3).tolist()
        random.seed(python_seed)
        np.random.seed(numpy_seed)
        uniform = random.Random(world_seed).random

        campus, moves, act, learn = self._campus, self._moves, self._agent.act, self._agent.learn
        period, draws, limits = campus.period, campus.draws, campus.draw_limits
        total_reward, steps, arrivals, total_error = 0.0, 0, 0, 0.0
        for epsilon in epsilons.tolist():
            start, target = campus.routes[int(uniform() * len(campus.routes))]
            states, rewards = self._states[target], self._rewards[target]
            cell, goal, first = campus.goals[start], campus.goals[target], int(uniform() * period)
            phase = first * draws + bisect(limits, uniform())
            state = states[cell][phase]
            for clock in range(first + 1, first + 1 + campus.max_steps):
                action = act(state, epsilon)
                try:
                    new_cell = moves[phase][cell][action if action >= 0 else None]
                except (TypeError, IndexError, ValueError):
                    raise wrong_answer("act's result", action, "an action from 0 to 4") from None
                reward = rewards[cell][action][new_cell != cell]
                phase = clock % period * draws + bisect(limits, uniform())
                new_state = states[new_cell][phase]
                error = learn(state, action, reward, new_state, new_cell == goal)
                try:
                    total_error += abs(error)
                except TypeError:
                    raise wrong_answer("learn's result", error, "the TD error") from None
                total_reward += reward
                cell, state = new_cell, new_state
                if cell == goal:
                    break
            steps += clock - first
            arrivals += cell == goal
        return total_reward, steps, arrivals, _finite(total_error, "learn")

    def q_table(self) -> Floats:
        rows = [self._agent.q_values(state) for state in range(self._shape[0])]
        return numbers(rows, self._shape, "table of q_values")

    def restore(self, q: Floats) -> None:
        for state, values in enumerate(q.tolist()):
            self._agent.set_q_values(state, values)


class CompiledTrainer:
    """The course's own Q-learner, in place of the student's agent."""

    def __init__(self, task: Task) -> None:
        import_extra("numba", "fast")
        from rlcourse.labs.campus.compiled import train_compiled

        self._task, self._train = task, train_compiled
        self._q = np.zeros(task.q_shape)

    def train(self, epsilons: Floats, rng: np.random.Generator) -> Totals:
        return self._train(*self._task, self._q, epsilons, ALPHA, GAMMA, rng)

    def q_table(self) -> Floats:
        return self._q

    def restore(self, q: Floats) -> None:
        self._q[:] = q
