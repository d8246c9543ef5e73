"""A student's campusLab.py, with what it returns checked before the lab relies on it."""

import reprlib
from collections.abc import Hashable
from math import isfinite
from numbers import Real
from types import ModuleType
from typing import Any

import numpy as np

from autograder.errors import UsageError
from rlcourse.labs.answers import written
from rlcourse.worlds.campus import Campus, Floats, Integers

FILE = "campusLab.py"


class Work:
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
