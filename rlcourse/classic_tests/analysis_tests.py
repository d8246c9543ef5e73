"""The tests of the answers in analysis.py."""

import hashlib
import math
import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from autograder.expect import show
from autograder.failures import Cause, Failure, StudentError, situation
from autograder.judge.proxy import Call, Student
from rlcourse.classic.mdp import State
from rlcourse.classic_tests.base import (
    ANALYSIS,
    PLANNING,
    ClassicTest,
    action_word,
    world_in_worker,
)
from rlcourse.classic_tests.files import ClassicFile
from rlcourse.worlds.gridworld import EXIT, MOVES, START, TERMINAL_STATE, Gridworld

Policy = Mapping[State, object]

LETTERS = {"N": "north", "E": "east", "S": "south", "W": "west", "X": EXIT}
MAX_PATH_LENGTH = 100
BRIDGE_DISCOUNT, BRIDGE_NOISE = 0.9, 0.2
# Students get this file, so it holds only a digest of the accepted answer.
_ACCEPTED = "bb1f303d7b7d3b2256be9a6ae69e0960b5e6baa210515ebc21808b329a437500"


class GridPolicyTest(ClassicTest):
    """Runs the student's own value iteration with the numbers that a function returns."""

    modules = (PLANNING, ANALYSIS)

    def __init__(self, file: ClassicFile) -> None:
        super().__init__(file)
        self.function = file.text("parameterFn")
        if not self.function.isidentifier() or self.function.startswith("_"):
            raise file.mistake("parameterFn", "must name a function of analysis.py")
        self.title = f"The answer of {self.function} gives the policy that is asked for."
        self.is_bridge = file.is_true("question2")
        self.rows = file.grid()
        if not any(START in row for row in self.rows):
            raise file.mistake("grid", f"has no start cell {START}")
        self._world = Gridworld(self.rows)
        self._wanted = dict(self._wanted_actions())

    def _wanted_actions(self) -> Iterator[tuple[State, str]]:
        rows = self.file.rows("policy") if "policy" in self.file else []
        states = set(self._world.getStates())
        for y, row in enumerate(reversed(rows)):
            for x, letter in enumerate(row):
                if letter in LETTERS:
                    if (x, y) not in states:
                        raise self.file.mistake("policy", f"has {letter} at {x, y}: no open cell")
                    yield (x, y), LETTERS[letter]

    def run(self, student: Student, rng: random.Random) -> None:
        analysis = student.load(ANALYSIS)
        if not student.has(analysis, self.function):
            cause = Cause(
                "other-years-numbers",
                "If the file is from another year, its functions may have other numbers.",
            )
            raise Failure(f"analysis.py has no function {self.function}.", cause=cause)
        answer = getattr(analysis, self.function)()
        with situation(f"{self.function}() returned {show(answer)}."):
            discount, noise, living_reward = self._parameters(answer)
            world = world_in_worker(student, self.rows, noise, living_reward)
            agent = student.load(PLANNING).ValueIterationAgent(world, discount=discount)
            states = self._world.getStates()
            calls = [Call("computeActionFromValues", (state,)) for state in states]
            self.check_policy(dict(zip(states, student.call_all(agent, calls), strict=True)))

    def _parameters(self, answer: Any) -> list[float]:
        """Return the discount, noise and living reward. Quirk: they may be out of range."""
        names = ["discount", "noise"] if self.is_bridge else ["discount", "noise", "living reward"]
        numbers = []
        with suppress(TypeError, ValueError, OverflowError):
            numbers = [float(part) for part in answer]
        if len(numbers) != len(names) or any(map(math.isnan, numbers)):
            raise Failure(expected=f"{len(names)} numbers: ({', '.join(names)})")
        if not self.is_bridge:
            return numbers
        if numbers[0] != BRIDGE_DISCOUNT and numbers[1] != BRIDGE_NOISE:
            keep = f"a discount of {BRIDGE_DISCOUNT} or a noise of {BRIDGE_NOISE}"
            raise Failure(expected=f"{keep}: only one of the two may change")
        return [*numbers, 0.0]

    def check_policy(self, policy: Policy) -> None:
        story = f"With that, your ValueIterationAgent planned on the grid in {self.file.path.name}."
        for cell, action in self._wanted.items():
            if not (isinstance(policy[cell], str) and policy[cell] == action):
                actual = show(policy[cell])
                raise Failure(story, expected=f"{action!r} in {cell}", actual=f"{actual} in {cell}")
        path = list(self._path(policy))
        route = f"the path {' '.join(dict.fromkeys(path))}"
        if "pathVisits" in self.file and (goal := self.file.text("pathVisits")) not in path:
            raise Failure(story, expected=f"a path through {goal}", actual=route)
        if (avoided := self.file.text("pathNotVisits", "")) in path:
            raise Failure(story, expected=f"a path that never reaches {avoided}", actual=route)

    def _path(self, policy: Policy) -> Iterator[str]:
        """Follow the policy with no slips. Quirk: a step into a wall ends the path."""
        x, y = self._world.getStartState()
        for _ in range(MAX_PATH_LENGTH):
            if (x, y) not in policy:
                return
            yield f"({x},{y})"
            call = Call("computeActionFromValues", ((x, y),))
            action = action_word(policy[x, y], call)
            if action is None or action == EXIT:
                yield TERMINAL_STATE
                return
            if action not in MOVES:
                raise StudentError(f"{call} returned {show(action)}, which is not an action.")
            x, y = x + MOVES[action][0], y + MOVES[action][1]


class WrittenAnswerTest(ClassicTest):
    """Question8Test and its like, which ask about Q-learning on the bridge."""

    modules = (ANALYSIS,)

    def __init__(self, file: ClassicFile) -> None:
        super().__init__(file)
        self.function = file.text("class").removesuffix("Test").lower()
        self.title = f"The answer of {self.function} is right."

    def run(self, student: Student, rng: random.Random) -> None:
        answer = getattr(student.load(ANALYSIS), self.function)()
        text = answer.strip().lower() if isinstance(answer, str) else ""
        if hashlib.sha256(text.encode(errors="replace")).hexdigest() != _ACCEPTED:
            raise Failure(f"{self.function}() returned {show(answer)}, which is not the answer.")
