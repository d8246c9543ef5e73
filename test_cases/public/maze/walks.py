"""Short walks through the student's environment, with their results validated."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from autograder.expect import NO_RETURN, is_number, same, shaped, show
from autograder.failures import Blocked, Cause, Failure, situation
from rlcourse.worlds.floor import ACTIONS, MOVES, OPEN, START, WALL, Floor

FIVE = "(observation, reward, terminated, truncated, info)"
EDGE = "edge"


class Step(NamedTuple):
    observation: int
    reward: float
    terminated: bool
    truncated: bool
    position: object


class Move(NamedTuple):
    """One action from a map's start."""

    floor: Floor
    action: int

    @property
    def start(self):
        return self.floor.starts[0]

    @property
    def ahead(self):
        return self.start[0] + MOVES[self.action][0], self.start[1] + MOVES[self.action][1]

    @property
    def meets(self):
        """OPEN, WALL, GOAL or EDGE."""
        row, column = self.ahead
        on_the_map = row in range(self.floor.height) and column in range(self.floor.width)
        return self.floor.rows[row][column] if on_the_map else EDGE

    @property
    def end(self):
        return self.start if self.meets in (WALL, EDGE) else self.ahead


def moves_into(mazes, *kinds) -> Iterator[Move]:
    """Yield every move of these kinds, from every open cell of every map."""
    for rows in mazes:
        bare = Floor(tuple(row.replace(START, OPEN) for row in rows))
        for row, column in bare.find(OPEN):
            lines = list(bare.rows)
            lines[row] = lines[row][:column] + START + lines[row][column + 1 :]
            moves = (Move(Floor(tuple(lines)), action) for action in range(len(MOVES)))
            yield from (move for move in moves if move.meets in kinds)


def on_map(floor, what):
    picture = "\n".join(f"    {' '.join(row)}" for row in floor.rows)
    return f"On this map, with the start at {floor.starts[0]}, the grader called {what}:\n{picture}"


class Env(NamedTuple):
    """Your MazeEnv. The last three fields work around mistakes that have already cost points."""

    student: Any
    lab: Any
    form_is_right: bool = True
    moves_are_right: bool = True
    actions: tuple[int, ...] = (0, 1, 2, 3)  # those with which it goes up, right, down and left

    def walk(self, floor, episodes, max_steps=200) -> list[Step]:
        episodes = [[self.actions[action] for action in actions] for actions in episodes]
        results = self.student.harness.walk(self.lab, list(floor.rows), max_steps, episodes)
        pairs = shaped(results, list[tuple[object, object]], "The record of the walk")
        if len(pairs) != sum(map(len, episodes)):
            raise Failure("The record of the walk has the wrong length.")
        for result, _ in pairs:
            if self.form_is_right or not isinstance(result, tuple | list) or len(result) < 4:
                _expect_form(result)
        return [Step(*result[:4], position) for result, position in pairs]

    @contextmanager
    def taking(self, move) -> Iterator[Step]:
        call = f"step({self.actions[move.action]}), {ACTIONS[move.action]}"
        with situation(on_map(move.floor, call)):
            yield self.walk(move.floor, [[move.action]])[0]

    def with_own_directions(self) -> "Env":
        """If the four actions are only in another order, use them in that order."""
        floor = Floor((".....", ".....", "..S..", ".....", "....G"))
        ends = [step.position for step in self.walk(floor, [[0], [1], [2], [3]])]
        found = [
            own
            for action in range(len(MOVES))
            for own, end in enumerate(ends)
            if same(end, Move(floor, action).end)
        ]
        return self._replace(actions=tuple(found)) if len(found) == len(MOVES) else self

    def working(self, moves) -> list[Move]:
        """Keep the moves that end in the right cell, and fail if there are none."""
        if self.moves_are_right:
            return list(moves)
        kept = [m for m in moves if same(self.walk(m.floor, [[m.action]])[0].position, m.end)]
        if not kept:
            raise Blocked("moves")
        return kept


def _expect_form(result):
    if not isinstance(result, tuple | list) or len(result) != len(Step._fields):
        cause = ""
        if isinstance(result, tuple | list) and len(result) == 4:
            cause = Cause(
                "four-step-results",
                "One value is missing. Gymnasium has two flags in place of the old `done`.",
            )
        raise Failure(
            expected=FIVE, actual=show(result), cause=NO_RETURN if result is None else cause
        )
    observation, reward, terminated, truncated, info = result
    for name, value, fits, kind in (
        ("observation", observation, type(observation) is int, "one int"),
        ("reward", reward, is_number(reward), "a number"),
        ("terminated", terminated, isinstance(terminated, bool), "True or False"),
        ("truncated", truncated, isinstance(truncated, bool), "True or False"),
        ("info", info, isinstance(info, dict), "a dict, which may be empty"),
    ):
        if not fits:
            order = Cause("step-result-order", f"step returns {FIVE}, in that order.")
            kinds = sorted(type(each).__name__ for each in result)
            raise Failure(
                expected=f"{name} is {kind}",
                actual=f"{name} = {show(value)}",
                cause=order if kinds == ["bool", "bool", "dict", "float", "int"] else "",
            )
