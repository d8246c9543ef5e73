"""The tests that teach a student's Q-learning agent from fixed experience."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from autograder.expect import same, show
from autograder.failures import Failure, situation
from autograder.judge.proxy import Call, Student
from autograder.support.errors import UsageError
from rlcourse.classic.mdp import State
from rlcourse.classic_tests.agent_tests import FIRST_CHECKPOINTS, Query, TableTest, for_each
from rlcourse.classic_tests.base import HARNESS, LEARNING, ClassicTest, world_in_worker
from rlcourse.classic_tests.experience import ORDERS, Order, experience
from rlcourse.classic_tests.files import ClassicFile
from rlcourse.classic_tests.harness import classic_coordinates
from rlcourse.classic_tests.tables import POLICY, VALUES
from rlcourse.worlds.gridworld import Gridworld

IDENTITY, COORDINATES = "IdentityExtractor", "CoordinateExtractor"
EPSILON_TOLERANCE = 0.025


class Lesson:
    """How the Q-learning tests build an agent, and what they teach it."""

    def __init__(self, file: ClassicFile, agent_class: str, **more_keywords: str) -> None:
        if "additionalExperiences" in file:
            raise file.mistake("additionalExperiences", "needs code that this grader does not have")
        self._file, self._agent_class = file, agent_class
        self._rows = file.grid()
        self.keywords: dict[str, Any] = {
            "epsilon": file.number("epsilon"),
            "gamma": file.number("discount"),
            "alpha": file.number("learningRate"),
            **more_keywords,
        }
        self.order = ORDERS[0]

    def agents(self, student: Student, lengths: list[int]) -> Iterator[Any]:
        """Yield a new agent for each length, which has learned from that many steps."""
        make = getattr(student.load(LEARNING), self._agent_class)
        legal_actions = world_in_worker(student, self._rows, 0.2, 0.0).getPossibleActions
        steps = experience(self._rows, max(lengths), self.order)
        calls = {step: Call("update", step, keep=False) for step in steps}
        for length in lengths:
            agent = make(actionFn=legal_actions, **self.keywords)
            list(student.call_all(agent, [calls[step] for step in steps[:length]]))
            yield agent

    def describe(self, length: int) -> str:
        keywords = ", ".join(f"{key}={value!r}" for key, value in self.keywords.items())
        story = (
            f"The grader made {self._agent_class}({keywords}).\n"
            f"Its grid is in {self._file.path.name}. Calls of update so far: {length}."
        )
        if 0 < length < FIRST_CHECKPOINTS:
            last = experience(self._rows, length, self.order)[-1]
            story += f"\nThe last was {Call('update', last)}."
        return story


class QLearningTest(TableTest):
    title = "QLearningAgent learns the expected Q-values, values and policy."
    modules = (LEARNING,)
    q_method = "getQValue"

    def __init__(self, file: ClassicFile) -> None:
        super().__init__(file, "numExperiences")
        self.lesson = Lesson(file, "QLearningAgent")

    def agents(self, student: Student) -> Iterator[Any]:
        return self.lesson.agents(student, self.checkpoints)

    def queries(self, checkpoint: int) -> list[Query]:
        is_last = checkpoint == self.checkpoints[-1]
        return [
            Query(VALUES, for_each(self.cells, "computeValueFromQValues"), is_last),
            Query(POLICY, for_each(self.cells, "computeActionFromQValues"), is_last),
            *self.q_queries(checkpoint),
        ]

    def describe(self, checkpoint: int) -> str:
        return self.lesson.describe(checkpoint)

    def accepts(self, key: str, cell: State, word: str) -> bool:
        """Any tied action will do. Ties are broken at random, and our draws are not the classic."""
        if key != POLICY or word not in self.world.getPossibleActions(cell):
            return super().accepts(key, cell, word)
        queries = self.q_queries(self.checkpoints[-1])
        row = {
            q.calls[cell].args[1]: self.expected[q.key][cell] for q in queries if cell in q.calls
        }
        return row[word] == row.get(self.expected[POLICY][cell])

    def orders_that_fit(self) -> list[Order]:
        """Return the orders of outcomes that lead to the solution's Q-values."""
        if not self.expected:  # it is about to be generated, and may not exist yet
            try:
                self.read_solution()
            except UsageError:
                return []
        return [order for order in ORDERS if self._fits(order)]

    def _fits(self, order: Order) -> bool:
        alpha, gamma = self.lesson.keywords["alpha"], self.lesson.keywords["gamma"]
        is_table = self.lesson.keywords.get("extractor") != COORDINATES
        shares: dict[object, float] = defaultdict(float)  # of the features, which are all 1

        def features(*pair: Any) -> list[object]:
            return [pair] if is_table else classic_coordinates(*pair)

        def q(*pair: Any) -> float:
            return sum(shares[feature] for feature in features(*pair))

        steps = experience(self.rows, self.checkpoints[-1], order)
        for start, checkpoint in pairwise([0, *self.checkpoints]):
            for cell, action, after, reward in steps[start:checkpoint]:
                ahead = [q(after, move) for move in self.world.getPossibleActions(after)]
                change = alpha * (reward + gamma * max(ahead, default=0) - q(cell, action))
                for feature in features(cell, action):
                    shares[feature] += change
            for key, calls, _ in self.q_queries(checkpoint):
                for cell, call in calls.items():
                    if not self.accepts(key, cell, f"{q(*call.args):.4f}"):
                        return False
        return True


class ApproximateQLearningTest(QLearningTest):
    title = "ApproximateQAgent learns the expected Q-values."

    def __init__(self, file: ClassicFile) -> None:
        super().__init__(file)
        extractor = file.choice("extractor", (IDENTITY, COORDINATES), IDENTITY)
        self.lesson = Lesson(file, "ApproximateQAgent", extractor=extractor)

    def agents(self, student: Student) -> Iterator[Any]:
        student.library(HARNESS).use_classic_coordinates()
        for agent in super().agents(student):
            # Quirk: the weights must be on offer, but the solution's never count.
            list(student.call_all(agent, [Call("getWeights", keep=False)]))
            yield agent

    def queries(self, checkpoint: int) -> list[Query]:
        return list(self.q_queries(checkpoint))


class EpsilonGreedyTest(ClassicTest):
    title = "getAction explores with probability epsilon."
    modules = (LEARNING,)

    def __init__(self, file: ClassicFile) -> None:
        super().__init__(file)
        self._world = Gridworld(file.grid())
        self.lesson = Lesson(file, "QLearningAgent")
        self._epsilon = file.number("epsilon")
        self._length = file.count("numExperiences")
        self._draws = file.count("iterations", least=1)

    def run(self, student: Student, rng: random.Random) -> None:
        with situation(self.lesson.describe(self._length)):
            [agent] = self.lesson.agents(student, [self._length])
            for state in self._world.getStates():
                if len(self._world.getPossibleActions(state)) > 1:
                    try:
                        self._check_share(student, agent, state)
                    except Failure as failure:
                        if failure.status != "failed":
                            raise
                        # Right agents miss about once in 10,000 tries, so one miss proves nothing.
                        self._check_share(student, agent, state)

    def _check_share(self, student: Student, agent: Any, state: State) -> None:
        ask_best = Call("computeActionFromQValues", (state,))
        act = Call("getAction", (state,), times=self._draws)
        best, *actions = student.call_all(agent, [ask_best, act])
        others = sum(not same(action, best) for action in actions)
        # A random action is now and then the best one.
        others_if_random = self._draws - self._draws / len(self._world.getPossibleActions(state))
        if abs(others / others_if_random - self._epsilon) > EPSILON_TOLERANCE:
            expected = round(self._epsilon * others_if_random)
            raise Failure(
                f"{ask_best} returned {show(best)}. Then {act} was called {self._draws} times.",
                expected=f"another action about {expected} times",
                actual=f"another action {others} times",
            )


def choose_outcome_orders(tests: Sequence[ClassicTest]) -> None:
    """Give each lesson the experience from which its .solution file was made.

    That depends on the Python that made it, which no file states. A test whose own solution does
    not tell goes with most of its folder.
    """
    fitting = {t: t.orders_that_fit() for t in tests if isinstance(t, QLearningTest)}
    usual = max(ORDERS, key=lambda order: sum(order in found for found in fitting.values()))
    for test in tests:
        if isinstance(test, QLearningTest) and len(fitting[test]) == 1:
            [test.lesson.order] = fitting[test]
        elif isinstance(test, QLearningTest | EpsilonGreedyTest):
            test.lesson.order = usual
