"""The student's campusLab.py, and two ways to run episodes: with its agent, or compiled."""

import random
import reprlib
from bisect import bisect
from collections.abc import Hashable
from math import isfinite
from numbers import Real
from types import ModuleType
from typing import Any, NamedTuple, Protocol

import numpy as np

from autograder.errors import UsageError
from autograder.extras import import_extra
from rlcourse.labs.answers import written
from rlcourse.labs.campus.reward_functions import GAMMA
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
        encode = self._part(encoding)
        states = [encode(view, campus) for view in campus.views()]
        numbers: dict[Hashable, int] = {}
        try:
            table = campus.spread([numbers.setdefault(state, len(numbers)) for state in states])
        except TypeError as error:
            raise wrong_answer(encoding, error, "a hashable state") from None
        if list(numbers) == [None]:
            raise wrong_answer(encoding, None, "a state")
        return table

    def epsilons(self, episodes: range, total: int) -> Floats:
        schedule = self._part("linear_epsilon")
        return numbers_from("linear_epsilon", [schedule(episode, total) for episode in episodes])

    def agent(self, actions: int, alpha: float, gamma: float) -> Any:
        return self._part("DictAgent")(actions, alpha, gamma)

    def reward(self, old_distance: int, new_distance: int, action: int, gamma: float) -> float:
        earned = self._part("reward")(old_distance, new_distance, action, gamma)
        if not (isinstance(earned, Real) and isfinite(earned)):
            raise wrong_answer("reward", earned, "a finite number")
        return float(earned)

    def _part(self, name: str) -> Any:
        return getattr(written(self._module, name), name)


def numbers_from(name: str, answers: list[Any], shape: tuple[int, ...] = ()) -> Floats:
    """Return what the function `name` answered, each of this `shape`, as an array."""
    wanted = f"{shape[0]} finite numbers" if shape else "a finite number"
    try:
        numbers = np.array(answers, float)
    except (TypeError, ValueError):
        raise wrong_answer(name, answers[0], wanted) from None
    if numbers.shape[1:] != shape or not np.isfinite(numbers).all():
        worst = np.isfinite(numbers).reshape(len(answers), -1).all(axis=1).argmin()
        raise wrong_answer(name, answers[worst], wanted)
    return numbers


def wrong_answer(name: str, answer: object, wanted: str) -> UsageError:
    shown = str(answer) if isinstance(answer, TypeError) else reprlib.repr(answer)
    return UsageError(
        f"{name} in {FILE} should return {wanted}, but gave {shown};"
        " `python grader.py -A campus` says more"
    )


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
        self._states = task.states.swapaxes(0, 1).tolist()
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
                    raise wrong_answer("act", action, "an action from 0 to 4") from None
                reward = rewards[cell][action][new_cell != cell]
                phase = clock % period * draws + bisect(limits, uniform())
                new_state = states[new_cell][phase]
                error = learn(state, action, reward, new_state, new_cell == goal)
                try:
                    total_error += abs(error)
                except TypeError:
                    raise wrong_answer("learn", error, "the TD error") from None
                total_reward += reward
                cell, state = new_cell, new_state
                if cell == goal:
                    break
            steps += clock - first
            arrivals += cell == goal
        return total_reward, steps, arrivals, numbers_from("learn", [total_error]).item()

    def q_table(self) -> Floats:
        rows = [self._agent.q_values(state) for state in range(self._shape[0])]
        return numbers_from("q_values", rows, self._shape[1:])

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
