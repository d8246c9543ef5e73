"""The tests that build a student's agent on a Gridworld."""

import random
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from autograder.expect import same, show
from autograder.failures import Failure, situation
from autograder.judge.proxy import Call, Student
from autograder.results import Grids
from rlcourse.classic.mdp import State
from rlcourse.folders import tables
from rlcourse.folders.base import (
    HARNESS,
    LEARNING,
    PLANNING,
    ClassicTest,
    action_word,
    world_in_worker,
)
from rlcourse.folders.experience import experience
from rlcourse.folders.files import ClassicFile
from rlcourse.folders.tables import ACTIONS, NOTHING, POLICY, VALUES, Table
from rlcourse.worlds.gridworld import TERMINAL_STATE, Gridworld

FIRST_CHECKPOINTS = 10
EXTRACTORS = ("IdentityExtractor", "CoordinateExtractor")
EPSILON_TOLERANCE = 0.025


class Query(NamedTuple):
    """The calls that fill one table."""

    key: str  # the table's name in the solution
    calls: dict[State, Call]
    is_compared: bool = True


class TableTest(ClassicTest):
    """Builds a new agent for each checkpoint, and compares its answers with the solution's."""

    q_method: str

    def __init__(self, file: ClassicFile, length_key: str) -> None:
        super().__init__(file)
        self.rows = file.grid()
        self.world = Gridworld(self.rows)
        self.cells = [state for state in self.world.getStates() if state != TERMINAL_STATE]
        length = file.count(length_key, least=1)
        self.checkpoints = list(range(min(length, FIRST_CHECKPOINTS)))
        if length > FIRST_CHECKPOINTS:
            self.checkpoints.append(length)
        self._expected: dict[str, Table] = {}

    @abstractmethod
    def agents(self, student: Student) -> Iterator[Any]:
        """Yield a new agent for each checkpoint."""

    @abstractmethod
    def queries(self, checkpoint: int) -> list[Query]:
        """Return all that the agent is asked at a checkpoint, in the classic order."""

    @abstractmethod
    def describe(self, checkpoint: int) -> str:
        """Say how the agent of a checkpoint came about."""

    def q_queries(self, checkpoint: int) -> Iterator[Query]:
        for action in ACTIONS:
            cells = [cell for cell in self.cells if action in self.world.getPossibleActions(cell)]
            if cells:
                calls = {cell: Call(self.q_method, (cell, action)) for cell in cells}
                yield Query(f"q_values_k_{checkpoint}_action_{action}", calls)

    def read_solution(self) -> None:
        super().read_solution()
        for checkpoint in self.checkpoints:
            for key, _, is_compared in self.queries(checkpoint):
                if is_compared:
                    self._expected[key] = tables.read_table(self.solution, key, self.world.grid)

    def make_solution(self, student: Student) -> str:
        blocks = []
        for checkpoint, agent in zip(self.checkpoints, self.agents(student), strict=True):
            for query, table in self._answers(student, agent, checkpoint):
                rows = tables.rows_of(table, self.world.grid, tables.WALL_WORD)
                blocks.append(f'{query.key}: """\n{tables.laid_out(rows)}\n"""\n')
        return "\n".join(blocks)

    def run(self, student: Student, rng: random.Random) -> None:
        agents = self.agents(student)
        for checkpoint in self.checkpoints:
            with situation(self.describe(checkpoint)):
                for query, table in self._answers(student, next(agents), checkpoint):
                    self._compare(query, table)

    def _answers(self, student: Student, agent: Any, checkpoint: int) -> list[tuple[Query, Table]]:
        """Make every call, since any may raise. Return the tables that are compared.

        The calls go state by state, in the classic order: an agent may change as it is asked.
        """
        queries = self.queries(checkpoint)
        asked = [
            (q, state) for state in self.world.getStates() for q in queries if state in q.calls
        ]
        answers = student.call_all(agent, [query.calls[state] for query, state in asked])
        filled = {query.key: dict.fromkeys(self.cells, NOTHING) for query in queries}
        for (query, state), answer in zip(asked, answers, strict=True):
            if state != TERMINAL_STATE:
                filled[query.key][state] = _word(answer, query.calls[state], query.key)
        # The other tables follow from the Q-values, which therefore show a mistake best.
        queries.sort(key=lambda query: query.key in (VALUES, POLICY))
        return [(query, filled[query.key]) for query in queries if query.is_compared]

    def _compare(self, query: Query, actual: Table) -> None:
        expected, grid = self._expected[query.key], self.world.grid
        for cell in self.cells:
            if not tables.agree(expected[cell], actual[cell]):
                call = query.calls.get(cell, f"the entry for {cell}")
                raise Failure(
                    f"The answers differ from `{query.key}` in {self.solution_path.name}.",
                    expected=f"{call} = {expected[cell].replace(NOTHING, 'None')}",
                    actual=f"{call} = {actual[cell].replace(NOTHING, 'None')}",
                    grids=Grids(tables.rows_of(expected, grid), tables.rows_of(actual, grid)),
                )


def _word(answer: object, call: Call, key: str) -> str:
    if key != POLICY:
        return tables.number_word(answer, call)
    action = action_word(answer, call)
    if action is None:
        return NOTHING
    return action.strip() if action.strip() in ACTIONS else show(action)


def _for_each(states: list[State], method: str) -> dict[State, Call]:
    return {state: Call(method, (state,)) for state in states}


class PlanningTest(TableTest):
    """ValueIterationTest, and its asynchronous and prioritized forms."""

    modules = (PLANNING,)
    q_method = "computeQValueFromValues"

    def __init__(self, file: ClassicFile) -> None:
        super().__init__(file, "valueIterations")
        self.agent_class = file.text("class").replace("Test", "Agent")
        self.title = f"{self.agent_class} has the expected values, Q-values and policy."
        self._discount = file.number("discount")
        self._noise = file.number("noise", "0.2")
        self._living_reward = file.number("livingReward", "0")

    def agents(self, student: Student) -> Iterator[Any]:
        make = getattr(student.load(PLANNING), self.agent_class)
        world = world_in_worker(student, self.rows, self._noise, self._living_reward)
        for checkpoint in self.checkpoints:
            yield make(world, discount=self._discount, iterations=checkpoint)

    def queries(self, checkpoint: int) -> list[Query]:
        states, is_last = self.world.getStates(), checkpoint == self.checkpoints[-1]
        return [
            Query(f"values_k_{checkpoint}", _for_each(states, "getValue")),
            Query(POLICY, _for_each(states, "computeActionFromValues"), is_last),
            *self.q_queries(checkpoint),
        ]

    def describe(self, checkpoint: int) -> str:
        return (
            f"The grader made {self.agent_class}(mdp, discount={self._discount:g},"
            f" iterations={checkpoint}).\nThe mdp is the grid in {self.file.path.name},"
            f" with noise {self._noise:g} and living reward {self._living_reward:g}."
        )


class Lesson:
    """How the Q-learning tests build an agent, and what they teach it."""

    def __init__(self, file: ClassicFile, agent_class: str, **more_keywords: str) -> None:
        if "additionalExperiences" in file:
            raise file.mistake("additionalExperiences", "needs code that this grader does not have")
        self._file, self._agent_class = file, agent_class
        self._rows = file.grid()
        self._keywords = {
            "epsilon": file.number("epsilon"),
            "gamma": file.number("discount"),
            "alpha": file.number("learningRate"),
            **more_keywords,
        }

    def agents(self, student: Student, lengths: list[int]) -> Iterator[Any]:
        """Yield a new agent for each length, which has learned from that many steps."""
        make = getattr(student.load(LEARNING), self._agent_class)
        legal_actions = world_in_worker(student, self._rows, 0.2, 0.0).getPossibleActions
        steps = experience(self._rows, max(lengths))
        calls = {step: Call("update", step, keep=False) for step in steps}
        for length in lengths:
            agent = make(actionFn=legal_actions, **self._keywords)
            list(student.call_all(agent, [calls[step] for step in steps[:length]]))
            yield agent

    def describe(self, length: int) -> str:
        keywords = ", ".join(f"{key}={value!r}" for key, value in self._keywords.items())
        story = (
            f"The grader made {self._agent_class}({keywords}).\n"
            f"Its grid is in {self._file.path.name}. Calls of update so far: {length}."
        )
        if 0 < length < FIRST_CHECKPOINTS:
            story += f"\nThe last was {Call('update', experience(self._rows, length)[-1])}."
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
            Query(VALUES, _for_each(self.cells, "computeValueFromQValues"), is_last),
            Query(POLICY, _for_each(self.cells, "computeActionFromQValues"), is_last),
            *self.q_queries(checkpoint),
        ]

    def describe(self, checkpoint: int) -> str:
        return self.lesson.describe(checkpoint)


class ApproximateQLearningTest(QLearningTest):
    title = "ApproximateQAgent learns the expected Q-values."

    def __init__(self, file: ClassicFile) -> None:
        super().__init__(file)
        extractor = file.choice("extractor", EXTRACTORS, EXTRACTORS[0])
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
        self._lesson = Lesson(file, "QLearningAgent")
        self._epsilon = file.number("epsilon")
        self._length = file.count("numExperiences")
        self._draws = file.count("iterations", least=1)

    def run(self, student: Student, rng: random.Random) -> None:
        with situation(self._lesson.describe(self._length)):
            [agent] = self._lesson.agents(student, [self._length])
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
