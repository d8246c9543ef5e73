"""Short walks through the student's environment, with their results validated."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from autograder.expect import NO_RETURN, is_number, shaped, show
from autograder.failures import Cause, Failure, situation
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

    @property
    def name(self):
        return f"step({self.action}), {ACTIONS[self.action]}"


def moves_into(mazes, *kinds) -> Iterator[Move]:
    """Yield every move of these kinds, from every open cell of every map."""
    for rows in mazes:
        bare = Floor(tuple(row.replace(START, OPEN) for row in rows))
        for row, column in bare.find(OPEN):
            lines = list(bare.rows)
            lines[row] = lines[row][:column] + START + lines[row][column + 1 :]
            moves = (Move(Floor(tuple(lines)), action) for action in range(len(MOVES)))
            yield from (move for move in moves if move.meets in kinds)


def sample(rng, moves, count):
    """Keep `count` moves for each action, in their order, so that small maps still come first."""
    moves = list(moves)
    kept = set()
    for action in range(len(MOVES)):
        alike = [move for move in moves if move.action == action]
        kept.update(rng.sample(alike, min(count, len(alike))))
    return [move for move in moves if move in kept]


def on_map(floor, what):
    picture = "\n".join(f"    {' '.join(row)}" for row in floor.rows)
    return f"On this map, with the start at {floor.starts[0]}, the grader called {what}:\n{picture}"


def walk(student, lab, floor, episodes, max_steps=200) -> list[Step]:
    results = student.harness.walk(lab, list(floor.rows), max_steps, episodes)
    pairs = shaped(results, list[tuple[object, object]], "The record of the walk")
    if len(pairs) != sum(map(len, episodes)):
        raise Failure("The record of the walk has the wrong length.")
    return [_validated(*pair) for pair in pairs]


@contextmanager
def taking(student, lab, move, cause="") -> Iterator[Step]:
    with situation(on_map(move.floor, move.name), cause):
        yield walk(student, lab, move.floor, [[move.action]])[0]


def _validated(result, position):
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
            raise Failure(
                expected=f"{name} is {kind}",
                actual=f"{name} = {show(value)}",
                cause=Cause("step-result-order", f"step returns {FIVE}, in that order."),
            )
    return Step(observation, reward, terminated, truncated, position)
