"""The tests that compare the tables of an agent on a Gridworld, and the planning tests."""

import random
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from autograder.expect import show
from autograder.failures import Failure, situation
from autograder.judge.proxy import Call, Student
from autograder.model.results import Grids
from rlcourse.classic.mdp import State
from rlcourse.classic_tests import tables
from rlcourse.classic_tests.base import (
    PLANNING,
    ClassicTest,
    action_word,
    world_in_worker,
)
from rlcourse.classic_tests.files import ClassicFile
from rlcourse.classic_tests.tables import ACTIONS, NOTHING, POLICY, VALUES, Table
from rlcourse.worlds.gridworld import TERMINAL_STATE, Gridworld

FIRST_CHECKPOINTS = 10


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
        self.expected: dict[str, Table] = {}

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

    def accepts(self, key: str, cell: State, word: str) -> bool:
        """Tell whether that word may stand in a cell of the solution's table."""
        return tables.agree(self.expected[key][cell], word)

    def read_solution(self) -> None:
        super().read_solution()
        for checkpoint in self.checkpoints:
            for key, _, is_compared in self.queries(checkpoint):
                if is_compared:
                    self.expected[key] = tables.read_table(self.solution, key, self.world.grid)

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
        expected, grid = self.expected[query.key], self.world.grid
        for cell in self.cells:
            if not self.accepts(query.key, cell, actual[cell]):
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


def for_each(states: list[State], method: str) -> dict[State, Call]:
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
            Query(f"values_k_{checkpoint}", for_each(states, "getValue")),
            Query(POLICY, for_each(states, "computeActionFromValues"), is_last),
            *self.q_queries(checkpoint),
        ]

    def describe(self, checkpoint: int) -> str:
        return (
            f"The grader made {self.agent_class}(mdp, discount={self._discount:g},"
            f" iterations={checkpoint}).\nThe mdp is the grid in {self.file.path.name},"
            f" with noise {self._noise:g} and living reward {self._living_reward:g}."
        )
